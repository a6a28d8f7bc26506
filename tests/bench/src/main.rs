//! The benchmark. `README.md` describes its use.

mod table;

use anyhow::{Context, Result, bail};
use clap::{Args, Parser, Subcommand};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use table::{Outcome, Table};
use webcl_bench::{
    Folder, Ours, Plain, Setting, Size, Tolerance, Wiring, Workload, catching_panics, export, median_ms, save,
};
use webcl_opencl::{Driver, Job, Loaded};
use webcl_runtime::DeviceKind;

/// Times OpenCL C kernels through webcl-wgpu, beside WGSL written directly and the native OpenCL driver.
///
/// Exits with 1 if any result differs from the native driver's, and with 2 if nothing could be compared.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    selection: Selection,
    /// Compare results without timing
    #[arg(long)]
    check: bool,
    /// Add a column with no guards and no zero init
    #[arg(long)]
    unguarded: bool,
    /// Add a column that keeps to standard WGSL and WebGPU's default limits
    #[arg(long)]
    portable: bool,
    /// Also run each DIR/NAME.VARIANT.wgsl, in place of the generated shader or the twin
    #[arg(long = "try", value_name = "DIR")]
    trials: Option<PathBuf>,
    /// Save the generated shaders as DIR/NAME.COLUMN.wgsl
    #[arg(long, value_name = "DIR")]
    emit: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Write launches, inputs and the native driver's outputs to a folder
    Export {
        dir: PathBuf,
        #[command(flatten)]
        selection: Selection,
    },
}

#[derive(Args)]
struct Selection {
    /// Only the workloads whose names contain one of these
    names: Vec<String>,
    /// [default: large when running on a GPU, or else small]
    #[arg(long)]
    size: Option<Size>,
    /// A folder with a workloads.json, in place of the built-in workloads
    #[arg(long, value_name = "DIR")]
    workloads: Option<PathBuf>,
}

fn main() -> ExitCode {
    webcl_bench::exit_code(run(&Cli::parse()))
}

fn run(cli: &Cli) -> Result<bool> {
    let selection =
        cli.command.as_ref().map_or(&cli.selection, |Command::Export { selection, .. }| selection);
    let folder = Folder::open(selection.workloads.as_deref())?;
    let names = folder.names(&selection.names)?;
    let native = Driver::open()?;
    if let Some(Command::Export { dir, .. }) = &cli.command {
        let workloads = names.iter().map(|name| folder.workload(name, selection.size.unwrap_or(Size::Small)));
        return export(workloads, &native, dir).map(|()| true);
    }

    let trials = cli.trials.as_deref().map(read_trials).transpose()?.unwrap_or_default();
    let settings =
        [(Setting::Default, true), (Setting::Unguarded, cli.unguarded), (Setting::Portable, cli.portable)];
    let ours = settings.iter().filter(|(_, wanted)| *wanted).map(|&(setting, _)| Ours::open(setting));
    let ours = ours.collect::<Result<Vec<_>>>()?;
    let info = ours[0].device.info();
    let size =
        selection.size.unwrap_or(if info.kind == DeviceKind::Software { Size::Small } else { Size::Large });
    println!(
        "- OpenCL: {}\n- wgpu: {}, {} ({})\n- Size: {size:?}\n",
        native.describe()?,
        info.name,
        info.driver,
        info.api
    );

    let mut table = Table::new(ours.iter().map(Ours::name).chain(["twin"]).collect(), !cli.check);
    let (device, queue) = ours[0].device.wgpu().context("the device is not wgpu's")?;
    let bench = Bench { cli, native, ours: &ours, plain: Plain { device, queue }, trials };
    for name in names {
        bench.measure(&folder.workload(name, size)?, &mut table)?;
    }
    Ok(table.finish())
}

/// The stem and text of each WGSL file in a folder.
fn read_trials(folder: &Path) -> Result<Vec<(String, String)>> {
    let mut trials = Vec::new();
    for entry in std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        if let Some(stem) = entry.file_name().to_string_lossy().strip_suffix(".wgsl") {
            let text =
                std::fs::read_to_string(entry.path()).with_context(|| format!("cannot read {stem}.wgsl"))?;
            trials.push((stem.to_owned(), text));
        }
    }
    trials.sort();
    Ok(trials)
}

struct Bench<'a> {
    cli: &'a Cli,
    native: Driver,
    /// The default setting comes first.
    ours: &'a [Ours],
    plain: Plain<'a>,
    trials: Vec<(String, String)>,
}

impl Bench<'_> {
    fn measure(&self, workload: &Workload, table: &mut Table) -> Result<()> {
        let Workload { name, job, twin, checks } = workload;
        let (reference, native_ms) = {
            let mut loaded = self.native.load(job)?;
            (loaded.results(job)?, self.time(&mut loaded)?)
        };
        let judge = |loaded: &mut dyn Loaded, tolerance| self.judge(job, loaded, tolerance, &reference);
        let twin_tolerance = checks.twin_tolerance.unwrap_or(checks.tolerance);

        let mut outcomes = Vec::new();
        for ours in self.ours {
            outcomes.push(Some(catching_panics(|| judge(&mut ours.load(job)?, checks.tolerance))));
            self.emit(name, ours)?;
        }
        outcomes.push(
            twin.as_ref()
                .map(|wgsl| judge(&mut self.plain.load(job, wgsl, Wiring::Twin, false)?, twin_tolerance)),
        );
        table.row(name, native_ms, &outcomes, checks.outside_mean.then_some(&checks.why));

        let generated = self.ours[0].shaders();
        for (stem, wgsl) in self.trials.iter().filter(|(stem, _)| stem.starts_with(&format!("{name}."))) {
            let (wiring, column, tolerance) = match generated.first() {
                Some(shader) if !wgsl.contains("fn main(") => (Wiring::Like(shader), 0, checks.tolerance),
                _ => (Wiring::Twin, self.ours.len(), twin_tolerance),
            };
            let loaded = self.plain.load(job, wgsl, wiring, stem.ends_with("unchecked"));
            table.trial(
                stem,
                native_ms,
                column,
                &loaded.and_then(|mut loaded| judge(&mut loaded, tolerance)),
            );
        }
        Ok(())
    }

    /// Results are those of the first run, since a kernel may work in place.
    fn judge(
        &self,
        job: &Job,
        loaded: &mut dyn Loaded,
        tolerance: Tolerance,
        reference: &[Vec<u8>],
    ) -> Outcome {
        match (tolerance.check(job, &loaded.results(job)?, reference), self.time(loaded)?) {
            (Err(wrong), Some(ms)) => bail!("{wrong}; it took {ms:.3} ms"),
            (verdict, ms) => verdict.map(|()| ms),
        }
    }

    fn time(&self, loaded: &mut dyn Loaded) -> Outcome {
        (!self.cli.check).then(|| median_ms(loaded)).transpose()
    }

    fn emit(&self, name: &str, ours: &Ours) -> Result<()> {
        let Some(folder) = &self.cli.emit else { return Ok(()) };
        ours.shaders().iter().enumerate().try_for_each(|(index, shader)| {
            let number = if index == 0 { String::new() } else { format!("-{}", index + 1) };
            save(folder, &format!("{name}.{}{number}.wgsl", ours.name()), shader.wgsl.as_bytes())
        })
    }
}
