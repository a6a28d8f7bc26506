//! Defines types and operands.

use crate::{ObjectId, Reg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Space {
    Private,
    Local,
    Global,
    Constant,
    /// Only pointers have this space. They point to private, local or global objects.
    #[cfg_attr(feature = "typescript", ts(skip))]
    Generic,
}

impl Space {
    /// Returns whether a pointer into this space can point into `other`.
    pub fn includes(self, other: Space) -> bool {
        self == other || self == Space::Generic && other != Space::Constant
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    /// A condition has no form in memory: C's `bool` is stored as an `I8`.
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    /// A pointer takes four bytes in memory.
    Ptr(Space),
}

impl Type {
    pub fn bits(self) -> u32 {
        match self {
            Type::Bool => 1,
            Type::I8 => 8,
            Type::I16 | Type::F16 => 16,
            Type::I32 | Type::F32 | Type::Ptr(_) => 32,
            Type::I64 | Type::F64 => 64,
        }
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// Returns a mask with all of this type's bits set.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub fn is_int(self) -> bool {
        matches!(self, Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F16 | Type::F32 | Type::F64)
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Type::Ptr(_))
    }

    /// Returns the narrowest integer type that holds `bytes` bytes, up to eight.
    pub fn int_of_bytes(bytes: u32) -> Type {
        match bytes {
            0 | 1 => Type::I8,
            2 => Type::I16,
            3 | 4 => Type::I32,
            _ => Type::I64,
        }
    }

    /// Reads the low bits of `bits` as a signed number of this type.
    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }
}

/// A value is an operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    Reg(Reg),
    /// A constant has a type and its bits, zero-extended. The only constant of a pointer type is null.
    Const(Type, u64),
    /// An address is a pointer to a known byte of a known object.
    Address {
        object: ObjectId,
        space: Space,
        offset: i32,
    },
}

impl Value {
    pub const TRUE: Value = Value::Const(Type::Bool, 1);
    pub const FALSE: Value = Value::Const(Type::Bool, 0);

    /// Returns the constant of type `ty` with the low bits of `bits`.
    pub fn of(ty: Type, bits: u64) -> Value {
        Value::Const(ty, bits & ty.mask())
    }

    pub fn zero(ty: Type) -> Value {
        Value::Const(ty, 0)
    }

    pub fn bool(value: bool) -> Value {
        Value::Const(Type::Bool, value.into())
    }

    pub fn u32(value: u32) -> Value {
        Value::Const(Type::I32, value.into())
    }

    pub fn i32(value: i32) -> Value {
        Value::u32(value as u32)
    }

    /// Rounds `value` to the float type `ty`.
    pub fn float(ty: Type, value: f64) -> Value {
        let bits = match ty {
            Type::F16 => half::f16::from_f32(odd_float(value)).to_bits().into(),
            Type::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        Value::Const(ty, bits)
    }

    pub fn reg(self) -> Option<Reg> {
        match self {
            Value::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    /// Returns a constant's bits, which is also its value as an unsigned number.
    pub fn bits(self) -> Option<u64> {
        match self {
            Value::Const(_, bits) => Some(bits),
            _ => None,
        }
    }

    /// Returns a constant's value as a signed number.
    pub fn signed(self) -> Option<i64> {
        match self {
            Value::Const(ty, bits) => Some(ty.signed(bits)),
            _ => None,
        }
    }

    /// Returns whether this is a float constant that is neither zero, subnormal, infinite nor a NaN.
    pub fn is_normal_float(self) -> bool {
        match self {
            Value::Const(Type::F16, bits) => half::f16::from_bits(bits as u16).is_normal(),
            Value::Const(Type::F32, bits) => f32::from_bits(bits as u32).is_normal(),
            Value::Const(Type::F64, bits) => f64::from_bits(bits).is_normal(),
            _ => false,
        }
    }

    /// Returns a float constant's value.
    pub fn as_float(self) -> Option<f64> {
        match self {
            Value::Const(Type::F16, bits) => Some(half::f16::from_bits(bits as u16).to_f64()),
            Value::Const(Type::F32, bits) => Some(f32::from_bits(bits as u32).into()),
            Value::Const(Type::F64, bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }
}

/// Returns the float that equals `value`, or else the odd one of its two neighbours, which no later rounding
/// can mistake for a tie.
fn odd_float(value: f64) -> f32 {
    let nearest = value as f32;
    if !nearest.is_finite() || f64::from(nearest) == value {
        return nearest;
    }
    let rounded_away = f64::from(nearest).abs() > value.abs();
    let truncated = nearest.to_bits() - u32::from(rounded_away);
    f32::from_bits(truncated | 1)
}

impl From<Reg> for Value {
    fn from(reg: Reg) -> Value {
        Value::Reg(reg)
    }
}
