//! The devices that can share contexts, and the calls that make their commands progress.

use crate::backend::interface::DeviceInfo;
use crate::launch::launcher::Launcher;
use crate::launch::thread::CompilerThread;
use crate::report::error::{Code, Error, Result, fail};
use crate::schedule::event::{CommandType, Event};
use crate::schedule::scheduler::{NextPoll, Obstacle, Scheduler};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::task::Waker;

/// Clones are handles to one platform. It and all that is made with it belong to one thread.
///
/// A command starts as soon as it can, but its event completes only in a call of [`Platform::poll`] or of one
/// that blocks. A launch that may be long also needs such calls to go on.
#[derive(Clone)]
pub struct Platform(Rc<PlatformState>);

struct PlatformState {
    scheduler: RefCell<Scheduler>,
    /// The default device comes first.
    devices: RefCell<Vec<Rc<DeviceState>>>,
    thread: Option<Rc<dyn CompilerThread>>,
}

pub(super) struct DeviceState {
    /// The scheduler knows the device by this index.
    pub index: usize,
    pub info: DeviceInfo,
    pub launcher: Rc<Launcher>,
    pub budget: Cell<f64>,
    /// These are the extensions that the device lists, and whose macros its builds define.
    pub extensions: RefCell<Vec<&'static str>>,
}

impl Default for Platform {
    fn default() -> Platform {
        Platform::new(None)
    }
}

impl PartialEq for Platform {
    fn eq(&self, other: &Platform) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Platform {
    /// Without a thread for the compiler, all is compiled on the calling one.
    pub fn new(thread: Option<Rc<dyn CompilerThread>>) -> Platform {
        Platform(Rc::new(PlatformState {
            scheduler: Scheduler::new().into(),
            devices: RefCell::default(),
            thread,
        }))
    }

    pub(super) fn thread(&self) -> Option<Rc<dyn CompilerThread>> {
        self.0.thread.clone()
    }

    pub(super) fn device_states(&self) -> &RefCell<Vec<Rc<DeviceState>>> {
        &self.0.devices
    }

    /// Lends the scheduler, and afterwards runs the callbacks that have become due.
    pub(super) fn with_scheduler<T>(&self, work: impl FnOnce(&mut Scheduler) -> T) -> T {
        let result = work(&mut self.0.scheduler.borrow_mut());
        self.run_callbacks();
        result
    }

    fn run_callbacks(&self) {
        let notified = self.0.scheduler.borrow_mut().take_notified();
        notified.iter().for_each(Event::run_due_callbacks);
    }

    /// Gives the time in nanoseconds, by the clock that profiles every device's commands.
    pub fn now(&self) -> u64 {
        self.0.scheduler.borrow().now()
    }

    /// Ends the commands that are done, submits those that are ready, and takes long ones one step further.
    pub fn poll(&self, waker: &Waker) -> NextPoll {
        self.with_scheduler(|scheduler| scheduler.poll(waker))
    }

    /// Blocks until the events are complete, well or not. It reports none of their failures.
    pub fn block(&self, events: &[Event]) -> Result<(), Obstacle> {
        self.with_scheduler(|scheduler| scheduler.block(events, false))
    }

    /// Blocks until the event is complete or a long launch has gone a fraction of a second further.
    pub fn block_briefly(&self, event: &Event) -> Result<(), Obstacle> {
        self.with_scheduler(|scheduler| scheduler.block(std::slice::from_ref(event), true))
    }

    /// Blocks until the event is complete, and reports its failure.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.block(std::slice::from_ref(event)).map_err(|obstacle| cannot_block("a wait", obstacle))?;
        event.check()
    }

    /// Fails a user event or a command that has not started, or a long launch after its present round. Any other
    /// command completes as if this had not been called.
    pub fn cancel(&self, event: &Event) {
        self.with_scheduler(|scheduler| scheduler.cancel(event));
    }

    /// Ends a user event. A negative status fails the commands that wait for it.
    pub fn set_user_event_status(&self, event: &Event, status: i32) -> Result<()> {
        if event.command_type() != CommandType::User {
            fail!(InvalidEvent, "only a user event's status can be set");
        }
        if status > 0 {
            fail!(InvalidValue, "the status must be COMPLETE or negative");
        }
        if event.is_complete() {
            fail!(InvalidOperation, "a user event's status can be set only once");
        }
        let error = (status < 0)
            .then(|| Error::new(Code::InvalidOperation, "a user event was given a negative status"));
        event.user_error.set(error.as_ref().map(|_| status));
        self.with_scheduler(|scheduler| scheduler.end_user_event(event, error));
        Ok(())
    }
}

/// Says why `what` cannot block.
pub(super) fn cannot_block(what: &str, obstacle: Obstacle) -> Error {
    let why = match obstacle {
        Obstacle::UserEvent => "behind a user event: set that event's status first",
        Obstacle::Device => "on WebGPU here: pass false for `blocking`, and await the event",
    };
    Error::new(Code::InvalidOperation, format!("{what} cannot block {why}"))
}
