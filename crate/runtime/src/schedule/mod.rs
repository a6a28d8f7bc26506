//! Decides when each command goes to its device, and ends its event. It knows no wgpu.

pub(crate) mod command;
pub(crate) mod device_queue;
pub(crate) mod event;
pub(crate) mod order;
pub(crate) mod pending_reads;
pub(crate) mod scheduler;
pub(crate) mod stream;
pub(crate) mod warm_up;
