//! Emits stores. Each writes only the bytes of its active lanes, since other threads may own the rest.

use super::memory::{Starts, store};
use super::objects::Address;
use super::values::scalar_type;
use super::{Emitter, at};
use crate::races::Event;
use crate::shapes::UNIFORM;
use wasm_encoder::ValType;
use webcl_ir::{Access, Inst, Query, Type, Value};

/// A component is a value with its distance from the lane's address.
type Component = (Value, u32);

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
        let near_step = address.near_step();
        match (near_step, mask) {
            (Some(step), None) => return self.store_near(address, step, &components),
            (Some(step), Some(mask)) => {
                self.asm.op().local_get(mask).i32x4_all_true();
                self.asm.when();
                self.store_near(address, step, &components);
                self.asm.op().else_();
            }
            (None, _) => {}
        }
        let starts =
            self.lane_addresses(address, mask, Some(components.len() as u32 * address.component_step));
        self.scatter(address, starts.map(|start| (start, 0)), &components);
        if near_step.is_some() {
            self.asm.end();
        }
        self.asm.release(starts.into_iter().chain(mask));
    }

    /// Stores all four lanes, which lie `step` bytes apart.
    fn store_near(&mut self, address: Address, step: u32, components: &[Component]) {
        let (address, first) = address.split();
        self.lane_address(address, 0);
        let start = self.asm.keep(ValType::I32);
        let bytes = address.ty.bytes();
        if step != bytes || address.ty == Type::I64 {
            self.scatter(address, [0, 1, 2, 3].map(|lane| (start, first + lane * step)), components);
            return self.asm.release([start]);
        }
        for &(value, offset) in components {
            let place = at(first + offset);
            self.asm.op().local_get(start);
            if address.ty == Type::F64 {
                self.pair(value, 0);
                self.asm.op().v128_store(place).local_get(start);
                self.pair(value, 1);
                self.asm.op().v128_store(at(first + offset + 16));
                continue;
            }
            self.vector(value);
            if bytes < 4 {
                self.pick_bytes(|at| (at < 4 * bytes).then_some(at / bytes * 4 + at % bytes));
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

    fn scatter(&mut self, address: Address, starts: Starts, components: &[Component]) {
        let ty = address.ty;
        for components in components.chunks(4) {
            if address.has_rows() && components.len() > 1 {
                self.store_rows(starts, components);
                continue;
            }
            for ((start, first), lane) in starts.into_iter().zip(0..) {
                for &(value, offset) in components {
                    self.asm.op().local_get(start);
                    if ty.bytes() == 8 {
                        self.lane(value, lane);
                        store(&mut self.asm.op(), scalar_type(ty), 8, first + offset);
                        continue;
                    }
                    self.vector(value);
                    let mut op = self.asm.op();
                    match ty.bytes() {
                        1 => op.v128_store8_lane(at(first + offset), 4 * lane),
                        2 => op.v128_store16_lane(at(first + offset), 2 * lane),
                        _ => op.v128_store32_lane(at(first + offset), lane),
                    };
                }
            }
        }
    }

    /// Stores two to four neighbouring words for each lane.
    fn store_rows(&mut self, starts: Starts, components: &[Component]) {
        (0..4).for_each(|at| self.vector(components[at % components.len()].0));
        self.transpose(4, |this, lane| {
            let (start, first) = starts[lane];
            let offset = first + components[0].1;
            let row = this.asm.keep(ValType::V128);
            let mut op = this.asm.op();
            op.local_get(start).local_get(row);
            match components.len() {
                4 => op.v128_store(at(offset)),
                _ => op.v128_store64_lane(at(offset), 0),
            };
            if components.len() == 3 {
                op.local_get(start).local_get(row).v128_store32_lane(at(offset + 8), 2);
            }
            this.asm.release([row]);
        });
    }
}
