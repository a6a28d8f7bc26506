//! Decides which products are fused with sums, so that neither later passes nor a driver do.
//!
//! It runs on each function before any argument is compiled in, so every variant of a kernel rounds alike.

use crate::rewrite::{one, rewrite};
use crate::{Doubles, Floats, Singles};
use cranelift_entity::SecondaryMap;
use webcl_ir::{Binary, Function, Module, Op, Reg, Type, Unary, Value};

/// Describes a product that has a single use.
#[derive(Clone, Copy)]
struct Product {
    factors: [Value; 2],
    is_negated: bool,
}

/// Turns `a * b + c` into a `Mad`. While variables are still in memory, a product reaches a sum directly
/// only within one expression, which is all that C allows to be contracted.
pub fn contract(module: &Module, function: &mut Function, floats: Floats) {
    if module.no_contraction || floats.singles == Singles::Exact {
        return;
    }
    let has_mad = |ty| match ty {
        Type::F64 => floats.doubles != Doubles::Software || module.double_as_float,
        Type::F16 => floats.halves,
        _ => true,
    };
    let mut uses: SecondaryMap<Reg, u32> = SecondaryMap::new();
    function
        .body
        .walk(&mut |inst| inst.args.iter().filter_map(|arg| arg.reg()).for_each(|reg| uses[reg] += 1));
    let mut products: SecondaryMap<Reg, Option<Product>> = SecondaryMap::new();
    rewrite(function, |b, inst, args| {
        let product_at = |at: usize| products[inst.args[at].reg()?];
        let product = match inst.op {
            Op::Binary(Binary::FMul) => Product { factors: [args[0], args[1]], is_negated: false },
            Op::Unary(Unary::FNeg) => {
                let inner = product_at(0)?;
                Product { is_negated: !inner.is_negated, ..inner }
            }
            Op::Binary(sum @ (Binary::FAdd | Binary::FSub)) => {
                // Of two products, the left one is fused, as in clang.
                let (side, product) = (0..2).find_map(|side| Some((side, product_at(side)?)))?;
                let subtracts = sum == Binary::FSub;
                let mut negate_if =
                    |negates, value| if negates { b.unary(Unary::FNeg, value) } else { value };
                let factor = negate_if(product.is_negated != (subtracts && side == 1), product.factors[0]);
                let addend = negate_if(subtracts && side == 0, args[1 - side]);
                return one(b.value(Op::Mad, &[factor, product.factors[1], addend], b.type_of(addend)));
            }
            _ => return None,
        };
        let result = inst.results[0];
        products[result] = (uses[result] == 1 && has_mad(b.type_of(args[0]))).then_some(product);
        None
    });
}

/// Spells out how each `Mad` rounds where that is known, so that folding gives what the device would.
pub fn resolve(function: &mut Function, floats: Floats) {
    if !function.body.any(&mut |inst| inst.op == Op::Mad) {
        return;
    }
    rewrite(function, |b, inst, args| {
        if inst.op != Op::Mad {
            return None;
        }
        match (floats.singles, b.type_of(args[0])) {
            (Singles::Exact, _) => {
                let product = b.binary(Binary::FMul, args[0], args[1]);
                one(b.binary(Binary::FAdd, product, args[2]))
            }
            (Singles::Fused | Singles::ExactFused, ty @ Type::F32) | (_, ty @ Type::F64) => {
                one(b.value(Op::Fma, args, ty))
            }
            _ => None,
        }
    });
}
