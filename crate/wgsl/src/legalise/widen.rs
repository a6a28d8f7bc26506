//! Makes the stores to local arrays cover whole elements. Nothing outside the kernel sees how those are laid out.
//!
//! - In a small array of bytes or shorts, each element gets a word of its own, so that storing it needs no atomics.
//! - A store of three words also clears a fourth that nothing reads, so that the array can have vectors.

use super::subword;
use rustc_hash::{FxHashMap, FxHashSet};
use webcl_ir::{
    Access, Addressing, Binary, Builder, Function, Inst, Module, ObjectId, Op, Type, Value, Values,
};
use webcl_passes::rewrite::rewrite;
use webcl_passes::usage;

const WORD: u32 = 4;
/// A work-group with more local memory than this would keep others from running beside it.
const MAX_LOCAL_BYTES: u32 = 16_384;

pub fn run(module: &mut Module, function: &mut Function, available: u32) {
    pad_triples(module, function);
    widen_small_elements(module, function, available);
}

fn pad_triples(module: &mut Module, function: &mut Function) {
    const VECTOR: u32 = 4 * WORD;
    let mut is_padded = FxHashMap::default();
    let mut triples = FxHashSet::default();
    function.body.walk(&mut |inst| {
        if let Some(Addressing::Element { object, stride, offset }) = inst.op.access().map(|it| it.addressing)
            && module.objects[object].is_local_variable()
        {
            let (ty, components) = function.components(inst);
            let spares_last =
                stride.is_multiple_of(VECTOR) && offset % VECTOR + components * ty.bytes() < VECTOR;
            let is_triple = matches!(inst.op, Op::Store(_)) && (ty.bytes(), components) == (WORD, 3);
            let suits = is_triple && offset.is_multiple_of(VECTOR) || matches!(inst.op, Op::Load(_));
            *is_padded.entry(object).or_insert(true) &= spares_last && suits;
            triples.extend(is_triple.then_some(object));
        }
    });
    triples.retain(|id| is_padded[id]);
    for &id in &triples {
        module.objects[id].size = module.objects[id].size.next_multiple_of(VECTOR);
    }
    if triples.is_empty() {
        return;
    }
    rewrite(function, |b, inst, args| {
        usage::changed_object(inst).filter(|id| triples.contains(id) && inst.op.access().is_some())?;
        b.effect(inst.op, &[args, &[Value::zero(b.type_of(args[2]))]].concat());
        Some(Values::new())
    });
}

fn widen_small_elements(module: &mut Module, function: &mut Function, available: u32) {
    let footprint = |size: u32| u64::from(size).next_multiple_of(16);
    let locals = usage::objects(function).into_iter().filter(|&id| module.objects[id].is_local_variable());
    let mut total: u64 = locals.map(|id| footprint(module.objects[id].size)).sum();
    let mut pitches = FxHashMap::default();
    for id in subword::ragged_stores(module, function) {
        let object = &mut module.objects[id];
        if !object.is_local_variable() || pitches.contains_key(&id) {
            continue;
        }
        let pitch = pitch(function, id).filter(|&pitch| {
            let size = object.size.div_ceil(pitch).saturating_mul(WORD);
            let new_total = total - footprint(object.size) + footprint(size);
            let fits = new_total <= total.max(available.min(MAX_LOCAL_BYTES).into());
            if fits {
                (total, object.size) = (new_total, size);
            }
            fits
        });
        pitches.insert(id, pitch);
    }
    if pitches.values().any(Option::is_some) {
        rewrite(function, |b, inst, args| {
            let pitch = (*pitches.get(&inst.op.access()?.object()?)?)?;
            widen(b, inst, args, pitch)
        });
    }
}

/// Returns the distance between an array's elements. Each store must write the same first bytes of one element,
/// fewer than a word, and each component that is loaded must lie in the first word of one.
fn pitch(function: &Function, id: ObjectId) -> Option<u32> {
    let mut accesses = Vec::new();
    function.body.walk(&mut |inst| {
        if let Some(Addressing::Element { object, stride, offset }) = inst.op.access().map(|it| it.addressing)
            && object == id
        {
            accesses.push((inst.op, stride, offset, function.components(inst)));
        }
    });
    let &(.., (ty, components)) = accesses.iter().find(|access| matches!(access.0, Op::Store(_)))?;
    let stored = ty.bytes() * components;
    let suits = |pitch: &u32| {
        accesses.iter().all(|&(op, stride, offset, (ty, components))| {
            let is_inside = |component| (offset + component * ty.bytes()) % pitch + ty.bytes() <= *pitch;
            stride.is_multiple_of(*pitch)
                && match op {
                    Op::Load(_) => (0..components).all(is_inside),
                    Op::Store(_) => offset.is_multiple_of(*pitch) && ty.bytes() * components == stored,
                    _ => false,
                }
        })
    };
    (stored..=WORD).rev().find(suits).filter(|_| stored < WORD)
}

fn widen(b: &mut Builder, inst: &Inst, args: &[Value], pitch: u32) -> Option<Values> {
    let access = inst.op.access()?;
    let Addressing::Element { object, stride, offset } = access.addressing else { return None };
    let word_at = |byte: u32| Access {
        addressing: Addressing::Element {
            object,
            stride: stride / pitch * WORD,
            offset: byte / pitch * WORD,
        },
        packed: false,
        ..access
    };
    let (ty, components) = b.function.components(inst);
    let int = Type::int_of_bytes(ty.bytes());
    if let Op::Store(_) = inst.op {
        let word = args[2..].iter().rfold(Value::u32(0), |higher, &component| {
            let bits = b.bitcast(component, int);
            let own = b.resize(bits, Type::I32, false);
            let raised = b.binary_with(Binary::Shl, higher, ty.bits());
            b.binary(Binary::Or, raised, own)
        });
        b.effect(Op::Store(word_at(offset)), &[args[0], args[1], word]);
        return Some(Values::new());
    }
    let component = |component: u32| {
        let byte = offset + component * ty.bytes();
        let word = b.value(Op::Load(word_at(byte)), &args[..2], Type::I32);
        let shifted = b.binary_with(Binary::LShr, word, byte % pitch * 8);
        let bits = b.resize(shifted, int, false);
        b.bitcast(bits, ty)
    };
    Some((0..components).map(component).collect())
}
