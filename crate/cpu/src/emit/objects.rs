//! Computes the addresses of accesses, and clears objects.

use super::assembler::Local;
use super::{Emitter, SCRATCH, Width, at};
use crate::ZERO_BYTES;
use crate::frame::{Base, Frame};
use crate::shapes::{Shape, is_private};
use rustc_hash::FxHashSet;
use wasm_encoder::ValType;
use webcl_ir::{Access, Addressing, Inst, ObjectId, Type, Value};
use webcl_passes::usage;

/// Up to this many bytes are cleared without a loop.
const SHORT_CLEARING: u32 = 128;

/// Up to this much of an address goes in its instruction. Even from address 0, a load stays among the zeros.
const MAX_IMMEDIATE: u32 = ZERO_BYTES / 2 - 1;

/// Describes the copies of a private object, one for each lane of a vector.
#[derive(Clone, Copy)]
pub struct Private {
    base: Base,
    /// The copies alternate word by word, so that one index for all lanes makes a vector. Otherwise they
    /// follow one another.
    interleaved: bool,
}

/// Component `c` of lane `l` is at `base + index * stride + l * lane_step + offset + c * component_step`.
#[derive(Clone, Copy)]
pub struct Address {
    pub object: ObjectId,
    base: Base,
    index: Value,
    stride: u32,
    lane_step: u32,
    offset: u32,
    pub component_step: u32,
    pub ty: Type,
    /// This is the distance from each lane to the next, if that is constant.
    pub step: Option<u32>,
}

impl Address {
    /// Takes a constant out of the address, for an instruction to add. An instruction's sum does not wrap, which
    /// is safe because all objects lie far above the start of the memory.
    pub fn split(self) -> (Address, u32) {
        let (base, start) = match self.base {
            Base::Slot(slot, start) => (Base::Slot(slot, 0), start),
            Base::Scratch(start) => (Base::Scratch(0), start as u32),
            Base::Context(start) => (Base::Context(0), start),
        };
        let offset = self.offset.wrapping_add(start);
        (Address { base, offset: offset & !MAX_IMMEDIATE, ..self }, offset & MAX_IMMEDIATE)
    }
}

impl Emitter<'_, '_> {
    /// Lays out the function's private objects. `allocate` returns the start of so many free bytes.
    pub fn place_privates(&mut self, mut allocate: impl FnMut(&mut Frame, u64) -> Base) {
        let mut irregular = FxHashSet::default();
        self.function.body.walk(&mut |inst| {
            if let Some(Addressing::Element { object, stride, offset }) =
                inst.op.access().map(|access| access.addressing)
            {
                let is_regular =
                    self.function.components(inst).0.bytes() == 4 && (stride | offset).is_multiple_of(4);
                if !is_regular {
                    irregular.insert(object);
                }
            }
        });
        for id in usage::objects(self.function) {
            if is_private(&self.unit.module.objects[id]) {
                let bytes = u64::from(self.padded_size(id)) * self.width as u64;
                let interleaved = self.width == Width::Four && !irregular.contains(&id);
                self.privates
                    .insert(id, Private { base: allocate(&mut self.unit.frame, bytes), interleaved });
            }
        }
    }

    fn padded_size(&self, object: ObjectId) -> u32 {
        self.unit.module.objects[object].size.next_multiple_of(16)
    }

    fn base(&mut self, object: ObjectId) -> Base {
        self.privates
            .get(&object)
            .map_or_else(|| self.unit.frame.base(self.unit.module, object), |it| it.base)
    }

    fn push_base(&mut self, base: Base) {
        let (local, offset) = match base {
            Base::Slot(slot, offset) => (self.slot(slot), offset as i32),
            Base::Scratch(offset) => (SCRATCH, offset),
            Base::Context(offset) => (self.group.context, offset as i32),
        };
        self.asm.op().local_get(local);
        self.asm.add(offset);
    }

    pub fn address(&mut self, inst: &Inst, access: Access) -> Address {
        let Addressing::Element { object, stride, offset } = access.addressing else {
            unreachable!("no pointers are left")
        };
        let (spread, lane_step) = match self.privates.get(&object) {
            Some(private) if private.interleaved => (4, 4),
            Some(_) if self.width == Width::Four => (1, self.padded_size(object)),
            _ => (1, 0),
        };
        let index = inst.args[0];
        let ty = self.function.components(inst).0;
        let stride = stride.wrapping_mul(spread);
        let step = match self.shapes.of(index) {
            Shape::Linear(step) => Some((step as u32).wrapping_mul(stride).wrapping_add(lane_step)),
            Shape::Varying => None,
        };
        let base = self.base(object);
        let offset = offset.wrapping_mul(spread);
        let component_step = ty.bytes() * spread;
        Address { object, base, index, stride, lane_step, offset, component_step, ty, step }
    }

    /// Pushes the address of a lane's first component.
    pub fn lane_address(&mut self, address: Address, lane: u8) {
        self.push_base(address.base);
        if address.index != Value::u32(0) {
            self.lane(address.index, lane);
            self.asm.op().i32_const(address.stride as i32).i32_mul().i32_add();
        }
        self.asm.add(address.offset.wrapping_add(address.lane_step.wrapping_mul(lane.into())) as i32);
    }

    /// Returns the address of each lane, in a new local. A lane outside `mask` gets the address of the
    /// zeros or, for a store of `discarded` bytes, that of the discard area.
    pub fn lane_addresses(
        &mut self,
        address: Address,
        mask: Option<Local>,
        discarded: Option<u32>,
    ) -> [Local; 4] {
        let Some(mask) = mask else {
            return [0, 1, 2, 3].map(|lane| {
                self.lane_address(address, lane);
                self.asm.keep(ValType::I32)
            });
        };
        self.vector(address.index);
        if address.stride.is_power_of_two() {
            self.asm.op().i32_const(address.stride.ilog2() as i32).i32x4_shl();
        } else {
            self.asm.lanes([address.stride as i32; 4]);
            self.asm.op().i32x4_mul();
        }
        self.push_base(address.base);
        self.asm.add(address.offset as i32);
        self.asm.op().i32x4_splat().i32x4_add();
        if address.lane_step != 0 {
            self.asm.lanes([0, 1, 2, 3].map(|lane| address.lane_step.wrapping_mul(lane) as i32));
            self.asm.op().i32x4_add();
        }
        if let Some(bytes) = discarded {
            self.push_discard_area(bytes);
            self.asm.op().i32x4_splat().local_get(mask);
            self.blend();
        } else {
            self.asm.op().local_get(mask).v128_and();
        }
        let all = self.asm.keep(ValType::V128);
        self.asm.release([all]);
        [0, 1, 2, 3].map(|lane| {
            self.asm.op().local_get(all).i32x4_extract_lane(lane);
            self.asm.keep(ValType::I32)
        })
    }

    pub fn push_discard_area(&mut self, bytes: u32) {
        let offset = self.unit.frame.discard_area(bytes);
        self.push_base(Base::Scratch(offset));
    }

    /// Clears an object. The copies of inactive lanes are left alone, since those may still need them.
    pub fn zero(&mut self, object: ObjectId) {
        let base = self.base(object);
        let size = self.padded_size(object);
        match self.privates.get(&object).filter(|_| self.width == Width::Four) {
            None => self.clear(base, 0, size, None),
            Some(_) if self.is_full => self.clear(base, 0, size.wrapping_mul(4), None),
            Some(private) if private.interleaved => {
                self.clear(base, 0, size.wrapping_mul(4), Some(self.mask))
            }
            Some(_) => (0..4).for_each(|lane| {
                self.asm.op().local_get(self.mask).i32x4_extract_lane(lane);
                self.asm.when();
                self.clear(base, size.wrapping_mul(lane.into()), size, None);
                self.asm.end();
            }),
        }
    }

    fn clear(&mut self, base: Base, skipped: u32, bytes: u32, mask: Option<Local>) {
        self.push_base(base);
        self.asm.add(skipped as i32);
        let next = self.asm.keep(ValType::I32);
        let rounds = bytes / SHORT_CLEARING;
        let rest = bytes % SHORT_CLEARING;
        let some = |this: &mut Self, bytes: u32| {
            for offset in (0..bytes).step_by(16) {
                this.asm.op().local_get(next);
                match mask {
                    Some(mask) => {
                        _ = this.asm.op().local_get(next).v128_load(at(offset)).local_get(mask).v128_andnot()
                    }
                    None => this.asm.lanes([0; 4]),
                }
                this.asm.op().v128_store(at(offset));
            }
        };
        if rounds > 0 {
            self.asm.op().i32_const(rounds as i32);
            let left = self.asm.keep(ValType::I32);
            let head = self.asm.repeat();
            some(self, SHORT_CLEARING);
            self.asm.increase(next, SHORT_CLEARING);
            self.asm.op().local_get(left).i32_const(1).i32_sub().local_tee(left);
            self.asm.br_if(head);
            self.asm.end();
            self.asm.release([left]);
        }
        some(self, rest);
        self.asm.release([next]);
    }
}
