//! Decides when code is compiled, and on which thread.
//!
//! A launch runs the best code that is there, or with none compiles its own at once. Launches make do with other code
//! until they have taken as long as compiling their best would cost the calling thread. That is little if the
//! compiler has a thread of its own, for which no launch ever waits.

use super::arguments::BoundKernel;
use super::job::Job;
use super::launcher::{Attempt, Launcher};
use super::planning::{Fit, Request, Stop};
use super::profile::{Improvement, KernelProfile};
use super::thread::CompilerThread;
use super::variants::{ANALYSIS_SECONDS, Need, is_tiny};
use crate::backend::dispatch::Grid;
use crate::backend::interface::Pending;
use crate::report::error::Result;
use std::cell::RefCell;
use std::rc::Rc;
use std::task::Context;

/// Compiling on the compiler's thread costs this one about so many seconds. The figure doubles with each of a
/// kernel's improvements, so that there are few.
const BACKGROUND_SECONDS: f64 = 0.002;

impl Launcher {
    /// Gives a job for the launch. With `is_gated`, an earlier launch may turn out to be suspended.
    pub fn prepare(
        self: &Rc<Self>,
        kernel: &BoundKernel,
        grid: &Grid,
        attempt: Attempt,
        is_gated: bool,
    ) -> Result<Job> {
        let is_new = attempt == Attempt::First;
        if is_new {
            self.profile(kernel).borrow_mut().note_launch(kernel, self.eager);
        }
        let mut request =
            Request { kernel, grid, attempt, is_gated, fit: Fit::Specialised, expects_repeats: false };
        let mut may_make_do = !self.eager;
        let mut makes_do = false;
        let job = loop {
            match self.find_job(request) {
                Ok(job) => break job,
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Needs(need)) => {
                    if may_make_do && let Some(job) = self.find_other_job(request) {
                        // Only the variant that has run the launches so far knows whether they repeat.
                        request.expects_repeats = if job.is_analysed {
                            matches!(need, Need::Variant(_))
                        } else {
                            job.variant.has_seen(job.call())
                        };
                        if !self.consider_improving(request, &job) {
                            makes_do = true;
                            break job;
                        }
                        may_make_do = false;
                    }
                    self.supply_now(kernel, need)?;
                }
            }
        };
        if is_new {
            if !job.is_analysed {
                job.variant.note_unanalysed(job.call(), self.eager);
            }
            let seconds = job.likely_seconds(&self.pace);
            let mut profile = job.profile.borrow_mut();
            profile.note_time(seconds);
            if makes_do {
                profile.note_making_do(job.likely_units(), seconds);
            }
        }
        Ok(job)
    }

    /// An analysis that a plan asks for is made at once, since it takes far less time than compiling.
    fn find_job(&self, request: Request) -> Result<Job, Stop> {
        loop {
            match self.plan(request) {
                Err(Stop::Needs(need @ Need::Analysis(..))) => {
                    if request.fit == Fit::Adequate {
                        self.profile(request.kernel).borrow_mut().note_host_delay(ANALYSIS_SECONDS);
                    }
                    self.supply_now(request.kernel, need)?;
                }
                outcome => return outcome,
            }
        }
    }

    /// Gives a job with less fitting code, if there is any.
    fn find_other_job(&self, request: Request) -> Option<Job> {
        let is_specialised = !self.profile(request.kernel).borrow().known.is_empty();
        // Only a warm-up with a thread makes general code.
        let fits =
            [(Fit::Exact, is_specialised), (Fit::General, self.thread.is_some()), (Fit::Adequate, true)];
        let mut possible = fits.into_iter().filter(|&(_, is_possible)| is_possible);
        possible.find_map(|(fit, _)| self.find_job(Request { fit, ..request }).ok())
    }

    /// Starts an improvement if one is due. Tells whether the launch must instead compile its best code now.
    fn consider_improving(self: &Rc<Self>, request: Request, job: &Job) -> bool {
        let mut profile = job.profile.borrow_mut();
        let Some(thread) = &self.thread else {
            return profile.take_due_improvement(job.variant.compile_seconds);
        };
        match profile.improvement {
            Improvement::Failed => return true,
            Improvement::UnderWay => return thread.is_starved(),
            Improvement::None => {}
        }
        let cost = BACKGROUND_SECONDS * 2f64.powi(profile.improvements);
        if profile.take_due_improvement(cost) {
            profile.improvements += 1;
            profile.improvement = Improvement::UnderWay;
            self.improvements.borrow_mut().push(self.clone().improvement(request, job.profile.clone()));
        }
        false
    }

    /// Takes the improvements further, and tells whether any is still under way.
    pub fn poll_improvements(&self, context: &mut Context) -> bool {
        let mut improvements = self.improvements.borrow_mut();
        improvements.retain_mut(|improvement| improvement.as_mut().poll(context).is_pending());
        !improvements.is_empty()
    }

    /// Compiles the best code for a launch in the background.
    fn improvement(self: Rc<Self>, request: Request, profile: Rc<RefCell<KernelProfile>>) -> Pending<()> {
        let Request { attempt, is_gated, fit, expects_repeats, .. } = request;
        let kernel = request.kernel.clone();
        let grid = *request.grid;
        Box::pin(async move {
            let request = Request { kernel: &kernel, grid: &grid, attempt, is_gated, fit, expects_repeats };
            let outcome = self.make_job(request, self.thread.as_deref()).await.map(drop);
            let mut profile = profile.borrow_mut();
            profile.improvement = if outcome.is_ok() { Improvement::None } else { Improvement::Failed };
            profile.delay = None;
            outcome
        })
    }

    async fn make_job(&self, request: Request<'_>, thread: Option<&dyn CompilerThread>) -> Result<Job> {
        loop {
            match self.plan(request) {
                Ok(job) => return Ok(job),
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Needs(need)) => self.supply(request.kernel, need, thread).await?,
            }
        }
    }

    /// Compiles code with which this launch, and later ones of other sizes, need compile nothing on the calling
    /// thread. Unless that is done `in_background`, the result is ready when it is first polled.
    pub fn warm_up(self: Rc<Self>, kernel: BoundKernel, grid: Grid, in_background: bool) -> Pending<()> {
        Box::pin(async move {
            let thread = self.thread.as_deref().filter(|_| in_background);
            let request = Request {
                kernel: &kernel,
                grid: &grid,
                attempt: Attempt::Again,
                is_gated: false,
                fit: Fit::General,
                expects_repeats: true,
            };
            // Exact code gains little in a launch that is tiny, or that is watched in any case.
            let suffices = |job: Job| job.plan.is_watched || is_tiny(job.work.likely, &grid, false);
            if self.thread.is_some() && self.make_job(request, thread).await.is_ok_and(suffices) {
                return Ok(());
            }
            let code =
                self.make_job(Request { fit: Fit::Specialised, ..request }, thread).await?.code.code.clone();
            if in_background {
                self.backend.clone().load_in_background(code).await
            } else {
                self.backend.load(&*code)
            }
        })
    }
}
