//! Supplies OpenCL's predefined macros. Each is parsed only when a program first mentions it.

use crate::{Options, features};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// This maps each macro that does not depend on the options to the text that would follow its `#define`.
static STANDARD: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("predefined.txt").lines();
    lines.filter_map(|line| Some((line.split_once([' ', '('])?.0, line))).collect()
});

pub fn standard(name: &str) -> Option<&'static str> {
    STANDARD.get(name).copied()
}

/// Returns whether a standard macro exists only once a pragma has enabled `cl_khr_fp16`. Until then, the
/// program may use the name itself. A macro whose value is a `half` is of no use before the pragma.
pub fn needs_half_pragma(name: &str, options: &Options) -> bool {
    let is_half_value = matches!(name, "HALF_MAX" | "HALF_MIN" | "HALF_EPSILON") || name.ends_with("_H");
    is_half_value || name.starts_with("HALF_") && !options.extensions.iter().any(|name| name == "cl_khr_fp16")
}

/// Returns what would follow `#define` for each macro that the options give, the `-D`s last.
pub fn from_options(options: &Options) -> Vec<String> {
    let language_version = options.language_version.unwrap_or(if options.strict { 110 } else { 120 });
    let least_device_version = if options.strict { 110 } else { language_version.max(120) };
    let mut lines = vec![
        format!("__OPENCL_VERSION__ {}", options.device_version.unwrap_or(least_device_version)),
        format!("__OPENCL_C_VERSION__ {language_version}"),
    ];
    let features = if options.is_after_1_2() { features(&options.extensions) } else { Vec::new() };
    let flags = (options.extensions.iter().map(String::as_str))
        .chain((!options.strict).then_some("cl_khr_3d_image_writes"))
        .chain((!options.strict).then_some("cl_ext_float_atomics"))
        .chain(features)
        .chain(options.fast_relaxed_math.then_some("__FAST_RELAXED_MATH__"));
    lines.extend(flags.map(|name| format!("{name} 1")));
    lines.extend(options.defines.iter().map(|(name, body)| format!("{name} {body}")));
    lines
}
