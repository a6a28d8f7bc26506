//! Moves private arrays that are too large for WGSL into a buffer, which has room for each work-item of a dispatch.
//!
//! The buffer holds what earlier dispatches left, and `zero_init` has put a `Zero` before every access. A
//! suspended work-item finds its arrays where it left them.

use std::collections::BTreeMap;
use webcl_ir::{
    Access, Addressing, Binary, Diagnostic, Function, Inst, Module, Object, Op, Query, Shape, Space, Storage,
    Type, Value, Values,
};
use webcl_passes::rewrite::{reopen, resume};
use webcl_passes::usage;
use webcl_passes::watchdog::group_index;

/// The arrays of one dispatch, and so of one group, may take this much, which every device can bind.
pub const MAX_SPILL_BYTES: u64 = 128 << 20;
/// Each array starts at a multiple of this, and is cleared so many bytes at a time.
const ALIGNMENT: u32 = 16;

pub fn is_spilled(object: &Object, max_private_bytes: u32) -> bool {
    object.space == Space::Private && object.storage == Storage::Variable && object.size > max_private_bytes
}

/// A group has so many `items`, counting any spare ones.
pub fn run(
    module: &mut Module,
    entry: &mut Function,
    items: u32,
    max_private_bytes: u32,
) -> Result<(), Diagnostic> {
    let mut starts = BTreeMap::new();
    let mut item_bytes = 0;
    for id in
        usage::objects(entry).into_iter().filter(|&id| is_spilled(&module.objects[id], max_private_bytes))
    {
        let object = &module.objects[id];
        starts.insert(id, item_bytes);
        item_bytes += object.size.next_multiple_of(ALIGNMENT);
        let group_bytes = u64::from(item_bytes) * u64::from(items);
        if group_bytes > MAX_SPILL_BYTES {
            let message = format!(
                "with `{}`, the private arrays of {items} work-items take {group_bytes} bytes; the limit for a \
                 work-group is {MAX_SPILL_BYTES}",
                object.name
            );
            return Err(Diagnostic::error("private-memory-limit", object.span, message));
        }
    }
    if starts.is_empty() {
        return Ok(());
    }
    let buffer = module.objects.push(Object {
        name: "private_arrays".into(),
        span: entry.span,
        space: Space::Private,
        size: item_bytes * items,
        shape: Shape::Scalar { signed: false },
        storage: Storage::Spill,
    });
    let (mut b, insts) = reopen(entry);
    let group = group_index(&mut b);
    let first = b.binary_with(Binary::Mul, group, items);
    let own = b.value(Op::Query(Query::LocalIndex), &[], Type::I32);
    let item = b.binary(Binary::Add, first, own);
    *entry = resume(b, insts, |b, inst, args| {
        if let Op::Zero(id) = inst.op {
            let addressing =
                Addressing::Element { object: buffer, stride: ALIGNMENT, offset: *starts.get(&id)? };
            let first = b.binary_with(Binary::Mul, item, item_bytes / ALIGNMENT);
            b.repeat(Value::u32(module.objects[id].size.div_ceil(ALIGNMENT)), |b, at| {
                let index = b.binary(Binary::Add, first, at);
                b.store(Access { addressing, guarded: true, ..Access::PLAIN }, index, &[Value::u32(0); 4]);
            });
            return Some(Values::new());
        }
        let Addressing::Element { object, stride, offset } = inst.op.access()?.addressing else {
            return None;
        };
        let offset = offset + starts.get(&object)?;
        // This stride divides both the old one and each work-item's room.
        let unit = 1 << (stride | ALIGNMENT).trailing_zeros();
        let first = b.binary_with(Binary::Mul, item, item_bytes / unit);
        let within = b.binary_with(Binary::Mul, args[0], stride / unit);
        let mut moved = Inst { args: args.into(), ..inst.clone() };
        moved.args[0] = b.binary(Binary::Add, first, within);
        moved.op.access_mut()?.addressing = Addressing::Element { object: buffer, stride: unit, offset };
        b.push(moved);
        Some(inst.results.iter().map(|&reg| reg.into()).collect())
    });
    Ok(())
}
