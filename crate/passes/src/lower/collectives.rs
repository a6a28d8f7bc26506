//! Turns shuffles and ballots into the device's own instructions, or else into accesses to local memory.
//!
//! `predicate` must have run. All the work-items that exchange values are then at the instruction together,
//! whether or not they are active, and the inactive ones supply zero. So each word of the scratch memory is
//! written before it is read, and no result depends on which lanes a driver has chosen to run together.

use crate::lower::lockstep::STEP;
use crate::lower::predicate::gather_returns;
use crate::rewrite::{name, one, rewrite};
use crate::tidy;
use webcl_ir::{
    Access, Addressing, Atomic, Binary, Block, Builder, Collective, Compare, Function, Inst, Lanes, Module,
    Object, ObjectId, Op, Query, Shape, Space, Span, Storage, Type, Value,
};

/// A group of up to this many work-items has two rows of scratch memory. Using them in turn saves half of the
/// barriers.
const MAX_ITEMS_FOR_TWO_ROWS: u32 = 256;

/// Describes how a back end runs a work-group.
#[derive(Clone, Copy)]
pub struct Arrangement {
    /// The group has this many work-items.
    pub items: u32,
    /// The local indices are below this number. Those from `items` on are inactive throughout.
    pub indices: u32,
    /// If this is present, each sub-group lies within one of the device's own, which has at most so many lanes.
    pub max_lanes: Option<u32>,
}

pub fn is_collective(inst: &Inst) -> bool {
    matches!(inst.op, Op::Collective(_))
}

/// Returns whether an object is this pass's scratch memory, which has no place in the source.
pub fn is_scratch(object: &Object) -> bool {
    object.space == Space::Local && object.span == Span::default()
}

/// Returns the most bytes of scratch memory that a group of so many work-items needs.
pub fn scratch_bytes(items: u32, sub_group_size: u32) -> u32 {
    (4 * rows(items) * items).next_multiple_of(16) + (4 * items.div_ceil(sub_group_size)).next_multiple_of(16)
}

fn rows(indices: u32) -> u32 {
    if indices <= MAX_ITEMS_FOR_TWO_ROWS { 2 } else { 1 }
}

pub fn run(module: &mut Module, entry: &mut Function, arrangement: Arrangement) {
    if !entry.body.any(&mut is_collective) {
        return;
    }
    let size = module.kernels[0].sub_group_size();
    let indices = arrangement.indices;
    let mut lowering = Lowering {
        arrangement,
        size,
        exchanged: scratch(module, "exchanged", rows(indices) * indices),
        ballots: scratch(module, "ballots", indices.div_ceil(size)),
        published: None,
        last_ballot: None,
    };
    // This many of the next instructions are inside a construct that has no collective.
    let mut passing = 0;
    rewrite(entry, |b, inst, args| match inst.op {
        _ if passing > 0 => {
            passing -= 1;
            None
        }
        Op::Collective(Collective::Ballot) => one(lowering.ballot(b, args[0])),
        Op::Collective(Collective::Shuffle) => one(lowering.shuffle(b, args[0], args[1])),
        Op::Collective(Collective::GroupShuffle) => one(lowering.through_memory(b, args[0], args[1])),
        op if op.is_jump() || inst.any(&mut is_collective) => {
            lowering.published = None;
            lowering.last_ballot = None;
            None
        }
        _ => {
            passing = inst.blocks.iter().map(Block::size).sum();
            None
        }
    });
    tidy(module, entry);
    gather_returns(entry);
}

fn scratch(module: &mut Module, name: &str, words: u32) -> ObjectId {
    module.objects.push(Object {
        name: name.into(),
        span: Span::default(),
        space: Space::Local,
        size: 4 * words,
        shape: Shape::Scalar { signed: false },
        storage: Storage::Variable,
    })
}

/// Returns an access to a word whose index is in range by construction.
fn word(object: ObjectId, offset: u32) -> Access {
    Access { addressing: Addressing::Element { object, stride: 4, offset }, guarded: true, ..Access::PLAIN }
}

fn ask(b: &mut Builder, query: Query) -> Value {
    b.value(Op::Query(query), &[], Type::I32)
}

fn low_bits(count: u32) -> u32 {
    u32::MAX >> (32 - count)
}

struct Lowering {
    arrangement: Arrangement,
    /// A sub-group has this many work-items, but for the last.
    size: u32,
    /// Each row has a word for each work-item.
    exchanged: ObjectId,
    /// This has a word for each sub-group.
    ballots: ObjectId,
    /// This value is in this row. Like `last_ballot`, it is known only within one block.
    published: Option<(Value, u32)>,
    /// This holds a condition and its ballot.
    last_ballot: Option<(Value, Value)>,
}

impl Lowering {
    fn shuffle(&mut self, b: &mut Builder, value: Value, lane: Value) -> Value {
        let index = ask(b, Query::LocalIndex);
        let first = b.binary_with(Binary::And, index, !(self.size - 1));
        let mut lane = b.binary_with(Binary::And, lane, self.size - 1);
        let Some(max_lanes) = self.arrangement.max_lanes else {
            let source = b.binary(Binary::Add, first, lane);
            return self.through_memory(b, value, source);
        };
        // A lane that does not exist may hold what another program left there.
        if !self.arrangement.items.is_multiple_of(self.size) {
            let last = b.binary(Binary::Sub, Value::u32(self.arrangement.items - 1), first);
            lane = b.binary(Binary::UMin, lane, last);
        }
        let first_lane = self.first_lane(b, max_lanes);
        let source = b.binary(Binary::Add, first_lane, lane);
        b.value(Op::Lanes(Lanes::Shuffle), &[value, source], Type::I32)
    }

    /// Returns where the sub-group starts in the device's own.
    fn first_lane(&self, b: &mut Builder, max_lanes: u32) -> Value {
        if max_lanes == self.size {
            return Value::u32(0);
        }
        let own = ask(b, Query::Lane);
        b.binary_with(Binary::And, own, !(self.size - 1))
    }

    fn through_memory(&mut self, b: &mut Builder, value: Value, source: Value) -> Value {
        let Arrangement { items, indices, .. } = self.arrangement;
        let row = match self.published {
            Some((published, row)) if published == value => row,
            earlier => {
                // The barrier after the last store also ended the reads of the other row.
                let free = earlier.filter(|_| rows(indices) == 2).map(|(_, row)| 1 - row);
                if free.is_none() {
                    b.effect(STEP, &[]);
                }
                let row = free.unwrap_or(0);
                let index = ask(b, Query::LocalIndex);
                b.store(word(self.exchanged, 4 * row * indices), index, &[value]);
                b.effect(STEP, &[]);
                row
            }
        };
        self.published = Some((value, row));
        let source = b.binary_with(Binary::UMin, source, items - 1);
        b.load(word(self.exchanged, 4 * row * indices), source, Type::I32, 1)[0]
    }

    fn ballot(&mut self, b: &mut Builder, condition: Value) -> Value {
        let lanes = match (self.last_ballot, self.arrangement.max_lanes) {
            _ if condition == Value::TRUE => return self.existing_lanes(b),
            (Some((earlier, lanes)), _) if earlier == condition => lanes,
            (_, Some(max_lanes)) => self.ballot_of_lanes(b, condition, max_lanes),
            (_, None) => self.ballot_in_memory(b, condition),
        };
        self.last_ballot = Some((condition, lanes));
        name(&mut b.function, lanes, "lanes")
    }

    fn existing_lanes(&self, b: &mut Builder) -> Value {
        let items = self.arrangement.items;
        let rest = items % self.size;
        if rest == 0 || rest == items {
            return Value::u32(low_bits(items.min(self.size)));
        }
        let index = ask(b, Query::LocalIndex);
        let is_whole = b.compare(Compare::ULt, index, Value::u32(items - rest));
        b.select(is_whole, Value::u32(low_bits(self.size)), Value::u32(low_bits(rest)))
    }

    fn ballot_of_lanes(&self, b: &mut Builder, condition: Value, max_lanes: u32) -> Value {
        let first = self.first_lane(b, max_lanes);
        let part = if max_lanes > 32 { b.binary_with(Binary::LShr, first, 5u32) } else { Value::u32(0) };
        let all = b.value(Op::Lanes(Lanes::Ballot), &[condition, part], Type::I32);
        let shifted = b.binary(Binary::LShr, all, first);
        b.binary_with(Binary::And, shifted, low_bits(self.size))
    }

    fn ballot_in_memory(&self, b: &mut Builder, condition: Value) -> Value {
        let access = word(self.ballots, 0);
        let index = ask(b, Query::LocalIndex);
        let sub_group = b.binary_with(Binary::UDiv, index, self.size);
        let lane = b.binary_with(Binary::URem, index, self.size);
        let is_first = b.compare(Compare::Eq, lane, Value::u32(0));
        let bit = b.binary(Binary::Shl, Value::u32(1), lane);
        b.effect(STEP, &[]);
        b.effect(Op::Store(access), &[sub_group, is_first, Value::u32(0)]);
        b.effect(STEP, &[]);
        b.emit(Op::Atomic(Atomic::Or, access), &[sub_group, condition, bit], &[Type::I32]);
        b.effect(STEP, &[]);
        b.load(access, sub_group, Type::I32, 1)[0]
    }
}
