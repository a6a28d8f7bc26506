//! Rewrites the entry point so that it can leave at any suspension point, and come back there.
//!
//! **Leaving.** A work-item that must suspend notes its point, and breaks out of the loop. After each
//! construct with points, a suspended work-item saves the live registers of that block, and breaks out of the
//! next construct. So the code that saves a register appears once, however deep the points lie.
//!
//! **Coming back.** A resuming work-item runs the function from its start, but skips all code that lies before
//! its point, and loads that code's results instead. It is running normally again once it has entered the loop
//! of its point. An innermost loop therefore has no code for resuming.

use super::meter::Counter;
use super::points::{Analysis, Level, Points};
use super::state::{Direction, GROUP_POINT, ITEM_POINT, Saved, State};
use super::tariff::{Charge, Tariff};
use super::{Mode, Watched};
use crate::analysis::cost::Cost;
use crate::rewrite::{Replacements, reopen};
use webcl_ir::{
    Builder, Compare, Function, Inst, Label, Module, Op, Reg, Span, Type, Unary, Value, ValueInfo, Values,
    Var,
};

const NO_POINT: Value = Value::Const(Type::I32, 0);
const LOCAL_BARRIER: Op = Op::Barrier { local: true, global: false, sub_group: false };

/// The entry point's only `Return` must be its last instruction.
pub fn run(
    module: &mut Module,
    entry: &mut Function,
    tariff: Tariff,
    analysis: Analysis,
    items: u32,
    mode: Mode,
) -> Watched {
    let level = analysis.level;
    let can_suspend = !tariff.loops.is_empty();
    let point_slots = if level == Level::Group { GROUP_POINT + 1 } else { ITEM_POINT + 1 };
    let state = State::new(module, entry, items, point_slots);
    let (mut b, mut insts) = reopen(entry);
    let counter = Counter::new(module, &mut b, mode);
    let mut point = |name| b.function.vars.push(ValueInfo::named(Type::I32, name));
    let suspended_at = PerLevel { item: point("suspended_at"), group: point("group_suspended_at") };
    let resuming_at = PerLevel { item: point("resuming_at"), group: point("group_resuming_at") };
    let mut rewriter = Rewriter {
        b,
        mode,
        tariff,
        analysis,
        counter,
        state,
        suspended_at,
        resuming_at,
        replacements: Replacements::default(),
        loops: Vec::new(),
        sites: Vec::new(),
    };

    match mode {
        Mode::Gated | Mode::Start => rewriter.return_if_gate_is_closed(can_suspend),
        Mode::Resume => rewriter.begin_resuming(),
        Mode::Off | Mode::Fixed => {}
    }
    let whole = Exit { label: rewriter.b.function.label(), zeros: Values::new() };
    insts.last_mut().expect("a block ends in a jump").op = Op::Break(whole.label);
    rewriter.b.open();
    rewriter.insts(insts, Vec::new(), level, &whole);
    let body = rewriter.b.close();
    rewriter.b.construct(Op::Scope(whole.label), &[], vec![body], &[]);
    if can_suspend && rewriter.saves() {
        rewriter.finish_suspending();
    }
    rewriter.b.jump(Op::Return, &[]);

    let group_words = if can_suspend { rewriter.state.group_words() } else { 0 };
    *entry = rewriter.b.finish();
    Watched { sites: rewriter.sites, group_words, unmetered: rewriter.tariff.unmetered }
}

/// Each variable holds the number of a point, or zero. That of the group level is uniform.
struct PerLevel {
    item: Var,
    group: Var,
}

impl PerLevel {
    fn of(&self, level: Level) -> Var {
        if level == Level::Group { self.group } else { self.item }
    }
}

/// A suspended work-item leaves the construct with this label, and gives it zeros for its results.
struct Exit {
    label: Label,
    zeros: Values,
}

struct Rewriter {
    b: Builder,
    mode: Mode,
    tariff: Tariff,
    analysis: Analysis,
    counter: Counter,
    state: State,
    suspended_at: PerLevel,
    resuming_at: PerLevel,
    /// A register that may be restored is replaced by one that has either the computed or the restored value.
    replacements: Replacements,
    /// These are the levels of the watched loops round the present instruction.
    loops: Vec<Level>,
    sites: Vec<Span>,
}

impl Rewriter {
    fn saves(&self) -> bool {
        self.mode != Mode::Fixed
    }

    /// Returns whether a condition holds for anyone in the group, if the group must stay together.
    fn for_whole_group(&mut self, level: Level, condition: Value) -> Value {
        if level == Level::Group { self.b.value(Op::Vote, &[condition], Type::Bool) } else { condition }
    }

    fn test(&mut self, var: Var, test: Compare, point: u32) -> Value {
        let value = self.b.get(var);
        self.b.compare(test, value, Value::u32(point))
    }

    /// Emits `if (condition) body`.
    fn when(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let label = self.b.function.label();
        self.b.open();
        body(self);
        self.b.jump(Op::Break(label), &[]);
        let blocks = vec![self.b.close(), self.b.block(label, |_| Values::new())];
        self.b.construct(Op::If(label), &[condition], blocks, &[]);
    }

    fn return_if_gate_is_closed(&mut self, can_suspend: bool) {
        let mut is_closed = self.state.is_gate_closed(&mut self.b, can_suspend);
        // The state is read-only, and so uniform, in a shader that cannot suspend.
        if can_suspend {
            is_closed = self.for_whole_group(self.analysis.level, is_closed);
        }
        self.b.when(is_closed, |b| b.jump(Op::Return, &[]));
    }

    /// Restores the points and the memory. What was not suspended returns at once, and so does what starts
    /// too late to do any work: it stays suspended as it is.
    fn begin_resuming(&mut self) {
        let level = self.analysis.level;
        let saved = |slot, is_uniform| [Saved { slot, ty: Type::I32, is_uniform }];
        let item_point = self.state.restore(&mut self.b, &saved(ITEM_POINT, false))[0];
        let is_suspended = self.b.compare(Compare::Ne, item_point, NO_POINT);
        let is_suspended = self.for_whole_group(level, is_suspended);
        let has_ended = self.b.unary(Unary::Not, is_suspended);
        self.b.when(has_ended, |b| b.jump(Op::Return, &[]));
        let must_wait = self.counter.is_exhausted(&mut self.b);
        let must_wait = self.for_whole_group(level, must_wait);
        self.when(must_wait, |this| {
            this.counter.report(&mut this.b, None);
            this.b.jump(Op::Return, &[]);
        });
        self.b.set(self.resuming_at.item, item_point);
        self.state.save(&mut self.b, ITEM_POINT, NO_POINT);
        self.state.copy_variables(&mut self.b, Direction::Restore);
        if level == Level::Group {
            let group_point = self.state.restore(&mut self.b, &saved(GROUP_POINT, true))[0];
            self.b.set(self.resuming_at.group, group_point);
            self.b.effect(LOCAL_BARRIER, &[]);
        }
    }

    /// Saves the points and the memory of what has been suspended.
    fn finish_suspending(&mut self) {
        let level = self.analysis.level;
        let is_suspended = self.test(self.suspended_at.of(level), Compare::Ne, 0);
        self.when(is_suspended, |this| {
            let item_point = this.b.get(this.suspended_at.item);
            this.state.save(&mut this.b, ITEM_POINT, item_point);
            if level == Level::Group {
                // The vote that suspended the group has ordered its local memory.
                let group_point = this.b.get(this.suspended_at.group);
                this.state.save(&mut this.b, GROUP_POINT, group_point);
            }
            this.state.copy_variables(&mut this.b, Direction::Save);
            this.state.close_gate(&mut this.b);
        });
    }

    /// Rewrites the instructions of a block that has points. `defined` starts as the block's parameters.
    fn insts(&mut self, insts: Vec<Inst>, mut defined: Vec<Reg>, level: Level, exit: &Exit) {
        let mut plain = Vec::new();
        for inst in insts {
            let Some(&points) = inst.op.label().and_then(|label| self.analysis.constructs.get(&label)) else {
                defined.extend(&inst.results);
                plain.push(inst);
                continue;
            };
            // What is dead here is dead at all later points too.
            defined.retain(|&reg| self.analysis.is_live(reg, points));
            self.reserve(&defined);
            self.skip_when_resuming(std::mem::take(&mut plain), level);

            self.b.span = inst.span;
            let results = inst.results.to_vec();
            self.construct_unless_past(inst, points, level);
            if points.is_region {
                defined.extend(results);
                self.end_region(points.last + 1, &defined, exit);
            } else {
                let is_suspended = self.test(self.suspended_at.of(level), Compare::Ne, 0);
                self.when(is_suspended, |this| this.save_and_leave(&defined, exit));
                defined.extend(results);
            }
        }
        plain.into_iter().for_each(|inst| self.plain(inst));
    }

    /// Both shaders of a kernel make the same calls in the same order, and so agree on the slots.
    fn reserve(&mut self, regs: &[Reg]) {
        regs.iter().for_each(|&reg| _ = self.state.reserve(reg, self.b.function.regs[reg].ty));
    }

    fn save_and_leave(&mut self, regs: &[Reg], exit: &Exit) {
        for &reg in regs.iter().filter(|_| self.mode != Mode::Fixed) {
            let slot = self.state.reserve(reg, self.b.function.regs[reg].ty);
            self.state.save(&mut self.b, slot, self.replacements.get(reg.into()));
        }
        self.b.jump(Op::Break(exit.label), &exit.zeros);
    }

    /// Suspends the whole group if any of its work-items was suspended in the region before `point`.
    fn end_region(&mut self, point: u32, live: &[Reg], exit: &Exit) {
        self.arrive(point, Level::Group);
        let is_suspended = self.test(self.suspended_at.item, Compare::Ne, 0);
        let anyone = self.for_whole_group(Level::Group, is_suspended);
        self.when(anyone, |this| {
            let own_point = this.b.get(this.suspended_at.item);
            let item_point = this.b.select(is_suspended, own_point, Value::u32(point));
            this.b.set(this.suspended_at.item, item_point);
            this.b.set(this.suspended_at.group, Value::u32(point));
            this.save_and_leave(live, exit);
        });
    }

    /// Ends the resuming of a work-item, and at the group level of its group, if `point` is where it left.
    fn arrive(&mut self, point: u32, level: Level) {
        if self.mode != Mode::Resume {
            return;
        }
        let levels: &[Level] =
            if level == Level::Group { &[Level::Item, Level::Group] } else { &[Level::Item] };
        for var in levels.iter().map(|&level| self.resuming_at.of(level)) {
            let target = self.b.get(var);
            let is_here = self.b.compare(Compare::Eq, target, Value::u32(point));
            let remaining = self.b.select(is_here, NO_POINT, target);
            self.b.set(var, remaining);
        }
    }

    /// Emits an instruction that has no points, with the charges of its costly branches and counted loops.
    fn plain(&mut self, mut inst: Inst) {
        self.replacements.apply(&mut inst.args);
        for (at, block) in inst.blocks.iter_mut().enumerate() {
            self.b.open();
            self.b.span = inst.span;
            self.charge_branch(inst.op, at);
            if let Some(&charge) = inst.op.label().and_then(|label| self.tariff.counted.get(&label)) {
                let (fuel, cost) =
                    self.bill(charge, *self.loops.last().expect("a watched loop is around it"));
                self.counter.charge(&mut self.b, fuel, cost);
            }
            std::mem::take(&mut block.insts).into_iter().for_each(|inner| self.plain(inner));
            block.insts = self.b.close().insts;
        }
        self.b.push(inst);
    }

    /// A loop at the group level is charged for all its branches in each iteration instead.
    fn charge_branch(&mut self, construct: Op, block: usize) {
        let cost = construct.label().and_then(|label| self.tariff.branches.get(&(label, block)));
        if let (Some(&cost), Some(Level::Item)) = (cost, self.loops.last()) {
            self.counter.charge(&mut self.b, self.counter.item_fuel, cost);
        }
    }

    /// Emits instructions that have no points, and that come before some.
    fn skip_when_resuming(&mut self, insts: Vec<Inst>, level: Level) {
        if self.mode != Mode::Resume || insts.is_empty() {
            return insts.into_iter().for_each(|inst| self.plain(inst));
        }
        let is_invariant =
            |inst: &Inst| inst.results.first().is_some_and(|&reg| self.analysis.invariant.contains(reg));
        let (invariant, others): (Vec<Inst>, Vec<Inst>) = insts.into_iter().partition(is_invariant);
        invariant.into_iter().for_each(|inst| self.plain(inst));
        let results: Vec<Reg> = others.iter().flat_map(|inst| inst.results.iter().copied()).collect();
        let is_running = self.test(self.resuming_at.of(level), Compare::Eq, 0);
        self.compute_or_restore(is_running, &results, level, |this| {
            others.into_iter().for_each(|inst| this.plain(inst));
        });
    }

    /// Emits a construct with points. A work-item that resumes at a later point skips it.
    fn construct_unless_past(&mut self, inst: Inst, points: Points, level: Level) {
        let level = if points.is_region { Level::Item } else { level };
        self.reserve(&inst.results);
        if self.mode != Mode::Resume {
            return self.construct(inst, points, level);
        }
        let results = inst.results.to_vec();
        let enters = self.test(self.resuming_at.of(level), Compare::ULe, points.last);
        self.compute_or_restore(enters, &results, level, |this| this.construct(inst, points, level));
    }

    /// Emits `if (computes) compute else restore`, and replaces `regs` with the results. A register that has
    /// no slot is dead at every later point, so zero serves for it.
    fn compute_or_restore(
        &mut self,
        computes: Value,
        regs: &[Reg],
        level: Level,
        compute: impl FnOnce(&mut Self),
    ) {
        let label = self.b.function.label();
        self.b.open();
        compute(self);
        let computed: Values = regs.iter().map(|&reg| self.replacements.get(reg.into())).collect();
        self.b.jump(Op::Break(label), &computed);
        let yes = self.b.close();

        self.b.open();
        let restored = self.restore(regs, level);
        self.b.jump(Op::Break(label), &restored);
        let no = self.b.close();

        let types: Vec<Type> = regs.iter().map(|&reg| self.b.function.regs[reg].ty).collect();
        let results = self.b.construct(Op::If(label), &[computes], vec![yes, no], &types);
        self.replacements.set_all(&mut self.b.function, regs, &results);
    }

    fn restore(&mut self, regs: &[Reg], level: Level) -> Values {
        let describe = |&reg: &Reg| {
            let is_uniform = level == Level::Group && !self.analysis.uniformity.varying.contains(reg);
            Some(Saved { slot: self.state.slot_of(reg)?, ty: self.b.function.regs[reg].ty, is_uniform })
        };
        let wanted: Vec<Saved> = regs.iter().filter_map(describe).collect();
        let mut restored = self.state.restore(&mut self.b, &wanted).into_iter();
        let each = regs.iter().map(|&reg| {
            let value = self.state.slot_of(reg).and_then(|_| restored.next());
            value.unwrap_or(Value::zero(self.b.function.regs[reg].ty))
        });
        each.collect()
    }

    fn construct(&mut self, mut inst: Inst, points: Points, level: Level) {
        let label = inst.op.label().expect("only a construct has points");
        let zeros = inst.results.iter().map(|&reg| Value::zero(self.b.function.regs[reg].ty)).collect();
        let exit = Exit { label, zeros };
        self.replacements.apply(&mut inst.args);
        let is_loop = matches!(inst.op, Op::Loop(..));
        if is_loop {
            self.enter_loop(&mut inst, points, level);
        }
        for (at, block) in inst.blocks.iter_mut().enumerate() {
            self.b.open();
            self.b.span = inst.span;
            if is_loop {
                self.loop_head(&block.params, points, level, &exit);
            } else {
                self.unless_resuming(level, |this| this.charge_branch(inst.op, at));
            }
            self.insts(std::mem::take(&mut block.insts), block.params.clone(), level, &exit);
            block.insts = self.b.close().insts;
        }
        self.loops.pop_if(|_| is_loop);
        self.b.push(inst);
    }

    /// A work-item that resumes anywhere in a loop starts it with the saved values of its parameters.
    fn enter_loop(&mut self, inst: &mut Inst, points: Points, level: Level) {
        if self.loops.is_empty() {
            self.sites.push(inst.span);
        }
        self.loops.push(level);
        let params = &inst.blocks[0].params;
        self.reserve(params);
        if self.mode != Mode::Resume {
            return;
        }
        let is_running = self.test(self.resuming_at.of(level), Compare::Eq, 0);
        let label = self.b.function.label();
        let yes = self.b.block(label, |_| inst.args.clone());
        self.b.open();
        let restored = self.restore(params, level);
        self.b.jump(Op::Break(label), &restored);
        let no = self.b.close();
        let types: Vec<Type> = params.iter().map(|&reg| self.b.function.regs[reg].ty).collect();
        inst.args = self.b.construct(Op::If(label), &[is_running], vec![yes, no], &types);
        self.arrive(points.first, level);
    }

    /// Gives the fuel that pays for an iteration at this level, and how much.
    fn bill(&self, charge: Charge, level: Level) -> (Var, Cost) {
        match level {
            Level::Item => (self.counter.item_fuel, charge.common),
            Level::Group => (self.counter.group_fuel, charge.whole),
        }
    }

    /// Checks the fuel and then charges the iteration, so that each dispatch runs at least one.
    fn loop_head(&mut self, params: &[Reg], points: Points, level: Level, exit: &Exit) {
        let (fuel, cost) = self.bill(self.tariff.loops[&exit.label], level);
        let check_and_charge = |this: &mut Self| {
            let is_overdrawn = this.test(fuel, Compare::SLt, 0);
            this.when(is_overdrawn, |this| {
                let must_suspend = this.counter.draw(&mut this.b, fuel);
                let must_suspend = this.for_whole_group(level, must_suspend);
                this.when(must_suspend, |this| this.suspend_at(points.first, params, level, exit));
            });
            this.counter.charge(&mut this.b, fuel, cost);
        };
        if points.last > points.first {
            self.unless_resuming(level, check_and_charge);
        } else {
            check_and_charge(self);
        }
    }

    /// Emits a charge that a work-item skips on the way back to its point. If it paid again, it could arrive with
    /// no fuel each time.
    fn unless_resuming(&mut self, level: Level, charge: impl FnOnce(&mut Self)) {
        if self.mode != Mode::Resume {
            return charge(self);
        }
        let is_running = self.test(self.resuming_at.of(level), Compare::Eq, 0);
        self.when(is_running, charge);
    }

    fn suspend_at(&mut self, point: u32, params: &[Reg], level: Level, exit: &Exit) {
        self.counter.report(&mut self.b, Some(self.sites.len() - 1));
        self.b.set(self.suspended_at.item, Value::u32(point));
        self.b.set(self.suspended_at.of(level), Value::u32(point));
        self.save_and_leave(params, exit);
    }
}
