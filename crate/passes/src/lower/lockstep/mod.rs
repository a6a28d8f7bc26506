//! Makes local memory behave as on a GPU whose warps run in lockstep.
//!
//! On such a GPU, every work-item of a warp finishes one access before any starts the next, and much real
//! code leaves out barriers for that reason. This pass puts a barrier between two accesses if two
//! work-items of one warp may reach the same byte through them, and one of them writes. `predicate`
//! later makes those barriers valid under any condition, by running the group through the code in order.
//!
//! That applies to each pair of which one access is volatile. It applies to all pairs if `proof` finds a
//! race between accesses that are not. Any other kernel stays as it is.
//!
//! The branches of one `if` or `switch` are not ordered, since no GPU promises which comes first.

mod footprint;
mod proof;
mod spins;
mod values;

use crate::Variant;
use crate::analysis::loops::short_circuit;
use crate::analysis::usage;
use footprint::{Comparer, Footprint, Kind, is_local_access};
use spins::Spins;
use values::Evaluator;
use webcl_ir::order::sort_by_number;
use webcl_ir::{Block, Function, Inst, Label, Module, Op};

/// NVIDIA's warps have this many work-items, with consecutive local indices.
const WARP_SIZE: u32 = 32;
/// AMD's wavefronts have this many. Code for either size works if this many run in lockstep, unless it
/// spins.
const WAVEFRONT_SIZE: u32 = 64;

/// Back ends refuse far smaller groups than this, so the pass need not spend time on a larger one.
const MAX_ITEMS: u32 = 1 << 14;

/// This is the barrier that this pass and `collectives` insert. The program's own barriers all have `local` set,
/// so the race check can tell the two apart.
pub const STEP: Op = Op::Barrier { local: false, global: false, sub_group: false };

/// Pointers must be resolved.
pub fn run(module: &Module, entry: &mut Function, variant: &Variant) {
    let has_access = |test: &dyn Fn(Op) -> bool| {
        entry.body.any(&mut |inst| is_local_access(module, inst) && test(inst.op))
    };
    if !(2..=MAX_ITEMS).contains(&variant.items()) || !has_access(&|op| !matches!(op, Op::Load(_))) {
        return;
    }
    let orders_all = proof::has_plain_race(module, entry, variant);
    if !orders_all && !has_access(&|op| matches!(op, Op::Load(access) | Op::Store(access) if access.volatile))
    {
        return;
    }
    if orders_all {
        make_narrow_stores_volatile(module, entry);
    }
    let spins = Spins::of(module, entry);
    let mut body = entry.body.clone();
    let mut placer = Placer {
        values: Evaluator::new(module, entry, variant, (0..variant.items()).collect()),
        warp_size: if spins.exist { WARP_SIZE } else { WAVEFRONT_SIZE },
        orders_all,
        spins,
        comparer: Comparer::default(),
        footprints: Vec::new(),
    };
    placer.block(&mut body);
    entry.body = body;
}

/// Of several work-items that store to one address together, one must win. A back end that stores less
/// than a word in several steps ensures that only for a volatile store.
fn make_narrow_stores_volatile(module: &Module, entry: &mut Function) {
    let mut body = std::mem::take(&mut entry.body);
    body.walk_mut(&mut |inst| {
        if is_local_access(module, inst)
            && entry.components(inst).0.bytes() < 4
            && let Op::Store(access) = &mut inst.op
        {
            access.volatile = true;
        }
    });
    entry.body = body;
}

/// Returns false for a construct that has no bearing on the order of local accesses.
fn is_relevant(module: &Module, inst: &Inst) -> bool {
    let matters = &mut |inner: &Inst| {
        is_local_access(module, inner) || matches!(inner.op, Op::Barrier { .. } | Op::Fence)
    };
    inst.any(matters) || usage::escapes(inst) || short_circuit(inst).is_some()
}

/// Holds a set of accesses, as indices into [`Placer::footprints`].
#[derive(Clone, Default)]
struct Accesses {
    loads: Vec<usize>,
    /// These are the stores and the atomics.
    writes: Vec<usize>,
}

impl Accesses {
    /// The two sets must have no access in common.
    fn append(&mut self, other: &Accesses) {
        self.loads.extend(&other.loads);
        self.writes.extend(&other.writes);
    }

    fn unite(&mut self, other: &Accesses) {
        unite(&mut self.loads, &other.loads);
        unite(&mut self.writes, &other.writes);
    }
}

fn unite(list: &mut Vec<usize>, other: &[usize]) {
    // In a row of exits, each has the accesses of the one before and some more.
    if let Some(more) = other.strip_prefix(&list[..]) {
        list.extend_from_slice(more);
    } else {
        list.extend_from_slice(other);
        sort_by_number(list, |&index| index as u128);
        list.dedup();
    }
}

/// Describes the paths from the start of a region to some point in it. The default follows a barrier.
#[derive(Clone, Default)]
struct Paths {
    /// These accesses of the region can come before the point with no barrier in between.
    pending: Accesses,
    /// Some path has no barrier at all, so what is pending at the region's start still is.
    is_open: bool,
}

impl Paths {
    fn unite(&mut self, other: &Paths) {
        self.pending.unite(&other.pending);
        self.is_open |= other.is_open;
    }

    /// Extends the paths through a region that follows.
    fn continue_with(&mut self, next: &Paths) {
        if !next.is_open {
            *self = Paths::default();
        }
        self.pending.append(&next.pending);
    }
}

/// Holds what the code around a block or a construct must know of it.
#[derive(Default)]
struct Summary {
    /// These accesses can follow the start with no barrier in between.
    exposed: Accesses,
    /// Each jump that leads out is listed once, with the paths to it.
    exits: Vec<(Op, Paths)>,
}

impl Summary {
    fn add_exit(&mut self, jump: Op, paths: Paths) {
        match self.exits.iter_mut().find(|(known, _)| *known == jump) {
            Some((_, known)) => known.unite(&paths),
            None => self.exits.push((jump, paths)),
        }
    }
}

/// Works from the inside out, so that a barrier goes outside every construct that it need not be in.
struct Placer<'a> {
    values: Evaluator<'a>,
    warp_size: u32,
    /// Accesses are ordered even if neither is volatile.
    orders_all: bool,
    spins: Spins,
    comparer: Comparer,
    /// There is one for each local access so far, in the order of the text.
    footprints: Vec<Footprint>,
}

impl Placer<'_> {
    fn block(&mut self, block: &mut Block) -> Summary {
        let mut summary = Summary::default();
        let mut paths = Paths { is_open: true, ..Paths::default() };
        for mut inst in std::mem::take(&mut block.insts) {
            let inner = match inst.op.label() {
                Some(label) if is_relevant(self.values.module, &inst) => self.construct(label, &mut inst),
                Some(_) => None,
                None => self.simple(&inst),
            };
            if let Some(inner) = inner {
                if self.may_race(&paths.pending, &inner.exposed, u32::MAX) {
                    block.insts.push(Inst::new(STEP, &[], inst.span));
                    paths = Paths::default();
                }
                if paths.is_open {
                    summary.exposed.append(&inner.exposed);
                }
                pass(&inst, inner.exits, &mut paths, &mut summary);
            }
            block.insts.push(inst);
        }
        summary
    }

    /// Summarises an instruction without blocks. Unless it is a jump, its own operation names its exit.
    fn simple(&mut self, inst: &Inst) -> Option<Summary> {
        let footprint = Footprint::of(inst, &mut self.values, self.warp_size);
        self.values.step(inst);
        let mut own = Accesses::default();
        match footprint {
            Some(footprint) => {
                let list = if footprint.kind == Kind::Load { &mut own.loads } else { &mut own.writes };
                let number = self.footprints.len();
                if !self.spins.leaves_unordered(number) {
                    list.push(number);
                }
                self.footprints.push(footprint);
            }
            None if matches!(inst.op, Op::Barrier { .. } | Op::Break(_) | Op::Continue(_) | Op::Return) => {}
            None => return None,
        }
        let paths = Paths { pending: own.clone(), is_open: !matches!(inst.op, Op::Barrier { .. }) };
        Some(Summary { exposed: own, exits: vec![(inst.op, paths)] })
    }

    fn construct(&mut self, label: Label, inst: &mut Inst) -> Option<Summary> {
        let outer = self.values.reach.clone();
        let first_symbol = self.values.symbols;
        self.values.generalise_parameters(inst);
        let mut summary = Summary::default();
        for at in 0..inst.blocks.len() {
            self.values.enter(inst, at, &outer);
            let inner = self.block(&mut inst.blocks[at]);
            summary.exposed.append(&inner.exposed);
            for (jump, paths) in inner.exits {
                summary.add_exit(jump, paths);
            }
        }
        self.values.leave(inst, outer);

        let back_edge = summary.exits.extract_if(.., |(jump, _)| *jump == Op::Continue(label)).next();
        if let Some((_, Paths { pending, .. })) = back_edge {
            let needs_barrier = self.may_race(&pending, &summary.exposed, first_symbol);
            for (_, paths) in summary.exits.iter_mut().filter(|(_, paths)| paths.is_open) {
                if needs_barrier {
                    paths.is_open = false;
                } else {
                    paths.pending.unite(&pending);
                }
            }
            if needs_barrier {
                inst.blocks[0].insts.insert(0, Inst::new(STEP, &[], inst.span));
                summary.exposed = Accesses::default();
            }
        }
        Some(summary)
    }

    /// Returns whether a barrier must come between the two sets. See [`Comparer::may_race`].
    fn may_race(&self, earlier: &Accesses, later: &Accesses, first_changing: u32) -> bool {
        let is_racy = |a: usize, b: usize| {
            let a = &self.footprints[a];
            let b = &self.footprints[b];
            let applies = self.orders_all || a.is_volatile || b.is_volatile;
            self.comparer.spend(1);
            self.comparer.is_exhausted() || (applies && self.comparer.may_race(a, b, first_changing))
        };
        let any =
            |these: &[usize], those: &[usize]| these.iter().any(|&a| those.iter().any(|&b| is_racy(a, b)));
        any(&later.writes, &earlier.writes)
            || any(&later.writes, &earlier.loads)
            || any(&later.loads, &earlier.writes)
    }
}

/// Takes `paths` through `inst`, which has these `exits`, and gives the enclosing block those that lead
/// out of it.
///
/// Accesses before such an exit also stay pending for the code that follows `inst`: the work-items that
/// did not jump go on only after the others have made them.
fn pass(inst: &Inst, exits: Vec<(Op, Paths)>, paths: &mut Paths, enclosing: &mut Summary) {
    let mut through = Paths::default();
    for (jump, inner) in exits {
        if jump.is_jump() && jump.target().is_none_or(|target| Some(target) != inst.op.label()) {
            let mut whole = paths.clone();
            whole.continue_with(&inner);
            enclosing.add_exit(jump, whole);
        }
        through.unite(&inner);
    }
    paths.continue_with(&through);
}
