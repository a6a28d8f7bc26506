//! Finds what a function uses: objects, other functions, and the memory that it may change.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use webcl_ir::{
    ArgumentKind, FuncId, Function, Inst, Kernel, Label, Module, ObjectId, Op, Query, Reg, Space, Storage,
    Value,
};

/// Two accesses can have bytes in common only if their objects have the same `Memory`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Memory {
    /// Buffer arguments with this number may overlap.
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

/// Returns the objects that a function names.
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

/// Returns the object that an instruction changes. Pointers must be resolved.
pub fn changed_object(inst: &Inst) -> Option<ObjectId> {
    match inst.op {
        Op::Store(access) | Op::Atomic(_, access) => access.object(),
        Op::Zero(object) => Some(object),
        _ => None,
    }
}

/// Returns the memory that a function changes. Pointers must be resolved.
pub fn written(module: &Module, function: &Function) -> FxHashSet<Memory> {
    let mut written = FxHashSet::default();
    function
        .body
        .walk(&mut |inst| written.extend(changed_object(inst).map(|object| Memory::of(module, object))));
    written
}

/// Returns `root` and all that it calls, each function after those that it calls.
pub fn callees_first(module: &Module, root: FuncId) -> Vec<FuncId> {
    let mut order = Vec::new();
    let mut seen = FxHashSet::default();
    let mut stack = vec![(root, false)];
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

/// Returns whether a kernel of a program could tell how its work-items are grouped.
pub fn uses_groups(module: &Module, kernel: &Kernel) -> bool {
    let is_local = |value: &Value| matches!(value, Value::Address { space: Space::Local, .. });
    let mut tells = |inst: &Inst| match inst.op {
        Op::Query(Query::GlobalId(_) | Query::GlobalSize(_) | Query::GlobalOffset(_) | Query::WorkDim) => {
            false
        }
        Op::Query(query) => !query.is_bool(),
        _ => is_between_items(inst) || inst.args.iter().any(is_local),
    };
    kernel.args.iter().any(|arg| matches!(arg.kind, ArgumentKind::Pointer { space: Space::Local, .. }))
        || callees_first(module, kernel.function)
            .into_iter()
            .any(|id| module.functions[id].body.any(&mut tells))
}

/// Returns whether an instruction involves other work-items of the group.
pub fn is_between_items(inst: &Inst) -> bool {
    matches!(inst.op, Op::Barrier { .. } | Op::Vote | Op::Collective(_) | Op::Lanes(_))
}

/// Returns whether a jump inside a construct leads out of it to somewhere other than its end.
pub fn escapes(inst: &Inst) -> bool {
    let mut inside: FxHashSet<Label> = FxHashSet::default();
    inst.any(&mut |inner| {
        inside.extend(inner.op.label());
        inner.op == Op::Return || inner.op.target().is_some_and(|label| !inside.contains(&label))
    })
}

/// Returns the registers whose values flow from a result of an instruction that `is_source` picks.
pub fn derived(function: &Function, is_source: impl Fn(&Inst) -> bool) -> EntitySet<Reg> {
    let mut users: SecondaryMap<Reg, SmallVec<[Reg; 2]>> = SecondaryMap::new();
    let mut constructs = FxHashMap::<Label, &Inst>::default();
    let mut work = Vec::new();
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
            if let Some(arg) = arg.reg() {
                users[arg].push(receiver);
            }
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
