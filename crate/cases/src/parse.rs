//! Reads the format of piglit's `cl-program-tester`: `[config]` and `[test]` sections of `key: value`
//! lines, in a `/*! !*/` comment of a `.cl` file or making up a `.program_test` file.

use crate::data;
use crate::plan::{Launch, Plan};
use regex_lite::Regex;
use std::path::Path;
use webcl_runtime::{EXTENSIONS, INT64_ATOMICS};

/// The format writes OpenCL C 1.2 as this number.
const VERSION: u32 = 12;
const PLATFORM: &str = "webcl-wgpu";

/// The keys of a launch, which `[config]` may give for every test.
#[derive(Clone, Default)]
struct Settings {
    kernel: Option<String>,
    dimensions: Option<usize>,
    global: Option<Vec<u64>>,
    local: Option<Vec<u64>>,
    offset: Option<Vec<u64>>,
    expect_fail: bool,
}

/// A `key: value` line, with its continuations and without comments.
struct Entry {
    line: usize,
    key: String,
    value: String,
}

struct Section {
    line: usize,
    name: String,
    entries: Vec<Entry>,
}

/// Gives a file's bytes, or the reason why it cannot.
pub type Files<'a> = &'a dyn Fn(&Path) -> Result<Vec<u8>, String>;

fn read_text(path: &Path, files: Files) -> Result<String, String> {
    let bytes = files(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}

/// A `.cl` file with no configuration only has to build.
pub fn read(path: &Path, files: Files) -> Result<Plan, String> {
    let text = read_text(path, files)?;
    let name = path.display().to_string();
    let (configuration, source) = split(&text, path.extension().is_some_and(|end| end == "program_test"))?;
    let mut plan = Plan { path: name.clone(), source_path: name, source, ..Plan::default() };
    let mut defaults = Settings::default();
    for Section { line, name, entries } in sections(&configuration)? {
        match name.as_str() {
            "config" => each(&entries, |key, value| configure(&mut plan, &mut defaults, files, key, value))?,
            "test" => plan.launches.push(launch(&entries, defaults.clone(), line)?),
            _ => return Err(format!("line {line}: unknown section [{name}]")),
        }
    }
    if plan.source.trim().is_empty() && plan.skip.is_none() {
        return Err("there is no program to test".into());
    }
    Ok(plan)
}

/// Gives the configuration and the program, each on the lines that it has in the file.
fn split(text: &str, is_program_test: bool) -> Result<(String, String), String> {
    let moved_down = |before: &str, part: &str| "\n".repeat(before.matches('\n').count()) + part;
    if is_program_test {
        let (configuration, source) = text.split_once("\n[program source]").unwrap_or((text, ""));
        return Ok((configuration.into(), moved_down(configuration, &format!("\n{source}"))));
    }
    // Documentation comments may also start with `/*!`.
    match text.split_once("!*/").and_then(|(head, _)| head.rsplit_once("/*!")) {
        Some((before, configuration)) => Ok((moved_down(before, configuration), text.into())),
        None if text.lines().any(|line| ["[config]", "[test]"].contains(&line.trim())) => {
            Err("the tests must be in a comment from `/*!` to `!*/`".into())
        }
        None => Ok((String::new(), text.into())),
    }
}

fn sections(configuration: &str) -> Result<Vec<Section>, String> {
    let mut sections: Vec<Section> = vec![];
    let mut lines =
        (1..).zip(configuration.lines().map(|text| text.split('#').next().unwrap_or(text).trim()));
    while let Some((line, text)) = lines.next() {
        let mut text = text.to_string();
        while text.ends_with('\\') {
            text.pop();
            text += " ";
            text += lines.next().map_or("", |(_, next)| next);
        }
        if let Some(name) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            sections.push(Section { line, name: name.trim().into(), entries: vec![] });
        } else if let (Some((key, value)), Some(section)) = (text.split_once(':'), sections.last_mut()) {
            section.entries.push(Entry { line, key: key.trim().into(), value: value.trim().into() });
        } else if !text.trim().is_empty() {
            return Err(format!("line {line}: expected a [section] or, inside one, `key: value`"));
        }
    }
    Ok(sections)
}

fn each(entries: &[Entry], mut apply: impl FnMut(&str, &str) -> Result<(), String>) -> Result<(), String> {
    entries.iter().try_for_each(|Entry { line, key, value }| {
        apply(key, value).map_err(|cause| format!("line {line}: {key}: {cause}"))
    })
}

fn configure(
    plan: &mut Plan,
    defaults: &mut Settings,
    files: Files,
    key: &str,
    value: &str,
) -> Result<(), String> {
    let regex = || Regex::new(value).map_err(|error| error.to_string());
    let mut skip_if = |condition: bool, reason: String| {
        if condition {
            plan.skip.get_or_insert(reason);
        }
    };
    match key {
        "name" | "need_image_support" => {}
        "clc_version_min" | "clc_version_max" => {
            let version: u32 = data::whole(value)?;
            let (unmet, side) = if key.ends_with("min") {
                (VERSION < version, "later")
            } else {
                (VERSION > version, "earlier")
            };
            skip_if(unmet, format!("needs OpenCL C {}.{} or {side}", version / 10, version % 10));
        }
        "require_device_extensions" | "require_platform_extensions" => {
            let (known, missing): (Vec<_>, Vec<_>) = value
                .split_whitespace()
                .partition(|name| EXTENSIONS.contains(name) || INT64_ATOMICS.contains(name));
            skip_if(!missing.is_empty(), format!("needs {}", missing.join(" and ")));
            plan.extensions.extend(known.into_iter().map(String::from));
        }
        "platform_regex" => {
            skip_if(!regex()?.is_match(PLATFORM), format!("needs a platform that matches {value}"))
        }
        "device_regex" => plan.device_regex = Some(regex()?.to_string()),
        "build_options" => plan.build_options = value.into(),
        "expect_build_fail" => plan.expect_build_fail = data::boolean(value)?,
        "program_binary_file" => skip_if(true, "needs program binaries".into()),
        "program_source_file" => {
            let source = Path::new(&plan.path).with_file_name(value.trim_matches('"'));
            plan.source = read_text(&source, files)?;
            plan.source_path = source.display().to_string();
        }
        _ => defaults.set(key, value)?,
    }
    Ok(())
}

impl Settings {
    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let sizes = || value.split_whitespace().map(data::whole).collect::<Result<Vec<u64>, _>>().map(Some);
        match key {
            "kernel_name" => self.kernel = Some(value.into()),
            "expect_test_fail" => self.expect_fail = data::boolean(value)?,
            "dimensions" => self.dimensions = Some(data::whole(value)?),
            "global_size" => self.global = sizes()?,
            "local_size" if value.eq_ignore_ascii_case("null") => self.local = None,
            "local_size" => self.local = sizes()?,
            "global_offset" => self.offset = sizes()?,
            _ => return Err("unknown key".into()),
        }
        Ok(())
    }
}

fn launch(entries: &[Entry], mut settings: Settings, line: usize) -> Result<Launch, String> {
    let mut name = format!("the test on line {line}");
    let mut args = vec![];
    each(entries, |key, value| {
        match key {
            "name" => name = value.into(),
            "arg_in" | "arg_out" => data::add_argument(&mut args, value, key == "arg_out")?,
            _ => settings.set(key, value)?,
        }
        Ok(())
    })?;
    let used = |sizes: Vec<u64>| sizes.into_iter().take(settings.dimensions.unwrap_or(1)).collect();
    Ok(Launch {
        name,
        kernel: settings.kernel.ok_or(format!("line {line}: the test has no kernel_name"))?,
        global: used(settings.global.unwrap_or(vec![1; 3])),
        local: settings.local.map(used),
        offset: settings.offset.map(used),
        expect_fail: settings.expect_fail,
        args: args.into_iter().map(data::Declared::finish).collect(),
    })
}
