//! Divides varying integers by constants with a multiplication, since vectors have no division. Engines do
//! the same for scalars themselves.

use crate::shapes::{Shape, Shapes};
use webcl_ir::{Binary, Builder, Function, Op, Type, Value};
use webcl_passes::rewrite::{one, rewrite};

pub fn run(function: &mut Function, shapes: &Shapes) {
    use Binary::{SDiv, SRem, UDiv, URem};
    rewrite(function, |b, inst, args| {
        let Op::Binary(op @ (SDiv | SRem | UDiv | URem)) = inst.op else { return None };
        let Value::Const(Type::I32, divisor @ 2..0x8000_0000) = args[1] else { return None };
        if shapes.of(inst.results[0].into()) != Shape::Varying {
            return None;
        }
        let x = args[0];
        let divide = if matches!(op, SDiv | SRem) { signed } else { unsigned };
        let quotient = divide(b, x, divisor);
        if matches!(op, SDiv | UDiv) {
            return one(quotient);
        }
        let taken = b.binary(Binary::Mul, quotient, args[1]);
        one(b.binary(Binary::Sub, x, taken))
    });
}

/// Divides the magnitude, and puts the sign back.
fn signed(b: &mut Builder, x: Value, divisor: u64) -> Value {
    let sign = b.binary_with(Binary::AShr, x, 31u32);
    let flip = |b: &mut Builder, value| {
        let inverted = b.binary(Binary::Xor, value, sign);
        b.binary(Binary::Sub, inverted, sign)
    };
    let magnitude = flip(b, x);
    let quotient = unsigned(b, magnitude, divisor);
    flip(b, quotient)
}

/// Multiplies by 2^(32 + `bits`) / `divisor`, rounded up. That factor has 33 bits, so its top bit becomes an
/// addition of `x`, which is halved first so as not to overflow.
fn unsigned(b: &mut Builder, x: Value, divisor: u64) -> Value {
    let bits = divisor.next_power_of_two().ilog2();
    if divisor.is_power_of_two() {
        return b.binary_with(Binary::LShr, x, bits);
    }
    let factor = (1u64 << (32 + bits)).div_ceil(divisor);
    let high = b.binary_with(Binary::UMulHi, x, factor as u32);
    let rest = b.binary(Binary::Sub, x, high);
    let half = b.binary_with(Binary::LShr, rest, 1u32);
    let sum = b.binary(Binary::Add, half, high);
    b.binary_with(Binary::LShr, sum, bits - 1)
}
