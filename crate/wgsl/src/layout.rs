//! A layout tells a host how to bind and launch a shader. `docs/layout.md` describes the JSON form.

use serde::Serialize;
use webcl_ir::{ImageField, Input, Meter};

/// The host dispatches one workgroup for each of OpenCL's work-groups. All bindings are in group 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    /// Version 2 has a packed binding or uneven groups, which a host for version 1 would misread.
    #[cfg_attr(feature = "typescript", ts(type = "1 | 2"))]
    pub version: u32,
    pub entry_point: String,
    /// The shader was made for this OpenCL local size.
    pub local_size: [u32; 3],
    /// The `__local` arguments were given these sizes.
    pub local_args: Vec<LocalArg>,
    /// The shader uses this much workgroup memory, the compiler's own included.
    pub local_bytes: u32,
    /// A buffer that the kernel never accesses has no binding.
    pub bindings: Vec<Binding>,
    /// A translated kernel that prints has this entry for each call of `printf` in its program.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub formats: Option<Vec<PrintfFormat>>,
}
webcl_ir::codec!(struct Layout {
    version, entry_point, local_size, local_args, local_bytes, bindings, formats,
});

impl Layout {
    /// Returns what each work-group needs of the [`Content::Spill`] binding, or zero if there is none.
    pub fn spill_bytes(&self) -> u32 {
        let size = |binding: &Binding| if let Content::Spill { size } = binding.content { size } else { 0 };
        self.bindings.iter().map(size).sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LocalArg {
    pub arg: u32,
    pub bytes: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PrintfFormat {
    pub text: String,
    pub operands: Vec<PrintfOperand>,
}

webcl_ir::codec!(struct PrintfFormat { text, operands });

/// A record has no words for a constant `text`. It has a length and characters for a `string`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum PrintfOperand {
    Text {
        text: String,
    },
    String,
    Number {
        #[cfg_attr(feature = "typescript", ts(type = "ScalarName"))]
        scalar: &'static str,
        lanes: u32,
    },
}

webcl_ir::codec!(enum PrintfOperand { Text { text }, String, Number { scalar, lanes } });

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Binding {
    pub binding: u32,
    #[serde(rename = "type")]
    pub ty: BindingType,
    /// The shader's array has elements of so many bytes, and the size of the bound range must be a multiple of that.
    pub stride: u32,
    #[serde(flatten)]
    pub content: Content,
}
webcl_ir::codec!(struct Binding { binding, ty, stride, content });

/// This is WebGPU's `GPUBufferBindingType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum BindingType {
    Uniform,
    Storage,
    ReadOnlyStorage,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "content", rename_all = "camelCase")]
pub enum Content {
    /// The binding holds `size` bytes, which are zero but for the fields.
    Inputs { size: u32, fields: Vec<Field> },
    /// The binding is the memory of these buffers or images. The kernel may change those in `written`.
    Buffer { args: Vec<u32>, written: Vec<u32> },
    /// The binding holds all these buffers or images, each from the multiple of 16 bytes that its `offset` field
    /// gives. Only `translate` gives this.
    Packed { args: Vec<u32>, written: Vec<u32> },
    /// The binding holds the program's larger `__constant` tables.
    Tables { words: Vec<u32> },
    /// The binding holds the program's global variables, for all its kernels: `size` bytes, which start as these
    /// words and then zeros. Only `translate` gives this; the runtime passes them as a last buffer.
    Variables { size: u32, words: Vec<u32> },
    /// The binding has `size` bytes for each work-group of the dispatch, with any contents. They hold large private
    /// arrays.
    Spill { size: u32 },
    /// The host zeroes it. Word 0 then counts the words that were asked for, which may exceed the
    /// room. Records follow: one more than the format's index, then a word for each operand (two, low
    /// first, for 64 bits). A record that does not fit is left out, so a zero ends them.
    Printf,
    /// The host zeroes `size` bytes. Word 0 is afterwards not zero if the watchdog stopped the launch.
    Watchdog { size: u32 },
    /// The binding holds suspended work-groups. Only the runtime's shaders have it.
    Suspended,
    /// The host zeroes `size` bytes, and the sanitizer writes its findings there.
    Findings { size: u32 },
}
webcl_ir::codec!(enum Content {
    Inputs { size, fields }, Buffer { args, written }, Packed { args, written }, Tables { words },
    Variables { size, words }, Spill { size }, Printf, Watchdog { size }, Suspended, Findings { size },
});

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Field {
    /// The offset is in bytes.
    pub offset: u32,
    #[serde(flatten)]
    pub source: Source,
    /// This is the same in the terms of the IR, which the runtime uses.
    #[serde(skip)]
    pub input: Input,
}

/// A source says what a field holds. All but `Value` are a `u32`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Source {
    /// The field holds the `size` bytes of an argument passed by value, laid out as in OpenCL.
    Value {
        arg: u32,
        size: u32,
    },
    /// The field holds the true size in bytes of a buffer or image, which the guards check against.
    Size {
        arg: u32,
    },
    /// The field says where the argument's bytes start in its binding.
    Offset {
        arg: u32,
    },
    Image {
        arg: u32,
        field: ImageField,
    },
    /// The field holds the id of this dispatch's first work-group.
    FirstGroup {
        dimension: u8,
    },
    /// The field holds the number of groups in the whole launch.
    GroupCount {
        dimension: u8,
    },
    GlobalOffset {
        dimension: u8,
    },
    WorkDim,
    /// The field holds the size in bytes of the `printf` binding.
    PrintfSize,
    /// The field holds the number of work-items, in a launch whose last groups may be smaller.
    GlobalSize {
        dimension: u8,
    },
    /// Only the runtime's shaders have this, if a workgroup runs several work-groups.
    #[cfg_attr(feature = "typescript", ts(skip))]
    DispatchWidth,
    /// Only the runtime's shaders have these watchdog settings, and `translate`'s do not.
    #[cfg_attr(feature = "typescript", ts(skip))]
    Meter {
        meter: Meter,
    },
}

webcl_ir::codec!(plain BindingType, Field, LocalArg);
