//! The [`Backend`] that the other modules of this folder make up.

use super::batch::Recorder;
use super::memory::{Memory, Purpose};
use super::options::GpuOptions;
use super::readback::Reader;
use super::shader::Code;
use super::stopwatch::{self, Stopwatch, TIMESTAMP_BYTES};
use super::{launch, placement};
use crate::backend::dispatch::{Allocation, DeviceRange, Dispatch, KernelCall};
use crate::backend::generator::{Generated, Generator};
use crate::backend::host::{Data, HostRegion};
use crate::backend::interface::{Backend, Candidate, Checkpoint, Pending, Prepare, Reading};
use crate::backend::rect::Rect;
use crate::report::error::{Result, fail};
use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use webcl_passes::Prepared;
use webcl_wgsl::Target;

pub struct Gpu {
    pub(super) recorder: Rc<Recorder>,
    pub(super) reader: Rc<Reader>,
    pub(super) options: GpuOptions,
    pub(super) target: Target,
    /// The first launch that is timed makes this. The recorder has it while it runs.
    pub(super) stopwatch: RefCell<Option<Stopwatch>>,
}

impl Gpu {
    pub fn handles(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.recorder.device.raw, &self.recorder.device.queue)
    }

    pub fn target(&self) -> Target {
        self.target
    }

    /// Lets the host submit work of its own on some memory, after the operations so far.
    pub fn lend(
        &self,
        allocation: &Allocation,
        writes: bool,
        work: &dyn Fn(&wgpu::Buffer) -> Result<()>,
    ) -> Result<()> {
        self.recorder.lend(&Memory::of(allocation), writes, work)
    }
}

pub fn shared_allocation(buffer: wgpu::Buffer) -> Allocation {
    Memory::shared(buffer)
}

pub fn wgpu_buffer(allocation: &Allocation) -> Option<wgpu::Buffer> {
    allocation.downcast_ref::<Memory>().map(|memory| memory.buffer.clone())
}

fn own_code(code: &dyn Any) -> &Code {
    code.downcast_ref().expect("a device runs only its own code")
}

impl Backend for Gpu {
    fn allocate(&self, size: u32) -> Result<Allocation> {
        let most = self.recorder.device.limits.buffer_bytes;
        if size > most {
            fail!(MemObjectAllocationFailure, "a buffer on the GPU has at most {most} bytes, not {size}");
        }
        Ok(Memory::new(&self.recorder.device, size, Purpose::Storage)?)
    }

    fn write(&self, data: Data, from: Rect, target: &Allocation, to: Rect) -> Result<()> {
        self.recorder.write(data, from, &Memory::of(target), to)
    }

    fn discard(&self, allocation: &Allocation) -> Result<()> {
        self.recorder.discard(&Memory::of(allocation))
    }

    fn fill(&self, pattern: &[u8], target: &Allocation, to: Rect) -> Result<()> {
        self.recorder.fill(pattern, &Memory::of(target), to)
    }

    fn copy(&self, source: &Allocation, from: Rect, target: &Allocation, to: Rect) -> Result<()> {
        self.recorder.copy(&Memory::of(source), from, &Memory::of(target), to)
    }

    fn read(&self, source: &Allocation, from: Rect, to: HostRegion) -> Result<Pending<()>> {
        self.reader.read(&Memory::of(source), from, to)
    }

    fn generator(&self) -> Generator {
        Generator::Gpu(self.target, self.options.safety)
    }

    fn assign_bindings(&self, call: KernelCall, spares_binding: bool, prepare: Prepare) -> Result<()> {
        let limits = &self.recorder.device.limits;
        if spares_binding && placement::choose(call, limits, limits.storage_bindings - 1, prepare).is_ok() {
            return Ok(());
        }
        placement::choose(call, limits, limits.storage_bindings, prepare)
    }

    fn adopt(&self, generated: Generated, prepared: &Prepared) -> Rc<dyn Any> {
        let Generated::Gpu(shader) = generated else { unreachable!("a device takes only its own code") };
        Rc::new(Code { shader, passed: prepared.variant.args.clone(), loaded: OnceCell::new() })
    }

    fn can_gate(&self, candidate: &Candidate) -> bool {
        candidate.binding_count < self.recorder.device.limits.storage_bindings
    }

    fn load(&self, code: &dyn Any) -> Result<()> {
        own_code(code).load(&self.recorder, &self.options).map(drop)
    }

    #[cfg(target_arch = "wasm32")]
    fn load_in_background(self: Rc<Self>, code: Rc<dyn Any>) -> Pending<()> {
        Box::pin(async move { own_code(&*code).load_in_background(&self.recorder, &self.options).await })
    }

    fn run(&self, code: &dyn Any, dispatch: &Dispatch) -> Result<()> {
        let code = own_code(code);
        launch::run(&self.recorder, code, code.load(&self.recorder, &self.options)?, dispatch)
    }

    fn repeat(&self) -> bool {
        self.recorder.repeat()
    }

    fn start_stopwatch(&self) {
        let (device, _) = self.handles();
        if device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            let stopwatch = self.stopwatch.take().unwrap_or_else(|| Stopwatch::new(device));
            self.recorder.replace_stopwatch(Some(stopwatch));
        }
    }

    fn stop_stopwatch(&self) -> Option<Range<u32>> {
        self.stopwatch.borrow_mut().insert(self.recorder.replace_stopwatch(None)?).lap()
    }

    fn read_stopwatch(&self) -> Option<Reading> {
        let recorder = &self.recorder;
        let mut stopwatch = self.stopwatch.borrow_mut();
        let stopwatch = stopwatch.as_mut()?;
        let count = Some(stopwatch.reset()).filter(|&count| count > 0)?;
        let size = count * TIMESTAMP_BYTES;
        let memory = recorder.pool.take(size, Purpose::Timestamps).ok()?;
        recorder.for_readback(|| recorder.resolve(&stopwatch.queries, count, &memory)).ok()?;
        let range = DeviceRange { allocation: memory.clone(), origin: 0, size };
        let reading = (self as &dyn Backend).read_start(&range, size);
        recorder.pool.recycle(memory);
        let period = recorder.device.queue.get_timestamp_period();
        Some(Box::pin(async move { Ok(stopwatch::nanoseconds(&reading.await?, period)) }))
    }

    fn is_synchronous(&self) -> bool {
        false
    }

    fn flush(&self) -> Result<()> {
        self.recorder.submit()
    }

    fn wait(&self) -> Result<Pending<()>> {
        self.reader.wait()
    }

    fn keep_pace(&self) -> Result<Pending<()>> {
        self.reader.keep_pace()
    }

    fn checkpoint(&self) -> Checkpoint {
        let state = self.recorder.checkpoint();
        let device = self.recorder.device.clone();
        Box::new(move || state.check().and(device.errors.check()))
    }

    fn can_block(&self) -> bool {
        self.reader.can_block()
    }

    fn set_blocking(&self, is_blocking: bool) {
        self.reader.is_blocking.set(is_blocking);
    }
}
