//! Output that cannot panic, and the ways in which a command can fail.

use serde::Serialize;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use webcl_runtime::{Code, Report};

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// The status is 1, and all that there is to say has been printed.
    Reported,
    /// The status is 1, and this message is printed.
    Failed(String),
    /// The status is 2: the command line is wrong, or names a file that cannot be read.
    WrongCall(String),
}

impl Failure {
    pub fn unreadable(path: &Path, cause: impl Display) -> Failure {
        Failure::WrongCall(format!("cannot read {}: {cause}", path.display()))
    }

    pub fn unwritable(path: &Path, cause: impl Display) -> Failure {
        Failure::Failed(format!("cannot write {}: {cause}", path.display()))
    }
}

impl From<webcl_runtime::Error> for Failure {
    fn from(error: webcl_runtime::Error) -> Failure {
        match error.code {
            // The message is a diagnostic.
            Code::InvalidProgramExecutable => {
                note(error.message);
                Failure::Reported
            }
            code if code.name().starts_with("INVALID_") => Failure::WrongCall(error.to_string()),
            _ => Failure::Failed(error.to_string()),
        }
    }
}

/// Writes to standard output. A reader that has gone, such as `head`, needs no message.
pub fn write(bytes: &[u8]) -> Outcome {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::Reported,
        _ => Failure::Failed(format!("cannot write to standard output: {error}")),
    })
}

pub fn line(text: impl Display) -> Outcome {
    write(format!("{text}\n").as_bytes())
}

pub fn json(value: &impl Serialize) -> Outcome {
    line(serde_json::to_string(value).map_err(|error| Failure::Failed(error.to_string()))?)
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn diagnostics(reports: &[Report]) {
    for report in reports {
        note(format_args!("{}\n", report.rendered.trim_end()));
    }
}
