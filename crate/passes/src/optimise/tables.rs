//! Turns a private array that is only ever initialised with constants, such as an S-box, into a table.
//! Otherwise every work-item would build its own copy.

use crate::analysis::usage::changed_object;
use crate::rewrite::retain;
use rustc_hash::{FxHashMap, FxHashSet};
use webcl_ir::order::sort_by_number;
use webcl_ir::{Addressing, Block, Function, Inst, Module, ObjectId, Op, Space, Storage, Value};

/// A larger array stays private, so that the pass never allocates more than this for one.
const MAX_BYTES: u32 = 1 << 20;

/// Pointers must be resolved, and the guards not yet inserted.
pub fn run(module: &mut Module, function: &mut Function) {
    let mut finder = Finder { module, found: FxHashMap::default(), refused: FxHashSet::default() };
    finder.block(&function.body);
    let Finder { found, refused, .. } = finder;
    let mut tables = FxHashMap::default();
    let mut found: Vec<_> = found.into_iter().filter(|(id, _)| !refused.contains(id)).collect();
    sort_by_number(&mut found, |(id, _)| id.as_u32().into());
    for (id, Contents { bytes, .. }) in found {
        // Other functions may share the variable, so it stays as it is.
        let storage = Storage::Table { bytes: bytes.into(), relocations: Vec::new() };
        let table = webcl_ir::Object { space: Space::Constant, storage, ..module.objects[id].clone() };
        tables.insert(id, module.objects.push(table));
    }
    retain(&mut function.body, &mut |inst| {
        let initialises = changed_object(inst).is_some_and(|id| tables.contains_key(&id));
        if let Some(Addressing::Element { object, .. }) =
            inst.op.access_mut().map(|access| &mut access.addressing)
        {
            *object = tables.get(object).copied().unwrap_or(*object);
        }
        !initialises
    });
}

struct Contents {
    bytes: Vec<u8>,
    is_read: bool,
    /// The block that initialises the object has ended.
    is_out_of_scope: bool,
}

struct Finder<'a> {
    module: &'a Module,
    found: FxHashMap<ObjectId, Contents>,
    refused: FxHashSet<ObjectId>,
}

impl Finder<'_> {
    /// An object qualifies if one block clears it, then stores constants in it, and then holds all reads.
    fn block(&mut self, block: &Block) {
        let mut own = Vec::new();
        for inst in &block.insts {
            inst.blocks.iter().for_each(|inner| self.block(inner));
            let Some(id) = changed_object(inst).or(inst.op.access().and_then(|access| access.object()))
            else {
                continue;
            };
            let fits = match (inst.op, self.found.get_mut(&id)) {
                (Op::Zero(_), None) if self.module.objects[id].size <= MAX_BYTES => {
                    let bytes = vec![0; self.module.objects[id].size as usize];
                    self.found.insert(id, Contents { bytes, is_read: false, is_out_of_scope: false });
                    own.push(id);
                    true
                }
                (Op::Store(_), Some(contents)) => {
                    !contents.is_read && own.contains(&id) && contents.store(inst).is_some()
                }
                (Op::Load(_), Some(contents)) => {
                    contents.is_read = true;
                    !contents.is_out_of_scope
                }
                _ => false,
            };
            if !fits {
                self.refused.insert(id);
            }
        }
        for id in own {
            self.found.entry(id).and_modify(|contents| contents.is_out_of_scope = true);
        }
    }
}

impl Contents {
    fn store(&mut self, inst: &Inst) -> Option<()> {
        let Addressing::Element { offset, .. } = inst.op.access()?.addressing else { return None };
        let [Value::Const(_, 0), Value::TRUE, components @ ..] = &inst.args[..] else { return None };
        let mut at = offset as usize;
        for &component in components {
            let Value::Const(ty, bits) = component else { return None };
            let size = ty.bytes() as usize;
            self.bytes.get_mut(at..at + size)?.copy_from_slice(&bits.to_le_bytes()[..size]);
            at += size;
        }
        Some(())
    }
}
