//! Unrolls and jams work-items: one invocation plays four of them, and one workgroup four groups along x.
//!
//! Where a kernel stores bytes or shorts, the four are neighbours, whose stores then make whole words that need no
//! atomics. Where its groups are so small that a GPU cannot start them fast enough, they come one from each group.
//! Either way their loads are in flight together, and what does not depend on x is computed once.

mod divergence;
mod interleave;

use super::subword;
use webcl_ir::{Binary, Builder, Compare, Function, Input, Inst, Module, Op, Query, Storage, Type, Value};
use webcl_passes::rewrite::{one, reopen, resume};
use webcl_passes::{Prepared, predicate, ssa, tidy};

/// An invocation plays this many work-items.
pub const ITEMS: usize = 4;
/// A kernel of more instructions than this would take long to compile, and gain little.
const MAX_SIZE: usize = 1200;
/// Jamming can double the depth of constructs.
const MAX_DEPTH: usize = 10;
/// A jammed launch has a quarter of the threads, which must still keep a large GPU busy.
const LEAST_ITEMS: u32 = 1 << 17;
/// Starting the groups takes much of a launch's time only if they are this small and this many.
const SMALL_GROUP: u32 = 64;
const MANY_GROUPS: u32 = 1 << 15;

/// Returns how many work-items a launch needs for jamming to pay, if it can at all.
pub fn least_items(prepared: &Prepared) -> Option<u32> {
    let entry = prepared.entry();
    let items = prepared.variant.items();
    let stores_part =
        &mut |inst: &Inst| matches!(inst.op, Op::Store(_)) && entry.components(inst).0.bytes() < 4;
    let least = if entry.body.any(stores_part) {
        LEAST_ITEMS
    } else {
        (items <= SMALL_GROUP).then(|| items * MANY_GROUPS)?
    };
    is_possible(&prepared.module, entry).then_some(least.max(LEAST_ITEMS))
}

/// The work-items must have nothing of their own but registers, and no way to wait for each other.
fn is_possible(module: &Module, entry: &Function) -> bool {
    let prevents = &mut |inst: &Inst| match inst.op {
        Op::Load(access) | Op::Store(access) => {
            let is_shared = access.object().is_some_and(|id| {
                let storage = &module.objects[id].storage;
                matches!(storage, Storage::Buffer { .. } | Storage::Table { .. } | Storage::Argument { .. })
            });
            access.volatile || !is_shared
        }
        op => !(op.is_pure() || op.is_jump() || op.label().is_some() || matches!(op, Op::Call(_))),
    };
    entry.body.size() <= MAX_SIZE && entry.body.depth() <= MAX_DEPTH && !entry.body.any(prevents)
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Neighbours,
    OneOfEachGroup,
}

/// Jams the kernel if that pays, and returns whether it did.
pub fn run(module: &Module, entry: &mut Function, local_size: [u32; 3]) -> bool {
    let ragged = subword::ragged_stores(module, entry).len();
    let has_small_groups = local_size.iter().product::<u32>() <= SMALL_GROUP;
    if ragged == 0 && !has_small_groups || !is_possible(module, entry) {
        return false;
    }
    let mut jammed = entry.clone();
    number_items(
        &mut jammed,
        local_size,
        if ragged > 0 { Choice::Neighbours } else { Choice::OneOfEachGroup },
    );
    predicate::gather_returns(&mut jammed);
    interleave::run(&mut jammed);
    ssa::run(&mut jammed);
    tidy(module, &mut jammed);
    let pays = ragged == 0 || subword::ragged_stores(module, &jammed).len() < ITEMS * ragged;
    if pays {
        *entry = jammed;
    }
    pays
}

/// Gives the kernel a parameter for the work-item's number within its invocation, and derives the ids along x
/// from that. The work-items beyond the dispatch's last group return at once.
fn number_items(entry: &mut Function, [width, height, _]: [u32; 3], choice: Choice) {
    let items = ITEMS as u32;
    let (mut b, insts) = reopen(entry);
    let ask = |b: &mut Builder, query| b.value(Op::Query(query), &[], Type::I32);
    let combine = |b: &mut Builder, outer: Value, size: u32, inner: Value| {
        let start = b.binary_with(Binary::Mul, outer, size);
        b.binary(Binary::Add, start, inner)
    };
    let number = b.parameter(Type::I32);
    let [global, group, local] = if choice == Choice::OneOfEachGroup {
        let [workgroup, local] = [Query::GroupId(0), Query::LocalId(0)].map(|query| ask(&mut b, query));
        let group = combine(&mut b, workgroup, items, number);
        [combine(&mut b, group, width, local), group, local]
    } else {
        let invocation = ask(&mut b, Query::GlobalId(0));
        let global = combine(&mut b, invocation, items, number);
        if width.is_multiple_of(items) {
            // In this form, the four are seen to share their group.
            let [group, within] =
                [Binary::UDiv, Binary::URem].map(|op| b.binary_with(op, invocation, width / items));
            [global, group, combine(&mut b, within, items, number)]
        } else {
            [global, b.binary_with(Binary::UDiv, global, width), b.binary_with(Binary::URem, global, width)]
        }
    };
    let groups = b.value(Op::Input(Input::DispatchWidth), &[], Type::I32);
    let is_spare = b.compare(Compare::ULe, groups, group);
    b.when(is_spare, |b| b.jump(Op::Return, &[]));
    *entry = resume(b, insts, |b, inst, _| match inst.op {
        Op::Query(Query::GlobalId(0)) => one(global),
        Op::Query(Query::LocalId(0)) => one(local),
        Op::Query(Query::GroupId(0)) => one(group),
        Op::Query(Query::GroupCount(0)) => one(groups),
        Op::Query(Query::LocalIndex) => {
            let [y, z] = [1, 2].map(|dimension| ask(b, Query::LocalId(dimension)));
            let row = combine(b, z, height, y);
            one(combine(b, row, width, local))
        }
        _ => None,
    });
}
