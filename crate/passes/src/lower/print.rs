//! Turns `printf` into stores. A call reserves its record with one atomic addition to the buffer's
//! first word, and fills it in if it fits. The host does the formatting.

use crate::rewrite::{one, rewrite};
use webcl_ir::{
    Access, Atomic, Binary, Builder, Compare, Format, FormatArgument, Function, Input, Module, Object, Op,
    Shape, Space, Storage, Type, Value,
};

/// The count of reserved words stops here, so that it can never wrap round to where there is room.
const MAX_COUNT: u32 = 1 << 29;

pub fn lower(module: &mut Module, entry: &mut Function) {
    if !entry.body.any(&mut |inst| matches!(inst.op, Op::Print(_))) {
        return;
    }
    let output = module.objects.push(Object {
        name: "printf_output".into(),
        span: entry.span,
        space: Space::Global,
        size: 0,
        shape: Shape::Scalar { signed: false },
        storage: Storage::Print,
    });
    let output = module.address(output);
    let formats = &module.formats;
    let count = |b: &mut Builder, op, value| {
        b.value(Op::Atomic(op, Access::PLAIN), &[output, Value::TRUE, value], Type::I32)
    };
    rewrite(entry, |b, inst, args| {
        let Op::Print(format) = inst.op else { return None };
        let parts = split_record(b, format, &formats[format as usize], args);
        let size = parts.iter().fold(Value::u32(0), |size, part| b.binary(Binary::Add, size, part.size()));
        let start = count(b, Atomic::Add, size);
        let end = b.binary(Binary::Add, start, size);
        let bytes = b.value(Op::Input(Input::PrintSize), &[], Type::I32);
        let room = b.binary_with(Binary::LShr, bytes, 2u32);
        let fits = b.compare(Compare::ULt, end, room);
        let full = b.compare(Compare::ULe, room, end);
        b.when(fits, |b| {
            let before = b.ptr_add(output, start, 4);
            let mut next = b.ptr_add(before, Value::u32(1), 4);
            for (position, part) in parts.iter().enumerate() {
                if position > 0 {
                    next = b.ptr_add(next, parts[position - 1].size(), 4);
                }
                part.store(b, next);
            }
        });
        b.when(full, |b| {
            count(b, Atomic::UMin, Value::u32(MAX_COUNT));
        });
        one(b.select(fits, Value::i32(0), Value::i32(-1)))
    });
}

/// A record is a list of these, one after the other.
enum Part {
    Words(Vec<Value>),
    /// The characters at `pointer` fill this many words. What follows the string in its last word is ignored.
    Characters {
        pointer: Value,
        words: Value,
    },
}

impl Part {
    /// Returns the size in words.
    fn size(&self) -> Value {
        match self {
            Part::Words(words) => Value::u32(words.len() as u32),
            Part::Characters { words, .. } => *words,
        }
    }

    fn store(&self, b: &mut Builder, address: Value) {
        match *self {
            Part::Words(ref words) if words.is_empty() => {}
            Part::Words(ref words) => b.store(Access::PLAIN, address, words),
            Part::Characters { pointer, words } => b.repeat(words, |b, index| {
                let first = b.ptr_add(pointer, index, 4);
                let word = (0..4u32).fold(Value::u32(0), |word, byte| {
                    let from = b.ptr_add(first, Value::u32(byte), 1);
                    let character = b.load(Access::PLAIN, from, Type::I8, 1)[0];
                    let widened = b.resize(character, Type::I32, false);
                    let shifted = b.binary_with(Binary::Shl, widened, 8 * byte);
                    b.binary(Binary::Or, word, shifted)
                });
                let to = b.ptr_add(address, index, 4);
                b.store(Access::PLAIN, to, &[word]);
            }),
        }
    }
}

fn split_record(b: &mut Builder, index: u32, format: &Format, mut operands: &[Value]) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut words = vec![Value::u32(index + 1)];
    for argument in &format.args {
        match (argument, operands) {
            (FormatArgument::String, &[pointer, length, ref rest @ ..]) => {
                words.push(length);
                parts.push(Part::Words(std::mem::take(&mut words)));
                let rounded = b.binary_with(Binary::Add, length, 3u32);
                parts.push(Part::Characters { pointer, words: b.binary_with(Binary::LShr, rounded, 2u32) });
                operands = rest;
            }
            (FormatArgument::Number(number), _) => {
                let (components, rest) = operands.split_at(number.components as usize);
                components.iter().for_each(|&component| push_words(b, component, &mut words));
                operands = rest;
            }
            _ => {}
        }
    }
    parts.push(Part::Words(words));
    parts
}

fn push_words(b: &mut Builder, value: Value, words: &mut Vec<Value>) {
    let bytes = b.type_of(value).bytes();
    let bits = b.bitcast(value, Type::int_of_bytes(bytes));
    words.push(b.resize(bits, Type::I32, false));
    if bytes == 8 {
        let high = b.binary_with(Binary::LShr, bits, 32u32);
        words.push(b.resize(high, Type::I32, false));
    }
}
