//! Expands macros (C99 6.10.3).
//!
//! A macro's replacement goes on a stack of contexts, and tokens are read from the top one before
//! any more come from the file. The macros on that stack are the hide set of the token being read:
//! each is marked active, and a name that is read while its macro is active is hidden for good. So
//! a hide set costs one flag, however deep the expansion.
//!
//! An argument, or the line of a directive, is expanded on its own in a context that has no macro.
//! Reading stops at the end of such a context. This is the only recursion, and it is limited.

use super::macros::{Dynamic, Macro, Part, Role};
use super::{MAX_NESTING, Preprocessor, cost, is, lex, spell};
use crate::token::{Token, TokenKind};
use std::rc::Rc;
use webcl_ir::{Diagnostic, Span};

#[derive(Clone)]
pub struct MacroToken {
    pub token: Token,
    hidden: bool,
}

impl From<Token> for MacroToken {
    fn from(token: Token) -> Self {
        Self { token, hidden: false }
    }
}

pub struct Context {
    items: std::vec::IntoIter<MacroToken>,
    of: Option<Rc<Macro>>,
}

#[derive(Default)]
struct Argument {
    raw: Vec<MacroToken>,
    expanded: Option<Vec<MacroToken>>,
}

impl Preprocessor<'_> {
    /// Returns the next token that is no macro, or `None` at the end of the file or of an isolated list.
    pub(super) fn next_expanded(&mut self) -> Option<MacroToken> {
        loop {
            let (item, found) = self.next_unexpanded()?;
            match found {
                Some(found) if found.parameters.is_none() || self.at_open_parenthesis() => {
                    self.expand(item.token, found);
                }
                _ => return Some(item),
            }
        }
    }

    /// Returns the next token, and the macro that it names unless it is hidden.
    pub(super) fn next_unexpanded(&mut self) -> Option<(MacroToken, Option<Rc<Macro>>)> {
        let mut item = match self.context() {
            Some(context) => context.items.next()?,
            None => self.next_from_file()?.into(),
        };
        let found = self.find_macro(&item.token);
        item.hidden |= found.as_ref().is_some_and(|found| found.active.get());
        let found = found.filter(|_| !item.hidden);
        self.spend(cost(&item.token), item.token.span).then_some((item, found))
    }

    /// Returns the context to read from, after leaving the macros that are used up.
    fn context(&mut self) -> Option<&mut Context> {
        while let Some(Context { items, of: Some(finished) }) = self.contexts.last()
            && items.len() == 0
        {
            finished.active.set(false);
            self.contexts.pop();
        }
        self.contexts.last_mut()
    }

    fn at_open_parenthesis(&mut self) -> bool {
        match self.context() {
            Some(context) => context.items.as_slice().first().is_some_and(|next| is(&next.token, "(")),
            None => self.files.last().and_then(|file| file.peek()).is_some_and(|next| is(next, "(")),
        }
    }

    /// Collects what `next` gives while the input is `items` and nothing else.
    pub(super) fn read_isolated(
        &mut self,
        items: Vec<MacroToken>,
        next: fn(&mut Self) -> Option<MacroToken>,
    ) -> Vec<MacroToken> {
        let depth = self.contexts.len();
        self.contexts.push(Context { items: items.into_iter(), of: None });
        self.nesting += 1;
        let mut result = Vec::new();
        while let Some(item) = next(self) {
            result.push(item);
        }
        self.nesting -= 1;
        self.contexts.truncate(depth);
        result
    }

    /// Works like `read_isolated`, on the tokens of a directive.
    pub(super) fn read_line(
        &mut self,
        line: Vec<Token>,
        next: fn(&mut Self) -> Option<MacroToken>,
    ) -> Vec<Token> {
        let items = self.read_isolated(line.into_iter().map(MacroToken::from).collect(), next);
        items.into_iter().map(|item| item.token).collect()
    }

    /// Reads the arguments of a macro, if it takes any, and makes its replacement the next input.
    fn expand(&mut self, mut name: Token, called: Rc<Macro>) {
        let Some(mut arguments) = self.arguments(&mut name, &called) else { return };
        for part in &called.body {
            if let Role::Expanded(index) = part.role
                && let Argument { raw, expanded: expanded @ None } = &mut arguments[index]
            {
                *expanded = Some(self.read_isolated(raw.clone(), Self::next_expanded));
            }
        }
        let items = self.replacement(&name, &called, &arguments).into_iter();
        called.active.set(true);
        self.contexts.push(Context { items, of: Some(called) });
    }

    /// Reads from `(` to `)`, and widens the span of `name` to there.
    fn arguments(&mut self, name: &mut Token, called: &Macro) -> Option<Vec<Argument>> {
        let Some(expected) = called.parameters else { return Some(Vec::new()) };
        if self.nesting >= MAX_NESTING {
            let message = format!("macro calls nest deeper than the limit of {MAX_NESTING}");
            self.stop("nested-too-deeply", name.span, message);
        }
        self.next_unexpanded()?;
        let mut arguments = Vec::new();
        let mut current = Argument::default();
        let mut depth = 0usize;
        loop {
            let Some((item, _)) = self.next_unexpanded() else {
                let message = format!("the call of macro `{}` lacks its `)`", name.text);
                self.report(Diagnostic::error("macro-arguments", name.span, message));
                return None;
            };
            match &*item.token.text {
                "(" => depth += 1,
                ")" if depth > 0 => depth -= 1,
                ")" => {
                    name.span = name.span.to(item.token.span);
                    break;
                }
                "," if depth == 0 && !(called.variadic && arguments.len() + 1 == expected) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                _ => {}
            }
            current.raw.push(item);
        }
        if expected > 0 || !arguments.is_empty() || !current.raw.is_empty() {
            arguments.push(current);
        }
        if called.variadic && arguments.len() + 1 == expected {
            arguments.push(Argument::default());
        }
        if arguments.len() != expected {
            self.report(wrong_count(name, called, expected, arguments.len()));
            return None;
        }
        Some(arguments)
    }

    fn replacement(&mut self, name: &Token, called: &Macro, arguments: &[Argument]) -> Vec<MacroToken> {
        let mut result = Vec::new();
        if let Some(dynamic) = called.dynamic {
            result.extend(lex(&self.dynamic_text(dynamic, name.span), name.span).map(MacroToken::from));
        }
        // Where the operand to the left of a `##` starts. If it is empty, there is nothing to paste.
        let mut operand = 0;
        for (position, part) in called.body.iter().enumerate() {
            let start = result.len();
            substitute(part, name.span, arguments, &mut result);
            let added: usize = result[start..].iter().map(|item| cost(&item.token)).sum();
            if !self.spend(added.max(1), name.span) {
                return Vec::new();
            }
            if !part.pasted {
                operand = start;
            } else if called.variadic
                && part.role == Role::Raw(arguments.len() - 1)
                && is(&called.body[position - 1].token, ",")
            {
                // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if nothing follows.
                if added == 0 {
                    result.pop();
                }
            } else if operand < start && added > 0 {
                let right = result.remove(start);
                self.paste(&mut result[start - 1], &right.token, name.span);
            }
        }
        if let Some(first) = result.first_mut() {
            first.token.space_before = name.space_before;
        }
        result
    }

    fn dynamic_text(&mut self, dynamic: Dynamic, span: Span) -> String {
        let (file, line) = self.sources.name_and_line(span);
        match dynamic {
            Dynamic::File => format!("\"{}\"", escape(file)),
            Dynamic::Line => line.to_string(),
            Dynamic::Counter => {
                self.counter += 1;
                (self.counter - 1).to_string()
            }
        }
    }

    fn paste(&mut self, left: &mut MacroToken, right: &Token, span: Span) {
        let text = format!("{}{}", left.token.text, right.text);
        let mut tokens = lex(&text, span);
        match (tokens.next(), tokens.next()) {
            (Some(token), None) => {
                self.spend(cost(&token), span);
                *left = Token { space_before: left.token.space_before, ..token }.into();
            }
            _ => {
                let message =
                    format!("pasting `{}` and `{}` gives no valid token", left.token.text, right.text);
                self.report(Diagnostic::error("invalid-paste", span, message).citing("C99, 6.10.3.3"));
            }
        }
    }
}

/// Appends what one part of a macro's body stands for.
fn substitute(part: &Part, span: Span, arguments: &[Argument], result: &mut Vec<MacroToken>) {
    let start = result.len();
    match part.role {
        Role::Literal => result.push(Token { span, ..part.token.clone() }.into()),
        Role::Raw(index) => result.extend_from_slice(&arguments[index].raw),
        Role::Expanded(index) => result.extend(arguments[index].expanded.iter().flatten().cloned()),
        Role::Quoted(index) => {
            let escaped = |MacroToken { token, .. }: &MacroToken| {
                if token.text.starts_with(['"', '\'']) {
                    Token { text: escape(&token.text).into(), ..token.clone() }
                } else {
                    token.clone()
                }
            };
            let tokens: Vec<Token> = arguments[index].raw.iter().map(escaped).collect();
            let text = format!("\"{}\"", spell(&tokens));
            // After a stray backslash the closing quote is escaped, and the lexer says so.
            let kind = lex(&text, span).next().map_or(TokenKind::Stray, |token| token.kind);
            result.push(Token { kind, text: text.into(), span, ..part.token.clone() }.into());
        }
    }
    if let Some(first) = result.get_mut(start) {
        first.token.space_before = part.token.space_before;
    }
}

fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"")
}

fn wrong_count(name: &Token, called: &Macro, expected: usize, given: usize) -> Diagnostic {
    let least = if called.variadic { "at least " } else { "" };
    let expected = expected - usize::from(called.variadic);
    let plural = if expected == 1 { "" } else { "s" };
    let message = format!("macro `{}` takes {least}{expected} argument{plural}, but got {given}", name.text);
    let error = Diagnostic::error("macro-arguments", name.span, message);
    match called.span {
        Some(span) => error.see(span, "defined here"),
        None => error,
    }
}
