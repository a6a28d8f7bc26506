//! The benchmark. `README.md` describes its use.

mod compile;
mod long;
mod measure;
mod results;
mod table;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};
use compile::Compile;
use indexmap::IndexMap;
use long::Long;
use measure::Bench;
use results::{OPENCL, Results, Row, TWIN};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use table::Table;
use webcl_bench::{Folder, Node, Ours, Plain, Precision, Setting, Size, Timing, export};
use webcl_reference::Driver;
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
    /// Only this kind of device [default: the wgpu device, and on small sizes the CPU device too]
    #[arg(long, value_parser = ["gpu", "cpu"])]
    device: Option<String>,
    /// Keep PoCL and the CPU device to one core, in Node too
    #[arg(long)]
    one_core: bool,
    /// Compare results without timing
    #[arg(long)]
    check: bool,
    /// Add a column with no guards, zero init or watchdog
    #[arg(long)]
    unguarded: bool,
    /// Add a column that keeps to standard WGSL and WebGPU's default limits
    #[arg(long)]
    portable: bool,
    /// Add a column for the built npm package in Node
    #[arg(long)]
    node: bool,
    /// Leave out the WGSL written directly
    #[arg(long)]
    no_twins: bool,
    /// Add a table of the workloads that run in both float and double
    #[arg(long)]
    double: bool,
    #[command(flatten)]
    timing: Timing,
    /// Also save the results as JSON, after each workload
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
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
    /// Time the native driver's compiler, with its caches off, beside ours
    Compile(Compile),
    /// Run one work-group for a long time, and cancel an endless one
    Long(Long),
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
    let cli = Cli::parse();
    webcl_bench::exit_code(match &cli.command {
        None => run(&cli),
        Some(Command::Export { dir, selection }) => export_to(dir, selection).map(|()| true),
        Some(Command::Long(long)) => long.run().map(|()| true),
        Some(Command::Compile(compile)) => {
            set_for_drivers(&compile::NO_CACHES);
            compile.run().map(|()| true)
        }
    })
}

/// Sets environment variables. It must be called before any driver is opened.
fn set_for_drivers(variables: &[(&str, &str)]) {
    for (name, value) in variables {
        // SAFETY: there is no other thread yet.
        unsafe { std::env::set_var(name, value) };
    }
}

fn export_to(dir: &Path, selection: &Selection) -> Result<()> {
    let folder = Folder::open(selection.workloads.as_deref())?;
    let size = selection.size.unwrap_or(Size::Small);
    let names = folder.names(&selection.names, false)?;
    export(names.iter().map(|name| folder.workload(name, size, Precision::AsWritten)), &Driver::open()?, dir)
}

fn run(cli: &Cli) -> Result<bool> {
    let folder = Folder::open(cli.selection.workloads.as_deref())?;
    let (doubles, names): (Vec<_>, Vec<_>) =
        folder.names(&cli.selection.names, cli.double)?.into_iter().partition(|name| folder.has_double(name));
    if cli.one_core {
        set_for_drivers(
            &["POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT", "RAYON_NUM_THREADS"].map(|name| (name, "1")),
        );
    }
    let native = Driver::open()?;
    let device = cli.device.as_deref();
    let settings =
        [(Setting::Default, true), (Setting::Unguarded, cli.unguarded), (Setting::Portable, cli.portable)];
    let ours = settings.iter().filter(|(_, wanted)| *wanted && device != Some("cpu"));
    let mut ours = ours.map(|&(setting, _)| Ours::open(setting)).collect::<Result<Vec<_>>>()?;
    let mut nodes = Vec::from_iter((cli.node && !ours.is_empty()).then(|| ("dawn", Node::new("gpu"))));
    let guards = (cli.unguarded && !ours.is_empty()).then(|| (ours[0].name(), ours[1].name()));
    let on_gpu = ours.first().is_some_and(|ours| ours.device.info().kind != DeviceKind::Software);
    let size = cli.selection.size.unwrap_or(if on_gpu { Size::Large } else { Size::Small });
    if device.map_or(matches!(size, Size::Small), |kind| kind == "cpu") {
        ours.push(Ours::open(Setting::Cpu)?);
        nodes.extend(cli.node.then(|| ("node", Node::new("cpu"))));
    }
    let plain = ours[0].device.wgpu().map(|(device, queue)| Plain { device, queue });
    let bench = Bench {
        native: &native,
        ours: &ours,
        nodes: &nodes,
        twins: plain.is_some() && !cli.no_twins,
        plain,
        trials: cli.trials.as_deref().map(read_trials).transpose()?.unwrap_or_default(),
        timing: (!cli.check).then_some(cli.timing),
        emit: cli.emit.as_deref(),
    };

    let mut results =
        Results { version: 1, size, devices: devices(&bench)?, workloads: vec![], doubles: vec![] };
    results.devices.iter().for_each(|(column, device)| println!("- {column}: {device}"));
    println!("- Size: {size:?}");

    let columns: Vec<_> =
        results.devices.keys().copied().skip(1).chain(bench.twins.then_some(TWIN)).collect();
    let table = Table::new(&columns, guards.as_slice(), !cli.check);
    let measure = |name, precision| -> Result<Vec<Row>> {
        let rows = bench.measure(&folder.workload(name, size, precision)?)?;
        rows.iter().for_each(|row| table.row(row));
        Ok(rows)
    };
    let save = |results: &Results| -> Result<()> {
        let Some(file) = &cli.json else { return Ok(()) };
        std::fs::write(file, serde_json::to_string_pretty(results)? + "\n")
            .with_context(|| format!("cannot write {}", file.display()))
    };

    save(&results)?;
    if !names.is_empty() {
        table.head();
    }
    for name in names {
        results.workloads.extend(measure(name, Precision::AsWritten)?);
        save(&results)?;
    }
    if !cli.check {
        table.means(&results.workloads);
    }
    if !doubles.is_empty() {
        table.head();
    }
    for name in doubles {
        let float = measure(name, Precision::AsWritten)?;
        let double = measure(name, Precision::Double)?;
        if !cli.check {
            table.cost(&float[0], &double[0]);
        }
        results.doubles.extend(float.into_iter().chain(double));
        save(&results)?;
    }
    let failures: Vec<_> = results.failures().collect();
    for failure in &failures {
        eprintln!("\nerror: {failure}");
    }
    Ok(failures.is_empty())
}

/// Says what each column but the twins' runs on, starting with the native driver.
fn devices(bench: &Bench) -> Result<IndexMap<&'static str, String>> {
    let mut devices = IndexMap::from([(OPENCL, bench.native.describe()?)]);
    for ours in bench.ours {
        let info = ours.device.info();
        devices.insert(ours.name(), format!("{}, {} ({})", info.name, info.driver, info.api));
    }
    for (column, node) in bench.nodes {
        // A Node that cannot start fails each workload, and leaves the other columns their results.
        devices.insert(column, node.describe().unwrap_or_else(|error| format!("{error:#}")));
    }
    Ok(devices)
}

/// Gives the stem and text of each WGSL file in a folder.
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
