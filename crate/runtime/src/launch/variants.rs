//! A kernel prepared for one variant, what launches have proved about it, and the code made of it. Nothing is
//! compiled here: a lookup that fails says what to compile.

use super::arguments::BoundKernel;
use super::printing::PrintBound;
use crate::backend::dispatch::{Grid, KernelCall};
use crate::backend::generator::Generator;
use crate::backend::interface::Candidate;
use crate::watchdog::plan::Work;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use webcl_ir::codec::{Codec, Message};
use webcl_ir::{Input, Storage};
use webcl_passes::probe::{Analysis, Probe, Proved};
use webcl_passes::watchdog::{Mode, Watch, Watched};
use webcl_passes::{Passed, Prepared, Tuning, Variant, usage};

const MAX_VARIANTS: usize = 256;
const MAX_ANALYSES: usize = 1024;
/// A variant is compiled for at most this many proofs. A launch that suits none of them keeps all its guards.
const MAX_PROOFS: usize = 3;
/// Guards cost too little to be worth a proof, in a launch of fewer units than this.
pub const TINY_LAUNCH: f64 = 2e6;
/// Jamming saves little of the time of a work-item that does more units than this.
const MAX_JAMMED_UNITS: f64 = 8192.0;

/// Something that a launch needs, and that has yet to be made.
pub enum Need {
    Variant(Variant),
    /// The analysis is for these values of the probe's inputs.
    Analysis(Rc<PreparedVariant>, Vec<(Input, u32)>),
    Code(Rc<PreparedVariant>, Tuning, Watch),
}

/// The variants that were used most recently, by executable, kernel and variant, each with the time of that use.
#[derive(Default)]
pub struct VariantCache {
    all: FxHashMap<(u64, usize, Variant), (Rc<PreparedVariant>, u64)>,
    uses: u64,
}

impl VariantCache {
    pub fn get(&mut self, kernel: &BoundKernel, variant: Variant) -> Result<Rc<PreparedVariant>, Need> {
        let key = (kernel.executable.id(), kernel.index, variant);
        let Some((prepared, used)) = self.all.get_mut(&key) else { return Err(Need::Variant(key.2)) };
        self.uses += 1;
        *used = self.uses;
        Ok(prepared.clone())
    }

    /// One that has been made meanwhile stays, with its code.
    pub fn insert(&mut self, kernel: &BoundKernel, variant: Variant, prepared: PreparedVariant) {
        let Err(Need::Variant(variant)) = self.get(kernel, variant) else { return };
        if self.all.len() >= MAX_VARIANTS {
            let oldest = self.all.values().map(|&(_, used)| used).min();
            self.all.retain(|_, &mut (_, used)| Some(used) != oldest);
        }
        self.uses += 1;
        self.all.insert((kernel.executable.id(), kernel.index, variant), (Rc::new(prepared), self.uses));
    }
}

fn is_tiny(units: f64, grid: &Grid, eager: bool) -> bool {
    !eager && units * grid.item_count() < TINY_LAUNCH
}

pub struct PreparedVariant {
    pub candidate: Rc<Candidate>,
    /// This tells, for each argument, whether the code stores through it, whatever its `const` says.
    pub writes: Vec<bool>,
    pub print_bound: Option<PrintBound>,
    least_items_to_jam: Option<u32>,
    pub probe: Rc<Probe>,
    /// This analysis holds for every launch.
    general: Rc<Analysis>,
    known: Known,
}
webcl_ir::codec!(struct PreparedVariant { candidate, writes, print_bound, least_items_to_jam, probe, general, known });

/// What launches have added to a variant.
#[derive(Default)]
struct Known {
    /// The keys are the values of the probe's inputs.
    analyses: RefCell<FxHashMap<SmallVec<[u32; 16]>, Rc<Analysis>>>,
    /// Each proof but the first is within the one before it.
    proofs: RefCell<Vec<Rc<Proved>>>,
    tuned: RefCell<Vec<Rc<TunedCode>>>,
}

/// Only a new variant goes from one thread to another.
impl Codec for Known {
    fn put(&self, _: &mut Message) {}

    unsafe fn take(_: &mut Message) -> Known {
        Known::default()
    }
}

/// The backend's code for one tuning of a variant.
pub struct TunedCode {
    pub tuning: Tuning,
    pub watch: Watch,
    pub code: Rc<dyn Any>,
    pub watched: Watched,
    pub spill_bytes: u32,
}

impl TunedCode {
    /// Gives what the code is compiled for that resumes the groups which this code has suspended.
    pub fn resumption(&self) -> (Tuning, Watch) {
        (self.tuning.clone(), Watch { mode: Mode::Resume, ..self.watch })
    }
}

impl PreparedVariant {
    pub fn new(generator: Generator, prepared: Prepared) -> PreparedVariant {
        let mut writes = vec![false; prepared.variant.args.len()];
        prepared.entry().body.walk(&mut |inst| {
            if let Some(object) = usage::changed_object(inst)
                && let Storage::Buffer { arg, .. } = prepared.module.objects[object].storage
            {
                writes[arg as usize] = true;
            }
        });
        let probe = Probe::of(&prepared);
        PreparedVariant {
            writes,
            print_bound: PrintBound::of(&prepared),
            least_items_to_jam: generator.least_items_to_jam(&prepared),
            general: Rc::new(probe.run(&prepared, &|_| None)),
            probe: Rc::new(probe),
            known: Known::default(),
            candidate: Rc::new(Candidate { binding_count: generator.binding_count(&prepared), prepared }),
        }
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

    /// Gives what is known of a work-item's work in any launch.
    pub fn general_work(&self) -> Work {
        self.work(&self.general)
    }

    fn work(&self, &Analysis { most, likely, .. }: &Analysis) -> Work {
        let has_loops = self.probe.has_loops && self.prepared().safety.watchdog;
        Work { most, likely, has_loops, is_regular: self.probe.is_regular }
    }

    /// Gives a work-item's work in this launch, and guards that it does not need. An `eager` device looks for
    /// those in every launch.
    pub fn analyse(
        self: &Rc<Self>,
        call: KernelCall,
        eager: bool,
    ) -> Result<(Work, Option<Rc<Proved>>), Need> {
        let is_tiny = |units| is_tiny(units, call.grid, eager);
        let analysis =
            if is_tiny(self.general.most.units) { self.general.clone() } else { self.analysis(call)? };
        let work = self.work(&analysis);

        let mut proofs = self.known.proofs.borrow_mut();
        let usable = proofs.iter().find(|proved| proved.is_within(&analysis.proved)).cloned();
        if usable.is_some() || is_tiny(work.likely) || proofs.len() >= MAX_PROOFS {
            return Ok((work, usable));
        }
        let proved =
            proofs.last().map_or_else(|| analysis.proved.clone(), |last| last.shared_with(&analysis.proved));
        proofs.push(Rc::new(proved));
        Ok((work, proofs.last().cloned()))
    }

    /// Tells whether an unwatched launch should be jammed. On an `eager` device, any should that can.
    pub fn gains_from_jamming(&self, grid: &Grid, work: &Work, eager: bool) -> bool {
        let gains = |least: u32| grid.item_count() >= least.into() && work.likely <= MAX_JAMMED_UNITS;
        self.least_items_to_jam.is_some_and(|least| eager || gains(least))
    }

    fn analysis(self: &Rc<Self>, call: KernelCall) -> Result<Rc<Analysis>, Need> {
        let values = || self.probe.inputs.iter().filter_map(|&input| Some((input, call.input(input)?)));
        let key: SmallVec<_> = values().map(|(_, value)| value).collect();
        let found = self.known.analyses.borrow().get(&key).cloned();
        found.ok_or_else(|| Need::Analysis(self.clone(), values().collect()))
    }

    pub fn add_analysis(&self, values: &[(Input, u32)], analysis: Analysis) {
        let mut analyses = self.known.analyses.borrow_mut();
        if analyses.len() >= MAX_ANALYSES {
            analyses.clear();
        }
        analyses.insert(values.iter().map(|&(_, value)| value).collect(), Rc::new(analysis));
    }

    /// Finds code that suits a launch. Code that can be sliced also serves a launch that is not.
    pub fn code(
        self: &Rc<Self>,
        proved: Option<&Proved>,
        watch: Watch,
        sliced: bool,
        may_jam: bool,
    ) -> Result<Rc<TunedCode>, Need> {
        let nothing_proved = Proved::default();
        let proved = proved.unwrap_or(&nothing_proved);
        let sliced = sliced || self.prepared().variant.sliced;
        let suits = |known: &&Rc<TunedCode>| {
            known.tuning.proved == *proved
                && known.watch == watch
                && known.tuning.sliced >= sliced
                && known.tuning.may_jam == may_jam
        };
        let found = self.known.tuned.borrow().iter().find(suits).cloned();
        found.ok_or_else(|| {
            Need::Code(self.clone(), Tuning { proved: proved.clone(), sliced, may_jam }, watch)
        })
    }

    pub fn add_code(&self, code: TunedCode) {
        self.known.tuned.borrow_mut().push(Rc::new(code));
    }
}
