//! Eliminates common subexpressions: an operation is dropped if an equal one dominates it. That goes for
//! loads too, once pointers are resolved, as long as nothing can have changed the memory in between.

use crate::analysis::usage::{self, Memory};
use crate::rewrite::Replacements;
use rustc_hash::{FxHashMap, FxHashSet};
use webcl_ir::{Block, Function, Inst, Module, Op, Type, Values};

/// Returns whether anything changed. Calls must be pure, as they are after inlining.
pub fn run(module: &Module, function: &mut Function) -> bool {
    let written = usage::written(module, function);
    let mut body = std::mem::take(&mut function.body);
    let mut pass = Cse {
        module,
        function,
        written,
        visible: FxHashMap::default(),
        replacements: Replacements::default(),
        clock: 0,
        changed_at: FxHashMap::default(),
        all_changed_at: 0,
        changed: false,
    };
    pass.block(&mut body);
    let changed = pass.changed;
    function.body = body;
    changed
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    args: Values,
    ty: Type,
    components: usize,
    /// For a load, this is the time at which its memory last changed. Otherwise it is zero.
    version: u32,
}

struct Cse<'a> {
    module: &'a Module,
    function: &'a mut Function,
    written: FxHashSet<Memory>,
    visible: FxHashMap<Key, Values>,
    replacements: Replacements,
    clock: u32,
    changed_at: FxHashMap<Memory, u32>,
    all_changed_at: u32,
    changed: bool,
}

impl Cse<'_> {
    fn block(&mut self, block: &mut Block) {
        let mut added = Vec::new();
        block.insts.retain_mut(|inst| {
            self.replacements.apply(&mut inst.args);
            let Some(key) = self.key(inst) else {
                self.note_effect(inst);
                inst.blocks.iter_mut().for_each(|block| self.block(block));
                return true;
            };
            if let Some(earlier) = self.visible.get(&key) {
                self.replacements.set_all(self.function, &inst.results, earlier);
                self.changed = true;
                return false;
            }
            self.visible.insert(key.clone(), inst.results.iter().map(|&reg| reg.into()).collect());
            added.push(key);
            true
        });
        for key in &added {
            self.visible.remove(key);
        }
    }

    fn key(&self, inst: &Inst) -> Option<Key> {
        let version = match inst.op {
            Op::Load(access) if !access.volatile => {
                let memory = Memory::of(self.module, access.object()?);
                let changed_at = self.changed_at.get(&memory).copied().unwrap_or(0);
                if self.written.contains(&memory) { changed_at.max(self.all_changed_at) } else { 0 }
            }
            Op::Call(_) => 0,
            op if op.is_pure() => 0,
            _ => return None,
        };
        let mut args = inst.args.clone();
        if matches!(inst.op, Op::Binary(op) if op.commutes()) && args[0] > args[1] {
            args.swap(0, 1);
        }
        let ty = self.function.regs[*inst.results.first()?].ty;
        Some(Key { op: inst.op, args, ty, components: inst.results.len(), version })
    }

    fn note_effect(&mut self, inst: &Inst) {
        self.clock += 1;
        if let Some(object) = usage::changed_object(inst) {
            self.changed_at.insert(Memory::of(self.module, object), self.clock);
        }
        // An atomic or volatile access may be how another work-item's writes are announced.
        let volatile = inst.op.access().is_some_and(|access| access.volatile);
        if volatile
            || matches!(inst.op, Op::Loop(..) | Op::Barrier { .. } | Op::Fence | Op::Vote | Op::Atomic(..))
        {
            self.all_changed_at = self.clock;
        }
    }
}
