//! Appends instructions to a function, folding those whose operands are all constant.

use crate::eval::evaluate;
use crate::{
    Access, Atomic, Binary, Block, Compare, Convert, Function, Inst, Label, Op, Span, Type, Unary, Unroll,
    Value, Values, Var,
};

/// A builder owns a function while its body is written. Blocks nest: `open` starts one inside the current
/// block, and `close` hands it back, to be given to `construct`.
pub struct Builder {
    pub function: Function,
    /// Each new instruction gets this span.
    pub span: Span,
    current: Vec<Inst>,
    outer: Vec<Vec<Inst>>,
}

impl Builder {
    /// Starts a new body for `function`, which keeps its parameters.
    pub fn new(function: Function) -> Builder {
        Builder { span: function.span, function, current: Vec::new(), outer: Vec::new() }
    }

    pub fn finish(mut self) -> Function {
        self.function.body.insts = self.close().insts;
        self.function
    }

    pub fn open(&mut self) {
        self.outer.push(std::mem::take(&mut self.current));
    }

    /// Ends the innermost block, with `Unreachable` if it has no jump yet.
    pub fn close(&mut self) -> Block {
        self.jump(Op::Unreachable, &[]);
        let insts = std::mem::replace(&mut self.current, self.outer.pop().unwrap_or_default());
        Block { insts, ..Block::default() }
    }

    /// Returns whether the current block has its jump. Instructions that follow one are dropped.
    pub fn has_jumped(&self) -> bool {
        self.current.last().is_some_and(|inst| inst.op.is_jump())
    }

    pub fn push(&mut self, inst: Inst) {
        if !self.has_jumped() {
            self.current.push(inst);
        }
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    /// Adds a parameter to the function.
    pub fn parameter(&mut self, ty: Type) -> Value {
        let reg = self.function.reg(ty);
        self.function.body.params.push(reg);
        reg.into()
    }

    /// Appends an instruction that has blocks, with results of the given types.
    pub fn construct(&mut self, op: Op, args: &[Value], blocks: Vec<Block>, types: &[Type]) -> Values {
        let results = types.iter().map(|&ty| self.function.reg(ty)).collect();
        let inst = Inst { op, args: args.into(), results, blocks, span: self.span };
        let values = inst.results.iter().map(|&reg| reg.into()).collect();
        self.push(inst);
        values
    }

    /// Appends an instruction without blocks, with results of the given types.
    pub fn emit(&mut self, op: Op, args: &[Value], types: &[Type]) -> Values {
        self.construct(op, args, Vec::new(), types)
    }

    /// Appends an instruction with one result, unless that is a constant.
    pub fn value(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        evaluate(op, args, ty).unwrap_or_else(|| self.emit(op, args, &[ty])[0])
    }

    /// Appends an instruction with no result.
    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.push(Inst::new(op, args, self.span));
    }

    pub fn jump(&mut self, op: Op, args: &[Value]) {
        self.effect(op, args);
    }

    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.value(Op::Unary(op), &[a], self.type_of(a))
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.value(Op::Binary(op), &[a, b], self.type_of(a))
    }

    /// Calls `binary` with a constant of `a`'s type on the right.
    pub fn binary_with(&mut self, op: Binary, a: Value, bits: impl Into<u64>) -> Value {
        self.binary(op, a, Value::of(self.type_of(a), bits.into()))
    }

    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        self.value(Op::Compare(op), &[a, b], Type::Bool)
    }

    pub fn convert(&mut self, op: Convert, a: Value, ty: Type) -> Value {
        self.value(Op::Convert(op), &[a], ty)
    }

    /// Brings an integer or a `Bool` to the integer type `ty`, extending by its sign if `signed`.
    pub fn resize(&mut self, a: Value, ty: Type, signed: bool) -> Value {
        match self.type_of(a).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Equal => a,
            std::cmp::Ordering::Greater => self.convert(Convert::Narrow, a, ty),
            std::cmp::Ordering::Less => {
                self.convert(if signed { Convert::SExt } else { Convert::ZExt }, a, ty)
            }
        }
    }

    /// Returns the same bits as `ty`, an integer or float type of the same width.
    pub fn bitcast(&mut self, a: Value, ty: Type) -> Value {
        if self.type_of(a) == ty { a } else { self.convert(Convert::Bitcast, a, ty) }
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.value(Op::Select, &[condition, yes, no], self.type_of(yes))
    }

    /// Returns the conjunction of two `Bool`s.
    pub fn and(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (Value::TRUE, other) | (other, Value::TRUE) => other,
            _ => self.binary(Binary::And, a, b),
        }
    }

    /// Returns the disjunction of two `Bool`s.
    pub fn or(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (Value::FALSE, other) | (other, Value::FALSE) => other,
            _ => self.binary(Binary::Or, a, b),
        }
    }

    pub fn ptr_add(&mut self, pointer: Value, index: Value, scale: i32) -> Value {
        self.value(Op::PtrAdd { scale }, &[pointer, index], self.type_of(pointer))
    }

    pub fn load(&mut self, access: Access, address: Value, ty: Type, components: u32) -> Values {
        self.emit(Op::Load(access), &[address, Value::TRUE], &vec![ty; components as usize])
    }

    pub fn store(&mut self, access: Access, address: Value, components: &[Value]) {
        self.effect(Op::Store(access), &[&[address, Value::TRUE], components].concat());
    }

    /// Returns what an atomic leaves where it found `old`.
    pub fn atomic_outcome(&mut self, op: Atomic, old: Value, operands: &[Value]) -> Value {
        let op = match op {
            Atomic::Add => Binary::Add,
            Atomic::Sub => Binary::Sub,
            Atomic::And => Binary::And,
            Atomic::Or => Binary::Or,
            Atomic::Xor => Binary::Xor,
            Atomic::SMin => Binary::SMin,
            Atomic::SMax => Binary::SMax,
            Atomic::UMin => Binary::UMin,
            Atomic::UMax => Binary::UMax,
            Atomic::FAdd => Binary::FAdd,
            Atomic::Exchange => return operands[0],
            Atomic::CompareExchange => {
                let is_expected = self.compare(Compare::Eq, old, operands[0]);
                return self.select(is_expected, operands[1], old);
            }
        };
        self.binary(op, old, operands[0])
    }

    pub fn get(&mut self, var: Var) -> Value {
        self.emit(Op::Get(var), &[], &[self.function.vars[var].ty])[0]
    }

    pub fn set(&mut self, var: Var, value: Value) {
        self.effect(Op::Set(var), &[value]);
    }

    /// Builds a block that runs `body` and then, unless that jumped, leaves `label` with its values.
    pub fn block(&mut self, label: Label, body: impl FnOnce(&mut Builder) -> Values) -> Block {
        self.open();
        let results = body(self);
        self.jump(Op::Break(label), &results);
        self.close()
    }

    /// Appends an `If` with no results and nothing to do otherwise.
    pub fn when(&mut self, condition: Value, body: impl FnOnce(&mut Builder)) {
        let label = self.function.label();
        let yes = self.block(label, |b| {
            body(b);
            Values::new()
        });
        let no = self.block(label, |_| Values::new());
        self.construct(Op::If(label), &[condition], vec![yes, no], &[]);
    }

    /// Appends `for (i = 0; i < count; i++) body(i)`, on `I32`s.
    pub fn repeat(&mut self, count: Value, body: impl FnOnce(&mut Builder, Value)) {
        let label = self.function.label();
        let counter = self.function.reg(Type::I32);
        self.open();
        let done = self.compare(Compare::ULe, count, counter.into());
        self.when(done, |b| b.jump(Op::Break(label), &[]));
        body(self, counter.into());
        let next = self.binary_with(Binary::Add, counter.into(), 1u32);
        self.jump(Op::Continue(label), &[next]);
        let block = Block { params: vec![counter], ..self.close() };
        self.construct(Op::Loop(label, Unroll::Auto), &[Value::u32(0)], vec![block], &[]);
    }
}
