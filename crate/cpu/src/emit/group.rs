//! Runs a work-group. The barriers, and the control flow that leads to them, are the same for all its
//! work-items and run once. Each *stretch* of code in between is a loop over the work-items.
//!
//! A value that outlives its stretch stays in a local if it is the same for the whole group. Otherwise it is
//! kept in a *record*, of which each vector of work-items has its own.

use super::assembler::{Assembler, Body, Local};
use super::control::Target;
use super::{Emitter, GROUP, SCRATCH, Width, at};
use crate::CAPABILITIES;
use crate::frame::{Base, Frame, Slot};
use crate::races::Event;
use crate::shapes::{UNIFORM, is_private};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use wasm_encoder::ValType;
use webcl_ir::{Block, Diagnostic, Inst, Op, Query, Reg, Value};
use webcl_passes::uniformity::{Uniformity, is_barrier};
use webcl_passes::usage;

#[derive(Default)]
pub struct Group {
    id: [Local; 3],
    /// The local id of the first lane.
    item: [Local; 3],
    pub record: Local,
    /// Where the records start, and the distance between them.
    records: (i32, u32),
    varying: EntitySet<Reg>,
    /// The registers that are used in another stretch than their own.
    pub crossing: EntitySet<Reg>,
    /// Where those that vary are in the record.
    spills: FxHashMap<Reg, u32>,
    /// Those of them that have a home in the present stretch.
    loaded: Vec<Reg>,
    /// The registers that each shared jump gives values to.
    receivers: FxHashMap<Op, Vec<Reg>>,
}

/// The function that the module exports. Engines optimise a function only between its calls, so it does
/// nothing but call that of a group.
pub fn run_groups(frame: &mut Frame) -> Body {
    let mut asm = Assembler::default();
    let [_, next, count] = [(); 3].map(|()| asm.param(ValType::I32));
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
        (self.group.record, self.mask) = (self.asm.local(ValType::I32), self.asm.local(ValType::V128));
        self.group.varying = Uniformity::of(self.unit.module, self.function, &CAPABILITIES, false).varying;

        let mut size = 0;
        self.survey(body, &mut size)?;
        self.place_privates(|_, bytes| {
            size = size.next_multiple_of(16) + bytes;
            Base::Record((size - bytes) as u32)
        });
        let ([x, y, z], size) = (self.unit.local_size, size.next_multiple_of(16));
        let is_cut = self.stretches(body).len() > 1;
        let count = if is_cut { x.div_ceil(self.width as u32) * y * z } else { 1 };
        self.group.records =
            (self.unit.frame.allocate(size * u64::from(count)), if is_cut { size as u32 } else { 0 });

        if self.unit.arrivals.is_some() {
            self.note(Event::Group, |this| {
                this.group.id.iter().for_each(|&id| _ = this.asm.op().local_get(id))
            });
        }
        self.shared_block(body);
        Ok(())
    }

    /// Each stretch, with the shared instruction that follows it.
    fn stretches(&self, block: &'a Block) -> Vec<(&'a Inst, &'a [Inst])> {
        let is_shared = |inst: &Inst| match inst.op {
            Op::Zero(id) => !is_private(&self.unit.module.objects[id]),
            op => op.is_jump() || inst.any(&mut is_barrier) || usage::escapes(inst),
        };
        block.insts.split_inclusive(is_shared).filter_map(<[Inst]>::split_last).collect()
    }

    fn varies(&self, value: Value) -> bool {
        self.shapes.of(value) != UNIFORM || value.reg().is_some_and(|reg| self.group.varying.contains(reg))
    }

    /// Finds the crossing registers, and adds those that vary to the record's `size`.
    fn survey(&mut self, block: &'a Block, size: &mut u64) -> Result<(), Diagnostic> {
        for (shared, own) in self.stretches(block) {
            let (mut defined, mut used) = (rustc_hash::FxHashSet::<Reg>::default(), shared.args.to_vec());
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
            shared.blocks.iter().try_for_each(|inner| self.survey(inner, size))?;
        }
        Ok(())
    }

    fn shared_block(&mut self, block: &'a Block) {
        for (shared, own) in self.stretches(block) {
            let receivers = match shared.op {
                Op::Loop(..) => shared.blocks[0].params.clone(),
                op => self.group.receivers.get(&op).cloned().unwrap_or_default(),
            };
            let (varying, uniform): (Vec<_>, Vec<_>) = receivers
                .into_iter()
                .zip(shared.args.iter().copied())
                .partition(|&(reg, _)| self.varies(reg.into()));
            self.stretch(own, shared, varying);
            self.shared(shared, uniform.into_iter().map(|(_, value)| value).collect());
        }
    }

    /// `carried` are the operands for those receivers that do not vary.
    fn shared(&mut self, inst: &'a Inst, carried: Vec<Value>) {
        match (inst.op, inst.op.label()) {
            (_, Some(label)) => {
                let end = self.asm.block();
                self.expect(Op::Break(label), end, &inst.results);
                if let Op::Loop(..) = inst.op {
                    self.expect(Op::Continue(label), end, &inst.blocks[0].params);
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
            (Op::Barrier { local, global }, _) if self.unit.arrivals.is_some() => {
                self.note(Event::Barrier { local, global }, |this| {
                    _ = this.asm.op().i32_const(0).i32_const(0).i32_const(0)
                });
            }
            (Op::Barrier { .. } | Op::Vote, _) => {}
            _ => return self.inst(inst),
        }
        self.bury(inst);
    }

    fn expect(&mut self, jump: Op, mark: super::assembler::Mark, regs: &[Reg]) {
        let mut receivers = Vec::new();
        for &reg in regs {
            if !self.varies(reg.into()) {
                self.homes[reg] = self.new_home(reg);
                receivers.push((reg, self.homes[reg].clone()));
            }
        }
        self.targets.insert(jump, Target { mark, receivers, waiting: None });
        self.group.receivers.insert(jump, regs.into());
    }

    /// Runs `insts` for each work-item, and then does its part of the shared instruction that follows.
    fn stretch(&mut self, insts: &'a [Inst], shared: &Inst, mut moves: Vec<(Reg, Value)>) {
        moves.retain(|&(reg, value)| self.group.spills.contains_key(&reg) && value != reg.into());
        let is_vote = shared.op == Op::Vote;
        let mut is_personal = |inst: &Inst| {
            let has_effect = usage::changed_object(inst).is_some();
            let is_watched = self.unit.arrivals.is_some() && inst.op.access().is_some();
            let mut values = inst.args.iter().copied().chain(inst.results.iter().map(|&reg| reg.into()));
            has_effect || is_watched || values.any(|value| self.varies(value))
        };
        if !is_vote && moves.is_empty() && !insts.iter().any(|inst| inst.any(&mut is_personal)) {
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
                        this.spill(reg, &this.homes[reg].clone());
                    }
                }
            }
            moves.iter().for_each(|&(_, value)| this.reload(value));
            for &(reg, value) in &moves {
                let home = this.new_home(reg);
                this.assign(&[(reg, home.clone())], &[value], false);
                this.spill(reg, &home);
                this.asm.release(home);
            }
            if is_vote {
                this.reload(shared.args[0]);
                this.vote(shared.args[0], this.homes[shared.results[0]][0]);
            }
        });
        for reg in std::mem::take(&mut self.group.loaded) {
            self.asm.release(std::mem::take(&mut self.homes[reg]));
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
        if !self.homes[reg].is_empty() {
            return;
        }
        for (ty, part) in self.form(reg).types().zip(0..) {
            self.asm.op().local_get(self.group.record);
            super::memory::load(&mut self.asm.op(), ty, bytes(ty), start + part * bytes(ty));
        }
        self.define(reg);
        self.group.loaded.push(reg);
    }

    fn spill(&mut self, reg: Reg, home: &[Local]) {
        for ((ty, &local), part) in self.form(reg).types().zip(home).zip(0..) {
            self.asm.op().local_get(self.group.record).local_get(local);
            super::memory::store(
                &mut self.asm.op(),
                ty,
                bytes(ty),
                self.group.spills[&reg] + part * bytes(ty),
            );
        }
    }

    fn for_each_item(&mut self, body: impl FnOnce(&mut Self)) {
        let (size, item, (start, stride)) = (self.unit.local_size, self.group.item, self.group.records);
        self.asm.op().local_get(SCRATCH).i32_const(start).i32_add().local_set(self.group.record);
        let heads = [2, 1, 0].map(|d| {
            self.asm.op().i32_const(0).local_set(item[d]);
            (size[d] > 1).then(|| self.asm.repeat())
        });
        self.is_full = size[0].is_multiple_of(self.width as u32);
        if self.width == Width::Four && self.is_full {
            self.asm.lanes([-1; 4]);
            self.asm.op().local_set(self.mask);
        } else if self.width == Width::Four {
            self.asm.op().local_get(item[0]).i32x4_splat();
            self.asm.lanes([0, 1, 2, 3].map(|lane| size[0] as i32 - lane));
            self.asm.op().i32x4_lt_s().local_set(self.mask);
        }
        body(self);
        self.asm.increase(self.group.record, stride);
        for (d, head) in heads.into_iter().rev().enumerate() {
            let Some(head) = head else { continue };
            self.asm.increase(item[d], if d == 0 { self.width as u32 } else { 1 });
            self.asm.op().local_get(item[d]).i32_const(size[d] as i32).i32_lt_u();
            self.asm.br_if(head);
            self.asm.end();
        }
    }

    /// Pushes the answer for the first lane.
    pub fn query(&mut self, query: Query) {
        let (Group { id, item, .. }, size) = (&self.group, self.unit.local_size.map(|size| size as i32));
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
