//! Defines source positions, and what any stage may report about them.

/// A span is a range of bytes in one of the front end's source files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Returns the span from the start of `self` to the end of `other`, or just `self` if they are not in
    /// that order.
    pub fn to(self, other: Span) -> Span {
        if self.file == other.file && self.start <= other.start {
            Span { end: self.end.max(other.end), ..self }
        } else {
            self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The code is a stable name in kebab case, such as `undeclared-name`.
    pub code: &'static str,
    pub message: String,
    pub span: Span,
    /// This cites the rule that was broken, such as `OpenCL 1.2, 6.9.i`.
    pub section: Option<&'static str>,
    /// These other locations explain the diagnostic.
    pub related: Vec<(Span, String)>,
}
crate::codec!(struct Diagnostic { severity, code, message, span, section, related });

impl Diagnostic {
    pub fn error(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            span,
            section: None,
            related: vec![],
        }
    }

    pub fn warning(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    pub fn citing(self, section: &'static str) -> Self {
        Self { section: Some(section), ..self }
    }

    pub fn see(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push((span, message.into()));
        self
    }
}

crate::codec!(plain Span, Severity);
