//! The machine's own OpenCL driver, as the reference that tests and the benchmark compare with.
//!
//! The OpenCL library is loaded at run time, so this builds where none is installed.

mod driver;
mod job;

pub use driver::Driver;
pub use job::{Arg, Element, Image, Job, Launch, Loaded, Memory};
