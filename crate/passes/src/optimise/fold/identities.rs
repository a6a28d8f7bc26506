//! Applies algebraic identities. Each gives the same bits for every operand, so floats have almost none.

use cranelift_entity::SecondaryMap;
use webcl_ir::eval::evaluate;
use webcl_ir::{Binary, Builder, Compare, Convert, Inst, Op, Reg, Space, Type, Unary, Value};

/// Wraps a builder, and remembers how each register was computed.
pub struct Simplifier {
    pub b: Builder,
    definitions: SecondaryMap<Reg, Option<(Op, [Value; 3])>>,
}

impl Simplifier {
    pub fn new(b: Builder) -> Simplifier {
        Simplifier { b, definitions: SecondaryMap::new() }
    }

    /// Appends an instruction as it is.
    pub fn keep(&mut self, inst: Inst) {
        if inst.op.is_pure() {
            let operand = |at: usize| inst.args.get(at).copied().unwrap_or(Value::FALSE);
            self.definitions[inst.results[0]] = Some((inst.op, std::array::from_fn(operand)));
        }
        self.b.push(inst);
    }

    /// Returns the result of a pure operation, computed by the simplest means.
    pub fn make(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.simplify(op, args, ty).unwrap_or_else(|| {
            let reg = self.b.function.reg(ty);
            self.keep(Inst { results: [reg][..].into(), ..Inst::new(op, args, self.b.span) });
            reg.into()
        })
    }

    /// Returns the result of a pure operation, if there is a simpler way to compute it.
    pub fn simplify(&mut self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        evaluate(op, args, ty).or_else(|| match (op, args) {
            (Op::Unary(op), &[a]) => self.unary(op, a),
            (Op::Binary(op), &[a, b]) => self.binary(op, a, b, ty),
            (Op::Compare(op), &[a, b]) => self.compare(op, a, b),
            (Op::Convert(op), &[a]) => self.convert(op, a, ty),
            (Op::Select, &[condition, yes, no]) => self.select(condition, yes, no, ty),
            (Op::PtrAdd { .. }, &[pointer, index]) => match self.definition(index)? {
                (Op::Convert(Convert::SExt), [narrow, ..]) if self.b.type_of(narrow) == Type::I32 => {
                    Some(self.make(op, &[pointer, narrow], ty))
                }
                _ => None,
            },
            _ => None,
        })
    }

    fn definition(&self, value: Value) -> Option<(Op, [Value; 3])> {
        self.definitions[value.reg()?]
    }

    fn not(&mut self, a: Value) -> Value {
        self.make(Op::Unary(Unary::Not), &[a], self.b.type_of(a))
    }

    fn apply(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.make(Op::Binary(op), &[a, b], self.b.type_of(a))
    }

    fn unary(&mut self, op: Unary, a: Value) -> Option<Value> {
        match (op, self.definition(a)?) {
            (Unary::Not | Unary::Neg | Unary::FNeg, (Op::Unary(inner), [x, ..])) if inner == op => Some(x),
            (Unary::FAbs, (Op::Unary(inner), _)) if inner == op => Some(a),
            (Unary::Not, (Op::Compare(test), [x, y, _])) => {
                let (opposite, swapped) = test.negated()?;
                Some(self.make(Op::Compare(opposite), &if swapped { [y, x] } else { [x, y] }, Type::Bool))
            }
            _ => None,
        }
    }

    fn binary(&mut self, op: Binary, a: Value, b: Value, ty: Type) -> Option<Value> {
        use Binary::*;
        if op.is_float() {
            // Multiplying a float by one may flush a subnormal.
            let is_one = |value: Value| value.as_float() == Some(1.0) && ty != Type::F32;
            return match op {
                FMul if is_one(b) => Some(a),
                FMul if is_one(a) => Some(b),
                FDiv => Some(self.apply(FMul, a, exact_inverse(b, ty)?)),
                _ => None,
            };
        }
        if let Some(constant) = b.bits() {
            return self.with_constant(op, a, constant, ty);
        }
        match (op, a.bits()) {
            (_, Some(_)) if op.commutes() => return Some(self.apply(op, b, a)),
            (Shl | LShr | AShr, Some(0)) => return Some(a),
            (Sub | Xor, _) if a == b => return Some(Value::zero(ty)),
            (And | Or | SMin | SMax | UMin | UMax, _) if a == b => return Some(a),
            _ => {}
        }
        match (op, self.definition(a)?, self.definition(b)?) {
            // This covers C's `&` and `|` of two truth values, and those of vector masks.
            (
                And | Or | Xor,
                (widen @ Op::Convert(Convert::ZExt | Convert::SExt), [x, ..]),
                (other, [y, ..]),
            ) if widen == other && [x, y].map(|value| self.b.type_of(value)) == [Type::Bool; 2] => {
                let both = self.apply(op, x, y);
                Some(self.make(widen, &[both], ty))
            }
            _ => None,
        }
    }

    fn with_constant(&mut self, op: Binary, a: Value, constant: u64, ty: Type) -> Option<Value> {
        use Binary::*;
        let of = |bits| Value::of(ty, bits);
        let width = u64::from(ty.bits());
        Some(match (op, constant) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr | UMax | SDiv | UDiv, 0) | (Mul | SDiv | UDiv, 1) => a,
            (Mul | And | UMin | UMulHi | SRem | URem, 0) | (UMulHi | SRem | URem, 1) => of(0),
            (And, ones) if ones == ty.mask() => a,
            (Or, ones) if ones == ty.mask() => of(ones),
            (Xor, ones) if ones == ty.mask() => self.not(a),
            (Mul | SDiv, ones) if ones == ty.mask() => self.make(Op::Unary(Unary::Neg), &[a], ty),
            (SRem, ones) if ones == ty.mask() => of(0),
            (Sub, _) => self.apply(Add, a, of(constant.wrapping_neg())),
            (Shl | LShr | AShr, count) if count >= width => self.apply(op, a, of(count % width)),
            (UDiv, _) if constant.is_power_of_two() => {
                self.apply(LShr, a, of(constant.trailing_zeros().into()))
            }
            (URem, _) if constant.is_power_of_two() => self.apply(And, a, of(constant - 1)),
            _ => match (op, self.definition(a)?) {
                (Add | Mul | And | Or | Xor, (inner, [x, earlier @ Value::Const(..), _]))
                    if inner == Op::Binary(op) =>
                {
                    let both = self.apply(op, earlier, of(constant));
                    self.apply(op, x, both)
                }
                (Shl | LShr, (inner, [x, Value::Const(_, earlier), _])) if inner == Op::Binary(op) => {
                    if earlier + constant < width {
                        self.apply(op, x, of(earlier + constant))
                    } else {
                        of(0)
                    }
                }
                _ => return None,
            },
        })
    }

    fn compare(&mut self, op: Compare, a: Value, b: Value) -> Option<Value> {
        if op.is_float() {
            return None;
        }
        if a == b {
            return Some(Value::bool(matches!(op, Compare::Eq | Compare::SLe | Compare::ULe)));
        }
        let (variable, constant) = match (a, b) {
            (_, Value::Const(..)) => (a, b),
            (Value::Const(..), _) => (b, a),
            _ => return None,
        };
        // A value that is one of two constants is tested by the condition that chose between them.
        let ty = self.b.type_of(constant);
        let (condition, yes, no) = match self.definition(variable) {
            _ if ty == Type::Bool => (variable, Value::TRUE, Value::FALSE),
            Some((Op::Select, [condition, yes, no])) => (condition, yes, no),
            Some((widen @ Op::Convert(Convert::ZExt | Convert::SExt), [x, ..]))
                if self.b.type_of(x) == Type::Bool =>
            {
                (x, evaluate(widen, &[Value::TRUE], ty)?, Value::zero(ty))
            }
            _ => return None,
        };
        let outcome =
            |value| evaluate(Op::Compare(op), &[a, b].map(|x| if x == variable { value } else { x }), ty);
        let outcomes = [condition, outcome(yes)?, outcome(no)?];
        Some(self.make(Op::Select, &outcomes, Type::Bool))
    }

    fn convert(&mut self, op: Convert, a: Value, ty: Type) -> Option<Value> {
        use Convert::*;
        let (Op::Convert(inner), [x, ..]) = self.definition(a)? else { return None };
        let from = self.b.type_of(x);
        let direct = match (op, inner) {
            (Bitcast, Bitcast) | (Narrow, ZExt | SExt) if from == ty => return Some(x),
            (SpaceCast, SpaceCast) if from == ty && ty != Type::Ptr(Space::Generic) => return Some(x),
            (FResize, FResize) if from == ty && from.bits() < self.b.type_of(a).bits() => return Some(x),
            (Narrow, ZExt | SExt) if from.bits() < ty.bits() => inner,
            (Narrow, ZExt | SExt | Narrow) => Narrow,
            (ZExt | SExt, ZExt) | (SExt, SExt) => inner,
            (SToF, SExt) if from != Type::Bool => SToF,
            (SToF | UToF, ZExt) if from != Type::Bool => UToF,
            _ => return None,
        };
        Some(self.make(Op::Convert(direct), &[x], ty))
    }

    fn select(&mut self, condition: Value, yes: Value, no: Value, ty: Type) -> Option<Value> {
        Some(match (yes, no) {
            _ if yes == no => yes,
            (_, Value::FALSE) => self.apply(Binary::And, condition, yes),
            (Value::TRUE, _) => self.apply(Binary::Or, condition, no),
            (Value::FALSE, _) | (_, Value::TRUE) => {
                let opposite = self.not(condition);
                self.select(opposite, no, yes, ty)?
            }
            (Value::Const(_, 1), Value::Const(_, 0)) if ty.is_int() => {
                self.make(Op::Convert(Convert::ZExt), &[condition], ty)
            }
            _ => match self.definition(condition)? {
                (Op::Unary(Unary::Not), [opposite, ..]) => self.make(Op::Select, &[opposite, no, yes], ty),
                (Op::Compare(test), [a, b, _]) if ty == Type::I32 => self.extreme(test, [a, b], [yes, no])?,
                _ => return None,
            },
        })
    }

    /// Finds the `min` or `max` in a choice between the operands of its own test, such as `x >= 8 ? 7 : x`.
    fn extreme(&mut self, test: Compare, [a, b]: [Value; 2], [yes, no]: [Value; 2]) -> Option<Value> {
        let (least, most, read): (_, _, fn(Value) -> Option<i64>) = match test {
            Compare::SLt | Compare::SLe => (Binary::SMin, Binary::SMax, Value::signed),
            Compare::ULt | Compare::ULe => (Binary::UMin, Binary::UMax, |value| Some(value.bits()? as i64)),
            _ => return None,
        };
        // A constant may also be the nearest value on the test's other side.
        let step = if matches!(test, Compare::SLt | Compare::ULt) { 1 } else { -1 };
        let is_near =
            |choice, operand, step| read(operand).is_some_and(|own| read(choice) == Some(own + step));
        let are_operands = |left: Value, right: Value| {
            left == a && (right == b || is_near(right, b, -step)) || right == b && is_near(left, a, step)
        };
        let op = if are_operands(yes, no) { least } else { are_operands(no, yes).then_some(most)? };
        Some(self.apply(op, yes, no))
    }
}

/// Returns the inverse of a constant power of two, if both are normal numbers.
fn exact_inverse(divisor: Value, ty: Type) -> Option<Value> {
    let power = divisor.as_float().filter(|value| value.to_bits() << 12 == 0)?;
    let inverse = Value::float(ty, 1.0 / power);
    (divisor.is_normal_float() && inverse.is_normal_float()).then_some(inverse)
}
