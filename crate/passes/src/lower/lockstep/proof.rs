//! Looks for proof that a kernel relies on lockstep without saying so by `volatile`: two accesses to
//! local memory that race within a warp, and have no barrier anywhere between them.
//!
//! The search runs the first two iterations of each loop, for the first and last warps of the group.

use super::footprint::{Comparer, Footprint, Kind, is_local_access};
use super::values::{Evaluator, Known, constant};
use super::{WAVEFRONT_SIZE, is_relevant};
use crate::Variant;
use crate::analysis::loops::Loop;
use crate::analysis::uniformity::is_barrier;
use webcl_ir::{Binary, Block, Function, Inst, Module, Op};

/// A loop inside this many others is run only once, which keeps the search from taking exponential time.
const MAX_REPEATED_LOOPS: u32 = 3;
/// A counter that is halved from an unknown start is taken to come to this value, as that of a
/// reduction does.
const HALVED_COUNTER: i64 = 4;

pub fn has_plain_race(module: &Module, function: &Function, variant: &Variant) -> bool {
    let size = variant.items();
    let last_warp = (size - 1) / WAVEFRONT_SIZE;
    let items = (0..size.min(WAVEFRONT_SIZE)).chain(last_warp.max(1) * WAVEFRONT_SIZE..size);
    let mut search = Search {
        values: Evaluator::new(module, function, variant, items.collect()),
        comparer: Comparer::default(),
        earlier: Vec::new(),
        barriers: 0,
        fences: 0,
        loops: 0,
    };
    search.block(&function.body)
}

/// Holds an access, with the numbers of barriers and fences that the search had passed by then.
struct Passed {
    footprint: Footprint,
    barriers: u32,
    fences: u32,
}

struct Search<'a> {
    values: Evaluator<'a>,
    comparer: Comparer,
    /// These accesses can come before the present instruction. They are in the order of the search.
    earlier: Vec<Passed>,
    barriers: u32,
    fences: u32,
    /// This many loops enclose the present instruction.
    loops: u32,
}

/// Each method returns whether it has found a race.
impl Search<'_> {
    fn block(&mut self, block: &Block) -> bool {
        block.insts.iter().any(|inst| !self.comparer.is_exhausted() && self.inst(inst))
    }

    fn inst(&mut self, inst: &Inst) -> bool {
        match inst.op {
            Op::Barrier { .. } => self.barriers += 1,
            Op::Fence => self.fences += 1,
            _ if inst.op.label().is_some() => {
                return is_relevant(self.values.module, inst) && self.construct(inst);
            }
            _ if is_local_access(self.values.module, inst) && self.access(inst) => return true,
            _ => {}
        }
        self.values.step(inst);
        false
    }

    fn access(&mut self, inst: &Inst) -> bool {
        let footprint = Footprint::of(inst, &mut self.values, WAVEFRONT_SIZE);
        let Some(footprint) = footprint.filter(|footprint| !footprint.is_volatile) else { return false };
        let mut unordered = self.earlier.iter().rev().take_while(|other| other.barriers == self.barriers);
        let races = unordered.any(|other| {
            // A fence between a load and a store shows that the program counts on their order.
            let has_load = other.footprint.kind == Kind::Load || footprint.kind == Kind::Load;
            if other.fences != self.fences && has_load {
                self.comparer.may_race(&other.footprint, &footprint, u32::MAX)
            } else {
                self.comparer.must_race(&other.footprint, &footprint)
            }
        });
        self.earlier.push(Passed { footprint, barriers: self.barriers, fences: self.fences });
        races
    }

    fn construct(&mut self, inst: &Inst) -> bool {
        let outer = self.values.reach.clone();
        let start = self.earlier.len();
        // An access in one branch comes before none in another, and before nothing if its branch jumps away.
        let mut kept = Vec::new();
        for (at, block) in inst.blocks.iter().enumerate() {
            self.values.enter(inst, at, &outer);
            let races = if let Op::Loop(..) = inst.op { self.iterations(inst) } else { self.block(block) };
            if races {
                return true;
            }
            let own = self.earlier.split_off(start);
            if inst.blocks.len() == 1 || block.jump().op.target() == inst.op.label() {
                kept.extend(own);
            }
        }
        self.earlier.extend(kept);
        self.values.leave(inst, outer);
        false
    }

    fn iterations(&mut self, inst: &Inst) -> bool {
        let body = &inst.blocks[0];
        let mut first: Vec<Known> = inst.args.iter().map(|&arg| self.values.get(arg)).collect();
        let mut is_tree = false;
        for counter in Loop::of(inst).map(|found| found.counters()).unwrap_or_default() {
            let is_halved = matches!(counter.op, Binary::LShr | Binary::AShr | Binary::UDiv | Binary::SDiv);
            is_tree |= is_halved || matches!(counter.op, Binary::Shl | Binary::Mul);
            let value = &mut first[counter.index];
            if is_halved && value.is_uniform() && !value.is_exact() {
                *value = constant(HALVED_COUNTER);
            }
        }
        let continues = inst.op.label().map(Op::Continue) == Some(body.jump().op);
        let repeats = continues && self.loops < MAX_REPEATED_LOOPS;
        // The levels of a reduction or scan race without a barrier, whichever work-items each of them picks.
        let trusted_before = self.values.trusts_limits;
        self.values.trusts_limits = is_tree && !inst.any(&mut is_barrier);
        self.loops += 1;
        let mut races = self.iteration(body, first);
        if repeats && !races {
            let second = body.jump().args.iter().map(|&arg| self.values.get(arg)).collect();
            races = self.iteration(body, second);
        }
        self.loops -= 1;
        self.values.trusts_limits = trusted_before;
        races
    }

    fn iteration(&mut self, body: &Block, params: Vec<Known>) -> bool {
        body.params.iter().zip(params).for_each(|(&reg, known)| self.values.set(reg, known));
        self.block(body)
    }
}
