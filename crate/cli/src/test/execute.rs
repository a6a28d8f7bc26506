//! Runs one test file on a device.

use super::compare::differences;
use super::exceptions::Exceptions;
use super::plan::{Input, Launch, Plan};
use crate::source::Source;
use pollster::block_on;
use regex_lite::Regex;
use std::path::Path;
use webcl_runtime::{
    Arg, ArgKind, Buffer, Device, Image, Kernel, MAX_LOCAL_ITEMS, Options, Program, Range, Result, Sampler,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Skipped,
    Passed,
    Failed,
}

/// A file fails if any of its tests does, and is skipped if all are.
pub struct Verdict {
    pub status: Status,
    pub notes: Vec<String>,
}

impl Verdict {
    pub fn new(status: Status, notes: impl IntoIterator<Item = String>) -> Verdict {
        Verdict { status, notes: notes.into_iter().collect() }
    }
}

pub fn run(plan: &Plan, device: &Device, exceptions: &Exceptions) -> Verdict {
    let other_device = plan
        .device_regex
        .as_ref()
        .filter(|pattern| !Regex::new(pattern).is_ok_and(|regex| regex.is_match(&device.info().name)))
        .map(|pattern| format!("needs a device that matches {pattern}"));
    if let Some(reason) = plan.skip.clone().or(other_device).or(exceptions.reason(&plan.path, None)) {
        return Verdict::new(Status::Skipped, [reason]);
    }
    let program = match (build(plan), plan.expect_build_fail) {
        (Ok(program), false) if !plan.launches.is_empty() => program,
        (Ok(_), false) | (Err(_), true) => return Verdict::new(Status::Passed, []),
        (Ok(_), true) => return Verdict::new(Status::Failed, ["the build should have failed".into()]),
        (Err(log), false) => return Verdict::new(Status::Failed, [log]),
    };
    let mut verdict = Verdict::new(Status::Skipped, []);
    for launch in &plan.launches {
        let Verdict { status, mut notes } = match exceptions.reason(&plan.path, Some(&launch.name)) {
            Some(reason) => Verdict::new(Status::Skipped, [format!("skipped: {reason}")]),
            None => judge(launch, &program, device),
        };
        let printed = String::from_utf8_lossy(&device.take_output()).into_owned();
        notes.extend((!printed.is_empty()).then(|| format!("printed: {printed}")));
        verdict.status = verdict.status.max(status);
        verdict.notes.extend(notes.iter().map(|note| format!("{}: {note}", launch.name)));
    }
    verdict
}

/// A relative `-I` counts from the working directory, as in piglit, and then from the test's own.
fn build(plan: &Plan) -> Result<Program, String> {
    let mut options = Options::default();
    options.parse(&plan.build_options)?;
    let beside_test = |dir: &String| Path::new(&plan.path).with_file_name(dir).display().to_string();
    options.include_dirs.extend(options.include_dirs.iter().map(beside_test).collect::<Vec<_>>());
    let source = Source { name: plan.source_path.clone(), text: plan.source.clone().into() };
    source.build(&options).map_err(|failure| failure.to_string())
}

fn judge(launch: &Launch, program: &Program, device: &Device) -> Verdict {
    let items = launch.local.iter().flatten().fold(1u64, |items, &size| items.saturating_mul(size));
    if items > MAX_LOCAL_ITEMS.into() {
        return Verdict::new(Status::Skipped, [format!("needs groups of over {MAX_LOCAL_ITEMS} work-items")]);
    }
    match wrong_outputs(launch, program, device) {
        Err(error) => Verdict::new(Status::Failed, [error.to_string()]),
        Ok(wrong) if wrong.is_empty() != launch.expect_fail => Verdict::new(Status::Passed, []),
        Ok(_) if launch.expect_fail => Verdict::new(Status::Failed, ["the test should have failed".into()]),
        Ok(wrong) => Verdict::new(Status::Failed, wrong),
    }
}

fn wrong_outputs(launch: &Launch, program: &Program, device: &Device) -> Result<Vec<String>> {
    let mut kernel = program.kernel(&launch.kernel)?;
    let mut outputs = vec![];
    for arg in &launch.args {
        let buffer = set_argument(device, &mut kernel, arg.index, &arg.input)?;
        outputs.extend(
            buffer.zip(arg.expected.as_ref()).map(|(buffer, expected)| (arg.index, buffer, expected)),
        );
    }
    let range =
        Range { global: &launch.global, local: launch.local.as_deref(), offset: launch.offset.as_deref() };
    device.launch(&kernel, &range)?;
    block_on(device.finish())?;
    let mut wrong = vec![];
    for (index, buffer, expected) in outputs {
        let memory = block_on(device.read(&buffer, 0, buffer.size()))?;
        wrong.extend(differences(expected, memory).map(|values| format!("argument {index}: {values}")));
    }
    Ok(wrong)
}

/// Gives the argument's memory, if it has any.
fn set_argument(device: &Device, kernel: &mut Kernel, index: usize, input: &Input) -> Result<Option<Buffer>> {
    let is_local = kernel.arg_info().get(index).is_some_and(|info| info.kind == ArgKind::Local);
    let (mut memory, image) = (None, &mut None);
    let arg = match *input {
        Input::Value { ref bytes, .. } => Arg::Value(bytes),
        Input::Null { size } if is_local => Arg::Local(size as u64),
        Input::Null { .. } => Arg::Null,
        Input::Sampler { normalized, addressing, filter } => {
            Arg::Sampler(Sampler::new(normalized, addressing, filter)?)
        }
        Input::Buffer { ref bytes } => Arg::Buffer(memory.insert(device.create_buffer_from(bytes)?)),
        Input::Image { descriptor, ref bytes } => Arg::Image(
            image.insert(Image::over(memory.insert(device.create_buffer_from(bytes)?), descriptor)?),
        ),
    };
    kernel.set_arg(index, arg)?;
    Ok(memory)
}
