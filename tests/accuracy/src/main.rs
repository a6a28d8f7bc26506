//! Prints the accuracy table for a device.

use clap::{Parser, value_parser};
use std::io::{Write, stdout};
use std::process::ExitCode;
use webcl_accuracy::{Result, TABLE_HEADING, functions, sweep};
use webcl_runtime::{Device, GpuOptions};

/// Measures each float maths function against double precision, and prints a Markdown table.
/// Exits 1 if any is over its bound, and 2 if the sweep could not run.
#[derive(Parser)]
struct Command {
    /// Only these functions, such as `sin` or `remquo`; `x / y` is division
    functions: Vec<String>,
    /// Arguments for each function, beyond the special values
    #[arg(long, default_value_t = 1 << 20, value_parser = value_parser!(u32).range(1..))]
    samples: u32,
    /// Keep to standard WGSL: do not rely on a fused multiply-add or on native 64-bit integers
    #[arg(long)]
    portable: bool,
    /// An index into the list that `webcl devices` prints
    #[arg(long)]
    adapter: Option<usize>,
}

fn main() -> ExitCode {
    match report(&Command::parse()) {
        Ok(within) => ExitCode::from(u8::from(!within)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Whether every function is within its bound.
fn report(command: &Command) -> Result<bool> {
    let mut chosen = functions::all();
    if let Some(name) = command.functions.iter().find(|name| !chosen.iter().any(|row| row.tests(name))) {
        return Err(format!("there is no function `{name}`").into());
    }
    chosen.retain(|row| command.functions.is_empty() || command.functions.iter().any(|name| row.tests(name)));

    let options =
        GpuOptions { adapter: command.adapter, portable: command.portable, ..GpuOptions::default() };
    let device = pollster::block_on(Device::open(options))?;
    let fused = device.wgsl_target().is_some_and(|target| target.fused_mad);
    let (info, path) = (device.info(), if fused { "fused" } else { "unfused" });
    let out = &mut stdout();
    writeln!(out, "{} ({}), {path} path, {} samples a function\n", info.name, info.driver, command.samples)?;
    writeln!(out, "{TABLE_HEADING}")?;
    let mut over = 0;
    for function in &chosen {
        let worst = sweep(&device, function, command.samples)?;
        over += usize::from(!worst.is_within_bound());
        writeln!(out, "{worst}")?;
    }
    writeln!(out, "\n{} within their bounds, {over} over", chosen.len() - over)?;
    Ok(over == 0)
}
