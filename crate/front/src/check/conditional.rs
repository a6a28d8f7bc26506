//! Checks `?:`, and decides whether a choice needs a branch.

use super::{Checker, MAX_NESTING};
use crate::rule;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Kind, Scalar, Type};
use webcl_ir::{Compare, Op, Span};

/// An operand of `&&`, `||` or `?:` that costs no more than this is evaluated without a branch.
const MAX_SPECULATED_COST: u8 = 6;

impl Checker<'_> {
    pub(super) fn is_cheap(&self, id: ExprId) -> bool {
        self[id].cost.is_some_and(|cost| cost <= MAX_SPECULATED_COST)
    }

    /// Builds the choice of `yes` or `no`, which have one type, by the `bool` `test`. The other arm has no
    /// effect.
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

    /// Checks `test ? yes : no`, whose operands are all rvalues.
    pub fn conditional(&mut self, test: ExprId, yes: ExprId, no: ExprId, span: Span) -> ExprId {
        if self[test].ty.is_vector() {
            return self.select(test, yes, no, span);
        }
        if self[test].ty.as_scalar().is_some_and(Scalar::is_float) {
            self.not_in_webcl(self[test].span, "a floating-point condition in `?:` (OpenCL 1.2, 6.3.i)");
        }
        let test = self.condition(test);
        let left = self[yes].ty;
        let right = self[no].ty;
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
                self.type_error(rule::OPERANDS, span, "`?:` cannot choose between {} and {}", &[left, right])
            }
        }
    }

    fn discard(&mut self, value: ExprId) -> ExprId {
        self.retype(value, Type::VOID, self[value].span)
    }

    /// Chooses between two structs. They may lie in different address spaces, so the chosen one is copied.
    fn choose_record(&mut self, test: ExprId, yes: ExprId, no: ExprId, span: Span) -> ExprId {
        let ty = self[yes].ty.unqualified();
        let (copy, declare) = self.temporary(ty, span);
        let mut copy_from = |arm| {
            let stored = self.store(copy, arm, span);
            self.discard(stored)
        };
        let yes = copy_from(yes);
        let no = copy_from(no);
        let chosen = self.choose(test, yes, no, span);
        self.result(&[declare, chosen], copy, span)
    }

    /// Checks `?:` on a vector, whose components choose by their top bits. Both arms are evaluated.
    fn select(&mut self, test: ExprId, yes: ExprId, no: ExprId, span: Span) -> ExprId {
        let takes_doubles = self[test].ty.as_number().is_some_and(|(mask, _)| mask.bytes() == 8);
        let yes = if takes_doubles { yes } else { self.float_form(yes) };
        let no = if takes_doubles { no } else { self.float_form(no) };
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
            _ => self.type_error(rule::OPERANDS, span, "{} cannot choose between {} and {}", &types),
        }
    }
}
