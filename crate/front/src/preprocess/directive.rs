//! Reads the open files, and carries out the directives in them.

use super::macros::macro_name;
use super::{Lexer, MAX_INCLUDE_DEPTH, MAX_SOURCE_BYTES, Preprocessor, is, lex, spell, unquote};
use crate::token::{Token, TokenKind};
use webcl_ir::{Diagnostic, Span};

pub struct OpenFile {
    id: u32,
    /// The directory is empty, or ends in a slash.
    directory: String,
    lexer: Lexer,
    next: Option<Token>,
    conditionals: Vec<Conditional>,
}

/// A header is named by a `"file"` or a `<file>`.
pub struct Header {
    name: String,
    is_angled: bool,
}

/// A conditional is an `#if` whose `#endif` is still to come.
struct Conditional {
    span: Span,
    /// The current group is kept.
    live: bool,
    /// No later group can be kept.
    is_decided: bool,
    after_else: bool,
}

impl OpenFile {
    pub fn peek(&self) -> Option<&Token> {
        self.next.as_ref()
    }

    fn advance(&mut self) -> Option<Token> {
        std::mem::replace(&mut self.next, self.lexer.next())
    }

    fn rest_of_line(&mut self) -> Vec<Token> {
        let mut line = Vec::new();
        while self.peek().is_some_and(|next| !next.starts_line) {
            line.extend(self.advance());
        }
        line
    }

    fn is_live(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.live)
    }
}

impl Preprocessor<'_> {
    /// Adds a file to the sources.
    pub(super) fn load(&mut self, path: &str, bytes: &[u8]) -> u32 {
        let is_utf16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        let too_large = bytes.len() > self.bytes_left;
        let file = self.sources.add(path, if is_utf16 || too_large { b"" } else { bytes });
        let start = Span { file, ..Span::default() };
        if is_utf16 {
            self.stop("source-encoding", start, "this file is UTF-16; save it as UTF-8".into());
        } else if too_large {
            self.stop_at_size_limit(start);
        }
        self.loaded.insert(normalize(path), Some(file));
        file
    }

    fn stop_at_size_limit(&mut self, span: Span) {
        let limit = MAX_SOURCE_BYTES >> 20;
        let message = format!("the program and what it includes exceed the limit of {limit} MiB");
        self.stop("source-too-large", span, message);
    }

    pub(super) fn open(&mut self, path: &str, id: u32, from: Span) {
        let text = self.sources.text(id);
        let Some(left) = self.bytes_left.checked_sub(text.len()) else {
            return self.stop_at_size_limit(from);
        };
        self.bytes_left = left;
        let directory = path[..path.rfind(['/', '\\']).map_or(0, |slash| slash + 1)].to_owned();
        let mut lexer = Lexer::new(id, text);
        self.files.push(OpenFile { id, directory, next: lexer.next(), lexer, conditionals: Vec::new() });
    }

    pub(super) fn close(&mut self) {
        let Some(file) = self.files.pop() else { return };
        if let Some(span) = file.lexer.open_comment {
            self.stop("unterminated-comment", span, "this comment lacks its `*/`".into());
        } else if let Some(open) = file.conditionals.last() {
            self.stop("unbalanced-conditional", open.span, "this conditional lacks its `#endif`".into());
        }
    }

    /// Returns the next token of the innermost file that is neither part of a directive nor skipped by one.
    pub(super) fn next_from_file(&mut self) -> Option<Token> {
        while !self.stopped {
            let file = self.files.last_mut()?;
            let token = file.advance()?;
            if token.starts_line && is(&token, "#") {
                let line = file.rest_of_line();
                let live = file.is_live();
                self.spend(line.len(), token.span);
                if let Err(error) = self.directive(token.span, line, live) {
                    self.report(error);
                }
            } else if file.is_live() {
                return Some(token);
            }
        }
        None
    }

    fn directive(&mut self, hash: Span, mut line: Vec<Token>, live: bool) -> Result<(), Diagnostic> {
        let Some(last) = line.last() else { return Ok(()) };
        let whole = hash.to(last.span);
        let name = line.remove(0);
        let span = hash.to(name.span);
        match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                let holds = live && self.test(&name.text, line, span);
                let conditional =
                    Conditional { span, live: holds, is_decided: holds || !live, after_else: false };
                self.file().conditionals.push(conditional);
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => self.next_group(&name.text, line, span)?,
            _ if !live => {}
            "define" => self.define(line, span),
            "undef" => self.undefine(&line, span),
            "include" => self.include(line, whole),
            "pragma" => self.pragma(line, whole),
            "error" => {
                return Err(Diagnostic::error("error-directive", whole, format!("#error {}", spell(&line))));
            }
            "warning" => {
                self.report(Diagnostic::warning(
                    "warning-directive",
                    whole,
                    format!("#warning {}", spell(&line)),
                ));
            }
            "line" => self.renumber(line, whole)?,
            // `# 12 "file"`, as other preprocessors write it.
            _ if name.kind == TokenKind::Number => self.renumber([vec![name], line].concat(), whole)?,
            other => {
                return Err(Diagnostic::error(
                    "unknown-directive",
                    span,
                    format!("unknown directive `#{other}`"),
                ));
            }
        }
        Ok(())
    }

    fn file(&mut self) -> &mut OpenFile {
        self.files.last_mut().expect("directives come from an open file")
    }

    /// Returns whether the condition of an `#if`, an `#ifdef` or one of their kin holds.
    fn test(&mut self, directive: &str, line: Vec<Token>, span: Span) -> bool {
        let result = if directive.ends_with("def") {
            let wanted = !directive.ends_with("ndef");
            macro_name(line.first(), span).map(|name| self.is_defined(&name) == wanted)
        } else {
            self.condition(line, span)
        };
        result.map_err(|error| self.report(error)).unwrap_or(false)
    }

    fn next_group(&mut self, directive: &str, line: Vec<Token>, span: Span) -> Result<(), Diagnostic> {
        let misplaced =
            |place| Diagnostic::error("unbalanced-conditional", span, format!("`#{directive}` {place}"));
        let old = self.file().conditionals.pop().ok_or_else(|| misplaced("without `#if`"))?;
        if directive != "endif" {
            if old.after_else {
                self.report(misplaced("after `#else`"));
            }
            let after_else = directive == "else";
            let live = !old.is_decided && (after_else || self.test(directive, line, span));
            self.file().conditionals.push(Conditional {
                live,
                is_decided: old.is_decided || live,
                after_else,
                ..old
            });
        }
        Ok(())
    }

    fn include(&mut self, line: Vec<Token>, span: Span) {
        let Some(header) = self.header(line) else {
            return self.stop("invalid-include", span, "`#include` needs \"file\" or <file>".into());
        };
        if self.files.len() > MAX_INCLUDE_DEPTH {
            let message = format!("includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}");
            return self.stop("nested-too-deeply", span, message);
        }
        match self.find_header(&header, span) {
            Some((_, file)) if self.included_once.contains(&file) => {}
            Some((path, file)) => self.open(&path, file, span),
            None => self.stop(
                "include-not-found",
                span,
                format!("cannot find the included file `{}`", header.name),
            ),
        }
    }

    pub(super) fn header(&mut self, mut line: Vec<Token>) -> Option<Header> {
        if line.first().is_some_and(|first| first.kind == TokenKind::Name) {
            line = self.read_line(line, Self::next_expanded);
        }
        let text = spell(&line);
        let between = |open, close| Some(text.strip_prefix(open)?.split_once(close)?.0);
        let name = between('"', '"').or(between('<', '>')).filter(|name| !name.is_empty())?;
        Some(Header { name: name.to_owned(), is_angled: text.starts_with('<') })
    }

    /// Returns the header's path and file.
    pub(super) fn find_header(
        &mut self,
        Header { name, is_angled }: &Header,
        span: Span,
    ) -> Option<(String, u32)> {
        let beside = format!("{}{name}", self.file().directory);
        let mut paths: Vec<_> = (self.options.include_dirs.iter())
            .map(|directory| format!("{}/{name}", if directory.is_empty() { "." } else { directory }))
            .collect();
        paths.insert(if *is_angled { paths.len() } else { 0 }, beside);
        if name.starts_with(['/', '\\']) || name.get(1..2) == Some(":") {
            paths = vec![name.to_owned()];
        }
        paths.iter().map(|path| normalize(path)).find_map(|path| {
            self.spend(path.len(), span);
            self.find_file(&path).map(|file| (path, file))
        })
    }

    fn find_file(&mut self, path: &str) -> Option<u32> {
        if let Some(&known) = self.loaded.get(path) {
            return known;
        }
        self.loaded.insert(path.to_owned(), None);
        (self.includes)(path).map(|bytes| self.load(path, &bytes))
    }

    fn renumber(&mut self, line: Vec<Token>, span: Span) -> Result<(), Diagnostic> {
        let line = self.read_line(line, Self::next_expanded);
        let number = line.first().and_then(|number| number.text.parse().ok());
        let name = line.get(1);
        let Some(number) = number.filter(|_| name.is_none_or(|name| name.kind == TokenKind::String)) else {
            let message = "`#line` needs a line number, and perhaps a file name in quotes";
            return Err(Diagnostic::error("invalid-line", span, message).citing("C99, 6.10.4"));
        };
        self.sources.renumber(span, number, name.map(|name| unquote(&name.text)).as_deref());
        Ok(())
    }

    /// Reads the `("…")` after `_Pragma`.
    pub(super) fn pragma_operator(&mut self, span: Span) {
        match [(); 3].map(|()| self.next_expanded().map(|item| item.token)) {
            [Some(open), Some(text), Some(close)]
                if is(&open, "(") && text.kind == TokenKind::String && is(&close, ")") =>
            {
                let span = span.to(close.span);
                self.pragma(lex(&unquote(&text.text), span).collect(), span);
            }
            _ => {
                let message = "`_Pragma` needs one string in parentheses";
                self.report(Diagnostic::error("invalid-pragma", span, message).citing("C99, 6.10.9"));
            }
        }
    }

    fn pragma(&mut self, mut line: Vec<Token>, span: Span) {
        match line.first().map(|first| &*first.text) {
            None => return,
            Some("once") => {
                let file = self.file().id;
                self.included_once.insert(file);
                return;
            }
            // These are not expanded: an extension's name is also a macro.
            Some("OPENCL" | "STDC") => {
                self.has_half_pragma |= line.iter().any(|token| is(token, "cl_khr_fp16"))
            }
            Some(_) => {
                let operands = line.split_off(1);
                line.extend(self.read_line(operands, Self::next_expanded));
            }
        }
        let mark = |kind, text: &str| Token {
            kind,
            text: text.into(),
            span,
            space_before: true,
            starts_line: false,
        };
        self.output.push(mark(TokenKind::Pragma, "#pragma"));
        self.output.extend(line);
        self.output.push(mark(TokenKind::PragmaEnd, ""));
    }
}

/// Returns the path with forward slashes and no needless `.` or `..`, so that one file has one name.
fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    format!("{}{}", if path.starts_with(['/', '\\']) { "/" } else { "" }, parts.join("/"))
}
