//! Rounds each product before anything is added to it, as `#pragma OPENCL FP_CONTRACT OFF` asks.

use crate::rewrite::{one, rewrite};
use webcl_ir::{Binary, Function, Op, Unary};

pub fn forbid(function: &mut Function) {
    rewrite(function, |b, inst, args| {
        if inst.op != Op::Binary(Binary::FMul) {
            return None;
        }
        let product = b.binary(Binary::FMul, args[0], args[1]);
        one(b.unary(Unary::Pin, product))
    });
}
