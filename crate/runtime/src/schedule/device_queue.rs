//! The commands that one device has been given, which it runs and ends in order.
//!
//! Learning that a command is done costs a round trip to the GPU, so commands share one: they gather until the next
//! poll, or a read, closes their *submission*. A command that goes out in several steps is a *task* instead. It
//! starts once all the submissions have ended, and the device takes nothing else until it has.

use super::command::{Access, Action, Command};
use super::event::Status;
use super::stream::{self, Direction};
use crate::backend::host::HostRegion;
use crate::backend::interface::Pending;
use crate::launch::launcher::Launcher;
use crate::launch::long_launch::LongLaunch;
use crate::memory::storage::Region;
use crate::report::error::Result;
use crate::report::failure::Failure;
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

/// With this many submissions on their way, commands gather for longer.
const GATHER_AT: usize = 4;
/// With this many, later commands stay queued. That bounds the staging memory and the driver's work for each.
const MAX_SUBMISSIONS: usize = 32;

struct Submission {
    commands: Vec<Command>,
    /// This gives the outcome of the commands together, and that of the read among them.
    outcomes: Pin<Box<dyn Future<Output = [Result<()>; 2]>>>,
}

/// One step of a task, which gives what is left of a launch.
type Step = Pending<Option<Box<LongLaunch>>>;

/// What a device has made of an action.
pub enum Started {
    /// The backend has it all, or there is nothing to do.
    Whole,
    Read(Pending<()>),
    Task(Step),
}

/// This is told of each command that has ended, and how its action failed.
pub type OnEnd<'a> = &'a mut dyn FnMut(&Command, Option<Rc<Failure>>);

pub struct DeviceQueue {
    pub launcher: Rc<Launcher>,
    /// These commands come after all the submissions, and before the task.
    open: Vec<Command>,
    submissions: VecDeque<Submission>,
    task: Option<(Command, Step)>,
    /// These queued commands, by their sequence numbers, wait only for the device to be less busy.
    pub blocked: VecDeque<u64>,
}

impl DeviceQueue {
    pub fn new(launcher: Rc<Launcher>) -> DeviceQueue {
        DeviceQueue {
            launcher,
            open: Vec::new(),
            submissions: VecDeque::new(),
            task: None,
            blocked: VecDeque::new(),
        }
    }

    pub fn has_task(&self) -> bool {
        self.task.is_some()
    }

    /// A busy device takes no command.
    pub fn is_busy(&self) -> bool {
        self.has_task() || self.submissions.len() >= MAX_SUBMISSIONS
    }

    pub fn is_idle(&self) -> bool {
        self.open.is_empty() && self.submissions.is_empty() && !self.has_task()
    }

    /// Hands the action to the backend, and records the memory that it uses. That memory must be current here.
    /// After an error the command is as it was.
    pub fn start(&self, command: &mut Command) -> Result<Started> {
        debug_assert!(!self.has_task());
        let Command { event, action, footprint, .. } = command;
        let launcher = &self.launcher;
        let backend = &launcher.backend;
        let is_large =
            |region: &Region| region.rect.bytes() >= stream::LEAST_BYTES && !backend.is_synchronous();
        let mut variant = None;
        let mut started = Started::Whole;
        match &*action {
            Action::None => {}
            Action::Write { from, to, is_lent } => {
                if *is_lent && is_large(to) {
                    started = self.stream(
                        if to.is_whole() { Direction::Replace } else { Direction::Write },
                        to,
                        from,
                    )?;
                } else {
                    let target = to.storage.replica(backend)?;
                    from.view(&mut |data, from| backend.write(data, from, &target, to.rect))?;
                }
                to.storage.host_write.set(event.sequence);
            }
            Action::Read { from, to } | Action::Migrate { from, to } if is_large(from) => {
                started = self.stream(Direction::Read, from, to)?;
            }
            Action::Read { from, to } | Action::Migrate { from, to } => {
                started =
                    Started::Read(backend.read(&from.storage.replica(backend)?, from.rect, to.clone())?);
            }
            Action::Copy { from, to } => {
                backend.copy(
                    &from.storage.replica(backend)?,
                    from.rect,
                    &to.storage.replica(backend)?,
                    to.rect,
                )?;
                to.storage.host_write.update(|own| own.max(from.storage.host_write.get()));
            }
            Action::Fill { pattern, to } => {
                backend.fill(pattern, &to.storage.replica(backend)?, to.rect)?;
                to.storage.host_write.set(event.sequence);
            }
            Action::Launch { kernel, grid, budget, runs: false } => {
                backend.load(&*launcher.prepare(kernel, grid, *budget, false)?.code.code)?;
            }
            Action::Launch { kernel, grid, budget, runs: true } => {
                variant = launcher.repeat(kernel, grid)?;
                if variant.is_none() {
                    let job = launcher.prepare(kernel, grid, *budget, true)?;
                    variant = Some(job.variant.clone());
                    if !launcher.is_direct(&job) {
                        let launch = LongLaunch::new(launcher.clone(), job);
                        event.launch.get_or_init(|| launch.state.clone());
                        started = Started::Task(Box::pin(launch.round()));
                    } else if let Some(state) = launcher.run_whole(&job)? {
                        event.launch.get_or_init(|| state);
                    }
                }
            }
        }
        let writes = |arg: usize| variant.as_ref().is_some_and(|variant| variant.writes[arg]);
        action.visit_memory(&writes, &mut |storage, access| {
            footprint.push((storage.taint_set.clone(), access));
            if access != Access::Read {
                storage.note_write(&**backend);
            }
        });
        Ok(started)
    }

    fn stream(&self, direction: Direction, region: &Region, host: &HostRegion) -> Result<Started> {
        let backend = self.launcher.backend.clone();
        let allocation = region.storage.replica(&backend)?;
        let rect = region.rect;
        let host = host.clone();
        Ok(Started::Task(Box::pin(async move {
            stream::transfer(&*backend, direction, &allocation, rect, &host).await.map(|()| None)
        })))
    }

    /// Takes a command whose action has been started or skipped, to end it in its turn.
    pub fn push(&mut self, mut command: Command, started: Started) {
        let had_action = !matches!(command.action, Action::None);
        // A read commits its target when it ends. Other actions let go of their memory now.
        if !matches!(command.action, Action::Read { .. } | Action::Migrate { .. }) {
            command.action = Action::None;
        }
        let is_profiled = command.event.is_profiled();
        match (started, self.submissions.back_mut()) {
            (Started::Task(step), _) => self.task = Some((command, step)),
            (Started::Whole, Some(last)) if !had_action && self.open.is_empty() => {
                last.commands.push(command)
            }
            (Started::Whole, _) => {
                self.open.push(command);
                // Only a submission of its own tells when a command ended.
                if is_profiled {
                    self.close(None);
                }
            }
            (Started::Read(reading), _) => {
                self.open.push(command);
                self.close(Some(reading));
            }
        }
    }

    /// A read that arrives shows that all before it is done, so a submission needs no other wait.
    fn close(&mut self, reading: Option<Pending<()>>) {
        let backend = self.launcher.backend.clone();
        let collecting = self.launcher.collect();
        let arriving = reading.map_or_else(|| backend.wait(), Ok);
        let checkpoint = backend.checkpoint();
        let outcomes = Box::pin(async move {
            let collected = collecting.await;
            let arrived = async { arriving?.await }.await;
            let waited = if arrived.is_ok() { Ok(()) } else { async { backend.wait()?.await }.await };
            [checkpoint().and(waited).and(collected), arrived]
        });
        self.submissions.push_back(Submission { commands: std::mem::take(&mut self.open), outcomes });
    }

    /// Closes the open submission, and ends the oldest one if its outcomes have come. Tells whether they had.
    pub fn end_oldest(&mut self, context: &mut Context, on_end: OnEnd) -> bool {
        if !self.open.is_empty() && self.submissions.len() < GATHER_AT {
            self.close(None);
        }
        let oldest = self.submissions.front_mut().map(|oldest| oldest.outcomes.as_mut().poll(context));
        let Some(Poll::Ready(outcomes)) = oldest else { return false };
        let [shared, of_read] = outcomes.map(|outcome| outcome.err().map(|error| Failure::new(error, false)));
        for command in &self.submissions.pop_front().expect("it was just polled").commands {
            let stop = command.event.launch.get().and_then(|launch| launch.error.get());
            let failure = match &command.action {
                Action::None => stop.map(|error| Failure::new(error.clone(), false)).or(shared.clone()),
                _ => of_read.clone(),
            };
            on_end(command, failure);
        }
        true
    }

    /// Takes the task one step further, if it may run and its device has answered. Tells whether it did.
    pub fn step_task(&mut self, context: &mut Context, on_end: OnEnd) -> bool {
        let may_run = self.open.is_empty() && self.submissions.is_empty();
        let Some((command, step)) = self.task.as_mut().filter(|_| may_run) else { return false };
        command.event.status.set(Status::Running);
        match step.as_mut().poll(context) {
            Poll::Pending => return false,
            Poll::Ready(Ok(Some(rest))) => *step = Box::pin(rest.round()),
            Poll::Ready(outcome) => {
                on_end(command, outcome.err().map(|error| Failure::new(error, false)));
                self.task = None;
            }
        }
        true
    }
}
