//! Analyses find facts about a function, on which the passes rely. Only `ranges` also changes the function,
//! by applying what it proves; `cost` and `probe` run it on a copy.

pub mod cost;
pub(crate) mod coverage;
pub mod loops;
pub mod probe;
pub mod ranges;
pub mod uniformity;
pub mod usage;
