//! Runs one test file on a device.

use super::canary::{Allocation, Contents};
use super::compare::differences;
use super::exceptions::Exceptions;
use crate::console::{self, Outcome};
use crate::source::Source;
use regex_lite::Regex;
use std::collections::BTreeMap;
use std::path::Path;
use webcl_cases::plan::{Argument, Input, Launch, Plan};
use webcl_runtime::{
    Arg, ArgKind, Buffer, Device, Executable, Image, Kernel, MAX_LOCAL_ITEMS, Options, Queue, Range, Result,
    Sampler,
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

    pub fn print(&self, file: &Path) -> Outcome {
        let label = match self.status {
            Status::Passed => "pass",
            Status::Failed => "FAIL",
            Status::Skipped => "skip",
        };
        console::line(format_args!("{label} {}", file.display()))?;
        let mut lines = self.notes.iter().flat_map(|note| note.lines());
        lines.try_for_each(|line| console::line(format_args!("    {line}")))
    }
}

#[derive(Clone, Default)]
pub struct Rules {
    pub exceptions: Exceptions,
    /// All of a launch's buffers share one allocation, so the driver's own bounds checks separate none.
    pub adjacent: bool,
    pub sanitize: bool,
}

pub struct Runner<'a> {
    pub queue: &'a Queue,
    pub rules: &'a Rules,
}

impl Runner<'_> {
    pub fn run(&self, plan: &Plan) -> Verdict {
        let Rules { exceptions, sanitize, .. } = self.rules;
        let device = self.queue.device();
        let other_device = plan
            .device_regex
            .as_ref()
            .filter(|pattern| !Regex::new(pattern).is_ok_and(|regex| regex.is_match(&device.info().name)))
            .map(|pattern| format!("needs a device that matches {pattern}"));
        let lacking = plan.extensions.iter().find(|name| !device.extensions().contains(&name.as_str()));
        let other_device = other_device.or(lacking.map(|name| format!("needs {name}")));
        if let Some(reason) = plan.skip.clone().or(other_device).or(exceptions.reason(&plan.path, None)) {
            return Verdict::new(Status::Skipped, [reason]);
        }
        let program = match (build(plan, device, *sanitize), plan.expect_build_fail) {
            (Ok(program), false) if !plan.launches.is_empty() => program,
            (Ok(_), false) | (Err(_), true) => return Verdict::new(Status::Passed, []),
            (Ok(_), true) => return Verdict::new(Status::Failed, ["the build should have failed".into()]),
            (Err(log), false) => return Verdict::new(Status::Failed, [log]),
        };
        let mut verdict = Verdict::new(Status::Skipped, []);
        for launch in &plan.launches {
            let Verdict { status, mut notes } = match exceptions.reason(&plan.path, Some(&launch.name)) {
                Some(reason) => Verdict::new(Status::Skipped, [format!("skipped: {reason}")]),
                None => self.judge(launch, &program),
            };
            let printed = String::from_utf8_lossy(&device.take_output()).into_owned();
            notes.extend((!printed.is_empty()).then(|| format!("printed: {printed}")));
            verdict.status = verdict.status.max(status);
            verdict.notes.extend(notes.iter().map(|note| format!("{}: {note}", launch.name)));
        }
        verdict
    }

    fn judge(&self, launch: &Launch, program: &Executable) -> Verdict {
        let items = launch.local.iter().flatten().fold(1u64, |items, &size| items.saturating_mul(size));
        if items > MAX_LOCAL_ITEMS.into() {
            return Verdict::new(
                Status::Skipped,
                [format!("needs groups of over {MAX_LOCAL_ITEMS} work-items")],
            );
        }
        match self.wrong_outputs(launch, program) {
            Err(error) => Verdict::new(Status::Failed, [error.to_string()]),
            Ok(wrong) if wrong.is_empty() != launch.expect_fail => Verdict::new(Status::Passed, []),
            Ok(_) if launch.expect_fail => {
                Verdict::new(Status::Failed, ["the test should have failed".into()])
            }
            Ok(wrong) => Verdict::new(Status::Failed, wrong),
        }
    }

    fn wrong_outputs(&self, launch: &Launch, program: &Executable) -> Result<Vec<String>> {
        let mut kernel = Kernel::new(program, &launch.kernel)?;
        let memory: Vec<_> =
            launch.args.iter().filter_map(|arg| Some((arg.index, arg.input.memory()?))).collect();
        let groups = memory.chunks(if self.rules.adjacent { usize::MAX } else { 1 });
        let allocations = groups.map(|args| Allocation::new(self.queue, args)).collect::<Result<Vec<_>>>()?;
        let buffers = allocations.iter().flat_map(Allocation::buffers).collect::<Result<_>>()?;
        launch.args.iter().try_for_each(|arg| set_argument(&mut kernel, arg, &buffers))?;
        let range = Range {
            global: &launch.global,
            local: launch.local.as_deref(),
            offset: launch.offset.as_deref(),
        };
        let launched = self.queue.launch(&kernel, &range)?;
        self.queue.finish()?;

        let mut wrong: Vec<_> = launched.findings().into_iter().map(|found| found.report.rendered).collect();
        for allocation in allocations {
            for Contents { index, bytes, overrun } in allocation.read(self.queue)? {
                let expected =
                    launch.args.iter().find(|arg| arg.index == index).and_then(|arg| arg.expected.as_ref());
                let values = expected.and_then(|expected| differences(expected, bytes));
                let faults = values.into_iter().chain(overrun.then(|| "bytes after its end changed".into()));
                wrong.extend(faults.map(|fault| format!("argument {index}: {fault}")));
            }
        }
        Ok(wrong)
    }
}

/// A relative `-I` counts from the working directory, as in piglit, and then from the test's own.
fn build(plan: &Plan, device: &Device, sanitize: bool) -> Result<Executable, String> {
    let extensions = device.extensions().into_iter().map(String::from).collect();
    let mut options = Options { extensions, sanitize, ..Options::default() };
    options.parse(&plan.build_options)?;
    let beside_test = |dir: &String| Path::new(&plan.path).with_file_name(dir).display().to_string();
    options.include_dirs.extend(options.include_dirs.iter().map(beside_test).collect::<Vec<_>>());
    let source = Source { name: plan.source_path.clone(), text: plan.source.clone().into() };
    source.build(&options).map_err(|failure| failure.to_string())
}

fn set_argument(kernel: &mut Kernel, arg: &Argument, buffers: &BTreeMap<usize, Buffer>) -> Result<()> {
    let is_local = kernel.arg_info().get(arg.index).is_some_and(|info| info.kind == ArgKind::Local);
    let given = match arg.input {
        Input::Value { ref bytes, .. } => Arg::Value(bytes),
        Input::Null { size } if is_local => Arg::Local(size as u64),
        Input::Null { .. } => Arg::Null,
        Input::Sampler { normalized, addressing, filter } => {
            Arg::Sampler(Sampler::new(normalized, addressing, filter)?)
        }
        Input::Buffer { .. } => Arg::Buffer(&buffers[&arg.index]),
        Input::Image { descriptor, .. } => Arg::Image(&Image::over(&buffers[&arg.index], descriptor)?),
    };
    kernel.set_arg(arg.index, given)
}
