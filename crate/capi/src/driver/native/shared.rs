//! What the threads share: the one lock around the driver, and the work that waits for each of them.

use crate::driver::state::{Callback, Driver};
use parking_lot::{Condvar, Mutex};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;
use webcl_runtime::wgpu;

pub(super) static DRIVER: LazyLock<Mutex<Driver>> = LazyLock::new(|| Mutex::new(Driver::new()));
/// This is notified when there is new work for a thread that sleeps: a command, a callback, or a user event's end.
pub(super) static CHANGED: Condvar = Condvar::new();
/// Threads wait on this without the lock.
pub(super) static GPU: OnceLock<wgpu::Device> = OnceLock::new();

// SAFETY: the runtime is not `Send` because of its `Rc`s and `Cell`s, and keeps nothing in thread-local storage. They
// are all reached from the driver, and are cloned, used and dropped only by the thread that holds the lock.
unsafe impl Send for Driver {}

pub(super) struct DueCallback {
    pub callback: Callback,
    pub since: Instant,
    /// The event's handle stays valid until the callback has run.
    pub _event: Rc<dyn Any>,
}

/// Events' callbacks that are due, oldest first. Clones share the list.
#[derive(Clone, Default)]
pub struct DueCallbacks(pub(super) Rc<RefCell<VecDeque<DueCallback>>>);

impl DueCallbacks {
    pub fn push(&self, callback: impl FnOnce() + Send + 'static, event: Rc<dyn Any>) {
        self.0.borrow_mut().push_back(DueCallback {
            callback: Box::new(callback),
            since: Instant::now(),
            _event: event,
        });
        CHANGED.notify_all();
    }
}

/// How much the worker thread has to do.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Demand {
    #[default]
    None,
    /// Commands have been enqueued. The worker leaves them to gather while the host goes on making calls.
    Enqueued,
    /// The host may wait for its commands by means of its own.
    Flushed,
}

#[derive(Default)]
pub struct Progress {
    pub(super) demand: Cell<Demand>,
    pub(super) call_count: Cell<u64>,
    pub(super) enqueued_since_poll: Cell<u32>,
    /// While an event's callback runs, this is when it became due.
    pub(super) running_callback: Cell<Option<Instant>>,
    /// A panic may have lost a command, which a wait would never see end.
    pub(super) has_panicked: Cell<bool>,
}
