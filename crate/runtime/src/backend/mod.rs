//! The two kinds of device behind one trait. They allocate, move bytes and run dispatches, in the order of
//! the calls, and know nothing of programs, queues or events.

pub(crate) mod cpu;
pub(crate) mod dispatch;
pub(crate) mod generator;
pub(crate) mod gpu;
pub(crate) mod host;
pub(crate) mod interface;
pub(crate) mod rect;
