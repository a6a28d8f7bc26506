//! Compares what a kernel left in memory with what was expected.

use webcl_cases::plan::Expected;
use webcl_data::number::Scalar;
use webcl_ir::Type;

/// A report lists this many wrong values.
const SHOWN: usize = 4;

/// Describes the values that are wrong, if any are.
pub fn differences(expected: &Expected, memory: Vec<u8>) -> Option<String> {
    let element = expected.element;
    let got = element.unpad(memory);
    let wanted = element.unpad(expected.bytes.clone());
    let pairs = element.values(&got).zip(element.values(&wanted)).enumerate();
    let mut wrong = pairs.filter(|&(_, (got, wanted))| !is_close(got, wanted, expected));
    let describe = |(index, (got, wanted)): (usize, _)| {
        let component = if element.components() > 1 {
            format!(".s{:x}", index % element.components())
        } else {
            String::new()
        };
        format!(
            "[{}]{component} is {}, not {}",
            index / element.components(),
            element.show(got),
            element.show(wanted)
        )
    };
    let mut shown: Vec<_> = wrong.by_ref().take(SHOWN).map(describe).collect();
    let rest = wrong.count();
    if rest > 0 {
        shown.push(format!("and {rest} more"));
    }
    (!shown.is_empty()).then(|| shown.join("; "))
}

/// No tolerance reaches a NaN or an infinity. Any NaN equals any other, and the two zeros are equal.
fn is_close(got: Scalar, wanted: Scalar, expected: &Expected) -> bool {
    if let (Scalar::Int(got), Scalar::Int(wanted)) = (got, wanted) {
        return got.abs_diff(wanted) <= expected.tolerance as u128;
    }
    let got = got.to_f64();
    let wanted = wanted.to_f64();
    if !got.is_finite() || !wanted.is_finite() {
        return got == wanted || (got.is_nan() && wanted.is_nan());
    }
    let unit = if expected.ulp { unit_in_last_place(wanted, expected.element.0.ty) } else { 1.0 };
    (got - wanted).abs() <= expected.tolerance * unit
}

/// Gives the distance from a finite float to the next one away from zero.
fn unit_in_last_place(value: f64, ty: Type) -> f64 {
    let (epsilon, least_normal) = match ty {
        Type::F16 => (half::f16::EPSILON.into(), half::f16::MIN_POSITIVE.into()),
        Type::F32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
        _ => (f64::EPSILON, f64::MIN_POSITIVE),
    };
    let power_of_two = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
    power_of_two.max(least_normal) * epsilon
}

#[cfg(test)]
mod tests {
    use super::*;
    use webcl_data::number::Element;

    fn accepts(got: f32, wanted: f32, tolerance: f64, ulp: bool) -> bool {
        let element = Element::scalar(Type::F32, true);
        let expected = Expected { element, bytes: wanted.to_le_bytes().into(), tolerance, ulp };
        differences(&expected, got.to_le_bytes().into()).is_none()
    }

    #[test]
    fn only_a_nan_passes_for_a_nan_and_only_the_same_infinity_for_one() {
        assert!(accepts(-f32::NAN, f32::NAN, 0.0, false));
        assert!(accepts(f32::INFINITY, f32::INFINITY, 0.0, false));
        assert!(!accepts(1.0, f32::NAN, 1e30, false));
        assert!(!accepts(f32::NAN, 1.0, 1e30, false));
        assert!(!accepts(f32::NEG_INFINITY, f32::INFINITY, 1e30, true));
        assert!(!accepts(f32::MAX, f32::INFINITY, 4.0, true));
    }

    #[test]
    fn tolerances_are_absolute_or_in_units_of_the_last_place() {
        assert!(accepts(1.0005, 1.0, 0.001, false));
        assert!(!accepts(1.5, 1.0, 0.001, false));
        for wanted in [0.0, 1e-40, 1.0, 1000.5, 1e30f32] {
            let after = |steps: u32| f32::from_bits(wanted.to_bits() + steps);
            assert!(accepts(after(2), wanted, 2.0, true), "{wanted}");
            assert!(!accepts(after(3), wanted, 2.0, true), "{wanted}");
        }
    }
}
