//! Finds the values that a loop's counter takes, and whether the counter ends the loop.

use super::interval::{self, Interval, is_signed};
use crate::analysis::loops::Counter;
use webcl_ir::{Binary, Compare, Type};

pub struct CounterRange {
    pub values: Interval,
    /// The counter allows at most this many iterations. It is `None` if the counter may never end the loop.
    pub trips: Option<i128>,
}

/// `first`, `step` and `bound` are the intervals of those values. `bound_is_fixed` says that the loop does
/// not change the bound.
pub fn counter_range(
    counter: &Counter,
    [first, step, bound]: [Interval; 3],
    bound_is_fixed: bool,
    ty: Type,
) -> Option<CounterRange> {
    let step = if counter.op == Binary::Sub { Interval::new(0, 0).minus(step) } else { step };
    match (counter.op, counter.test) {
        (Binary::LShr | Binary::AShr | Binary::UDiv | Binary::SDiv, _) => {
            shrinking(counter, first, step, bound, ty)
        }
        (Binary::Add | Binary::Sub, Compare::Ne) => {
            // Since the counter wraps, a step of one meets every value.
            let step = step.single().filter(|step| step.abs() == 1 && bound_is_fixed)?;
            let gap = i128::from(counter.tests_next);
            let heads_for_it =
                if step > 0 { first.high + gap <= bound.low } else { first.low - gap >= bound.high };
            let values = if heads_for_it { first.union(bound) } else { Interval::all(ty) };
            Some(CounterRange { values, trips: Some(values.high - values.low) })
        }
        (_, Compare::Eq | Compare::Ne) => None,
        _ => approaching(counter, first, step, bound, ty),
    }
}

/// Handles a counter that moves towards its bound, and cannot overflow on passing it.
fn approaching(
    counter: &Counter,
    first: Interval,
    step: Interval,
    bound: Interval,
    ty: Type,
) -> Option<CounterRange> {
    let signed = is_signed(counter.test);
    let first = first.read_as(ty, signed);
    let bound = bound.read_as(ty, signed);
    let gap = i128::from(matches!(counter.test, Compare::SLt | Compare::ULt));
    // `furthest` is the last value to which the loop can add a step.
    let passing = if counter.below { bound.high - gap } else { bound.low + gap };
    let furthest = match (counter.tests_next, counter.below) {
        (false, _) => passing,
        (true, true) => passing.max(first.high),
        (true, false) => passing.min(first.low),
    };
    let (beyond, moves) = match (counter.op, counter.below) {
        (Binary::Add | Binary::Sub, true) if step.low >= 0 => (furthest + step.high, step.low > 0),
        (Binary::Add | Binary::Sub, false) if step.high <= 0 => (furthest + step.low, step.high < 0),
        (Binary::Mul, true) if first.low >= 0 && step.low >= 1 => {
            (furthest.max(0).checked_mul(step.high)?, first.low > 0 && step.low > 1)
        }
        (Binary::Shl, true) if first.low >= 0 && step.is_within(Interval::new(1, ty.bits() - 2)) => {
            (furthest.max(0) << step.high, first.low > 0)
        }
        _ => return None,
    };
    let values = if counter.below {
        Interval::new(first.low, first.high.max(beyond))
    } else {
        Interval::new(first.low.min(beyond), first.high)
    };
    let trips = moves.then(|| match counter.op {
        Binary::Add | Binary::Sub => (values.high - values.low) / step.low.abs().min(step.high.abs()),
        _ => doublings(values),
    });
    values
        .is_within(Interval::all_as(ty, signed))
        .then(|| CounterRange { values: values.read_as(ty, true), trips })
}

/// Handles a counter that is divided in each iteration, and so comes to zero.
fn shrinking(
    counter: &Counter,
    first: Interval,
    step: Interval,
    bound: Interval,
    ty: Type,
) -> Option<CounterRange> {
    let shrinks = match counter.op {
        Binary::LShr | Binary::AShr => step.is_within(Interval::new(1, ty.bits() - 1)),
        _ => step.low > 1,
    };
    let zero = Interval::new(0, 0);
    let passes = |values| {
        let (a, b) = if counter.below { (values, bound) } else { (bound, values) };
        interval::satisfy(counter.test, a, b, ty).is_some()
    };
    // A negative number that is shifted right comes to -1 instead.
    let sticks = counter.op == Binary::AShr && first.low < 0 && passes(Interval::new(-1, -1));
    let values = if first.low >= 0 { first.union(zero) } else { Interval::all(ty) };
    shrinks.then(|| CounterRange { values, trips: (!passes(zero) && !sticks).then(|| doublings(values)) })
}

/// Returns how often 1 can be doubled within these values, which is also how often the largest can be
/// halved.
fn doublings(values: Interval) -> i128 {
    i128::from((values.high - values.low.min(0)).max(1).ilog2()) + 1
}
