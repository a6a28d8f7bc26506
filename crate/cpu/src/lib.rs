//! This is the WebAssembly back end of webcl-wgpu. `docs/cpu.md` explains the code that it makes.
//!
//! A module imports `host.memory` and the function `host.note` (see [`races`]). It exports `run(scratch,
//! first, count)`, which runs `count` of a dispatch's work-groups, counted along x first.

mod division;
mod emit;
mod extrema;
mod features;
mod fission;
mod frame;
mod halves;
mod legalise;
mod maths;
mod merge;
mod offsets;
pub mod races;
mod shapes;

use emit::{Body, Unit};
pub use features::Features;
pub use frame::Slot;
use shapes::{Lanes, Shapes};
use std::sync::Arc;
use wasm_encoder::{
    CodeSection, EntityType, ExportKind, ExportSection, FunctionSection, ImportSection, MemoryType,
    TypeSection, ValType,
};
use webcl_ir::{Diagnostic, Module, Op};
use webcl_passes::collectives::{self, Arrangement};
use webcl_passes::watchdog::{self, Watch, Watched};
use webcl_passes::{
    Capabilities, Doubles, Floats, Prepared, Safety, Settings, Singles, Variant, dce, predicate, rewrite,
};

/// The memory starts with this many bytes of zeros, which reads that fail their guards are sent to.
pub const ZERO_BYTES: u32 = 1 << 16;
/// Loads may pass either end of an object by this much, and discard what they find.
pub const OVERREAD_BYTES: u32 = 1 << 14;
pub const MAX_LOCAL_BYTES: u32 = 64 << 10;
/// The memory has at most this many of WebAssembly's pages.
pub const MAX_PAGES: u32 = 1 << 16;

pub struct Code {
    pub wasm: Vec<u8>,
    /// The host puts these words below `scratch`, from the highest address down.
    pub slots: Vec<Slot>,
    /// [`Slot::Tables`] must point to these bytes.
    pub tables: Vec<u8>,
    /// Each thread needs this many bytes from `scratch` upwards, and `scratch` must be a multiple of 16.
    /// They may hold anything at first.
    pub scratch_bytes: u32,
    /// One work-item runs at most this many instructions. It is `None` if the kernel has loops.
    pub work: Option<u32>,
    /// The first argument of `host.note` is an index into this list.
    pub events: Arc<[races::Event]>,
    pub watched: Watched,
}
webcl_ir::codec!(struct Code { wasm, slots, tables, scratch_bytes, work, events, watched });

/// WebAssembly has no limit on nesting. Its JavaScript interface allows 1,000 parameters, of which a
/// varying 64-bit value takes four, and the scratch address and the mask one each.
const CAPABILITIES: Capabilities = Capabilities {
    max_parameters: 249,
    ..Capabilities::unlimited(Floats {
        singles: Singles::Exact,
        doubles: Doubles::Exact,
        halves: true,
        narrows_halves: true,
        ..Floats::LEAST
    })
};

pub fn settings(variant: &Variant, safety: Safety, features: Features) -> Settings<'_> {
    let mut capabilities = CAPABILITIES;
    if features.relaxed {
        capabilities.floats.singles = Singles::ExactFused;
    }
    Settings { variant, safety, capabilities }
}

/// `module` must come from `prepared.finish`.
pub fn emit(
    prepared: &Prepared,
    mut module: Module,
    watch: Watch,
    features: Features,
) -> Result<Code, Diagnostic> {
    let local_size = prepared.variant.local_size;
    let arrivals = (!prepared.sites.is_empty()).then(|| races::mark_arrivals(&mut module));
    rewrite::each_function(&mut module, |module, function| {
        predicate::run(module, function, &CAPABILITIES, true)
    });
    let id = module.kernels[0].function;
    let mut entry = std::mem::take(&mut module.functions[id]);
    let watched = watchdog::run(&mut module, &mut entry, &CAPABILITIES, local_size, watch);
    let items = prepared.variant.items();
    collectives::run(&mut module, &mut entry, Arrangement { items, indices: items, max_lanes: None });
    module.functions[id] = entry;
    // The race check sees each access as the source has it, one work-item at a time.
    let lanes = Lanes::of(local_size).filter(|_| arrivals.is_none());
    rewrite::each_function(&mut module, |module, function| {
        if let Some(lanes) = lanes {
            offsets::run(module, function);
            let shapes = Shapes::find(module, function, lanes);
            merge::run(module, function, &shapes);
            fission::run(module, function, &shapes);
            division::run(function, &shapes);
        }
        halves::run(function);
        extrema::run(function);
        legalise::run(function);
        dce::run(function);
        webcl_passes::verify_in_debug("legalise", module, function);
    });
    let mut unit = Unit::new(&module, local_size, lanes, features, arrivals);
    let wasm = encode(unit.functions()?, features.threads);

    let all = || module.functions.values().map(|function| &function.body);
    let has_loops = all().any(|body| body.any(&mut |inst| matches!(inst.op, Op::Loop(..))));
    Ok(Code {
        wasm,
        scratch_bytes: unit.frame.size(&module)?,
        slots: unit.frame.slots,
        tables: unit.frame.tables,
        work: (!has_loops).then(|| all().map(|body| body.size() as u32).sum()),
        events: unit.events.into(),
        watched,
    })
}

/// Wraps functions as a module, of which the first is `run`.
fn encode(bodies: Vec<Body>, threads: bool) -> Vec<u8> {
    let mut types = TypeSection::new();
    let mut functions = FunctionSection::new();
    let mut code = CodeSection::new();
    types.ty().function([ValType::I32; 4], []);
    for body in bodies {
        functions.function(types.len());
        types.ty().function(body.params, body.results);
        code.function(&body.code);
    }
    let memory = MemoryType {
        minimum: 1,
        maximum: Some(MAX_PAGES.into()),
        memory64: false,
        shared: threads,
        page_size_log2: None,
    };
    let mut imports = ImportSection::new();
    let mut exports = ExportSection::new();
    imports.import("host", "memory", memory).import("host", "note", EntityType::Function(0));
    exports.export("run", ExportKind::Func, emit::RUN);
    let mut wasm = wasm_encoder::Module::new();
    wasm.section(&types).section(&imports).section(&functions).section(&exports).section(&code);
    wasm.finish()
}
