//! Prepares launches for one device, and hands their slices to its backend.

use super::arguments::BoundKernel;
use super::job::{Job, LaunchState, Suspension};
use super::printing::Printing;
use super::profile::{self, KernelProfile};
use super::spill::{self, SpillBuffer};
use super::variants::{PreparedVariant, TINY_LAUNCH, TunedCode, VariantCache};
use crate::backend::dispatch::{DeviceRange, Dispatch, Grid, KernelCall, Metering, Meters};
use crate::backend::interface::{Backend, DeviceInfo, Pending};
use crate::report::error::{Result, fail};
use crate::watchdog::pace::{DevicePace, ITEM_START, WorkDone};
use crate::watchdog::plan::DispatchPlan;
use crate::watchdog::state::{Room, StateBuffer};
use crate::watchdog::status::StatusBuffers;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use web_time::Instant;
use webcl_passes::watchdog::{Mode, Status, Watch};
use webcl_passes::{MAX_GROUPS, Passed, Prepared, Variant};

/// A launch's buffers may add up to this, if its pointers become integers.
const MAX_ADDRESSED_BYTES: u64 = 0xe000_0000;
/// Beyond this many kernels, the profiles start afresh.
const MAX_PROFILES: usize = 4096;
/// A watched launch of more slices than this goes out in rounds.
const MAX_DIRECT_SLICES: u64 = 32;
/// A launch on shared memory goes out whole with up to so many slices, since the host does not wait for it.
const MAX_SHARED_SLICES: u64 = 4096;
/// A launch that may take more seconds than this is timed, so that later ones are flushed less often.
const WORTH_TIMING: f64 = 1e-4;
/// With these limits, a work-item is suspended after each iteration.
const SUSPENDING_METERS: Meters =
    Meters { chunk: 1, item_chunks: 0, dispatch_chunks: u32::MAX, contention: 0 };

/// The keys are an executable's id and a kernel's index.
type Profiles = FxHashMap<(u64, usize), Rc<RefCell<KernelProfile>>>;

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
    eager: bool,
    /// A test sets this, so that every loop is watched and suspends at once.
    pub suspends_always: Cell<bool>,
    pub pace: Rc<DevicePace>,
    max_buffer_bytes: u64,
    variants: RefCell<VariantCache>,
    profiles: RefCell<Profiles>,
    status: StatusBuffers,
    pub state: StateBuffer,
    spill: SpillBuffer,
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
    sent: Instant,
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
    pub fn new(backend: Rc<dyn Backend>, info: &DeviceInfo, eager: bool) -> Launcher {
        Launcher {
            backend,
            eager,
            suspends_always: Cell::default(),
            pace: Rc::new(DevicePace::new(info.kind, info.compute_units)),
            max_buffer_bytes: info.max_buffer_bytes,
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

    /// Compiles what the launch needs. With `is_gated`, an earlier launch may turn out to be suspended.
    pub fn prepare(
        &self,
        kernel: &BoundKernel,
        grid: &Grid,
        attempt: Attempt,
        is_gated: bool,
    ) -> Result<Job> {
        let is_new = attempt == Attempt::First;
        let profile = self.profile(kernel);
        let scalars = profile::scalars(kernel);
        if is_new {
            profile.borrow_mut().note_launch(&scalars, self.eager);
        }
        let args = kernel.arguments_on(&self.backend)?;
        let call = kernel.call(&args, grid);
        let variant = self.choose_variant(kernel, call, &profile.borrow().known, &scalars)?;
        check_addresses(kernel, variant.prepared())?;

        let (work, proved) = variant.analyse(call, self.eager);
        let pace = profile.borrow().pace;
        let mut plan = DispatchPlan::new(&self.pace, &pace, grid, work);
        if !variant.prepared().safety.watchdog {
            plan = DispatchPlan::UNLIMITED;
        }
        let units = work.likely * grid.item_count();
        if is_new {
            profile.borrow_mut().note_time(units / pace.likely_speed(&self.pace));
        }

        let every_loop = self.suspends_always.get() && work.has_loops;
        let mode = if plan.is_watched || every_loop {
            Mode::Start
        } else if is_gated && self.backend.can_gate(&variant.candidate) {
            Mode::Gated
        } else {
            Mode::Off
        };
        let most_printing =
            variant.print_bound.map_or(u64::MAX, |bound| bound.most_groups(grid.items_per_group()));
        let sliced = mode == Mode::Start
            || attempt == Attempt::Continued
            || plan.width.min(most_printing) < grid.group_count();
        let watch = Watch { mode, every_loop };
        let may_jam = mode != Mode::Start && variant.gains_from_jamming(grid, &work, self.eager);
        let compile = |sliced| {
            variant.tune(&*self.backend, &kernel.executable, proved.as_deref(), watch, sliced, may_jam)
        };
        let mut code = compile(sliced)?;
        let most_spilling = spill::most_groups(code.spill_bytes);
        if most_spilling < grid.group_count() {
            code = compile(true)?;
        }
        if mode == Mode::Start {
            let room = Room::new(kernel.arguments.total_bytes(), self.max_buffer_bytes);
            plan.fit(&self.pace, &pace, grid, &code.watched, room);
            // The race check follows one group at a time.
            if self.backend.is_synchronous() && !variant.prepared().sites.is_empty() {
                plan.width = 1;
            }
        }
        plan.width = plan.width.min(most_printing).min(most_spilling);
        let spill =
            self.spill.reserve(&*self.backend, code.spill_bytes, plan.width.min(grid.group_count()))?;
        let is_tiny = units < TINY_LAUNCH
            && mode == Mode::Off
            && !sliced
            && spill.is_none()
            && !variant.prepared().variant.sliced
            && variant.print_bound.is_none();
        Ok(Job {
            kernel: kernel.clone(),
            args,
            grid: *grid,
            variant,
            code,
            work,
            plan,
            spill,
            profile,
            is_tiny,
        })
    }

    fn profile(&self, kernel: &BoundKernel) -> Rc<RefCell<KernelProfile>> {
        let mut profiles = self.profiles.borrow_mut();
        if profiles.len() >= MAX_PROFILES {
            profiles.clear();
        }
        profiles.entry((kernel.executable.id(), kernel.index)).or_default().clone()
    }

    /// The `known` scalars are compiled in, if the launch's `scalars` all agree with them.
    fn choose_variant(
        &self,
        kernel: &BoundKernel,
        call: KernelCall,
        known: &[Option<u32>],
        scalars: &[Option<u32>],
    ) -> Result<Rc<PreparedVariant>> {
        let Grid { local, groups, offset, .. } = *call.grid;
        let uneven = call.grid.is_uneven();
        let sliced = uneven || offset != [0; 3] || groups.iter().any(|&groups| groups > MAX_GROUPS);
        let agrees = known.iter().zip(scalars).all(|(known, now)| known.is_none() || known == now);
        let mut chosen = None;
        self.backend.assign_bindings(call, &mut |mut args| {
            for (passed, known) in args.iter_mut().zip(known).filter(|_| agrees) {
                *passed = known.map_or(*passed, Passed::Known);
            }
            let variant = Variant { local_size: local, args, sliced, uneven };
            let variant = self.variants.borrow_mut().get(&*self.backend, kernel, variant)?;
            Ok(chosen.insert(variant).candidate.clone())
        })?;
        Ok(chosen.expect("a backend tries at least one variant"))
    }

    /// Tells whether the job can go out whole now, with other commands behind it.
    pub fn is_direct(&self, job: &Job, is_gated: bool) -> bool {
        let groups = job.grid.group_count();
        let can_print = job.variant.print_bound.is_none_or(|bound| {
            job.plan.width >= groups
                && job.grid.slice(0, u64::MAX).group_count() == groups
                && self.printing.has_room(&job.kernel.executable, bound.reservation(job.grid.item_count()))
        });
        let slices = groups.div_ceil(job.plan.width);
        let most_slices = if self.backend.is_synchronous() { 1 } else { MAX_DIRECT_SLICES };
        let fits = match job.code.watch.mode {
            _ if job.kernel.arguments.has_shared_memory() => slices <= MAX_SHARED_SLICES,
            Mode::Start => slices <= most_slices,
            _ => job.plan.is_short,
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
            self.untimed.borrow_mut().push(TimedLaunch {
                profile: job.profile.clone(),
                sent: Instant::now(),
                work,
            });
        }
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
            || last.grid != *grid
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
            code.is_sliced() || slice.group_count() == job.grid.group_count(),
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
        } else if code.watch.mode == Mode::Start && job.kernel.arguments.has_shared_memory() {
            job.plan.patient_meters(&self.pace, &job.profile.borrow().pace, items)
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
            profile.borrow_mut().pace.note_work(&device, since, work);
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
            let Some(since) = launches.first().map(|first| first.sent) else { return };
            for TimedLaunch { profile, work, .. } in launches {
                let pace = &mut profile.borrow_mut().pace;
                pace.note_launch(since);
                if let Some(work) = work {
                    pace.note_work(&device, since, work);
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

fn check_addresses(kernel: &BoundKernel, prepared: &Prepared) -> Result<()> {
    let total = kernel.arguments.total_bytes();
    if prepared.uses_addresses && total > MAX_ADDRESSED_BYTES {
        let name = &kernel.signature().name;
        fail!(
            OutOfResources,
            "`{name}` turns pointers into integers, so its buffers can total {MAX_ADDRESSED_BYTES} bytes, not {total}"
        );
    }
    Ok(())
}
