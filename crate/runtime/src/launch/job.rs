//! A launch with its code, and what becomes known about it while it runs.

use super::arguments::{BoundKernel, DeviceArguments};
use super::profile::{self, KernelProfile};
use super::variants::{PreparedVariant, Specialisation};
use crate::backend::dispatch::{Grid, KernelCall, Meters};
use crate::report::error::{Code, Error, Result};
use crate::report::finding::Finding;
use crate::watchdog::budget::DispatchPlan;
use crate::watchdog::status::{OnOutcome, Outcome};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// The host shares this with a launch that is watched, sliced or sanitized. Other launches have nothing to tell.
#[derive(Default)]
pub struct LaunchState {
    /// This share of the work-groups has gone to the device.
    pub progress: Cell<f64>,
    /// The host sets this, and the launch then sends no more slices.
    pub is_cancelled: Cell<bool>,
    /// The watchdog's error is here before the launch's command ends.
    pub error: OnceCell<Error>,
    pub findings: RefCell<Vec<Finding>>,
    /// The slices so far have drawn so many units.
    drawn: Cell<f64>,
    /// This is the greatest share of its pool that a slice has used.
    pub peak_budget_use: Cell<f64>,
}

pub struct Job {
    pub sequence: u64,
    pub kernel: BoundKernel,
    pub args: DeviceArguments,
    pub grid: Grid,
    pub variant: Rc<PreparedVariant>,
    pub code: Rc<Specialisation>,
    pub plan: DispatchPlan,
    pub profile: Rc<RefCell<KernelProfile>>,
    /// Preparing it takes the host longer than running it takes the device.
    pub is_tiny: bool,
}

impl Job {
    pub fn call(&self) -> KernelCall<'_> {
        self.kernel.call(&self.args, &self.grid)
    }

    /// Tells how many groups a slice can have without overflowing the `printf` buffer.
    pub fn most_printing_groups(&self) -> u64 {
        self.variant.print_bound.map_or(u64::MAX, |bound| bound.most_groups(self.grid.items_per_group()))
    }

    /// Gives what applies the outcome of a watched slice. It keeps none of the launch's memory alive.
    pub fn on_outcome(&self, state: &Rc<LaunchState>, meters: Meters, is_last: bool) -> OnOutcome {
        let Job {
            sequence, grid, plan: DispatchPlan { budget, .. }, kernel: BoundKernel { index, .. }, ..
        } = *self;
        let state = state.clone();
        let code = self.code.clone();
        let profile = self.profile.clone();
        let executable = self.kernel.executable.clone();
        let magnitudes: Vec<u32> = profile::magnitudes(&self.kernel).collect();
        Box::new(move |outcome: Result<Outcome>| match outcome {
            Ok(Outcome::Finished { chunks }) => {
                let chunks = f64::from(chunks);
                state.drawn.update(|drawn| drawn + chunks * f64::from(meters.chunk));
                state.peak_budget_use.update(|peak| peak.max(chunks / f64::from(meters.pool_chunks)));
                if is_last && state.error.get().is_none() {
                    profile.borrow_mut().note_draw(
                        &magnitudes,
                        sequence,
                        state.drawn.get() / grid.item_count(),
                    );
                }
            }
            Ok(Outcome::Stopped(stop)) => {
                profile.borrow_mut().note_stop();
                let name = &executable.module().kernels[index].name;
                let location = executable.sources().locate(code.watched_loops[stop.site]);
                let who = if stop.alone { "a work-item" } else { "its work-items" };
                let message = format!(
                    "`{name}` was stopped in the loop at {location}: {who} used up the budget of {budget} s. \
                     If the loop does end, raise the `budget` option"
                );
                state.error.get_or_init(|| Error::new(Code::BudgetExceeded, message));
            }
            Err(error) => _ = state.error.set(error),
        })
    }
}
