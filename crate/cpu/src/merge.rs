//! Merges the accesses of a work-item to neighbouring bytes, where the lanes lie apart. Each lane then costs
//! one load or store, and shuffles do the rest.
//!
//! A merged load takes the place of its first member, and may read bytes that no member wants. A merged store
//! takes the place of its last member, and writes exactly what the members did.

use crate::shapes::{Shape, Shapes, is_private};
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
    /// The members touch only the bytes between these two offsets. They are in the order of the code.
    start: i32,
    end: i32,
}

impl Member {
    fn end(&self) -> i32 {
        self.offset + self.bytes
    }
}

impl Group {
    fn of(key: Key, member: Member) -> Group {
        Group { key, start: member.offset, end: member.end(), members: vec![member] }
    }

    fn add(&mut self, member: Member) {
        self.start = self.start.min(member.offset);
        self.end = self.end.max(member.end());
        let at = self.members.partition_point(|earlier| earlier.position < member.position);
        self.members.insert(at, member);
    }

    fn admits(&self, key: Key, member: &Member) -> bool {
        self.key == key
            && self.end.max(member.end()) - self.start.min(member.offset) <= MAX_BYTES
            && (member.offset - self.start) % key.ty.bytes() as i32 == 0
    }

    /// Returns whether a store of these bytes must stay after the group's stores.
    fn must_precede(&self, key: Key, member: &Member) -> bool {
        self.key != key
            || self.members.iter().any(|own| member.offset < own.end() && own.offset < member.end())
    }

    /// Cuts a group of stores at each gap, and wherever the guard changes. A group of loads stays whole.
    fn into_runs(mut self, runs: &mut Vec<Group>) {
        if !self.key.is_store {
            return runs.push(self);
        }
        let first = runs.len();
        while let Some(lowest) = (0..self.members.len()).min_by_key(|&at| self.members[at].offset) {
            let member = self.members.remove(lowest);
            match runs[first..].last_mut() {
                Some(run) if run.end == member.offset && run.members[0].guard == member.guard => {
                    run.add(member)
                }
                _ => runs.push(Group::of(self.key, member)),
            }
        }
    }

    fn component(&self, offset: i32) -> usize {
        (offset - self.start) as usize / self.key.ty.bytes() as usize
    }

    fn access(&self) -> Access {
        let Key { object, stride, .. } = self.key;
        let addressing = Addressing::Element { object, stride, offset: self.start as u32 };
        Access { addressing, packed: true, guarded: true, ..Access::PLAIN }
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
            match open.iter_mut().rfind(|group| group.admits(key, &member)) {
                Some(group) => group.add(member),
                None => open.push(Group::of(key, member)),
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
    let mut groups = Vec::new();
    search.found.into_iter().for_each(|group| group.into_runs(&mut groups));
    let mut places = vec![None; search.position + 1];
    for (number, group) in groups.iter().enumerate().filter(|(_, group)| group.members.len() > 1) {
        for (at, member) in group.members.iter().enumerate() {
            places[member.position] = Some((number, at));
        }
    }
    // Each group has the guard of its load and the components that came, or those that it is going to store.
    let mut held = vec![(Value::TRUE, [Value::FALSE; MAX_BYTES as usize]); groups.len()];
    let mut position = 0;
    rewrite(function, |b, inst, args| {
        position += 1;
        let (number, at) = places[position]?;
        let group = &groups[number];
        let (guard, components) = &mut held[number];
        let ty = group.key.ty;
        let first = group.component(group.members[at].offset);
        let count = group.component(group.end);
        if group.key.is_store {
            components[first..][..args.len() - 2].copy_from_slice(&args[2..]);
            if at + 1 == group.members.len() {
                b.effect(Op::Store(group.access()), &[&args[..2], &components[..count]].concat());
            }
            return Some(Values::new());
        }
        if at == 0 {
            let suffices =
                args[1] == Value::TRUE || group.members.iter().all(|member| member.guard == args[1]);
            *guard = if suffices { args[1] } else { group.covering_guard(b, module, args[0]) };
            let loaded =
                b.emit(Op::Load(group.access()), &[args[0], *guard], &[ty; MAX_BYTES as usize][..count]);
            components[..count].copy_from_slice(&loaded);
        }
        let mut results = Values::from_slice(&components[first..][..inst.results.len()]);
        if args[1] != *guard && args[1] != Value::TRUE {
            results.iter_mut().for_each(|result| *result = b.select(args[1], *result, Value::zero(ty)));
        }
        Some(results)
    });
}
