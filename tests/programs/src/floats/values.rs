//! The two float types, and the values on which their arithmetic differs from that of real numbers.

use fastrand::Rng;
use webcl_reference::Element;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Float,
    Double,
}

impl Precision {
    /// Returns the nearest value of this type, or `None` for a subnormal float, which a device may flush.
    pub fn round(self, value: f64) -> Option<f64> {
        match self {
            Precision::Double => Some(value),
            Precision::Float if value != 0.0 && value.abs() < f32::MIN_POSITIVE.into() => None,
            Precision::Float => Some((value as f32).into()),
        }
    }

    pub fn fma(self, x: f64, y: f64, z: f64) -> Option<f64> {
        let wide = x.mul_add(y, z);
        match self {
            Precision::Double => Some(wide),
            Precision::Float => self.round(wide).and(Some((x as f32).mul_add(y as f32, z as f32).into())),
        }
    }

    pub fn element(self) -> Element {
        if self == Precision::Float { Element::Float } else { Element::Double }
    }

    pub fn encode(self, value: f64) -> Vec<u8> {
        if self == Precision::Float {
            (value as f32).to_le_bytes().into()
        } else {
            value.to_le_bytes().into()
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Vec<f64> {
        match self {
            Precision::Float => bytes.as_chunks().0.iter().map(|&x| f32::from_le_bytes(x).into()).collect(),
            Precision::Double => bytes.as_chunks().0.iter().map(|&x| f64::from_le_bytes(x)).collect(),
        }
    }
}

/// Returns a value of either sign that has identities, lies at an end of the range, or needs all its digits.
pub fn awkward(rng: &mut Rng, precision: Precision) -> f64 {
    let [epsilon, least, most] = match precision {
        Precision::Float => [f32::EPSILON, f32::MIN_POSITIVE, f32::MAX].map(f64::from),
        Precision::Double => [f64::EPSILON, f64::MIN_POSITIVE, f64::MAX],
    };
    let simple = [0.0, 0.0, 1.0, 1.0, 2.0, 0.5, 3.0, 10.0, 0.1, 0.001, f64::INFINITY, f64::NAN];
    let extreme =
        [epsilon, 1.0 + epsilon, 2.0 - epsilon, 2.0 / epsilon, 1e30, 1e-30, least, most, most / 3.0];
    let size = match rng.u32(..10) {
        0..3 => simple[rng.usize(..simple.len())],
        3..5 => extreme[rng.usize(..extreme.len())],
        5 => (1.0 + rng.f64()) * 2f64.powi(rng.i32(-126..127)),
        _ => (1.0 + rng.f64()) * 2f64.powi(rng.i32(-8..8)),
    };
    precision.round(if rng.bool() { size } else { -size }).expect("no value is subnormal")
}
