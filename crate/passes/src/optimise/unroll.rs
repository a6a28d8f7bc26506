//! Unrolls loops. Later compilers often leave that undone, and an array indexed by a counter can become
//! registers only afterwards.
//!
//! `fully` runs a loop's control on constants to count its iterations, and replaces the loop with that many
//! copies. `partly` gives a small counted loop a version that does several iterations for one test.

use crate::analysis::loops::{Counter, Loop, is_exit};
use crate::analysis::uniformity::is_barrier;
use crate::clone::Cloner;
use crate::lower::collectives::is_collective;
use crate::rewrite::rewrite;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use webcl_ir::eval::evaluate;
use webcl_ir::{
    Binary, Block, Builder, Compare, Function, Inst, Label, Module, ObjectId, Op, Reg, Space, Type, Unary,
    Unroll, Value, Values,
};

/// A loop is fully unrolled to at most so many iterations and so many instructions. The limits are higher
/// if that frees a private array, and higher still if a pragma asks for it.
const AUTOMATIC: (usize, usize) = (64, 2500);
const FOR_ARRAYS: (usize, usize) = (128, 8000);
const REQUESTED: (usize, usize) = (1024, 30_000);
/// A function stops growing at this many instructions, since later compilers take very long over large
/// ones.
const MAX_FUNCTION: usize = 30_000;
/// Partial unrolling repeats a body up to this often, to about this many instructions.
const MAX_FACTOR: usize = 8;
const PARTIAL_SIZE: usize = 320;
/// The loops of a function that has many share this size instead, since none of them is likely to dominate.
const PARTIAL_TOTAL: usize = 16 * PARTIAL_SIZE;
const CALL_WEIGHT: usize = 60;
/// A call of a library routine this short, such as a division, does not stop partial unrolling.
const SHORT_ROUTINE: usize = 32;

/// Unrolls the innermost loops that it can, and returns whether there were any. The loops around them are
/// best judged after folding.
pub fn fully(module: &Module, function: &mut Function, is_root: bool) -> bool {
    // Any other function may yet be copied for each of its calls.
    let counted = if is_root { counted_pointers(function) } else { EntitySet::new() };
    let mut plans = FxHashMap::default();
    let mut room = MAX_FUNCTION.saturating_sub(function.body.size());
    plan(module, function, &function.body, &counted, &mut plans, &mut room);
    if plans.is_empty() {
        return false;
    }
    rewrite(function, |b, inst, args| {
        let label = inst.op.label()?;
        let iterations = *plans.get(&label)?;
        b.open();
        // The last copy is the one that leaves.
        (0..=iterations).fold(Values::from(args), |values, _| iterate(b, &inst.blocks[0], &values, None));
        let body = b.close();
        b.push(Inst {
            op: Op::Scope(label),
            args: Values::new(),
            blocks: vec![body],
            ..without_blocks(inst)
        });
        Some(inst.results.iter().map(|&reg| reg.into()).collect())
    });
    true
}

/// Returns a copy of an instruction without its blocks.
fn without_blocks(inst: &Inst) -> Inst {
    Inst { results: inst.results.clone(), ..Inst::new(inst.op, &inst.args, inst.span) }
}

fn plan(
    module: &Module,
    function: &Function,
    block: &Block,
    counted: &EntitySet<Reg>,
    plans: &mut FxHashMap<Label, usize>,
    room: &mut usize,
) {
    for inst in &block.insts {
        let before = plans.len();
        inst.blocks.iter().for_each(|inner| plan(module, function, inner, counted, plans, room));
        let Op::Loop(label, hint) = inst.op else { continue };
        let (max_iterations, max_size) = match hint {
            _ if plans.len() > before => continue,
            Unroll::Never | Unroll::By(0 | 1) => continue,
            Unroll::Auto if inst.any(&mut |inner| inner.results.iter().any(|&reg| counted.contains(reg))) => {
                FOR_ARRAYS
            }
            Unroll::Auto => AUTOMATIC,
            Unroll::Full => REQUESTED,
            Unroll::By(factor) => ((factor as usize).min(REQUESTED.0), REQUESTED.1),
        };
        let size = weight(module, function, &inst.blocks[0]);
        let limit = max_iterations.min(max_size.min(*room) / size);
        if let Some(iterations) = Loop::of(inst).and_then(|found| count(function, &found, &inst.args, limit))
        {
            *room -= iterations * size;
            plans.insert(label, iterations);
        }
    }
}

/// Returns the pointers into private arrays that are indexed only by constants and counters.
fn counted_pointers(function: &Function) -> EntitySet<Reg> {
    let mut counted = EntitySet::new();
    let mut dynamic = EntitySet::new();
    let mut arrays: SecondaryMap<Reg, Option<ObjectId>> = SecondaryMap::new();
    let holds = |counted: &EntitySet<Reg>, value: Value| value.reg().is_none_or(|reg| counted.contains(reg));
    // A generic pointer is known to be private by its object's declaration.
    let mut declared = EntitySet::new();
    function.body.walk(&mut |inst| {
        if let Op::Zero(object) = inst.op {
            declared.insert(object);
        }
        if let Some(found) = Loop::of(inst) {
            for (at, _, step) in found.steps() {
                if holds(&counted, inst.args[at]) && holds(&counted, step) {
                    counted.insert(found.body.params[at]);
                }
            }
        }
        let Some(&base) = inst.args.first().filter(|_| inst.op.is_pure()) else { return };
        let reg = inst.results[0];
        if function.regs[reg].ty.is_pointer() {
            arrays[reg] = match base {
                Value::Address { object, space, .. } => {
                    (space == Space::Private || declared.contains(object)).then_some(object)
                }
                _ => base.reg().and_then(|base| arrays[base]),
            };
        }
        if inst.args.iter().all(|&arg| holds(&counted, arg)) {
            counted.insert(reg);
        } else {
            dynamic.extend(arrays[reg]);
        }
    });
    let mut pointers = EntitySet::new();
    pointers.extend(arrays.keys().filter(|&reg| arrays[reg].is_some_and(|id| !dynamic.contains(id))));
    pointers
}

/// Counts instructions, with extra weight for those that stand for much code or gain nothing from being
/// repeated.
fn weight(module: &Module, function: &Function, block: &Block) -> usize {
    // A GPU stores less than a word by two atomics, under a guard.
    let is_like_atomic = |store: &Inst| {
        let object = store.op.access().and_then(|access| access.object());
        let space = object.map_or(function.type_of(store.args[0]), |id| Type::Ptr(module.objects[id].space));
        matches!(space, Type::Ptr(Space::Global | Space::Local)) && function.components(store).0.bytes() < 4
    };
    let mut weight = 0;
    block.walk(&mut |inst| {
        weight += match inst.op {
            Op::Loop(..) => 150,
            // A driver inlines each copy of a call.
            Op::Call(callee) | Op::Invoke(callee) => match &module.functions[callee] {
                callee if callee.builtin => CALL_WEIGHT,
                callee => callee.body.size().max(CALL_WEIGHT),
            },
            Op::Store(_) if is_like_atomic(inst) => 20,
            Op::Barrier { .. } | Op::Vote | Op::Collective(_) | Op::Atomic(..) | Op::Print(_) => 20,
            _ => 1,
        }
    });
    weight
}

/// Returns after how many whole iterations, up to `limit`, the loop is certain to be left.
fn count(function: &Function, found: &Loop, first: &[Value], limit: usize) -> Option<usize> {
    let mut values = Values::from(first);
    for iteration in 0..=limit {
        let constants =
            found.body.params.iter().copied().zip(values).filter(|(_, value)| value.reg().is_none());
        let mut known: FxHashMap<Reg, Value> = constants.collect();
        if known.is_empty() {
            return None;
        }
        let look_up = |known: &FxHashMap<Reg, Value>, args: &[Value]| -> Values {
            args.iter()
                .map(|&arg| arg.reg().and_then(|reg| known.get(&reg).copied()).unwrap_or(arg))
                .collect()
        };
        for inst in found.body.insts.iter().filter(|inst| inst.op.is_pure()) {
            let result = evaluate(inst.op, &look_up(&known, &inst.args), function.regs[inst.results[0]].ty);
            known.extend(result.filter(|value| value.reg().is_none()).map(|value| (inst.results[0], value)));
        }
        if found.conditions.iter().any(|(reg, holds)| known.get(reg) == Some(&Value::bool(!holds))) {
            return Some(iteration);
        }
        values = look_up(&known, &found.body.jump().args);
    }
    None
}

/// Emits one iteration and returns the next one's parameters. `known` is a condition and its value.
fn iterate(b: &mut Builder, body: &Block, params: &[Value], known: Option<(Reg, bool)>) -> Values {
    let mut cloner = Cloner::default();
    cloner.bind(&body.params, params);
    for inst in &body.insts[..body.insts.len() - 1] {
        match known {
            Some((reg, holds)) if inst.results.first() == Some(&reg) => {
                cloner.bind(&[reg], &[Value::bool(holds)])
            }
            _ => {
                let copy = cloner.inst(&mut b.function, inst);
                b.push(copy);
            }
        }
    }
    cloner.values(&body.jump().args)
}

/// Returns whether any loop was unrolled.
pub fn partly(module: &Module, function: &mut Function) -> bool {
    let mut room = MAX_FUNCTION.saturating_sub(function.body.size());
    let mut loops = 0;
    function.body.walk(&mut |inst| loops += usize::from(matches!(inst.op, Op::Loop(..))));
    let wanted_size = PARTIAL_SIZE.min(PARTIAL_TOTAL / loops.max(1));
    let mut changed = false;
    rewrite(function, |b, inst, _| {
        let Op::Loop(_, hint) = inst.op else { return None };
        let found = Loop::of(inst)?;
        let mut size = weight(module, &b.function, found.body);
        let is_heavy = found.body.any(&mut |inner| match inner.op {
            Op::Call(callee) => {
                let callee = &module.functions[callee];
                let length = callee.body.size();
                size -= CALL_WEIGHT.saturating_sub(length);
                !callee.builtin || length > SHORT_ROUTINE
            }
            op => matches!(op, Op::Loop(..)) || is_barrier(inner),
        });
        let factor = match hint {
            // Work-items with different counts would no longer meet in the same iteration.
            _ if inst.any(&mut is_collective) => 1,
            Unroll::By(factor) => (factor as usize).min(REQUESTED.1 / size).min(AUTOMATIC.0),
            Unroll::Never => 1,
            _ if is_heavy => 1,
            _ => 1 << (wanted_size / size).clamp(1, MAX_FACTOR).ilog2(),
        };
        let (counter, stride) = found.counters().into_iter().find_map(|counter| {
            let stride = stride(b, &found, &counter)?;
            Some((counter, stride))
        })?;
        // Most counters start at zero or above, and would then never reach the factor.
        let most = counter.bound.bits().filter(|_| counter.below).map(|bound| bound / u64::from(stride));
        let factor = if most.is_some_and(|most| most < factor as u64) { 1 } else { factor };
        room = room.checked_sub(factor * size).filter(|_| factor > 1)?;
        changed = true;
        Some(Partial { inst, found, counter, stride, factor }.emit(b))
    });
    changed
}

/// Returns how far an `I32` counter moves towards its fixed bound in each iteration, if that is a modest
/// constant.
fn stride(b: &Builder, found: &Loop, counter: &Counter) -> Option<u32> {
    let ordered = matches!(counter.test, Compare::SLt | Compare::SLe | Compare::ULt | Compare::ULe);
    let usable =
        ordered && counter.op == Binary::Add && !counter.tests_next && found.is_invariant(counter.bound);
    let step = counter.step.signed().filter(|_| usable && b.type_of(counter.step) == Type::I32)?;
    u32::try_from(if counter.below { step } else { -step })
        .ok()
        .filter(|stride| (1..=1 << 20).contains(stride))
}

struct Partial<'a> {
    inst: &'a Inst,
    found: Loop<'a>,
    counter: Counter,
    stride: u32,
    factor: usize,
}

impl Partial<'_> {
    fn emit(&self, b: &mut Builder) -> Values {
        let inst = self.inst;
        let body = self.found.body;
        let Op::Loop(label, _) = inst.op else { unreachable!("only loops are unrolled") };
        let breaks = |outer: &Inst| outer.any(&mut |inner| inner.op == Op::Break(label));
        let only_exit = self.found.conditions.len() == 1
            && body.insts.iter().all(|inner| is_exit(inner) || !breaks(inner));
        let mut rest = Inst { op: Op::Loop(label, Unroll::Never), ..inst.clone() };
        let own: Values = body.params.iter().map(|&reg| reg.into()).collect();
        b.open();
        if self.divides_evenly() {
            // One copy keeps the test, and nothing remains.
            let second = iterate(b, body, &own, None);
            self.repeat(b, label, &second, self.factor - 1);
            rest.blocks[0].insts = b.close().insts;
        } else if only_exit {
            let first = self.fast_loop(b, label);
            rest.args = first.results.iter().map(|&reg| reg.into()).collect();
            b.push(first);
        } else {
            // Both versions go in one loop, so that the other ways out need no flag.
            let enough = self.has_enough(b, &own);
            b.when(enough, |b| self.repeat(b, label, &own, self.factor));
            let mut fast = b.close().insts;
            fast.pop();
            rest.blocks[0].insts.splice(0..0, fast);
        }
        b.push(rest);
        inst.results.iter().map(|&reg| reg.into()).collect()
    }

    /// Returns whether the number of iterations is a constant multiple of the factor.
    fn divides_evenly(&self) -> bool {
        let Counter { index, test, bound, .. } = self.counter;
        let distance = self.inst.args[index].signed().zip(bound.signed()).map(|(first, bound)| bound - first);
        let round = i64::from(self.stride) * self.factor as i64;
        matches!(test, Compare::SLt | Compare::ULt)
            && self.inst.args[index].signed() >= Some(0)
            && bound.signed() >= Some(0)
            && distance.is_some_and(|distance| distance % round == 0)
    }

    /// Closes the open block as the unrolled loop. Its results are the parameters with which the original
    /// loop `label` does the remaining iterations.
    fn fast_loop(&self, b: &mut Builder, label: Label) -> Inst {
        let fresh = |b: &mut Builder| -> Vec<Reg> {
            self.found.body.params.iter().map(|&reg| Cloner::default().fresh(&mut b.function, reg)).collect()
        };
        let fast = b.function.label();
        let params = fresh(b);
        let values: Values = params.iter().map(|&reg| reg.into()).collect();
        let enough = self.has_enough(b, &values);
        let done = b.unary(Unary::Not, enough);
        b.when(done, |b| b.jump(Op::Break(fast), &values));
        self.repeat(b, fast, &values, self.factor);
        let mut block = Block { params, ..b.close() };
        // The copies' own exits cannot be taken, but have yet to be folded away.
        block.walk_mut(&mut |inner| {
            if inner.op == Op::Break(label) {
                *inner = Inst::new(Op::Unreachable, &[], inner.span);
            }
        });
        Inst {
            op: Op::Loop(fast, Unroll::Never),
            results: fresh(b).into(),
            blocks: vec![block],
            ..without_blocks(self.inst)
        }
    }

    /// Emits a test of whether at least `factor` iterations remain.
    fn has_enough(&self, b: &mut Builder, params: &[Value]) -> Value {
        let Counter { index, test, below, bound, .. } = self.counter;
        let (low, high) = if below { (params[index], bound) } else { (bound, params[index]) };
        let passes = b.compare(test, low, high);
        let distance = b.binary(Binary::Sub, high, low);
        let far_test = if matches!(test, Compare::SLt | Compare::ULt) { Compare::ULt } else { Compare::ULe };
        let far = b.compare(far_test, Value::u32(self.stride * (self.factor as u32 - 1)), distance);
        b.and(passes, far)
    }

    fn repeat(&self, b: &mut Builder, label: Label, params: &[Value], times: usize) {
        let known = Some(self.counter.condition);
        let next =
            (0..times).fold(Values::from(params), |values, _| iterate(b, self.found.body, &values, known));
        b.jump(Op::Continue(label), &next);
    }
}
