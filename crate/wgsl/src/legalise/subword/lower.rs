//! Writes a run as accesses to words.
//!
//! A *chunk* is four bytes of the run, counted from its origin. Each member is at a known place in the chunks.
//! Only the shift between chunks and words can depend on the address.

use super::super::memory::store_bits_atomically;
use super::WORD;
use super::quads::{self, Piece};
use super::runs::Run;
use webcl_ir::{Access, Addressing, Binary, Builder, Compare, Inst, Module, Op, Type, Unary, Value, Values};
use webcl_passes::guards;

const ZERO: Value = Value::Const(Type::I32, 0);
const ONES: Value = Value::Const(Type::I32, u32::MAX as u64);

/// A lowering is given the members of one run, in order.
pub struct Lowering<'a> {
    run: &'a Run,
    has_one_guard: bool,
    /// This is present if the run is stored by quads.
    sub_group_size: Option<u32>,
    /// These are the chunks that were loaded, or the bits to be stored so far.
    chunks: Vec<Value>,
    /// Each byte is stored if its condition holds, besides a guard that all members share.
    conditions: Vec<Value>,
}

/// A place says where a run is in memory.
struct Place {
    access: Access,
    /// This is the origin's address. It may be slightly negative, if the lowest member's guard fails.
    origin: Value,
    /// The origin is this many bits into the word with the index `first`.
    shift: Value,
    first: Value,
}

impl<'a> Lowering<'a> {
    pub fn new(run: &'a Run, sub_group_size: Option<u32>) -> Lowering<'a> {
        let chunks = run.span().div_ceil(WORD);
        Lowering {
            run,
            has_one_guard: run.has_one_guard(),
            sub_group_size,
            chunks: vec![ZERO; chunks as usize],
            conditions: vec![Value::FALSE; (chunks * WORD) as usize],
        }
    }

    /// Finds the place from the address of the member `at`.
    fn place(&self, b: &mut Builder, at: usize, inst: &Inst, index: Value) -> Place {
        let Some(access @ Access { addressing: Addressing::Element { object, stride, offset }, .. }) =
            inst.op.access()
        else {
            unreachable!("pointers are resolved");
        };
        let scaled = b.binary_with(Binary::Mul, index, stride);
        let origin =
            b.binary_with(Binary::Add, scaled, offset.wrapping_sub(self.run.members[at].bytes.start as u32));
        let excess = b.binary_with(Binary::And, origin, WORD - self.run.alignment);
        let addressing = Addressing::Element { object, stride: WORD, offset: 0 };
        Place {
            access: Access { addressing, guarded: access.guarded, ..Access::PLAIN },
            origin,
            shift: if self.run.alignment == WORD { ZERO } else { b.binary_with(Binary::Shl, excess, 3u32) },
            first: b.binary_with(Binary::AShr, origin, WORD.ilog2()),
        }
    }

    /// Returns the results of the member `at`. The first member loads all the words.
    pub fn load(
        &mut self,
        b: &mut Builder,
        module: &Module,
        at: usize,
        inst: &Inst,
        args: &[Value],
    ) -> Values {
        if at == 0 {
            let place = self.place(b, at, inst, args[0]);
            let words = self.load_words(b, module, &place, args[1]);
            for (number, chunk) in self.chunks.iter_mut().enumerate() {
                let next = words.get(number + 1).copied().unwrap_or(ZERO);
                *chunk = shift_down(b, words[number], next, place.shift);
            }
        }
        let needs_zero = !self.has_one_guard && inst.op.access().is_some_and(|access| !access.speculable);
        let (ty, _) = b.function.components(inst);
        let component = |byte: i32| {
            let mut bits = self.chunks[byte as usize / WORD as usize];
            if needs_zero {
                bits = b.select(args[1], bits, ZERO);
            }
            let shifted = b.binary_with(Binary::LShr, bits, byte as u32 % WORD * 8);
            let own = b.resize(shifted, Type::int_of_bytes(ty.bytes()), false);
            b.bitcast(own, ty)
        };
        self.run.members[at].bytes.clone().step_by(ty.bytes() as usize).map(component).collect()
    }

    /// A guard that all members share covers every word, as long as the last is that of the last byte.
    /// Otherwise each word is checked against the object's size.
    fn load_words(&self, b: &mut Builder, module: &Module, place: &Place, shared_guard: Value) -> Vec<Value> {
        let word = |number: u32| {
            let index = if number < self.run.span().div_ceil(WORD) {
                b.binary_with(Binary::Add, place.first, number)
            } else {
                let last_byte = b.binary_with(Binary::Add, place.origin, self.run.span() - 1);
                b.binary_with(Binary::AShr, last_byte, WORD.ilog2())
            };
            let guard = if self.has_one_guard {
                shared_guard
            } else {
                let size = guards::size(b, &module.objects[self.run.object]);
                let padded = b.binary_with(Binary::Add, size, WORD - 1);
                let count = b.binary_with(Binary::UDiv, padded, WORD);
                b.compare(Compare::ULt, index, count)
            };
            b.value(Op::Load(place.access), &[index, guard], Type::I32)
        };
        (0..self.run.words()).map(word).collect()
    }

    /// Takes the values of the member `at`. The last member stores all the words.
    pub fn store(&mut self, b: &mut Builder, at: usize, inst: &Inst, args: &[Value]) {
        let (shared_guard, own_guard) =
            if self.has_one_guard { (args[1], Value::TRUE) } else { (Value::TRUE, args[1]) };
        let size = b.type_of(args[2]).bytes() as usize;
        for (byte, &value) in self.run.members[at].bytes.clone().step_by(size).zip(&args[2..]) {
            self.put(b, byte as usize, value, own_guard);
        }
        if at + 1 < self.run.members.len() {
            return;
        }
        let place = self.place(b, at, inst, args[0]);
        if let Some(size) = self.sub_group_size {
            let length = self.run.span();
            let guard = self.all_hold(b, length as usize, shared_guard);
            let piece = Piece { origin: place.origin, guard, bits: self.chunks[0], length };
            let is_stored = quads::store(b, place.access, piece, size);
            let is_left = b.unary(Unary::Not, is_stored);
            return b.when(is_left, |b| self.store_parts(b, &place, shared_guard));
        }
        if !self.run.fills_words() {
            return self.store_parts(b, &place, shared_guard);
        }
        let is_aligned = b.compare(Compare::Eq, place.shift, ZERO);
        let is_whole = self.all_hold(b, self.conditions.len(), is_aligned);
        let label = b.function.label();
        let whole = b.block(label, |b| {
            for (&chunk, number) in self.chunks.iter().zip(0u32..) {
                let index = b.binary_with(Binary::Add, place.first, number);
                b.effect(Op::Store(place.access), &[index, shared_guard, chunk]);
            }
            Values::new()
        });
        let parts = b.block(label, |b| {
            self.store_parts(b, &place, shared_guard);
            Values::new()
        });
        b.construct(Op::If(label), &[is_whole], vec![whole, parts], &[]);
    }

    /// Returns whether `other` holds, and the conditions of the first `length` bytes.
    fn all_hold(&self, b: &mut Builder, length: usize, other: Value) -> Value {
        self.conditions[..length].chunk_by(Value::eq).fold(other, |all, alike| b.and(all, alike[0]))
    }

    /// Puts one component into its chunk. It replaces an earlier one there only if its guard holds.
    fn put(&mut self, b: &mut Builder, byte: usize, value: Value, guard: Value) {
        let ty = Type::int_of_bytes(b.type_of(value).bytes());
        let shift = byte as u32 % WORD * 8;
        let bits = b.bitcast(value, ty);
        let wide = b.resize(bits, Type::I32, false);
        let placed = b.binary_with(Binary::Shl, wide, shift);
        let conditions = &mut self.conditions[byte..][..ty.bytes() as usize];
        let chunk = &mut self.chunks[byte / WORD as usize];
        *chunk = if conditions.iter().all(|&condition| condition == Value::FALSE) {
            b.binary(Binary::Or, *chunk, placed)
        } else {
            let others = b.binary_with(Binary::And, *chunk, !(ty.mask() << shift));
            let replaced = b.binary(Binary::Or, others, placed);
            b.select(guard, replaced, *chunk)
        };
        conditions.iter_mut().for_each(|condition| *condition = b.or(*condition, guard));
    }

    /// Stores the run at any alignment and under any conditions. It touches a word only for a byte whose
    /// guard holds.
    fn store_parts(&self, b: &mut Builder, place: &Place, shared_guard: Value) {
        let mut earlier = (ZERO, ZERO);
        for number in 0..self.run.words() as usize {
            let chunk = self.chunks.get(number).copied().unwrap_or(ZERO);
            let mut mask = ZERO;
            for (&condition, byte) in self.conditions.iter().skip(number * WORD as usize).zip(0..WORD) {
                let own = b.select(condition, Value::u32(0xff << (8 * byte)), ZERO);
                mask = b.binary(Binary::Or, mask, own);
            }
            let bits = shift_up(b, chunk, earlier.0, place.shift);
            let covered = match (mask, earlier.1) {
                (ONES, ONES) => ONES,
                _ => shift_up(b, mask, earlier.1, place.shift),
            };
            earlier = (chunk, mask);

            let [is_touched, is_whole] = self.coverage(b, place, number, covered);
            let index = b.binary_with(Binary::Add, place.first, number as u32);
            let guard = b.and(shared_guard, is_whole);
            b.effect(Op::Store(place.access), &[index, guard, bits]);

            let is_not_whole = b.unary(Unary::Not, is_whole);
            let is_part = b.and(is_touched, is_not_whole);
            let guard = b.and(shared_guard, is_part);
            // With an `if` for each atomic, and a test of a mask made of choices, NVIDIA's driver (580) has lost one.
            b.when(guard, |b| {
                let own = b.binary(Binary::And, bits, covered);
                store_bits_atomically(b, place.access, [index, Value::TRUE], own, covered);
            });
        }
    }

    /// Returns whether any and whether all of a word's bytes are stored, given the mask of those that are.
    fn coverage(&self, b: &mut Builder, place: &Place, word: usize, covered: Value) -> [Value; 2] {
        let own = self.conditions.chunks(WORD as usize).nth(word).unwrap_or_default();
        if place.shift == ZERO {
            let any = own.iter().fold(Value::FALSE, |any, &condition| b.or(any, condition));
            return [any, own.iter().fold(Value::TRUE, |all, &condition| b.and(all, condition))];
        }
        let is_sure = own.first() == Some(&Value::TRUE);
        let any = if is_sure { Value::TRUE } else { b.compare(Compare::Ne, covered, ZERO) };
        [any, if self.run.span() < WORD { Value::FALSE } else { b.compare(Compare::Eq, covered, ONES) }]
    }
}

/// Shifts `value` right by `count` bits, and fills the gap from `next`. A product can move a word out wholly, which a
/// shift cannot.
fn shift_down(b: &mut Builder, value: Value, next: Value, count: Value) -> Value {
    let moved = b.binary(Binary::LShr, value, count);
    let rest = b.binary_with(Binary::Xor, count, 31u32);
    let raise = b.binary(Binary::Shl, Value::u32(2), rest);
    let filling = b.binary(Binary::Mul, next, raise);
    b.binary(Binary::Add, filling, moved)
}

/// Shifts `value` left by `count` bits, and fills the gap from `previous`, in two steps for the same reason.
fn shift_up(b: &mut Builder, value: Value, previous: Value, count: Value) -> Value {
    let moved = b.binary(Binary::Shl, value, count);
    let first_step = b.binary_with(Binary::LShr, previous, 1u32);
    let rest = b.binary_with(Binary::Xor, count, 31u32);
    let filling = b.binary(Binary::LShr, first_step, rest);
    b.binary(Binary::Or, moved, filling)
}
