//! Finds the runs. The members of one lie in one block, and all can move to its first load or last store.

use super::super::residues::{Residue, Residues};
use super::WORD;
use std::ops::Range;
use webcl_ir::order::sort_by_number;
use webcl_ir::{Block, Function, Inst, Module, ObjectId, Op, Query, Reg, Space, Value};
use webcl_passes::usage::{self, Memory};

/// These limits bound the time spent on each access.
const MAX_OPEN: usize = 64;
const MAX_MEMBERS: usize = 256;
/// Accesses that are this many bytes apart are not compared, so that no difference overflows.
const FAR: i32 = 1 << 30;

pub struct Run {
    pub object: ObjectId,
    pub stores: bool,
    /// The run's *origin* is a multiple of this many bytes, up to a word. It is in the word of the lowest member.
    pub alignment: u32,
    /// The origin seems to move by this many bytes from one work-item to the next along x. It is zero in a loop.
    pub pace: u32,
    /// The members are in the order of the code, and count their bytes from the origin.
    pub members: Vec<Member>,
}

#[derive(Clone)]
pub struct Member {
    /// The function's instructions are counted from 1.
    pub position: usize,
    pub bytes: Range<i32>,
    pub guard: Value,
}

impl Run {
    /// Returns the number of bytes from the origin to the end of the run.
    pub fn span(&self) -> u32 {
        self.members.iter().fold(0, |end, member| end.max(member.bytes.end as u32))
    }

    /// Returns the most words that the run can touch.
    pub fn words(&self) -> u32 {
        (self.span() + WORD - self.alignment).div_ceil(WORD)
    }

    pub fn has_one_guard(&self) -> bool {
        self.members.iter().all(|member| member.guard == self.members[0].guard)
    }

    /// Returns whether the run covers only whole words, if its origin turns out to start one.
    pub fn fills_words(&self) -> bool {
        self.has_no_gap(self.span().next_multiple_of(WORD))
    }

    /// Returns whether the run stores part of a word, and the next work-item's run is likely to follow on from it.
    pub fn suits_quads(&self) -> bool {
        self.stores && self.pace < WORD && self.span() == self.pace && self.has_no_gap(self.pace)
    }

    fn has_no_gap(&self, end: u32) -> bool {
        (0..end as i32).all(|byte| self.members.iter().any(|member| member.bytes.contains(&byte)))
    }

    /// Returns whether the run takes fewer accesses than its members would take one by one.
    pub fn is_gain(&self) -> bool {
        let pieces = |member: &Member| (member.bytes.len() as u32).div_ceil(self.alignment);
        let separate: u32 = self.members.iter().map(pieces).sum();
        separate > self.words() || self.stores && separate > 1
    }
}

pub fn find(module: &Module, function: &Function) -> Vec<Run> {
    let is_subword =
        &mut |inst: &Inst| inst.op.access().is_some() && function.components(inst).0.bytes() < WORD;
    if !function.body.any(is_subword) {
        return Vec::new();
    }
    let residues = Residues::of(function);
    let mut finder =
        Finder { module, function, residues, position: 0, loop_depth: 0, ids: Vec::new(), runs: Vec::new() };
    finder.block(&function.body);
    finder.runs
}

/// A cluster holds accesses of one kind whose addresses have one base. It may have gaps of any size.
struct Cluster {
    object: ObjectId,
    stores: bool,
    /// Bytes are counted from this address.
    first: Residue,
    pace: u32,
    members: Vec<Member>,
    /// These bytes are stored after the first load, or their store may move there, so a load of them cannot join.
    stale: Vec<Range<i32>>,
}

impl Cluster {
    /// Returns the bytes of an access, if its place among the members is known.
    fn locate(&self, object: ObjectId, address: Residue, size: u32) -> Option<Range<i32>> {
        let start = address.constant.wrapping_sub(self.first.constant) as i32;
        let is_known =
            object == self.object && address.base == self.first.base && (-FAR..FAR).contains(&start);
        is_known.then(|| start..start + size as i32)
    }

    /// Splits the cluster wherever a gap could hold a word.
    fn into_runs(mut self, runs: &mut Vec<Run>) {
        let alignment: u32 = 1 << self.first.zeros.min(WORD.ilog2());
        sort_by_number(&mut self.members, |member| (member.bytes.start + FAR) as u128);
        let mut rest = &self.members[..];
        while let Some(lowest) = rest.first() {
            let mut end = lowest.bytes.end;
            let mut is_near = |member: &&Member| {
                let is_near = member.bytes.start - end < WORD as i32;
                end = end.max(member.bytes.end);
                is_near
            };
            let (near, far) = rest.split_at(rest.iter().take_while(&mut is_near).count());
            let excess = self.first.constant.wrapping_add_signed(lowest.bytes.start) % alignment;
            let origin = lowest.bytes.start - excess as i32;
            let mut members = near.to_vec();
            for member in &mut members {
                member.bytes = member.bytes.start - origin..member.bytes.end - origin;
            }
            sort_by_number(&mut members, |member| member.position as u128);
            runs.push(Run { object: self.object, stores: self.stores, alignment, pace: self.pace, members });
            rest = far;
        }
    }
}

fn overlap(a: &Range<i32>, b: &Range<i32>) -> bool {
    a.start < b.end && b.start < a.end
}

/// Returns whether no access may move past this instruction, whatever memory it is to.
fn orders_accesses(inst: &Inst) -> bool {
    matches!(
        inst.op,
        Op::Barrier { .. } | Op::Fence | Op::Vote | Op::Collective(_) | Op::Atomic(..) | Op::Zero(_)
    ) || inst.op.access().is_some_and(|access| access.volatile)
}

struct Finder<'a> {
    module: &'a Module,
    function: &'a Function,
    residues: Residues,
    position: usize,
    loop_depth: u32,
    /// These registers hold the work-item's ids along x.
    ids: Vec<Reg>,
    runs: Vec<Run>,
}

impl Finder<'_> {
    fn block(&mut self, block: &Block) {
        let mut open = Vec::new();
        for inst in &block.insts {
            self.position += 1;
            if !open.is_empty() && (usage::escapes(inst) || inst.any(&mut orders_accesses)) {
                self.close(&mut open, |_| true);
            }
            if inst.op.access().is_some() && !orders_accesses(inst) {
                self.access(&mut open, inst);
            }
            if let Op::Query(Query::GlobalId(0) | Query::LocalId(0)) = inst.op {
                self.ids.push(inst.results[0]);
            }
            let is_loop = u32::from(matches!(inst.op, Op::Loop(..)));
            self.loop_depth += is_loop;
            for inner in &inst.blocks {
                let module = self.module;
                self.close(&mut open, |cluster| inner.any(&mut |inst| conflicts(module, cluster, inst)));
                self.block(inner);
            }
            self.loop_depth -= is_loop;
        }
        self.close(&mut open, |_| true);
    }

    fn access(&mut self, open: &mut Vec<Cluster>, inst: &Inst) -> Option<()> {
        let module = self.module;
        let object = inst.op.access()?.object()?;
        let address = self.residues.address(inst)?;
        let stores = matches!(inst.op, Op::Store(_));
        let (ty, components) = self.function.components(inst);
        let size = ty.bytes() * components;
        let can_join = ty.bytes() < WORD
            && address.trailing_zeros() >= ty.bytes().ilog2()
            && module.objects[object].space != Space::Private;

        self.close(open, |cluster| {
            let Some(bytes) = cluster.locate(object, address, size) else {
                return conflicts(module, cluster, inst);
            };
            if stores && !cluster.stores {
                cluster.stale.push(bytes.clone());
            }
            let must_keep_order = match (cluster.stores, stores) {
                (false, false) => cluster.stale.iter().any(|stale| overlap(stale, &bytes)),
                (false, true) => false,
                (true, true) if can_join => false,
                (true, _) => cluster.members.iter().any(|member| overlap(&member.bytes, &bytes)),
            };
            must_keep_order || cluster.members.len() + cluster.stale.len() >= MAX_MEMBERS
        });
        if !can_join {
            return None;
        }
        let member = |bytes| Member { position: self.position, bytes, guard: inst.args[1] };
        let alike = open.iter_mut().filter(|cluster| cluster.stores == stores);
        match alike.filter_map(|cluster| Some((cluster.locate(object, address, size)?, cluster))).next() {
            Some((bytes, cluster)) => cluster.members.push(member(bytes)),
            None => {
                let members = vec![member(0..size as i32)];
                if open.len() >= MAX_OPEN {
                    open.remove(0).into_runs(&mut self.runs);
                }
                let mut stale = Vec::new();
                for pending in open.iter().filter(|cluster| cluster.stores) {
                    let Some(Range { start, .. }) = pending.locate(object, address, size) else { continue };
                    stale.extend(
                        pending.members.iter().map(|it| it.bytes.start - start..it.bytes.end - start),
                    );
                }
                let pace = if self.loop_depth == 0 { self.residues.factor(address, &self.ids) } else { 0 };
                open.push(Cluster { object, stores, first: address, pace, members, stale });
            }
        }
        Some(())
    }

    fn close(&mut self, open: &mut Vec<Cluster>, must: impl FnMut(&mut Cluster) -> bool) {
        open.extract_if(.., must).for_each(|cluster| cluster.into_runs(&mut self.runs));
    }
}

/// Returns whether an instruction is to the cluster's memory, and one of the two stores.
fn conflicts(module: &Module, cluster: &Cluster, inst: &Inst) -> bool {
    let Some(object) = inst.op.access().and_then(|access| access.object()) else { return false };
    (cluster.stores || !matches!(inst.op, Op::Load(_)))
        && Memory::of(module, object) == Memory::of(module, cluster.object)
}
