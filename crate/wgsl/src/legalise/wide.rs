//! Expresses the harder 64-bit operations through additions, multiplications, shifts, bit operations
//! and comparisons: those that `pairs` can split, and that wgpu's own type has.

use webcl_ir::{
    Binary, Block, Builder, Compare, Convert, FuncId, Function, Module, Op, Span, Type, Unary, Unroll, Value,
    ValueInfo,
};
use webcl_passes::rewrite::{each_function, name, one, rewrite};

/// This factor outweighs the errors that WGSL allows an estimate: two conversions, a division and a product, together
/// under 2^-19.
const UNDERESTIMATE: f64 = 1.0 - 1.0 / (1 << 19) as f64;

pub fn run(module: &mut Module, native: bool) {
    let mut divide: Option<FuncId> = None;
    each_function(module, |module, function| {
        rewrite(function, |b, inst, args| {
            let from = b.type_of(*args.first()?);
            let to = b.function.regs[*inst.results.first()?].ty;
            one(match (inst.op, from, to) {
                (Op::Binary(Binary::UMulHi), ..) if native => {
                    let [x, y] = [args[0], args[1]].map(|value| b.resize(value, Type::I64, false));
                    let product = b.binary(Binary::Mul, x, y);
                    halves(b, product)[1]
                }
                (Op::Unary(Unary::Clz), Type::I32, _) if !native => leading_zeros(b, args[0]),
                (Op::Unary(Unary::Neg), Type::I64, _) => b.binary(Binary::Sub, Value::zero(to), args[0]),
                (Op::Unary(op @ (Unary::Clz | Unary::Popcount)), Type::I64, _) => {
                    let count = count_bits(b, op, args[0], native);
                    b.resize(count, to, false)
                }
                (Op::Convert(Convert::UToF), Type::I64, Type::F32) => to_float(b, args[0]),
                (Op::Convert(Convert::SToF), Type::I64, Type::F32) => {
                    let (negative, magnitude) = sign_and_magnitude(b, args[0]);
                    let float = to_float(b, magnitude);
                    let negated = b.unary(Unary::FNeg, float);
                    b.select(negative, negated, float)
                }
                (Op::Convert(Convert::FToU), Type::F32, Type::I64) => from_float(b, args[0]),
                (Op::Convert(Convert::FToS), Type::F32, Type::I64) => {
                    let negative = b.compare(Compare::FLt, args[0], Value::zero(from));
                    let size = b.unary(Unary::FAbs, args[0]);
                    let magnitude = from_float(b, size);
                    negate_if(b, negative, magnitude)
                }
                // NVIDIA's driver (580) miscompiles some 64-bit divisions by a variable.
                (
                    Op::Binary(op @ (Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem)),
                    Type::I64,
                    _,
                ) if !native || args[1].reg().is_some() => {
                    let divide = *divide.get_or_insert_with(|| module.functions.push(long_division()));
                    division(b, op, args[0], args[1], divide)
                }
                (
                    Op::Binary(op @ (Binary::SMin | Binary::SMax | Binary::UMin | Binary::UMax)),
                    Type::I64,
                    _,
                ) => {
                    let test =
                        if matches!(op, Binary::SMin | Binary::SMax) { Compare::SLt } else { Compare::ULt };
                    let less = b.compare(test, args[0], args[1]);
                    let chosen = usize::from(matches!(op, Binary::SMax | Binary::UMax));
                    b.select(less, args[chosen], args[1 - chosen])
                }
                _ => return None,
            })
        });
    });
}

/// Returns the low word and then the high one.
fn halves(b: &mut Builder, value: Value) -> [Value; 2] {
    [value, b.binary_with(Binary::LShr, value, 32u32)].map(|half| b.resize(half, Type::I32, false))
}

fn join(b: &mut Builder, low: Value, high: Value) -> Value {
    let [low, high] = [low, high].map(|half| b.resize(half, Type::I64, false));
    let raised = b.binary_with(Binary::Shl, high, 32u32);
    b.binary(Binary::Or, low, raised)
}

/// Returns the leading zeros or the set bits of a 64-bit value, as an `I32`.
fn count_bits(b: &mut Builder, op: Unary, value: Value, native: bool) -> Value {
    let [low, high] = halves(b, value);
    let [of_low, of_high] = [low, high]
        .map(|half| if op == Unary::Clz && !native { leading_zeros(b, half) } else { b.unary(op, half) });
    let both = b.binary(Binary::Add, of_low, of_high);
    let high_is_zero = b.compare(Compare::Eq, high, Value::u32(0));
    if op == Unary::Clz { b.select(high_is_zero, both, of_high) } else { both }
}

/// Reads a word's leading zeros from the exponent of a float, where Tint would search for them in five steps.
/// With the bit after the leading one cleared, the conversion cannot round up to a power of two.
fn leading_zeros(b: &mut Builder, word: Value) -> Value {
    let followers = b.binary_with(Binary::LShr, word, 1u32);
    let others = b.unary(Unary::Not, followers);
    let sparse = b.binary(Binary::And, word, others);
    let float = b.convert(Convert::UToF, sparse, Type::F32);
    let bits = b.bitcast(float, Type::I32);
    let field = b.binary_with(Binary::LShr, bits, 23u32);
    let zeros = b.binary(Binary::Sub, Value::u32(127 + 31), field);
    b.binary_with(Binary::UMin, zeros, 32u32)
}

fn negate_if(b: &mut Builder, condition: Value, value: Value) -> Value {
    let negated = b.binary(Binary::Sub, Value::zero(Type::I64), value);
    b.select(condition, negated, value)
}

fn sign_and_magnitude(b: &mut Builder, value: Value) -> (Value, Value) {
    let negative = b.compare(Compare::SLt, value, Value::zero(Type::I64));
    (negative, negate_if(b, negative, value))
}

/// Converts the top 32 significant bits, with a sticky last bit for the rest, so that it rounds once.
fn to_float(b: &mut Builder, value: Value) -> Value {
    let high = halves(b, value)[1];
    let zeros = b.unary(Unary::Clz, high);
    let wide_zeros = b.resize(zeros, Type::I64, false);
    let raised = b.binary(Binary::Shl, value, wide_zeros);
    let [rest, top] = halves(b, raised);
    let sticky = b.binary_with(Binary::UMin, rest, 1u32);
    let significand = b.binary(Binary::Or, top, sticky);
    let exponent = b.binary(Binary::Sub, Value::u32(127 + 32), zeros);
    let scale = b.binary_with(Binary::Shl, exponent, 23u32);
    let rounded = b.convert(Convert::UToF, significand, Type::F32);
    let scale = b.bitcast(scale, Type::F32);
    b.binary(Binary::FMul, rounded, scale)
}

/// Truncates a float that is not negative. Each step is exact, since the parts above and below 2^32 are
/// floats too.
fn from_float(b: &mut Builder, value: Value) -> Value {
    let word = 2f64.powi(32);
    let scaled = b.binary(Binary::FMul, value, Value::float(Type::F32, 1.0 / word));
    let upper = b.unary(Unary::Trunc, scaled);
    let upper_part = b.binary(Binary::FMul, upper, Value::float(Type::F32, word));
    let lower = b.binary(Binary::FSub, value, upper_part);
    let [low, high] = [lower, upper].map(|half| b.convert(Convert::FToU, half, Type::I32));
    join(b, low, high)
}

fn division(b: &mut Builder, op: Binary, x: Value, y: Value, divide: FuncId) -> Value {
    let signed = matches!(op, Binary::SDiv | Binary::SRem);
    let [(x_negative, x), (y_negative, y)] =
        [x, y].map(|value| if signed { sign_and_magnitude(b, value) } else { (Value::FALSE, value) });
    let both = b.emit(Op::Call(divide), &[x, y], &[Type::I64; 2]);
    if matches!(op, Binary::SRem | Binary::URem) {
        return negate_if(b, x_negative, both[1]);
    }
    let signs_differ = b.binary(Binary::Xor, x_negative, y_negative);
    negate_if(b, signs_differ, both[0])
}

/// Builds the function that gives the unsigned quotient and remainder. Each iteration subtracts an estimate
/// of the quotient that is never too large, and leaves at most 2^-18 of it, so there are at most five.
fn long_division() -> Function {
    let mut b = Builder::new(Function::new("divide_long", Span::default()));
    b.function.returns = vec![Type::I64; 2];
    let [x, y] = ["dividend", "divisor"].map(|text| {
        let param = b.parameter(Type::I64);
        name(&mut b.function, param, text)
    });
    let [x_low, x_high] = halves(&mut b, x);
    let [y_low, y_high] = halves(&mut b, y);
    let zero = Value::zero(Type::I64);
    let highs = b.binary(Binary::Or, x_high, y_high);
    let [by_zero, short] =
        [(y, zero), (highs, Value::u32(0))].map(|(value, zero)| b.compare(Compare::Eq, value, zero));
    b.when(by_zero, |b| b.jump(Op::Return, &[x, zero]));
    b.when(short, |b| {
        let both = [Binary::UDiv, Binary::URem].map(|op| {
            let result = b.binary(op, x_low, y_low);
            b.resize(result, Type::I64, false)
        });
        b.jump(Op::Return, &both);
    });
    let divisor = roughly(&mut b, y);
    let reciprocal = b.binary(Binary::FDiv, Value::float(Type::F32, UNDERESTIMATE), divisor);
    let label = b.function.label();
    let params = ["quotient", "rest"].map(|text| b.function.regs.push(ValueInfo::named(Type::I64, text)));
    let [quotient, rest] = params.map(Value::from);
    b.open();
    let done = b.compare(Compare::ULt, rest, y);
    b.when(done, |b| b.jump(Op::Break(label), &[quotient, rest]));
    let dividend = roughly(&mut b, rest);
    let estimate = b.binary(Binary::FMul, dividend, reciprocal);
    let at_least_one = b.binary(Binary::FMax, estimate, Value::float(Type::F32, 1.0));
    let part = from_float(&mut b, at_least_one);
    let taken = b.binary(Binary::Mul, part, y);
    let next = [b.binary(Binary::Add, quotient, part), b.binary(Binary::Sub, rest, taken)];
    b.jump(Op::Continue(label), &next);
    let body = Block { params: params.to_vec(), ..b.close() };
    let both = b.construct(Op::Loop(label, Unroll::Never), &[zero, x], vec![body], &[Type::I64; 2]);
    b.jump(Op::Return, &both);
    b.finish()
}

/// Converts an unsigned value to a float, to within three roundings.
fn roughly(b: &mut Builder, value: Value) -> Value {
    let [low, high] = halves(b, value).map(|half| b.convert(Convert::UToF, half, Type::F32));
    let raised = b.binary(Binary::FMul, high, Value::float(Type::F32, 2f64.powi(32)));
    b.binary(Binary::FAdd, raised, low)
}
