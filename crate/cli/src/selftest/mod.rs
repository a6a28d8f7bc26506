//! `webcl selftest`: runs the project's own cases and a short benchmark, and prints a report for a bug.

mod benchmark;

use crate::console::{self, Outcome};
use crate::devices::{self, DeviceArgs};
use crate::test::{self, Status, Tester};
use include_dir::{Dir, include_dir};
use indicatif::ProgressBar;
use pollster::block_on;
use std::env::consts::{ARCH, OS};
use std::path::Path;
use webcl_runtime::{Device, GpuOptions};

static CASES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../tests/cases");

#[derive(clap::Args)]
pub struct Selftest {
    #[command(flatten)]
    device: DeviceArgs,
}

impl Selftest {
    /// Each line is printed as soon as it is known, since a driver may end the process.
    pub fn execute(self) -> Outcome {
        console::line(format_args!("webcl-wgpu {} self-test", env!("CARGO_PKG_VERSION")))?;
        console::line(format_args!("System: {OS} {ARCH}"))?;
        let open = || self.device.open(GpuOptions::default(), test::DEFAULT_BUDGET);
        let mut tester = Tester::new(&open, Default::default())?;
        if self.device.fell_back_to(tester.queue.device()) {
            explain_lack_of_gpu()?;
        }
        describe(tester.queue.device())?;

        let mut paths: Vec<_> = CASES.dirs().flat_map(Dir::files).map(|file| file.path()).collect();
        paths.sort();
        let progress = ProgressBar::new(paths.len() as u64);
        let mut statuses = vec![];
        for path in paths {
            let verdict = tester.run(path, &embedded)?;
            if verdict.status != Status::Passed {
                progress.suspend(|| verdict.print(path))?;
            }
            statuses.push(verdict.status);
            progress.inc(1);
        }
        progress.finish_and_clear();
        let outcome = test::summarise(&statuses);
        benchmark::report(&tester.queue).and(outcome)
    }
}

fn embedded(path: &Path) -> Result<Vec<u8>, String> {
    CASES.get_file(path).map(|file| file.contents().into()).ok_or("it is not a part of the self-test".into())
}

fn explain_lack_of_gpu() -> Outcome {
    match block_on(Device::open(GpuOptions::default())) {
        Ok(device) => console::line(format_args!(
            "GPU: only {}, which `--device gpu` tests",
            devices::title(device.info())
        )),
        Err(error) => console::line(format_args!("GPU: {error}")),
    }
}

fn describe(device: &Device) -> Outcome {
    console::line(format_args!("Device: {}", devices::title(device.info())))?;
    device.wgsl_target().map_or(Ok(()), |target| console::line(format_args!("Shaders: {target:?}")))
}
