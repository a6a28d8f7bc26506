//! Parses declarations of variables and `typedef` names.

use super::declarator::{Declarator, Naming};
use super::scope::Symbol;
use super::specifier::{Specifiers, Storage};
use super::{Parsed, Parser};
use crate::check::Linkage;
use crate::rule;
use crate::tree::{Stmt, StmtKind};
use crate::types::{Kind, Type};
use webcl_ir::{self as ir, ObjectId, Space};

impl Parser<'_, '_> {
    pub(super) fn starts_declaration(&self) -> bool {
        self.starts_type(0)
            || self.is("_Static_assert")
            || self.is_unknown_type(false)
            || self.is_unknown_pointer()
    }

    /// Recognises `Name *p = …`, which cannot be a product.
    fn is_unknown_pointer(&self) -> bool {
        self.is_unknown_type(true) && matches!(&*self.peek(3).text, "=" | ";" | ",")
    }

    /// declaration = static-assertion | specifiers (definition | (declared ("," declared)*)? ";")
    ///
    /// What has to run when it is reached is added to `out`.
    pub(super) fn declaration(&mut self, out: &mut Vec<Stmt>) -> Parsed<()> {
        self.eat("__extension__");
        if self.eat(";") || self.static_assertion()? {
            return Ok(());
        }
        self.kernel_attributes.clear();
        let specifiers = self.specifiers()?;
        let mut is_first = true;
        while !(is_first && self.is(";")) {
            let declarator = self.declarator(&specifiers, Naming::Required)?;
            if specifiers.storage == Some(Storage::Typedef) {
                self.typedef(&declarator);
            } else if declarator.signature.is_none() {
                self.variable(&specifiers, &declarator, out)?;
            } else if self.function(&specifiers, declarator, is_first)? {
                return Ok(());
            }
            is_first = false;
            if !self.eat(",") {
                break;
            }
        }
        self.semicolon()
    }

    /// static-assertion = "_Static_assert" "(" constant ("," string)? ")" ";"
    pub(super) fn static_assertion(&mut self) -> Parsed<bool> {
        let start = self.span();
        if !self.eat("_Static_assert") {
            return Ok(false);
        }
        self.expect("(")?;
        let holds = self.constant_integer("an assertion")? != Some(0);
        let text = if self.eat(",") { self.string()? } else { Vec::new() };
        self.expect(")")?;
        if !holds {
            let message =
                format!("the assertion fails: \"{}\"", String::from_utf8_lossy(&text).escape_debug());
            self.check.error(rule::ASSERTION, self.since(start), message);
        }
        self.semicolon().map(|()| true)
    }

    fn typedef(&mut self, declarator: &Declarator) {
        let mut ty = self.object_type(declarator);
        ty.align = declarator.attributes.align.or(ty.align);
        if let Kind::Record(id) = ty.kind
            && self.check.types[id].name.ends_with('}')
        {
            self.check.types[id].name = declarator.name.clone();
        }
        self.declare(&declarator.name, Symbol::Typedef(ty), declarator.span);
    }

    /// declared = declarator ("=" initializer)?
    fn variable(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        out: &mut Vec<Stmt>,
    ) -> Parsed<()> {
        let span = declarator.span;
        let has_value = self.eat("=");
        let is_extern = specifiers.storage == Some(Storage::Extern) && !has_value;
        let (object, mut ty) = self.declare_variable(specifiers, declarator, is_extern, has_value);
        if is_extern {
            return Ok(());
        }
        let inits = if has_value { Some(self.initializer(&mut ty)?) } else { None };
        if declarator.ty.is_array() {
            self.complete_variable(declarator, object, ty);
        }
        match (ty.space(), inits) {
            _ if ty.is_error() => {}
            (Space::Constant, Some(inits)) => self.check.fill_table(object, ty, &inits),
            (Space::Constant, None)
                if declarator.ty.space == Some(Space::Constant)
                    || declarator.ty.is_const && ty.kind == Kind::Sampler =>
            {
                self.check.error(rule::INITIALIZER, span, "a `__constant` variable needs a value");
            }
            (Space::Global, None) if self.check.module.objects[object].storage != ir::Storage::Variable => {}
            (Space::Global, inits) if self.check.dialect.is_after_1_2 => {
                if inits.is_none() {
                    self.tentative.insert(object);
                }
                self.check.fill_table(object, ty, &inits.unwrap_or_default());
            }
            (Space::Local, Some(_)) => {
                self.check.error(
                    rule::ADDRESS_SPACE,
                    span,
                    "a `__local` variable cannot have an initialiser",
                );
            }
            (Space::Private, inits) => {
                let effects = self.check.initialize(object, ty, inits.as_deref(), span);
                out.push(Stmt { kind: StmtKind::Expr(effects), span });
            }
            _ => {}
        }
        Ok(())
    }

    fn declare_variable(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        is_extern: bool,
        has_value: bool,
    ) -> (ObjectId, Type) {
        let name = &declarator.name;
        let span = declarator.span;
        let depth = self.scopes.len();
        // An `extern` variable is checked as if it stood at program scope.
        let function = self.check.context.function.take_if(|_| is_extern);
        let is_static = specifiers.storage == Some(Storage::Static);
        let is_outermost_block = depth == 2;
        let mut ty = self.check.variable_type(declarator.ty, is_outermost_block, is_static, span);
        self.check.context.function = self.check.context.function.or(function);
        ty.align =
            declarator.attributes.align.filter(|&a| u32::from(a) > self.check.types.align(ty)).or(ty.align);
        if specifiers.is_kernel || specifiers.is_inline {
            self.check.error(
                rule::SPECIFIERS,
                specifiers.span,
                "only a function can be `kernel` or `inline`",
            );
        }
        let can_be_static = matches!(ty.space(), Space::Constant | Space::Global);
        if depth > 1 && specifiers.storage.is_some() && !is_extern && !can_be_static {
            self.check.error(
                rule::STORAGE_CLASS,
                specifiers.span,
                "a `static` variable must be `__constant`, or from OpenCL C 2.0 on `__global`",
            );
        }
        let is_open = matches!(ty.kind, Kind::Array(_, None)) && has_value || is_extern && !ty.is_void();
        if !is_open && !self.require_complete(ty, span) {
            ty = Type::ERROR;
        }
        let linked = self.scopes[0].names.get(name).filter(|_| is_extern || depth == 1).cloned();
        if let Some((Symbol::Variable(object, old), earlier)) = linked
            && (is_extern
                || self.check.externs.remove(&object).is_some()
                || if has_value { self.tentative.remove(&object) } else { ty.space() == Space::Global })
        {
            if !self.check.types.same(old, ty) || old.space() != ty.space() && !ty.is_error() {
                self.conflicts(name, span, earlier);
            }
            let ty = if self.check.types.is_complete(old) { old } else { ty };
            self.complete_variable(declarator, object, ty);
            return (object, ty);
        }
        let object = self.check.object(name, ty, span);
        self.declare(name, Symbol::Variable(object, ty), span);
        if (is_extern || depth == 1) && !is_static && !self.check.dialect.is_library {
            // A sampler is a constant with no address, so headers define theirs in every unit.
            let linkage = if ty.kind == Kind::Sampler { Linkage::Weak } else { Linkage::External };
            self.check.linked_variables.insert(object, (ty, linkage));
        }
        if is_extern {
            self.check.externs.insert(object, None);
            self.scopes[0].names.entry(name.clone()).or_insert((Symbol::Variable(object, ty), span));
        }
        (object, ty)
    }

    /// Gives a variable the type that its initialiser or a later declaration has completed.
    fn complete_variable(&mut self, declarator: &Declarator, object: ObjectId, ty: Type) {
        self.check.resize(object, ty);
        self.check.linked_variables.entry(object).and_modify(|(own, _)| *own = ty);
        self.innermost()
            .names
            .insert(declarator.name.clone(), (Symbol::Variable(object, ty), declarator.span));
    }
}
