//! Makes loops draw on a budget, so that every launch ends.
//!
//! A work-item has a chunk of fuel in a register, and each iteration subtracts its cost. Only when that is
//! used up does the work-item touch memory: it draws another chunk, unless it or the whole dispatch has had
//! too many, or another work-item has stopped the launch. Otherwise it returns.
//!
//! A short loop is charged to the code around it. A costly branch is charged only when it is taken.

use crate::analysis::cost::{Cost, CostModel};
use crate::analysis::ranges::{self, Facts, Trips};
use crate::analysis::uniformity::is_barrier;
use crate::lower::launch::input;
use crate::optimise::ssa;
use crate::rewrite::reopen;
use rustc_hash::FxHashMap;
use std::ops::Add;
use webcl_ir::{
    Access, Addressing, Atomic, Binary, Block, Builder, Compare, Function, Input, Inst, Label, Meter, Module,
    Object, ObjectId, Op, Shape, Space, Span, Storage, Type, Value, ValueInfo, Var,
};

/// A loop that costs no more than this in all is charged to the code around it.
const SHORT_LOOP: f64 = 4096.0;
const COSTLY_BRANCH: f64 = 400.0;
/// This limit on one charge keeps the fuel from wrapping round.
const MAX_CHARGE: f64 = (1 << 24) as f64;
/// This bit is set in a dispatch's count of chunks if the watchdog stopped one of its work-items.
pub const CUT_SHORT: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Watch {
    /// The launch is known to end in time.
    Off,
    /// The host sets the budget for each dispatch.
    Metered,
    /// Each work-item has 2^29 units, which take about a second on a GPU. This serves hosts that set no
    /// budget.
    #[default]
    Fixed,
}

/// Says why a launch was stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    /// This is the loop's index in `Optimised::watched`.
    pub site: usize,
    /// One work-item used up its own budget, as opposed to the dispatch using up the shared one.
    pub alone: bool,
}

impl Stop {
    /// Reads the status's word at `Meter::StopAt`.
    pub fn decode(word: u32) -> Option<Stop> {
        Some(Stop { site: ((word >> 1) as usize).checked_sub(1)?, alone: word & 1 != 0 })
    }
}

/// Returns the spans of the loops that are watched.
pub(crate) fn run(module: &mut Module, entry: &mut Function, facts: &Facts, watch: Watch) -> Vec<Span> {
    if watch == Watch::Off || !entry.body.any(&mut |inst| matches!(inst.op, Op::Loop(..))) {
        return Vec::new();
    }
    let mut planner = Planner {
        module,
        entry,
        cost_model: CostModel::of(module, entry),
        trips: ranges::run(&mut entry.clone(), facts),
        loops: FxHashMap::default(),
        branches: FxHashMap::default(),
        stops_together: true,
    };
    planner.block(&entry.body, false);
    let Planner { loops, mut branches, stops_together, .. } = planner;
    if loops.is_empty() {
        return Vec::new();
    }
    if stops_together {
        branches.clear();
    }
    let status = module.objects.push(Object {
        name: "watchdog".into(),
        span: entry.span,
        space: Space::Global,
        size: 16,
        shape: Shape::Scalar { signed: false },
        storage: Storage::Status,
    });
    let (mut b, insts) = reopen(entry);
    let fuel = b.function.vars.push(ValueInfo { signed: true, ..ValueInfo::named(Type::I32, "fuel") });
    let drawn = b.function.vars.push(ValueInfo::named(Type::I32, "drawn"));
    let mut watchdog =
        Watchdog { b, watch, status, fuel, drawn, loops, branches, stops_together, sites: Vec::new() };
    let chunk = watchdog.meter(Meter::Chunk);
    watchdog.b.set(fuel, chunk);
    watchdog.insts(insts);
    *entry = watchdog.b.finish();
    ssa::run(entry);
    watchdog.sites
}

/// Holds the cost of some code, counted in two ways.
#[derive(Clone, Copy, Default)]
struct Charge {
    /// This leaves out the costly branches, which are charged when they are taken.
    without_branches: Cost,
    whole: Cost,
}

impl From<Cost> for Charge {
    fn from(cost: Cost) -> Charge {
        Charge { without_branches: cost, whole: cost }
    }
}

impl Add for Charge {
    type Output = Charge;
    fn add(self, other: Charge) -> Charge {
        Charge {
            without_branches: self.without_branches + other.without_branches,
            whole: self.whole + other.whole,
        }
    }
}

/// Decides which loop or branch is charged for each instruction.
struct Planner<'a> {
    module: &'a Module,
    entry: &'a Function,
    cost_model: CostModel,
    trips: Trips,
    /// This holds the cost of an iteration of each watched loop.
    loops: FxHashMap<Label, Charge>,
    branches: FxHashMap<(Label, usize), Cost>,
    /// Every watched loop holds a barrier, so a group's work-items can run out together.
    stops_together: bool,
}

impl Planner<'_> {
    /// Returns what the enclosing loop is charged for the block.
    fn block(&mut self, block: &Block, in_loop: bool) -> Charge {
        let mut total = Charge::default();
        for inst in &block.insts {
            let own = self.cost_model.inst(self.module, self.entry, inst);
            let costs = match (inst.op, inst.op.label()) {
                (Op::Loop(label, _), _) => self.repeated(label, inst, own),
                (Op::If(_) | Op::Switch(_), Some(label)) if in_loop => self.branching(label, inst, own),
                _ => {
                    inst.blocks.iter().fold(Charge::from(own), |sum, inner| sum + self.block(inner, in_loop))
                }
            };
            total = total + costs;
        }
        total
    }

    fn repeated(&mut self, label: Label, inst: &Inst, own: Cost) -> Charge {
        let watched = self.loops.len();
        let body = self.block(&inst.blocks[0], true);
        let each = body + own.into();
        let times = ranges::trips(&self.trips, inst) + 1.0;
        if (each.whole * times).units <= SHORT_LOOP && self.loops.len() == watched {
            return Charge { without_branches: each.without_branches * times, whole: each.whole * times };
        }
        self.loops.insert(label, each);
        self.stops_together &= inst.any(&mut is_barrier);
        own.into()
    }

    fn branching(&mut self, label: Label, inst: &Inst, own: Cost) -> Charge {
        inst.blocks.iter().enumerate().fold(Charge::from(own), |sum, (at, inner)| {
            let mut charge = self.block(inner, true);
            if charge.without_branches.units > COSTLY_BRANCH || charge.without_branches.crowded > 0.0 {
                self.branches.insert((label, at), std::mem::take(&mut charge.without_branches));
            }
            sum + charge
        })
    }
}

struct Watchdog {
    b: Builder,
    watch: Watch,
    status: ObjectId,
    fuel: Var,
    drawn: Var,
    loops: FxHashMap<Label, Charge>,
    branches: FxHashMap<(Label, usize), Cost>,
    stops_together: bool,
    sites: Vec<Span>,
}

impl Watchdog {
    fn meter(&mut self, meter: Meter) -> Value {
        if self.watch == Watch::Metered {
            return input(&mut self.b, Input::Meter(meter));
        }
        Value::u32(match meter {
            Meter::Chunk => 1 << 18,
            Meter::ItemChunks => 1 << 11,
            Meter::PoolChunks => CUT_SHORT - 1,
            Meter::Crowd => 1 << 10,
            Meter::StopAt => 0,
            Meter::PoolAt => 1,
        })
    }

    fn insts(&mut self, insts: Vec<Inst>) {
        for mut inst in insts {
            for (at, block) in inst.blocks.iter_mut().enumerate() {
                let label = inst.op.label().expect("only a construct has blocks");
                self.b.span = inst.span;
                self.b.open();
                if let Some(charge) = self.loops.remove(&label) {
                    let cost = if self.stops_together { charge.whole } else { charge.without_branches };
                    let left = self.charge(cost);
                    self.refuel(left);
                } else if let Some(cost) = self.branches.remove(&(label, at)) {
                    self.charge(cost);
                }
                self.insts(std::mem::take(&mut block.insts));
                block.insts = self.b.close().insts;
            }
            self.b.push(inst);
        }
    }

    /// Subtracts a cost from the fuel, and returns what is left.
    fn charge(&mut self, cost: Cost) -> Value {
        let mut price = Value::u32(cost.units.min(MAX_CHARGE) as u32);
        if cost.crowded > 0.0 {
            let crowd = self.meter(Meter::Crowd);
            let waiting = self.b.binary_with(Binary::Mul, crowd, cost.crowded.min(64.0) as u32);
            price = self.b.binary(Binary::Add, waiting, price);
        }
        let fuel = self.b.get(self.fuel);
        let left = self.b.binary(Binary::Sub, fuel, price);
        self.b.set(self.fuel, left);
        left
    }

    fn refuel(&mut self, left: Value) {
        self.sites.push(self.b.span);
        let code = 2 * self.sites.len() as u32;
        let label = self.b.function.label();
        let is_empty = self.b.compare(Compare::SLt, left, Value::u32(0));
        self.b.open();
        self.draw(left, code);
        self.b.jump(Op::Break(label), &[]);
        let blocks = vec![self.b.close(), self.b.block(label, |_| Default::default())];
        self.b.construct(Op::If(label), &[is_empty], blocks, &[]);
    }

    fn draw(&mut self, left: Value, code: u32) {
        use Meter::*;
        let chunk = self.meter(Chunk);
        let item_chunks = self.meter(ItemChunks);
        let pool_chunks = self.meter(PoolChunks);
        let stop = self.meter(StopAt);
        let pool = self.meter(PoolAt);
        // The host keeps `StopAt` and `PoolAt` inside the status.
        let addressing = Addressing::Element { object: self.status, stride: 4, offset: 0 };
        let access = Access { addressing, guarded: true, ..Access::PLAIN };
        let atomic = |b: &mut Builder, op, at, guard, value| {
            b.value(Op::Atomic(op, access), &[at, guard, value], Type::I32)
        };
        let b = &mut self.b;

        let owed = b.binary(Binary::Sub, chunk, left);
        let chunks = b.binary(Binary::UDiv, owed, chunk);
        let gain = b.binary(Binary::Mul, chunks, chunk);
        let before = b.get(self.drawn);
        let fuel = b.binary(Binary::Add, left, gain);
        let drawn = b.binary(Binary::Add, before, chunks);
        b.set(self.fuel, fuel);
        b.set(self.drawn, drawn);

        let pooled = atomic(b, Atomic::Add, pool, Value::TRUE, chunks);
        let alone = b.compare(Compare::ULt, item_chunks, drawn);
        let together = b.compare(Compare::ULt, pool_chunks, pooled);
        let is_over = b.binary(Binary::Or, alone, together);
        let reason = b.select(alone, Value::u32(code + 1), Value::u32(code));
        atomic(b, Atomic::UMax, stop, is_over, reason);
        // The decision must come from memory alone, since a work-item that `predicate` has made inactive
        // reads zero there.
        let reason = atomic(b, Atomic::Or, stop, Value::TRUE, Value::u32(0));
        let mut stopped = b.compare(Compare::Ne, reason, Value::u32(0));
        if self.stops_together {
            stopped = b.value(Op::Vote, &[stopped], Type::Bool);
        }
        b.when(stopped, |b| {
            atomic(b, Atomic::Or, pool, Value::TRUE, Value::u32(CUT_SHORT));
            b.jump(Op::Return, &[]);
        });
    }
}
