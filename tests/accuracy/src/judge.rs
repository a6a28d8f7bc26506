//! Measures a result's error as sections 7.4 and 7.5 of the OpenCL 1.2 specification define it.

use crate::Precision;
use crate::functions::{Function, Rule};
use crate::sample::Arguments;

/// Gives the error in ULP, which is infinite if a rule for special values is broken.
pub fn error(function: &Function, arguments: Arguments, got: f64) -> f64 {
    let against = |arguments| distance(function, arguments, (function.reference)(arguments), got);
    let direct = against(arguments);
    if direct == 0.0 || function.rule == Rule::KeepsSubnormals || function.precision != Precision::Float {
        return direct;
    }

    // A device may take any subnormal float, argument or result, as a zero of either sign.
    let smallest = function.precision.decode(1);
    let smallest_normal = function.precision.smallest_normal();
    let readings = |x: f64| [x, 0.0, -0.0].into_iter().take(if (x as f32).is_subnormal() { 3 } else { 1 });
    let mut least = direct;
    for x in readings(arguments.x) {
        for y in readings(arguments.y) {
            for z in readings(arguments.z) {
                let flushed = Arguments { x, y, z, ..arguments };
                let size = (function.reference)(flushed).abs();
                let tiny = size > 0.0 && size - function.bound.max(0.5) * smallest < smallest_normal;
                least = least.min(if tiny && got == 0.0 { 0.0 } else { against(flushed) });
            }
        }
    }
    least
}

fn distance(function: &Function, arguments: Arguments, expected: f64, got: f64) -> f64 {
    let precision = function.precision;
    let verdict = |right: bool| if right { 0.0 } else { f64::INFINITY };
    if expected.is_nan() || got.is_nan() {
        return verdict(expected.is_nan() && got.is_nan());
    }
    if function.rule == Rule::EitherZero && expected == 0.0 {
        return verdict(got == 0.0);
    }
    let nearest = precision.round(expected);
    // A reference of zero may itself have been rounded.
    let underflows = expected == 0.0 && got.is_subnormal();
    if function.bound == 0.0 || (is_prescribed(function, arguments, expected) && !underflows) {
        return verdict(got.to_bits() == nearest.to_bits());
    }
    if got.is_infinite() && got == nearest {
        return 0.0;
    }
    let floor = if function.rule == Rule::AbsoluteIfNegative && arguments.x < 0.0 { 8.0 } else { 0.0 };
    // Infinity counts as the next value after the largest.
    let finite = got.clamp(-precision.largest(), precision.largest());
    let places =
        (finite - expected).abs() / precision.ulp(expected.abs().max(floor)) + f64::from(finite != got);
    // A double's reference is only the nearest double.
    if precision == Precision::Double { places + 0.5 } else { places }
}

/// Zeros, infinities and such values as `cos(0)` and `atanpi(inf)` allow no error at all.
fn is_prescribed(function: &Function, Arguments { x, y, .. }: Arguments, expected: f64) -> bool {
    let special = |x: f64| x == 0.0 || x.is_infinite();
    let at_limit = special(x) || function.uses('y') && special(y);
    expected == 0.0 || expected.is_infinite() || at_limit && expected.abs() <= 2.0 && expected % 0.25 == 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error_of(name: &str, x: f32, got: f32) -> f64 {
        error_in(Precision::Float, name, x.into(), got.into())
    }

    fn error_in(precision: Precision, name: &str, x: f64, got: f64) -> f64 {
        let all = crate::functions::all(precision);
        let function = all.iter().find(|function| function.name == name).expect("a listed function");
        error(function, Arguments { x, ..Arguments::default() }, got)
    }

    #[test]
    fn errors_count_last_places() {
        assert_eq!(error_of("sqrt", 9.0, 3.0), 0.0);
        assert_eq!(error_of("cbrt", 27.0, 3f32.next_up().next_up()), 2.0);
        assert_eq!(error_of("cbrt", 8.0, 2f32.next_down()), 1.0);
        assert_eq!(error_of("sqrt", 9.0, 3f32.next_up()), f64::INFINITY);
        assert_eq!(error_of("exp2", 200.0, f32::INFINITY), 0.0);
        assert!(error_of("exp2", 200.0, f32::MAX) > 1e6);
    }

    #[test]
    fn doubles_allow_for_the_rounding_of_the_reference_and_keep_subnormals() {
        assert_eq!(error_in(Precision::Double, "cbrt", 27.0, 3f64.next_up()), 1.5);
        assert_eq!(error_in(Precision::Double, "sqrt", 9.0, 3f64.next_up()), f64::INFINITY);
        assert!(error_in(Precision::Double, "exp2", -1030.0, 0.0) > 1e6);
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
