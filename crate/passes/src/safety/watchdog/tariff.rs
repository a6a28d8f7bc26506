//! Decides which loops are watched, and what is charged where.
//!
//! A short loop is charged to the code around it. A costly branch is charged only when it is taken. An inner
//! loop with a modest bound is *counted*: it charges each iteration, and leaves the check to the loop around it.

use crate::Capabilities;
use crate::analysis::cost::{Cost, CostModel};
use crate::analysis::ranges::{self, Facts, Trips};
use crate::analysis::uniformity::Uniformity;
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
    /// Each counted loop has the same. The work-items of a group go round it equally often, so it can use their
    /// common fuel.
    pub counted: FxHashMap<Label, Charge>,
    /// A costly branch is named by its construct and the index of its block.
    pub branches: FxHashMap<(Label, usize), Cost>,
    /// A work-item does at most this much beyond its fuel: the code outside the loops, one iteration, and the
    /// counted loops.
    pub unmetered: f64,
}

impl Tariff {
    pub fn of(
        module: &Module,
        entry: &Function,
        capabilities: &Capabilities,
        size: [u32; 3],
        every_loop: bool,
    ) -> Tariff {
        let mut walk = Walk {
            module,
            entry,
            model: CostModel::of(module, entry),
            trips: ranges::run(&mut entry.clone(), &Facts::of(size)),
            uniformity: Uniformity::of(module, entry, capabilities, false),
            max_unchecked: capabilities.max_unchecked_units.into(),
            every_loop,
            tariff: Tariff::default(),
        };
        let outside = walk.block(&entry.body, Nesting::Outside);
        let iterations = walk.tariff.loops.values().map(|each| each.whole.units);
        walk.tariff.unmetered += outside.whole.units + iterations.fold(0.0, f64::max);
        walk.tariff
    }
}

/// Says where a block lies among the loops.
#[derive(Clone, Copy, PartialEq)]
enum Nesting {
    Outside,
    LoopBody,
    /// Some other construct lies between the block and the innermost loop.
    Deeper,
}

struct Walk<'a> {
    module: &'a Module,
    entry: &'a Function,
    model: CostModel,
    trips: Trips,
    uniformity: Uniformity,
    max_unchecked: f64,
    every_loop: bool,
    tariff: Tariff,
}

impl Walk<'_> {
    fn block(&mut self, block: &Block, nesting: Nesting) -> Charge {
        let in_loop = nesting != Nesting::Outside;
        let deeper = if in_loop { Nesting::Deeper } else { Nesting::Outside };
        let mut total = Charge::default();
        for inst in &block.insts {
            let own = Charge::of(self.model.inst(self.module, self.entry, inst));
            total = total.plus(match inst.op {
                Op::Loop(label, _) => self.repeated(label, inst, own, nesting),
                Op::If(label) | Op::Switch(label) if in_loop => self.branching(label, inst, own),
                _ => inst.blocks.iter().fold(own, |sum, inner| sum.plus(self.block(inner, deeper))),
            });
        }
        total
    }

    fn repeated(&mut self, label: Label, inst: &Inst, own: Charge, nesting: Nesting) -> Charge {
        let charged_loops = |tariff: &Tariff| tariff.loops.len() + tariff.counted.len();
        let charged_before = charged_loops(&self.tariff);
        let each = self.block(&inst.blocks[0], Nesting::LoopBody).plus(own);
        if fills_print_record(self.module, inst) {
            return each;
        }
        let times = ranges::trips(&self.trips, inst) + 1.0;
        let most = each.whole * times;
        let needs_check = self.every_loop || charged_loops(&self.tariff) > charged_before;
        if !needs_check && most.units <= SHORT_LOOP {
            return Charge { common: each.common * times, whole: most };
        }
        let unchecked = self.tariff.unmetered + most.units;
        let is_modest = unchecked <= self.max_unchecked && most.crowded == 0.0;
        // Any deeper, it could be in a region, through which only some of a resuming group would run.
        let is_in_step = nesting == Nesting::LoopBody && !self.uniformity.divergent.contains(label);
        if !needs_check && is_modest && is_in_step {
            self.tariff.counted.insert(label, each);
            self.tariff.unmetered = unchecked;
        } else {
            self.tariff.loops.insert(label, each);
        }
        own
    }

    fn branching(&mut self, label: Label, inst: &Inst, own: Charge) -> Charge {
        inst.blocks.iter().enumerate().fold(own, |sum, (at, inner)| {
            let mut charge = self.block(inner, Nesting::Deeper);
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
