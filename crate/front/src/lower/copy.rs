//! Lowers copies of structs, unions and arrays.
//!
//! A small aggregate becomes a typed load of each scalar or vector in it, then as many stores, so
//! that its parts can live in registers. A large array is copied by a loop over its elements. A
//! union has no one type, and goes as integers.

use crate::types::{Kind, Scalar, Type, Types};
use webcl_ir::{self as ir, Access, Builder, Value};

/// A copy makes at most this many loads without a loop.
const MAX_UNROLLED_LOADS: u64 = 64;
/// A struct with more members than this, nested ones included, is copied as integers.
const MAX_TYPED_MEMBERS: u32 = 1024;

/// This pairs an address with the qualified type of what lies there.
type TypedAddress = (Value, Type);

/// Returns the type in memory of one component of `ty`, and how to reach it.
pub fn access(types: &Types, ty: Type) -> (ir::Type, Access) {
    let stored = ty.ir_number().map_or(types.ir_type(ty), |number| number.ty);
    (stored, Access { packed: types.align(ty) < stored.bytes(), volatile: ty.is_volatile, ..Access::PLAIN })
}

/// Fills `to`. The source is at least as long; only a string may be longer.
pub fn copy(builder: &mut Builder, types: &Types, from: TypedAddress, to: TypedAddress) {
    let (_, ty) = to;
    if types.size(ty) == 0 {
        return;
    }
    if loads(types, ty) <= MAX_UNROLLED_LOADS {
        let mut pairs = Vec::new();
        collect_scalars(builder, types, [from, to], &mut pairs);
        let values: Vec<_> = pairs
            .iter()
            .map(|&[(address, ty), _]| {
                let (stored, access) = access(types, ty);
                builder.load(access, address, stored, ty.components().into())
            })
            .collect();
        for ([_, (address, ty)], components) in pairs.into_iter().zip(values) {
            let (_, access) = access(types, ty);
            builder.store(access, address, &components);
        }
    } else if let Some((unit, count)) = units(types, ty) {
        builder.repeat(Value::u32(count), |builder, index| {
            let stride = types.size(unit) as i32;
            let mut element =
                |(address, whole)| (builder.ptr_add(address, index, stride), types.part(whole, unit));
            let from = element(from);
            let to = element(to);
            copy(builder, types, from, to);
        });
    } else {
        for (part, offset) in parts(types, ty) {
            let from = descend(builder, types, from, part, offset);
            let to = descend(builder, types, to, part, offset);
            copy(builder, types, from, to);
        }
    }
}

/// Returns the type and number of the equal pieces of an array, or of a record that goes as integers.
fn units(types: &Types, ty: Type) -> Option<(Type, u32)> {
    if let Kind::Array(_, length) = ty.kind {
        return Some((types.element(ty.unqualified())?, length.unwrap_or(0)));
    }
    let record =
        types.record(ty).filter(|record| record.is_union || record.member_count > MAX_TYPED_MEMBERS)?;
    let bytes = record.align.min(4);
    Some((Type::number(Scalar::integer(bytes, false), 1), record.size / bytes))
}

/// Returns the type and offset of each part of an aggregate that has any bytes.
fn parts(types: &Types, ty: Type) -> Vec<(Type, u32)> {
    match units(types, ty) {
        Some((unit, count)) => (0..count).map(|at| (unit, at * types.size(unit))).collect(),
        None => {
            let members = types.record(ty).into_iter().flat_map(|record| &record.members);
            members.filter(|m| types.size(m.ty) > 0).map(|m| (m.ty, m.offset)).collect()
        }
    }
}

fn loads(types: &Types, ty: Type) -> u64 {
    match units(types, ty) {
        Some((unit, count)) => loads(types, unit) * u64::from(count),
        None if ty.is_record() => parts(types, ty).iter().map(|&(part, _)| loads(types, part)).sum(),
        None => 1,
    }
}

fn descend(
    builder: &mut Builder,
    types: &Types,
    (address, whole): TypedAddress,
    part: Type,
    offset: u32,
) -> TypedAddress {
    (builder.ptr_add(address, Value::u32(offset), 1), types.part(whole, part))
}

fn collect_scalars(
    builder: &mut Builder,
    types: &Types,
    sides: [TypedAddress; 2],
    out: &mut Vec<[TypedAddress; 2]>,
) {
    let [_, (_, ty)] = sides;
    if !ty.is_aggregate() {
        return out.push(sides);
    }
    for (part, offset) in parts(types, ty) {
        let sides = sides.map(|side| descend(builder, types, side, part, offset));
        collect_scalars(builder, types, sides, out);
    }
}
