//! These passes make a function faster and keep its meaning. None of them decides what is safe.

pub(crate) mod accumulate;
pub mod aggregates;
pub mod cse;
pub mod dce;
pub mod fold;
pub(crate) mod hoist;
pub(crate) mod inline;
pub(crate) mod outline;
pub(crate) mod retries;
pub mod ssa;
pub(crate) mod tables;
pub(crate) mod unroll;
