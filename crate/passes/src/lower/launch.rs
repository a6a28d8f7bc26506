//! Compiles in what the variant knows of the launch.

use crate::analysis::usage;
use crate::rewrite::{one, reopen, resume, rewrite};
use crate::{Floats, Variant};
use webcl_ir::{Binary, Builder, Compare, Function, Input, Inst, Op, Query, Type, Value};

fn ask(b: &mut Builder, query: Query) -> Value {
    b.value(Op::Query(query), &[], Type::I32)
}

pub fn input(b: &mut Builder, input: Input) -> Value {
    b.value(Op::Input(input), &[], Type::I32)
}

/// Answers the queries that the variant decides. Those that remain ask for ids and numbers of groups, in
/// the whole launch.
pub fn answer_queries(function: &mut Function, variant: &Variant, sub_group_size: u32, floats: Floats) {
    if !function.body.any(&mut |inst| matches!(inst.op, Op::Query(_))) {
        return;
    }
    let size = |dimension: u8| variant.local_size[usize::from(dimension)];
    rewrite(function, |b, inst, _| {
        let Op::Query(query) = inst.op else { return None };
        one(match query {
            Query::FusedMad => Value::bool(floats.singles.fuses()),
            Query::WidensHalves => Value::bool(floats.widens_halves),
            Query::NarrowsHalves => Value::bool(floats.narrows_halves),
            Query::SubGroupSize => Value::u32(sub_group_size),
            Query::WorkDim => input(b, Input::WorkDim),
            Query::LocalSize(d) if variant.uneven => own_group_size(b, variant, d),
            Query::LocalSize(d) | Query::EnqueuedLocalSize(d) => Value::u32(size(d)),
            Query::GlobalSize(d) if variant.uneven => input(b, Input::GlobalSize(d)),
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

/// Returns the global id of the group's first work-item, without the launch's offset.
fn group_start(b: &mut Builder, variant: &Variant, dimension: u8) -> Value {
    let group = ask(b, Query::GroupId(dimension));
    b.binary_with(Binary::Mul, group, variant.local_size[usize::from(dimension)])
}

fn own_group_size(b: &mut Builder, variant: &Variant, dimension: u8) -> Value {
    let enqueued = variant.local_size[usize::from(dimension)];
    if enqueued == 1 {
        return Value::u32(1);
    }
    let all = input(b, Input::GlobalSize(dimension));
    let start = group_start(b, variant, dimension);
    let rest = b.binary(Binary::Sub, all, start);
    b.binary_with(Binary::UMin, rest, enqueued)
}

/// Adapts a kernel to a launch whose last groups are smaller. Every group runs at its full size, and the work-items
/// that do not exist return at once.
pub fn shrink_last_groups(entry: &mut Function, variant: &Variant, is_sanitized: bool) {
    let mut needs_indices =
        |inst: &Inst| inst.op == Op::Query(Query::LocalIndex) || usage::is_between_items(inst);
    if is_sanitized || entry.body.any(&mut needs_indices) {
        return renumber_items(entry, variant);
    }
    let (mut b, insts) = reopen(entry);
    for dimension in (0..3).filter(|&dimension| variant.local_size[usize::from(dimension)] > 1) {
        let size = own_group_size(&mut b, variant, dimension);
        let id = ask(&mut b, Query::LocalId(dimension));
        let is_spare = b.compare(Compare::ULe, size, id);
        b.when(is_spare, |b| b.jump(Op::Return, &[]));
    }
    *entry = resume(b, insts, |_, _, _| None);
}

/// Gives the work-items that exist the first local indices, as sub-groups and the race check expect.
fn renumber_items(entry: &mut Function, variant: &Variant) {
    let (mut b, insts) = reopen(entry);
    let mut rest = ask(&mut b, Query::LocalIndex);
    let ids = [0, 1, 2].map(|dimension| {
        let size = own_group_size(&mut b, variant, dimension);
        let local = b.binary(Binary::URem, rest, size);
        rest = b.binary(Binary::UDiv, rest, size);
        // This changes no id, and lets `ranges` prove guards as it does in other variants.
        let local = b.binary_with(Binary::UMin, local, variant.local_size[usize::from(dimension)] - 1);
        let start = group_start(&mut b, variant, dimension);
        let offset = input(&mut b, Input::GlobalOffset(dimension));
        let first = b.binary(Binary::Add, start, offset);
        (local, b.binary(Binary::Add, first, local))
    });
    let is_spare = b.compare(Compare::Ne, rest, Value::u32(0));
    b.when(is_spare, |b| b.jump(Op::Return, &[]));
    *entry = resume(b, insts, |_, inst, _| match inst.op {
        Op::Query(Query::LocalId(dimension)) => one(ids[usize::from(dimension)].0),
        Op::Query(Query::GlobalId(dimension)) => one(ids[usize::from(dimension)].1),
        _ => None,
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
