//! GPUs divide by multiplying with a reciprocal, which is too small for a float once the divisor passes
//! 2^126. OpenCL's division must work there too, so both operands are then scaled down first.

use crate::rewrite::{one, rewrite};
use webcl_ir::{Binary, Compare, Function, Op, Type, Unary, Value};

pub fn run(function: &mut Function) {
    rewrite(function, |b, inst, args| {
        if inst.op != Op::Binary(Binary::FDiv) || b.type_of(args[0]) != Type::F32 {
            return None;
        }
        let [limit, quarter, whole] = [2f64.powi(126), 0.25, 1.0].map(|value| Value::float(Type::F32, value));
        let size = b.unary(Unary::FAbs, args[1]);
        let is_huge = b.compare(Compare::FLt, limit, size);
        let scale = b.select(is_huge, quarter, whole);
        let [x, y] = [args[0], args[1]].map(|operand| b.binary(Binary::FMul, operand, scale));
        one(b.binary(Binary::FDiv, x, y))
    });
}
