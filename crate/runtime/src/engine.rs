//! Turns launches into slices for a backend.

use crate::backend::{Backend, Pending};
use crate::budget::{AT_ONCE, Course, DEFAULT_BUDGET, Speeds};
use crate::buffer::History;
use crate::dispatch::{Dispatch, Watching};
use crate::error::fail;
use crate::habits::{self, Habits};
use crate::kernel::Bound;
use crate::launch::{Failures, ticket};
use crate::plan::{Plan, Plans, TINY_LAUNCH, Version};
use crate::range::Grid;
use crate::sheets::Sheets;
use crate::{Buffer, Kernel, Launch, Result, Sink};
use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::rc::Rc;
use webcl_passes::watchdog::Watch;
use webcl_passes::{MAX_GROUPS, Passed, Variant};

/// What a launch's buffers may add up to, if its pointers become integers.
const MAX_ADDRESSED_BYTES: u64 = 0xe000_0000;
/// Until the speeds are measured, work counts as taking this long when deciding what is worth compiling.
const FAST_DEVICE: f64 = 1e13;

pub(crate) struct Engine {
    pub id: u64,
    pub backend: Rc<dyn Backend>,
    /// Proves guards and compiles in scalars even where that cannot pay.
    eager: bool,
    pub budget: Cell<f64>,
    pub speeds: Cell<Option<Speeds>>,
    plans: RefCell<Plans>,
    pub sheets: RefCell<Sheets>,
    pub failures: Failures,
    /// The seconds of work that the backend may have gathered without starting it.
    unflushed: Cell<f64>,
    /// The backend's last run, if that was a whole launch, tiny and unwatched.
    last_tiny: RefCell<Option<Tiny>>,
}

struct Tiny {
    /// Its kernel's.
    stamp: u64,
    outline: u64,
    grid: Grid,
    seconds: f64,
    /// Present if they serve whatever values the kernel is given.
    code: Option<(Rc<Plan>, Rc<Version>)>,
}

/// A launch with its code, and the way in which it goes out.
pub(crate) struct Job {
    pub kernel: Kernel,
    pub grid: Grid,
    pub plan: Rc<Plan>,
    pub version: Rc<Version>,
    pub course: Course,
    pub habits: Rc<RefCell<Habits>>,
    /// The units that its work-items have drawn.
    pub drawn: Cell<f64>,
    /// The greatest share of its pool that a slice has used.
    pub strain: Cell<f64>,
    /// Preparing it takes the host longer than running it takes the device.
    is_tiny: bool,
}

impl Job {
    /// Whether it can go out whole, with other commands behind it.
    pub fn is_direct(&self) -> bool {
        self.course.is_direct && self.plan.prepared.sites.is_empty()
    }
}

impl Engine {
    pub fn new(backend: Rc<dyn Backend>, eager: bool) -> Engine {
        let (speeds, plans, sheets, failures, unflushed, last_tiny) = Default::default();
        Engine {
            id: ticket(),
            backend,
            eager,
            budget: DEFAULT_BUDGET.into(),
            speeds,
            plans,
            sheets,
            failures,
            unflushed,
            last_tiny,
        }
    }

    pub fn allocate(&self, size: u32) -> Result<Buffer> {
        let history = Rc::new(History { size, ..History::default() });
        Ok(Buffer { device: self.id, allocation: self.backend.allocate(size)?, history, origin: 0, size })
    }

    /// Compiles what the launch needs. With `is_new`, it also counts towards the kernel's habits.
    pub fn job(&self, kernel: &Kernel, grid: &Grid, budget: f64, is_new: bool) -> Result<Job> {
        let (habits, scalars) = (kernel.program().habits(self.id, kernel.index), habits::scalars(kernel));
        if is_new {
            habits.borrow_mut().note_launch(&scalars, self.eager);
        }
        let plan = self.backend.place(kernel, &|mut args| {
            let known = &habits.borrow().known;
            if known.iter().zip(&scalars).all(|(known, now)| known.is_none() || known == now) {
                let known = args.iter_mut().zip(known);
                known.for_each(|(passed, known)| *passed = known.map_or(*passed, Passed::Known));
            }
            self.plan(kernel, grid, args)
        })?;
        check_addresses(kernel, &plan)?;

        let (work, proved) = plan.judge(kernel, grid, self.eager);
        let speeds = self.speeds.get();
        let drawn = if work.has_loops { habits.borrow().drawn(kernel) } else { None };
        let mut course = Course::new(speeds.unwrap_or(Speeds::FLOOR), budget, grid, work, drawn);
        if !plan.prepared.safety.watchdog {
            (course.width, course.is_direct, course.seconds) = (u64::MAX, true, 0.0);
        }
        let units = work.likely * grid.group_count() as f64 * f64::from(grid.items());
        if is_new {
            habits.borrow_mut().note_time(units / speeds.map_or(FAST_DEVICE, |speeds| speeds.device));
        }
        let watch = if course.watched { Watch::Metered } else { Watch::Off };
        let sliced = course.watched || course.width < grid.group_count();
        let version = plan.version(&*self.backend, kernel.program(), proved.as_deref(), watch, sliced)?;
        let (drawn, strain) = Default::default();
        let is_tiny = units < TINY_LAUNCH && !sliced && !plan.prepared.variant.sliced;
        Ok(Job { kernel: kernel.clone(), grid: *grid, plan, version, course, habits, drawn, strain, is_tiny })
    }

    fn plan(&self, kernel: &Kernel, grid: &Grid, args: Vec<Passed>) -> Result<Rc<Plan>> {
        let sliced = grid.offset != [0; 3] || grid.groups.iter().any(|&groups| groups > MAX_GROUPS);
        self.plans.borrow_mut().get(&*self.backend, kernel, Variant { local_size: grid.local, args, sliced })
    }

    /// For the runtime's own kernels, which fit in one dispatch.
    pub fn run_unwatched(&self, kernel: &Kernel, grid: &Grid) -> Result<()> {
        let plan = self.backend.place(kernel, &|args| self.plan(kernel, grid, args))?;
        let version = plan.version(&*self.backend, kernel.program(), None, Watch::Off, false)?;
        self.last_tiny.take();
        self.run_at_once(kernel, grid, &plan, &version)
    }

    fn run_at_once(&self, kernel: &Kernel, grid: &Grid, plan: &Plan, version: &Version) -> Result<()> {
        let (slice, prepared) = (grid.slice(0, u64::MAX), &plan.prepared);
        self.backend
            .run(&*version.code, &Dispatch { kernel, grid, slice, watch: None, prepared, findings: None })
    }

    pub fn run_whole(&self, job: Job, launch: &Launch) -> Result<()> {
        if self.unflushed.get() + job.course.seconds > AT_ONCE {
            self.flush()?;
        }
        self.unflushed.update(|seconds| seconds + job.course.seconds);
        let (job, mut done) = (Rc::new(job), 0);
        while done < job.grid.group_count() {
            done = self.run_slice(&job, launch, done, job.course.width, None)?;
        }
        let Job { kernel: Kernel { stamp, outline, .. }, grid, ref plan, ref version, course, .. } = *job;
        self.last_tiny.replace(job.is_tiny.then(|| {
            let code =
                plan.is_tiny_for_any_values(&grid, self.eager).then(|| (plan.clone(), version.clone()));
            Tiny { stamp, outline, grid, seconds: course.seconds, code }
        }));
        Ok(())
    }

    /// Runs a tiny launch that is like the last one, but perhaps for its values, without preparing it again.
    /// Tells whether it did.
    pub fn repeat(&self, kernel: &Kernel, grid: &Grid) -> Result<bool> {
        let Some(mut last) = self.last_tiny.take() else { return Ok(false) };
        let unflushed = self.unflushed.get() + last.seconds;
        if (last.outline, last.grid) != (kernel.outline, *grid) || unflushed > AT_ONCE {
            return Ok(false);
        }
        if last.stamp != kernel.stamp || !self.backend.repeat() {
            let Some((plan, version)) = &last.code else { return Ok(false) };
            self.run_at_once(kernel, grid, plan, version)?;
            last.stamp = kernel.stamp;
        }
        self.unflushed.set(unflushed);
        self.last_tiny.replace(Some(last));
        Ok(true)
    }

    /// Runs up to `width` groups after the first `done`, and tells how many are then done.
    pub fn run_slice(
        &self,
        job: &Rc<Job>,
        launch: &Launch,
        done: u64,
        width: u64,
        findings: Option<&Buffer>,
    ) -> Result<u64> {
        let (slice, all) = (job.grid.slice(done, width), job.grid.group_count());
        let done = done + slice.len();
        self.last_tiny.take();
        let place = (!job.version.watched.is_empty())
            .then(|| self.sheets.borrow_mut().enter(self, job, launch, slice.len(), done == all))
            .transpose()?;
        let watch = place.as_ref().map(|&(ref status, stop_at, pool_at)| Watching {
            status,
            meters: job.course.meters(slice.len()),
            stop_at,
            pool_at,
        });
        self.backend.run(
            &*job.version.code,
            &Dispatch {
                kernel: &job.kernel,
                grid: &job.grid,
                slice,
                watch,
                prepared: &job.plan.prepared,
                findings,
            },
        )?;
        launch.0.progress.set(done as f64 / all as f64);
        Ok(done)
    }

    pub fn flush(&self) -> Result<()> {
        self.unflushed.set(0.0);
        self.backend.flush()
    }

    /// Reads a buffer, or with none only waits. The launches before it then have their outcomes.
    pub fn read(self: &Rc<Self>, from: Option<(Buffer, Sink)>) -> Result<Pending<Vec<u8>>> {
        self.unflushed.set(0.0);
        let (engine, mark) = (self.clone(), self.sheets.borrow_mut().collect(self)?);
        let reading: Pending<Vec<u8>> = match from {
            Some((buffer, into)) => self.backend.clone().read(&buffer, into)?,
            None => {
                let finishing = self.backend.clone().finish()?;
                Box::pin(async move { finishing.await.map(|()| Vec::new()) })
            }
        };
        Ok(Box::pin(async move {
            poll_fn(|context| engine.sheets.borrow_mut().review(&engine, mark, context)).await;
            reading.await
        }))
    }
}

fn check_addresses(kernel: &Kernel, plan: &Plan) -> Result<()> {
    if plan.prepared.uses_addresses {
        let total: u64 = kernel.args.iter().filter_map(Bound::buffer).map(Buffer::size).sum();
        if total > MAX_ADDRESSED_BYTES {
            let name = kernel.name();
            fail!(
                OutOfResources,
                "`{name}` turns pointers into integers, so its buffers can total {MAX_ADDRESSED_BYTES} bytes, not {total}"
            );
        }
    }
    Ok(())
}
