//! Implements `-cl-double-as-float`. A double keeps its form, but each operation on doubles rounds its
//! operands to floats and is done on those. Folding then removes the conversions between one operation and
//! the next.

use crate::lower::demote;
use crate::optimise::ssa;
use crate::rewrite::{one, rewrite};
use crate::tidy;
use rustc_hash::{FxHashMap, FxHashSet};
use webcl_ir::{Builder, Convert, Function, Module, Op, Type, Value, Values, Var};

fn resize(b: &mut Builder, value: Value, to: Type) -> Value {
    if b.type_of(value) == to { value } else { b.convert(Convert::FResize, value, to) }
}

pub fn arithmetic(function: &mut Function) {
    let short = |ty| if ty == Type::F64 { Type::F32 } else { ty };
    rewrite(function, |b, inst, args| {
        if !b.function.computes_with(inst, Type::F64) {
            return None;
        }
        let to = b.function.regs[inst.results[0]].ty;
        let operands: Values = args.iter().map(|&arg| resize(b, arg, short(b.type_of(arg)))).collect();
        let result = match inst.op {
            Op::Convert(Convert::FResize) => operands[0],
            op => b.value(op, &operands, short(to)),
        };
        one(resize(b, result, to))
    });
}

/// Where a double that passes round a loop or out of a branch is always a widened float, the float passes
/// instead.
pub fn variables(module: &Module, function: &mut Function) {
    demote::run(function);
    let short = short_variables(function);
    short.iter().for_each(|&var| function.vars[var].ty = Type::F32);
    let mut widened = FxHashSet::default();
    rewrite(function, |b, inst, args| match inst.op {
        Op::Get(var) if short.contains(&var) => {
            let value = b.get(var);
            widened.insert(inst.results[0]);
            one(resize(b, value, Type::F64))
        }
        Op::Set(var) if short.contains(&var) => {
            let value = resize(b, args[0], Type::F32);
            b.set(var, value);
            Some(Values::new())
        }
        Op::Convert(Convert::FResize) if b.type_of(inst.results[0].into()) == Type::F64 => {
            widened.insert(inst.results[0]);
            None
        }
        Op::Select if inst.args[1..].iter().all(|&arg| is_short(arg, &widened)) => {
            let yes = resize(b, args[1], Type::F32);
            let no = resize(b, args[2], Type::F32);
            let chosen = b.select(args[0], yes, no);
            widened.insert(inst.results[0]);
            one(resize(b, chosen, Type::F64))
        }
        _ => None,
    });
    ssa::run(function);
    tidy(module, function);
}

fn is_short(value: Value, widened: &FxHashSet<webcl_ir::Reg>) -> bool {
    match value {
        Value::Reg(reg) => widened.contains(&reg),
        _ => is_float_constant(value),
    }
}

fn is_float_constant(value: Value) -> bool {
    let Value::Const(Type::F64, bits) = value else { return false };
    let number = f64::from_bits(bits);
    f64::from(number as f32) == number
}

/// Returns the variables of type double to which no value flows that might need all its bits.
fn short_variables(function: &Function) -> FxHashSet<Var> {
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    enum Holder {
        Value(Value),
        Var(Var),
    }
    let mut flows: FxHashMap<Holder, Vec<Holder>> = FxHashMap::default();
    let mut flow = |from, to| flows.entry(from).or_default().push(to);
    let mut long: Vec<_> = function.body.params.iter().map(|&reg| Holder::Value(reg.into())).collect();
    function.body.walk(&mut |inst| {
        let mut results = inst.results.iter().map(|&reg| Holder::Value(reg.into()));
        let constants = inst.args.iter().filter(|&&arg| arg.reg().is_none() && !is_float_constant(arg));
        long.extend(constants.map(|&arg| Holder::Value(arg)));
        match inst.op {
            Op::Convert(Convert::FResize) => {}
            Op::Get(var) => results.for_each(|result| flow(Holder::Var(var), result)),
            Op::Set(var) => flow(Holder::Value(inst.args[0]), Holder::Var(var)),
            Op::Select => {
                let result = results.next().expect("a selection has a result");
                inst.args[1..].iter().for_each(|&arg| flow(Holder::Value(arg), result));
            }
            _ => long.extend(results),
        }
    });
    let mut short: FxHashSet<_> =
        function.vars.iter().filter(|(_, slot)| slot.ty == Type::F64).map(|(var, _)| var).collect();
    while let Some(holder) = long.pop() {
        if let Holder::Var(var) = holder {
            short.remove(&var);
        }
        long.extend(flows.remove(&holder).unwrap_or_default());
    }
    short
}
