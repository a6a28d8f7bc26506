//! The commands that a host can give, checked in the same way for every kind of device.

use crate::backend::{Backend, Pending, flatten};
use crate::budget::MAX_BUDGET;
use crate::cpu::{self, CpuOptions};
use crate::engine::Engine;
use crate::error::fail;
use crate::gpu::{self, Gpu, GpuOptions};
use crate::kernel::Bound;
use crate::queue::{Command, Held, Queue, Slot};
use crate::range::Grid;
use crate::stream;
use crate::{Buffer, Data, Image, ImageDescriptor, Kernel, Launch, Program, Range, Result, Sink};
use serde::Serialize;
use std::any::Any;
use std::cell::RefCell;
use std::future::poll_fn;
use std::rc::Rc;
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
    /// `vulkan`, `metal`, `dx12`, `webgpu` or `wasm`.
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
    /// That of [`Device::cpu`].
    Cpu,
}

/// A device with one in-order queue. Clones are handles to the same device.
///
/// A call that returns an error has changed nothing that the host can see, unless the device itself
/// failed. A failure that the device reports only later is returned by [`Device::finish`], and by every
/// use of a buffer that it may have left wrong until that buffer is written in full. For a launch that was
/// stopped, see [`Launch::check`].
///
/// A launch that may be long, and all that follows it, goes on only while something is awaited.
#[derive(Clone)]
pub struct Device {
    info: Rc<DeviceInfo>,
    engine: Rc<Engine>,
    queue: Rc<RefCell<Queue>>,
}

impl Device {
    /// The wgpu adapters, in the order that [`GpuOptions::adapter`] counts them.
    pub async fn list() -> Vec<DeviceInfo> {
        gpu::list().await
    }

    /// Opens a wgpu adapter.
    pub async fn open(options: GpuOptions) -> Result<Device> {
        let eager = options.eager;
        let (backend, info) = gpu::open(options).await?;
        Ok(Device::over(backend, info, eager))
    }

    /// The device that needs no driver. Its results are ready as soon as they are polled.
    pub fn cpu(options: CpuOptions) -> Result<Device> {
        let (backend, info) = cpu::open(options)?;
        Ok(Device::over(backend, info, options.eager))
    }

    fn over(backend: Rc<dyn Backend>, info: DeviceInfo, eager: bool) -> Device {
        Device { info: Rc::new(info), engine: Rc::new(Engine::new(backend, eager)), queue: Rc::default() }
    }

    /// Sets how many seconds one work-group of a later launch may take.
    pub fn set_budget(&self, seconds: f64) -> Result<()> {
        if !(seconds > 0.0 && seconds <= MAX_BUDGET) {
            fail!(InvalidValue, "the budget must be above 0 and at most {MAX_BUDGET} seconds, not {seconds}");
        }
        self.engine.budget.set(seconds);
        Ok(())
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
        self.engine.allocate(size as u32)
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
        self.write_data(buffer, offset, Data::Bytes(data))
    }

    pub fn write_data(&self, buffer: &Buffer, offset: u64, data: Data) -> Result<()> {
        let to = self.own(buffer)?.part(offset, data.size() as u64)?;
        if self.is_clear() {
            self.engine.backend.write(&to, data)?;
        } else {
            self.hold(Command::Write(to.clone(), data.to_vec()?));
        }
        to.note_host_write();
        Ok(())
    }

    /// Like [`Device::write_data`], but `data` must stay as it is until the write is done.
    pub fn write_lent(&self, buffer: &Buffer, offset: u64, data: Data<'static>) -> Result<()> {
        let to = self.own(buffer)?.part(offset, data.size() as u64)?;
        if !self.streams(&to) {
            return self.write_data(buffer, offset, data);
        }
        to.note_host_write();
        self.hold(Command::StreamIn(to, data));
        Ok(())
    }

    fn streams(&self, bytes: &Buffer) -> bool {
        bytes.size >= stream::LEAST_BYTES && self.gpu().is_some()
    }

    /// The bytes as the commands before this call leave them, whenever the result is awaited.
    pub fn read(&self, buffer: &Buffer, offset: u64, size: u64) -> Pending<Vec<u8>> {
        flatten(self.start_read(buffer, offset, size, Sink::Result))
    }

    /// Like [`Device::read`], but a wrong call is known without awaiting.
    pub fn start_read(
        &self,
        buffer: &Buffer,
        offset: u64,
        size: u64,
        into: Sink,
    ) -> Result<Pending<Vec<u8>>> {
        let from = self.own(buffer)?.part(offset, size)?;
        let (engine, claim) = (self.engine.clone(), self.engine.failures.claim(Some(&from)));
        let reading = self.in_turn(Some((from, into)))?;
        Ok(Box::pin(
            async move { reading.await.and_then(|bytes| engine.failures.honour(claim).map(|()| bytes)) },
        ))
    }

    /// Reads, or only waits, after the commands so far.
    fn in_turn(&self, from: Option<(Buffer, Sink)>) -> Result<Pending<Vec<u8>>> {
        let (device, slot) = (self.clone(), Slot::default());
        self.hold(match from {
            Some((from, into)) if self.streams(&from) => Command::StreamOut(from, into, slot.clone()),
            _ if self.is_clear() => return self.engine.read(from),
            _ => Command::Read(from, slot.clone()),
        });
        Ok(Box::pin(async move {
            loop {
                match slot.take() {
                    Some(reading) => return reading.await,
                    None => device.step().await,
                }
            }
        }))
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
        if self.is_clear() {
            self.engine.backend.copy(&from, &to)?;
        } else {
            self.hold(Command::Copy(from.clone(), to.clone()));
        }
        to.history.circle.join(&from.history.circle);
        to.history.launch.update(|launch| launch.max(from.history.launch.get()));
        to.history.host_write.update(|write| write.max(from.history.host_write.get()));
        Ok(())
    }

    /// Queues a launch. The first with each local size, set of `__local` sizes, image formats and
    /// aliasing among the buffers compiles the kernel.
    pub fn launch(&self, kernel: &Kernel, range: &Range) -> Result<Launch> {
        let (grid, budget) = (self.check_launch(kernel, range)?, self.engine.budget.get());
        let launch = Launch::new();
        if self.is_clear() && self.engine.repeat(kernel, &grid)? {
            launch.0.progress.set(1.0);
        } else {
            let job = self.engine.job(kernel, &grid, budget, true)?;
            launch.involve(kernel.args.iter().filter_map(Bound::buffer));
            if job.is_direct() && self.is_clear() {
                self.engine.run_whole(job, &launch)?;
            } else {
                self.hold(Command::Launch(Box::new(Held {
                    kernel: job.kernel,
                    grid,
                    budget,
                    launch: launch.clone(),
                })));
            }
        }
        kernel.outputs().for_each(|buffer| buffer.history.launch.set(launch.0.ticket));
        Ok(launch)
    }

    /// Fails as [`Device::launch`] would for a wrong range or a missing argument.
    pub fn validate(&self, kernel: &Kernel, range: &Range) -> Result<()> {
        self.check_launch(kernel, range).map(drop)
    }

    /// Compiles what this launch needs, and runs nothing.
    pub fn warm_up(&self, kernel: &Kernel, range: &Range) -> Result<()> {
        let job =
            self.engine.job(kernel, &self.check_launch(kernel, range)?, self.engine.budget.get(), false)?;
        self.engine.backend.load(&*job.version.code, kernel.program())
    }

    /// Whether polling can be made to block until a result is there. Only a browser's WebGPU may not.
    pub fn can_block(&self) -> bool {
        self.gpu().is_none_or(Gpu::can_block)
    }

    /// Makes it do so, or not, from now on.
    pub fn set_blocking(&self, blocking: bool) {
        self.gpu().into_iter().for_each(|gpu| gpu.set_blocking(blocking));
    }

    fn check_launch(&self, kernel: &Kernel, range: &Range) -> Result<Grid> {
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
        Ok(grid)
    }

    /// Starts the commands given so far, up to any launch that may be long. Reads, `finish` and a long
    /// run of commands also do this.
    pub fn flush(&self) -> Result<()> {
        self.engine.flush()
    }

    /// Whether [`Device::step`] has anything to do.
    pub fn is_busy(&self) -> bool {
        !self.is_clear() || self.engine.sheets.borrow().are_returning()
    }

    /// Takes a long launch a fraction of a second further, and starts what follows it once it has ended.
    pub async fn step(&self) {
        let mark = self.engine.sheets.borrow().mark();
        poll_fn(|context| self.engine.sheets.borrow_mut().review(&self.engine, mark, context)).await;
        poll_fn(|context| self.queue.borrow_mut().step(&self.engine, context)).await;
    }

    /// Ready when the commands before this call are done. Fails only if the device did.
    pub fn settle(&self) -> Pending<()> {
        let waiting = flatten(self.in_turn(None));
        Box::pin(async move { waiting.await.map(drop) })
    }

    /// Like [`Device::settle`], but it also fails with a launch whose failure is news.
    pub fn finish(&self) -> Pending<()> {
        let (engine, claim, settling) =
            (self.engine.clone(), self.engine.failures.claim(None), self.settle());
        Box::pin(async move { settling.await.and(engine.failures.honour(claim)) })
    }

    /// False while a launch that may be long holds later commands back.
    pub fn is_clear(&self) -> bool {
        self.queue.borrow().is_clear()
    }

    fn hold(&self, command: Command) {
        self.queue.borrow_mut().hold(command);
    }

    /// What kernels printed since the last call: at least all from before the last awaited read or `finish`.
    pub fn take_output(&self) -> Vec<u8> {
        self.engine.backend.take_output()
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
        (&*self.engine.backend as &dyn Any).downcast_ref()
    }

    fn own<'a>(&self, buffer: &'a Buffer) -> Result<&'a Buffer> {
        if buffer.device != self.engine.id {
            fail!(InvalidContext, "the buffer or image belongs to another device");
        }
        Ok(buffer)
    }
}
