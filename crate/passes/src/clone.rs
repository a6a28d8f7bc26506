//! Copies instructions, giving the copies their own registers and labels.

use rustc_hash::FxHashMap;
use webcl_ir::{Addressing, Block, Function, Inst, Label, ObjectId, Op, Reg, Span, Value, Values};

/// Whatever is not defined in the copied code, nor entered in these maps, stands for itself.
#[derive(Default)]
pub struct Cloner<'a> {
    /// The code comes from this function, or by default from the one that it is copied into.
    pub source: Option<&'a Function>,
    pub regs: FxHashMap<Reg, Value>,
    pub labels: FxHashMap<Label, Label>,
    pub objects: FxHashMap<ObjectId, ObjectId>,
    /// If this is set, every copy gets it in place of its own span.
    pub span: Option<Span>,
}

impl Cloner<'_> {
    pub fn bind(&mut self, regs: &[Reg], values: &[Value]) {
        self.regs.extend(regs.iter().copied().zip(values.iter().copied()));
    }

    pub fn value(&self, value: Value) -> Value {
        match value {
            Value::Reg(reg) => self.regs.get(&reg).copied().unwrap_or(value),
            Value::Address { object, space, offset } => {
                Value::Address { object: self.object(object), space, offset }
            }
            Value::Const(..) => value,
        }
    }

    pub fn values(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// Returns a new register, which stands for `reg` from now on.
    pub fn fresh(&mut self, into: &mut Function, reg: Reg) -> Reg {
        let slot = self.source.unwrap_or(into).regs[reg].clone();
        let fresh = into.regs.push(slot);
        self.regs.insert(reg, fresh.into());
        fresh
    }

    pub fn inst(&mut self, into: &mut Function, inst: &Inst) -> Inst {
        let mut op = inst.op;
        if let Some(label) = op.label() {
            self.labels.insert(label, into.label());
        }
        if let Some(label) = op.label_mut() {
            *label = self.labels.get(label).copied().unwrap_or(*label);
        }
        if let Op::Declare(object) | Op::Zero(object) = &mut op {
            *object = self.object(*object);
        }
        if let Some(Addressing::Element { object, .. }) = op.access_mut().map(|access| &mut access.addressing)
        {
            *object = self.object(*object);
        }
        Inst {
            op,
            args: self.values(&inst.args),
            blocks: inst.blocks.iter().map(|block| self.block(into, block)).collect(),
            results: inst.results.iter().map(|&reg| self.fresh(into, reg)).collect(),
            span: self.span.unwrap_or(inst.span),
        }
    }

    fn block(&mut self, into: &mut Function, block: &Block) -> Block {
        Block {
            params: block.params.iter().map(|&reg| self.fresh(into, reg)).collect(),
            cases: block.cases.clone(),
            insts: block.insts.iter().map(|inst| self.inst(into, inst)).collect(),
        }
    }

    fn object(&self, object: ObjectId) -> ObjectId {
        self.objects.get(&object).copied().unwrap_or(object)
    }
}
