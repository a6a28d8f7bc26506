//! Tables of numbers as text: CSV, TSV, and numbers between spaces.

use crate::array::{Array, Numbers};
use crate::number::Scalar;
use std::borrow::Cow;

/// Programs write these for a value that is missing. A line of them is data, never a header or a comment.
const MISSING: [&str; 14] = [
    "-", "?", "na", "n/a", "<na>", "null", "none", "nil", "#n/a", "#div/0!", "#value!", "#ref!", "#name?",
    "#num!",
];

const SEPARATORS: [char; 4] = [';', '|', '\t', ','];

/// A file is judged to be text or not by this many of its first bytes.
const SAMPLE_BYTES: usize = 1 << 16;

pub fn decode_characters(file: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(file).0
}

/// Tells whether a buffer holds text. Zeros may follow it, as they follow a C string.
pub fn is_text(bytes: &[u8]) -> bool {
    let text = str::from_utf8(bytes).unwrap_or_default().trim_end_matches('\0');
    !text.is_empty() && !text.contains(is_binary)
}

fn is_binary(character: char) -> bool {
    character.is_control() && !character.is_ascii_whitespace()
}

/// A few raw bytes may well be printable, so text must have a digit and a separator too.
pub fn is_text_with_numbers(file: &[u8]) -> bool {
    let text = decode_characters(&file[..file.len().min(SAMPLE_BYTES)]);
    let text = text.trim_end_matches(char::REPLACEMENT_CHARACTER);
    !text.contains(|c| is_binary(c) || c == char::REPLACEMENT_CHARACTER)
        && text.contains(|c: char| c.is_ascii_digit())
        && text.contains(['\n', '\r', '\t', ' ', ',', ';'])
}

pub fn is_only_numbers(file: &[u8]) -> bool {
    let text = decode_characters(&file[..file.len().min(SAMPLE_BYTES)]);
    is_text_with_numbers(file) && text.chars().all(|c| c.is_ascii_digit() || "+-.eE,;[] \t\r\n".contains(c))
}

/// Reads a number as programs and spreadsheets write it.
pub fn number(cell: &str) -> Option<Scalar> {
    match cell {
        "true" | "True" | "TRUE" => Some(Scalar::Int(1)),
        "false" | "False" | "FALSE" => Some(Scalar::Int(0)),
        _ if cell.contains('\u{2212}') => Scalar::parse(&cell.replace('\u{2212}', "-")),
        _ => Scalar::parse(cell),
    }
}

fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|marker| marker.eq_ignore_ascii_case(cell))
}

/// Tells whether a cell is a value, be it a malformed one, rather than a column's name.
fn is_value(cell: &str) -> bool {
    let unsigned = cell.trim_start_matches(|c: char| !c.is_alphanumeric());
    unsigned.starts_with(char::is_numeric) || number(cell).is_some() || is_missing(cell)
}

/// Splits lines into cells, with CSV's rules for quotes.
struct Splitter {
    /// With no separator, any white space separates cells.
    separator: Option<char>,
    reader: csv_core::Reader,
}

impl Splitter {
    /// The last row of values that has a separator decides. A comma may be a decimal mark, so it comes last.
    fn for_lines(lines: &[(usize, &str)]) -> Splitter {
        let separator_in =
            |line: &str| SEPARATORS.into_iter().find(|&separator| line.trim().contains(separator));
        let mut rows =
            lines.iter().rev().filter(|(_, line)| line.split(SEPARATORS).any(|cell| is_value(cell.trim())));
        let separator = rows.find_map(|(_, line)| separator_in(line));
        let reader = csv_core::ReaderBuilder::new().delimiter(separator.unwrap_or(' ') as u8).build();
        Splitter { separator, reader }
    }

    /// Empty cells at the end of the line are left out.
    fn cells(&mut self, line: &str) -> Vec<String> {
        let line =
            if self.separator.is_none() { line.replace(char::is_whitespace, " ") } else { line.into() };
        let mut bytes = vec![0; line.len() + 1];
        let mut ends = vec![0; line.len() + 1];
        self.reader.reset();
        let (_, _, written, count) = self.reader.read_record(line.as_bytes(), &mut bytes, &mut ends);
        ends[count] = written;
        let starts = [0].into_iter().chain(ends.iter().copied());
        let cell =
            |(start, &end)| String::from_utf8_lossy(&bytes[start..end]).trim().trim_matches('"').to_owned();
        let mut cells: Vec<String> = starts.zip(&ends[..=count]).map(cell).collect();
        cells.retain(|cell| self.separator.is_some() || !cell.is_empty());
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        cells
    }
}

/// Gives the numbered lines that are not comments, up to the last one that holds anything.
fn lines(text: &str) -> Vec<(usize, &str)> {
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    let is_comment = |line: &str| {
        let first_cell = line.split(SEPARATORS).flat_map(str::split_whitespace).next().unwrap_or(line);
        line.starts_with("sep=") || (line.starts_with('#') && !is_missing(first_cell))
    };
    let lines = text.trim_end_matches('\x1a').split(line_end).map(|line| line.trim_end_matches('\r'));
    let mut lines: Vec<_> = (1..).zip(lines).filter(|(_, line)| !is_comment(line.trim_start())).collect();
    while lines.pop_if(|(_, line)| line.split(SEPARATORS).all(|cell| cell.trim().is_empty())).is_some() {}
    lines
}

/// The lines before the first one with a value are titles, and the last of them may name the columns. In a
/// spreadsheet's file of one column, a blank line is an empty cell.
pub fn decode(text: &str, is_spreadsheet: bool) -> Result<Numbers<'static>, String> {
    if text.contains('\0') {
        return Err("it is not text".into());
    }
    let lines = lines(text);
    let mut splitter = Splitter::for_lines(&lines);
    let first_row = lines.iter().position(|(_, line)| !is_header(line, &splitter.cells(line)));
    let first_row = first_row.ok_or("it holds no numbers")?;
    let first_width = splitter.cells(lines[first_row].1).len().max(1);
    let (mut names, header_end) = header(&lines[..first_row], first_width, &mut splitter);
    let width = if names.is_empty() { first_width } else { names.len() };
    let blank_lines_count = is_spreadsheet && width == 1;
    let rows = &lines[header_end..];

    // pandas and R put the rows' labels first, under an empty name.
    let labels = usize::from(names.len() > 1 && ["", "Unnamed: 0"].contains(&names[0].as_str()));
    names.drain(..labels);
    let mut table = Table::new(width - labels);
    for &(line, text) in rows.iter().filter(|(_, line)| blank_lines_count || !line.trim().is_empty()) {
        let mut cells = splitter.cells(text);
        if cells.len() > width && !names.is_empty() {
            return Err(format!(
                "line {line} has {} values under a header of {width}; start a title with #, and write decimals \
                 with a point",
                cells.len()
            ));
        }
        let may_end_in_empty_cells = width == 1 || (!names.is_empty() && splitter.separator.is_some());
        if cells.len() != width && !(cells.len() < width && may_end_in_empty_cells) {
            return Err(format!("line {line} has {} values, but the first row has {width}", cells.len()));
        }
        cells.resize(width, String::new());
        cells[labels..].iter().for_each(|cell| table.push(cell, line));
    }
    table.check_decimal_marks()?;
    // Names such as pandas makes up, 0, 1, 2, say nothing about the columns.
    if names.iter().all(|name| is_value(name)) {
        table.into_numbers(labels == 0)
    } else {
        table.into_columns(names)
    }
}

fn is_header(line: &str, cells: &[String]) -> bool {
    let counts_from_zero =
        |cells: &[String]| cells.iter().zip(0..).all(|(cell, index)| *cell == index.to_string());
    match cells {
        // pandas writes a missing value in this way if it is alone on its line.
        [] => line != "\"\"",
        [first, rest @ ..] if first.is_empty() && counts_from_zero(rest) => true,
        // A title may hold numbers, as long as it starts with words.
        [first, second, ..] if !line.contains(SEPARATORS) => !is_value(first) && !is_value(second),
        _ => !cells.iter().any(|cell| is_value(cell)),
    }
}

/// Gives the columns' names, and the position of the line after them. A line that does not fit the rows and
/// that a blank line follows is only a title.
fn header(titles: &[(usize, &str)], width: usize, splitter: &mut Splitter) -> (Vec<String>, usize) {
    let rows = titles.iter().map(|(_, line)| splitter.cells(line));
    match rows.enumerate().rfind(|(_, cells)| !cells.is_empty()) {
        Some((at, cells)) if at + 1 == titles.len() || cells.len() == width => (cells, at + 1),
        _ => (vec![], titles.len()),
    }
}

#[derive(Clone, Default)]
struct Column {
    /// This describes the first cell that is not a number.
    fault: Option<String>,
    has_value: bool,
}

/// The cells so far, and what they show of the meaning of a comma in a number.
#[derive(Default)]
struct Table {
    columns: Vec<Column>,
    values: Vec<Scalar>,
    /// This is the first line and number with a comma.
    first_comma: Option<(usize, String)>,
    /// Some comma cannot be a separator of thousands.
    has_decimal_comma: bool,
    has_point: bool,
}

impl Table {
    fn new(width: usize) -> Table {
        Table { columns: vec![Column::default(); width], ..Table::default() }
    }

    fn push(&mut self, cell: &str, line: usize) {
        let value = if cell.contains(',') { self.number_with_comma(cell, line) } else { number(cell) };
        self.has_point |= value.is_some() && cell.contains('.');
        let position = self.values.len() % self.columns.len();
        let column = &mut self.columns[position];
        column.has_value = column.has_value || is_value(cell);
        if value.is_none() && column.fault.is_none() {
            column.fault = Some(match cell {
                "" => format!("line {line}: a value is missing"),
                _ => format!("line {line}: `{cell:.40}` is not a number"),
            });
        }
        self.values.push(value.unwrap_or(Scalar::Int(0)));
    }

    fn number_with_comma(&mut self, cell: &str, line: usize) -> Option<Scalar> {
        let (whole, fraction) = cell.split_once(',')?;
        let value = number(&format!("{whole}.{fraction}"))?;
        let digits = whole.trim_start_matches(['+', '-']);
        let may_mark_thousands =
            fraction.len() == 3 && (1..=3).contains(&digits.len()) && !digits.starts_with('0');
        self.has_decimal_comma |= !may_mark_thousands;
        self.first_comma.get_or_insert_with(|| (line, cell.into()));
        Some(value)
    }

    /// A single row or column has one dimension.
    fn into_numbers(self, may_lack_header: bool) -> Result<Numbers<'static>, String> {
        if let Some(fault) = self.columns.iter().find_map(|column| column.fault.clone()) {
            return Err(fault);
        }
        if may_lack_header && self.starts_with_column_numbers() {
            return Err(
                "the first row looks like column numbers; remove it, or write its values as 0.0, 1.0".into(),
            );
        }
        let width = self.columns.len() as u64;
        let height = self.values.len() as u64 / width;
        let shape = if height == 1 || width == 1 { vec![height * width] } else { vec![height, width] };
        Ok(Numbers::new(shape, self.values))
    }

    /// Columns of nothing but words, such as remarks, are left out.
    fn into_columns(self, names: Vec<String>) -> Result<Numbers<'static>, String> {
        let Table { columns, mut values, .. } = self;
        let height = values.len() / columns.len();
        let mut is_kept = columns.iter().map(|column| column.has_value).cycle();
        values.retain(|_| is_kept.next() == Some(true));
        let kept = columns.into_iter().zip(names).filter(|(column, _)| column.has_value);
        let (columns, names): (Vec<_>, Vec<_>) = kept.unzip();
        if names.is_empty() {
            return Err("it holds no numbers".into());
        }
        let faults = (0..).zip(columns).filter_map(|(index, column)| Some((index, column.fault?))).collect();
        let shape = vec![height as u64, names.len() as u64];
        Ok(Numbers { names, faults, ..Numbers::new(shape, values) })
    }

    fn check_decimal_marks(&self) -> Result<(), String> {
        match &self.first_comma {
            Some((line, cell)) if self.has_point || !self.has_decimal_comma => Err(format!(
                "line {line}: the comma in `{cell}` may mark decimals or thousands; write decimals with a point, \
                 and thousands with no mark"
            )),
            _ => Ok(()),
        }
    }

    /// pandas writes 0, 1, 2 above the floats of a table whose columns have no names.
    fn starts_with_column_numbers(&self) -> bool {
        let width = self.columns.len();
        let (first, rest) = self.values.split_at(width);
        width > 1
            && !rest.is_empty()
            && first.iter().zip(0..).all(|(&value, index)| value == Scalar::Int(index))
            && rest.iter().all(|value| matches!(value, Scalar::Float(_)))
    }
}

/// Each row has a line, and structs have a header.
pub fn encode(array: &Array, separator: char) -> Vec<u8> {
    let mut file = String::new();
    if array.layout.is_struct() {
        file = array.layout.column_names().join(&separator.to_string()) + "\n";
    }
    let row_length = array.row_length().unwrap_or(1);
    for (count, number) in (1usize..).zip(array.texts()) {
        file += &number;
        file.push(if count.is_multiple_of(row_length) { '\n' } else { separator });
    }
    file.into()
}
