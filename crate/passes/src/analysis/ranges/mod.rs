//! Value ranges: finds an interval for each integer, and removes the tests that the intervals decide,
//! bounds guards above all.
//!
//! One forward walk. A branch narrows the intervals of its condition's operands for as long as the
//! condition is known: in its blocks, and after a guard clause. A loop's parameters can be anything,
//! unless they are counters. All arithmetic wraps, as it does at run time.

mod counters;
mod interval;

use crate::MAX_GROUPS;
use crate::analysis::loops::{Loop, MAX_CONDITIONS, is_exit, short_circuit};
use crate::rewrite::Replacements;
use cranelift_entity::{EntitySet, SecondaryMap};
use interval::Interval;
use rustc_hash::FxHashMap;
use webcl_ir::{
    Binary, Block, Compare, Convert, Function, Input, Inst, Label, Op, Query, Reg, Type, Unary, Value,
};

/// How many operations deep a comparison's operands are worked out anew, from what has been learnt since.
const REFINING_DEPTH: u32 = 5;

/// What is known of a launch.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub local_size: [u32; 3],
    /// As in `Variant`.
    pub sliced: bool,
    pub input: &'a dyn Fn(Input) -> Option<u32>,
}

impl Facts<'_> {
    /// One dispatch, with no offset.
    pub fn of(local_size: [u32; 3]) -> Facts<'static> {
        Facts { local_size, sliced: false, input: &|_| None }
    }
}

/// The most times that each loop can go round, where that is known.
pub type Trips = FxHashMap<Label, f64>;

/// Infinite if it is not known.
pub fn trips(all: &Trips, of_loop: &Inst) -> f64 {
    of_loop.op.label().and_then(|label| all.get(&label).copied()).unwrap_or(f64::INFINITY)
}

/// What becomes constant is left for `fold`.
pub fn run(function: &mut Function, facts: &Facts) -> Trips {
    let mut body = std::mem::take(&mut function.body);
    let mut pass = Ranges {
        function,
        facts,
        intervals: SecondaryMap::new(),
        narrowed: Vec::new(),
        touched: EntitySet::new(),
        definitions: SecondaryMap::new(),
        short_circuits: FxHashMap::default(),
        paces: FxHashMap::default(),
        results: FxHashMap::default(),
        replacements: Replacements::default(),
        trips: Trips::default(),
    };
    pass.block(&mut body, None);
    let trips = pass.trips;
    function.body = body;
    trips
}

struct Ranges<'a> {
    function: &'a mut Function,
    facts: &'a Facts<'a>,
    intervals: SecondaryMap<Reg, Option<Interval>>,
    /// The intervals that conditions have replaced, to be put back.
    narrowed: Vec<(Reg, Option<Interval>)>,
    /// The registers that have ever been in `narrowed`.
    touched: EntitySet<Reg>,
    definitions: SecondaryMap<Reg, Option<(Op, Value, Value)>>,
    short_circuits: FxHashMap<Reg, (bool, (Value, bool))>,
    /// The first value and the step of each counter for which both are known.
    paces: FxHashMap<Reg, (i128, i128)>,
    /// What the `Break`s so far give each construct.
    results: FxHashMap<Label, Vec<Interval>>,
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

    fn block(&mut self, block: &mut Block, condition: Option<(Value, bool)>) {
        let mark = self.narrowed.len();
        if let Some((condition, holds)) = condition {
            self.assume(condition, holds);
        }
        block.insts.retain_mut(|inst| self.inst(inst));
        for (reg, before) in self.narrowed.drain(mark..).rev() {
            self.intervals[reg] = before;
        }
    }

    /// Whether the instruction stays.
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
                if is_exit(inst) {
                    self.assume(condition, false);
                }
            }
            Op::Loop(..) => {
                self.enter_loop(inst);
                self.block(&mut inst.blocks[0], None);
            }
            _ => inst.blocks.iter_mut().for_each(|block| self.block(block, None)),
        }
        let given = inst.op.label().and_then(|label| self.results.remove(&label)).unwrap_or_default();
        inst.results.iter().zip(given).for_each(|(&reg, interval)| self.intervals[reg] = Some(interval));
        true
    }

    fn enter_loop(&mut self, inst: &Inst) {
        let (Some(found), Some(label)) = (Loop::of(inst), inst.op.label()) else { return };
        let mut trips = None::<i128>;
        for counter in found.counters() {
            let param = found.body.params[counter.index];
            let ty = self.function.regs[param].ty;
            let fixed = found.is_invariant(counter.bound);
            let values = [inst.args[counter.index], counter.step, counter.bound]
                .map(|value| self.replacements.get(value));
            let [first, step, bound] = values.map(|value| self.refined(value));
            let intervals = [first, step, if fixed { bound } else { Interval::all(ty) }];
            let Some(course) = counters::course(&counter, intervals, fixed, ty).filter(|_| ty.is_int())
            else {
                continue;
            };
            self.intervals[param] = self.of(param.into()).intersection(course.values);
            if let (Binary::Add | Binary::Sub, Some(first), Some(step @ 1..)) =
                (counter.op, first.single(), step.single().map(i128::abs))
                && course.values != Interval::all(ty)
            {
                self.paces.insert(param, (first, step));
            }
            let rises = fixed && counter.below && counter.op == Binary::Add && counter.test != Compare::Ne;
            let distance = course
                .trips
                .filter(|_| rises && first.low >= 0)
                .and_then(|_| self.distance(values[0], values[2], 2));
            trips = [trips, course.trips, distance.map(|distance| distance / step.low + 1)]
                .into_iter()
                .flatten()
                .min();
        }
        let Some(trips) = trips else { return };
        self.trips.insert(label, trips as f64);
        // Whatever else moves by a fixed step goes only so far.
        for (index, op, step) in found.steps() {
            let (param, step) = (found.body.params[index], self.of(self.replacements.get(step)));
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

    /// The most that `end`, read in either way, can exceed `start`, if it is made from that by a sum.
    fn distance(&self, start: Value, end: Value, depth: u32) -> Option<i128> {
        let (Op::Binary(op), x, y) = self.definitions[end.reg()?]? else { return None };
        let sum = self.of(x).plus(self.of(y));
        match op {
            Binary::Add if sum.low >= 0 && sum.is_within(Interval::all(self.function.type_of(x))) => {
                [(x, y), (y, x)]
                    .into_iter()
                    .find(|pair| pair.0 == start)
                    .map(|pair| self.of(pair.1).high.max(0))
            }
            Binary::SMin | Binary::UMin if depth > 0 && self.of(x).low >= 0 && self.of(y).low >= 0 => {
                [x, y].into_iter().filter_map(|part| self.distance(start, part, depth - 1)).min()
            }
            _ => None,
        }
    }

    /// A value's interval, given the conditions that have narrowed its operands since it was defined.
    fn refined(&self, value: Value) -> Interval {
        self.refinement(value, REFINING_DEPTH).unwrap_or_else(|| self.of(value))
    }

    /// `None` if no condition has touched the value or its operands.
    fn refinement(&self, value: Value, depth: u32) -> Option<Interval> {
        let reg = value.reg()?;
        if let (Some((Op::Binary(op), x, y)), 1..) = (self.definitions[reg], depth) {
            let [a, b] = [x, y].map(|operand| self.refinement(operand, depth - 1));
            if a.is_some() || b.is_some() {
                let (a, b) = (a.unwrap_or_else(|| self.of(x)), b.unwrap_or_else(|| self.of(y)));
                return interval::binary(op, a, b, self.function.type_of(x)).intersection(self.of(value));
            }
        }
        self.touched.contains(reg).then(|| self.of(value))
    }

    fn operation(&mut self, inst: &mut Inst) -> bool {
        let (reg, operand) =
            (inst.results[0], |at: usize| inst.args.get(at).copied().unwrap_or(Value::FALSE));
        let (ty, from, x, y) =
            (self.function.regs[reg].ty, self.function.type_of(operand(0)), operand(0), operand(1));
        if !is_tracked(ty) || !is_tracked(from) {
            return true;
        }
        let (a, b) = (self.of(x), self.of(y));
        let interval = match inst.op {
            Op::Unary(op) => interval::unary(op, a, ty),
            Op::Binary(op) => interval::binary(op, a, b, ty),
            Op::Convert(op) => interval::convert(op, a, from, ty),
            Op::Compare(test) => {
                let [a, b] = [x, y].map(|operand| self.refined(operand));
                let can_hold = interval::satisfy(test, a, b, from).is_some();
                let can_fail = test.negated().is_none_or(|(opposite, swapped)| {
                    let (a, b) = if swapped { (b, a) } else { (a, b) };
                    interval::satisfy(opposite, a, b, from).is_some()
                });
                Interval::new(can_hold && !can_fail, can_hold)
            }
            Op::Select => match a.single() {
                Some(0) => self.of(operand(2)),
                Some(_) => b,
                None => b.union(self.of(operand(2))),
            },
            Op::Query(query) => self.query(query),
            Op::Input(input) => self.input(input).read_as(ty, true),
            _ => Interval::all(ty),
        };
        if let Some(same) = self.unchanged_operand(inst.op, x, y) {
            self.replacements.set(self.function, reg, same);
            return false;
        }
        self.cheapen(inst, a, b);
        self.intervals[reg] = Some(interval);
        self.definitions[reg] =
            inst.args.first().map(|&first| (inst.op, first, *inst.args.last().unwrap_or(&first)));
        true
    }

    /// As an unsigned number.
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

    /// The operand that an operation gives back as it is.
    fn unchanged_operand(&self, op: Op, x: Value, y: Value) -> Option<Value> {
        let Op::Binary(op) = op else { return None };
        let (a, b) = (self.of(x), self.of(y));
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
    fn cheapen(&self, inst: &mut Inst, a: Interval, b: Interval) {
        match inst.op {
            Op::Binary(Binary::SDiv) if a.low >= 0 && b.low > 0 => inst.op = Op::Binary(Binary::UDiv),
            Op::Binary(Binary::SRem) if a.low >= 0 && b.low > 0 => inst.op = Op::Binary(Binary::URem),
            Op::Convert(Convert::SExt) if a.low >= 0 && self.function.type_of(inst.args[0]) != Type::Bool => {
                inst.op = Op::Convert(Convert::ZExt);
            }
            // `x + y < x` is `y < 0` unless the sum overflows, which is how pointers test for that.
            Op::Compare(Compare::SLt) => {
                let sum = inst.args[0].reg().and_then(|reg| self.definitions[reg]);
                let Some((Op::Binary(Binary::Add), x, y)) = sum else { return };
                let ty = self.function.type_of(x);
                if x == inst.args[1] && self.of(x).plus(self.of(y)).is_within(Interval::all(ty)) {
                    inst.args = [y, Value::zero(ty)][..].into();
                }
            }
            _ => {}
        }
    }

    /// The intervals of `x` and `y` if their comparison gives `holds`.
    fn satisfy(&self, test: Compare, holds: bool, x: Value, y: Value) -> Option<[(Value, Interval); 2]> {
        let (test, swapped) = if holds { (test, false) } else { test.negated()? };
        let (x, y) = if swapped { (y, x) } else { (x, y) };
        let (a, b) = interval::satisfy(test, self.of(x), self.of(y), self.function.type_of(x))?;
        Some([(x, a), (y, b)])
    }

    fn narrow(&mut self, value: Value, interval: Interval) {
        if let (Some(reg), Some(mut both)) = (value.reg(), self.of(value).intersection(interval)) {
            if let Some(&(first, step)) = self.paces.get(&reg) {
                let (low, high) = (
                    both.low + (first - both.low).rem_euclid(step),
                    both.high - (both.high - first).rem_euclid(step),
                );
                both = if low <= high { Interval::new(low, high) } else { both };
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
            match (condition.reg().and_then(|reg| self.definitions[reg]), holds) {
                (Some((Op::Unary(Unary::Not), inner, _)), _) => work.push((inner, !holds)),
                (Some((Op::Binary(Binary::And), a, b)), true)
                | (Some((Op::Binary(Binary::Or), a, b)), false) => {
                    work.extend([(a, holds), (b, holds)]);
                }
                (Some((Op::Compare(test), x, y)), _) => {
                    for (value, interval) in self.satisfy(test, holds, x, y).into_iter().flatten() {
                        self.narrow(value, interval);
                    }
                }
                _ => {}
            }
        }
    }
}
