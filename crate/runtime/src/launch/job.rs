//! A launch with its code, and what becomes known about it while it runs.

use super::arguments::{BoundKernel, DeviceArguments};
use super::profile::KernelProfile;
use super::variants::{PreparedVariant, TunedCode};
use crate::backend::dispatch::{DeviceRange, Grid, KernelCall, Meters};
use crate::report::error::Error;
use crate::report::finding::Finding;
use crate::watchdog::pace::{DevicePace, ITEM_START, WorkDone};
use crate::watchdog::plan::{DispatchPlan, Work};
use crate::watchdog::state;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use webcl_passes::watchdog::Status;

/// A work-item that is not watched may leave early, so no more units than this count as done.
const MOST_PRESUMED_WORK: f64 = 128.0;

/// The host shares this with a launch that may not end in its first dispatch. Others have nothing to tell.
#[derive(Default)]
pub struct LaunchState {
    /// This share of the work-groups has gone to the device, and is not known to be suspended.
    pub progress: Cell<f64>,
    /// The host sets this, and the launch then sends no more dispatches.
    pub is_cancelled: Cell<bool>,
    /// The last dispatch that ran has left these groups suspended.
    pub suspension: RefCell<Option<Suspension>>,
    /// A direct launch met this error after some of its slices had gone out, which may yet be suspended.
    pub error: RefCell<Option<Error>>,
    pub findings: RefCell<Vec<Finding>>,
}

pub struct Suspension {
    /// The slice has these groups, counted along x first.
    pub groups: Range<u64>,
    pub status: Status,
    /// The dispatch had these limits.
    pub meters: Meters,
}

impl Suspension {
    pub fn lowest_group(&self) -> u64 {
        self.groups.start + u64::from(self.status.suspended.unwrap_or(0))
    }
}

pub struct Job {
    pub kernel: BoundKernel,
    pub args: DeviceArguments,
    pub grid: Grid,
    pub variant: Rc<PreparedVariant>,
    pub code: Rc<TunedCode>,
    pub work: Work,
    pub plan: DispatchPlan,
    /// The job keeps this buffer, since its suspended groups have their large private arrays there.
    pub spill: Option<DeviceRange>,
    pub profile: Rc<RefCell<KernelProfile>>,
    /// Preparing it takes the host longer than running it takes the device.
    pub is_tiny: bool,
    /// Its own sizes and arguments have been analysed.
    pub is_analysed: bool,
    /// It goes out whole, and not in rounds.
    pub is_whole: Cell<bool>,
}

impl Job {
    pub fn call(&self) -> KernelCall<'_> {
        self.kernel.call(&self.args, &self.grid)
    }

    pub fn can_suspend(&self) -> bool {
        !self.code.watched.sites.is_empty()
    }

    /// Gives a guess at the launch's time, for deciding what is worth compiling.
    pub fn likely_seconds(&self, device: &DevicePace) -> f64 {
        self.likely_units() / self.profile.borrow().pace.likely_speed(device)
    }

    pub fn likely_units(&self) -> f64 {
        self.work.likely * self.grid.item_count()
    }

    /// Gives the work that so many of its groups are taken to do, where none is counted.
    pub fn presumed_work(&self, groups: u64) -> WorkDone {
        let items = groups as f64 * f64::from(self.grid.items_per_group());
        let units = items * self.work.most.units.clamp(ITEM_START, MOST_PRESUMED_WORK);
        WorkDone { units, comparable_units: items * ITEM_START, item_units: 0.0 }
    }

    /// Gives the size of the state buffer that any of its slices needs.
    pub fn state_bytes(&self) -> u64 {
        state::bytes_for(self.code.watched.group_words, self.plan.width.min(self.grid.group_count()))
    }
}
