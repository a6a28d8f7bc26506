//! Parses statements.

use super::attribute::Attributes;
use super::switch::Switch;
use super::{Parsed, Parser};
use crate::rule;
use crate::tree::{Body, ExprId, ExprKind, Jumps, LabelId, Loop, Stmt, StmtKind};
use crate::types::{Scalar, Type};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use webcl_ir::order::sort_by_number;
use webcl_ir::{Span, Unroll};

/// This records where jumps may lead in the function being read.
#[derive(Default)]
pub struct Flow {
    pub jumps: Jumps,
    /// Each named label has the span of its definition or, until that is seen, of its first use.
    names: FxHashMap<Rc<str>, (LabelId, Span)>,
    /// This counts the named labels that have been defined.
    pub defined: usize,
    /// Each statement expression adds its marks here, since no jump may enter it.
    statement_expressions: Vec<(Body, Span)>,
    pub loops: usize,
    /// These are the enclosing `switch` statements. A statement expression adds `None`, which hides those
    /// outside it.
    pub switches: Vec<Option<Switch>>,
}

impl Parser<'_, '_> {
    /// Collects what a rule adds, with the marks in it.
    pub(super) fn body(
        &mut self,
        rule: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Parsed<()>,
    ) -> Parsed<Body> {
        let first = self.flow.jumps.marks.len();
        let mut statements = Vec::new();
        rule(self, &mut statements)?;
        Ok(Body { statements, marks: first..self.flow.jumps.marks.len() })
    }

    /// block = "{" (declaration | statement)* "}"
    pub(super) fn block(&mut self, out: &mut Vec<Stmt>) -> Parsed<()> {
        let opening = self.span();
        self.expect("{")?;
        while !self.eat("}") {
            if self.is_done() {
                return Err(self.stop(rule::SYNTAX, opening, "this `{` is never closed"));
            }
            let start = self.at;
            if self.statement(out).is_err() {
                self.recover(start);
            }
        }
        Ok(())
    }

    /// Reads the statement that an `if`, a loop or a `switch` controls, by this condition.
    fn controlled(&mut self, condition: Option<ExprId>, is_dead: bool) -> Parsed<Body> {
        if self.starts_type(0) && !self.is_attribute(0) && !self.is_ahead(1, ":") {
            self.check.error(rule::SYNTAX, self.span(), "a declaration here needs braces around it");
        }
        let outer = self.check.context.divergence;
        let cause = condition.filter(|&id| self.check[id].varies).map(|id| self.check[id].span);
        self.check.context.divergence = outer.or(cause);
        let body = self.dead_if(is_dead, |this| this.scoped(|this| this.body(Self::statement)));
        self.check.context.divergence = outer;
        body
    }

    /// statement = label* attributes (block | if | loop | switch | jump | declaration | expression? ";")
    fn statement(&mut self, out: &mut Vec<Stmt>) -> Parsed<()> {
        if self.labels(out)? && self.is("}") {
            return Ok(());
        }
        let unroll = self.unroll_hint()?;
        let span = self.span();
        let kind = match self.text() {
            "{" => return self.nested(|this| this.scoped(|this| this.block(out))),
            "if" => self.if_chain()?,
            "for" => self.scoped(|this| this.for_loop(unroll, out))?,
            "while" | "do" => self.while_loop(unroll)?,
            "switch" => self.switch()?,
            "goto" | "break" | "continue" | "return" => self.jump(out)?,
            "asm" | "__asm" | "__asm__" if self.lookup(self.text()).is_none() => {
                return Err(self.stop(rule::UNSUPPORTED, span, "inline assembly is not supported"));
            }
            "else" => return Err(self.stop(rule::SYNTAX, span, "this `else` has no `if`")),
            _ => return self.simple_statement(out),
        };
        out.push(Stmt { kind, span });
        Ok(())
    }

    /// Reads a declaration, or an expression and its `;`.
    fn simple_statement(&mut self, out: &mut Vec<Stmt>) -> Parsed<()> {
        if self.is(";") || self.starts_declaration() || self.is("__extension__") && self.starts_type(1) {
            return self.declaration(out);
        }
        let value = self.expression()?;
        out.push(Stmt { kind: StmtKind::Expr(value), span: self.check[value].span });
        self.semicolon()
    }

    /// Returns what a pragma or an attribute asks of a loop that follows.
    fn unroll_hint(&mut self) -> Parsed<Unroll> {
        let pragma = self.unroll_pragma()?;
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        Ok(pragma.or(attributes.unroll).unwrap_or(Unroll::Auto))
    }

    /// label = name ":" | case-label
    fn labels(&mut self, out: &mut Vec<Stmt>) -> Parsed<bool> {
        let first = self.at;
        loop {
            let span = self.span();
            let label = if self.is("case") || self.is("default") {
                self.case_label()?
            } else if self.is_ahead(1, ":") && self.is_identifier(0) {
                self.named_label()
            } else {
                return Ok(self.at > first);
            };
            self.expect(":")?;
            self.flow.jumps.define(label);
            out.push(Stmt { kind: StmtKind::Label(label), span });
        }
    }

    fn label_called(&mut self, name: Rc<str>, span: Span) -> &mut (LabelId, Span) {
        self.flow.names.entry(name).or_insert_with(|| (self.flow.jumps.label(), span))
    }

    fn named_label(&mut self) -> LabelId {
        let span = self.span();
        let name = self.take();
        let (label, recorded) = self.label_called(name.clone(), span);
        let label = *label;
        let earlier = std::mem::replace(recorded, span);
        if self.flow.jumps.targets[label.0].at != 0 {
            self.check.redefined(&name, span, earlier);
        }
        self.flow.defined += 1;
        label
    }

    /// Reports, at the end of a function, each `goto` that cannot reach its label.
    pub(super) fn check_labels(&mut self) {
        let Flow { jumps, names, statement_expressions, .. } = &self.flow;
        let labels = names.iter().map(|(name, &(label, span))| (label, name, span));
        let mut missing: Vec<_> = labels.filter(|(label, ..)| jumps.targets[label.0].at == 0).collect();
        sort_by_number(&mut missing, |(label, ..)| label.0 as u128);
        for (_, name, span) in missing {
            self.check.error(rule::JUMP, span, format!("there is no label `{name}`"));
        }
        for (_, span) in statement_expressions.iter().filter(|(body, _)| jumps.enters(body)) {
            self.check.error(rule::JUMP, *span, "a `goto` cannot enter a statement expression");
        }
    }

    fn test(&mut self) -> Parsed<ExprId> {
        self.expression().map(|value| self.check.condition(value))
    }

    /// if = "if" "(" expression ")" statement ("else" (if | statement))?
    fn if_chain(&mut self) -> Parsed<StmtKind> {
        let mut arms = Vec::new();
        let mut varying = None;
        let mut is_decided = false;
        while self.eat("if") {
            let test = self.dead_if(is_decided, |this| this.parenthesized(Self::test))?;
            let known = self.check.integer_value(test);
            varying = varying.or(self.check[test].varies.then_some(test));
            arms.push((test, self.inner(varying, is_decided || known == Some(0))?));
            is_decided |= known == Some(1);
            if !self.eat("else") {
                return Ok(StmtKind::If { arms, otherwise: Body::default() });
            }
        }
        Ok(StmtKind::If { arms, otherwise: self.inner(varying, is_decided)? })
    }

    /// Reads a `controlled` statement one level deeper. A block counts that level itself.
    pub(super) fn inner(&mut self, condition: Option<ExprId>, is_dead: bool) -> Parsed<Body> {
        match self.is("{") {
            true => self.controlled(condition, is_dead),
            false => self.nested(|this| this.controlled(condition, is_dead)),
        }
    }

    fn loop_body(&mut self, condition: Option<ExprId>) -> Parsed<Body> {
        self.flow.loops += 1;
        let body = self.inner(condition, false);
        self.flow.loops -= 1;
        body
    }

    /// loop = "for" "(" (declaration | expression? ";") expression? ";" expression? ")" statement
    fn for_loop(&mut self, unroll: Unroll, out: &mut Vec<Stmt>) -> Parsed<StmtKind> {
        self.take();
        self.expect("(")?;
        self.simple_statement(out)?;
        let before = if self.is(";") { None } else { Some(self.test()?) };
        self.expect(";")?;
        let step = if self.is(")") { None } else { Some(self.expression()?) };
        self.expect(")")?;
        Ok(StmtKind::Loop(Loop { before, body: self.loop_body(before)?, step, after: None, unroll }))
    }

    /// loop = "while" "(" expression ")" statement | "do" statement "while" "(" expression ")" ";"
    fn while_loop(&mut self, unroll: Unroll) -> Parsed<StmtKind> {
        let before = if &*self.take() == "while" { Some(self.parenthesized(Self::test)?) } else { None };
        let body = self.loop_body(before)?;
        let mut after = None;
        if before.is_none() {
            self.expect("while")?;
            after = Some(self.parenthesized(Self::test)?);
            self.semicolon()?;
        }
        Ok(StmtKind::Loop(Loop { before, body, step: None, after, unroll }))
    }

    /// jump = ("goto" name | "break" | "continue" | "return" expression?) ";"
    fn jump(&mut self, out: &mut Vec<Stmt>) -> Parsed<StmtKind> {
        let span = self.span();
        let keyword = self.take();
        let in_loop = self.flow.loops > 0;
        let in_switch = self.flow.switches.iter().any(Option::is_some);
        let kind = match &*keyword {
            "goto" => {
                self.check.not_in_webcl(span, "`goto`");
                let span = self.span();
                let name = self.identifier()?;
                let (label, _) = *self.label_called(name, span);
                let origin = self.flow.jumps.origin();
                self.flow.jumps.jump(origin, label);
                StmtKind::Goto(label)
            }
            "return" => self.return_value(span, out)?,
            "break" if in_loop || in_switch => StmtKind::Break,
            "continue" if in_loop => StmtKind::Continue,
            _ => return Err(self.stop(rule::JUMP, span, &format!("this `{keyword}` is not in a loop"))),
        };
        self.semicolon()?;
        Ok(kind)
    }

    fn return_value(&mut self, span: Span, out: &mut Vec<Stmt>) -> Parsed<StmtKind> {
        let value = if self.is(";") { None } else { Some(self.value(Self::expression)?) };
        let context = &mut self.check.context;
        let Some(function) = context.function else { return Ok(StmtKind::Return(None)) };
        context.early_return = context.early_return.or(context.divergence);
        let result = self.check.callees[function.0].result;
        let Some(value) = value else {
            if !result.is_void() {
                self.check.type_error(rule::RETURN, span, "this function must return {}", &[result]);
            }
            return Ok(StmtKind::Return(None));
        };
        let ty = self.check[value].ty;
        let value_span = self.check[value].span;
        self.check.callees[function.0].varies |= self.check[value].varies;
        let effect = if result.is_record() {
            let lvalue = self.record_parameter(0, result, span);
            let value = self.check.coerce(value, result);
            self.check.store(lvalue, value, span)
        } else if !result.is_void() {
            return Ok(StmtKind::Return(Some(self.check.coerce(value, result))));
        } else if ty.is_void() {
            value
        } else {
            self.check.type_error(rule::RETURN, value_span, "a `void` function cannot return {}", &[ty])
        };
        out.push(Stmt { kind: StmtKind::Expr(effect), span });
        Ok(StmtKind::Return(None))
    }

    /// Reads the block in `({ … })`. Its value is that of its last statement, if that is an expression.
    pub(super) fn statement_expression(&mut self) -> Parsed<ExprId> {
        let start = self.span();
        if self.check.context.function.is_none() {
            return Err(self.stop(rule::NOT_CONSTANT, start, "a statement expression must be in a function"));
        }
        self.flow.switches.push(None);
        let body = self.nested(|this| this.scoped(|this| this.body(Self::block)));
        self.flow.switches.pop();
        let mut body = body?;
        let span = self.since(start);
        self.flow
            .statement_expressions
            .push((Body { statements: Vec::new(), marks: body.marks.clone() }, span));
        let mut result = None;
        if let Some(Stmt { kind: StmtKind::Expr(last), .. }) = body.statements.last_mut() {
            let value = self.check.rvalue(*last);
            let value = self.check.commit(value, Scalar::Int);
            if !self.check[value].ty.is_void() {
                let (lvalue, declare) = self.check.temporary(self.check[value].ty, span);
                *last = self.check.store(lvalue, value, span);
                result = Some((lvalue, declare));
            }
        }
        let run = self.check.node(ExprKind::Statements(body), &[], Type::VOID, span);
        Ok(result.map_or(run, |(lvalue, declare)| self.check.result(&[declare, run], lvalue, span)))
    }
}
