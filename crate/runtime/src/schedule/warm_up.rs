//! A kernel that is being compiled for later launches. It is in no queue, so other commands go on meanwhile.

use super::event::Event;
use crate::backend::dispatch::Grid;
use crate::backend::interface::Pending;
use crate::launch::arguments::BoundKernel;
use crate::launch::launcher::Launcher;
use crate::report::error::Result;
use std::rc::Rc;
use std::task::{Context, Poll};

pub struct WarmUp {
    /// Like a user event, this has no device.
    pub event: Event,
    launcher: Rc<Launcher>,
    kernel: BoundKernel,
    grid: Grid,
    compiling: Pending<()>,
}

impl WarmUp {
    pub fn new(event: Event, launcher: Rc<Launcher>, kernel: BoundKernel, grid: Grid) -> WarmUp {
        let compiling = launcher.clone().warm_up(kernel.clone(), grid, true);
        WarmUp { event, launcher, kernel, grid, compiling }
    }

    /// Makes the next poll do the rest on the calling thread.
    pub fn hurry(&mut self) {
        self.compiling = self.launcher.clone().warm_up(self.kernel.clone(), self.grid, false);
    }

    pub fn poll(&mut self, context: &mut Context) -> Poll<Result<()>> {
        self.compiling.as_mut().poll(context)
    }
}
