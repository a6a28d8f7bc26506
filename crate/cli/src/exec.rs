//! `webcl exec`, which runs a program on our OpenCL driver.

use crate::console::{Failure, Outcome};
use crate::devices::DeviceArgs;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

#[derive(clap::Args)]
pub struct Exec {
    /// Report accesses that are out of range or misaligned, and on the CPU device races
    #[arg(long)]
    sanitize: bool,
    /// Print the cause of each call that fails
    #[arg(long)]
    log: bool,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    words: Vec<OsString>,
    #[command(flatten)]
    device: DeviceArgs,
}

impl Exec {
    pub fn execute(self) -> Outcome {
        let library = find_library()?;
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).envs(self.device.driver_variables()?);
        // ocl-icd takes the library in the first variable. Khronos's loader finds no folder of drivers there, and takes
        // the second. Either way the program sees no other platform.
        command.env("OCL_ICD_VENDORS", &library).env("OCL_ICD_FILENAMES", &library);
        for (name, is_set) in [("WEBCL_SANITIZE", self.sanitize), ("WEBCL_LOG", self.log)] {
            command.envs(is_set.then_some((name, "1")));
        }
        let error = become_program(&mut command);
        Err(Failure::WrongCall(format!("cannot run {}: {error}", self.words[0].display())))
    }
}

/// Looks beside this program, as cargo builds them, and in `../lib`, as they are installed.
fn find_library() -> Outcome<PathBuf> {
    let name = format!("{DLL_PREFIX}webcl_opencl{DLL_SUFFIX}");
    let own = std::env::current_exe()
        .map_err(|error| Failure::Failed(format!("cannot find webcl itself: {error}")))?;
    let places = [own.with_file_name(&name), own.with_file_name("../lib").join(&name)];
    places.into_iter().find(|place| place.is_file()).ok_or_else(|| {
        Failure::Failed(format!(
            "{name} is neither beside {} nor in ../lib; `cargo build --release` makes it",
            own.display()
        ))
    })
}

/// Returns only if the program cannot be started. Its signals and its exit status are this process's.
#[cfg(unix)]
fn become_program(command: &mut Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn become_program(command: &mut Command) -> std::io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
