//! Turns private objects into scalars.
//!
//! An object qualifies if its address is only ever used to load and store at constant offsets. Its
//! bytes are cut into cells, one for each cluster of overlapping accesses, and each cell becomes a
//! variable. A cell that is read in several ways, as a union's is, holds an integer from which each
//! access shifts its part.

use crate::rewrite::rewrite;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use webcl_ir::{
    Access, Binary, Builder, Convert, Function, Module, Object, ObjectId, Op, Type, Value, ValueInfo, Values,
    Var,
};

/// An object with more cells than this is better off in memory.
const MAX_CELLS: usize = 1024;

/// Holds the first byte and the variable of each cell of an object, in order.
type Cells = Vec<(u32, Var)>;

/// Returns whether any object was replaced. The result has `Get`s and `Set`s, for `ssa` to remove.
pub fn run(module: &Module, function: &mut Function) -> bool {
    let mut promoted: FxHashMap<ObjectId, Cells> = FxHashMap::default();
    for (id, pieces) in candidates(module, function) {
        promoted.extend(cells(function, &module.objects[id], &pieces).map(|cells| (id, cells)));
    }
    if promoted.is_empty() {
        return false;
    }
    rewrite(function, |b, inst, args| {
        if let Op::Zero(object) = inst.op {
            promoted
                .get(&object)?
                .iter()
                .for_each(|&(_, var)| b.set(var, Value::zero(b.function.vars[var].ty)));
            return Some(Values::new());
        }
        let access = inst.op.access()?;
        let Value::Address { object, offset, .. } = inst.args[0] else { return None };
        let cells = promoted.get(&object)?;
        let (ty, components) = b.function.components(inst);
        let Some(start) = first_byte(&module.objects[object], access, offset, ty, components) else {
            return Some(inst.results.iter().map(|_| Value::zero(ty)).collect());
        };
        let component = |component| start + component * ty.bytes();
        args[2..].iter().zip(0..).for_each(|(&value, at)| write(b, cells, component(at), value));
        let loaded = (0..inst.results.len() as u32).map(|at| read(b, cells, component(at), ty));
        Some(loaded.collect())
    });
    true
}

/// Returns the offset and type of every scalar that is accessed in each object whose address does not
/// escape.
fn candidates(module: &Module, function: &Function) -> BTreeMap<ObjectId, BTreeSet<(u32, Type)>> {
    let mut pieces = BTreeMap::<ObjectId, BTreeSet<_>>::new();
    let mut escaped = FxHashSet::default();
    function.body.walk(&mut |inst| {
        if let Op::Zero(object) = inst.op {
            pieces.entry(object).or_default();
        }
        escaped.extend(inst.op.access().and_then(Access::object));
        for (position, &arg) in inst.args.iter().enumerate() {
            let Value::Address { object, offset, .. } = arg else { continue };
            match inst.op {
                Op::Load(access) | Op::Store(access) if position == 0 => {
                    let (ty, components) = function.components(inst);
                    let pieces = pieces.entry(object).or_default();
                    if let Some(start) = first_byte(&module.objects[object], access, offset, ty, components) {
                        pieces.extend((0..components).map(|component| (start + component * ty.bytes(), ty)));
                    }
                }
                _ => {
                    escaped.insert(object);
                }
            }
        }
    });
    pieces.retain(|id, _| {
        let object = &module.objects[*id];
        object.is_private_variable() && !escaped.contains(id)
    });
    pieces
}

/// Returns where an access at a constant offset starts, if all of it is inside the object.
pub(crate) fn first_byte(
    object: &Object,
    access: Access,
    offset: i32,
    ty: Type,
    components: u32,
) -> Option<u32> {
    let offset = u32::try_from(offset).ok()?;
    let start = if access.packed { offset } else { offset - offset % ty.bytes() };
    (start + components * ty.bytes() <= object.size).then_some(start)
}

fn cells(function: &mut Function, object: &Object, pieces: &BTreeSet<(u32, Type)>) -> Option<Cells> {
    let mut clusters: Vec<(u32, u32, Type)> = Vec::new();
    for &(offset, ty) in pieces {
        match clusters.last_mut() {
            Some((start, end, shared)) if offset < *end => {
                *end = (*end).max(offset + ty.bytes());
                *shared = Type::int_of_bytes(*end - *start);
            }
            _ => clusters.push((offset, offset + ty.bytes(), ty)),
        }
    }
    if clusters.len() > MAX_CELLS || clusters.iter().any(|(start, end, _)| end - start > 8) {
        return None;
    }
    let cell = |(start, _, ty)| {
        let (suffix, signed) = object.shape.part(start);
        let name = (!object.name.is_empty()).then(|| format!("{}{suffix}", object.name).into());
        (start, function.vars.push(ValueInfo { ty, name, signed }))
    };
    Some(clusters.into_iter().map(cell).collect())
}

/// Returns the cell that holds a byte, and the number of bits before that byte.
fn locate(cells: &Cells, byte: u32) -> (Var, u32) {
    let (start, var) = cells[cells.partition_point(|&(start, _)| start <= byte) - 1];
    (var, (byte - start) * 8)
}

fn read(b: &mut Builder, cells: &Cells, byte: u32, ty: Type) -> Value {
    let (var, shift) = locate(cells, byte);
    let whole = b.get(var);
    if b.type_of(whole) == ty {
        return whole;
    }
    let shifted = b.binary_with(Binary::LShr, whole, shift);
    let bits = b.resize(shifted, Type::int_of_bytes(ty.bytes()), false);
    if ty.is_pointer() { b.convert(Convert::IntToPtr, bits, ty) } else { b.bitcast(bits, ty) }
}

fn write(b: &mut Builder, cells: &Cells, byte: u32, value: Value) {
    let (var, shift) = locate(cells, byte);
    let ty = b.type_of(value);
    let cell = b.function.vars[var].ty;
    if cell == ty {
        return b.set(var, value);
    }
    let bits = match ty {
        Type::Ptr(_) => b.convert(Convert::PtrToInt, value, Type::I32),
        _ => b.bitcast(value, Type::int_of_bytes(ty.bytes())),
    };
    let wide = b.resize(bits, cell, false);
    let old = b.get(var);
    let new = b.binary_with(Binary::Shl, wide, shift);
    let kept = b.binary_with(Binary::And, old, !(ty.mask() << shift));
    let merged = b.binary(Binary::Or, kept, new);
    b.set(var, merged);
}
