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
    /// From `-cl-std`, as `__OPENCL_C_VERSION__` gives it: 100, 110 or 120.
    pub language_version: Option<u32>,
    pub no_warnings: bool,
    pub warnings_are_errors: bool,
    pub single_precision_constant: bool,
    /// `-cl-fast-relaxed-math`.
    pub fast_relaxed_math: bool,
    /// `-cl-unsafe-math-optimizations`, which the one above implies.
    pub unsafe_math: bool,
    /// `-cl-double-as-float`.
    pub double_as_float: bool,
    /// `-cl-sanitize`.
    pub sanitize: bool,
}

impl Options {
    /// Adds the options in a string as `clBuildProgram` takes it. An error says which one is wrong,
    /// and leaves `self` as it was.
    pub fn parse(&mut self, text: &str) -> Result<(), String> {
        let mut parsed = self.clone();
        let mut words = split(text)?.into_iter();
        while let Some(word) = words.next() {
            parsed.add(&word, &mut words)?;
        }
        *self = parsed;
        Ok(())
    }

    fn add(&mut self, word: &str, following: &mut impl Iterator<Item = String>) -> Result<(), String> {
        let mut value = |what: &str| match &word[2..] {
            "" => following.next().ok_or(format!("`{word}` needs {what}")),
            attached => Ok(attached.to_owned()),
        };
        let shown = word.escape_debug();
        match word {
            _ if word.starts_with("-D") => self.define(&value("a macro name")?)?,
            "-w" => self.no_warnings = true,
            "-Werror" => self.warnings_are_errors = true,
            "-cl-single-precision-constant" => self.single_precision_constant = true,
            "-cl-unsafe-math-optimizations" => self.unsafe_math = true,
            "-cl-fast-relaxed-math" => (self.fast_relaxed_math, self.unsafe_math) = (true, true),
            // Hints and permissions, which a compiler need not use.
            "-cl-opt-disable"
            | "-cl-denorms-are-zero"
            | "-cl-mad-enable"
            | "-cl-no-signed-zeros"
            | "-cl-finite-math-only" => {}
            _ if self.strict => return Err(format!("`{shown}` is not a build option of WebCL 1.0")),
            _ if word.starts_with("-I") => self.include_dirs.push(value("a directory")?),
            "-cl-sanitize" => self.sanitize = true,
            "-cl-double-as-float" => self.double_as_float = true,
            "-cl-std=CL1.0" => self.language_version = Some(100),
            "-cl-std=CL1.1" => self.language_version = Some(110),
            "-cl-std=CL1.2" => self.language_version = Some(120),
            _ if word.starts_with("-cl-std") => {
                return Err(format!("`{shown}` is not supported: the versions are CL1.0, CL1.1 and CL1.2"));
            }
            "-cl-fp32-correctly-rounded-divide-sqrt" => {
                return Err(format!("`{shown}` is not supported: WebGPU does not round these correctly"));
            }
            "-cl-strict-aliasing" | "-cl-kernel-arg-info" => {}
            // Tuning for other vendors' compilers, which hosts pass to any device.
            "-g" | "-O0" | "-O1" | "-O2" | "-O3" => {}
            _ if word.starts_with("-cl-nv-") => {}
            _ => return Err(format!("unknown build option `{shown}`")),
        }
        Ok(())
    }

    fn define(&mut self, definition: &str) -> Result<(), String> {
        let (head, body) = definition.split_once('=').unwrap_or((definition, "1"));
        let name = head.split_once('(').map_or(head, |(name, _)| name);
        if !crate::preprocess::is_name(name) {
            return Err(format!("`-D` needs a macro name, but got `{}`", definition.escape_debug()));
        }
        self.defines.push((head.to_owned(), body.to_owned()));
        Ok(())
    }
}

/// Splits at spaces outside quotes. Unlike in a shell, `-I C:\kernels` keeps its backslash and
/// `-DLETTER='a'` its single quotes, which group only at the start of a word.
fn split(text: &str) -> Result<Vec<String>, String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut chars = text.chars().peekable();
    while let Some(mut c) = chars.next() {
        if c == '\\' {
            c = chars.next_if_eq(&'"').unwrap_or(c);
        } else if quote == Some(c) {
            quote = None;
            continue;
        } else if quote.is_none() && (c == '"' || c == '\'' && word.is_none()) {
            quote = Some(c);
            word.get_or_insert_default();
            continue;
        } else if quote.is_none() && (c.is_whitespace() || c == '\0') {
            words.extend(word.take());
            continue;
        }
        word.get_or_insert_default().push(c);
    }
    if let Some(quote) = quote {
        return Err(format!("the build options lack a closing {quote}"));
    }
    words.extend(word);
    Ok(words)
}
