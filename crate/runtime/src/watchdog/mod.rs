//! Keeps each dispatch within the budget: how fast a device is, how a launch is sliced, and what its counted
//! loops report. It knows no queues.

pub(crate) mod budget;
pub(crate) mod calibrate;
pub(crate) mod status;
