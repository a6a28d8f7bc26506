//! The files of one compilation, and diagnostics in the form that people and programs read.

use webcl_ir::{Diagnostic, Severity};

#[derive(Clone, Debug, Default)]
pub struct Sources {}

/// A diagnostic with its place looked up. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub section: Option<&'static str>,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    /// All of the above with a source excerpt, for a terminal or a build log.
    pub rendered: String,
}

impl Sources {
    pub fn report(&self, _diagnostic: &Diagnostic) -> Report {
        todo!()
    }
}
