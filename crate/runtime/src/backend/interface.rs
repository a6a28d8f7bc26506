//! What a kind of device implements. The layers above have checked all that they pass here.

use super::dispatch::{Allocation, DeviceRange, Dispatch, KernelCall};
use super::generator::{Generated, Generator};
use super::host::{Data, HostBytes, HostRegion};
use super::rect::Rect;
use crate::report::error::Result;
use crate::report::finding::Finding;
use serde::Serialize;
use std::any::Any;
use std::ops::Range;
use std::pin::Pin;
use std::rc::Rc;
use webcl_passes::{Passed, Prepared};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeviceInfo {
    /// Browsers may leave this and `driver` empty.
    pub name: String,
    pub driver: String,
    /// This is `vulkan`, `metal`, `dx12`, `webgpu` or `wasm`.
    pub api: &'static str,
    pub kind: DeviceKind,
    pub max_buffer_bytes: u64,
    /// A work-group's `__local` variables and arguments can always add up to this.
    pub max_local_bytes: u32,
    /// A launch with more buffers than this pays for temporary copies of the smallest.
    pub max_bound_buffers: u32,
    pub int64_atomics: bool,
    /// This and `memory_bytes` are modest guesses where the graphics API does not tell them.
    #[serde(skip)]
    pub compute_units: u32,
    #[serde(skip)]
    pub memory_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum DeviceKind {
    Discrete,
    /// In a browser, any GPU that is known to be a chip counts as this.
    Integrated,
    /// The adapter is a graphics driver that runs on the CPU.
    Software,
    Other,
    /// The device is the runtime's own CPU device.
    Cpu,
}

/// A result that the device has yet to give. Polling it blocks only under [`Backend::set_blocking`].
pub type Pending<T> = Pin<Box<dyn Future<Output = Result<T>>>>;

/// The nanoseconds of each pass that a stopwatch has timed, where they are known.
pub type Reading = Pending<Vec<Option<u64>>>;
/// A stopwatch times at most so many passes between two readings.
pub const TIMED_PASSES: u32 = 256;

/// Tells whether the operations between two calls of [`Backend::checkpoint`] succeeded. It may be called once
/// a read or wait that was started after those operations has arrived.
pub type Checkpoint = Box<dyn FnOnce() -> Result<()>>;

/// A kernel after the passes, as a backend weighs it when it assigns bindings.
pub struct Candidate {
    pub prepared: Prepared,
    pub binding_count: u32,
}
webcl_ir::codec!(struct Candidate { prepared, binding_count });

/// Prepares the kernel for one way of passing its arguments.
pub type Prepare<'a> = &'a mut dyn FnMut(Vec<Passed>) -> Result<Rc<Candidate>>;

/// Operations take effect in the order of the calls. Rectangles may start and end at any byte, and the two
/// sides of a transfer have the same size.
pub trait Backend: Any {
    /// Gives memory that holds zeros.
    fn allocate(&self, size: u32) -> Result<Allocation>;
    /// The data has been taken when this returns.
    fn write(&self, data: Data, from: Rect, target: &Allocation, to: Rect) -> Result<()>;
    /// Learns that every byte of the allocation is about to be overwritten, in pieces.
    fn discard(&self, _: &Allocation) -> Result<()> {
        Ok(())
    }
    /// Repeats the pattern along each row. Its length is a power of two that divides the row's.
    fn fill(&self, pattern: &[u8], target: &Allocation, to: Rect) -> Result<()>;
    /// The two rectangles have no byte in common.
    fn copy(&self, source: &Allocation, from: Rect, target: &Allocation, to: Rect) -> Result<()>;
    fn read(&self, source: &Allocation, from: Rect, to: HostRegion) -> Result<Pending<()>>;

    fn generator(&self) -> Generator;
    /// Decides how the arguments reach the kernel. The last way that it gives to `prepare` is its choice.
    /// With `spares_binding`, it tries to leave one for the watchdog's gate.
    fn assign_bindings(&self, call: KernelCall, spares_binding: bool, prepare: Prepare) -> Result<()>;
    /// Takes what its generator has made of `prepared`. Only the backend knows the form of the result.
    fn adopt(&self, generated: Generated, prepared: &Prepared) -> Rc<dyn Any>;
    /// Tells whether a kernel has a binding to spare for the watchdog's gate.
    fn can_gate(&self, _: &Candidate) -> bool {
        true
    }
    /// Does now what the first `run` of this code would have to.
    fn load(&self, code: &dyn Any) -> Result<()>;
    /// Does so without holding up the calling thread or the device's other work, where that can be done.
    fn load_in_background(self: Rc<Self>, code: Rc<dyn Any>) -> Pending<()> {
        Box::pin(std::future::ready(self.load(&*code)))
    }
    fn run(&self, code: &dyn Any, dispatch: &Dispatch) -> Result<()>;
    /// Does the last `run` again, if no operation has come since and that is quicker. Tells whether it did.
    fn repeat(&self) -> bool {
        false
    }
    /// Gives the races in the sanitized launch that has just ended, if the device looks for them.
    fn take_races(&self, _: KernelCall, _: &Prepared) -> Vec<Finding> {
        Vec::new()
    }

    /// Starts to time dispatches by the device's own clock, if it has one.
    fn start_stopwatch(&self) {}
    /// Gives the places of those dispatches' passes in the next reading, if it has them all.
    fn stop_stopwatch(&self) -> Option<Range<u32>> {
        None
    }
    /// Starts to read the stopwatch, if it has run since the last reading.
    fn read_stopwatch(&self) -> Option<Reading> {
        None
    }

    /// Tells whether each operation is done when its call returns. The defaults below suit such a device.
    fn is_synchronous(&self) -> bool;
    /// Starts the operations so far.
    fn flush(&self) -> Result<()> {
        Ok(())
    }
    /// Flushes, and arrives when the operations so far are done.
    fn wait(&self) -> Result<Pending<()>> {
        Ok(Box::pin(std::future::ready(Ok(()))))
    }
    /// Does so more cheaply, for a caller that only keeps pace with the device. It may arrive early, and tells of no failure.
    fn keep_pace(&self) -> Result<Pending<()>> {
        self.wait()
    }
    fn checkpoint(&self) -> Checkpoint {
        Box::new(|| Ok(()))
    }
    fn can_block(&self) -> bool {
        true
    }
    /// Makes polling block until a result is there, or not, from now on.
    fn set_blocking(&self, _: bool) {}
}

impl dyn Backend {
    pub fn is(&self, other: &dyn Backend) -> bool {
        std::ptr::addr_eq(self, other)
    }

    pub fn allocate_range(&self, size: u32) -> Result<DeviceRange> {
        Ok(DeviceRange { allocation: self.allocate(size)?, origin: 0, size })
    }

    /// Starts to read the first bytes of one of the runtime's own buffers.
    pub fn read_start(&self, buffer: &DeviceRange, size: u32) -> Pending<Vec<u8>> {
        let rect = Rect::linear(0, size.into());
        let started = HostBytes::zeros(size.into()).and_then(|bytes| {
            Ok((self.read(&buffer.allocation, rect, HostRegion { memory: bytes.clone(), rect })?, bytes))
        });
        Box::pin(async move {
            let (reading, bytes) = started?;
            reading.await.map(|()| bytes.0.take())
        })
    }

    /// Zeroes the first words of one of the runtime's own buffers.
    pub fn clear_start(&self, buffer: &DeviceRange, size: u32) -> Result<()> {
        self.fill(&[0; 4], &buffer.allocation, Rect::linear(0, size.into()))
    }

    /// Arrives when the operations so far are done, and fails if one since the last checkpoint did.
    pub fn finish(&self) -> Pending<()> {
        let waiting = self.wait();
        let checkpoint = self.checkpoint();
        Box::pin(async move {
            let arrived = async { waiting?.await }.await;
            checkpoint().and(arrived)
        })
    }
}
