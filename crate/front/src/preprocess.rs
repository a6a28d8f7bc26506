//! Implements C99's preprocessor.
//!
//! Tokens are pulled one at a time through three layers: the lexer of the innermost open file, the
//! directives (`directive.rs`), and macro expansion (`expand.rs`). Every token that is read or
//! copied draws on one budget, so no program takes more than linear time in the limits below.

mod condition;
mod directive;
mod expand;
mod lexer;
mod macros;
mod predefined;

pub(crate) use lexer::{is_name, lex};
pub(crate) use predefined::standard as predefined_macro;

use crate::token::{Token, TokenKind};
use crate::{Includes, Options, Sources};
use directive::OpenFile;
use expand::Context;
use lexer::Lexer;
use macros::Macro;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use webcl_ir::{Diagnostic, Severity, Span};

/// A program has at most this many bytes of source. A file counts each time it is included.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;
pub const MAX_INCLUDE_DEPTH: usize = 200;
/// At most this many tokens are read from files or copied by macros. A long one counts as several.
pub const MAX_TOKENS: usize = 8 << 20;
/// Macro calls may nest this deep in each other's arguments, and so may operators in an `#if`.
pub const MAX_NESTING: usize = 200;
/// After this many errors the preprocessor stops; after as many warnings it keeps quiet.
const MAX_DIAGNOSTICS: usize = 100;

/// Returns the program's tokens, with OpenCL's predefined macros (`CLK_…`, `FLT_MAX`, `M_PI_F`…) in force.
/// There are none after an error that leaves nothing worth parsing, such as a missing file.
pub fn preprocess(
    name: &str,
    source: &[u8],
    options: &Options,
    includes: Includes,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Token> {
    let mut preprocessor = Preprocessor {
        options,
        includes,
        sources,
        diagnostics,
        errors: 0,
        stopped: false,
        files: Vec::new(),
        loaded: FxHashMap::default(),
        included_once: FxHashSet::default(),
        macros: macros::dynamic(),
        has_half_pragma: false,
        counter: 0,
        contexts: Vec::new(),
        nesting: 0,
        bytes_left: MAX_SOURCE_BYTES,
        tokens_left: MAX_TOKENS,
        output: Vec::new(),
    };
    preprocessor.run(name, source);
    if preprocessor.stopped { Vec::new() } else { preprocessor.output }
}

struct Preprocessor<'a> {
    options: &'a Options,
    includes: Includes<'a>,
    sources: &'a mut Sources,
    diagnostics: &'a mut Vec<Diagnostic>,
    errors: usize,
    stopped: bool,
    /// These files are open, with the innermost last.
    files: Vec<OpenFile>,
    /// Each path that was tried maps to its file, if there is one.
    loaded: FxHashMap<String, Option<u32>>,
    included_once: FxHashSet<u32>,
    /// An `#undef` leaves `None` here, which hides a predefined macro too.
    macros: FxHashMap<Rc<str>, Option<Rc<Macro>>>,
    has_half_pragma: bool,
    /// This is the next value of `__COUNTER__`.
    counter: u32,
    contexts: Vec<Context>,
    /// This many lists of tokens are being expanded on their own, one inside the other.
    nesting: usize,
    bytes_left: usize,
    tokens_left: usize,
    output: Vec<Token>,
}

impl Preprocessor<'_> {
    fn run(&mut self, name: &str, source: &[u8]) {
        let file = self.load(name, source);
        for line in predefined::from_options(self.options) {
            let file = self.sources.add("<build options>", line.as_bytes());
            let tokens = Lexer::new(file, self.sources.text(file)).collect();
            self.define(tokens, Span { file, ..Span::default() });
        }
        self.macros.extend(self.options.undefines.iter().map(|name| (name.as_str().into(), None)));
        self.open(name, file, Span { file, ..Span::default() });
        while !self.files.is_empty() && !self.stopped {
            match self.next_expanded().map(|piece| piece.token) {
                Some(token) if is(&token, "_Pragma") => self.pragma_operator(token.span),
                Some(token) if token.kind == TokenKind::Stray && token.text.starts_with(['"', '\'']) => {
                    let message = format!("the closing {} is missing", &token.text[..1]);
                    self.report(Diagnostic::error("unterminated-quote", token.span, message));
                }
                Some(token) => self.output.push(token),
                None => self.close(),
            }
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.stopped {
            return;
        }
        if diagnostic.severity == Severity::Error {
            self.errors += 1;
            self.stopped = self.errors == MAX_DIAGNOSTICS;
        } else if self.diagnostics.len() >= MAX_DIAGNOSTICS {
            return;
        }
        self.diagnostics.push(diagnostic);
    }

    fn stop(&mut self, code: &'static str, span: Span, message: String) {
        self.report(Diagnostic::error(code, span, message));
        self.stopped = true;
    }

    /// Draws on the budget of tokens, and says whether there was enough.
    fn spend(&mut self, tokens: usize, span: Span) -> bool {
        match self.tokens_left.checked_sub(tokens) {
            Some(left) => self.tokens_left = left,
            None => {
                let message = format!("preprocessing takes more than the limit of {MAX_TOKENS} tokens");
                self.stop("too-many-tokens", span, message);
            }
        }
        !self.stopped
    }
}

fn is(token: &Token, text: &str) -> bool {
    *token.text == *text
}

/// Returns what reading or copying a token draws from the budget.
fn cost(token: &Token) -> usize {
    1 + token.text.len() / 16
}

/// Returns the tokens as text, with one space wherever there was any.
fn spell<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.space_before && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}

/// Returns the inside of a string literal, with `\"` and `\\` undone.
fn unquote(literal: &str) -> String {
    let parts: Vec<_> =
        literal[1..literal.len() - 1].split(r"\\").map(|part| part.replace("\\\"", "\"")).collect();
    parts.join("\\")
}
