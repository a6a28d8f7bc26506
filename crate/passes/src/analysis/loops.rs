//! Recognises what keeps a loop going, in the form that `fold` leaves: one `Continue` at the end of the
//! body, and guard clauses that leave the loop before it.

use rustc_hash::FxHashMap;
use webcl_ir::{Binary, Block, Compare, Inst, Op, Reg, Unary, Value};

pub struct Loop<'a> {
    pub body: &'a Block,
    /// This maps each result of an instruction directly in the body to that instruction.
    definitions: FxHashMap<Reg, &'a Inst>,
    /// Each of these conditions has the given value in every iteration that reaches the end of the body.
    pub conditions: Vec<(Reg, bool)>,
}

/// A counter is a parameter that becomes `op(itself, step)` in each iteration, and is compared with a
/// bound.
pub struct Counter {
    /// This is its position among the loop's parameters.
    pub index: usize,
    pub op: Binary,
    /// The step is defined outside the loop.
    pub step: Value,
    /// This is the comparison, as one of the loop's `conditions`.
    pub condition: (Reg, bool),
    /// This relation holds between the counter and `bound` while the loop goes on.
    pub test: Compare,
    /// The counter is the left operand of `test`, so that the bound is above it.
    pub below: bool,
    pub bound: Value,
    /// The loop compares the counter's next value, as `do … while` does.
    pub tests_next: bool,
}

impl<'a> Loop<'a> {
    pub fn of(inst: &'a Inst) -> Option<Loop<'a>> {
        let Op::Loop(label, _) = inst.op else { return None };
        let [body] = &inst.blocks[..] else { return None };
        let (last, rest) = body.insts.split_last()?;
        let continues = &mut |inner: &Inst| inner.op == Op::Continue(label);
        if !continues(last) || rest.iter().any(|inner| inner.any(continues)) {
            return None;
        }
        let definitions =
            rest.iter().flat_map(|inner| inner.results.iter().map(move |&reg| (reg, inner))).collect();
        let mut found = Loop { body, definitions, conditions: Vec::new() };
        let mut work: Vec<_> =
            rest.iter().filter(|inner| is_exit(inner)).map(|exit| (exit.args[0], false)).collect();
        while let Some((condition, holds)) = work.pop() {
            match (found.definition(condition), holds) {
                (Some((Op::Unary(Unary::Not), &[inner])), _) => work.push((inner, !holds)),
                (Some((Op::Binary(Binary::And), &[a, b])), true)
                | (Some((Op::Binary(Binary::Or), &[a, b])), false)
                    if found.conditions.len() + work.len() < MAX_CONDITIONS =>
                {
                    work.extend([(a, holds), (b, holds)]);
                }
                _ => {
                    let Some(reg) = condition.reg() else { continue };
                    let has_room = found.conditions.len() + work.len() < MAX_CONDITIONS;
                    let first = found.definitions.get(&reg).and_then(|inst| short_circuit(inst));
                    work.extend(first.filter(|first| has_room && first.0 == holds).map(|first| first.1));
                    found.conditions.push((reg, holds));
                }
            }
        }
        Some(found)
    }

    /// Returns the operation and operands that give a value directly in the body.
    pub fn definition(&self, value: Value) -> Option<(Op, &'a [Value])> {
        self.definitions.get(&value.reg()?).map(|inst| (inst.op, &inst.args[..]))
    }

    /// Returns whether a value, which must be visible directly in the body, is defined outside the loop.
    pub fn is_invariant(&self, value: Value) -> bool {
        value.reg().is_none_or(|reg| !self.definitions.contains_key(&reg) && !self.body.params.contains(&reg))
    }

    /// Returns the position, `op` and `step` of each integer parameter that becomes `op(itself, step)` in
    /// each iteration.
    pub fn steps(&self) -> impl Iterator<Item = (usize, Binary, Value)> {
        self.body.params.iter().zip(&self.body.jump().args).enumerate().filter_map(
            |(index, (&param, &next))| {
                let (Op::Binary(op), &[a, b]) = self.definition(next)? else { return None };
                let (itself, step) = if b == param.into() && op.commutes() { (b, a) } else { (a, b) };
                (itself == param.into() && !op.is_float() && self.is_invariant(step))
                    .then_some((index, op, step))
            },
        )
    }

    /// Returns the counters. A parameter that is tested several times is listed once for each test.
    pub fn counters(&self) -> Vec<Counter> {
        let mut counters = Vec::new();
        for (index, op, step) in self.steps() {
            let itself = Value::from(self.body.params[index]);
            let next = self.body.jump().args[index];
            for &condition in &self.conditions {
                let Some((test, left, right)) = self.comparison(condition) else { continue };
                for (tested, bound, below) in [(left, right, true), (right, left, false)] {
                    if tested == itself || tested == next {
                        let tests_next = tested == next;
                        counters.push(Counter { index, op, step, condition, test, below, bound, tests_next });
                    }
                }
            }
        }
        counters
    }

    fn comparison(&self, (condition, holds): (Reg, bool)) -> Option<(Compare, Value, Value)> {
        let (Op::Compare(test), &[a, b]) = self.definition(condition.into())? else { return None };
        let (test, swapped) = if holds { (test, false) } else { test.negated()? };
        Some(if swapped { (test, b, a) } else { (test, a, b) })
    }
}

/// A conjunction is split into at most this many conditions, since shared operands could make that take
/// exponential time.
pub const MAX_CONDITIONS: usize = 64;

/// Recognises an `If` that stands for `&&` or `||`. Returns the result that only its second operand can
/// give, and the first operand with the value that it then has.
pub fn short_circuit(inst: &Inst) -> Option<(bool, (Value, bool))> {
    let Op::If(label) = inst.op else { return None };
    inst.blocks.iter().zip([false, true]).find_map(|(block, other)| match block.jump() {
        Inst { op, args, .. } if *op == Op::Break(label) && block.insts.len() == 1 => match args[..] {
            [given @ (Value::FALSE | Value::TRUE)] => Some((given == Value::FALSE, (inst.args[0], other))),
            _ => None,
        },
        _ => None,
    })
}

/// Returns whether this is an `If` whose first block always jumps somewhere other than its end.
pub fn is_exit(inst: &Inst) -> bool {
    matches!(inst.op, Op::If(label) if !inst.blocks[0].any(&mut |inner| inner.op == Op::Break(label)))
}
