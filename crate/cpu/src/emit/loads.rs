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
            let locals = self.lane_addresses(address, mask, None);
            self.gather(address, Starts { locals, offset: first, step: None }, &inst.results, None);
            return self.asm.release(locals.into_iter().chain(mask));
        };
        let mask = if guard == Value::TRUE { None } else { self.passing(guard) };
        let start = self.first_lane(address, guard, |this| {
            mask.iter().for_each(|&mask| _ = this.asm.op().local_get(mask).v128_any_true());
        });
        self.gather(
            address,
            Starts { locals: [start; 4], offset: first, step: Some(step) },
            &inst.results,
            mask,
        );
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

    /// Loads the components, and clears the lanes outside `mask`.
    fn gather(&mut self, address: Address, mut starts: Starts, mut regs: &[Reg], mask: Option<Local>) {
        let finish = |this: &mut Self, reg: Reg| {
            mask.iter().for_each(|&mask| _ = this.asm.op().local_get(mask).v128_and());
            this.define(reg);
        };
        let bytes = address.ty.bytes();
        let close_step = starts.step.filter(|step| 3 * step + bytes <= 16 && bytes <= 4);
        while let Some(&reg) = regs.first() {
            let count = if close_step.is_none() && address.has_rows() { regs.len().min(4) } else { 1 };
            if count > 1 {
                self.load_rows(starts, &[0, 1, 2, 3]);
                self.transpose(count, &|this, component| finish(this, regs[component]));
            } else {
                match close_step {
                    Some(step) => self.load_vector(starts, step, bytes),
                    None if bytes <= 4 => self.load_lanes(starts, bytes),
                    None if starts.step == Some(8) && address.ty == Type::F64 => {
                        self.load_rows(starts, &[0, 2])
                    }
                    None => self.by_lanes(reg, &|this, lane| {
                        let offset = this.push_start(starts, lane);
                        load(&mut this.asm.op(), scalar_type(address.ty), bytes, offset);
                    }),
                }
                finish(self, reg);
            }
            regs = &regs[count..];
            starts.offset += count as u32 * address.component_step;
        }
    }

    /// Pushes the vectors that begin at these lanes.
    fn load_rows(&mut self, starts: Starts, lanes: &[u8]) {
        for &lane in lanes {
            let offset = self.push_start(starts, lane);
            self.asm.op().v128_load(at(offset));
        }
    }

    /// Pushes four lanes of so many `bytes` that lie within one vector of memory.
    fn load_vector(&mut self, starts: Starts, step: u32, bytes: u32) {
        let offset = self.push_start(starts, 0);
        let mut op = self.asm.op();
        match (step, bytes) {
            (0, 4) => _ = op.v128_load32_splat(at(offset)),
            (2, 2) => _ = op.v128_load16x4_u(at(offset)),
            (4, 4) => _ = op.v128_load(at(offset)),
            _ => {
                // A load that is wider than a recent store has to wait for it.
                match 3 * step + bytes {
                    ..=4 => op.v128_load32_zero(at(offset)),
                    5..=8 => op.v128_load64_zero(at(offset)),
                    _ => op.v128_load(at(offset)),
                };
                self.pick_bytes(&|at| (at % 4 < bytes).then_some(at / 4 * step + at % 4));
            }
        }
    }

    fn load_lanes(&mut self, starts: Starts, bytes: u32) {
        let mut offsets = [0; 4];
        for lane in (0..4).rev() {
            offsets[usize::from(lane)] = self.push_start(starts, lane);
        }
        if bytes < 4 {
            self.asm.lanes([0; 4]);
        }
        for lane in 0..4 {
            let offset = offsets[usize::from(lane)];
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
