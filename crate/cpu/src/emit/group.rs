//! Runs a work-group. The barriers, and the control flow that leads to them, are the same for all its
//! work-items and run once. Each *region* of code in between is a loop over the work-items.
//!
//! A value that outlives its region stays in a local if it is the same for the whole group. Otherwise it is
//! spilled to a *context*, of which each vector of work-items has its own.

use super::assembler::{Assembler, Body, Local, Mark};
use super::control::Target;
use super::{Emitter, GROUP, SCRATCH, at};
use crate::CAPABILITIES;
use crate::frame::{Base, Frame, Slot};
use crate::races::Event;
use crate::shapes::{UNIFORM, is_private};
use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use wasm_encoder::ValType;
use webcl_ir::{Block, Diagnostic, Inst, Op, Query, Reg, Value};
use webcl_passes::uniformity::{Uniformity, is_barrier};
use webcl_passes::usage;

#[derive(Default)]
pub struct Group {
    id: [Local; 3],
    /// This is the local id of the first lane.
    item: [Local; 3],
    pub context: Local,
    /// The contexts start at this offset, and lie this far apart.
    contexts: (i32, u32),
    varying: EntitySet<Reg>,
    /// These registers are used outside the region that defines them.
    pub crossing: EntitySet<Reg>,
    /// Each crossing register that varies has this offset in the context.
    spills: FxHashMap<Reg, u32>,
    /// These spilled registers are in locals during the present region.
    loaded: Vec<Reg>,
    /// Each shared jump gives values to these registers.
    receivers: FxHashMap<Op, Vec<Reg>>,
}

/// Emits the function that the module exports. Engines optimise a function only between its calls, so this
/// one does nothing but call the function that runs a group.
pub fn run_groups(frame: &mut Frame) -> Body {
    let mut asm = Assembler::default();
    let scratch = asm.param(ValType::I32);
    debug_assert_eq!(scratch, SCRATCH);
    let next = asm.param(ValType::I32);
    let count = asm.param(ValType::I32);
    let [x, y] = [0, 1].map(|dimension| {
        asm.op().local_get(SCRATCH).i32_const(frame.slot(Slot::Groups(dimension))).i32_add().i32_load(at(0));
        asm.keep(ValType::I32)
    });
    let head = asm.repeat();
    asm.op().local_get(SCRATCH).local_get(next).local_get(x).i32_rem_u();
    asm.op().local_get(next).local_get(x).i32_div_u().local_get(y).i32_rem_u();
    asm.op().local_get(next).local_get(x).i32_div_u().local_get(y).i32_div_u().call(GROUP);
    asm.increase(next, 1);
    asm.op().local_get(count).i32_const(1).i32_sub().local_tee(count);
    asm.br_if(head);
    asm.end();
    asm.finish(Vec::new()).expect("it is small")
}

fn bytes(ty: ValType) -> u32 {
    match ty {
        ValType::V128 => 16,
        ValType::I64 | ValType::F64 => 8,
        _ => 4,
    }
}

impl<'a> Emitter<'a, '_> {
    pub fn entry(&mut self) -> Result<(), Diagnostic> {
        let body = &self.function.body;
        self.group.id = [(); 3].map(|()| self.asm.param(ValType::I32));
        self.group.item = [(); 3].map(|()| self.asm.local(ValType::I32));
        self.group.context = self.asm.local(ValType::I32);
        self.mask = self.asm.local(ValType::V128);
        self.group.varying = Uniformity::of(self.unit.module, self.function, &CAPABILITIES, false).varying;

        let mut size = 0;
        self.find_crossing(body, &mut size)?;
        self.place_privates(|_, bytes| {
            size = size.next_multiple_of(16) + bytes;
            Base::Context((size - bytes) as u32)
        });
        let steps = self.steps();
        let [x, y, z] = [0, 1, 2].map(|d| self.unit.local_size[d].div_ceil(steps[d]));
        let size = size.next_multiple_of(16);
        let has_regions = self.regions(body).len() > 1;
        let count = if has_regions { x * y * z } else { 1 };
        self.group.contexts =
            (self.unit.frame.allocate(size * u64::from(count)), if has_regions { size as u32 } else { 0 });

        if self.unit.arrivals.is_some() {
            self.note(Event::Group, |this| {
                for &id in &this.group.id {
                    this.asm.op().local_get(id);
                }
            });
        }
        self.shared_block(body);
        Ok(())
    }

    /// Returns each region of a block, with the shared instruction that follows it.
    fn regions(&self, block: &'a Block) -> Vec<(&'a Inst, &'a [Inst])> {
        let is_shared = |inst: &Inst| match inst.op {
            Op::Zero(id) => !is_private(&self.unit.module.objects[id]),
            op => op.is_jump() || inst.any(&mut is_barrier) || usage::escapes(inst),
        };
        block.insts.split_inclusive(is_shared).filter_map(<[Inst]>::split_last).collect()
    }

    fn varies(&self, value: Value) -> bool {
        self.shapes.of(value) != UNIFORM || value.reg().is_some_and(|reg| self.group.varying.contains(reg))
    }

    /// Finds the crossing registers, and adds those that vary to the context's `size`.
    fn find_crossing(&mut self, block: &'a Block, size: &mut u64) -> Result<(), Diagnostic> {
        for (shared, own) in self.regions(block) {
            let mut defined = FxHashSet::<Reg>::default();
            let mut used = shared.args.to_vec();
            for inst in own {
                inst.walk(&mut |inner| {
                    defined.extend(
                        inner.results.iter().chain(inner.blocks.iter().flat_map(|block| &block.params)),
                    );
                    used.extend(&inner.args);
                });
            }
            for reg in used.into_iter().filter_map(Value::reg).filter(|reg| !defined.contains(reg)) {
                if self.group.crossing.insert(reg) && self.varies(reg.into()) {
                    let bytes: u32 = self.form(reg).types().map(bytes).sum();
                    *size = size.next_multiple_of(bytes.min(16).into()) + u64::from(bytes);
                    self.group.spills.insert(reg, *size as u32 - bytes);
                }
            }
            if matches!(shared.op, Op::If(_) | Op::Switch(_)) && self.varies(shared.args[0]) {
                let message = "the compiler left a barrier under this condition, which may vary";
                return Err(Diagnostic::error("internal-error", shared.span, message));
            }
            shared.blocks.iter().try_for_each(|inner| self.find_crossing(inner, size))?;
        }
        Ok(())
    }

    fn shared_block(&mut self, block: &'a Block) {
        for (shared, own) in self.regions(block) {
            let receivers = match shared.op {
                Op::Loop(..) => shared.blocks[0].params.clone(),
                op => self.group.receivers.get(&op).cloned().unwrap_or_default(),
            };
            let (varying, uniform): (Vec<_>, Vec<_>) = receivers
                .into_iter()
                .zip(shared.args.iter().copied())
                .partition(|&(reg, _)| self.varies(reg.into()));
            self.region(own, shared, varying);
            self.stretch.record(shared);
            self.shared(shared, uniform.into_iter().map(|(_, value)| value).collect());
        }
    }

    /// Emits an instruction that runs once for the group. `carried` holds the operands for those receivers
    /// that do not vary.
    fn shared(&mut self, inst: &'a Inst, carried: Vec<Value>) {
        match (inst.op, inst.op.label()) {
            (_, Some(label)) => {
                let end = self.asm.block();
                self.add_target(Op::Break(label), end, &inst.results);
                if let Op::Loop(..) = inst.op {
                    self.add_target(Op::Continue(label), end, &inst.blocks[0].params);
                    self.assign(&self.targets[&Op::Continue(label)].receivers.clone(), &carried, false);
                    let head = self.asm.repeat();
                    self.targets.entry(Op::Continue(label)).and_modify(|target| target.mark = head);
                    self.shared_block(&inst.blocks[0]);
                    self.asm.end();
                } else {
                    self.choose(inst, Self::shared_block);
                }
                self.asm.end();
            }
            (Op::Break(_) | Op::Continue(_), _) => self.jump(&Inst::new(inst.op, &carried, inst.span)),
            (Op::Barrier { local, global, sub_group }, _) if self.unit.arrivals.is_some() => {
                self.note(Event::Barrier { local, global, sub_group }, |this| {
                    _ = this.asm.op().i32_const(0).i32_const(0).i32_const(0)
                });
            }
            (Op::Barrier { .. } | Op::Vote, _) => {}
            _ => return self.inst(inst),
        }
        self.release_dead(inst);
    }

    fn add_target(&mut self, jump: Op, mark: Mark, regs: &[Reg]) {
        let mut receivers = Vec::new();
        for &reg in regs {
            if !self.varies(reg.into()) {
                self.locals[reg] = self.new_locals(reg);
                receivers.push((reg, self.locals[reg].clone()));
            }
        }
        self.targets.insert(jump, Target { mark, receivers, waiting: None });
        self.group.receivers.insert(jump, regs.into());
    }

    /// Runs `insts` for each work-item, and then does its part of the shared instruction that follows.
    fn region(&mut self, insts: &'a [Inst], shared: &Inst, mut moves: Vec<(Reg, Value)>) {
        moves.retain(|&(reg, value)| self.group.spills.contains_key(&reg) && value != reg.into());
        let is_vote = shared.op == Op::Vote;
        let mut is_per_item = |inst: &Inst| {
            let has_effect = usage::changed_object(inst).is_some();
            let is_reported = self.unit.arrivals.is_some() && inst.op.access().is_some();
            let mut values = inst.args.iter().copied().chain(inst.results.iter().map(|&reg| reg.into()));
            has_effect || is_reported || values.any(|value| self.varies(value))
        };
        if !is_vote && moves.is_empty() && !insts.iter().any(|inst| inst.any(&mut is_per_item)) {
            return insts.iter().for_each(|inst| self.inst(inst));
        }
        if is_vote {
            self.asm.op().i32_const(0);
            self.define(shared.results[0]);
        }
        self.for_each_item(|this| {
            for inst in insts {
                inst.walk(&mut |inner| inner.args.iter().for_each(|&arg| this.reload(arg)));
                this.inst(inst);
                for &reg in &inst.results {
                    if this.group.spills.contains_key(&reg) {
                        this.group.loaded.push(reg);
                        this.spill(reg, &this.locals[reg].clone());
                    }
                }
            }
            moves.iter().for_each(|&(_, value)| this.reload(value));
            for &(reg, value) in &moves {
                let locals = this.new_locals(reg);
                this.assign(&[(reg, locals.clone())], &[value], false);
                this.spill(reg, &locals);
                this.asm.release(locals);
            }
            if is_vote {
                this.reload(shared.args[0]);
                this.vote(shared.args[0], this.locals[shared.results[0]][0]);
            }
        });
        for reg in std::mem::take(&mut self.group.loaded) {
            self.asm.release(std::mem::take(&mut self.locals[reg]));
        }
    }

    fn vote(&mut self, condition: Value, outcome: Local) {
        if self.shapes.of(condition) == UNIFORM {
            self.lane(condition, 0);
        } else {
            self.vector(condition);
            self.asm.op().local_get(self.mask).v128_and().v128_any_true();
        }
        self.asm.op().local_get(outcome).i32_or().local_set(outcome);
    }

    fn reload(&mut self, value: Value) {
        let Some((&reg, &start)) = value.reg().and_then(|reg| self.group.spills.get_key_value(&reg)) else {
            return;
        };
        if !self.locals[reg].is_empty() {
            return;
        }
        for (ty, part) in self.form(reg).types().zip(0..) {
            self.asm.op().local_get(self.group.context);
            super::memory::load(&mut self.asm.op(), ty, bytes(ty), start + part * bytes(ty));
        }
        self.define(reg);
        self.group.loaded.push(reg);
    }

    fn spill(&mut self, reg: Reg, locals: &[Local]) {
        for ((ty, &local), part) in self.form(reg).types().zip(locals).zip(0..) {
            self.asm.op().local_get(self.group.context).local_get(local);
            super::memory::store(
                &mut self.asm.op(),
                ty,
                bytes(ty),
                self.group.spills[&reg] + part * bytes(ty),
            );
        }
    }

    /// Returns how many work-items a vector has along each dimension.
    fn steps(&self) -> [u32; 3] {
        [0, 1, 2].map(|d| if self.unit.lanes.is_some_and(|lanes| lanes.dimension == d) { 4 } else { 1 })
    }

    fn for_each_item(&mut self, body: impl FnOnce(&mut Self)) {
        let size = self.unit.local_size;
        let item = self.group.item;
        let (start, stride) = self.group.contexts;
        self.asm.op().local_get(SCRATCH).i32_const(start).i32_add().local_set(self.group.context);
        let heads = [2, 1, 0].map(|d| {
            self.asm.op().i32_const(0).local_set(item[d]);
            (size[d] > 1).then(|| self.asm.repeat())
        });
        self.is_full = self.unit.lanes.is_none_or(|lanes| lanes.is_even);
        if let Some(lanes) = self.unit.lanes {
            let d = usize::from(lanes.dimension);
            if self.is_full {
                self.asm.lanes([-1; 4]);
            } else {
                self.asm.op().local_get(item[d]).i32x4_splat();
                self.asm.lanes([0, 1, 2, 3].map(|lane| size[d] as i32 - lane));
                self.asm.op().i32x4_lt_s();
            }
            self.asm.op().local_set(self.mask);
        }
        body(self);
        self.asm.increase(self.group.context, stride);
        for (d, head) in heads.into_iter().rev().enumerate() {
            let Some(head) = head else { continue };
            self.asm.increase(item[d], self.steps()[d]);
            self.asm.op().local_get(item[d]).i32_const(size[d] as i32).i32_lt_u();
            self.asm.br_if(head);
            self.asm.end();
        }
    }

    /// Pushes the answer for the first lane.
    pub fn query(&mut self, query: Query) {
        let Group { id, item, .. } = &self.group;
        let size = self.unit.local_size.map(|size| size as i32);
        let mut op = self.asm.op();
        match query {
            Query::LocalId(d) => op.local_get(item[usize::from(d)]),
            Query::GroupId(d) => op.local_get(id[usize::from(d)]),
            Query::GlobalId(d) => {
                let d = usize::from(d);
                op.local_get(id[d]).i32_const(size[d]).i32_mul().local_get(item[d]).i32_add()
            }
            Query::LocalIndex => {
                op.local_get(item[2]).i32_const(size[1]).i32_mul().local_get(item[1]).i32_add();
                op.i32_const(size[0]).i32_mul().local_get(item[0]).i32_add()
            }
            Query::GroupCount(d) => {
                let count = self.slot(Slot::Groups(d));
                op = self.asm.op();
                op.local_get(count)
            }
            _ => unreachable!("the passes answer {query:?}"),
        };
    }
}
