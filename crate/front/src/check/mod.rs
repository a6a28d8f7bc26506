//! The parser calls the type checker for each construct that it has read, and gets back a typed
//! node. A construct that breaks a rule is reported once and gets the error type, which every later
//! check lets through, so that one mistake gives one message.

mod call;
mod conditional;
mod convert;
mod declaration;
mod intrinsic;
mod link;
mod lvalue;
mod operator;
mod overload;
mod printf;
mod program;
mod vector;
mod weak;

pub use call::{Callee, CalleeId};
pub use declaration::{InitValue, Parameter};
pub use link::Linkage;
pub use operator::Operator;
pub use overload::Overload;

use crate::Options;
use crate::rule::{self, Rule};
use crate::tree::{Expr, ExprId, ExprKind, pick};
use crate::types::{Scalar, Type, Types};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Index;
use std::rc::Rc;
use webcl_ir::eval::evaluate_with_subnormals;
use webcl_ir::{
    Binary, Diagnostic, FuncId, Module, Object, ObjectId, Op, Severity, Space, Span, Storage, Value, Values,
};

/// Statements, expressions, declarators and initialisers may nest this deep, all counted together.
pub const MAX_NESTING: usize = 256;
/// After this many errors, or as many warnings, no more are reported.
const MAX_REPORTS: usize = 100;

/// The dialect says what the text being read may use. Each library definition has its own.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    /// The text is a built-in's own code, which may use intrinsics and is exempt from WebCL's restrictions.
    pub is_library: bool,
    pub is_strict: bool,
    /// The text is OpenCL C 2.0 or later, in which a pointer with no address space is generic.
    pub is_after_1_2: bool,
    pub has_half: bool,
    pub has_double: bool,
    pub literals: Literals,
}

impl Dialect {
    /// Returns whether the text may say `generic` and `read_write`.
    pub fn has_newer_words(self) -> bool {
        self.is_after_1_2 || self.is_library
    }
}

/// This decides the type of a floating literal with no suffix, such as `0.5`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Literals {
    #[default]
    Float,
    /// The literal is a `double`, but one that gives way to `float` as the module `weak` describes.
    Weak,
    Double,
}

impl Literals {
    pub fn scalar(self) -> Scalar {
        if self == Literals::Float { Scalar::Float } else { Scalar::Double }
    }
}

/// The context holds what is known at the current point of the function being read.
#[derive(Default)]
pub struct Context {
    pub function: Option<CalleeId>,
    /// This condition depends on the work-item's id, and decides whether the current point is reached.
    pub divergence: Option<Span>,
    /// This condition depends on the work-item's id, and decided whether an earlier `return` was reached.
    pub early_return: Option<Span>,
    /// The current point lies under a condition that is constant and false.
    pub is_dead: bool,
    /// The last value stored in each of these variables was seen to depend on the work-item's id.
    varying: FxHashSet<ObjectId>,
}

impl Context {
    /// Returns the context at the start of a function's body.
    pub fn of(function: CalleeId) -> Context {
        Context { function: Some(function), ..Context::default() }
    }
}

pub struct Checker<'a> {
    /// These are the options of the unit being read.
    pub options: &'a Options,
    /// These options hold for all units, and for the library.
    pub shared_options: &'a Options,
    pub dialect: Dialect,
    pub context: Context,
    pub types: Types,
    pub module: Module,
    pub exprs: Vec<Expr>,
    pub callees: Vec<Callee>,
    /// A built-in's overloads are added when its name is first used. The list is empty for a name that is no
    /// built-in.
    pub builtins: FxHashMap<Rc<str>, Rc<[Overload]>>,
    /// A table of the library is added when its name is first used.
    pub tables: FxHashMap<Rc<str>, (ObjectId, Type)>,
    /// These built-ins have a call in some expression, but as yet none in any IR. Each has its first call.
    declared_builtins: FxHashMap<FuncId, (Overload, Span)>,
    /// These built-ins are needed but not yet compiled. Each has its first call.
    pub required_builtins: Vec<(Overload, Span)>,
    /// These variables are declared `extern` and not yet defined. Each has its first use, if there was one.
    pub externs: FxHashMap<ObjectId, Option<Span>>,
    /// These variables are visible to other units, or `extern`.
    pub linked_variables: FxHashMap<ObjectId, (Type, Linkage)>,
    /// These `const` variables have constant initialisers. Each has its component type and its components.
    constants: FxHashMap<ObjectId, (webcl_ir::Type, Values)>,
    pub diagnostics: Vec<Diagnostic>,
    errors: usize,
    table_bytes: usize,
}

impl Index<ExprId> for Checker<'_> {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

impl<'a> Checker<'a> {
    pub fn new(options: &'a Options) -> Self {
        Checker {
            options,
            shared_options: options,
            dialect: Dialect::default(),
            context: Context::default(),
            types: Types::default(),
            module: Module {
                relaxed_math: options.unsafe_math,
                no_contraction: options.no_contraction,
                double_as_float: options.double_as_float,
                ..Module::default()
            },
            exprs: Vec::new(),
            callees: Vec::new(),
            builtins: FxHashMap::default(),
            tables: FxHashMap::default(),
            declared_builtins: FxHashMap::default(),
            required_builtins: Vec::new(),
            externs: FxHashMap::default(),
            linked_variables: FxHashMap::default(),
            constants: FxHashMap::default(),
            diagnostics: Vec::new(),
            errors: 0,
            table_bytes: 0,
        }
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Returns whether there are so many errors that reading on is of no use.
    pub fn has_given_up(&self) -> bool {
        self.errors >= MAX_REPORTS
    }

    /// Reports nothing more.
    pub fn give_up(&mut self) {
        self.errors = MAX_REPORTS;
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        let is_muted = !is_error && (self.dialect.is_library || self.diagnostics.len() >= MAX_REPORTS);
        let is_repeat = self.diagnostics.last() == Some(&diagnostic);
        if !is_muted && !is_repeat && !self.has_given_up() {
            self.errors += usize::from(is_error);
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn error(&mut self, rule: &Rule, span: Span, message: impl Into<String>) {
        self.report(rule.error(span, message.into()));
    }

    pub fn warn(&mut self, rule: &Rule, span: Span, message: impl Into<String>) {
        self.report(rule.warning(span, message.into()));
    }

    /// Reports an error in the strict dialect, and does nothing in the other.
    pub fn not_in_webcl(&mut self, span: Span, what: &str) {
        if self.dialect.is_strict {
            self.error(rule::NOT_IN_WEBCL, span, format!("WebCL does not allow {what}"));
        }
    }

    /// Reports an error, and gives the expression that stands for it.
    pub fn fail(&mut self, rule: &Rule, span: Span, message: impl Into<String>) -> ExprId {
        self.error(rule, span, message);
        self.invalid(span)
    }

    /// Calls `fail`, with each `{}` in the message replaced by a type. It reports nothing if one is the error
    /// type.
    pub fn type_error(&mut self, rule: &Rule, span: Span, message: &str, types: &[Type]) -> ExprId {
        if types.iter().any(|ty| ty.is_error()) {
            return self.invalid(span);
        }
        let message = self.describe(message, types);
        self.fail(rule, span, message)
    }

    /// Returns the message with each `{}` replaced by a type.
    pub fn describe(&self, message: &str, types: &[Type]) -> String {
        let name = |&ty| format!("`{}`", self.types.show(ty));
        types.iter().fold(message.to_owned(), |message, ty| message.replacen("{}", &name(ty), 1))
    }

    pub fn invalid(&mut self, span: Span) -> ExprId {
        self.node(ExprKind::Join, &[], Type::ERROR, span)
    }

    /// Adds a node, or its value if that is constant. An invalid operand makes it invalid.
    pub fn node(&mut self, kind: ExprKind, operands: &[ExprId], ty: Type, span: Span) -> ExprId {
        if operands.iter().any(|&id| self[id].ty.is_error()) {
            return self.invalid(span);
        }
        let (kind, operands) = match self.fold(&kind, operands, ty) {
            Some(values) => (ExprKind::Const(values), &[][..]),
            None => (kind, operands),
        };
        let own_cost = match kind {
            ExprKind::Const(_) | ExprKind::Lvalue(_) | ExprKind::Parameter(_) => Some(0),
            ExprKind::Swizzle(_) | ExprKind::Join | ExprKind::Sequence => Some(0),
            ExprKind::Load => self.private_variable(operands[0]).map(|_| 0),
            ExprKind::Componentwise(Op::Binary(
                Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem,
            )) => None,
            ExprKind::Componentwise(op) => op.is_pure().then_some(1),
            _ => None,
        };
        let cost = own_cost
            .and_then(|own| operands.iter().try_fold(own, |sum: u8, &id| sum.checked_add(self[id].cost?)));
        let varies = operands.iter().any(|&id| self[id].varies);
        let nesting = operands.iter().map(|&id| self[id].nesting).max().unwrap_or(0);
        self.exprs.push(Expr {
            kind,
            operands: operands.into(),
            ty,
            span,
            cost,
            varies,
            nesting,
            weak: None,
        });
        ExprId(self.exprs.len() as u32 - 1)
    }

    fn fold(&self, kind: &ExprKind, operands: &[ExprId], ty: Type) -> Option<Values> {
        if operands.is_empty() || ty.is_void() || operands.iter().any(|&id| self.values(id).is_none()) {
            return None;
        }
        let values = || operands.iter().filter_map(|&id| self.values(id));
        let component = self.types.ir_type(ty);
        match *kind {
            ExprKind::Componentwise(op) => (0..usize::from(ty.components()))
                .map(|at| {
                    evaluate_with_subnormals(
                        op,
                        &values().map(|components| components[at % components.len()]).collect::<Values>(),
                        component,
                    )
                })
                .collect(),
            ExprKind::Swizzle(components) => {
                Some(pick(values().next()?, &components[..ty.components().into()], component))
            }
            ExprKind::Join => Some(values().flatten().copied().collect()),
            ExprKind::Sequence => values().next_back().map(Values::from),
            _ => None,
        }
    }

    /// Marks a node as depending on the work-item's id, if `varies`.
    fn varying(&mut self, id: ExprId, varies: bool) -> ExprId {
        self.exprs[id.0 as usize].varies |= varies;
        id
    }

    pub fn componentwise(&mut self, op: Op, operands: &[ExprId], ty: Type, span: Span) -> ExprId {
        self.node(ExprKind::Componentwise(op), operands, ty, span)
    }

    /// Evaluates the expressions in order, and gives the value of the last.
    pub fn sequence(&mut self, operands: &[ExprId], span: Span) -> ExprId {
        let ty = operands.last().map_or(Type::VOID, |&last| self[last].ty);
        let sequence = self.node(ExprKind::Sequence, operands, ty, span);
        self.weak_sequence(sequence, operands)
    }

    /// Returns the same value as another type with the same representation, or discarded as `void`.
    pub fn retype(&mut self, value: ExprId, ty: Type, span: Span) -> ExprId {
        if self[value].ty == ty && self[value].span == span && self.lvalue(value).is_none() {
            return value;
        }
        self.node(ExprKind::Sequence, &[value], ty, span)
    }

    pub fn constant(&mut self, value: Value, ty: Type, span: Span) -> ExprId {
        self.node(ExprKind::Const(Values::from_elem(value, ty.components().into())), &[], ty, span)
    }

    pub fn integer(&mut self, value: u64, scalar: Scalar, span: Span) -> ExprId {
        self.constant(Value::of(scalar.ir(), value), Type::number(scalar, 1), span)
    }

    pub fn float(&mut self, value: f64, scalar: Scalar, span: Span) -> ExprId {
        self.constant(Value::float(scalar.ir(), value), Type::number(scalar, 1), span)
    }

    pub fn zero(&mut self, ty: Type, span: Span) -> ExprId {
        self.constant(Value::zero(self.types.ir_type(ty)), ty, span)
    }

    /// Returns the components of a constant.
    pub fn values(&self, id: ExprId) -> Option<&[Value]> {
        match &self[id].kind {
            ExprKind::Const(values) => Some(values),
            _ => None,
        }
    }

    /// Returns the value of a constant of integer type.
    pub fn integer_value(&self, id: ExprId) -> Option<i128> {
        let scalar = self[id].ty.as_scalar()?;
        let value = *self.values(id)?.first()?;
        match scalar {
            _ if scalar.is_float() => None,
            _ if scalar.is_signed() => value.signed().map(i128::from),
            _ => value.bits().map(i128::from),
        }
    }

    /// Returns the value of a constant of a scalar floating-point type.
    pub fn float_value(&self, id: ExprId) -> Option<f64> {
        match self.values(id)? {
            [value] => value.as_float(),
            _ => None,
        }
    }

    /// Returns the value of an expression that has to be an integer constant.
    pub fn require_integer(&mut self, id: ExprId, what: &str) -> Option<i128> {
        let id = self.rvalue(id);
        let value = self.integer_value(id);
        if value.is_none() && !self[id].ty.is_error() {
            self.error(rule::NOT_CONSTANT, self[id].span, format!("{what} must be a constant integer"));
        }
        value
    }

    /// Creates a new variable, in the address space of its type.
    pub fn object(&mut self, name: &str, ty: Type, span: Span) -> ObjectId {
        let space = ty.space();
        let size = self.types.size(ty).max(1);
        let shape = self.types.shape(ty);
        let storage = match space {
            Space::Constant => Storage::Table { bytes: [0].into(), relocations: Vec::new() },
            _ => Storage::Variable,
        };
        self.module.objects.push(Object { name: name.into(), span, space, size, shape, storage })
    }
}
