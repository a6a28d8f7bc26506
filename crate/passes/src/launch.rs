//! Compiles in what the variant knows of the launch. The queries that remain are those that one
//! dispatch answers: ids within it and its number of groups.

use crate::rewrite::{one, rewrite};
use crate::{Passed, Variant};
use webcl_ir::{Binary, Builder, Function, ImageField, Input, Module, Op, Query, Storage, Type, Value};

pub fn answer_queries(function: &mut Function, variant: &Variant, fused_mad: bool) {
    if function.body.any(&mut |inst| matches!(inst.op, Op::Query(_))) {
        rewrite(function, |b, inst, _| match inst.op {
            Op::Query(query) => one(answer(b, query, variant, fused_mad)),
            _ => None,
        });
    }
}

fn answer(b: &mut Builder, query: Query, variant: &Variant, fused_mad: bool) -> Value {
    let size = |dimension: u8| variant.local_size[usize::from(dimension)];
    let ask = |b: &mut Builder, query| b.value(Op::Query(query), &[], Type::I32);
    let input = |b: &mut Builder, input| b.value(Op::Input(input), &[], Type::I32);
    match query {
        Query::FusedMad => Value::bool(fused_mad),
        Query::WorkDim => input(b, Input::WorkDim),
        Query::LocalSize(d) => Value::u32(size(d)),
        Query::LocalId(d) if size(d) == 1 => Value::u32(0),
        Query::GlobalSize(d) => {
            let groups = answer(b, Query::GroupCount(d), variant, fused_mad);
            b.binary_with(Binary::Mul, groups, size(d))
        }
        Query::GlobalOffset(d) if variant.sliced => input(b, Input::GlobalOffset(d)),
        Query::GlobalOffset(_) => Value::u32(0),
        Query::GroupCount(d) if variant.sliced => input(b, Input::GroupCount(d)),
        Query::GroupId(d) if variant.sliced => {
            let (id, first) = (ask(b, query), input(b, Input::FirstGroup(d)));
            b.binary(Binary::Add, id, first)
        }
        Query::GlobalId(d) if variant.sliced => {
            let (first, offset) = (input(b, Input::FirstGroup(d)), input(b, Input::GlobalOffset(d)));
            let skipped = b.binary_with(Binary::Mul, first, size(d));
            let (id, start) = (ask(b, query), b.binary(Binary::Add, skipped, offset));
            b.binary(Binary::Add, id, start)
        }
        _ => ask(b, query),
    }
}

/// Replaces questions about image formats with constants, so that the library's code for every other
/// format folds away.
pub fn answer_formats(module: &Module, function: &mut Function, variant: &Variant) {
    if !variant.args.iter().any(|passed| matches!(passed, Passed::Image { format: Some(_), .. })) {
        return;
    }
    rewrite(function, |_, inst, args| {
        let (Op::ImageInfo(field), &[Value::Address { object, .. }]) = (inst.op, args) else { return None };
        let Storage::Buffer { arg, .. } = module.objects[object].storage else { return None };
        let Passed::Image { format: Some((order, ty)), .. } = variant.args[arg as usize] else { return None };
        match field {
            ImageField::ChannelOrder => one(Value::u32(order)),
            ImageField::ChannelType => one(Value::u32(ty)),
            _ => None,
        }
    });
}
