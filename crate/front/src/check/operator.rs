//! Unary, binary and conditional operators.

use super::{Checker, MAX_NESTING};
use crate::rule;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Kind, Scalar, Type};
use webcl_ir::{Binary, Compare, Op, Span, Unary};

/// An operand of `&&`, `||` or `?:` that costs no more than this is evaluated without a branch.
const CHEAP: u8 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// The operation on signed, unsigned and float operands.
    Arithmetic(Binary, Binary, Option<Binary>),
    /// The operation on signed and unsigned operands.
    Shift(Binary, Binary),
    /// The test on signed, unsigned and float operands, and whether they are swapped for it.
    Comparison([Compare; 3], bool),
    Logical(Binary),
}

#[derive(Clone, Copy)]
pub struct Operator {
    text: &'static str,
    /// Higher binds tighter.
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
        let &(text, precedence, class) = TABLE.iter().find(|row| row.0 == text)?;
        Some(Operator { text, precedence, class })
    }

    /// The operator of a compound assignment such as `+=`.
    pub fn of_assignment(text: &str) -> Option<Operator> {
        let operator = Operator::of(text.strip_suffix('=')?)?;
        matches!(operator.class, Class::Arithmetic(..) | Class::Shift(..)).then_some(operator)
    }
}

impl Checker<'_> {
    /// `+`, `-`, `~` or `!`.
    pub fn unary(&mut self, operator: &str, operand: ExprId, span: Span) -> ExprId {
        let operand = self.rvalue(operand);
        let op = match (operator, self[operand].ty.kind) {
            ("!", Kind::Number(..) | Kind::Pointer(_)) => {
                let scalar = self[operand].ty.as_number().map_or(Scalar::Int, |number| number.0);
                let flags = self.is_nonzero(operand);
                let flags = self.componentwise(Op::Unary(Unary::Not), &[flags], self[flags].ty, span);
                return self.truth(flags, scalar);
            }
            ("+", Kind::Number(..)) => None,
            ("-", Kind::Number(scalar, _)) => Some(if scalar.is_float() { Unary::FNeg } else { Unary::Neg }),
            ("~", Kind::Number(scalar, _)) if !scalar.is_float() => Some(Unary::Not),
            _ => {
                let message = format!("`{operator}` cannot take {{}}");
                return self.mistyped(rule::OPERANDS, span, &message, &[self[operand].ty]);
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
        let (a, b) = (self.rvalue(a), self.rvalue(b));
        let (left, right) = (self[a].ty, self[b].ty);
        let is_scalar = |ty: Type| ty.is_pointer() || ty.as_scalar().is_some();
        let result = match operator.class {
            Class::Logical(op) if is_scalar(left) && is_scalar(right) => Some(self.logical(op, a, b, span)),
            _ if left.is_pointer() || right.is_pointer() => self.on_pointers(operator.class, a, b, span),
            Class::Shift(signed, unsigned) => self.shift(signed, unsigned, a, b, span),
            class => self.on_numbers(class, a, b, span),
        };
        result.unwrap_or_else(|| {
            let message = format!("`{}` cannot take {{}} and {{}}", operator.text);
            self.mistyped(rule::OPERANDS, span, &message, &[left, right])
        })
    }

    /// The usual arithmetic conversions (OpenCL 1.2, 6.2.6).
    fn common_number(&self, a: ExprId, b: ExprId) -> Option<(Scalar, u8)> {
        match (self[a].ty.as_number()?, self[b].ty.as_number()?) {
            ((x, 1), (y, 1)) => Some((x.max(y).promoted(), 1)),
            (vector, (_, 1)) => self.widens_to(b, vector.0).then_some(vector),
            ((_, 1), vector) => self.widens_to(a, vector.0).then_some(vector),
            (x, y) => (x == y).then_some(x),
        }
    }

    /// Whether a scalar may join a vector of `element`s: it has no greater rank or, outside the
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
        let (a, b) = (self.convert(a, scalar, components), self.convert(b, scalar, components));
        let column = if scalar.is_float() { 2 } else { usize::from(!scalar.is_signed()) };
        let flags = match class {
            Class::Arithmetic(signed, unsigned, float) => {
                let op = [Some(signed), Some(unsigned), float][column]?;
                let divides = !scalar.is_float() && matches!(signed, Binary::SDiv | Binary::SRem);
                if divides && self.integer_value(b) == Some(0) && !self.context.is_dead {
                    self.warn(rule::DIVISION, span, "division by zero");
                }
                if op == Binary::FDiv && self.rounds_through_double(a) {
                    return Some(self.through_double(Op::Binary(op), &[a, b], span));
                }
                let result =
                    self.componentwise(Op::Binary(op), &[a, b], Type::number(scalar, components), span);
                return Some(self.weak_arithmetic(result, op, a, b));
            }
            Class::Comparison(tests, swapped) => self.compare(tests[column], swapped, a, b, span),
            Class::Logical(op) => {
                let flags = [self.is_nonzero(a), self.is_nonzero(b)];
                self.componentwise(Op::Binary(op), &flags, Type::number(Scalar::Bool, components), span)
            }
            Class::Shift(..) => return None,
        };
        Some(self.truth(flags, scalar))
    }

    /// Gives the `bool`s for `a test b`, or for `b test a` if `swapped`. Either way, `a` is evaluated first.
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
        let ((scalar, components), (count, count_components)) =
            (self[a].ty.as_number()?, self[b].ty.as_number()?);
        if scalar.is_float() || count.is_float() || count_components != 1 && count_components != components {
            return None;
        }
        let (op, b) =
            (if scalar.is_signed() { signed } else { unsigned }, self.convert(b, scalar, count_components));
        Some(self.componentwise(Op::Binary(op), &[a, b], self[a].ty, span))
    }

    fn logical(&mut self, op: Binary, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let (a, b) = (self.is_nonzero(a), self.is_nonzero(b));
        let flag = if self.is_cheap(b) && self.values(a).is_none() {
            self.componentwise(Op::Binary(op), &[a, b], Type::BOOL, span)
        } else {
            let settled = self.integer((op == Binary::Or).into(), Scalar::Bool, span);
            if op == Binary::Or { self.choose(a, settled, b, span) } else { self.choose(a, b, settled, span) }
        };
        self.truth(flag, Scalar::Int)
    }

    fn on_pointers(&mut self, class: Class, a: ExprId, b: ExprId, span: Span) -> Option<ExprId> {
        let (left, right) = (self[a].ty, self[b].ty);
        match class {
            Class::Arithmetic(Binary::Add, ..) if right.is_integer() => Some(self.advance(a, b, 1, span)),
            Class::Arithmetic(Binary::Add, ..) if left.is_integer() => Some(self.advance(b, a, 1, span)),
            Class::Arithmetic(Binary::Sub, ..) if right.is_integer() => Some(self.advance(a, b, -1, span)),
            Class::Arithmetic(Binary::Sub, ..) if left.is_pointer() && right.is_pointer() => {
                let Some((x, y)) = self.targets(left, right, span) else { return Some(self.invalid(span)) };
                self.types.same(x, y).then(|| self.distance(a, b, span))
            }
            Class::Comparison([_, test, _], swapped) => {
                let (a, b) = self.common_pointers(a, b, span)?;
                let flag = self.compare(test, swapped, a, b, span);
                Some(self.truth(flag, Scalar::Int))
            }
            _ => None,
        }
    }

    fn distance(&mut self, a: ExprId, b: ExprId, span: Span) -> ExprId {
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

    /// Two operands, of which one at least is a pointer, as pointers of one type.
    fn common_pointers(&mut self, a: ExprId, b: ExprId, span: Span) -> Option<(ExprId, ExprId)> {
        let (left, right) = (self[a].ty, self[b].ty);
        if left.is_pointer() && (right.is_integer() || self.is_null(b)) {
            return Some((a, self.coerce(b, left)));
        }
        if right.is_pointer() && (left.is_integer() || self.is_null(a)) {
            return Some((self.coerce(a, right), b));
        }
        if !left.is_pointer() || !right.is_pointer() {
            return None;
        }
        let Some((x, y)) = self.targets(left, right, span) else { return Some((self.invalid(span), b)) };
        let agree = self.types.same(x, y);
        if !agree && !x.is_void() && !y.is_void() {
            let message = self.describe("{} and {} point to different types", &[left, right]);
            self.warn(rule::POINTER_TYPE, span, message);
        }
        let ty = self.types.pointer_to(if agree { x } else { Type::VOID }.within(x).within(y));
        Some((self.retype(a, ty, self[a].span), self.retype(b, ty, self[b].span)))
    }

    /// `lvalue op= value`. As in clang, the value is evaluated first.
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

    /// `++` or `--`.
    pub fn step(&mut self, text: &str, lvalue: ExprId, is_postfix: bool, span: Span) -> ExprId {
        let ty = self[lvalue].ty;
        let scalar =
            match ty.kind {
                Kind::Number(scalar, components)
                    if !scalar.is_float() || components == 1 && !self.dialect.is_strict =>
                {
                    if components == 1 { Scalar::Int } else { scalar }
                }
                Kind::Pointer(_) => Scalar::Int,
                _ => {
                    return self.mistyped(rule::OPERANDS, span, &format!("`{text}` cannot take {{}}"), &[ty]);
                }
            };
        let Some(operator) = Operator::of(&text[..1]) else { return self.invalid(span) };
        let one = self.integer(1, scalar, span);
        let (old, store) = self.update(operator, lvalue, one, span);
        if is_postfix { self.sequence(&[store, old], span) } else { store }
    }

    /// The lvalue's old value, and the store of its new one.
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

    fn is_cheap(&self, id: ExprId) -> bool {
        self[id].cost.is_some_and(|cost| cost <= CHEAP)
    }

    /// `yes` or `no`, which have one type, as a `bool` decides. The other has no effect.
    pub(super) fn choose(&mut self, test: ExprId, yes: ExprId, no: ExprId, span: Span) -> ExprId {
        let ty = self[yes].ty;
        match self.integer_value(test) {
            _ if self[no].ty.is_error() => no,
            Some(flag) => self.retype(if flag != 0 { yes } else { no }, ty, span),
            None if !ty.is_void() && self.is_cheap(yes) && self.is_cheap(no) => {
                self.componentwise(Op::Select, &[test, yes, no], ty, span)
            }
            None => {
                let is_chain = matches!(self[no].kind, ExprKind::Choose { .. });
                let nesting = (self[yes].nesting + 1).max(self[no].nesting + usize::from(!is_chain));
                if nesting > MAX_NESTING {
                    return self.fail(
                        rule::LIMIT,
                        span,
                        format!("conditions nest more than {MAX_NESTING} deep"),
                    );
                }
                let chosen = self.node(ExprKind::Choose { yes, no }, &[test], ty, span);
                self.exprs[chosen.0 as usize].nesting = nesting.max(self[test].nesting);
                self.varying(chosen, self[yes].varies || self[no].varies)
            }
        }
    }

    /// `test ? yes : no`, on values.
    pub fn conditional(&mut self, test: ExprId, yes: ExprId, no: ExprId, span: Span) -> ExprId {
        if self[test].ty.is_vector() {
            return self.select(test, yes, no, span);
        }
        if self[test].ty.as_scalar().is_some_and(Scalar::is_float) {
            self.not_in_webcl(self[test].span, "a floating-point condition in `?:` (OpenCL 1.2, 6.3.i)");
        }
        let (test, left, right) = (self.condition(test), self[yes].ty, self[no].ty);
        let arms = if left.is_void() || right.is_void() {
            Some((self.discard(yes), self.discard(no)))
        } else if left.is_pointer() || right.is_pointer() {
            self.common_pointers(yes, no, span)
        } else if let Some((scalar, components)) = self.common_number(yes, no) {
            Some((self.convert(yes, scalar, components), self.convert(no, scalar, components)))
        } else if left.is_record() && left.kind == right.kind {
            return self.choose_record(test, yes, no, span);
        } else {
            (left.kind == right.kind && !matches!(left.kind, Kind::Image(..))).then_some((yes, no))
        };
        match arms {
            Some((yes, no)) => {
                let chosen = self.choose(test, yes, no, span);
                self.weak_choice(chosen, test, yes, no)
            }
            None => {
                self.mistyped(rule::OPERANDS, span, "`?:` cannot choose between {} and {}", &[left, right])
            }
        }
    }

    fn discard(&mut self, value: ExprId) -> ExprId {
        self.retype(value, Type::VOID, self[value].span)
    }

    /// The arms may lie in different address spaces, so the chosen one is copied.
    fn choose_record(&mut self, test: ExprId, yes: ExprId, no: ExprId, span: Span) -> ExprId {
        let ty = self[yes].ty.unqualified();
        let (copy, declare) = self.temporary(ty, span);
        let [yes, no] = [yes, no].map(|arm| {
            let stored = self.store(copy, arm, span);
            self.discard(stored)
        });
        let chosen = self.choose(test, yes, no, span);
        self.result(&[declare, chosen], copy, span)
    }

    /// `?:` on a vector, whose components choose by their top bits. Both arms are evaluated.
    fn select(&mut self, test: ExprId, yes: ExprId, no: ExprId, span: Span) -> ExprId {
        let takes_doubles = self[test].ty.as_number().is_some_and(|(mask, _)| mask.bytes() == 8);
        let [yes, no] = [yes, no].map(|arm| if takes_doubles { arm } else { self.float_form(arm) });
        let types = [test, yes, no].map(|id| self[id].ty);
        let common = match types[1].as_scalar().zip(types[2].as_scalar()) {
            Some((x, y)) => Some((x.max(y), types[0].components())),
            None => self.common_number(yes, no),
        };
        match (types[0].as_number(), common) {
            (Some((mask, components)), Some((scalar, count)))
                if !mask.is_float() && components == count && mask.bytes() == scalar.bytes() =>
            {
                let zero = self.zero(types[0], span);
                let flags = self.compare(Compare::SLt, false, test, zero, span);
                let operands =
                    [flags, self.convert(yes, scalar, components), self.convert(no, scalar, components)];
                self.componentwise(Op::Select, &operands, Type::number(scalar, components), span)
            }
            _ => self.mistyped(rule::OPERANDS, span, "{} cannot choose between {} and {}", &types),
        }
    }
}
