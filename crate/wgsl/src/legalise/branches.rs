//! Makes each guard that is left explicit.

use webcl_ir::{Op, Type, Value, Values};
use webcl_passes::rewrite::rewrite;

pub fn run(function: &mut webcl_ir::Function) {
    let by_select = std::env::var_os("WEBCL_SELECT").is_some();
    rewrite(function, |b, inst, args| {
        let (Some(_), &[index, guard @ Value::Reg(_), ..]) = (inst.op.access(), args) else { return None };
        let types: Vec<Type> = inst.results.iter().map(|&reg| b.function.regs[reg].ty).collect();
        if by_select && matches!(inst.op, Op::Load(_)) {
            let safe = b.select(guard, index, Value::u32(0));
            let lanes = b.emit(inst.op, &[safe, Value::TRUE], &types);
            return Some(lanes.iter().map(|&lane| b.select(guard, lane, Value::zero(types[0]))).collect());
        }
        let label = b.function.label();
        let inside =
            b.block(label, |b| b.emit(inst.op, &[&[index, Value::TRUE], &args[2..]].concat(), &types));
        let outside = b.block(label, |_| types.iter().copied().map(Value::zero).collect::<Values>());
        Some(b.construct(Op::If(label), &[guard], vec![inside, outside], &types))
    });
}
