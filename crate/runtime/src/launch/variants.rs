//! A kernel prepared for one variant, what launches have proved about it, and the code made of it.

use super::arguments::BoundKernel;
use super::printing::PrintBound;
use crate::backend::dispatch::{Grid, KernelCall};
use crate::backend::interface::{Backend, Candidate, Compiled};
use crate::report::error::{Code, Error, Result};
use crate::watchdog::plan::Work;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use webcl_compiler::Executable;
use webcl_ir::{Diagnostic, Storage};
use webcl_passes::probe::{Analysis, Probe, Proved};
use webcl_passes::watchdog::{Mode, Watch, Watched};
use webcl_passes::{Passed, Prepared, Tuning, Variant, emulation, prepare, usage, verify_in_debug};

const MAX_VARIANTS: usize = 256;
const MAX_ANALYSES: usize = 1024;
/// A variant is compiled for at most this many proofs. A launch that suits none of them keeps all its guards.
const MAX_PROOFS: usize = 3;
/// Guards cost too little to be worth a proof, in a launch of fewer units than this.
pub const TINY_LAUNCH: f64 = 2e6;
/// Jamming saves little of the time of a work-item that does more units than this.
const MAX_JAMMED_UNITS: f64 = 8192.0;

/// The variants that were used most recently, by executable, kernel and variant, each with the time of that use.
#[derive(Default)]
pub struct VariantCache {
    all: FxHashMap<(u64, usize, Variant), (Rc<PreparedVariant>, u64)>,
    uses: u64,
}

impl VariantCache {
    pub fn get(
        &mut self,
        backend: &dyn Backend,
        kernel: &BoundKernel,
        variant: Variant,
    ) -> Result<Rc<PreparedVariant>> {
        let key = (kernel.executable.id(), kernel.index, variant);
        self.uses += 1;
        if let Some((prepared, used)) = self.all.get_mut(&key) {
            *used = self.uses;
            return Ok(prepared.clone());
        }
        let prepared = Rc::new(PreparedVariant::new(backend, kernel, &key.2)?);
        if self.all.len() >= MAX_VARIANTS {
            let oldest = self.all.values().map(|&(_, used)| used).min();
            self.all.retain(|_, &mut (_, used)| Some(used) != oldest);
        }
        self.all.insert(key, (prepared.clone(), self.uses));
        Ok(prepared)
    }
}

fn is_tiny(units: f64, grid: &Grid, eager: bool) -> bool {
    !eager && units * grid.item_count() < TINY_LAUNCH
}

fn refusal(executable: &Executable, fault: &Diagnostic) -> Error {
    Error::new(Code::InvalidProgramExecutable, executable.sources().report(fault).rendered.trim_end())
}

pub struct PreparedVariant {
    pub candidate: Rc<Candidate>,
    /// This tells, for each argument, whether the code stores through it, whatever its `const` says.
    pub writes: Vec<bool>,
    pub print_bound: Option<PrintBound>,
    least_items_to_jam: Option<u32>,
    probe: Probe,
    /// This analysis holds for every launch.
    general: Rc<Analysis>,
    /// The keys are the values of the probe's inputs.
    analyses: RefCell<FxHashMap<SmallVec<[u32; 16]>, Rc<Analysis>>>,
    /// Each proof but the first is within the one before it.
    proofs: RefCell<Vec<Rc<Proved>>>,
    tuned: RefCell<Vec<Rc<TunedCode>>>,
}

/// The backend's code for one tuning of a variant.
pub struct TunedCode {
    tuning: Tuning,
    pub watch: Watch,
    pub code: Box<dyn Any>,
    pub watched: Watched,
    pub spill_bytes: u32,
}

impl TunedCode {
    pub fn is_sliced(&self) -> bool {
        self.tuning.sliced
    }
}

impl PreparedVariant {
    pub fn new(backend: &dyn Backend, kernel: &BoundKernel, variant: &Variant) -> Result<PreparedVariant> {
        let executable = &kernel.executable;
        let settings = backend.settings(variant);
        let prepared = prepare(executable.module(), kernel.signature(), settings, &mut verify_in_debug)
            .map_err(|fault| refusal(executable, &fault))?;
        executable.add_reports(emulation::note(executable.module(), settings.capabilities.floats).as_slice());
        let mut writes = vec![false; variant.args.len()];
        prepared.entry().body.walk(&mut |inst| {
            if let Some(object) = usage::changed_object(inst)
                && let Storage::Buffer { arg, .. } = prepared.module.objects[object].storage
            {
                writes[arg as usize] = true;
            }
        });
        let probe = Probe::of(&prepared);
        Ok(PreparedVariant {
            writes,
            print_bound: PrintBound::of(&prepared),
            least_items_to_jam: backend.least_items_to_jam(&prepared),
            general: Rc::new(probe.run(&prepared, &|_| None)),
            probe,
            analyses: RefCell::default(),
            proofs: RefCell::default(),
            tuned: RefCell::default(),
            candidate: Rc::new(Candidate { prepared, binding_count: OnceCell::new() }),
        })
    }

    pub fn prepared(&self) -> &Prepared {
        &self.candidate.prepared
    }

    /// Tells whether [`PreparedVariant::analyse`] takes a launch on this grid for tiny without a look at its
    /// arguments, and none of them is compiled in.
    pub fn is_tiny_for_any_values(&self, grid: &Grid, eager: bool) -> bool {
        is_tiny(self.general.most.units, grid, eager)
            && !self.prepared().variant.args.iter().any(|passed| matches!(passed, Passed::Known(_)))
    }

    /// Gives a work-item's work in this launch, and guards that it does not need. An `eager` device looks for
    /// those in every launch.
    pub fn analyse(&self, call: KernelCall, eager: bool) -> (Work, Option<Rc<Proved>>) {
        let is_tiny = |units| is_tiny(units, call.grid, eager);
        let analysis =
            if is_tiny(self.general.most.units) { self.general.clone() } else { self.analysis(call) };
        let Analysis { most, likely, .. } = *analysis;
        let has_loops = self.probe.has_loops && self.prepared().safety.watchdog;
        let work = Work { most, likely, has_loops, is_regular: self.probe.is_regular };

        let mut proofs = self.proofs.borrow_mut();
        let usable = proofs.iter().find(|proved| proved.is_within(&analysis.proved)).cloned();
        if usable.is_some() || is_tiny(likely) || proofs.len() >= MAX_PROOFS {
            return (work, usable);
        }
        let proved =
            proofs.last().map_or_else(|| analysis.proved.clone(), |last| last.shared_with(&analysis.proved));
        proofs.push(Rc::new(proved));
        (work, proofs.last().cloned())
    }

    /// Tells whether an unwatched launch should be jammed. On an `eager` device, any should that can.
    pub fn gains_from_jamming(&self, grid: &Grid, work: &Work, eager: bool) -> bool {
        let gains = |least: u32| grid.item_count() >= least.into() && work.likely <= MAX_JAMMED_UNITS;
        self.least_items_to_jam.is_some_and(|least| eager || gains(least))
    }

    fn analysis(&self, call: KernelCall) -> Rc<Analysis> {
        let input = |input| call.input(input);
        let key = self.probe.inputs.iter().filter_map(|&each| input(each)).collect();
        let mut analyses = self.analyses.borrow_mut();
        if analyses.len() >= MAX_ANALYSES {
            analyses.clear();
        }
        analyses.entry(key).or_insert_with(|| Rc::new(self.probe.run(self.prepared(), &input))).clone()
    }

    /// Finds or compiles code that suits a launch. Code that can be sliced also serves a launch that is not.
    pub fn tune(
        &self,
        backend: &dyn Backend,
        executable: &Executable,
        proved: Option<&Proved>,
        watch: Watch,
        sliced: bool,
        may_jam: bool,
    ) -> Result<Rc<TunedCode>> {
        let nothing_proved = Proved::default();
        let proved = proved.unwrap_or(&nothing_proved);
        let sliced = sliced || self.prepared().variant.sliced;
        let suits = |known: &&Rc<TunedCode>| {
            known.tuning.proved == *proved
                && known.watch == watch
                && known.tuning.sliced >= sliced
                && known.tuning.may_jam == may_jam
        };
        let mut all = self.tuned.borrow_mut();
        if let Some(found) = all.iter().find(suits) {
            return Ok(found.clone());
        }
        let tuning = Tuning { proved: proved.clone(), sliced, may_jam };
        let module = self.prepared().finish(&tuning, &mut verify_in_debug);
        let Compiled { code, watched, spill_bytes, warnings } = backend
            .compile(self.prepared(), module, &tuning, watch)
            .map_err(|fault| refusal(executable, &fault))?;
        executable.add_reports(&warnings);
        let compiled = Rc::new(TunedCode { tuning, watch, code, watched, spill_bytes });
        all.push(compiled.clone());
        Ok(compiled)
    }

    /// Finds or compiles the code that resumes the groups which `start` has suspended.
    pub fn resumption(
        &self,
        backend: &dyn Backend,
        executable: &Executable,
        start: &TunedCode,
    ) -> Result<Rc<TunedCode>> {
        let watch = Watch { mode: Mode::Resume, ..start.watch };
        self.tune(backend, executable, Some(&start.tuning.proved), watch, start.tuning.sliced, false)
    }
}
