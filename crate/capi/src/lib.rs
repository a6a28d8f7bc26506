//! OpenCL's C API over the runtime, as an installable client driver. `docs/driver.md` is its manual.
//!
//! Each folder imports only those after it: `calls` has the entry points, `driver` the lock and the threads, and
//! `boundary` the handles, pointers and errors that cross to C.

mod boundary;
mod calls;
mod driver;
mod exports;
