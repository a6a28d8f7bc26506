//! Moves barriers out of control flow that is not visibly uniform, and flattens nesting that is too deep
//! for the back end.
//!
//! Such constructs are flattened: every work-item runs all their code in order, and one that would not be
//! there is inactive. Its `waiting` variable then names the *resume point* at which it becomes active
//! again. An inactive work-item computes, and meets barriers, but touches no memory and enters no other
//! construct. A loop with a barrier goes on while a vote finds any work-item active in it.
//!
//! So a condition that is uniform only at run time works, and so does one that OpenCL leaves undefined,
//! such as an early return before a barrier.
//!
//! Shuffles and ballots count as barriers, and an inactive work-item gives them zero. Where a construct has no
//! other barrier, and the device has subgroups of its own, those take the votes instead of the whole group. They
//! also skip each branch in which none of their lanes is active, and a construct that all their lanes take alike
//! is not flattened at all.

use crate::analysis::uniformity::{Uniformity, is_barrier, may_be_deep};
use crate::optimise::ssa;
use crate::rewrite::reopen;
use crate::{Capabilities, tidy};
use rustc_hash::FxHashMap;
use webcl_ir::{
    Binary, Block, Builder, Compare, Function, Inst, Label, Lanes, Module, Op, Reg, Space, Type, Unary,
    Value, ValueInfo, Values, Var,
};

const ACTIVE: Value = Value::Const(Type::I32, 0);

/// With `one_return`, the function's only `Return` is afterwards its last instruction.
pub fn run(module: &Module, function: &mut Function, capabilities: &Capabilities, one_return: bool) {
    if one_return || function.body.any(&mut is_barrier) || may_be_deep(function, capabilities) {
        gather_returns(function);
        flatten(module, function, capabilities);
    }
}

/// Flattens deep nesting in a function that has no barrier.
pub fn flatten_deep(module: &Module, function: &mut Function, capabilities: &Capabilities) {
    if may_be_deep(function, capabilities) && !function.body.any(&mut is_barrier) {
        run(module, function, capabilities, false);
    }
}

/// Turns returns into breaks from a scope. Those after the last barrier get a scope of their own,
/// since they need not be uniform.
pub fn gather_returns(function: &mut Function) {
    let (mut b, mut insts) = reopen(function);
    let tail_start = insts.iter().rposition(|inst| inst.any(&mut is_barrier)).map_or(0, |at| at + 1);
    let tail = insts.split_off(tail_start);
    b.open();
    for inst in insts {
        b.push(inst);
    }
    return_from_scope(&mut b, tail);
    let whole = b.close().insts;
    return_from_scope(&mut b, whole);
    *function = b.finish();
}

/// Emits the instructions as a scope, which their returns leave, and one return after that.
pub fn return_from_scope(b: &mut Builder, insts: Vec<Inst>) {
    let label = b.function.label();
    let mut block = Block { insts, ..Block::default() };
    block.walk_mut(&mut |inst| {
        if inst.op == Op::Return {
            inst.op = Op::Break(label);
        }
    });
    let types = b.function.returns.clone();
    let results = b.construct(Op::Scope(label), &[], vec![block], &types);
    b.jump(Op::Return, &results);
}

fn flatten(module: &Module, function: &mut Function, capabilities: &Capabilities) {
    let Some(uniformity) = plan(module, function, capabilities) else { return };
    let (mut b, insts) = reopen(function);
    let waiting = b.function.vars.push(ValueInfo::named(Type::I32, "waiting"));
    let mut flattener = Flattener {
        module,
        b,
        uniformity,
        waiting,
        lane_votes: capabilities.lane_votes.is_some(),
        vote: Op::Vote,
        points: 0,
        jumps: FxHashMap::default(),
    };
    flattener.insts(insts, Active::All);
    *function = flattener.b.finish();
    ssa::run(function);
    tidy(module, function);
    gather_returns(function);
}

/// Returns the analysis that tells which constructs to flatten, or `None` if there are none.
fn plan(module: &Module, function: &Function, capabilities: &Capabilities) -> Option<Uniformity> {
    let analyse = |lanes, masked| Uniformity::among(lanes, module, function, capabilities, masked);
    let any = |test: &dyn Fn(Label) -> bool| function.body.any(&mut |inst| inst.op.label().is_some_and(test));
    let flattens = |found: &Uniformity| any(&|label| found.must_flatten(label));
    let concerns_group = |found: &Uniformity| {
        any(&|label| {
            found.must_flatten(label) && (found.needs_group.contains(label) || found.deep.contains(label))
        })
    };
    let as_written = Some(analyse(None, false)).filter(flattens)?;
    // If the group's own barriers can stay where they are, so can all that is uniform within each subgroup.
    if capabilities.lane_votes.is_some() && !concerns_group(&as_written) {
        if !flattens(&analyse(capabilities.lane_votes, false)) {
            return None;
        }
        let within_subgroups = analyse(capabilities.lane_votes, true);
        if !concerns_group(&within_subgroups) {
            return Some(within_subgroups);
        }
    }
    Some(analyse(None, true))
}

/// Says which work-items are known to be active.
#[derive(Clone, Copy, PartialEq)]
enum Active {
    All,
    Some,
    PossiblyNone,
}

struct Flattener<'a> {
    module: &'a Module,
    b: Builder,
    uniformity: Uniformity,
    waiting: Var,
    lane_votes: bool,
    /// This operation votes in the present construct.
    vote: Op,
    points: u32,
    /// Each jump to a flattened construct has a resume point, and the variables that take its values.
    jumps: FxHashMap<Op, (Value, Vec<Var>)>,
}

impl Flattener<'_> {
    fn is_active(&mut self) -> Value {
        let waiting = self.b.get(self.waiting);
        self.b.compare(Compare::Eq, waiting, ACTIVE)
    }

    fn set_if(&mut self, condition: Value, var: Var, value: Value) {
        let old = self.b.get(var);
        let new = self.b.select(condition, value, old);
        self.b.set(var, new);
    }

    fn point(&mut self) -> Value {
        self.points += 1;
        Value::u32(self.points)
    }

    fn resume(&mut self, point: Value) {
        let waiting = self.b.get(self.waiting);
        let is_here = self.b.compare(Compare::Eq, waiting, point);
        self.set_if(is_here, self.waiting, ACTIVE);
    }

    fn insts(&mut self, insts: Vec<Inst>, active: Active) {
        for mut inst in insts {
            self.b.span = inst.span;
            match (inst.op, inst.op.label()) {
                (_, Some(label)) if self.uniformity.must_flatten(label) => {
                    self.flatten_construct(label, inst)
                }
                (_, Some(label)) if !self.uniformity.divergent.contains(label) => {
                    self.keep_uniform(inst, active)
                }
                _ if active == Active::All => self.b.push(inst),
                (Op::Zero(id), _) if self.module.objects[id].space == Space::Local => self.b.push(inst),
                (_, Some(_)) | (Op::Call(_) | Op::Zero(_), _) => {
                    let is_active = self.is_active();
                    self.only_if(is_active, inst);
                }
                (op, _) if self.jumps.contains_key(&op) => {
                    let is_active = self.is_active();
                    self.leave(is_active, &inst);
                }
                (op, _) => {
                    if op.access().is_some() {
                        let is_active = self.is_active();
                        inst.args[1] = self.b.and(is_active, inst.args[1]);
                    } else if let Op::Vote | Op::Collective(_) = op {
                        let is_active = self.is_active();
                        let zero = Value::zero(self.b.type_of(inst.args[0]));
                        inst.args[0] = self.b.select(is_active, inst.args[0], zero);
                    }
                    self.b.push(inst);
                }
            }
        }
    }

    /// Takes a jump, for the work-items that `condition` picks.
    fn leave(&mut self, condition: Value, jump: &Inst) {
        let (point, vars) = self.jumps[&jump.op].clone();
        vars.into_iter().zip(&jump.args).for_each(|(var, &value)| self.set_if(condition, var, value));
        self.set_if(condition, self.waiting, point);
    }

    /// Keeps a uniform construct. Inactive work-items also run it, so that its values stay uniform.
    fn keep_uniform(&mut self, mut inst: Inst, active: Active) {
        // If no work-item is active, whatever keeps the loop finite may not hold.
        let needs_vote = matches!(inst.op, Op::Loop(..)) && active == Active::PossiblyNone;
        let leave = Op::Break(inst.op.label().expect("it is a construct"));
        for block in &mut inst.blocks {
            // An inactive work-item can reach code that is unreachable for an active one.
            if let Some(last) =
                block.insts.last_mut().filter(|last| last.op == Op::Unreachable && active != Active::All)
            {
                let zeros: Values =
                    inst.results.iter().map(|&reg| Value::zero(self.b.function.regs[reg].ty)).collect();
                *last = Inst::new(leave, &zeros, last.span);
            }
            self.b.open();
            self.insts(std::mem::take(&mut block.insts), if needs_vote { Active::Some } else { active });
            block.insts = self.b.close().insts;
        }
        if !needs_vote {
            return self.b.push(inst);
        }
        let is_active = self.is_active();
        let anyone = self.b.value(self.vote, &[is_active], Type::Bool);
        self.only_if(anyone, inst);
    }

    /// Puts an instruction under a condition; its results are otherwise zero.
    fn only_if(&mut self, condition: Value, mut inst: Inst) {
        let label = self.b.function.label();
        let span = inst.span;
        let results = std::mem::take(&mut inst.results);
        let zeros: Values = results.iter().map(|&reg| Value::zero(self.b.function.regs[reg].ty)).collect();
        inst.results =
            results.iter().map(|&reg| self.b.function.regs.push(self.b.function.regs[reg].clone())).collect();
        inst.blocks.iter_mut().for_each(|block| self.redirect(block, label, &zeros));
        let given: Values = inst.results.iter().map(|&reg| reg.into()).collect();
        let yes = self.b.block(label, |b| {
            b.push(inst);
            given
        });
        let blocks = vec![yes, self.b.block(label, |_| zeros)];
        self.b.push(Inst { results, blocks, ..Inst::new(Op::If(label), &[condition], span) });
    }

    /// Rewrites each jump to a flattened construct, so that it deactivates the work-item and leaves `label`
    /// instead.
    fn redirect(&mut self, block: &mut Block, label: Label, zeros: &[Value]) {
        block
            .insts
            .iter_mut()
            .flat_map(|inst| &mut inst.blocks)
            .for_each(|inner| self.redirect(inner, label, zeros));
        if let Some(jump) = block.insts.pop_if(|jump| self.jumps.contains_key(&jump.op)) {
            self.b.open();
            self.leave(Value::TRUE, &jump);
            self.b.jump(Op::Break(label), zeros);
            block.insts.extend(self.b.close().insts);
        }
    }

    /// Makes a resume point for `jump`, and variables for the registers that it gives values to.
    fn add_target(&mut self, jump: Op, receivers: &[Reg]) -> (Value, Vec<Var>) {
        let vars = receivers
            .iter()
            .map(|&reg| self.b.function.vars.push(self.b.function.regs[reg].clone()))
            .collect();
        let target = (self.point(), vars);
        self.jumps.insert(jump, target.clone());
        target
    }

    fn receive(&mut self, receivers: &[Reg], vars: &[Var]) {
        for (&reg, &var) in receivers.iter().zip(vars) {
            self.b.push(Inst { results: [reg][..].into(), ..Inst::new(Op::Get(var), &[], self.b.span) });
        }
    }

    fn inline(&mut self, mut block: Block) {
        block.insts.pop_if(|jump| jump.op == Op::Unreachable);
        self.insts(block.insts, Active::PossiblyNone);
    }

    fn inline_if_any_lane(&mut self, block: Block) {
        let is_active = self.is_active();
        let anyone = self.b.value(self.vote, &[is_active], Type::Bool);
        let label = self.b.function.label();
        self.b.open();
        self.inline(block);
        self.b.jump(Op::Break(label), &[]);
        let blocks = vec![self.b.close(), self.b.block(label, |_| Values::new())];
        self.b.construct(Op::If(label), &[anyone], blocks, &[]);
    }

    fn flatten_construct(&mut self, label: Label, mut inst: Inst) {
        let (end, result_vars) = self.add_target(Op::Break(label), &inst.results);
        result_vars.iter().for_each(|&var| self.b.set(var, Value::zero(self.b.function.vars[var].ty)));
        let blocks = std::mem::take(&mut inst.blocks);
        let outer_vote = self.vote;
        if self.lane_votes && !self.uniformity.needs_group.contains(label) {
            self.vote = Op::Lanes(Lanes::Any);
        }
        if let Op::Loop(..) = inst.op {
            for body in blocks {
                self.repeat(label, &inst, body);
            }
        } else {
            // Skipping a branch would put back the nesting of a deep construct.
            let is_deep = self.uniformity.deep.contains(label);
            let can_skip = self.vote != Op::Vote && blocks.len() > 1 && !is_deep;
            let points: Vec<Value> = blocks.iter().map(|_| self.point()).collect();
            let mut chosen = points[points.len() - 1];
            for (block, &point) in blocks.iter().zip(&points).rev().skip(1) {
                let is_chosen = self.selects(&inst, block);
                chosen = self.b.select(is_chosen, point, chosen);
            }
            let is_active = self.is_active();
            self.set_if(is_active, self.waiting, chosen);
            for (block, point) in blocks.into_iter().zip(points) {
                self.resume(point);
                if can_skip && block.insts.len() > 1 {
                    self.inline_if_any_lane(block);
                } else {
                    self.inline(block);
                }
            }
        }
        self.vote = outer_vote;
        self.resume(end);
        self.receive(&inst.results, &result_vars);
    }

    /// Emits a test of whether an `If` or a `Switch` chooses this block, which must not be its last.
    fn selects(&mut self, inst: &Inst, block: &Block) -> Value {
        if let Op::If(_) = inst.op {
            return inst.args[0];
        }
        block.cases.iter().fold(Value::FALSE, |any, &case| {
            let this = self.b.compare(Compare::Eq, inst.args[0], Value::u32(case));
            self.b.binary(Binary::Or, any, this)
        })
    }

    fn repeat(&mut self, label: Label, inst: &Inst, body: Block) {
        let (again, param_vars) = self.add_target(Op::Continue(label), &body.params);
        param_vars.iter().zip(&inst.args).for_each(|(&var, &value)| self.b.set(var, value));
        let rounds = self.b.function.label();
        self.b.open();
        let mut goes_on = self.is_active();
        if self.uniformity.synchronised.contains(label) {
            goes_on = self.b.value(self.vote, &[goes_on], Type::Bool);
        }
        let done = self.b.unary(Unary::Not, goes_on);
        self.b.when(done, |b| b.jump(Op::Break(rounds), &[]));
        self.receive(&body.params, &param_vars);
        self.inline(body);
        self.resume(again);
        self.b.jump(Op::Continue(rounds), &[]);
        let block = self.b.close();
        self.b.span = inst.span;
        self.b.construct(Op::Loop(rounds, webcl_ir::Unroll::Never), &[], vec![block], &[]);
    }
}
