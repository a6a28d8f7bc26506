//! Computes the float functions that a GPU has in hardware, as Taylor series over a reduced range. They
//! serve the `native_` built-ins, and are more accurate than WGSL asks.

use std::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, LN_2, PI};
use webcl_ir::{Binary, Builder, Compare, Convert, Type, Unary, Value};

fn float(value: f64) -> Value {
    Value::float(Type::F32, value)
}

fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

/// Emits the sum of `coefficient(k) * x^k`, for `k` up to `degree`.
fn series(b: &mut Builder, x: Value, degree: i32, coefficient: impl Fn(i32) -> f64) -> Value {
    (0..degree).rfold(float(coefficient(degree)), |sum, k| {
        let product = b.binary(Binary::FMul, sum, x);
        b.binary(Binary::FAdd, product, float(coefficient(k)))
    })
}

/// Clamps `x` to the range from `-limit` to `limit`, and leaves a NaN as it is.
fn clamp(b: &mut Builder, x: Value, limit: f64) -> Value {
    let low = b.compare(Compare::FLt, x, float(-limit));
    let high = b.compare(Compare::FLt, float(limit), x);
    let raised = b.select(low, float(-limit), x);
    b.select(high, float(limit), raised)
}

pub fn exp2(b: &mut Builder, x: Value) -> Value {
    let x = clamp(b, x, 160.0);
    let whole = b.unary(Unary::Rint, x);
    let fraction = b.binary(Binary::FSub, x, whole);
    let power = series(b, fraction, 6, |k| LN_2.powi(k) / factorial(k));
    // The scaling takes two steps, since the whole power of two may not be a normal float.
    let exponent = b.convert(Convert::FToS, whole, Type::I32);
    let half = b.binary_with(Binary::AShr, exponent, 1u32);
    [half, b.binary(Binary::Sub, exponent, half)].into_iter().fold(power, |product, part| {
        let biased = b.binary_with(Binary::Add, part, 127u32);
        let bits = b.binary_with(Binary::Shl, biased, 23u32);
        let scale = b.bitcast(bits, Type::F32);
        b.binary(Binary::FMul, product, scale)
    })
}

/// With x = 2^e * m and s = (m - 1) / (m + 1), ln m is 2 atanh s.
pub fn log2(b: &mut Builder, x: Value) -> Value {
    let is_tiny = b.compare(Compare::FLt, x, float(f32::MIN_POSITIVE.into()));
    let scale = b.select(is_tiny, float(2f64.powi(24)), float(1.0));
    let bias = b.select(is_tiny, float(24.0), float(0.0));
    let normal = b.binary(Binary::FMul, x, scale);
    let bits = b.bitcast(normal, Type::I32);
    let above = b.binary_with(Binary::Sub, bits, (FRAC_1_SQRT_2 as f32).to_bits());
    let exponent = b.binary_with(Binary::AShr, above, 23u32);
    let excess = b.binary_with(Binary::Shl, exponent, 23u32);
    let reduced = b.binary(Binary::Sub, bits, excess);
    let m = b.bitcast(reduced, Type::F32);
    let less = b.binary(Binary::FSub, m, float(1.0));
    let more = b.binary(Binary::FAdd, m, float(1.0));
    let s = b.binary(Binary::FDiv, less, more);
    let square = b.binary(Binary::FMul, s, s);
    let ratio = series(b, square, 4, |k| 2.0 / LN_2 / f64::from(2 * k + 1));
    let fraction = b.binary(Binary::FMul, s, ratio);
    let biased = b.convert(Convert::SToF, exponent, Type::F32);
    let whole = b.binary(Binary::FSub, biased, bias);
    let ordinary = b.binary(Binary::FAdd, whole, fraction);

    let is_finite = b.compare(Compare::FLt, x, float(f64::INFINITY));
    let is_positive = b.compare(Compare::FLt, float(0.0), x);
    let is_zero = b.compare(Compare::FEq, float(0.0), x);
    let positive = b.select(is_finite, ordinary, x);
    let other = b.select(is_zero, float(f64::NEG_INFINITY), float(f64::NAN));
    b.select(is_positive, positive, other)
}

/// Emits the sine or, if `shifted`, the cosine.
pub fn sine(b: &mut Builder, x: Value, shifted: bool) -> Value {
    let shift = float(if shifted { 0.5 } else { 0.0 });
    let scaled = b.binary(Binary::FMul, x, float(FRAC_1_PI));
    let moved = b.binary(Binary::FAdd, scaled, shift);
    let whole = b.unary(Unary::Rint, moved);
    let turns = b.binary(Binary::FSub, whole, shift);
    // The first two parts of pi are so short that their multiples are exact.
    let short = (PI * 64.0).floor() / 64.0;
    let longer = (PI * 65_536.0).floor() / 65_536.0;
    let rest = [short, longer - short, PI - longer].into_iter().fold(x, |rest, part| {
        let taken = b.binary(Binary::FMul, turns, float(part));
        b.binary(Binary::FSub, rest, taken)
    });
    let rest = clamp(b, rest, FRAC_PI_2 + 0.01);
    let square = b.binary(Binary::FMul, rest, rest);
    let ratio = series(b, square, 5, |k| (-1f64).powi(k) / factorial(2 * k + 1));
    let sine = b.binary(Binary::FMul, rest, ratio);
    let count = b.convert(Convert::FToS, whole, Type::I32);
    let bits = b.bitcast(sine, Type::I32);
    let sign = b.binary_with(Binary::Shl, count, 31u32);
    let signed = b.binary(Binary::Xor, bits, sign);
    b.bitcast(signed, Type::F32)
}
