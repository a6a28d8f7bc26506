//! Finds out which buffers and pipelines a failure has spoiled.
//!
//! Each buffer and pipeline has an [`ErrorState`]. A call into wgpu runs inside error scopes, and names what
//! it needs and what it affects. Their results are applied in the order of the calls: if the call failed, or
//! something that it needed had, then all that it affects fails with that first cause. Natively a result
//! is known when the call returns. In a browser it comes later, and a read waits for those before it.

use crate::report::error::{Code, Error, Result};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use wgpu::ErrorFilter;

pub const ALL_ERRORS: &[ErrorFilter] =
    &[ErrorFilter::OutOfMemory, ErrorFilter::Internal, ErrorFilter::Validation];

/// The state is empty until the thing that it describes is known to be wrong. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct ErrorState(Rc<OnceCell<Error>>);

impl ErrorState {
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

/// One call into wgpu.
pub struct Call {
    /// This completes "could not ...".
    pub action: &'static str,
    pub needs: Vec<ErrorState>,
    pub affects: Vec<ErrorState>,
    /// This is the number of the batch that the call submits, if it does.
    pub batch: Option<u64>,
}

impl Call {
    pub fn affecting(action: &'static str, error_state: &ErrorState) -> Call {
        Call { action, needs: vec![], affects: vec![error_state.clone()], batch: None }
    }

    fn conclude(self, error: Option<Error>) {
        let inherited = self.needs.iter().find_map(|error_state| error_state.check().err());
        let Some(error) = inherited.or(error) else { return };
        for error_state in self.affects {
            error_state.0.get_or_init(|| error.clone());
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

/// This gives the error that a call's scopes caught, if any.
type ScopeResult = Pin<Box<dyn Future<Output = Option<wgpu::Error>>>>;

pub struct ErrorScopes {
    device: wgpu::Device,
    /// These calls await their results, oldest first.
    pending: RefCell<VecDeque<(Call, ScopeResult)>>,
    call_count: Cell<u64>,
    /// This is set when nothing on the device can be trusted any more.
    fatal: Arc<OnceLock<Error>>,
    pub waiters: Arc<Waiters>,
}

impl ErrorScopes {
    pub fn new(device: &wgpu::Device) -> ErrorScopes {
        let fatal = Arc::new(OnceLock::new());
        let waiters = Arc::new(Waiters::default());
        let lost = fatal.clone();
        let wake = waiters.clone();
        device.set_device_lost_callback(move |_, reason| {
            lost.get_or_init(|| device_lost(&reason));
            wake.wake_by_ref();
        });
        // Natively wgpu would panic. In a browser such errors come from the page's own use of the device.
        if cfg!(not(target_arch = "wasm32")) {
            let fatal = fatal.clone();
            device.on_uncaptured_error(Arc::new(move |error| {
                fatal.get_or_init(|| describe("use the device", error));
            }));
        }
        ErrorScopes {
            device: device.clone(),
            pending: RefCell::default(),
            call_count: Cell::new(0),
            fatal,
            waiters,
        }
    }

    /// Fails once the device is lost.
    pub fn check(&self) -> Result<()> {
        self.fatal.get().cloned().map_or(Ok(()), Err)
    }

    /// Records a loss that wgpu has not reported.
    pub fn lose(&self, reason: &str) -> Error {
        self.fatal.get_or_init(|| device_lost(reason)).clone()
    }

    /// Makes a call inside error scopes.
    pub fn scope<T>(&self, call: Call, body: impl FnOnce() -> T) -> T {
        self.scope_for(ALL_ERRORS, call, body)
    }

    /// Does so for a call that can have only these kinds of error. The earliest kind that occurs is the one reported.
    pub fn scope_for<T>(&self, kinds: &[ErrorFilter], call: Call, body: impl FnOnce() -> T) -> T {
        let scopes: Vec<_> = kinds.iter().map(|&kind| self.device.push_error_scope(kind)).collect();
        let result = body();
        let popped: Vec<_> = scopes.into_iter().rev().map(wgpu::ErrorScopeGuard::pop).collect();
        let caught = async move {
            let mut earliest = None;
            for error in popped {
                earliest = error.await.or(earliest);
            }
            earliest
        };
        self.pending.borrow_mut().push_back((call, Box::pin(caught)));
        self.call_count.set(self.call_count.get() + 1);
        self.settle();
        result
    }

    /// [`ErrorScopes::settle`] reaches this number once every call so far has its result.
    pub fn call_count(&self) -> u64 {
        self.call_count.get()
    }

    /// Does without the results that are still to come. Any failure among them shows as a batch that has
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

    /// Waits until every call so far has its result.
    pub async fn settled(&self) {
        let call_count = self.call_count();
        let poll = |context: &mut Context| {
            if self.settle() >= call_count {
                return Poll::Ready(());
            }
            self.waiters.add(context.waker());
            Poll::Pending
        };
        std::future::poll_fn(poll).await;
    }

    /// Applies the results that have come, and says how many calls have one.
    pub fn settle(&self) -> u64 {
        let waker = Waker::from(self.waiters.clone());
        let mut pending = self.pending.borrow_mut();
        while let Some((_, caught)) = pending.front_mut()
            && let Poll::Ready(error) = caught.as_mut().poll(&mut Context::from_waker(&waker))
            && let Some((call, _)) = pending.pop_front()
        {
            let error = error.map(|error| describe(call.action, error));
            call.conclude(error);
        }
        self.call_count.get() - pending.len() as u64
    }
}

fn device_lost(reason: &str) -> Error {
    let reason = if reason.is_empty() { "it was destroyed" } else { reason };
    Error::new(Code::DeviceNotAvailable, format!("the device was lost, and its buffers with it: {reason}"))
}
