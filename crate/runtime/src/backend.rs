//! What a kind of device implements. [`Device`](crate::Device) has checked all that it passes here.

use crate::dispatch::Dispatch;
use crate::plan::Plan;
use crate::range::Grid;
use crate::{Buffer, Data, Finding, Kernel, Program, Result, Sink};
use std::any::Any;
use std::pin::Pin;
use std::rc::Rc;
use webcl_ir::{Diagnostic, Module};
use webcl_passes::{Passed, Prepared, Settings, Variant};

/// The outcome of a command. Natively, polling it blocks until it is known.
pub type Pending<T> = Pin<Box<dyn Future<Output = Result<T>>>>;

/// Memory in a form that only the backend that allocated it knows.
pub(crate) type Allocation = Rc<dyn Any>;

/// A compiled kernel, likewise, and the warnings from compiling it.
pub(crate) type Compiled = (Box<dyn Any>, Vec<Diagnostic>);

/// Commands take effect in order. Transfers cover the whole of the [`Buffer`]s that they are given,
/// which may start and end at any byte.
pub(crate) trait Backend: Any {
    /// Zeroed.
    fn allocate(&self, size: u32) -> Result<Allocation>;
    fn write(&self, to: &Buffer, data: Data) -> Result<()>;
    /// Is told that these bytes are about to be overwritten, in pieces.
    fn renew(&self, _: &Buffer) -> Result<()> {
        Ok(())
    }
    /// The two have one size, and do not overlap.
    fn copy(&self, from: &Buffer, to: &Buffer) -> Result<()>;
    fn read(self: Rc<Self>, from: &Buffer, into: Sink) -> Result<Pending<Vec<u8>>>;

    fn settings<'a>(&self, variant: &'a Variant) -> Settings<'a>;
    /// Decides how the arguments reach the kernel, and gives the plan for that.
    fn place(&self, kernel: &Kernel, plan: &dyn Fn(Vec<Passed>) -> Result<Rc<Plan>>) -> Result<Rc<Plan>>;
    /// `module` is what `prepared` was finished as.
    fn compile(&self, prepared: &Prepared, module: Module) -> Result<Compiled, Diagnostic>;
    /// Does now what the first `run` of this code would have to.
    fn load(&self, code: &dyn Any, program: &Program) -> Result<()>;
    fn run(&self, code: &dyn Any, dispatch: &Dispatch) -> Result<()>;
    /// Does the last `run` again, if no command has come since and that is quicker. Tells whether it did.
    fn repeat(&self) -> bool {
        false
    }

    fn flush(&self) -> Result<()>;
    fn finish(self: Rc<Self>) -> Result<Pending<()>>;
    fn take_output(&self) -> Vec<u8>;
    /// The races in the sanitized launch that has just ended, if the device looks for them.
    fn take_races(&self, _: &Kernel, _: &Grid, _: &Prepared) -> Vec<Finding> {
        Vec::new()
    }
}

pub(crate) fn flatten<T: 'static>(started: Result<Pending<T>>) -> Pending<T> {
    started.unwrap_or_else(|error| Box::pin(std::future::ready(Err(error))))
}
