//! A launch that the host must hear from before anything follows it: one that may be long, is sanitized, or
//! needs the whole `printf` buffer.
//!
//! It starts on an idle device and goes out a few slices at a time. The host waits for each such *round*, so the
//! launch can be cancelled, other users of the GPU get their turn, and a launch that was stopped goes no further.

use super::arguments::{Arguments, BoundKernel, DeviceArguments};
use super::job::{Job, LaunchState};
use super::launcher::Launcher;
use super::variants::PreparedVariant;
use crate::backend::dispatch::{Argument, DeviceRange, Grid};
use crate::report::error::{Result, fail};
use crate::report::finding;
use crate::watchdog::budget::{MEASURED_ITEMS, Speeds};
use crate::watchdog::calibrate::{self, Trial};
use smallvec::SmallVec;
use std::rc::Rc;
use web_time::Instant;
use webcl_compiler::Executable;
use webcl_front::Options;
use webcl_passes::watchdog::Watch;
use webcl_passes::{Tuning, Variant, sanitize};

/// A round should take so many seconds.
const ROUND: f64 = 0.05;
const MAX_SLICES: u32 = 64;
/// Watched slices are this much wider while they use less than this share of their pool.
const WIDENING: u64 = 4;
const LIGHT_BUDGET_USE: f64 = 1.0 / 64.0;

pub struct LongLaunch {
    launcher: Rc<Launcher>,
    job: Job,
    pub state: Rc<LaunchState>,
    findings: Option<DeviceRange>,
    groups_done: u64,
    next_round_slices: u32,
}

impl LongLaunch {
    pub fn new(launcher: Rc<Launcher>, job: Job) -> Box<LongLaunch> {
        let state = Rc::default();
        Box::new(LongLaunch { launcher, job, state, findings: None, groups_done: 0, next_round_slices: 1 })
    }

    /// Runs one round, and gives what is left of the launch. The device is idle afterwards.
    pub async fn round(mut self: Box<Self>) -> Result<Option<Box<LongLaunch>>> {
        let outcome = self.run_slices().await;
        let outcome = self.state.error.get().cloned().map_or(outcome, Err);
        if outcome.is_ok() && self.groups_done < self.job.grid.group_count() {
            return Ok(Some(self));
        }
        outcome.and(self.read_findings().await).map(|()| None)
    }

    async fn run_slices(&mut self) -> Result<()> {
        let launcher = &self.launcher;
        if launcher.speeds.get().is_none() && !self.job.plan.is_direct {
            launcher.speeds.set(Some(measure_speeds(launcher).await?));
            self.job = launcher.prepare(&self.job.kernel, &self.job.grid, self.job.plan.budget, false)?;
        }
        let job = &self.job;
        if self.state.is_cancelled.get() {
            fail!(Cancelled, "the launch of `{}` was cancelled", job.kernel.signature().name);
        }
        let sites = &job.variant.prepared().sites;
        if self.findings.is_none() && !sites.is_empty() {
            self.findings = Some(launcher.backend.allocate_range(sanitize::bytes(sites))?);
        }
        let is_light = job.plan.is_watched
            && self.groups_done > 0
            && self.state.peak_budget_use.get() < LIGHT_BUDGET_USE;
        let width = job.plan.width.saturating_mul(if is_light { WIDENING } else { 1 });
        let width = width.min(job.most_printing_groups());
        let slices = if job.variant.print_bound.is_some() { 1 } else { self.next_round_slices };

        let start = Instant::now();
        let mut sent = Ok(());
        for _ in 0..slices {
            if sent.is_ok() && self.groups_done < job.grid.group_count() {
                sent = launcher
                    .run_slice(job, Some(&self.state), self.groups_done, width, self.findings.as_ref())
                    .map(|done| self.groups_done = done)
                    .and_then(|()| launcher.flush());
            }
        }
        let collecting = launcher.collect();
        let finishing = launcher.backend.finish();
        let collected = collecting.await;
        sent.and(finishing.await).and(collected)?;
        let fitting = f64::from(slices) * ROUND / start.elapsed().as_secs_f64();
        self.next_round_slices = (fitting as u32).clamp(1, MAX_SLICES.min(4 * slices));
        Ok(())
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

/// Times the calibration kernel, which is compiled once and without the watchdog's counters.
async fn measure_speeds(launcher: &Launcher) -> Result<Speeds> {
    let backend = &launcher.backend;
    let executable = Executable::build("", calibrate::SOURCE.as_bytes(), &Options::default(), &|_| None);
    let executable = executable.expect("the calibration kernel is valid");
    let kernel = BoundKernel { executable, index: 0, arguments: Rc::new(Arguments::unset(0)) };
    let local = [MEASURED_ITEMS, 1, 1];
    let variant = PreparedVariant::new(&**backend, &kernel, &Variant::plain(kernel.signature(), local))?;
    let code = variant.compile(
        &**backend,
        &kernel.executable,
        Tuning { watch: Watch::Off, ..Tuning::default() },
        true,
    )?;
    let out = backend.allocate_range(4)?;
    launcher.last_tiny.take();
    calibrate::measure_speeds(&|Trial { groups, active, rounds }| {
        let value = |word: u32| Argument::Value(SmallVec::from_slice(&word.to_le_bytes()));
        let mut args = DeviceArguments::new();
        args.extend([Argument::Buffer(out.clone()), value(active), value(rounds)]);
        let rows = groups.div_ceil(1 << 15);
        let grid = Grid { dimensions: 2, local, groups: [groups / rows, rows, 1], offset: [0; 3] };
        launcher.run_plain(&kernel, &args, &grid, &variant, &code)?;
        backend.wait()
    })
    .await
}
