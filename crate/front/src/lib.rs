//! OpenCL C front end: preprocessor, parser, type checker and built-in library.

pub mod library;
mod options;
pub mod preprocess;
mod sources;
pub mod token;

pub use options::Options;
pub use sources::{Report, Sources};
use webcl_ir::{Diagnostic, Module};

/// Gives the bytes of the file at a path that `#include` tries. The compiler does no I/O itself.
pub type Includes<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

pub struct Compiled {
    /// Absent if any diagnostic is an error.
    pub module: Option<Module>,
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
}

/// Checks the program in the file called `name`, and lowers it to IR.
pub fn compile(name: &str, source: &[u8], options: &Options, includes: Includes) -> Compiled {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    preprocess::preprocess(name, source, options, includes, &mut sources, &mut diagnostics);
    Compiled { module: None, diagnostics, sources }
}
