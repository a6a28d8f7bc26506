//! Parses declarations and definitions of functions.

use super::declarator::Declarator;
use super::scope::Symbol;
use super::specifier::{Specifiers, Storage};
use super::statement::Flow;
use super::{Parsed, Parser};
use crate::check::{CalleeId, Context, InitValue, Linkage, Parameter};
use crate::lower::lower;
use crate::rule;
use crate::tree::{Body, ExprKind, Stmt, StmtKind};
use crate::types::Type;
use webcl_ir::{Function, Span};

impl Parser<'_, '_> {
    /// Declares a function, and reads its body if one follows and `may_define`. Returns whether it read one.
    pub(super) fn function(
        &mut self,
        specifiers: &Specifiers,
        declarator: Declarator,
        may_define: bool,
    ) -> Parsed<bool> {
        let Some(signature) = &declarator.signature else { return Ok(false) };
        let span = declarator.span;
        let defines = may_define && self.is("{");
        if let Some(dots) = signature.variadic {
            // Programs written for OpenCL 1.1 declare `printf` themselves.
            if &*declarator.name == "printf" && !defines {
                return Ok(false);
            }
            self.check.error(rule::VARIADIC, dots, "a function cannot take `...`");
        }
        if defines && self.scopes.len() > 1 {
            return Err(self.stop(
                rule::SYNTAX,
                span,
                "a function cannot be defined inside another; is a `}` missing?",
            ));
        }
        let id = self.declare_function(specifiers, &declarator, &signature.parameters, defines);
        if signature.variadic.is_some() {
            self.scopes[0].names.insert(declarator.name.clone(), (Symbol::Invalid, span));
        }
        if !defines {
            return Ok(false);
        }
        if self.check.callees[id.0].is_kernel {
            if signature.parameters.is_empty() && self.is_ahead(1, "}") {
                self.check.not_in_webcl(span, "a kernel with no arguments and an empty body");
            }
            self.check.add_kernel(id, &signature.parameters, span);
        }
        self.definition(id, &signature.parameters, span).map(|()| true)
    }

    fn result_type(&mut self, declarator: &Declarator, is_kernel: bool) -> Type {
        let ty = declarator.ty;
        let span = declarator.span;
        if is_kernel && !ty.is_void() {
            self.check.type_error(rule::KERNEL_RESULT, span, "a kernel must return `void`, not {}", &[ty]);
        } else if ty.is_array() {
            self.check.error(rule::RETURN, span, "a function cannot return an array");
        } else if ty.space.is_some() && !ty.is_error() {
            self.check.error(rule::ADDRESS_SPACE, span, "a function's result cannot have an address space");
        } else if self.check.allow_opaque(ty, "a function's result", true, span) {
            self.check.require_extension(ty, span);
            return ty.unqualified();
        }
        Type::ERROR
    }

    fn declare_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        parameters: &[Parameter],
        defines: bool,
    ) -> CalleeId {
        let name = &declarator.name;
        let span = declarator.span;
        let result = self.result_type(declarator, specifiers.is_kernel);
        let types: Vec<Type> = parameters.iter().map(|parameter| parameter.ty).collect();
        if specifiers.is_kernel && &**name == "main" {
            self.check.not_in_webcl(span, "a kernel called `main`");
        }
        if specifiers.is_kernel && specifiers.storage == Some(Storage::Static) {
            self.check.error(rule::STORAGE_CLASS, specifiers.span, "a kernel cannot be `static`");
        }
        let (mut known, overloads) = match self.scopes[0].names.get(name).cloned() {
            Some((Symbol::Function(id), _)) => (vec![id], false),
            Some((Symbol::Overloads(ids), _)) => (ids, true),
            Some((Symbol::Invalid, _)) | None => (Vec::new(), declarator.attributes.overloadable),
            Some((_, earlier)) => {
                self.conflicts(name, span, earlier);
                (Vec::new(), false)
            }
        };
        let earlier = known.iter().copied().find(|&id| !overloads || self.takes(id, &types));
        let id = match earlier.filter(|&id| self.may_redeclare(id, result, &types, defines, span)) {
            Some(id) => id,
            None => self.check.add_callee(name.clone(), span, result, Vec::new()),
        };
        let callee = &mut self.check.callees[id.0];
        callee.parameters = types;
        callee.is_kernel |= specifiers.is_kernel;
        callee.is_overloadable = overloads;
        if specifiers.storage == Some(Storage::Static) {
            callee.linkage = Linkage::Internal;
        } else if specifiers.is_inline && !callee.is_kernel && callee.linkage == Linkage::External {
            callee.linkage = Linkage::Weak;
        }
        if !self.kernel_attributes.is_empty() {
            callee.attributes = std::mem::take(&mut self.kernel_attributes);
        }
        callee.required_local_size = declarator.attributes.required_local_size.or(callee.required_local_size);
        callee.required_sub_group_size =
            declarator.attributes.required_sub_group_size.or(callee.required_sub_group_size);
        if callee.required_local_size.is_some() && !callee.is_kernel {
            self.check.error(rule::ATTRIBUTE, span, "only a kernel takes `reqd_work_group_size`");
        } else if callee.required_sub_group_size.is_some() && !callee.is_kernel {
            self.check.error(rule::ATTRIBUTE, span, "only a kernel takes `intel_reqd_sub_group_size`");
        }
        known.extend(earlier.is_none().then_some(id));
        let symbol = if overloads { Symbol::Overloads(known) } else { Symbol::Function(id) };
        self.innermost().names.insert(name.clone(), (symbol.clone(), span));
        self.scopes[0].names.insert(name.clone(), (symbol, span));
        id
    }

    fn takes(&self, id: CalleeId, types: &[Type]) -> bool {
        let own = &self.check.callees[id.0].parameters;
        own.len() == types.len() && own.iter().zip(types).all(|(&a, &b)| self.check.types.same(a, b))
    }

    /// Returns whether this declaration agrees with an earlier one, and reports an error if not.
    fn may_redeclare(
        &mut self,
        id: CalleeId,
        result: Type,
        types: &[Type],
        defines: bool,
        span: Span,
    ) -> bool {
        let callee = &self.check.callees[id.0];
        let name = callee.name.clone();
        let earlier = callee.span;
        // In C, `f()` says nothing of the parameters.
        let is_open = callee.parameters.is_empty() && callee.function.is_none();
        if defines && callee.is_defined {
            self.check.redefined(&name, span, earlier);
        } else if !self.check.types.same(callee.result, result) || !is_open && !self.takes(id, types) {
            self.conflicts(&name, span, earlier);
        } else {
            return true;
        }
        false
    }

    /// definition = declarator "{" statement* "}"
    pub(super) fn definition(&mut self, id: CalleeId, parameters: &[Parameter], span: Span) -> Parsed<()> {
        let function = self.check.function(id);
        let result = self.check.callees[id.0].result;
        self.check.callees[id.0].is_defined = true;
        self.check.callees[id.0].span = span;
        self.check.context = Context::of(id);
        self.flow = Flow::default();
        if !result.is_void() {
            self.require_complete(result, span);
        }
        let hidden = usize::from(result.is_record());
        let body = self.scoped(|this| {
            this.body(|this, out| {
                for (at, parameter) in parameters.iter().enumerate() {
                    this.bind(hidden + at, parameter, out);
                }
                this.block(out)
            })
        });
        self.check.context = Context::default();
        let body: Body = body?;
        self.check_labels();
        if !self.check.has_errors() {
            let mut signature = vec![("result", result); hidden];
            signature.extend(parameters.iter().map(|parameter| (&*parameter.name, parameter.ty)));
            let check = &mut *self.check;
            let stub = &mut check.module.functions[function];
            let mut blank = Function::new(&stub.name, span);
            blank.builtin = stub.builtin;
            blank.returns = stub.returns.clone();
            let sanitize = check.shared_options.sanitize;
            *stub = lower(blank, &signature, &body, &check.exprs, &self.flow.jumps, &check.types, sanitize);
            check.require_builtins_called_by(function);
        }
        Ok(())
    }

    /// Gives a parameter a variable that starts with its value.
    fn bind(&mut self, position: usize, parameter: &Parameter, out: &mut Vec<Stmt>) {
        let Parameter { name, span, .. } = parameter;
        let ty = if self.require_complete(parameter.ty, *span) { parameter.ty } else { Type::ERROR };
        if name.is_empty() {
            return;
        }
        if ty.is_record() {
            return self.declare(name, Symbol::Record(position, ty), *span);
        }
        let object = self.check.object(name, ty, *span);
        self.declare(name, Symbol::Variable(object, ty), *span);
        let value = self.check.node(ExprKind::Parameter(position), &[], ty.unqualified(), *span);
        let effects = self.check.initialize(object, ty, Some(&[InitValue { offset: 0, ty, value }]), *span);
        out.push(Stmt { kind: StmtKind::Expr(effects), span: *span });
    }
}
