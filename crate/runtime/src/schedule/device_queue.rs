//! The commands that one device has been given, which it runs and ends in order.
//!
//! Learning that a command is done costs a round trip to the GPU, so commands share one: they gather until the next
//! poll, or a read, closes their *submission*. A command that goes out in several steps is a *task* instead. It
//! starts once all the submissions have ended, and the device takes nothing else until it has.
//!
//! A watched launch is *unconfirmed* until the host learns whether it was suspended. Launches and reads follow it
//! without waiting, since it hardly ever is. If it was, those launches have found the gate closed and done nothing,
//! and those reads are not committed. The queue then *rewinds*: it resumes the launch as a task, and *replays* all
//! that came after it. Commands that cannot be gated wait until no launch is unconfirmed.

use super::command::{Access, Action, Command};
use super::event::{Event, Status};
use super::stream::{self, Direction};
use crate::backend::host::HostRegion;
use crate::backend::interface::{Checkpoint, Pending, TIMED_PASSES};
use crate::launch::job::{Job, LaunchState};
use crate::launch::launcher::{Attempt, Launcher};
use crate::launch::long_launch::LongLaunch;
use crate::memory::storage::Region;
use crate::report::error::{Code, Result, fail};
use crate::report::failure::Failure;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};
use webcl_passes::watchdog::Mode;

/// With this many submissions on their way, commands gather for longer.
const GATHER_AT: usize = 4;
/// With this many, later commands stay queued. That bounds the staging memory and the driver's work for each.
const MAX_SUBMISSIONS: usize = 32;
/// On a shared device, a command that stays queued comes too late for the host's own work.
const MAX_SHARED_SUBMISSIONS: usize = 256;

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
    /// The backend has it all, and times it in these passes.
    Timed(Range<u32>),
    Read(Pending<()>),
    Task(Step),
}

/// This is told of each command that has ended, and how its action failed.
pub type OnEnd<'a> = &'a mut dyn FnMut(&Command, Option<Rc<Failure>>);

pub struct DeviceQueue {
    pub launcher: Rc<Launcher>,
    /// These commands come after all the submissions, and before the task.
    open: Vec<Command>,
    /// The stopwatch has timed these of the open commands, in these passes.
    timed: Vec<(Event, Range<u32>)>,
    /// These cover the operations of the open commands that came before a shared one.
    checkpoints: RefCell<Vec<Checkpoint>>,
    submissions: VecDeque<Submission>,
    task: Option<(Command, Step)>,
    /// So many of the commands in `open` and `submissions` are unconfirmed launches.
    unconfirmed: usize,
    /// A command waits for there to be none.
    awaits_confirmation: bool,
    /// A submission has failed, so the gate's state is unknown.
    distrusts_gate: bool,
    /// While the queue rewinds, this holds the suspended launch and the later commands that have come back.
    rewound: Vec<Command>,
    /// These commands come after the task, and are started again in order. One with a step is a task already.
    replays: VecDeque<(Command, Option<Step>)>,
    /// These queued commands, by their sequence numbers, wait only for the device to be less busy.
    pub blocked: VecDeque<u64>,
}

impl DeviceQueue {
    pub fn new(launcher: Rc<Launcher>) -> DeviceQueue {
        DeviceQueue {
            launcher,
            open: Vec::new(),
            timed: Vec::new(),
            checkpoints: RefCell::default(),
            submissions: VecDeque::new(),
            task: None,
            unconfirmed: 0,
            awaits_confirmation: false,
            distrusts_gate: false,
            rewound: Vec::new(),
            replays: VecDeque::new(),
            blocked: VecDeque::new(),
        }
    }

    pub fn has_task(&self) -> bool {
        self.task.is_some()
    }

    /// A busy device takes no command.
    pub fn is_busy(&self) -> bool {
        self.has_task() || self.is_repeating() || self.is_full() || self.awaits_confirmation
    }

    fn is_full(&self) -> bool {
        self.submissions.len()
            >= if self.launcher.is_shared.get() { MAX_SHARED_SUBMISSIONS } else { MAX_SUBMISSIONS }
    }

    /// Tells whether the device can take this action now. If it cannot, it is busy until it can.
    pub fn admits(&mut self, action: &Action) -> bool {
        let changes_memory_at_once = match action {
            Action::Write { to, is_lent, .. } => !(*is_lent && self.streams(to)),
            Action::Copy { .. } | Action::Fill { .. } => true,
            // No earlier launch can notice a change to memory that none has used.
            Action::External { region, writes, .. } => *writes && region.storage.is_used.get(),
            Action::None | Action::Read { .. } | Action::Migrate { .. } | Action::Launch { .. } => false,
        };
        self.awaits_confirmation |= changes_memory_at_once && self.unconfirmed > 0;
        !self.is_busy()
    }

    pub fn is_idle(&self) -> bool {
        self.open.is_empty() && self.submissions.is_empty() && !self.has_task() && !self.is_repeating()
    }

    fn is_repeating(&self) -> bool {
        !self.rewound.is_empty() || !self.replays.is_empty()
    }

    fn streams(&self, region: &Region) -> bool {
        region.rect.bytes() >= stream::LEAST_BYTES
            && !self.launcher.backend.is_synchronous()
            && !region.storage.is_shared.get()
    }

    /// Hands the action to the backend, and records the memory that it uses. That memory must be current here.
    /// After an error the command is as it was.
    pub fn start(&self, command: &mut Command) -> Result<Started> {
        debug_assert!(!self.has_task());
        let mut is_shared = matches!(command.action, Action::External { .. });
        if self.launcher.is_shared.get() {
            command.action.visit_memory(&|_| false, &mut |storage, _| is_shared |= storage.is_shared.get());
        }
        if !is_shared {
            return self.start_action(command);
        }
        // The host may have destroyed or mapped its object. So the command goes out alone, and fails alone.
        let flushed_checkpoint = || {
            // A failure to submit shows at the checkpoint.
            _ = self.launcher.flush();
            self.launcher.backend.checkpoint()
        };
        self.checkpoints.borrow_mut().push(flushed_checkpoint());
        let started = self.start_action(command);
        command.checkpoint = Some(flushed_checkpoint());
        started
    }

    fn start_action(&self, command: &mut Command) -> Result<Started> {
        let Command { event, action, footprint, unconfirmed, .. } = command;
        let launcher = &self.launcher;
        let backend = &launcher.backend;
        let mut variant = None;
        let mut started = Started::Whole;
        match &*action {
            Action::None => {}
            Action::Write { from, to, is_lent } => {
                if *is_lent && self.streams(to) {
                    started = self.stream(
                        if to.is_whole() { Direction::Replace } else { Direction::Write },
                        to,
                        from,
                    )?;
                } else {
                    let target = to.storage.replica(backend)?;
                    from.view(&mut |data, from| backend.write(data, from, &target, to.rect))?;
                }
            }
            Action::Read { from, to } | Action::Migrate { from, to } if self.streams(from) => {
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
            }
            Action::Fill { pattern, to } => {
                backend.fill(pattern, &to.storage.replica(backend)?, to.rect)?;
            }
            Action::External { region, work, .. } => work(&region.storage.replica(backend)?)?,
            Action::Launch { kernel, grid, budget } => {
                let is_gated = self.unconfirmed > 0;
                let attempt = if event.launch.get().is_some() { Attempt::Again } else { Attempt::First };
                if event.launch.get().is_some_and(|launch| launch.is_cancelled.get()) {
                    fail!(Cancelled, "the launch of `{}` was cancelled", kernel.signature().name);
                }
                if !is_gated && !event.is_profiled() {
                    variant = launcher.repeat(kernel, grid)?;
                }
                if variant.is_none() {
                    let job = launcher.prepare(kernel, grid, attempt, is_gated)?;
                    variant = Some(job.variant.clone());
                    let state = || event.launch.get_or_init(Rc::<LaunchState>::default);
                    if launcher.is_direct(&job, is_gated) {
                        if event.is_profiled() {
                            backend.start_stopwatch();
                        }
                        let sent = launcher.run_whole(&job, (job.code.watch.mode != Mode::Off).then(state));
                        let passes = event.is_profiled().then(|| backend.stop_stopwatch()).flatten();
                        sent?;
                        started = passes.map_or(Started::Whole, Started::Timed);
                        *unconfirmed = job.can_suspend().then(|| Box::new(job));
                    } else {
                        started = Started::Task(self.long_launch(job, *budget, state()));
                    }
                }
            }
        }
        let writes = |arg: usize| variant.as_ref().is_some_and(|variant| variant.writes[arg]);
        action.visit_memory(&writes, &mut |storage, access| {
            storage.is_used.set(true);
            footprint.push((storage.taint_set.clone(), access));
            if access != Access::Read {
                storage.note_write(&**backend);
            }
        });
        Ok(started)
    }

    /// Compiles what the action needs, if it is a launch.
    pub fn compile(&self, action: &Action) -> Result<()> {
        let Action::Launch { kernel, grid, .. } = action else { return Ok(()) };
        self.launcher.backend.load(&*self.launcher.prepare(kernel, grid, Attempt::Again, false)?.code.code)
    }

    fn long_launch(&self, job: Job, budget: f64, state: &Rc<LaunchState>) -> Step {
        Box::pin(LongLaunch::new(self.launcher.clone(), job, budget, state.clone()).round())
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

    /// Takes a command whose action has been started or skipped, to end it in order.
    pub fn push(&mut self, mut command: Command, started: Started) {
        let had_action = !matches!(command.action, Action::None);
        self.unconfirmed += usize::from(command.unconfirmed.is_some());
        // A read commits its target when it ends. Other actions let go of their memory now, unless they may
        // have to be replayed.
        if !command.action.is_read() && self.unconfirmed == 0 {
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
                // The host's clock tells only when the last command of a submission ended.
                if is_profiled {
                    self.close(None);
                }
            }
            (Started::Timed(passes), _) => {
                let is_due = self.submissions.len() < GATHER_AT || passes.end > TIMED_PASSES / 2;
                self.timed.push((command.event.clone(), passes));
                self.open.push(command);
                if is_due {
                    self.close(None);
                }
            }
            (Started::Read(reading), _) => {
                self.open.push(command);
                self.close(Some(reading));
            }
        }
    }

    /// Starts to bring back the times of the open commands, if the stopwatch has any.
    fn read_times(&mut self) -> Option<Pending<()>> {
        let timed = std::mem::take(&mut self.timed);
        let reading = self.launcher.backend.read_stopwatch()?;
        Some(Box::pin(async move {
            let nanoseconds = reading.await?;
            for (event, passes) in timed {
                event.device_nanoseconds.set(passes.map(|pass| nanoseconds[pass as usize]).sum());
            }
            Ok(())
        }))
    }

    /// A read that arrives shows that all before it is done, so a submission needs no other wait.
    fn close(&mut self, reading: Option<Pending<()>>) {
        let backend = self.launcher.backend.clone();
        let collecting = self.launcher.collect();
        let timer = self.launcher.timer();
        let mut timing = self.read_times();
        let arriving = reading.or_else(|| timing.take()).map_or_else(|| backend.wait(), Ok);
        let mut checkpoints = self.checkpoints.take();
        checkpoints.push(backend.checkpoint());
        let outcomes = Box::pin(async move {
            let collected = collecting.await;
            let arrived = async { arriving?.await }.await;
            if let Some(timing) = timing {
                // Without timestamps, the host's clock serves.
                _ = timing.await;
            }
            let waited = if arrived.is_ok() { Ok(()) } else { async { backend.wait()?.await }.await };
            let shared =
                checkpoints.into_iter().try_for_each(|checkpoint| checkpoint()).and(waited).and(collected);
            if shared.is_ok() {
                timer();
            }
            [shared, arrived]
        });
        self.submissions.push_back(Submission { commands: std::mem::take(&mut self.open), outcomes });
    }

    /// Starts what is to be replayed, closes the open submission, and ends the oldest one if its outcomes have
    /// come. Tells whether anything started or ended.
    pub fn end_oldest(&mut self, context: &mut Context, on_end: OnEnd) -> bool {
        let has_replayed = self.replay();
        if !self.open.is_empty() && self.submissions.len() < GATHER_AT {
            self.close(None);
        }
        let oldest = self.submissions.front_mut().map(|oldest| oldest.outcomes.as_mut().poll(context));
        let Some(Poll::Ready(outcomes)) = oldest else { return has_replayed };
        let [shared, of_read] = outcomes.map(|outcome| outcome.err().map(|error| Failure::new(error, false)));
        let commands = self.submissions.pop_front().expect("it was just polled").commands;
        if let Some(failure) = shared.as_ref().filter(|_| self.unconfirmed > 0) {
            self.distrust_gate(failure);
        }
        for mut command in commands {
            self.unconfirmed -= usize::from(command.unconfirmed.is_some());
            let is_suspended =
                || command.event.launch.get().is_some_and(|launch| launch.suspension.borrow().is_some());
            if !self.rewound.is_empty() || (!self.distrusts_gate && is_suspended()) {
                command.event.device_nanoseconds.take();
                self.rewound.push(command);
            } else if let Some(Err(mut error)) = command.checkpoint.take().map(|checkpoint| checkpoint()) {
                if error.code == Code::ImplementationFailure {
                    error.code = Code::InvalidMemObject;
                }
                on_end(&command, Some(Failure::new(error, false)));
            } else if command.action.is_read() {
                on_end(&command, of_read.clone());
            } else {
                let own = command.event.launch.get().and_then(|launch| launch.error.take());
                on_end(&command, own.map(|error| Failure::new(error, false)).or(shared.clone()));
            }
        }
        self.settle();
        true
    }

    /// After a failure, it is not known which of the later commands the gate let through. So they fail too.
    fn distrust_gate(&mut self, failure: &Rc<Failure>) {
        self.distrusts_gate = true;
        self.awaits_confirmation = true;
        let submitted = self.submissions.iter_mut().flat_map(|submission| &mut submission.commands);
        for command in self.rewound.iter_mut().chain(submitted).chain(&mut self.open) {
            command.skip(failure.clone());
        }
    }

    /// Does what has waited for the unconfirmed launches, or for all that followed a suspended one to come back.
    fn settle(&mut self) {
        if self.unconfirmed == 0 {
            self.awaits_confirmation = false;
            if std::mem::take(&mut self.distrusts_gate) {
                self.launcher.state.discard();
            }
        }
        if self.rewound.is_empty() || !self.submissions.is_empty() || !self.open.is_empty() {
            return;
        }
        let waiting_task = self.task.take().map(|(command, step)| (command, Some(step)));
        let rewound =
            std::mem::take(&mut self.rewound).into_iter().enumerate().map(|(index, mut command)| {
                let job = command.unconfirmed.take().filter(|_| index == 0);
                // A launch that is replayed starts afresh.
                if let Some(state) = command.event.launch.get().filter(|_| index > 0) {
                    state.error.take();
                }
                let step = job.zip(command.event.launch.get()).and_then(|(job, state)| {
                    let Action::Launch { budget, .. } = command.action else { return None };
                    Some(self.long_launch(*job, budget, state))
                });
                (command, step)
            });
        let mut replays: VecDeque<_> = rewound.chain(waiting_task).collect();
        replays.append(&mut self.replays);
        self.replays = replays;
    }

    /// Starts the commands that are to be replayed, as far as the next task. Tells whether there were any.
    fn replay(&mut self) -> bool {
        let mut has_started = false;
        while !self.has_task()
            && self.rewound.is_empty()
            && !self.distrusts_gate
            && !self.is_full()
            && let Some((mut command, step)) = self.replays.pop_front()
        {
            let started = match (step, command.inherited_failure()) {
                (Some(step), _) => Ok(Started::Task(step)),
                _ if matches!(command.action, Action::None) => Ok(Started::Whole),
                (None, inherited) => {
                    command.footprint.clear();
                    let start = || self.start(&mut command).map_err(|error| Failure::new(error, false));
                    inherited.map_or_else(start, Err)
                }
            };
            let started = started.unwrap_or_else(|failure| {
                command.skip(failure);
                Started::Whole
            });
            self.push(command, started);
            has_started = true;
        }
        has_started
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
