//! The C99 preprocessor.

use crate::{Includes, Options, Sources, token::Token};
use webcl_ir::Diagnostic;

/// The program's tokens, with OpenCL's predefined macros (`CLK_…`, `FLT_MAX`, `M_PI_F`…) in force.
pub fn preprocess(
    _name: &str,
    _source: &[u8],
    _options: &Options,
    _includes: Includes,
    _sources: &mut Sources,
    _diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Token> {
    todo!()
}
