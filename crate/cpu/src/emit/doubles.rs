//! Emits operations on varying doubles, two lanes at a time.

use super::Emitter;
use wasm_encoder::InstructionSink;
use webcl_ir::{Binary, Compare, Convert, Op, Type, Unary, Value};

impl Emitter<'_, '_> {
    /// Returns false, and emits nothing, if WebAssembly has no vector form of the operation.
    pub fn on_pairs(&mut self, op: Op, args: &[Value], from: Type, to: Type) -> bool {
        if let Op::Convert(Convert::FToS | Convert::FToU) = op {
            return false;
        }
        for half in 0..2 {
            if op == Op::Select {
                args[1..].iter().for_each(|&arg| self.pair(arg, half));
                self.vector(args[0]);
                self.blend_pair(half);
                continue;
            }
            if from == Type::F64 {
                args.iter().for_each(|&arg| self.pair(arg, half));
            } else {
                self.vector(args[0]);
                if half == 1 {
                    self.vector(args[0]);
                    self.asm.shuffle([2, 3, 2, 3]);
                }
            }
            pair_op(&mut self.asm.op(), op, to);
        }
        match to {
            Type::F64 => {}
            Type::Bool => self.asm.shuffle([0, 2, 4, 6]),
            _ => self.asm.shuffle([0, 1, 4, 5]),
        }
        true
    }

    /// Works like `blend` on one half of the lanes of two doubles. The mask has all four.
    pub fn blend_pair(&mut self, half: u8) {
        let mut op = self.asm.op();
        if half == 0 {
            op.i64x2_extend_low_i32x4_s()
        } else {
            op.i64x2_extend_high_i32x4_s()
        };
        self.blend();
    }
}

fn pair_op(w: &mut InstructionSink, op: Op, to: Type) {
    match op {
        Op::Fma => w.f64x2_relaxed_madd(),
        Op::Unary(Unary::FNeg) => w.f64x2_neg(),
        Op::Unary(Unary::FAbs) => w.f64x2_abs(),
        Op::Unary(Unary::Floor) => w.f64x2_floor(),
        Op::Unary(Unary::Ceil) => w.f64x2_ceil(),
        Op::Unary(Unary::Trunc) => w.f64x2_trunc(),
        Op::Unary(Unary::Rint) => w.f64x2_nearest(),
        Op::Unary(Unary::Sqrt) => w.f64x2_sqrt(),
        Op::Binary(Binary::FAdd) => w.f64x2_add(),
        Op::Binary(Binary::FSub) => w.f64x2_sub(),
        Op::Binary(Binary::FMul) => w.f64x2_mul(),
        Op::Binary(Binary::FDiv) => w.f64x2_div(),
        Op::Binary(Binary::FMin) => w.f64x2_pmin(),
        Op::Binary(Binary::FMax) => w.f64x2_pmax(),
        Op::Compare(Compare::FEq) => w.f64x2_eq(),
        Op::Compare(Compare::FNe) => w.f64x2_ne(),
        Op::Compare(Compare::FLt) => w.f64x2_lt(),
        Op::Compare(Compare::FLe) => w.f64x2_le(),
        Op::Convert(Convert::SToF) => w.f64x2_convert_low_i32x4_s(),
        Op::Convert(Convert::UToF) => w.f64x2_convert_low_i32x4_u(),
        Op::Convert(Convert::FResize) if to == Type::F64 => w.f64x2_promote_low_f32x4(),
        Op::Convert(Convert::FResize) => w.f32x4_demote_f64x2_zero(),
        _ => unreachable!("{op:?} is legalised away"),
    };
}
