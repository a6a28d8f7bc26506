//! A launch that the host must hear from before anything follows it: one that may be long, has been suspended,
//! is sanitized, or needs the whole `printf` buffer.
//!
//! It starts on an idle device and goes out in *rounds*, for each of which the host waits. A round either sends
//! a few new slices, or resumes the one that is suspended. So the launch can be cancelled or stopped, and other
//! programs can use the device between rounds.

use super::job::{Job, LaunchState, Suspension};
use super::launcher::{Attempt, Launcher};
use crate::backend::dispatch::DeviceRange;
use crate::report::error::{Code, Error, Result, fail};
use crate::report::finding;
use crate::watchdog::pace::Period;
use std::rc::Rc;
use web_time::Instant;
use webcl_passes::sanitize;

const MAX_SLICES: u32 = 64;
/// A round that seems to take more seconds than this was held up by the host, so no more count towards the budget.
const LONGEST_COUNTED_ROUND: f64 = 1.0;

pub struct LongLaunch {
    launcher: Rc<Launcher>,
    job: Job,
    /// One work-group may take so many seconds.
    budget: f64,
    state: Rc<LaunchState>,
    findings: Option<DeviceRange>,
    /// These groups have ended, unless the state has a suspension.
    groups_done: u64,
    next_round_slices: u32,
    /// This is the lowest group that has not ended, with the seconds that it is known to have run. A device
    /// starts groups in order, so that one runs for the whole of a round that resumes it.
    oldest: Option<(u64, f64)>,
    /// The launch has taken so many seconds, unless it has been resumed.
    seconds: Option<f64>,
}

impl LongLaunch {
    /// The job has either not started, or has the suspension in `state`.
    pub fn new(launcher: Rc<Launcher>, job: Job, budget: f64, state: Rc<LaunchState>) -> Box<LongLaunch> {
        let findings = None;
        Box::new(LongLaunch {
            launcher,
            job,
            budget,
            state,
            findings,
            groups_done: 0,
            next_round_slices: 1,
            oldest: None,
            seconds: Some(0.0),
        })
    }

    /// Runs one round, and gives what is left of the launch. The device is idle afterwards.
    pub async fn round(mut self: Box<Self>) -> Result<Option<Box<LongLaunch>>> {
        let outcome = match (self.state.error.take(), self.state.suspension.take()) {
            (Some(error), _) => Err(error),
            _ if self.state.is_cancelled.get() => self.cancelled(),
            (None, Some(suspension)) => self.resume(suspension).await,
            (None, None) => self.start_slices().await,
        };
        let all = self.job.grid.group_count();
        let suspended = self.state.suspension.borrow().as_ref().map(Suspension::lowest_group);
        self.state.progress.set(suspended.unwrap_or(self.groups_done) as f64 / all as f64);
        if outcome.is_err() {
            self.launcher.state.discard();
        } else if suspended.is_some() || self.groups_done < all {
            return Ok(Some(self));
        } else {
            let pace = &mut self.job.profile.borrow_mut().pace;
            pace.is_measured |= self.job.can_suspend();
            // Launches that were queued behind this one then go out in batches, and not one by one.
            if let Some(seconds) = self.seconds {
                pace.note_launch_seconds(seconds);
            }
        }
        outcome.and(self.read_findings().await).map(|()| None)
    }

    fn cancelled(&self) -> Result<()> {
        fail!(Cancelled, "the launch of `{}` was cancelled", self.job.kernel.signature().name)
    }

    async fn start_slices(&mut self) -> Result<()> {
        let launcher = self.launcher.clone();
        // The last round has told more of the kernel's speed, which may call for other slices or other code.
        let attempt = if self.groups_done == 0 { Attempt::Again } else { Attempt::Continued };
        self.job = launcher.prepare(&self.job.kernel, &self.job.grid, attempt, false)?;
        let job = &self.job;
        let sites = &job.variant.prepared().sites;
        if self.findings.is_none() && !sites.is_empty() {
            self.findings = Some(launcher.backend.allocate_range(sanitize::bytes(sites))?);
        }
        launcher.backend.load(&*job.code.code)?;

        let slices = if job.variant.print_bound.is_some() { 1 } else { self.next_round_slices };
        let target = launcher.pace.round_target();
        let first = self.groups_done;
        let start = Instant::now();
        let mut sent = Ok(());
        for _ in 0..slices {
            let groups = self.groups_done..self.groups_done.saturating_add(job.plan.width);
            sent = launcher
                .run_slice(job, &job.code, Some(&self.state), groups, self.findings.as_ref())
                .map(|done| self.groups_done = done)
                .and_then(|()| launcher.flush());
            if sent.is_err()
                || self.groups_done == job.grid.group_count()
                || start.elapsed().as_secs_f64() > target
            {
                break;
            }
        }
        let seconds = self.wait(start).await.and_then(|seconds| sent.map(|()| seconds))?;

        self.seconds = self.seconds.map(|earlier| earlier + seconds);
        let fitting = f64::from(slices) * 2.0 * target / seconds;
        self.next_round_slices = (fitting as u32).clamp(1, MAX_SLICES.min(4 * slices));
        let pace = &mut job.profile.borrow_mut().pace;
        if job.can_suspend() {
            pace.is_measured |= seconds > target / 2.0 && first > 0;
        } else {
            pace.note_work(&launcher.pace, Period::since(start), job.presumed_work(self.groups_done - first));
        }
        Ok(())
    }

    async fn resume(&mut self, Suspension { groups, .. }: Suspension) -> Result<()> {
        self.seconds = None;
        let Job { kernel, variant, code, profile, .. } = &self.job;
        let launcher = &self.launcher;
        let code = launcher.resumption(kernel, variant, code)?;
        launcher.backend.load(&*code.code)?;
        let start = Instant::now();
        let sent = launcher.run_slice(&self.job, &code, Some(&self.state), groups, self.findings.as_ref());
        let seconds = self.wait(start).await?;
        self.groups_done = sent?;

        let suspension = self.state.suspension.borrow();
        let Some(suspension) = suspension.as_ref() else {
            launcher.state.discard();
            return Ok(());
        };
        let Suspension { status, meters, .. } = suspension;
        let limits = [meters.dispatch_chunks, meters.item_chunks]
            .map(|chunks| f64::from(chunks) * f64::from(meters.chunk));
        if !code.watch.every_loop {
            profile.borrow_mut().pace.note_suspension(
                &launcher.pace,
                limits,
                status.item_limit_reached,
                seconds,
            );
        }
        // A group's first round here does not count, since it may have had to wait for others or for the
        // driver's compiler.
        let group = suspension.lowest_group();
        let Some((_, taken)) = self.oldest.as_mut().filter(|(oldest, _)| *oldest == group) else {
            self.oldest = Some((group, 0.0));
            return Ok(());
        };
        let Some(site) = status.site else { return Ok(()) };
        *taken += (seconds - launcher.pace.latency()).clamp(0.0, LONGEST_COUNTED_ROUND);
        if *taken > self.budget { Err(self.stop(site)) } else { Ok(()) }
    }

    /// Waits for the dispatches so far, and gives the seconds since `start`.
    async fn wait(&self, start: Instant) -> Result<f64> {
        let collecting = self.launcher.collect();
        let finishing = self.launcher.backend.finish();
        let collected = collecting.await;
        finishing.await.and(collected)?;
        let seconds = start.elapsed().as_secs_f64();
        self.launcher.pace.note_round_trip(seconds);
        Ok(seconds)
    }

    /// Gives the error of a launch that has spent its budget in the loop with this index.
    fn stop(&self, site: usize) -> Error {
        let Job { kernel, code, .. } = &self.job;
        let name = &kernel.signature().name;
        let location = kernel.executable.sources().locate(code.watched.sites[site]);
        let message = format!(
            "`{name}` was stopped in the loop at {location}: a work-group has run for more than the budget of {} s. \
             If the loop does end, raise the `budget` option",
            self.budget
        );
        Error::new(Code::BudgetExceeded, message)
    }

    async fn read_findings(&self) -> Result<()> {
        let Some(buffer) = &self.findings else { return Ok(()) };
        let backend = &self.launcher.backend;
        let records = backend.read_start(buffer, buffer.size).await;
        let call = self.job.call();
        let prepared = self.job.variant.prepared();
        let races = backend.take_races(call, prepared);
        let mut findings = finding::read(call.sources, prepared, &|object| call.size_of(object), &records?);
        findings.extend(races);
        self.state.findings.replace(findings);
        Ok(())
    }
}
