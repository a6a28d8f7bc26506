//! Lists the code of each diagnostic that the parser and checker give, and the section that it cites.
//! Codes are public and never change; `docs/language.md` lists them.

use webcl_ir::{Diagnostic, Span};

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    code: &'static str,
    section: Option<&'static str>,
}

impl Rule {
    pub fn error(&self, span: Span, message: String) -> Diagnostic {
        Diagnostic { section: self.section, ..Diagnostic::error(self.code, span, message) }
    }

    pub fn warning(&self, span: Span, message: String) -> Diagnostic {
        Diagnostic { section: self.section, ..Diagnostic::warning(self.code, span, message) }
    }
}

macro_rules! rules {
    ($($name:ident $code:literal $section:literal)*) => {
        $(pub const $name: &Rule = &Rule { code: $code, section: Some($section) };)*
    };
}

/// Tells whether a diagnostic is one of the warnings that `Options::no_lints` drops.
pub fn is_lint(diagnostic: &Diagnostic) -> bool {
    [ALIGNMENT, BARRIER].iter().any(|rule| rule.code == diagnostic.code)
}

pub const LIMIT: &Rule = &Rule { code: "limit", section: None };
pub const UNSUPPORTED: &Rule = &Rule { code: "unsupported", section: None };

rules! {
    SYNTAX "syntax" "C99, Annex A"
    LITERAL "invalid-literal" "C99, 6.4.4"
    UNDECLARED "undeclared-name" "C99, 6.5.1"
    UNKNOWN_TYPE "unknown-type" "C99, 6.7.2"
    SPECIFIERS "invalid-specifiers" "C99, 6.7.2"
    REDEFINITION "redefinition" "C99, 6.7"
    UNDEFINED "undefined-name" "C99, 6.9"
    INCOMPLETE "incomplete-type" "C99, 6.2.5"
    ARRAY_SIZE "invalid-array-size" "C99, 6.7.5.2"
    NOT_CONSTANT "not-constant" "C99, 6.6"
    ASSERTION "static-assertion" "C11, 6.7.10"
    INITIALIZER "invalid-initializer" "C99, 6.7.8"
    OPERANDS "invalid-operands" "OpenCL 1.2, 6.3"
    CONVERSION "invalid-conversion" "OpenCL 1.2, 6.2"
    POINTER_TYPE "incompatible-pointer" "C99, 6.5.16.1"
    NOT_ASSIGNABLE "not-assignable" "C99, 6.5.16"
    NO_ADDRESS "no-address" "C99, 6.5.3.2"
    MEMBER "unknown-member" "C99, 6.5.2.3"
    ARGUMENTS "wrong-arguments" "C99, 6.5.2.2"
    NO_OVERLOAD "no-matching-overload" "OpenCL 1.2, 6.12"
    RETURN "invalid-return" "C99, 6.8.6.4"
    JUMP "invalid-jump" "C99, 6.8.6"
    CASE "invalid-case" "C99, 6.8.4.2"
    DIVISION "division-by-zero" "C99, 6.5.5"
    HALF "half-needs-extension" "OpenCL 1.2, 6.1.1.1"
    VECTOR_LITERAL "invalid-vector-literal" "OpenCL 1.2, 6.1.6"
    SWIZZLE "invalid-swizzle" "OpenCL 1.2, 6.1.7"
    REINTERPRET "invalid-reinterpretation" "OpenCL 1.2, 6.2.4.2"
    ALIGNMENT "cast-alignment" "OpenCL 1.2, 6.2.5"
    ADDRESS_SPACE "invalid-address-space" "OpenCL 1.2, 6.5"
    SPACE_MISMATCH "address-space-mismatch" "OpenCL 1.2, 6.5"
    WRITE_TO_CONSTANT "write-to-constant" "OpenCL 1.2, 6.5.3"
    ACCESS "invalid-access-qualifier" "OpenCL 1.2, 6.6"
    FUNCTION_POINTER "function-pointer" "OpenCL 1.2, 6.9.a"
    KERNEL_POINTER "invalid-kernel-pointer" "OpenCL 1.2, 6.9.a"
    IMAGE "invalid-image-use" "OpenCL 1.2, 6.9.b"
    SAMPLER "invalid-sampler-use" "OpenCL 1.2, 6.9.b"
    BIT_FIELD "bit-field" "OpenCL 1.2, 6.9.c"
    VARIABLE_LENGTH "variable-length-array" "OpenCL 1.2, 6.9.d"
    VARIADIC "variadic-function" "OpenCL 1.2, 6.9.e"
    STORAGE_CLASS "invalid-storage-class" "OpenCL 1.2, 6.9.g"
    RECURSION "recursion" "OpenCL 1.2, 6.9.i"
    KERNEL_RESULT "kernel-result" "OpenCL 1.2, 6.9.j"
    KERNEL_ARGUMENT "invalid-kernel-argument" "OpenCL 1.2, 6.9.k"
    EVENT "invalid-event-use" "OpenCL 1.2, 6.9.r"
    ATTRIBUTE "invalid-attribute" "OpenCL 1.2, 6.11"
    BARRIER "divergent-barrier" "OpenCL 1.2, 6.12.8"
    PRINTF "invalid-format" "OpenCL 1.2, 6.12.13"
    EXTENSION "extension" "OpenCL 1.2, 9.1"
    OUT_OF_RANGE "index-out-of-range" "WebCL 1.0, 5.1"
    NOT_IN_WEBCL "not-in-webcl" "WebCL 1.0, 7"
}
