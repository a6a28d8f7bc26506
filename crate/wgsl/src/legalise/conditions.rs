//! Moves a condition from an access's index into its guard. The library drops an access outside an image by choosing
//! the index -1, which hides that its neighbours' indices are near.

use cranelift_entity::SecondaryMap;
use webcl_ir::{Function, Inst, Op, Reg, Value};
use webcl_passes::rewrite::rewrite;

pub fn run(function: &mut Function) {
    let mut choices: SecondaryMap<Reg, Option<(Value, Value)>> = SecondaryMap::new();
    rewrite(function, |b, inst, args| {
        if inst.op == Op::Select && args[2].signed().is_some_and(|otherwise| otherwise < 0) {
            choices[inst.results[0]] = Some((args[0], args[1]));
        }
        inst.op.access().filter(|access| access.guarded)?;
        let (condition, index) = choices[args[0].reg()?]?;
        let mut changed = Inst { args: args.into(), ..inst.clone() };
        changed.args[0] = index;
        // A guard that was proved has shown the condition to hold.
        if args[1] != Value::TRUE {
            changed.args[1] = b.and(args[1], condition);
        }
        b.push(changed);
        Some(inst.results.iter().map(|&reg| reg.into()).collect())
    });
}
