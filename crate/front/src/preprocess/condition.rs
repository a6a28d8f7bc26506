//! Evaluates the condition of an `#if` (C99 6.10.1), in 64 bits, by precedence climbing.

use super::expand::MacroToken;
use super::macros::macro_name;
use super::{MAX_NESTING, Preprocessor, is};
use crate::parse::{has_attribute, has_builtin};
use crate::token::{Token, TokenKind};
use webcl_ir::{Diagnostic, Span};

/// These are clang's operators for asking what the compiler has. Each counts as a defined macro.
const QUERIES: [&str; 5] =
    ["__has_attribute", "__has_builtin", "__has_extension", "__has_feature", "__has_include"];

/// The parser takes these parts of C11, which have clang's names here.
const FEATURES: [&str; 4] = ["c_alignas", "c_alignof", "c_generic_selections", "c_static_assert"];

impl Preprocessor<'_> {
    pub(super) fn is_defined(&mut self, name: &Token) -> bool {
        self.find_macro(name).is_some() || QUERIES.contains(&&*name.text)
    }

    pub(super) fn condition(&mut self, line: Vec<Token>, directive: Span) -> Result<bool, Diagnostic> {
        let span = line.last().map_or(directive, |last| last.span);
        let tokens = self.read_line(line, Self::next_in_condition);
        let mut evaluator = Evaluator { tokens: &tokens, end: span, depth: 0 };
        let result = evaluator.expression(0, true).and_then(|value| match evaluator.tokens {
            [] => Ok(value.bits != 0),
            _ => Err(evaluator.error("expected an operator")),
        });
        result.map_err(|(span, message)| {
            Diagnostic::error("invalid-condition", span, message).citing("C99, 6.10.1")
        })
    }

    /// Works like `next_expanded`, but `defined X`, `defined(X)` and the queries become numbers.
    fn next_in_condition(&mut self) -> Option<MacroToken> {
        let item = self.next_expanded()?;
        let holds = match &*item.token.text {
            "defined" => self.defined(item.token.span),
            name if QUERIES.contains(&name) => self.query(&item.token),
            _ => return Some(item),
        };
        let text = if holds.map_err(|error| self.report(error)).unwrap_or(false) { "1" } else { "0" };
        Some(Token { kind: TokenKind::Number, text: text.into(), ..item.token }.into())
    }

    fn defined(&mut self, span: Span) -> Result<bool, Diagnostic> {
        let mut next = || self.next_unexpanded().map(|(item, _)| item.token);
        let mut operand = next();
        if operand.as_ref().is_some_and(|open| is(open, "(")) {
            operand = next().filter(|_| next().is_some_and(|close| is(&close, ")")));
        }
        macro_name(operand.as_ref(), span).map(|name| self.is_defined(&name))
    }

    fn query(&mut self, query: &Token) -> Result<bool, Diagnostic> {
        let needs = |what| {
            let message = format!("`{}` needs {what} in parentheses", query.text);
            Diagnostic::error("invalid-condition", query.span, message)
        };
        let operand = self.query_operand().unwrap_or_default();
        if is(query, "__has_include") {
            let header = self.header(operand).ok_or_else(|| needs("\"file\" or <file>"))?;
            return Ok(self.find_header(&header, query.span).is_some());
        }
        let [Token { kind: TokenKind::Name, text: name, .. }] = &operand[..] else {
            return Err(needs("one name"));
        };
        Ok(match &*query.text {
            "__has_attribute" => has_attribute(name),
            "__has_builtin" => has_builtin(name),
            _ => FEATURES.contains(&name.trim_matches('_')),
        })
    }

    /// Returns the tokens between `(` and its `)`, unexpanded.
    fn query_operand(&mut self) -> Option<Vec<Token>> {
        self.next_unexpanded().filter(|(open, _)| is(&open.token, "("))?;
        let mut operand = Vec::new();
        let mut depth = 1;
        loop {
            let token = self.next_unexpanded()?.0.token;
            depth += i32::from(is(&token, "(")) - i32::from(is(&token, ")"));
            if depth == 0 {
                return Some(operand);
            }
            operand.push(token);
        }
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    unsigned: bool,
}

impl From<bool> for Value {
    fn from(holds: bool) -> Self {
        Self { bits: holds.into(), unsigned: false }
    }
}

type Failure = (Span, String);

struct Evaluator<'a> {
    tokens: &'a [Token],
    end: Span,
    depth: usize,
}

impl Evaluator<'_> {
    fn error(&self, message: &'static str) -> Failure {
        (self.tokens.first().map_or(self.end, |next| next.span), message.into())
    }

    fn expect(&mut self, text: &str, message: &'static str) -> Result<(), Failure> {
        match self.tokens {
            [first, rest @ ..] if is(first, text) => self.tokens = rest,
            _ => return Err(self.error(message)),
        }
        Ok(())
    }

    /// Takes the operators that bind at least as tightly as `lowest`. An operand that is not `live`
    /// is cut off by `&&`, `||` or `?:`, and may divide by zero.
    fn expression(&mut self, lowest: u8, live: bool) -> Result<Value, Failure> {
        if self.depth == MAX_NESTING {
            return Err(self.error("the condition nests too deeply"));
        }
        self.depth += 1;
        let mut left = self.operand(live)?;
        while let [operator, rest @ ..] = self.tokens
            && let Some(level) = precedence(&operator.text).filter(|&level| level >= lowest)
        {
            self.tokens = rest;
            let holds = left.bits != 0;
            left = match &*operator.text {
                "?" => {
                    let yes = self.expression(0, live && holds)?;
                    self.expect(":", "expected `:`")?;
                    let no = self.expression(level, live && !holds)?;
                    Value { unsigned: yes.unsigned || no.unsigned, ..if holds { yes } else { no } }
                }
                "&&" => (holds & (self.expression(level + 1, live && holds)?.bits != 0)).into(),
                "||" => (holds | (self.expression(level + 1, live && !holds)?.bits != 0)).into(),
                text => {
                    let right = self.expression(level + 1, live)?;
                    if live && right.bits == 0 && matches!(text, "/" | "%") {
                        return Err((operator.span, "the condition divides by zero".into()));
                    }
                    binary(text, left, right)
                }
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self, live: bool) -> Result<Value, Failure> {
        let [token, rest @ ..] = self.tokens else { return Err(self.error("expected a value")) };
        self.tokens = rest;
        let expected = |what| (token.span, format!("expected {what}"));
        match (token.kind, &*token.text) {
            (TokenKind::Number, text) => integer(text).ok_or_else(|| expected("an integer of 64 bits")),
            (TokenKind::Char, text) => character(text).ok_or_else(|| expected("one character")),
            (TokenKind::Name, name) if rest.first().is_some_and(|next| is(next, "(")) => {
                Err((token.span, format!("no function-like macro has the name `{name}`")))
            }
            (TokenKind::Name, text) => Ok((text == "true").into()),
            (_, "(") => {
                let value = self.expression(0, live)?;
                self.expect(")", "expected `)`").map(|()| value)
            }
            (_, operator @ ("+" | "-" | "~" | "!")) => {
                let value = self.expression(u8::MAX, live)?;
                Ok(match operator {
                    "-" => Value { bits: value.bits.wrapping_neg(), ..value },
                    "~" => Value { bits: !value.bits, ..value },
                    "!" => (value.bits == 0).into(),
                    _ => value,
                })
            }
            _ => Err(expected("a value")),
        }
    }
}

fn precedence(operator: &str) -> Option<u8> {
    let levels = [",", "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"];
    levels.iter().position(|level| level.split(' ').any(|it| it == operator)).map(|level| level as u8)
}

fn binary(operator: &str, left: Value, right: Value) -> Value {
    let unsigned = left.unsigned || right.unsigned;
    let a = left.bits;
    let b = right.bits;
    let order = if unsigned { (a as u64).cmp(&(b as u64)) } else { a.cmp(&b) };
    let bits = match operator {
        "," => return right,
        "==" => return order.is_eq().into(),
        "!=" => return order.is_ne().into(),
        "<" => return order.is_lt().into(),
        ">" => return order.is_gt().into(),
        "<=" => return order.is_le().into(),
        ">=" => return order.is_ge().into(),
        "<<" => return Value { bits: a.wrapping_shl(b as u32), ..left },
        ">>" if left.unsigned => return Value { bits: (a as u64).wrapping_shr(b as u32) as i64, ..left },
        ">>" => return Value { bits: a.wrapping_shr(b as u32), ..left },
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        _ if b == 0 => 0,
        "/" if unsigned => (a as u64 / b as u64) as i64,
        "/" => a.wrapping_div(b),
        _ if unsigned => (a as u64 % b as u64) as i64,
        _ => a.wrapping_rem(b),
    };
    Value { bits, unsigned }
}

fn integer(text: &str) -> Option<Value> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (radix, prefix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'b' | b'B', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let bits = u64::from_str_radix(&digits[prefix..], radix).ok()? as i64;
    Some(Value { bits, unsigned: bits < 0 || text.contains(['u', 'U']) })
}

fn character(literal: &str) -> Option<Value> {
    let inside = &literal[1..literal.len() - 1];
    let byte = match inside.as_bytes() {
        [byte] => *byte,
        [b'\\', b'x', ..] => u8::from_str_radix(&inside[2..], 16).ok()?,
        [b'\\', b'0'..=b'7', ..] => u8::from_str_radix(&inside[1..], 8).ok()?,
        // These seven are the codes 7 to 13.
        [b'\\', letter] => b"abtnvfr".iter().position(|it| it == letter).map_or(*letter, |at| at as u8 + 7),
        _ => return None,
    };
    Some(Value { bits: (byte as i8).into(), unsigned: false })
}
