//! Bounds the size and the number of digits of a weak double, to find where float computes it exactly.

use crate::check::Checker;
use crate::tree::{Bounds, ExprId, ExprKind, Weak};
use webcl_ir::{Binary, Convert, Op};

/// A float holds every integer up to this.
const FLOAT_INTEGERS: f64 = (1 << 24) as f64;
/// A term up to this size leaves a float eight bits after the point, so a sum with it may be rounded to
/// float.
const SMALL: f64 = (1 << 16) as f64;
/// This many levels of an integer expression are searched for a bound.
const SEARCH_DEPTH: u32 = 6;

impl Bounds {
    pub(super) const UNKNOWN: Bounds = Bounds { magnitude: f64::INFINITY, step: 0.0 };

    pub(super) fn of(value: f64) -> Bounds {
        if value == 0.0 {
            return Bounds { magnitude: 0.0, step: 1.0 };
        }
        if !value.is_normal() {
            return Bounds::UNKNOWN;
        }
        let zeros = value.to_bits().trailing_zeros().min(52) as i32;
        Bounds { magnitude: value.abs(), step: libm::scalbn(1.0, libm::ilogb(value) - 52 + zeros) }
    }

    pub(super) fn is_exact_in_float(self) -> bool {
        self.step >= f32::MIN_POSITIVE.into()
            && self.magnitude <= f32::MAX.into()
            && self.magnitude <= self.step * FLOAT_INTEGERS
    }

    pub(super) fn is_small(self) -> bool {
        self.magnitude <= SMALL
    }

    /// Returns whether the value is zero, or plus or minus one particular power of two.
    pub(super) fn is_power_of_two(self) -> bool {
        self.magnitude == self.step
    }

    /// Returns whether both values are integers, with the same bound.
    pub(super) fn is_integer_of_same_scale(self, other: Bounds) -> bool {
        self.step >= 1.0 && other.step >= 1.0 && self.magnitude == other.magnitude
    }

    pub(super) fn sum(self, other: Bounds) -> Bounds {
        Bounds { magnitude: self.magnitude + other.magnitude, step: self.step.min(other.step) }
    }

    pub(super) fn product(self, other: Bounds) -> Bounds {
        Bounds { magnitude: self.magnitude * other.magnitude, step: self.step * other.step }
    }

    pub(super) fn quotient(self, divisor: f64) -> Bounds {
        let step = if Bounds::of(divisor).is_power_of_two() { self.step / divisor.abs() } else { 0.0 };
        Bounds { magnitude: self.magnitude / divisor.abs(), step }
    }

    pub(super) fn union(self, other: Bounds) -> Bounds {
        Bounds { magnitude: self.magnitude.max(other.magnitude), step: self.step.min(other.step) }
    }
}

/// Describes the constant `value`, whose nearest float is the node `float`.
pub(super) fn of_constant(value: f64, float: ExprId) -> Weak {
    let bounds = Bounds::of(value);
    let nearest = value as f32;
    let is_ordinary = value.is_finite() && value != 0.0;
    // As a float, `0.99999999` is 1 and `1000000.1` has lost its fraction.
    let loses_fraction =
        f64::from(nearest) != value && (libm::truncf(nearest) == nearest || !bounds.is_small());
    Weak {
        is_wide: is_ordinary && (value.abs() >= FLOAT_INTEGERS / 2.0 || loses_fraction),
        is_out_of_range: is_ordinary && !nearest.is_normal(),
        bounds,
        ..Weak::unknown(float)
    }
}

impl Checker<'_> {
    pub(super) fn integer_bounds(&self, id: ExprId) -> Bounds {
        Bounds { magnitude: self.greatest_magnitude(id, SEARCH_DEPTH), step: 1.0 }
    }

    /// Bounds an integer by its type and, where narrow operands were promoted, by theirs.
    fn greatest_magnitude(&self, id: ExprId, depth: u32) -> f64 {
        if let Some(value) = self.integer_value(id) {
            return value.unsigned_abs() as u64 as f64;
        }
        let Some(scalar) = self[id].ty.as_scalar() else { return f64::INFINITY };
        let of_type = scalar.ir().mask() as f64;
        let operand = |at: usize| self.greatest_magnitude(self[id].operands[at], depth - 1);
        match self[id].kind {
            _ if depth == 0 || !scalar.is_signed() => of_type,
            ExprKind::Componentwise(Op::Convert(Convert::ZExt | Convert::SExt)) => operand(0),
            ExprKind::Componentwise(Op::Binary(Binary::Add | Binary::Sub)) => {
                of_type.min(operand(0) + operand(1))
            }
            ExprKind::Componentwise(Op::Binary(Binary::Mul)) => of_type.min(operand(0) * operand(1)),
            _ => of_type,
        }
    }
}
