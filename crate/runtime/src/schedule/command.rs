//! A command: one action, its event, and what it comes after.
//!
//! A command is *queued* until its dependencies allow it, is then *submitted* to its device, and *ends* when the
//! host learns that the device has done it. [`Command::conclude`] is the one place where failures travel.

use super::event::{CommandType, Event, Status};
use crate::backend::dispatch::{Allocation, Grid};
use crate::backend::host::HostRegion;
use crate::backend::interface::Checkpoint;
use crate::launch::arguments::BoundKernel;
use crate::launch::job::Job;
use crate::memory::storage::{Region, Storage, TaintSet};
use crate::report::error::{Code, Error, Result};
use crate::report::failure::{Failure, Failures};
use crate::report::sequence::next_sequence;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;

/// All the checks of the call have been made.
pub enum Action {
    /// The command only marks a place. It also stands for an action that its device has taken over.
    None,
    /// If `is_lent`, the host leaves its memory alone until the event completes. Otherwise the command must take
    /// the data before the call returns.
    Write {
        from: HostRegion,
        to: Region,
        is_lent: bool,
    },
    Read {
        from: Region,
        to: HostRegion,
    },
    /// This reads a whole storage into its replica on another device.
    Migrate {
        from: Region,
        to: HostRegion,
    },
    Copy {
        from: Region,
        to: Region,
    },
    Fill {
        pattern: Vec<u8>,
        to: Region,
    },
    /// The host submits `work` of its own on the region's replica, in order with the other commands.
    External {
        region: Region,
        writes: bool,
        work: ExternalWork,
    },
    Launch {
        kernel: BoundKernel,
        grid: Grid,
        budget: f64,
    },
}

pub type ExternalWork = Box<dyn Fn(&Allocation) -> Result<()>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    /// The command changes some bytes, and may depend on any.
    Update,
    /// The command sets every byte, whatever it was before.
    Replace,
}

impl Action {
    pub fn is_read(&self) -> bool {
        matches!(self, Action::Read { .. } | Action::Migrate { .. })
    }

    /// Visits the memory that the action uses, sources first. A launch updates the arguments that `writes` picks.
    pub fn visit_memory(&self, writes: &dyn Fn(usize) -> bool, visit: &mut dyn FnMut(&Rc<Storage>, Access)) {
        let overwrite = |to: &Region| if to.is_whole() { Access::Replace } else { Access::Update };
        match self {
            Action::None | Action::Migrate { .. } => {}
            Action::Write { to, .. } | Action::Fill { to, .. } => visit(&to.storage, overwrite(to)),
            Action::Read { from, .. } => visit(&from.storage, Access::Read),
            Action::External { region, writes, .. } => {
                visit(&region.storage, if *writes { Access::Update } else { Access::Read });
            }
            Action::Copy { from, to } => {
                visit(&from.storage, Access::Read);
                visit(&to.storage, overwrite(to));
            }
            Action::Launch { kernel, .. } => {
                for (index, memory) in kernel.arguments.memories() {
                    visit(&memory.storage, if writes(index) { Access::Update } else { Access::Read });
                }
            }
        }
    }
}

/// How a command depends on an earlier one.
#[derive(Clone, Copy, PartialEq)]
pub enum Dependency {
    /// It comes after the earlier one.
    Order,
    /// It comes after the earlier one, which is in its wait list, and fails if that does.
    WaitList,
    /// It needs bytes that the earlier one brings to the host or from another device, so that one must have
    /// ended, and ended well.
    Data,
}

pub type Dependencies = SmallVec<[(Event, Dependency); 1]>;

pub struct Command {
    pub event: Event,
    /// This is the index of its device.
    pub device: usize,
    pub action: Action,
    pub dependencies: Dependencies,
    /// So many of the dependencies, from the first on, are known to allow it.
    met: usize,
    /// This records the memory that the action used, once it is submitted or refused.
    pub footprint: SmallVec<[(TaintSet, Access); 3]>,
    /// A watched launch keeps its job until it is known not to be suspended.
    pub unconfirmed: Option<Box<Job>>,
    /// A command on the host's own objects has a checkpoint for its operations alone.
    pub checkpoint: Option<Checkpoint>,
    /// These are the failures that its queue has yet to report. A migration has no queue.
    queue_failures: Option<Rc<RefCell<Failures>>>,
}

impl Command {
    pub fn new(
        event: Event,
        action: Action,
        dependencies: Dependencies,
        queue_failures: Option<Rc<RefCell<Failures>>>,
    ) -> Command {
        let earlier = || dependencies.iter().map(|(earlier, _)| earlier);
        event.awaits_user.set(earlier().any(|earlier| earlier.awaits_user.get() && !earlier.is_complete()));
        if matches!(action, Action::Read { .. }) {
            event.set_latest_read(&event);
        } else if let Some(read) = earlier().filter_map(Event::pending_read).max_by_key(|read| read.sequence)
        {
            event.set_latest_read(&read);
        }
        let device = event.device.expect("a user event has no command");
        Command {
            event,
            device,
            action,
            dependencies,
            met: 0,
            footprint: SmallVec::new(),
            unconfirmed: None,
            checkpoint: None,
            queue_failures,
        }
    }

    /// Gives an event that keeps the command from its device. A device runs commands in order, so those that it
    /// already has need not have ended.
    pub fn unmet_dependency(&mut self) -> Option<&Event> {
        while let Some((earlier, dependency)) = self.dependencies.get(self.met) {
            let is_ahead = earlier.device == Some(self.device) && *dependency != Dependency::Data;
            if earlier.status.get() > if is_ahead { Status::Submitted } else { Status::Complete } {
                return Some(earlier);
            }
            self.met += 1;
        }
        None
    }

    /// Gives the failure that follows from that of a command which this one needs.
    pub fn inherited_failure(&self) -> Option<Rc<Failure>> {
        let mut needed = self.dependencies.iter().filter(|(_, dependency)| *dependency != Dependency::Order);
        let (earlier, _) = needed.find(|(earlier, _)| earlier.has_failed())?;
        let cause = earlier.failures.borrow().first()?.clone();
        if earlier.command_type == CommandType::MigrateMemObjects {
            return Some(cause);
        }
        let error = match &cause.error {
            error if error.code == Code::FailedWaitList => error.clone(),
            error => Error::new(Code::FailedWaitList, format!("an event that it waited for failed: {error}")),
        };
        Some(Failure::new(error, cause.is_deliberate))
    }

    /// Drops the action of a command that will not run, and fails its event at once. Unless the host meant that,
    /// the memory that the action would have changed is tainted when the command ends.
    pub fn skip(&mut self, failure: Rc<Failure>) {
        let action = std::mem::replace(&mut self.action, Action::None);
        if self.event.has_failed() {
            return;
        }
        if !failure.is_deliberate {
            let may_write =
                |arg: usize| matches!(&action, Action::Launch { kernel, .. } if kernel.may_write(arg));
            action.visit_memory(&may_write, &mut |storage, access| {
                if access != Access::Read {
                    self.footprint.push((storage.taint_set.clone(), Access::Update));
                }
            });
        }
        self.event.failures.borrow_mut().add(&failure);
    }

    /// Gives the event its failures, and passes them on to memory and to the queue. `own` is how the action itself
    /// failed. Commands that share memory end in the order in which they ran, so each taint set is exact here.
    pub fn conclude(&self, own: Option<Rc<Failure>>) {
        let mut failures = self.event.failures.take();
        if failures.first().is_none()
            && let Some(failure) = own.or_else(|| self.inherited_failure())
        {
            failures.add(&failure);
        }
        let taint = self.spread_taint(failures.clone());
        if let Action::Read { .. } = self.action {
            failures = taint;
        }
        if let Action::Read { to, .. } | Action::Migrate { to, .. } = &self.action
            && failures.first().is_none()
            && let Err(error) = to.memory.commit()
        {
            failures.add(&Failure::new(error, false));
        }
        if let Some(queue_failures) = self.queue_failures.as_ref().filter(|_| failures.first().is_some()) {
            let mut queue_failures = queue_failures.borrow_mut();
            queue_failures.keep_unknown_at(next_sequence());
            queue_failures.add_all(&failures);
        }
        self.event.failures.replace(failures);
    }

    /// Adds to `taint` the failures in the command's inputs that the host did not know of when it gave the
    /// command, and taints the outputs with them all.
    fn spread_taint(&self, mut taint: Failures) -> Failures {
        for (taint_set, _) in self.footprint.iter().filter(|(_, access)| *access != Access::Replace) {
            let mut taint_set = taint_set.borrow_mut();
            taint_set.keep_unknown_at(self.event.sequence);
            taint.add_all(&taint_set);
        }
        for (taint_set, access) in &self.footprint {
            match access {
                Access::Read => {}
                Access::Update => taint_set.borrow_mut().add_all(&taint),
                Access::Replace => taint_set.borrow_mut().clone_from(&taint),
            }
        }
        taint
    }

    /// Keeps a copy of a write's data while the command is queued, unless that data may be yet to come.
    pub fn take_data(&mut self) -> Result<()> {
        let awaits_data = self.event.awaits_user.get()
            || self
                .dependencies
                .iter()
                .any(|(earlier, dependency)| *dependency == Dependency::Data && earlier.awaits_read());
        if let Action::Write { from, is_lent, .. } = &mut self.action
            && !(*is_lent && awaits_data)
        {
            *from = from.snapshot()?;
            *is_lent = true;
        }
        Ok(())
    }
}
