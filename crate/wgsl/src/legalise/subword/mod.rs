//! Turns runs of neighbouring accesses to bytes and shorts into accesses to words.
//!
//! WGSL has nothing smaller than a word, so a lone byte costs a whole load, or two atomics to store. A run costs
//! one access for each of its words, and atomics only for those that it covers in part. Its alignment and its
//! members' guards need not be known until run time.

mod lower;
mod quads;
mod runs;

use runs::Run;
use rustc_hash::FxHashMap;
use webcl_ir::{Function, Inst, Module, ObjectId, Op, Space, Values};
use webcl_passes::rewrite::rewrite;
use webcl_passes::tidy;
use webcl_passes::usage::Memory;

const WORD: u32 = 4;

/// With the size of a sub-group, [`quads`] may shuffle within that. Returns whether anything does.
pub fn run(module: &Module, function: &mut Function, sub_group_size: Option<u32>) -> bool {
    let mut runs: Vec<(Run, Option<u32>)> = Vec::new();
    for run in runs::find(module, function) {
        let size = sub_group_size.filter(|_| run.suits_quads() && is_alone(module, function, &run));
        if run.is_gain() || size.is_some() {
            runs.push((run, size));
        }
    }
    if runs.is_empty() {
        return false;
    }
    let mut members = FxHashMap::default();
    for (number, (run, _)) in runs.iter().enumerate() {
        members.extend(run.members.iter().enumerate().map(|(at, member)| (member.position, (number, at))));
    }
    let mut lowerings: Vec<_> = runs.iter().map(|(run, size)| lower::Lowering::new(run, *size)).collect();
    let mut position = 0;
    rewrite(function, |b, inst, args| {
        position += 1;
        let &(number, at) = members.get(&position)?;
        Some(match inst.op {
            Op::Load(_) => lowerings[number].load(b, module, at, inst, args),
            _ => {
                lowerings[number].store(b, at, inst, args);
                Values::new()
            }
        })
    });
    tidy(module, function);
    runs.iter().any(|(_, size)| size.is_some())
}

/// Returns whether the run's members are the only accesses to their buffer. Nothing would order another with the
/// stores that a neighbour makes for this work-item.
fn is_alone(module: &Module, function: &Function, run: &Run) -> bool {
    let memory = Memory::of(module, run.object);
    let mut accesses = 0;
    let is_another = &mut |inst: &Inst| {
        let object = inst.op.access().and_then(|access| access.object());
        accesses += usize::from(object.is_some_and(|id| Memory::of(module, id) == memory));
        accesses > run.members.len()
    };
    module.objects[run.object].space == Space::Global && !function.body.any(is_another)
}

/// Returns the object of each run of stores that ends inside a word, and so needs atomics however it is aligned.
pub fn ragged_stores(module: &Module, function: &Function) -> Vec<ObjectId> {
    let runs = runs::find(module, function).into_iter();
    runs.filter(|run| run.stores && !run.fills_words()).map(|run| run.object).collect()
}
