//! The arguments that each function is tried on.

use fastrand::Rng;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

/// One call's arguments, laid out as the kernel reads them. Most functions use only `x`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arguments {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub n: i32,
}

/// Where a function is most likely to go wrong, or is most used.
#[derive(Clone, Copy)]
pub enum Focus {
    /// `x` and `y` between these limits.
    Range(f32, f32),
    /// As `Range`, and no other arguments at all.
    Only(f32, f32),
    /// Within a few places of a multiple of this step.
    Multiples(f64),
    /// Powers whose results span the range of floats, often of a base near 1.
    Powers,
    /// A `z` that nearly cancels `x * y`, or is near its last place.
    Cancelling,
}

/// Magnitudes with a rule of their own. Their neighbours and negatives are tried too.
#[rustfmt::skip]
const SPECIAL: [f32; 25] = [
    0.0, 1e-40, f32::MIN_POSITIVE, 1e-20, 0.25, 0.5, 0.75, FRAC_PI_4, 1.0, 1.5, FRAC_PI_2, 2.0, 2.5, 3.0, PI,
    35.0401, 88.72284, 89.41599, 128.0, 4_194_304.0, 8_388_608.0, 16_777_216.0, 2_147_483_648.0,
    // The float nearest to a multiple of pi/2.
    7.729_179e28,
    f32::INFINITY,
];

const SPECIAL_INTEGERS: [i32; 13] = [0, 1, -1, 2, -2, 3, -3, 127, -149, 277, 0x100_0001, i32::MAX, i32::MIN];

fn special_values() -> Vec<f32> {
    let near = SPECIAL.iter().flat_map(|&x| [x.next_down(), x, x.next_up()]);
    near.chain([f32::NAN]).flat_map(|x| [x, -x]).collect()
}

/// Every pair of special values, or with `pairs` false every single one.
pub fn special(focus: Focus, pairs: bool) -> Vec<Arguments> {
    if matches!(focus, Focus::Only(..)) {
        return Vec::new();
    }
    let values = special_values();
    let mut rng = Rng::with_seed(0);
    let mut all = Vec::new();
    for &x in &values {
        let others =
            values.iter().zip(SPECIAL_INTEGERS.iter().cycle()).take(if pairs { usize::MAX } else { 1 });
        all.extend(others.map(|(&y, &n)| Arguments { x, y, z: values[rng.usize(..values.len())], n }));
    }
    all
}

/// `count` arguments: a third stride through all bit patterns, a third have moderate exponents, and a
/// third follow the focus. Each seed gives different ones.
pub fn random(focus: Focus, count: u32, seed: u64) -> Vec<Arguments> {
    let rng = &mut Rng::with_seed(seed);
    let stride = u32::MAX / count.max(1);
    let one = |index: u32| match index % 3 {
        _ if matches!(focus, Focus::Only(..)) => focused(focus, rng),
        0 => Arguments {
            x: f32::from_bits(index * stride + rng.u32(..stride)),
            y: f32::from_bits(rng.u32(..)),
            z: f32::from_bits(rng.u32(..)),
            n: rng.i32(..) >> rng.u32(..32),
        },
        1 => Arguments { x: moderate(rng), y: moderate(rng), z: moderate(rng), n: rng.i32(-20..=20) },
        _ => focused(focus, rng),
    };
    (0..count).map(one).collect()
}

fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    (f64::from(low) + rng.f64() * f64::from(high - low)) as f32
}

/// Of either sign, from 2^-15 to 2^17.
fn moderate(rng: &mut Rng) -> f32 {
    f32::from_bits(rng.u32(..) & 0x807f_ffff | rng.u32(112..144) << 23)
}

fn nudged(rng: &mut Rng, x: f32) -> f32 {
    f32::from_bits(x.to_bits().wrapping_add_signed(rng.i32(-4..=4) << (rng.u32(..3) * 6)))
}

fn focused(focus: Focus, rng: &mut Rng) -> Arguments {
    match focus {
        Focus::Range(low, high) | Focus::Only(low, high) => {
            let [x, y, z] = [(); 3].map(|()| between(rng, low, high));
            Arguments { x, y, z, n: rng.i32(-300..=300) }
        }
        Focus::Multiples(step) => {
            let multiple = f64::from(rng.i32(..) >> rng.u32(13..32)) * step;
            Arguments { x: nudged(rng, multiple as f32), ..Arguments::default() }
        }
        Focus::Powers => {
            let x = between(rng, -4.0, 4.0) * 0.5f32.powi(rng.i32(0..26));
            let x = x.exp2();
            let y = between(rng, -130.0, 130.0) / x.log2();
            if rng.bool() {
                Arguments { x, y, z: 0.0, n: y as i32 }
            } else {
                Arguments { x: -x, y: y.round(), z: 0.0, n: (y as i32) ^ 1 }
            }
        }
        Focus::Cancelling => {
            // Short significands make ties.
            let mask = u32::MAX << (rng.u32(..3) * 6);
            let [x, y] = [(); 2].map(|()| f32::from_bits(moderate(rng).to_bits() & mask));
            let x = x * 2f32.powi(rng.i32(-110..110) * rng.i32(0..2));
            let scale = if rng.bool() { 1.0 } else { 2f32.powi(rng.i32(-70..30)) };
            Arguments { x, y, z: nudged(rng, -x * y * scale), n: 0 }
        }
    }
}
