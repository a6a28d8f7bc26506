//! Analyses find facts about a function, on which the passes rely.

pub mod cost;
pub(crate) mod coverage;
pub mod loops;
pub mod probe;
pub mod ranges;
pub mod uniformity;
pub mod usage;
