//! WGSL back end of webcl-wgpu.

mod layout;
mod legalise;
mod print;

pub use layout::{Binding, BindingType, Content, Field, LAYOUT_VERSION, Layout, LocalArg, Source};
use webcl_ir::{Diagnostic, Kernel, Module};
use webcl_passes::{Floats, Observer, Safety, Settings, Variant, emulation};

/// Workgroup memory that the compiler may need for itself. Leave it out of what a device reports.
pub const LOCAL_SCRATCH_BYTES: u32 = 64;
/// The largest work-group. One that exceeds the target's limits runs on fewer invocations.
pub const MAX_LOCAL_ITEMS: u32 = 1024;
/// What a launch's buffers may add up to, if its shader has `uses_addresses`.
pub const MAX_ADDRESSED_BYTES: u64 = 0xe000_0000;

/// What the device that will run a shader can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub max_invocations: u32,
    pub max_workgroup_size: [u32; 3],
    pub max_workgroup_bytes: u32,
    /// wgpu's `u64`, which is not standard WGSL.
    pub native_int64: bool,
    /// `fma` was seen to round once.
    pub fused_mad: bool,
    /// WGSL's optional `f16`, and wgpu's `f64`, which needs `native_int64`.
    pub floats: Floats,
    /// wgpu's `atomic<u64>`, which does too.
    pub int64_atomics: bool,
}

impl Target {
    /// Standard WGSL within WebGPU's default limits, but for the 32 kB of workgroup memory that OpenCL
    /// promises and adapters grant on request.
    pub const WEBGPU: Target = Target {
        max_invocations: 256,
        max_workgroup_size: [256, 256, 64],
        max_workgroup_bytes: 32_768,
        native_int64: false,
        fused_mad: false,
        floats: Floats::NONE,
        int64_atomics: false,
    };
}

#[derive(Clone, Debug)]
pub struct Shader {
    pub wgsl: String,
    pub layout: Layout,
    /// Every loop is proved to end, so the host's own loop bounding can go off.
    pub loops_end: bool,
    /// Pointers to buffers become integers, so the buffers must fit in one 32-bit address space.
    pub uses_addresses: bool,
    pub warnings: Vec<Diagnostic>,
}

/// Compiles one of the module's kernels for one kind of launch.
pub fn generate(
    module: &Module,
    kernel: &Kernel,
    variant: &Variant,
    target: &Target,
    safety: Safety,
) -> Result<Shader, Diagnostic> {
    generate_observed(module, kernel, variant, target, safety, &mut |pass, module, function| {
        if cfg!(debug_assertions) {
            module.verify_function(function).unwrap_or_else(|fault| panic!("{pass} broke the IR: {fault}"));
        }
    })
}

/// `generate`, showing each pass's result to `observer`.
pub fn generate_observed(
    module: &Module,
    kernel: &Kernel,
    variant: &Variant,
    target: &Target,
    safety: Safety,
    observer: Observer,
) -> Result<Shader, Diagnostic> {
    let group = legalise::Group::new(kernel, variant.local_size, target)?;
    let settings = Settings { variant, safety, fused_mad: target.fused_mad, floats: target.floats };
    let optimised = webcl_passes::optimise(module, kernel, settings, observer)?;
    let legal = legalise::run(optimised.module, variant, group, target, safety, observer)?;
    let (wgsl, layout) = print::shader(&legal, variant, target)?;
    Ok(Shader {
        wgsl,
        layout,
        loops_end: optimised.loops_end,
        uses_addresses: optimised.uses_addresses,
        warnings: emulation::note(module, target.floats).into_iter().chain(legal.warnings).collect(),
    })
}
