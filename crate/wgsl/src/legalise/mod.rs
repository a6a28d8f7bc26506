//! Removes from the IR all that WGSL lacks, so that printing is a plain transcription. Afterwards:
//!
//! - Values are `Bool`, `I32`, `F32` and, where the target has them, `I64`, `F64` and `F16`.
//! - Each access is one element of an array, or one component of it.
//! - Barriers stand in control flow that WGSL's analysis finds uniform.
//! - Jumps carry no values, and leave only the innermost loop, switch or scope.
//! - A loop with operands is a `for`.

mod arrays;
mod clamps;
mod conditions;
mod counting;
mod exits;
mod fast_math;
mod fences;
mod floats;
mod group;
mod jam;
mod memory;
mod merge;
mod narrow;
mod pairs;
mod prefetch;
mod residues;
mod spill;
mod subword;
mod switches;
#[cfg(test)]
mod tests;
mod variables;
mod wide;
mod widen;

use crate::Target;
pub use arrays::{Array, Arrays, INLINE_TABLE_BYTES, words};
pub use group::Group;
pub use jam::least_items as least_items_to_jam;
pub use spill::{MAX_SPILL_BYTES, VOTE_BYTES, may_spill};
use webcl_ir::{Diagnostic, Function, Module, SUB_GROUP_SIZES};
use webcl_passes::rewrite::each_function;
use webcl_passes::watchdog::{self, Mode, Watch, Watched};
use webcl_passes::{
    Capabilities, Safety, Variant, collectives, dce, demote, predicate, ranges, tidy, verify_in_debug,
    zero_init,
};

/// WGSL promises a function 8,192 bytes of variables. Arrays may take six shares of eight. Scalars have one more
/// and what the arrays leave, and the last is for the flags of `exits`.
const SHARES_OF_ARRAYS: u32 = 6;
pub const MAX_PRIVATE_BYTES: u32 = 8192 / 8 * SHARES_OF_ARRAYS;

pub struct Legal {
    pub module: Module,
    pub arrays: Arrays,
    pub group: Group,
    pub groups_per_workgroup: u32,
    pub warnings: Vec<Diagnostic>,
    pub watched: Watched,
}

pub fn run(
    mut module: Module,
    variant: &Variant,
    target: &Target,
    safety: Safety,
    watch: Watch,
    may_jam: bool,
) -> Result<Legal, Diagnostic> {
    let observer = verify_in_debug;
    let entry = module.kernels[0].function;
    let mut group = Group::new(&module.kernels[0], variant.local_size, target)?;
    let capabilities = target.capabilities();
    let on_entry = |module: &mut Module, name, pass: &mut dyn FnMut(&mut Module, &mut Function)| {
        let mut function = std::mem::take(&mut module.functions[entry]);
        pass(module, &mut function);
        observer(name, module, &function);
        module.functions[entry] = function;
    };
    let is_unwatched = matches!(watch.mode, Mode::Off | Mode::Gated);
    let has_collectives = module.functions[entry].body.any(&mut collectives::is_collective);
    if has_collectives {
        group = group.on_subgroups(module.kernels[0].sub_group_size(), target);
    }
    on_entry(&mut module, "zeroed", &mut |module, f| {
        if target.is_browser && !may_spill(module, f, group, target) {
            zero_init::leave_local_to_host(module, f);
        }
    });
    on_entry(&mut module, "fences", &mut |module, f| fences::run(module, f));
    on_entry(&mut module, "conditions", &mut |_, f| conditions::run(f));
    let mut is_jammed = false;
    on_entry(&mut module, "jam", &mut |module, f| {
        is_jammed = may_jam && jam::run(module, f, group.local_size)
    });
    // Later passes add workgroup memory of their own, and widening must never force a spill.
    on_entry(&mut module, "widen", &mut |module, f| widen::run(module, f, target.max_workgroup_bytes / 2));
    on_entry(&mut module, "subword", &mut |module, f| {
        let size = if has_collectives { module.kernels[0].sub_group_size() } else { SUB_GROUP_SIZES[0] };
        let on_subgroups = group.on_subgroups(size, target);
        let can_shuffle = is_unwatched && on_subgroups.max_lanes.is_some();
        if subword::run(module, f, can_shuffle.then_some(size)) {
            module.kernels[0].required_sub_group_size = Some(size);
            group = on_subgroups;
        }
    });
    on_entry(&mut module, "merge", &mut |module, f| merge::run(module, f));
    on_entry(&mut module, "prefetch", &mut |module, f| prefetch::run(module, f));
    on_entry(&mut module, "flatten-group", &mut |_, f| group.flatten(f));
    let mut spilled = Ok(());
    on_entry(&mut module, "spill-private", &mut |module, f| {
        spilled = spill::private(module, f, group, target);
    });
    spilled?;
    // The watchdog can suspend a sub-group only with its whole group, so it must see the collectives.
    let lane_votes = group.max_lanes.filter(|_| is_unwatched);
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

    let simplify = |module: &Module, f: &mut Function| {
        tidy(module, f);
        if safety.remove_guards {
            ranges::run(f, &ranges::Facts::of(group.size));
            tidy(module, f);
        }
    };
    // Ids that were lowered above may have made values constant, and `fast_math` must see those constants.
    if group.items_per_invocation > 1 || has_collectives {
        on_entry(&mut module, "simplify", &mut |module, f| simplify(module, f));
    }

    // These passes change the types in signatures, so calls match their callees only once all have run.
    each_function(&mut module, |module, f| {
        predicate::flatten_deep(module, f, &capabilities);
        floats::as_bits(f, target.floats);
        fast_math::run(module, f, target);
    });
    let mut warnings = Vec::new();
    let arrays = Arrays::plan(&mut module, &variant.args, target.int64_atomics, &mut warnings)?;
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
        simplify(module, f);
        if fast_math::hide_late_constants(f) {
            // Hiding a half takes 16-bit integers.
            narrow::run(f);
        }
        if target.clamps_indices {
            clamps::run(module, f, &arrays);
            dce::run(f);
        }
        switches::run(f);
        if !f.returns.is_empty() {
            exits::merge_returns(f);
        }
        demote::run(f);
        let scalar_bytes = target.max_private_bytes / SHARES_OF_ARRAYS * (SHARES_OF_ARRAYS + 1);
        variables::run(f, scalar_bytes.saturating_sub(spill::private_bytes(module, f)));
        exits::run(f);
        observer("exits", module, f);
        counting::run(f, target.is_browser && safety.watchdog);
    });
    let groups_per_workgroup = if is_jammed { jam::ITEMS as u32 } else { 1 };
    Ok(Legal { module, arrays, group, groups_per_workgroup, warnings, watched })
}
