//! Finds built-ins in the library's OpenCL C, on demand. `library/README.md` describes its form.

use crate::token::Token;
use webcl_ir::Span;

/// One overload of a library function, or one `constant` table.
pub struct Definition {
    /// Written for scalars: each parameter and the result may also be a vector, all of one length,
    /// and the function is then called once for each lane. A pointer moves on with the lane.
    pub lanewise: bool,
    /// If set, only this length is taken (1 for scalars), as for `convert_int4`.
    pub lanes: Option<u32>,
    /// Parameters that, all together, may stay scalars when the others are vectors.
    pub broadcast: Vec<usize>,
    /// The result is 0 or 1. For vectors it becomes 0 or -1, in a signed integer as wide as the first
    /// parameter's lanes.
    pub mask: bool,
    /// Arguments are not converted to fit, as for `convert_int`.
    pub exact: bool,
}

impl Definition {
    /// The tokens before the body or initialiser, each with the given span.
    pub fn signature(&self, _span: Span) -> Vec<Token> {
        todo!()
    }

    /// The whole definition as plain OpenCL C, with macros and type parameters replaced.
    pub fn tokens(&self, _span: Span) -> Vec<Token> {
        todo!()
    }
}

/// Every definition with this name. Names that start with `__` are for the library's own use.
pub fn lookup(_name: &str) -> Vec<Definition> {
    todo!()
}
