//! Cuts one kernel out of a program, and gives it an entry point with no parameters: buffers become
//! objects, and values are read from the launch's inputs.

use crate::analysis::usage::{self, callees_first};
use crate::rewrite::{name, reopen};
use crate::{Passed, Variant};
use rustc_hash::{FxHashMap, FxHashSet};
use webcl_ir::{
    Access, Argument, ArgumentKind, Binary, Builder, Convert, Diagnostic, FuncId, Function, Input, Kernel,
    Module, Number, Object, Op, Shape, Space, Storage, Type, Value,
};

/// Returns a module whose only kernel runs `kernel`.
pub fn extract(program: &Module, kernel: &Kernel, variant: &Variant) -> Result<Module, Diagnostic> {
    let mismatch =
        || Diagnostic::error("bad-variant", kernel.span, "the launch does not fit this kernel's arguments");
    if variant.args.len() < kernel.args.len() || variant.local_size.contains(&0) {
        return Err(mismatch());
    }
    let mut module = Module {
        objects: program.objects.clone(),
        formats: program.formats.clone(),
        relaxed_math: program.relaxed_math,
        no_contraction: program.no_contraction,
        double_as_float: program.double_as_float,
        ..Module::default()
    };
    let body = copy_functions(program, kernel.function, &mut module);
    let mut b = Builder::new(Function::new(&kernel.name, kernel.span));
    let mut values: Vec<Vec<Value>> = Vec::new();
    for ((arg, &passed), index) in kernel.args.iter().zip(&variant.args).zip(0..) {
        b.span = arg.span;
        let value = match passed {
            Passed::Same { arg: earlier } => {
                values.get(earlier as usize).map(|value| in_space_of(arg, value))
            }
            _ => argument(&mut module, &mut b, arg, index, passed),
        };
        values.push(value.ok_or_else(mismatch)?);
    }
    b.span = kernel.span;
    b.effect(Op::Call(body), &values.concat());
    b.jump(Op::Return, &[]);
    let function = module.functions.push(b.finish());
    module.kernels.push(Kernel { function, ..kernel.clone() });
    Ok(module)
}

/// Copies `root` and all that it calls, callees first, and returns the copy of `root`.
pub fn copy_functions(from: &Module, root: FuncId, into: &mut Module) -> FuncId {
    let mut ids = FxHashMap::default();
    for id in callees_first(from, root) {
        ids.insert(id, into.functions.push(copy_function(&from.functions[id], &ids)));
    }
    ids[&root]
}

/// Returns a copy of a function, in which each callee is replaced as `ids` says.
pub fn copy_function(original: &Function, ids: &FxHashMap<FuncId, FuncId>) -> Function {
    let mut function = original.clone();
    function.body.walk_mut(&mut |inst| {
        if let Op::Call(callee) = &mut inst.op {
            *callee = ids[callee];
        }
    });
    function
}

fn space(arg: &Argument) -> Space {
    match arg.kind {
        ArgumentKind::Pointer { space, .. } => space,
        _ => Space::Global,
    }
}

/// Converts pointers to the address space of `arg`, since one buffer may be passed as both `global` and
/// `constant`.
fn in_space_of(arg: &Argument, values: &[Value]) -> Vec<Value> {
    let convert = |value: &Value| match *value {
        Value::Address { object, offset, .. } => Value::Address { object, space: space(arg), offset },
        _ => Value::zero(Type::Ptr(space(arg))),
    };
    values.iter().map(convert).collect()
}

fn argument(
    module: &mut Module,
    b: &mut Builder,
    arg: &Argument,
    index: u32,
    passed: Passed,
) -> Option<Vec<Value>> {
    let mut object = |space, size, shape, storage| {
        let name = arg.name.as_str().into();
        let id = module.objects.push(Object { name, span: arg.span, space, size, shape, storage });
        module.address(id)
    };
    let signed = matches!(arg.kind, ArgumentKind::Pointer { element: Some(Number { signed: true, .. }), .. });
    let elements = Shape::Scalar { signed };
    Some(match (&arg.kind, passed) {
        (&ArgumentKind::Value(number), Passed::Value) => components(b, &arg.name, index, number),
        (
            ArgumentKind::Value(Number { ty: Type::I32, components: 1, .. }) | ArgumentKind::Sampler,
            Passed::Known(bits),
        ) => {
            vec![Value::u32(bits)]
        }
        (ArgumentKind::Sampler, Passed::Value) => {
            components(b, &arg.name, index, Number { ty: Type::I32, signed: false, components: 1 })
        }
        (ArgumentKind::Record { size, shape }, Passed::Value) => {
            vec![object(Space::Private, *size, shape.clone(), Storage::Argument { arg: index })]
        }
        (ArgumentKind::Pointer { space: Space::Local, .. }, Passed::Local { bytes }) => {
            vec![object(Space::Local, bytes, elements, Storage::Variable)]
        }
        (ArgumentKind::Pointer { space: Space::Local, .. }, _) => return None,
        (ArgumentKind::Pointer { space, .. }, Passed::Null) => vec![Value::zero(Type::Ptr(*space))],
        (ArgumentKind::Pointer { .. }, Passed::Buffer(view))
        | (ArgumentKind::Image { .. }, Passed::Image { view, .. }) => {
            vec![object(space(arg), 0, elements, Storage::Buffer { arg: index, memory: view.memory })]
        }
        _ => return None,
    })
}

fn components(b: &mut Builder, arg_name: &str, arg: u32, number: Number) -> Vec<Value> {
    let Number { ty, signed, components } = number;
    let word = |b: &mut Builder, word, ty| b.value(Op::Input(Input::Word { arg, word, ty }), &[], ty);
    let component = |component| {
        let byte = component * ty.bytes();
        let value = match ty.bytes() {
            4 => word(b, component, ty),
            8 => {
                let [low, high] = [0, 1].map(|half| {
                    let half = word(b, byte / 4 + half, Type::I32);
                    b.convert(Convert::ZExt, half, Type::I64)
                });
                let high = b.binary_with(Binary::Shl, high, 32u32);
                let whole = b.binary(Binary::Or, low, high);
                b.bitcast(whole, ty)
            }
            bytes => {
                let whole = word(b, byte / 4, Type::I32);
                let shifted = b.binary_with(Binary::LShr, whole, byte % 4 * 8);
                let part = b.resize(shifted, Type::int_of_bytes(bytes), false);
                b.bitcast(part, ty)
            }
        };
        let suffix = Shape::Number(Number { ty, signed, components }).part(byte).0;
        name(&mut b.function, value, &format!("{arg_name}{suffix}"))
    };
    (0..components).map(component).collect()
}

/// Gives the kernel a private copy of each struct argument that it might change. The others are read
/// where the host put them.
pub fn copy_changed_records(module: &mut Module, function: &mut Function) {
    let records = usage::objects(function).into_iter();
    let records: Vec<_> =
        records.filter(|&id| matches!(module.objects[id].storage, Storage::Argument { .. })).collect();
    for id in records {
        let mut derived = FxHashSet::default();
        let changed = function.body.any(&mut |inst| {
            let points_in = |value: &Value| match *value {
                Value::Address { object, .. } => object == id,
                _ => derived.contains(value),
            };
            match inst.op {
                _ if !inst.args.iter().any(points_in) => false,
                Op::Load(_) | Op::Check(_) => false,
                Op::PtrAdd { .. } | Op::Convert(Convert::SpaceCast) => {
                    !derived.insert(Value::Reg(inst.results[0]))
                }
                _ => true,
            }
        });
        if changed {
            let original = module.objects.push(module.objects[id].clone());
            module.objects[id].storage = Storage::Variable;
            let size = module.objects[id].size;
            let (mut b, insts) = reopen(function);
            let ty = Type::int_of_bytes(1 << size.trailing_zeros().min(2));
            b.repeat(Value::u32(size / ty.bytes()), |b, at| {
                let from = b.ptr_add(module.address(original), at, ty.bytes() as i32);
                let to = b.ptr_add(module.address(id), at, ty.bytes() as i32);
                let value = b.load(Access::PLAIN, from, ty, 1);
                b.store(Access::PLAIN, to, &value);
            });
            for inst in insts {
                b.push(inst);
            }
            *function = b.finish();
        }
    }
}
