//! Measures a result's error as sections 7.4 and 7.5 of the OpenCL 1.2 specification define it.

use crate::functions::{Function, Rule};
use crate::sample::Arguments;

const SMALLEST_NORMAL: f64 = f32::MIN_POSITIVE as f64;
const SMALLEST: f64 = SMALLEST_NORMAL / (1 << 23) as f64;
/// Where the next float would be if there were one after the largest.
const OVERFLOW: f64 = 2.0 * (1u128 << 127) as f64;

/// The error in ULP; infinite if a rule for special values is broken.
pub fn error(function: &Function, arguments: Arguments, got: f32) -> f64 {
    let against = |arguments| distance(function, arguments, (function.reference)(arguments), got);
    let direct = against(arguments);
    if direct == 0.0 || function.rule == Rule::KeepsSubnormals {
        return direct;
    }

    // A device may take any subnormal argument or result as a zero of either sign.
    let readings = |x: f32| [x, 0.0, -0.0].into_iter().take(if x.is_subnormal() { 3 } else { 1 });
    let mut least = direct;
    for x in readings(arguments.x) {
        for y in readings(arguments.y) {
            for z in readings(arguments.z) {
                let flushed = Arguments { x, y, z, ..arguments };
                let size = (function.reference)(flushed).abs();
                let tiny = size > 0.0 && size - function.bound.max(0.5) * SMALLEST < SMALLEST_NORMAL;
                least = least.min(if tiny && got == 0.0 { 0.0 } else { against(flushed) });
            }
        }
    }
    least
}

fn distance(function: &Function, arguments: Arguments, expected: f64, got: f32) -> f64 {
    let verdict = |right: bool| if right { 0.0 } else { f64::INFINITY };
    if expected.is_nan() || got.is_nan() {
        return verdict(expected.is_nan() && got.is_nan());
    }
    if function.rule == Rule::EitherZero && expected == 0.0 {
        return verdict(got == 0.0);
    }
    let nearest = expected as f32;
    if function.bound == 0.0 || is_prescribed(function, arguments, expected) {
        return verdict(got.to_bits() == nearest.to_bits());
    }
    if got.is_infinite() && got == nearest {
        return 0.0;
    }
    let floor = if function.rule == Rule::AbsoluteIfNegative && arguments.x < 0.0 { 8.0 } else { 0.0 };
    (f64::from(got).clamp(-OVERFLOW, OVERFLOW) - expected).abs() / ulp(expected.abs().max(floor))
}

/// Zeros, infinities and such values as `cos(0)` and `atanpi(inf)` allow no error at all.
fn is_prescribed(function: &Function, Arguments { x, y, .. }: Arguments, expected: f64) -> bool {
    let special = |x: f32| x == 0.0 || x.is_infinite();
    let at_limit = special(x) || function.uses('y') && special(y);
    expected == 0.0 || expected.is_infinite() || at_limit && expected.abs() <= 2.0 && expected % 0.25 == 0.0
}

/// The gap between the floats around this magnitude. At a power of two it is the gap below.
fn ulp(size: f64) -> f64 {
    let power = f64::from_bits(size.min(OVERFLOW).next_down().max(SMALLEST_NORMAL).to_bits() & (0x7ff << 52));
    power / f64::from(1 << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error_of(name: &str, x: f32, got: f32) -> f64 {
        let all = crate::functions::all();
        let function = all.iter().find(|function| function.name == name).expect("a listed function");
        error(function, Arguments { x, ..Arguments::default() }, got)
    }

    #[test]
    fn errors_count_last_places() {
        assert_eq!(error_of("sqrt", 9.0, 3.0), 0.0);
        assert_eq!(error_of("sqrt", 9.0, 3f32.next_up().next_up()), 2.0);
        assert_eq!(error_of("sqrt", 4.0, 2f32.next_down()), 1.0);
        assert_eq!(error_of("exp2", 200.0, f32::INFINITY), 0.0);
        assert!(error_of("exp2", 200.0, f32::MAX) > 1e6);
    }

    #[test]
    fn special_values_allow_no_error() {
        assert_eq!(error_of("sin", -0.0, 0.0), f64::INFINITY);
        assert_eq!(error_of("cos", 0.0, 1f32.next_down()), f64::INFINITY);
        assert_eq!(error_of("log", -1.0, 0.0), f64::INFINITY);
        assert_eq!(error_of("log", 2.0, f32::NAN), f64::INFINITY);
        assert_eq!(error_of("floor", 1.5, 1f32.next_up()), f64::INFINITY);
    }

    #[test]
    fn only_subnormals_may_be_flushed() {
        assert_eq!(error_of("log", 1e-40, f32::NEG_INFINITY), 0.0);
        assert_eq!(error_of("exp2", -130.0, 0.0), 0.0);
        assert!(error_of("exp2", -125.0, 0.0) > 1e6);
        assert_eq!(error_of("frexp", 1e-40, 0.0), f64::INFINITY);
    }
}
