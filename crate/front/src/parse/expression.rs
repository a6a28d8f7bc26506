//! Parses expressions, from the comma down to the postfix operators.

use super::{Parsed, Parser};
use crate::check::Operator;
use crate::rule;
use crate::tree::{ExprId, Lvalue};
use crate::types::{Scalar, Type};
use webcl_ir::{Space, Span};

impl Parser<'_, '_> {
    /// Returns the span from the start of an expression to the last token taken.
    fn around(&self, first: ExprId) -> Span {
        self.since(self.check[first].span)
    }

    /// expression = assignment ("," assignment)*
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let mut left = self.assignment()?;
        while self.eat(",") {
            let right = self.assignment()?;
            left = self.check.comma(left, right, self.around(left));
        }
        Ok(left)
    }

    /// Reads a constant expression and returns its value. One that is not an integer constant is reported.
    pub(super) fn constant_integer(&mut self, what: &str) -> Parsed<Option<i128>> {
        let value = self.conditional()?;
        Ok(self.check.require_integer(value, what))
    }

    /// Reads an expression that never runs, and returns its type.
    pub(super) fn unevaluated(&mut self, rule: fn(&mut Self) -> Parsed<ExprId>) -> Parsed<Type> {
        let outer = self.check.context.function.map(|id| (id, self.check.callees[id.0].calls.len()));
        let value = self.dead_if(true, rule);
        if let Some((id, calls)) = outer {
            self.check.callees[id.0].calls.truncate(calls);
        }
        Ok(self.check[value?].ty)
    }

    /// Runs a rule, with no warnings about what its code would do if that code can never run.
    pub(super) fn dead_if<T>(&mut self, is_dead: bool, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.check.context.is_dead;
        self.check.context.is_dead |= is_dead;
        let result = rule(self);
        self.check.context.is_dead = outer;
        result
    }

    /// assignment = conditional (assignment-operator assignment)?
    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let lvalue = self.conditional()?;
        let operator = Operator::of_assignment(self.text());
        if operator.is_none() && !self.is("=") {
            return Ok(lvalue);
        }
        self.take();
        let value = self.nested(Self::assignment)?;
        Ok(match operator {
            Some(operator) => self.check.compound_assign(operator, lvalue, value, self.around(lvalue)),
            None => self.check.assign(lvalue, value, self.around(lvalue)),
        })
    }

    /// conditional = (binary "?" expression? ":")* binary
    pub(super) fn conditional(&mut self) -> Parsed<ExprId> {
        let first = self.binary()?;
        if self.is("?") { self.nested(|this| this.choices(first)) } else { Ok(first) }
    }

    fn choices(&mut self, first: ExprId) -> Parsed<ExprId> {
        let mut arms = Vec::new();
        let mut last = self.check.rvalue(first);
        let mut is_decided = false;
        while self.eat("?") {
            if self.is(":") {
                last = self.check.commit(last, Scalar::Int);
            }
            let known = self.check.integer_value(last);
            let yes = if self.is(":") {
                last
            } else {
                self.dead_if(is_decided || known == Some(0), |this| this.value(Self::expression))?
            };
            self.expect(":")?;
            arms.push((last, yes));
            is_decided |= known.is_some_and(|value| value != 0);
            last = self.dead_if(is_decided, |this| this.value(Self::binary))?;
        }
        let choose = |no, (test, yes)| self.check.conditional(test, yes, no, self.around(test));
        Ok(arms.into_iter().rev().fold(last, choose))
    }

    pub(super) fn value(&mut self, rule: fn(&mut Self) -> Parsed<ExprId>) -> Parsed<ExprId> {
        rule(self).map(|id| self.check.rvalue(id))
    }

    /// binary = unary (binary-operator unary)*
    ///
    /// Left operands wait on a stack until an operator comes that binds no tighter than theirs.
    fn binary(&mut self) -> Parsed<ExprId> {
        let mut waiting: Vec<(ExprId, Operator)> = Vec::new();
        loop {
            let mut right = self.nested(Self::unary)?;
            let next = Operator::of(self.text());
            let precedence = next.map_or(0, |next| next.precedence);
            while let Some((left, operator)) =
                waiting.pop_if(|(_, operator)| operator.precedence >= precedence)
            {
                right = self.check.binary(operator, left, right, self.around(left));
            }
            let Some(next) = next else { return Ok(right) };
            self.take();
            waiting.push((self.check.rvalue(right), next));
        }
    }

    /// unary = prefix-operator unary | size-query | cast | primary postfix*
    fn unary(&mut self) -> Parsed<ExprId> {
        match self.text() {
            "+" | "-" | "~" | "!" | "*" | "&" | "++" | "--" | "__extension__" => self.prefixed(),
            "sizeof" | "vec_step" | "_Alignof" | "__alignof" | "__alignof__" => self.size_query(),
            "(" if self.starts_type(1) => self.cast(),
            _ => {
                let primary = self.primary()?;
                self.postfix(primary)
            }
        }
    }

    fn prefixed(&mut self) -> Parsed<ExprId> {
        let start = self.span();
        let operator = self.take();
        let operand = self.nested(Self::unary)?;
        let span = self.since(start);
        Ok(match &*operator {
            "*" => self.check.dereference(operand, span),
            "&" => self.check.address_of(operand, span),
            "++" | "--" => self.check.increment(&operator, operand, false, span),
            "__extension__" => operand,
            _ => self.check.unary(&operator, operand, span),
        })
    }

    /// size-query = ("sizeof" | "vec_step" | "_Alignof") (unary | "(" type-name ")")
    fn size_query(&mut self) -> Parsed<ExprId> {
        let start = self.span();
        let query = self.take();
        let mut ty = if self.is("(") && self.starts_type(1) {
            self.parenthesized(Self::type_name)?
        } else {
            self.unevaluated(|this| this.nested(Self::unary))?
        };
        if self.is("{") {
            self.initializer(&mut ty)?;
        }
        let span = self.since(start);
        if ty.is_error() || !ty.is_void() && !self.require_complete(ty, span) {
            return Ok(self.check.invalid(span));
        }
        Ok(match &*query {
            "sizeof" => self.check.integer(self.check.types.size(ty).into(), Scalar::UInt, span),
            "vec_step" if ty.is_aggregate() => {
                self.check.type_error(rule::OPERANDS, span, "`vec_step` cannot take {}", &[ty])
            }
            "vec_step" => self.check.integer(ty.components().next_power_of_two().into(), Scalar::Int, span),
            _ => self.check.integer(self.check.types.align(ty).into(), Scalar::UInt, span),
        })
    }

    /// cast = "(" type-name ")" (unary | (braces | arguments) postfix*)
    fn cast(&mut self) -> Parsed<ExprId> {
        let start = self.span();
        let ty = self.parenthesized(Self::type_name)?;
        let literal = if self.is("{") {
            self.compound_literal(ty, start)?
        } else if ty.is_vector() && self.is("(") && !self.starts_type(1) && !self.is_ahead(1, "{") {
            let parts = self.arguments()?;
            self.check.vector_literal(ty, &parts, false, self.since(start))
        } else {
            let operand = self.nested(Self::unary)?;
            return Ok(self.check.cast(operand, ty, self.since(start)));
        };
        self.postfix(literal)
    }

    /// Reads a compound literal, which is a private object in a function and a `__constant` one outside.
    fn compound_literal(&mut self, mut ty: Type, start: Span) -> Parsed<ExprId> {
        if !ty.is_array() && !self.require_complete(ty, start) {
            ty = Type::ERROR;
        }
        let inits = self.initializer(&mut ty)?;
        let span = self.since(start);
        if ty.is_vector()
            && let [init] = inits[..]
        {
            return Ok(init.value);
        }
        if self.scopes.len() == 1 && ty.space != Some(Space::Constant) {
            ty.space = Some(if self.check.dialect.is_after_1_2 { Space::Global } else { Space::Constant });
        }
        let object = self.check.object("", ty, span);
        let lvalue = self.check.variable(object, ty, span);
        Ok(match ty.space() {
            space if space == Space::Constant || self.scopes.len() == 1 => {
                self.check.fill_table(object, ty, &inits);
                lvalue
            }
            Space::Private => {
                let effects = self.check.initialize(object, ty, Some(&inits), span);
                let address = self.check.sequence(&[effects, lvalue], span);
                self.check.at(address, Lvalue::WHOLE, ty, span)
            }
            _ => {
                self.check.fail(rule::ADDRESS_SPACE, span, "a compound literal in a function must be private")
            }
        })
    }

    /// arguments = "(" (assignment ("," assignment)*)? ")"
    pub(super) fn arguments(&mut self) -> Parsed<Vec<ExprId>> {
        let mut args = Vec::new();
        self.expect("(")?;
        while !self.eat(")") {
            if !args.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            args.push(self.assignment()?);
        }
        Ok(args)
    }

    /// postfix = "[" expression "]" | ("." | "->") name | "++" | "--"
    pub(super) fn postfix(&mut self, mut base: ExprId) -> Parsed<ExprId> {
        loop {
            base = match self.text() {
                "[" => {
                    self.take();
                    let index = self.expression()?;
                    self.expect("]")?;
                    self.check.subscript(base, index, self.around(base))
                }
                "." | "->" => self.member(base)?,
                "++" | "--" => {
                    let operator = self.take();
                    self.check.increment(&operator, base, true, self.around(base))
                }
                "(" => {
                    self.arguments()?;
                    let ty = self.check[base].ty;
                    self.check.type_error(
                        rule::OPERANDS,
                        self.check[base].span,
                        "{} is not a function",
                        &[ty],
                    )
                }
                _ => return Ok(base),
            };
        }
    }

    fn member(&mut self, base: ExprId) -> Parsed<ExprId> {
        let through_pointer = &*self.take() == "->";
        let name = self.identifier()?;
        let span = self.around(base);
        let base = if through_pointer { self.check.dereference(base, span) } else { base };
        Ok(self.check.member(base, &name, span))
    }
}
