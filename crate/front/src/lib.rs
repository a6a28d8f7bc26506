//! The front end turns OpenCL C into IR. It has the preprocessor, parser, type checker and built-in library.
//!
//! `preprocess` makes tokens. `parse` reads them, and has `check` type each construct into a `tree`.
//! At the end of each function, `lower` turns that tree into IR. Built-ins come from `library`, and
//! take the same path when they are first called.

mod check;
mod features;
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

pub use features::features;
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

/// A unit is one source file with all that it includes.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    /// Diagnostics call the source by this name.
    pub name: &'a str,
    pub source: &'a [u8],
    pub options: &'a Options,
    pub includes: Includes<'a>,
}

/// Checks the program in the file called `name`, and lowers it to IR.
pub fn compile(name: &str, source: &[u8], options: &Options, includes: Includes) -> Compiled {
    link(&[Unit { name, source, options, includes }], true)
}

/// Checks each unit, and lowers them all to one module. Unless the program `is_complete`, it may use names that it
/// does not define, and its module must then not be run.
pub fn link(units: &[Unit], is_complete: bool) -> Compiled {
    let shared = Options::shared_by(units);
    let mut check = check::Checker::new(&shared);
    let mut sources = Sources::default();
    let mut diagnostics = Vec::new();
    for &Unit { name, source, options, includes } in units {
        let mut found = Vec::new();
        let tokens = preprocess::preprocess(name, source, options, includes, &mut sources, &mut found);
        check.options = options;
        parse::unit(&mut check, tokens);
        found.append(&mut check.diagnostics);
        if options.no_lints {
            found.retain(|diagnostic| !rule::is_lint(diagnostic));
        }
        if options.no_warnings {
            found.retain(|diagnostic| diagnostic.severity != Severity::Warning);
        } else if options.warnings_are_errors {
            let warnings = found.iter_mut().filter(|diagnostic| diagnostic.severity == Severity::Warning);
            warnings.for_each(|warning| warning.severity = Severity::Error);
        }
        diagnostics.append(&mut found);
    }
    parse::compile_builtins(&mut check);
    check.link();
    check.check_program(is_complete);
    diagnostics.append(&mut check.diagnostics);
    let is_valid = diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
    Compiled { module: is_valid.then_some(check.module), diagnostics, sources }
}
