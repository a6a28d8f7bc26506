//! Emits constructs and jumps. Those that all active lanes follow alike are plain branches. A masked jump
//! adds the active lanes to those that wait at its target, and goes on at the nearest point where others
//! may wait.

use super::Emitter;
use super::assembler::{Local, Mark};
use super::values::{Form, Locals};
use crate::shapes::UNIFORM;
use wasm_encoder::ValType;
use webcl_ir::{Block, Inst, Label, Op, Reg, Value};

/// An arm of this many quick, pure instructions costs less than a test of whether any lane takes it.
const SHORT_ARM: usize = 16;

/// Says where a jump leads.
#[derive(Clone)]
pub struct Target {
    pub mark: Mark,
    pub receivers: Vec<(Reg, Locals)>,
    /// This local collects the lanes that have taken the jump, where that is needed.
    pub waiting: Option<Local>,
}

impl<'a> Emitter<'a, '_> {
    fn block(&mut self, block: &'a Block) {
        block.insts.iter().for_each(|inst| self.inst(inst));
    }

    fn no_lanes(&mut self) -> Local {
        self.asm.lanes([0; 4]);
        self.asm.keep(ValType::V128)
    }

    fn has_no_lanes(&mut self) {
        self.asm.op().local_get(self.mask).v128_any_true().i32_eqz();
    }

    /// Allocates locals for the values that a jump carries.
    fn receivers(&mut self, jump: Op, regs: &[Reg]) -> Vec<(Reg, Locals)> {
        let receivers: Vec<_> = regs.iter().map(|&reg| (reg, self.new_locals(reg))).collect();
        // The locals are cleared, since engines would otherwise keep their earlier values alive.
        for (reg, locals) in &receivers {
            if self.shapes.masked.contains(&jump) {
                self.push(Value::zero(self.function.regs[*reg].ty), self.form(*reg));
                self.pop(locals);
            }
        }
        receivers
    }

    pub fn assign(&mut self, receivers: &[(Reg, Locals)], values: &[Value], blended: bool) {
        for ((reg, locals), &value) in receivers.iter().zip(values) {
            match self.form(*reg) {
                Form::Vector if blended => {
                    self.vector(value);
                    self.asm.op().local_get(locals[0]).local_get(self.mask);
                    self.blend();
                }
                Form::Pairs if blended => locals.iter().zip(0..).for_each(|(&old, half)| {
                    self.pair(value, half);
                    self.asm.op().local_get(old).local_get(self.mask);
                    self.blend_pair(half);
                }),
                Form::Longs if blended => locals.iter().zip(0..).for_each(|(&old, lane)| {
                    self.lane(value, lane);
                    self.asm.op().local_get(old).local_get(self.mask).i32x4_extract_lane(lane).select();
                }),
                form => self.push(value, form),
            }
        }
        receivers.iter().rev().for_each(|(_, locals)| self.pop(locals));
    }

    pub fn jump(&mut self, inst: &Inst) {
        let Target { mut mark, receivers, waiting } = self.targets[&inst.op].clone();
        self.assign(&receivers, &inst.args, self.shapes.blended.contains(&inst.op));
        if let Some(waiting) = waiting {
            self.asm.op().local_get(waiting).local_get(self.mask).v128_or().local_set(waiting);
        }
        if self.shapes.masked.contains(&inst.op) {
            mark = *self.resumes.last().expect("the target is such a place");
        }
        self.asm.br(mark);
    }

    pub fn construct(&mut self, inst: &'a Inst) {
        let label = inst.op.label().expect("it is a construct");
        let leave = Op::Break(label);
        let was_full = self.is_full;
        let is_masked = self.shapes.masked.contains(&leave);
        let is_escaped = self.shapes.escaped.contains(label);
        let receivers = self.receivers(leave, &inst.results);
        let after = is_masked.then(|| {
            let after = self.no_lanes();
            if !is_escaped {
                self.asm.copy(self.mask, after);
            }
            after
        });
        let mark = self.asm.block();
        if is_masked {
            self.resumes.push(mark);
        }
        self.targets.insert(leave, Target { mark, receivers, waiting: after.filter(|_| is_escaped) });
        match (inst.op, inst.args.first()) {
            (Op::Loop(..), _) => self.repeat(label, inst),
            (_, Some(&selector)) if self.shapes.of(selector) != UNIFORM => self.diverge(label, inst),
            _ => self.choose(inst, |this, block| {
                this.is_full = was_full;
                this.block(block);
            }),
        }
        self.asm.end();
        self.is_full = was_full && !is_escaped;
        if let Some(after) = after {
            self.resumes.pop();
            self.asm.copy(after, self.mask);
            self.asm.release([after]);
            if is_escaped {
                self.has_no_lanes();
                self.asm.br_if(*self.resumes.last().expect("the lanes wait somewhere"));
            }
        }
        for (reg, locals) in self.targets.remove(&leave).expect("it was inserted").receivers {
            self.locals[reg] = locals;
        }
    }

    /// Emits the blocks of a `Scope`, or of an `If` or `Switch` that is uniform. Each ends in a branch.
    pub fn choose(&mut self, inst: &'a Inst, mut write: impl FnMut(&mut Self, &'a Block)) {
        let (last, others) = inst.blocks.split_last().expect("a construct has a block");
        for block in others {
            if let Op::If(_) = inst.op {
                self.lane(inst.args[0], 0);
            } else {
                self.asm.op().i32_const(0);
                for &case in &block.cases {
                    self.lane(inst.args[0], 0);
                    self.asm.op().i32_const(case as i32).i32_eq().i32_or();
                }
            }
            self.asm.when();
            write(self, block);
            self.asm.end();
        }
        write(self, last);
    }

    fn diverge(&mut self, label: Label, inst: &'a Inst) {
        self.asm.op().local_get(self.mask);
        let rest = self.asm.keep(ValType::V128);
        for (at, block) in inst.blocks.iter().enumerate() {
            self.asm.op().local_get(rest);
            if at + 1 < inst.blocks.len() {
                if let Op::If(_) = inst.op {
                    self.vector(inst.args[0]);
                } else {
                    self.asm.lanes([0; 4]);
                    for &case in &block.cases {
                        self.vector(inst.args[0]);
                        self.asm.lanes([case as i32; 4]);
                        self.asm.op().i32x4_eq().v128_or();
                    }
                }
                self.asm.op().v128_and().local_tee(self.mask).local_get(rest).v128_xor().local_set(rest);
            } else {
                self.asm.op().local_set(self.mask);
            }
            let end = self.asm.block();
            let is_harmless = |inst: &Inst| {
                inst.op.is_pure() && !inst.op.is_division_or_root() || inst.op == Op::Break(label)
            };
            if block.insts.len() > SHORT_ARM || !block.insts.iter().all(is_harmless) {
                self.has_no_lanes();
                self.asm.br_if(end);
            }
            self.resumes.push(end);
            self.is_full = false;
            self.block(block);
            self.resumes.pop();
            self.asm.end();
        }
        self.asm.release([rest]);
    }

    fn repeat(&mut self, label: Label, inst: &'a Inst) {
        let body = &inst.blocks[0];
        let again = Op::Continue(label);
        let params: Vec<_> = body.params.iter().map(|&reg| (reg, self.new_locals(reg))).collect();
        self.assign(&params, &inst.args, false);
        params.iter().for_each(|(reg, locals)| self.locals[*reg] = locals.clone());
        self.is_full &= !self.shapes.reconverges(label) && !self.shapes.escaped.contains(label);
        let head = self.asm.repeat();
        if !self.shapes.masked.contains(&again) {
            self.targets.insert(again, Target { mark: head, receivers: params, waiting: None });
            self.block(body);
            return self.asm.end();
        }
        // Lanes that have not yet continued still need the old values.
        let next = self.receivers(again, &body.params);
        let waiting = self.no_lanes();
        let latch = self.asm.block();
        self.targets.insert(again, Target { mark: latch, receivers: next.clone(), waiting: Some(waiting) });
        self.resumes.push(latch);
        self.block(body);
        self.resumes.pop();
        self.asm.end();
        for ((_, from), (_, to)) in next.into_iter().zip(params) {
            from.iter().zip(to).for_each(|(&from, to)| self.asm.copy(from, to));
            self.asm.release(from);
        }
        self.asm.op().local_get(waiting).local_tee(self.mask).v128_any_true();
        self.asm.br_if(head);
        self.asm.end();
        self.asm.release([waiting]);
        match self.resumes.last() {
            Some(&resume) => self.asm.br(resume),
            None => {
                self.asm.op().unreachable();
            }
        }
    }
}
