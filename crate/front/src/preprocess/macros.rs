//! Defines, undefines and looks up macros.

use super::{Preprocessor, is, lex, predefined};
use crate::token::{Token, TokenKind};
use rustc_hash::FxHashMap;
use std::{cell::Cell, rc::Rc};
use webcl_ir::{Diagnostic, Span};

#[derive(Default)]
pub struct Macro {
    /// A standard macro has no span, and a program may redefine it without a warning.
    pub span: Option<Span>,
    /// A function-like macro has this many parameters, with `...` as one.
    pub parameters: Option<usize>,
    pub variadic: bool,
    pub body: Vec<Part>,
    pub dynamic: Option<Dynamic>,
    /// The macro's replacement is being read.
    pub active: Cell<bool>,
}

/// The replacement of such a macro differs from one use to the next.
#[derive(Clone, Copy)]
pub enum Dynamic {
    File,
    Line,
    Counter,
}

pub struct Part {
    pub token: Token,
    pub role: Role,
    /// The part follows a `##`.
    pub pasted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Literal,
    /// The part stands for the argument with this index, with its macros expanded.
    Expanded(usize),
    /// The part stands for an argument beside a `##`, as it was written.
    Raw(usize),
    /// The part stands for an argument after a `#`.
    Quoted(usize),
}

type Parameters = FxHashMap<Rc<str>, usize>;
type Tokens = std::iter::Peekable<std::vec::IntoIter<Token>>;

pub fn dynamic() -> FxHashMap<Rc<str>, Option<Rc<Macro>>> {
    [("__FILE__", Dynamic::File), ("__LINE__", Dynamic::Line), ("__COUNTER__", Dynamic::Counter)]
        .into_iter()
        .map(|(name, kind)| (name.into(), Some(Rc::new(Macro { dynamic: Some(kind), ..Macro::default() }))))
        .collect()
}

impl Preprocessor<'_> {
    pub(super) fn find_macro(&mut self, name: &Token) -> Option<Rc<Macro>> {
        if name.kind != TokenKind::Name {
            return None;
        } else if let Some(known) = self.macros.get(&name.text) {
            return known.clone();
        }
        let line = predefined::standard(&name.text)?;
        if !self.has_half_pragma && predefined::needs_half_pragma(&name.text, self.options) {
            return None;
        }
        let (name, standard) = parse(lex(line, name.span).collect(), name.span).ok()?;
        let standard = Some(Rc::new(Macro { span: None, ..standard }));
        self.macros.insert(name.text, standard.clone());
        standard
    }

    pub(super) fn define(&mut self, line: Vec<Token>, directive: Span) {
        let (name, new) = match parse(line, directive) {
            Ok(parsed) => parsed,
            Err(error) => return self.report(error),
        };
        let new = Rc::new(new);
        if let Some(Some(old)) = self.macros.insert(name.text.clone(), Some(new.clone()))
            && let Some(earlier) = old.span
            && !old.same_as(&new)
        {
            let message = format!("macro `{}` is redefined", name.text);
            let warning = Diagnostic::warning("macro-redefined", name.span, message);
            self.report(warning.see(earlier, "the earlier definition"));
        }
    }

    pub(super) fn undefine(&mut self, line: &[Token], directive: Span) {
        match macro_name(line.first(), directive) {
            Ok(name) => {
                self.macros.insert(name.text, None);
            }
            Err(error) => self.report(error),
        }
    }
}

impl Macro {
    fn same_as(&self, other: &Macro) -> bool {
        let same_part = |(a, b): (&Part, &Part)| {
            (a.role, a.pasted) == (b.role, b.pasted)
                && (a.role != Role::Literal || a.token.text == b.token.text)
        };
        (self.parameters, self.variadic, self.body.len())
            == (other.parameters, other.variadic, other.body.len())
            && self.body.iter().zip(&other.body).all(same_part)
    }
}

fn invalid(span: Span, message: &str) -> Diagnostic {
    Diagnostic::error("invalid-macro", span, message).citing("C99, 6.10.3")
}

pub fn macro_name(token: Option<&Token>, directive: Span) -> Result<Token, Diagnostic> {
    match token {
        Some(name) if name.kind == TokenKind::Name && !is(name, "defined") => Ok(name.clone()),
        _ => Err(invalid(token.map_or(directive, |token| token.span), "expected a macro name")),
    }
}

/// Reads what follows `#define`.
fn parse(line: Vec<Token>, directive: Span) -> Result<(Token, Macro), Diagnostic> {
    let mut tokens = line.into_iter().peekable();
    let name = macro_name(tokens.next().as_ref(), directive)?;
    let mut definition = Macro { span: Some(name.span), ..Macro::default() };
    let mut names = None;
    if let Some(open) = tokens.next_if(|token| is(token, "(") && !token.space_before) {
        let (list, variadic) = parameters(&mut tokens, open.span)?;
        definition.parameters = Some(list.len());
        definition.variadic = variadic;
        names = Some(list);
    }
    definition.body = body(tokens, names.as_ref())?;
    Ok((name, definition))
}

/// Reads a parameter list after its `(`, and says whether it ends in `...` or `name...`.
fn parameters(tokens: &mut Tokens, open: Span) -> Result<(Parameters, bool), Diagnostic> {
    let mut names = Parameters::default();
    if tokens.next_if(|token| is(token, ")")).is_some() {
        return Ok((names, false));
    }
    let unclosed = || invalid(open, "the macro's parameter list lacks its `)`");
    loop {
        let token = tokens.next().ok_or_else(unclosed)?;
        let (name, variadic) = match token.kind {
            TokenKind::Name => (token.text, tokens.next_if(|next| is(next, "...")).is_some()),
            _ if is(&token, "...") => ("__VA_ARGS__".into(), true),
            _ => return Err(invalid(token.span, "expected a parameter name")),
        };
        if names.insert(name, names.len()).is_some() {
            return Err(invalid(token.span, "two parameters have this name"));
        }
        match tokens.next().ok_or_else(unclosed)? {
            next if is(&next, ")") => return Ok((names, variadic)),
            next if variadic => return Err(invalid(next.span, "expected `)` after `...`")),
            next if !is(&next, ",") => return Err(invalid(next.span, "expected `,` or `)`")),
            _ => {}
        }
    }
}

fn body(mut tokens: Tokens, names: Option<&Parameters>) -> Result<Vec<Part>, Diagnostic> {
    let parameter = |token: &Token| names?.get(&token.text).copied();
    let mut parts = Vec::new();
    let mut pasted = false;
    while let Some(token) = tokens.next() {
        if is(&token, "##") {
            if parts.is_empty() || tokens.peek().is_none() {
                return Err(invalid(token.span, "`##` needs a token on each side"));
            }
            pasted = true;
            continue;
        }
        let role = match parameter(&token) {
            Some(index) if pasted || tokens.peek().is_some_and(|next| is(next, "##")) => Role::Raw(index),
            Some(index) => Role::Expanded(index),
            None if is(&token, "#") && names.is_some() => match tokens.next().as_ref().and_then(parameter) {
                Some(index) => Role::Quoted(index),
                None => return Err(invalid(token.span, "`#` must be followed by a macro parameter")),
            },
            None => Role::Literal,
        };
        parts.push(Part { token, role, pasted: std::mem::take(&mut pasted) });
    }
    Ok(parts)
}
