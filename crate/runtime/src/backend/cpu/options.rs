//! How a CPU device is opened.

use webcl_passes::Safety;

/// `safety` and `eager` are for tests and benchmarks, as in [`GpuOptions`](crate::GpuOptions).
#[derive(Clone, Default)]
pub struct CpuOptions {
    /// The default is one for each core.
    pub threads: Option<usize>,
    /// The WebAssembly build has one core, unless it is given the `Workers` of `pkg/src/browser/workers.ts`.
    #[cfg(target_arch = "wasm32")]
    pub workers: Option<js_sys::Object>,
    /// Natively, the kernels' machine code is kept on disk for later processes.
    pub caches_code: bool,
    pub safety: Safety,
    pub eager: bool,
}
