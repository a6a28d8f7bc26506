//! Holds what loads, stores and atomics share. An access has one or more components, such as the four of a
//! `float4`, in each lane.

use super::assembler::Local;
use super::objects::Address;
use super::values::scalar_type;
use super::{Emitter, at};
use crate::OVERREAD_BYTES;
use crate::races::{Event, MemoryAccess};
use wasm_encoder::{InstructionSink, ValType};
use webcl_ir::{Inst, Op, Query, Type, Value};

/// Lanes up to this far apart are addressed from the first of them.
const MAX_NEAR_STEP: u32 = OVERREAD_BYTES / 4;

/// Lane `l` starts at the address in its local, plus `offset + l * step`.
#[derive(Clone, Copy)]
pub struct Starts {
    pub locals: [Local; 4],
    pub offset: u32,
    /// Lanes that lie near one another have one local, and a step. Otherwise each has its own.
    pub step: Option<u32>,
}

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
    /// Returns the distance from each lane to the next, if that is constant and short.
    pub fn near_step(self) -> Option<u32> {
        self.step.filter(|&step| step <= MAX_NEAR_STEP)
    }

    /// Returns whether the components of each lane are words that lie side by side.
    pub fn has_rows(self) -> bool {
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

    /// Pushes a lane's local, and returns the constant that an instruction must add to it.
    pub fn push_start(&mut self, starts: Starts, lane: u8) -> u32 {
        self.asm.op().local_get(starts.locals[usize::from(lane)]);
        starts.offset + u32::from(lane) * starts.step.unwrap_or(0)
    }

    /// Rearranges the vector on the stack. `source` says which of its bytes goes to each place, or none for a zero.
    pub fn pick_bytes(&mut self, source: &dyn Fn(u32) -> Option<u32>) {
        let sources = std::array::from_fn(|at| source(at as u32).map_or(0x80, |from| from as u8));
        let mut op = self.asm.op();
        op.v128_const(i128::from_le_bytes(sources));
        if self.unit.features.relaxed {
            op.i8x16_relaxed_swizzle()
        } else {
            op.i8x16_swizzle()
        };
    }

    /// Takes four vectors from the stack as rows, and pushes the first `count` columns for `take`, one by one.
    pub fn transpose(&mut self, count: usize, take: &dyn Fn(&mut Self, usize)) {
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
