//! Chooses the routine that stands for each operation on doubles.

use super::{Doubles, Lowering};
use webcl_ir::{Binary, Compare, Convert, Op, Type, Unary, Value};

const SIGN: u64 = 1 << 63;

impl Lowering<'_, '_> {
    /// Returns `None` if the device does the operation itself.
    pub(super) fn double(&mut self, op: Op, args: &[Value], from: Type, to: Type) -> Option<Value> {
        let routine = match (self.routines.floats.doubles, op) {
            (Doubles::Software | Doubles::Fused, Op::Unary(Unary::Rsqrt)) => "__refined_rsqrt",
            (Doubles::Software, _) => return Some(self.in_software(op, args, from, to)),
            (Doubles::Fused, Op::Binary(Binary::FDiv)) => "__refined_divide",
            (Doubles::Fused, Op::Unary(Unary::Sqrt)) => "__refined_sqrt",
            _ => return None,
        };
        Some(self.call(routine, args, to))
    }

    fn in_software(&mut self, op: Op, args: &[Value], from: Type, to: Type) -> Value {
        let routine = match op {
            Op::Unary(Unary::FNeg) => return self.on_bits(Binary::Xor, args[0], SIGN),
            Op::Unary(Unary::FAbs) => return self.on_bits(Binary::And, args[0], !SIGN),
            Op::Binary(Binary::FSub) => {
                let negated = self.on_bits(Binary::Xor, args[1], SIGN);
                return self.apply(Op::Binary(Binary::FAdd), &[args[0], negated], to);
            }
            Op::Binary(op @ (Binary::FMin | Binary::FMax)) => {
                let less = self.apply(Op::Compare(Compare::FLt), args, Type::Bool);
                let chosen = usize::from(op == Binary::FMax);
                return self.b.select(less, args[chosen], args[1 - chosen]);
            }
            Op::Compare(Compare::FNe) => {
                let equal = self.apply(Op::Compare(Compare::FEq), args, to);
                return self.b.unary(Unary::Not, equal);
            }
            Op::Convert(kind @ (Convert::SToF | Convert::UToF)) if from.bits() < 32 => {
                let word = self.b.resize(args[0], Type::I32, kind == Convert::SToF);
                return self.apply(op, &[word], to);
            }
            Op::Convert(Convert::FToS | Convert::FToU) if to.bits() < 32 => {
                let word = self.apply(op, args, Type::I32);
                return self.b.resize(word, to, false);
            }
            Op::Unary(Unary::Floor) => "floor",
            Op::Unary(Unary::Ceil) => "ceil",
            Op::Unary(Unary::Trunc) => "trunc",
            Op::Unary(Unary::Rint) => "rint",
            Op::Unary(Unary::Sqrt) => "sqrt",
            Op::Binary(Binary::FAdd) => "add",
            Op::Binary(Binary::FMul) => "multiply",
            Op::Binary(Binary::FDiv) => "divide",
            Op::Fma => "fma",
            Op::Compare(Compare::FEq) => "equal",
            Op::Compare(Compare::FLt) => "less",
            Op::Compare(Compare::FLe) => "less_equal",
            Op::Convert(Convert::SToF) => ["from_int", "from_long"][usize::from(from == Type::I64)],
            Op::Convert(Convert::UToF) => ["from_uint", "from_ulong"][usize::from(from == Type::I64)],
            Op::Convert(Convert::FToS) => ["to_int", "to_long"][usize::from(to == Type::I64)],
            Op::Convert(Convert::FToU) => ["to_uint", "to_ulong"][usize::from(to == Type::I64)],
            Op::Convert(Convert::FResize) => ["from_float", "to_float"][usize::from(to == Type::F32)],
            _ => unreachable!("the library never applies {op:?} to a double"),
        };
        self.call(&format!("__soft_{routine}"), args, to)
    }
}
