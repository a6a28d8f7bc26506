//! The device that runs on wgpu.
//!
//! Commands gather in a batch, which is one submission. WebGPU reports a failure only some time after
//! the call, so every call that can fail is watched, and results wait for the verdict (`faults`).

mod arrays;
mod batch;
mod blocking;
mod faults;
mod launch;
mod memory;
mod open;
mod pipeline;
mod placement;
mod probe;
mod readback;
mod shader;
mod transfer;

pub use blocking::BlockingReader;
pub use open::{GpuOptions, ShaderObserver, list, open};

use crate::backend::{Allocation, Backend, Compiled, Pending};
use crate::dispatch::Dispatch;
use crate::plan::Plan;
use crate::{Buffer, Data, Kernel, Program, Result, Sink};
use memory::{Memory, Purpose};
use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use webcl_ir::{Diagnostic, Module};
use webcl_passes::{Passed, Prepared, Settings, Variant};
use webcl_wgsl::Target;

const NATIVE: bool = cfg!(not(target_arch = "wasm32"));

pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    options: GpuOptions,
    target: Cell<Target>,
    limits: open::Limits,
    faults: faults::Faults,
    next_id: Cell<u64>,
    batch: RefCell<batch::Batch>,
    /// Temporary memory that is free for the next command.
    spare: RefCell<Vec<Rc<Memory>>>,
    byte_copy: OnceCell<pipeline::Pipeline>,
    blocking: OnceCell<blocking::Blocking>,
    printing: RefCell<readback::Printing>,
    /// The commands being recorded only serve a readback.
    is_reading_back: Cell<bool>,
}

impl Gpu {
    pub fn handles(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.device, &self.queue)
    }

    pub fn target(&self) -> Target {
        self.target.get()
    }

    /// Numbers rise from 1, and none is used twice.
    fn new_id(&self) -> u64 {
        self.next_id.set(self.next_id.get() + 1);
        self.next_id.get()
    }
}

pub fn wgpu_buffer(buffer: &Buffer) -> Option<&wgpu::Buffer> {
    buffer.allocation.downcast_ref::<Memory>().map(|memory| &memory.buffer)
}

impl Backend for Gpu {
    fn allocate(&self, size: u32) -> Result<Allocation> {
        Ok(self.create_memory(size, Purpose::Storage)?)
    }

    fn write(&self, to: &Buffer, data: Data) -> Result<()> {
        self.write_bytes(&Memory::of(to), to.origin, data)
    }

    fn renew(&self, to: &Buffer) -> Result<()> {
        self.forgive(&Memory::of(to), to.size as usize)
    }

    fn copy(&self, from: &Buffer, to: &Buffer) -> Result<()> {
        self.copy_bytes(&Memory::of(from), from.origin, &Memory::of(to), to.origin, from.size)
    }

    fn read(self: Rc<Self>, from: &Buffer, into: Sink) -> Result<Pending<Vec<u8>>> {
        self.collect_printing()?;
        let readback = self.start_readback(Some((&Memory::of(from), from.origin..from.end())))?;
        Ok(Box::pin(async move { self.complete(readback, into).await }))
    }

    fn settings<'a>(&self, variant: &'a Variant) -> Settings<'a> {
        self.target().settings(variant, self.options.safety)
    }

    fn place(&self, kernel: &Kernel, plan: &dyn Fn(Vec<Passed>) -> Result<Rc<Plan>>) -> Result<Rc<Plan>> {
        placement::choose(kernel, &self.limits, plan)
    }

    fn compile(&self, prepared: &Prepared, module: Module) -> Result<Compiled, Diagnostic> {
        let shader = webcl_wgsl::emit(prepared, module, &self.target())?;
        let (warnings, passed) = (shader.warnings.clone(), prepared.variant.args.clone());
        Ok((Box::new(shader::Code { shader, passed, loaded: OnceCell::new() }), warnings))
    }

    fn load(&self, code: &dyn Any, program: &Program) -> Result<()> {
        self.loaded(code.downcast_ref().expect("a device runs only its own code"), program).map(drop)
    }

    fn run(&self, code: &dyn Any, dispatch: &Dispatch) -> Result<()> {
        self.run_slice(code.downcast_ref().expect("a device runs only its own code"), dispatch)
    }

    fn repeat(&self) -> bool {
        self.faults.check().is_ok() && self.batch.borrow_mut().repeat()
    }

    fn flush(&self) -> Result<()> {
        self.submit()
    }

    fn finish(self: Rc<Self>) -> Result<Pending<()>> {
        let started = self.collect_printing().and_then(|()| self.start_readback(None));
        let commands = std::mem::take(&mut self.batch.borrow_mut().since_finish);
        let readback = started?;
        Ok(Box::pin(async move {
            let arrived = self.complete(readback, Sink::Result).await;
            commands.check().and(arrived.map(drop))
        }))
    }

    fn take_output(&self) -> Vec<u8> {
        std::mem::take(&mut self.printing.borrow_mut().text)
    }
}
