//! All that the driver holds.

use super::console;
use super::settings::Settings;
use super::system::{DueCallbacks, Progress};
use crate::boundary::handle::{Kind, Ref, Registry};
use opencl_sys::{CL_INVALID_DEVICE, CL_INVALID_PLATFORM, cl_int};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use webcl_runtime::{Device, Platform};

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

pub struct Driver {
    /// A driver with wrong settings has no devices.
    pub settings: Option<Settings>,
    pub registry: Rc<Registry>,
    pub platform: OnceCell<Ref<Platform>>,
    /// The default device comes first.
    pub(super) devices: OnceCell<Vec<Ref<Device>>>,
    pub deferred: Deferred,
    pub due_callbacks: DueCallbacks,
    pub(super) progress: Progress,
}

impl Driver {
    pub(super) fn new() -> Driver {
        Driver {
            settings: Settings::read().inspect_err(|message| console::note(message)).ok(),
            registry: Rc::default(),
            platform: OnceCell::new(),
            devices: OnceCell::new(),
            deferred: Deferred::default(),
            due_callbacks: DueCallbacks::default(),
            progress: Progress::default(),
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
