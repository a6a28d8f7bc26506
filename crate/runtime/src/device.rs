//! The commands that a host can give, checked in the same way for every kind of device.

use crate::backend::{Backend, Pending};
use crate::error::fail;
use crate::gpu::{self, Gpu, GpuOptions};
use crate::kernel::Bound;
use crate::{Buffer, Image, ImageDescriptor, Kernel, Program, Range, Result};
use serde::Serialize;
use std::any::Any;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use webcl_passes::emulation;
use webcl_wgsl::{LOCAL_SCRATCH_BYTES, Target};

/// The OpenCL extensions that kernels can use on every device.
pub const EXTENSIONS: &[&str] = &[
    "cl_khr_3d_image_writes",
    "cl_khr_byte_addressable_store",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
];

/// Those that need [`DeviceInfo::int64_atomics`].
pub const INT64_ATOMICS: &[&str] = &["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"];

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeviceInfo {
    /// Browsers may leave this and `driver` empty.
    pub name: String,
    pub driver: String,
    /// `vulkan`, `metal`, `dx12` or `webgpu`.
    pub api: &'static str,
    pub kind: DeviceKind,
    pub max_buffer_bytes: u64,
    /// What a work-group's `__local` variables and arguments can always add up to.
    pub max_local_bytes: u32,
    /// A launch with more buffers than this pays for temporary copies of the smallest.
    pub max_bound_buffers: u32,
    pub int64_atomics: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum DeviceKind {
    Discrete,
    Integrated,
    /// A graphics driver that runs on the CPU.
    Software,
    Other,
}

/// A device with one in-order queue. Clones are handles to the same device.
///
/// A call that returns an error has changed nothing that the host can see, unless the device itself
/// failed. A failure that the device reports only later is returned by [`Device::finish`], and by every
/// use of a buffer that it may have left wrong until that buffer is written in full.
#[derive(Clone)]
pub struct Device {
    id: u64,
    info: Rc<DeviceInfo>,
    backend: Rc<dyn Backend>,
}

impl Device {
    /// The wgpu adapters, in the order that [`GpuOptions::adapter`] counts them.
    pub async fn list() -> Vec<DeviceInfo> {
        gpu::list().await
    }

    /// Opens a wgpu adapter.
    pub async fn open(options: GpuOptions) -> Result<Device> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let (backend, info) = gpu::open(options).await?;
        Ok(Device { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), info: Rc::new(info), backend })
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// The OpenCL extensions that kernels can use on this device.
    pub fn extensions(&self) -> Vec<&'static str> {
        [EXTENSIONS, if self.info.int64_atomics { INT64_ATOMICS } else { &[] }].concat()
    }

    /// Adds to a program's reports what is known before any launch about how it will run here.
    pub fn review(&self, program: &Program) {
        let note = self.wgsl_target().and_then(|target| emulation::note(program.module(), target.floats));
        program.add_reports(note.as_slice());
    }

    /// A buffer of zeros.
    pub fn create_buffer(&self, size: u64) -> Result<Buffer> {
        let most = self.info.max_buffer_bytes;
        if !(1..=most).contains(&size) {
            fail!(InvalidBufferSize, "a buffer on this device has from 1 to {most} bytes, not {size}");
        }
        let size = size as u32;
        Ok(Buffer { device: self.id, allocation: self.backend.allocate(size)?, origin: 0, size })
    }

    /// A buffer that holds a copy of `data`.
    pub fn create_buffer_from(&self, data: &[u8]) -> Result<Buffer> {
        let buffer = self.create_buffer(data.len() as u64)?;
        self.write(&buffer, 0, data)?;
        Ok(buffer)
    }

    /// An image of zeros.
    pub fn create_image(&self, descriptor: ImageDescriptor) -> Result<Image> {
        let (bytes, most) = (descriptor.bytes()?, self.info.max_buffer_bytes);
        if bytes > most {
            fail!(InvalidImageSize, "an image on this device has at most {most} bytes, not {bytes}");
        }
        Image::over(&self.create_buffer(bytes)?, descriptor)
    }

    /// `data` has been copied when this returns.
    pub fn write(&self, buffer: &Buffer, offset: u64, data: &[u8]) -> Result<()> {
        self.backend.write(&self.own(buffer)?.part(offset, data.len() as u64)?, data)
    }

    /// The bytes as the commands before this call leave them, whenever the result is awaited.
    pub fn read(&self, buffer: &Buffer, offset: u64, size: u64) -> Pending<Vec<u8>> {
        flatten(self.start_read(buffer, offset, size))
    }

    /// Like [`Device::read`], but a wrong call is known without awaiting.
    pub fn start_read(&self, buffer: &Buffer, offset: u64, size: u64) -> Result<Pending<Vec<u8>>> {
        self.backend.clone().read(&self.own(buffer)?.part(offset, size)?)
    }

    pub fn copy(
        &self,
        from: &Buffer,
        from_offset: u64,
        to: &Buffer,
        to_offset: u64,
        size: u64,
    ) -> Result<()> {
        let (from, to) = (self.own(from)?.part(from_offset, size)?, self.own(to)?.part(to_offset, size)?);
        if from.overlaps(&to) {
            fail!(MemCopyOverlap, "the source and destination of a copy overlap");
        }
        self.backend.copy(&from, &to)
    }

    /// Queues a launch. The first with each local size, set of `__local` sizes, image formats and
    /// aliasing among the buffers compiles a shader.
    pub fn launch(&self, kernel: &Kernel, range: &Range) -> Result<()> {
        let mut local_bytes = 0;
        for (index, arg) in kernel.args.iter().enumerate() {
            match arg {
                Bound::Unset => fail!(InvalidKernelArgs, "{} is not set", kernel.describe_arg(index)),
                Bound::Local(bytes) => local_bytes += u64::from(*bytes),
                _ => _ = arg.buffer().map(|buffer| self.own(buffer)).transpose()?,
            }
        }
        let grid = range.check(kernel.signature(), kernel.program().is_strict())?;
        let most = self.info.max_local_bytes;
        // A kernel for which the compiler needs no scratch may use that too.
        if local_bytes > u64::from(most + LOCAL_SCRATCH_BYTES) {
            fail!(OutOfResources, "the __local arguments need {local_bytes} bytes; the device has {most}");
        }
        self.backend.launch(kernel, &grid)
    }

    /// Starts the commands given so far. Reads, `finish` and a long run of commands also do this.
    pub fn flush(&self) -> Result<()> {
        self.backend.flush()
    }

    /// Ready when the commands before this call are done. Fails if any since the last `finish` did.
    pub fn finish(&self) -> Pending<()> {
        flatten(self.backend.clone().finish())
    }

    /// What kernels printed since the last call: at least all from before the last awaited read or `finish`.
    pub fn take_output(&self) -> Vec<u8> {
        self.backend.take_output()
    }

    /// The wgpu objects under a wgpu device. [`Device::flush`] first, so that other work comes after ours.
    pub fn wgpu(&self) -> Option<(&wgpu::Device, &wgpu::Queue)> {
        self.gpu().map(Gpu::handles)
    }

    /// What a wgpu device's shaders are compiled for.
    pub fn wgsl_target(&self) -> Option<Target> {
        self.gpu().map(Gpu::target)
    }

    /// The wgpu buffer that holds `buffer` from its [`Buffer::origin`]. It is destroyed with `buffer`.
    pub fn wgpu_buffer<'a>(&self, buffer: &'a Buffer) -> Option<&'a wgpu::Buffer> {
        gpu::wgpu_buffer(self.own(buffer).ok()?)
    }

    fn gpu(&self) -> Option<&Gpu> {
        (&*self.backend as &dyn Any).downcast_ref()
    }

    fn own<'a>(&self, buffer: &'a Buffer) -> Result<&'a Buffer> {
        if buffer.device != self.id {
            fail!(InvalidContext, "the buffer or image belongs to another device");
        }
        Ok(buffer)
    }
}

fn flatten<T: 'static>(started: Result<Pending<T>>) -> Pending<T> {
    started.unwrap_or_else(|error| Box::pin(std::future::ready(Err(error))))
}
