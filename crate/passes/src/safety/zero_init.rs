//! Makes everything start as zero: a private variable each time its declaration is reached, and local
//! memory in each work-group.

use crate::Capabilities;
use crate::analysis::coverage::Coverage;
use crate::analysis::usage;
use crate::rewrite::retain;
use webcl_ir::{Function, Inst, Module, Op, Space};

/// Turns each `Declare` into a `Zero`, or without `enabled` into nothing.
pub fn private(function: &mut Function, enabled: bool) {
    retain(&mut function.body, &mut |inst| {
        let Op::Declare(object) = inst.op else { return true };
        inst.op = Op::Zero(object);
        enabled
    });
}

/// Clears the local memory that the entry point may read unwritten, before any work-item goes on.
pub fn local(module: &Module, entry: &mut Function, local_size: [u32; 3], capabilities: &Capabilities) {
    let mut locals = usage::objects(entry);
    locals.retain(|&id| module.objects[id].space == Space::Local);
    if !locals.is_empty()
        && let Some(coverage) = Coverage::of(module, entry, local_size, capabilities)
    {
        locals.retain(|&id| !coverage.is_filled(id));
    }
    let mut prologue: Vec<Inst> =
        locals.into_iter().map(|id| Inst::new(Op::Zero(id), &[], module.objects[id].span)).collect();
    if !prologue.is_empty() {
        prologue.push(Inst::new(
            Op::Barrier { local: true, global: false, sub_group: false },
            &[],
            entry.span,
        ));
        entry.body.insts.splice(0..0, prologue);
    }
}
