//! Weak doubles are the values of type `double` in a program that never asks for that type, all of which stem
//! from literals such as `0.5`.
//!
//! Such an expression is checked as C requires, in double. Beside each node the checker builds its *float
//! form*: the same computation in float, over the same operands. Whatever consumes the value then picks one of
//! the two, and only that one is lowered. `docs/language.md` states the rules.
//!
//! The two forms share their operands, so at most one of them may be evaluated. A construct that uses a value
//! twice must first commit to one form with [`Checker::commit`].

mod bounds;
mod call;
mod comparison;

use super::{Checker, Literals};
use crate::tree::{Bounds, ExprId, ExprKind, Weak};
use crate::types::{Scalar, Type};
use webcl_ir::{Binary, Convert, Op, Unary};

impl Weak {
    /// Describes a value about which nothing is known.
    fn unknown(float: ExprId) -> Weak {
        Weak {
            float,
            has_float_operand: false,
            is_wide: false,
            is_out_of_range: false,
            bounds: Bounds::UNKNOWN,
        }
    }

    /// Describes a value that is computed from `operands`.
    fn derived(float: ExprId, operands: &[Weak], bounds: Bounds) -> Weak {
        Weak {
            float,
            has_float_operand: operands.iter().any(|operand| operand.has_float_operand),
            is_wide: operands.iter().any(|operand| operand.is_wide),
            is_out_of_range: operands.iter().any(|operand| operand.is_out_of_range),
            bounds,
        }
    }

    /// Returns whether the float form may stand in where the last bit can decide the result, as in a
    /// conversion to an integer.
    fn float_suffices(self) -> bool {
        self.bounds.is_exact_in_float() || self.has_float_operand && !self.is_wide && !self.is_out_of_range
    }
}

impl Checker<'_> {
    pub(super) fn is_weak(&self, id: ExprId) -> bool {
        self.dialect.literals == Literals::Weak && self[id].ty.as_scalar() == Some(Scalar::Double)
    }

    /// Returns what is known of a weak double, and nothing for any other value.
    fn weak(&mut self, id: ExprId) -> Option<Weak> {
        if !self.is_weak(id) {
            return None;
        }
        if let Some(known) = self[id].weak {
            return Some(known);
        }
        let float = self.rounded_to_float(id);
        Some(match self.float_value(id) {
            Some(value) => bounds::of_constant(value, float),
            None => Weak::unknown(float),
        })
    }

    /// Records what is known of a new node. A constant needs no record.
    fn set_weak(&mut self, id: ExprId, weak: Weak) -> ExprId {
        if self.values(id).is_none() {
            self.exprs[id.0 as usize].weak = Some(weak);
        }
        id
    }

    /// Computes a double in full, and only then rounds it.
    fn rounded_to_float(&mut self, id: ExprId) -> ExprId {
        self.componentwise(Op::Convert(Convert::FResize), &[id], Type::FLOAT, self[id].span)
    }

    /// Returns the float form of a weak double, and any other value unchanged.
    pub(super) fn float_form(&mut self, id: ExprId) -> ExprId {
        self.weak(id).map_or(id, |weak| weak.float)
    }

    /// Returns the float form, if a conversion of this value to the type `to` should start from it.
    pub(super) fn float_form_for(&mut self, id: ExprId, to: Scalar) -> Option<ExprId> {
        let weak = self[id].weak?;
        (matches!(to, Scalar::Half | Scalar::Float) || weak.float_suffices()).then_some(weak.float)
    }

    /// Rewrites `n / 3.0` or `n * 0.5`, on its way to an integer, as an integer division. A quotient of 32-bit
    /// integers is never so near an integer that a double would round it to one, so the two agree.
    pub(super) fn integer_quotient(&mut self, id: ExprId) -> Option<ExprId> {
        self[id].weak?;
        let ExprKind::Componentwise(Op::Binary(op)) = self[id].kind else { return None };
        let (dividend, constant) = match self[id].operands[..] {
            [constant, other] if op == Binary::FMul && self.values(constant).is_some() => (other, constant),
            [other, constant] => (other, constant),
            _ => return None,
        };
        let value = self.float_value(constant)?;
        let divisor = match op {
            Binary::FDiv => value,
            Binary::FMul if Bounds::of(value).is_power_of_two() => 1.0 / value,
            _ => return None,
        };
        let ExprKind::Componentwise(Op::Convert(Convert::SToF | Convert::UToF)) = self[dividend].kind else {
            return None;
        };
        let integer = self.promote(self[dividend].operands[0]);
        let scalar = self[integer].ty.as_scalar().filter(|scalar| scalar.bytes() == 4)?;
        let whole = divisor as i32;
        if whole < 1 || f64::from(whole) != divisor {
            return None;
        }
        let span = self[id].span;
        let divisor = self.integer(whole as u64, scalar, span);
        let division = if scalar.is_signed() { Binary::SDiv } else { Binary::UDiv };
        Some(self.componentwise(Op::Binary(division), &[integer, divisor], self[integer].ty, span))
    }

    /// Picks one form of a value that may be used twice, and that will be combined with a value of type
    /// `other`. If the result has a float form, that only rounds the double.
    pub fn commit(&mut self, id: ExprId, other: Scalar) -> ExprId {
        let Some(weak) = self[id].weak else { return id };
        let is_float_code = match other {
            Scalar::Half | Scalar::Float => !weak.is_out_of_range,
            Scalar::Long | Scalar::ULong | Scalar::Double => false,
            _ => weak.has_float_operand && weak.float_suffices(),
        };
        if is_float_code {
            return weak.float;
        }
        let double = self.node(ExprKind::Sequence, &[id], self[id].ty, self[id].span);
        let float = self.rounded_to_float(double);
        self.set_weak(double, Weak { float, has_float_operand: false, ..weak })
    }

    /// Gives a float form to `converted`, which is the number `source` converted to another type.
    pub(super) fn weak_conversion(&mut self, converted: ExprId, source: ExprId) -> ExprId {
        let Some(from) = self[source].ty.as_scalar().filter(|_| self.is_weak(converted)) else {
            return converted;
        };
        let float = self.convert(source, Scalar::Float, 1);
        let bounds = if from.is_float() { Bounds::UNKNOWN } else { self.integer_bounds(source) };
        let is_wide = matches!(from, Scalar::Long | Scalar::ULong) && !bounds.is_exact_in_float();
        self.set_weak(
            converted,
            Weak { has_float_operand: from.is_float(), is_wide, bounds, ..Weak::unknown(float) },
        )
    }

    /// Gives a float form to `negated`, which is `-operand`.
    pub(super) fn weak_negation(&mut self, negated: ExprId, operand: ExprId) -> ExprId {
        let Some(weak) = self[operand].weak else { return negated };
        let float =
            self.componentwise(Op::Unary(Unary::FNeg), &[weak.float], Type::FLOAT, self[negated].span);
        self.set_weak(negated, Weak { float, ..weak })
    }

    /// Gives a float form to `result`, which is `left op right`.
    pub(super) fn weak_arithmetic(
        &mut self,
        result: ExprId,
        op: Binary,
        left: ExprId,
        right: ExprId,
    ) -> ExprId {
        let Some((a, b)) = self.weak(left).zip(self.weak(right)) else { return result };
        let is_sum = matches!(op, Binary::FAdd | Binary::FSub);
        let bounds = match op {
            Binary::FMul => a.bounds.product(b.bounds),
            Binary::FDiv => {
                self.float_value(right).map_or(Bounds::UNKNOWN, |divisor| a.bounds.quotient(divisor))
            }
            _ => a.bounds.sum(b.bounds),
        };
        let mut weak = Weak::derived(result, &[a, b], bounds);
        // A divisor adds no digits before the point, and a power of two adds none at all.
        if op == Binary::FDiv || op == Binary::FMul && b.bounds.is_power_of_two() {
            weak.is_wide = a.is_wide;
        } else if op == Binary::FMul && a.bounds.is_power_of_two() {
            weak.is_wide = b.is_wide;
        }
        // In `1.0 * a * b - 1.0 * c * d`, the literals serve only to keep all the digits of the integers.
        weak.is_wide |= op == Binary::FSub && a.bounds.is_integer_of_same_scale(b.bounds);
        // Large terms that cancel, as in `time - 1e9`, would leave nothing but their rounding errors.
        let may_cancel =
            is_sum && weak.is_wide && !weak.has_float_operand && !a.bounds.is_small() && !b.bounds.is_small();
        weak.float = if may_cancel || weak.is_out_of_range {
            self.rounded_to_float(result)
        } else {
            self.componentwise(Op::Binary(op), &[a.float, b.float], Type::FLOAT, self[result].span)
        };
        self.set_weak(result, weak)
    }

    /// Gives a float form to `chosen`, which is `test ? yes : no`.
    pub(super) fn weak_choice(&mut self, chosen: ExprId, test: ExprId, yes: ExprId, no: ExprId) -> ExprId {
        if !self.is_weak(chosen) {
            return chosen;
        }
        let Some((a, b)) = self.weak(yes).zip(self.weak(no)) else { return chosen };
        let float = self.choose(test, a.float, b.float, self[chosen].span);
        self.set_weak(chosen, Weak::derived(float, &[a, b], a.bounds.union(b.bounds)))
    }

    /// Gives a float form to `sequence`, which evaluates `operands` and has the value of the last.
    pub(super) fn weak_sequence(&mut self, sequence: ExprId, operands: &[ExprId]) -> ExprId {
        let Some((&last, effects)) = operands.split_last() else { return sequence };
        let Some(weak) = self.weak(last) else { return sequence };
        let float = self.sequence(&[effects, &[weak.float]].concat(), self[sequence].span);
        self.set_weak(sequence, Weak { float, ..weak })
    }
}
