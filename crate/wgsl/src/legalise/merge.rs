//! Merges neighbouring loads and stores into wider ones, and shows their alignment in their strides.
//!
//! `arrays` can then give vectors to a buffer that is reached by `vload4`. Each memory is cut into *windows* of the widest element that this achieves for it.
//! Accesses merge within a window, in one basic block, and only under the same guard.

use super::residues::Residues;
use rustc_hash::FxHashMap;
use webcl_ir::{
    Access, Addressing, Binary, Block, Function, Inst, Module, ObjectId, Op, Space, Type, Values,
};
use webcl_passes::rewrite::rewrite;
use webcl_passes::usage::Memory;

const WORD: u32 = 4;
/// At most this many clusters wait for further members.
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
        edits[anchor.position - 1] =
            Edit::Replace { merged: Box::new(merged), width: run.window.width, start: run.members[0].start };
    }
    let mut edits = edits.into_iter();
    rewrite(function, |b, inst, _| {
        let results = || Some(inst.results.iter().map(|&reg| reg.into()).collect());
        let (mut merged, width, start) = match edits.next()? {
            Edit::Keep => return None,
            Edit::Drop => return results(),
            Edit::Replace { merged, width, start } => (*merged, width, start),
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
    /// The instruction becomes a merged access, which starts `start` bytes into a window of `width` bytes.
    Replace {
        merged: Box<Inst>,
        width: u32,
        start: u32,
    },
}

/// Windows that differ only in `number` have no byte in common.
#[derive(Clone, Copy, PartialEq)]
struct Window {
    object: ObjectId,
    base: u32,
    stride: u32,
    width: u32,
    number: u32,
}

/// A member is an access whose byte range in its window is known.
#[derive(Clone, Copy)]
struct Member<'a> {
    inst: &'a Inst,
    /// The function's instructions are counted from 1.
    position: usize,
    start: u32,
    end: u32,
}

impl Member<'_> {
    /// Returns a mask with a bit for each of the member's bytes.
    fn mask(&self) -> u32 {
        (1 << self.end) - (1 << self.start)
    }
}

/// A cluster holds accesses of one kind, type and guard. All can move to the first load or the last store.
struct Cluster<'a> {
    window: Window,
    ty: Type,
    /// The members are ordered by address.
    members: Vec<Member<'a>>,
    /// This mask has the bytes that the members cover and, for loads, those stored since the first.
    taken: u32,
}

impl Cluster<'_> {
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

    /// Returns the member that stands for all, and one instruction with all their components. The members must be
    /// contiguous.
    fn merged(&self) -> (Member<'_>, Inst) {
        let order = |member: &&Member| if self.stores() { !member.position } else { member.position };
        let anchor = *self.members.iter().min_by_key(order).expect("a cluster has members");
        let each = || self.members.iter().map(|member| member.inst);
        let mut args = Values::from(&anchor.inst.args[..2]);
        args.extend(each().flat_map(|inst| inst.args[2..].iter().copied()));
        let results = each().flat_map(|inst| inst.results.iter().copied()).collect();
        (anchor, Inst { args, results, ..anchor.inst.clone() })
    }
}

/// A candidate is the window width that is being tried for one memory.
struct Candidate {
    width: u32,
    /// Some access does not suit this width.
    refuted: bool,
    /// Some run of accesses would not fit in half of this width.
    needed: bool,
}

struct Planner<'a> {
    module: &'a Module,
    function: &'a Function,
    residues: Residues,
    widths: FxHashMap<Memory, Candidate>,
    open: Vec<Cluster<'a>>,
    /// A run is a finished cluster whose members are contiguous.
    runs: Vec<Cluster<'a>>,
    position: usize,
}

impl<'a> Planner<'a> {
    /// Finds the runs anew, and tells whether any width had to be halved.
    fn narrow_unsuitable(&mut self) -> bool {
        self.runs.clear();
        self.position = 0;
        self.block(&self.function.body);
        for run in &self.runs {
            let Candidate { width, refuted, needed } =
                self.widths.get_mut(&Memory::of(self.module, run.window.object)).expect("it was seen");
            *refuted |= run.stores() && !(run.members[0].start | run.bytes()).is_multiple_of(*width);
            *needed |= run.bytes() > *width / 2;
        }
        let mut has_narrowed = false;
        for Candidate { width, refuted, needed } in self.widths.values_mut() {
            if *width > WORD && (*refuted || !*needed) {
                *width /= 2;
                has_narrowed = true;
            }
            *refuted = false;
            *needed = false;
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
        let Addressing::Element { object, stride, .. } = access.addressing else { return };
        let Some(address) = self.residues.address(inst) else { return };
        let module = self.module;
        let memory = Memory::of(self.module, object);
        let widest = if module.objects[object].space == Space::Private { WORD } else { 4 * WORD };
        let first_try = Candidate { width: widest, refuted: false, needed: false };
        let Candidate { width, refuted, .. } = self.widths.entry(memory).or_insert(first_try);
        let width = *width;
        if access.volatile || matches!(inst.op, Op::Atomic(..)) {
            *refuted = true;
            return self.close(|_| true);
        }
        let stores = matches!(inst.op, Op::Store(_));
        let (ty, components) = self.function.components(inst);
        let window = Window { object, base: address.base, stride, width, number: address.constant / width };
        let start = address.constant % width;
        let member = Member { inst, position: self.position, start, end: start + components * ty.bytes() };
        let conflicts = |cluster: &Cluster| {
            (stores || cluster.stores()) && Memory::of(module, cluster.window.object) == memory
        };
        let is_aligned = address.zeros >= width.trailing_zeros();
        *refuted |= !is_aligned;
        if !is_aligned || member.end > width {
            self.runs.extend(is_aligned.then(|| Cluster { window, ty, members: vec![member], taken: 0 }));
            return self.close(conflicts);
        }

        let mask = member.mask();
        self.close(|cluster| match cluster.window {
            same if same == window => cluster.taken & mask != 0 && cluster.stores(),
            other => conflicts(cluster) && Window { number: window.number, ..other } != window,
        });
        let mut member = Some(member);
        let mut taken = mask;
        for cluster in self.open.iter_mut().filter(|cluster| cluster.window == window) {
            let is_alike = cluster.stores() == stores
                && cluster.ty == ty
                && cluster.members[0].inst.args[1] == inst.args[1];
            let joins = is_alike && cluster.taken & mask == 0 && member.is_some();
            if joins || (stores && !cluster.stores()) {
                cluster.taken |= mask;
            }
            taken |= if cluster.stores() && !stores { cluster.taken } else { 0 };
            if let Some(member) = member.take_if(|_| joins) {
                cluster.members.insert(cluster.members.partition_point(|other| other.start < start), member);
            }
        }
        if self.open.len() >= MAX_OPEN {
            self.close(|_| true);
        }
        self.open.extend(member.map(|member| Cluster { window, ty, members: vec![member], taken }));
    }

    fn close(&mut self, mut must: impl FnMut(&Cluster) -> bool) {
        for cluster in self.open.extract_if(.., |cluster| must(cluster)) {
            let rows = cluster.members.chunk_by(|left, right| left.end == right.start);
            self.runs.extend(rows.map(|row| Cluster { members: row.to_vec(), ..cluster }));
        }
    }
}
