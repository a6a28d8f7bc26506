//! Build options.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// WebCL 1.0 to the letter.
    pub strict: bool,
    /// Each `-D`: a name, perhaps with parameters, and its replacement.
    pub defines: Vec<(String, String)>,
    pub include_dirs: Vec<String>,
    /// Extensions that the host enabled, such as `cl_khr_fp64`.
    pub extensions: Vec<String>,
    pub no_warnings: bool,
    pub warnings_are_errors: bool,
    pub single_precision_constant: bool,
    /// `-cl-fast-relaxed-math`.
    pub fast_relaxed_math: bool,
    /// `-cl-unsafe-math-optimizations`, which the one above implies.
    pub unsafe_math: bool,
}

impl Options {
    /// Adds the options in a string as `clBuildProgram` takes it. An error says which one is wrong.
    pub fn parse(&mut self, _text: &str) -> Result<(), String> {
        todo!()
    }
}
