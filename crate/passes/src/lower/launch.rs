//! Compiles in what the variant knows of the launch.

use crate::rewrite::{one, rewrite};
use crate::{Passed, Variant};
use webcl_ir::{Binary, Builder, Function, ImageField, Input, Module, Op, Query, Storage, Type, Value};

fn ask(b: &mut Builder, query: Query) -> Value {
    b.value(Op::Query(query), &[], Type::I32)
}

pub fn input(b: &mut Builder, input: Input) -> Value {
    b.value(Op::Input(input), &[], Type::I32)
}

/// Answers the queries that the variant decides. Those that remain ask for ids and numbers of groups, in
/// the whole launch.
pub fn answer_queries(function: &mut Function, variant: &Variant, sub_group_size: u32, fused_mad: bool) {
    if !function.body.any(&mut |inst| matches!(inst.op, Op::Query(_))) {
        return;
    }
    let size = |dimension: u8| variant.local_size[usize::from(dimension)];
    rewrite(function, |b, inst, _| {
        let Op::Query(query) = inst.op else { return None };
        one(match query {
            Query::FusedMad => Value::bool(fused_mad),
            Query::SubGroupSize => Value::u32(sub_group_size),
            Query::WorkDim => input(b, Input::WorkDim),
            Query::LocalSize(d) => Value::u32(size(d)),
            Query::LocalId(d) if size(d) == 1 => Value::u32(0),
            Query::GlobalSize(d) => {
                let groups = ask(b, Query::GroupCount(d));
                b.binary_with(Binary::Mul, groups, size(d))
            }
            Query::GlobalOffset(d) if variant.sliced => input(b, Input::GlobalOffset(d)),
            Query::GlobalOffset(_) => Value::u32(0),
            _ => return None,
        })
    });
}

/// Adapts a kernel to a launch that is split into several dispatches. The queries that remain are about one
/// dispatch.
pub fn slice(entry: &mut Function, variant: &Variant) {
    rewrite(entry, |b, inst, _| {
        let Op::Query(query) = inst.op else { return None };
        let start = match query {
            Query::GroupCount(d) => return one(input(b, Input::GroupCount(d))),
            Query::GroupId(d) => input(b, Input::FirstGroup(d)),
            Query::GlobalId(d) => {
                let first = input(b, Input::FirstGroup(d));
                let skipped = b.binary_with(Binary::Mul, first, variant.local_size[usize::from(d)]);
                let offset = if variant.sliced { input(b, Input::GlobalOffset(d)) } else { Value::u32(0) };
                b.binary(Binary::Add, skipped, offset)
            }
            _ => return None,
        };
        let id = ask(b, query);
        one(b.binary(Binary::Add, id, start))
    });
}

/// Replaces questions about image formats with constants, so that the library's code for every other
/// format folds away.
pub fn answer_formats(module: &Module, function: &mut Function, variant: &Variant) {
    if !variant.args.iter().any(|passed| matches!(passed, Passed::Image { format: Some(_), .. })) {
        return;
    }
    rewrite(function, |_, inst, args| {
        let Op::ImageInfo(field) = inst.op else { return None };
        let Value::Address { object, .. } = args[0] else { return None };
        let Storage::Buffer { arg, .. } = module.objects[object].storage else { return None };
        let Passed::Image { format: Some((order, ty)), .. } = variant.args[arg as usize] else { return None };
        match field {
            ImageField::ChannelOrder => one(Value::u32(order)),
            ImageField::ChannelType => one(Value::u32(ty)),
            _ => None,
        }
    });
}
