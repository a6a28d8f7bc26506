//! Moves the arrays that WGSL has no room for into a buffer. It holds the private arrays of each work-item of a
//! dispatch, and after them the local arrays of each work-group.
//!
//! The buffer holds what earlier dispatches left, and `zero_init` has put a `Zero` before every access that could see
//! that. A suspended work-item finds its private arrays where it left them.

use super::Group;
use crate::Target;
use rustc_hash::FxHashMap;
use webcl_ir::order::sort_by_number;
use webcl_ir::{
    Access, Addressing, Binary, Builder, Compare, Diagnostic, Function, Inst, Module, Object, ObjectId, Op,
    Query, Shape, Space, Span, Storage, Type, Value, Values,
};
use webcl_passes::rewrite::{reopen, resume};
use webcl_passes::watchdog::{group_count, group_index};
use webcl_passes::{collectives, usage};

/// The arrays of one dispatch, and so of one group, may take this much, which every device can bind.
pub const MAX_SPILL_BYTES: u64 = 128 << 20;
/// Each array starts at a multiple of this, and is cleared so many bytes at a time. WebGPU counts workgroup memory in
/// the same steps.
const ALIGNMENT: u32 = 16;
/// The variable through which a group votes stays in workgroup memory.
pub const VOTE_BYTES: u32 = ALIGNMENT;

fn room_for(object: &Object) -> u32 {
    object.size.max(1).next_multiple_of(ALIGNMENT)
}

fn private_arrays(module: &Module, function: &Function) -> Vec<ObjectId> {
    usage::objects(function).into_iter().filter(|&id| module.objects[id].is_private_variable()).collect()
}

pub fn private_bytes(module: &Module, function: &Function) -> u32 {
    private_arrays(module, function)
        .iter()
        .fold(0, |sum, &id| sum.saturating_add(room_for(&module.objects[id])))
}

/// Chooses the private arrays that must move. An invocation has the others once for each of its work-items.
fn choose_private(module: &Module, entry: &Function, group: Group, target: &Target) -> Vec<ObjectId> {
    let mut arrays = private_arrays(module, entry);
    sort_by_number(&mut arrays, |&id| module.objects[id].size.into());
    let mut room = Some(target.max_private_bytes / group.items_per_invocation);
    arrays.retain(|&id| {
        room = room.and_then(|room| room.checked_sub(room_for(&module.objects[id])));
        room.is_none()
    });
    arrays
}

fn local_arrays(module: &Module, entry: &Function) -> Vec<ObjectId> {
    usage::objects(entry).into_iter().filter(|&id| module.objects[id].space == Space::Local).collect()
}

/// Returns whether a kernel that has yet to be legalised may need the buffer.
pub fn may_spill(module: &Module, entry: &Function, group: Group, target: &Target) -> bool {
    let items = group.id_range().iter().product();
    let own = local_arrays(module, entry).into_iter().map(|id| u64::from(room_for(&module.objects[id])));
    let mut bytes = own.sum::<u64>() + u64::from(VOTE_BYTES);
    if entry.body.any(&mut collectives::is_collective) {
        bytes += u64::from(collectives::scratch_bytes(items, module.kernels[0].sub_group_size()));
    }
    bytes > target.max_workgroup_bytes.into() || !choose_private(module, entry, group, target).is_empty()
}

/// Moves the private arrays that do not fit.
pub fn private(
    module: &mut Module,
    entry: &mut Function,
    group: Group,
    target: &Target,
) -> Result<(), Diagnostic> {
    let mut room = Room::default();
    let items: u32 = group.id_range().iter().product();
    for id in choose_private(module, entry, group, target) {
        let object = &module.objects[id];
        room.add(id, object);
        let group_bytes = u64::from(room.bytes) * u64::from(items);
        if group_bytes > MAX_SPILL_BYTES {
            let message = format!(
                "with `{}`, the private arrays of {items} work-items take {group_bytes} bytes; the limit for a \
                 work-group is {MAX_SPILL_BYTES}",
                object.name
            );
            return Err(Diagnostic::error("private-memory-limit", object.span, message));
        }
    }
    if room.arrays.is_empty() {
        return Ok(());
    }
    let buffer = new_buffer(module, entry.span);
    module.objects[buffer].size = room.bytes * items;
    let (mut b, insts) = reopen(entry);
    let group = group_index(&mut b);
    let first_item = b.binary_with(Binary::Mul, group, items);
    let own = b.value(Op::Query(Query::LocalIndex), &[], Type::I32);
    let item = b.binary(Binary::Add, first_item, own);
    let first = b.binary_with(Binary::Mul, item, room.bytes / ALIGNMENT);
    let place = Place { buffer, first, owner: Value::u32(0), owners: 1 };
    *entry = resume(b, insts, |b, inst, args| room.redirect(b, inst, args, place));
    Ok(())
}

/// Moves local arrays until the rest fit the device's workgroup memory, which the compiler's own arrays share with
/// the kernel's. No later pass may add an array or a barrier.
pub fn local(
    module: &mut Module,
    entry: &mut Function,
    invocations: u32,
    target: &Target,
) -> Result<(), Diagnostic> {
    let arrays = local_arrays(module, entry);
    check_local_limit(module, &arrays, target)?;
    let votes = entry.body.any(&mut |inst| inst.op == Op::Vote);
    let available = target.max_workgroup_bytes - if votes { VOTE_BYTES } else { 0 };
    let room = choose_local(module, arrays, available);
    if room.arrays.is_empty() {
        return Ok(());
    }
    let earlier = usage::objects(entry).into_iter().find(|&id| module.objects[id].storage == Storage::Spill);
    let buffer = earlier.unwrap_or_else(|| new_buffer(module, entry.span));
    let object = &mut module.objects[buffer];
    let private_bytes = object.size;
    object.size += room.bytes;
    object.space = Space::Local;
    if u64::from(object.size) > MAX_SPILL_BYTES {
        let message =
            format!("a work-group's arrays take {} bytes; the limit is {MAX_SPILL_BYTES}", object.size);
        return Err(Diagnostic::error("private-memory-limit", entry.span, message));
    }

    let (mut b, insts) = reopen(entry);
    let groups = group_count(&mut b);
    let all_private = b.binary_with(Binary::Mul, groups, private_bytes / ALIGNMENT);
    let group = group_index(&mut b);
    let earlier_groups = b.binary_with(Binary::Mul, group, room.bytes / ALIGNMENT);
    let first = b.binary(Binary::Add, all_private, earlier_groups);
    let owner = b.value(Op::Query(Query::LocalIndex), &[], Type::I32);
    let place = Place { buffer, first, owner, owners: invocations };
    *entry = resume(b, insts, |b, inst, args| match inst.op {
        // Whatever ordered local memory must now order the buffer too.
        Op::Barrier { .. } | Op::Vote => {
            b.effect(Op::Barrier { local: true, global: true, sub_group: false }, &[]);
            (inst.op != Op::Vote).then(Values::new)
        }
        _ => room.redirect(b, inst, args, place),
    });
    Ok(())
}

/// Only the arrays that the kernel declares or is given count against the limit.
fn check_local_limit(module: &Module, arrays: &[ObjectId], target: &Target) -> Result<(), Diagnostic> {
    let own = arrays.iter().map(|&id| &module.objects[id]).filter(|object| !collectives::is_scratch(object));
    let bytes: u64 = own.map(|object| u64::from(object.size)).sum();
    let limit = target.max_local_bytes();
    if bytes <= limit.into() {
        return Ok(());
    }
    let kernel = &module.kernels[0];
    let message = format!("`{}` needs {bytes} bytes of local memory; this device has {limit}", kernel.name);
    Err(Diagnostic::error("local-memory-limit", kernel.span, message))
}

/// Takes the smallest array that is enough, or else the largest and then another.
fn choose_local(module: &Module, mut arrays: Vec<ObjectId>, available: u32) -> Room {
    let size = |&id: &ObjectId| room_for(&module.objects[id]);
    let excess = arrays.iter().map(size).sum::<u32>().saturating_sub(available);
    sort_by_number(&mut arrays, |id| size(id).into());
    let mut room = Room::default();
    while room.bytes < excess {
        let too_small = arrays.partition_point(|id| room.bytes + size(id) < excess);
        let id = arrays.remove(too_small.min(arrays.len() - 1));
        room.add(id, &module.objects[id]);
    }
    room
}

fn new_buffer(module: &mut Module, span: Span) -> ObjectId {
    module.objects.push(Object {
        name: "spilled".into(),
        span,
        space: Space::Private,
        size: 0,
        shape: Shape::Scalar { signed: false },
        storage: Storage::Spill,
    })
}

/// The arrays of one work-item, or of one work-group, lie side by side in a room.
#[derive(Default)]
struct Room {
    /// Each array has its start and its size, in bytes.
    arrays: FxHashMap<ObjectId, (u32, u32)>,
    bytes: u32,
}

/// Tells a work-item where its room is.
#[derive(Clone, Copy)]
struct Place {
    buffer: ObjectId,
    /// The room starts at this multiple of `ALIGNMENT`.
    first: Value,
    /// The work-item has this index among the `owners` that share the room, and that clear it together.
    owner: Value,
    owners: u32,
}

impl Room {
    fn add(&mut self, id: ObjectId, object: &Object) {
        self.arrays.insert(id, (self.bytes, room_for(object)));
        self.bytes += room_for(object);
    }

    /// Replaces an instruction on one of the room's arrays.
    fn redirect(&self, b: &mut Builder, inst: &Inst, args: &[Value], place: Place) -> Option<Values> {
        if let Op::Zero(id) = inst.op {
            let &(start, size) = self.arrays.get(&id)?;
            clear(b, place, start, size / ALIGNMENT);
            return Some(Values::new());
        }
        let Addressing::Element { object, stride, offset } = inst.op.access()?.addressing else {
            return None;
        };
        let offset = offset + self.arrays.get(&object)?.0;
        // This stride divides both the old one and each room's start.
        let unit = 1 << (stride | ALIGNMENT).trailing_zeros();
        let first = b.binary_with(Binary::Mul, place.first, ALIGNMENT / unit);
        let within = b.binary_with(Binary::Mul, args[0], stride / unit);
        let mut moved = Inst { args: args.into(), ..inst.clone() };
        moved.args[0] = b.binary(Binary::Add, first, within);
        moved.op.access_mut()?.addressing =
            Addressing::Element { object: place.buffer, stride: unit, offset };
        b.push(moved);
        Some(inst.results.iter().map(|&reg| reg.into()).collect())
    }
}

/// Clears `length` times `ALIGNMENT` bytes, from `offset` bytes into the room.
fn clear(b: &mut Builder, place: Place, offset: u32, length: u32) {
    let addressing = Addressing::Element { object: place.buffer, stride: ALIGNMENT, offset };
    let store = Op::Store(Access { addressing, guarded: true, ..Access::PLAIN });
    b.repeat(Value::u32(length.div_ceil(place.owners)), |b, round| {
        let done = b.binary_with(Binary::Mul, round, place.owners);
        let at = b.binary(Binary::Add, done, place.owner);
        let mut args =
            vec![b.binary(Binary::Add, place.first, at), b.compare(Compare::ULt, at, Value::u32(length))];
        args.extend([Value::u32(0); 4]);
        b.effect(store, &args);
    });
}
