//! Defines the tokens that the preprocessor hands to the parser.

use std::rc::Rc;
use webcl_ir::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Keywords are names too.
    Name,
    /// The text is a preprocessing number, not yet checked.
    Number,
    /// The text has its quotes and escapes as written.
    Char,
    /// The text has its quotes and escapes as written. Neighbouring strings are not yet joined.
    String,
    /// Digraphs are already replaced.
    Punct,
    /// The text is a character that starts no other token.
    Stray,
    /// This starts a `#pragma` or `_Pragma`. Its macro-expanded tokens follow, up to a `PragmaEnd`.
    Pragma,
    PragmaEnd,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Rc<str>,
    /// A token from a macro's body has the span where the outermost macro was used.
    pub span: Span,
    pub space_before: bool,
    pub starts_line: bool,
}
