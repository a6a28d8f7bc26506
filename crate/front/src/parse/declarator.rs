//! Parses declarators, which are the pointers, arrays and parameters around a name.

use super::attribute::Attributes;
use super::specifier::Specifiers;
use super::{Parsed, Parser};
use crate::check::Parameter;
use crate::rule;
use crate::types::{Kind, Type, Types};
use std::rc::Rc;
use webcl_ir::{ImageAccess, Space, Span};

/// Pointers, arrays and structs may nest this deep.
const MAX_TYPE_DEPTH: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Required,
    Optional,
    Forbidden,
}

pub struct Declarator {
    /// The name is empty if the declarator has none.
    pub name: Rc<str>,
    /// This is the span of the name.
    pub span: Span,
    /// For a function, this is the type of its result.
    pub ty: Type,
    pub signature: Option<Signature>,
    /// The attributes are the declarator's own and those of its specifiers.
    pub attributes: Attributes,
}

#[derive(Default)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// This is the span of the `...`, if there is one.
    pub variadic: Option<Span>,
}

enum Derivation {
    /// The type holds the pointer's own qualifiers.
    Pointer(Type),
    Array(Option<u32>),
    Function(Signature),
    Invalid,
}

impl Parser<'_, '_> {
    /// type-name = specifiers declarator
    pub(super) fn type_name(&mut self) -> Parsed<Type> {
        let specifiers = self.specifiers()?;
        self.no_storage(&specifiers, "a type name");
        let declarator = self.declarator(&specifiers, Naming::Forbidden)?;
        Ok(self.object_type(&declarator))
    }

    pub(super) fn no_storage(&mut self, specifiers: &Specifiers, what: &str) {
        if specifiers.storage.is_some() || specifiers.is_kernel {
            self.check.error(
                rule::STORAGE_CLASS,
                specifiers.span,
                format!("{what} cannot have a storage class"),
            );
        }
    }

    /// Returns the type of a declarator that must not be a function.
    pub(super) fn object_type(&mut self, declarator: &Declarator) -> Type {
        if declarator.signature.is_some() { self.function_pointer(declarator.span) } else { declarator.ty }
    }

    pub(super) fn function_pointer(&mut self, span: Span) -> Type {
        self.check.error(rule::FUNCTION_POINTER, span, "OpenCL C has no pointers to functions");
        Type::ERROR
    }

    pub(super) fn require_complete(&mut self, ty: Type, span: Span) -> bool {
        let is_complete = self.check.types.is_complete(ty);
        if !is_complete {
            self.check.type_error(rule::INCOMPLETE, span, "the size of {} is not known", &[ty]);
        }
        is_complete
    }

    pub(super) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Parsed<Declarator> {
        let Specifiers { ty, attributes, span, .. } = *specifiers;
        let mut found = Declarator { name: "".into(), span, ty, signature: None, attributes };
        let derivations = self.derivations(&mut found, naming)?;
        self.attributes(&mut found.attributes)?;
        found.ty = self.vectorized(found.ty, &mut found.attributes);
        for derivation in derivations {
            self.derive(&mut found, derivation);
        }
        Ok(found)
    }

    /// declarator = ("*" qualifiers)* (name | "(" declarator ")")? ("[" constant? "]" | "(" parameters ")")*
    ///
    /// Returns the derivations in the order in which they apply to the specifiers' type.
    fn derivations(&mut self, found: &mut Declarator, naming: Naming) -> Parsed<Vec<Derivation>> {
        let mut derivations = Vec::new();
        let mut inner = Vec::new();
        self.attributes(&mut found.attributes)?;
        while self.eat("*") {
            let mut qualifiers = Type::VOID;
            self.qualifiers(&mut qualifiers, &mut found.attributes)?;
            derivations.push(Derivation::Pointer(qualifiers));
        }
        let opens_parameters = naming != Naming::Required && (self.is_ahead(1, ")") || self.starts_type(1));
        if self.is("(") && !opens_parameters {
            inner = self.nested(|this| this.parenthesized(|this| this.derivations(found, naming)))?;
        } else if naming == Naming::Required || naming == Naming::Optional && self.is_identifier(0) {
            found.span = self.span();
            found.name = self.identifier()?;
        }
        let pointers = derivations.len();
        loop {
            if self.eat("[") {
                derivations.push(self.array_length()?);
            } else if self.is("(") {
                derivations
                    .push(Derivation::Function(self.nested(|this| this.parenthesized(Self::signature))?));
            } else {
                break;
            }
        }
        derivations[pointers..].reverse();
        derivations.append(&mut inner);
        Ok(derivations)
    }

    fn array_length(&mut self) -> Parsed<Derivation> {
        self.eat("static");
        self.qualifiers(&mut { Type::VOID }, &mut Attributes::default())?;
        if self.eat("]") {
            return Ok(Derivation::Array(None));
        }
        let length = self.assignment()?;
        self.expect("]")?;
        let length = self.check.rvalue(length);
        let ty = self.check[length].ty;
        let span = self.check[length].span;
        let (rule, message) = match self.check.integer_value(length) {
            Some(length @ 0..) => {
                return Ok(Derivation::Array(Some(u32::try_from(length).unwrap_or(u32::MAX))));
            }
            Some(_) => (rule::ARRAY_SIZE, "an array's length cannot be negative"),
            None if ty.is_integer() => (rule::VARIABLE_LENGTH, "an array's length must be a constant"),
            None => (rule::ARRAY_SIZE, "an array's length must be an integer, not {}"),
        };
        self.check.type_error(rule, span, message, &[ty]);
        Ok(Derivation::Invalid)
    }

    fn derive(&mut self, found: &mut Declarator, derivation: Derivation) {
        let inner = found.ty;
        let span = found.span;
        if found.signature.take().is_some() {
            found.ty = self.function_pointer(span);
            return;
        }
        found.ty = match derivation {
            Derivation::Function(signature) => {
                found.signature = Some(signature);
                inner
            }
            _ if inner.is_error() => inner,
            _ if !self.may_contain(inner, span) => Type::ERROR,
            Derivation::Pointer(qualifiers) if self.check.allow_opaque(inner, "pointed to", true, span) => {
                self.declared_pointer(inner).with_qualifiers_of(qualifiers)
            }
            Derivation::Array(length) if self.check.allow_opaque(inner, "an array's element", true, span) => {
                self.array(inner, length, span)
            }
            _ => Type::ERROR,
        };
    }

    /// Returns the pointer that a declarator makes of a type which may name no address space.
    fn declared_pointer(&mut self, target: Type) -> Type {
        let space = target.space.or(self.check.dialect.is_after_1_2.then_some(Space::Generic));
        self.check.types.pointer_to(Type { space, ..target })
    }

    /// Returns whether another type may be built on this one, and reports an error if not.
    pub(super) fn may_contain(&mut self, ty: Type, span: Span) -> bool {
        let is_shallow = self.check.types.depth(ty) < MAX_TYPE_DEPTH;
        if !is_shallow {
            self.check.error(rule::LIMIT, span, format!("this type nests more than {MAX_TYPE_DEPTH} deep"));
        }
        is_shallow
    }

    fn array(&mut self, element: Type, length: Option<u32>, span: Span) -> Type {
        if !self.require_complete(element, span) {
            return Type::ERROR;
        }
        if u64::from(self.check.types.size(element).max(1)) * u64::from(length.unwrap_or(0))
            >= Types::MAX_SIZE
        {
            self.check.error(rule::LIMIT, span, "this array takes 2 GiB or more");
            return Type::ERROR;
        }
        self.check.types.array_of(element, length)
    }

    /// parameters = "void" | (parameter ("," parameter)* ("," "...")?)?
    fn signature(&mut self) -> Parsed<Signature> {
        let mut signature = Signature::default();
        let is_void = self.named_type(self.text()).is_some_and(Type::is_void) && self.is_ahead(1, ")");
        self.at += usize::from(is_void);
        if self.is(")") {
            return Ok(signature);
        }
        loop {
            if self.is("...") {
                signature.variadic = Some(self.span());
                self.take();
                return Ok(signature);
            }
            signature.parameters.push(self.parameter()?);
            if !self.eat(",") {
                return Ok(signature);
            }
        }
    }

    /// parameter = specifiers declarator
    fn parameter(&mut self) -> Parsed<Parameter> {
        let specifiers = self.specifiers()?;
        self.no_storage(&specifiers, "a parameter");
        let declarator = self.declarator(&specifiers, Naming::Optional)?;
        let ty = self.object_type(&declarator);
        let ty = self.parameter_type(ty, declarator.span);
        let Specifiers { type_name, enum_name, .. } = specifiers;
        Ok(Parameter { name: declarator.name, ty, type_name, enum_name, span: declarator.span })
    }

    fn parameter_type(&mut self, mut ty: Type, span: Span) -> Type {
        if let Some(element) = self.check.types.element(ty) {
            return self.declared_pointer(element);
        }
        if ty.space.take().is_some_and(|space| space != Space::Private) && !ty.is_error() {
            self.check.error(
                rule::ADDRESS_SPACE,
                span,
                "a parameter is private; only what it points to need not be",
            );
        }
        match &mut ty.kind {
            Kind::Void => {
                self.check.error(rule::INCOMPLETE, span, "a parameter cannot be `void`");
                return Type::ERROR;
            }
            Kind::Image(_, access @ None) if !self.check.dialect.is_library => {
                *access = Some(ImageAccess::ReadOnly)
            }
            _ => self.check.require_extension(ty, span),
        }
        ty
    }
}
