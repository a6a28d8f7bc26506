//! Computes a sequence of operations on software doubles as if all their operands were usual, and branches once, at
//! its end, to repeat it with the general routines if any was not. A branch in each operation would keep a driver from
//! overlapping those that are independent.

use crate::clone::Cloner;
use crate::rewrite::reopen;
use webcl_ir::{Binary, Builder, Compare, FuncId, Function, Inst, Op, Type, Unary, Value, Values};

/// The operands of a sequence hold their registers until its end, so it has at most this many instructions.
const MAX_LENGTH: usize = 32;

/// This gives the library's routine of a name.
type Import<'a> = &'a mut dyn FnMut(&str) -> FuncId;

/// The operations that are left stand for the general routines.
pub(super) fn run(function: &mut Function, import: Import) {
    let (mut b, insts) = reopen(function);
    gather(&mut b, insts, import);
    *function = b.finish();
}

/// Puts off each operation on doubles until something else needs its result, or control may go elsewhere.
fn gather(b: &mut Builder, insts: Vec<Inst>, import: Import) {
    let mut sequence: Vec<Inst> = Vec::new();
    for mut inst in insts {
        let is_put_off = |&arg: &Value| sequence.iter().any(|earlier| arg == earlier.results[0].into());
        let depends = inst.args.iter().any(is_put_off);
        let only_changes_sign = matches!(inst.op, Op::Unary(Unary::FNeg | Unary::FAbs));
        let has_routine = usual_routine(inst.op).is_some() && b.function.computes_with(&inst, Type::F64);
        if has_routine || (only_changes_sign && depends) {
            sequence.push(inst);
            if sequence.len() == MAX_LENGTH {
                speculate(b, &std::mem::take(&mut sequence), import);
            }
            continue;
        }
        if depends || !(inst.op.is_pure() || matches!(inst.op, Op::Load(_))) {
            speculate(b, &std::mem::take(&mut sequence), import);
        }
        for block in &mut inst.blocks {
            b.open();
            gather(b, std::mem::take(&mut block.insts), import);
            block.insts = b.close().insts;
        }
        b.push(inst);
    }
}

fn usual_routine(op: Op) -> Option<&'static str> {
    match op {
        Op::Binary(Binary::FAdd | Binary::FSub) => Some("__usual_add"),
        Op::Binary(Binary::FMul) => Some("__usual_multiply"),
        Op::Binary(Binary::FDiv) => Some("__usual_divide"),
        Op::Unary(Unary::Sqrt) => Some("__usual_sqrt"),
        _ => None,
    }
}

fn is_power_of_two(value: Value) -> bool {
    value.is_normal_float() && value.bits().is_some_and(|bits| bits << 12 == 0)
}

/// Emits both forms of a sequence, and an `If` that defines its results.
fn speculate(b: &mut Builder, sequence: &[Inst], import: Import) {
    if sequence.is_empty() {
        return;
    }
    let results = || sequence.iter().map(|inst| inst.results[0]);
    let results_in = |copy: &Cloner| results().map(|reg| copy.value(reg.into())).collect::<Values>();

    let mut usual = Cloner::default();
    let mut is_unusual = Value::FALSE;
    for inst in sequence {
        b.span = inst.span;
        let (result, has_failed) = attempt(b, inst.op, usual.values(&inst.args), import);
        usual.bind(&inst.results, &[result]);
        is_unusual = b.or(is_unusual, has_failed);
    }

    let label = b.function.label();
    let repeated = b.block(label, |b| {
        let mut general = Cloner::default();
        for inst in sequence {
            let copy = general.inst(&mut b.function, inst);
            b.push(copy);
        }
        results_in(&general)
    });
    let blocks = vec![repeated, b.block(label, |_| results_in(&usual))];
    let args = Values::from_slice(&[is_unusual]);
    b.push(Inst { op: Op::If(label), args, results: results().collect(), blocks, span: b.span });
}

/// Emits one operation for usual operands. Gives its result, and whether they were unusual.
fn attempt(b: &mut Builder, op: Op, mut args: Values, import: Import) -> (Value, Value) {
    let Some(mut routine) = usual_routine(op) else { return (b.value(op, &args, Type::F64), Value::FALSE) };
    if op == Op::Binary(Binary::FSub) {
        args[1] = b.unary(Unary::FNeg, args[1]);
    } else if op == Op::Binary(Binary::FMul)
        && let Some(power) = args.iter().position(|&arg| is_power_of_two(arg))
    {
        args.swap(power, 1);
        routine = "__usual_scale";
    }
    let given = b.emit(Op::Call(import(routine)), &args, &[Type::I64; 2]);
    (b.bitcast(given[0], Type::F64), b.compare(Compare::Ne, given[1], Value::zero(Type::I64)))
}
