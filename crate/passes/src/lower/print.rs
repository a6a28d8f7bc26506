//! Turns `printf` into stores. A call reserves its record with one atomic addition to the buffer's
//! first word, and fills it in if it fits. The host does the formatting.

use crate::rewrite::{one, rewrite};
use webcl_ir::{
    Access, Atomic, Binary, Builder, Compare, Function, Input, Module, Object, Op, Shape, Space, Storage,
    Type, Value,
};

/// The count of words asked for stops here, so that it can never wrap round to where there is room.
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
    let count = |b: &mut Builder, op, value| {
        b.value(Op::Atomic(op, Access::PLAIN), &[output, Value::TRUE, Value::u32(value)], Type::I32)
    };
    rewrite(entry, |b, inst, args| {
        let Op::Print(format) = inst.op else { return None };
        let mut record = vec![Value::u32(format + 1)];
        args.iter().for_each(|&arg| push_words(b, arg, &mut record));
        let start = count(b, Atomic::Add, record.len() as u32);
        let end = b.binary_with(Binary::Add, start, record.len() as u32);
        let bytes = b.value(Op::Input(Input::PrintSize), &[], Type::I32);
        let room = b.binary_with(Binary::LShr, bytes, 2u32);
        let [fits, full] =
            [(Compare::ULt, end, room), (Compare::ULe, room, end)].map(|(op, x, y)| b.compare(op, x, y));
        b.when(fits, |b| {
            let before = b.ptr_add(output, start, 4);
            let first = b.ptr_add(before, Value::u32(1), 4);
            b.store(Access::PLAIN, first, &record);
        });
        b.when(full, |b| _ = count(b, Atomic::UMin, MAX_COUNT));
        one(b.select(fits, Value::i32(0), Value::i32(-1)))
    });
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
