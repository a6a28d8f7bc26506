//! Runs jobs through `libOpenCL`.

use crate::{Arg, Job, Loaded, Memory};
use anyhow::{Context as _, Error, Result, anyhow, ensure};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, Device};
use opencl3::kernel::{Kernel, create_program_kernels, set_kernel_arg};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_OBJECT_IMAGE2D, ClMem, Image};
use opencl3::platform::get_platforms;
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};
use std::ptr;

const OUR_VENDOR: &str = "webcl-wgpu";
const NO_DRIVER: &str = "no native OpenCL driver was found: install your GPU vendor's, \
                         or PoCL (the package pocl-opencl-icd on Debian and Ubuntu)";

/// One device of the native driver. It has no guards: a job must stay inside its memory.
pub struct Driver {
    device: Device,
    context: Context,
    queue: CommandQueue,
}

impl Driver {
    /// Opens the first GPU, or else the first device, of the platforms that are not our own driver.
    pub fn open() -> Result<Driver> {
        let mut platforms = get_platforms().unwrap_or_default();
        platforms.retain(|platform| platform.vendor().is_ok_and(|vendor| vendor != OUR_VENDOR));
        let first =
            |kind| platforms.iter().find_map(|platform| platform.get_devices(kind).ok()?.first().copied());
        let id = first(CL_DEVICE_TYPE_GPU).or_else(|| first(CL_DEVICE_TYPE_ALL)).context(NO_DRIVER)?;
        let device = Device::new(id);
        let context = Context::from_device(&device)?;
        let queue = CommandQueue::create_default(&context, 0)?;
        Ok(Driver { device, context, queue })
    }

    /// Gives the device's name and the driver's version.
    pub fn describe(&self) -> Result<String> {
        Ok(format!("{}, driver {}", self.device.name()?, self.device.driver_version()?))
    }

    /// Compiles all of a program's kernels to the device's code.
    pub fn compile(&self, source: &str, options: &str) -> Result<()> {
        let program =
            Program::create_and_build_from_source(&self.context, source, options).map_err(Error::msg)?;
        // A driver may put off generating code until it is needed.
        create_program_kernels(&program)?;
        program.get_binary_sizes()?;
        Ok(())
    }

    pub fn load<'a>(&'a self, job: &'a Job) -> Result<impl Loaded + 'a> {
        let program = Program::create_and_build_from_source(&self.context, &job.source, &job.options)
            .map_err(|log| anyhow!("the native driver cannot build {}: {log}", job.file))?;
        let objects = job.memories.iter().map(|memory| self.upload(memory)).collect::<Result<Vec<_>>>()?;
        let kernels = job.launches.iter().map(|launch| {
            bind(&program, &launch.kernel, &launch.args, &objects)
                .with_context(|| format!("the native driver cannot prepare `{}`", launch.kernel))
        });
        Ok(NativeJob { queue: &self.queue, job, kernels: kernels.collect::<Result<_>>()?, objects })
    }

    fn upload(&self, memory: &Memory) -> Result<Object> {
        let flags = CL_MEM_COPY_HOST_PTR;
        let host = memory.bytes.as_ptr().cast_mut().cast();
        let Some(image) = memory.image else {
            // SAFETY: the driver only reads the bytes, during the call.
            return Ok(Object::Buffer(unsafe {
                Buffer::create(&self.context, flags, memory.bytes.len(), host)
            }?));
        };
        let format = cl_image_format {
            image_channel_order: image.channel_order,
            image_channel_data_type: image.channel_type,
        };
        let shape = cl_image_desc {
            image_type: CL_MEM_OBJECT_IMAGE2D,
            image_width: image.width as usize,
            image_height: image.height as usize,
            image_depth: 1,
            image_array_size: 1,
            // With the pitch given, the driver reads no more than there is, whatever the format.
            image_row_pitch: memory.bytes.len() / image.height.max(1) as usize,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: ptr::null_mut(),
        };
        // SAFETY: as above.
        let created = unsafe { Image::create(&self.context, flags, &format, &shape, host) }?;
        let size = created.element_size()? * shape.image_width * shape.image_height;
        ensure!(size == memory.bytes.len(), "an image of {size} bytes was given {}", memory.bytes.len());
        Ok(Object::Image(created, [shape.image_width, shape.image_height, 1]))
    }
}

enum Object {
    Buffer(Buffer<u8>),
    Image(Image, [usize; 3]),
}

fn bind(program: &Program, name: &str, args: &[Arg], objects: &[Object]) -> Result<Kernel> {
    let kernel = Kernel::create(program, name)?;
    for (arg, index) in args.iter().zip(0..) {
        // SAFETY: each size is that of the value passed with it.
        let set = unsafe {
            match arg {
                Arg::Memory { memory } => match &objects[*memory] {
                    Object::Buffer(buffer) => kernel.set_arg(index, &buffer.get()),
                    Object::Image(image, _) => kernel.set_arg(index, &image.get()),
                },
                Arg::Local { local } => kernel.set_arg_local_buffer(index, *local as usize),
                Arg::Value { value, .. } => {
                    set_kernel_arg(kernel.get(), index, value.len(), value.as_ptr().cast())
                        .map_err(Into::into)
                }
            }
        };
        set.with_context(|| format!("argument {index}"))?;
    }
    Ok(kernel)
}

struct NativeJob<'a> {
    queue: &'a CommandQueue,
    job: &'a Job,
    /// Each launch has a kernel, with its arguments set.
    kernels: Vec<Kernel>,
    objects: Vec<Object>,
}

impl Loaded for NativeJob<'_> {
    fn run(&mut self, times: u32) -> Result<()> {
        let widen = |sizes: &[u32]| [0, 1, 2].map(|axis| sizes.get(axis).map_or(1, |&size| size as usize));
        for _ in 0..times {
            for (launch, kernel) in self.job.launches.iter().zip(&self.kernels) {
                let global = widen(&launch.global);
                let local = launch.local.as_deref().map(widen);
                let local = local.as_ref().map_or(ptr::null(), |sizes| sizes.as_ptr());
                let dimensions = launch.global.len() as u32;
                // SAFETY: both arrays hold the most dimensions that a driver accepts.
                unsafe {
                    self.queue.enqueue_nd_range_kernel(
                        kernel.get(),
                        dimensions,
                        ptr::null(),
                        global.as_ptr(),
                        local,
                        &[],
                    )
                }
                .with_context(|| format!("the native driver cannot launch `{}`", launch.kernel))?;
            }
        }
        Ok(self.queue.finish()?)
    }

    fn read(&mut self, memory: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0u8; self.job.memories[memory].bytes.len()];
        // SAFETY: the reads block, and `bytes` is as large as the object.
        unsafe {
            match &self.objects[memory] {
                Object::Buffer(buffer) => {
                    self.queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut bytes, &[])
                }
                Object::Image(image, region) => {
                    let origin = [0; 3];
                    let host = bytes.as_mut_ptr().cast();
                    self.queue.enqueue_read_image(
                        image,
                        CL_BLOCKING,
                        origin.as_ptr(),
                        region.as_ptr(),
                        0,
                        0,
                        host,
                        &[],
                    )
                }
            }
        }?;
        Ok(bytes)
    }
}
