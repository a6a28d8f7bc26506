//! Keeps each dispatch short: how fast a kernel runs on a device, how its launch is sliced, what its counted
//! loops report, and where suspended groups are kept. It knows no queues.

pub(crate) mod pace;
pub(crate) mod plan;
pub(crate) mod state;
pub(crate) mod status;

/// One work-group may take so many seconds, unless the host says otherwise.
pub const DEFAULT_BUDGET: f64 = 60.0;
