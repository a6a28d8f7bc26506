//! Merges neighbouring loads and stores into wider ones, and shows their alignment in their strides.
//!
//! `arrays` can then give vectors to a buffer that is reached by `vload4`, and plain words to one whose bytes are
//! stored four at a time. Each memory is cut into *windows* of the widest element that this achieves for it.
//! Accesses merge within a window, in straight code, and only under the same guard.

use super::residues::Residues;
use rustc_hash::FxHashMap;
use webcl_ir::{
    Access, Addressing, Binary, Block, Function, Inst, Module, ObjectId, Op, Space, Type, Values,
};
use webcl_passes::rewrite::rewrite;
use webcl_passes::usage::Memory;

const WORD: u32 = 4;
/// The most groups that wait for further members.
const MAX_OPEN: usize = 32;

pub fn run(module: &Module, function: &mut Function) {
    let mut planner = Planner {
        module,
        function,
        residues: Residues::of(function),
        widths: FxHashMap::default(),
        open: Vec::new(),
        runs: Vec::new(),
        position: 0,
    };
    // A memory's width halves until it suits, and a word always does.
    while planner.narrow_unsuitable() {}
    let mut edits = vec![Edit::Keep; planner.position];
    for run in planner.runs.iter().filter(|run| run.is_gain()) {
        let (anchor, merged) = run.merged();
        run.members.iter().for_each(|member| edits[member.position - 1] = Edit::Drop);
        edits[anchor.position - 1] = Edit::Place(Box::new(merged), run.window.width, run.members[0].start);
    }
    let mut edits = edits.into_iter();
    rewrite(function, |b, inst, _| {
        let results = || Some(inst.results.iter().map(|&reg| reg.into()).collect());
        let (mut merged, width, start) = match edits.next()? {
            Edit::Keep => return None,
            Edit::Drop => return results(),
            Edit::Place(merged, width, start) => (*merged, width, start),
        };
        let access = merged.op.access_mut()?;
        let Addressing::Element { object, stride, offset } = access.addressing else { return None };
        // Where the guard holds, the address is below 2^31.
        access.addressing = if stride.is_multiple_of(width) {
            Addressing::Element { object, stride, offset: offset - offset % width + start }
        } else {
            merged.args[0] = if width.is_multiple_of(stride) && offset < stride {
                b.binary_with(Binary::UDiv, merged.args[0], width / stride)
            } else {
                let scaled = b.binary_with(Binary::Mul, merged.args[0], stride);
                let address = b.binary_with(Binary::Add, scaled, offset);
                b.binary_with(Binary::UDiv, address, width)
            };
            Addressing::Element { object, stride: width, offset: start }
        };
        b.push(merged);
        results()
    });
}

#[derive(Clone)]
enum Edit {
    Keep,
    Drop,
    /// A merged access, its window's width, and where in that it starts.
    Place(Box<Inst>, u32, u32),
}

/// Windows that differ only in `number` have no byte in common.
#[derive(Clone, Copy, PartialEq)]
struct Window {
    object: ObjectId,
    core: u32,
    stride: u32,
    width: u32,
    number: u32,
}

/// An access whose place in its window is known.
#[derive(Clone, Copy)]
struct Member<'a> {
    inst: &'a Inst,
    /// Counts the function's instructions from 1.
    position: usize,
    start: u32,
    end: u32,
}

impl Member<'_> {
    /// A bit for each of its bytes.
    fn mask(&self) -> u32 {
        (1 << self.end) - (1 << self.start)
    }
}

/// Accesses of one kind, type and guard, that can all be moved to the first load or the last store.
struct Group<'a> {
    window: Window,
    ty: Type,
    /// From the lowest address up.
    members: Vec<Member<'a>>,
    /// The bytes that they cover and, for loads, whose stores may come after the first.
    taken: u32,
}

impl Group<'_> {
    fn stores(&self) -> bool {
        matches!(self.members[0].inst.op, Op::Store(_))
    }

    fn bytes(&self) -> u32 {
        self.members[self.members.len() - 1].end - self.members[0].start
    }

    fn is_gain(&self) -> bool {
        let Window { stride, width, .. } = self.window;
        self.members.len() > 1 || !stride.is_multiple_of(width)
    }

    /// The member that stands for all, and its instruction with all their lanes. They are in a row by now.
    fn merged(&self) -> (Member<'_>, Inst) {
        let order = |member: &&Member| if self.stores() { !member.position } else { member.position };
        let anchor = *self.members.iter().min_by_key(order).expect("a group has members");
        let each = || self.members.iter().map(|member| member.inst);
        let mut args = Values::from(&anchor.inst.args[..2]);
        args.extend(each().flat_map(|inst| inst.args[2..].iter().copied()));
        let results = each().flat_map(|inst| inst.results.iter().copied()).collect();
        (anchor, Inst { args, results, ..anchor.inst.clone() })
    }
}

struct Planner<'a> {
    module: &'a Module,
    function: &'a Function,
    residues: Residues,
    /// Each memory's width, whether any access has refuted it, and whether any needs it.
    widths: FxHashMap<Memory, (u32, bool, bool)>,
    open: Vec<Group<'a>>,
    /// Groups whose members lie in a row.
    runs: Vec<Group<'a>>,
    position: usize,
}

impl<'a> Planner<'a> {
    /// Finds the runs anew, and tells whether any width had to be halved.
    fn narrow_unsuitable(&mut self) -> bool {
        (self.runs, self.position) = (Vec::new(), 0);
        self.block(&self.function.body);
        for run in &self.runs {
            let (width, refuted, needed) =
                self.widths.get_mut(&Memory::of(self.module, run.window.object)).expect("it was seen");
            *refuted |= run.stores() && !(run.members[0].start | run.bytes()).is_multiple_of(*width);
            *needed |= run.bytes() > *width / 2;
        }
        let mut has_narrowed = false;
        for (width, refuted, needed) in self.widths.values_mut() {
            if *width > WORD && (*refuted || !*needed) {
                (*width, has_narrowed) = (*width / 2, true);
            }
            (*refuted, *needed) = (false, false);
        }
        has_narrowed
    }

    fn block(&mut self, block: &'a Block) {
        for inst in &block.insts {
            self.position += 1;
            match inst.op.access() {
                Some(access) => self.access(inst, access),
                None if inst.op.is_pure() || matches!(inst.op, Op::Call(_)) => {}
                None => self.close(|_| true),
            }
            inst.blocks.iter().for_each(|inner| self.block(inner));
        }
    }

    fn access(&mut self, inst: &'a Inst, access: Access) {
        let Addressing::Element { object, stride, offset } = access.addressing else { return };
        let (module, memory) = (self.module, Memory::of(self.module, object));
        let widest = if module.objects[object].space == Space::Private { WORD } else { 4 * WORD };
        let (width, refuted, _) = self.widths.entry(memory).or_insert((widest, false, false));
        let (index, width) = (self.residues.get(inst.args[0]), *width);
        if access.volatile || matches!(inst.op, Op::Atomic(..)) {
            *refuted = true;
            return self.close(|_| true);
        }
        let (stores, (ty, lanes)) = (matches!(inst.op, Op::Store(_)), self.function.components(inst));
        let byte = index.constant.wrapping_mul(stride).wrapping_add(offset);
        let window = Window { object, core: index.core, stride, width, number: byte / width };
        let start = byte % width;
        let member = Member { inst, position: self.position, start, end: start + lanes * ty.bytes() };
        let conflicts =
            |group: &Group| (stores || group.stores()) && Memory::of(module, group.window.object) == memory;
        let is_placed = index.zeros + stride.trailing_zeros() >= width.trailing_zeros();
        *refuted |= !is_placed;
        if !is_placed || member.end > width {
            self.runs.extend(is_placed.then(|| Group { window, ty, members: vec![member], taken: 0 }));
            return self.close(conflicts);
        }

        let mask = member.mask();
        self.close(|group| match group.window {
            same if same == window => group.taken & mask != 0 && group.stores(),
            other => conflicts(group) && Window { number: window.number, ..other } != window,
        });
        let (mut member, mut taken) = (Some(member), mask);
        for group in self.open.iter_mut().filter(|group| group.window == window) {
            let is_alike =
                (group.stores(), group.ty, group.members[0].inst.args[1]) == (stores, ty, inst.args[1]);
            let joins = is_alike && group.taken & mask == 0 && member.is_some();
            if joins || (stores && !group.stores()) {
                group.taken |= mask;
            }
            taken |= if group.stores() && !stores { group.taken } else { 0 };
            if let Some(member) = member.take_if(|_| joins) {
                group.members.insert(group.members.partition_point(|other| other.start < start), member);
            }
        }
        if self.open.len() >= MAX_OPEN {
            self.close(|_| true);
        }
        self.open.extend(member.map(|member| Group { window, ty, members: vec![member], taken }));
    }

    fn close(&mut self, mut must: impl FnMut(&Group) -> bool) {
        for group in self.open.extract_if(.., |group| must(group)) {
            let rows = group.members.chunk_by(|left, right| left.end == right.start);
            self.runs.extend(rows.map(|row| Group { members: row.to_vec(), ..group }));
        }
    }
}
