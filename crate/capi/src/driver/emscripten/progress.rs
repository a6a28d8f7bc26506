//! Makes commands progress, from the event loop.
//!
//! WebGPU answers only through the event loop, and Rust cannot be suspended in the middle of a function. So a call that
//! must wait leaves the rest of its work here and returns. The library then suspends the program, until a later
//! *turn* has done that work. Where the program cannot be suspended, the call blocks in the runtime.

use crate::boundary::error::{Result, fail};
use crate::boundary::pointer::Out;
use crate::boundary::program::{Suspension, program};
use crate::driver::call::Call;
use crate::driver::state::Driver;
use opencl_sys::cl_int;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Wake, Waker};
use webcl_runtime::{Event, NextPoll, Obstacle};

/// A host that only enqueues polls after so many commands, which frees those that have ended.
const COMMANDS_PER_POLL: u32 = 4096;

type DueCallback = Box<dyn FnOnce()>;

/// Events' callbacks that are due, oldest first. Clones share the list.
#[derive(Clone, Default)]
pub struct DueCallbacks(Rc<RefCell<VecDeque<DueCallback>>>);

impl DueCallbacks {
    /// The event's handle stays valid until the callback has run.
    pub fn push(&self, callback: impl FnOnce() + 'static, event: Rc<dyn Any>) {
        self.0.borrow_mut().push_back(Box::new(move || {
            callback();
            drop(event);
        }));
    }
}

type Rest = Box<dyn FnOnce(&Call) -> Result<()>>;

/// The rest of a call, and the events that it waits for.
struct Continuation {
    events: Vec<Event>,
    rest: Rest,
}

struct SuspendedCall {
    call: Call,
    continuation: Continuation,
    code: Option<Out<cl_int>>,
    suspension: Suspension,
}

#[derive(Default)]
pub struct Progress {
    /// The call that is running has asked to go on with this later.
    asked: Cell<Option<Continuation>>,
    suspended: RefCell<Vec<SuspendedCall>>,
    enqueued_since_poll: Cell<u32>,
    is_in_callback: Cell<bool>,
}

struct Alarm;

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        program().request_turn(false);
    }
}

/// Polls the runtime, runs the callbacks that are due, and ends the suspended calls that need wait no longer.
pub fn take_turn() {
    let driver = Call::begin().driver;
    driver.poll();
    driver.run_callbacks_unless_deferred();
    let is_ready = |call: &mut SuspendedCall| call.continuation.events.iter().all(Event::is_complete);
    let ready: Vec<_> = driver.progress.suspended.borrow_mut().extract_if(.., is_ready).collect();
    for SuspendedCall { call, continuation, code, suspension } in ready {
        let failure = (continuation.rest)(&call).err().map(|error| call.report(error));
        driver.run_callbacks_unless_deferred();
        if let (Some(code), Some(failure)) = (code, failure) {
            code.set(failure);
        }
        suspension.resume(failure.map(|failure| if code.is_some() { 0 } else { failure }));
    }
    driver.run_callbacks();
}

/// Stands in for the event loop, for the calls of other threads, while the program keeps this one from reaching it.
pub fn block_for_suspended() {
    let driver = Call::begin().driver;
    let awaited: Vec<_> =
        driver.progress.suspended.borrow().iter().map(|call| call.continuation.events.clone()).collect();
    for events in awaited {
        // A call that waits for a user event stays suspended.
        _ = driver.platform().block(&events);
    }
    take_turn();
}

impl Driver {
    fn poll(&self) -> NextPoll {
        self.progress.enqueued_since_poll.set(0);
        let next = self.platform().poll(&Waker::from(Arc::new(Alarm)));
        self.print_output();
        if next == NextPoll::Soon {
            program().request_turn(true);
        }
        next
    }

    /// A thread that is in a call may hold a lock that an event's callback needs. So in a program that runs on
    /// threads of its own, those callbacks run only at the end of a turn, when such calls have ended.
    pub(super) fn run_callbacks_unless_deferred(&self) {
        if !self.has_due_callbacks() || !program().defers_callbacks() {
            return self.run_callbacks();
        }
        self.run_other_callbacks();
        program().request_turn(true);
    }

    fn has_due_callbacks(&self) -> bool {
        !self.progress.is_in_callback.get() && !self.due_callbacks.0.borrow().is_empty()
    }

    /// These are the callbacks that are not an event's, such as a build's.
    fn run_other_callbacks(&self) {
        self.deferred.0.take().into_iter().for_each(|callback| callback());
    }

    /// Events' callbacks run in order, so one that calls the driver does not start the next.
    fn run_callbacks(&self) {
        loop {
            self.run_other_callbacks();
            if self.progress.is_in_callback.get() {
                return;
            }
            let Some(callback) = self.due_callbacks.0.borrow_mut().pop_front() else { return };
            self.progress.is_in_callback.set(true);
            callback();
            self.progress.is_in_callback.set(false);
        }
    }
}

impl Call {
    pub fn note_command(&self) {
        let count = self.progress.enqueued_since_poll.get() + 1;
        self.progress.enqueued_since_poll.set(count);
        if count == 1 {
            program().request_turn(true);
        } else if count >= COMMANDS_PER_POLL {
            self.poll();
        }
        self.print_output();
    }

    /// Sees to it that the commands so far end with no further call.
    pub fn keep_going(&self) {
        self.print_output();
        program().request_turn(false);
    }

    /// Callbacks run in calls and in turns, so there is nothing to start.
    pub fn start_callbacks(&self) {}

    /// Those that are due run before the call returns.
    pub fn await_callbacks(&mut self) {}

    /// Ends the call with `rest` once the events are complete, well or not. The entry point may return first.
    pub fn after<Events: AsRef<[Event]> + 'static>(
        &mut self,
        events: Events,
        rest: impl FnOnce(&Call, Events) -> Result<()> + 'static,
    ) -> Result<()> {
        self.poll();
        let is_ready = events.as_ref().iter().all(Event::is_complete);
        let needs_turn = !is_ready || (self.has_due_callbacks() && program().defers_callbacks());
        if program().may_suspend() && (needs_turn || program().should_yield()) {
            if is_ready {
                program().request_turn(true);
            }
            let awaited = events.as_ref().to_vec();
            let rest = Box::new(|call: &Call| rest(call, events));
            self.progress.asked.set(Some(Continuation { events: awaited, rest }));
            return Ok(());
        }
        if !is_ready {
            self.block(events.as_ref())?;
        }
        rest(self, events)
    }

    /// Sees to it that a host which asks about this event in a loop will find it complete.
    pub fn let_progress(&mut self, event: &Event) {
        program().request_turn(true);
        if program().may_suspend() {
            self.progress.asked.set(Some(Continuation { events: Vec::new(), rest: Box::new(|_| Ok(())) }));
        } else {
            _ = self.platform().block_briefly(event);
            self.poll();
        }
    }

    fn block(&self, events: &[Event]) -> Result<()> {
        let outcome = loop {
            match self.platform().block(events) {
                // The callback of another event may be the one to end the user event.
                Err(Obstacle::UserEvent) if self.poll() == NextPoll::Soon || self.has_due_callbacks() => {
                    self.run_callbacks()
                }
                outcome => break outcome,
            }
        };
        self.keep_going();
        let why = match outcome {
            Ok(()) => return Ok(()),
            Err(Obstacle::UserEvent) => "for a user event",
            Err(Obstacle::Device) => "for WebGPU",
        };
        fail!(
            CL_OUT_OF_RESOURCES,
            "a call cannot wait {why} where the program cannot be suspended: in a callback, a constructor or an exit \
             handler, while another call waits, or without Asyncify, JSPI or threads"
        )
    }

    pub(super) fn suspend_if_asked(self, code: Option<Out<cl_int>>) {
        let driver = self.driver;
        if let Some(continuation) = driver.progress.asked.take() {
            let suspended = SuspendedCall { call: self, continuation, code, suspension: program().suspend() };
            driver.progress.suspended.borrow_mut().push(suspended);
        }
    }
}
