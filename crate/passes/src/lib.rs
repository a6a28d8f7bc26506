//! Safety and optimisation passes over the webcl-wgpu IR. One module is one pass; `pipeline` orders
//! them. Nothing here knows a target language.

mod accumulate;
pub mod aggregates;
pub mod clone;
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
mod loops;
mod pipeline;
mod pointers;
pub mod predicate;
mod print;
pub mod ranges;
pub mod rewrite;
pub mod ssa;
mod tables;
pub mod uniformity;
mod unroll;
pub mod usage;
mod variant;
mod zero_init;

pub use emulation::{Doubles, Floats};
pub use pipeline::{Observer, Optimised, Settings, optimise, tidy};
pub use variant::{MAX_GROUPS, Passed, Safety, Variant, View};
