//! Decides which loops are watched, and what is charged where.
//!
//! A short loop is charged to the code around it. A costly branch is charged only when it is taken.

use crate::analysis::cost::{Cost, CostModel};
use crate::analysis::ranges::{self, Facts, Trips};
use rustc_hash::FxHashMap;
use webcl_ir::{Block, Function, Inst, Label, Module, Op, Storage};

/// A loop that costs at most this much in all is not watched.
const SHORT_LOOP: f64 = 4096.0;
const COSTLY_BRANCH: f64 = 400.0;

/// A charge is the cost of some code, not counting the watched loops in it.
#[derive(Clone, Copy, Default)]
pub struct Charge {
    /// This leaves out the costly branches, which are charged when they are taken.
    pub common: Cost,
    /// This includes them, for a charge that must be the same for a whole group.
    pub whole: Cost,
}

impl Charge {
    fn of(cost: Cost) -> Charge {
        Charge { common: cost, whole: cost }
    }

    fn plus(self, other: Charge) -> Charge {
        Charge { common: self.common + other.common, whole: self.whole + other.whole }
    }
}

#[derive(Default)]
pub struct Tariff {
    /// Each watched loop has the charge for one iteration. A loop round a watched loop is watched too.
    pub loops: FxHashMap<Label, Charge>,
    /// A costly branch is named by its construct and the index of its block.
    pub branches: FxHashMap<(Label, usize), Cost>,
    /// A work-item does at most this much beyond its fuel: the code outside the loops, and one iteration.
    pub unmetered: f64,
}

impl Tariff {
    pub fn of(module: &Module, entry: &Function, size: [u32; 3], every_loop: bool) -> Tariff {
        let mut walk = Walk {
            module,
            entry,
            model: CostModel::of(module, entry),
            trips: ranges::run(&mut entry.clone(), &Facts::of(size)),
            every_loop,
            tariff: Tariff::default(),
        };
        let outside = walk.block(&entry.body, false);
        let iterations = walk.tariff.loops.values().map(|each| each.whole.units);
        Tariff { unmetered: outside.whole.units + iterations.fold(0.0, f64::max), ..walk.tariff }
    }
}

struct Walk<'a> {
    module: &'a Module,
    entry: &'a Function,
    model: CostModel,
    trips: Trips,
    every_loop: bool,
    tariff: Tariff,
}

impl Walk<'_> {
    fn block(&mut self, block: &Block, in_loop: bool) -> Charge {
        let mut total = Charge::default();
        for inst in &block.insts {
            let own = Charge::of(self.model.inst(self.module, self.entry, inst));
            total = total.plus(match inst.op {
                Op::Loop(label, _) => self.repeated(label, inst, own),
                Op::If(label) | Op::Switch(label) if in_loop => self.branching(label, inst, own),
                _ => inst.blocks.iter().fold(own, |sum, inner| sum.plus(self.block(inner, in_loop))),
            });
        }
        total
    }

    fn repeated(&mut self, label: Label, inst: &Inst, own: Charge) -> Charge {
        let watched_before = self.tariff.loops.len();
        let each = self.block(&inst.blocks[0], true).plus(own);
        if fills_print_record(self.module, inst) {
            return each;
        }
        let times = ranges::trips(&self.trips, inst) + 1.0;
        let is_short = (each.whole * times).units <= SHORT_LOOP && !self.every_loop;
        if is_short && self.tariff.loops.len() == watched_before {
            return Charge { common: each.common * times, whole: each.whole * times };
        }
        self.tariff.loops.insert(label, each);
        own
    }

    fn branching(&mut self, label: Label, inst: &Inst, own: Charge) -> Charge {
        inst.blocks.iter().enumerate().fold(own, |sum, (at, inner)| {
            let mut charge = self.block(inner, true);
            if charge.common.units > COSTLY_BRANCH || charge.common.crowded > 0.0 {
                self.tariff.branches.insert((label, at), std::mem::take(&mut charge.common));
            }
            sum.plus(charge)
        })
    }
}

/// Returns whether a loop copies a string into a `printf` record that is already reserved. The host empties
/// the buffer after each dispatch, so such a loop must not be suspended. The loop that measured the string has
/// paid for it.
fn fills_print_record(module: &Module, inst: &Inst) -> bool {
    let prints = |inst: &Inst| {
        let object = inst.op.access().and_then(|access| access.object());
        object.is_some_and(|object| module.objects[object].storage == Storage::Print)
    };
    inst.any(&mut |inner| prints(inner))
        && !inst.any(&mut |inner| prints(inner) && matches!(inner.op, Op::Atomic(..)))
}
