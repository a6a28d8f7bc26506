//! Decides when code is compiled, and on which thread.
//!
//! A launch runs the best code that is there, or with none compiles its own at once. Launches make do with other code
//! until they have taken as long as compiling their best would cost. With a thread that is soon, and none waits for it.

use super::arguments::BoundKernel;
use super::job::Job;
use super::launcher::{Attempt, Launcher};
use super::planning::{Fit, Request, Stop};
use super::profile::Improvement;
use super::thread::CompilerThread;
use super::variants::{Need, TINY_LAUNCH};
use crate::backend::dispatch::Grid;
use crate::backend::interface::Pending;
use crate::report::error::Result;
use std::rc::Rc;
use std::task::Context;

/// Compiling on the compiler's thread costs this one about so many seconds. They count double each time for a kernel.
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
        let request = Request { kernel, grid, attempt, is_gated, fit: Fit::Specialised };
        let mut may_make_do = !self.eager;
        let job = loop {
            match self.find_job(request) {
                Ok(job) => break job,
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Needs(need)) => {
                    if may_make_do && let Some(job) = self.find_other_job(request) {
                        if self.makes_do(request, &job) {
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
            job.profile.borrow_mut().note_time(seconds);
        }
        Ok(job)
    }

    /// An analysis takes little time, and so is not worth doing without.
    fn find_job(&self, request: Request) -> Result<Job, Stop> {
        loop {
            match self.plan(request) {
                Err(Stop::Needs(need @ Need::Analysis(..))) => self.supply_now(request.kernel, need)?,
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

    /// Tells whether the launch should run such a job, rather than compile its best code now. It may start an improvement.
    fn makes_do(self: &Rc<Self>, request: Request, job: &Job) -> bool {
        let seconds = job.likely_seconds(&self.pace);
        let mut profile = job.profile.borrow_mut();
        let Some(thread) = &self.thread else {
            return !profile.is_worth_improving(job.likely_units(), seconds, job.variant.compile_seconds);
        };
        match profile.improvement {
            Improvement::Failed => return false,
            Improvement::UnderWay => return !thread.is_starved(),
            Improvement::None => {}
        }
        let cost = BACKGROUND_SECONDS * 2f64.powi(profile.improvements);
        if profile.is_worth_improving(job.likely_units(), seconds, cost) {
            profile.improvements += 1;
            profile.improvement = Improvement::UnderWay;
            let Request { kernel, grid, attempt, is_gated, .. } = request;
            let compiling = self.clone().compile(kernel.clone(), *grid, attempt, is_gated);
            let profile = job.profile.clone();
            self.improvements.borrow_mut().push(Box::pin(async move {
                let outcome = compiling.await;
                profile.borrow_mut().improvement =
                    if outcome.is_ok() { Improvement::None } else { Improvement::Failed };
                outcome
            }));
        }
        true
    }

    /// Takes the improvements further, and tells whether any is still under way.
    pub fn poll_improvements(&self, context: &mut Context) -> bool {
        let mut improvements = self.improvements.borrow_mut();
        improvements.retain_mut(|improvement| improvement.as_mut().poll(context).is_pending());
        !improvements.is_empty()
    }

    /// Compiles the best code for a launch in the background.
    fn compile(
        self: Rc<Self>,
        kernel: BoundKernel,
        grid: Grid,
        attempt: Attempt,
        is_gated: bool,
    ) -> Pending<()> {
        Box::pin(async move {
            let request = Request { kernel: &kernel, grid: &grid, attempt, is_gated, fit: Fit::Specialised };
            self.make_job(request, self.thread.as_deref()).await.map(drop)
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
            };
            // Exact code gains little in a launch that is tiny, or that is watched in any case.
            let suffices = |job: Job| job.plan.is_watched || job.likely_units() < TINY_LAUNCH;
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
