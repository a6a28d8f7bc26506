//! OpenCL's execution model on wgpu, natively and on a browser's WebGPU, and on the CPU.
//!
//! Each folder imports only those after it: `api`, `schedule`, `launch`, `watchdog`, `memory`, `backend`, `report`.
//! `docs/architecture.md` follows a launch through them.
//!
//! ```no_run
//! use webcl_runtime::{Arg, Device, Executable, GpuOptions, Kernel, Options, Queue, Range};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let source = b"kernel void count(global uchar *out) { out[get_global_id(0)] = get_global_id(0); }";
//! let executable = Executable::build("count.cl", source, &Options::default(), &|_| None)?;
//! let queue = Queue::on(&Device::open(GpuOptions::default()).await?);
//! let out = queue.context().create_buffer(3)?;
//! let mut kernel = Kernel::new(&executable, "count")?;
//! kernel.set_arg(0, Arg::Buffer(&out))?;
//! queue.launch(&kernel, &Range::new(&[3]))?;
//! assert_eq!(queue.read(&out)?, [0, 1, 2]);
//! # Ok(())
//! # }
//! ```

mod api;
mod backend;
mod launch;
mod memory;
mod report;
mod schedule;
mod watchdog;

pub use api::buffer::{Buffer, MemoryAccess, SUB_BUFFER_ALIGNMENT};
pub use api::context::Context;
pub use api::device::{Device, EXTENSIONS, INT64_ATOMICS};
pub use api::image::Image;
pub use api::kernel::{Arg, Kernel};
pub use api::map::{MapMode, Mapping};
pub use api::platform::Platform;
pub use api::program::{Build, Program};
pub use api::query::Answer;
pub use api::queue::Queue;
pub use api::sampler::{Addressing, Filter, Sampler};
pub use api::sharing::SharedBuffer;
pub use api::transfer::{Endpoint, HostEndpoint};
pub use backend::cpu::CpuOptions;
#[cfg(target_arch = "wasm32")]
pub use backend::gpu::{AsyncPipelines, blocking_reader};
pub use backend::gpu::{BlockingReader, GpuOptions, ShaderObserver};
pub use backend::host::{Data, HostBytes, HostMemory};
pub use backend::interface::{DeviceInfo, DeviceKind};
pub use launch::printing::BUFFER_BYTES as PRINTF_BUFFER_BYTES;
pub use launch::range::Range;
pub use launch::thread::{CompilerThread, Reply, serve};
pub use memory::format::{
    ChannelOrder, ChannelType, ImageDescriptor, ImageFormat, MAX_IMAGE_DEPTH, MAX_IMAGE_SIDE,
};
pub use memory::layout::RectLayout;
pub use report::error::{Code, Error, Result};
pub use report::finding::{Finding, Rival};
pub use schedule::event::{CommandType, Event, Status};
pub use schedule::scheduler::{NextPoll, Obstacle};
pub use watchdog::DEFAULT_BUDGET;
pub use webcl_compiler::{
    Access, ArgInfo, ArgKind, BuildFailure, DEFAULT_LOCAL_SIZE, Executable, Line, MemberLayout, Selection,
    SelectionError, TranslatedKernel, Translation, TypeLayout, scalar_name, translate,
};
pub use webcl_front::{Includes, Location, Options, Report, Unit, features};
pub use webcl_ir::ImageKind;
pub use webcl_passes::{Doubles, Safety, Singles};
pub use webcl_wgsl::MAX_LOCAL_ITEMS;
pub use wgpu;
