//! Checks unary and binary operators.

use super::Checker;
use crate::rule;
use crate::tree::ExprId;
use crate::types::{Kind, Scalar, Type};
use webcl_ir::{Binary, Compare, Op, Span, Unary};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// The operations are for signed, unsigned and float operands, in that order.
    Arithmetic(Binary, Binary, Option<Binary>),
    /// The operations are for signed and unsigned operands, in that order.
    Shift(Binary, Binary),
    /// The tests are for signed, unsigned and float operands. The flag says whether the operands are swapped.
    Comparison([Compare; 3], bool),
    Logical(Binary),
}

#[derive(Clone, Copy)]
pub struct Operator {
    text: &'static str,
    /// An operator of higher precedence binds tighter.
    pub precedence: u8,
    class: Class,
}

impl Operator {
    pub fn of(text: &str) -> Option<Operator> {
        use Binary::*;
        use Class::*;
        const LESS: [Compare; 3] = [Compare::SLt, Compare::ULt, Compare::FLt];
        const AT_MOST: [Compare; 3] = [Compare::SLe, Compare::ULe, Compare::FLe];
        const TABLE: [(&str, u8, Class); 18] = [
            ("*", 10, Arithmetic(Mul, Mul, Some(FMul))),
            ("/", 10, Arithmetic(SDiv, UDiv, Some(FDiv))),
            ("%", 10, Arithmetic(SRem, URem, None)),
            ("+", 9, Arithmetic(Add, Add, Some(FAdd))),
            ("-", 9, Arithmetic(Sub, Sub, Some(FSub))),
            ("<<", 8, Shift(Shl, Shl)),
            (">>", 8, Shift(AShr, LShr)),
            ("<", 7, Comparison(LESS, false)),
            (">", 7, Comparison(LESS, true)),
            ("<=", 7, Comparison(AT_MOST, false)),
            (">=", 7, Comparison(AT_MOST, true)),
            ("==", 6, Comparison([Compare::Eq, Compare::Eq, Compare::FEq], false)),
            ("!=", 6, Comparison([Compare::Ne, Compare::Ne, Compare::FNe], false)),
            ("&", 5, Arithmetic(And, And, None)),
            ("^", 4, Arithmetic(Xor, Xor, None)),
            ("|", 3, Arithmetic(Or, Or, None)),
            ("&&", 2, Logical(And)),
            ("||", 1, Logical(Or)),
        ];
        let &(text, precedence, class) = TABLE.iter().find(|&&(own, ..)| own == text)?;
        Some(Operator { text, precedence, class })
    }

    /// Returns the operator of a compound assignment such as `+=`.
    pub fn of_assignment(text: &str) -> Option<Operator> {
        let operator = Operator::of(text.strip_suffix('=')?)?;
        matches!(operator.class, Class::Arithmetic(..) | Class::Shift(..)).then_some(operator)
    }
}

impl Checker<'_> {
    /// Checks `+`, `-`, `~` or `!`.
    pub fn unary(&mut self, operator: &str, operand: ExprId, span: Span) -> ExprId {
        let operand = self.rvalue(operand);
        let op = match (operator, self[operand].ty.kind) {
            ("!", Kind::Number(..) | Kind::Pointer(_)) => {
                let scalar = self[operand].ty.as_number().map_or(Scalar::Int, |(scalar, _)| scalar);
                let flags = self.is_nonzero(operand);
                let flags = self.componentwise(Op::Unary(Unary::Not), &[flags], self[flags].ty, span);
                return self.truth_value(flags, scalar);
            }
            ("+", Kind::Number(..)) => None,
            ("-", Kind::Number(scalar, _)) => Some(if scalar.is_float() { Unary::FNeg } else { Unary::Neg }),
            ("~", Kind::Number(scalar, _)) if !scalar.is_float() => Some(Unary::Not),
            _ => {
                let message = format!("`{operator}` cannot take {{}}");
                return self.type_error(rule::OPERANDS, span, &message, &[self[operand].ty]);
            }
        };
        let operand = self.promote(operand);
        match op {
            Some(op) => {
                let result = self.componentwise(Op::Unary(op), &[operand], self[operand].ty, span);
                self.weak_negation(result, operand)
            }
            None => operand,
        }
    }

    pub fn binary(&mut self, operator: Operator, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let a = self.rvalue(a);
        let b = self.rvalue(b);
        let left = self[a].ty;
        let right = self[b].ty;
        let is_scalar = |ty: Type| ty.is_pointer() || ty.as_scalar().is_some();
        let result = match operator.class {
            Class::Logical(op) if is_scalar(left) && is_scalar(right) => Some(self.logical(op, a, b, span)),
            _ if left.is_pointer() || right.is_pointer() => self.on_pointers(operator.class, a, b, span),
            Class::Shift(signed, unsigned) => self.shift(signed, unsigned, a, b, span),
            class => self.on_numbers(class, a, b, span),
        };
        result.unwrap_or_else(|| {
            let message = format!("`{}` cannot take {{}} and {{}}", operator.text);
            self.type_error(rule::OPERANDS, span, &message, &[left, right])
        })
    }

    /// Returns the type and component count that the usual arithmetic conversions give (OpenCL 1.2, 6.2.6).
    pub(super) fn common_number(&self, a: ExprId, b: ExprId) -> Option<(Scalar, u8)> {
        match (self[a].ty.as_number()?, self[b].ty.as_number()?) {
            ((x, 1), (y, 1)) => Some((x.max(y).promoted(), 1)),
            (vector @ (element, _), (_, 1)) => self.widens_to(b, element).then_some(vector),
            ((_, 1), vector @ (element, _)) => self.widens_to(a, element).then_some(vector),
            (x, y) => (x == y).then_some(x),
        }
    }

    /// Returns whether a scalar may join a vector of `element`s: it has no greater rank or, outside the
    /// strict dialect, is a weak double or a constant that fits.
    fn widens_to(&self, value: ExprId, element: Scalar) -> bool {
        let fits = match self.integer_value(value) {
            Some(value) => element.is_float() || element.holds(value),
            None => element.is_float() && (self.values(value).is_some() || self.is_weak(value)),
        };
        self[value].ty.as_scalar() <= Some(element) || fits && !self.dialect.is_strict
    }

    fn on_numbers(&mut self, class: Class, a: ExprId, b: ExprId, span: Span) -> Option<ExprId> {
        let (scalar, components) = self.common_number(a, b)?;
        let a = self.convert(a, scalar, components);
        let b = self.convert(b, scalar, components);

        let flags = match class {
            Class::Arithmetic(signed, unsigned, float) => {
                let op = scalar.by_class(Some(signed), Some(unsigned), float)?;
                let divides = !scalar.is_float() && matches!(signed, Binary::SDiv | Binary::SRem);
                if divides && self.integer_value(b) == Some(0) && !self.context.is_dead {
                    self.warn(rule::DIVISION, span, "division by zero");
                }
                let result =
                    self.componentwise(Op::Binary(op), &[a, b], Type::number(scalar, components), span);
                return Some(self.weak_arithmetic(result, op, a, b));
            }
            Class::Comparison([signed, unsigned, float], swapped) => {
                self.compare(scalar.by_class(signed, unsigned, float), swapped, a, b, span)
            }
            Class::Logical(op) => {
                let flags = [self.is_nonzero(a), self.is_nonzero(b)];
                self.componentwise(Op::Binary(op), &flags, Type::number(Scalar::Bool, components), span)
            }
            Class::Shift(..) => return None,
        };
        Some(self.truth_value(flags, scalar))
    }

    /// Returns the `bool`s for `a test b`, or for `b test a` if `swapped`. Either way, `a` is evaluated
    /// first.
    pub(super) fn compare(
        &mut self,
        test: Compare,
        swapped: bool,
        a: ExprId,
        b: ExprId,
        span: Span,
    ) -> ExprId {
        let (left, right) = if swapped { (b, a) } else { (a, b) };
        if let Some(flag) = self.compare_by_threshold(test, left, right, span) {
            return flag;
        }
        let (a, b) = self.forms_to_compare(a, b);
        let ty = Type::number(Scalar::Bool, self[a].ty.components());
        if !swapped {
            return self.componentwise(Op::Compare(test), &[a, b], ty, span);
        }
        let flags = self.componentwise(Op::Compare(test), &[b, a], ty, span);
        self.sequence(&[a, flags], span)
    }

    fn shift(
        &mut self,
        signed: Binary,
        unsigned: Binary,
        a: ExprId,
        b: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let a = self.promote(a);
        let (scalar, components) = self[a].ty.as_number()?;
        let (count, count_components) = self[b].ty.as_number()?;
        if scalar.is_float() || count.is_float() || count_components != 1 && count_components != components {
            return None;
        }
        let op = if scalar.is_signed() { signed } else { unsigned };
        let b = self.convert(b, scalar, count_components);
        Some(self.componentwise(Op::Binary(op), &[a, b], self[a].ty, span))
    }

    fn logical(&mut self, op: Binary, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let a = self.is_nonzero(a);
        let b = self.is_nonzero(b);
        let flag = if self.is_cheap(b) && self.values(a).is_none() {
            self.componentwise(Op::Binary(op), &[a, b], Type::BOOL, span)
        } else {
            let short_circuit = self.integer((op == Binary::Or).into(), Scalar::Bool, span);
            if op == Binary::Or {
                self.choose(a, short_circuit, b, span)
            } else {
                self.choose(a, b, short_circuit, span)
            }
        };
        self.truth_value(flag, Scalar::Int)
    }

    fn on_pointers(&mut self, class: Class, a: ExprId, b: ExprId, span: Span) -> Option<ExprId> {
        let left = self[a].ty;
        let right = self[b].ty;
        match class {
            Class::Arithmetic(Binary::Add, ..) if right.is_integer() => {
                Some(self.offset_pointer(a, b, 1, span))
            }
            Class::Arithmetic(Binary::Add, ..) if left.is_integer() => {
                Some(self.offset_pointer(b, a, 1, span))
            }
            Class::Arithmetic(Binary::Sub, ..) if right.is_integer() => {
                Some(self.offset_pointer(a, b, -1, span))
            }
            Class::Arithmetic(Binary::Sub, ..) if left.is_pointer() && right.is_pointer() => {
                let a = self.generic_like(a, right);
                let b = self.generic_like(b, left);
                let Some((x, y)) = self.pointees(self[a].ty, self[b].ty, span) else {
                    return Some(self.invalid(span));
                };
                self.types.same(x, y).then(|| self.pointer_difference(a, b, span))
            }
            Class::Comparison([_, test, _], swapped) => {
                let (a, b) = self.common_pointers(a, b, span)?;
                let flag = self.compare(test, swapped, a, b, span);
                Some(self.truth_value(flag, Scalar::Int))
            }
            _ => None,
        }
    }

    fn pointer_difference(&mut self, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let Some(size) = self.stride(self[a].ty, span) else { return self.invalid(span) };
        let bytes = match self.location(a).zip(self.location(b)) {
            Some(((x, from), (y, to))) if x == y => {
                self.integer(from.wrapping_sub(to) as u64, Scalar::Int, span)
            }
            _ => self.componentwise(Op::PtrDiff, &[a, b], Type::INT, span),
        };
        let size = self.integer(size.into(), Scalar::Int, span);
        self.componentwise(Op::Binary(Binary::SDiv), &[bytes, size], Type::INT, span)
    }

    /// Converts two operands, of which at least one is a pointer, to pointers of one type.
    pub(super) fn common_pointers(&mut self, a: ExprId, b: ExprId, span: Span) -> Option<(ExprId, ExprId)> {
        let left = self[a].ty;
        let right = self[b].ty;
        if left.is_pointer() && (right.is_integer() || self.is_null(b)) {
            return Some((a, self.coerce(b, left)));
        }
        if right.is_pointer() && (left.is_integer() || self.is_null(a)) {
            return Some((self.coerce(a, right), b));
        }
        if !left.is_pointer() || !right.is_pointer() {
            return None;
        }
        let a = self.generic_like(a, right);
        let b = self.generic_like(b, left);
        let Some((x, y)) = self.pointees(self[a].ty, self[b].ty, span) else {
            return Some((self.invalid(span), b));
        };
        let agree = self.types.same(x, y);
        if !agree && !x.is_void() && !y.is_void() {
            let message = self.describe("{} and {} point to different types", &[left, right]);
            self.warn(rule::POINTER_TYPE, span, message);
        }
        let ty = self
            .types
            .pointer_to(if agree { x } else { Type::VOID }.with_qualifiers_of(x).with_qualifiers_of(y));
        Some((self.retype(a, ty, self[a].span), self.retype(b, ty, self[b].span)))
    }

    /// Checks `lvalue op= value`. As in clang, the value is evaluated first.
    pub fn compound_assign(
        &mut self,
        operator: Operator,
        lvalue: ExprId,
        value: ExprId,
        span: Span,
    ) -> ExprId {
        let value = self.rvalue(value);
        let target = self[lvalue].ty.as_number().map_or(Scalar::Int, |(scalar, _)| scalar);
        let value = self.commit(value, target);
        let (_, store) = self.update(operator, lvalue, value, span);
        self.sequence(&[value, store], span)
    }

    /// Checks `++` or `--`.
    pub fn increment(&mut self, text: &str, lvalue: ExprId, is_postfix: bool, span: Span) -> ExprId {
        let ty = self[lvalue].ty;
        let scalar = match ty.kind {
            Kind::Number(scalar, 1) if !scalar.is_float() || !self.dialect.is_strict => Scalar::Int,
            Kind::Number(scalar, _) if !scalar.is_float() => scalar,
            Kind::Pointer(_) => Scalar::Int,
            _ => {
                return self.type_error(rule::OPERANDS, span, &format!("`{text}` cannot take {{}}"), &[ty]);
            }
        };
        let Some(operator) = Operator::of(&text[..1]) else { return self.invalid(span) };
        let one = self.integer(1, scalar, span);
        let (old, store) = self.update(operator, lvalue, one, span);
        if is_postfix { self.sequence(&[store, old], span) } else { store }
    }

    /// Returns the lvalue's old value, and the store of its new one.
    fn update(&mut self, operator: Operator, lvalue: ExprId, value: ExprId, span: Span) -> (ExprId, ExprId) {
        let old = if self.is_assignable(lvalue) { self.rvalue(lvalue) } else { self.invalid(span) };
        let new = self.binary(operator, old, value, span);
        let new = self.coerce(new, self[lvalue].ty);
        (old, self.store(lvalue, new, span))
    }

    pub fn comma(&mut self, first: ExprId, second: ExprId, span: Span) -> ExprId {
        let second = self.rvalue(second);
        if self[second].ty.is_record() {
            return self.result(&[first], second, span);
        }
        self.sequence(&[first, second], span)
    }
}
