//! How to open a wgpu device.

use super::blocking::BlockingReader;
use std::rc::Rc;
use webcl_passes::Safety;
use webcl_wgsl::Shader;

pub type ShaderObserver = Rc<dyn Fn(&Shader)>;

/// All but `adapter`, `reader` and `pipelines` are for tests and benchmarks, and must stay out of the reach of untrusted code.
#[derive(Clone, Default)]
pub struct GpuOptions {
    /// This is an index into [`Device::list`](crate::Device::list). The default is the fastest adapter.
    pub adapter: Option<usize>,
    /// This lets reads block in a browser.
    pub reader: Option<BlockingReader>,
    /// This lets a browser compile shaders in the background.
    #[cfg(target_arch = "wasm32")]
    pub pipelines: Option<super::async_pipelines::AsyncPipelines>,
    pub safety: Safety,
    /// These are native wgpu's own bounds checks and zeroing of workgroup memory. By default they are on only if
    /// `safety` is not full.
    pub wgpu_checks: Option<bool>,
    /// A portable device keeps to standard WGSL and WebGPU's default limits, as [`Target::WEBGPU`] does. Buffers may
    /// still be as large as the adapter allows, which browsers grant on request.
    pub portable: bool,
    /// An eager device proves guards at every launch and compiles scalars in at once, even where that cannot pay.
    pub eager: bool,
    /// The device keeps every private and local array in a buffer, as it otherwise does only those that do not fit.
    pub spills_always: bool,
    /// This sees each kernel's shader before the driver does.
    pub on_shader: Option<ShaderObserver>,
}
