//! Runs the same work through webcl-wgpu, plain wgpu and a native OpenCL driver, and compares them.

mod compare;
mod export;
mod fill;
mod folder;
mod node;
mod ours;
mod plain;
mod spec;
mod timing;

pub use compare::Tolerance;
pub use export::{export, save};
pub use folder::{Folder, Precision, Size, Workload};
pub use node::Node;
pub use ours::{Ours, Setting, catching_panics};
pub use plain::{Bindings, Plain};
use std::process::ExitCode;
pub use timing::Timing;

/// Gives 0 if all results agree, 1 if not, and 2, with a message, if they could not be compared.
pub fn exit_code(all_agree: anyhow::Result<bool>) -> ExitCode {
    match all_agree {
        Ok(all_agree) => ExitCode::from(u8::from(!all_agree)),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
