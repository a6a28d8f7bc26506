//! Turns accesses to bytes into accesses to the elements that `arrays` chose.
//!
//! Each component of an access is cut into pieces that lie within one word. A load fetches those words and
//! shifts its pieces out of them. A store gathers its pieces by word, and writes whole elements where
//! it can, whole words where it cannot, and otherwise changes only its own bits.
//! A word is one component of the array, so it has eight bytes in an array of 64-bit atomics.

use super::arrays::{Array, Arrays};
use rustc_hash::FxHashMap;
use webcl_ir::{
    Access, Addressing, Atomic, Binary, Block, Builder, Compare, Function, Input, Module, ObjectId, Op,
    Query, Space, Storage, Type, Unary, Unroll, Value, Values,
};
use webcl_passes::rewrite::{one, rewrite};
use webcl_passes::{Passed, Variant, View};

/// Local memory is cleared without a loop if that takes no more stores than this.
const UNROLLED_CLEARS: u32 = 32;

pub fn run(module: &Module, function: &mut Function, arrays: &Arrays, variant: &Variant, invocations: u32) {
    rewrite(function, |b, inst, args| {
        if let Op::Zero(id) = inst.op {
            let Some(array) = arrays.all.get(&id) else { return Some(Values::new()) };
            return (module.objects[id].space == Space::Local).then(|| {
                clear(b, id, array, array.length(&module.objects[id]), invocations);
                Values::new()
            });
        }
        let access = inst.op.access()?;
        let Addressing::Element { object, stride, offset } = access.addressing else { return None };
        let (array_id, start) = arrays.locations[&object];
        let array = &arrays.all[&array_id];
        let start = match module.objects[object].storage {
            Storage::Buffer { arg, .. } if has_offset(variant.args[arg as usize]) => {
                b.value(Op::Input(Input::Offset { arg }), &[], Type::I32)
            }
            _ => Value::u32(start),
        };
        let first = b.binary_with(Binary::UDiv, start, array.element_bytes());
        let elects_one = access.volatile && module.objects[object].space == Space::Local;
        let site = Site {
            array,
            array_id,
            access,
            first,
            index: args[0],
            stride,
            offset,
            guard: args[1],
            elects_one,
        };
        let (ty, components) = b.function.components(inst);
        match inst.op {
            Op::Load(_) => Some(site.load(b, ty, components)),
            Op::Atomic(op, _) => one(site.atomic(b, op, &args[2..])),
            _ => {
                site.store(b, ty, &args[2..]);
                Some(Values::new())
            }
        }
    });
}

fn has_offset(passed: Passed) -> bool {
    matches!(
        passed,
        Passed::Buffer(View { offset: true, .. }) | Passed::Image { view: View { offset: true, .. }, .. }
    )
}

/// Clears a local array, whose elements are shared out among the group's invocations.
fn clear(b: &mut Builder, object: ObjectId, array: &Array, length: u32, invocations: u32) {
    let access = Access {
        addressing: Addressing::Element { object, stride: array.element_bytes(), offset: 0 },
        ..Access::PLAIN
    };
    let invocation = b.value(Op::Query(Query::LocalIndex), &[], Type::I32);
    let round = |b: &mut Builder, round: Value| {
        let done = b.binary_with(Binary::Mul, round, invocations);
        let index = b.binary(Binary::Add, invocation, done);
        let mut args = vec![index, b.compare(Compare::ULt, index, Value::u32(length))];
        args.extend((0..array.components).map(|_| Value::zero(array.ty)));
        b.effect(Op::Store(access), &args);
    };
    match length.div_ceil(invocations) {
        rounds @ ..=UNROLLED_CLEARS => (0..rounds).for_each(|at| round(b, Value::u32(at))),
        rounds => b.repeat(Value::u32(rounds), round),
    }
}

/// A site is one access, together with the array that it goes to.
struct Site<'a> {
    array: &'a Array,
    array_id: ObjectId,
    access: Access,
    /// The object starts at this element of the array.
    first: Value,
    index: Value,
    stride: u32,
    offset: u32,
    guard: Value,
    /// Of different values that are stored at once, one must remain whole, as lockstep code expects.
    elects_one: bool,
}

/// A word is named by its element's index and its component in that element.
type Word = (Value, u32);

/// A piece is `bytes` bytes of a component, from its byte `from`. They lie `shift` bits into `word`.
struct Piece {
    component: usize,
    from: u32,
    bytes: u32,
    word: Word,
    shift: Value,
}

/// A store writes `bits` to those bits of a word that are set in `covered`.
struct WordStore {
    word: Word,
    bits: Value,
    covered: Value,
}

impl Site<'_> {
    /// Returns the integer type of a word.
    fn word(&self) -> Type {
        Type::int_of_bytes(self.array.ty.bytes())
    }

    fn pieces(&self, b: &mut Builder, ty: Type, components: u32) -> Vec<Piece> {
        let element = self.array.element_bytes();
        let size = self.word().bytes();
        let is_fixed = self.stride.is_multiple_of(element);
        let scaled = b.binary_with(
            Binary::Mul,
            self.index,
            if is_fixed { self.stride / element } else { self.stride },
        );
        let mut elements = FxHashMap::default();
        let mut pieces = Vec::new();
        let mut done = 0;
        while done < components * ty.bytes() {
            let byte = self.offset + done;
            let from = done % ty.bytes();
            let (room, word, shift) = if is_fixed {
                let index = *elements.entry(byte / element).or_insert_with(|| {
                    let start = b.binary(Binary::Add, scaled, self.first);
                    b.binary_with(Binary::Add, start, byte / element)
                });
                (size - byte % size, (index, byte % element / size), Value::u32(byte % size * 8))
            } else {
                // The element is a word, and only its address's low bits tell where in it the piece is.
                let address = b.binary_with(Binary::Add, scaled, byte);
                let word = b.binary_with(Binary::LShr, address, size.ilog2());
                let within = b.binary_with(Binary::And, address, size - 1);
                let index = b.binary(Binary::Add, word, self.first);
                let alignment = 1 << (self.stride | byte).trailing_zeros();
                (alignment, (index, 0), b.binary_with(Binary::Mul, within, 8u32))
            };
            let bytes = room.min(ty.bytes() - from);
            let shift = b.resize(shift, self.word(), false);
            pieces.push(Piece { component: (done / ty.bytes()) as usize, from, bytes, word, shift });
            done += bytes;
        }
        pieces
    }

    fn at(&self, component: u32) -> Access {
        let addressing = Addressing::Element {
            object: self.array_id,
            stride: self.array.element_bytes(),
            offset: 4 * component,
        };
        Access { addressing, packed: false, ..self.access }
    }

    fn load_element(&self, b: &mut Builder, index: Value) -> Values {
        b.emit(
            Op::Load(self.at(0)),
            &[index, self.guard],
            &vec![self.array.ty; self.array.components as usize],
        )
    }

    fn store_components(&self, b: &mut Builder, (index, component): Word, values: &[Value]) {
        b.effect(Op::Store(self.at(component)), &[&[index, self.guard], values].concat());
    }

    fn load(&self, b: &mut Builder, ty: Type, components: u32) -> Values {
        let int = Type::int_of_bytes(ty.bytes());
        let mut elements: FxHashMap<Value, Values> = FxHashMap::default();
        let mut values = Values::from_elem(Value::zero(int), components as usize);
        for Piece { component, from, bytes, word: (index, word_component), shift } in
            self.pieces(b, ty, components)
        {
            let word =
                elements.entry(index).or_insert_with(|| self.load_element(b, index))[word_component as usize];
            let bits = b.bitcast(word, self.word());
            let shifted = b.binary(Binary::LShr, bits, shift);
            let own = b.binary_with(Binary::And, shifted, mask(bytes));
            let sized = b.resize(own, int, false);
            let placed = b.binary_with(Binary::Shl, sized, from * 8);
            values[component] = b.binary(Binary::Or, values[component], placed);
        }
        values.iter().map(|&bits| b.bitcast(bits, ty)).collect()
    }

    fn store(&self, b: &mut Builder, ty: Type, values: &[Value]) {
        let mut words: Vec<WordStore> = Vec::new();
        for Piece { component, from, bytes, word, shift } in self.pieces(b, ty, values.len() as u32) {
            let bits = b.bitcast(values[component], Type::int_of_bytes(ty.bytes()));
            let shifted = b.binary_with(Binary::LShr, bits, from * 8);
            let sized = b.resize(shifted, self.word(), false);
            let own = b.binary_with(Binary::And, sized, mask(bytes));
            let placed = b.binary(Binary::Shl, own, shift);
            let covered = b.binary(Binary::Shl, Value::of(self.word(), mask(bytes)), shift);
            match words.last_mut() {
                Some(last) if last.word == word => {
                    last.bits = b.binary(Binary::Or, last.bits, placed);
                    last.covered = b.binary(Binary::Or, last.covered, covered);
                }
                _ => words.push(WordStore { word, bits: placed, covered }),
            }
        }
        let whole = Value::of(self.word(), u64::MAX);
        for element in words.chunk_by(|x, y| x.word.0 == y.word.0) {
            if element.len() == self.array.components as usize
                && element.iter().all(|store| store.covered == whole)
            {
                let components: Values =
                    element.iter().map(|store| b.bitcast(store.bits, self.array.ty)).collect();
                self.store_components(b, element[0].word, &components);
                continue;
            }
            for &WordStore { word, bits, covered } in element {
                if covered == whole {
                    let value = b.bitcast(bits, self.array.ty);
                    self.store_components(b, word, &[value]);
                } else {
                    self.store_bits(b, word, bits, covered);
                }
            }
        }
    }

    fn store_bits(&self, b: &mut Builder, word: Word, bits: Value, covered: Value) {
        let others = b.unary(Unary::Not, covered);
        if self.array.atomic && self.elects_one {
            self.replace(b, word.0, |b, old| {
                let kept = b.binary(Binary::And, old, others);
                b.binary(Binary::Or, kept, bits)
            });
        } else if self.array.atomic {
            store_bits_atomically(b, self.at(0), [word.0, self.guard], bits, covered);
        } else {
            let old = self.load_element(b, word.0)[word.1 as usize];
            let kept = b.binary(Binary::And, old, others);
            let new = b.binary(Binary::Or, kept, bits);
            self.store_components(b, word, &[new]);
        }
    }

    fn update(&self, b: &mut Builder, op: Atomic, index: Value, operands: &[Value]) -> Value {
        b.value(Op::Atomic(op, self.at(0)), &[&[index, self.guard], operands].concat(), self.array.ty)
    }

    fn atomic(&self, b: &mut Builder, op: Atomic, operands: &[Value]) -> Value {
        let ty = b.type_of(operands[0]);
        let word = self.word();
        let Piece { word: (index, _), shift, .. } = self.pieces(b, ty, 1)[0];
        let has_other_sign = matches!(op, Atomic::SMin | Atomic::SMax) && !self.array.signed;
        if ty == self.array.ty && !has_other_sign {
            return self.update(b, op, index, operands);
        }
        // WGSL gives an array only one kind of atomic, and this is another.
        let own_part = |b: &mut Builder, whole: Value| {
            let shifted = b.binary(Binary::LShr, whole, shift);
            b.resize(shifted, ty, false)
        };
        let before = self.replace(b, index, |b, whole| {
            let old = own_part(b, whole);
            let wanted = b.atomic_outcome(op, old, operands);
            if ty == word {
                return wanted;
            }
            let flipped = b.binary(Binary::Xor, old, wanted);
            let flipped = b.resize(flipped, word, false);
            let placed = b.binary(Binary::Shl, flipped, shift);
            b.binary(Binary::Xor, whole, placed)
        });
        own_part(b, before)
    }

    /// Atomically replaces a word with what `change` makes of it, and returns the old word.
    fn replace(
        &self,
        b: &mut Builder,
        index: Value,
        change: impl FnOnce(&mut Builder, Value) -> Value,
    ) -> Value {
        let label = b.function.label();
        let whole = b.function.reg(self.word());
        let guess = self.load_element(b, index);
        b.open();
        let wanted = change(b, whole.into());
        let seen = self.update(b, Atomic::CompareExchange, index, &[whole.into(), wanted]);
        let stored = b.compare(Compare::Eq, seen, whole.into());
        b.when(stored, |b| b.jump(Op::Break(label), &[seen]));
        b.jump(Op::Continue(label), &[seen]);
        let body = Block { params: vec![whole], ..b.close() };
        b.construct(Op::Loop(label, Unroll::Never), &guess, vec![body], &[self.word()])[0]
    }
}

/// Stores `bits` to the `covered` bits of a word. Clearing only those that are to be zero means that work-items
/// which store the same value never disturb each other, nor anyone reading. A load and an exclusive or would.
pub fn store_bits_atomically(
    b: &mut Builder,
    access: Access,
    [index, guard]: [Value; 2],
    bits: Value,
    covered: Value,
) {
    let others = b.unary(Unary::Not, covered);
    let kept = b.binary(Binary::Or, others, bits);
    for (op, operand) in [(Atomic::And, kept), (Atomic::Or, bits)] {
        b.value(Op::Atomic(op, access), &[index, guard, operand], b.type_of(bits));
    }
}

fn mask(bytes: u32) -> u64 {
    u64::MAX >> (64 - 8 * bytes)
}
