//! Moves invariant loads, calls, addresses of stores and loop bounds out of loops, with whatever they are
//! computed from. A later compiler can move arithmetic itself, but cannot know which buffers are separate, and
//! leaves code that has branches where it is.
//!
//! The pass runs before any guard is removed, so a load that now runs where it did not is still safe.

use crate::analysis::usage::{self, Memory};
use rustc_hash::FxHashSet;
use webcl_ir::{Block, Function, Inst, Module, Op, Reg};

pub fn run(module: &Module, function: &mut Function) {
    let written = usage::written(module, function);
    let is_movable = |inst: &Inst| match inst.op {
        Op::Load(access) => {
            !access.volatile && access.object().is_some_and(|id| !written.contains(&Memory::of(module, id)))
        }
        op => op.is_pure() || matches!(op, Op::Call(_)),
    };
    block(&mut function.body, &is_movable);
}

fn block(outer: &mut Block, is_movable: &impl Fn(&Inst) -> bool) {
    for mut inst in std::mem::take(&mut outer.insts) {
        inst.blocks.iter_mut().for_each(|inner| block(inner, is_movable));
        if let Op::Loop(..) = inst.op {
            outer.insts.extend(take_invariants(&mut inst.blocks[0], is_movable));
        }
        outer.insts.push(inst);
    }
}

fn take_invariants(body: &mut Block, is_movable: &impl Fn(&Inst) -> bool) -> Vec<Inst> {
    let regs = |inst: &Inst| inst.args.iter().filter_map(|arg| arg.reg()).collect::<Vec<_>>();
    let mut varying: FxHashSet<Reg> = body.params.iter().copied().collect();
    for inst in &body.insts {
        if !is_movable(inst) || regs(inst).iter().any(|reg| varying.contains(reg)) {
            varying.extend(&inst.results);
        }
    }
    let mut wanted: FxHashSet<Reg> = FxHashSet::default();
    for inst in body.insts.iter().rev() {
        let invariant = inst.results.first().is_some_and(|reg| !varying.contains(reg));
        if invariant && matches!(inst.op, Op::Load(_) | Op::Call(_)) {
            wanted.extend(&inst.results);
        }
        let is_moved = inst.results.iter().any(|reg| wanted.contains(reg));
        let is_root = matches!(inst.op, Op::Compare(_) | Op::Store(_))
            || inst.results.first().is_some_and(|&reg| body.jump().args.contains(&reg.into()));
        if is_moved || is_root {
            wanted.extend(regs(inst).into_iter().filter(|reg| !varying.contains(reg)));
        }
    }
    body.insts.extract_if(.., |inst| inst.results.iter().any(|reg| wanted.contains(reg))).collect()
}
