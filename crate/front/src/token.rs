//! What the preprocessor hands to the parser.

use std::rc::Rc;
use webcl_ir::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Keywords too.
    Name,
    /// A preprocessing number, not yet checked.
    Number,
    /// With its quotes and escapes as written.
    Char,
    /// With its quotes and escapes as written. Neighbouring strings are not yet joined.
    String,
    /// Digraphs are already replaced.
    Punct,
    /// A character that starts no other token.
    Stray,
    /// `#pragma` or `_Pragma`. Its macro-expanded tokens follow, up to a `PragmaEnd`.
    Pragma,
    PragmaEnd,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Rc<str>,
    /// For a token from a macro's body, the place where the outermost macro was used.
    pub span: Span,
    pub space_before: bool,
    pub starts_line: bool,
}
