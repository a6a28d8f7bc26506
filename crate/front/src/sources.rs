//! Holds the files of one compilation, and turns diagnostics into the form that people and programs read.

use codespan_reporting::{diagnostic as codespan, files, term};
use std::{ops::Range, sync::Arc};
use webcl_ir::{Diagnostic, Severity, Span};

/// An excerpt shows at most this many bytes on each side of a span's start.
const EXCERPT_CONTEXT: usize = 120;

#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<File>,
}
webcl_ir::codec!(struct Sources { files });

#[derive(Clone, Debug)]
struct File {
    /// Lines end in `\n` alone.
    text: Arc<str>,
    line_starts: Vec<u32>,
    /// The numberings are in order of line. The first is at line 0, and each `#line` adds one.
    numberings: Vec<Numbering>,
}
webcl_ir::codec!(struct File { text, line_starts, numberings });

/// From the line with index `from` on, lines count from `number` in a file called `name`.
#[derive(Clone, Debug)]
struct Numbering {
    from: usize,
    number: u32,
    name: Arc<str>,
}
webcl_ir::codec!(struct Numbering { from, number, name });

/// A report is a diagnostic with its location looked up. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Diagnostic"))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub section: Option<&'static str>,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    /// This text has all of the above with a source excerpt, for a terminal or a build log.
    pub rendered: String,
}
webcl_ir::codec!(struct Report {
    severity, code, message, section, file, line, column, end_line, end_column, rendered,
});

/// A location is a range of source text. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl File {
    fn line_index(&self, offset: u32) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    fn name_and_line(&self, offset: u32) -> (&Arc<str>, u32) {
        let index = self.line_index(offset);
        let numbering = &self.numberings[self.numberings.partition_point(|it| it.from <= index) - 1];
        (&numbering.name, numbering.number.saturating_add((index - numbering.from) as u32))
    }

    /// Returns the text of the line that holds `offset`, before and after it.
    fn split_line(&self, offset: u32) -> (&str, &str) {
        let at = self.text.floor_char_boundary(offset as usize);
        let index = self.line_index(at as u32);
        let end = self.line_starts.get(index + 1).map_or(self.text.len(), |&next| next as usize - 1);
        (&self.text[self.line_starts[index] as usize..at], &self.text[at..end])
    }
}

impl Sources {
    /// Adds a file, and gives its number for spans.
    pub(crate) fn add(&mut self, name: &str, bytes: &[u8]) -> u32 {
        let text = String::from_utf8_lossy(bytes);
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1));
        self.files.push(File {
            line_starts: line_starts.collect(),
            text: text.into(),
            numberings: vec![Numbering { from: 0, number: 1, name: name.into() }],
        });
        self.files.len() as u32 - 1
    }

    pub(crate) fn text(&self, file: u32) -> Arc<str> {
        self.files[file as usize].text.clone()
    }

    /// Returns where a span of one of these files starts, as `#line` has it.
    pub(crate) fn name_and_line(&self, span: Span) -> (&Arc<str>, u32) {
        self.files[span.file as usize].name_and_line(span.start)
    }

    /// Gives a new number, and perhaps a new file name, to the line after the one where `span` ends.
    pub(crate) fn renumber(&mut self, span: Span, number: u32, name: Option<&str>) {
        let name = name.map_or_else(|| self.name_and_line(span).0.clone(), Arc::from);
        let file = &mut self.files[span.file as usize];
        let from = file.line_index(span.end) + 1;
        // A file that is included again starts over.
        file.numberings.truncate(file.numberings.partition_point(|it| it.from < from));
        file.numberings.push(Numbering { from, number, name });
    }

    pub fn locate(&self, span: Span) -> Location {
        let start = self.excerpt(span);
        let end = self.excerpt(Span { start: span.end, ..span });
        Location {
            file: start.file,
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
        }
    }

    pub fn report(&self, diagnostic: &Diagnostic) -> Report {
        let span = diagnostic.span;
        let message = replace_controls(&diagnostic.message);
        let start = self.excerpt(span);
        let end = self.excerpt(Span { start: span.end, ..span });
        let file = start.file.clone();
        let line = start.line;
        let column = start.column;

        let mut labels = vec![codespan::Label::primary(0, start.range.clone())];
        let mut excerpts = vec![start];
        for (span, note) in &diagnostic.related {
            let excerpt = self.excerpt(*span);
            let label = codespan::Label::secondary(excerpts.len(), excerpt.range.clone());
            labels.push(label.with_message(replace_controls(note)));
            excerpts.push(excerpt);
        }
        let severity = match diagnostic.severity {
            Severity::Error => codespan::Severity::Error,
            Severity::Warning => codespan::Severity::Warning,
            Severity::Note => codespan::Severity::Note,
        };
        let shown = codespan::Diagnostic::new(severity)
            .with_code(diagnostic.code)
            .with_message(&message)
            .with_labels(labels)
            .with_notes(diagnostic.section.iter().map(|section| format!("see {section}")).collect());
        let rendered = term::emit_into_string(&term::Config::default(), &Excerpts(excerpts), &shown);
        Report {
            rendered: rendered.unwrap_or_else(|_| format!("{file}:{line}:{column}: {message}\n")),
            severity: diagnostic.severity,
            code: diagnostic.code,
            message,
            section: diagnostic.section,
            file,
            line,
            column,
            end_line: end.line,
            end_column: end.column,
        }
    }

    fn excerpt(&self, span: Span) -> Excerpt {
        let Some(file) = self.files.get(span.file as usize) else {
            return Excerpt { line: 1, column: 1, ..Excerpt::default() };
        };
        let (name, line) = file.name_and_line(span.start);
        let (before, after) = file.split_line(span.start);
        let column = before.chars().count() as u32 + 1;
        let before = &before[before.floor_char_boundary(before.len().saturating_sub(EXCERPT_CONTEXT))..];
        let after = &after[..after.floor_char_boundary(EXCERPT_CONTEXT)];
        let (marked, after) =
            after.split_at(after.floor_char_boundary(span.end.saturating_sub(span.start) as usize));
        let before = replace_controls(before);
        let marked = replace_controls(marked);
        let range = before.len()..before.len() + marked.len();
        Excerpt {
            file: replace_controls(name),
            line,
            column,
            text: before + &marked + &replace_controls(after),
            range,
        }
    }
}

/// Replaces characters that would steer a terminal, or reorder the text around them.
fn replace_controls(text: &str) -> String {
    let is_control = |c: char| {
        c.is_control() && c != '\t' || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(is_control, "\u{fffd}")
}

/// An excerpt is the part of one line that a label shows.
#[derive(Default)]
struct Excerpt {
    file: String,
    line: u32,
    column: u32,
    text: String,
    range: Range<usize>,
}

/// `codespan_reporting` sees each excerpt as a file of one line.
struct Excerpts(Vec<Excerpt>);

impl<'a> files::Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.0[id].file)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.0[id].text)
    }

    fn line_index(&'a self, _: usize, _: usize) -> Result<usize, files::Error> {
        Ok(0)
    }

    fn line_number(&'a self, id: usize, _: usize) -> Result<usize, files::Error> {
        Ok(self.0[id].line as usize)
    }

    fn column_number(&'a self, id: usize, _: usize, _: usize) -> Result<usize, files::Error> {
        Ok(self.0[id].column as usize)
    }

    fn line_range(&'a self, id: usize, _: usize) -> Result<Range<usize>, files::Error> {
        Ok(0..self.0[id].text.len())
    }
}
