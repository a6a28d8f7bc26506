//! OpenCL's objects, the checks of each call, and the answers to queries. It knows neither JavaScript nor C.

pub(crate) mod buffer;
pub(crate) mod context;
pub(crate) mod device;
pub(crate) mod image;
pub(crate) mod kernel;
pub(crate) mod map;
pub(crate) mod platform;
pub(crate) mod program;
pub(crate) mod query;
pub(crate) mod queue;
pub(crate) mod sampler;
pub(crate) mod sharing;
pub(crate) mod transfer;
