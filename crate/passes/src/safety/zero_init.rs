//! Makes everything start as zero: a private variable each time its declaration is reached, and local
//! memory in each work-group.

use crate::Capabilities;
use crate::analysis::coverage::Coverage;
use crate::analysis::usage;
use crate::rewrite::retain;
use cranelift_entity::EntitySet;
use std::collections::BTreeSet;
use webcl_ir::{Block, Function, Inst, Module, ObjectId, Op, Space, Value};

/// Turns each `Declare` into a `Zero`, or without `enabled` into nothing. A variable whose declaration a jump can pass
/// is also cleared where its function starts.
pub fn private(module: &Module, function: &mut Function, enabled: bool) {
    let mut passed = BTreeSet::new();
    find_early_uses(&function.body, &mut EntitySet::new(), &mut passed);
    retain(&mut function.body, &mut |inst| {
        let Op::Declare(object) = inst.op else { return true };
        inst.op = Op::Zero(object);
        enabled
    });
    let passed = passed.into_iter().filter(|&id| enabled && module.objects[id].is_private_variable());
    let span = function.span;
    function.body.insts.splice(0..0, passed.map(|id| Inst::new(Op::Zero(id), &[], span)));
}

/// Adds to `found` the objects that a block names where no `Declare` of theirs is sure to have run. Those that are
/// `declared` have had one before the block.
fn find_early_uses(block: &Block, declared: &mut EntitySet<ObjectId>, found: &mut BTreeSet<ObjectId>) {
    let mut own = Vec::new();
    for inst in &block.insts {
        if let Op::Declare(object) = inst.op
            && declared.insert(object)
        {
            own.push(object);
        }
        for arg in &inst.args {
            if let Value::Address { object, .. } = arg
                && !declared.contains(*object)
            {
                found.insert(*object);
            }
        }
        inst.blocks.iter().for_each(|inner| find_early_uses(inner, declared, found));
    }
    own.iter().for_each(|&object| _ = declared.remove(object));
}

/// Clears the local memory that the entry point may read unwritten, before any work-item goes on.
pub fn local(module: &Module, entry: &mut Function, local_size: [u32; 3], capabilities: &Capabilities) {
    let mut locals = usage::objects(entry);
    locals.retain(|&id| module.objects[id].space == Space::Local);
    if !locals.is_empty()
        && let Some(coverage) = Coverage::of(module, entry, local_size, capabilities)
    {
        locals.retain(|&id| !coverage.is_stored_first(id));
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

/// Undoes [`local`], for a host that clears local memory itself. No pass may have run since.
pub fn leave_local_to_host(module: &Module, entry: &mut Function) {
    let clears = |inst: &&Inst| matches!(inst.op, Op::Zero(id) if module.objects[id].space == Space::Local);
    let count = entry.body.insts.iter().take_while(clears).count();
    if count > 0 {
        entry.body.insts.drain(..=count);
    }
}
