//! Double-precision references for the functions that OpenCL adds to C's, or defines differently.

use crate::Precision;

/// Every zero has the sign of the argument.
pub fn sinpi(x: f64) -> f64 {
    if x % 1.0 == 0.0 { 0f64.copysign(x) } else { pxfm::f_sinpi(x) }
}

pub fn cospi(x: f64) -> f64 {
    pxfm::f_cospi(x) + 0.0
}

pub fn tanpi(x: f64) -> f64 {
    if x % 0.5 == 0.0 { sinpi(x) / cospi(x) } else { pxfm::f_tanpi(x) }
}

pub fn powr(x: f64, y: f64) -> f64 {
    if (y * libm::log(x)).is_nan() { f64::NAN } else { pxfm::f_pow(x.abs(), y) }
}

/// The power is corrected for the rounding of `1 / n`.
pub fn rootn(x: f64, n: i32) -> f64 {
    let degree = f64::from(n);
    let inverse = 1.0 / f64::from(n);
    let rough = pxfm::f_pow(x.abs(), inverse);
    let excess = inverse.mul_add(degree, -1.0) * inverse * libm::log(x.abs());
    let size = if rough.is_normal() && excess.is_finite() { rough.mul_add(-excess, rough) } else { rough };
    match n {
        _ if n % 2 != 0 => size.copysign(x),
        _ if n == 0 || x < 0.0 => f64::NAN,
        _ => size,
    }
}

pub fn fract(precision: Precision, x: f64) -> f64 {
    match x {
        _ if x == 0.0 || x.is_infinite() => 0f64.copysign(x),
        _ if x.is_nan() => x,
        _ => (x - x.floor()).min(precision.step(1.0, -1)),
    }
}

/// A double is too short to round a float's result from, but not a half's.
pub fn fma(precision: Precision, x: f64, y: f64, z: f64) -> f64 {
    if precision == Precision::Float {
        (x as f32).mul_add(y as f32, z as f32).into()
    } else {
        x.mul_add(y, z)
    }
}

pub fn nextafter(precision: Precision, x: f64, y: f64) -> f64 {
    match libm::nextafter(x, y) {
        next if next.is_nan() || x == y => next,
        next => precision.step(x.abs(), if next.abs() > x.abs() { 1 } else { -1 }).copysign(next),
    }
}

pub fn minmag(x: f64, y: f64) -> f64 {
    if x.abs() < y.abs() {
        x
    } else if y.abs() < x.abs() {
        y
    } else {
        least(x, y)
    }
}

pub fn maxmag(x: f64, y: f64) -> f64 {
    if x.abs() > y.abs() {
        x
    } else if y.abs() > x.abs() {
        y
    } else {
        -least(-x, -y)
    }
}

/// Gives the lesser number, counting -0 as below +0.
fn least(x: f64, y: f64) -> f64 {
    if x == y && x.is_sign_negative() {
        x
    } else if x == y {
        y
    } else {
        x.min(y)
    }
}

pub fn logb(x: f64) -> f64 {
    if x == 0.0 || !x.is_finite() { x.abs().log2() } else { libm::ilogb(x).into() }
}

pub fn ilogb(x: f64) -> f64 {
    f64::from(if x.is_nan() { i32::MAX } else { logb(x) as i32 })
}

/// Its low seven bits, with its sign.
pub fn remquo_quotient(x: f64, y: f64) -> f64 {
    f64::from(libm::remquo(x, y).1 % 128)
}

/// pxfm overflows on the way to the largest results.
pub fn lgamma(x: f64) -> f64 {
    if x > 1e290 { libm::lgamma(x) } else { pxfm::f_lgamma(x) }
}

pub fn lgamma_sign(x: f64) -> f64 {
    match x {
        _ if x <= 0.0 && x % 1.0 == 0.0 => 0.0,
        _ if x < 0.0 && x.is_finite() => sinpi(x).signum(),
        _ => 1.0,
    }
}
