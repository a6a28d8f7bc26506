//! Emits pure operations: on vectors where WebAssembly has an instruction, and otherwise lane by lane.

use super::Emitter;
use super::values::Form;
use crate::shapes::UNIFORM;
use wasm_encoder::InstructionSink;
use webcl_ir::{Binary, Compare, Convert, Inst, Op, Type, Unary, Value};

impl Emitter<'_, '_> {
    pub fn compute(&mut self, inst: &Inst) {
        let result = inst.results[0];
        let args = &inst.args[..];
        let from = self.function.type_of(args[0]);
        let to = self.function.regs[result].ty;
        let is_done = match self.form(result) {
            Form::Scalar(_) | Form::Longs => false,
            _ if from == Type::I64 => false,
            _ if from == Type::F64 || to == Type::F64 => self.on_pairs(inst.op, args, from, to),
            _ => self.on_vectors(inst.op, args, to),
        };
        if !is_done {
            self.by_lanes(result, &|this, lane| this.on_scalars(inst.op, args, from, to, lane));
        }
        self.define(result);
    }

    /// Takes two vectors and a mask from the stack, and pushes the first's lanes where the mask is set.
    pub fn blend(&mut self) {
        let mut op = self.asm.op();
        if self.unit.features.relaxed {
            op.i32x4_relaxed_laneselect()
        } else {
            op.v128_bitselect()
        };
    }

    /// Returns false, and emits nothing, if WebAssembly has no vector form of the operation.
    fn on_vectors(&mut self, op: Op, args: &[Value], to: Type) -> bool {
        use Binary::{AShr, LShr, SDiv, SRem, Shl, UDiv, URem};
        let is_uniform = |at: usize| self.shapes.of(args[at]) == UNIFORM;
        match op {
            Op::Binary(SDiv | UDiv | SRem | URem) | Op::Unary(Unary::Clz) => return false,
            Op::Binary(Shl | LShr | AShr) if !is_uniform(1) => return false,
            Op::Binary(Shl | LShr | AShr) => {
                self.vector(args[0]);
                self.lane(args[1], 0);
            }
            Op::Binary(Binary::UMulHi) => {
                args.iter().for_each(|&arg| self.vector(arg));
                self.asm.op().i64x2_extmul_low_i32x4_u();
                args.iter().for_each(|&arg| self.vector(arg));
                self.asm.op().i64x2_extmul_high_i32x4_u();
                self.asm.shuffle([1, 3, 5, 7]);
                return true;
            }
            Op::Select => {
                [1, 2, 0].into_iter().for_each(|at| self.vector(args[at]));
                self.blend();
                return true;
            }
            _ => args.iter().for_each(|&arg| self.vector(arg)),
        }
        if op == Op::Convert(Convert::Narrow) {
            self.asm.lanes([to.mask() as i32; 4]);
        }
        vector_op(&mut self.asm.op(), op);
        true
    }

    fn on_scalars(&mut self, op: Op, args: &[Value], from: Type, to: Type, lane: u8) {
        use Binary::{FMax, FMin, SMax, SMin, UMax, UMin};
        let push = |this: &mut Self, order: &[usize]| order.iter().for_each(|&at| this.lane(args[at], lane));
        match op {
            Op::Select => {
                push(self, &[1, 2, 0]);
                self.asm.op().select();
            }
            // Only vectors have a multiply-add.
            Op::Fma if to == Type::F64 => {
                args.iter().for_each(|&arg| self.pair(arg, 0));
                self.asm.op().f64x2_relaxed_madd().f64x2_extract_lane(0);
            }
            Op::Fma => {
                args.iter().for_each(|&arg| self.vector(arg));
                self.asm.op().f32x4_relaxed_madd().f32x4_extract_lane(0);
            }
            // As with vectors, the second operand wins only if it is strictly beyond the first.
            Op::Binary(kind @ (SMin | SMax | UMin | UMax | FMin | FMax)) => {
                push(self, if matches!(kind, SMin | UMin | FMin) { &[1, 0, 1, 0] } else { &[1, 0, 0, 1] });
                let less = match kind {
                    SMin | SMax => Compare::SLt,
                    UMin | UMax => Compare::ULt,
                    _ => Compare::FLt,
                };
                scalar_op(&mut self.asm.op(), Op::Compare(less), from, Type::Bool);
                self.asm.op().select();
            }
            Op::Binary(Binary::UMulHi) => {
                for at in 0..2 {
                    push(self, &[at]);
                    self.asm.op().i64_extend_i32_u();
                }
                self.asm.op().i64_mul().i64_const(32).i64_shr_u().i32_wrap_i64();
            }
            _ => {
                push(self, &[0, 1][..args.len()]);
                scalar_op(&mut self.asm.op(), op, from, to);
            }
        }
    }
}

fn vector_op(w: &mut InstructionSink, op: Op) {
    match op {
        Op::Fma => w.f32x4_relaxed_madd(),
        Op::Unary(Unary::Not) => w.v128_not(),
        Op::Unary(Unary::Neg) => w.i32x4_neg(),
        Op::Unary(Unary::Popcount) => {
            w.i8x16_popcnt().i16x8_extadd_pairwise_i8x16_u().i32x4_extadd_pairwise_i16x8_u()
        }
        Op::Unary(Unary::FNeg) => w.f32x4_neg(),
        Op::Unary(Unary::FAbs) => w.f32x4_abs(),
        Op::Unary(Unary::Floor) => w.f32x4_floor(),
        Op::Unary(Unary::Ceil) => w.f32x4_ceil(),
        Op::Unary(Unary::Trunc) => w.f32x4_trunc(),
        Op::Unary(Unary::Rint) => w.f32x4_nearest(),
        Op::Unary(Unary::Sqrt) => w.f32x4_sqrt(),
        Op::Binary(Binary::Add) => w.i32x4_add(),
        Op::Binary(Binary::Sub) => w.i32x4_sub(),
        Op::Binary(Binary::Mul) => w.i32x4_mul(),
        Op::Binary(Binary::And) | Op::Convert(Convert::Narrow) => w.v128_and(),
        Op::Binary(Binary::Or) => w.v128_or(),
        Op::Binary(Binary::Xor) => w.v128_xor(),
        Op::Binary(Binary::Shl) => w.i32x4_shl(),
        Op::Binary(Binary::LShr) => w.i32x4_shr_u(),
        Op::Binary(Binary::AShr) => w.i32x4_shr_s(),
        Op::Binary(Binary::SMin) => w.i32x4_min_s(),
        Op::Binary(Binary::SMax) => w.i32x4_max_s(),
        Op::Binary(Binary::UMin) => w.i32x4_min_u(),
        Op::Binary(Binary::UMax) => w.i32x4_max_u(),
        Op::Binary(Binary::FAdd) => w.f32x4_add(),
        Op::Binary(Binary::FSub) => w.f32x4_sub(),
        Op::Binary(Binary::FMul) => w.f32x4_mul(),
        Op::Binary(Binary::FDiv) => w.f32x4_div(),
        Op::Binary(Binary::FMin) => w.f32x4_pmin(),
        Op::Binary(Binary::FMax) => w.f32x4_pmax(),
        Op::Compare(Compare::Eq) => w.i32x4_eq(),
        Op::Compare(Compare::Ne) => w.i32x4_ne(),
        Op::Compare(Compare::SLt) => w.i32x4_lt_s(),
        Op::Compare(Compare::SLe) => w.i32x4_le_s(),
        Op::Compare(Compare::ULt) => w.i32x4_lt_u(),
        Op::Compare(Compare::ULe) => w.i32x4_le_u(),
        Op::Compare(Compare::FEq) => w.f32x4_eq(),
        Op::Compare(Compare::FNe) => w.f32x4_ne(),
        Op::Compare(Compare::FLt) => w.f32x4_lt(),
        Op::Compare(Compare::FLe) => w.f32x4_le(),
        Op::Convert(Convert::SToF) => w.f32x4_convert_i32x4_s(),
        Op::Convert(Convert::UToF) => w.f32x4_convert_i32x4_u(),
        Op::Convert(Convert::FToS) => w.i32x4_trunc_sat_f32x4_s(),
        Op::Convert(Convert::FToU) => w.i32x4_trunc_sat_f32x4_u(),
        Op::Convert(Convert::ZExt | Convert::Bitcast) => w,
        _ => unreachable!("{op:?} is legalised away"),
    };
}

/// Emits an operation on scalar operands that are already on the stack.
pub fn scalar_op(w: &mut InstructionSink, op: Op, from: Type, to: Type) {
    macro_rules! either {
        ($narrow:ident, $wide:ident) => {
            if from.bits() == 64 { w.$wide() } else { w.$narrow() }
        };
    }
    let gives_wide = to.bits() == 64;
    match op {
        Op::Unary(Unary::Not) if from == Type::Bool => w.i32_eqz(),
        Op::Unary(Unary::Not) if gives_wide => w.i64_const(-1).i64_xor(),
        Op::Unary(Unary::Not) => w.i32_const(-1).i32_xor(),
        Op::Unary(Unary::Neg) if gives_wide => w.i64_const(-1).i64_mul(),
        Op::Unary(Unary::Neg) => w.i32_const(-1).i32_mul(),
        Op::Unary(Unary::Clz) => either!(i32_clz, i64_clz),
        Op::Unary(Unary::Popcount) => either!(i32_popcnt, i64_popcnt),
        Op::Unary(Unary::FNeg) => either!(f32_neg, f64_neg),
        Op::Unary(Unary::FAbs) => either!(f32_abs, f64_abs),
        Op::Unary(Unary::Floor) => either!(f32_floor, f64_floor),
        Op::Unary(Unary::Ceil) => either!(f32_ceil, f64_ceil),
        Op::Unary(Unary::Trunc) => either!(f32_trunc, f64_trunc),
        Op::Unary(Unary::Rint) => either!(f32_nearest, f64_nearest),
        Op::Unary(Unary::Sqrt) => either!(f32_sqrt, f64_sqrt),
        Op::Binary(Binary::Add) => either!(i32_add, i64_add),
        Op::Binary(Binary::Sub) => either!(i32_sub, i64_sub),
        Op::Binary(Binary::Mul) => either!(i32_mul, i64_mul),
        Op::Binary(Binary::SDiv) => either!(i32_div_s, i64_div_s),
        Op::Binary(Binary::UDiv) => either!(i32_div_u, i64_div_u),
        Op::Binary(Binary::SRem) => either!(i32_rem_s, i64_rem_s),
        Op::Binary(Binary::URem) => either!(i32_rem_u, i64_rem_u),
        Op::Binary(Binary::And) => either!(i32_and, i64_and),
        Op::Binary(Binary::Or) => either!(i32_or, i64_or),
        Op::Binary(Binary::Xor) => either!(i32_xor, i64_xor),
        Op::Binary(Binary::Shl) => either!(i32_shl, i64_shl),
        Op::Binary(Binary::LShr) => either!(i32_shr_u, i64_shr_u),
        Op::Binary(Binary::AShr) => either!(i32_shr_s, i64_shr_s),
        Op::Binary(Binary::FAdd) => either!(f32_add, f64_add),
        Op::Binary(Binary::FSub) => either!(f32_sub, f64_sub),
        Op::Binary(Binary::FMul) => either!(f32_mul, f64_mul),
        Op::Binary(Binary::FDiv) => either!(f32_div, f64_div),
        Op::Compare(Compare::Eq) => either!(i32_eq, i64_eq),
        Op::Compare(Compare::Ne) => either!(i32_ne, i64_ne),
        Op::Compare(Compare::SLt) => either!(i32_lt_s, i64_lt_s),
        Op::Compare(Compare::SLe) => either!(i32_le_s, i64_le_s),
        Op::Compare(Compare::ULt) => either!(i32_lt_u, i64_lt_u),
        Op::Compare(Compare::ULe) => either!(i32_le_u, i64_le_u),
        Op::Compare(Compare::FEq) => either!(f32_eq, f64_eq),
        Op::Compare(Compare::FNe) => either!(f32_ne, f64_ne),
        Op::Compare(Compare::FLt) => either!(f32_lt, f64_lt),
        Op::Compare(Compare::FLe) => either!(f32_le, f64_le),
        Op::Convert(Convert::ZExt) if gives_wide => w.i64_extend_i32_u(),
        Op::Convert(Convert::SExt) => w.i64_extend_i32_s(),
        Op::Convert(Convert::Narrow) => {
            if from == Type::I64 {
                w.i32_wrap_i64();
            }
            if to == Type::I32 { w } else { w.i32_const(to.mask() as i32).i32_and() }
        }
        Op::Convert(Convert::SToF) if gives_wide => either!(f64_convert_i32_s, f64_convert_i64_s),
        Op::Convert(Convert::SToF) => either!(f32_convert_i32_s, f32_convert_i64_s),
        Op::Convert(Convert::UToF) if gives_wide => either!(f64_convert_i32_u, f64_convert_i64_u),
        Op::Convert(Convert::UToF) => either!(f32_convert_i32_u, f32_convert_i64_u),
        Op::Convert(Convert::FToS) if gives_wide => either!(i64_trunc_sat_f32_s, i64_trunc_sat_f64_s),
        Op::Convert(Convert::FToS) => either!(i32_trunc_sat_f32_s, i32_trunc_sat_f64_s),
        Op::Convert(Convert::FToU) if gives_wide => either!(i64_trunc_sat_f32_u, i64_trunc_sat_f64_u),
        Op::Convert(Convert::FToU) => either!(i32_trunc_sat_f32_u, i32_trunc_sat_f64_u),
        Op::Convert(Convert::FResize) => either!(f64_promote_f32, f32_demote_f64),
        Op::Convert(Convert::Bitcast) if from.bits() >= 32 && from.is_float() => {
            either!(i32_reinterpret_f32, i64_reinterpret_f64)
        }
        Op::Convert(Convert::Bitcast) if from.bits() >= 32 => {
            either!(f32_reinterpret_i32, f64_reinterpret_i64)
        }
        Op::Convert(Convert::ZExt | Convert::Bitcast) => w,
        _ => unreachable!("{op:?} is legalised away"),
    };
}
