//! Rewrites a function for several work-items at once, instruction by instruction.
//!
//! What is the same for all is computed once, and the rest once for each. Where their paths part, each has a flag
//! that says whether it is *active*, and that guards its accesses. The blocks of a masked construct then run one
//! after the other. A jump to such a construct records the active work-items' values, and ends the block.

use super::ITEMS;
use super::divergence::Divergence;
use rustc_hash::FxHashMap;
use webcl_ir::{
    Binary, Block, Builder, Compare, Function, Inst, Label, Op, Reg, Type, Unary, Unroll, Value, ValueInfo,
    Var,
};
use webcl_passes::clone::Cloner;
use webcl_passes::loops::Loop;
use webcl_passes::rewrite::reopen;
use webcl_passes::usage;

/// A block of at most this size runs even if no work-item is active, so that its accesses can merge with others.
const SHORT_BLOCK: usize = 40;

type Mask = [Value; ITEMS];
type MaskVars = [Var; ITEMS];

/// The function's one parameter becomes the number of each work-item. Variables are left for `ssa`.
pub fn run(function: &mut Function) {
    let divergence = Divergence::of(function);
    let number = std::mem::take(&mut function.body.params);
    let (mut b, insts) = reopen(function);
    let mut items: [Cloner; ITEMS] = Default::default();
    items.iter_mut().zip(0..).for_each(|(item, at)| item.bind(&number, &[Value::u32(at)]));
    let active = new_mask(&mut b, Value::TRUE);
    let mut pass = Interleaver {
        b,
        divergence,
        items,
        active,
        vars: FxHashMap::default(),
        targets: FxHashMap::default(),
        arm: None,
        loop_depth: 0,
    };
    pass.insts(&insts);
    *function = pass.b.finish();
}

/// A target is a construct as its jumps see it.
struct Target {
    results: Vec<Reg>,
    params: Vec<Reg>,
    /// A masked construct records which work-items have left it, and which go on to its next iteration.
    masks: Option<(MaskVars, MaskVars)>,
    /// This holds the depth of loops around the construct, until the first `Break` to it.
    unreached_at: Option<u32>,
    has_one_continue: bool,
}

/// An arm is a block of a masked construct.
#[derive(Clone, Copy)]
struct Arm {
    label: Label,
    /// The code in the arm runs only while some work-item is active.
    is_skippable: bool,
}

struct Interleaver<'a> {
    b: Builder,
    divergence: Divergence,
    items: [Cloner<'a>; ITEMS],
    active: MaskVars,
    /// A construct's result or parameter has a variable for each work-item, or one for all.
    vars: FxHashMap<Reg, Vec<Var>>,
    targets: FxHashMap<Label, Target>,
    arm: Option<Arm>,
    loop_depth: u32,
}

fn new_mask(b: &mut Builder, first: Value) -> MaskVars {
    std::array::from_fn(|_| {
        let var = b.function.vars.push(ValueInfo::named(Type::Bool, "active"));
        b.set(var, first);
        var
    })
}

impl Interleaver<'_> {
    fn get(&mut self, vars: MaskVars) -> Mask {
        vars.map(|var| self.b.get(var))
    }

    fn set(&mut self, vars: MaskVars, mask: Mask) {
        vars.into_iter().zip(mask).for_each(|(var, value)| self.b.set(var, value));
    }

    fn any_active(&mut self) -> Value {
        self.get(self.active).into_iter().fold(Value::FALSE, |any, own| self.b.or(any, own))
    }

    fn leave_if_none_active(&mut self, label: Label) {
        let any = self.any_active();
        let none = self.b.unary(Unary::Not, any);
        self.b.when(none, |b| b.jump(Op::Break(label), &[]));
    }

    fn insts(&mut self, insts: &[Inst]) {
        for inst in insts {
            self.b.span = inst.span;
            match (inst.op, self.arm) {
                (Op::Break(label) | Op::Continue(label), _) => self.jump(label, inst),
                (Op::Unreachable, Some(arm)) => self.b.jump(Op::Break(arm.label), &[]),
                (op, _) if let Some(label) = op.label() => self.construct(label, inst),
                _ => self.operation(inst),
            }
        }
    }

    fn operation(&mut self, inst: &Inst) {
        let varies = inst.args.iter().any(|&arg| self.divergence.varies(arg));
        for item in 0..if varies { ITEMS } else { 1 } {
            let mut copy = self.items[item].inst(&mut self.b.function, inst);
            if let Some(access) = copy.op.access_mut() {
                let is_needed = match self.arm {
                    _ if varies => self.b.get(self.active[item]),
                    Some(Arm { is_skippable: false, .. }) => self.any_active(),
                    _ => Value::TRUE,
                };
                access.speculable = matches!(inst.op, Op::Load(_)) && inst.args[1] == Value::TRUE;
                copy.args[1] = self.b.and(copy.args[1], is_needed);
            }
            if !varies {
                let results: Vec<Value> = copy.results.iter().map(|&reg| reg.into()).collect();
                self.items.iter_mut().for_each(|other| other.bind(&inst.results, &results));
            }
            self.b.push(copy);
        }
    }

    /// Gives a register its variables, which start as the work-items' values of `first`.
    fn declare(&mut self, reg: Reg, first: Value, is_shared: bool) {
        let own_var = |item: &Cloner| {
            let var = self.b.function.vars.push(self.b.function.regs[reg].clone());
            self.b.set(var, item.value(first));
            var
        };
        let vars = self.items[..if is_shared { 1 } else { ITEMS }].iter().map(own_var).collect();
        self.vars.insert(reg, vars);
    }

    fn read(&mut self, regs: &[Reg]) {
        for &reg in regs {
            let values: Vec<Value> = self.vars[&reg].iter().map(|&var| self.b.get(var)).collect();
            for (item, &value) in self.items.iter_mut().zip(values.iter().cycle()) {
                item.bind(&[reg], &[value]);
            }
        }
    }

    /// With `keeps_inactive`, the variables of the work-items that are not active stay as they are.
    fn write(&mut self, regs: &[Reg], values: &[Value], keeps_inactive: bool) {
        for (reg, &value) in regs.iter().zip(values) {
            for ((&var, item), active) in self.vars[reg].iter().zip(&self.items).zip(self.active) {
                let mut new = item.value(value);
                if keeps_inactive {
                    let [active, old] = [active, var].map(|var| self.b.get(var));
                    new = self.b.select(active, new, old);
                }
                self.b.set(var, new);
            }
        }
    }

    fn jump(&mut self, label: Label, inst: &Inst) {
        let target = self.targets.get_mut(&label).expect("a jump is inside its target");
        let is_break = inst.op == Op::Break(label);
        let receivers = if is_break { target.results.clone() } else { target.params.clone() };
        let (Some((left, continuing)), Some(arm)) = (target.masks, self.arm) else {
            self.write(&receivers, &inst.args, false);
            return self.b.jump(inst.op, &[]);
        };
        let is_first = if is_break {
            target.unreached_at.take() == Some(self.loop_depth)
        } else {
            target.has_one_continue
        };
        self.write(&receivers, &inst.args, !is_first);
        for (arrived, active) in (if is_break { left } else { continuing }).into_iter().zip(self.active) {
            let [earlier, now] = [arrived, active].map(|var| self.b.get(var));
            let both = self.b.or(earlier, now);
            self.b.set(arrived, both);
        }
        self.b.jump(Op::Break(arm.label), &[]);
    }

    fn construct(&mut self, label: Label, inst: &Inst) {
        for &reg in &inst.results {
            let zero = Value::zero(self.b.function.regs[reg].ty);
            self.declare(reg, zero, !self.divergence.varies(reg.into()));
        }
        let is_masked = self.divergence.is_masked(inst);
        let masks =
            is_masked.then(|| (new_mask(&mut self.b, Value::FALSE), new_mask(&mut self.b, Value::FALSE)));
        let target = Target {
            results: inst.results.to_vec(),
            params: inst.blocks[0].params.clone(),
            masks,
            unreached_at: Some(self.loop_depth),
            has_one_continue: Loop::of(inst).is_some(),
        };
        self.targets.insert(label, target);
        let entering = self.get(self.active);
        match inst.op {
            Op::Loop(_, unroll) => self.repeat(label, unroll, inst, masks.map(|masks| masks.1)),
            _ if is_masked => self.arms(inst, entering),
            _ => self.plain(inst),
        }
        self.b.span = inst.span;
        match (masks, self.arm) {
            (Some((left, _)), Some(arm)) if usage::escapes(inst) => {
                let left = self.get(left);
                self.set(self.active, left);
                if arm.is_skippable {
                    self.leave_if_none_active(arm.label);
                }
            }
            (Some(_), _) => self.set(self.active, entering),
            (None, _) => {}
        }
        self.read(&inst.results);
    }

    /// Copies a construct that all work-items take alike.
    fn plain(&mut self, inst: &Inst) {
        let selector = self.items[0].values(&inst.args);
        let copy = |block: &Block| {
            self.b.open();
            self.insts(&block.insts);
            Block { cases: block.cases.clone(), ..self.b.close() }
        };
        let blocks = inst.blocks.iter().map(copy).collect();
        self.b.construct(inst.op, &selector, blocks, &[]);
    }

    /// Runs each block of a masked construct with those of the `undecided` work-items that choose it.
    fn arms(&mut self, inst: &Inst, mut undecided: Mask) {
        for (at, block) in inst.blocks.iter().enumerate() {
            for (item, undecided) in undecided.iter_mut().enumerate() {
                let is_last = at + 1 == inst.blocks.len();
                let chooses = if is_last { Value::TRUE } else { self.chooses(item, inst, block) };
                let active = self.b.and(*undecided, chooses);
                self.b.set(self.active[item], active);
                let passes = self.b.unary(Unary::Not, chooses);
                *undecided = self.b.and(*undecided, passes);
            }
            let is_costly = &mut |inner: &Inst| matches!(inner.op, Op::Loop(..) | Op::Call(_));
            self.arm(block, block.size() > SHORT_BLOCK || block.any(is_costly));
        }
    }

    fn chooses(&mut self, item: usize, inst: &Inst, block: &Block) -> Value {
        let selector = self.items[item].value(inst.args[0]);
        if let Op::If(_) = inst.op {
            return selector;
        }
        block.cases.iter().fold(Value::FALSE, |any, &case| {
            let matches = self.b.compare(Compare::Eq, selector, Value::u32(case));
            self.b.or(any, matches)
        })
    }

    fn arm(&mut self, block: &Block, is_skippable: bool) {
        let label = self.b.function.label();
        let outer = self.arm.replace(Arm { label, is_skippable });
        self.b.open();
        if is_skippable {
            self.leave_if_none_active(label);
        }
        self.insts(&block.insts);
        let body = self.b.close();
        self.b.construct(Op::Scope(label), &[], vec![body], &[]);
        self.arm = outer;
    }

    /// Copies a loop. A masked one has `continuing`, and goes on while any work-item does.
    fn repeat(&mut self, label: Label, unroll: Unroll, inst: &Inst, continuing: Option<MaskVars>) {
        let body = &inst.blocks[0];
        // Counters with one step keep their distance, which shows that their accesses are neighbours.
        let is_shared_step = |&(_, op, step): &(usize, Binary, Value)| {
            matches!(op, Binary::Add | Binary::Sub) && !self.divergence.varies(step)
        };
        let counters: Vec<_> = Loop::of(inst).iter().flat_map(Loop::steps).filter(is_shared_step).collect();
        for (at, (&param, &first)) in body.params.iter().zip(&inst.args).enumerate() {
            let is_counter = counters.iter().any(|counter| counter.0 == at);
            self.declare(param, first, is_counter || !self.divergence.varies(param.into()));
        }
        self.loop_depth += 1;
        self.b.open();
        self.read(&body.params);
        for (at, ..) in counters {
            let [leader, leader_first] =
                [body.params[at].into(), inst.args[at]].map(|it| self.items[0].value(it));
            for item in &mut self.items[1..] {
                let distance = self.b.binary(Binary::Sub, item.value(inst.args[at]), leader_first);
                item.bind(&[body.params[at]], &[self.b.binary(Binary::Add, leader, distance)]);
            }
        }
        match continuing {
            Some(continuing) => {
                self.set(continuing, [Value::FALSE; ITEMS]);
                self.arm(body, true);
                let continuing = self.get(continuing);
                self.set(self.active, continuing);
                self.leave_if_none_active(label);
                self.b.jump(Op::Continue(label), &[]);
            }
            None => self.insts(&body.insts),
        }
        let body = self.b.close();
        self.loop_depth -= 1;
        self.b.construct(Op::Loop(label, unroll), &[], vec![body], &[]);
    }
}
