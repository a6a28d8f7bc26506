//! The state of one command, as the host and later commands see it.

use crate::launch::job::LaunchState;
use crate::report::error::{Error, Result, fail};
use crate::report::failure::Failures;
use crate::report::finding::Finding;
use crate::report::sequence::next_sequence;
use smallvec::SmallVec;
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;
use std::rc::{Rc, Weak};

/// A cast to `u32` gives the number of OpenCL's `COMMAND_` constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandType {
    NdRangeKernel = 0x11f0,
    ReadBuffer = 0x11f3,
    WriteBuffer,
    CopyBuffer,
    ReadImage,
    WriteImage,
    CopyImage,
    CopyImageToBuffer,
    CopyBufferToImage,
    MapBuffer,
    MapImage,
    UnmapMemObject,
    Marker,
    ReadBufferRect = 0x1201,
    WriteBufferRect,
    CopyBufferRect,
    User,
    Barrier,
    MigrateMemObjects,
    FillBuffer,
    FillImage,
}

/// An event goes down through these, and may skip some. A cast to `i32` gives OpenCL's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// The command has ended, well or not.
    Complete,
    /// The command has its device to itself, and goes out in several steps.
    Running,
    /// The command's device has it. A user event starts here.
    Submitted,
    Queued,
}

type Callback = Box<dyn FnOnce(&Event)>;

/// Clones are handles to one event. Dropping them does not affect its command.
#[derive(Clone)]
pub struct Event(Rc<EventState>);

pub struct EventState {
    pub(crate) sequence: u64,
    pub(crate) context: u64,
    pub(crate) command_type: CommandType,
    /// This is the index of the command's device. A user event has none.
    pub(crate) device: Option<usize>,
    /// Only the scheduler lowers the status. Later commands are ordered by it alone.
    pub(crate) status: Cell<Status>,
    /// The first failure is the event's error. There is none before the status is `Complete`, unless the command
    /// was cancelled or refused while it was queued: it then keeps its place, so that later commands keep their order.
    pub(crate) failures: RefCell<Failures>,
    /// The host gave a user event this negative status.
    pub(crate) user_error: Cell<Option<i32>>,
    pub(crate) launch: OnceCell<Rc<LaunchState>>,
    /// These are the nanoseconds at which it was queued, submitted, started and ended, if its queue profiles.
    pub(crate) times: Option<Box<Cell<[u64; 4]>>>,
    /// The command ran for so long by its device's own clock.
    pub(crate) device_nanoseconds: Cell<Option<u64>>,
    /// It is a user event, or was queued behind one and has yet to be submitted.
    pub(crate) awaits_user: Cell<bool>,
    /// This is the latest read that had not ended when the command was queued behind it, or the command itself.
    pub(crate) latest_read: RefCell<Weak<EventState>>,
    /// These queued commands, by their sequence numbers, are looked at again when the status changes.
    pub(crate) dependents: RefCell<SmallVec<[u64; 1]>>,
    callbacks: RefCell<SmallVec<[(Status, Callback); 1]>>,
}

impl Deref for Event {
    type Target = EventState;

    fn deref(&self) -> &EventState {
        &self.0
    }
}

impl Event {
    pub(crate) fn new(
        context: u64,
        command_type: CommandType,
        device: Option<usize>,
        queued_at: Option<u64>,
    ) -> Event {
        Event(Rc::new(EventState {
            sequence: next_sequence(),
            context,
            command_type,
            device,
            status: Cell::new(if device.is_some() { Status::Queued } else { Status::Submitted }),
            failures: RefCell::default(),
            user_error: Cell::new(None),
            launch: OnceCell::new(),
            times: queued_at.map(|time| Box::new(Cell::new([time; 4]))),
            device_nanoseconds: Cell::new(None),
            awaits_user: Cell::new(device.is_none()),
            latest_read: RefCell::default(),
            dependents: RefCell::default(),
            callbacks: RefCell::default(),
        }))
    }

    pub fn command_type(&self) -> CommandType {
        self.command_type
    }

    pub fn status(&self) -> Status {
        if self.has_failed() { Status::Complete } else { self.status.get() }
    }

    pub fn is_complete(&self) -> bool {
        self.status() == Status::Complete
    }

    pub fn has_failed(&self) -> bool {
        self.failures.borrow().first().is_some()
    }

    /// Gives the error, if the command has failed, and leaves it for other calls to report.
    pub fn error(&self) -> Option<Error> {
        self.failures.borrow().first().map(|failure| failure.error.clone())
    }

    /// Reports the error, if the command has failed. Its queue and later reads then no longer do.
    pub fn check(&self) -> Result<()> {
        self.failures.borrow().report()
    }

    /// Gives OpenCL's number for the status, which is negative after a failure. That counts as reporting it.
    pub fn execution_status(&self) -> i32 {
        match self.check() {
            Ok(()) => self.status.get() as i32,
            Err(error) => self.user_error.get().unwrap_or(error.code.number()),
        }
    }

    /// Gives the share of a launch's work-groups that have gone to the device. Other commands go all at once.
    pub fn progress(&self) -> f64 {
        match self.launch.get() {
            Some(launch) => launch.progress.get(),
            None if self.status.get() == Status::Queued || self.has_failed() => 0.0,
            None => 1.0,
        }
    }

    /// Gives what the sanitizer found, once a launch of a program built with `-cl-sanitize` has ended.
    pub fn findings(&self) -> Vec<Finding> {
        self.launch.get().map(|launch| launch.findings.borrow().clone()).unwrap_or_default()
    }

    pub fn is_profiled(&self) -> bool {
        self.times.is_some()
    }

    /// Gives the nanoseconds, by the host's clock, at which the command was queued, submitted, started and ended.
    /// A launch that goes out whole lasts as long as its device's timestamps say, if the device has them.
    pub fn times(&self) -> Result<[u64; 4]> {
        match &self.times {
            Some(times) if self.is_complete() && !self.has_failed() => Ok(times.get()),
            _ => fail!(
                ProfilingInfoNotAvailable,
                "only a completed command of a queue with QUEUE_PROFILING_ENABLE has times"
            ),
        }
    }

    /// Tells whether this command, or one that it comes after, has yet to fill the host's memory.
    pub fn awaits_read(&self) -> bool {
        self.pending_read().is_some()
    }

    pub(crate) fn pending_read(&self) -> Option<Event> {
        self.latest_read.borrow().upgrade().map(Event).filter(|read| !read.is_complete())
    }

    pub(crate) fn set_latest_read(&self, read: &Event) {
        self.latest_read.replace(Rc::downgrade(&read.0));
    }

    /// Calls `callback` once the event has reached or passed `status`, which may be at once. The runtime is not
    /// in the middle of anything then, so the callback may use it.
    pub fn on_status(&self, status: Status, callback: impl FnOnce(&Event) + 'static) {
        if self.status() <= status {
            return callback(self);
        }
        self.callbacks.borrow_mut().push((status, Box::new(callback)));
    }

    pub(crate) fn has_callbacks(&self) -> bool {
        !self.callbacks.borrow().is_empty()
    }

    pub(crate) fn run_due_callbacks(&self) {
        for (status, callback) in self.callbacks.take() {
            if self.status() <= status {
                callback(self);
            } else {
                self.callbacks.borrow_mut().push((status, callback));
            }
        }
    }
}
