//! All that the driver holds, behind one lock.

use super::console;
use super::settings::Settings;
use crate::boundary::handle::{Kind, Ref, Registry};
use opencl_sys::{CL_INVALID_DEVICE, CL_INVALID_PLATFORM, cl_int};
use parking_lot::{Condvar, Mutex};
use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;
use webcl_runtime::{Device, Platform, wgpu};

pub(super) static DRIVER: LazyLock<Mutex<Driver>> = LazyLock::new(|| Mutex::new(Driver::new()));
/// This is notified when there is new work for a thread that sleeps: a command, a callback, or a user event's end.
pub(super) static CHANGED: Condvar = Condvar::new();
/// Threads wait on this without the lock.
pub(super) static GPU: OnceLock<wgpu::Device> = OnceLock::new();

/// A call of one of the host's functions. It runs without the lock, since it may call the driver.
pub type Callback = Box<dyn FnOnce() + Send>;

/// Callbacks that the thread which holds the lock runs when its call ends. Clones share the list.
#[derive(Clone, Default)]
pub struct Deferred(pub(super) Rc<RefCell<Vec<Callback>>>);

impl Deferred {
    pub fn push(&self, callback: impl FnOnce() + Send + 'static) {
        self.0.borrow_mut().push(Box::new(callback));
    }
}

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
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Demand {
    None,
    /// Commands have been enqueued. The worker leaves them to gather while the host goes on making calls.
    Enqueued,
    /// The host may wait for its commands by means of its own.
    Flushed,
}

pub struct Driver {
    /// A driver with wrong settings has no devices.
    pub settings: Option<Settings>,
    pub registry: Rc<Registry>,
    pub platform: OnceCell<Ref<Platform>>,
    /// The devices are opened when they are first asked for. The default one comes first.
    pub devices: OnceCell<Vec<Ref<Device>>>,
    pub deferred: Deferred,
    pub due_callbacks: DueCallbacks,
    pub(super) demand: Cell<Demand>,
    pub(super) call_count: Cell<u64>,
    pub(super) enqueued_since_poll: Cell<u32>,
    /// While an event's callback runs, this is when it became due.
    pub(super) running_callback: Cell<Option<Instant>>,
    /// A panic may have lost a command, which a wait would never see end.
    pub(super) has_panicked: Cell<bool>,
}

// SAFETY: the runtime is not `Send` because of its `Rc`s and `Cell`s, and keeps nothing in thread-local storage. They
// are all reached from here, and are cloned, used and dropped only by the thread that holds the lock.
unsafe impl Send for Driver {}

impl Driver {
    fn new() -> Driver {
        Driver {
            settings: Settings::read().inspect_err(|message| console::note(message)).ok(),
            registry: Rc::default(),
            platform: OnceCell::new(),
            devices: OnceCell::new(),
            deferred: Deferred::default(),
            due_callbacks: DueCallbacks::default(),
            demand: Cell::new(Demand::None),
            call_count: Cell::new(0),
            enqueued_since_poll: Cell::new(0),
            running_callback: Cell::new(None),
            has_panicked: Cell::new(false),
        }
    }

    pub fn platform(&self) -> &Ref<Platform> {
        self.platform.get_or_init(|| self.registry.add(Platform::default()))
    }

    /// Writes out what kernels have printed.
    pub(super) fn print_output(&self) {
        for device in self.devices.get().into_iter().flatten() {
            console::print(&device.take_output());
        }
    }
}

impl Kind for Platform {
    const NAME: &str = "platform";
    const INVALID: cl_int = CL_INVALID_PLATFORM;
}

impl Kind for Device {
    const NAME: &str = "device";
    const INVALID: cl_int = CL_INVALID_DEVICE;
}
