//! Merges the accesses of a work-item to neighbouring bytes, where the lanes lie apart. Each lane then costs
//! one load or store, and shuffles do the rest.
//!
//! A merged load takes the place of its first member, and may read bytes that no member wants. A merged store
//! takes the place of its last member, and writes exactly what the members did.

use crate::shapes::{Shape, Shapes, is_private};
use rustc_hash::FxHashMap;
use webcl_ir::{
    Access, Addressing, Binary, Block, Builder, Compare, Function, Inst, Module, ObjectId, Op, Type, Value,
    Values,
};
use webcl_passes::guards;
use webcl_passes::rewrite::rewrite;
use webcl_passes::usage::Memory;

/// A merged access covers at most one vector.
const MAX_BYTES: i32 = 16;
/// An access looks for its neighbours among so many of the latest groups.
const MAX_OPEN: usize = 32;

/// Accesses can be merged only if they agree on this.
#[derive(Clone, Copy, PartialEq)]
struct Key {
    object: ObjectId,
    index: Value,
    stride: u32,
    ty: Type,
    is_store: bool,
}

struct Member {
    /// This is the instruction's position in a walk of the function.
    position: usize,
    offset: i32,
    bytes: i32,
    guard: Value,
}

struct Group {
    key: Key,
    members: Vec<Member>,
    /// The members touch only the bytes between these two offsets.
    start: i32,
    end: i32,
}

impl Group {
    fn admits(&self, key: Key, member: &Member) -> bool {
        let end = member.offset + member.bytes;
        self.key == key
            && self.end.max(end) - self.start.min(member.offset) <= MAX_BYTES
            && (member.offset - self.start) % key.ty.bytes() as i32 == 0
    }

    /// Returns whether a store of these bytes must stay after the group's stores.
    fn must_precede(&self, key: Key, member: &Member) -> bool {
        self.key != key || member.offset < self.end && self.start < member.offset + member.bytes
    }

    fn has_one_guard(&self) -> bool {
        self.members.iter().all(|member| member.guard == self.members[0].guard)
    }

    fn pays(&self) -> bool {
        let is_dense = self.members.iter().map(|member| member.bytes).sum::<i32>() == self.end - self.start;
        self.members.len() > 1 && (!self.key.is_store || is_dense && self.has_one_guard())
    }

    fn component(&self, offset: i32) -> usize {
        (offset - self.start) as usize / self.key.ty.bytes() as usize
    }

    fn access(&self) -> Access {
        let Key { object, stride, .. } = self.key;
        let addressing = Addressing::Element { object, stride, offset: self.start as u32 };
        Access { addressing, packed: true, volatile: false, guarded: true }
    }

    /// Returns a guard that holds whenever a member's does, and keeps the load near its object.
    fn covering_guard(&self, b: &mut Builder, module: &Module, index: Value) -> Value {
        let size = guards::size(b, &module.objects[self.key.object]);
        let limit = b.binary_with(Binary::Add, size, MAX_BYTES as u32);
        let scaled = b.binary_with(Binary::Mul, index, self.key.stride);
        let end = b.binary_with(Binary::Add, scaled, (self.start + MAX_BYTES) as u32);
        b.compare(Compare::ULt, end, limit)
    }
}

struct Search<'a> {
    module: &'a Module,
    function: &'a Function,
    shapes: &'a Shapes,
    position: usize,
    found: Vec<Group>,
}

impl Search<'_> {
    fn candidate(&self, inst: &Inst) -> Option<(Key, Member)> {
        let (Op::Load(access) | Op::Store(access)) = inst.op else { return None };
        let Addressing::Element { object, stride, offset } = access.addressing else { return None };
        let (ty, components) = self.function.components(inst);
        let index = inst.args[0];
        let lies_apart = match self.shapes.of(index) {
            Shape::Linear(step) => ![0, ty.bytes()].contains(&stride.wrapping_mul(step as u32)),
            Shape::Varying => true,
        };
        let offset = offset as i32;
        let suits = lies_apart
            && !access.volatile
            && !is_private(&self.module.objects[object])
            && ty.bytes() <= 4
            && offset.unsigned_abs() < 1 << 29;
        let key = Key { object, index, stride, ty, is_store: matches!(inst.op, Op::Store(_)) };
        let bytes = (components * ty.bytes()) as i32;
        suits.then_some((key, Member { position: self.position, offset, bytes, guard: inst.args[1] }))
    }

    fn block(&mut self, block: &Block) {
        let mut open: Vec<Group> = Vec::new();
        for inst in &block.insts {
            self.position += 1;
            if inst.op.is_pure() || matches!(inst.op, Op::Call(_)) {
                continue;
            }
            let candidate = self.candidate(inst);
            let module = self.module;
            let ends = |group: &mut Group| {
                let (Op::Load(access) | Op::Store(access)) = inst.op else { return true };
                let memory = access.object().map(|id| Memory::of(module, id));
                let is_shared = memory == Some(Memory::of(module, group.key.object));
                access.volatile
                    || is_shared
                        && match &candidate {
                            Some((key, member)) if key.is_store => group.must_precede(*key, member),
                            _ => group.key.is_store || matches!(inst.op, Op::Store(_)),
                        }
            };
            self.found.extend(open.extract_if(.., ends));
            inst.blocks.iter().for_each(|inner| self.block(inner));
            let Some((key, member)) = candidate else { continue };
            let start = member.offset;
            let end = start + member.bytes;
            let joins = |group: &&mut Group| {
                group.admits(key, &member) && (!key.is_store || group.end == start || group.start == end)
            };
            match open.iter_mut().rev().take(MAX_OPEN).find(joins) {
                Some(group) => {
                    group.start = group.start.min(start);
                    group.end = group.end.max(end);
                    group.members.push(member);
                }
                None => open.push(Group { key, members: vec![member], start, end }),
            }
            if open.len() > MAX_OPEN {
                self.found.push(open.remove(0));
            }
        }
    }
}

pub fn run(module: &Module, function: &mut Function, shapes: &Shapes) {
    let mut search = Search { module, function, shapes, position: 0, found: Vec::new() };
    search.block(&function.body);
    let groups = search.found;
    let mut places = FxHashMap::default();
    for (number, group) in groups.iter().enumerate().filter(|(_, group)| group.pays()) {
        places.extend(group.members.iter().enumerate().map(|(at, member)| (member.position, (number, at))));
    }
    // Each group has the components that it loaded and their guard, or those that it is going to store.
    let mut held = vec![(Values::new(), Value::TRUE); groups.len()];
    let mut position = 0;
    rewrite(function, |b, inst, args| {
        position += 1;
        let &(number, at) = places.get(&position)?;
        let group = &groups[number];
        let (components, guard) = &mut held[number];
        let ty = group.key.ty;
        let first = group.component(group.members[at].offset);
        let count = group.component(group.end);
        if group.key.is_store {
            components.resize(count, Value::zero(ty));
            components[first..][..args.len() - 2].copy_from_slice(&args[2..]);
            if at + 1 == group.members.len() {
                b.effect(Op::Store(group.access()), &[&args[..2], components].concat());
            }
            return Some(Values::new());
        }
        if at == 0 {
            let suffices = args[1] == Value::TRUE || group.has_one_guard();
            *guard = if suffices { args[1] } else { group.covering_guard(b, module, args[0]) };
            *components = b.emit(Op::Load(group.access()), &[args[0], *guard], &vec![ty; count]);
        }
        let own = components[first..][..inst.results.len()].iter();
        let is_done = args[1] == *guard || args[1] == Value::TRUE;
        Some(
            own.map(|&value| if is_done { value } else { b.select(args[1], value, Value::zero(ty)) })
                .collect(),
        )
    });
}
