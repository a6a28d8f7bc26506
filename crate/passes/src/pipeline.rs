//! Runs the passes in order. `prepare` does all that depends only on the variant, and `Prepared::finish`
//! adds what one launch decides.

use crate::analysis::probe::Proved;
use crate::analysis::ranges;
use crate::analysis::ranges::Facts;
use crate::lower::emulation::{self, Routines};
use crate::lower::{contraction, division, entry, formats, launch, lockstep, pointers, print, variables};
use crate::optimise::inline::{Caller, Summary};
use crate::optimise::outline::{self, Draft, Outline};
use crate::optimise::{accumulate, aggregates, cse, dce, fold, hoist, inline, retries, ssa, tables, unroll};
use crate::safety::sanitize::Site;
use crate::safety::{guards, zero_init};
use crate::{Capabilities, Safety, Variant};
use webcl_ir::{Diagnostic, FuncId, Function, Kernel, Module, Op};

/// Each round of simplification can enable another. These limits bound the time spent on the last few
/// gains.
const TIDY_ROUNDS: usize = 6;
const UNROLL_ROUNDS: usize = 12;
const ACCUMULATE_ROUNDS: usize = 3;
const SCALAR_ROUNDS: usize = 8;

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub variant: &'a Variant,
    pub safety: Safety,
    pub capabilities: Capabilities,
}

/// An observer is called after each pass, with the pass's name and the function as the pass left it.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, &Module, &Function);

/// This [`Observer`] verifies the IR after each pass, in builds with debug assertions.
pub fn verify_in_debug(pass: &'static str, module: &Module, function: &Function) {
    if cfg!(debug_assertions) {
        module.verify_function(function).unwrap_or_else(|fault| panic!("{pass} broke the IR: {fault}"));
    }
}

/// Holds one guarded kernel, compiled as far as it is the same for all launches of a variant.
#[derive(Clone)]
pub struct Prepared {
    /// The module has one kernel, whose function is the last and takes no parameters. Only that function
    /// uses buffers, local memory, barriers or queries. No pointers, `Declare`s, `Print`s or variables are
    /// left.
    pub module: Module,
    pub variant: Variant,
    pub safety: Safety,
    pub capabilities: Capabilities,
    /// The kernel turns pointers to buffers into integers, so its buffers must fit in one address space.
    pub uses_addresses: bool,
    /// The sanitizer checks these accesses. The list is empty if it is off.
    pub sites: Vec<Site>,
}
webcl_ir::codec!(struct Prepared { module, variant, safety, capabilities, uses_addresses, sites });

/// Holds what a launch's own sizes and arguments decide.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tuning {
    pub proved: Proved,
    /// The launch is split into several dispatches, even if the variant does not call for that.
    pub sliced: bool,
    /// The launch has so many light work-items that the back end may give several to each of its threads.
    pub may_jam: bool,
}
webcl_ir::codec!(struct Tuning { proved, sliced, may_jam });

/// Compiles one kernel of `program` for a variant. It fails only if the kernel exceeds a limit, or does not
/// fit the variant's arguments.
pub fn prepare(
    program: &Module,
    kernel: &Kernel,
    settings: Settings,
    observer: Observer,
) -> Result<Prepared, Diagnostic> {
    let mut prepared = prepare_with(program, kernel, settings, observer, true)?;
    variables::pack(&mut prepared.module, &mut prepared.variant);
    Ok(prepared)
}

/// Without `moves_accesses`, each access stays where the source has it.
pub(crate) fn prepare_with(
    program: &Module,
    kernel: &Kernel,
    settings: Settings,
    observer: Observer,
    moves_accesses: bool,
) -> Result<Prepared, Diagnostic> {
    let Settings { variant, safety, capabilities } = settings;
    let floats = capabilities.floats;
    let mut run = Runner { module: entry::extract(program, kernel, variant)?, observer };
    if formats::run(&mut run.module, variant) {
        run.drop_uncalled_functions();
    }
    run.each_function(|run, f, _| {
        run.pass("contraction", f, |module, f| contraction::contract(module, f, floats));
    });
    emulation::prepare(&mut run.module, floats);
    let copies = outline::copies(&run.module);
    let mut summaries = Vec::new();
    let mut routines = Routines::new(program, floats);
    while summaries.is_empty() || routines.lower(&mut run.module) {
        for id in run.module.functions.keys().skip(summaries.len()) {
            let mut function = std::mem::take(&mut run.module.functions[id]);
            run.simplify(&mut function, settings, &summaries, run.is_entry(id))?;
            let mut summary = Summary::of(&run.module, &function, &capabilities, function.builtin);
            if !summary.can_stay && !function.builtin {
                summary.outline = run.outline(&function, copies[id], &summaries, &capabilities);
            }
            summaries.push(summary);
            run.module.functions[id] = function;
        }
        summaries.resize_with(run.module.functions.len(), Summary::of_core);
    }
    run.drop_uncalled_functions();
    inline::check_growth(&run.module)?;
    let mut uses_addresses = false;
    let mut sites = Vec::new();
    run.each_function(|run, f, is_entry| {
        run.pass("print", f, print::lower);
        let (exposes, checked) = run.pass("pointers", f, pointers::run);
        uses_addresses |= exposes;
        sites.extend(checked);
        run.tidy(f);
        run.pass("tables", f, tables::run);
        run.pass("lockstep", f, |module, f| lockstep::run(module, f, variant));
        run.pass("retries", f, |module, f| retries::run(module, f, &capabilities));
        if is_entry && variant.uneven {
            run.pass("uneven", f, |_, f| launch::shrink_last_groups(f, variant, !sites.is_empty()));
        }
        run.add_guards(f, settings, moves_accesses);
    });
    run.drop_uncalled_functions();
    if let Some(access) = run.module.find_unguarded().filter(|_| safety.guards) {
        return Err(Diagnostic::error(
            "internal-error",
            access.span,
            "the compiler left this access unguarded",
        ));
    }
    Ok(Prepared { module: run.module, variant: variant.clone(), safety, capabilities, uses_addresses, sites })
}

impl Prepared {
    pub fn entry(&self) -> &Function {
        &self.module.functions[self.module.kernels[0].function]
    }

    pub(crate) fn facts(&self) -> Facts<'static> {
        facts(&self.variant)
    }

    /// Adds what depends on the launch: its proved guards and slicing. Local memory is zeroed
    /// last, when the control flow that decides whether it must be is final.
    pub fn finish(&self, tuning: &Tuning, observer: Observer) -> Module {
        let mut run = Runner { module: self.module.clone(), observer };
        run.each_function(|run, f, is_entry| {
            if is_entry && !tuning.proved.is_empty() {
                run.pass("proofs", f, |_, f| tuning.proved.apply(f));
                run.tidy(f);
            }
            if run.pass("unroll-partly", f, |module, f| unroll::partly(module, f)) {
                run.tidy(f);
            }
            if !is_entry {
                return;
            }
            if tuning.sliced || self.variant.sliced {
                run.pass("slice", f, |_, f| launch::slice(f, &self.variant));
            }
            if self.safety.zero_init {
                run.pass("zero-local", f, |module, f| {
                    zero_init::local(module, f, self.variant.local_size, &self.capabilities)
                });
            }
        });
        run.module
    }
}

fn facts(variant: &Variant) -> Facts<'static> {
    Facts { sliced: variant.sliced, ..Facts::of(variant.local_size) }
}

/// Runs `fold`, `cse` and `dce` until nothing changes. Calls must be pure, as they are after inlining.
pub fn tidy(module: &Module, function: &mut Function) {
    tidy_observed(module, function, &mut |_, _, _| {});
}

fn tidy_observed(module: &Module, function: &mut Function, observer: Observer) {
    for _ in 0..TIDY_ROUNDS {
        let mut changed = fold::run(module, function);
        observer("fold", module, function);
        changed |= cse::run(module, function);
        observer("cse", module, function);
        changed |= dce::run(function);
        observer("dce", module, function);
        if !changed {
            return;
        }
    }
}

struct Runner<'a> {
    module: Module,
    observer: Observer<'a>,
}

impl Runner<'_> {
    fn is_entry(&self, id: FuncId) -> bool {
        self.module.kernels[0].function == id
    }

    /// Takes each function out of the module in turn and passes it to `work`, with whether it is the entry
    /// point.
    fn each_function(&mut self, mut work: impl FnMut(&mut Self, &mut Function, bool)) {
        for id in self.module.functions.keys() {
            let mut function = std::mem::take(&mut self.module.functions[id]);
            let is_entry = self.is_entry(id);
            work(self, &mut function, is_entry);
            self.module.functions[id] = function;
        }
    }

    fn pass<T>(
        &mut self,
        name: &'static str,
        f: &mut Function,
        pass: impl FnOnce(&mut Module, &mut Function) -> T,
    ) -> T {
        let outcome = pass(&mut self.module, f);
        (self.observer)(name, &self.module, f);
        outcome
    }

    fn tidy(&mut self, f: &mut Function) {
        tidy_observed(&self.module, f, self.observer);
    }

    /// Runs the passes that come before pointer resolution. They must have run on the function's callees.
    fn simplify(
        &mut self,
        f: &mut Function,
        settings: Settings,
        summaries: &[Summary],
        is_entry: bool,
    ) -> Result<(), Diagnostic> {
        let Settings { variant, safety, capabilities } = settings;
        let floats = capabilities.floats;
        self.pass("input", f, |_, _| {});
        self.pass("zero-private", f, |module, f| zero_init::private(module, f, safety.zero_init));
        self.pass("launch", f, |module, f| {
            launch::answer_queries(f, variant, module.kernels[0].sub_group_size(), floats)
        });
        if !floats.singles.divides_exactly() {
            self.pass("division", f, |module, f| division::approximate(f, module.relaxed_math));
        }
        // A check of a plain variable would keep that in memory.
        if f.body.any(&mut |inst| matches!(inst.op, Op::Check(_))) {
            self.pass("fold", f, |module, f| fold::run(module, f));
        }
        self.promote(f);
        if self.module.relaxed_math && !f.builtin && !is_entry {
            self.pass("contraction", f, |module, f| contraction::contract(module, f, floats));
        }
        self.pass("mads", f, |_, f| contraction::resolve(f, floats));
        let caller = if is_entry { Caller::Entry } else { Caller::Inner };
        self.pass("inline", f, |module, f| inline::run(module, f, summaries, caller))?;
        if is_entry {
            self.tidy(f);
            self.pass("records", f, entry::copy_changed_records);
        }
        self.settle(f, summaries, is_entry)
    }

    /// Inlines, unrolls and promotes for as long as each enables another. A root is never inlined itself.
    fn settle(&mut self, f: &mut Function, summaries: &[Summary], is_root: bool) -> Result<(), Diagnostic> {
        let caller = if is_root { Caller::Root } else { Caller::Inner };
        let is_unfinished =
            |f: &Function| is_root && f.body.any(&mut |inst| matches!(inst.op, Op::Invoke(_)));
        let mut rounds = 0;
        while rounds < UNROLL_ROUNDS || is_unfinished(f) {
            rounds += 1;
            self.promote_all(f);
            // Arguments that have since become constants may now make a call worth inlining.
            if !self.pass("inline", f, |module, f| inline::run(module, f, summaries, caller))?
                && !self.pass("unroll", f, |module, f| unroll::fully(module, f, is_root))
            {
                return Ok(());
            }
        }
        self.promote_all(f);
        Ok(())
    }

    /// Gives a simplified function a core, if that pays and the core can stay a function.
    fn outline(
        &mut self,
        f: &Function,
        copies: usize,
        summaries: &[Summary],
        capabilities: &Capabilities,
    ) -> Option<Outline> {
        let mut draft = Draft::of(&mut self.module, f, copies)?;
        self.settle(&mut draft.function, summaries, true).ok()?;
        draft.close(&mut self.module).then(|| self.promote_all(&mut draft.function))?;
        let summary = Summary::of(&self.module, &draft.function, capabilities, draft.ends_soon(&self.module));
        summary.can_stay.then(|| draft.finish(&mut self.module))
    }

    fn promote(&mut self, f: &mut Function) -> bool {
        let changed = self.pass("aggregates", f, |module, f| aggregates::run(module, f));
        self.pass("ssa", f, |_, f| ssa::run(f));
        changed
    }

    /// Promotes private objects to registers until none is left to promote. That takes rounds, since a
    /// pointer that moves into a register may be all that kept another object in memory.
    fn promote_all(&mut self, f: &mut Function) {
        self.tidy(f);
        for _ in 0..SCALAR_ROUNDS {
            if !self.promote(f) {
                return;
            }
            self.tidy(f);
        }
    }

    /// Adds the guards and removes those that are needless.
    fn add_guards(
        &mut self,
        f: &mut Function,
        Settings { variant, safety, .. }: Settings,
        moves_accesses: bool,
    ) {
        if safety.guards {
            self.pass("guards", f, |module, f| guards::run(module, f));
        }
        if moves_accesses && f.body.any(&mut |inst| matches!(inst.op, Op::Loop(..))) {
            self.pass("cse", f, |module, f| cse::run(module, f));
            self.pass("hoist", f, |module, f| hoist::run(module, f));
            for _ in 0..ACCUMULATE_ROUNDS {
                if !self.pass("accumulate", f, |module, f| accumulate::run(module, f)) {
                    break;
                }
            }
        }
        if safety.remove_guards {
            self.pass("ranges", f, |_, f| ranges::run(f, &facts(variant)));
        }
        self.tidy(f);
    }

    fn drop_uncalled_functions(&mut self) {
        let all = Module { functions: std::mem::take(&mut self.module.functions), ..Module::default() };
        self.module.kernels[0].function =
            entry::copy_functions(&all, self.module.kernels[0].function, &mut self.module);
    }
}
