//! Memory that the host also uses through wgpu, on the same device.

use super::buffer::{Buffer, MemoryAccess};
use super::context::Context;
use super::device::Device;
use super::queue::Queue;
use super::transfer::Endpoint;
use crate::backend::dispatch::Allocation;
use crate::backend::gpu;
use crate::memory::storage::Storage;
use crate::report::error::{Result, fail};
use crate::schedule::command::Action;
use crate::schedule::event::{CommandType, Event};
use std::cell::RefCell;
use std::rc::{Rc, Weak};

/// This stands for one of the host's wgpu buffers in one context, and does not keep it alive. All the [`Buffer`]s
/// that it gives are handles to the same bytes, so a kernel can be given several.
#[derive(Default)]
pub struct SharedBuffer(RefCell<Weak<Storage>>);

impl Device {
    /// Says that the host submits work of its own to this wgpu device, without waiting for commands. From now on, a
    /// launch goes to it whole and at once, unless it takes more than about a second.
    pub fn share(&self) {
        self.state.launcher.is_shared.set(true);
    }
}

impl SharedBuffer {
    /// Makes this stand for the buffer that [`Buffer::wgpu_buffer`] has given.
    pub fn stand_for(&self, buffer: &Buffer) {
        self.0.replace(Rc::downgrade(&buffer.range.storage));
    }

    /// Gives the bytes of the buffer that `find` gives for the context's device, with no copy. It is never
    /// destroyed. A command on it is submitted before its call returns, unless it has to wait for another.
    pub fn wrap(
        &self,
        context: &Context,
        access: MemoryAccess,
        find: &dyn Fn(&wgpu::Device) -> wgpu::Buffer,
    ) -> Result<Buffer> {
        let device = &context.devices()[0];
        let Some((wgpu_device, _)) = device.wgpu().filter(|_| context.devices().len() == 1) else {
            fail!(InvalidContext, "only a context of the GPU device alone can share a GPU buffer");
        };
        device.share();
        if let Some(storage) = self.0.borrow().upgrade() {
            context.check_owns(storage.context, "GPU buffer")?;
            storage.is_shared.set(true);
            return Ok(Buffer::whole(storage, access));
        }
        let buffer = find(wgpu_device);
        let size = buffer.size();
        Buffer::check_size(context, size)?;
        if !size.is_multiple_of(4) {
            fail!(InvalidBufferSize, "the GPU buffer has {size} bytes, which is not a multiple of 4");
        }
        if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
            fail!(InvalidValue, "the GPU buffer's usage must include STORAGE");
        }
        let storage =
            Storage::over(context.id, size as u32, device.backend(), gpu::shared_allocation(buffer), true);
        self.0.replace(Rc::downgrade(&storage));
        Ok(Buffer::whole(storage, access))
    }
}

impl Queue {
    /// Enqueues a command that calls `work` with the wgpu buffer of these bytes, which then submits its own commands
    /// on it. `work` may change the bytes only if it `writes`. It is called again if a launch before it turns out
    /// to have been suspended.
    pub fn enqueue_wgpu_work(
        &self,
        buffer: &Buffer,
        writes: bool,
        work: impl Fn(&wgpu::Buffer) -> Result<()> + 'static,
        wait_list: &[Event],
    ) -> Result<Event> {
        let region = self.region(Endpoint::Buffer(buffer, 0), [buffer.size(), 1, 1], "buffer")?;
        let Some(gpu) = self.device().gpu() else {
            fail!(InvalidOperation, "the CPU device has no WebGPU buffers");
        };
        self.device().share();
        let work = Box::new(move |allocation: &Allocation| gpu.lend(allocation, writes, &work));
        self.enqueue(CommandType::CopyImage, Action::External { region, writes, work }, wait_list)
    }
}
