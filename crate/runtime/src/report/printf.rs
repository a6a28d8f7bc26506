//! Turns the records that kernels leave in the `printf` buffer into text, by the rules of C99 7.19.6.1
//! and the vector forms of OpenCL 1.2, 6.12.13.

use std::borrow::Cow;
use std::iter::{Peekable, repeat_n};
use webcl_ir::{Format, FormatArgument, Number, Type};

/// A larger field width, or precision of a number, counts as this. C99 promises no more.
const MAX_FIELD: usize = 4095;
/// Text that the host has not taken stops growing at this size.
const MAX_TEXT: usize = 256 << 20;
const DROPPED: &[u8] = b"\n[printf output was dropped: the buffer was full]\n";

/// Appends the text for a buffer laid out as [`webcl_wgsl::Content::Printf`] describes.
pub fn render(formats: &[Format], buffer: &[u8], out: &mut Vec<u8>) {
    let mut words = buffer.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let asked = words.next().unwrap_or(0) as usize;
    let mut dropped = asked > words.len();
    while let Some(format) = words.next().and_then(|id| formats.get(id.checked_sub(1)? as usize)) {
        if out.len() > MAX_TEXT {
            dropped = true;
            break;
        }
        let mut next = || u64::from(words.next().unwrap_or(0));
        let operands: Vec<_> = format.args.iter().map(|arg| Operand::take(arg, &mut next)).collect();
        render_call(&format.text, &operands, out);
    }
    if dropped && !out.ends_with(DROPPED) {
        out.extend(DROPPED);
    }
}

enum Operand<'a> {
    Text(Cow<'a, [u8]>),
    /// The list has the bits of each component.
    Number(Number, Vec<u64>),
}

impl<'a> Operand<'a> {
    fn take(arg: &'a FormatArgument, word: &mut impl FnMut() -> u64) -> Operand<'a> {
        match *arg {
            FormatArgument::Text(ref text) => Operand::Text(text.into()),
            FormatArgument::String => {
                let length = word().min(MAX_TEXT as u64) as usize;
                let words = (0..length.div_ceil(4)).map(|_| word() as u32);
                Operand::Text(words.flat_map(u32::to_le_bytes).take(length).collect())
            }
            FormatArgument::Number(number) => {
                let component = |_| word() | if number.ty.bits() == 64 { word() << 32 } else { 0 };
                Operand::Number(number, (0..number.components).map(component).collect())
            }
        }
    }
}

/// A conversion that is malformed or lacks its argument is printed as it was written.
fn render_call(mut text: &[u8], operands: &[Operand], out: &mut Vec<u8>) {
    let mut operands = operands.iter();
    while let Some(percent) = text.iter().position(|&byte| byte == b'%') {
        out.extend(&text[..percent]);
        let mut rest = text[percent + 1..].iter().copied().peekable();
        let spec = Spec::parse(&mut rest, &mut operands);
        let end = text.len() - rest.len();
        match spec {
            Some(Spec { conversion: b'%', .. }) => out.push(b'%'),
            Some(spec) if let Some(operand) = operands.next() => spec.write(operand, out),
            _ => out.extend(&text[percent..end]),
        }
        text = &text[end..];
    }
    out.extend(text);
}

#[derive(Default)]
struct Spec {
    left: bool,
    plus: bool,
    space: bool,
    alternate: bool,
    zeros: bool,
    width: usize,
    precision: Option<usize>,
    /// This comes from `hh` or `h`.
    narrow: Option<Type>,
    conversion: u8,
}

impl Spec {
    /// `[flags][width][.precision][vN][length]conversion`
    fn parse(
        text: &mut Peekable<impl Iterator<Item = u8>>,
        operands: &mut std::slice::Iter<Operand>,
    ) -> Option<Spec> {
        let mut spec = Spec::default();
        while let Some(flag) = text.next_if(|byte| b"-+ #0".contains(byte)) {
            *match flag {
                b'-' => &mut spec.left,
                b'+' => &mut spec.plus,
                b' ' => &mut spec.space,
                b'#' => &mut spec.alternate,
                _ => &mut spec.zeros,
            } = true;
        }
        let width = field(text, operands)?;
        spec.left |= width < 0;
        spec.width = (width.unsigned_abs() as usize).min(MAX_FIELD);
        if text.next_if_eq(&b'.').is_some() {
            spec.precision = usize::try_from(field(text, operands)?).ok();
        }
        // The argument's own type says how many components there are, and whether they have 32 or 64 bits.
        if text.next_if_eq(&b'v').is_some() {
            field(text, operands)?;
        }
        let length: Vec<u8> = std::iter::from_fn(|| text.next_if(|byte| b"hlztjL".contains(byte))).collect();
        spec.narrow = match &length[..] {
            b"hh" => Some(Type::I8),
            b"h" => Some(Type::I16),
            _ => None,
        };
        spec.conversion = text.next_if(|byte| b"diouxXfFeEgGaAcsp%".contains(byte))?;
        if spec.conversion != b's' {
            spec.precision = spec.precision.map(|digits| digits.min(MAX_FIELD));
        }
        Some(spec)
    }

    fn write(&self, operand: &Operand, out: &mut Vec<u8>) {
        match operand {
            Operand::Text(text) => {
                let text = text.split(|&byte| byte == 0).next().unwrap_or(text);
                self.pad("", &text[..text.len().min(self.precision.unwrap_or(usize::MAX))], false, out);
            }
            Operand::Number(number, components) => {
                for (index, &bits) in components.iter().enumerate() {
                    out.extend((index > 0).then_some(b','));
                    self.write_component(*number, bits, out);
                }
            }
        }
    }

    fn write_component(&self, number: Number, bits: u64, out: &mut Vec<u8>) {
        let integer = if number.signed { number.ty.signed(bits) as u64 } else { bits & number.ty.mask() };
        match self.conversion {
            b'c' => self.pad("", &[bits as u8], false, out),
            b'p' => self.pad("0x", format!("{:x}", bits & number.ty.mask()).as_bytes(), false, out),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => {
                let promoted = if number.ty.bits() == 64 { Type::I64 } else { Type::I32 };
                self.write_integer(self.narrow.unwrap_or(promoted), integer, out);
            }
            _ => {
                let value = match number.ty {
                    Type::F16 => half::f16::from_bits(bits as u16).into(),
                    Type::F32 => f32::from_bits(bits as u32).into(),
                    Type::F64 => f64::from_bits(bits),
                    _ => integer as i64 as f64,
                };
                self.write_float(value, out);
            }
        }
    }

    fn write_integer(&self, ty: Type, bits: u64, out: &mut Vec<u8>) {
        let unsigned = bits & ty.mask();
        let signed = ty.signed(bits);
        let marked = |prefix| if self.alternate && unsigned != 0 { prefix } else { "" };
        let (prefix, digits) = match self.conversion {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'x' => (marked("0x"), format!("{unsigned:x}")),
            b'X' => (marked("0X"), format!("{unsigned:X}")),
            _ => ("", unsigned.to_string()),
        };
        let digits = digits.trim_start_matches('0');
        let octal_mark = usize::from(self.alternate && self.conversion == b'o');
        let width = self.precision.unwrap_or(1).max(digits.len() + octal_mark);
        self.pad(prefix, format!("{digits:0>width$}").as_bytes(), self.precision.is_none(), out);
    }

    fn write_float(&self, value: f64, out: &mut Vec<u8>) {
        let mut prefix = self.sign(value.is_sign_negative() && !value.is_nan()).to_string();
        let magnitude = value.abs();
        let precision = self.precision.unwrap_or(6);
        let (mut digits, exponent) = match self.conversion.to_ascii_lowercase() {
            _ if value.is_nan() => ("nan".into(), String::new()),
            _ if value.is_infinite() => ("inf".into(), String::new()),
            b'f' => fixed(magnitude, precision),
            b'e' => scientific(magnitude, precision),
            b'g' => general(magnitude, precision.max(1), self.alternate),
            _ => {
                prefix += "0x";
                hexadecimal(magnitude, self.precision)
            }
        };
        if self.alternate && value.is_finite() && !digits.contains('.') {
            digits.push('.');
        }
        digits += &exponent;
        if self.conversion.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            digits.make_ascii_uppercase();
        }
        self.pad(&prefix, digits.as_bytes(), value.is_finite(), out);
    }

    fn sign(&self, negative: bool) -> &'static str {
        match (negative, self.plus, self.space) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    fn pad(&self, prefix: &str, body: &[u8], allow_zeros: bool, out: &mut Vec<u8>) {
        let room = self.width.saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match (self.left, self.zeros && allow_zeros) {
            (true, _) => (0, 0, room),
            (_, true) => (0, room, 0),
            _ => (room, 0, 0),
        };
        out.extend(repeat_n(b' ', before).chain(prefix.bytes()).chain(repeat_n(b'0', zeros)));
        out.extend(body.iter().copied().chain(repeat_n(b' ', after)));
    }
}

/// Reads digits, of which none mean 0, or `*` for the next argument.
fn field(
    text: &mut Peekable<impl Iterator<Item = u8>>,
    operands: &mut std::slice::Iter<Operand>,
) -> Option<i32> {
    if text.next_if_eq(&b'*').is_some() {
        let Operand::Number(_, components) = operands.next()? else { return None };
        return Some(*components.first()? as i32);
    }
    let digits = std::iter::from_fn(|| text.next_if(u8::is_ascii_digit));
    Some(digits.fold(0i32, |value, digit| value.saturating_mul(10).saturating_add((digit - b'0').into())))
}

/// The digits of a float with any point among them, and its exponent part.
type Digits = (String, String);

fn fixed(value: f64, precision: usize) -> Digits {
    (format!("{value:.precision$}"), String::new())
}

fn decimal(value: f64, precision: usize) -> (String, i32) {
    let text = format!("{value:.precision$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.into(), exponent.parse().unwrap_or(0))
}

fn scientific(value: f64, precision: usize) -> Digits {
    let (digits, exponent) = decimal(value, precision);
    (digits, format!("e{exponent:+03}"))
}

fn general(value: f64, significant: usize, keep_zeros: bool) -> Digits {
    let (_, exponent) = decimal(value, significant - 1);
    let (digits, exponent) = if (-4..significant as i32).contains(&exponent) {
        fixed(value, (significant as i32 - 1 - exponent) as usize)
    } else {
        scientific(value, significant - 1)
    };
    (if keep_zeros { digits } else { without_trailing_zeros(&digits) }, exponent)
}

fn without_trailing_zeros(digits: &str) -> String {
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }.into()
}

fn hexadecimal(value: f64, precision: Option<usize>) -> Digits {
    const DIGITS: usize = 13;
    let biased = value.to_bits() >> 52;
    let fraction = value.to_bits() & ((1 << 52) - 1);
    let mut significand = fraction | u64::from(biased != 0) << 52;
    let exponent = if value == 0.0 { 0 } else { biased.max(1) as i32 - 1023 };
    let shown = precision.unwrap_or(DIGITS);
    if shown < DIGITS {
        let dropped = 4 * (DIGITS - shown);
        significand += (1 << (dropped - 1)) - 1 + (significand >> dropped & 1);
    }
    let all = format!("{significand:014x}");
    let digits = format!("{}.{:0<shown$.shown$}", &all[..1], &all[1..]);
    let digits = if precision.is_none() { without_trailing_zeros(&digits) } else { digits };
    (digits.trim_end_matches('.').into(), format!("p{exponent:+}"))
}
