//! The format of a `printf` is read at compile time, and each argument is converted to the type that its
//! conversion names, so the formatter on the host never meets a mismatch.

use super::{Checker, Overload};
use crate::rule;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Scalar, Type};
use webcl_ir::{Format, FormatArgument, Op, Span, Storage};

/// A conversion is what one `%` asks for.
enum Conversion {
    /// A `%s` prints at most this many characters.
    Text {
        limit: u32,
    },
    Pointer,
    Number(Scalar, u8),
}

impl Checker<'_> {
    /// Checks a call of `printf`. `string_length` is the library function that measures a string at run time.
    pub fn printf(&mut self, args: &[ExprId], string_length: &[Overload], span: Span) -> ExprId {
        self.not_in_webcl(span, "`printf`");
        let args: Vec<_> = args
            .iter()
            .map(|&arg| {
                let value = self.rvalue(arg);
                self.commit(value, Scalar::Double)
            })
            .collect();
        let Some((&format, rest)) = args.split_first() else {
            return self.fail(rule::ARGUMENTS, span, "`printf` needs a format");
        };
        let Some(source) = self.constant_text(format) else {
            return self.type_error(
                rule::PRINTF,
                self[format].span,
                "the format must be a string literal, not this {}",
                &[self[format].ty],
            );
        };
        let (text, conversions) = match parse(&source) {
            Ok(parsed) => parsed,
            Err(message) => return self.fail(rule::PRINTF, self[format].span, message),
        };
        if conversions.len() != rest.len() {
            let message = format!("the format takes {} values, not {}", conversions.len(), rest.len());
            self.warn(rule::PRINTF, span, message);
        }
        let mut operands = Vec::new();
        let mut arguments = Vec::new();
        for (at, conversion) in conversions.iter().enumerate() {
            let arg = rest.get(at).copied().unwrap_or_else(|| self.missing_argument(conversion, span));
            let value = match *conversion {
                Conversion::Text { .. } if let Some(text) = self.constant_text(arg) => {
                    arguments.push(FormatArgument::Text(text));
                    continue;
                }
                Conversion::Text { limit } if self[arg].ty.is_pointer() => {
                    let limit = self.integer(limit.into(), Scalar::UInt, span);
                    operands
                        .extend([arg, self.call_overloaded("printf", string_length, &[arg, limit], span)]);
                    arguments.push(FormatArgument::String);
                    continue;
                }
                Conversion::Text { .. } => self.type_error(
                    rule::PRINTF,
                    self[arg].span,
                    "`%s` takes a string, not {}",
                    &[self[arg].ty],
                ),
                Conversion::Pointer => self.cast(arg, Type::UINT, self[arg].span),
                Conversion::Number(scalar, components) => self.printed_number(arg, scalar, components),
            };
            arguments.extend(self[value].ty.ir_number().map(FormatArgument::Number));
            operands.push(value);
        }
        self.module.formats.push(Format { text, args: arguments });
        let print = ExprKind::Apply(Op::Print(self.module.formats.len() as u32 - 1));
        let print = self.node(print, &operands, Type::INT, span);
        self.sequence(&[rest, &[print]].concat(), span)
    }

    /// Returns zero, or the empty string, in place of an argument that the call lacks.
    fn missing_argument(&mut self, conversion: &Conversion, span: Span) -> ExprId {
        match *conversion {
            Conversion::Text { .. } => self.string(Vec::new(), span),
            Conversion::Pointer => self.zero(Type::UINT, span),
            Conversion::Number(scalar, components) => self.zero(Type::number(scalar, components), span),
        }
    }

    fn printed_number(&mut self, arg: ExprId, wanted: Scalar, components: u8) -> ExprId {
        let ty = self[arg].ty;
        let span = self[arg].span;
        let message = "the format takes {} here, not {}";
        let types = [Type::number(wanted, components), ty];
        let scalar = match ty.as_number() {
            Some((scalar, count)) if count == components => scalar,
            _ if ty.is_pointer() && types[0].is_integer() => return self.cast(arg, types[0], span),
            _ => return self.type_error(rule::PRINTF, span, message, &types),
        };
        if scalar.is_float() != wanted.is_float() {
            let message = self.describe(message, &types);
            self.warn(rule::PRINTF, span, message);
        }
        self.convert(
            arg,
            if scalar == Scalar::Double && wanted.is_float() { scalar } else { wanted },
            components,
        )
    }

    /// Returns the characters that a constant pointer leads to, up to their zero.
    fn constant_text(&self, pointer: ExprId) -> Option<Vec<u8>> {
        let (object, offset) = self.location(pointer)?;
        match &self.module.objects[object].storage {
            Storage::Table { bytes, .. } if !self.externs.contains_key(&object) => {
                let text = bytes.get(usize::try_from(offset).ok()?..)?;
                text.split(|&byte| byte == 0).next().map(Vec::from)
            }
            _ => None,
        }
    }
}

/// Returns the format with C99's length modifiers rewritten as OpenCL's, and its conversions.
fn parse(mut rest: &[u8]) -> Result<(Vec<u8>, Vec<Conversion>), String> {
    fn take<'a>(rest: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
        let length = rest.iter().take_while(|byte| set.contains(byte)).count();
        let (taken, after) = rest.split_at(length);
        *rest = after;
        taken
    }
    const DIGITS: &[u8] = b"0123456789";
    let mut text = Vec::new();
    let mut conversions = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        text.push(byte);
        if byte != b'%' {
            continue;
        }
        let start = rest;
        take(&mut rest, b"-+ #0");
        take(&mut rest, DIGITS);
        let points = take(&mut rest, b".").len();
        let precision = take(&mut rest, DIGITS)
            .iter()
            .fold(0u32, |number, digit| number.saturating_mul(10).saturating_add((digit - b'0').into()));
        let components = match (take(&mut rest, b"v"), take(&mut rest, DIGITS)) {
            (b"", _) => Some(1),
            (b"v", [components @ (b'2'..=b'4' | b'8')]) => Some(components - b'0'),
            (b"v", b"16") => Some(16),
            _ => None,
        };
        text.extend(&start[..start.len() - rest.len()]);
        let length = match take(&mut rest, b"hljzt") {
            b"hh" => Some(("hh", 1)),
            b"h" => Some(("h", 2)),
            b"hl" => Some(("hl", 4)),
            b"" | b"z" | b"t" => Some(("", 4)),
            b"l" | b"ll" | b"j" => Some(("l", 8)),
            _ => None,
        };
        let letter = rest.split_off_first().copied().unwrap_or(0);
        let invalid = || {
            let written = String::from_utf8_lossy(&start[..start.len() - rest.len()]);
            format!("`%{}` is not a conversion of OpenCL's `printf`", written.escape_debug())
        };
        if points > 1 {
            return Err(invalid());
        }
        let components = components.ok_or_else(invalid)?;
        let (modifier, bytes) = length.ok_or_else(invalid)?;
        text.extend(modifier.bytes().chain([letter]));
        conversions.push(match (letter, components) {
            (b'%', 1) => continue,
            (b's', 1) => Conversion::Text { limit: if points == 0 { u32::MAX } else { precision } },
            (b'p', 1) => Conversion::Pointer,
            (b'c', 1) => Conversion::Number(Scalar::Int, 1),
            (b'd' | b'i', _) => Conversion::Number(Scalar::integer(bytes, true), components),
            (b'o' | b'u' | b'x' | b'X', _) => Conversion::Number(Scalar::integer(bytes, false), components),
            _ if b"aAeEfFgG".contains(&letter) => Conversion::Number(Scalar::Float, components),
            _ => return Err(invalid()),
        });
    }
    Ok((text, conversions))
}
