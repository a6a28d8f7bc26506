//! This recursive-descent parser has each construct checked as soon as it is read, and each
//! function lowered as soon as it ends.
//!
//! Only a syntax error stops a rule. It unwinds to the enclosing statement or declaration, which is
//! skipped. Whatever the grammar lets repeat (`a + b + …`, `else if`, labels) is read by a loop, and
//! whatever nests counts against one limit, so no input can exhaust the stack.

mod attribute;
mod builtin;
mod declaration;
mod declarator;
mod expression;
mod function;
mod initializer;
mod literal;
mod pragma;
mod primary;
mod record;
mod scope;
mod specifier;
mod statement;
mod switch;

pub(crate) use attribute::has_attribute;
pub(crate) use builtin::{compile_builtins, has_builtin};

use crate::check::{Checker, MAX_NESTING};
use crate::rule;
use crate::token::{Token, TokenKind};
use rustc_hash::FxHashSet;
use std::rc::Rc;
use webcl_ir::{ObjectId, Span};

/// This stands for a syntax error that has already been reported.
struct SyntaxError;

type Parsed<T> = Result<T, SyntaxError>;

struct Parser<'a, 'o> {
    check: &'a mut Checker<'o>,
    /// The last token has no text, and stands for the end.
    tokens: Vec<Token>,
    at: usize,
    nesting: usize,
    /// This counts the work that designators have caused so far.
    designator_work: usize,
    pragmas: pragma::Pragmas,
    /// These attributes of a kernel have been read in the current declaration.
    kernel_attributes: Vec<String>,
    /// These global variables have been declared with no value, and may yet be given one.
    tentative: FxHashSet<ObjectId>,
    /// The program's scope is first, and the innermost is last.
    scopes: Vec<scope::Scope>,
    flow: statement::Flow,
}

/// Reads one unit into the checker's module. The built-ins that it calls wait for `compile_builtins`.
pub fn unit(check: &mut Checker, tokens: Vec<Token>) {
    let (tokens, pragmas) = pragma::extract(check, tokens);
    check.dialect = pragmas.dialect(check.options, &tokens);
    if check.dialect.is_strict {
        for token in tokens.iter().filter(|token| token.kind == TokenKind::Name && token.text.len() > 255) {
            check.not_in_webcl(token.span, "a name of more than 255 characters");
        }
    }
    let mut parser = Parser { pragmas, ..Parser::new(check, tokens) };
    while !parser.is_done() {
        let start = parser.at;
        if parser.declaration(&mut Vec::new()).is_err() {
            parser.recover(start);
        }
        parser.check.exprs.clear();
    }
}

/// Ends a list of tokens with one that matches nothing.
fn terminated(mut tokens: Vec<Token>) -> Vec<Token> {
    let span = tokens.last().map_or(Span::default(), |last| last.span);
    tokens.push(Token {
        kind: TokenKind::Stray,
        text: "".into(),
        span,
        space_before: false,
        starts_line: true,
    });
    tokens
}

impl<'a, 'o> Parser<'a, 'o> {
    fn new(check: &'a mut Checker<'o>, tokens: Vec<Token>) -> Self {
        Parser {
            check,
            tokens: terminated(tokens),
            at: 0,
            nesting: 0,
            designator_work: 0,
            pragmas: pragma::Pragmas::default(),
            kernel_attributes: Vec::new(),
            tentative: FxHashSet::default(),
            scopes: vec![scope::Scope::default()],
            flow: statement::Flow::default(),
        }
    }

    fn is_done(&self) -> bool {
        self.at == self.tokens.len() - 1 || self.check.has_given_up()
    }

    fn peek(&self, ahead: usize) -> &Token {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    fn text(&self) -> &str {
        &self.tokens[self.at].text
    }

    fn span(&self) -> Span {
        self.tokens[self.at].span
    }

    /// Returns the span from `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    fn is(&self, text: &str) -> bool {
        self.text() == text
    }

    fn is_ahead(&self, ahead: usize, text: &str) -> bool {
        &*self.peek(ahead).text == text
    }

    /// Takes a token, and gives its text.
    fn take(&mut self) -> Rc<str> {
        let text = self.tokens[self.at].text.clone();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        text
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Takes a `;`. One that is missing at the end of a line is reported there, and reading goes on.
    fn semicolon(&mut self) -> Parsed<()> {
        if !self.is(";") && (self.peek(0).starts_line || self.is("}")) {
            self.check.error(
                rule::SYNTAX,
                self.tokens[self.at.saturating_sub(1)].span,
                "expected `;` after this",
            );
            return Ok(());
        }
        self.expect(";")
    }

    /// Returns whether the token is a name that is not a keyword.
    fn is_identifier(&self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        token.kind == TokenKind::Name && !specifier::is_keyword(&token.text)
    }

    fn identifier(&mut self) -> Parsed<Rc<str>> {
        if self.is_identifier(0) { Ok(self.take()) } else { Err(self.expected("a name")) }
    }

    fn expected(&mut self, what: &str) -> SyntaxError {
        // A block starts with `^`.
        if self.check.dialect.is_after_1_2 && self.is("^") {
            self.refuse_absent("^", self.span());
        }
        let found = match self.text() {
            "" => "the end of the program".into(),
            text if self.peek(0).kind == TokenKind::Stray => format!("`{}`", text.escape_debug()),
            text => format!("`{}`", text.chars().take(40).collect::<String>()),
        };
        self.stop(rule::SYNTAX, self.span(), &format!("expected {what}, found {found}"))
    }

    /// Reports an error after which the rest of the statement is not worth reading.
    fn stop(&mut self, rule: &rule::Rule, span: Span, message: &str) -> SyntaxError {
        self.check.error(rule, span, message);
        if self.is_done() {
            self.check.give_up();
        }
        SyntaxError
    }

    /// Runs a rule that may come back to itself.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    fn too_deep(&mut self) -> SyntaxError {
        self.check.error(rule::LIMIT, self.span(), format!("this nests more than {MAX_NESTING} deep"));
        self.check.give_up();
        SyntaxError
    }

    /// Reads `( inner )`.
    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let result = inner(self)?;
        self.expect(")")?;
        Ok(result)
    }

    /// Skips the rest of the statement or declaration that began at token `start`.
    fn recover(&mut self, start: usize) {
        let failed_at = self.at;
        let mut depth = 0;
        let mut header_semicolons = 0;
        let mut is_block = false;
        self.at = start;
        while !(self.is_done() || self.is("}") && depth == 0 && self.at > start) {
            let previous = self.at.checked_sub(1).map(|at| self.tokens[at].text.clone());
            let ends = match &*self.take() {
                "for" if depth == 0 => {
                    header_semicolons = 2;
                    false
                }
                ";" if header_semicolons > 0 => {
                    header_semicolons -= 1;
                    false
                }
                "{" => {
                    if depth == 0 {
                        is_block = !matches!(previous.as_deref(), Some("=" | "do")) && !self.opens_record();
                    }
                    depth += 1;
                    header_semicolons = 0;
                    false
                }
                "}" => {
                    depth = (depth - 1).max(0);
                    is_block || self.at == start + 1
                }
                text => text == ";",
            };
            if ends && depth == 0 && self.at > failed_at && !self.is("else") {
                break;
            }
        }
    }

    /// Returns whether the `{` just taken starts the members of a struct, union or enum.
    fn opens_record(&self) -> bool {
        let before = &self.tokens[self.at.saturating_sub(3)..self.at];
        before.iter().any(|token| matches!(&*token.text, "struct" | "union" | "enum"))
    }
}
