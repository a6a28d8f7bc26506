//! The order of the passes.

use crate::emulation::{self, Floats, Routines};
use crate::inline::Summary;
use crate::{
    Safety, Variant, accumulate, aggregates, cse, dce, division, entry, fold, guards, hoist, inline, launch,
    pointers, print, ranges, ssa, tables, unroll, zero_init,
};
use webcl_ir::{Diagnostic, FuncId, Function, Kernel, Module, Op};

/// Each round of simplification can enable another. These bound the time spent on the last few gains.
const TIDY_ROUNDS: usize = 6;
const UNROLL_ROUNDS: usize = 12;
const ACCUMULATE_ROUNDS: usize = 3;
const SCALAR_ROUNDS: usize = 8;

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub variant: &'a Variant,
    pub safety: Safety,
    /// The device's `Mad` rounds once.
    pub fused_mad: bool,
    pub floats: Floats,
}

/// Told of each pass that has run, and the function as it left it.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, &Module, &Function);

/// One kernel, ready for a back end: no pointers, `Declare`s, `Print`s or variables are left.
pub struct Optimised {
    /// Has one kernel, whose function is the last and takes no parameters. Only that function uses
    /// buffers, local memory, barriers or queries.
    pub module: Module,
    /// Every loop is proved to end.
    pub loops_end: bool,
    /// Pointers to buffers become bits, so the buffers must fit in one address space.
    pub uses_addresses: bool,
}

pub fn optimise(
    program: &Module,
    kernel: &Kernel,
    settings: Settings,
    observer: Observer,
) -> Result<Optimised, Diagnostic> {
    let mut run = Run { module: entry::extract(program, kernel, settings.variant)?, settings, observer };
    emulation::prepare(&mut run.module, settings.floats);
    let (mut summaries, mut routines) = (Vec::new(), Routines::new(program, settings.floats));
    while summaries.is_empty() || routines.lower(&mut run.module) {
        for id in run.module.functions.keys().skip(summaries.len()) {
            let mut function = std::mem::take(&mut run.module.functions[id]);
            run.simplify(&mut function, &summaries, run.is_entry(id))?;
            summaries.push(Summary::of(&run.module, &function));
            run.module.functions[id] = function;
        }
    }
    run.drop_uncalled_functions();
    let (mut loops_end, mut uses_addresses) = (true, false);
    for id in run.module.functions.keys() {
        let mut function = std::mem::take(&mut run.module.functions[id]);
        uses_addresses |= run.resolve(&mut function);
        loops_end &= run.secure(&mut function, run.is_entry(id));
        run.module.functions[id] = function;
    }
    run.drop_uncalled_functions();
    if let Some(access) = run.module.find_unguarded().filter(|_| settings.safety.guards) {
        return Err(Diagnostic::error(
            "internal-error",
            access.span,
            "the compiler left this access unguarded",
        ));
    }
    Ok(Optimised { module: run.module, loops_end, uses_addresses })
}

/// Folds, shares and removes until nothing changes. Calls must be pure, as they are after inlining.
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

struct Run<'a> {
    module: Module,
    settings: Settings<'a>,
    observer: Observer<'a>,
}

impl Run<'_> {
    fn is_entry(&self, id: FuncId) -> bool {
        self.module.kernels[0].function == id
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

    /// Everything that can be done while there are pointers. The function's callees have had it done.
    fn simplify(
        &mut self,
        f: &mut Function,
        summaries: &[Summary],
        is_entry: bool,
    ) -> Result<(), Diagnostic> {
        let Settings { variant, safety, fused_mad, .. } = self.settings;
        self.pass("input", f, |_, _| {});
        self.pass("zero-private", f, |_, f| zero_init::private(f, safety.zero_init));
        self.pass("launch", f, |_, f| launch::answer_queries(f, variant, fused_mad));
        // The library keeps its own divisors in range.
        if !f.builtin && !self.module.relaxed_math {
            self.pass("division", f, |_, f| division::run(f));
        }
        self.scalars(f);
        self.pass("inline", f, |module, f| inline::run(module, f, summaries, is_entry))?;
        if is_entry {
            self.tidy(f);
            self.pass("formats", f, |module, f| launch::answer_formats(module, f, variant));
            self.pass("records", f, entry::copy_changed_records);
        }
        for _ in 0..UNROLL_ROUNDS {
            self.settle(f);
            // Arguments that have since become constants may now make a call worth inlining.
            if !self.pass("inline", f, |module, f| inline::run(module, f, summaries, false))?
                && !self.pass("unroll", f, |_, f| unroll::fully(f))
            {
                return Ok(());
            }
        }
        self.settle(f);
        Ok(())
    }

    fn scalars(&mut self, f: &mut Function) -> bool {
        let changed = self.pass("aggregates", f, |module, f| aggregates::run(module, f));
        self.pass("ssa", f, |_, f| ssa::run(f));
        changed
    }

    /// A pointer that leaves memory for a register may be all that kept another object in memory.
    fn settle(&mut self, f: &mut Function) {
        self.tidy(f);
        for _ in 0..SCALAR_ROUNDS {
            if !self.scalars(f) {
                return;
            }
            self.tidy(f);
        }
    }

    fn resolve(&mut self, f: &mut Function) -> bool {
        self.pass("print", f, print::lower);
        let uses_addresses = self.pass("pointers", f, pointers::run);
        self.tidy(f);
        self.pass("tables", f, tables::run);
        uses_addresses
    }

    /// Adds the guards and removes those that are needless. Tells whether every loop ends.
    fn secure(&mut self, f: &mut Function, is_entry: bool) -> bool {
        let Settings { variant, safety, .. } = self.settings;
        if safety.guards {
            self.pass("guards", f, |module, f| guards::run(module, f));
        }
        if f.body.any(&mut |inst| matches!(inst.op, Op::Loop(..))) {
            self.pass("cse", f, |module, f| cse::run(module, f));
            self.pass("hoist", f, |module, f| hoist::run(module, f));
            for _ in 0..ACCUMULATE_ROUNDS {
                if !self.pass("accumulate", f, |module, f| accumulate::run(module, f)) {
                    break;
                }
            }
        }
        let loops_end =
            safety.remove_guards && self.pass("ranges", f, |_, f| ranges::run(f, variant.local_size));
        self.tidy(f);
        if self.pass("unroll-partly", f, |_, f| unroll::partly(f)) {
            self.tidy(f);
        }
        if is_entry && safety.zero_init {
            self.pass("zero-local", f, |module, f| zero_init::local(module, f));
        }
        loops_end
    }

    fn drop_uncalled_functions(&mut self) {
        let all = Module { functions: std::mem::take(&mut self.module.functions), ..Module::default() };
        self.module.kernels[0].function =
            entry::copy_functions(&all, self.module.kernels[0].function, &mut self.module);
    }
}
