//! Cuts text into preprocessing tokens (C99 5.1.1.2, phases 1 to 3).
//!
//! Trigraphs and line splices are taken out first, with a record of what went where, so that the
//! scanner sees clean text while spans still point into the file as it was written.

use crate::token::{Token, TokenKind};
use std::sync::Arc;
use webcl_ir::Span;

/// Longer spellings come first.
const PUNCTUATORS: [&str; 29] = [
    "%:%:", "...", "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "*=",
    "/=", "%=", "+=", "-=", "&=", "^=", "|=", "##", "<:", ":>", "<%", "%>", "%:",
];

pub struct Lexer {
    file: u32,
    text: Arc<str>,
    /// From each position in `text` on, the file as written is further ahead by this many bytes. Positions
    /// ascend.
    gaps: Vec<(u32, u32)>,
    at: usize,
    starts_line: bool,
    /// A comment that ran to the end of the text started here.
    pub open_comment: Option<Span>,
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_numeric()) && text.chars().all(continues_name)
}

fn continues_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$' || !c.is_ascii() && c.is_alphabetic()
}

/// Returns the tokens of a text that is in no file, each with the given span.
pub fn lex(text: &str, span: Span) -> impl Iterator<Item = Token> + use<> {
    Lexer::clean(span.file, text.into(), Vec::new()).map(move |token| Token {
        span,
        starts_line: false,
        ..token
    })
}

impl Lexer {
    pub fn new(file: u32, text: Arc<str>) -> Self {
        let mut clean = String::new();
        let mut gaps = Vec::new();
        let mut copied = 0;
        for (at, _) in text.match_indices(['\\', '?']) {
            if let Some((length, replacement)) = splice_or_trigraph(&text[at..]) {
                clean.push_str(&text[copied..at]);
                clean.extend(replacement);
                copied = at + length;
                gaps.push((clean.len() as u32, (copied - clean.len()) as u32));
            }
        }
        let text = if gaps.is_empty() { text } else { (clean + &text[copied..]).into() };
        Self::clean(file, text, gaps)
    }

    fn clean(file: u32, text: Arc<str>, gaps: Vec<(u32, u32)>) -> Self {
        Self { file, text, gaps, at: 0, starts_line: true, open_comment: None }
    }

    fn span(&self, length: usize) -> Span {
        let in_file = |at: u32| match self.gaps.partition_point(|&(position, _)| position <= at) {
            0 => at,
            passed => {
                let (_, ahead) = self.gaps[passed - 1];
                at + ahead
            }
        };
        let first = self.at as u32;
        let last = (self.at + length - 1) as u32;
        Span { file: self.file, start: in_file(first), end: in_file(last) + 1 }
    }

    fn skip_space(&mut self) {
        loop {
            let rest = &self.text[self.at..];
            self.at += match rest.as_bytes() {
                [b'\n', ..] => {
                    self.starts_line = true;
                    1
                }
                [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(length) => length + 4,
                    None => {
                        self.open_comment = Some(self.span(2));
                        rest.len()
                    }
                },
                // Hosts leave terminators and byte order marks behind when they join files.
                _ => match rest.chars().next() {
                    Some(c) if c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{feff}') => c.len_utf8(),
                    _ => return,
                },
            };
        }
    }
}

impl Iterator for Lexer {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let previous_end = self.at;
        self.skip_space();
        let rest = &self.text[self.at..];
        let (kind, length) = scan(rest)?;
        let text = match &rest[..length] {
            "<:" => "[",
            ":>" => "]",
            "<%" => "{",
            "%>" => "}",
            "%:" => "#",
            "%:%:" => "##",
            text => text,
        };
        let token = Token {
            kind,
            text: text.into(),
            span: self.span(length),
            space_before: self.at > previous_end,
            starts_line: std::mem::take(&mut self.starts_line),
        };
        self.at += length;
        Some(token)
    }
}

/// Returns the length of the line splice or trigraph that starts `text`, and what it stands for.
fn splice_or_trigraph(text: &str) -> Option<(usize, Option<char>)> {
    let (length, meaning) = match text.as_bytes() {
        [b'\\', ..] => (1, b'\\'),
        [b'?', b'?', third, ..] => {
            let position = b"=(/)'<!>-".iter().position(|c| c == third)?;
            (3, b"#[\\]^{|}~"[position])
        }
        _ => return None,
    };
    // Like other compilers, forgive spaces between a backslash and the end of its line.
    match text[length..].trim_start_matches([' ', '\t']).strip_prefix('\n') {
        Some(next_line) if meaning == b'\\' => Some((text.len() - next_line.len(), None)),
        _ => (length == 3).then_some((length, Some(meaning as char))),
    }
}

/// Returns the kind and length of the token that starts `text`.
fn scan(text: &str) -> Option<(TokenKind, usize)> {
    let first = text.chars().next()?;
    Some(match text.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let mut previous = ' ';
            let ends = |c: char| {
                let after_exponent = matches!(std::mem::replace(&mut previous, c), 'e' | 'E' | 'p' | 'P');
                !(continues_name(c) || c == '.' || after_exponent && matches!(c, '+' | '-'))
            };
            (TokenKind::Number, text.find(ends).unwrap_or(text.len()))
        }
        [b'"', ..] => quoted(text.as_bytes(), TokenKind::String),
        [b'\'', ..] => quoted(text.as_bytes(), TokenKind::Char),
        _ if continues_name(first) => {
            (TokenKind::Name, text.find(|c| !continues_name(c)).unwrap_or(text.len()))
        }
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'?' | b'~', ..] => (TokenKind::Punct, 1),
        _ if "+-*/%<>=!&|^.:#".contains(first) => {
            (TokenKind::Punct, PUNCTUATORS.iter().find(|it| text.starts_with(**it)).map_or(1, |it| it.len()))
        }
        _ => (TokenKind::Stray, first.len_utf8()),
    })
}

/// Scans a string or a character constant. A quote that is not closed makes one stray token of the rest of
/// its line.
fn quoted(text: &[u8], kind: TokenKind) -> (TokenKind, usize) {
    let mut escaped = false;
    for (at, &byte) in text.iter().enumerate().skip(1) {
        if byte == b'\n' {
            return (TokenKind::Stray, at);
        } else if byte == text[0] && !escaped {
            return (kind, at + 1);
        }
        escaped = byte == b'\\' && !escaped;
    }
    (TokenKind::Stray, text.len())
}
