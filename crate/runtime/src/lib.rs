//! Runs OpenCL C kernels on wgpu, natively and on a browser's WebGPU, and on the CPU.
//!
//! A [`Program`] needs no device. A [`Device`] owns memory and runs commands in the order in which
//! they were given. A device and the objects made with it belong to one thread.
//!
//! ```no_run
//! use webcl_runtime::{Arg, Device, GpuOptions, Options, Program, Range};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let source = b"kernel void count(global uchar *out) { out[get_global_id(0)] = get_global_id(0); }";
//! let program = Program::build("count.cl", source, &Options::default(), &|_| None)?;
//! let device = Device::open(GpuOptions::default()).await?;
//! let out = device.create_buffer(3)?;
//! let mut kernel = program.kernel("count")?;
//! kernel.set_arg(0, Arg::Buffer(&out))?;
//! device.launch(&kernel, &Range::new(&[3]))?;
//! assert_eq!(device.read(&out, 0, 3).await?, [0, 1, 2]);
//! # Ok(())
//! # }
//! ```

mod backend;
mod budget;
mod buffer;
mod calibrate;
mod circle;
mod cpu;
mod data;
mod device;
mod dispatch;
mod engine;
mod error;
mod finding;
mod gpu;
mod habits;
mod image;
mod kernel;
mod launch;
mod plan;
mod printf;
mod program;
mod queue;
mod range;
mod sheets;
mod signature;
mod stream;
mod translate;

pub use backend::Pending;
pub use budget::{DEFAULT_BUDGET, MAX_BUDGET};
pub use buffer::{Buffer, SUB_BUFFER_ALIGNMENT};
pub use cpu::CpuOptions;
pub use data::{Data, Sink};
pub use device::{Device, DeviceInfo, DeviceKind, EXTENSIONS, INT64_ATOMICS};
pub use error::{Code, Error, Result};
pub use finding::{Finding, Rival};
pub use gpu::{BlockingReader, GpuOptions, ShaderObserver};
pub use image::{
    Addressing, ChannelOrder, ChannelType, Filter, Image, ImageDescriptor, ImageFormat, MAX_IMAGE_DEPTH,
    MAX_IMAGE_SIDE, Sampler,
};
pub use kernel::{Arg, Kernel};
pub use launch::Launch;
pub use program::{BuildFailure, Program};
pub use range::Range;
pub use signature::{ArgInfo, ArgKind, scalar_name};
pub use translate::{Access, DEFAULT_LOCAL_SIZE, Line, Selection, TranslatedKernel, Translation, translate};
pub use webcl_front::{Includes, Location, Options, Report};
pub use webcl_ir::ImageKind;
pub use webcl_passes::{Doubles, Safety, Singles};
pub use webcl_wgsl::MAX_LOCAL_ITEMS;
pub use wgpu;
