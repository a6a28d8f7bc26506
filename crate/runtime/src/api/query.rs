//! The answers to OpenCL's `clGet…Info` queries. An answer that is another object, such as a queue's context, is
//! left to each language binding, which knows its own handle for it.

use super::buffer::{Buffer, SUB_BUFFER_ALIGNMENT};
use super::device::Device;
use super::image::Image;
use super::kernel::Kernel;
use super::platform::Platform;
use super::program::Program;
use super::queue::Queue;
use super::sampler::Sampler;
use crate::backend::interface::DeviceKind;
use crate::memory::format::{MAX_IMAGE_DEPTH, MAX_IMAGE_SIDE};
use crate::report::error::{Result, fail};
use crate::schedule::event::Event;
use Answer::{Bool, Bytes, Int, Size, Sizes, Text, Uint, Ulong};
use webcl_ir::{ImageKind, Space};
use webcl_wgsl::MAX_LOCAL_ITEMS;

const PRODUCT: &str = "webcl-wgpu";
const FP_DENORM: u64 = 0x1;
const FP_INF_NAN_AND_ROUND_TO_NEAREST: u64 = 0x6;
const FP_ROUND_TO_ZERO_AND_INF: u64 = 0x18;
const FP_FMA: u64 = 0x20;
const FP_CORRECTLY_ROUNDED_DIVIDE_SQRT: u64 = 0x80;

/// Each variant stands for the C type that the specification gives the answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Ulong(u64),
    /// This is a `cl_ulong` that counts bytes.
    Bytes(u64),
    Size(u64),
    Sizes([u32; 3]),
    Text(String),
}

/// Answers `query` from rows that each have the names and numbers of OpenCL's constants, and their answer.
macro_rules! answers {
    ($query:expr; $($($name:ident $number:literal)|+ => $answer:expr,)*) => {{
        $($(const $name: u32 = $number;)+)*
        Ok(match $query {
            $($($name)|+ => $answer,)*
            other => return unknown(other),
        })
    }};
}

fn unknown(query: u32) -> Result<Answer> {
    fail!(InvalidValue, "{query:#x} is not a query that this object answers")
}

impl Platform {
    pub fn query(&self, query: u32) -> Result<Answer> {
        answers! { query;
            PLATFORM_NAME 0x902 | PLATFORM_VENDOR 0x903 => Text(PRODUCT.into()),
            PLATFORM_EXTENSIONS 0x904 => {
                let devices = self.devices();
                let mut common = devices.first().map(Device::extensions).unwrap_or_default();
                common.retain(|name| devices.iter().all(|device| device.extensions().contains(name)));
                Text(common.join(" "))
            },
        }
    }
}

impl Device {
    /// What wgpu does not tell, such as the clock and the caches, has the same answer on every adapter.
    pub fn query(&self, query: u32) -> Result<Answer> {
        let info = self.info();
        let is_cpu = info.kind == DeviceKind::Cpu;
        let has_doubles = self.extensions().contains(&"cl_khr_fp64");
        let has_halves = self.extensions().contains(&"cl_khr_fp16");
        let floats = FP_INF_NAN_AND_ROUND_TO_NEAREST;
        let doubles = floats | FP_DENORM | FP_ROUND_TO_ZERO_AND_INF | FP_FMA;
        answers! { query;
            TYPE 0x1000 => Ulong(self.device_type()),
            NAME 0x102b => Text(info.name.clone()),
            VENDOR 0x102c => Text(PRODUCT.into()),
            VENDOR_ID 0x1001 => Uint(0),
            DRIVER_VERSION 0x102d => Text("1.0".into()),
            EXTENSIONS 0x1030 => Text(self.extensions().join(" ")),
            AVAILABLE 0x1027 | COMPILER_AVAILABLE 0x1028 | ENDIAN_LITTLE 0x1026 | IMAGE_SUPPORT 0x1016 => Bool(true),
            EXECUTION_CAPABILITIES 0x1029 => Ulong(1),
            QUEUE_PROPERTIES 0x102a => Ulong(Queue::OUT_OF_ORDER | Queue::PROFILING),
            PROFILING_TIMER_RESOLUTION 0x1025 => Size(100_000),
            MAX_COMPUTE_UNITS 0x1002 => Uint(info.compute_units),
            MAX_CLOCK_FREQUENCY 0x100c => Uint(1000),
            MAX_WORK_ITEM_DIMENSIONS 0x1003 => Uint(3),
            MAX_WORK_GROUP_SIZE 0x1004 => Size(MAX_LOCAL_ITEMS.into()),
            MAX_WORK_ITEM_SIZES 0x1005 => Sizes([MAX_LOCAL_ITEMS; 3]),
            ADDRESS_BITS 0x100d => Uint(32),
            SINGLE_FP_CONFIG 0x101b => Ulong(floats | FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | if is_cpu { FP_DENORM } else { 0 }),
            DOUBLE_FP_CONFIG 0x1032 => Ulong(if has_doubles { doubles } else { 0 }),
            HALF_FP_CONFIG 0x1033 => Ulong(if has_halves { floats } else { 0 }),
            PREFERRED_VECTOR_WIDTH_CHAR 0x1006 => Uint(4),
            PREFERRED_VECTOR_WIDTH_SHORT 0x1007 => Uint(2),
            PREFERRED_VECTOR_WIDTH_INT 0x1008 | PREFERRED_VECTOR_WIDTH_LONG 0x1009 => Uint(1),
            PREFERRED_VECTOR_WIDTH_FLOAT 0x100a | NATIVE_VECTOR_WIDTH_FLOAT 0x103a => Uint(1),
            NATIVE_VECTOR_WIDTH_CHAR 0x1036 | NATIVE_VECTOR_WIDTH_SHORT 0x1037 => Uint(1),
            NATIVE_VECTOR_WIDTH_INT 0x1038 | NATIVE_VECTOR_WIDTH_LONG 0x1039 => Uint(1),
            PREFERRED_VECTOR_WIDTH_DOUBLE 0x100b | NATIVE_VECTOR_WIDTH_DOUBLE 0x103b => Uint(has_doubles.into()),
            PREFERRED_VECTOR_WIDTH_HALF 0x1034 | NATIVE_VECTOR_WIDTH_HALF 0x103c => Uint(has_halves.into()),
            ERROR_CORRECTION_SUPPORT 0x1024 => Bool(false),
            HOST_UNIFIED_MEMORY 0x1035 => Bool(is_cpu),
            MAX_PARAMETER_SIZE 0x1017 => Size(4096),
            MEM_BASE_ADDR_ALIGN 0x1019 => Uint(8 * SUB_BUFFER_ALIGNMENT as u32),
            GLOBAL_MEM_SIZE 0x101f => Bytes(info.memory_bytes),
            MAX_MEM_ALLOC_SIZE 0x1010 | MAX_CONSTANT_BUFFER_SIZE 0x1020 => Bytes(info.max_buffer_bytes),
            GLOBAL_MEM_CACHE_TYPE 0x101c | GLOBAL_MEM_CACHELINE_SIZE 0x101d => Uint(0),
            GLOBAL_MEM_CACHE_SIZE 0x101e => Bytes(0),
            LOCAL_MEM_TYPE 0x1022 => Uint(if is_cpu { 2 } else { 1 }),
            LOCAL_MEM_SIZE 0x1023 => Bytes(info.max_local_bytes.into()),
            MAX_CONSTANT_ARGS 0x1021 | MAX_SAMPLERS 0x1018 => Uint(32),
            MAX_READ_IMAGE_ARGS 0x100e | MAX_WRITE_IMAGE_ARGS 0x100f => Uint(128),
            IMAGE2D_MAX_WIDTH 0x1011 | IMAGE2D_MAX_HEIGHT 0x1012 => Size(MAX_IMAGE_SIDE.into()),
            IMAGE3D_MAX_WIDTH 0x1013 | IMAGE3D_MAX_HEIGHT 0x1014 | IMAGE3D_MAX_DEPTH 0x1015 => Size(MAX_IMAGE_DEPTH.into()),
        }
    }
}

impl Queue {
    pub fn query(&self, query: u32) -> Result<Answer> {
        answers! { query;
            QUEUE_PROPERTIES 0x1093 => Ulong(self.properties),
        }
    }
}

impl Buffer {
    pub fn query(&self, query: u32) -> Result<Answer> {
        self.query_as(0x10f0, query)
    }

    fn query_as(&self, object_type: u32, query: u32) -> Result<Answer> {
        answers! { query;
            MEM_TYPE 0x1100 => Uint(object_type),
            MEM_FLAGS 0x1101 => Ulong(self.access as u64),
            MEM_SIZE 0x1102 => Size(self.size()),
            MEM_OFFSET 0x1108 => Size(self.origin()),
        }
    }
}

impl Image {
    pub fn query(&self, query: u32) -> Result<Answer> {
        let object_type = match self.descriptor().kind {
            ImageKind::D2 => 0x10f1,
            ImageKind::D3 => 0x10f2,
            ImageKind::D2Array => 0x10f3,
            ImageKind::D1 => 0x10f4,
            ImageKind::D1Array => 0x10f5,
            ImageKind::D1Buffer => 0x10f6,
        };
        self.pixels().query_as(object_type, query)
    }
}

impl Sampler {
    pub fn query(&self, query: u32) -> Result<Answer> {
        answers! { query;
            SAMPLER_NORMALIZED_COORDS 0x1152 => Bool(self.normalized),
            SAMPLER_ADDRESSING_MODE 0x1153 => Uint(self.addressing as u32),
            SAMPLER_FILTER_MODE 0x1154 => Uint(self.filter as u32),
        }
    }
}

impl Program {
    pub fn query(&self, query: u32) -> Result<Answer> {
        answers! { query;
            PROGRAM_NUM_DEVICES 0x1162 => Uint(self.context.devices().len() as u32),
            PROGRAM_SOURCE 0x1164 => Text(String::from_utf8_lossy(&self.source).into()),
        }
    }

    pub fn query_build(&self, device: &Device, query: u32) -> Result<Answer> {
        const BUILD_SUCCESS: i32 = 0;
        const BUILD_NONE: i32 = -1;
        const BUILD_ERROR: i32 = -2;
        let build = self.last_build(device)?;
        answers! { query;
            PROGRAM_BUILD_STATUS 0x1181 => {
                Int(build.map_or(BUILD_NONE, |build| if build.outcome.is_ok() { BUILD_SUCCESS } else { BUILD_ERROR }))
            },
            PROGRAM_BUILD_OPTIONS 0x1182 => Text(build.map(|build| build.options.clone()).unwrap_or_default()),
            PROGRAM_BUILD_LOG 0x1183 => Text(build.map(|build| build.log()).unwrap_or_default()),
        }
    }
}

impl Kernel {
    pub fn query(&self, query: u32) -> Result<Answer> {
        answers! { query;
            KERNEL_FUNCTION_NAME 0x1190 => Text(self.name().into()),
            KERNEL_NUM_ARGS 0x1191 => Uint(self.signature().args.len() as u32),
        }
    }

    /// The device may be left out if the kernel's context has only one.
    pub fn query_work_group(&self, device: Option<&Device>, query: u32) -> Result<Answer> {
        let context = self.origin.as_ref().map(|origin| &origin.context);
        let device = match (device, context.map(|context| context.devices())) {
            (Some(device), _) | (None, Some([device])) => device,
            (None, _) => fail!(InvalidDevice, "name one of the context's devices"),
        };
        context.map(|context| context.position(device)).transpose()?;
        let declared = |space| self.executable().declared_bytes(self.bound.index, space);
        answers! { query;
            KERNEL_WORK_GROUP_SIZE 0x11b0 => Size(MAX_LOCAL_ITEMS.into()),
            KERNEL_COMPILE_WORK_GROUP_SIZE 0x11b1 => Sizes(self.signature().required_local_size.unwrap_or_default()),
            KERNEL_LOCAL_MEM_SIZE 0x11b2 => {
                let scratch = self.executable().scratch_bytes(self.bound.index);
                Bytes(declared(Space::Local) + self.bound.arguments.local_bytes() + scratch)
            },
            KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE 0x11b3 => Size(device.preferred_group_multiple().into()),
            KERNEL_PRIVATE_MEM_SIZE 0x11b4 => Bytes(declared(Space::Private)),
        }
    }
}

impl Event {
    pub fn query_profiling(&self, query: u32) -> Result<Answer> {
        let [queued, submitted, started, ended] = self.times()?;
        answers! { query;
            PROFILING_COMMAND_QUEUED 0x1280 => Ulong(queued),
            PROFILING_COMMAND_SUBMIT 0x1281 => Ulong(submitted),
            PROFILING_COMMAND_START 0x1282 => Ulong(started),
            PROFILING_COMMAND_END 0x1283 => Ulong(ended),
        }
    }
}
