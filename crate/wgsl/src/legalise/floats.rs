//! Handles the float types that WGSL lacks.

use webcl_ir::{Convert, Function, Op, Type, Value};
use webcl_passes::rewrite::rewrite;
use webcl_passes::{Doubles, Floats};

/// Changes the type of every register, variable, constant and result.
pub fn retype(function: &mut Function, new_type: impl Fn(Type) -> Type) {
    function.regs.values_mut().chain(function.vars.values_mut()).for_each(|info| info.ty = new_type(info.ty));
    function.returns.iter_mut().for_each(|ty| *ty = new_type(*ty));
    function.body.walk_mut(&mut |inst| {
        for arg in &mut inst.args {
            if let Value::Const(ty, _) = arg {
                *ty = new_type(*ty);
            }
        }
    });
}

/// Moves `double` and `half` values as integers where the target lacks their types.
pub fn as_bits(function: &mut Function, floats: Floats) {
    let is_lacking =
        |ty| (ty == Type::F64 && floats.doubles == Doubles::Software) || (ty == Type::F16 && !floats.halves);
    retype(function, |ty| if is_lacking(ty) { Type::int_of_bytes(ty.bytes()) } else { ty });
    rewrite(function, |b, inst, args| {
        let is_identity = inst.op == Op::Convert(Convert::Bitcast)
            && b.type_of(args[0]) == b.type_of(inst.results[0].into());
        is_identity.then(|| args.into())
    });
}
