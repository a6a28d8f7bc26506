//! Bounds the difference of two values more tightly than their intervals do. Three things show more: terms that
//! both values have, as `base + 16` and `base` do, a comparison of the two that a branch has made, and a division
//! that has rounded one to the other.

use super::Ranges;
use super::interval::{self, Interval, is_signed};
use smallvec::{SmallVec, smallvec};
use webcl_ir::{Binary, Compare, Op, Value};

/// A difference is taken apart into its terms in at most this many steps.
const MAX_EXPANSIONS: usize = 12;
/// No term has a larger factor, so that sums of terms fit in an `i128`.
const MAX_FACTOR: i128 = 1 << 32;
/// A subtraction looks at this many of the latest orders.
const MAX_ORDERS: usize = 32;
/// A distance looks through this many levels of `min` and `max`.
const LIMIT_DEPTH: u32 = 3;

/// An order says that `left - right` is at most `most`, with no wrapping, if both are read as `signed` says.
#[derive(Clone, Copy)]
pub struct Order {
    left: Value,
    right: Value,
    signed: bool,
    most: i128,
}

/// A term is a value and its factor.
type Terms = SmallVec<[(Value, i128); 8]>;

impl Ranges<'_> {
    fn read(&self, value: Value, signed: bool) -> Interval {
        self.of(value).read_as(self.function.type_of(value), signed)
    }

    /// Records what follows from a comparison that holds.
    pub(super) fn order(&mut self, test: Compare, left: Value, right: Value) {
        let most = match test {
            Compare::SLt | Compare::ULt => -1,
            Compare::SLe | Compare::ULe => 0,
            _ => return,
        };
        let signed = is_signed(test);
        let all = Interval::all_as(self.function.type_of(left), signed);
        let order = Order { left, right, signed, most };
        self.orders.push(order);
        // The order carries over to a sum's operand, unless the sum can wrap in the direction that helps it hold.
        for (part, rest) in self.summands(left) {
            let rest = self.read(rest, signed);
            if self.read(part, signed).high + rest.high <= all.high {
                self.orders.push(Order { left: part, most: most - rest.low, ..order });
            }
        }
        for (part, rest) in self.summands(right) {
            let rest = self.read(rest, signed);
            if self.read(part, signed).low + rest.low >= all.low {
                self.orders.push(Order { right: part, most: most + rest.high, ..order });
            }
        }
    }

    /// Returns the operands of a sum, in both orders.
    fn summands(&self, value: Value) -> SmallVec<[(Value, Value); 2]> {
        match self.definition(value) {
            Some((Op::Binary(Binary::Add), x, y)) => smallvec![(x, y), (y, x)],
            _ => SmallVec::new(),
        }
    }

    /// Returns the interval of `x - y` that the orders give, if there are any between the two.
    pub(super) fn ordered_difference(&self, x: Value, y: Value) -> Option<Interval> {
        let ty = self.function.type_of(x);
        let each = [true, false].into_iter().filter_map(|signed| {
            let whole = self.read(x, signed).minus(self.read(y, signed));
            let mut exact = whole;
            for order in self.orders.iter().rev().take(MAX_ORDERS).filter(|order| order.signed == signed) {
                if (order.left, order.right) == (x, y) {
                    exact.high = exact.high.min(order.most);
                } else if (order.left, order.right) == (y, x) {
                    exact.low = exact.low.max(-order.most);
                }
            }
            (exact != whole && exact.low <= exact.high).then(|| exact.read_as(ty, true))
        });
        each.reduce(|signed, unsigned| signed.intersection(unsigned).unwrap_or(signed))
    }

    /// Returns the interval of `x - y`, if `y` is `x / n * n`.
    pub(super) fn remainder(&self, x: Value, y: Value) -> Option<Interval> {
        let ty = self.function.type_of(x);
        let power = |count: Value| Some(Value::of(ty, 1 << (count.bits()? % u64::from(ty.bits()))));
        let factors = match self.definition(y)? {
            (Op::Binary(Binary::Mul), a, b) => [(a, b), (b, a)],
            (Op::Binary(Binary::Shl), a, count) => [(a, power(count)?); 2],
            _ => return None,
        };
        factors.into_iter().find_map(|(quotient, factor)| {
            let (Op::Binary(op), dividend, by) = self.definition(quotient)? else { return None };
            let (op, divisor) = match op {
                Binary::SDiv => (Binary::SRem, by),
                Binary::UDiv => (Binary::URem, by),
                Binary::LShr | Binary::AShr => (Binary::URem, power(by)?),
                _ => return None,
            };
            let is_remainder = dividend == x && divisor == factor && self.of(divisor).low > 0;
            is_remainder.then(|| interval::binary(op, self.of(x), self.of(divisor), ty))
        })
    }

    /// Returns the most by which `high` can exceed `low`, if both are read as `signed` says.
    pub(super) fn distance(&self, low: Value, high: Value, signed: bool) -> i128 {
        self.limited_distance(low, high, signed, LIMIT_DEPTH)
    }

    fn limited_distance(&self, low: Value, high: Value, signed: bool, depth: u32) -> i128 {
        let direct = self.distance_by_terms(low, high, signed);
        let Some(depth) = depth.checked_sub(1) else { return direct };
        let by_part = |low, high| self.limited_distance(low, high, signed, depth);
        if let Some(parts) = self.limits(high, [Binary::UMin, Binary::SMin], signed) {
            parts.into_iter().map(|part| by_part(low, part)).fold(direct, i128::min)
        } else if let Some(parts) = self.limits(low, [Binary::UMax, Binary::SMax], signed) {
            parts.into_iter().map(|part| by_part(part, high)).fold(direct, i128::min)
        } else {
            direct
        }
    }

    /// Returns the operands of a `min` or `max` that orders them as `signed` does. `ops` are its unsigned and
    /// its signed form.
    fn limits(&self, value: Value, ops: [Binary; 2], signed: bool) -> Option<[Value; 2]> {
        let (Op::Binary(op), x, y) = self.definition(value)? else { return None };
        let forms_agree = self.of(x).low >= 0 && self.of(y).low >= 0;
        (op == ops[usize::from(signed)] || forms_agree && ops.contains(&op)).then_some([x, y])
    }

    /// The sum of the terms gives the difference only up to wrapping. The values' own intervals then say how
    /// often it can have wrapped.
    fn distance_by_terms(&self, low: Value, high: Value, signed: bool) -> i128 {
        let modulus = i128::from(self.function.type_of(low).mask()) + 1;
        let mut most = self.read(high, signed).high - self.read(low, signed).low;
        let mut terms = Terms::new();
        add_term(&mut terms, high, 1);
        add_term(&mut terms, low, -1);
        for _ in 0..MAX_EXPANSIONS {
            let scaled = terms.iter().map(|&(value, factor)| self.of(value).times(factor));
            let sum = scaled.fold(Interval::new(0, 0), Interval::plus);
            let wraps = (most - sum.low).div_euclid(modulus);
            most = most.min(sum.high + wraps * modulus);
            let expansion = terms.iter().enumerate().find_map(|(at, &term)| Some((at, self.expand(term)?)));
            let Some((at, parts)) = expansion else { break };
            terms.remove(at);
            parts.into_iter().for_each(|(value, factor)| add_term(&mut terms, value, factor));
        }
        most.max(0)
    }

    /// Returns the terms whose sum is this one, up to wrapping.
    fn expand(&self, (value, factor): (Value, i128)) -> Option<Terms> {
        let (Op::Binary(op), x, y) = self.definition(value)? else { return None };
        let bits = i128::from(self.function.type_of(value).bits());
        let parts: Terms = match (op, self.of(x).single(), self.of(y).single()) {
            (Binary::Add, ..) => smallvec![(x, factor), (y, factor)],
            (Binary::Sub, ..) => smallvec![(x, factor), (y, -factor)],
            (Binary::Mul, _, Some(times)) => smallvec![(x, factor * times)],
            (Binary::Mul, Some(times), _) => smallvec![(y, factor * times)],
            (Binary::Shl, _, Some(count)) if (0..bits).contains(&count) => smallvec![(x, factor << count)],
            _ => return None,
        };
        parts.iter().all(|part| part.1.abs() <= MAX_FACTOR).then_some(parts)
    }
}

fn add_term(terms: &mut Terms, value: Value, factor: i128) {
    match terms.iter_mut().find(|term| term.0 == value) {
        Some(term) => term.1 += factor,
        None => terms.push((value, factor)),
    }
    terms.retain(|term| term.1 != 0);
}
