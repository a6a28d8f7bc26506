//! Drops the global fence of a barrier that has nothing to order. Many kernels ask for it by habit, and it may cost a
//! GPU its cache.

use webcl_ir::{Block, Function, Inst, Module, Op, Space};
use webcl_passes::usage::{self, Memory};

pub fn run(module: &Module, function: &mut Function) {
    let written = usage::written(module, function);
    let needs_order = |inst: &Inst| {
        let object = inst.op.access().and_then(|access| access.object());
        object.is_some_and(|id| {
            !matches!(module.objects[id].space, Space::Local | Space::Private)
                && written.contains(&Memory::of(module, id))
        })
    };
    for is_backwards in [false, true] {
        drop_fences(&mut function.body, is_backwards, &needs_order);
    }
}

/// Works from one end of the block, as far as the first access that needs order or a loop that has one. Returns
/// whether there was one.
fn drop_fences(block: &mut Block, is_backwards: bool, needs_order: &dyn Fn(&Inst) -> bool) -> bool {
    let in_order = |count: usize| (0..count).map(move |at| if is_backwards { count - 1 - at } else { at });
    in_order(block.insts.len()).any(|at| {
        let inst = &mut block.insts[at];
        if let Op::Barrier { global, .. } = &mut inst.op {
            *global = false;
        }
        let is_in_loop = matches!(inst.op, Op::Loop(..)) && inst.any(&mut |inner| needs_order(inner));
        is_in_loop
            || needs_order(inst)
            || in_order(inst.blocks.len())
                .any(|at| drop_fences(&mut inst.blocks[at], is_backwards, needs_order))
    })
}
