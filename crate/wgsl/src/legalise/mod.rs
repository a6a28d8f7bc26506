//! Removes from the IR all that WGSL lacks, so that printing is a plain transcription. Afterwards:
//!
//! - Values are `Bool`, `I32`, `F32` and, where the target has them, `I64`, `F64` and `F16`.
//! - Each access is one element of an array, or one component of it.
//! - Barriers stand in control flow that WGSL's analysis finds uniform.
//! - Jumps carry no values, and leave only the innermost loop, switch or scope.
//! - A loop with operands is a `for`.

mod arrays;
mod clamps;
mod counting;
mod exits;
mod fast_math;
mod floats;
mod group;
mod memory;
mod merge;
mod narrow;
mod pairs;
mod residues;
mod spill;
#[cfg(test)]
mod tests;
mod wide;

use crate::Target;
pub use arrays::{Array, Arrays, INLINE_TABLE_BYTES, words};
pub use group::Group;
pub use spill::{MAX_SPILL_BYTES, VOTE_BYTES, may_spill};
use webcl_ir::{Diagnostic, Function, Module};
use webcl_passes::rewrite::each_function;
use webcl_passes::watchdog::{self, Mode, Watch, Watched};
use webcl_passes::{
    Capabilities, Observer, Safety, Variant, collectives, dce, demote, predicate, ranges, tidy,
};

pub struct Legal {
    pub module: Module,
    pub arrays: Arrays,
    pub group: Group,
    pub warnings: Vec<Diagnostic>,
    pub watched: Watched,
}

pub fn run(
    mut module: Module,
    variant: &Variant,
    group: Group,
    target: &Target,
    safety: Safety,
    watch: Watch,
    observer: Observer,
) -> Result<Legal, Diagnostic> {
    let entry = module.kernels[0].function;
    let capabilities = target.capabilities();
    let mut on_entry = |module: &mut Module, name, pass: &mut dyn FnMut(&mut Module, &mut Function)| {
        let mut function = std::mem::take(&mut module.functions[entry]);
        pass(module, &mut function);
        observer(name, module, &function);
        module.functions[entry] = function;
    };
    on_entry(&mut module, "merge", &mut |module, f| merge::run(module, f));
    on_entry(&mut module, "flatten-group", &mut |_, f| group.flatten(f));
    let mut spilled = Ok(());
    on_entry(&mut module, "spill-private", &mut |module, f| {
        spilled = spill::private(module, f, group.id_range().iter().product(), target);
    });
    spilled?;
    // The watchdog can suspend a sub-group only with its whole group, so it must see the collectives.
    let lane_votes = group.max_lanes.filter(|_| matches!(watch.mode, Mode::Off | Mode::Gated));
    let lower_collectives =
        &mut |module: &mut Module, f: &mut Function| collectives::run(module, f, group.arrangement());
    on_entry(&mut module, "predicate", &mut |module, f| {
        predicate::run(
            module,
            f,
            &Capabilities { lane_votes, ..capabilities },
            group.items_per_invocation > 1,
        )
    });
    if lane_votes.is_some() {
        on_entry(&mut module, "collectives", lower_collectives);
    }
    let mut watched = Watched::default();
    on_entry(&mut module, "watchdog", &mut |module, f| {
        watched = watchdog::run(module, f, &capabilities, group.id_range(), watch);
    });
    on_entry(&mut module, "collectives", lower_collectives);
    on_entry(&mut module, "coarsen", &mut |module, f| group.coarsen(module, f));
    let mut spilled = Ok(());
    on_entry(&mut module, "spill-local", &mut |module, f| {
        spilled = spill::local(module, f, group.invocations(), target);
    });
    spilled?;

    // These passes change the types in signatures, so calls match their callees only once all have run.
    each_function(&mut module, |module, f| {
        predicate::flatten_deep(module, f, &capabilities);
        floats::as_bits(f, target.floats);
        fast_math::run(module, f, target.splits_fma && !module.relaxed_math);
    });
    let mut warnings = Vec::new();
    let arrays = Arrays::plan(&mut module, target.int64_atomics, &mut warnings)?;
    each_function(&mut module, |module, f| {
        memory::run(module, f, &arrays, variant, group.invocations());
        narrow::run(f);
    });
    wide::run(&mut module, target.native_int64);
    if !target.native_int64 {
        module.functions.values_mut().for_each(pairs::run);
    }

    each_function(&mut module, |module, f| {
        observer("types", module, f);
        tidy(module, f);
        if safety.remove_guards {
            ranges::run(f, &ranges::Facts::of(group.size));
            tidy(module, f);
        }
        if target.clamps_indices {
            clamps::run(module, f, &arrays);
            dce::run(f);
        }
        demote::run(f);
        exits::run(f);
        observer("exits", module, f);
        counting::run(f);
    });
    Ok(Legal { module, arrays, group, warnings, watched })
}
