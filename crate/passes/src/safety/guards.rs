//! Inserts bounds guards, so that each access happens only if all its bytes lie inside its object.
//!
//! Pointer resolution has left each address as `index * stride + offset`. The guard is then one unsigned
//! comparison of the index with the number of indices that fit, which is worked out once from the object's
//! true size. A negative index compares as a huge one.

use crate::rewrite::{name, reopen, resume};
use std::collections::BTreeMap;
use webcl_ir::{
    Addressing, Binary, Builder, Compare, Function, Input, Inst, Module, Object, ObjectId, Op, Storage, Type,
    Value,
};

pub fn run(module: &Module, function: &mut Function) {
    let mut counts = BTreeMap::new();
    function
        .body
        .walk(&mut |inst| counts.extend(extent(function, inst).map(|extent| (extent, Value::FALSE))));
    let (mut b, insts) = reopen(function);
    for (&(object, stride, end), value) in &mut counts {
        *value = count(&mut b, &module.objects[object], stride, end);
    }
    *function = resume(b, insts, |b, inst, args| {
        let extent @ (object, _, end) = extent(&b.function, inst)?;
        let inside = if args[0] == Value::u32(0) {
            let size = size(b, &module.objects[object]);
            b.compare(Compare::ULe, Value::u32(end), size)
        } else {
            b.compare(Compare::ULt, args[0], counts[&extent])
        };
        let mut guarded = Inst { args: args.into(), ..inst.clone() };
        guarded.args[1] = b.and(args[1], inside);
        guarded.op.access_mut()?.guarded = true;
        b.push(guarded);
        Some(inst.results.iter().map(|&reg| reg.into()).collect())
    });
}

/// Returns an access's object, its stride, and where its bytes end when its index is zero.
fn extent(function: &Function, inst: &Inst) -> Option<(ObjectId, u32, u32)> {
    let Addressing::Element { object, stride, offset } = inst.op.access()?.addressing else { return None };
    let (ty, components) = function.components(inst);
    Some((object, stride, offset + components * ty.bytes()))
}

/// Returns an object's size in bytes.
pub fn size(b: &mut Builder, object: &Object) -> Value {
    match object.storage {
        Storage::Buffer { arg, .. } => b.value(Op::Input(Input::Size { arg }), &[], Type::I32),
        Storage::Print => b.value(Op::Input(Input::PrintSize), &[], Type::I32),
        _ => Value::u32(object.size),
    }
}

/// Returns the number of indices for which `index * stride + end` is at most the size. All three are below
/// 2^31.
fn count(b: &mut Builder, object: &Object, stride: u32, end: u32) -> Value {
    let size = size(b, object);
    let usable = match end.checked_sub(stride) {
        Some(overhang) => {
            let at_least = b.binary_with(Binary::UMax, size, overhang);
            b.binary_with(Binary::Sub, at_least, overhang)
        }
        None => b.binary_with(Binary::Add, size, stride - end),
    };
    let count = b.binary_with(Binary::UDiv, usable, stride);
    name(&mut b.function, count, &format!("{}_count", object.name))
}
