//! What a function uses: objects, other functions, and the memory that it may change.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use webcl_ir::{FuncId, Function, Inst, Label, Module, ObjectId, Op, Reg, Storage, Value};

/// Bytes that accesses may have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Memory {
    /// That of buffer arguments which may overlap.
    Shared(u32),
    Own(ObjectId),
}

impl Memory {
    pub fn of(module: &Module, object: ObjectId) -> Memory {
        match module.objects[object].storage {
            Storage::Buffer { memory, .. } => Memory::Shared(memory),
            _ => Memory::Own(object),
        }
    }
}

/// The objects that a function names.
pub fn objects(function: &Function) -> BTreeSet<ObjectId> {
    let mut objects = BTreeSet::new();
    function.body.walk(&mut |inst| {
        objects.extend(inst.op.access().and_then(|access| access.object()));
        if let Op::Declare(object) | Op::Zero(object) = inst.op {
            objects.insert(object);
        }
        for arg in &inst.args {
            if let Value::Address { object, .. } = arg {
                objects.insert(*object);
            }
        }
    });
    objects
}

/// The object that an instruction changes, once pointers are resolved.
pub fn changed_object(inst: &Inst) -> Option<ObjectId> {
    match inst.op {
        Op::Store(access) | Op::Atomic(_, access) => access.object(),
        Op::Zero(object) => Some(object),
        _ => None,
    }
}

/// The memory that a function changes, once pointers are resolved.
pub fn written(module: &Module, function: &Function) -> FxHashSet<Memory> {
    let mut written = FxHashSet::default();
    function
        .body
        .walk(&mut |inst| written.extend(changed_object(inst).map(|object| Memory::of(module, object))));
    written
}

/// `root` and all that it calls, each function after those that it calls.
pub fn callees_first(module: &Module, root: FuncId) -> Vec<FuncId> {
    let (mut order, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![(root, false)]);
    while let Some((id, callees_done)) = stack.pop() {
        if callees_done {
            order.push(id);
        } else if seen.insert(id) {
            stack.push((id, true));
            module.functions[id].body.walk(&mut |inst| {
                if let Op::Call(callee) = inst.op {
                    stack.push((callee, false));
                }
            });
        }
    }
    order
}

/// Whether a jump inside a construct leads out of it to somewhere other than its end.
pub fn escapes(inst: &Inst) -> bool {
    let mut inside: FxHashSet<Label> = FxHashSet::default();
    inst.any(&mut |inner| {
        inside.extend(inner.op.label());
        inner.op == Op::Return || inner.op.target().is_some_and(|label| !inside.contains(&label))
    })
}

/// The registers whose values flow from a result of an instruction that `is_source` picks.
pub fn derived(function: &Function, is_source: impl Fn(&Inst) -> bool) -> EntitySet<Reg> {
    let mut users: SecondaryMap<Reg, SmallVec<[Reg; 2]>> = SecondaryMap::new();
    let (mut constructs, mut work) = (FxHashMap::<Label, &Inst>::default(), Vec::new());
    function.body.walk(&mut |inst| {
        constructs.extend(inst.op.label().map(|label| (label, inst)));
        let receivers = match inst.op {
            Op::Break(label) => &constructs[&label].results[..],
            Op::Continue(label) | Op::Loop(label, _) => &constructs[&label].blocks[0].params,
            Op::If(_) | Op::Switch(_) | Op::Scope(_) => return,
            _ if is_source(inst) => return work.extend(&inst.results),
            _ => {
                return inst
                    .args
                    .iter()
                    .filter_map(|arg| arg.reg())
                    .for_each(|arg| users[arg].extend_from_slice(&inst.results));
            }
        };
        for (arg, &receiver) in inst.args.iter().zip(receivers) {
            arg.reg().into_iter().for_each(|arg| users[arg].push(receiver));
        }
    });
    let mut found = EntitySet::new();
    while let Some(reg) = work.pop() {
        if found.insert(reg) {
            work.extend(&users[reg]);
        }
    }
    found
}
