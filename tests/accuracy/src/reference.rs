//! Double-precision references for the functions that OpenCL adds to C's, or defines differently.

use std::f64::consts::PI;

/// Reduces exactly, so that the result keeps its relative accuracy near the zeros.
pub fn sinpi(x: f64) -> f64 {
    if x % 1.0 == 0.0 {
        return 0f64.copysign(x);
    }
    let sine = libm::sin(PI * (x - x.round()));
    if x.round() % 2.0 == 0.0 { sine } else { -sine }
}

pub fn cospi(x: f64) -> f64 {
    sinpi(0.5 - x.abs() % 2.0) + 0.0
}

pub fn tanpi(x: f64) -> f64 {
    sinpi(x) / cospi(x)
}

pub fn powr(x: f64, y: f64) -> f64 {
    if (y * libm::log(x)).is_nan() { f64::NAN } else { libm::pow(x.abs(), y) }
}

pub fn rootn(x: f64, n: i32) -> f64 {
    let size = libm::pow(x.abs(), 1.0 / f64::from(n));
    match n {
        _ if n % 2 != 0 => size.copysign(x),
        _ if n == 0 || x < 0.0 => f64::NAN,
        _ => size,
    }
}

pub fn fract(x: f64) -> f64 {
    match x {
        _ if x == 0.0 || x.is_infinite() => 0f64.copysign(x),
        _ if x.is_nan() => x,
        _ => (x - x.floor()).min(1f32.next_down().into()),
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

/// Like `f64::min`, with -0 below +0.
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
    libm::log2(x.abs()).floor()
}

pub fn ilogb(x: f64) -> f64 {
    f64::from(if x.is_nan() { i32::MAX } else { logb(x) as i32 })
}

/// Its low seven bits, with its sign.
pub fn remquo_quotient(x: f64, y: f64) -> f64 {
    f64::from(libm::remquo(x, y).1 % 128)
}

pub fn lgamma_sign(x: f64) -> f64 {
    match x {
        _ if x <= 0.0 && x % 1.0 == 0.0 => 0.0,
        _ if x < 0.0 && x.is_finite() => sinpi(x).signum(),
        _ => 1.0,
    }
}
