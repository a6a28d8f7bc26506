//! Makes loops draw on a budget, so that every launch ends.
//!
//! A work-item has a chunk of fuel in a register, and each iteration takes what it costs. Only when that
//! is used up does the work-item touch memory: it draws another chunk, unless it or the whole dispatch has
//! had too many, or another work-item has stopped the launch. Otherwise it returns.
//!
//! A short loop is paid for by the code around it. A costly branch pays for itself, if it is taken.

use crate::analysis::cost::{Cost, Prices};
use crate::analysis::ranges::{self, Facts, Trips};
use crate::analysis::uniformity::is_barrier;
use crate::lower::launch::input;
use crate::optimise::ssa;
use crate::rewrite::reopen;
use rustc_hash::FxHashMap;
use webcl_ir::{
    Access, Addressing, Atomic, Binary, Block, Builder, Compare, Function, Input, Inst, Label, Meter, Module,
    Object, ObjectId, Op, Shape, Space, Span, Storage, Type, Value, ValueInfo, Var,
};

/// The most that a loop may cost in all and still not be watched.
const SHORT_LOOP: f64 = 4096.0;
const COSTLY_BRANCH: f64 = 400.0;
/// Keeps the fuel from wrapping round.
const MAX_CHARGE: f64 = (1 << 24) as f64;
/// Set in a dispatch's count of chunks if one of its work-items was cut short.
pub const CUT_SHORT: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Watch {
    /// The launch is known to end in time.
    Off,
    /// The host sets the budget for each dispatch.
    Metered,
    /// For hosts that set nothing: 2^29 units for each work-item, about a second on a GPU.
    #[default]
    Fixed,
}

/// Why a launch was stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    /// An index into `Optimised::watched`.
    pub site: usize,
    /// One work-item ran out, and not the dispatch as a whole.
    pub alone: bool,
}

impl Stop {
    /// Reads the status's word at `Meter::StopAt`.
    pub fn decode(word: u32) -> Option<Stop> {
        Some(Stop { site: ((word >> 1) as usize).checked_sub(1)?, alone: word & 1 != 0 })
    }
}

/// Gives the loops that are watched.
pub(crate) fn run(module: &mut Module, entry: &mut Function, facts: &Facts, watch: Watch) -> Vec<Span> {
    if watch == Watch::Off || !entry.body.any(&mut |inst| matches!(inst.op, Op::Loop(..))) {
        return Vec::new();
    }
    let mut tariff = Tariff {
        module,
        entry,
        prices: Prices::of(module, entry),
        trips: ranges::run(&mut entry.clone(), facts),
        loops: FxHashMap::default(),
        branches: FxHashMap::default(),
        in_step: true,
    };
    tariff.block(&entry.body, false);
    let Tariff { loops, mut branches, in_step, .. } = tariff;
    if loops.is_empty() {
        return Vec::new();
    }
    if in_step {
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
    let mut dog = Watchdog { b, watch, status, fuel, drawn, loops, branches, in_step, sites: Vec::new() };
    let chunk = dog.meter(Meter::Chunk);
    dog.b.set(fuel, chunk);
    dog.insts(insts);
    *entry = dog.b.finish();
    ssa::run(entry);
    dog.sites
}

/// Decides who pays for what.
struct Tariff<'a> {
    module: &'a Module,
    entry: &'a Function,
    prices: Prices,
    trips: Trips,
    /// What an iteration of each watched loop costs: without its costly branches, and with them.
    loops: FxHashMap<Label, [Cost; 2]>,
    branches: FxHashMap<(Label, usize), Cost>,
    /// Every watched loop holds a barrier, so a group's work-items can run out together.
    in_step: bool,
}

impl Tariff<'_> {
    /// What the block's owner pays, in the two ways of `loops`.
    fn block(&mut self, block: &Block, in_loop: bool) -> [Cost; 2] {
        let mut total = [Cost::default(); 2];
        for inst in &block.insts {
            let own = self.prices.inst(self.module, self.entry, inst);
            let costs = match (inst.op, inst.op.label()) {
                (Op::Loop(label, _), _) => self.repeated(label, inst, own),
                (Op::If(_) | Op::Switch(_), Some(label)) if in_loop => self.branching(label, inst, own),
                _ => inst.blocks.iter().fold([own; 2], |sum, inner| add(sum, self.block(inner, in_loop))),
            };
            total = add(total, costs);
        }
        total
    }

    fn repeated(&mut self, label: Label, inst: &Inst, own: Cost) -> [Cost; 2] {
        let (watched, body) = (self.loops.len(), self.block(&inst.blocks[0], true));
        let (each, times) = (add(body, [own; 2]), ranges::trips(&self.trips, inst) + 1.0);
        if (each[1] * times).units <= SHORT_LOOP && self.loops.len() == watched {
            return each.map(|cost| cost * times);
        }
        self.loops.insert(label, each);
        self.in_step &= inst.any(&mut is_barrier);
        [own; 2]
    }

    fn branching(&mut self, label: Label, inst: &Inst, own: Cost) -> [Cost; 2] {
        inst.blocks.iter().enumerate().fold([own; 2], |sum, (at, inner)| {
            let [mut shared, whole] = self.block(inner, true);
            if shared.units > COSTLY_BRANCH || shared.crowded > 0.0 {
                self.branches.insert((label, at), std::mem::take(&mut shared));
            }
            add(sum, [shared, whole])
        })
    }
}

fn add(a: [Cost; 2], b: [Cost; 2]) -> [Cost; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

struct Watchdog {
    b: Builder,
    watch: Watch,
    status: ObjectId,
    fuel: Var,
    drawn: Var,
    loops: FxHashMap<Label, [Cost; 2]>,
    branches: FxHashMap<(Label, usize), Cost>,
    in_step: bool,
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
                if let Some(costs) = self.loops.remove(&label) {
                    let left = self.charge(costs[usize::from(self.in_step)]);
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

    /// Gives the fuel that is left.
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
        let [chunk, item_chunks, pool_chunks, stop, pool] =
            [Chunk, ItemChunks, PoolChunks, StopAt, PoolAt].map(|meter| self.meter(meter));
        // The host keeps `StopAt` and `PoolAt` inside the status.
        let addressing = Addressing::Element { object: self.status, stride: 4, offset: 0 };
        let access = Access { addressing, guarded: true, ..Access::PLAIN };
        let atomic = |b: &mut Builder, op, at, guard, value| {
            b.value(Op::Atomic(op, access), &[at, guard, value], Type::I32)
        };
        let b = &mut self.b;

        let owed = b.binary(Binary::Sub, chunk, left);
        let chunks = b.binary(Binary::UDiv, owed, chunk);
        let (gain, before) = (b.binary(Binary::Mul, chunks, chunk), b.get(self.drawn));
        let (fuel, drawn) = (b.binary(Binary::Add, left, gain), b.binary(Binary::Add, before, chunks));
        b.set(self.fuel, fuel);
        b.set(self.drawn, drawn);

        let pooled = atomic(b, Atomic::Add, pool, Value::TRUE, chunks);
        let (alone, together) =
            (b.compare(Compare::ULt, item_chunks, drawn), b.compare(Compare::ULt, pool_chunks, pooled));
        let is_over = b.binary(Binary::Or, alone, together);
        let reason = b.select(alone, Value::u32(code + 1), Value::u32(code));
        atomic(b, Atomic::UMax, stop, is_over, reason);
        // Only what memory says counts: a work-item that `predicate` has made idle reads zero.
        let reason = atomic(b, Atomic::Or, stop, Value::TRUE, Value::u32(0));
        let mut stopped = b.compare(Compare::Ne, reason, Value::u32(0));
        if self.in_step {
            stopped = b.value(Op::Vote, &[stopped], Type::Bool);
        }
        b.when(stopped, |b| {
            atomic(b, Atomic::Or, pool, Value::TRUE, Value::u32(CUT_SHORT));
            b.jump(Op::Return, &[]);
        });
    }
}
