//! Holds what one device's launches share, and hands their slices to its backend.

use super::arguments::BoundKernel;
use super::job::{Job, LaunchState, Suspension};
use super::printing::Printing;
use super::profile::KernelProfile;
use super::spill::SpillBuffer;
use super::thread::CompilerThread;
use super::variants::{KernelId, PreparedVariant, TunedCode, VariantCache};
use crate::backend::dispatch::{DeviceRange, Dispatch, Grid, Metering, Meters};
use crate::backend::interface::{Backend, DeviceInfo, Pending};
use crate::report::error::Result;
use crate::watchdog::pace::{DevicePace, ITEM_START, Period, WorkDone};
use crate::watchdog::state::StateBuffer;
use crate::watchdog::status::StatusBuffers;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use web_time::Instant;
use webcl_passes::watchdog::{Mode, Status};

/// Beyond this many kernels, the profiles start afresh.
const MAX_PROFILES: usize = 4096;
/// A watched launch of more slices than this goes out in rounds.
const MAX_DIRECT_SLICES: u64 = 32;
/// On a shared device, a launch goes out whole with up to so many slices.
const MAX_SHARED_SLICES: u64 = 1024;
/// A launch that may take more seconds than this is timed, so that later ones are flushed less often.
const WORTH_TIMING: f64 = 1e-4;
/// With these limits, a work-item is suspended after each iteration.
const SUSPENDING_METERS: Meters =
    Meters { chunk: 1, item_chunks: 0, dispatch_chunks: u32::MAX, contention: 0 };

type Profiles = FxHashMap<KernelId, Rc<RefCell<KernelProfile>>>;

/// This says at which point of its life a launch is prepared.
#[derive(Clone, Copy, PartialEq)]
pub enum Attempt {
    /// Only this one counts towards the kernel's profile.
    First,
    /// No group has run yet.
    Again,
    /// Some groups may have run, so the rest is a slice even if the whole launch now seems short.
    Continued,
}

pub struct Launcher {
    pub backend: Rc<dyn Backend>,
    /// An eager device proves guards and compiles in scalars even where that cannot pay.
    pub(super) eager: bool,
    /// A test sets this, so that every loop is watched and suspends at once.
    pub suspends_always: Cell<bool>,
    /// The host submits work of its own to the device, without waiting for ours. So a launch goes out whole, and is
    /// not suspended, unless it takes about a second.
    pub is_shared: Cell<bool>,
    pub pace: Rc<DevicePace>,
    pub(super) max_buffer_bytes: u64,
    /// Without a thread, all is compiled when a launch needs it.
    pub(super) thread: Option<Rc<dyn CompilerThread>>,
    /// Each of these compiles better code for a kernel whose launches make do with other code.
    pub(super) improvements: RefCell<Vec<Pending<()>>>,
    pub(super) variants: RefCell<VariantCache>,
    profiles: RefCell<Profiles>,
    status: StatusBuffers,
    pub state: StateBuffer,
    pub(super) spill: SpillBuffer,
    /// The last dispatch that could be suspended had this serial number.
    serial: Cell<u32>,
    pub printing: Rc<Printing>,
    /// The backend may have gathered so many seconds of work without starting it.
    unflushed: Cell<f64>,
    /// These launches have gone out since the last [`Launcher::timer`].
    untimed: RefCell<Vec<TimedLaunch>>,
    /// This describes the backend's last run, if that was a whole launch, tiny and unwatched.
    last_tiny: RefCell<Option<TinyLaunch>>,
}

struct TimedLaunch {
    profile: Rc<RefCell<KernelProfile>>,
    /// The first of the launches that are timed together went out at this moment.
    since: Instant,
    /// Only a launch that is neither watched nor gated is known to do its work.
    work: Option<WorkDone>,
}

struct TinyLaunch {
    argument_version: u64,
    binding_version: u64,
    grid: Grid,
    seconds: f64,
    variant: Rc<PreparedVariant>,
    /// The code is here if it serves whatever values the kernel is given.
    code: Option<Rc<TunedCode>>,
}

impl Launcher {
    pub fn new(
        backend: Rc<dyn Backend>,
        info: &DeviceInfo,
        eager: bool,
        thread: Option<Rc<dyn CompilerThread>>,
    ) -> Launcher {
        Launcher {
            backend,
            eager,
            suspends_always: Cell::default(),
            is_shared: Cell::default(),
            pace: Rc::new(DevicePace::new(info.kind, info.compute_units)),
            max_buffer_bytes: info.max_buffer_bytes,
            thread,
            improvements: RefCell::default(),
            variants: RefCell::default(),
            profiles: RefCell::default(),
            status: StatusBuffers::default(),
            state: StateBuffer::default(),
            spill: SpillBuffer::default(),
            serial: Cell::default(),
            printing: Rc::default(),
            unflushed: Cell::default(),
            untimed: RefCell::default(),
            last_tiny: RefCell::default(),
        }
    }

    pub(super) fn profile(&self, kernel: &BoundKernel) -> Rc<RefCell<KernelProfile>> {
        let mut profiles = self.profiles.borrow_mut();
        if profiles.len() >= MAX_PROFILES {
            profiles.clear();
        }
        profiles.entry(kernel.id()).or_default().clone()
    }

    /// Tells whether the job can go out whole now, with other commands behind it.
    pub fn is_direct(&self, job: &Job, is_gated: bool) -> bool {
        let groups = job.grid.group_count();
        let can_print = job.variant.print_bound.is_none_or(|bound| {
            job.plan.width >= groups
                && job.grid.slice(0, u64::MAX).group_count() == groups
                && self.printing.has_room(&job.kernel.executable, bound.reservation(job.grid.item_count()))
        });
        let is_shared = self.is_shared.get();
        let slices = groups.div_ceil(job.plan.width);
        let most_slices = if self.backend.is_synchronous() { 1 } else { MAX_DIRECT_SLICES };
        let fits = match job.code.watch.mode {
            Mode::Start if is_shared => slices <= MAX_SHARED_SLICES,
            Mode::Start => slices <= most_slices,
            _ if job.plan.is_short || !is_shared => job.plan.is_short,
            _ => {
                let units = job.work.most.units * job.grid.item_count();
                slices <= MAX_SHARED_SLICES && units <= job.profile.borrow().pace.patient_limit(&self.pace)
            }
        };
        let has_gate = job.code.watch.mode != Mode::Off;
        fits && can_print && (has_gate || !is_gated) && job.variant.prepared().sites.is_empty()
    }

    /// Sends all of a direct job. One that is watched or gated needs a `state`, which a later
    /// [`Launcher::collect`] fills in.
    pub fn run_whole(&self, job: &Job, state: Option<&Rc<LaunchState>>) -> Result<()> {
        let seconds = job.profile.borrow().pace.likely_seconds(job.plan.seconds);
        if self.unflushed.get() + seconds > self.pace.unwatched_seconds {
            self.flush()?;
        }
        self.unflushed.update(|earlier| earlier + seconds);
        if job.plan.seconds > WORTH_TIMING {
            let work = (job.code.watch.mode == Mode::Off).then(|| job.presumed_work(job.grid.group_count()));
            let mut untimed = self.untimed.borrow_mut();
            let since = untimed.first().map_or_else(Instant::now, |first| first.since);
            untimed.push(TimedLaunch { profile: job.profile.clone(), since, work });
        }
        job.is_whole.set(true);
        let mut done = 0;
        while done < job.grid.group_count() {
            let sent = self.run_slice(job, &job.code, state, done..done.saturating_add(job.plan.width), None);
            if let (Err(error), Some(state)) = (&sent, state.filter(|_| done > 0 && job.can_suspend())) {
                state.error.replace(Some(error.clone()));
                return Ok(());
            }
            done = sent?;
        }
        self.last_tiny.replace(job.is_tiny.then(|| TinyLaunch {
            argument_version: job.kernel.arguments.version,
            binding_version: job.kernel.arguments.binding_version,
            grid: job.grid,
            seconds,
            variant: job.variant.clone(),
            code: job.variant.is_tiny_for_any_values(&job.grid, self.eager).then(|| job.code.clone()),
        }));
        Ok(())
    }

    /// Runs a tiny launch that is like the last one, but perhaps for its values, without preparing it again.
    /// Gives its variant if it did.
    pub fn repeat(&self, kernel: &BoundKernel, grid: &Grid) -> Result<Option<Rc<PreparedVariant>>> {
        let Some(mut last) = self.last_tiny.take() else { return Ok(None) };
        let unflushed = self.unflushed.get() + last.seconds;
        if last.binding_version != kernel.arguments.binding_version
            || last.grid != (Grid { can_regroup: false, ..*grid })
            || unflushed > self.pace.unwatched_seconds
        {
            return Ok(None);
        }
        if last.argument_version != kernel.arguments.version || !self.backend.repeat() {
            let Some(code) = &last.code else { return Ok(None) };
            let args = kernel.arguments_on(&self.backend)?;
            let dispatch = Dispatch {
                call: kernel.call(&args, grid),
                slice: grid.slice(0, u64::MAX),
                prepared: last.variant.prepared(),
                metering: None,
                suspended: None,
                findings: None,
                printf: None,
                spill: None,
            };
            self.backend.run(&*code.code, &dispatch)?;
            last.argument_version = kernel.arguments.version;
        }
        self.unflushed.set(unflushed);
        let variant = last.variant.clone();
        self.last_tiny.replace(Some(last));
        Ok(Some(variant))
    }

    /// Runs one dispatch of as many of these groups as it can hold, and tells how many are then done. `code`
    /// is the job's own, or that which resumes it.
    pub fn run_slice(
        &self,
        job: &Job,
        code: &TunedCode,
        state: Option<&Rc<LaunchState>>,
        groups: Range<u64>,
        findings: Option<&DeviceRange>,
    ) -> Result<u64> {
        let slice = job.grid.slice(groups.start, groups.end - groups.start);
        let done = groups.start + slice.group_count();
        assert!(
            code.tuning.sliced || slice.group_count() == job.grid.group_count(),
            "only sliced code runs a slice"
        );
        self.last_tiny.take();
        let has_gate = code.watch.mode != Mode::Off;
        let suspended =
            has_gate.then(|| self.state.reserve(&*self.backend, job.state_bytes())).transpose()?;
        let metering =
            state.filter(|_| job.can_suspend()).map(|state| self.meter(job, code, state, groups.start..done));
        let metering = metering.transpose()?;
        let printf = job.variant.print_bound.map(|bound| {
            let bytes = bound.reservation(slice.group_count() as f64 * f64::from(job.grid.items_per_group()));
            self.printing.reserve(&*self.backend, &job.kernel.executable, bytes)
        });
        let printf = printf.transpose()?;
        let dispatch = Dispatch {
            call: job.call(),
            slice,
            prepared: job.variant.prepared(),
            metering: metering.as_ref(),
            suspended: suspended.as_ref(),
            findings,
            printf: printf.as_ref(),
            spill: job.spill.as_ref(),
        };
        self.backend.run(&*code.code, &dispatch)?;
        if let Some(state) = state {
            state.progress.set(done as f64 / job.grid.group_count() as f64);
        }
        Ok(done)
    }

    /// Sets the limits of a dispatch of these groups, and arranges for its status to reach the launch's state
    /// and the kernel's profile.
    fn meter(
        &self,
        job: &Job,
        code: &TunedCode,
        state: &Rc<LaunchState>,
        groups: Range<u64>,
    ) -> Result<Metering> {
        let items = (groups.end - groups.start) as f64 * f64::from(job.grid.items_per_group());
        let meters = if code.watch.every_loop {
            SUSPENDING_METERS
        } else if code.watch.mode == Mode::Start && self.is_shared.get() && job.is_whole.get() {
            job.plan.patient_meters(&self.pace, &job.profile.borrow().pace, items, job.grid.item_count())
        } else {
            job.plan.meters(&self.pace, &job.profile.borrow().pace, items)
        };
        let device = self.pace.clone();
        let profile = job.profile.clone();
        let state = state.clone();
        // What is charged for waiting on an atomic says nothing of the device's speed.
        let is_comparable = job.work.most.crowded == 0.0;
        let on_status = move |status: Status, since| {
            let drawn = f64::from(status.chunks) * f64::from(meters.chunk);
            let units = drawn + ITEM_START * items;
            let work = WorkDone {
                units,
                comparable_units: if is_comparable { units } else { 0.0 },
                item_units: drawn / items,
            };
            profile.borrow_mut().pace.note_work(&device, Period::since(since), work);
            if status.suspended.is_some() {
                state.suspension.replace(Some(Suspension { groups, status, meters }));
            }
        };
        let (status, status_at) = self.status.reserve(&*self.backend, Box::new(on_status))?;
        self.serial.update(|serial| serial.wrapping_add(1).max(1));
        Ok(Metering {
            status,
            status_at,
            serial: self.serial.get(),
            meters,
            resumes: code.watch.mode == Mode::Resume,
        })
    }

    pub fn flush(&self) -> Result<()> {
        self.unflushed.set(0.0);
        self.backend.flush()
    }

    /// Gives what to call once the launches so far have ended, so that their kernels' speeds become known.
    pub fn timer(&self) -> impl FnOnce() + use<> {
        let launches = self.untimed.take();
        let device = self.pace.clone();
        move || {
            let Some(period) = launches.first().map(|first| Period::since(first.since)) else { return };
            for TimedLaunch { profile, work, .. } in launches {
                let pace = &mut profile.borrow_mut().pace;
                pace.note_launch(period);
                if let Some(work) = work {
                    pace.note_work(&device, period, work);
                }
            }
        }
    }

    /// Starts to bring back what the launches so far have to tell: their outcomes, and what they printed. The
    /// caller goes on to read or wait, which flushes.
    pub fn collect(&self) -> Pending<()> {
        self.unflushed.set(0.0);
        let mut parts = self.status.collect(&*self.backend);
        parts.extend(self.printing.collect(&self.backend));
        Box::pin(async move {
            let mut outcome = Ok(());
            for part in parts {
                outcome = outcome.and(part.await);
            }
            outcome
        })
    }
}
