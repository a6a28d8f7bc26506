//! This crate holds the passes over the webcl-wgpu IR. One module is one pass, the folders group them by
//! job, and `pipeline` orders them. Nothing here knows a target: each back end supplies its
//! [`Capabilities`].

mod analysis;
mod capabilities;
pub mod clone;
mod lower;
mod optimise;
mod pipeline;
pub mod report;
pub mod rewrite;
mod safety;
#[cfg(test)]
mod tests;
mod variant;

pub use analysis::{cost, loops, probe, ranges, uniformity, usage};
pub use capabilities::Capabilities;
pub use lower::emulation::{Doubles, Floats, Singles};
pub use lower::{collectives, demote, emulation, lockstep, predicate, variables};
pub use optimise::{aggregates, cse, dce, fold, ssa};
pub use pipeline::{Observer, Prepared, Settings, Tuning, prepare, tidy, verify_in_debug};
pub use safety::{guards, sanitize, watchdog, zero_init};
pub use variant::{MAX_GROUPS, Passed, Safety, Variant, View};
