//! Finds an interval for each integer, and removes the tests that the intervals decide, bounds guards above
//! all.
//!
//! The pass makes a forward walk. A branch narrows the intervals of its condition's operands for as long
//! as the condition is known: in its blocks, and after a guard clause. A loop's parameters can be anything,
//! unless they are counters, or an earlier walk has bounded them. All arithmetic wraps, as it does at run time.

mod carried;
mod counters;
mod differences;
mod interval;

use crate::MAX_GROUPS;
use crate::analysis::loops::{Loop, MAX_CONDITIONS, is_exit, short_circuit};
use crate::rewrite::Replacements;
use carried::Carried;
use cranelift_entity::{EntitySet, SecondaryMap};
use differences::Order;
use interval::Interval;
use rustc_hash::FxHashMap;
use webcl_ir::eval::evaluate;
use webcl_ir::{
    Binary, Block, Compare, Convert, Function, Input, Inst, Label, Op, Query, Reg, Type, Unary, Value,
};

/// A comparison's operands are evaluated again to this depth, to use what branches have shown since their
/// definition.
const REFINING_DEPTH: u32 = 5;

/// Holds what is known of a launch.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub local_size: [u32; 3],
    /// This has the meaning of `Variant::sliced`.
    pub sliced: bool,
    pub input: &'a dyn Fn(Input) -> Option<u32>,
}

impl Facts<'_> {
    /// Returns the facts of one dispatch with no offset.
    pub fn of(local_size: [u32; 3]) -> Facts<'static> {
        Facts { local_size, sliced: false, input: &|_| None }
    }
}

/// Maps each loop with a known bound to the most iterations that it can run.
pub type Trips = FxHashMap<Label, f64>;

/// Returns the most iterations that a loop can run, which is infinite if no bound is known.
pub fn trips(all: &Trips, of_loop: &Inst) -> f64 {
    of_loop.op.label().and_then(|label| all.get(&label).copied()).unwrap_or(f64::INFINITY)
}

/// Replaces the operands that have only one possible value with constants, and leaves it to `fold` to use
/// them.
pub fn run(function: &mut Function, facts: &Facts) -> Trips {
    let first = walk(function, facts, Intervals::new());
    match first.hindsight() {
        Some(known) => walk(function, facts, known).trips,
        None => first.trips,
    }
}

/// `known` holds intervals that are true wherever their registers are defined.
fn walk<'a>(function: &'a mut Function, facts: &'a Facts<'a>, known: Intervals) -> Ranges<'a> {
    let mut body = std::mem::take(&mut function.body);
    let mut pass = Ranges {
        function,
        facts,
        intervals: known,
        narrowed: Vec::new(),
        orders: Vec::new(),
        touched: EntitySet::new(),
        definitions: SecondaryMap::new(),
        short_circuits: FxHashMap::default(),
        strides: FxHashMap::default(),
        results: Results::default(),
        live_results: None,
        carried: Carried::default(),
        replacements: Replacements::default(),
        trips: Trips::default(),
    };
    pass.block(&mut body, None);
    pass.function.body = body;
    pass
}

type Intervals = SecondaryMap<Reg, Option<Interval>>;
type Results = FxHashMap<Label, Vec<Interval>>;

struct Ranges<'a> {
    function: &'a mut Function,
    facts: &'a Facts<'a>,
    intervals: Intervals,
    /// Conditions have replaced these intervals, which are restored at the end of the condition's block.
    narrowed: Vec<(Reg, Option<Interval>)>,
    /// The conditions that are known here give these orders.
    orders: Vec<Order>,
    /// These registers have been in `narrowed` at some time.
    touched: EntitySet<Reg>,
    definitions: SecondaryMap<Reg, Option<(Op, Value, Value)>>,
    short_circuits: FxHashMap<Reg, (bool, (Value, bool))>,
    /// This holds the first value and the step of each counter for which both are known.
    strides: FxHashMap<Reg, (i128, i128)>,
    /// This holds the union of the values that each construct's `Break`s have passed so far.
    results: Results,
    /// While the walk is in code that cannot run, this keeps `results` from the `Break`s there.
    live_results: Option<Results>,
    carried: Carried,
    replacements: Replacements,
    trips: Trips,
}

fn is_tracked(ty: Type) -> bool {
    ty.is_int() || ty == Type::Bool
}

impl Ranges<'_> {
    fn of(&self, value: Value) -> Interval {
        match value {
            Value::Const(Type::Bool, bits) => Interval::new(bits, bits),
            Value::Const(ty, bits) => Interval::new(ty.signed(bits), ty.signed(bits)),
            _ => value
                .reg()
                .and_then(|reg| self.intervals[reg])
                .unwrap_or(Interval::all(self.function.type_of(value))),
        }
    }

    fn definition(&self, value: Value) -> Option<(Op, Value, Value)> {
        self.definitions[value.reg()?]
    }

    /// Calls `work`, and then forgets the conditions that it assumed.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let narrowed = self.narrowed.len();
        let orders = self.orders.len();
        let outcome = work(self);
        for (reg, before) in self.narrowed.drain(narrowed..).rev() {
            self.intervals[reg] = before;
        }
        self.orders.truncate(orders);
        outcome
    }

    fn block(&mut self, block: &mut Block, condition: Option<(Value, bool)>) {
        let was_live = self.live_results.is_none();
        self.scoped(|pass| {
            if let Some((condition, holds)) = condition {
                pass.follow_branch(condition, holds);
            }
            block.insts.retain_mut(|inst| pass.inst(inst));
        });
        if let Some(results) = self.live_results.take_if(|_| was_live) {
            self.results = results;
        }
    }

    /// Takes note that the rest of the block runs only if the condition has the value `holds`.
    fn follow_branch(&mut self, condition: Value, holds: bool) {
        if condition == Value::bool(!holds) && self.live_results.is_none() {
            self.live_results = Some(std::mem::take(&mut self.results));
        }
        self.assume(condition, holds);
    }

    /// Returns whether the instruction stays.
    fn inst(&mut self, inst: &mut Inst) -> bool {
        self.replacements.apply(&mut inst.args);
        for arg in &mut inst.args {
            let ty = self.function.type_of(*arg);
            if let Some(value) = self.of(*arg).single().filter(|_| is_tracked(ty)) {
                *arg = Value::of(ty, value as u64);
            }
        }
        match inst.op {
            op if op.is_pure() => return self.operation(inst),
            Op::Break(label) => {
                let given: Vec<Interval> = inst.args.iter().map(|&arg| self.of(arg)).collect();
                let all = self.results.entry(label).or_insert_with(|| given.clone());
                all.iter_mut().zip(given).for_each(|(all, given)| *all = all.union(given));
            }
            Op::If(_) => {
                let condition = inst.args[0];
                self.block(&mut inst.blocks[0], Some((condition, true)));
                self.block(&mut inst.blocks[1], Some((condition, false)));
                self.short_circuits.extend(short_circuit(inst).map(|first| (inst.results[0], first)));
            }
            Op::Continue(label) => self.carry(label, inst),
            Op::Loop(label, _) => {
                self.carry(label, inst);
                self.enter_loop(inst);
                if self.live_results.is_some() {
                    self.trips.insert(label, 0.0);
                }
                self.block(&mut inst.blocks[0], None);
            }
            _ => inst.blocks.iter_mut().for_each(|block| self.block(block, None)),
        }
        let given = inst.op.label().and_then(|label| self.results.remove(&label)).unwrap_or_default();
        inst.results.iter().zip(given).for_each(|(&reg, interval)| self.intervals[reg] = Some(interval));
        if is_exit(inst) {
            self.follow_branch(inst.args[0], false);
        }
        true
    }

    fn enter_loop(&mut self, inst: &Inst) {
        let Some(label) = inst.op.label() else { return };
        let Some(found) = Loop::of(inst) else { return };
        let mut trips = None::<i128>;
        for counter in found.counters() {
            let param = found.body.params[counter.index];
            let ty = self.function.regs[param].ty;
            let fixed = found.is_invariant(counter.bound);
            let values = [inst.args[counter.index], counter.step, counter.bound]
                .map(|value| self.replacements.get(value));
            // A bound that the body computes has an interval only if an earlier walk found one.
            let intervals @ [first, step, _] = values.map(|value| self.refined(value));
            self.carried.bounds.extend(counter.bound.reg().filter(|_| !fixed));
            let Some(counter_range) =
                counters::counter_range(&counter, intervals, fixed, ty).filter(|_| ty.is_int())
            else {
                continue;
            };
            self.intervals[param] = self.of(param.into()).intersection(counter_range.values);
            if let (Binary::Add | Binary::Sub, Some(first), Some(step @ 1..)) =
                (counter.op, first.single(), step.single().map(i128::abs))
                && counter_range.values != Interval::all(ty)
            {
                self.strides.insert(param, (first, step));
            }
            let is_steady =
                fixed && matches!(counter.op, Binary::Add | Binary::Sub) && counter.test != Compare::Ne;
            let by_distance = counter_range.trips.filter(|_| is_steady).map(|_| {
                let [start, _, end] = values;
                let (low, high) = if counter.below { (start, end) } else { (end, start) };
                self.distance(low, high, interval::is_signed(counter.test))
                    / step.low.abs().min(step.high.abs())
                    + 1
            });
            trips = [trips, counter_range.trips, by_distance].into_iter().flatten().min();
        }
        let Some(trips) = trips else { return };
        self.trips.insert(label, trips as f64);
        // The trip count also bounds every other parameter that has a fixed step.
        for (index, op, step) in found.steps() {
            let param = found.body.params[index];
            let step = self.of(self.replacements.get(step));
            let ty = self.function.regs[param].ty;
            if matches!(op, Binary::Add | Binary::Sub) && ty.bits() <= 32 && trips < 1 << 32 {
                let moved = Interval::new(step.low.min(0) * trips, step.high.max(0) * trips);
                let first = self.of(inst.args[index]);
                let values = if op == Binary::Add { first.plus(moved) } else { first.minus(moved) };
                if values.is_within(Interval::all(ty)) {
                    self.intervals[param] = self.of(param.into()).intersection(values);
                }
            }
        }
    }

    /// Returns the interval of a unary or binary operation, given the operands' intervals `a` and `b`.
    fn arithmetic(&self, op: Op, [x, y]: [Value; 2], a: Interval, b: Interval) -> Interval {
        let ty = self.function.type_of(x);
        let plain = match op {
            Op::Unary(op) => interval::unary(op, a, ty),
            Op::Binary(op) => interval::binary(op, a, b, ty),
            _ => Interval::all(ty),
        };
        if op != Op::Binary(Binary::Sub) {
            return plain;
        }
        if let Some((_, divisor)) = self.division(y).filter(|division| division.0 == x) {
            return a.rounded_down(divisor);
        }
        let tighter = self.remainder(x, y).or_else(|| self.ordered_difference(x, y));
        tighter.and_then(|tighter| tighter.intersection(plain)).unwrap_or(plain)
    }

    /// Returns the interval of a select. Each operand counts with the values that it has when it is chosen.
    fn select(&mut self, inst: &Inst) -> Interval {
        let condition = inst.args[0];
        let choices @ [(_, yes), (_, no)] =
            [(inst.args[1], true), (inst.args[2], false)].map(|(choice, holds)| {
                self.scoped(|pass| {
                    pass.assume(condition, holds);
                    (choice, pass.refined(choice))
                })
            });
        match condition {
            Value::TRUE => yes,
            Value::FALSE => no,
            _ => {
                self.carried.choices.insert(inst.results[0], choices);
                yes.union(no)
            }
        }
    }

    /// Returns a value's interval, given the conditions that have narrowed its operands since it was
    /// defined.
    fn refined(&self, value: Value) -> Interval {
        self.refinement(value, REFINING_DEPTH).unwrap_or_else(|| self.of(value))
    }

    /// Returns `None` if no condition has narrowed the value or its operands.
    fn refinement(&self, value: Value, depth: u32) -> Option<Interval> {
        let reg = value.reg()?;
        if let (Some((op @ (Op::Unary(_) | Op::Binary(_)), x, y)), 1..) = (self.definitions[reg], depth) {
            let a = self.refinement(x, depth - 1);
            let b = self.refinement(y, depth - 1);
            if a.is_some() || b.is_some() {
                let a = a.unwrap_or_else(|| self.of(x));
                let b = b.unwrap_or_else(|| self.of(y));
                return self.arithmetic(op, [x, y], a, b).intersection(self.of(value));
            }
        }
        self.touched.contains(reg).then(|| self.of(value))
    }

    fn operation(&mut self, inst: &mut Inst) -> bool {
        let reg = inst.results[0];
        let operand = |at: usize| inst.args.get(at).copied().unwrap_or(Value::FALSE);
        let ty = self.function.regs[reg].ty;
        let from = self.function.type_of(operand(0));
        let x = operand(0);
        let y = operand(1);
        if !is_tracked(ty) || !is_tracked(from) {
            return true;
        }
        let a = self.of(x);
        let b = self.of(y);
        let interval = match inst.op {
            _ if let Some(result @ Value::Const(..)) = evaluate(inst.op, &inst.args, ty) => self.of(result),
            Op::Unary(_) | Op::Binary(_) => self.arithmetic(inst.op, [x, y], a, b),
            Op::Convert(op) => interval::convert(op, a, from, ty),
            Op::Compare(test) => {
                let a = self.refined(x);
                let b = self.refined(y);
                let can_hold = interval::satisfy(test, a, b, from).is_some();
                let can_fail = test.negated().is_none_or(|(opposite, swapped)| {
                    let (a, b) = if swapped { (b, a) } else { (a, b) };
                    interval::satisfy(opposite, a, b, from).is_some()
                });
                Interval::new(can_hold && !can_fail, can_hold)
            }
            Op::Select => self.select(inst),
            Op::Query(query) => self.query(query),
            Op::Input(input) => self.input(input).read_as(ty, true),
            _ => Interval::all(ty),
        };
        if let Some(same) = self.unchanged_operand(inst.op, x, y) {
            self.replacements.set(self.function, reg, same);
            return false;
        }
        self.reduce_strength(inst, a, b);
        self.intervals[reg] = Some(interval);
        self.definitions[reg] =
            inst.args.first().map(|&first| (inst.op, first, *inst.args.last().unwrap_or(&first)));
        true
    }

    /// Returns the interval of an input, read as an unsigned number.
    fn input(&self, input: Input) -> Interval {
        match ((self.facts.input)(input), input) {
            (Some(value), _) => Interval::new(value, value),
            (_, Input::Size { .. } | Input::Offset { .. } | Input::PrintSize | Input::Image { .. }) => {
                Interval::new(0, i32::MAX)
            }
            _ => Interval::new(0, u32::MAX),
        }
    }

    fn query(&self, query: Query) -> Interval {
        let size = |dimension: u8| i128::from(self.facts.local_size[usize::from(dimension)]);
        let limited = |input, usual: Interval| match self.input(input) {
            known if self.facts.sliced || known.single().is_some() => known,
            _ => usual,
        };
        let groups = |d| limited(Input::GroupCount(d), Interval::new(1, MAX_GROUPS));
        let interval = match query {
            Query::LocalId(d) => Interval::new(0, size(d) - 1),
            Query::LocalIndex => Interval::new(0, size(0) * size(1) * size(2) - 1),
            Query::GroupId(d) => Interval::new(0, groups(d).high - 1),
            Query::GlobalId(d) => limited(Input::GlobalOffset(d), Interval::new(0, 0))
                .plus(Interval::new(0, groups(d).high * size(d) - 1)),
            Query::GroupCount(d) => groups(d),
            _ => Interval::all(Type::I32),
        };
        interval.read_as(Type::I32, true)
    }

    /// Returns the operand that an operation leaves unchanged on these intervals, if there is one.
    fn unchanged_operand(&self, op: Op, x: Value, y: Value) -> Option<Value> {
        let Op::Binary(op) = op else { return None };
        let a = self.of(x);
        let b = self.of(y);
        let (ordered, least) = match op {
            Binary::And if b.single().is_some_and(|mask| mask > 0 && mask & (mask + 1) == 0) => {
                return a.is_within(Interval::new(0, b.low)).then_some(x);
            }
            Binary::SRem | Binary::URem => return (a.low >= 0 && a.high < b.low).then_some(x),
            Binary::SMin | Binary::SMax => (true, op == Binary::SMin),
            Binary::UMin | Binary::UMax => (a.low >= 0 && b.low >= 0, op == Binary::UMin),
            _ => return None,
        };
        let x_is_least = if a.high <= b.low { Some(true) } else { (b.high <= a.low).then_some(false) };
        x_is_least.filter(|_| ordered).map(|x_is_least| if x_is_least == least { x } else { y })
    }

    /// Swaps an operation for a simpler one that agrees with it on these intervals.
    fn reduce_strength(&self, inst: &mut Inst, a: Interval, b: Interval) {
        match inst.op {
            Op::Binary(Binary::SDiv) if a.low >= 0 && b.low > 0 => inst.op = Op::Binary(Binary::UDiv),
            Op::Binary(Binary::SRem) if a.low >= 0 && b.low > 0 => inst.op = Op::Binary(Binary::URem),
            Op::Convert(Convert::SExt) if a.low >= 0 && self.function.type_of(inst.args[0]) != Type::Bool => {
                inst.op = Op::Convert(Convert::ZExt);
            }
            // `x + y < x` is `y < 0` unless the sum overflows, which is how pointers test for that.
            Op::Compare(Compare::SLt) => {
                let sum = self.definition(inst.args[0]);
                let Some((Op::Binary(Binary::Add), x, y)) = sum else { return };
                let ty = self.function.type_of(x);
                if x == inst.args[1] && self.of(x).plus(self.of(y)).is_within(Interval::all(ty)) {
                    inst.args = [y, Value::zero(ty)][..].into();
                }
            }
            _ => {}
        }
    }

    /// Narrows `x` and `y`, given that their comparison has the result `holds`.
    fn satisfy(&mut self, test: Compare, holds: bool, x: Value, y: Value) -> Option<()> {
        let (test, swapped) = if holds { (test, false) } else { test.negated()? };
        let (x, y) = if swapped { (y, x) } else { (x, y) };
        let (a, b) = interval::satisfy(test, self.of(x), self.of(y), self.function.type_of(x))?;
        for (value, interval) in [(x, a), (y, b)] {
            self.narrow_sum(value, interval);
            self.narrow_dividend(value);
        }
        self.order(test, x, y);
        Some(())
    }

    /// Narrows a value and, if it is a constant away from another, that one too.
    fn narrow_sum(&mut self, value: Value, interval: Interval) {
        self.narrow(value, interval);
        if let Some((Op::Binary(Binary::Add), x, step @ Value::Const(ty, _))) = self.definition(value) {
            self.narrow(x, self.of(value).minus(self.of(step)).read_as(ty, true));
        }
    }

    /// If `value` is the remainder of a division by a constant that rounds down, returns the dividend and the
    /// divisor.
    fn division(&self, value: Value) -> Option<(Value, i128)> {
        let (Op::Binary(op), x, y) = self.definition(value)? else { return None };
        match (op, self.of(y).single()?) {
            (Binary::And, mask @ 1..) if mask & (mask + 1) == 0 => Some((x, mask + 1)),
            (Binary::URem | Binary::SRem, divisor @ 1..) if self.of(x).low >= 0 => Some((x, divisor)),
            _ => None,
        }
    }

    /// If `value` is a remainder that is now known, narrows the number that was divided.
    fn narrow_dividend(&mut self, value: Value) -> Option<()> {
        let remainder = self.of(value).single()?;
        let (x, divisor) = self.division(value)?;
        self.narrow_sum(x, self.of(x).on_stride(remainder, divisor));
        Some(())
    }

    fn narrow(&mut self, value: Value, interval: Interval) {
        if let (Some(reg), Some(mut both)) = (value.reg(), self.of(value).intersection(interval)) {
            if let Some(&(first, step)) = self.strides.get(&reg) {
                both = both.on_stride(first, step);
            }
            self.touched.insert(reg);
            self.narrowed.push((reg, self.intervals[reg].replace(both)));
        }
    }

    fn assume(&mut self, condition: Value, holds: bool) {
        let mut work = vec![(condition, holds)];
        for _ in 0..MAX_CONDITIONS {
            let Some((condition, holds)) = work.pop() else { return };
            self.narrow(condition, Interval::new(holds, holds));
            let first = condition.reg().and_then(|reg| self.short_circuits.get(&reg));
            work.extend(first.filter(|first| first.0 == holds).map(|first| first.1));
            match (self.definition(condition), holds) {
                (Some((Op::Unary(Unary::Not), inner, _)), _) => work.push((inner, !holds)),
                (Some((Op::Binary(Binary::And), a, b)), true)
                | (Some((Op::Binary(Binary::Or), a, b)), false) => {
                    work.extend([(a, holds), (b, holds)]);
                }
                (Some((Op::Compare(test), x, y)), _) => {
                    self.satisfy(test, holds, x, y);
                }
                _ => {}
            }
        }
    }
}
