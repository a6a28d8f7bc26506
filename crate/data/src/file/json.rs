//! JSON files: nested arrays of numbers, and objects for structs.

use super::{Request, choose_part};
use crate::array::{Array, Numbers};
use crate::layout::{Field, member_path};
use crate::number::Scalar;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// NumPy allows as many dimensions.
const MAX_DEPTH: usize = 32;

pub fn starts_as_json(file: &[u8]) -> bool {
    let start = &file[..file.len().min(256)];
    super::text::decode_characters(start).trim_start().starts_with(['[', '{'])
}

pub fn is_valid(file: &[u8]) -> bool {
    serde_json::from_slice::<&RawValue>(file).is_ok()
}

/// Takes `part` if it names a member of the outermost object. Values stay text until their place is known, so
/// that no digit of a 64-bit integer is lost.
pub fn decode(text: &str, part: &mut Option<&str>, request: &Request) -> Result<Numbers<'static>, String> {
    let text = quote_non_finite(text);
    let mut value: &RawValue = parse(&text)?;
    if value.get().starts_with('{') {
        let Members(members) = parse(value.get())?;
        let names: Vec<_> = members.iter().map(|(name, _)| name.clone()).collect();
        let is_wrapper = names.iter().any(|name| name == request.parameter)
            || matches!(&members[..], [(_, only)] if only.get().starts_with(['[', '{']));
        if part.is_some() || is_wrapper || !request.takes_fields {
            value = members[choose_part(&names, part.take(), request.parameter)?].1;
        }
    }
    let mut reader = Reader::default();
    reader.read(value, 0)?;
    let Reader { mut shape, names, values, .. } = reader;
    if shape.is_empty() {
        shape.push(1);
    }
    shape.extend((!names.is_empty()).then_some(names.len() as u64));
    Ok(Numbers { names, ..Numbers::new(shape, values) })
}

/// Python writes `NaN`, `Infinity` and `-Infinity` bare, which JSON does not allow.
fn quote_non_finite(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len());
    let mut is_in_string = false;
    let mut is_escaped = false;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word =
            ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| !is_in_string && rest.starts_with(word));
        match word {
            Some(word) => quoted.extend(["\"", word, "\""]),
            None => quoted.push(first),
        }
        is_in_string ^= first == '"' && !is_escaped;
        is_escaped = first == '\\' && !is_escaped;
        rest = &rest[word.map_or(first.len_utf8(), str::len)..];
    }
    quoted
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| format!("not valid JSON: {error}"))
}

/// An object's members, in the order in which they are written.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(vec![]))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// The first element fixes the shape and the names, and every later one must agree with it.
#[derive(Default)]
struct Reader {
    shape: Vec<u64>,
    names: Vec<String>,
    values: Vec<Scalar>,
}

impl Reader {
    fn read(&mut self, value: &RawValue, depth: usize) -> Result<(), String> {
        let is_first = self.values.is_empty();
        if value.get().starts_with('[') {
            let items: Vec<&RawValue> = parse(value.get())?;
            if items.is_empty() || depth == MAX_DEPTH {
                return Err("an array is empty, or is nested too deeply".into());
            }
            if is_first {
                self.shape.push(items.len() as u64);
            }
            if self.shape.get(depth) != Some(&(items.len() as u64)) {
                return Err(format!("an array of {} does not fit the shape {:?}", items.len(), self.shape));
            }
            return items.into_iter().try_for_each(|item| self.read(item, depth + 1));
        }
        if depth != self.shape.len() {
            return Err(format!(
                "`{:.40}` stands where the shape {:?} needs an array",
                value.get(),
                self.shape
            ));
        }
        if !value.get().starts_with('{') && self.names.is_empty() {
            self.values.push(number(value)?);
            return Ok(());
        }
        let mut columns = vec![];
        flatten(value, String::new(), 0, &mut columns)?;
        if is_first {
            self.names = columns.iter().map(|(name, _)| name.clone()).collect();
        }
        let mismatch = || format!("`{:.40}` does not have the members of the first element", value.get());
        if columns.is_empty() || columns.len() != self.names.len() {
            return Err(mismatch());
        }
        for (position, name) in self.names.iter().enumerate() {
            let mut candidates = columns[position..].iter().chain(&columns);
            self.values.push(candidates.find(|column| column.0 == *name).ok_or_else(mismatch)?.1);
        }
        Ok(())
    }
}

/// Lists the numbers in a value, each with its path.
fn flatten(
    value: &RawValue,
    path: String,
    depth: usize,
    columns: &mut Vec<(String, Scalar)>,
) -> Result<(), String> {
    if depth == MAX_DEPTH {
        return Err("an object is nested too deeply".into());
    }
    if value.get().starts_with('{') {
        for (name, member) in parse::<Members>(value.get())?.0 {
            flatten(member, member_path(&path, &name), depth + 1, columns)?;
        }
    } else if value.get().starts_with('[') {
        for (index, item) in parse::<Vec<&RawValue>>(value.get())?.into_iter().enumerate() {
            flatten(item, format!("{path}[{index}]"), depth + 1, columns)?;
        }
    } else {
        columns.push((path, number(value)?));
    }
    Ok(())
}

/// JSON has no NaN or infinity, so a number may also be in a string.
fn number(value: &RawValue) -> Result<Scalar, String> {
    let text = value.get();
    super::text::number(text.trim_matches('"')).ok_or_else(|| format!("`{text:.40}` is not a number"))
}

pub fn encode(array: &Array) -> Vec<u8> {
    let mut numbers =
        array.texts().map(|text| if text.ends_with(['n', 'f']) { format!("\"{text}\"") } else { text });
    let mut file = String::new();
    if array.layout.is_struct() {
        let mut object = || {
            let member = |field: &Field| {
                let values = numbers.by_ref().take(field.count).collect::<Vec<_>>().join(", ");
                let name = serde_json::Value::from(field.name.as_str());
                if field.count == 1 { format!("{name}: {values}") } else { format!("{name}: [{values}]") }
            };
            format!("{{{}}}", array.layout.fields.iter().map(member).collect::<Vec<_>>().join(", "))
        };
        nest(&array.shape[..array.shape.len() - 1], &mut object, &mut file);
    } else {
        nest(&array.shape, &mut || numbers.next().unwrap_or_default(), &mut file);
    }
    (file + "\n").into()
}

/// Writes nested arrays of this shape, with each of the innermost on a line of its own.
fn nest(shape: &[u64], next: &mut impl FnMut() -> String, file: &mut String) {
    let Some((&length, inner)) = shape.split_first() else { return file.push_str(&next()) };
    file.push('[');
    for index in 0..length {
        if index > 0 {
            file.push_str(if inner.is_empty() { ", " } else { ",\n " });
        }
        nest(inner, next, file);
    }
    file.push(']');
}
