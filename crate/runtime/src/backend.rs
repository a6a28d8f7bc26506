//! What a kind of device implements. [`Device`](crate::Device) has checked all that it passes here.

use crate::range::Grid;
use crate::{Buffer, Kernel, Result};
use std::any::Any;
use std::pin::Pin;
use std::rc::Rc;

/// The outcome of a command that is already under way. Natively, polling it blocks until it is known.
pub type Pending<T> = Pin<Box<dyn Future<Output = Result<T>>>>;

/// Memory in a form that only the backend that allocated it knows.
pub(crate) type Allocation = Rc<dyn Any>;

/// Commands take effect in order. Transfers cover the whole of the [`Buffer`]s that they are given,
/// which may start and end at any byte.
pub(crate) trait Backend: Any {
    /// Zeroed.
    fn allocate(&self, size: u32) -> Result<Allocation>;
    fn write(&self, to: &Buffer, data: &[u8]) -> Result<()>;
    /// The two have one size, and do not overlap.
    fn copy(&self, from: &Buffer, to: &Buffer) -> Result<()>;
    fn read(self: Rc<Self>, from: &Buffer) -> Result<Pending<Vec<u8>>>;
    fn launch(&self, kernel: &Kernel, grid: &Grid) -> Result<()>;
    fn flush(&self) -> Result<()>;
    fn finish(self: Rc<Self>) -> Result<Pending<()>>;
    fn take_output(&self) -> Vec<u8>;
}
