//! Parses numbers, characters and strings.

use super::{Parsed, Parser, SyntaxError};
use crate::rule;
use crate::token::TokenKind;
use crate::tree::ExprId;
use crate::types::Scalar;
use webcl_ir::decimal;

impl Parser<'_, '_> {
    pub(super) fn number(&mut self) -> ExprId {
        let span = self.span();
        let written = self.take();
        let text = written.to_ascii_lowercase();
        let is_float = text.contains('.') || text.contains(if text.starts_with("0x") { 'p' } else { 'e' });
        if is_float && let Some((value, suffix)) = float(&text) {
            let scalar = suffix.unwrap_or(self.check.dialect.literals.scalar());
            let number = self.check.float(value, scalar, span);
            self.check.require_extension(self.check[number].ty, span);
            if self.check.float_value(number).is_some_and(f64::is_infinite) {
                let message = self.check.describe("this is too large for {}", &[self.check[number].ty]);
                self.check.warn(rule::LITERAL, span, message);
            }
            return number;
        }
        match integer(&text) {
            Ok((value, scalar)) => self.check.integer(value, scalar, span),
            Err(error) => self.check.fail(rule::LITERAL, span, format!("`{written}` is {error}")),
        }
    }

    /// Reads a character constant, which is an `int`. Several characters are packed with the first on top, as
    /// in clang.
    pub(super) fn character(&mut self) -> ExprId {
        let span = self.span();
        let value = match self.unquote()[..] {
            [] => return self.check.fail(rule::LITERAL, span, "a character constant cannot be empty"),
            [byte] => byte as i8 as u64,
            ref bytes => bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)),
        };
        self.check.integer(value, Scalar::Int, span)
    }

    /// Reads one or more neighbouring strings, and returns their bytes without the final zero.
    pub(super) fn string(&mut self) -> Parsed<Vec<u8>> {
        if self.peek(0).kind != TokenKind::String {
            return Err(self.expected("a string"));
        }
        let mut bytes = Vec::new();
        while self.peek(0).kind == TokenKind::String {
            if !self.check.reserve(self.text().len(), self.span()) {
                return Err(SyntaxError);
            }
            bytes.append(&mut self.unquote());
        }
        Ok(bytes)
    }

    fn unquote(&mut self) -> Vec<u8> {
        let span = self.span();
        let text = self.take();
        let inner = text.as_bytes().get(1..text.len() - 1).unwrap_or_default();
        unescape(inner).unwrap_or_else(|| {
            self.check.error(rule::LITERAL, span, "an escape here has no digits, or too great a value");
            vec![0]
        })
    }
}

/// Returns the value and type of an integer constant (C99, 6.4.4.1). `long long` is `long`.
fn integer(text: &str) -> Result<(u64, Scalar), &'static str> {
    let number = text.trim_end_matches(['u', 'l']);
    let (digits, radix) = match (number.strip_prefix("0x"), number.strip_prefix("0b")) {
        (Some(digits), _) => (digits, 16),
        (_, Some(digits)) => (digits, 2),
        _ => (number, if number.starts_with('0') { 8 } else { 10 }),
    };
    let choices: &[Scalar] = match &text[number.len()..] {
        _ if digits.is_empty() || !digits.chars().all(|c| c.is_digit(radix)) => return Err("not a number"),
        "" if radix == 10 => &[Scalar::Int, Scalar::Long],
        "" => &[Scalar::Int, Scalar::UInt, Scalar::Long],
        "u" => &[Scalar::UInt],
        "l" | "ll" => &[Scalar::Long],
        "ul" | "lu" | "ull" | "llu" => &[],
        _ => return Err("not a number"),
    };
    let value = u64::from_str_radix(digits, radix).map_err(|_| "too large for `ulong`")?;
    Ok((value, choices.iter().copied().find(|scalar| scalar.holds(value.into())).unwrap_or(Scalar::ULong)))
}

/// Returns the value of a float constant, and the type that its suffix names.
fn float(text: &str) -> Option<(f64, Option<Scalar>)> {
    let (number, suffix) = match text.as_bytes() {
        [.., b'f'] => (&text[..text.len() - 1], Some(Scalar::Float)),
        [.., b'h'] => (&text[..text.len() - 1], Some(Scalar::Half)),
        [.., b'l'] => (&text[..text.len() - 1], None),
        _ => (text, None),
    };
    let value = match number.strip_prefix("0x") {
        Some(digits) => hexadecimal(digits, suffix.is_some())?,
        // Going through a double would round twice.
        None if suffix == Some(Scalar::Float) => decimal::parse::<f32>(number)?.into(),
        None => decimal::parse(number)?,
    };
    Some((value, suffix))
}

/// Evaluates text such as `1.8p3`. If the value will be rounded again, the bits that a double cannot hold
/// stick to its last one.
fn hexadecimal(text: &str, is_narrow: bool) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = None::<u64>;
    let room = if is_narrow { 1 << 48 } else { 1 << 60 };
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        let old = mantissa.unwrap_or(0);
        mantissa = Some(if old < room { old << 4 | digit } else { old | u64::from(digit != 0) });
        exponent += if old < room { 0 } else { 4 };
    }
    Some(libm::scalbn(mantissa? as f64, exponent.clamp(-5000, 5000) as i32))
}

fn unescape(mut rest: &[u8]) -> Option<Vec<u8>> {
    fn digits(rest: &mut &[u8], radix: u32, most: usize) -> Option<u32> {
        let count = rest.iter().take(most).take_while(|&&byte| char::from(byte).is_digit(radix)).count();
        u32::from_str_radix(str::from_utf8(rest.split_off(..count)?).ok()?, radix).ok()
    }
    let mut bytes = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        if byte != b'\\' {
            bytes.push(byte);
        } else if matches!(rest, [b'0'..=b'7', ..]) {
            bytes.push(digits(&mut rest, 8, 3)?.try_into().ok()?);
        } else {
            match *rest.split_off_first()? {
                b'x' => bytes.push(digits(&mut rest, 16, usize::MAX)?.try_into().ok()?),
                letter @ (b'u' | b'U') => {
                    let code = digits(&mut rest, 16, if letter == b'u' { 4 } else { 8 })?;
                    bytes.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).bytes());
                }
                letter => {
                    let known = b"abefnrtv".iter().position(|&known| known == letter);
                    bytes.push(known.map_or(letter, |at| b"\x07\x08\x1b\x0c\n\r\t\x0b"[at]));
                }
            }
        }
    }
    Some(bytes)
}
