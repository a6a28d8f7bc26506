//! Replaces instructions one at a time, in order.

use cranelift_entity::SecondaryMap;
use webcl_ir::{Block, Builder, Function, Inst, Module, Reg, Value, Values};

/// Records which value stands for each register that a pass has removed.
#[derive(Default)]
pub struct Replacements(SecondaryMap<Reg, Option<Value>>);

impl Replacements {
    pub fn get(&self, value: Value) -> Value {
        value.reg().and_then(|reg| self.0[reg]).unwrap_or(value)
    }

    pub fn apply(&self, values: &mut [Value]) {
        values.iter_mut().for_each(|value| *value = self.get(*value));
    }

    /// Replaces `old` with `new`, which takes over the name if it has none.
    pub fn set(&mut self, function: &mut Function, old: Reg, new: Value) {
        if let Some(reg) = new.reg().filter(|&reg| function.regs[reg].name.is_none()) {
            function.regs[reg].name = function.regs[old].name.clone();
            function.regs[reg].signed |= function.regs[old].signed;
        }
        self.0[old] = Some(new);
    }

    pub fn set_all(&mut self, function: &mut Function, old: &[Reg], new: &[Value]) {
        old.iter().zip(new).for_each(|(&old, &new)| self.set(function, old, new));
    }
}

/// Takes the body out of a function so that it can be written anew. Returns a builder and the old
/// instructions.
pub fn reopen(function: &mut Function) -> (Builder, Vec<Inst>) {
    let insts = std::mem::take(&mut function.body.insts);
    (Builder::new(std::mem::take(function)), insts)
}

/// Calls `replace` with each instruction as it was and with its operands as they are now. The closure may
/// emit anything, and then returns values for the results, or `None` to keep the instruction.
pub fn rewrite(
    function: &mut Function,
    replace: impl FnMut(&mut Builder, &Inst, &[Value]) -> Option<Values>,
) {
    let (builder, insts) = reopen(function);
    *function = resume(builder, insts, replace);
}

/// Works like [`rewrite`], after the caller has put a prologue into the builder from [`reopen`].
pub fn resume(
    mut builder: Builder,
    insts: Vec<Inst>,
    replace: impl FnMut(&mut Builder, &Inst, &[Value]) -> Option<Values>,
) -> Function {
    rewrite_into(&mut builder, insts, replace);
    builder.finish()
}

/// Works like [`rewrite`] on any instructions, and appends the result to the builder's current block.
pub fn rewrite_into(
    b: &mut Builder,
    insts: Vec<Inst>,
    mut replace: impl FnMut(&mut Builder, &Inst, &[Value]) -> Option<Values>,
) {
    rewrite_block(b, insts, &mut Replacements::default(), &mut replace);
}

type Replace<'a> = &'a mut dyn FnMut(&mut Builder, &Inst, &[Value]) -> Option<Values>;

fn rewrite_block(b: &mut Builder, insts: Vec<Inst>, replacements: &mut Replacements, replace: Replace) {
    for mut inst in insts {
        let mut args = inst.args.clone();
        replacements.apply(&mut args);
        b.span = inst.span;
        if let Some(values) = replace(b, &inst, &args) {
            replacements.set_all(&mut b.function, &inst.results, &values);
            continue;
        }
        inst.args = args;
        for block in &mut inst.blocks {
            b.open();
            rewrite_block(b, std::mem::take(&mut block.insts), replacements, replace);
            block.insts = b.close().insts;
        }
        b.push(inst);
    }
}

/// Removes the instructions, at any depth, that `keep` rejects.
pub fn retain(block: &mut Block, keep: &mut impl FnMut(&mut Inst) -> bool) {
    block.insts.retain_mut(|inst| {
        let kept = keep(inst);
        if kept {
            inst.blocks.iter_mut().for_each(|block| retain(block, keep));
        }
        kept
    });
}

/// Runs `pass` on each function, which is taken out of the module meanwhile so that the pass can change
/// both.
pub fn each_function(module: &mut Module, mut pass: impl FnMut(&mut Module, &mut Function)) {
    for id in module.functions.keys() {
        let mut function = std::mem::take(&mut module.functions[id]);
        pass(module, &mut function);
        module.functions[id] = function;
    }
}

/// Wraps one value as the results of an instruction.
pub fn one(value: Value) -> Option<Values> {
    Some(Values::from_slice(&[value]))
}

/// Gives a register a name, unless it has one.
pub fn name(function: &mut Function, value: Value, name: &str) -> Value {
    if let Some(reg) = value.reg() {
        function.regs[reg].name.get_or_insert_with(|| name.into());
    }
    value
}
