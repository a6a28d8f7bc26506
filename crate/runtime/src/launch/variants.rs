//! A kernel prepared for one variant, what launches have proved about it, and the code made of it. Nothing is
//! compiled here: a lookup that fails says what to compile.

use super::printing::PrintBound;
use crate::backend::dispatch::{Grid, KernelCall};
use crate::backend::generator::Generator;
use crate::backend::interface::Candidate;
use crate::report::sequence::next_sequence;
use crate::watchdog::plan::Work;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::any::Any;
use std::cell::{Cell, RefCell};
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
const TINY_LAUNCH: f64 = 2e6;
/// An analysis takes the host about so many seconds.
pub const ANALYSIS_SECONDS: f64 = 4e-4;
/// Even a modest GPU does so many units in about that time.
const BRIEF_LAUNCH: f64 = 2e8;
/// After launches with so many different inputs, later ones are judged brief by the speed of this very GPU.
const SWEEP: usize = 8;
/// Compiling a kernel takes at least about so many seconds, most of them in the driver.
const LEAST_COMPILE_SECONDS: f64 = 0.01;
/// Each of its instructions adds so many.
const INSTRUCTION_SECONDS: f64 = 3e-5;
/// Jamming saves little of the time of a work-item that does more units than this.
const MAX_JAMMED_UNITS: f64 = 8192.0;

/// This has an executable's id and a kernel's index.
pub type KernelId = (u64, usize);

/// Something that a launch needs, and that has yet to be made.
pub enum Need {
    Variant(Variant),
    /// The analysis is for these values of the probe's inputs.
    Analysis(Rc<PreparedVariant>, Vec<(Input, u32)>),
    Code(Rc<PreparedVariant>, Tuning, Watch),
}

/// The variants that were used most recently.
#[derive(Default)]
pub struct VariantCache {
    all: FxHashMap<(KernelId, Variant), Rc<PreparedVariant>>,
}

impl VariantCache {
    pub fn get(&self, kernel: KernelId, variant: Variant) -> Result<Rc<PreparedVariant>, Need> {
        let key = (kernel, variant);
        let Some(prepared) = self.all.get(&key) else { return Err(Need::Variant(key.1)) };
        prepared.note_use();
        Ok(prepared.clone())
    }

    /// One that has been made meanwhile stays, with its code.
    pub fn insert(&mut self, kernel: KernelId, variant: Variant, prepared: PreparedVariant) {
        let Err(Need::Variant(variant)) = self.get(kernel, variant) else { return };
        if self.all.len() >= MAX_VARIANTS {
            let oldest = self.all.values().map(|variant| variant.known.last_use.get()).min();
            self.all.retain(|_, variant| Some(variant.known.last_use.get()) != oldest);
        }
        prepared.note_use();
        self.all.insert((kernel, variant), Rc::new(prepared));
    }
}

pub fn is_tiny(units: f64, grid: &Grid, eager: bool) -> bool {
    !eager && units * grid.item_count() < TINY_LAUNCH
}

pub struct PreparedVariant {
    pub candidate: Rc<Candidate>,
    /// This tells, for each argument, whether the code stores through it, whatever its `const` says.
    pub writes: Vec<bool>,
    pub print_bound: Option<PrintBound>,
    least_items_to_jam: Option<u32>,
    pub compile_seconds: f64,
    pub probe: Rc<Probe>,
    /// This analysis holds for every launch.
    pub general: Rc<Analysis>,
    known: Known,
}
webcl_ir::codec!(struct PreparedVariant { candidate, writes, print_bound, least_items_to_jam, compile_seconds, probe, general, known });

type InputKey = SmallVec<[u32; 16]>;

/// What launches have added to a variant.
#[derive(Default)]
struct Known {
    /// The keys are the values of the probe's inputs. Those that one brief launch has had may lack an analysis.
    analyses: RefCell<FxHashMap<InputKey, Option<Rc<Analysis>>>>,
    /// Each proof but the first is within the one before it.
    proofs: RefCell<Vec<Rc<Proved>>>,
    tuned: RefCell<Vec<Rc<TunedCode>>>,
    /// The variant was last used at this sequence number.
    last_use: Cell<u64>,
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
        let size: usize = prepared.module.functions.values().map(|function| function.body.size()).sum();
        PreparedVariant {
            compile_seconds: LEAST_COMPILE_SECONDS + INSTRUCTION_SECONDS * size as f64,
            writes,
            print_bound: PrintBound::of(&prepared),
            least_items_to_jam: generator.least_items_to_jam(&prepared),
            general: Rc::new(probe.run(&prepared, &|_| None)),
            probe: Rc::new(probe),
            known: Known::default(),
            candidate: Rc::new(Candidate { binding_count: generator.binding_count(&prepared), prepared }),
        }
    }

    pub fn note_use(&self) {
        self.known.last_use.set(next_sequence());
    }

    pub fn prepared(&self) -> &Prepared {
        &self.candidate.prepared
    }

    /// Tells whether a launch on this grid is tiny whatever its arguments, and none of them is compiled in.
    pub fn is_tiny_for_any_values(&self, grid: &Grid, eager: bool) -> bool {
        is_tiny(self.general.most.units, grid, eager)
            && !self.prepared().variant.args.iter().any(|passed| matches!(passed, Passed::Known(_)))
    }

    pub fn work(&self, &Analysis { most, likely, .. }: &Analysis) -> Work {
        let has_loops = self.probe.has_loops && self.prepared().safety.watchdog;
        Work { most, likely, has_loops, is_regular: self.probe.is_regular }
    }

    /// Gives the analysis of a launch, or none if that would not pay. A tiny launch gets none. Given the likely
    /// `gpu_speed`, nor does a brief one whose inputs are new. On an `eager` device every launch gets one.
    pub fn worthwhile_analysis(
        self: &Rc<Self>,
        call: KernelCall,
        eager: bool,
        gpu_speed: Option<f64>,
    ) -> Result<Option<Rc<Analysis>>, Need> {
        let units = self.general.most.units;
        if is_tiny(units, call.grid, eager) {
            return Ok(None);
        }
        let analyses = self.known.analyses.borrow();
        let is_brief = |speed: f64| {
            let sweep_units = if analyses.len() < SWEEP { 0.0 } else { speed * ANALYSIS_SECONDS };
            units * call.grid.item_count() < BRIEF_LAUNCH.max(sweep_units)
        };
        match analyses.get(&self.key(call)).cloned() {
            None if !eager && gpu_speed.is_some_and(is_brief) => Ok(None),
            found => found.flatten().map(Some).ok_or_else(|| self.analysis_need(call)),
        }
    }

    pub fn analysis(self: &Rc<Self>, call: KernelCall) -> Result<Rc<Analysis>, Need> {
        let found = self.known.analyses.borrow().get(&self.key(call)).cloned();
        found.flatten().ok_or_else(|| self.analysis_need(call))
    }

    fn inputs(&self, call: KernelCall) -> impl Iterator<Item = (Input, u32)> {
        self.probe.inputs.iter().filter_map(move |&input| Some((input, call.input(input)?)))
    }

    fn key(&self, call: KernelCall) -> InputKey {
        self.inputs(call).map(|(_, value)| value).collect()
    }

    fn analysis_need(self: &Rc<Self>, call: KernelCall) -> Need {
        Need::Analysis(self.clone(), self.inputs(call).collect())
    }

    /// Records that a launch has gone without an analysis, so that one with the same inputs gets it.
    pub fn note_unanalysed(&self, call: KernelCall, eager: bool) {
        if !is_tiny(self.general.most.units, call.grid, eager) && !self.has_seen(call) {
            self.remember(self.key(call), None);
        }
    }

    pub fn has_seen(&self, call: KernelCall) -> bool {
        self.known.analyses.borrow().contains_key(&self.key(call))
    }

    pub fn add_analysis(&self, values: &[(Input, u32)], analysis: Analysis) {
        self.remember(values.iter().map(|&(_, value)| value).collect(), Some(Rc::new(analysis)));
    }

    fn remember(&self, key: InputKey, analysis: Option<Rc<Analysis>>) {
        let mut analyses = self.known.analyses.borrow_mut();
        if analyses.len() >= MAX_ANALYSES {
            analyses.clear();
        }
        analyses.insert(key, analysis);
    }

    /// Gives guards that a launch with this analysis does not need, and that code is or should be compiled without.
    pub fn proof(&self, analysis: &Analysis, grid: &Grid, eager: bool) -> Option<Rc<Proved>> {
        let mut proofs = self.known.proofs.borrow_mut();
        let usable = proofs.iter().find(|proved| proved.is_within(&analysis.proved)).cloned();
        if usable.is_some() || is_tiny(analysis.likely, grid, eager) || proofs.len() >= MAX_PROOFS {
            return usable;
        }
        let proved =
            proofs.last().map_or_else(|| analysis.proved.clone(), |last| last.shared_with(&analysis.proved));
        // An empty proof would suit every launch, and keep later ones from a better.
        let proved = Some(Rc::new(proved)).filter(|proved| !proved.is_empty());
        proofs.extend(proved.clone());
        proved
    }

    /// Tells whether an unwatched launch should be jammed. On an `eager` device, any should that can.
    pub fn gains_from_jamming(&self, grid: &Grid, work: &Work, eager: bool) -> bool {
        let gains = |least: u32| grid.item_count() >= least.into() && work.likely <= MAX_JAMMED_UNITS;
        self.least_items_to_jam.is_some_and(|least| eager || gains(least))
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

    pub fn has_proved_code(&self) -> bool {
        self.known.tuned.borrow().iter().any(|known| !known.tuning.proved.is_empty())
    }

    /// Finds the newest code that can run a launch, though it may have guards, slicing or watching that it does not need.
    pub fn adequate_code(&self, proved: &Proved, watch: Watch, sliced: bool) -> Option<Rc<TunedCode>> {
        let is_adequate = |known: &&Rc<TunedCode>| {
            let modes = (watch.mode, known.watch.mode);
            known.tuning.proved.is_within(proved)
                && matches!(
                    modes,
                    (Mode::Off, Mode::Off) | (Mode::Off | Mode::Gated, Mode::Gated) | (_, Mode::Start)
                )
                && known.watch.every_loop == watch.every_loop
                && known.tuning.sliced >= sliced
        };
        self.known.tuned.borrow().iter().rfind(is_adequate).cloned()
    }

    pub fn add_code(&self, code: TunedCode) {
        self.known.tuned.borrow_mut().push(Rc::new(code));
    }
}
