//! Chooses the device's own approximate division and square root where correct rounding is not owed: for
//! divisions in the library, whose error bounds allow for them, and for all under relaxed maths.

use crate::rewrite::{one, rewrite};
use webcl_ir::{Binary, Function, Op, Type, Unary, Value};

pub fn approximate(function: &mut Function, relaxed: bool) {
    if !(function.builtin || relaxed) || !function.body.any(&mut |inst| inst.op.is_division_or_root()) {
        return;
    }
    rewrite(function, |b, inst, args| match inst.op {
        op if !op.is_division_or_root() || b.type_of(args[0]) != Type::F32 => None,
        Op::Binary(_) => one(match inverse(args[1]) {
            Some(inverse) => b.binary(Binary::FMul, args[0], inverse),
            None => b.binary(Binary::NativeDiv, args[0], args[1]),
        }),
        _ if relaxed => one(b.unary(Unary::NativeSqrt, args[0])),
        _ => None,
    });
}

/// Returns the rounded inverse of a constant, if it is a normal number.
fn inverse(divisor: Value) -> Option<Value> {
    Some(Value::float(Type::F32, 1.0 / divisor.as_float()?)).filter(|inverse| inverse.is_normal_float())
}
