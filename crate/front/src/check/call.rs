//! Records functions, and checks calls of them.

use super::{Checker, Linkage};
use crate::rule;
use crate::tree::{ExprId, ExprKind};
use crate::types::Type;
use std::rc::Rc;
use webcl_ir::{FuncId, Function, Op, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CalleeId(pub usize);

/// A callee is a function of the program, or one overload of a built-in.
pub struct Callee {
    pub name: Rc<str>,
    pub span: Span,
    pub result: Type,
    pub parameters: Vec<Type>,
    pub is_kernel: bool,
    pub is_builtin: bool,
    pub is_overloadable: bool,
    pub is_defined: bool,
    pub linkage: Linkage,
    pub required_local_size: Option<[u32; 3]>,
    /// These are a kernel's attributes, each as it was written.
    pub attributes: Vec<String>,
    pub required_sub_group_size: Option<u32>,
    /// A call of this function was seen to reach a barrier.
    pub has_barrier: bool,
    /// Its result was seen to depend on the work-item's id.
    pub varies: bool,
    pub calls: Vec<(CalleeId, Span)>,
    /// The IR function is created when the callee is first called or defined.
    pub function: Option<FuncId>,
}

impl Checker<'_> {
    pub fn add_callee(&mut self, name: Rc<str>, span: Span, result: Type, parameters: Vec<Type>) -> CalleeId {
        let is_builtin = self.dialect.is_library;
        self.callees.push(Callee {
            has_barrier: is_builtin && matches!(&*name, "barrier" | "work_group_barrier"),
            varies: is_builtin
                && matches!(
                    &*name,
                    "get_global_id" | "get_local_id" | "get_global_linear_id" | "get_local_linear_id"
                ),
            name,
            span,
            result,
            parameters,
            is_kernel: false,
            is_builtin,
            is_overloadable: false,
            is_defined: false,
            linkage: if is_builtin { Linkage::Internal } else { Linkage::External },
            required_local_size: None,
            attributes: Vec::new(),
            required_sub_group_size: None,
            calls: Vec::new(),
            function: None,
        });
        CalleeId(self.callees.len() - 1)
    }

    /// Returns the IR function. Until it is lowered, it has its parameters and a body that is `Unreachable`.
    pub fn function(&mut self, id: CalleeId) -> FuncId {
        let callee = &self.callees[id.0];
        if let Some(function) = callee.function {
            return function;
        }
        let mut builder = webcl_ir::Builder::new(Function::new(&callee.name, callee.span));
        let hidden = callee.result.is_record().then_some(&callee.result);
        for &ty in hidden.into_iter().chain(&callee.parameters) {
            for component in self.types.ir_types(ty.unqualified()) {
                builder.parameter(component);
            }
        }
        builder.function.builtin = callee.is_builtin;
        builder.function.returns =
            if hidden.is_some() { Vec::new() } else { self.types.ir_types(callee.result) };
        let function = self.module.functions.push(builder.finish());
        self.callees[id.0].function = Some(function);
        function
    }

    /// Notes a call in the call graph, checks where it stands, and gives its operation.
    pub(super) fn note_call(&mut self, id: CalleeId, span: Span) -> Op {
        if self.callees[id.0].is_kernel {
            self.not_in_webcl(span, "calling a kernel");
        }
        let has_barrier = self.callees[id.0].has_barrier;
        if has_barrier && let Some(cause) = self.context.divergence.or(self.context.early_return) {
            let warning = rule::BARRIER.warning(span, "some work-items may not reach this barrier".into());
            self.report(warning.see(cause, "this depends on the work-item's id"));
        }
        if let Some(caller) = self.context.function {
            self.callees[caller.0].calls.push((id, span));
            self.callees[caller.0].has_barrier |= has_barrier;
        }
        Op::Call(self.function(id))
    }

    pub fn call(&mut self, id: CalleeId, args: &[ExprId], span: Span) -> ExprId {
        let callee = &self.callees[id.0];
        let result = callee.result;
        let parameters = callee.parameters.clone();
        let varies = callee.varies;
        if args.len() != parameters.len() {
            let error =
                rule::ARGUMENTS.error(span, wrong_count_message(&callee.name, parameters.len(), args.len()));
            self.report(error.see(callee.span, "declared here"));
            return self.invalid(span);
        }
        if !result.is_void() && !self.types.is_complete(result) {
            return self.type_error(
                rule::INCOMPLETE,
                span,
                "the result, {}, has no definition here",
                &[result],
            );
        }
        let mut operands = Vec::new();
        for (&arg, ty) in args.iter().zip(parameters) {
            let value = self.coerce(arg, ty);
            operands.push(if ty.is_record() { self.spill(value) } else { value });
        }
        let call = ExprKind::Apply(self.note_call(id, span));
        if result.is_record() {
            let (lvalue, declare) = self.temporary(result, span);
            let call = self.node(call, &[&[lvalue], &operands[..]].concat(), Type::VOID, span);
            return self.result(&[declare, call], lvalue, span);
        }
        let call = self.node(call, &operands, result.unqualified(), span);
        self.varying(call, varies)
    }
}

pub(super) fn wrong_count_message(name: &str, takes: usize, given: usize) -> String {
    format!("`{name}` takes {takes} argument{}, not {given}", if takes == 1 { "" } else { "s" })
}
