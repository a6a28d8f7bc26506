//! Compares each operation on doubles with the host's, bit for bit. Any NaN stands for any other.

use crate::sample::{self, Focus};
use crate::{Precision, Result, kernel};
use fastrand::Rng;
use webcl_runtime::{Device, Kernel};

/// OpenCL C over the doubles `x`, `y` and `z` the bits `n` of `x` and the floats `a` and `b`, and what the host makes of it.
pub struct Operation {
    pub call: &'static str,
    host: fn([f64; 3]) -> f64,
}

const fn operation(call: &'static str, host: fn([f64; 3]) -> f64) -> Operation {
    Operation { call, host }
}

pub const ARITHMETIC: &[Operation] = &[
    operation("x + y", |[x, y, _]| x + y),
    operation("x - y", |[x, y, _]| x - y),
    operation("x * y", |[x, y, _]| x * y),
    operation("x / y", |[x, y, _]| x / y),
    operation("sqrt(x)", |[x, ..]| x.sqrt()),
    operation("-0.25 * x", |[x, ..]| -0.25 * x),
    operation("z - x + y", |[x, y, z]| z - x + y),
    operation("sqrt(fabs(x * y)) / z", |[x, y, z]| (x * y).abs().sqrt() / z),
    operation("fma(x, y, z)", |[x, y, z]| x.mul_add(y, z)),
];

/// A device may flush a subnormal float, so those are left out.
pub const OTHERS: &[Operation] = &[
    operation("(x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (x != y)", |[x, y, _]| {
        (u8::from(x < y) + 2 * u8::from(x <= y) + 4 * u8::from(x == y) + 8 * u8::from(x != y)).into()
    }),
    operation("fabs(x) < FLT_MIN ? 0 : (float)x", |[x, ..]| {
        if x.abs() < f32::MIN_POSITIVE.into() { 0.0 } else { (x as f32).into() }
    }),
    operation("(n & 0x7f800000) == 0 ? 0 : as_float((uint)n)", |[x, ..]| {
        if x.to_bits() & 0x7f80_0000 == 0 { 0.0 } else { f32::from_bits(x.to_bits() as u32).into() }
    }),
    operation("(float)((double)a - b)", |[x, y, _]| (moderate(x) - moderate(y)) as f32 as f64),
    operation("(float)(a / (double)b)", |[x, y, _]| (moderate(x) / moderate(y)) as f32 as f64),
    operation("(float)((double)a * 0.1)", |[x, ..]| (moderate(x) * 0.1) as f32 as f64),
    operation("(float)((double)a * b * 3)", |[x, y, _]| (moderate(x) * moderate(y) * 3.0) as f32 as f64),
    operation("(half)x", |[x, ..]| Precision::Half.round(x)),
    operation("(int)n", |[x, ..]| (x.to_bits() as i32).into()),
    operation("(uint)n", |[x, ..]| (x.to_bits() as u32).into()),
    operation("(char)n", |[x, ..]| (x.to_bits() as i8).into()),
    operation("(long)n >> as_ulong(y)", |[x, y, _]| (x.to_bits() as i64 >> (y.to_bits() & 63)) as f64),
    operation("n", |[x, ..]| x.to_bits() as f64),
    operation("convert_short_sat(x)", |[x, ..]| (x as i16).into()),
    operation("convert_int_sat(x)", |[x, ..]| (x as i32).into()),
    operation("convert_uint_sat_rte(x)", |[x, ..]| (x.round_ties_even() as u32).into()),
    operation("convert_long_sat_rtn(x)", |[x, ..]| x.floor() as i64 as f64),
    operation("convert_ulong_sat_rtp(x)", |[x, ..]| x.ceil() as u64 as f64),
];

/// Gives the kernel's `a` for its `x`, and its `b` for its `y`: a float from 1/8 to 32.
fn moderate(x: f64) -> f64 {
    f32::from_bits((x.to_bits() as u32 & 0x3ff_ffff) + 0x3e00_0000).into()
}

/// One kernel that does each of some operations.
pub struct OperationTest {
    operations: &'static [Operation],
    kernel: Kernel,
}

/// Each entry says how many of an operation's results were wrong, and describes the first.
pub type Mismatches = Vec<(u64, String)>;

impl OperationTest {
    pub fn new(operations: &'static [Operation]) -> Result<OperationTest> {
        let calls: Vec<_> = operations.iter().map(|operation| operation.call).collect();
        let declarations =
            "double x = as_double(in.x), y = as_double(in.y), z = as_double(in.z); ulong n = in.x;
             float a = as_float(((uint)n & 0x3ffffff) + 0x3e000000), b = as_float(((uint)in.y & 0x3ffffff) + 0x3e000000);";
        Ok(OperationTest { operations, kernel: kernel::build(Precision::Double, declarations, &calls)? })
    }

    /// Each seed gives different operands.
    pub fn run(&mut self, device: &Device, count: u32, seed: u64) -> Result<Mismatches> {
        let operands = operands(count, seed);
        let inputs = operands.iter().map(|&[x, y, z]| [x, y, z, 0.0].map(f64::to_bits));
        let width = self.operations.len();
        let results = kernel::run(device, &mut self.kernel, Precision::Double, inputs, width)?;
        let mut mismatches = vec![(0, String::new()); width];
        for (&given, results) in operands.iter().zip(results.chunks(width)) {
            for ((operation, &got), (wrong, first)) in
                self.operations.iter().zip(results).zip(&mut mismatches)
            {
                let expected = (operation.host)(given);
                if got.to_bits() != expected.to_bits() && !(got.is_nan() && expected.is_nan()) {
                    *wrong += 1;
                    if *wrong == 1 {
                        *first = format!("{got:?} for {expected:?} at {given:?}");
                    }
                }
            }
        }
        Ok(mismatches)
    }
}

/// A quarter are the sweep's for `fma`. The rest have significands of long runs, which make carries and
/// ties, with exponents that make sums cancel and results underflow or overflow.
fn operands(count: u32, seed: u64) -> Vec<[f64; 3]> {
    let rng = &mut Rng::with_seed(!seed);
    let special = sample::special_values(Precision::Double);
    let usual = sample::random(Precision::Double, Focus::Cancelling, count / 4, seed);
    let mut all: Vec<_> = usual.iter().map(|given| [given.x, given.y, given.z]).collect();
    all.resize_with(count as usize, || {
        let field =
            [rng.i32(0..2047), rng.i32(990..1090), rng.i32(0..60), rng.i32(1990..2047)][rng.usize(..4)];
        let result = [0, 1023, 2046][rng.usize(..3)];
        let other = [field, result + 1023 - field, field + 1023 - result][rng.usize(..3)];
        let [x, y, z] = [field, other, field + other - 1023].map(|field| runs(rng, field));
        let nudge = |rng: &mut Rng, x: f64| Precision::Double.step(x, rng.i64(-2..=2));
        match rng.u32(..8) {
            0 => [x, y, z].map(|own| if rng.bool() { own } else { special[rng.usize(..special.len())] }),
            1 => [x, nudge(rng, -x), z],
            2 => [x, y, nudge(rng, -x * y)],
            // Quotients and roots that are nearly exact, or nearly halfway.
            3 => [nudge(rng, x * y), y, z],
            4 => [nudge(rng, y * y.next_up()), x, z],
            _ => [x, y, z],
        }
    });
    all
}

/// Makes a double with long runs of equal bits, whose exponent field is near the one given.
fn runs(rng: &mut Rng, field: i32) -> f64 {
    let mut fraction = [0, u64::MAX, rng.u64(..)][rng.usize(..3)];
    (0..rng.u32(..4)).for_each(|_| fraction ^= u64::MAX << rng.u32(..53));
    let field = (field + (rng.i32(-64..64) >> rng.u32(..7))).clamp(0, 2046) as u64;
    f64::from_bits(u64::from(rng.bool()) << 63 | field << 52 | fraction << 12 >> 12)
}
