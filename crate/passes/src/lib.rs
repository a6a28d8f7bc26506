//! Safety and optimisation passes over the webcl-wgpu IR. One module is one pass; `pipeline` orders
//! them. Nothing here knows a target language.

mod accumulate;
pub mod aggregates;
pub mod clone;
mod contraction;
pub mod cost;
mod coverage;
pub mod cse;
pub mod dce;
pub mod demote;
mod division;
pub mod emulation;
mod entry;
pub mod fold;
mod guards;
mod hoist;
mod inline;
mod launch;
pub mod loops;
mod pipeline;
mod pointers;
pub mod predicate;
mod print;
pub mod probe;
pub mod ranges;
pub mod report;
pub mod rewrite;
pub mod sanitize;
pub mod ssa;
mod tables;
pub mod uniformity;
mod unroll;
pub mod usage;
mod variant;
pub mod watchdog;
mod zero_init;

pub use emulation::{Doubles, Floats};
pub use pipeline::{Observer, Optimised, Prepared, Settings, Tuning, prepare, tidy, verify_in_debug};
pub use variant::{MAX_GROUPS, Passed, Safety, Variant, View};
