//! Holds commands back while a launch goes out in rounds.
//!
//! A launch that may be long goes out a few slices at a time, and the host waits for each such *round*.
//! So it can be cancelled, other users of the device get their turn, and a launch that was stopped goes no
//! further. Commands that follow it wait here until it has ended.

use crate::backend::{Pending, flatten};
use crate::engine::{Engine, Job};
use crate::error::fail;
use crate::range::Grid;
use crate::{Buffer, Data, Kernel, Launch, Result, Sink, calibrate, finding, stream};
use std::cell::Cell;
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, ready};
use web_time::Instant;
use webcl_passes::sanitize;

/// The seconds that a round should take.
const ROUND: f64 = 0.05;
const MAX_SLICES: u32 = 64;
/// Watched slices are this much wider while they use a very small share of their pool.
const WIDENING: u64 = 4;
const LIGHT_STRAIN: f64 = 1.0 / 64.0;

/// Filled when its read has gone to the device.
pub(crate) type Slot = Rc<Cell<Option<Pending<Vec<u8>>>>>;

pub(crate) enum Command {
    Write(Buffer, Vec<u8>),
    Copy(Buffer, Buffer),
    Launch(Box<Held>),
    Read(Option<(Buffer, Sink)>, Slot),
    StreamIn(Buffer, Data<'static>),
    StreamOut(Buffer, Sink, Slot),
}

pub(crate) struct Held {
    pub kernel: Kernel,
    pub grid: Grid,
    pub budget: f64,
    pub launch: Launch,
}

#[derive(Default)]
pub(crate) struct Queue {
    /// Gives what is left of its launch.
    round: Option<Pin<Box<dyn Future<Output = Option<Run>>>>>,
    held: VecDeque<Command>,
}

impl Queue {
    /// Whether a new command can go straight to the device.
    pub fn is_clear(&self) -> bool {
        self.round.is_none() && self.held.is_empty()
    }

    pub fn hold(&mut self, command: Command) {
        self.held.push_back(command);
    }

    /// Ready after at most one round.
    pub fn step(&mut self, engine: &Rc<Engine>, context: &mut Context) -> Poll<()> {
        self.release(engine);
        if let Some(round) = &mut self.round {
            let rest = ready!(round.as_mut().poll(context));
            self.round = rest.map(|run| Box::pin(run.round(engine.clone())) as _);
            self.release(engine);
        }
        Poll::Ready(())
    }

    fn release(&mut self, engine: &Rc<Engine>) {
        while self.round.is_none()
            && let Some(command) = self.held.pop_front()
        {
            let (outcome, launch) = match command {
                Command::Write(to, data) => (engine.backend.write(&to, Data::Bytes(&data)), None),
                Command::Copy(from, to) => (engine.backend.copy(&from, &to), None),
                Command::Read(from, slot) => {
                    slot.set(Some(flatten(engine.read(from))));
                    continue;
                }
                Command::StreamIn(to, data) => {
                    let (engine, writing) = (engine.clone(), stream::write(engine.clone(), to, data));
                    self.round = Some(Box::pin(async move {
                        writing
                            .await
                            .unwrap_or_else(|error| engine.failures.add(&Launch::before_all(), error));
                        None
                    }));
                    continue;
                }
                Command::StreamOut(from, into, slot) => {
                    let reading = stream::read(engine.clone(), from, into);
                    self.round = Some(Box::pin(async move {
                        slot.set(Some(Box::pin(std::future::ready(reading.await))));
                        None
                    }));
                    continue;
                }
                Command::Launch(held) => (self.start(engine, &held), Some(held.launch)),
            };
            if let Err(error) = outcome {
                engine.failures.add(&launch.unwrap_or_else(Launch::before_all), error);
            }
        }
    }

    fn start(&mut self, engine: &Rc<Engine>, held: &Held) -> Result<()> {
        check_wanted(&held.kernel, &held.launch)?;
        let job = engine.job(&held.kernel, &held.grid, held.budget, false)?;
        if job.is_direct() {
            return engine.run_whole(job, &held.launch);
        }
        let run = Run { job: Rc::new(job), launch: held.launch.clone(), findings: None, done: 0, slices: 1 };
        self.round = Some(Box::pin(run.round(engine.clone())));
        Ok(())
    }
}

fn check_wanted(kernel: &Kernel, launch: &Launch) -> Result<()> {
    if launch.0.is_cancelled.get() {
        fail!(Cancelled, "the launch of `{}` was cancelled", kernel.name());
    }
    Ok(())
}

struct Run {
    job: Rc<Job>,
    launch: Launch,
    findings: Option<Buffer>,
    /// Groups.
    done: u64,
    /// In the next round.
    slices: u32,
}

impl Run {
    async fn round(mut self, engine: Rc<Engine>) -> Option<Run> {
        let mut outcome = self.advance(&engine).await;
        if outcome.is_ok() && self.done < self.job.grid.group_count() && !self.launch.has_failed() {
            return Some(self);
        }
        if let Some(buffer) = &self.findings {
            let bytes = flatten(engine.read(Some((buffer.clone(), Sink::Result)))).await;
            let Job { kernel, grid, plan, .. } = &*self.job;
            let races = engine.backend.take_races(kernel, grid, &plan.prepared);
            let found = bytes.map(|bytes| [finding::read(kernel, &plan.prepared, &bytes), races].concat());
            outcome = outcome.and(found.map(|found| *self.launch.0.findings.borrow_mut() = found));
        }
        outcome.unwrap_or_else(|error| engine.failures.add(&self.launch, error));
        None
    }

    async fn advance(&mut self, engine: &Rc<Engine>) -> Result<()> {
        if engine.speeds.get().is_none() && !self.job.course.is_direct {
            engine.speeds.set(Some(calibrate::speeds(engine.clone()).await?));
            self.job =
                Rc::new(engine.job(&self.job.kernel, &self.job.grid, self.job.course.budget, false)?);
        }
        let (job, sites) = (&self.job, &self.job.plan.prepared.sites);
        check_wanted(&job.kernel, &self.launch)?;
        if self.findings.is_none() && !sites.is_empty() {
            self.findings = Some(engine.allocate(sanitize::bytes(sites))?);
        }
        let is_light = job.course.watched && self.done > 0 && job.strain.get() < LIGHT_STRAIN;
        let (width, start) =
            (job.course.width.saturating_mul(if is_light { WIDENING } else { 1 }), Instant::now());
        for _ in 0..self.slices {
            if self.done < job.grid.group_count() {
                self.done = engine.run_slice(job, &self.launch, self.done, width, self.findings.as_ref())?;
                engine.flush()?;
            }
        }
        // Nothing is left to decide, and nothing to learn.
        if self.done == job.grid.group_count() && !job.course.watched {
            return Ok(());
        }
        engine.read(None)?.await?;
        let fitting = f64::from(self.slices) * ROUND / start.elapsed().as_secs_f64();
        self.slices = (fitting as u32).clamp(1, MAX_SLICES.min(4 * self.slices));
        Ok(())
    }
}
