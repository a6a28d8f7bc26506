//! Defines OpenCL C's scalar types.

use webcl_ir as ir;

/// The variants are in order of rank for the usual arithmetic conversions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

/// The rows are in the order of `Scalar`'s variants.
const SCALARS: [(Scalar, &str, ir::Type); 12] = [
    (Scalar::Bool, "bool", ir::Type::Bool),
    (Scalar::Char, "char", ir::Type::I8),
    (Scalar::UChar, "uchar", ir::Type::I8),
    (Scalar::Short, "short", ir::Type::I16),
    (Scalar::UShort, "ushort", ir::Type::I16),
    (Scalar::Int, "int", ir::Type::I32),
    (Scalar::UInt, "uint", ir::Type::I32),
    (Scalar::Long, "long", ir::Type::I64),
    (Scalar::ULong, "ulong", ir::Type::I64),
    (Scalar::Half, "half", ir::Type::F16),
    (Scalar::Float, "float", ir::Type::F32),
    (Scalar::Double, "double", ir::Type::F64),
];

impl Scalar {
    /// Returns the integer type of 1, 2, 4 or 8 bytes.
    pub fn integer(bytes: u32, signed: bool) -> Scalar {
        let (with_sign, without) = match bytes {
            1 => (Scalar::Char, Scalar::UChar),
            2 => (Scalar::Short, Scalar::UShort),
            4 => (Scalar::Int, Scalar::UInt),
            _ => (Scalar::Long, Scalar::ULong),
        };
        if signed { with_sign } else { without }
    }

    /// Finds the type with this name, among those that have vectors.
    pub fn named(name: &str) -> Option<Scalar> {
        let &(scalar, ..) = SCALARS.iter().find(|&&(_, own, _)| own == name)?;
        (scalar != Scalar::Bool).then_some(scalar)
    }

    pub fn name(self) -> &'static str {
        let (_, name, _) = SCALARS[self as usize];
        name
    }

    pub fn ir(self) -> ir::Type {
        let (.., ty) = SCALARS[self as usize];
        ty
    }

    /// Picks the one of three alternatives that suits this type.
    pub fn by_class<T>(self, signed: T, unsigned: T, float: T) -> T {
        match self {
            _ if self.is_float() => float,
            _ if self.is_signed() => signed,
            _ => unsigned,
        }
    }

    pub fn bytes(self) -> u32 {
        self.ir().bytes()
    }

    pub fn is_float(self) -> bool {
        self >= Scalar::Half
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Scalar::Char | Scalar::Short | Scalar::Int | Scalar::Long)
    }

    /// Applies C's integer promotions.
    pub fn promoted(self) -> Scalar {
        self.max(Scalar::Int)
    }

    /// Returns whether this integer type can represent `value`.
    pub fn holds(self, value: i128) -> bool {
        let bits = self.ir().bits();
        let lowest = if self.is_signed() { -(1 << (bits - 1)) } else { 0 };
        (lowest..lowest + (1 << bits)).contains(&value)
    }
}
