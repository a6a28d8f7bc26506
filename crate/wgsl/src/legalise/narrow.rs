//! 8- and 16-bit integers are promoted to 32 bits, with the upper bits clear. A signed operation extends its
//! operands first, and any operation that can set upper bits clears them after. Shift counts of all
//! types are masked here too, since naga leaves that to the driver.

use super::floats::retype;
use cranelift_entity::SecondaryMap;
use webcl_ir::{Binary, Builder, Compare, Convert, Function, Op, Reg, Type, Unary, Value};
use webcl_passes::rewrite::{one, rewrite};

fn is_narrow(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16)
}

pub fn run(function: &mut Function) {
    // Each operation's original types are kept: that of its first operand, and that of its result.
    let mut types: SecondaryMap<Reg, Option<(Type, Type)>> = SecondaryMap::new();
    function.body.walk(&mut |inst| {
        if let (true, Some(&first)) = (inst.op.is_pure(), inst.args.first()) {
            types[inst.results[0]] = Some((function.type_of(first), function.regs[inst.results[0]].ty));
        }
    });
    retype(function, |ty| if is_narrow(ty) { Type::I32 } else { ty });
    rewrite(function, |b, inst, args| {
        let (from, to) = types[*inst.results.first()?]?;
        let is_shift = matches!(inst.op, Op::Binary(Binary::Shl | Binary::LShr | Binary::AShr));
        if !is_narrow(from) && !is_narrow(to) && !is_shift {
            return None;
        }
        let mut operands = args.to_vec();
        if is_narrow(from) && is_signed(inst.op) {
            operands.iter_mut().for_each(|operand| *operand = extend(b, *operand, from));
        }
        if is_shift {
            operands[1] = b.binary_with(Binary::And, args[1], from.bits() - 1);
        }
        let carrier = b.function.regs[inst.results[0]].ty;
        let mut result = match inst.op {
            Op::Convert(op @ (Convert::ZExt | Convert::SExt | Convert::Narrow)) => {
                b.resize(operands[0], carrier, op == Convert::SExt)
            }
            op => b.value(op, &operands, carrier),
        };
        if inst.op == Op::Unary(Unary::Clz) {
            result = b.binary_with(Binary::Sub, result, 32 - from.bits());
        }
        one(if is_narrow(to) { b.binary_with(Binary::And, result, to.mask()) } else { result })
    });
}

fn is_signed(op: Op) -> bool {
    use Binary::{AShr, SDiv, SMax, SMin, SRem};
    matches!(
        op,
        Op::Binary(SDiv | SRem | AShr | SMin | SMax)
            | Op::Compare(Compare::SLt | Compare::SLe)
            | Op::Convert(Convert::SExt | Convert::SToF)
    )
}

fn extend(b: &mut Builder, value: Value, from: Type) -> Value {
    let raised = b.binary_with(Binary::Shl, value, 32 - from.bits());
    b.binary_with(Binary::AShr, raised, 32 - from.bits())
}
