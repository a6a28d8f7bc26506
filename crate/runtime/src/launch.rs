//! A launch as its host sees it, and which later results its failure spoils.

use crate::circle::Circle;
use crate::{Buffer, Error, Finding, Result};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

const MAX_FAILURES: usize = 64;

/// A number above all earlier ones, and above zero.
pub(crate) fn ticket() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Clones are handles to one launch. Dropping them does not affect it.
#[derive(Clone, Debug)]
pub struct Launch(pub(crate) Rc<State>);

#[derive(Debug, Default)]
pub(crate) struct State {
    pub ticket: u64,
    /// That of its buffers. With none, it may spoil any.
    circle: OnceCell<Circle>,
    pub progress: Cell<f64>,
    pub is_cancelled: Cell<bool>,
    failure: OnceCell<Error>,
    /// The ticket of the moment when the host learnt of the failure.
    reported: OnceCell<u64>,
    pub findings: RefCell<Vec<Finding>>,
}

impl Launch {
    pub(crate) fn new() -> Launch {
        Launch(Rc::new(State { ticket: ticket(), ..State::default() }))
    }

    pub(crate) fn involve<'a>(&self, mut buffers: impl Iterator<Item = &'a Buffer>) {
        let first = buffers.next().map(|buffer| buffer.history.circle.clone());
        let own = self.0.circle.get_or_init(|| first.unwrap_or_default());
        buffers.for_each(|buffer| own.join(&buffer.history.circle));
    }

    fn reaches(&self, circle: Option<&Circle>) -> bool {
        self.0.circle.get().zip(circle).is_none_or(|(own, other)| own.is(other))
    }

    /// Stands for a transfer that failed after it was held back. Any result may depend on it.
    pub(crate) fn before_all() -> Launch {
        Launch(Rc::default())
    }

    /// Stops the launch at the end of the slices that the device already has. If there are no others, it
    /// completes.
    pub fn cancel(&self) {
        self.0.is_cancelled.set(true);
    }

    /// The share of its work-groups that have gone to the device.
    pub fn progress(&self) -> f64 {
        self.0.progress.get()
    }

    /// Whether it was stopped or cancelled, as far as is known. All is known after [`Device::settle`].
    /// Once this has given the error, later reads and [`Device::finish`] do not.
    ///
    /// [`Device::settle`]: crate::Device::settle
    /// [`Device::finish`]: crate::Device::finish
    pub fn check(&self) -> Result<()> {
        let Some(error) = self.0.failure.get() else { return Ok(()) };
        self.0.reported.get_or_init(ticket);
        Err(error.clone())
    }

    /// Like [`Launch::check`], but the failure stays news.
    pub fn failure(&self) -> Option<&Error> {
        self.0.failure.get()
    }

    /// Whether some call has given its failure.
    pub fn is_reported(&self) -> bool {
        self.0.reported.get().is_some()
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.0.failure.get().is_some()
    }

    /// What the sanitizer found, if the program was built with `-cl-sanitize`.
    pub fn findings(&self) -> Vec<Finding> {
        self.0.findings.borrow().clone()
    }
}

/// The launches that failed, for as long as a result may still be spoiled by one.
#[derive(Default)]
pub(crate) struct Failures {
    launches: RefCell<Vec<Launch>>,
    /// Shared with each [`Claim`].
    claims: Rc<()>,
}

/// A result that the host has asked for.
pub(crate) struct Claim {
    /// The latest launch that it depends on.
    launch: u64,
    circle: Option<Circle>,
    ticket: u64,
    _counted: Rc<()>,
}

impl Failures {
    pub fn add(&self, launch: &Launch, error: Error) {
        let mut launches = self.launches.borrow_mut();
        if Rc::strong_count(&self.claims) == 1 {
            launches.retain(|old| old.0.reported.get().is_none());
        }
        // An older failure of which the host has not heard, in the same circle, spoils all that this one does.
        let circle = launch.0.circle.get();
        let unreported = launches.iter().filter(|old| !old.is_reported() && old.reaches(circle)).count();
        if launch.0.failure.set(error).is_ok() && unreported < MAX_FAILURES {
            launches.push(launch.clone());
        }
    }

    /// On a buffer's contents or, with none, on all the launches so far.
    pub fn claim(&self, buffer: Option<&Buffer>) -> Claim {
        let launch = buffer.map_or_else(ticket, |buffer| buffer.history.launch.get());
        let circle = buffer.map(|buffer| buffer.history.circle.clone());
        Claim { launch, circle, ticket: ticket(), _counted: self.claims.clone() }
    }

    /// Fails if the result may depend on a failure of which the host had not heard when it asked.
    pub fn honour(&self, claim: Claim) -> Result<()> {
        let spoils = |launch: &&Launch| {
            launch.0.ticket <= claim.launch
                && launch.reaches(claim.circle.as_ref())
                && launch.0.reported.get().is_none_or(|&at| at > claim.ticket)
        };
        self.launches.borrow().iter().filter(spoils).map(Launch::check).fold(Ok(()), Result::and)
    }
}
