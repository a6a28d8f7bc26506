//! Compares weak doubles.
//!
//! In `x < 0.1` or `seed / 4294967296.0 < 0.25`, one side is a constant and the other is a monotonic function
//! of a single float or integer. The outcome then changes at one value of that operand, which a binary search
//! finds. Comparing the operand with that value gives C's answer with no arithmetic at all.

use crate::check::Checker;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Scalar, Type};
use webcl_ir::eval::evaluate;
use webcl_ir::{self as ir, Binary, Compare, Convert, Op, Span, Unary, Value, Values};

/// At most this many operations may lie between the operand and the comparison.
const MAX_OPERATIONS: u32 = 8;

/// A domain numbers the values of an integer type, or of `float` without its NaNs, in ascending order.
#[derive(Clone, Copy)]
struct Domain(Scalar);

impl Domain {
    fn first(self) -> i128 {
        match self.0 {
            Scalar::Float => -self.last(),
            scalar if scalar.is_signed() => -self.last() - 1,
            _ => 0,
        }
    }

    fn last(self) -> i128 {
        match self.0 {
            Scalar::Float => f32::INFINITY.to_bits().into(),
            scalar => (scalar.ir().mask() >> u32::from(scalar.is_signed())).into(),
        }
    }

    fn value(self, number: i128) -> Value {
        match self.0 {
            Scalar::Float => {
                Value::of(ir::Type::F32, number.unsigned_abs() as u64 | u64::from(number < 0) << 31)
            }
            scalar => Value::of(scalar.ir(), number as u64),
        }
    }

    /// Finds the first value for which a monotonic test differs from its outcome on the first of all. If
    /// there is none, the result is one past the last.
    fn boundary(self, test: impl Fn(Value) -> bool) -> i128 {
        let initial = test(self.value(self.first()));
        let mut same = self.first();
        let mut different = self.last() + 1;
        while different - same > 1 {
            let middle = (same + different) >> 1;
            if test(self.value(middle)) == initial {
                same = middle;
            } else {
                different = middle;
            }
        }
        different
    }

    fn less(self, or_equal: bool) -> Compare {
        if or_equal {
            self.0.by_class(Compare::SLe, Compare::ULe, Compare::FLe)
        } else {
            self.0.by_class(Compare::SLt, Compare::ULt, Compare::FLt)
        }
    }
}

impl Checker<'_> {
    /// Returns the forms in which two values are to be compared.
    pub(in crate::check) fn forms_to_compare(&mut self, left: ExprId, right: ExprId) -> (ExprId, ExprId) {
        let Some((a, b)) = self.weak(left).zip(self.weak(right)) else { return (left, right) };
        let is_exact = a.bounds.is_exact_in_float() && b.bounds.is_exact_in_float();
        let is_float_code =
            (a.has_float_operand || b.has_float_operand) && !a.is_out_of_range && !b.is_out_of_range;
        if is_exact || is_float_code { (a.float, b.float) } else { (left, right) }
    }

    /// Returns the `bool` for `left test right`, if it can be found by comparing one operand with a
    /// threshold.
    pub(in crate::check) fn compare_by_threshold(
        &mut self,
        test: Compare,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let (varying, constant) = if self.values(right).is_some() { (left, right) } else { (right, left) };
        self[varying].weak?;
        self.float_value(constant).filter(|value| !value.is_nan())?;
        let operand = self.monotonic_operand(varying, MAX_OPERATIONS)?;
        let domain = Domain(self[operand].ty.as_scalar().filter(|&scalar| scalar != Scalar::Half)?);
        let outcome = |test: Compare, value: Value| {
            let sides = [left, right].map(|side| self.evaluate_at(side, operand, value));
            evaluate(Op::Compare(test), &sides, ir::Type::Bool) == Some(Value::TRUE)
        };
        if let Compare::FLt | Compare::FLe = test {
            let boundary = domain.boundary(|value| outcome(test, value));
            let holds_below = outcome(test, domain.value(domain.first()));
            return self.compare_with_boundary(operand, domain, boundary, holds_below, span);
        }
        // The sides are equal from where one of `<` and `<=` changes to where the other does.
        let a = domain.boundary(|value| outcome(Compare::FLt, value));
        let b = domain.boundary(|value| outcome(Compare::FLe, value));
        let ends = [domain.first(), a - 1, a, b - 1, b, domain.last()];
        let is_equal = |&at: &i128| at <= domain.last() && outcome(Compare::FEq, domain.value(at));
        let mut equal = ends.into_iter().filter(is_equal);
        let Some(only) = equal.next() else {
            let never = self.integer((test == Compare::FNe).into(), Scalar::Bool, span);
            return Some(self.sequence(&[operand, never], span));
        };
        if equal.any(|other| other != only) {
            return None;
        }
        let test = match test {
            _ if domain.0 == Scalar::Float => test,
            Compare::FEq => Compare::Eq,
            _ => Compare::Ne,
        };
        let threshold = self.threshold(domain, only, span)?;
        Some(self.componentwise(Op::Compare(test), &[operand, threshold], Type::BOOL, span))
    }

    /// Tests whether `operand` lies below `boundary` or, unless `holds_below`, whether it does not.
    fn compare_with_boundary(
        &mut self,
        operand: ExprId,
        domain: Domain,
        boundary: i128,
        holds_below: bool,
        span: Span,
    ) -> Option<ExprId> {
        // The even one of the two neighbours is the likelier to be the number that the source has.
        let takes_previous = boundary % 2 != 0 || boundary > domain.last();
        let threshold = self.threshold(domain, boundary - i128::from(takes_previous), span)?;
        let operands = if holds_below { [operand, threshold] } else { [threshold, operand] };
        let test = domain.less(takes_previous == holds_below);
        Some(self.componentwise(Op::Compare(test), &operands, Type::BOOL, span))
    }

    /// A subnormal is no use as a threshold, since a device may flush it to zero.
    fn threshold(&mut self, domain: Domain, number: i128, span: Span) -> Option<ExprId> {
        let value = domain.value(number);
        let is_subnormal = value.as_float().is_some_and(|float| (float as f32).is_subnormal());
        (!is_subnormal).then(|| self.constant(value, Type::number(domain.0, 1), span))
    }

    /// Finds the float or integer of which the double `id` is a monotonic function that is never a NaN.
    fn monotonic_operand(&self, id: ExprId, operations: u32) -> Option<ExprId> {
        let ExprKind::Componentwise(op) = self[id].kind else { return None };
        let is_factor = |id| self.float_value(id).is_some_and(|value| value.is_finite() && value != 0.0);
        let inner = match (op, &self[id].operands[..]) {
            (Op::Convert(Convert::SToF | Convert::UToF | Convert::FResize), &[source]) => {
                return Some(source);
            }
            (Op::Unary(Unary::FNeg), &[inner]) => inner,
            (Op::Binary(_), &[inner, constant]) if is_factor(constant) => inner,
            (Op::Binary(op), &[constant, inner]) if op != Binary::FDiv && is_factor(constant) => inner,
            _ => return None,
        };
        self.monotonic_operand(inner, operations.checked_sub(1)?)
    }

    /// Evaluates a constant, or an expression that `monotonic_operand` accepts, for one value of its operand.
    fn evaluate_at(&self, id: ExprId, operand: ExprId, value: Value) -> Value {
        match &self[id].kind {
            _ if id == operand => value,
            ExprKind::Const(values) => values[0],
            &ExprKind::Componentwise(op) => {
                let args: Values =
                    self[id].operands.iter().map(|&id| self.evaluate_at(id, operand, value)).collect();
                evaluate(op, &args, ir::Type::F64).expect("arithmetic on constants has a value")
            }
            _ => unreachable!("a monotonic function has only constants and arithmetic"),
        }
    }
}
