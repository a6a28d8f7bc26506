//! Chooses the device's own approximate reciprocal and square root where correct rounding is not owed: for
//! divisions in the library, whose error bounds allow for them, and for all under relaxed maths.

use crate::rewrite::{one, rewrite};
use webcl_ir::{Binary, Function, Op, Type, Unary, Value};

pub fn approximate(function: &mut Function, relaxed: bool) {
    if !(function.builtin || relaxed) || !function.body.any(&mut |inst| inst.op.is_division_or_root()) {
        return;
    }
    rewrite(function, |b, inst, args| match inst.op {
        op if !op.is_division_or_root() || b.type_of(args[0]) != Type::F32 => None,
        Op::Binary(_) => {
            let inverse = constant_inverse(args[1]).unwrap_or_else(|| b.unary(Unary::Recip, args[1]));
            one(if args[0].as_float() == Some(1.0) {
                inverse
            } else {
                b.binary(Binary::FMul, args[0], inverse)
            })
        }
        _ if relaxed => one(b.unary(Unary::NativeSqrt, args[0])),
        _ => None,
    });
}

/// Returns the rounded inverse of a constant, if it is a normal number.
fn constant_inverse(divisor: Value) -> Option<Value> {
    Some(Value::float(Type::F32, 1.0 / divisor.as_float()?)).filter(|inverse| inverse.is_normal_float())
}
