//! The WGSL back end. `legalise` removes from the IR what WGSL lacks, and `print` then transcribes it.

mod layout;
mod legalise;
mod print;

pub use layout::{
    Binding, BindingType, Content, Field, Layout, LocalArg, PrintfFormat, PrintfOperand, Source,
};
pub use legalise::{MAX_SPILL_BYTES, least_items_to_jam};
use rustc_hash::FxHashSet;
use webcl_ir::order::gather;
use webcl_ir::{Diagnostic, Kernel, Module, Op, Span, Storage};
use webcl_passes::watchdog::{Mode, Watch, Watched};
use webcl_passes::{
    Capabilities, Floats, Prepared, Safety, Settings, Tuning, Variant, emulation, usage, verify_in_debug,
};

/// OpenCL promises every kernel this much local memory.
const MIN_LOCAL_BYTES: u32 = 32_768;
/// No work-group has more work-items. A group that exceeds the target's limits runs on fewer invocations.
pub const MAX_LOCAL_ITEMS: u32 = 1024;
/// Tint allows 127 levels of statements. A construct takes up to three, and legalising adds a few.
const MAX_NESTING: usize = 30;

/// A target describes what the device that will run a shader can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub max_invocations: u32,
    pub max_workgroup_size: [u32; 3],
    /// Local arrays that do not fit in this much workgroup memory are spilled to a buffer.
    pub max_workgroup_bytes: u32,
    /// Private arrays that do not fit in this many bytes together are spilled to a buffer.
    pub max_private_bytes: u32,
    /// The device has wgpu's `u64`, which is not standard WGSL.
    pub native_int64: bool,
    /// The driver may split `fma` into a product and a sum, and optimise those before it fuses them again.
    pub splits_fma: bool,
    /// The driver does not assume that floats are finite: `==`, `<` and `<=` are false for a NaN, and a test of a
    /// result's bits can find an infinity.
    pub keeps_non_finite: bool,
    /// Halves are WGSL's optional `f16`. Doubles are wgpu's `f64`, and need `native_int64`.
    pub floats: Floats,
    /// The device has wgpu's `atomic<u64>`, which needs `native_int64`.
    pub int64_atomics: bool,
    /// The device has wgpu's `atomic<f32>`.
    pub float_atomics: bool,
    /// The host adds bounds checks of its own, as browsers do.
    pub clamps_indices: bool,
    /// The shader is sure to run on WebGPU itself, in a browser or on Dawn, which zeroes workgroup memory and bounds loops.
    pub is_browser: bool,
    pub subgroups: Option<Subgroups>,
}

/// Describes a device with WGSL's `subgroups`. It must cut a one-dimensional workgroup into subgroups of
/// consecutive invocations, which WGSL does not promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subgroups {
    /// The driver chooses a power of two from `min_lanes` to `max_lanes` for each shader.
    pub min_lanes: u32,
    pub max_lanes: u32,
    /// A shader must say `enable subgroups`, as the standard has it. naga refuses that.
    pub needs_directive: bool,
}

impl Target {
    /// This target is standard WGSL within WebGPU's default limits, but for the 32 kB of workgroup memory
    /// that OpenCL promises and adapters grant on request.
    pub const WEBGPU: Target = Target {
        max_invocations: 256,
        max_workgroup_size: [256, 256, 64],
        max_workgroup_bytes: MIN_LOCAL_BYTES,
        max_private_bytes: legalise::MAX_PRIVATE_BYTES,
        native_int64: false,
        splits_fma: true,
        keeps_non_finite: true,
        clamps_indices: true,
        is_browser: false,
        floats: Floats::LEAST,
        int64_atomics: false,
        float_atomics: false,
        subgroups: None,
    };

    /// Returns how much local memory a kernel may have.
    pub fn max_local_bytes(&self) -> u32 {
        self.max_workgroup_bytes.max(MIN_LOCAL_BYTES)
    }

    /// Gives a target that has room for no array, which tests use.
    pub fn spilling_everything(self) -> Target {
        Target { max_private_bytes: 0, max_workgroup_bytes: legalise::VOTE_BYTES, ..self }
    }

    pub fn settings<'a>(&self, variant: &'a Variant, safety: Safety) -> Settings<'a> {
        Settings { variant, safety, capabilities: self.capabilities() }
    }

    pub fn capabilities(&self) -> Capabilities {
        Capabilities {
            floats: self.floats,
            float_atomics: self.float_atomics,
            max_nesting: MAX_NESTING,
            // Drivers nest the code after an early exit, and lavapipe silently miscompiles 80 levels.
            max_exit_nesting: 72,
            // WGSL allows 255 parameters, and a 64-bit integer may take two.
            max_parameters: 120,
            max_private_bytes: self.max_private_bytes,
            lane_votes: None,
            // A GPU runs a group's work-items side by side, and takes well under a millisecond over so many.
            max_unchecked_units: 1 << 16,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Shader {
    pub wgsl: String,
    pub layout: Layout,
    /// Each workgroup runs this many work-groups, which are neighbours along x. Only jamming makes it more than one.
    pub groups_per_workgroup: u32,
    /// Each entry is a line of `wgsl`, counted from 0, and the source that it came from.
    pub lines: Vec<(u32, Span)>,
    pub warnings: Vec<Diagnostic>,
    pub watched: Watched,
}
webcl_ir::codec!(struct Shader { wgsl, layout, groups_per_workgroup, lines, warnings, watched });

/// Compiles one of the module's kernels for any launch of a variant, with a fixed budget.
pub fn generate(
    module: &Module,
    kernel: &Kernel,
    variant: &Variant,
    target: &Target,
    safety: Safety,
) -> Result<Shader, Diagnostic> {
    legalise::Group::new(kernel, variant.local_size, target)?;
    let prepared =
        webcl_passes::prepare(module, kernel, target.settings(variant, safety), &mut verify_in_debug)?;
    let finished = prepared.finish(&Tuning::default(), &mut verify_in_debug);
    let mode = if safety.watchdog { Mode::Fixed } else { Mode::Off };
    let mut shader = emit(&prepared, finished, Watch { mode, every_loop: false }, false, target)?;
    shader.warnings.splice(0..0, emulation::note(module, target.floats));
    Ok(shader)
}

/// Legalises and prints `module`, which must be the result of `prepared.finish`. `may_jam` is that of its
/// [`Tuning`], and excludes a watchdog that counts.
pub fn emit(
    prepared: &Prepared,
    module: Module,
    watch: Watch,
    may_jam: bool,
    target: &Target,
) -> Result<Shader, Diagnostic> {
    let Prepared { variant, safety, .. } = prepared;
    print::shader(legalise::run(module, variant, target, *safety, watch, may_jam)?, variant, target)
}

/// Returns the most storage bindings that a shader made of `prepared` has. Gating a kernel without loops
/// takes one more.
pub fn storage_bindings(prepared: &Prepared, target: &Target) -> u32 {
    let module = &prepared.module;
    let entry = prepared.entry();
    let objects = module.functions.values().flat_map(usage::objects);
    let bound = objects.filter_map(|id| match module.objects[id].storage {
        Storage::Variable | Storage::Argument { .. } => None,
        Storage::Table { .. } => (module.objects[id].size > legalise::INLINE_TABLE_BYTES).then_some(None),
        _ => Some(Some(usage::Memory::of(module, id))),
    });
    let spills = legalise::Group::new(&module.kernels[0], prepared.variant.local_size, target)
        .is_ok_and(|group| legalise::may_spill(module, entry, group, target));
    // The watchdog binds its status and the state of suspended groups.
    let has_loops = entry.body.any(&mut |inst| matches!(inst.op, Op::Loop(..)));
    gather::<_, FxHashSet<_>>(bound).len() as u32
        + u32::from(spills)
        + if has_loops || spills { 2 } else { 0 }
}
