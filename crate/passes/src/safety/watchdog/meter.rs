//! Counts work, and tells the host what happened through the *status*: two words for each dispatch.
//!
//! The first word names the lowest group that was suspended, and its loop. It is zero if there is none. The
//! second counts the chunks that were drawn.

use super::Mode;
use super::state::{group_index, own_object, word_access};
use crate::analysis::cost::Cost;
use crate::lower::launch::input;
use webcl_ir::{
    Atomic, Binary, Builder, Compare, Input, Meter, Module, ObjectId, Op, Storage, Type, Value, ValueInfo,
    Var,
};

pub const STATUS_WORDS: u32 = 2;
/// The status word has room for this many groups, and so a watched dispatch has no more.
pub const MAX_GROUPS: u32 = 1 << (32 - SITE_BITS);
const SITE_BITS: u32 = 11;
const MAX_SITE: u32 = (1 << SITE_BITS) - 3;
/// A work-item that has drawn its limit sets this bit of the count, which takes the dispatch over its own.
const ITEM_LIMIT_REACHED: u32 = 1 << 31;
/// No charge is larger, so that the fuel cannot wrap round.
const MAX_CHARGE: f64 = (1 << 24) as f64;

/// The host reads this from a dispatch's status words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status {
    /// Some groups were suspended. The lowest of them has this index in the dispatch.
    pub suspended: Option<u32>,
    /// That group was in the loop with this index in [`Watched::sites`](super::Watched::sites). There is none
    /// if it had no turn in this dispatch.
    pub site: Option<usize>,
    /// The work-items drew this many chunks.
    pub chunks: u32,
    /// One work-item reached its own limit.
    pub item_limit_reached: bool,
}

impl Status {
    pub fn decode([report, count]: [u32; STATUS_WORDS as usize]) -> Status {
        Status {
            suspended: (report != 0).then_some(!report >> SITE_BITS),
            site: (report as usize % (1 << SITE_BITS)).checked_sub(2),
            chunks: count & !ITEM_LIMIT_REACHED,
            item_limit_reached: count & ITEM_LIMIT_REACHED != 0,
        }
    }
}

/// A counter holds the variables and the object that counting needs.
pub struct Counter {
    mode: Mode,
    status: ObjectId,
    /// Loops that work-items go round separately use this fuel.
    pub item_fuel: Var,
    /// Loops that a group goes round together use this fuel, which is the same for all its work-items.
    pub group_fuel: Var,
    /// The work-item has drawn this many chunks in this dispatch.
    drawn: Var,
}

impl Counter {
    /// Gives each work-item its first chunk, which is not counted.
    pub fn new(module: &mut Module, b: &mut Builder, mode: Mode) -> Counter {
        let status = own_object(module, "watchdog", Storage::Status);
        let [item_fuel, group_fuel] = ["fuel", "group_fuel"].map(|name| {
            b.function.vars.push(ValueInfo { signed: true, ..ValueInfo::named(Type::I32, name) })
        });
        let drawn = b.function.vars.push(ValueInfo::named(Type::I32, "drawn"));
        let counter = Counter { mode, status, item_fuel, group_fuel, drawn };
        let chunk = counter.setting(b, Meter::Chunk);
        b.set(item_fuel, chunk);
        b.set(group_fuel, chunk);
        counter
    }

    fn setting(&self, b: &mut Builder, meter: Meter) -> Value {
        if self.mode != Mode::Fixed {
            return input(b, Input::Meter(meter));
        }
        Value::u32(match meter {
            Meter::Chunk => 1 << 18,
            Meter::ItemChunks => 1 << 11,
            Meter::DispatchChunks => ITEM_LIMIT_REACHED - 1,
            Meter::Contention => 1 << 10,
            Meter::StatusAt | Meter::Serial => 0,
        })
    }

    pub fn charge(&self, b: &mut Builder, fuel: Var, cost: Cost) {
        let mut price = Value::u32(cost.units.clamp(1.0, MAX_CHARGE) as u32);
        if cost.crowded > 0.0 {
            let contention = self.setting(b, Meter::Contention);
            let waiting = b.binary_with(Binary::Mul, contention, cost.crowded.min(64.0) as u32);
            price = b.binary(Binary::Add, waiting, price);
        }
        let before = b.get(fuel);
        let left = b.binary(Binary::Sub, before, price);
        b.set(fuel, left);
    }

    /// Draws as many chunks as the overdrawn `fuel` needs, and returns whether the work-item must suspend.
    pub fn draw(&self, b: &mut Builder, fuel: Var) -> Value {
        let chunk = self.setting(b, Meter::Chunk);
        let left = b.get(fuel);
        let owed = b.binary(Binary::Sub, chunk, left);
        let chunks = b.binary(Binary::UDiv, owed, chunk);
        let gain = b.binary(Binary::Mul, chunks, chunk);
        let refilled = b.binary(Binary::Add, left, gain);
        b.set(fuel, refilled);

        let before = b.get(self.drawn);
        let drawn = b.binary(Binary::Add, before, chunks);
        b.set(self.drawn, drawn);
        let item_limit = self.setting(b, Meter::ItemChunks);
        let is_over_alone = b.compare(Compare::ULt, item_limit, drawn);
        self.update(b, Atomic::Or, 1, is_over_alone, Value::u32(ITEM_LIMIT_REACHED));
        let is_over_together = self.add_to_count(b, chunks);
        b.binary(Binary::Or, is_over_alone, is_over_together)
    }

    /// Returns whether the dispatch has drawn all that it may.
    pub fn is_exhausted(&self, b: &mut Builder) -> Value {
        self.add_to_count(b, Value::u32(0))
    }

    /// Returns whether the count was already over the dispatch's limit.
    fn add_to_count(&self, b: &mut Builder, chunks: Value) -> Value {
        let count = self.update(b, Atomic::Add, 1, Value::TRUE, chunks);
        let limit = self.setting(b, Meter::DispatchChunks);
        b.compare(Compare::ULt, limit, count)
    }

    /// Records that the work-item's group is suspended, and in which loop if it had a turn.
    pub fn report(&self, b: &mut Builder, site: Option<usize>) {
        let mut report = Value::u32(site.map_or(1, |site| (site as u32).min(MAX_SITE) + 2));
        if self.mode != Mode::Fixed {
            let group = group_index(b);
            let inverted = b.binary_with(Binary::Xor, group, MAX_GROUPS - 1);
            let raised = b.binary_with(Binary::Shl, inverted, SITE_BITS);
            report = b.binary(Binary::Or, raised, report);
        }
        self.update(b, Atomic::UMax, 0, Value::TRUE, report);
    }

    /// The host keeps `StatusAt` and the word after it inside the status buffer.
    fn update(&self, b: &mut Builder, op: Atomic, word: u32, guard: Value, operand: Value) -> Value {
        let start = self.setting(b, Meter::StatusAt);
        let index = b.binary_with(Binary::Add, start, word);
        b.value(Op::Atomic(op, word_access(self.status, 1)), &[index, guard, operand], Type::I32)
    }
}
