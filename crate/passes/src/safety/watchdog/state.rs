//! Saves a work-item's values in the *state buffer*, and restores them.
//!
//! The buffer is all zeros until a dispatch is suspended. Its first word then holds that dispatch's serial, which
//! closes the gate to later ones. After the header, each *slot* holds one word for each work-item of the
//! dispatch, so that neighbouring work-items access neighbouring words.

use crate::analysis::usage;
use crate::lower::launch::input;
use rustc_hash::FxHashMap;
use webcl_ir::{
    Access, Addressing, Binary, Block, Builder, Compare, Function, Input, Inst, Meter, Module, Object,
    ObjectId, Op, Query, Reg, Shape, Space, Span, Storage, Type, Unroll, Value, Values,
};

pub const HEADER_WORDS: u32 = 4;
/// This slot holds the work-item's point, or zero if it is not suspended.
pub const ITEM_POINT: u32 = 0;
/// This slot holds the group's point, in a kernel that has a group level.
pub const GROUP_POINT: u32 = 1;

/// A variable's memory is copied in elements of `words` words, from or to the slots that start at `slot`.
struct Variable {
    object: ObjectId,
    elements: u32,
    words: u32,
    slot: u32,
    /// A private variable has one owner. The group's work-items share out the elements of a local one.
    owners: u32,
}

impl Variable {
    fn rounds(&self) -> u32 {
        self.elements.div_ceil(self.owners)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Save,
    Restore,
}

pub struct State {
    object: ObjectId,
    /// A group has this many work-items.
    items: u32,
    variables: Vec<Variable>,
    slots: FxHashMap<Reg, u32>,
    slot_count: u32,
}

impl State {
    pub fn new(module: &mut Module, entry: &Function, items: u32, point_slots: u32) -> State {
        let object = own_object(module, "suspended", Storage::Suspended);
        let mut state = State {
            object,
            items,
            variables: Vec::new(),
            slots: FxHashMap::default(),
            slot_count: point_slots,
        };
        for id in usage::objects(entry) {
            let object = &mut module.objects[id];
            if object.storage != Storage::Variable || object.space == Space::Constant {
                continue;
            }
            // The guards already hold the true size. Wide elements let the variable remain an array of vectors.
            object.size = object.size.next_multiple_of(4);
            let words = 1 << (object.size / 4).trailing_zeros().min(2);
            let owners = if object.space == Space::Local { items } else { 1 };
            let variable = Variable {
                object: id,
                elements: object.size / (4 * words),
                words,
                slot: state.slot_count,
                owners,
            };
            state.slot_count = state.slot_count.saturating_add(variable.rounds() * words);
            state.variables.push(variable);
        }
        state
    }

    pub fn group_words(&self) -> u32 {
        self.slot_count.saturating_mul(self.items)
    }

    /// Returns the first slot of a register. Slots are given out in the order of the first call for each.
    pub fn reserve(&mut self, reg: Reg, ty: Type) -> u32 {
        *self.slots.entry(reg).or_insert_with(|| {
            let slot = self.slot_count;
            self.slot_count = slot.saturating_add(ty.bytes().div_ceil(4));
            slot
        })
    }

    pub fn slot_of(&self, reg: Reg) -> Option<u32> {
        self.slots.get(&reg).copied()
    }

    /// Returns whether an earlier dispatch has been suspended.
    pub fn is_gate_closed(&self, b: &mut Builder, can_suspend: bool) -> Value {
        let closer = b.load(word_access(self.object, 1), Value::u32(0), Type::I32, 1)[0];
        let is_closed = b.compare(Compare::Ne, closer, Value::u32(0));
        if !can_suspend {
            return is_closed;
        }
        let serial = input(b, Input::Meter(Meter::Serial));
        let is_another = b.compare(Compare::Ne, closer, serial);
        b.and(is_closed, is_another)
    }

    pub fn close_gate(&self, b: &mut Builder) {
        let serial = input(b, Input::Meter(Meter::Serial));
        b.store(word_access(self.object, 1), Value::u32(0), &[serial]);
    }

    pub fn save(&self, b: &mut Builder, slot: u32, value: Value) {
        for (word, slot) in to_words(b, value).into_iter().zip(slot..) {
            self.store(b, Value::u32(slot), word);
        }
    }

    /// Restores the value in each slot. A uniform value is restored in a way that shows it to be uniform.
    pub fn restore(&self, b: &mut Builder, wanted: &[Saved]) -> Values {
        let mut words: Vec<Values> = Vec::new();
        for saved in wanted {
            let slots = saved.slot..saved.slot + saved.ty.bytes().div_ceil(4);
            words.push(slots.map(|slot| self.load(b, Value::u32(slot))).collect());
        }
        let uniform = words.iter_mut().zip(wanted).filter(|(_, saved)| saved.is_uniform);
        make_uniform(b, uniform.flat_map(|(words, _)| words).collect());
        words.iter().zip(wanted).map(|(words, saved)| from_words(b, words, saved.ty)).collect()
    }

    /// Copies the private and local variables that are in memory. The caller orders local memory.
    pub fn copy_variables(&self, b: &mut Builder, direction: Direction) {
        let span = std::mem::take(&mut b.span);
        for variable in &self.variables {
            b.repeat(Value::u32(variable.rounds()), |b, round| {
                self.copy_element(b, variable, round, direction)
            });
        }
        b.span = span;
    }

    fn copy_element(&self, b: &mut Builder, variable: &Variable, round: Value, direction: Direction) {
        let mut index = b.binary_with(Binary::Mul, round, variable.owners);
        if variable.owners > 1 {
            let item = b.value(Op::Query(Query::LocalIndex), &[], Type::I32);
            index = b.binary(Binary::Add, index, item);
        }
        let exists = b.compare(Compare::ULt, index, Value::u32(variable.elements));
        let access = word_access(variable.object, variable.words);
        let offset = b.binary_with(Binary::Mul, round, variable.words);
        let slots: Values = (0..variable.words)
            .map(|word| b.binary_with(Binary::Add, offset, variable.slot + word))
            .collect();
        if direction == Direction::Save {
            let words = b.emit(Op::Load(access), &[index, exists], &vec![Type::I32; slots.len()]);
            slots.iter().zip(words).for_each(|(&slot, word)| self.store(b, slot, word));
        } else {
            let mut operands = vec![index, exists];
            operands.extend(slots.iter().map(|&slot| self.load(b, slot)));
            b.effect(Op::Store(access), &operands);
        }
    }

    fn load(&self, b: &mut Builder, slot: Value) -> Value {
        let index = self.index(b, slot);
        b.load(word_access(self.object, 1), index, Type::I32, 1)[0]
    }

    fn store(&self, b: &mut Builder, slot: Value, word: Value) {
        let index = self.index(b, slot);
        b.store(word_access(self.object, 1), index, &[word]);
    }

    /// The host makes the buffer large enough for every slot of every work-item.
    fn index(&self, b: &mut Builder, slot: Value) -> Value {
        let groups = group_count(b);
        let group = group_index(b);
        let item = b.value(Op::Query(Query::LocalIndex), &[], Type::I32);
        let slot_words = b.binary_with(Binary::Mul, groups, self.items);
        let group_start = b.binary_with(Binary::Mul, group, self.items);
        let within_slot = b.binary(Binary::Add, group_start, item);
        let first = b.binary_with(Binary::Add, within_slot, HEADER_WORDS);
        let slot_start = b.binary(Binary::Mul, slot_words, slot);
        b.binary(Binary::Add, first, slot_start)
    }
}

/// This names a value to restore.
#[derive(Clone, Copy)]
pub struct Saved {
    pub slot: u32,
    pub ty: Type,
    /// The value is the same for the whole group, which is restoring it together.
    pub is_uniform: bool,
}

/// A value that is loaded from writable memory never counts as uniform in WGSL, but a vote does. So each
/// word is put together again from one vote for each of its bits.
fn make_uniform(b: &mut Builder, words: Vec<&mut Value>) {
    if words.is_empty() {
        return;
    }
    let label = b.function.label();
    let params: Vec<Reg> = (0..=words.len()).map(|_| b.function.reg(Type::I32)).collect();
    let mut first = vec![Value::u32(0); params.len()];
    first[0] = Value::u32(1);
    let bit = params[0].into();
    let gathered: Values = params[1..].iter().map(|&reg| reg.into()).collect();
    b.open();
    let is_done = b.compare(Compare::Eq, bit, Value::u32(0));
    b.when(is_done, |b| b.jump(Op::Break(label), &gathered));
    let mut next = vec![b.binary_with(Binary::Shl, bit, 1u32)];
    for (word, &so_far) in words.iter().zip(&gathered) {
        let own = b.binary(Binary::And, **word, bit);
        let is_set = b.compare(Compare::Ne, own, Value::u32(0));
        let is_set = b.value(Op::Vote, &[is_set], Type::Bool);
        let added = b.select(is_set, bit, Value::u32(0));
        next.push(b.binary(Binary::Or, so_far, added));
    }
    b.jump(Op::Continue(label), &next);
    let body = Block { params, ..b.close() };
    let results =
        b.construct(Op::Loop(label, Unroll::Never), &first, vec![body], &vec![Type::I32; words.len()]);
    words.into_iter().zip(results).for_each(|(word, result)| *word = result);
}

fn to_words(b: &mut Builder, value: Value) -> Values {
    let ty = b.type_of(value);
    let bits = if ty.is_float() { b.bitcast(value, Type::int_of_bytes(ty.bytes())) } else { value };
    let mut words = Values::from_elem(b.resize(bits, Type::I32, false), 1);
    if ty.bytes() == 8 {
        let high = b.binary_with(Binary::LShr, bits, 32u32);
        words.push(b.resize(high, Type::I32, false));
    }
    words
}

fn from_words(b: &mut Builder, words: &[Value], ty: Type) -> Value {
    if ty == Type::Bool {
        return b.compare(Compare::Ne, words[0], Value::u32(0));
    }
    let mut bits = b.resize(words[0], Type::int_of_bytes(ty.bytes()), false);
    if let Some(&high) = words.get(1) {
        let wide = b.resize(high, Type::I64, false);
        let raised = b.binary_with(Binary::Shl, wide, 32u32);
        bits = b.binary(Binary::Or, bits, raised);
    }
    b.bitcast(bits, ty)
}

/// Returns the number of groups in the dispatch.
pub fn group_count(b: &mut Builder) -> Value {
    (0..3).fold(Value::u32(1), |product, dimension| {
        let count = b.value(Op::Query(Query::GroupCount(dimension)), &[], Type::I32);
        b.binary(Binary::Mul, product, count)
    })
}

/// Returns the group's index in its dispatch, counted along x first.
pub fn group_index(b: &mut Builder) -> Value {
    (0..3).rev().fold(Value::u32(0), |outer, dimension| {
        let count = b.value(Op::Query(Query::GroupCount(dimension)), &[], Type::I32);
        let id = b.value(Op::Query(Query::GroupId(dimension)), &[], Type::I32);
        let start = b.binary(Binary::Mul, outer, count);
        b.binary(Binary::Add, start, id)
    })
}

/// Adds a buffer that the host supplies for the watchdog.
pub fn own_object(module: &mut Module, name: &str, storage: Storage) -> ObjectId {
    let span = module.kernels[0].span;
    let shape = Shape::Scalar { signed: false };
    module.objects.push(Object { name: name.into(), span, space: Space::Global, size: 16, shape, storage })
}

/// Returns an access to elements of so many words, which needs no further guard.
pub fn word_access(object: ObjectId, words: u32) -> Access {
    let addressing = Addressing::Element { object, stride: 4 * words, offset: 0 };
    Access { addressing, guarded: true, ..Access::PLAIN }
}

/// Returns whether an access only saves or restores a variable. Such an access has no place in the source.
pub fn is_own_access(inst: &Inst) -> bool {
    inst.span == Span::default()
}
