//! The arguments that each function is tried on.

use crate::Precision;
use fastrand::Rng;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, PI};

/// One call's arguments. Most functions use only `x`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arguments {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub n: i32,
}

/// Where a function is most likely to go wrong, or is most used.
#[derive(Clone, Copy)]
pub enum Focus {
    /// `x` and `y` lie between these limits.
    Range(f64, f64),
    /// All arguments lie between these limits, and no special values are tried.
    Only(f64, f64),
    /// `x` is within a few ULP of a multiple of this step.
    Multiples(f64),
    /// The powers span the type's range, and often have a base near 1.
    Powers,
    /// `z` nearly cancels `x * y`, or is near its last place.
    Cancelling,
}

const SPECIAL_INTEGERS: [i32; 13] = [0, 1, -1, 2, -2, 3, -3, 127, -149, 277, 0x100_0001, i32::MAX, i32::MIN];

/// Magnitudes with a rule of their own, with their neighbours and negatives.
pub fn special_values(precision: Precision) -> Vec<f64> {
    let least = precision.smallest_normal();
    let range = f64::from(precision.bias() + 1);
    let whole = (1u64 << precision.fraction()) as f64;
    let common =
        [0.0, 1e-20, 0.25, 0.5, 0.75, FRAC_PI_4, 1.0, 1.5, FRAC_PI_2, 2.0, 2.5, 3.0, PI, 2f64.powi(31)];
    let ends = [least / 117.0, least, whole / 2.0, whole, whole * 2.0, f64::INFINITY];
    // Where `tgamma`, `exp`, `cosh` and `exp2` overflow.
    let overflows =
        [precision.choose([9.22, 35.0401, 171.624_376_956_302_7]), range * LN_2, (range + 1.0) * LN_2, range];
    let nearest_to_quarter_turn = precision.choose([177.5, 7.729_179e28, 5.319_372_648_326_541e255]);
    let all = [&common[..], &ends, &overflows, &[nearest_to_quarter_turn]].concat();
    all.iter()
        .flat_map(|&x| [-1, 0, 1].map(|places| precision.step(x, places)))
        .flat_map(|x| [x, -x])
        .collect()
}

/// Gives every pair of special values, or with `pairs` false every single one.
pub fn special(precision: Precision, focus: Focus, pairs: bool) -> Vec<Arguments> {
    if matches!(focus, Focus::Only(..)) {
        return Vec::new();
    }
    let values = special_values(precision);
    let mut rng = Rng::with_seed(0);
    let mut all = Vec::new();
    for &x in &values {
        let others =
            values.iter().zip(SPECIAL_INTEGERS.iter().cycle()).take(if pairs { usize::MAX } else { 1 });
        all.extend(others.map(|(&y, &n)| Arguments { x, y, z: values[rng.usize(..values.len())], n }));
    }
    all
}

/// Gives `count` arguments: a third stride through all bit patterns, a third have moderate exponents, and a
/// third follow the focus. Each seed gives different ones.
pub fn random(precision: Precision, focus: Focus, count: u32, seed: u64) -> Vec<Arguments> {
    let mut generator = Generator { rng: Rng::with_seed(seed), precision };
    let stride = u64::MAX / u64::from(count.max(1));
    let one = |index: u64| match index % 3 {
        _ if matches!(focus, Focus::Only(..)) => generator.focused(focus),
        0 => {
            let rng = &mut generator.rng;
            let patterns = [index * stride + rng.u64(..stride), rng.u64(..), rng.u64(..)];
            let [x, y, z] = patterns.map(|bits| precision.decode(bits >> (64 - precision.bits())));
            Arguments { x, y, z, n: rng.i32(..) >> rng.u32(..32) }
        }
        1 => {
            let [x, y, z] = [(); 3].map(|()| generator.moderate());
            Arguments { x, y, z, n: generator.rng.i32(-20..=20) }
        }
        _ => generator.focused(focus),
    };
    let rounded = |Arguments { x, y, z, n }| {
        let [x, y, z] = [x, y, z].map(|value| precision.round(value));
        Arguments { x, y, z, n }
    };
    (0..count.into()).map(one).map(rounded).collect()
}

struct Generator {
    rng: Rng,
    precision: Precision,
}

impl Generator {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.precision.round(low + self.rng.f64() * (high - low))
    }

    /// Gives a number of either sign from 2^-15 to 2^17, or for a half from 2^-7 to 2^9.
    fn moderate(&mut self) -> f64 {
        let reach = self.precision.choose([8, 16, 16]);
        f64::from_bits(self.rng.u64(..) & !(0x7ff << 52) | self.rng.u64(1024 - reach..1024 + reach) << 52)
    }

    fn nudged(&mut self, x: f64) -> f64 {
        let shift = self.rng.u32(..3) * self.precision.fraction().div_ceil(4);
        self.precision.step(x, self.rng.i64(-4..=4) << shift)
    }

    fn focused(&mut self, focus: Focus) -> Arguments {
        let fraction = self.precision.fraction() as i32;
        let bias = self.precision.bias();
        match focus {
            Focus::Range(low, high) | Focus::Only(low, high) => {
                let [x, y, z] = [(); 3].map(|()| self.between(low, high));
                Arguments { x, y, z, n: self.rng.i32(-bias * 7 / 3..=bias * 7 / 3) }
            }
            Focus::Multiples(step) => {
                let multiple = self.rng.i64(..) >> self.rng.i32(68 - fraction..64);
                Arguments { x: self.nudged(multiple as f64 * step), ..Arguments::default() }
            }
            Focus::Powers => {
                let x = self.between(-4.0, 4.0) * 0.5f64.powi(self.rng.i32(0..fraction + 3));
                let x = self.precision.round(x.exp2());
                let reach = f64::from(bias + 3);
                let y = self.between(-reach, reach) / x.log2();
                if self.rng.bool() {
                    Arguments { x, y, z: 0.0, n: y as i32 }
                } else {
                    Arguments { x: -x, y: y.round(), z: 0.0, n: (y as i32) ^ 1 }
                }
            }
            Focus::Cancelling => {
                // Short significands make ties.
                let mask = u64::MAX << (52 - fraction + self.rng.i32(0..3) * (fraction + 1) / 4);
                let [x, y] = [(); 2].map(|()| f64::from_bits(self.moderate().to_bits() & mask));
                let x = libm::ldexp(x, self.rng.i32(-bias..bias) * self.rng.i32(0..2));
                let scale = self.rng.i32(-3 * fraction..fraction + 7) * self.rng.i32(0..2);
                Arguments { x, y, z: self.nudged(libm::ldexp(-x * y, scale)), n: 0 }
            }
        }
    }
}
