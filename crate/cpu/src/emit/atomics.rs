//! Emits atomics, lane by lane. Only memory that other threads can reach needs WebAssembly's atomic
//! instructions.

use super::arithmetic::scalar_op;
use super::assembler::Local;
use super::memory::{load, store};
use super::values::{Form, scalar_type};
use super::{Emitter, at};
use wasm_encoder::{MemArg, ValType};
use webcl_ir::{Access, Atomic, Binary, Compare, Inst, Op, Space, Type, Value};

impl Emitter<'_, '_> {
    pub fn atomic(&mut self, inst: &Inst, atomic: Atomic, access: Access) {
        let address = self.address(inst, access);
        let result = inst.results[0];
        let is_shared =
            self.unit.features.threads && self.unit.module.objects[address.object].space == Space::Global;
        let is_scalar = matches!(self.form(result), Form::Scalar(_));
        let mask = if is_scalar { None } else { self.passing(inst.args[1]) };
        self.report_access(inst, address);
        let mut olds = Vec::new();
        for lane in 0..if is_scalar { 1 } else { 4 } {
            self.lane(Value::zero(address.ty), 0);
            let old = self.asm.keep(scalar_type(address.ty));
            match mask {
                Some(mask) => {
                    self.asm.op().local_get(mask).i32x4_extract_lane(lane);
                }
                None => self.lane(inst.args[1], lane),
            }
            self.asm.when();
            self.lane_address(address, lane);
            let start = self.asm.keep(ValType::I32);
            let operands = &inst.args[2..];
            if is_shared {
                self.shared_atomic(atomic, start, old, operands, lane);
            } else {
                let ty = scalar_type(address.ty);
                let bytes = address.ty.bytes();
                load(self.asm.op().local_get(start), ty, bytes, 0);
                self.asm.op().local_set(old).local_get(start);
                self.updated(atomic, old, operands, lane);
                store(&mut self.asm.op(), ty, bytes, 0);
            }
            self.asm.end();
            self.asm.release([start]);
            olds.push(old);
        }
        self.by_lanes(result, &|this, lane| {
            this.asm.op().local_get(olds[usize::from(lane)]);
        });
        self.define(result);
        self.asm.release(olds.into_iter().chain(mask));
    }

    /// Pushes the value that the atomic leaves in memory.
    fn updated(&mut self, atomic: Atomic, old: Local, operands: &[Value], lane: u8) {
        let ty = self.function.type_of(operands[0]);
        let value = operands[operands.len() - 1];
        let arithmetic = match atomic {
            Atomic::FAdd => unreachable!("the capabilities have no float atomics"),
            Atomic::Exchange => return self.lane(value, lane),
            Atomic::Add => Binary::Add,
            Atomic::Sub => Binary::Sub,
            Atomic::And => Binary::And,
            Atomic::Or => Binary::Or,
            Atomic::Xor => Binary::Xor,
            _ => {
                // The new value wins if this test of the first operand against the old value holds.
                let (test, negated) = match atomic {
                    Atomic::SMin | Atomic::SMax => (Compare::SLt, atomic == Atomic::SMax),
                    Atomic::UMin | Atomic::UMax => (Compare::ULt, atomic == Atomic::UMax),
                    _ => (Compare::Eq, false),
                };
                self.lane(value, lane);
                self.asm.op().local_get(old);
                self.lane(operands[0], lane);
                scalar_op(self.asm.op().local_get(old), Op::Compare(test), ty, Type::Bool);
                self.asm.op().i32_const(negated.into()).i32_xor().select();
                return;
            }
        };
        self.asm.op().local_get(old);
        self.lane(value, lane);
        scalar_op(&mut self.asm.op(), Op::Binary(arithmetic), ty, ty);
    }

    /// Emits an atomic on memory that threads share. It reads first, so that one that changes nothing
    /// leaves other cores their cache lines.
    fn shared_atomic(&mut self, atomic: Atomic, start: Local, old: Local, operands: &[Value], lane: u8) {
        let ty = self.function.type_of(operands[0]);
        let is_wide = ty == Type::I64;
        let place = MemArg { align: ty.bytes().ilog2(), ..at(0) };
        if atomic == Atomic::Add {
            self.asm.op().local_get(start);
            self.lane(operands[0], lane);
            let mut op = self.asm.op();
            if is_wide { op.i64_atomic_rmw_add(place) } else { op.i32_atomic_rmw_add(place) }.local_set(old);
            return;
        }
        let new = self.asm.local(scalar_type(ty));
        let again = self.asm.repeat();
        let mut op = self.asm.op();
        op.local_get(start);
        if is_wide { op.i64_atomic_load(place) } else { op.i32_atomic_load(place) }.local_set(old);
        self.updated(atomic, old, operands, lane);
        scalar_op(self.asm.op().local_tee(new).local_get(old), Op::Compare(Compare::Ne), ty, Type::Bool);
        self.asm.when();
        let mut op = self.asm.op();
        op.local_get(start).local_get(old).local_get(new);
        if is_wide {
            op.i64_atomic_rmw_cmpxchg(place)
        } else {
            op.i32_atomic_rmw_cmpxchg(place)
        };
        scalar_op(op.local_get(old), Op::Compare(Compare::Ne), ty, Type::Bool);
        self.asm.br_if(again);
        self.asm.end();
        self.asm.end();
        self.asm.release([new]);
    }
}
