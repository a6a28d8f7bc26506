//! OpenCL's scalars and vectors as text and as little-endian bytes.

use half::f16;
use std::fmt;
use std::str::FromStr;
use webcl_compiler::scalar_name;
use webcl_ir::{Number, Type};

/// A double holds every integer below this.
const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;

/// One to three sizes, as in `640,480` or `640x480`.
#[derive(Clone, Debug)]
pub struct Sizes(pub Vec<u64>);

impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Sizes, String> {
        match text.split([',', 'x']).map(|size| size.trim().parse()).collect::<Result<Vec<_>, _>>() {
            Ok(sizes) if sizes.len() <= 3 => Ok(Sizes(sizes)),
            _ => Err(format!("`{text}` is not one to three whole numbers, such as 1024 or 640,480")),
        }
    }
}

/// A value of any scalar type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Int(i128),
    Float(f64),
}

/// A scalar or vector type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Element(pub Number);

impl Element {
    pub const CHAR: Element = Element::scalar(Type::I8, true);
    pub const UCHAR: Element = Element::scalar(Type::I8, false);
    pub const USHORT: Element = Element::scalar(Type::I16, false);
    pub const FLOAT: Element = Element::scalar(Type::F32, false);

    /// As in the compiler, a float is not `signed`.
    pub const fn scalar(ty: Type, signed: bool) -> Element {
        Element(Number { ty, signed, components: 1 })
    }

    /// Parses a name such as `uchar` or `float4`.
    pub fn from_name(name: &str) -> Option<Element> {
        let scalar = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let components = match &name[scalar.len()..] {
            "" => 1,
            digits => digits.parse().ok().filter(|components| [2, 3, 4, 8, 16].contains(components))?,
        };
        let types = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];
        let mut numbers =
            types.into_iter().flat_map(|ty| [false, true].map(|signed| Number { ty, signed, components }));
        numbers.find(|&number| scalar_name(number) == scalar).map(Element)
    }

    pub fn with_components(self, components: usize) -> Element {
        Element(Number { components: components as u32, ..self.0 })
    }

    pub fn scalar_name(self) -> &'static str {
        scalar_name(self.0)
    }

    pub fn components(self) -> usize {
        self.0.components as usize
    }

    pub fn component_bytes(self) -> usize {
        self.0.ty.bytes() as usize
    }

    pub fn size(self) -> usize {
        self.0.size() as usize
    }

    pub fn is_float(self) -> bool {
        self.0.ty.is_float()
    }

    /// Gives the largest value of an integer type.
    pub fn largest(self) -> i128 {
        (1 << (self.0.ty.bits() - u32::from(self.0.signed))) - 1
    }

    /// Reads a component. Floats are written as in C, with `nan` and `inf`. A hexadecimal integer may be a
    /// pattern of bits of the type's width. With `wrap`, any integer is cut to that width, as by a cast.
    pub fn parse(self, text: &str, wrap: bool) -> Result<Scalar, String> {
        let (negative, magnitude) = match text.strip_prefix('-') {
            Some(rest) => (true, rest),
            None => (false, text.strip_prefix('+').unwrap_or(text)),
        };
        let hex = magnitude.strip_prefix("0x").or(magnitude.strip_prefix("0X"));
        let wrong = || format!("`{text}` is not a value of type {}", self.scalar_name());
        if hex.unwrap_or(magnitude).starts_with(['+', '-']) {
            return Err(wrong());
        }
        if self.is_float() {
            let decimal = || magnitude.parse().or(magnitude.trim_end_matches('f').parse()).ok();
            let value: f64 = hex.map_or_else(decimal, parse_hex_float).ok_or_else(wrong)?;
            if value.is_infinite() && magnitude.starts_with(|c: char| !c.is_alphabetic()) {
                return Err(wrong());
            }
            return Ok(Scalar::Float(if negative { -value } else { value }));
        }
        let value = u64::from_str_radix(hex.unwrap_or(magnitude), if hex.is_some() { 16 } else { 10 });
        let value = i128::from(value.map_err(|_| wrong())?) * if negative { -1 } else { 1 };
        let is_pattern = wrap || (hex.is_some() && (0..1 << self.0.ty.bits()).contains(&value));
        Ok(if is_pattern {
            self.decode(&value.to_le_bytes()[..self.component_bytes()])
        } else {
            Scalar::Int(value)
        })
    }

    /// Appends a component. A float is rounded to the type; an integer must be exact.
    pub fn encode(self, value: Scalar, out: &mut Vec<u8>) -> Result<(), String> {
        let bits = match self.0.ty {
            Type::F16 => f16::from_f64(value.to_f64()).to_bits().into(),
            Type::F32 => (value.to_f64() as f32).to_bits().into(),
            Type::F64 => value.to_f64().to_bits(),
            _ if matches!(value, Scalar::Float(value) if value.abs() >= EXACT_INTEGERS && self.component_bytes() == 8) =>
            {
                return Err(format!("{value} is a float, so as an integer it may have lost digits"));
            }
            ty => {
                let whole = match value {
                    Scalar::Int(value) => Some(value),
                    Scalar::Float(value) => (value.fract() == 0.0).then_some(value as i128),
                };
                let least = if self.0.signed { -(1i128 << (ty.bits() - 1)) } else { 0 };
                let fitting = whole.filter(|value| (least..least + (1 << ty.bits())).contains(value));
                fitting.ok_or_else(|| format!("{value} does not fit in type {}", self.scalar_name()))? as u64
            }
        };
        out.extend(&bits.to_le_bytes()[..self.component_bytes()]);
        Ok(())
    }

    /// Reads the bytes of one component.
    pub fn decode(self, bytes: &[u8]) -> Scalar {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match self.0.ty {
            Type::F16 => Scalar::Float(f16::from_bits(bits as u16).into()),
            Type::F32 => Scalar::Float(f32::from_bits(bits as u32).into()),
            Type::F64 => Scalar::Float(f64::from_bits(bits)),
            ty if self.0.signed => Scalar::Int(ty.signed(bits).into()),
            _ => Scalar::Int(bits.into()),
        }
    }

    /// Decodes the components in bytes that have no padding.
    pub fn values(self, bytes: &[u8]) -> impl Iterator<Item = Scalar> {
        bytes.chunks_exact(self.component_bytes()).map(move |component| self.decode(component))
    }

    /// Gives the shortest text that reads back as the same component.
    pub fn show(self, value: Scalar) -> String {
        match value {
            Scalar::Float(value) if value.is_nan() => "nan".into(),
            Scalar::Float(value) if self.0.ty != Type::F64 => format!("{:?}", value as f32),
            _ => value.to_string(),
        }
    }

    /// Lays components out as a kernel sees them: a vector of three has the room of four.
    pub fn pad(self, components: Vec<u8>) -> Vec<u8> {
        self.restride(components, self.components() * self.component_bytes(), self.size())
    }

    pub fn unpad(self, memory: Vec<u8>) -> Vec<u8> {
        self.restride(memory, self.size(), self.components() * self.component_bytes())
    }

    fn restride(self, bytes: Vec<u8>, from: usize, to: usize) -> Vec<u8> {
        if from == to {
            return bytes;
        }
        bytes.chunks(from).flat_map(|vector| vector.iter().copied().chain([0; 8]).take(to)).collect()
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.scalar_name())?;
        if self.components() > 1 { write!(f, "{}", self.components()) } else { Ok(()) }
    }
}

impl serde::Serialize for Element {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Scalar {
    /// Reads a number whose type is not known. A whole number stays exact, and so does the sign of zero.
    pub fn parse(text: &str) -> Option<Scalar> {
        match Element::scalar(Type::I64, false).parse(text, false) {
            Ok(Scalar::Int(0)) if text.starts_with('-') => Some(Scalar::Float(-0.0)),
            Ok(whole) => Some(whole),
            Err(_) => Element::scalar(Type::F64, false).parse(text, false).ok(),
        }
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Scalar::Int(value) => value as f64,
            Scalar::Float(value) => value,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Scalar::Int(value) => write!(f, "{value}"),
            Scalar::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// Parses what follows `0x` in a float.
fn parse_hex_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = i32::from(exponent.trim_end_matches('f').parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    // In two steps, since the power alone may be out of range.
    let half = (exponent / 2).clamp(-1000, 1000);
    Some(significand as f64 * 2f64.powi(half) * 2f64.powi((exponent - half).clamp(-1000, 1000)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(ty: &str, text: &str) -> Result<Vec<u8>, String> {
        let element = Element::from_name(ty).unwrap();
        let mut out = vec![];
        element.encode(element.parse(text, false)?, &mut out).map(|()| out)
    }

    #[test]
    fn reads_numbers_as_c_writes_them() {
        assert_eq!(bytes("float", "-0x1.8p+1").unwrap(), (-3f32).to_le_bytes());
        assert_eq!(bytes("float", "2.5f").unwrap(), 2.5f32.to_le_bytes());
        assert_eq!(bytes("float", "-inf").unwrap(), f32::NEG_INFINITY.to_le_bytes());
        assert_eq!(bytes("double", "0x1p-1074").unwrap(), 1u64.to_le_bytes());
        assert_eq!(bytes("half", "1.5").unwrap(), 0x3e00u16.to_le_bytes());
        assert_eq!(bytes("int", "0xFFFFFFFF").unwrap(), [255; 4]);
        assert_eq!(bytes("long", "-9223372036854775808").unwrap(), i64::MIN.to_le_bytes());
    }

    #[test]
    fn refuses_what_does_not_fit() {
        for (ty, text) in
            [("uchar", "256"), ("uint", "-1"), ("char", "128"), ("int", "1.5"), ("float", "--1")]
        {
            assert!(bytes(ty, text).is_err(), "{text} as {ty}");
        }
    }
}
