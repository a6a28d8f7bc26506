//! Runs jobs through webcl-wgpu's runtime.

use anyhow::{Context, Error, Result, anyhow};
use pollster::block_on;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use webcl_reference::{Arg, Job, Loaded, Memory};
use webcl_runtime::{
    self as runtime, Buffer, ChannelOrder, ChannelType, CpuOptions, Device, Executable, GpuOptions, Image,
    ImageDescriptor, ImageFormat, ImageKind, Kernel, Options, Queue, Range, Safety,
};
use webcl_wgsl::Shader;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    /// Guards and zero initialisation are on, as they are for users.
    Default,
    /// Guards, zero initialisation and the watchdog are off, both ours and wgpu's.
    Unguarded,
    /// Shaders keep to standard WGSL and WebGPU's default limits, as in a browser.
    Portable,
    /// Jobs run on the CPU device, with its default options.
    Cpu,
}

pub struct Ours {
    pub setting: Setting,
    pub device: Device,
    queue: Queue,
    shaders: Rc<RefCell<Vec<Shader>>>,
}

impl Ours {
    pub fn open(setting: Setting) -> Result<Ours> {
        Ours::open_with(setting, false)
    }

    /// Opens a device that specialises each kernel at its first launch.
    pub fn open_eager(setting: Setting) -> Result<Ours> {
        Ours::open_with(setting, true)
    }

    fn open_with(setting: Setting, eager: bool) -> Result<Ours> {
        let shaders = Rc::new(RefCell::new(Vec::new()));
        let seen = shaders.clone();
        let mut options = GpuOptions {
            portable: setting == Setting::Portable,
            eager,
            on_shader: Some(Rc::new(move |shader| seen.borrow_mut().push(shader.clone()))),
            ..GpuOptions::default()
        };
        if setting == Setting::Unguarded {
            options.safety = Safety::NONE;
            options.wgpu_checks = Some(false);
        }
        let device = match setting {
            Setting::Cpu => Device::cpu(CpuOptions { eager, ..CpuOptions::default() })?,
            _ => block_on(Device::open(options))?,
        };
        Ok(Ours { setting, queue: Queue::on(&device), device, shaders })
    }

    pub fn name(&self) -> &'static str {
        match self.setting {
            Setting::Default => "webcl",
            Setting::Unguarded => "unguarded",
            Setting::Portable => "portable",
            Setting::Cpu => "cpu",
        }
    }

    /// Gives the shaders that the job loaded last has needed so far.
    pub fn shaders(&self) -> Vec<Shader> {
        self.shaders.borrow().clone()
    }

    pub fn load(&self, job: &Job) -> Result<impl Loaded + use<>> {
        self.shaders.take();
        let extensions = self.device.extensions().into_iter().map(String::from).collect();
        let mut options = Options { extensions, ..Options::default() };
        options.parse(&job.options).map_err(Error::msg)?;
        let program =
            Executable::build(&job.file, job.source.as_bytes(), &options, &|path| std::fs::read(path).ok())?;
        let objects = job.memories.iter().map(|memory| self.upload(memory)).collect::<Result<Vec<_>>>()?;
        let mut launches = Vec::new();
        for launch in &job.launches {
            let mut kernel = Kernel::new(&program, &launch.kernel)?;
            for (index, arg) in launch.args.iter().enumerate() {
                let arg = match arg {
                    Arg::Memory { memory } => match &objects[*memory] {
                        (_, Some(image)) => runtime::Arg::Image(image),
                        (buffer, None) => runtime::Arg::Buffer(buffer),
                    },
                    Arg::Local { local } => runtime::Arg::Local((*local).into()),
                    Arg::Value { value, .. } => runtime::Arg::Value(value),
                };
                kernel.set_arg(index, arg)?;
            }
            let widen = |sizes: &Vec<u32>| sizes.iter().map(|&size| size.into()).collect();
            launches.push(Ready {
                kernel,
                global: widen(&launch.global),
                local: launch.local.as_ref().map(widen),
            });
        }
        let buffers = objects.into_iter().map(|(buffer, _)| buffer).collect();
        Ok(OurJob { queue: self.queue.clone(), launches, buffers })
    }

    fn upload(&self, memory: &Memory) -> Result<(Buffer, Option<Image>)> {
        let buffer = self.queue.context().create_buffer(memory.bytes.len() as u64)?;
        if !memory.is_zero() {
            self.queue.write(&buffer, 0, &memory.bytes)?;
        }
        let Some(image) = memory.image else { return Ok((buffer, None)) };
        let format = ImageFormat {
            order: ChannelOrder::from_number(image.channel_order).context("unknown channel order")?,
            channel: ChannelType::from_number(image.channel_type).context("unknown channel type")?,
        };
        let descriptor = ImageDescriptor {
            kind: ImageKind::D2,
            format,
            width: image.width,
            height: image.height,
            depth: 1,
        };
        let image = Image::over(&buffer, descriptor)?;
        Ok((buffer, Some(image)))
    }
}

/// Turns a panic in the compiler into an error, so that the rest of a long run still counts.
pub fn catching_panics<T>(run: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|payload| {
        let message =
            payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Err(anyhow!("panicked: {}", message.unwrap_or_default()))
    })
}

struct Ready {
    kernel: Kernel,
    global: Vec<u64>,
    local: Option<Vec<u64>>,
}

struct OurJob {
    queue: Queue,
    launches: Vec<Ready>,
    buffers: Vec<Buffer>,
}

impl Loaded for OurJob {
    fn run(&mut self, times: u32) -> Result<()> {
        for _ in 0..times {
            for Ready { kernel, global, local } in &self.launches {
                self.queue.launch(kernel, &Range { global, local: local.as_deref(), offset: None })?;
            }
        }
        Ok(self.queue.finish()?)
    }

    fn read(&mut self, memory: usize) -> Result<Vec<u8>> {
        let buffer = &self.buffers[memory];
        Ok(self.queue.read(buffer)?)
    }
}
