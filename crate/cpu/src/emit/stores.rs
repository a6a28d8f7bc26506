//! Emits stores. Each writes only the bytes of its active lanes, since other threads may own the rest.

use super::assembler::Local;
use super::memory::{Starts, store};
use super::objects::Address;
use super::values::scalar_type;
use super::{Emitter, at};
use crate::races::Event;
use crate::shapes::UNIFORM;
use wasm_encoder::ValType;
use webcl_ir::{Access, Inst, Query, Type, Value};

impl Emitter<'_, '_> {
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
        let components = &inst.args[2..];
        if address.step == Some(0) && inst.args.iter().all(|&arg| self.shapes.of(arg) == UNIFORM) {
            self.report_access(inst, address);
            return self.guarded(guard, |this| {
                for (&value, component) in components.iter().zip(0..) {
                    let offset = component * address.component_step;
                    this.lane_address(address, 0);
                    this.lane(value, 0);
                    store(&mut this.asm.op(), scalar_type(address.ty), address.ty.bytes(), offset);
                }
            });
        }
        let mask = self.passing(guard);
        let near_step = address.near_step();
        if let Some(step) = near_step {
            // This store has no branch around it, into which an engine would move a copy of the arithmetic.
            self.store_near(address, step, mask, components);
            let Some(mask) = mask else { return };
            self.has_all_lanes(mask);
            self.asm.op().i32_eqz();
            self.asm.when();
        }
        let locals =
            self.lane_addresses(address, mask, Some(components.len() as u32 * address.component_step));
        self.scatter(address, Starts { locals, offset: 0, step: None }, components);
        if near_step.is_some() {
            self.asm.end();
        }
        self.asm.release(locals.into_iter().chain(mask));
    }

    /// Engines share this test among the stores under one mask, which they do not with `all_true`.
    fn has_all_lanes(&mut self, mask: Local) {
        self.asm.op().local_get(mask).i32x4_bitmask().i32_const(0b1111).i32_eq();
    }

    /// Stores all four lanes, which lie `step` bytes apart. Unless `mask` has them all, they go to the discard area.
    fn store_near(&mut self, address: Address, step: u32, mask: Option<Local>, components: &[Value]) {
        let (address, first) = address.split();
        self.lane_address(address, 0);
        if let Some(mask) = mask {
            self.push_discard_area(3 * step + components.len() as u32 * address.component_step);
            self.asm.add(-(first as i32));
            self.has_all_lanes(mask);
            self.asm.op().select();
        }
        let start = self.asm.keep(ValType::I32);
        let bytes = address.ty.bytes();
        if step != bytes || address.ty == Type::I64 {
            self.scatter(address, Starts { locals: [start; 4], offset: first, step: Some(step) }, components);
            return self.asm.release([start]);
        }
        for (&value, component) in components.iter().zip(0..) {
            let offset = first + component * address.component_step;
            let place = at(offset);
            self.asm.op().local_get(start);
            if address.ty == Type::F64 {
                self.pair(value, 0);
                self.asm.op().v128_store(place).local_get(start);
                self.pair(value, 1);
                self.asm.op().v128_store(at(offset + 16));
                continue;
            }
            self.vector(value);
            if bytes < 4 {
                self.pick_bytes(&|at| (at < 4 * bytes).then_some(at / bytes * 4 + at % bytes));
            }
            let mut op = self.asm.op();
            match bytes {
                1 => op.v128_store32_lane(place, 0),
                2 => op.v128_store64_lane(place, 0),
                _ => op.v128_store(place),
            };
        }
        self.asm.release([start]);
    }

    fn scatter(&mut self, address: Address, mut starts: Starts, components: &[Value]) {
        for row in components.chunks(if address.has_rows() { 4 } else { 1 }) {
            match *row {
                [value] => (0..4).for_each(|lane| self.store_lane(starts, value, lane, address.ty)),
                _ => self.store_rows(starts, row),
            }
            starts.offset += row.len() as u32 * address.component_step;
        }
    }

    fn store_lane(&mut self, starts: Starts, value: Value, lane: u8, ty: Type) {
        let offset = self.push_start(starts, lane);
        if ty.bytes() == 8 {
            self.lane(value, lane);
            return store(&mut self.asm.op(), scalar_type(ty), 8, offset);
        }
        self.vector(value);
        let mut op = self.asm.op();
        match ty.bytes() {
            1 => op.v128_store8_lane(at(offset), 4 * lane),
            2 => op.v128_store16_lane(at(offset), 2 * lane),
            _ => op.v128_store32_lane(at(offset), lane),
        };
    }

    /// Stores two to four neighbouring words for each lane.
    fn store_rows(&mut self, starts: Starts, components: &[Value]) {
        (0..4).for_each(|at| self.vector(components[at % components.len()]));
        self.transpose(4, &|this, lane| {
            let row = this.asm.keep(ValType::V128);
            let offset = this.push_start(starts, lane as u8);
            let mut op = this.asm.op();
            op.local_get(row);
            match components.len() {
                4 => op.v128_store(at(offset)),
                _ => op.v128_store64_lane(at(offset), 0),
            };
            if components.len() == 3 {
                op.local_get(starts.locals[lane]).local_get(row).v128_store32_lane(at(offset + 8), 2);
            }
            this.asm.release([row]);
        });
    }
}
