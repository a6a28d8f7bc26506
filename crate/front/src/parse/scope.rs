//! Records what each name stands for in each scope.

use super::Parser;
use crate::check::CalleeId;
use crate::rule;
use crate::types::{Scalar, Type};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use webcl_ir::{ObjectId, Span};

#[derive(Clone)]
pub enum Symbol {
    Variable(ObjectId, Type),
    /// The name is the struct parameter at this position, which lives in the caller's copy.
    Record(usize, Type),
    Typedef(Type),
    Enumerator(u64, Scalar),
    Function(CalleeId),
    Overloads(Vec<CalleeId>),
    /// The name has already been reported as undeclared.
    Invalid,
}

#[derive(Clone)]
pub struct Tag {
    /// The keyword is `struct`, `union` or `enum`.
    pub keyword: Rc<str>,
    pub ty: Type,
    pub span: Span,
}

#[derive(Default)]
pub struct Scope {
    pub names: FxHashMap<Rc<str>, (Symbol, Span)>,
    pub tags: FxHashMap<Rc<str>, Tag>,
}

impl Parser<'_, '_> {
    pub(super) fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope::default());
        let result = inner(self);
        self.scopes.pop();
        result
    }

    pub(super) fn innermost(&mut self) -> &mut Scope {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    pub(super) fn lookup(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(name)).map(|(symbol, _)| symbol)
    }

    /// Returns the type that a name stands for here. A program may reuse OpenCL's type names for its own
    /// ends.
    pub(super) fn named_type(&self, name: &str) -> Option<Type> {
        match self.lookup(name) {
            Some(Symbol::Typedef(ty)) => Some(*ty),
            Some(_) => None,
            None => Type::named(name),
        }
    }

    /// Adds a name to the innermost scope, where it must be new.
    pub(super) fn declare(&mut self, name: &Rc<str>, symbol: Symbol, span: Span) {
        match (self.innermost().names.insert(name.clone(), (symbol.clone(), span)), symbol) {
            (None | Some((Symbol::Invalid, _)), _) => {}
            (Some((Symbol::Typedef(old), _)), Symbol::Typedef(new)) if self.check.types.same(old, new) => {}
            (Some((_, earlier)), _) => self.check.redefined(name, span, earlier),
        }
    }

    pub(super) fn conflicts(&mut self, name: &str, span: Span, earlier: Span) {
        let error = rule::REDEFINITION.error(span, format!("`{name}` was declared differently before"));
        self.check.report(error.see(earlier, "here"));
    }
}
