//! Computes with halves in float, which has so many more digits that rounding twice does no harm. Each result
//! is rounded while it is still a float, so a chain of operations converts only at its ends.

use cranelift_entity::SecondaryMap;
use webcl_ir::{Binary, Builder, Compare, Convert, Function, Op, Reg, Type, Unary, Value};
use webcl_passes::rewrite::{one, rewrite};

const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0xff << 23;
/// A float has so many more bits of fraction than a half.
const EXTRA_BITS: u32 = 13;
/// This is the difference between the biases of the two exponents, in a float's place.
const REBIAS: u32 = (127 - 15) << 23;
/// These are the bits of the least normal half, and of the first power of two past the greatest, as floats.
const LEAST_NORMAL: u32 = REBIAS + (1 << 23);
const OVERFLOW: u32 = REBIAS + (31 << 23);
/// This lies midway between the greatest half and that power.
const ROUNDS_TO_INFINITY: f64 = 65_520.0;

pub fn run(function: &mut Function) {
    let mut floats: SecondaryMap<Reg, Option<Value>> = SecondaryMap::new();
    rewrite(function, |b, inst, args| {
        if inst.op == Op::Unary(Unary::NarrowToHalf) {
            let rounded = round(b, args[0]);
            return one(narrow(b, rounded));
        }
        if !b.function.computes_with(inst, Type::F16) {
            return None;
        }
        let mut operands = [Value::FALSE; 3];
        for (at, &arg) in args.iter().enumerate() {
            operands[at] = inst.args[at].reg().and_then(|reg| floats[reg]).unwrap_or_else(|| widen(b, arg));
        }
        let rounded = |b: &mut Builder, op, x, y| {
            let result = b.binary(op, x, y);
            round(b, result)
        };
        let float = match inst.op {
            Op::Convert(Convert::FResize) => return one(operands[0]),
            Op::Compare(test) => return one(b.compare(test, operands[0], operands[1])),
            Op::Unary(op @ (Unary::FNeg | Unary::FAbs)) => b.unary(op, operands[0]),
            Op::Binary(op @ (Binary::FMin | Binary::FMax)) => b.binary(op, operands[0], operands[1]),
            Op::Binary(op) => rounded(b, op, operands[0], operands[1]),
            Op::Mad => {
                let product = rounded(b, Binary::FMul, operands[0], operands[1]);
                rounded(b, Binary::FAdd, product, operands[2])
            }
            op => unreachable!("the library computes {op:?} of halves"),
        };
        floats[inst.results[0]] = Some(float);
        let bits = narrow(b, float);
        let short = b.resize(bits, Type::I16, false);
        one(b.bitcast(short, Type::F16))
    });
}

fn float(bits: u32) -> Value {
    Value::of(Type::F32, bits.into())
}

/// Applies a float operation to the bits of its operands, and gives the bits of its result.
fn as_floats(b: &mut Builder, op: Binary, x: Value, y: Value) -> Value {
    let x = b.bitcast(x, Type::F32);
    let y = b.bitcast(y, Type::F32);
    let result = b.binary(op, x, y);
    b.bitcast(result, Type::I32)
}

/// Takes care that no subnormal float arises, since processors are slow with those.
fn widen(b: &mut Builder, half: Value) -> Value {
    let short = b.bitcast(half, Type::I16);
    let bits = b.resize(short, Type::I32, false);
    let raised = b.binary_with(Binary::Shl, bits, 16u32);
    let sign = b.binary_with(Binary::And, raised, SIGN);
    let magnitude = b.binary(Binary::Xor, raised, sign);
    let placed = b.binary_with(Binary::LShr, magnitude, 16 - EXTRA_BITS);
    let normal = b.binary_with(Binary::Add, placed, REBIAS);
    let special = b.binary_with(Binary::Or, placed, EXPONENT);
    let with_one = b.binary_with(Binary::Or, placed, LEAST_NORMAL);
    let subnormal = as_floats(b, Binary::FSub, with_one, float(LEAST_NORMAL));
    let result = by_size(b, normal, [subnormal, normal, special]);
    let signed = b.binary(Binary::Or, result, sign);
    b.bitcast(signed, Type::F32)
}

/// Chooses by whether the bits of a positive float lie below the normal halves, among them, or above.
fn by_size(b: &mut Builder, magnitude: Value, [subnormal, normal, special]: [Value; 3]) -> Value {
    let is_subnormal = b.compare(Compare::SLt, magnitude, Value::u32(LEAST_NORMAL));
    let is_finite = b.compare(Compare::SLt, magnitude, Value::u32(OVERFLOW));
    let large = b.select(is_finite, normal, special);
    b.select(is_subnormal, subnormal, large)
}

/// Rounds a float to the nearest half, by adding a number whose last place is the half's and taking it away.
fn round(b: &mut Builder, x: Value) -> Value {
    let bits = b.bitcast(x, Type::I32);
    let power = b.binary_with(Binary::And, bits, EXPONENT);
    let raised = b.binary_with(Binary::UMax, power, LEAST_NORMAL);
    // With a fraction of one half, the sum keeps this exponent whatever the sign of `x`.
    let large = b.binary_with(Binary::Add, raised, EXTRA_BITS << 23 | 1 << 22);
    let sum = as_floats(b, Binary::FAdd, bits, large);
    let rounded = as_floats(b, Binary::FSub, sum, large);
    let magnitude = b.binary_with(Binary::And, bits, !SIGN);
    let size = b.bitcast(magnitude, Type::F32);
    let overflows = b.compare(Compare::FLe, Value::float(Type::F32, ROUNDS_TO_INFINITY), size);
    let limited = b.select(overflows, Value::u32(EXPONENT), rounded);
    let sign = b.binary_with(Binary::And, bits, SIGN);
    let signed = b.binary(Binary::Or, limited, sign);
    b.bitcast(signed, Type::F32)
}

/// Returns the bits of the half that equals `x`, as an `I32`.
fn narrow(b: &mut Builder, x: Value) -> Value {
    let bits = b.bitcast(x, Type::I32);
    let magnitude = b.binary_with(Binary::And, bits, !SIGN);
    let normal = b.binary_with(Binary::Sub, magnitude, REBIAS);
    let special = b.binary_with(Binary::Sub, normal, REBIAS);
    let with_one = as_floats(b, Binary::FAdd, magnitude, float(LEAST_NORMAL));
    let subnormal = b.binary_with(Binary::Sub, with_one, LEAST_NORMAL);
    let placed = by_size(b, magnitude, [subnormal, normal, special]);
    let raised = b.binary_with(Binary::Shl, placed, 16 - EXTRA_BITS);
    let sign = b.binary_with(Binary::And, bits, SIGN);
    let signed = b.binary(Binary::Or, raised, sign);
    b.binary_with(Binary::LShr, signed, 16u32)
}
