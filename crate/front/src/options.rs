//! Parses build options.

use crate::Unit;

/// These hints, promises and permissions are WebCL's as well as OpenCL's. A compiler need not use them.
const WEBCL_HINTS: &str =
    "-cl-denorms-are-zero -cl-finite-math-only -cl-mad-enable -cl-no-signed-zeros -cl-opt-disable";

/// These options change no result either. The first two rows are OpenCL's, up to version 3.0. The others are
/// for vendors' compilers, and hosts pass them to any device. A `*` stands for any ending.
const OTHER_HINTS: &str = "\
    -cl-fp32-correctly-rounded-divide-sqrt -cl-kernel-arg-info -cl-no-signed-zeroes -cl-no-subgroup-ifp \
    -cl-strict-aliasing \
    -g -g0 -g1 -g2 -g3 -gline-tables-only -O* -W* -pedantic -ffast-math -fno-fast-math -ffp-contract=fast \
    -ffp-contract=on -fstrict-aliasing -fno-strict-aliasing -funroll-loops -fno-unroll-loops \
    -cl-nv-* -cl-intel-* -cl-arm-* -cl-auto-vectorize-* -fbin-* -fno-bin-* -save-temps* -profiling -qcom-*";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The program must be WebCL 1.0 to the letter.
    pub strict: bool,
    /// Each `-D` adds a name, perhaps with parameters, and its replacement.
    pub defines: Vec<(String, String)>,
    /// These names had a `-U` and no later `-D`.
    pub undefines: Vec<String>,
    pub include_dirs: Vec<String>,
    /// The host has enabled these extensions, such as `cl_khr_fp64`. Each defines a macro.
    pub extensions: Vec<String>,
    /// `-cl-std` sets this to the value of `__OPENCL_C_VERSION__`: 100, 110, 120, 200 or 300.
    pub language_version: Option<u32>,
    /// This is the value of `__OPENCL_VERSION__`, for a host that reports its own version of OpenCL.
    pub device_version: Option<u32>,
    pub no_warnings: bool,
    pub warnings_are_errors: bool,
    /// This drops the warnings about valid code that other OpenCL compilers take in silence.
    pub no_lints: bool,
    pub single_precision_constant: bool,
    /// `-cl-fast-relaxed-math` sets this.
    pub fast_relaxed_math: bool,
    /// `-cl-unsafe-math-optimizations` and `-cl-fast-relaxed-math` set this.
    pub unsafe_math: bool,
    /// `-ffp-contract=off` sets this.
    pub no_contraction: bool,
    /// `-cl-double-as-float` sets this.
    pub double_as_float: bool,
    /// `-cl-uniform-work-group-size` sets this.
    pub uniform_groups: bool,
    /// `-cl-sanitize` sets this.
    pub sanitize: bool,
}
webcl_ir::codec!(struct Options {
    strict, defines, undefines, include_dirs, extensions, language_version, device_version, no_warnings,
    warnings_are_errors, no_lints, single_precision_constant, fast_relaxed_math, unsafe_math, no_contraction,
    double_as_float, uniform_groups, sanitize,
});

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

    /// Returns the options that hold for a whole program. A result is relaxed only if every unit allows that.
    pub(crate) fn shared_by(units: &[Unit]) -> Options {
        let all = |is_set: fn(&Options) -> bool| units.iter().all(|unit| is_set(unit.options));
        Options {
            fast_relaxed_math: all(|options| options.fast_relaxed_math),
            unsafe_math: all(|options| options.unsafe_math),
            double_as_float: all(|options| options.double_as_float),
            no_contraction: !all(|options| !options.no_contraction),
            sanitize: !all(|options| !options.sanitize),
            ..Options::default()
        }
    }

    /// Returns whether `-cl-std` asks for OpenCL C 2.0 or later.
    pub fn is_after_1_2(&self) -> bool {
        self.language_version > Some(120)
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
            _ if is_listed(word, WEBCL_HINTS) => {}
            _ if self.strict => return Err(format!("`{shown}` is not a build option of WebCL 1.0")),
            _ if word.starts_with("-I") => self.include_dirs.push(value("a directory")?),
            _ if word.starts_with("-U") => self.undefine(value("a macro name")?),
            "-Wno-error" => self.warnings_are_errors = false,
            "-ffp-contract=off" => self.no_contraction = true,
            "-cl-uniform-work-group-size" => self.uniform_groups = true,
            "-cl-sanitize" => self.sanitize = true,
            "-cl-double-as-float" => self.double_as_float = true,
            _ if word.starts_with("-cl-std") => self.language_version = Some(language_version(word)?),
            // Intel's compiler is told the source's path for its debugger.
            "-s" => {
                value("a file name")?;
            }
            _ if is_listed(word, OTHER_HINTS) => {}
            _ => return Err(format!("unknown build option `{shown}`")),
        }
        Ok(())
    }

    fn define(&mut self, definition: &str) -> Result<(), String> {
        let (head, body) = definition.split_once('=').unwrap_or((definition, "1"));
        let name = macro_name(head);
        if !crate::preprocess::is_name(name) {
            return Err(format!("`-D` needs a macro name, but got `{}`", definition.escape_debug()));
        }
        self.undefines.retain(|undefined| undefined != name);
        self.defines.push((head.to_owned(), body.to_owned()));
        Ok(())
    }

    fn undefine(&mut self, name: String) {
        self.defines.retain(|(head, _)| macro_name(head) != name);
        self.undefines.push(name);
    }
}

fn language_version(option: &str) -> Result<u32, String> {
    Ok(match option.strip_prefix("-cl-std=CL").or(option.strip_prefix("-cl-std=cl")) {
        Some("" | "1.0") => 100,
        Some("1.1") => 110,
        Some("1.2") => 120,
        Some("2.0") => 200,
        Some("3.0") => 300,
        _ => {
            let shown = option.escape_debug();
            return Err(format!(
                "`{shown}` is not supported: the versions are CL1.0 to CL1.2, CL2.0 and CL3.0"
            ));
        }
    })
}

/// Strips the parameters from the head of a macro's definition.
fn macro_name(head: &str) -> &str {
    head.split_once('(').map_or(head, |(name, _)| name)
}

fn is_listed(word: &str, list: &str) -> bool {
    list.split(' ').any(|entry| entry.strip_suffix('*').map_or(word == entry, |stem| word.starts_with(stem)))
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
