//! Keeps drivers from changing what float arithmetic means, and handles the float types WGSL lacks.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use webcl_ir::{Binary, Builder, Compare, Convert, Function, Input, Op, Reg, Type, Unary, Value};
use webcl_passes::rewrite::{one, rewrite};
use webcl_passes::{Doubles, Floats};

/// How many additions deep a term is looked for that another cancels.
const CANCELLATION_DEPTH: usize = 3;

/// Changes the type of every register, variable, constant and result.
pub fn retype(function: &mut Function, new_type: impl Fn(Type) -> Type) {
    function.regs.values_mut().chain(function.vars.values_mut()).for_each(|slot| slot.ty = new_type(slot.ty));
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
        let is_idle = inst.op == Op::Convert(Convert::Bitcast)
            && b.type_of(args[0]) == b.type_of(inst.results[0].into());
        is_idle.then(|| args.into())
    });
}

/// Drivers treat floats as real numbers: `(a + b) - a` becomes `b`, `x * 0` zero and `x != x` false.
/// Unless the program allows that, this hides an operand from them wherever it would change a result
/// by more than rounding. A pin is an exclusive or with a zero that is known only at run time.
pub fn pin(function: &mut Function, relaxed: bool) {
    let mut definitions = Definitions::new();
    rewrite(function, |b, inst, args| {
        if let (Op::Binary(_) | Op::Unary(Unary::FNeg), &[reg]) = (inst.op, &inst.results[..]) {
            definitions[reg] = Some((inst.op, inst.args[0], inst.args[inst.args.len() - 1]));
        }
        let pinned: &[usize] = match (inst.op, &inst.args[..]) {
            (Op::Unary(Unary::Pin), _) => return one(hide(b, args[0])),
            _ if relaxed => return None,
            (Op::Compare(test @ (Compare::FEq | Compare::FNe)), [x, y]) if x == y => {
                let ty = b.type_of(args[0]);
                let [bits, infinity] =
                    [args[0], Value::float(ty, f64::INFINITY)].map(|value| bits_of(b, value));
                let magnitude = b.binary_with(Binary::And, bits, ty.mask() >> 1);
                return one(match test {
                    Compare::FEq => b.compare(Compare::ULe, magnitude, infinity),
                    _ => b.compare(Compare::ULt, infinity, magnitude),
                });
            }
            (Op::Binary(op @ (Binary::FAdd | Binary::FSub)), &[x, y]) => {
                let (left, right) =
                    (terms(&definitions, x, false), terms(&definitions, y, op == Binary::FSub));
                match (
                    left.iter().any(|&(term, negative)| right.contains(&(term, !negative))),
                    left.len(),
                    right.len(),
                ) {
                    (false, ..) => return None,
                    (true, 1, 2..) => &[1],
                    (true, 2.., 2..) if x != y => &[0, 1],
                    (true, ..) => &[0],
                }
            }
            (Op::Binary(Binary::FDiv), [x, y]) if x == y => &[0],
            (Op::Binary(Binary::FMul | Binary::FDiv), [x, _]) if x.as_float() == Some(0.0) => &[0],
            (Op::Binary(Binary::FMul), [_, y]) if y.as_float() == Some(0.0) => &[1],
            _ => return None,
        };
        let mut operands = args.to_vec();
        pinned.iter().for_each(|&at| operands[at] = hide(b, args[at]));
        one(b.value(inst.op, &operands, b.type_of(args[0])))
    });
}

type Definitions = SecondaryMap<Reg, Option<(Op, Value, Value)>>;

/// A value and all that is added up in it, each with whether it counts negatively.
fn terms(definitions: &Definitions, value: Value, negative: bool) -> SmallVec<[(Value, bool); 16]> {
    let mut terms = SmallVec::new();
    let mut work = vec![(value, negative, 0)];
    while let Some((value, negative, depth)) = work.pop() {
        terms.push(match value.as_float() {
            Some(constant) => {
                (Value::float(Type::F64, constant.abs()), negative != constant.is_sign_negative())
            }
            None => (value, negative),
        });
        match value.reg().and_then(|reg| definitions[reg]).filter(|_| depth < CANCELLATION_DEPTH) {
            Some((Op::Binary(op @ (Binary::FAdd | Binary::FSub)), x, y)) => {
                work.extend([(x, negative, depth + 1), (y, negative != (op == Binary::FSub), depth + 1)]);
            }
            Some((Op::Unary(Unary::FNeg), x, _)) => work.push((x, !negative, depth + 1)),
            _ => {}
        }
    }
    terms
}

fn bits_of(b: &mut Builder, value: Value) -> Value {
    b.bitcast(value, Type::int_of_bytes(b.type_of(value).bytes()))
}

fn hide(b: &mut Builder, value: Value) -> Value {
    let (bits, zero) = (bits_of(b, value), b.value(Op::Input(Input::Zero), &[], Type::I32));
    let zero = b.resize(zero, b.type_of(bits), false);
    let hidden = b.binary(Binary::Xor, bits, zero);
    b.bitcast(hidden, b.type_of(value))
}
