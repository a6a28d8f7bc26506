//! Decides which WGSL array holds each object, and gives each array the widest element that all its
//! accesses allow:
//!
//! - It has atomic words if any access is atomic, or stores part of a word that neighbours may store to.
//!   They have 64 bits if any atomic does.
//! - It has vectors if each access is at a known component and each store covers whole elements. On Metal and
//!   Direct3D a store to one component may rewrite the others.
//! - It has floats only if nothing but floats is accessed, so that other data keeps its bits, or if
//!   floats are added atomically.

use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use webcl_ir::order::gather;
use webcl_ir::{
    Access, Addressing, Atomic, Diagnostic, Module, Object, ObjectId, Op, Shape, Space, Storage, Type,
};
use webcl_passes::Passed;
use webcl_passes::usage::Memory;

/// A table up to this size is written out in the shader. Larger ones go into a buffer, since drivers
/// copy a constant array for each invocation that indexes it.
pub const INLINE_TABLE_BYTES: u32 = 64;
/// A uniform buffer is sure to hold this much beside the other inputs.
const MAX_ARGUMENT_BYTES: u32 = 16_384;

#[derive(Clone, Debug)]
pub struct Array {
    /// Each component has this type: `F32`, `I32` or, for 64-bit atomics, `I64`.
    pub ty: Type,
    pub signed: bool,
    pub components: u32,
    pub atomic: bool,
    /// The array holds these objects. Each has a flag that says whether it is written.
    pub objects: BTreeMap<ObjectId, bool>,
    /// The array holds several tables and is bound as a buffer.
    pub is_bound_table: bool,
}

impl Array {
    pub fn element_bytes(&self) -> u32 {
        self.ty.bytes() * self.components
    }

    /// Returns the number of elements, if the array holds an object of fixed size.
    pub fn length(&self, object: &Object) -> u32 {
        object.size.div_ceil(self.element_bytes()).max(1)
    }
}

#[derive(Default)]
pub struct Arrays {
    /// The key is the object that stands for the array in accesses.
    pub all: BTreeMap<ObjectId, Array>,
    /// Each object has the key of its array, and its fixed offset there in bytes.
    pub locations: FxHashMap<ObjectId, (ObjectId, u32)>,
}

struct Use {
    op: Op,
    access: Access,
    ty: Type,
    bytes: u32,
}

impl Arrays {
    pub fn plan(
        module: &mut Module,
        args: &[Passed],
        int64_atomics: bool,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Arrays, Diagnostic> {
        let (uses, fenced) = find_uses(module, int64_atomics, warnings)?;
        let mut groups: FxHashMap<Option<Memory>, Vec<ObjectId>> = FxHashMap::default();
        for &id in uses.keys() {
            let object = &module.objects[id];
            check_size(object)?;
            let is_bound_table =
                matches!(object.storage, Storage::Table { .. }) && object.size > INLINE_TABLE_BYTES;
            groups.entry((!is_bound_table).then(|| Memory::of(module, id))).or_default().push(id);
        }
        let mut arrays = Arrays::default();
        for (memory, objects) in groups {
            let array = choose(module, args, &objects, &uses, fenced);
            let id = match memory {
                Some(_) => {
                    arrays.locations.extend(objects.iter().map(|&id| (id, (objects[0], 0))));
                    objects[0]
                }
                None => arrays.join_tables(module, &objects),
            };
            arrays.all.insert(id, Array { is_bound_table: memory.is_none(), ..array });
        }
        Ok(arrays)
    }

    fn join_tables(&mut self, module: &mut Module, tables: &[ObjectId]) -> ObjectId {
        let joined = module.objects.next_key();
        let mut all = Vec::new();
        for &id in tables {
            self.locations.insert(id, (joined, all.len() as u32));
            if let Storage::Table { bytes, .. } = &module.objects[id].storage {
                all.extend_from_slice(bytes);
            }
            all.resize(all.len().next_multiple_of(16), 0);
        }
        let first = module.objects[tables[0]].clone();
        let name = if tables.len() > 1 { "tables".into() } else { first.name.clone() };
        let size = all.len() as u32;
        let storage = Storage::Table { bytes: all.into(), relocations: Vec::new() };
        module.objects.push(Object { name, size, storage, ..first })
    }
}

/// Returns each object's accesses, and whether the kernel has a fence.
fn find_uses(
    module: &Module,
    int64_atomics: bool,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(BTreeMap<ObjectId, Vec<Use>>, bool), Diagnostic> {
    let (mut uses, mut fence, mut refused) = (BTreeMap::<ObjectId, Vec<Use>>::new(), None, None);
    for function in module.functions.values() {
        function.body.walk(&mut |inst| {
            if let Some((access, object)) =
                inst.op.access().and_then(|access| Some((access, access.object()?)))
            {
                let (ty, components) = function.components(inst);
                uses.entry(object).or_default().push(Use {
                    op: inst.op,
                    access,
                    ty,
                    bytes: components * ty.bytes(),
                });
                let message = match inst.op {
                    Op::Atomic(..) if ty == Type::I64 && !int64_atomics => {
                        "this device has no 64-bit atomics (`cl_khr_int64_base_atomics`); the CPU device does"
                    }
                    Op::Atomic(..) if !is_aligned(access, ty.bytes()) => "an atomic needs an aligned value",
                    _ => return,
                };
                refused.get_or_insert(Diagnostic::error("unsupported-atomic", inst.span, message));
            } else if inst.op == Op::Fence {
                fence.get_or_insert(inst.span);
            }
        });
    }
    refused.map_or(Ok(()), Err)?;
    let message =
        "WebGPU has no fence: accesses are made atomic, but other work-items may see them in another order";
    warnings.extend(fence.map(|span| Diagnostic::warning("fence-ordering", span, message)));
    Ok((uses, fence.is_some()))
}

fn is_aligned(access: Access, bytes: u32) -> bool {
    matches!(access.addressing, Addressing::Element { stride, offset, .. } if (stride | offset).is_multiple_of(bytes))
}

fn check_size(object: &Object) -> Result<(), Diagnostic> {
    if !matches!(object.storage, Storage::Argument { .. }) || object.size <= MAX_ARGUMENT_BYTES {
        return Ok(());
    }
    let message = format!(
        "`{}` takes {} bytes; the limit for an argument is {MAX_ARGUMENT_BYTES}",
        object.name, object.size
    );
    Err(Diagnostic::error("private-memory-limit", object.span, message))
}

/// Chooses the element type of the array that holds `objects`.
fn choose(
    module: &Module,
    args: &[Passed],
    objects: &[ObjectId],
    uses: &BTreeMap<ObjectId, Vec<Use>>,
    fenced: bool,
) -> Array {
    let first = &module.objects[objects[0]];
    let all = || objects.iter().flat_map(|id| &uses[id]);
    let is_write = |access: &Use| !matches!(access.op, Op::Load(_));
    let covers = |access: &Use, element: u32| {
        is_aligned(access.access, element) && access.bytes.is_multiple_of(element)
    };
    let shared = first.space != Space::Private;
    let needs_atomic =
        |access: &Use| matches!(access.op, Op::Atomic(..)) || (is_write(access) && !covers(access, 4));
    let must_be_coherent = fenced || all().any(|access| access.access.volatile);
    let atomic = shared && (all().any(needs_atomic) || (must_be_coherent && all().any(is_write)));
    let suits = |element: u32| {
        let at_known_component = |access: &Use| match access.access.addressing {
            Addressing::Element { stride, .. } => stride.is_multiple_of(element),
            Addressing::Pointer => false,
        };
        all().any(|access| access.bytes > element / 2)
            && all().all(|access| {
                at_known_component(access) && (!is_write(access) || !shared || covers(access, element))
            })
    };
    let is_words = atomic || matches!(first.storage, Storage::Argument { .. });
    let has_vectors = !is_words && !is_unpadded(first, args);
    let components = [4, 2].into_iter().find(|components| has_vectors && suits(4 * components)).unwrap_or(1);
    let floats = all().any(|access| matches!(access.op, Op::Atomic(Atomic::FAdd, _)))
        || !is_words
            && all().all(|access| access.ty == Type::F32 && covers(access, 4))
            && is_printable(first);
    let has = |wanted: [Atomic; 2]| {
        all().any(|access| matches!(access.op, Op::Atomic(op, _) if wanted.contains(&op)))
    };
    let is_wide = all().any(|access| matches!(access.op, Op::Atomic(..)) && access.ty == Type::I64);
    let signed = match (has([Atomic::SMin, Atomic::SMax]), has([Atomic::UMin, Atomic::UMax])) {
        (false, false) => {
            !matches!(first.storage, Storage::Argument { .. }) && holds_signed_words(&first.shape, all())
        }
        (_, unsigned) => !unsigned,
    };
    let objects = gather(objects.iter().map(|&id| (id, uses[&id].iter().any(is_write))));
    let integer = if is_wide { Type::I64 } else { Type::I32 };
    Array {
        ty: if floats { Type::F32 } else { integer },
        signed,
        components,
        atomic,
        objects,
        is_bound_table: false,
    }
}

/// WGSL's array would leave out a last vector of which the binding has only a part.
fn is_unpadded(object: &Object, args: &[Passed]) -> bool {
    let Storage::Buffer { arg, .. } = object.storage else { return false };
    matches!(args.get(arg as usize), Some(Passed::Buffer(view) | Passed::Image { view, .. }) if view.is_unpadded)
}

fn holds_signed_words<'a>(shape: &Shape, mut uses: impl Iterator<Item = &'a Use>) -> bool {
    shape.part(0).1 && uses.all(|access| access.ty == Type::I32)
}

/// Returns whether every word of a table, read as a float, can be written as a literal.
fn is_printable(object: &Object) -> bool {
    let Storage::Table { bytes, .. } = &object.storage else { return true };
    object.size > INLINE_TABLE_BYTES || words(bytes).all(|word| word == 0 || f32::from_bits(word).is_normal())
}

pub fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.chunks(4).map(|chunk| chunk.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)))
}
