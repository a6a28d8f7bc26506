//! What a host needs to know of a program to make up a launch, as plain data.

use crate::layout::Layout;
use crate::usage::{self, PixelType};
use serde::Serialize;
use webcl_compiler::{ArgInfo, BuildFailure, Executable};
use webcl_front::Report;
use webcl_ir::{ArgumentKind, ImageKind, Kernel, Module};

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Description {
    /// The list is empty if `diagnostics` has an error.
    pub kernels: Vec<DescribedKernel>,
    pub diagnostics: Vec<Report>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct DescribedKernel {
    pub name: String,
    pub args: Vec<DescribedArg>,
    /// The kernel asks for ids in so many dimensions. One that is chosen at run time does not count.
    pub dimensions: u32,
    /// The kernel asks about its work-group, or has local memory, so its result may depend on the local size.
    pub uses_groups: bool,
    pub required_local_size: Option<[u32; 3]>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct DescribedArg {
    #[serde(flatten)]
    pub info: ArgInfo,
    /// A struct, or a pointer to structs, has members, unless it holds a union or a pointer.
    pub members: Option<Vec<Member>>,
    #[cfg_attr(
        feature = "typescript",
        ts(type = r#""1d" | "1d-buffer" | "1d-array" | "2d" | "2d-array" | "3d" | null"#)
    )]
    pub image_type: Option<&'static str>,
    /// An image has this if the kernel reads or writes its pixels, and does so in one type.
    pub pixel_type: Option<PixelType>,
}

/// A member is `count` scalars in a row. Nested structs are flattened.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Member {
    /// The name is a path such as `box.corners[1]`.
    pub name: String,
    pub offset: usize,
    #[cfg_attr(feature = "typescript", ts(type = "ScalarName"))]
    pub scalar: &'static str,
    pub count: usize,
}

/// These are the names of the kinds of image in the JavaScript API.
pub const IMAGE_TYPES: [(&str, ImageKind); 6] = [
    ("1d", ImageKind::D1),
    ("1d-buffer", ImageKind::D1Buffer),
    ("1d-array", ImageKind::D1Array),
    ("2d", ImageKind::D2),
    ("2d-array", ImageKind::D2Array),
    ("3d", ImageKind::D3),
];

pub fn describe(built: Result<Executable, BuildFailure>) -> Description {
    match built {
        Ok(executable) => {
            let indices = 0..executable.module().kernels.len();
            let kernels = indices.map(|index| describe_kernel(&executable, index)).collect();
            Description { kernels, diagnostics: executable.reports() }
        }
        Err(failure) => Description { kernels: vec![], diagnostics: failure.reports },
    }
}

fn describe_kernel(executable: &Executable, index: usize) -> DescribedKernel {
    let module = executable.module();
    let kernel = &module.kernels[index];
    DescribedKernel {
        name: kernel.name.clone(),
        args: (0..kernel.args.len()).map(|index| describe_arg(module, kernel, index)).collect(),
        dimensions: usage::dimensions(module, kernel),
        uses_groups: executable.uses_groups(index),
        required_local_size: kernel.required_local_size,
    }
}

fn describe_arg(module: &Module, kernel: &Kernel, index: usize) -> DescribedArg {
    let arg = &kernel.args[index];
    let info = ArgInfo::from(arg);
    let layout = info.size.and_then(|size| Layout::of_shape(&arg.shape, size as usize));
    let members = layout.filter(|_| info.scalar.is_none()).map(|layout| members(&layout));
    let image_type = match arg.kind {
        ArgumentKind::Image { kind, .. } => {
            IMAGE_TYPES.iter().find(|named| named.1 == kind).map(|named| named.0)
        }
        _ => None,
    };
    DescribedArg { info, members, image_type, pixel_type: usage::pixel_type(module, kernel, index) }
}

pub fn members(layout: &Layout) -> Vec<Member> {
    let members = layout.fields.iter().map(|field| Member {
        name: field.name.clone(),
        offset: field.offset,
        scalar: field.scalar.scalar_name(),
        count: field.count,
    });
    members.collect()
}
