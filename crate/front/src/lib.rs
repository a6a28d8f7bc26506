//! The front end turns OpenCL C into IR. It has the preprocessor, parser, type checker and built-in library.
//!
//! `preprocess` makes tokens. `parse` reads them, and has `check` type each construct into a `tree`.
//! At the end of each function, `lower` turns that tree into IR. Built-ins come from `library`, and
//! take the same path when they are first called.

mod check;
pub mod library;
mod lower;
mod options;
mod parse;
pub mod preprocess;
mod rule;
mod sources;
pub mod token;
mod tree;
mod types;

pub use options::Options;
pub use sources::{Location, Report, Sources};
use webcl_ir::{Diagnostic, Module, Severity};

/// This callback returns the bytes of the file at a path that `#include` tries. The compiler does no I/O
/// itself.
pub type Includes<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

pub struct Compiled {
    /// There is no module if any diagnostic is an error.
    pub module: Option<Module>,
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
}

/// Checks the program in the file called `name`, and lowers it to IR.
pub fn compile(name: &str, source: &[u8], options: &Options, includes: Includes) -> Compiled {
    let mut sources = Sources::default();
    let mut diagnostics = Vec::new();
    let tokens = preprocess::preprocess(name, source, options, includes, &mut sources, &mut diagnostics);
    let mut check = check::Checker::new(options);
    parse::program(&mut check, tokens);
    diagnostics.append(&mut check.diagnostics);
    if options.no_warnings {
        diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Warning);
    } else if options.warnings_are_errors {
        let warnings = diagnostics.iter_mut().filter(|diagnostic| diagnostic.severity == Severity::Warning);
        warnings.for_each(|warning| warning.severity = Severity::Error);
    }
    let is_valid = diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
    Compiled { module: is_valid.then_some(check.module), diagnostics, sources }
}
