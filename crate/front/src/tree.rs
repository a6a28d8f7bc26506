//! Defines the checked form of a function body, which lies between the parser and the IR.
//!
//! C's conversions and promotions are already explicit, and constants are folded. Expressions are a
//! graph in flat storage: a node that has several users is evaluated once, by the first of them. A
//! struct or array is never a value, only an lvalue.

use crate::types::Type;
use smallvec::SmallVec;
use std::ops::Range;

use webcl_ir::{Op, Span, Unroll, Value, Values};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExprId(pub u32);

/// A swizzle says which component of a vector each component of a result is. The result's type says how many
/// count.
pub type Swizzle = [u8; 16];
pub const IDENTITY: Swizzle = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
/// This index names the fourth component of a 3-vector, which reads as zero and takes no write.
pub const NO_COMPONENT: u8 = u8::MAX;

/// Returns the given components of `values`, which are of type `component`. One that does not exist is zero.
pub fn pick(values: &[Value], components: &[u8], component: webcl_ir::Type) -> Values {
    components
        .iter()
        .map(|&at| values.get(usize::from(at)).copied().unwrap_or(Value::zero(component)))
        .collect()
}

pub struct Expr {
    pub kind: ExprKind,
    /// The operands are evaluated in order, before the node itself.
    pub operands: SmallVec<[ExprId; 4]>,
    pub ty: Type,
    pub span: Span,
    /// The expression takes this many operations. It has no cost if evaluating it needlessly could do harm.
    pub cost: Option<u8>,
    /// The value is seen to depend on the work-item's id.
    pub varies: bool,
    /// The branches in the expression nest this deep.
    pub nesting: usize,
    /// Only a weak double that is not a constant may have this. `check::weak` describes those.
    pub weak: Option<Weak>,
}

/// This records what is known of a weak double.
#[derive(Clone, Copy)]
pub struct Weak {
    /// This node computes the value in float, and has that type.
    pub float: ExprId,
    /// A `float` or `half` that is known only at run time went into the value.
    pub has_float_operand: bool,
    /// The value involves a number whose every digit may count, and that has more of them than a float.
    pub is_wide: bool,
    /// The value involves a constant that is too large or too small for a float.
    pub is_out_of_range: bool,
    pub bounds: Bounds,
}

/// A number is a multiple of `step`, and no further from zero than `magnitude`.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub magnitude: f64,
    /// It is a power of two, or zero if none is known.
    pub step: f64,
}

/// The comment on each variant gives its operands in brackets.
pub enum ExprKind {
    Const(Values),
    /// The value is the function's parameter at this position, counting the hidden one for a struct result.
    Parameter(usize),
    /// An lvalue takes `[pointer]`, and evaluates to its address.
    Lvalue(Lvalue),
    /// A load takes `[lvalue]`.
    Load,
    /// A store takes `[value, lvalue]`, and gives the value.
    Store,
    /// A copy takes `[from, to]`, two lvalues of one aggregate type, and gives the address of the second.
    Copy,
    /// The operation is applied to each component in turn. An operand of one component serves them all.
    Componentwise(Op),
    /// The operation is applied once, to all the components of all the operands.
    Apply(Op),
    /// A swizzle takes `[vector]`.
    Swizzle(Swizzle),
    /// The value has the components of the operands, side by side.
    Join,
    /// The value is that of the last operand, or none if the type is `void`.
    Sequence,
    /// A choice takes `[condition]`, and then evaluates only one of its arms.
    Choose {
        yes: ExprId,
        no: ExprId,
    },
    /// This is GNU C's `({ … })`, which leaves its value in a temporary.
    Statements(Body),
}

#[derive(Clone, Copy, Debug)]
pub struct Lvalue {
    pub swizzle: Swizzle,
    /// A swizzle picked the lvalue from a vector of this type, so it has no address of its own.
    pub swizzled: Option<Type>,
    /// The lvalue holds a result, such as a returned struct, so it cannot be assigned.
    pub is_result: bool,
    /// A constant index outside its array picked the lvalue.
    pub is_outside: bool,
}

impl Lvalue {
    pub const WHOLE: Lvalue =
        Lvalue { swizzle: IDENTITY, swizzled: None, is_result: false, is_outside: false };
    pub const RESULT: Lvalue = Lvalue { is_result: true, ..Lvalue::WHOLE };
}

/// A body is a list of statements. Braces leave no trace: what they hold joins the list around them.
#[derive(Default)]
pub struct Body {
    pub statements: Vec<Stmt>,
    /// These marks lie in the body, at any depth.
    pub marks: Range<usize>,
}

pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

pub enum StmtKind {
    Expr(ExprId),
    /// One statement holds a whole `else if` chain.
    If {
        arms: Vec<(ExprId, Body)>,
        otherwise: Body,
    },
    Loop(Loop),
    /// This `switch` is entered only by its own labels, none of them nested in a statement.
    Switch {
        selector: ExprId,
        sections: Vec<Section>,
    },
    /// Any other `switch` becomes `goto`s inside this body, which `break` leaves.
    Breakable(Body),
    Label(LabelId),
    Goto(LabelId),
    Break,
    Continue,
    Return(Option<ExprId>),
}

pub struct Loop {
    /// This condition is tested before each iteration.
    pub before: Option<ExprId>,
    pub body: Body,
    pub step: Option<ExprId>,
    /// This condition is tested after each iteration.
    pub after: Option<ExprId>,
    pub unroll: Unroll,
}

/// A section is a run of neighbouring `case` labels and the statements up to the next.
#[derive(Default)]
pub struct Section {
    pub cases: Vec<u32>,
    pub is_default: bool,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelId(pub usize);

#[derive(Clone, Debug, Default)]
pub struct LabelInfo {
    /// This is the label's own mark, or zero until its definition is seen.
    pub at: usize,
    /// These are the marks of the first and last `goto` that name it.
    pub gotos: Option<(usize, usize)>,
}

impl LabelInfo {
    pub fn is_reached_from_outside(&self, marks: &Range<usize>) -> bool {
        self.gotos.is_some_and(|(first, last)| first < marks.start || last >= marks.end)
    }
}

/// This holds the labels and `goto`s of a function. Each has a mark: its position among them, counted from 1.
pub struct Jumps {
    /// Each mark has its label here, or `None` if it is a `goto`'s.
    pub marks: Vec<Option<LabelId>>,
    pub targets: Vec<LabelInfo>,
}

impl Default for Jumps {
    fn default() -> Jumps {
        Jumps { marks: vec![None], targets: Vec::new() }
    }
}

impl Jumps {
    pub fn label(&mut self) -> LabelId {
        self.targets.push(LabelInfo::default());
        LabelId(self.targets.len() - 1)
    }

    pub fn define(&mut self, label: LabelId) {
        self.targets[label.0].at = self.marks.len();
        self.marks.push(Some(label));
    }

    /// Adds a new mark, for `goto`s to start from.
    pub fn origin(&mut self) -> usize {
        self.marks.push(None);
        self.marks.len() - 1
    }

    pub fn jump(&mut self, origin: usize, label: LabelId) {
        let gotos = &mut self.targets[label.0].gotos;
        let (first, last) = gotos.unwrap_or((origin, origin));
        *gotos = Some((first.min(origin), last.max(origin)));
    }

    /// Returns whether a `goto` outside the body leads into it.
    pub fn enters(&self, body: &Body) -> bool {
        let mut labels = self.marks[body.marks.clone()].iter().flatten();
        labels.any(|label| self.targets[label.0].is_reached_from_outside(&body.marks))
    }
}
