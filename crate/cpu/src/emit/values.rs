//! Keeps registers in locals, and moves them to and from the stack.

use super::Emitter;
use super::assembler::Local;
use crate::shapes::Shape;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wasm_encoder::{Ieee32, Ieee64, ValType};
use webcl_ir::{Block, Function, Inst, Reg, Type, Value};

pub type Locals = SmallVec<[Local; 4]>;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// One scalar holds the first lane of a value that is not varying. A `Bool` is 0 or 1.
    Scalar(ValType),
    /// One vector holds four lanes of 32 bits. A `Bool` is 0 or all ones.
    Vector,
    /// Two vectors hold two doubles each.
    Pairs,
    /// Four scalars hold an `I64` each.
    Longs,
}

impl Form {
    pub fn of(ty: Type, varying: bool) -> Form {
        match (varying, ty) {
            (false, _) => Form::Scalar(scalar_type(ty)),
            (true, Type::F64) => Form::Pairs,
            (true, Type::I64) => Form::Longs,
            (true, _) => Form::Vector,
        }
    }

    pub fn types(self) -> std::iter::RepeatN<ValType> {
        match self {
            Form::Scalar(ty) => std::iter::repeat_n(ty, 1),
            Form::Vector => std::iter::repeat_n(ValType::V128, 1),
            Form::Pairs => std::iter::repeat_n(ValType::V128, 2),
            Form::Longs => std::iter::repeat_n(ValType::I64, 4),
        }
    }
}

pub fn scalar_type(ty: Type) -> ValType {
    match ty {
        Type::I64 => ValType::I64,
        Type::F32 => ValType::F32,
        Type::F64 => ValType::F64,
        _ => ValType::I32,
    }
}

/// Maps each instruction to the registers of its block that are not used after it.
pub struct LastUses(FxHashMap<*const Inst, SmallVec<[Reg; 2]>>);

/// Maps each register to the depth of its block, and the last instruction there that uses it.
type LiveRanges = SecondaryMap<Reg, Option<(usize, *const Inst)>>;

impl LastUses {
    pub fn of(function: &Function) -> LastUses {
        let mut ranges = LiveRanges::new();
        let mut last_uses = LastUses(FxHashMap::default());
        trace(&function.body, &mut Vec::new(), &mut ranges);
        for (reg, &range) in ranges.iter() {
            if let Some((_, last)) = range {
                last_uses.0.entry(last).or_default().push(reg);
            }
        }
        last_uses
    }
}

fn trace(block: &Block, path: &mut Vec<*const Inst>, ranges: &mut LiveRanges) {
    for inst in &block.insts {
        path.push(inst);
        for reg in inst.args.iter().filter_map(|arg| arg.reg()) {
            ranges[reg] = ranges[reg].map(|(depth, _)| (depth, path[depth]));
        }
        for &reg in inst.results.iter().chain(inst.blocks.iter().flat_map(|inner| &inner.params)) {
            ranges[reg] = Some((path.len() - 1, inst));
        }
        inst.blocks.iter().for_each(|inner| trace(inner, path, ranges));
        path.pop();
    }
}

impl Emitter<'_, '_> {
    pub fn form(&self, reg: Reg) -> Form {
        Form::of(self.function.regs[reg].ty, self.shapes.of(reg.into()) == Shape::Varying)
    }

    pub fn new_locals(&mut self, reg: Reg) -> Locals {
        self.form(reg).types().map(|ty| self.asm.local(ty)).collect()
    }

    pub fn pop(&mut self, locals: &[Local]) {
        for &local in locals.iter().rev() {
            self.asm.op().local_set(local);
        }
    }

    /// Takes the register's value from the stack.
    pub fn define(&mut self, reg: Reg) {
        let locals = self.new_locals(reg);
        self.pop(&locals);
        self.locals[reg] = locals;
    }

    /// Frees the locals of the registers that `inst` was the last to use.
    pub fn release_dead(&mut self, inst: &Inst) {
        for &reg in self.last_uses.0.get(&(inst as *const Inst)).into_iter().flatten() {
            self.stretch.forget(reg);
            if !self.group.crossing.contains(reg) {
                self.asm.release(std::mem::take(&mut self.locals[reg]));
            }
        }
    }

    pub fn push(&mut self, value: Value, form: Form) {
        match form {
            Form::Scalar(_) => self.lane(value, 0),
            Form::Vector => self.vector(value),
            Form::Pairs => (0..2).for_each(|half| self.pair(value, half)),
            Form::Longs => (0..4).for_each(|lane| self.lane(value, lane)),
        }
    }

    /// Pushes one lane as a scalar.
    pub fn lane(&mut self, value: Value, lane: u8) {
        let ty = self.function.type_of(value);
        let Value::Reg(reg) = value else {
            let bits = value.bits().expect("no pointers are left");
            let mut op = self.asm.op();
            match ty {
                Type::I64 => op.i64_const(bits as i64),
                Type::F32 => op.f32_const(Ieee32::new(bits as u32)),
                Type::F64 => op.f64_const(Ieee64::new(bits)),
                _ => op.i32_const(bits as i32),
            };
            return;
        };
        let locals = &self.locals[reg];
        let mut op = self.asm.op();
        match (self.shapes.of(value), ty) {
            (Shape::Linear(stride), _) => {
                op.local_get(locals[0]);
                self.asm.add(stride.wrapping_mul(lane.into()));
            }
            (_, Type::F64) => {
                op.local_get(locals[usize::from(lane / 2)]).f64x2_extract_lane(lane % 2);
            }
            (_, Type::I64) => {
                op.local_get(locals[usize::from(lane)]);
            }
            (_, Type::F32) => {
                op.local_get(locals[0]).f32x4_extract_lane(lane);
            }
            (_, Type::Bool) => {
                op.local_get(locals[0]).i32x4_extract_lane(lane).i32_const(1).i32_and();
            }
            _ => {
                op.local_get(locals[0]).i32x4_extract_lane(lane);
            }
        }
    }

    /// Pushes a value of up to 32 bits as a vector.
    pub fn vector(&mut self, value: Value) {
        let ty = self.function.type_of(value);
        let Value::Reg(reg) = value else {
            let bits = value.bits().expect("no pointers are left") as i32;
            return self.asm.lanes([if ty == Type::Bool { -bits } else { bits }; 4]);
        };
        self.asm.op().local_get(self.locals[reg][0]);
        let Shape::Linear(stride) = self.shapes.of(value) else { return };
        self.insert(ty, 0);
        if stride != 0 {
            self.asm.lanes([0, 1, 2, 3].map(|lane| stride.wrapping_mul(lane)));
            self.asm.op().i32x4_add();
        }
    }

    /// Pushes the lower or the upper two lanes of a double as a vector.
    pub fn pair(&mut self, value: Value, half: u8) {
        match value {
            Value::Reg(reg) if self.form(reg) == Form::Pairs => {
                self.asm.op().local_get(self.locals[reg][usize::from(half)]);
            }
            _ => {
                self.lane(value, 0);
                self.asm.op().f64x2_splat();
            }
        }
    }

    /// Puts the scalar on the stack into a lane of the vector below it. For the first lane, makes a vector.
    fn insert(&mut self, ty: Type, lane: u8) {
        let mut op = self.asm.op();
        if ty == Type::Bool {
            op.i32_const(-1).i32_mul();
        }
        match (ty, lane) {
            (Type::F64, 0 | 2) => op.f64x2_splat(),
            (Type::F64, _) => op.f64x2_replace_lane(1),
            (Type::F32, 0) => op.f32x4_splat(),
            (Type::F32, _) => op.f32x4_replace_lane(lane),
            (_, 0) => op.i32x4_splat(),
            _ => op.i32x4_replace_lane(lane),
        };
    }

    /// Pushes a value in the register's form, from the scalars that `lane` pushes.
    pub fn by_lanes(&mut self, reg: Reg, lane: &dyn Fn(&mut Self, u8)) {
        let form = self.form(reg);
        for at in 0..if let Form::Scalar(_) = form { 1 } else { 4 } {
            lane(self, at);
            if matches!(form, Form::Vector | Form::Pairs) {
                self.insert(self.function.regs[reg].ty, at);
            }
        }
    }
}
