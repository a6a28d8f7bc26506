//! Defines intervals of integers, and what each operation does to them.

use webcl_ir::{Binary, Compare, Convert, Type, Unary};

/// An interval holds the values from `low` to `high`, both included. A register's is read as signed, and a
/// `Bool`'s as 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn new(low: impl Into<i128>, high: impl Into<i128>) -> Interval {
        Interval { low: low.into(), high: high.into() }
    }

    pub fn all(ty: Type) -> Interval {
        Interval::all_as(ty, ty != Type::Bool)
    }

    pub fn all_as(ty: Type, signed: bool) -> Interval {
        let top = i128::from(ty.mask());
        if signed { Interval::new(-(top / 2) - 1, top / 2) } else { Interval::new(0, top) }
    }

    pub fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_within(self, other: Interval) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn union(self, other: Interval) -> Interval {
        Interval::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn intersection(self, other: Interval) -> Option<Interval> {
        Some(Interval::new(self.low.max(other.low), self.high.min(other.high)))
            .filter(|both| both.low <= both.high)
    }

    /// Returns an interval that holds the same bit patterns, read as `signed` or unsigned numbers of type
    /// `ty`.
    pub fn read_as(self, ty: Type, signed: bool) -> Interval {
        let all = Interval::all_as(ty, signed);
        let modulus = i128::from(ty.mask()) + 1;
        if self.is_within(all) {
            return self;
        }
        let shift = (self.low - all.low).div_euclid(modulus) * modulus;
        Some(Interval::new(self.low - shift, self.high - shift))
            .filter(|moved| moved.is_within(all))
            .unwrap_or(all)
    }

    /// Returns the exact results of an operation that is monotonic in each operand.
    fn corners(self, other: Interval, op: impl Fn(i128, i128) -> i128) -> Interval {
        let all = [
            op(self.low, other.low),
            op(self.low, other.high),
            op(self.high, other.low),
            op(self.high, other.high),
        ];
        all.into_iter()
            .fold(Interval::new(all[0], all[0]), |span, value| span.union(Interval::new(value, value)))
    }

    pub fn plus(self, other: Interval) -> Interval {
        self.corners(other, |a, b| a + b)
    }

    pub fn minus(self, other: Interval) -> Interval {
        self.corners(other, |a, b| a - b)
    }

    pub fn times(self, factor: i128) -> Interval {
        self.corners(Interval::new(factor, factor), |a, b| a * b)
    }

    /// Moves both ends down to multiples of `step`.
    pub fn rounded_down(self, step: i128) -> Interval {
        Interval::new(self.low - self.low.rem_euclid(step), self.high - self.high.rem_euclid(step))
    }

    /// Moves both ends inwards, to the nearest values that differ from `first` by a multiple of `step`.
    pub fn on_stride(self, first: i128, step: i128) -> Interval {
        let low = self.low + (first - self.low).rem_euclid(step);
        let high = self.high - (self.high - first).rem_euclid(step);
        if low <= high { Interval::new(low, high) } else { self }
    }
}

pub fn unary(op: Unary, a: Interval, ty: Type) -> Interval {
    match op {
        Unary::Not if ty == Type::Bool => Interval::new(1, 1).minus(a),
        Unary::Not => Interval::new(-1, -1).minus(a),
        Unary::Neg => Interval::new(0, 0).minus(a).read_as(ty, true),
        Unary::Clz | Unary::Popcount => Interval::new(0, ty.bits()),
        _ => Interval::all(ty),
    }
}

pub fn binary(op: Binary, a: Interval, b: Interval, ty: Type) -> Interval {
    use Binary::*;
    let ua = a.read_as(ty, false);
    let ub = b.read_as(ty, false);
    let counts = Interval::new(0, ty.bits() - 1);
    let count = if b.is_within(counts) { b } else { counts };
    let covering = |value: i128| (value as u128 + 1).next_power_of_two() as i128 - 1;
    // A product's lowest bits are zero even if it wraps.
    let with_zeros = |product: Interval, zeros: u32| product.read_as(ty, true).rounded_down(1 << zeros);
    let exact = match op {
        Add => a.plus(b),
        Sub => a.minus(b),
        Mul => {
            let zeros = b.single().filter(|&factor| factor != 0).map_or(0, i128::trailing_zeros);
            with_zeros(a.corners(b, |a, b| a * b), zeros)
        }
        UMulHi => ua.corners(ub, |a, b| (a * b) >> ty.bits()),
        SDiv if b.low > 0 => a.corners(b, |a, b| a / b),
        SDiv if b.low == 0 => a.union(Interval::new(0, 0)),
        UDiv if ub.low > 0 => ua.corners(ub, |a, b| a / b),
        UDiv => Interval::new(0, ua.high),
        SRem => {
            let most = (b.low.abs().max(b.high.abs()) - 1).max(0);
            Interval::new(a.low.clamp(-most, 0), a.high.clamp(0, most))
        }
        URem => Interval::new(0, ua.high.min(ub.high - 1).max(0)),
        And if ty == Type::Bool => a.corners(b, i128::min),
        Or if ty == Type::Bool => a.corners(b, i128::max),
        And => Interval::new(0, ua.high.min(ub.high)),
        Or => Interval::new(ua.low.max(ub.low), covering(ua.high.max(ub.high))),
        Xor => Interval::new(0, covering(ua.high.max(ub.high))),
        Shl => with_zeros(a.corners(count, |a, count| a << count), count.low as u32),
        LShr => ua.corners(count, |a, count| a >> count),
        AShr => a.corners(count, |a, count| a >> count),
        SMin => a.corners(b, i128::min),
        SMax => a.corners(b, i128::max),
        UMin => ua.corners(ub, i128::min),
        UMax => ua.corners(ub, i128::max),
        _ => Interval::all(ty),
    };
    exact.read_as(ty, ty != Type::Bool)
}

pub fn convert(op: Convert, a: Interval, from: Type, to: Type) -> Interval {
    match op {
        Convert::ZExt => a.read_as(from, false),
        Convert::SExt => a.read_as(from, true),
        Convert::Narrow => a.read_as(to, true),
        _ => Interval::all(to),
    }
}

pub fn is_signed(test: Compare) -> bool {
    !matches!(test, Compare::ULt | Compare::ULe)
}

/// Returns what each operand can be if the test holds, or `None` if it cannot hold.
pub fn satisfy(test: Compare, a: Interval, b: Interval, ty: Type) -> Option<(Interval, Interval)> {
    let without = |x: Interval, y: Interval| {
        let hit = |end| i128::from(y.single() == Some(end));
        x.intersection(Interval { low: x.low + hit(x.low), high: x.high - hit(x.high) })
    };
    match test {
        Compare::Eq => a.intersection(b).map(|both| (both, both)),
        Compare::Ne => without(a, b).zip(without(b, a)),
        _ => {
            let gap = i128::from(matches!(test, Compare::SLt | Compare::ULt));
            let x = a.read_as(ty, is_signed(test));
            let y = b.read_as(ty, is_signed(test));
            let x_then = x.intersection(Interval { low: x.low, high: y.high - gap })?;
            let y_then = y.intersection(Interval { low: x.low + gap, high: y.high })?;
            a.intersection(x_then.read_as(ty, true)).zip(b.intersection(y_then.read_as(ty, true)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use webcl_ir::eval::evaluate;
    use webcl_ir::{Op, Value};

    const ENDS: [i8; 10] = [-128, -127, -9, -1, 0, 1, 3, 8, 126, 127];

    /// Calls `check` for every pair of intervals over `ENDS`, with every pair of `ENDS` inside them.
    fn each_case(mut check: impl FnMut(Interval, Interval, [Value; 2])) {
        let intervals =
            || ENDS.iter().flat_map(|&a| ENDS.iter().filter(move |&&b| a <= b).map(move |&b| (a, b)));
        let inside =
            |(low, high): (i8, i8)| ENDS.into_iter().filter(move |value| (low..=high).contains(value));
        for (a, b) in intervals().flat_map(|a| intervals().map(move |b| (a, b))) {
            for values in inside(a).flat_map(|x| inside(b).map(move |y| [x, y])) {
                let values = values.map(|value| Value::of(Type::I8, value as u64));
                check(Interval::new(a.0, a.1), Interval::new(b.0, b.1), values);
            }
        }
    }

    fn holds(interval: Interval, value: Value) -> bool {
        (interval.low..=interval.high).contains(&value.signed().unwrap().into())
    }

    #[test]
    fn every_result_is_inside_its_interval() {
        use Binary::*;
        each_case(|a, b, values| {
            for op in
                [Add, Sub, Mul, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, LShr, AShr, SMin, SMax, UMin, UMax]
            {
                let result = evaluate(Op::Binary(op), &values, Type::I8).unwrap();
                assert!(holds(binary(op, a, b, Type::I8), result), "{op:?} of {values:?} in {a:?}, {b:?}");
            }
        });
    }

    #[test]
    fn operands_that_pass_a_test_stay_inside_their_intervals() {
        use Compare::*;
        each_case(|a, b, values| {
            for test in [Eq, Ne, SLt, SLe, ULt, ULe] {
                if evaluate(Op::Compare(test), &values, Type::Bool) == Some(Value::TRUE) {
                    let (x, y) = satisfy(test, a, b, Type::I8).unwrap();
                    assert!(
                        holds(x, values[0]) && holds(y, values[1]),
                        "{test:?} of {values:?} in {a:?}, {b:?}"
                    );
                }
            }
        });
    }
}
