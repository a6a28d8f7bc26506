//! Defines the meaning of each pure operation on constants.

use crate::{Binary, Compare, Convert, Op, Space, Type, Unary, Value};

/// Returns the result, of type `ty`, if every operand is known and the device has no say in it. Devices
/// differ in whether their arithmetic flushes subnormal floats.
pub fn evaluate(op: Op, args: &[Value], ty: Type) -> Option<Value> {
    let result = evaluate_with_subnormals(op, args, ty)?;
    let may_flush = !matches!(op, Op::Select | Op::Convert(_) | Op::Unary(Unary::FNeg | Unary::FAbs));
    let is_subnormal = |value: &Value| matches!(*value, Value::Const(Type::F32, bits) if f32::from_bits(bits as u32).is_subnormal());
    (!may_flush || !args.iter().chain([&result]).any(is_subnormal)).then_some(result)
}

/// Works like `evaluate`, but keeps subnormals, as do C's constant expressions.
pub fn evaluate_with_subnormals(op: Op, args: &[Value], ty: Type) -> Option<Value> {
    match (op, args) {
        (Op::Select, &[Value::Const(_, condition), yes, no]) => Some(if condition != 0 { yes } else { no }),
        (Op::PtrAdd { .. }, &[pointer, Value::Const(_, 0)]) => Some(pointer),
        (Op::PtrAdd { scale }, &[Value::Address { object, space, offset }, index]) => {
            let step = i32::try_from(index.signed()?).ok()?.checked_mul(scale)?;
            Some(Value::Address { object, space, offset: offset.checked_add(step)? })
        }
        (Op::Convert(Convert::SpaceCast), &[Value::Address { object, offset, .. }]) => (ty
            == Type::Ptr(Space::Generic))
        .then_some(Value::Address { object, space: Space::Generic, offset }),
        (Op::Compare(op), &[a, b]) => compare(op, a, b).map(Value::bool),
        (Op::Unary(op), &[a @ Value::Const(..)]) => unary(op, a, ty),
        (Op::Binary(op), &[a, b]) if op.is_float() => float_binary(op, a.as_float()?, b.as_float()?, ty),
        (Op::Binary(op), &[Value::Const(_, a), Value::Const(_, b)]) => int_binary(op, a, b, ty),
        (Op::Convert(op), &[a @ Value::Const(..)]) => convert(op, a, ty),
        (Op::Fma, &[a, b, c]) => fma(a.as_float()?, b.as_float()?, c.as_float()?, ty),
        (Op::Mad, &[a, b, c]) => {
            let product = evaluate(Op::Binary(Binary::FMul), &[a, b], ty)?;
            let unfused = evaluate(Op::Binary(Binary::FAdd), &[product, c], ty)?;
            evaluate(Op::Fma, args, ty).filter(|&fused| fused == unfused)
        }
        _ => None,
    }
}

/// Rounds a result. Every host makes its own NaN, so all become one.
fn float(ty: Type, value: f64) -> Value {
    Value::float(ty, if value.is_nan() { f64::from_bits(0x7ff8 << 48) } else { value })
}

fn fma(a: f64, b: f64, c: f64, ty: Type) -> Option<Value> {
    match ty {
        Type::F32 => Some(float(ty, libm::fmaf(a as f32, b as f32, c as f32).into())),
        Type::F64 => Some(float(ty, libm::fma(a, b, c))),
        _ => None,
    }
}

fn unary(op: Unary, a: Value, ty: Type) -> Option<Value> {
    let bits = a.bits()?;
    let sign = 1 << (ty.bits() - 1);
    let apply = |function: fn(f64) -> f64| Some(float(ty, function(a.as_float()?)));
    match op {
        Unary::Not => Some(Value::of(ty, !bits)),
        Unary::Neg => Some(Value::of(ty, bits.wrapping_neg())),
        Unary::Clz => Some(Value::of(ty, (bits.leading_zeros() - (64 - ty.bits())).into())),
        Unary::Popcount => Some(Value::of(ty, bits.count_ones().into())),
        Unary::Reverse => Some(Value::u32((bits as u32).reverse_bits())),
        Unary::WidenHalf => {
            Some(Value::u32(float(Type::F32, Value::of(Type::F16, bits).as_float()?).bits()? as u32))
        }
        Unary::NarrowToHalf => {
            Some(Value::u32(float(Type::F16, Value::of(Type::F32, bits).as_float()?).bits()? as u32))
        }
        Unary::FNeg => Some(Value::of(ty, bits ^ sign)),
        Unary::FAbs => Some(Value::of(ty, bits & !sign)),
        Unary::Floor => apply(libm::floor),
        Unary::Ceil => apply(libm::ceil),
        Unary::Trunc => apply(libm::trunc),
        Unary::Rint => apply(libm::rint),
        Unary::Sqrt => apply(libm::sqrt),
        _ => None,
    }
}

fn int_binary(op: Binary, a: u64, b: u64, ty: Type) -> Option<Value> {
    let sa = ty.signed(a);
    let sb = ty.signed(b);
    let count = b % u64::from(ty.bits());
    let bits = match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::UMulHi => ((u128::from(a) * u128::from(b)) >> ty.bits()) as u64,
        Binary::SDot4 => dot(a, b, |bits| Type::I8.signed(bits)),
        Binary::UDot4 => dot(a, b, |bits| (bits & 0xff) as i64),
        // Division by zero gives what it gives in WGSL.
        Binary::SDiv | Binary::UDiv if b == 0 => a,
        Binary::SRem | Binary::URem if b == 0 => 0,
        Binary::SDiv => sa.wrapping_div(sb) as u64,
        Binary::SRem => sa.wrapping_rem(sb) as u64,
        Binary::UDiv => a / b,
        Binary::URem => a % b,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a << count,
        Binary::LShr => a >> count,
        Binary::AShr => (sa >> count) as u64,
        Binary::SMin => sa.min(sb) as u64,
        Binary::SMax => sa.max(sb) as u64,
        Binary::UMin => a.min(b),
        Binary::UMax => a.max(b),
        _ => return None,
    };
    Some(Value::of(ty, bits))
}

/// Sums the products of four pairs of bytes. `low_byte` reads one as a number.
fn dot(a: u64, b: u64, low_byte: fn(u64) -> i64) -> u64 {
    [0, 8, 16, 24].iter().map(|shift| low_byte(a >> shift) * low_byte(b >> shift)).sum::<i64>() as u64
}

/// Computes in double. That has over twice a float's digits, so rounding twice gives the correctly rounded
/// result.
fn float_binary(op: Binary, a: f64, b: f64, ty: Type) -> Option<Value> {
    let result = match op {
        Binary::FAdd => a + b,
        Binary::FSub => a - b,
        Binary::FMul => a * b,
        Binary::FDiv => a / b,
        Binary::FMin => libm::fmin(a, b),
        Binary::FMax => libm::fmax(a, b),
        _ => return None,
    };
    Some(float(ty, result))
}

fn compare(op: Compare, a: Value, b: Value) -> Option<bool> {
    Some(match op {
        Compare::Eq | Compare::Ne => {
            let equal = match (a, b) {
                (Value::Reg(_), _) | (_, Value::Reg(_)) => return None,
                _ => a == b,
            };
            equal == (op == Compare::Eq)
        }
        Compare::SLt => a.signed()? < b.signed()?,
        Compare::SLe => a.signed()? <= b.signed()?,
        Compare::ULt => a.bits()? < b.bits()?,
        Compare::ULe => a.bits()? <= b.bits()?,
        Compare::FEq => a.as_float()? == b.as_float()?,
        Compare::FNe => a.as_float()? != b.as_float()?,
        Compare::FLt => a.as_float()? < b.as_float()?,
        Compare::FLe => a.as_float()? <= b.as_float()?,
    })
}

fn convert(op: Convert, a: Value, ty: Type) -> Option<Value> {
    let bits = a.bits()?;
    Some(match op {
        Convert::ZExt | Convert::Narrow | Convert::Bitcast | Convert::PtrToInt => Value::of(ty, bits),
        Convert::SExt => Value::of(ty, a.signed()? as u64),
        Convert::SToF if ty == Type::F32 => float(ty, (a.signed()? as f32).into()),
        Convert::UToF if ty == Type::F32 => float(ty, (bits as f32).into()),
        Convert::SToF => float(ty, a.signed()? as f64),
        Convert::UToF => float(ty, bits as f64),
        Convert::FToS if ty == Type::I64 => Value::of(ty, a.as_float()? as i64 as u64),
        Convert::FToU if ty == Type::I64 => Value::of(ty, a.as_float()? as u64),
        Convert::FToS => Value::of(ty, a.as_float()? as i32 as u64),
        Convert::FToU => Value::of(ty, (a.as_float()? as u32).into()),
        Convert::FResize => float(ty, a.as_float()?),
        Convert::IntToPtr | Convert::SpaceCast if bits == 0 => Value::zero(ty),
        Convert::IntToPtr | Convert::SpaceCast => return None,
    })
}
