//! Resolves calls of built-ins and of functions marked `overloadable`.
//!
//! Each argument has a cost for each overload, and the lowest sum wins. The costs rise from an exact
//! match through promotion, widening, narrowing and the crossings between integers and floats to
//! making a vector of a scalar. So a call that clang finds ambiguous, such as `max(int, uint)`, gets
//! the overload that C's usual arithmetic conversions would suggest.

use super::{CalleeId, Checker, call::wrong_count_message};
use crate::library::Definition;
use crate::rule;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Kind, Scalar, Type};
use std::rc::Rc;
use webcl_ir::{FuncId, Op, Span};

const MAKE_GENERIC: u32 = 4;
const WIDEN: u32 = 100;
const LOSE_QUALIFIER: u32 = 200;
const CHANGE_SIGN: u32 = 400;
/// C allows a pointer to another type with a warning. It is taken only where the other arguments leave one
/// choice.
const OTHER_POINTEE: u32 = 10_000;

#[derive(Clone)]
pub struct Overload {
    pub callee: CalleeId,
    /// Only a built-in has a definition in the library.
    pub definition: Option<Rc<Definition>>,
}

/// This is the overload that a call resolves to.
#[derive(Clone, Copy)]
pub(super) struct Resolved<'a> {
    overload: &'a Overload,
    /// A function of scalars is called once for each of this many components.
    components: u8,
}

impl Resolved<'_> {
    pub fn callee(self) -> CalleeId {
        self.overload.callee
    }
}

impl Checker<'_> {
    pub fn call_overloaded(
        &mut self,
        name: &str,
        overloads: &[Overload],
        args: &[ExprId],
        span: Span,
    ) -> ExprId {
        let args: Vec<_> = args.iter().map(|&arg| self.rvalue(arg)).collect();
        if args.iter().any(|&arg| self.is_weak(arg)) {
            return self.call_with_weak_arguments(name, overloads, &args, span);
        }
        match self.best_overload(overloads, &args) {
            Some(resolved) => self.call_overload(name, resolved, &args, span),
            None => self.no_overload(name, overloads, &args, span),
        }
    }

    /// Finds the overload of lowest cost. Among equals, the first wins.
    pub(super) fn best_overload<'a>(
        &self,
        overloads: &'a [Overload],
        args: &[ExprId],
    ) -> Option<Resolved<'a>> {
        let ranked: Vec<_> = overloads.iter().filter_map(|overload| self.rank(overload, args)).collect();
        let &(lowest, best) = ranked.iter().min_by_key(|&&(cost, _)| cost)?;
        let is_alone = ranked.iter().filter(|&&(cost, _)| cost == lowest).count() == 1;
        (lowest < OTHER_POINTEE || is_alone).then_some(best)
    }

    pub(super) fn call_overload(
        &mut self,
        name: &str,
        resolved: Resolved,
        args: &[ExprId],
        span: Span,
    ) -> ExprId {
        let Resolved { overload, components } = resolved;
        let Some(definition) = &overload.definition else { return self.call(overload.callee, args, span) };
        if !definition.is_in_webcl() {
            self.not_in_webcl(span, &format!("`{name}`"));
        } else if name.starts_with("read_image") && args.len() == 2 {
            self.not_in_webcl(span, "reading an image without a sampler");
        }
        self.require_extension(self.callees[overload.callee.0].result, span);
        self.declare_builtin(overload, span);
        match components {
            1 => self.call(overload.callee, args, span),
            _ => self.call_for_components(overload.callee, definition.mask, args, components, span),
        }
    }

    /// Returns a built-in's IR function, which has no body until `require_builtin` asks for one.
    pub fn declare_builtin(&mut self, overload: &Overload, span: Span) -> FuncId {
        let function = self.function(overload.callee);
        if !std::mem::replace(&mut self.callees[overload.callee.0].is_defined, true) {
            self.declared_builtins.insert(function, (overload.clone(), span));
        }
        function
    }

    /// Has a built-in's body compiled, unless it already is.
    pub fn require_builtin(&mut self, function: FuncId) {
        self.required_builtins.extend(self.declared_builtins.remove(&function));
    }

    /// Requires each built-in that the IR of `caller` calls. A call that was checked but not lowered, such as
    /// the unused form of a weak double, needs no body.
    pub fn require_builtins_called_by(&mut self, caller: FuncId) {
        let mut called = Vec::new();
        self.module.functions[caller].body.walk(&mut |inst| {
            if let Op::Call(function) = inst.op {
                called.push(function);
            }
        });
        called.into_iter().for_each(|function| self.require_builtin(function));
    }

    pub(super) fn no_overload(
        &mut self,
        name: &str,
        overloads: &[Overload],
        args: &[ExprId],
        span: Span,
    ) -> ExprId {
        let count = |overload: &Overload| self.callees[overload.callee.0].parameters.len();
        if let Some(takes) = overloads.first().map(count)
            && takes != args.len()
            && overloads.iter().all(|overload| count(overload) == takes)
        {
            return self.fail(rule::ARGUMENTS, span, wrong_count_message(name, takes, args.len()));
        }
        let types: Vec<_> = args.iter().map(|&arg| self[arg].ty).collect();
        let message = format!("no form of `{name}` takes ({})", vec!["{}"; args.len()].join(", "));
        self.type_error(rule::NO_OVERLOAD, span, &message, &types)
    }

    /// Returns the cost of calling an overload, if it can take these arguments.
    fn rank<'a>(&self, overload: &'a Overload, args: &[ExprId]) -> Option<(u32, Resolved<'a>)> {
        let parameters = &self.callees[overload.callee.0].parameters;
        if parameters.len() != args.len() {
            return None;
        }
        let definition = overload.definition.as_deref();
        let width = |&arg: &ExprId| self.types.pointee(self[arg].ty).unwrap_or(self[arg].ty).components();
        let components = match definition.filter(|definition| definition.componentwise) {
            Some(Definition { components: Some(components), .. }) => *components as u8,
            Some(_) => args.iter().map(width).fold(1, u8::max),
            None => 1,
        };
        let broadcast = definition.map_or(&[][..], |definition| &definition.broadcast);
        let stays_scalar = broadcast.iter().all(|&at| args.get(at).is_some_and(|arg| width(arg) == 1));
        let mut total = 0;
        for (at, (&arg, &parameter)) in args.iter().zip(parameters).enumerate() {
            let wanted = if stays_scalar && broadcast.contains(&at) { 1 } else { components };
            let cost = self.cost(arg, parameter, wanted)?;
            let is_bool = self[arg].ty.kind == Type::BOOL.kind;
            if definition.is_some_and(|definition| definition.exact) && cost > u32::from(is_bool) {
                return None;
            }
            total += cost;
        }
        Some((total, Resolved { overload, components }))
    }

    /// Returns the cost of passing `arg` for a parameter that is widened to a vector of `components`.
    fn cost(&self, arg: ExprId, parameter: Type, components: u8) -> Option<u32> {
        let from = self[arg].ty;
        let to = as_vector(parameter, components);
        match (from.kind, to.kind) {
            (Kind::Error, _) => None,
            (Kind::Number(x, 1), Kind::Number(y, components)) => {
                Some(conversion_cost(x, y) + WIDEN * u32::from(components > 1))
            }
            (_, Kind::Pointer(_)) if self.is_null(arg) => Some(1),
            (Kind::Pointer(_), Kind::Pointer(_)) => {
                self.pointer_cost(self.types.pointee(from)?, as_vector(self.types.pointee(to)?, components))
            }
            (_, Kind::Sampler | Kind::Event) if from.is_integer() => Some(1),
            _ => self.types.same(from, to).then_some(0),
        }
    }

    fn pointer_cost(&self, from: Type, to: Type) -> Option<u32> {
        let base = match (from.kind, to.kind) {
            _ if !to.space().includes(from.space()) => return None,
            _ if self.types.same(from, to) => 0,
            (_, Kind::Void) => 2,
            (Kind::Number(x, m), Kind::Number(y, n)) if x.ir() == y.ir() && m == n => CHANGE_SIGN,
            _ => OTHER_POINTEE,
        };
        let qualifier = |had, has| match (had, has) {
            (false, true) => 1,
            (true, false) => LOSE_QUALIFIER,
            _ => 0,
        };
        let space = MAKE_GENERIC * u32::from(from.space != to.space);
        Some(
            base + space
                + qualifier(from.is_const, to.is_const)
                + qualifier(from.is_volatile, to.is_volatile),
        )
    }

    /// Calls a function of scalars once for each component.
    fn call_for_components(
        &mut self,
        id: CalleeId,
        mask: bool,
        args: &[ExprId],
        components: u8,
        span: Span,
    ) -> ExprId {
        let result = self.callees[id.0].result;
        let parameters = self.callees[id.0].parameters.clone();
        let operand = |(&arg, &ty): (&ExprId, &Type)| match (ty.as_scalar(), self.types.pointee(ty)) {
            (Some(scalar), _) => self.convert(arg, scalar, self[arg].ty.components()),
            (_, Some(target)) => {
                let whole = self.types.pointer_to(as_vector(target, components));
                let first = self.coerce(arg, whole);
                let step = Op::PtrAdd { scale: self.types.size(target) as i32 };
                let pointers = (0..components).map(|component| {
                    let component = self.integer(component.into(), Scalar::Int, span);
                    self.componentwise(step, &[first, component], ty, span)
                });
                let pointers: Vec<_> = pointers.collect();
                self.node(ExprKind::Join, &pointers, ty, span)
            }
            _ => self.coerce(arg, ty),
        };
        let mut operands: Vec<_> = args.iter().zip(&parameters).map(operand).collect();
        if let Some(scalar) = parameters.first().and_then(|first| first.as_scalar()) {
            operands[0] = self.convert(operands[0], scalar, components);
        }
        let op = self.note_call(id, span);
        let results = self.componentwise(op, &operands, as_vector(result, components), span);
        match parameters.first().and_then(|first| first.as_scalar()) {
            Some(scalar) if mask => {
                let flags = self.is_nonzero(results);
                self.truth_value(flags, scalar)
            }
            _ => results,
        }
    }
}

/// Turns a scalar type into a vector type, and leaves any other type as it is.
fn as_vector(ty: Type, components: u8) -> Type {
    ty.as_scalar().map_or(ty, |scalar| Type::number(scalar, components).with_qualifiers_of(ty))
}

/// Returns the cost of converting one scalar to another.
fn conversion_cost(from: Scalar, to: Scalar) -> u32 {
    let steps = (to as u32).abs_diff(from as u32);
    match (from.is_float(), to.is_float()) {
        _ if from == to => 0,
        (false, false) if to == from.promoted() => 1,
        (false, false) if to > from => 2 + steps / 2,
        (false, false) => 7 + steps / 2,
        (false, true) => 12 + 2 * u32::from(to != Scalar::Float) + u32::from(to == Scalar::Half),
        (true, true) if to > from => steps,
        (true, true) => 20 + steps,
        (true, false) => 50 + (to as u32).abs_diff(Scalar::Int as u32),
    }
}
