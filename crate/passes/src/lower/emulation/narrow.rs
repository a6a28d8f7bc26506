//! Computes in float what gives the same result as in double. One operation on floats does, if its result is
//! rounded to a float at once: a double has over twice the digits, so that rounding twice does no harm.

use crate::rewrite::{one, rewrite};
use cranelift_entity::SecondaryMap;
use webcl_ir::{Binary, Convert, Function, Op, Reg, Type, Unary, Value, Values};

pub fn run(function: &mut Function) {
    // These doubles equal a float, or are one operation on such doubles.
    let mut floats: SecondaryMap<Reg, Option<Value>> = SecondaryMap::new();
    let mut operations: SecondaryMap<Reg, Option<(Op, Values)>> = SecondaryMap::new();
    rewrite(function, |b, inst, args| {
        let result = *inst.results.first().filter(|_| inst.op.is_pure())?;
        let (from, to) = (b.type_of(*args.first()?), b.function.regs[result].ty);
        let as_float = |&value: &Value| match value {
            Value::Reg(reg) => floats[reg],
            _ => exact_float(value),
        };
        match (inst.op, from, to) {
            (Op::Convert(Convert::FResize), Type::F32, Type::F64) => floats[result] = Some(args[0]),
            (Op::Convert(Convert::FResize), Type::F64, Type::F32) => {
                let (op, operands) = operations[args[0].reg()?].as_ref()?;
                return one(b.value(*op, operands, to));
            }
            (Op::Compare(_) | Op::Convert(Convert::FToS | Convert::FToU), Type::F64, _) => {
                let operands: Values = args.iter().map(as_float).collect::<Option<_>>()?;
                return one(b.value(inst.op, &operands, to));
            }
            (
                Op::Binary(Binary::FAdd | Binary::FSub | Binary::FMul | Binary::FDiv)
                | Op::Unary(Unary::Sqrt),
                Type::F64,
                _,
            ) => operations[result] = Some((inst.op, args.iter().map(as_float).collect::<Option<_>>()?)),
            _ => {}
        }
        None
    });
}

/// Returns the float that equals a constant double, unless a device might flush that to zero.
fn exact_float(constant: Value) -> Option<Value> {
    let number = constant.as_float()?;
    let float = Value::float(Type::F32, number);
    (float.as_float() == Some(number) && (number == 0.0 || float.is_normal_float())).then_some(float)
}
