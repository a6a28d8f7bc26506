//! Prepares launches for one device, and hands their slices to its backend.

use super::arguments::{BoundKernel, DeviceArguments};
use super::job::{Job, LaunchState};
use super::printing::Printing;
use super::profile::{self, KernelProfile};
use super::variants::{PreparedVariant, Specialisation, TINY_LAUNCH, VariantCache};
use crate::backend::dispatch::{DeviceRange, Dispatch, Grid, KernelCall};
use crate::backend::interface::{Backend, Pending};
use crate::report::error::{Result, fail};
use crate::report::sequence::next_sequence;
use crate::watchdog::budget::{AT_ONCE, DispatchPlan, Speeds};
use crate::watchdog::status::StatusBuffers;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use webcl_passes::watchdog::Watch;
use webcl_passes::{MAX_GROUPS, Passed, Prepared, Variant};

/// A launch's buffers may add up to this, if its pointers become integers.
const MAX_ADDRESSED_BYTES: u64 = 0xe000_0000;
/// Until the speeds are measured, the device counts as this fast when deciding what is worth compiling.
const FAST_DEVICE: f64 = 1e13;
/// Beyond this many kernels, the profiles start afresh.
const MAX_PROFILES: usize = 4096;

/// The keys are an executable's id and a kernel's index.
type Profiles = FxHashMap<(u64, usize), Rc<RefCell<KernelProfile>>>;

pub struct Launcher {
    pub backend: Rc<dyn Backend>,
    /// An eager device proves guards and compiles in scalars even where that cannot pay.
    eager: bool,
    /// The first launch that may be long measures these.
    pub speeds: Cell<Option<Speeds>>,
    variants: RefCell<VariantCache>,
    profiles: RefCell<Profiles>,
    status: StatusBuffers,
    pub printing: Rc<Printing>,
    /// The backend may have gathered so many seconds of work without starting it.
    unflushed: Cell<f64>,
    /// This describes the backend's last run, if that was a whole launch, tiny and unwatched.
    pub last_tiny: RefCell<Option<TinyLaunch>>,
}

pub struct TinyLaunch {
    argument_version: u64,
    binding_version: u64,
    grid: Grid,
    seconds: f64,
    variant: Rc<PreparedVariant>,
    /// The code is here if it serves whatever values the kernel is given.
    code: Option<Rc<Specialisation>>,
}

impl Launcher {
    pub fn new(backend: Rc<dyn Backend>, eager: bool) -> Launcher {
        Launcher {
            backend,
            eager,
            speeds: Cell::default(),
            variants: RefCell::default(),
            profiles: RefCell::default(),
            status: StatusBuffers::default(),
            printing: Rc::default(),
            unflushed: Cell::default(),
            last_tiny: RefCell::default(),
        }
    }

    /// Compiles what the launch needs. With `is_new`, it also counts towards the kernel's profile.
    pub fn prepare(&self, kernel: &BoundKernel, grid: &Grid, budget: f64, is_new: bool) -> Result<Job> {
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
        let speeds = self.speeds.get();
        let drawn = if work.has_loops { profile.borrow().likely_draw(kernel) } else { None };
        let mut plan = DispatchPlan::new(speeds.unwrap_or(Speeds::FLOOR), budget, grid, work, drawn);
        if !variant.prepared().safety.watchdog {
            plan = plan.unlimited();
        }
        if let Some(bound) = variant.print_bound {
            plan.width = plan.width.min(bound.most_groups(grid.items_per_group()));
        }
        let units = work.likely * grid.item_count();
        if is_new {
            profile.borrow_mut().note_time(units / speeds.map_or(FAST_DEVICE, |speeds| speeds.device));
        }
        let watch = if plan.is_watched { Watch::Metered } else { Watch::Off };
        let sliced = plan.is_watched || plan.width < grid.group_count();
        let code =
            variant.specialise(&*self.backend, &kernel.executable, proved.as_deref(), watch, sliced)?;
        let is_tiny = units < TINY_LAUNCH
            && !sliced
            && !variant.prepared().variant.sliced
            && variant.print_bound.is_none();
        let kernel = kernel.clone();
        Ok(Job {
            sequence: next_sequence(),
            kernel,
            args,
            grid: *grid,
            variant,
            code,
            plan,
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
        let sliced = offset != [0; 3] || groups.iter().any(|&groups| groups > MAX_GROUPS);
        let agrees = known.iter().zip(scalars).all(|(known, now)| known.is_none() || known == now);
        let mut chosen = None;
        self.backend.assign_bindings(call, &mut |mut args| {
            for (passed, known) in args.iter_mut().zip(known).filter(|_| agrees) {
                *passed = known.map_or(*passed, Passed::Known);
            }
            let variant = Variant { local_size: local, args, sliced };
            let variant = self.variants.borrow_mut().get(&*self.backend, kernel, variant)?;
            Ok(chosen.insert(variant).candidate.clone())
        })?;
        Ok(chosen.expect("a backend tries at least one variant"))
    }

    /// Tells whether the job can go out whole now, with other commands behind it.
    pub fn is_direct(&self, job: &Job) -> bool {
        let can_print = job.variant.print_bound.is_none_or(|bound| {
            job.plan.width >= job.grid.group_count()
                && job.grid.slice(0, u64::MAX).group_count() == job.grid.group_count()
                && self.printing.has_room(&job.kernel.executable, bound.reservation(job.grid.item_count()))
        });
        job.plan.is_direct && job.variant.prepared().sites.is_empty() && can_print
    }

    /// Sends all of a direct job. A watched one gets a state, which a later [`Launcher::collect`] fills in.
    pub fn run_whole(&self, job: &Job) -> Result<Option<Rc<LaunchState>>> {
        if self.unflushed.get() + job.plan.seconds > AT_ONCE {
            self.flush()?;
        }
        self.unflushed.update(|seconds| seconds + job.plan.seconds);
        let state = (!job.code.watched_loops.is_empty()).then(Rc::default);
        let mut done = 0;
        while done < job.grid.group_count() {
            done = self.run_slice(job, state.as_ref(), done, job.plan.width, None)?;
        }
        self.last_tiny.replace(job.is_tiny.then(|| TinyLaunch {
            argument_version: job.kernel.arguments.version,
            binding_version: job.kernel.arguments.binding_version,
            grid: job.grid,
            seconds: job.plan.seconds,
            variant: job.variant.clone(),
            code: job.variant.is_tiny_for_any_values(&job.grid, self.eager).then(|| job.code.clone()),
        }));
        Ok(state)
    }

    /// Runs a tiny launch that is like the last one, but perhaps for its values, without preparing it again.
    /// Gives its variant if it did.
    pub fn repeat(&self, kernel: &BoundKernel, grid: &Grid) -> Result<Option<Rc<PreparedVariant>>> {
        let Some(mut last) = self.last_tiny.take() else { return Ok(None) };
        let unflushed = self.unflushed.get() + last.seconds;
        if last.binding_version != kernel.arguments.binding_version
            || last.grid != *grid
            || unflushed > AT_ONCE
        {
            return Ok(None);
        }
        if last.argument_version != kernel.arguments.version || !self.backend.repeat() {
            let Some(code) = &last.code else { return Ok(None) };
            self.run_plain(kernel, &kernel.arguments_on(&self.backend)?, grid, &last.variant, code)?;
            last.argument_version = kernel.arguments.version;
        }
        self.unflushed.set(unflushed);
        let variant = last.variant.clone();
        self.last_tiny.replace(Some(last));
        Ok(Some(variant))
    }

    /// Runs one dispatch of code that needs none of the runtime's own buffers.
    pub fn run_plain(
        &self,
        kernel: &BoundKernel,
        args: &DeviceArguments,
        grid: &Grid,
        variant: &PreparedVariant,
        code: &Specialisation,
    ) -> Result<()> {
        let dispatch = Dispatch {
            call: kernel.call(args, grid),
            slice: grid.slice(0, u64::MAX),
            prepared: variant.prepared(),
            watched: None,
            findings: None,
            printf: None,
        };
        self.backend.run(&*code.code, &dispatch)
    }

    /// Runs up to `width` groups after the first `done`, and tells how many are then done.
    pub fn run_slice(
        &self,
        job: &Job,
        state: Option<&Rc<LaunchState>>,
        done: u64,
        width: u64,
        findings: Option<&DeviceRange>,
    ) -> Result<u64> {
        let slice = job.grid.slice(done, width);
        let groups = slice.group_count();
        let done = done + groups;
        self.last_tiny.take();
        let watched = state.filter(|_| !job.code.watched_loops.is_empty()).map(|state| {
            let meters = job.plan.meters(groups);
            let on_outcome = job.on_outcome(state, meters, done == job.grid.group_count());
            self.status.reserve(&*self.backend, job.code.id, meters, on_outcome)
        });
        let watched = watched.transpose()?;
        let printf = job.variant.print_bound.map(|bound| {
            let bytes = bound.reservation(groups as f64 * f64::from(job.grid.items_per_group()));
            self.printing.reserve(&*self.backend, &job.kernel.executable, bytes)
        });
        let printf = printf.transpose()?;
        let dispatch = Dispatch {
            call: job.call(),
            slice,
            prepared: job.variant.prepared(),
            watched: watched.as_ref(),
            findings,
            printf: printf.as_ref(),
        };
        self.backend.run(&*job.code.code, &dispatch)?;
        if let Some(state) = state {
            state.progress.set(done as f64 / job.grid.group_count() as f64);
        }
        Ok(done)
    }

    pub fn flush(&self) -> Result<()> {
        self.unflushed.set(0.0);
        self.backend.flush()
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
    let total: u64 = kernel.arguments.memories().map(|(_, memory)| u64::from(memory.size)).sum();
    if prepared.uses_addresses && total > MAX_ADDRESSED_BYTES {
        let name = &kernel.signature().name;
        fail!(
            OutOfResources,
            "`{name}` turns pointers into integers, so its buffers can total {MAX_ADDRESSED_BYTES} bytes, not {total}"
        );
    }
    Ok(())
}
