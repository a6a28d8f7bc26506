//! Improves the loops that retry an update of one word, which is how OpenCL C 1.2 adds floats atomically.
//!
//! A loop that adds a float becomes one atomic, where the device has that. Any other loop that reads the word anew
//! for each attempt takes what the failed attempt saw instead, which halves the traffic on a contended word.

use crate::Capabilities;
use crate::analysis::loops::{Loop, is_exit};
use crate::analysis::usage::Memory;
use crate::clone::Cloner;
use crate::rewrite::rewrite;
use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;
use webcl_ir::{
    Addressing, Atomic, Binary, Block, Builder, Compare, Convert, Function, Inst, Module, Op, Reg, Space,
    Type, Unary, Value, Values,
};

/// Pointers must be resolved, and the function folded.
pub fn run(module: &Module, function: &mut Function, capabilities: &Capabilities) {
    if !function
        .body
        .any(&mut |inst| matches!(inst.op, Op::Atomic(Atomic::CompareExchange | Atomic::Exchange, _)))
    {
        return;
    }
    let mut refused = FxHashSet::default();
    find_other_atomics(module, function, &function.body, &mut refused);
    rewrite(function, |b, inst, args| {
        let retry = Retry::of(&b.function, inst)?;
        let object = retry.update.op.access()?.object()?;
        let has_float_atomics = capabilities.float_atomics
            && module.objects[object].space == Space::Global
            && !refused.contains(&Memory::of(module, object));
        match (retry.addend(), retry.form) {
            (Some(addend), _) if has_float_atomics => Some(retry.add_at_once(b, args, addend)),
            (_, Form::Rereading(read)) => Some(retry.read_once(b, inst, read)),
            _ => None,
        }
    });
}

fn is_in_whole_words(function: &Function, inst: &Inst) -> bool {
    matches!(inst.op.access().map(|access| access.addressing), Some(Addressing::Element { stride, offset, .. })
        if (stride | offset | function.components(inst).0.bytes()).is_multiple_of(4))
}

/// Finds the memory that needs atomics on integers, and so cannot have them on floats.
fn find_other_atomics(module: &Module, function: &Function, block: &Block, found: &mut FxHashSet<Memory>) {
    for inst in &block.insts {
        if Retry::of(function, inst).is_some_and(|retry| retry.addend().is_some()) {
            continue;
        }
        if let Some(object) = inst.op.access().and_then(|access| access.object())
            && (matches!(inst.op, Op::Atomic(..)) || !is_in_whole_words(function, inst))
        {
            found.insert(Memory::of(module, object));
        }
        inst.blocks.iter().for_each(|inner| find_other_atomics(module, function, inner, found));
    }
}

#[derive(Clone, Copy)]
enum Form<'a> {
    /// Each attempt reads the word with this instruction, and then tries a compare-and-swap.
    Rereading(&'a Inst),
    /// The loop's parameter holds what the last compare-and-swap saw.
    Carrying,
    /// Each attempt exchanges the word for zero with this instruction, and exchanges the sum back. The loop's
    /// parameter is the addend, and then whatever another work-item has left there meanwhile.
    Borrowing(&'a Inst),
}

/// A retry is a loop that only updates one word, and whose first attempt succeeds if nothing else touches that.
struct Retry<'a> {
    found: Loop<'a>,
    form: Form<'a>,
    /// This register holds the word as the attempt finds it.
    old: Reg,
    /// This atomic stores the new word.
    update: &'a Inst,
    exit: &'a Inst,
    /// These registers can differ from one attempt to the next.
    varying: EntitySet<Reg>,
}

impl<'a> Retry<'a> {
    fn of(function: &Function, inst: &'a Inst) -> Option<Retry<'a>> {
        let found = Loop::of(inst)?;
        let body = found.body;
        let effects: Vec<&Inst> = body.insts.iter().filter(|inner| !inner.op.is_pure()).collect();
        let (form, old, update, exit) = match (&body.params[..], &effects[..]) {
            ([], &[read, update, exit, _]) => (Form::Rereading(read), *read.results.first()?, update, exit),
            (&[param], &[update, exit, _]) => (Form::Carrying, param, update, exit),
            ([_], &[take, update, exit, _]) => (Form::Borrowing(take), *take.results.first()?, update, exit),
            _ => return None,
        };
        let mut retry = Retry { found, form, old, update, exit, varying: EntitySet::new() };
        retry.varying.extend(body.params.iter().copied());
        for inner in &body.insts {
            if !inner.op.is_pure() || inner.args.iter().any(|&arg| retry.varies(arg)) {
                retry.varying.extend(inner.results.iter().copied());
            }
        }
        let is_bare_exit = is_exit(exit)
            && exit.blocks.iter().all(|block| block.insts.len() == 1)
            && exit.blocks[0].jump().op == Op::Break(inst.op.label()?);
        let is_fixed_word = matches!(update.op, Op::Atomic(..))
            && function.components(update).0 == Type::I32
            && is_in_whole_words(function, update)
            && !update.args[..2].iter().any(|&arg| retry.varies(arg));
        (is_bare_exit && is_fixed_word && retry.has_its_form(function)).then_some(retry)
    }

    fn has_its_form(&self, function: &Function) -> bool {
        let Some((Op::Compare(test), &[a, b])) = self.found.definition(self.exit.args[0]) else {
            return false;
        };
        let compared = [a, b].map(|value| self.bits(value));
        let seen = Value::from(self.update.results[0]);
        let swaps = matches!(self.update.op, Op::Atomic(Atomic::CompareExchange, _))
            && self.bits(self.update.args[2]) == self.old.into()
            && test == Compare::Eq
            && compared.contains(&self.old.into());
        let carries_seen = || self.bits(self.found.body.jump().args[0]) == seen;
        let is_on_word = |first: &Inst| {
            first.op.access().map(|it| it.addressing) == self.update.op.access().map(|it| it.addressing)
                && first.args[..2] == self.update.args[..2]
                && matches!(function.components(first), (Type::I32 | Type::F32, 1))
                && first.args[2..].iter().all(|&operand| operand == Value::u32(0))
        };
        compared.contains(&seen)
            && match self.form {
                Form::Rereading(read) => {
                    swaps
                        && matches!(read.op, Op::Load(_) | Op::Atomic(Atomic::Add | Atomic::Or, _))
                        && is_on_word(read)
                }
                Form::Carrying => swaps && carries_seen(),
                Form::Borrowing(take) => {
                    [take, self.update].iter().all(|each| matches!(each.op, Op::Atomic(Atomic::Exchange, _)))
                        && is_on_word(take)
                        && test == Compare::FEq
                        && compared.contains(&Value::zero(Type::F32))
                        && carries_seen()
                }
            }
    }

    fn varies(&self, value: Value) -> bool {
        value.reg().is_some_and(|reg| self.varying.contains(reg))
    }

    /// Looks through a bitcast.
    fn bits(&self, value: Value) -> Value {
        match self.found.definition(value) {
            Some((Op::Convert(Convert::Bitcast), &[operand])) => operand,
            _ => value,
        }
    }

    /// Returns the operation and its other operand, if the new word is the old one plus or minus a float.
    fn addend(&self) -> Option<(Binary, Value)> {
        let is_old = |value| self.bits(value) == self.old.into();
        let (op, addend) = match self.found.definition(self.bits(*self.update.args.last()?))? {
            (Op::Binary(op @ (Binary::FAdd | Binary::FSub)), &[a, b]) if is_old(a) => (op, b),
            (Op::Binary(Binary::FAdd), &[a, b]) if is_old(b) => (Binary::FAdd, a),
            _ => return None,
        };
        let suits = match self.form {
            Form::Borrowing(_) => op == Binary::FAdd && addend == self.found.body.params[0].into(),
            _ => !self.varies(addend),
        };
        suits.then_some((op, addend))
    }

    /// Emits the pure instructions that vary, or those that do not.
    fn copy(&self, b: &mut Builder, cloner: &mut Cloner, varying: bool) {
        let is_chosen = |inst: &&Inst| inst.op.is_pure() && self.varies(inst.results[0].into()) == varying;
        for inst in self.found.body.insts.iter().filter(is_chosen) {
            let copy = cloner.inst(&mut b.function, inst);
            b.push(copy);
        }
    }

    /// Returns the loop's results, as if one attempt had succeeded. `first` are the loop's operands.
    fn add_at_once(&self, b: &mut Builder, first: &[Value], (op, addend): (Binary, Value)) -> Values {
        let mut cloner = Cloner::default();
        cloner.bind(&self.found.body.params, first);
        self.copy(b, &mut cloner, false);
        let mut addend = cloner.value(addend);
        if op == Binary::FSub {
            addend = b.unary(Unary::FNeg, addend);
        }
        let [index, guard] = [0, 1].map(|at| cloner.value(self.update.args[at]));
        let access = self.update.op.access().expect("an atomic is an access");
        let float = b.value(Op::Atomic(Atomic::FAdd, access), &[index, guard, addend], Type::F32);
        let old = b.bitcast(float, b.function.regs[self.old].ty);
        let seen =
            if let Form::Borrowing(_) = self.form { Value::u32(0) } else { b.bitcast(float, Type::I32) };
        cloner.bind(&[self.old, self.update.results[0]], &[old, seen]);
        self.copy(b, &mut cloner, true);
        cloner.values(&self.exit.blocks[0].jump().args)
    }

    /// Moves `read` before the loop, which then carries the word in a parameter.
    fn read_once(&self, b: &mut Builder, inst: &Inst, read: &Inst) -> Values {
        let mut cloner = Cloner::default();
        self.copy(b, &mut cloner, false);
        let first = cloner.inst(&mut b.function, read);
        let mut changed = Inst { args: [first.results[0].into()][..].into(), ..inst.clone() };
        b.push(first);

        let body = &mut changed.blocks[0];
        body.params.push(self.old);
        body.insts.retain(|inner| !inner.results.contains(&self.old));
        let next = body.insts.pop().expect("a block ends in a jump");
        b.open();
        let seen = b.bitcast(self.update.results[0].into(), b.function.regs[self.old].ty);
        b.jump(next.op, &[seen]);
        body.insts.extend(b.close().insts);
        b.push(changed);
        inst.results.iter().map(|&reg| reg.into()).collect()
    }
}
