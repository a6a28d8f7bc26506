//! Every stage of webcl-wgpu shares this typed, structured SSA form. `docs/ir.md` is its manual.
//!
//! - **Values are scalars.** A source vector is one value per component; only loads, stores and calls
//!   handle several at once. Integers have no sign; operations do.
//! - **Control flow is a tree.** `If`, `Switch`, `Scope` and `Loop` own their blocks. A block ends in
//!   a jump that names an enclosing construct and carries that construct's results. A register is
//!   visible from its definition to the end of its block, nested blocks included.
//! - **Memory is bytes**, in separate objects. A pointer is an object and an offset.

mod builder;
pub mod codec;
pub mod decimal;
mod diagnostic;
pub mod eval;
mod function;
mod module;
mod op;
pub mod order;
mod parse;
mod print;
pub mod text_tests;
mod value;
mod verify;

pub use builder::Builder;
pub use diagnostic::{Diagnostic, Severity, Span};
pub use function::{Block, Function, Inst, Label, Reg, ValueInfo, Values, Var};
pub use module::{
    Argument, ArgumentKind, Format, FormatArgument, FuncId, ImageAccess, ImageKind, Kernel, Module, Number,
    Object, ObjectId, Qualifiers, Relocation, SUB_GROUP_SIZES, Shape, Storage,
};
pub use op::{
    Access, Addressing, Atomic, Binary, Check, Collective, Compare, Convert, ImageField, Input, Lanes, Meter,
    Op, Query, Unary, Unroll,
};
pub use value::{Space, Type, Value};
pub use verify::verify;
