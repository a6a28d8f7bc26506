//! Binds names to the built-in library.
//!
//! A built-in's signatures are parsed when its name is first used. The body of a chosen overload
//! waits until the program has been read. Each piece gets a parser of its own, which sees none of the
//! program's names.

use super::declarator::{Declarator, Naming};
use super::pragma::names_double;
use super::scope::Symbol;
use super::{Parsed, Parser};
use crate::check::{Checker, Dialect, Literals, Overload};
use crate::library::{self, Definition};
use crate::token::Token;
use crate::types::Type;
use std::rc::Rc;
use webcl_ir::{self as ir, ObjectId, Span};

/// `Parser::primary` and `Checker::clang_builtin` handle these `__builtin_`s without the library.
const OUTSIDE_LIBRARY: &str =
    "assume astype constant_p expect huge_val huge_valf inf inff nanf offsetof unreachable";

/// Returns whether this is one of clang's `__builtin_`s that a program may call.
pub fn has_builtin(name: &str) -> bool {
    let in_library = |name| !library::lookup(name).is_empty();
    name.strip_prefix("__builtin_").is_some_and(|rest| {
        OUTSIDE_LIBRARY.split(' ').any(|known| known == rest)
            || in_library(name)
            || rest.strip_suffix('f').is_some_and(in_library)
    })
}

/// Runs a rule on some of the library's text. A syntax error there is reported at `tokens`' span.
fn in_library<T>(
    check: &mut Checker,
    tokens: Vec<Token>,
    rule: impl FnOnce(&mut Parser) -> Parsed<T>,
) -> Option<T> {
    let literals = if names_double(&tokens) { Literals::Double } else { Literals::Float };
    let dialect =
        Dialect { is_library: true, has_half: true, has_double: true, literals, ..Dialect::default() };
    let outer_dialect = std::mem::replace(&mut check.dialect, dialect);
    let outer_context = std::mem::take(&mut check.context);
    let result = rule(&mut Parser::new(check, tokens));
    check.dialect = outer_dialect;
    check.context = outer_context;
    result.ok()
}

/// Compiles the built-ins that have been called, and those that they call. If any code divides or computes
/// with doubles or halves, the routines that stand in for a device that lacks those operations follow.
pub fn compile_builtins(check: &mut Checker) {
    compile_called(check);
    let users =
        [(ir::Type::F64, "__double_routines"), (ir::Type::F16, "__half_routines")].map(|(ty, name)| {
            Some((name, check.module.functions.values().find_map(|function| function.first_arithmetic(ty))?))
        });
    let divides = |function: &&ir::Function| function.body.any(&mut |inst| inst.op.is_division_or_root());
    let divider =
        check.module.functions.values().find(divides).map(|function| ("__float_routines", function.span));
    for (name, span) in users.into_iter().chain([divider]).flatten() {
        let found = in_library(check, Vec::new(), |parser| Ok(parser.builtin(&name.into(), span)));
        if let Some(overloads) = found.flatten() {
            let function = check.declare_builtin(&overloads[0], span);
            check.require_builtin(function);
        }
    }
    compile_called(check);
}

fn compile_called(check: &mut Checker) {
    while let Some((Overload { callee, definition: Some(definition) }, span)) = check.required_builtins.pop()
    {
        if check.has_errors() {
            return;
        }
        let reported = check.diagnostics.len();
        in_library(check, definition.tokens(span), |parser| {
            let signature = parser.header()?.signature.unwrap_or_default();
            parser.definition(callee, &signature.parameters, span)
        });
        for diagnostic in &mut check.diagnostics[reported..] {
            diagnostic.message += &format!(", in the built-in `{}`", check.callees[callee.0].name);
        }
        check.exprs.clear();
    }
}

impl Parser<'_, '_> {
    fn header(&mut self) -> Parsed<Declarator> {
        let specifiers = self.specifiers()?;
        self.declarator(&specifiers, Naming::Required)
    }

    fn is_visible(&self, name: &str) -> bool {
        self.check.dialect.is_library || !name.starts_with("__") || name.starts_with("__builtin_")
    }

    /// Returns the overloads of the built-in function with this name, if there is one.
    pub(super) fn builtin(&mut self, name: &Rc<str>, span: Span) -> Option<Rc<[Overload]>> {
        if self.is_visible(name) { self.library_function(name, span) } else { None }
    }

    /// Works like `builtin`, but also finds a function that the program itself cannot name.
    pub(super) fn library_function(&mut self, name: &Rc<str>, span: Span) -> Option<Rc<[Overload]>> {
        if !self.check.builtins.contains_key(name) {
            let definitions = library::lookup_for(name, self.check.module.double_as_float);
            let overloads = definitions.into_iter().filter_map(|each| self.overload(name, each, span));
            let overloads = overloads.collect();
            self.check.builtins.insert(name.clone(), overloads);
        }
        self.check.builtins.get(name).filter(|overloads| !overloads.is_empty()).cloned()
    }

    fn overload(&mut self, name: &Rc<str>, definition: Definition, span: Span) -> Option<Overload> {
        let callee = in_library(self.check, definition.signature(span), |parser| {
            let Declarator { ty, signature, .. } = parser.header()?;
            let types = signature.map(|signature| signature.parameters.iter().map(|each| each.ty).collect());
            Ok(types.map(|types| parser.check.add_callee(name.clone(), span, ty, types)))
        });
        Some(Overload { callee: callee??, definition: Some(Rc::new(definition)) })
    }

    /// Returns the library's `constant` table with this name, if there is one.
    pub(super) fn table(&mut self, name: &Rc<str>, span: Span) -> Option<(ObjectId, Type)> {
        if !self.check.dialect.is_library || self.builtin(name, span).is_some() {
            return None;
        }
        if !self.check.tables.contains_key(name) {
            let symbol = in_library(self.check, library::lookup(name).first()?.tokens(span), |parser| {
                parser.declaration(&mut Vec::new())?;
                Ok(parser.lookup(name).cloned())
            });
            let Symbol::Variable(object, ty) = symbol?? else { return None };
            self.check.tables.insert(name.clone(), (object, ty));
        }
        self.check.tables.get(name).copied()
    }
}
