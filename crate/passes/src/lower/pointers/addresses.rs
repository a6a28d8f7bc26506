//! Gives an integer address to each pointer that is cast to an integer or kept in memory.
//!
//! Each address space is laid out afresh from the sizes of its exposed objects, so the bits say nothing of
//! real addresses. An object owns a margin on either side. A pointer beyond that margin loses its object
//! when it becomes an integer, and so never comes back as a pointer to another.

use super::offset::Offset;
use super::targets::{Analysis, Targets, is_declared};
use super::{NO_OBJECT, Pointer, number};
use crate::lower::variables;
use crate::safety::guards;
use rustc_hash::FxHashMap;
use webcl_ir::order::sort_by_number;
use webcl_ir::{Binary, Builder, Compare, Module, ObjectId, Space, Storage, Value};

/// The margins of one address space add up to at most this.
const ALL_MARGINS: u32 = 1 << 28;
const MAX_MARGIN: u32 = 1 << 20;
/// Objects start at multiples of this, which suits every type.
const ALIGNMENT: u32 = 256;
/// A pointer that has lost its object has this address plus the low bits of its offset. So it is not null, lies before
/// the first margin, and keeps its alignment.
const LOST: u32 = ALIGNMENT;
/// The first margin starts here.
const FIRST: u32 = MAX_MARGIN;
/// So many objects with fixed addresses have the greatest margin in each space, and the others have a narrow one.
const WIDE_FIXED_MARGINS: usize = 64;
const NARROW_MARGIN: u32 = 4096;

/// A program's global variables carry pointers from one kernel to another. So in a program that has any, all that it
/// declares has the same address in every kernel.
#[derive(Default)]
pub struct FixedAddresses {
    /// Each object has its start and its margin.
    pub objects: FxHashMap<ObjectId, (u32, u32)>,
    /// This is the room that the objects take in the constant space, and in the global one.
    used: [u32; 2],
}

impl FixedAddresses {
    pub fn of(module: &Module) -> FixedAddresses {
        let mut fixed = FixedAddresses::default();
        if !variables::exist_in(module) {
            return fixed;
        }
        for (space, used) in [Space::Constant, Space::Global].into_iter().zip(&mut fixed.used) {
            let own =
                module.objects.iter().filter(|(_, object)| object.space == space && is_declared(object));
            for (at, (id, object)) in own.enumerate() {
                let margin = if at < WIDE_FIXED_MARGINS { MAX_MARGIN } else { NARROW_MARGIN };
                fixed.objects.insert(id, (used.wrapping_add(FIRST + margin), margin));
                *used = used.wrapping_add(object.size.next_multiple_of(ALIGNMENT) + 2 * margin);
            }
        }
        fixed
    }
}

struct Placed {
    object: ObjectId,
    space: Space,
    start: Value,
    margin: u32,
    /// This is the object's size with both margins.
    extent: Value,
}

pub struct Addresses(Vec<Placed>);

impl Addresses {
    /// Emits the sums that place each object, and writes the addresses that tables hold.
    pub fn new(module: &mut Module, b: &mut Builder, analysis: &Analysis) -> Addresses {
        let mut addresses = Addresses(Vec::new());
        if analysis.exposed.is_empty() {
            return addresses;
        }
        let fixed = FixedAddresses::of(module);
        let mut free = Value::u32(FIRST);
        for (at, space) in
            [Space::Constant, Space::Global, Space::Local, Space::Private].into_iter().enumerate()
        {
            // Global addresses are the same either way, since they can outlive a launch.
            if space == Space::Global || !analysis.has_generic_bits {
                free = Value::u32(FIRST.wrapping_add(*fixed.used.get(at).unwrap_or(&0)));
            }
            let mut others = Vec::new();
            for &object in analysis.exposed.get(&space).into_iter().flatten() {
                let Some(&(start, margin)) = fixed.objects.get(&object) else {
                    others.push(object);
                    continue;
                };
                let extent = Value::u32(module.objects[object].size + 2 * margin);
                addresses.0.push(Placed { object, space, start: Value::u32(start), margin, extent });
            }
            free = addresses.place(module, b, space, others, free);
        }
        for placed in &addresses.0 {
            let Some(start) = placed.start.bits() else { continue };
            for object in module.objects.values_mut() {
                let Storage::Table { bytes, relocations } = &mut object.storage else { continue };
                for relocation in relocations.extract_if(.., |relocation| relocation.object == placed.object)
                {
                    let address = (start as u32).wrapping_add_signed(relocation.offset).to_le_bytes();
                    std::sync::Arc::make_mut(bytes)[relocation.at as usize..][..4].copy_from_slice(&address);
                }
            }
        }
        addresses
    }

    /// Places objects from the address `free` on, and returns the address after them.
    fn place(
        &mut self,
        module: &Module,
        b: &mut Builder,
        space: Space,
        mut objects: Vec<ObjectId>,
        mut free: Value,
    ) -> Value {
        // Buffers go last, so that the other addresses of their space are constants.
        sort_by_number(&mut objects, |&id| {
            matches!(module.objects[id].storage, Storage::Buffer { .. }).into()
        });
        let share = ALL_MARGINS / 2 / objects.len().max(1) as u32;
        let margin = (share.min(MAX_MARGIN) / ALIGNMENT).max(1) * ALIGNMENT;
        for object in objects {
            let size = guards::size(b, &module.objects[object]);
            let start = b.binary_with(Binary::Add, free, margin);
            let extent = b.binary_with(Binary::Add, size, 2 * margin);
            let rounded_up = b.binary_with(Binary::Add, extent, ALIGNMENT - 1);
            let room = b.binary_with(Binary::And, rounded_up, !(ALIGNMENT - 1));
            free = b.binary(Binary::Add, free, room);
            self.0.push(Placed { object, space, start, margin, extent });
        }
        free
    }

    fn within(&self, space: Space) -> impl Iterator<Item = &Placed> {
        self.0.iter().filter(move |placed| space.includes(placed.space))
    }

    pub fn encode(&self, b: &mut Builder, pointer: Pointer, space: Space, targets: &Targets) -> Value {
        let offset = pointer.offset.normalised(b, 1);
        let valid = offset.is_valid(b);
        let low_bits = b.binary_with(Binary::And, offset.index, ALIGNMENT - 1);
        let lost = b.binary_with(Binary::Or, low_bits, LOST);
        let mut bits = b.select(valid, offset.index, lost);
        for placed in self.within(space).filter(|placed| targets.objects.contains(&placed.object)) {
            let near = placed.is_near(b, offset.index);
            let kept = b.and(valid, near);
            let address = b.binary(Binary::Add, placed.start, offset.index);
            let own = b.select(kept, address, lost);
            let is_this = b.compare(Compare::Eq, pointer.object, number(placed.object));
            bits = b.select(is_this, own, bits);
        }
        bits
    }

    /// Works like `encode`, for a pointer that is kept in memory. One that has no object must not come back with one,
    /// even if it has been moved to where one lies.
    pub fn encode_stored(
        &self,
        b: &mut Builder,
        mut pointer: Pointer,
        space: Space,
        targets: &Targets,
    ) -> Value {
        if targets.nullable {
            let offset = pointer.offset.normalised(b, 1);
            let found = self.decode(b, offset.index, space).object;
            let has_object = b.compare(Compare::Ne, pointer.object, NO_OBJECT);
            let finds_none = b.compare(Compare::Eq, found, NO_OBJECT);
            let can_stay = b.or(has_object, finds_none);
            let valid = offset.is_valid(b);
            pointer.offset = Offset::new(offset.index, 1, b.and(valid, can_stay));
        }
        self.encode(b, pointer, space, targets)
    }

    pub fn decode(&self, b: &mut Builder, bits: Value, space: Space) -> Pointer {
        let mut object = NO_OBJECT;
        let mut index = bits;
        for placed in self.within(space) {
            let offset = b.binary(Binary::Sub, bits, placed.start);
            let near = placed.is_near(b, offset);
            object = b.select(near, number(placed.object), object);
            index = b.select(near, offset, index);
        }
        Pointer { object, offset: Offset::new(index, 1, Value::TRUE) }
    }
}

impl Placed {
    fn is_near(&self, b: &mut Builder, offset: Value) -> Value {
        let from_margin = b.binary_with(Binary::Add, offset, self.margin);
        b.compare(Compare::ULt, from_margin, self.extent)
    }
}
