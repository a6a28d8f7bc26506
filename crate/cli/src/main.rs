//! The `webcl` command. `docs/cli.md` is its manual.

mod check;
mod console;
mod devices;
mod exec;
mod run;
mod selftest;
mod source;
mod test;
mod translate;

use clap::{Parser, Subcommand};
use console::Failure;
use std::process::ExitCode;

/// Check, translate and run OpenCL C kernels, safely, on any GPU that wgpu supports.
#[derive(Parser)]
#[command(name = "webcl", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Validate OpenCL C files
    Check(check::Check),
    /// Print a file's kernels as WGSL
    Translate(translate::Translate),
    /// Launch a kernel on values, arrays, tables, pictures or raw files
    Run(run::Run),
    /// Run self-checking kernels in piglit's format
    Test(test::Test),
    /// Check this machine's device, and print a report for a bug
    Selftest(selftest::Selftest),
    /// Run a C, C++ or Python program on our OpenCL driver
    Exec(exec::Exec),
    /// List the devices that can run kernels
    Devices(devices::Devices),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(command) => command.execute(),
        Command::Translate(command) => command.execute(),
        Command::Run(command) => command.execute(),
        Command::Test(command) => command.execute(),
        Command::Selftest(command) => command.execute(),
        Command::Exec(command) => command.execute(),
        Command::Devices(command) => command.execute(),
    };
    let (status, message) = match outcome {
        Ok(()) => (0, None),
        Err(Failure::Reported) => (1, None),
        Err(Failure::Failed(message)) => (1, Some(message)),
        Err(Failure::WrongCall(message)) => (2, Some(message)),
    };
    if let Some(message) = message {
        console::note(format_args!("error: {message}"));
    }
    ExitCode::from(status)
}
