//! A kernel prepared for one variant, what launches have proved about it, and the code made of it.

use crate::backend::Backend;
use crate::budget::Work;
use crate::dispatch::launch_input;
use crate::range::Grid;
use crate::{Code, Error, Kernel, Program, Result};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use webcl_ir::{Diagnostic, Span};
use webcl_passes::probe::{Probe, Proved, Verdict};
use webcl_passes::watchdog::Watch;
use webcl_passes::{Passed, Prepared, Tuning, Variant, emulation, prepare, verify_in_debug};

const MAX_PLANS: usize = 256;
const MAX_VERDICTS: usize = 1024;
/// Launches that prove different guards share this many versions of a kernel, and then one with all its guards.
const MAX_PROOFS: usize = 3;
/// Guards cost too little to be worth a proof, in a launch of fewer units than this.
pub(crate) const TINY_LAUNCH: f64 = 2e6;

/// The plans that were used most recently, by program, kernel and variant, each with the time of that use.
#[derive(Default)]
pub(crate) struct Plans {
    all: FxHashMap<(u64, usize, Variant), (Rc<Plan>, u64)>,
    uses: u64,
}

impl Plans {
    pub fn get(&mut self, backend: &dyn Backend, kernel: &Kernel, variant: Variant) -> Result<Rc<Plan>> {
        let (program, key) = (kernel.program(), (kernel.program().id(), kernel.index, variant));
        self.uses += 1;
        if let Some((plan, used)) = self.all.get_mut(&key) {
            *used = self.uses;
            return Ok(plan.clone());
        }
        let settings = backend.settings(&key.2);
        let prepared = prepare(program.module(), kernel.signature(), settings, &mut verify_in_debug)
            .map_err(|fault| refusal(program, &fault))?;
        program.add_reports(emulation::note(program.module(), settings.capabilities.floats).as_slice());
        let probe = Probe::of(&prepared);
        let general = Rc::new(probe.run(&prepared, &|_| None));
        let (verdicts, proofs, versions, bindings) = Default::default();
        let plan = Rc::new(Plan { prepared, probe, general, verdicts, proofs, versions, bindings });
        if self.all.len() >= MAX_PLANS {
            let oldest = self.all.values().map(|&(_, used)| used).min();
            self.all.retain(|_, &mut (_, used)| Some(used) != oldest);
        }
        self.all.insert(key, (plan.clone(), self.uses));
        Ok(plan)
    }
}

fn is_tiny(units: f64, grid: &Grid, eager: bool) -> bool {
    !eager && units * grid.group_count() as f64 * f64::from(grid.items()) < TINY_LAUNCH
}

fn refusal(program: &Program, fault: &Diagnostic) -> Error {
    Error::new(Code::InvalidProgramExecutable, program.sources().report(fault).rendered.trim_end())
}

pub(crate) struct Plan {
    pub prepared: Prepared,
    probe: Probe,
    /// What holds for every launch.
    general: Rc<Verdict>,
    /// By the values of the probe's inputs.
    verdicts: RefCell<FxHashMap<SmallVec<[u32; 16]>, Rc<Verdict>>>,
    proofs: RefCell<Vec<Rc<Proved>>>,
    versions: RefCell<Vec<Rc<Version>>>,
    bindings: OnceCell<u32>,
}

/// The backend's code for one tuning.
pub(crate) struct Version {
    tuning: Tuning,
    pub code: Box<dyn Any>,
    /// The loops that draw on the budget.
    pub watched: Vec<Span>,
}

impl Plan {
    /// Asks `count` only once.
    pub fn bindings(&self, count: fn(&Prepared) -> u32) -> u32 {
        *self.bindings.get_or_init(|| count(&self.prepared))
    }

    /// Whether [`Plan::judge`] takes a launch on this grid for tiny without a look at its arguments, and the
    /// plan has none of them compiled in.
    pub fn is_tiny_for_any_values(&self, grid: &Grid, eager: bool) -> bool {
        is_tiny(self.general.most.units, grid, eager)
            && !self.prepared.variant.args.iter().any(|passed| matches!(passed, Passed::Known(_)))
    }

    /// A work-item's work in this launch, and guards that it does not need. An `eager` device looks for
    /// those in every launch.
    pub fn judge(&self, kernel: &Kernel, grid: &Grid, eager: bool) -> (Work, Option<Rc<Proved>>) {
        let is_tiny = |units| is_tiny(units, grid, eager);
        let verdict =
            if is_tiny(self.general.most.units) { self.general.clone() } else { self.verdict(kernel, grid) };
        let Verdict { most, likely, .. } = *verdict;
        let has_loops = self.probe.has_loops && self.prepared.safety.watchdog;
        let work = Work { most, likely, has_loops, is_regular: self.probe.is_regular };

        let mut proofs = self.proofs.borrow_mut();
        let usable = proofs.iter().find(|proved| proved.is_within(&verdict.proved)).cloned();
        if usable.is_some() || is_tiny(likely) || proofs.len() >= MAX_PROOFS {
            return (work, usable);
        }
        let proved =
            proofs.last().map_or_else(|| verdict.proved.clone(), |last| last.shared_with(&verdict.proved));
        proofs.push(Rc::new(proved));
        (work, proofs.last().cloned())
    }

    fn verdict(&self, kernel: &Kernel, grid: &Grid) -> Rc<Verdict> {
        let input = |input| launch_input(kernel, grid, input);
        let key = self.probe.inputs.iter().filter_map(|&each| input(each)).collect();
        let mut verdicts = self.verdicts.borrow_mut();
        if verdicts.len() >= MAX_VERDICTS {
            verdicts.clear();
        }
        verdicts.entry(key).or_insert_with(|| Rc::new(self.probe.run(&self.prepared, &input))).clone()
    }

    pub fn version(
        &self,
        backend: &dyn Backend,
        program: &Program,
        proved: Option<&Proved>,
        watch: Watch,
        sliced: bool,
    ) -> Result<Rc<Version>> {
        let (mut versions, none) = (self.versions.borrow_mut(), Proved::default());
        let (proved, sliced) = (proved.unwrap_or(&none), sliced || self.prepared.variant.sliced);
        let suits =
            |tuning: &Tuning| tuning.proved == *proved && tuning.watch == watch && tuning.sliced >= sliced;
        if let Some(version) = versions.iter().find(|version| suits(&version.tuning)) {
            return Ok(version.clone());
        }
        let tuning = Tuning { proved: proved.clone(), watch, sliced };
        let optimised = self.prepared.finish(&tuning, &mut verify_in_debug);
        let (code, warnings) =
            backend.compile(&self.prepared, optimised.module).map_err(|fault| refusal(program, &fault))?;
        program.add_reports(&warnings);
        let version = Rc::new(Version { tuning, code, watched: optimised.watched });
        versions.push(version.clone());
        Ok(version)
    }
}
