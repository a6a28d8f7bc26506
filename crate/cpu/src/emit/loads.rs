//! Emits loads. Lanes that lie near one another are read together, whether they are active or not: if one
//! is inside the object, the others are near enough to be read and then cleared.

use super::assembler::Local;
use super::memory::{Starts, load};
use super::objects::Address;
use super::values::{Form, scalar_type};
use super::{Emitter, at};
use wasm_encoder::ValType;
use webcl_ir::{Access, Inst, Reg, Type, Value};

impl Emitter<'_, '_> {
    pub fn load(&mut self, inst: &Inst, access: Access) {
        let whole = self.address(inst, access);
        let (address, first) = whole.split();
        let guard = inst.args[1];
        if let Form::Scalar(scalar) = self.form(inst.results[0]) {
            self.report_access(inst, whole);
            let start = self.first_lane(address, guard, |this| this.lane(guard, 0));
            for (&reg, component) in inst.results.iter().zip(0..) {
                let offset = first + component * address.component_step;
                load(self.asm.op().local_get(start), scalar, address.ty.bytes(), offset);
                self.define(reg);
            }
            return self.asm.release([start]);
        }
        let Some(step) = address.near_step().filter(|_| address.ty.bytes() <= 4 || guard == Value::TRUE)
        else {
            let mask = self.passing(guard);
            let starts = self.lane_addresses(address, mask, None);
            self.gather(address, starts.map(|start| (start, first)), None, &inst.results, None);
            return self.asm.release(starts.into_iter().chain(mask));
        };
        let mask = if guard == Value::TRUE { None } else { self.passing(guard) };
        let start = self.first_lane(address, guard, |this| {
            mask.iter().for_each(|&mask| _ = this.asm.op().local_get(mask).v128_any_true());
        });
        let starts = [0, 1, 2, 3].map(|lane| (start, first + lane * step));
        self.gather(address, starts, Some(step), &inst.results, mask);
        self.asm.release(mask.into_iter().chain([start]));
    }

    /// Returns a new local with the first lane's address, or with that of the zeros if the condition that
    /// `passes` pushes for the guard is false.
    fn first_lane(&mut self, address: Address, guard: Value, passes: impl FnOnce(&mut Self)) -> Local {
        self.lane_address(address, 0);
        if guard != Value::TRUE {
            self.asm.op().i32_const(0);
            passes(self);
            self.asm.op().select();
        }
        self.asm.keep(ValType::I32)
    }

    /// Loads the components, and clears the lanes outside `mask`. With a `step`, all `starts` have one local.
    fn gather(
        &mut self,
        address: Address,
        starts: Starts,
        step: Option<u32>,
        regs: &[Reg],
        mask: Option<Local>,
    ) {
        let finish = |this: &mut Self, reg: Reg| {
            mask.iter().for_each(|&mask| _ = this.asm.op().local_get(mask).v128_and());
            this.define(reg);
        };
        let bytes = address.ty.bytes();
        let close_step = step.filter(|step| 3 * step + bytes <= 16 && bytes <= 4);
        for (regs, skipped) in regs.chunks(4).zip((0..).map(|chunk| 4 * chunk * address.component_step)) {
            let starts = starts.map(|(start, offset)| (start, offset + skipped));
            if close_step.is_none() && address.has_rows() && regs.len() > 1 {
                for (start, offset) in starts {
                    self.asm.op().local_get(start).v128_load(at(offset));
                }
                self.transpose(regs.len(), |this, component| finish(this, regs[component]));
                continue;
            }
            for (&reg, component) in regs.iter().zip(0..) {
                let starts =
                    starts.map(|(start, offset)| (start, offset + component * address.component_step));
                match close_step {
                    Some(step) => self.load_vector(starts[0], step, bytes),
                    None if bytes <= 4 => self.load_lanes(starts, bytes),
                    None if step == Some(8) && address.ty == Type::F64 => {
                        for (start, offset) in [starts[0], starts[2]] {
                            self.asm.op().local_get(start).v128_load(at(offset));
                        }
                    }
                    None => self.by_lanes(reg, |this, lane| {
                        let (start, offset) = starts[usize::from(lane)];
                        load(this.asm.op().local_get(start), scalar_type(address.ty), bytes, offset);
                    }),
                }
                finish(self, reg);
            }
        }
    }

    /// Pushes four lanes of so many `bytes` that lie within one vector of memory.
    fn load_vector(&mut self, (start, offset): (Local, u32), step: u32, bytes: u32) {
        let mut op = self.asm.op();
        op.local_get(start);
        match (step, bytes) {
            (0, 4) => op.v128_load32_splat(at(offset)),
            (2, 2) => op.v128_load16x4_u(at(offset)),
            (4, 4) => op.v128_load(at(offset)),
            _ => {
                // A load that is wider than a recent store has to wait for it.
                match 3 * step + bytes {
                    ..=4 => op.v128_load32_zero(at(offset)),
                    5..=8 => op.v128_load64_zero(at(offset)),
                    _ => op.v128_load(at(offset)),
                };
                return self.pick_bytes(|at| (at % 4 < bytes).then_some(at / 4 * step + at % 4));
            }
        };
    }

    fn load_lanes(&mut self, starts: Starts, bytes: u32) {
        for (start, _) in starts.into_iter().rev() {
            self.asm.op().local_get(start);
        }
        if bytes < 4 {
            self.asm.lanes([0; 4]);
        }
        for ((_, offset), lane) in starts.into_iter().zip(0..) {
            let mut op = self.asm.op();
            match (bytes, lane) {
                (1, _) => op.v128_load8_lane(at(offset), 4 * lane),
                (2, _) => op.v128_load16_lane(at(offset), 2 * lane),
                (_, 0) => op.v128_load32_zero(at(offset)),
                _ => op.v128_load32_lane(at(offset), lane),
            };
        }
    }
}
