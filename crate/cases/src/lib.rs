//! Reads self-checking kernels, for the `webcl` command and the self-test page. Nothing here does I/O: callers supply
//! the files. Both also run the benchmark in this crate's folder.

mod data;
mod parse;
pub mod plan;

pub use parse::{Files, read};
