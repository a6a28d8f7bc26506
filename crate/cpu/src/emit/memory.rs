//! Emits loads and stores. An access has one or more components, such as the four of a `float4`, in each
//! lane.

use super::assembler::Local;
use super::objects::Address;
use super::values::{Form, scalar_type};
use super::{Emitter, at};
use crate::races::{Event, MemoryAccess};
use crate::shapes::UNIFORM;
use wasm_encoder::{InstructionSink, ValType};
use webcl_ir::{Access, Inst, Op, Query, Reg, Type, Value};

pub fn load(w: &mut InstructionSink, ty: ValType, bytes: u32, offset: u32) {
    match (ty, bytes) {
        (ValType::V128, _) => w.v128_load(at(offset)),
        (ValType::F32, _) => w.f32_load(at(offset)),
        (ValType::F64, _) => w.f64_load(at(offset)),
        (ValType::I64, _) => w.i64_load(at(offset)),
        (_, 1) => w.i32_load8_u(at(offset)),
        (_, 2) => w.i32_load16_u(at(offset)),
        _ => w.i32_load(at(offset)),
    };
}

pub fn store(w: &mut InstructionSink, ty: ValType, bytes: u32, offset: u32) {
    match (ty, bytes) {
        (ValType::V128, _) => w.v128_store(at(offset)),
        (ValType::F32, _) => w.f32_store(at(offset)),
        (ValType::F64, _) => w.f64_store(at(offset)),
        (ValType::I64, _) => w.i64_store(at(offset)),
        (_, 1) => w.i32_store8(at(offset)),
        (_, 2) => w.i32_store16(at(offset)),
        _ => w.i32_store(at(offset)),
    };
}

impl Address {
    /// Returns whether the lanes of each component lie side by side.
    fn is_contiguous(self) -> bool {
        self.ty.bytes() <= 4 && self.step == Some(self.ty.bytes())
    }

    /// Returns whether the components of each lane are words that lie side by side.
    fn has_rows(self) -> bool {
        self.ty.bytes() == 4 && self.component_step == 4
    }
}

impl Emitter<'_, '_> {
    /// Returns a new local with the active lanes that pass the guard, or `None` if all four do.
    pub fn passing(&mut self, guard: Value) -> Option<Local> {
        match (guard, self.is_full) {
            (Value::TRUE, true) => return None,
            (Value::TRUE, false) => {
                self.asm.op().local_get(self.mask);
            }
            (_, true) => self.vector(guard),
            (_, false) => {
                self.vector(guard);
                self.asm.op().local_get(self.mask).v128_and();
            }
        }
        Some(self.asm.keep(ValType::V128))
    }

    pub fn load(&mut self, inst: &Inst, access: Access) {
        let address = self.address(inst, access);
        let guard = inst.args[1];
        let ty = address.ty;
        let components = inst.results.iter().copied().zip((0..).map(|at| at * address.component_step));
        if let Form::Scalar(scalar) = self.form(inst.results[0]) {
            self.report_access(inst, address);
            self.lane_address(address, 0);
            if guard != Value::TRUE {
                self.asm.op().i32_const(0);
                self.lane(guard, 0);
                self.asm.op().select();
            }
            let start = self.asm.keep(ValType::I32);
            for (reg, offset) in components {
                load(self.asm.op().local_get(start), scalar, ty.bytes(), offset);
                self.define(reg);
            }
            return self.asm.release([start]);
        }
        if address.is_contiguous() || (address.step == Some(0) && ty.bytes() == 4) {
            return self.load_vectors(address, guard, components);
        }
        let mask = self.passing(guard);
        let starts = self.lane_addresses(address, mask, None);
        for components in components.collect::<Vec<_>>().chunks(4) {
            if address.has_rows() && components.len() > 2 {
                for &start in &starts {
                    self.asm.op().local_get(start).v128_load(at(components[0].1));
                }
                self.transpose(components.len(), |this, component| this.define(components[component].0));
                continue;
            }
            for &(reg, offset) in components {
                if ty.bytes() == 4 {
                    for &start in starts[1..].iter().rev() {
                        self.asm.op().local_get(start);
                    }
                    self.asm.op().local_get(starts[0]).v128_load32_zero(at(offset));
                    for lane in 1..4 {
                        self.asm.op().v128_load32_lane(at(offset), lane);
                    }
                } else {
                    self.by_lanes(reg, |this, lane| {
                        load(
                            this.asm.op().local_get(starts[usize::from(lane)]),
                            scalar_type(ty),
                            ty.bytes(),
                            offset,
                        );
                    });
                }
                self.define(reg);
            }
        }
        self.asm.release(starts.into_iter().chain(mask));
    }

    /// Loads all lanes at once. If one lane is inside the object, the others are near enough to be read and
    /// then cleared.
    fn load_vectors(&mut self, address: Address, guard: Value, components: impl Iterator<Item = (Reg, u32)>) {
        let mask = if guard == Value::TRUE { None } else { self.passing(guard) };
        self.lane_address(address, 0);
        if let Some(mask) = mask {
            self.asm.op().i32_const(0).local_get(mask).v128_any_true().select();
        }
        let start = self.asm.keep(ValType::I32);
        for (reg, offset) in components {
            let mut op = self.asm.op();
            op.local_get(start);
            match address.step {
                Some(0) => op.v128_load32_splat(at(offset)),
                Some(1) => {
                    op.v128_load32_zero(at(offset)).i16x8_extend_low_i8x16_u().i32x4_extend_low_i16x8_u()
                }
                Some(2) => op.v128_load16x4_u(at(offset)),
                _ => op.v128_load(at(offset)),
            };
            if let Some(mask) = mask {
                op.local_get(mask).v128_and();
            }
            self.define(reg);
        }
        self.asm.release(mask.into_iter().chain([start]));
    }

    /// Takes four vectors from the stack as rows, and pushes the first `count` columns for `take`, one by one.
    fn transpose(&mut self, count: usize, mut take: impl FnMut(&mut Self, usize)) {
        let [d, c, b, a] = [(); 4].map(|()| self.asm.keep(ValType::V128));
        let pairs = [(a, b, 0), (c, d, 0), (a, b, 2), (c, d, 2)].map(|(upper, lower, first)| {
            self.asm.op().local_get(upper).local_get(lower);
            self.asm.shuffle([0, 4, 1, 5].map(|word| word + first));
            self.asm.keep(ValType::V128)
        });
        for column in 0..count {
            self.asm.op().local_get(pairs[column & 2]).local_get(pairs[column | 1]);
            self.asm.shuffle([0, 1, 4, 5].map(|word| word + 2 * (column as u8 & 1)));
            take(self, column);
        }
        self.asm.release([a, b, c, d].into_iter().chain(pairs));
    }

    pub fn store(&mut self, inst: &Inst, access: Access) {
        if access.object() == self.unit.arrivals {
            return self.guarded(inst.args[1], |this| {
                this.note(Event::Arrival(inst.span), |this| {
                    this.query(Query::LocalIndex);
                    this.asm.op().i32_const(0).i32_const(0);
                });
            });
        }
        let address = self.address(inst, access);
        let guard = inst.args[1];
        let components: Vec<_> =
            inst.args[2..].iter().copied().zip((0..).map(|at| at * address.component_step)).collect();
        if address.step == Some(0) && inst.args.iter().all(|&arg| self.shapes.of(arg) == UNIFORM) {
            self.report_access(inst, address);
            return self.guarded(guard, |this| {
                for &(value, offset) in &components {
                    this.lane_address(address, 0);
                    this.lane(value, 0);
                    store(&mut this.asm.op(), scalar_type(address.ty), address.ty.bytes(), offset);
                }
            });
        }
        let mask = self.passing(guard);
        match (address.is_contiguous(), mask) {
            (true, None) => self.store_vectors(address, &components),
            (true, Some(mask)) => {
                self.asm.op().local_get(mask).i32x4_all_true();
                self.asm.when();
                self.store_vectors(address, &components);
                self.asm.op().else_();
                self.scatter(address, Some(mask), &components);
                self.asm.end();
            }
            (false, _) => self.scatter(address, mask, &components),
        }
        self.asm.release(mask);
    }

    /// Emits `body` under a guard, which must be uniform.
    pub fn guarded(&mut self, guard: Value, body: impl FnOnce(&mut Self)) {
        if guard == Value::TRUE {
            return body(self);
        }
        self.lane(guard, 0);
        self.asm.when();
        body(self);
        self.asm.end();
    }

    fn store_vectors(&mut self, address: Address, components: &[(Value, u32)]) {
        let bytes = address.ty.bytes() as usize;
        for &(value, offset) in components {
            self.lane_address(address, 0);
            self.vector(value);
            if bytes < 4 {
                self.vector(value);
                self.asm
                    .op()
                    .i8x16_shuffle(std::array::from_fn(|at| (at / bytes * 4 + at % bytes) as u8 % 16));
            }
            let mut op = self.asm.op();
            match bytes {
                1 => op.v128_store32_lane(at(offset), 0),
                2 => op.v128_store64_lane(at(offset), 0),
                _ => op.v128_store(at(offset)),
            };
        }
    }

    fn scatter(&mut self, address: Address, mask: Option<Local>, components: &[(Value, u32)]) {
        let starts =
            self.lane_addresses(address, mask, Some(components.len() as u32 * address.component_step));
        for components in components.chunks(4) {
            if address.has_rows() && components.len() == 4 {
                components.iter().for_each(|&(value, _)| self.vector(value));
                self.transpose(4, |this, lane| {
                    let row = this.asm.keep(ValType::V128);
                    this.asm.op().local_get(starts[lane]).local_get(row).v128_store(at(components[0].1));
                    this.asm.release([row]);
                });
                continue;
            }
            for (&start, lane) in starts.iter().zip(0..) {
                for &(value, offset) in components {
                    self.asm.op().local_get(start);
                    self.lane(value, lane);
                    store(&mut self.asm.op(), scalar_type(address.ty), address.ty.bytes(), offset);
                }
            }
        }
        self.asm.release(starts);
    }

    /// Tells the race check of an access that is about to happen.
    pub fn report_access(&mut self, inst: &Inst, address: Address) {
        let module = self.unit.module;
        let access = self.unit.arrivals.and_then(|_| MemoryAccess::of(module, self.function, inst));
        let Some(access) = access else { return };
        self.guarded(inst.args[1], |this| {
            this.note(Event::Access(access), |this| {
                this.query(Query::LocalIndex);
                this.lane_address(address, 0);
                // The third word says whether a store leaves the memory as it is.
                this.asm.op().i32_const(matches!(inst.op, Op::Store(_)).into());
                for (&value, component) in
                    inst.args[2..].iter().zip(0..).filter(|_| matches!(inst.op, Op::Store(_)))
                {
                    let bits = Type::int_of_bytes(address.ty.bytes());
                    this.lane_address(address, 0);
                    load(
                        &mut this.asm.op(),
                        scalar_type(bits),
                        bits.bytes(),
                        component * address.component_step,
                    );
                    this.lane(value, 0);
                    let mut op = this.asm.op();
                    match address.ty {
                        Type::F32 => op.i32_reinterpret_f32().i32_eq(),
                        Type::F64 => op.i64_reinterpret_f64().i64_eq(),
                        Type::I64 => op.i64_eq(),
                        _ => op.i32_eq(),
                    }
                    .i32_and();
                }
            });
        });
    }
}
