//! Defines functions, blocks and instructions.

use crate::{Convert, Op, Span, Type, Value};
use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;
use std::sync::Arc;

/// A register is a value defined once, by an instruction or as a block's parameter.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(u32);
entity_impl!(Reg, "%");

/// A variable is a mutable scalar, which is zero when its function is entered.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(u32);
entity_impl!(Var, "$");

/// A label names a construct, and is unique in its function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(u32);
entity_impl!(Label, "L");

pub type Values = SmallVec<[Value; 3]>;

/// This records what is known of a register or variable. The name and sign serve only to make output
/// readable.
#[derive(Clone, Debug)]
pub struct ValueInfo {
    pub ty: Type,
    pub name: Option<Arc<str>>,
    pub signed: bool,
}
crate::codec!(struct ValueInfo { ty, name, signed });

impl ValueInfo {
    pub fn unnamed(ty: Type) -> ValueInfo {
        ValueInfo { ty, name: None, signed: false }
    }

    pub fn named(ty: Type, name: &str) -> ValueInfo {
        ValueInfo { ty, name: Some(name.into()), signed: false }
    }
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub args: Values,
    pub results: SmallVec<[Reg; 2]>,
    pub blocks: Vec<Block>,
    pub span: Span,
}
crate::codec!(struct Inst { op, args, results, blocks, span });

impl Inst {
    /// Returns an instruction with no results and no blocks.
    pub fn new(op: Op, args: &[Value], span: Span) -> Inst {
        Inst { op, args: args.into(), results: SmallVec::new(), blocks: Vec::new(), span }
    }

    /// Visits this instruction, then those nested in it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Inst)) {
        visit(self);
        self.blocks.iter().for_each(|block| block.walk(visit));
    }

    /// Returns whether `test` holds for this instruction or one nested in it.
    pub fn any(&self, test: &mut dyn FnMut(&Inst) -> bool) -> bool {
        test(self) || self.blocks.iter().any(|block| block.any(test))
    }
}

/// A block is a list of instructions, of which the last and no other is a jump.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Only the body of a function or a loop has parameters.
    pub params: Vec<Reg>,
    /// These selector values lead to this block of a `Switch`.
    pub cases: Vec<u32>,
    pub insts: Vec<Inst>,
}
crate::codec!(struct Block { params, cases, insts });

impl Block {
    /// Visits every instruction in order, a construct before its contents.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Inst)) {
        self.insts.iter().for_each(|inst| inst.walk(visit));
    }

    pub fn walk_mut(&mut self, visit: &mut dyn FnMut(&mut Inst)) {
        for inst in &mut self.insts {
            visit(inst);
            inst.blocks.iter_mut().for_each(|block| block.walk_mut(visit));
        }
    }

    pub fn any(&self, test: &mut dyn FnMut(&Inst) -> bool) -> bool {
        self.insts.iter().any(|inst| inst.any(test))
    }

    /// Returns the number of instructions, nested ones included.
    pub fn size(&self) -> usize {
        let mut count = 0;
        self.walk(&mut |_| count += 1);
        count
    }

    /// Returns how deep constructs nest.
    pub fn depth(&self) -> usize {
        self.insts.iter().flat_map(|inst| &inst.blocks).map(|block| block.depth() + 1).max().unwrap_or(0)
    }

    /// Returns the final jump.
    pub fn jump(&self) -> &Inst {
        self.insts.last().expect("a block ends in a jump")
    }
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    pub span: Span,
    /// The function comes from the built-in library. When it is inlined, its instructions take the span of
    /// the call.
    pub builtin: bool,
    pub returns: Vec<Type>,
    /// The body's `params` are the function's.
    pub body: Block,
    pub regs: PrimaryMap<Reg, ValueInfo>,
    pub vars: PrimaryMap<Var, ValueInfo>,
    labels: u32,
}
crate::codec!(struct Function { name, span, builtin, returns, body, regs, vars, labels });

impl Function {
    pub fn new(name: &str, span: Span) -> Function {
        Function { name: name.to_owned(), span, ..Function::default() }
    }

    pub fn reg(&mut self, ty: Type) -> Reg {
        self.regs.push(ValueInfo::unnamed(ty))
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    pub fn type_of(&self, value: Value) -> Type {
        match value {
            Value::Reg(reg) => self.regs[reg].ty,
            Value::Const(ty, _) => ty,
            Value::Address { space, .. } => Type::Ptr(space),
        }
    }

    /// Returns whether an instruction computes with the type `ty`, rather than only moving its bits.
    pub fn computes_with(&self, inst: &Inst, ty: Type) -> bool {
        inst.op.is_pure()
            && !matches!(inst.op, Op::Select | Op::Convert(Convert::Bitcast))
            && (self.regs[inst.results[0]].ty == ty || inst.args.iter().any(|&arg| self.type_of(arg) == ty))
    }

    /// Returns where the function first computes with the type `ty`.
    pub fn first_arithmetic(&self, ty: Type) -> Option<Span> {
        let mut span = self.span;
        let found = self.body.any(&mut |inst| {
            span = inst.span;
            self.computes_with(inst, ty)
        });
        found.then_some(span)
    }

    /// Returns the type and number of the components that a load, store or atomic touches.
    pub fn components(&self, inst: &Inst) -> (Type, u32) {
        match inst.op {
            Op::Store(_) => (self.type_of(inst.args[2]), inst.args.len() as u32 - 2),
            _ => (self.regs[inst.results[0]].ty, inst.results.len() as u32),
        }
    }
}

crate::codec!(plain Reg, Op, Type, Value);
