//! These passes enforce the safety rules, or report where a kernel breaks OpenCL's own.

pub mod guards;
pub mod sanitize;
pub mod watchdog;
pub mod zero_init;
