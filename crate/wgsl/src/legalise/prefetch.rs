//! Starts loads before the calls that precede them. A driver does not move a load past a branch, and the routines
//! for division and the maths functions each have one for rare operands. Without this, each load waits alone.

use rustc_hash::FxHashSet;
use webcl_ir::{Block, Function, Inst, Module, Op, Reg, Space};
use webcl_passes::uniformity::is_barrier;
use webcl_passes::usage::{self, Memory};

/// A call lets past loads of about this many components, each of which then holds a register for longer.
const COMPONENTS: usize = 12;
/// It looks at this many of the instructions that follow it.
const WINDOW: usize = 160;

pub fn run(module: &Module, function: &mut Function) {
    let written = usage::written(module, function);
    let is_movable_load = |inst: &Inst| match (inst.op, inst.op.access().and_then(|access| access.object())) {
        (Op::Load(access), Some(id)) => {
            !access.volatile
                && matches!(module.objects[id].space, Space::Global | Space::Constant)
                && !written.contains(&Memory::of(module, id))
        }
        _ => false,
    };
    block(&mut function.body, &is_movable_load);
}

fn block(outer: &mut Block, is_movable_load: &impl Fn(&Inst) -> bool) {
    let insts = &mut outer.insts;
    insts.iter_mut().flat_map(|inst| &mut inst.blocks).for_each(|inner| block(inner, is_movable_load));
    let mut at = 0;
    while at < insts.len() {
        if let Op::Call(_) = insts[at].op {
            let end = insts.len().min(at + WINDOW);
            at += advance(&mut insts[at..end], is_movable_load);
        } else {
            at += 1;
        }
    }
}

/// Moves loads, with what their addresses need, before the call that `window` starts with. Returns how many
/// instructions lead up to where the last of them was, and at least one.
fn advance(window: &mut [Inst], is_movable_load: &impl Fn(&Inst) -> bool) -> usize {
    let regs = |inst: &Inst| inst.args.iter().filter_map(|arg| arg.reg()).collect::<Vec<_>>();
    let mut late: FxHashSet<Reg> = FxHashSet::default();
    let mut wanted: FxHashSet<Reg> = FxHashSet::default();
    let mut length = 1;
    for (at, inst) in window.iter().enumerate() {
        // A guard may have been proved by the condition of an exit.
        if wanted.len() >= COMPONENTS || is_barrier(inst) || !inst.blocks.is_empty() && usage::escapes(inst) {
            break;
        }
        let is_ready = !regs(inst).iter().any(|reg| late.contains(reg));
        if is_ready && is_movable_load(inst) {
            wanted.extend(&inst.results);
            length = at + 1;
        }
        if !is_ready || !inst.op.is_pure() {
            late.extend(&inst.results);
        }
    }
    let is_wanted =
        |inst: &Inst, wanted: &FxHashSet<Reg>| inst.results.iter().any(|reg| wanted.contains(reg));
    for inst in window[..length].iter().rev() {
        if is_wanted(inst, &wanted) {
            wanted.extend(regs(inst));
        }
    }
    webcl_ir::order::sort_by_number(&mut window[..length], |inst| (!is_wanted(inst, &wanted)).into());
    length
}
