//! Removes from the IR what WebAssembly lacks, or would trap on. Afterwards 8- and 16-bit integers are held
//! in 32 bits with the upper bits clear, and only operations that keep them so are left.

use crate::maths;
use webcl_ir::{
    Access, Addressing, Binary, Builder, Compare, Convert, Function, Inst, Op, Type, Unary, Value, Values,
};
use webcl_passes::rewrite::{one, rewrite};

pub fn run(function: &mut Function) {
    rewrite(function, |b, inst, args| match inst.op {
        Op::Load(access) | Op::Store(access) => in_words(b, inst, access, args),
        Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Convert(_) => {
            let to = b.function.regs[inst.results[0]].ty;
            one(compute(b, inst.op, args, to))
        }
        _ => None,
    });
}

fn is_narrow(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16)
}

/// Loads or stores a vector of narrow components a word at a time. A load may read to the end of its last word.
fn in_words(b: &mut Builder, inst: &Inst, access: Access, args: &[Value]) -> Option<Values> {
    let (ty, components) = b.function.components(inst);
    if ty.bytes() >= 4 || components == 1 {
        return None;
    }
    let mut access = Access { packed: true, ..access };
    let each = 4 / ty.bytes();
    let int = Type::int_of_bytes(ty.bytes());
    if let Op::Load(_) = inst.op {
        let words = b.emit(Op::Load(access), args, &vec![Type::I32; components.div_ceil(each) as usize]);
        let component = |component| {
            let word = words[(component / each) as usize];
            let below = component % each * ty.bits();
            let shifted = if below == 0 { word } else { b.binary_with(Binary::LShr, word, below) };
            let bits = b.resize(shifted, int, false);
            b.bitcast(bits, ty)
        };
        return Some((0..components).map(component).collect());
    }
    let mut rest = &args[2..];
    for piece in [Type::I32, Type::I16, Type::I8].into_iter().filter(|piece| piece.bytes() >= ty.bytes()) {
        let pieces = rest.chunks_exact((piece.bytes() / ty.bytes()) as usize);
        rest = pieces.remainder();
        let values: Values = pieces.map(|components| pack(b, components, piece)).collect();
        if !values.is_empty() {
            b.effect(Op::Store(access), &[&args[..2], &values].concat());
        }
        if let Addressing::Element { offset, .. } = &mut access.addressing {
            *offset = offset.wrapping_add(values.len() as u32 * piece.bytes());
        }
    }
    Some(Values::new())
}

/// Joins narrow values into one integer, with the first in its lowest bits.
fn pack(b: &mut Builder, components: &[Value], ty: Type) -> Value {
    let int = Type::int_of_bytes(b.type_of(components[0]).bytes());
    let word = components.iter().zip(0..).fold(Value::u32(0), |word, (&component, at)| {
        let bits = b.bitcast(component, int);
        let wide = b.resize(bits, Type::I32, false);
        if at == 0 {
            return wide;
        }
        let shifted = b.binary_with(Binary::Shl, wide, at * int.bits());
        b.binary(Binary::Or, word, shifted)
    });
    b.resize(word, ty, false)
}

fn compute(b: &mut Builder, op: Op, args: &[Value], to: Type) -> Value {
    use Binary::{SDiv, SRem, UDiv, URem};
    let x = args[0];
    let from = b.type_of(args[0]);
    match op {
        Op::Convert(kind @ (Convert::ZExt | Convert::SExt)) if from == Type::Bool => {
            b.select(x, Value::of(to, if kind == Convert::SExt { u64::MAX } else { 1 }), Value::zero(to))
        }
        Op::Convert(Convert::ZExt | Convert::Narrow | Convert::Bitcast) => b.value(op, args, to),
        // These leave the upper bits clear.
        Op::Binary(Binary::And | Binary::Or | Binary::Xor | Binary::UMin | Binary::UMax) => {
            b.value(op, args, to)
        }
        Op::Convert(Convert::UToF) if is_narrow(from) => {
            let wide = b.resize(x, Type::I32, false);
            b.convert(Convert::SToF, wide, to)
        }
        Op::Convert(kind @ (Convert::FToS | Convert::FToU)) if from == Type::F32 && is_narrow(to) => {
            let word = small_integer(b, x, kind == Convert::FToS);
            b.resize(word, to, false)
        }
        _ if is_narrow(from) || is_narrow(to) => widened(b, op, args, to),
        Op::Unary(Unary::Reverse) => reverse(b, x),
        Op::Binary(Binary::SDot4) => dot(b, x, args[1], Binary::AShr),
        Op::Binary(Binary::UDot4) => dot(b, x, args[1], Binary::LShr),
        Op::Unary(Unary::NativeSqrt) => b.unary(Unary::Sqrt, x),
        // The root halves the error of a quotient under it. The scale keeps that quotient normal.
        Op::Unary(Unary::Rsqrt) if to == Type::F64 => {
            let one = Value::float(to, 1.0);
            let up = Value::float(to, 2f64.powi(100));
            let down = Value::float(to, 2f64.powi(-100));
            let is_small = b.compare(Compare::FLt, x, one);
            let scale = b.select(is_small, up, down);
            let square = b.binary(Binary::FMul, scale, scale);
            let scaled = b.binary(Binary::FMul, x, square);
            let inverse = b.binary(Binary::FDiv, one, scaled);
            let is_positive = b.compare(Compare::FLt, Value::zero(to), x);
            let radicand = b.select(is_positive, inverse, x);
            let root = b.unary(Unary::Sqrt, radicand);
            let result = b.binary(Binary::FMul, root, scale);
            let pole = b.binary(Binary::FDiv, one, root);
            b.select(is_positive, result, pole)
        }
        Op::Unary(Unary::Rsqrt) => {
            let root = b.unary(Unary::Sqrt, x);
            b.binary(Binary::FDiv, Value::float(to, 1.0), root)
        }
        Op::Unary(Unary::Sin) => maths::sine(b, x, false),
        Op::Unary(Unary::Cos) => maths::sine(b, x, true),
        Op::Unary(Unary::Tan) => {
            let sine = maths::sine(b, x, false);
            let cosine = maths::sine(b, x, true);
            b.binary(Binary::FDiv, sine, cosine)
        }
        Op::Unary(Unary::Exp2) => maths::exp2(b, x),
        Op::Unary(Unary::Log2) => maths::log2(b, x),
        Op::Binary(kind @ (SDiv | UDiv | SRem | URem)) => {
            // Dividing by one instead gives what `evaluate` gives.
            let y = args[1];
            if y.bits().is_some_and(|bits| bits != 0 && bits != to.mask()) {
                return b.binary(kind, x, y);
            }
            let least = Value::of(to, 1 << (to.bits() - 1));
            let mut traps = b.compare(Compare::Eq, y, Value::zero(to));
            let negates = b.compare(Compare::Eq, y, Value::of(to, u64::MAX));
            if kind == SDiv && negates != Value::FALSE {
                let is_least = b.compare(Compare::Eq, x, least);
                let overflows = b.and(negates, is_least);
                traps = b.binary(Binary::Or, traps, overflows);
            }
            let divisor = b.select(traps, Value::of(to, 1), y);
            b.binary(kind, x, divisor)
        }
        _ => b.value(op, args, to),
    }
}

/// Truncates a float in fewer instructions than WebAssembly's conversions take. The result's lower 16 bits are
/// theirs for any `x` of up to 2^22.
fn small_integer(b: &mut Builder, x: Value, signed: bool) -> Value {
    const LIMIT: f64 = (1 << 22) as f64;
    let raised = b.binary(Binary::FMax, x, Value::float(Type::F32, if signed { -LIMIT } else { 0.0 }));
    let clamped = b.binary(Binary::FMin, raised, Value::float(Type::F32, LIMIT - 1.0));
    let whole = b.unary(Unary::Trunc, clamped);
    // The last place of this sum is 1.
    let sum = b.binary(Binary::FAdd, whole, Value::float(Type::F32, 3.0 * LIMIT));
    b.bitcast(sum, Type::I32)
}

/// Swaps neighbouring bits, then neighbouring pairs of bits, and so on.
fn reverse(b: &mut Builder, word: Value) -> Value {
    [1u32, 2, 4, 8, 16].into_iter().fold(word, |word, width| {
        let lower_halves = u32::MAX / ((1 << width) + 1);
        let lower = b.binary_with(Binary::And, word, lower_halves);
        let raised = b.binary_with(Binary::Shl, lower, width);
        let shifted = b.binary_with(Binary::LShr, word, width);
        let lowered = b.binary_with(Binary::And, shifted, lower_halves);
        b.binary(Binary::Or, raised, lowered)
    })
}

/// Sums the products of the bytes of two words. The shift `extend` gives the bytes their signs, or none.
fn dot(b: &mut Builder, x: Value, y: Value, extend: Binary) -> Value {
    [0u32, 8, 16, 24].into_iter().fold(Value::u32(0), |sum, above| {
        let [x, y] = [x, y].map(|word| {
            let raised = b.binary_with(Binary::Shl, word, above);
            b.binary_with(extend, raised, 24u32)
        });
        let product = b.binary(Binary::Mul, x, y);
        b.binary(Binary::Add, sum, product)
    })
}

/// Does an operation on narrow integers in 32 bits.
fn widened(b: &mut Builder, op: Op, args: &[Value], to: Type) -> Value {
    use Binary::{AShr, LShr, SDiv, SMax, SMin, SRem, Shl};
    let from = b.type_of(args[0]);
    let signed = matches!(
        op,
        Op::Binary(SDiv | SRem | AShr | SMin | SMax)
            | Op::Compare(Compare::SLt | Compare::SLe)
            | Op::Convert(Convert::SExt | Convert::SToF)
    );
    let mut operands: Values = args.into();
    for operand in operands.iter_mut().filter(|_| is_narrow(from)) {
        *operand = b.resize(*operand, Type::I32, false);
        if signed {
            let raised = b.binary_with(Shl, *operand, 32 - from.bits());
            *operand = b.binary_with(AShr, raised, 32 - from.bits());
        }
    }
    if let Op::Binary(Shl | LShr | AShr) = op {
        operands[1] = b.binary_with(Binary::And, operands[1], from.bits() - 1);
    }
    let mut result = match op {
        Op::Convert(Convert::SExt) => return b.resize(operands[0], to, true),
        _ => compute(b, op, &operands, if is_narrow(to) { Type::I32 } else { to }),
    };
    if op == Op::Unary(Unary::Clz) {
        result = b.binary_with(Binary::Sub, result, 32 - from.bits());
    }
    if is_narrow(to) { b.resize(result, to, false) } else { result }
}
