//! Computes a pointer's offset, in arithmetic that never wraps unnoticed.

use super::targets::gcd;
use webcl_ir::{Binary, Builder, Compare, Convert, Type, Value};

/// An offset is `index * unit + bytes`, and has a meaning only while it is valid. Counting in units as
/// large as possible keeps the index that the source wrote, with no multiplication to check or to undo
/// later.
#[derive(Clone, Copy)]
pub struct Offset {
    /// The index is a signed `I32`. It is zero if `unit` is.
    pub index: Value,
    pub unit: u32,
    pub bytes: i32,
    /// This condition says that nothing has overflowed, apart perhaps from `last_sum`.
    valid: Value,
    /// These are the operands of the addition that gave `index`. An access needs only a weaker check on
    /// that one.
    last_sum: Option<(Value, Value)>,
}

impl Offset {
    pub fn constant(bytes: i32) -> Offset {
        Offset { bytes, ..Offset::new(Value::u32(0), 0, Value::TRUE) }
    }

    pub fn new(index: Value, unit: u32, valid: Value) -> Offset {
        Offset { index, unit, bytes: 0, valid, last_sum: None }
    }

    /// Emits a test that nothing at all has overflowed.
    pub fn is_valid(&self, b: &mut Builder) -> Value {
        let fits = match self.last_sum {
            None => Value::TRUE,
            Some((x, Value::Const(ty, bits))) => {
                let step = ty.signed(bits) as i32;
                within(b, x, i32::MIN - step.min(0), i32::MAX - step.max(0))
            }
            Some((x, y)) => {
                let fell = b.compare(Compare::SLt, self.index, x);
                let negative = b.compare(Compare::SLt, y, Value::u32(0));
                b.compare(Compare::Eq, fell, negative)
            }
        };
        b.and(self.valid, fits)
    }

    /// Works like `is_valid`, given that the index will also be checked against an object's size. A sum
    /// that overflows upwards is negative and fails that check. One that overflows downwards takes two
    /// negative operands, and a small constant cannot bring it as far as any count of wide elements.
    pub fn is_valid_if_in_bounds(&self, b: &mut Builder) -> Value {
        let fits = match self.last_sum {
            Some((_, y)) if self.unit > 1 && y.signed().is_some_and(|step| step > -(1 << 30)) => Value::TRUE,
            Some((x, y)) => {
                let x = b.compare(Compare::SLe, Value::u32(0), x);
                let y = b.compare(Compare::SLe, Value::u32(0), y);
                b.binary(Binary::Or, x, y)
            }
            None => Value::TRUE,
        };
        b.and(self.valid, fits)
    }

    /// Moves on by `index * scale` bytes.
    pub fn advance(self, b: &mut Builder, index: Value, scale: i32) -> Offset {
        if let Some(index) = index.signed() {
            let bytes = index.checked_mul(scale.into()).and_then(|step| step.checked_add(self.bytes.into()));
            return match bytes.and_then(|bytes| i32::try_from(bytes).ok()) {
                Some(bytes) => Offset { bytes, ..self },
                None => Offset { valid: Value::FALSE, ..self },
            };
        }
        if scale == 0 {
            return self;
        }
        let mut moved = self.in_unit(b, gcd(self.unit, scale.unsigned_abs()));
        let mut narrow = index;
        if b.type_of(index) == Type::I64 {
            narrow = b.convert(Convert::Narrow, index, Type::I32);
            let fits = within(b, index, i32::MIN, i32::MAX);
            moved.valid = b.and(moved.valid, fits);
        }
        let step = moved.multiply(b, narrow, i64::from(scale) / i64::from(moved.unit));
        moved.add(b, step)
    }

    fn multiply(&mut self, b: &mut Builder, value: Value, factor: i64) -> Value {
        if factor == 1 {
            return value;
        }
        let limit = (i64::from(i32::MAX) / factor.abs()) as i32;
        let fits = within(b, value, -limit, limit);
        self.valid = b.and(self.valid, fits);
        b.binary_with(Binary::Mul, value, factor as u64)
    }

    fn add(self, b: &mut Builder, step: Value) -> Offset {
        match (self.index, step) {
            (_, Value::Const(_, 0)) => self,
            (Value::Const(_, 0), _) => {
                Offset { index: step, valid: self.is_valid(b), last_sum: None, ..self }
            }
            _ => Offset {
                valid: self.is_valid(b),
                index: b.binary(Binary::Add, self.index, step),
                last_sum: Some((self.index, step)),
                ..self
            },
        }
    }

    /// Returns the same offset in a unit that divides the present one.
    fn in_unit(self, b: &mut Builder, unit: u32) -> Offset {
        if self.unit == 0 || self.unit == unit {
            return Offset { unit, ..self };
        }
        let mut finer = Offset { unit, valid: self.is_valid(b), last_sum: None, ..self };
        finer.index = finer.multiply(b, self.index, (self.unit / unit).into());
        finer
    }

    /// Returns the same offset in a unit that divides the present one, with `bytes` from zero up to that
    /// unit.
    pub fn normalised(self, b: &mut Builder, unit: u32) -> Offset {
        if unit == 0 {
            return self;
        }
        let bytes = i64::from(self.bytes);
        let step = i64::from(unit);
        let finer = Offset { bytes: bytes.rem_euclid(step) as i32, ..self.in_unit(b, unit) };
        finer.add(b, Value::i32(bytes.div_euclid(step) as i32))
    }

    /// Rounds the offset down to a multiple of `size`, which is a power of two.
    pub fn aligned(self, b: &mut Builder, size: u32) -> Offset {
        if self.unit.is_multiple_of(size) {
            return Offset { bytes: self.bytes & -(size as i32), ..self };
        }
        let finer = self.normalised(b, gcd(self.unit, size));
        let index = b.binary_with(Binary::AShr, finer.index, (size / finer.unit).ilog2());
        Offset::new(index, size, finer.is_valid(b))
    }

    /// Returns the whole offset in bytes, as an `I64`.
    pub fn exact(&self, b: &mut Builder) -> Value {
        let index = b.resize(self.index, Type::I64, true);
        let scaled = b.binary_with(Binary::Mul, index, self.unit);
        b.binary_with(Binary::Add, scaled, i64::from(self.bytes) as u64)
    }

    /// Returns the whole offset as a count of `unit`, which must divide both its terms. The count may wrap.
    pub fn count(&self, b: &mut Builder, unit: u32) -> Value {
        let scaled = b.binary_with(Binary::Mul, self.index, self.unit / unit);
        b.binary(Binary::Add, scaled, Value::i32((i64::from(self.bytes) / i64::from(unit)) as i32))
    }
}

/// Emits `low <= value <= high`, on signed numbers.
fn within(b: &mut Builder, value: Value, low: i32, high: i32) -> Value {
    let low = Value::of(b.type_of(value), i64::from(low) as u64);
    let high = Value::of(b.type_of(value), i64::from(high) as u64);
    let above = b.compare(Compare::SLe, low, value);
    let below = b.compare(Compare::SLe, value, high);
    b.and(above, below)
}
