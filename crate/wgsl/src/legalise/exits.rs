//! WGSL can leave only the innermost loop or switch, and an `if` only at its end. Other jumps are
//! removed in three ways, each tried before the next:
//!
//! 1. A jump to the end of a scope that is followed by another jump becomes that jump.
//! 2. A scope that is left only by guard clauses becomes a chain of `else`s.
//! 3. The jump sets a flag, and is repeated after each loop, switch or scope that it has to leave.
//!
//! A scope that remains is printed as a `switch` with only a default. Jumps carry no values by now.

use crate::MAX_NESTING;
use rustc_hash::{FxHashMap, FxHashSet};
use webcl_ir::{Block, Function, Inst, Label, Op, Span, Type, Value, ValueInfo, Var};
use webcl_passes::predicate;
use webcl_passes::rewrite::reopen;

pub fn run(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    scope_early_breaks(function, &mut body);
    thread_jumps(&mut body, &mut FxHashMap::default(), &mut FxHashSet::default());
    remove_scopes(&mut body, 0);
    Flags { function, flags: FxHashMap::default(), breakable: Vec::new() }.block(&mut body);
    function.body = body;
}

/// Leaves a function, which must still be in SSA form, with one return, at its end. Tint would merge its returns by a flag, which
/// drivers then keep.
pub fn merge_returns(function: &mut Function) {
    if function.body.insts.iter().any(|inst| !inst.op.is_jump() && has(inst, Op::Return)) {
        let (mut b, insts) = reopen(function);
        predicate::return_from_scope(&mut b, insts);
        *function = b.finish();
    }
}

fn jump(op: Op, span: Span) -> Inst {
    Inst::new(op, &[], span)
}

fn block_of(insts: Vec<Inst>) -> Block {
    Block { insts, ..Block::default() }
}

fn has(inst: &Inst, op: Op) -> bool {
    inst.any(&mut |inner| inner.op == op)
}

/// Puts a scope around each `If` that is left from a construct inside it.
fn scope_early_breaks(function: &mut Function, block: &mut Block) {
    for inst in &mut block.insts {
        inst.blocks.iter_mut().for_each(|inner| scope_early_breaks(function, inner));
        let Op::If(label) = inst.op else { continue };
        let mut nested = inst.blocks.iter().flat_map(|arm| &arm.insts).filter(|inner| !inner.op.is_jump());
        if nested.any(|inner| has(inner, Op::Break(label))) {
            let inner = function.label();
            let span = inst.span;
            inst.op = Op::If(inner);
            inst.blocks.iter_mut().for_each(|arm| retarget(arm, label, inner));
            let scoped = std::mem::replace(inst, jump(Op::Scope(label), span));
            inst.blocks = vec![block_of(vec![scoped, jump(Op::Break(label), span)])];
        }
    }
}

/// If the block ends by leaving `from`, makes it leave `to`.
fn retarget(block: &mut Block, from: Label, to: Label) {
    if let Some(last) = block.insts.last_mut().filter(|last| last.op == Op::Break(from)) {
        last.op = Op::Break(to);
    }
}

/// Threads jumps. `then` holds the jump that directly follows each enclosing construct, and `ifs` holds the
/// labels of `If`s.
fn thread_jumps(block: &mut Block, then: &mut FxHashMap<Label, Op>, ifs: &mut FxHashSet<Label>) {
    let last = block.insts.len() - 1;
    let mut onward =
        Some(block.insts[last].op).filter(|&op| block.insts[last].args.is_empty() && op != Op::Unreachable);
    if let Some(Op::Break(label)) = onward {
        let further = then.get(&label).copied();
        onward = if ifs.contains(&label) { further } else { further.or(onward) };
        if let Some(further) = further.filter(|_| !ifs.contains(&label)) {
            block.insts[last].op = further;
        }
    }
    for (at, inst) in block.insts.iter_mut().enumerate() {
        if let Op::If(label) = inst.op {
            ifs.insert(label);
        }
        if let (Op::If(label) | Op::Scope(label), Some(onward), true) = (inst.op, onward, at + 1 == last) {
            then.insert(label, onward);
        }
        inst.blocks.iter_mut().for_each(|inner| thread_jumps(inner, then, ifs));
    }
}

fn remove_scopes(block: &mut Block, depth: usize) {
    for mut inst in std::mem::take(&mut block.insts) {
        inst.blocks.iter_mut().for_each(|inner| remove_scopes(inner, depth + 1));
        match inst.op {
            Op::Scope(label) if is_removable(&inst.blocks[0], label, label, depth) => {
                let mut body = inst.blocks.remove(0);
                nest_in_else(&mut body, label, label);
                body.insts.pop_if(|last| last.op == Op::Break(label));
                block.insts.extend(body.insts);
            }
            _ => block.insts.push(inst),
        }
        if block.insts.last().is_some_and(|last| last.op.is_jump()) {
            return;
        }
    }
}

/// Returns whether this `If` only ever goes on through its empty `else`.
fn is_guard_clause(inst: &Inst, label: Label) -> bool {
    inst.blocks[0].jump().op != Op::Break(label) && inst.blocks[1].insts[0].op == Op::Break(label)
}

/// Returns whether each way of leaving `scope` can be made to end a block, given that leaving `enclosing`
/// does so.
fn is_removable(block: &Block, scope: Label, enclosing: Label, mut depth: usize) -> bool {
    let (last, rest) = block.insts.split_last().expect("a block ends in a jump");
    let mut nested = false;
    rest.iter().enumerate().all(|(at, inst)| {
        let fits = |depth| inst.blocks.iter().all(|inner| depth + inner.depth() <= MAX_NESTING);
        if !has(inst, Op::Break(scope)) {
            return !nested || fits(depth);
        }
        let Op::If(label) = inst.op else { return false };
        let is_last = at + 1 == rest.len() && [Op::Break(scope), Op::Break(enclosing)].contains(&last.op);
        depth += 1;
        nested = true;
        (is_last || is_guard_clause(inst, label))
            && fits(depth)
            && inst.blocks.iter().all(|arm| is_removable(arm, scope, label, depth))
    })
}

/// Replaces the jumps that leave `scope` with `else` branches. `is_removable` must have allowed it.
fn nest_in_else(block: &mut Block, scope: Label, enclosing: Label) {
    retarget(block, scope, enclosing);
    let is_leaving_if = |inst: &Inst| !inst.op.is_jump() && has(inst, Op::Break(scope));
    let Some(at) = block.insts.iter().position(is_leaving_if) else { return };
    let (Op::If(label), span) = (block.insts[at].op, block.insts[at].span) else { return };
    if block.insts[at + 1].op != Op::Break(enclosing) {
        let mut rest = block_of(block.insts.split_off(at + 1));
        retarget(&mut rest, enclosing, label);
        block.insts[at].blocks[1] = rest;
        block.insts.push(jump(Op::Break(enclosing), span));
    }
    block.insts[at].blocks.iter_mut().for_each(|arm| nest_in_else(arm, scope, label));
}

struct Flags<'a> {
    function: &'a mut Function,
    flags: FxHashMap<Op, Var>,
    /// These are the enclosing constructs that `break` can leave, each with the jumps that cross it.
    breakable: Vec<(Op, Vec<Op>)>,
}

impl Flags<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut inst in std::mem::take(&mut block.insts) {
            let span = inst.span;
            if let Some(first_step) = self.first_step(inst.op) {
                block.insts.push(Inst::new(Op::Set(self.flag(inst.op)), &[Value::TRUE], span));
                inst.op = first_step;
            }
            let is_breakable = matches!(inst.op, Op::Loop(..) | Op::Switch(_) | Op::Scope(_));
            self.breakable.extend(is_breakable.then_some((inst.op, Vec::new())));
            inst.blocks.iter_mut().for_each(|inner| self.block(inner));
            let passing = if is_breakable { self.breakable.pop().map(|left| left.1) } else { None };
            let mut repeats = Vec::new();
            for op in passing.unwrap_or_default() {
                let flag = self.flag(op);
                let step = self.first_step(op);
                if step.is_none() {
                    block.insts.push(Inst::new(Op::Set(flag), &[Value::FALSE], span));
                }
                let is_set = self.function.reg(Type::Bool);
                let label = self.function.label();
                let blocks =
                    [step.unwrap_or(op), Op::Break(label)].map(|op| block_of(vec![jump(op, span)])).into();
                repeats.push(Inst { results: [is_set][..].into(), ..jump(Op::Get(flag), span) });
                repeats.push(Inst { blocks, ..Inst::new(Op::If(label), &[is_set.into()], span) });
            }
            block.insts.push(inst);
            block.insts.extend(repeats);
        }
    }

    fn flag(&mut self, jump: Op) -> Var {
        let name = if matches!(jump, Op::Continue(_)) { "repeating" } else { "leaving" };
        *self.flags.entry(jump).or_insert_with(|| self.function.vars.push(ValueInfo::named(Type::Bool, name)))
    }

    /// If WGSL cannot make a jump directly, notes it and returns the `Break` that is its first step.
    fn first_step(&mut self, jump: Op) -> Option<Op> {
        let at = self.breakable.iter().rposition(|outer| outer.0.label() == jump.target())?;
        let crossed = &mut self.breakable[at + 1..];
        if matches!(jump, Op::Continue(_)) && !crossed.iter().any(|inner| matches!(inner.0, Op::Loop(..))) {
            return None;
        }
        let (innermost, passing) = crossed.last_mut()?;
        if !passing.contains(&jump) {
            passing.push(jump);
        }
        innermost.label().map(Op::Break)
    }
}
