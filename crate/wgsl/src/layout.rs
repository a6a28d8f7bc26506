//! How to bind and launch a shader. `docs/layout.md` describes the JSON form.

use serde::Serialize;
use webcl_ir::{ImageField, Meter};

pub const LAYOUT_VERSION: u32 = 1;

/// Dispatch one work-group for each of OpenCL's. All bindings are in group 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    pub version: u32,
    pub entry_point: String,
    /// The OpenCL local size that the shader was made for.
    pub local_size: [u32; 3],
    /// The size that each `__local` argument was given.
    pub local_args: Vec<LocalArg>,
    /// Workgroup memory in use, the compiler's own included.
    pub local_bytes: u32,
    /// Buffers that the kernel never touches have none.
    pub bindings: Vec<Binding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LocalArg {
    pub arg: u32,
    pub bytes: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Binding {
    pub binding: u32,
    #[serde(rename = "type")]
    pub ty: BindingType,
    #[serde(flatten)]
    pub content: Content,
}

/// WebGPU's `GPUBufferBindingType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BindingType {
    Uniform,
    Storage,
    ReadOnlyStorage,
}

/// Every bound range must be padded to a multiple of 16 bytes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "content", rename_all = "camelCase")]
pub enum Content {
    /// `size` bytes, zero but for the fields.
    Inputs { size: u32, fields: Vec<Field> },
    /// The memory of these buffer or image arguments, of which the kernel may change those `written`.
    Buffer { args: Vec<u32>, written: Vec<u32> },
    /// The program's larger `__constant` tables.
    Tables { words: Vec<u32> },
    /// Zeroed before the launch. Word 0 then counts the words that were asked for, which may exceed the
    /// room. Records follow: one more than the format's index, then a word for each operand (two, low
    /// first, for 64 bits). A record that does not fit is left out, so a zero ends them.
    Printf,
    /// `size` bytes, zeroed before the launch. Word 0 is afterwards not zero if the watchdog stopped it.
    Watchdog { size: u32 },
    /// `size` bytes, zeroed before the launch, for the sanitizer.
    Findings { size: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Field {
    /// In bytes.
    pub offset: u32,
    #[serde(flatten)]
    pub source: Source,
}

/// What a field holds: a `u32`, but for `Value`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Source {
    /// The `size` bytes of an argument passed by value, laid out as in OpenCL.
    Value {
        arg: u32,
        size: u32,
    },
    /// The true size in bytes of a buffer or image, which the guards check against.
    Size {
        arg: u32,
    },
    /// Where the argument's bytes start in its binding.
    Offset {
        arg: u32,
    },
    Image {
        arg: u32,
        field: ImageField,
    },
    /// The id of this dispatch's first work-group.
    FirstGroup {
        dimension: u8,
    },
    /// The number of groups in the whole launch.
    GroupCount {
        dimension: u8,
    },
    GlobalOffset {
        dimension: u8,
    },
    WorkDim,
    /// The size in bytes of the `printf` binding.
    PrintfSize,
    /// Only in the runtime's own shaders.
    Meter {
        meter: Meter,
    },
}
