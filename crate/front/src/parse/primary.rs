//! Parses names, calls and the other expressions that need no operator.

use super::scope::Symbol;
use super::{Parsed, Parser};
use crate::check::Overload;
use crate::token::TokenKind;
use crate::tree::{ExprId, ExprKind, Lvalue};
use crate::types::{Scalar, Type};
use crate::{features, rule};
use std::rc::Rc;
use webcl_ir::Span;

/// Returns the value of an enumerator of `memory_order` or `memory_scope`. The values are clang's.
fn memory_constant(name: &str) -> Option<u64> {
    Some(match name.strip_prefix("memory_")? {
        "order_relaxed" | "scope_work_item" => 0,
        "scope_work_group" => 1,
        "order_acquire" | "scope_device" => 2,
        "order_release" | "scope_all_devices" | "scope_all_svm_devices" => 3,
        "order_acq_rel" | "scope_sub_group" => 4,
        "order_seq_cst" => 5,
        _ => return None,
    })
}

impl Parser<'_, '_> {
    /// primary = number | character | string | name arguments? | "(" expression ")" | "(" block ")"
    pub(super) fn primary(&mut self) -> Parsed<ExprId> {
        let start = self.span();
        match (self.peek(0).kind, self.text()) {
            (TokenKind::Number, _) => Ok(self.number()),
            (TokenKind::Char, _) => Ok(self.character()),
            (TokenKind::String, _) => self.string().map(|text| self.check.string(text, self.since(start))),
            (_, "(") if self.is_ahead(1, "{") => self.parenthesized(Self::statement_expression),
            (_, "(") if self.is_identifier(1) && self.is_ahead(2, ")") && self.is_ahead(3, "(") => {
                let name = self.parenthesized(Self::identifier)?;
                self.call(&name, start)
            }
            (_, "(") => {
                let inner = self.parenthesized(Self::expression)?;
                self.check.exprs[inner.0 as usize].span = self.since(start);
                Ok(inner)
            }
            (_, "_Generic") => self.generic(),
            (_, "__builtin_offsetof") => self.offset_of(),
            (_, "__builtin_astype") => self.as_type(),
            _ if !self.is_identifier(0) || self.starts_type(0) => Err(self.expected("an expression")),
            _ => {
                let name = self.take();
                if self.is("(") { self.call(&name, start) } else { Ok(self.name(&name, start)) }
            }
        }
    }

    fn name(&mut self, name: &Rc<str>, span: Span) -> ExprId {
        match (self.lookup(name).cloned(), &**name) {
            (Some(Symbol::Variable(object, ty)), _) => self.check.variable(object, ty, span),
            (Some(Symbol::Record(position, ty)), _) => self.record_parameter(position, ty, span),
            (Some(Symbol::Enumerator(value, scalar)), _) => self.check.integer(value, scalar, span),
            (Some(Symbol::Invalid | Symbol::Typedef(_)), _) => self.check.invalid(span),
            (None, "true" | "false") => self.check.integer((&**name == "true").into(), Scalar::Bool, span),
            (None, _) if let Some(value) = memory_constant(name) => {
                self.check.not_in_webcl(span, &format!("`{name}`"));
                self.check.integer(value, Scalar::UInt, span)
            }
            (None, "__func__" | "__FUNCTION__") => {
                let function = self.check.context.function.map(|id| &self.check.callees[id.0]);
                self.check.string(function.map_or(Vec::new(), |callee| callee.name.as_bytes().into()), span)
            }
            (symbol, _) if symbol.is_some() || self.builtin(name, span).is_some() => self.check.fail(
                rule::FUNCTION_POINTER,
                span,
                format!("the function `{name}` can only be called"),
            ),
            _ => match self.table(name, span) {
                Some((object, ty)) => self.check.variable(object, ty, span),
                None => self.undeclared(name, span),
            },
        }
    }

    /// Returns the struct that the parameter at this position points to.
    pub(super) fn record_parameter(&mut self, position: usize, ty: Type, span: Span) -> ExprId {
        let pointer = self.check.types.pointer_to(ty);
        let address = self.check.node(ExprKind::Parameter(position), &[], pointer, span);
        self.check.at(address, Lvalue::WHOLE, ty, span)
    }

    /// Reports an undeclared name if it belongs to a feature that is absent. The code around it has syntax and
    /// names of its own, so nothing further is reported.
    pub(super) fn refuse_absent(&mut self, name: &str, span: Span) {
        if let Some(message) = features::refusal(name) {
            self.check.error(rule::UNSUPPORTED, span, message);
            self.check.give_up();
        }
    }

    /// Reports a name, once for each function.
    fn undeclared(&mut self, name: &Rc<str>, span: Span) -> ExprId {
        let function_scope = self.scopes.len().min(2) - 1;
        self.scopes[function_scope].names.insert(name.clone(), (Symbol::Invalid, span));
        self.check.fail(rule::UNDECLARED, span, format!("`{name}` is not declared"))
    }

    fn call(&mut self, name: &Rc<str>, start: Span) -> Parsed<ExprId> {
        if self.lookup(name).is_none() {
            self.refuse_absent(name, start);
        }
        let args = self.arguments()?;
        Ok(self.resolve_call(name, &args, start))
    }

    fn resolve_call(&mut self, name: &Rc<str>, args: &[ExprId], start: Span) -> ExprId {
        let span = self.since(start);
        match self.lookup(name).cloned() {
            Some(Symbol::Function(id)) => self.check.call(id, args, span),
            Some(Symbol::Overloads(ids)) => {
                let mut overloads: Vec<_> =
                    ids.iter().map(|&callee| Overload { callee, definition: None }).collect();
                overloads
                    .extend(self.builtin(name, start).iter().flat_map(|builtins| builtins.iter().cloned()));
                self.check.call_overloaded(name, &overloads, args, span)
            }
            Some(Symbol::Invalid) => self.check.invalid(span),
            Some(_) => self.check.fail(rule::OPERANDS, start, format!("`{name}` is not a function")),
            None => self.call_builtin(name, args, start).unwrap_or_else(|| self.undeclared(name, start)),
        }
    }

    fn call_builtin(&mut self, name: &Rc<str>, args: &[ExprId], start: Span) -> Option<ExprId> {
        let span = self.since(start);
        if let Some(ty) = name.strip_prefix("as_").and_then(Type::named) {
            return Some(match *args {
                [value] => self.check.reinterpret(value, ty, span),
                _ => self.check.fail(
                    rule::ARGUMENTS,
                    span,
                    format!("`{name}` takes 1 argument, not {}", args.len()),
                ),
            });
        }
        if &**name == "printf" {
            let string_length = self.library_function(&"__string_length".into(), start)?;
            return Some(self.check.printf(args, &string_length, span));
        }
        match self.builtin(name, start) {
            Some(overloads) => Some(self.check.call_overloaded(name, &overloads, args, span)),
            None => self.check.intrinsic(name, args, span).or_else(|| {
                // clang's names for C's float functions, such as `__builtin_fabsf`.
                let name = name.strip_prefix("__builtin_")?.strip_suffix('f')?.into();
                let overloads = self.builtin(&name, start)?;
                Some(self.check.call_overloaded(&name, &overloads, args, span))
            }),
        }
    }

    /// "__builtin_astype" "(" assignment "," type-name ")"
    fn as_type(&mut self) -> Parsed<ExprId> {
        let start = self.span();
        self.take();
        let (value, ty) = self.parenthesized(|this| {
            let value = this.assignment()?;
            this.expect(",")?;
            Ok((value, this.type_name()?))
        })?;
        Ok(self.check.reinterpret(value, ty, self.since(start)))
    }

    /// "__builtin_offsetof" "(" type-name "," name postfix* ")"
    fn offset_of(&mut self) -> Parsed<ExprId> {
        let start = self.span();
        self.take();
        let member = self.parenthesized(|this| {
            let ty = this.type_name()?;
            this.expect(",")?;
            let name = this.identifier()?;
            let pointer = this.check.types.pointer_to(ty);
            let null = this.check.zero(pointer, start);
            let record = this.check.dereference(null, start);
            let member = this.check.member(record, &name, this.since(start));
            this.postfix(member)
        })?;
        let address = self.check.address_of(member, self.since(start));
        Ok(self.check.cast(address, Type::UINT, self.since(start)))
    }

    /// "_Generic" "(" assignment ("," (type-name | "default") ":" assignment)+ ")"
    fn generic(&mut self) -> Parsed<ExprId> {
        let start = self.span();
        self.take();
        self.expect("(")?;
        let own = self.unevaluated(|this| this.value(Self::assignment))?;
        let mut matched = None;
        let mut fallback = None;
        while self.eat(",") {
            let ty = if self.eat("default") { None } else { Some(self.type_name()?) };
            self.expect(":")?;
            let value = self.assignment()?;
            match ty {
                None => fallback = Some(value),
                Some(ty) if self.check.types.same(own, ty) => matched = Some(value),
                Some(_) => {}
            }
        }
        self.expect(")")?;
        let span = self.since(start);
        let chosen = matched.or(fallback);
        Ok(chosen.unwrap_or_else(|| {
            self.check.type_error(rule::OPERANDS, span, "`_Generic` has no case for {}", &[own])
        }))
    }
}
