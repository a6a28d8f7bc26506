//! Finds out which results a failure has spoiled.
//!
//! Each buffer and pipeline has a [`Health`]. A call into wgpu runs inside error scopes, and names what
//! it needs and what it affects. Verdicts are applied in the order of the calls: if the call failed, or
//! something that it needed had, then all that it affects fails with that first cause. Natively a verdict
//! is known when the call returns. In a browser it comes later, and a read waits for those before it.

use crate::{Code, Error, Result};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use wgpu::ErrorFilter;

/// Empty until the thing that it describes is known to be wrong.
#[derive(Clone, Debug, Default)]
pub struct Health(Rc<OnceCell<Error>>);

impl Health {
    pub fn check(&self) -> Result<()> {
        self.0.get().cloned().map_or(Ok(()), Err)
    }
}

/// The tasks that wait for news from a device. Any news wakes them all.
#[derive(Default)]
pub struct Waiters(Mutex<Vec<Waker>>);

impl Waiters {
    pub fn add(&self, waker: &Waker) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(waker.clone());
    }
}

impl Wake for Waiters {
    fn wake(self: Arc<Self>) {
        let wakers = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        wakers.into_iter().for_each(Waker::wake);
    }
}

/// One watched call.
pub struct Call {
    /// Completes "could not ...".
    pub action: &'static str,
    pub needs: Vec<Health>,
    pub affects: Vec<Health>,
    /// The number of the batch that it submits.
    pub batch: Option<u64>,
}

impl Call {
    pub fn affecting(action: &'static str, health: &Health) -> Call {
        Call { action, needs: vec![], affects: vec![health.clone()], batch: None }
    }

    fn conclude(self, error: Option<Error>) {
        let inherited = self.needs.iter().find_map(|health| health.check().err());
        let Some(error) = inherited.or(error) else { return };
        for health in self.affects {
            health.0.get_or_init(|| error.clone());
        }
    }
}

fn describe(action: &str, error: wgpu::Error) -> Error {
    let (code, cause) = match &error {
        wgpu::Error::OutOfMemory { .. } => (Code::MemObjectAllocationFailure, "the device is out of memory"),
        wgpu::Error::Internal { description, .. } => (Code::OutOfResources, description.trim_end()),
        wgpu::Error::Validation { description, .. } => (Code::ImplementationFailure, description.trim_end()),
    };
    Error::new(code, format!("could not {action}: {cause}"))
}

type Verdict = Pin<Box<dyn Future<Output = Option<wgpu::Error>>>>;

pub struct Faults {
    device: wgpu::Device,
    pending: RefCell<VecDeque<(Call, Verdict)>>,
    /// How many calls have been watched.
    calls: Cell<u64>,
    /// Set when nothing on the device can be trusted any more.
    fatal: Arc<OnceLock<Error>>,
    pub waiters: Arc<Waiters>,
}

impl Faults {
    pub fn new(device: &wgpu::Device) -> Faults {
        let (fatal, waiters) = (Arc::new(OnceLock::new()), Arc::new(Waiters::default()));
        let (lost, wake) = (fatal.clone(), waiters.clone());
        device.set_device_lost_callback(move |_, reason| {
            lost.get_or_init(|| device_lost(&reason));
            wake.wake_by_ref();
        });
        // Natively wgpu would panic. In a browser such errors come from the page's own use of the device.
        if super::NATIVE {
            let fatal = fatal.clone();
            device.on_uncaptured_error(Arc::new(move |error| {
                fatal.get_or_init(|| describe("use the device", error));
            }));
        }
        Faults { device: device.clone(), pending: RefCell::default(), calls: Cell::new(0), fatal, waiters }
    }

    /// Fails once the device is lost.
    pub fn check(&self) -> Result<()> {
        self.fatal.get().cloned().map_or(Ok(()), Err)
    }

    /// Records a loss that wgpu has not reported.
    pub fn lose(&self, reason: &str) -> Error {
        self.fatal.get_or_init(|| device_lost(reason)).clone()
    }

    pub fn watch<T>(&self, call: Call, body: impl FnOnce() -> T) -> T {
        let [memory, internal, validation] =
            [ErrorFilter::OutOfMemory, ErrorFilter::Internal, ErrorFilter::Validation]
                .map(|filter| self.device.push_error_scope(filter));
        let result = body();
        let (validation, internal, memory) = (validation.pop(), internal.pop(), memory.pop());
        let verdict = async move { memory.await.or(internal.await).or(validation.await) };
        self.pending.borrow_mut().push_back((call, Box::pin(verdict)));
        self.calls.set(self.calls.get() + 1);
        self.settle();
        result
    }

    /// A mark that [`Faults::settle`] reaches once every call so far has its verdict.
    pub fn mark(&self) -> u64 {
        self.calls.get()
    }

    /// Does without the verdicts that are still to come. Any failure among them shows as a batch that has
    /// not run.
    pub fn presume(&self, has_run: impl Fn(u64) -> bool) {
        self.settle();
        for (call, _) in self.pending.take() {
            let refusal =
                || Error::new(Code::OutOfResources, "the device refused a command or is out of memory");
            let error = call.batch.filter(|&batch| !has_run(batch)).map(|_| refusal());
            call.conclude(error);
        }
        self.waiters.wake_by_ref();
    }

    /// Applies the verdicts that have come, and says how many calls have one.
    pub fn settle(&self) -> u64 {
        let waker = Waker::from(self.waiters.clone());
        let mut pending = self.pending.borrow_mut();
        while let Some((_, verdict)) = pending.front_mut()
            && let Poll::Ready(error) = verdict.as_mut().poll(&mut Context::from_waker(&waker))
            && let Some((call, _)) = pending.pop_front()
        {
            let error = error.map(|error| describe(call.action, error));
            call.conclude(error);
        }
        self.calls.get() - pending.len() as u64
    }
}

fn device_lost(reason: &str) -> Error {
    let reason = if reason.is_empty() { "it was destroyed" } else { reason };
    Error::new(Code::DeviceNotAvailable, format!("the device was lost, and its buffers with it: {reason}"))
}
