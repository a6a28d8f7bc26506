//! Operations on halves are done in float and rounded. Even a device that has halves leaves that rounding
//! to the library, since its own may go either way.

use super::Lowering;
use webcl_ir::{Binary, Convert, Op, Type, Unary, Value, Values};

const SIGN: u64 = 1 << 15;

impl Lowering<'_, '_> {
    /// Returns `None` if the device does the operation itself.
    pub(super) fn half(&mut self, op: Op, args: &[Value], from: Type, to: Type) -> Option<Value> {
        let is_native = self.routines.floats.halves;
        let routine = match (op, from, to) {
            (Op::Binary(Binary::FDiv), ..) => "__half_divide",
            (Op::Unary(Unary::Sqrt), ..) => "__half_sqrt",
            (Op::Convert(Convert::FResize), Type::F32, _) => "__half_from_float",
            (Op::Convert(Convert::FResize), Type::F64, _) => "__soft_to_half",
            (Op::Binary(_) | Op::Compare(_) | Op::Mad | Op::Unary(Unary::FNeg | Unary::FAbs), ..)
            | (Op::Convert(Convert::FResize), _, Type::F32)
                if is_native =>
            {
                return None;
            }
            (Op::Convert(Convert::FResize), _, Type::F32) => "__half_to_float",
            (Op::Unary(Unary::FNeg), ..) => return Some(self.on_bits(Binary::Xor, args[0], SIGN)),
            (Op::Unary(Unary::FAbs), ..) => return Some(self.on_bits(Binary::And, args[0], !SIGN)),
            _ => {
                let widen = |&arg| if from == Type::F16 { self.resize(arg, Type::F32) } else { arg };
                let operands: Values = args.iter().map(widen).collect();
                let result = self.apply(op, &operands, if to == Type::F16 { Type::F32 } else { to });
                return Some(if to == Type::F16 { self.resize(result, to) } else { result });
            }
        };
        Some(self.call(routine, args, to))
    }
}
