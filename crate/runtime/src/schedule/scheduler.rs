//! Submits each command as soon as its dependencies allow and its memory is on its device.
//!
//! Nothing happens by itself: the host polls the scheduler, or blocks in it. A queued command is registered with
//! the one thing that it waits for next, so the cost of a command does not depend on how many others are queued.

use super::command::{Access, Action, Command, Dependencies, Dependency};
use super::device_queue::{DeviceQueue, Started};
use super::event::{CommandType, Event, Status};
use super::pending_reads::PendingReads;
use super::warm_up::WarmUp;
use crate::backend::host::HostRegion;
use crate::backend::interface::Backend;
use crate::backend::rect::Rect;
use crate::launch::launcher::Launcher;
use crate::memory::storage::{MigrationTarget, Region, Storage};
use crate::report::error::{Code, Error, Result};
use crate::report::failure::Failure;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use web_time::Instant;

/// Later warm-ups wait, so that the variants of those under way stay in the cache.
const MAX_ACTIVE_WARM_UPS: usize = 4;

/// When the host should poll again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextPoll {
    /// Only a new command or a user event can change anything.
    Idle,
    /// A device will wake the poll's waker. Natively no device does so, and the host blocks or polls on a timer.
    WhenWoken,
    /// A long command has more to do, once the host has seen to its own work.
    Soon,
}

/// Why a call cannot block until some commands have ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    UserEvent,
    /// The commands need a browser's WebGPU, and the host has no way to block on it.
    Device,
}

pub struct Scheduler {
    devices: Vec<DeviceQueue>,
    /// The queued commands are kept by their sequence numbers. Each number is in exactly one place: an event's
    /// `dependents`, a device's `blocked`, or `changes.woken`.
    queued: FxHashMap<u64, Command>,
    /// These migrations may be under way, by their storages' ids. No other command uses a storage meanwhile.
    migrations: FxHashMap<u64, Event>,
    pub pending_reads: PendingReads,
    warm_ups: Vec<WarmUp>,
    changes: Changes,
}

/// What follows from events that have changed their status.
struct Changes {
    /// These queued commands are to be looked at again.
    woken: VecDeque<u64>,
    /// These events have callbacks that may be due.
    notified: Vec<Event>,
    epoch: Instant,
    /// The last profiled command on each device ended at this time.
    last_ends: Vec<u64>,
}

impl Changes {
    fn now(&self) -> u64 {
        self.epoch.elapsed().as_nanos() as u64 + 1
    }

    fn notify(&mut self, event: &Event) {
        if event.has_callbacks() {
            self.notified.push(event.clone());
        }
    }

    fn set_status(&mut self, event: &Event, status: Status) {
        event.status.set(status);
        event.awaits_user.set(false);
        self.woken.extend(event.dependents.take());
        self.notify(event);
    }

    fn end(&mut self, command: &Command, failure: Option<Rc<Failure>>) {
        command.conclude(failure);
        if let Some(times) = &command.event.times {
            let now = self.now();
            let [queued, submitted, ..] = times.get();
            let last_end = &mut self.last_ends[command.device];
            let start = submitted.max(*last_end);
            // A browser's timestamps are coarse, and yet every launch takes some time.
            let taken = command.event.device_nanoseconds.get().map_or(u64::MAX, |taken| taken.max(1));
            *last_end = now.min(start.saturating_add(taken));
            times.set([queued, submitted, start, *last_end]);
        }
        self.set_status(&command.event, Status::Complete);
    }
}

impl Scheduler {
    pub fn new() -> Scheduler {
        Scheduler {
            devices: Vec::new(),
            queued: FxHashMap::default(),
            migrations: FxHashMap::default(),
            pending_reads: PendingReads::default(),
            warm_ups: Vec::new(),
            changes: Changes {
                woken: VecDeque::new(),
                notified: Vec::new(),
                epoch: Instant::now(),
                last_ends: Vec::new(),
            },
        }
    }

    /// Gives the device's index.
    pub fn add_device(&mut self, launcher: Rc<Launcher>) -> usize {
        self.devices.push(DeviceQueue::new(launcher));
        self.changes.last_ends.push(0);
        self.devices.len() - 1
    }

    /// Gives the time, in nanoseconds above zero, by the clock that profiling uses.
    pub fn now(&self) -> u64 {
        self.changes.now()
    }

    /// Gives the events whose callbacks the caller must run, once it has let go of the scheduler.
    pub fn take_notified(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.changes.notified)
    }

    fn backend(&self, device: usize) -> &Rc<dyn Backend> {
        &self.devices[device].launcher.backend
    }

    /// Gives the device from which a storage must migrate before `device` can use it.
    fn source_for(&self, storage: &Storage, device: usize) -> Option<usize> {
        let source = storage.source_for(&**self.backend(device))?;
        self.devices.iter().position(|other| other.launcher.backend.is(&*source))
    }

    /// Takes a new command. After an error it is as if the command had never been given.
    pub fn enqueue(&mut self, mut command: Command) -> Result<()> {
        if !self.is_ready(&mut command) {
            let taken = command.take_data();
            let sequence = command.event.sequence;
            if taken.is_ok() {
                self.queued.insert(sequence, command);
            }
            self.submit_woken();
            return taken;
        }
        if let Some(failure) = command.inherited_failure() {
            return Err(failure.error.clone());
        }
        let device = command.device;
        let started = self.start(&mut command)?;
        self.submit(command, started);
        if self.backend(device).is_synchronous() {
            while self.end_oldest(device, &mut Context::from_waker(Waker::noop())) {}
            self.submit_woken();
        }
        Ok(())
    }

    /// Tells whether a command can be submitted now. If not, it is registered with what it waits for.
    fn is_ready(&mut self, command: &mut Command) -> bool {
        let sequence = command.event.sequence;
        if command.unmet_dependency().is_none() {
            if is_skipped(command) && has_ended(&command.dependencies) {
                return true;
            }
            if !self.devices[command.device].admits(&command.action) {
                self.devices[command.device].blocked.push_back(sequence);
                return false;
            }
            if self.devices.len() > 1 && !is_skipped(command) {
                let Command { action, device, dependencies, .. } = command;
                action.visit_memory(&|_| false, &mut |storage, access| {
                    let migration = self.migrate(storage, *device, access == Access::Replace);
                    dependencies.extend(migration.map(|migration| (migration, Dependency::Data)));
                });
            }
        }
        command.unmet_dependency().map(|earlier| earlier.dependents.borrow_mut().push(sequence)).is_none()
    }

    /// Gives the migration that must end before a device uses a storage, and queues one if need be. A command
    /// that `replaces` all the bytes needs none of its own.
    pub fn migrate(&mut self, storage: &Rc<Storage>, device: usize, replaces: bool) -> Option<Event> {
        if let Some(migration) = self.migrations.get(&storage.id).filter(|migration| !migration.is_complete())
        {
            return Some(migration.clone());
        }
        let source = self.source_for(storage, device).filter(|_| !replaces)?;
        let rect = Rect::linear(0, storage.size.into());
        let memory =
            Rc::new(MigrationTarget { storage: storage.clone(), backend: self.backend(device).clone() });
        let action = Action::Migrate {
            from: Region { storage: storage.clone(), rect },
            to: HostRegion { memory, rect },
        };
        let event = Event::new(storage.context, CommandType::MigrateMemObjects, Some(source), None);
        if self.migrations.len() == self.migrations.capacity() {
            self.migrations.retain(|_, migration| !migration.is_complete());
        }
        self.migrations.insert(storage.id, event.clone());
        self.queued.insert(event.sequence, Command::new(event.clone(), action, Dependencies::new(), None));
        self.changes.woken.push_back(event.sequence);
        Some(event)
    }

    fn start(&mut self, command: &mut Command) -> Result<Started> {
        if let Some(times) = &command.event.times {
            // Compiling is no part of the time that a launch takes.
            self.devices[command.device].compile(&command.action)?;
            times.update(|[queued, ..]| [queued, self.now(), 0, 0]);
        }
        match command.action {
            Action::None => Ok(Started::Whole),
            _ => self.devices[command.device].start(command),
        }
    }

    fn submit(&mut self, command: Command, started: Started) {
        if matches!(command.action, Action::None) && has_ended(&command.dependencies) {
            return self.changes.end(&command, None);
        }
        self.changes.set_status(&command.event, Status::Submitted);
        self.devices[command.device].push(command, started);
    }

    /// Submits the queued commands that have become ready, and tells whether there were any.
    fn submit_woken(&mut self) -> bool {
        let mut has_submitted = false;
        while let Some(sequence) = self.next_woken() {
            let Some(mut command) = self.queued.remove(&sequence) else { continue };
            if !self.is_ready(&mut command) {
                self.queued.insert(sequence, command);
                continue;
            }
            let started = match command.inherited_failure() {
                Some(failure) => Err(failure),
                None => self.start(&mut command).map_err(|error| Failure::new(error, false)),
            };
            // A command that cannot run still ends in order, since later ones may come after it alone.
            let started = started.unwrap_or_else(|failure| {
                command.skip(failure);
                Started::Whole
            });
            self.submit(command, started);
            has_submitted = true;
        }
        has_submitted
    }

    fn next_woken(&mut self) -> Option<u64> {
        let mut free = self.devices.iter_mut().filter(|device| !device.is_busy());
        self.changes.woken.pop_front().or_else(|| free.find_map(|device| device.blocked.pop_front()))
    }

    fn end_oldest(&mut self, device: usize, context: &mut Context) -> bool {
        self.devices[device].end_oldest(context, &mut |command, failure| self.changes.end(command, failure))
    }

    /// Submits what is ready, and ends at most one submission of each device, so that a caller which blocks does so
    /// no longer than it needs. Tells whether anything happened.
    fn advance(&mut self, context: &mut Context) -> bool {
        let has_submitted = self.submit_woken();
        (0..self.devices.len()).fold(has_submitted, |any, device| self.end_oldest(device, context) | any)
    }

    /// Takes each task one step further, and tells whether any went.
    fn step_tasks(&mut self, context: &mut Context) -> bool {
        let mut has_stepped = false;
        for device in &mut self.devices {
            has_stepped |=
                device.step_task(context, &mut |command, failure| self.changes.end(command, failure));
        }
        has_stepped
    }

    /// A warm-up that needs no other thread ends in this call, which then reports its failure.
    pub fn add_warm_up(&mut self, mut warm_up: WarmUp) -> Result<()> {
        let may_start = self.warm_ups.len() < MAX_ACTIVE_WARM_UPS;
        match if may_start { warm_up.poll(&mut Context::from_waker(Waker::noop())) } else { Poll::Pending } {
            Poll::Ready(outcome) => outcome.map(|()| self.end_user_event(&warm_up.event, None)),
            Poll::Pending => {
                self.warm_ups.push(warm_up);
                Ok(())
            }
        }
    }

    fn poll_warm_ups(&mut self, context: &mut Context) {
        for mut warm_up in std::mem::take(&mut self.warm_ups) {
            // It may have been cancelled.
            if warm_up.event.is_complete() {
                continue;
            }
            let is_active = self.warm_ups.len() < MAX_ACTIVE_WARM_UPS;
            match if is_active { warm_up.poll(context) } else { Poll::Pending } {
                Poll::Ready(outcome) => self.end_user_event(&warm_up.event, outcome.err()),
                Poll::Pending => self.warm_ups.push(warm_up),
            }
        }
    }

    pub fn poll(&mut self, waker: &Waker) -> NextPoll {
        let context = &mut Context::from_waker(waker);
        self.poll_warm_ups(context);
        while self.advance(context) {}
        let has_stepped = self.step_tasks(context);
        while has_stepped && self.advance(context) {}
        let improving =
            self.devices.iter().filter(|device| device.launcher.poll_improvements(context)).count();
        if improving == 0 && self.warm_ups.is_empty() && self.devices.iter().all(DeviceQueue::is_idle) {
            NextPoll::Idle
        } else if has_stepped && self.devices.iter().any(DeviceQueue::has_task) {
            NextPoll::Soon
        } else {
            NextPoll::WhenWoken
        }
    }

    /// Gives, for each device, whether it must work for these events to end and for `command` to run. A caller that
    /// blocks cannot hear from the compiler's thread, so warm-ups that may be in the way are finished here.
    pub fn devices_needed(
        &mut self,
        events: &[Event],
        command: Option<&Command>,
    ) -> Result<Vec<bool>, Obstacle> {
        let needed = self.find_devices_needed(events, command);
        if needed != Err(Obstacle::UserEvent) {
            return needed;
        }
        self.warm_ups.iter_mut().for_each(WarmUp::hurry);
        self.poll_warm_ups(&mut Context::from_waker(Waker::noop()));
        self.find_devices_needed(events, command)
    }

    fn find_devices_needed(
        &self,
        events: &[Event],
        command: Option<&Command>,
    ) -> Result<Vec<bool>, Obstacle> {
        let mut needed = vec![false; self.devices.len()];
        let mut seen = FxHashMap::default();
        let mut events: Vec<&Event> = events.iter().filter(|event| !event.is_complete()).collect();
        let mut command = command;
        loop {
            if let Some(command) = command.take() {
                needed[command.device] = true;
                command.action.visit_memory(&|_| false, &mut |storage, access| {
                    if let Some(source) = self.source_for(storage, command.device) {
                        needed[source] |= access != Access::Replace;
                    }
                });
                events.extend(command.dependencies.iter().map(|(earlier, _)| earlier));
            }
            let Some(event) = events.pop() else { break };
            if event.status.get() != Status::Complete && seen.insert(event.sequence, ()).is_none() {
                needed[event.device.ok_or(Obstacle::UserEvent)?] = true;
                command = self.queued.get(&event.sequence);
            }
        }
        let can_block = (0..needed.len()).all(|device| !needed[device] || self.backend(device).can_block());
        if can_block { Ok(needed) } else { Err(Obstacle::Device) }
    }

    /// Blocks until the events are complete or, if `one_step`, a task has gone a step further.
    pub fn block(&mut self, events: &[Event], one_step: bool) -> Result<(), Obstacle> {
        let mut needed = self.devices_needed(events, None)?;
        let context = &mut Context::from_waker(Waker::noop());
        let mut rest = events;
        let outcome = loop {
            let mut is_done = || {
                while rest.split_first().is_some_and(|(first, _)| first.is_complete()) {
                    rest = &rest[1..];
                }
                rest.is_empty()
            };
            if is_done() {
                break Ok(());
            }
            self.set_blocking(&needed);
            if self.advance(context) {
                continue;
            }
            if self.step_tasks(context) {
                if one_step {
                    break Ok(());
                }
            } else if needed.contains(&false) {
                // Memory may have come to be on a device that did not seem to be needed.
                needed.fill(true);
            } else {
                break Err(Obstacle::Device);
            }
        };
        needed.fill(false);
        self.set_blocking(&needed);
        self.submit_woken();
        outcome
    }

    fn set_blocking(&self, needed: &[bool]) {
        for (device, &is_needed) in self.devices.iter().zip(needed) {
            device.launcher.backend.set_blocking(is_needed);
        }
    }

    /// Ends a user event, and submits what waited for it.
    pub fn end_user_event(&mut self, event: &Event, error: Option<Error>) {
        if let Some(error) = error {
            event.failures.borrow_mut().add(&Failure::new(error, true));
        }
        self.changes.set_status(event, Status::Complete);
        self.submit_woken();
    }

    /// Fails a user event or a queued command at once, and a long launch after its present round.
    pub fn cancel(&mut self, event: &Event) {
        let cancelled = || Error::new(Code::Cancelled, "the command was cancelled");
        if event.is_complete() {
            return;
        }
        if event.device.is_none() {
            self.end_user_event(event, Some(cancelled()));
        } else if let Some(command) = self.queued.get_mut(&event.sequence) {
            command.skip(Failure::new(cancelled(), true));
            self.changes.notify(event);
        } else if let Some(launch) = event.launch.get() {
            launch.is_cancelled.set(true);
        }
    }
}

/// Tells whether a command will give its device nothing to do.
fn is_skipped(command: &Command) -> bool {
    matches!(command.action, Action::None) || command.inherited_failure().is_some()
}

fn has_ended(dependencies: &Dependencies) -> bool {
    dependencies.iter().all(|(earlier, _)| earlier.status.get() == Status::Complete)
}
