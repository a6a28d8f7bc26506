//! Images.
//!
//! The runtime keeps the index of every kind of array in the third coordinate. The C API has that of a 1D array in
//! the second, and [`coordinates`] converts.

use super::context::Context;
use super::flags::Flags;
use super::memory::{Content, Memory, memory_properties};
use crate::boundary::error::{Error, Result, fail};
use crate::boundary::handle::Handle;
use crate::boundary::host::HostPointer;
use crate::boundary::info::{Info, unknown_query};
use crate::boundary::pointer::{In, Out};
use crate::driver::call::{Call, create, status};
use opencl_sys::*;
use webcl_runtime::{Image, ImageDescriptor, ImageFormat, ImageKind};

fn kind_of(image_type: cl_mem_object_type) -> Option<ImageKind> {
    Some(match image_type {
        CL_MEM_OBJECT_IMAGE1D => ImageKind::D1,
        CL_MEM_OBJECT_IMAGE1D_BUFFER => ImageKind::D1Buffer,
        CL_MEM_OBJECT_IMAGE1D_ARRAY => ImageKind::D1Array,
        CL_MEM_OBJECT_IMAGE2D => ImageKind::D2,
        CL_MEM_OBJECT_IMAGE2D_ARRAY => ImageKind::D2Array,
        CL_MEM_OBJECT_IMAGE3D => ImageKind::D3,
        _ => return None,
    })
}

pub fn has_slices(kind: ImageKind) -> bool {
    matches!(kind, ImageKind::D1Array | ImageKind::D2Array | ImageKind::D3)
}

/// Reads an origin or a region, which messages call `what`.
pub fn coordinates(image: &Image, given: In<[usize; 3]>, what: &str) -> Result<[u64; 3]> {
    let [x, y, z] = given.required(what)?.map(|value| value as u64);
    Ok(if image.descriptor().kind == ImageKind::D1Array { [x, z, y] } else { [x, y, z] })
}

fn describe(format: In<cl_image_format>, shape: Option<&cl_image_desc>) -> Result<ImageDescriptor> {
    let Some(format) = format.get() else {
        fail!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format cannot be null")
    };
    let format = ImageFormat::from_numbers(format.image_channel_order, format.image_channel_data_type)?;
    let Some((shape, kind)) = shape.and_then(|shape| Some((shape, kind_of(shape.image_type)?))) else {
        fail!(CL_INVALID_IMAGE_DESCRIPTOR, "the descriptor is null, or its type is not that of an image");
    };
    if shape.num_mip_levels != 0 || shape.num_samples != 0 {
        fail!(CL_INVALID_IMAGE_DESCRIPTOR, "an image has neither mip levels nor samples");
    }
    let (height, depth) = match kind {
        ImageKind::D1 | ImageKind::D1Buffer => (1, 1),
        ImageKind::D1Array => (1, shape.image_array_size),
        ImageKind::D2 => (shape.image_height, 1),
        ImageKind::D2Array => (shape.image_height, shape.image_array_size),
        ImageKind::D3 => (shape.image_height, shape.image_depth),
    };
    let [width, height, depth] =
        [shape.image_width, height, depth].map(|side| side.try_into().unwrap_or(u32::MAX));
    Ok(ImageDescriptor { kind, format, width, height, depth })
}

/// Gives the pitches of the rows and slices, where zero stands for packed ones.
fn pitches(descriptor: &ImageDescriptor, [row, slice]: [usize; 2]) -> Result<[u64; 2]> {
    let pixel = u64::from(descriptor.format.pixel_bytes());
    let least_row = pixel * u64::from(descriptor.width);
    let row = if row == 0 { least_row } else { row as u64 };
    let least_slice = row.saturating_mul(descriptor.height.into());
    let slice = if slice == 0 || !has_slices(descriptor.kind) { least_slice } else { slice as u64 };
    let fits = slice.checked_mul(descriptor.depth.into()).is_some_and(|bytes| bytes < isize::MAX as u64);
    if row < least_row || !row.is_multiple_of(pixel) || slice < least_slice || !fits {
        fail!(
            CL_INVALID_IMAGE_DESCRIPTOR,
            "a pitch is too small, too large, or not a whole number of pixels"
        );
    }
    Ok([row, slice])
}

fn new(
    call: &Call,
    context: Handle<Context>,
    bits: u64,
    format: In<cl_image_format>,
    shape: Option<cl_image_desc>,
    host: HostPointer,
) -> Result<Memory> {
    let context = call.get(context)?;
    let flags = Flags::new(bits)?;
    let descriptor = describe(format, shape.as_ref())?;
    let shape = shape.expect("it has been described");
    descriptor.bytes()?;
    let packed = pitches(&descriptor, [0; 2])?;
    let buffer = Handle::<Memory>::from_address(shape.buffer.addr());
    match descriptor.kind {
        ImageKind::D1Buffer => {
            let Some(parent) = call.get(buffer).ok().filter(|parent| parent.buffer().is_ok()) else {
                fail!(CL_INVALID_IMAGE_DESCRIPTOR, "a 1D image over a buffer needs a buffer");
            };
            let flags = parent.flags.of_view(bits)?;
            let image = Image::from_buffer(
                &context.own,
                flags.access(),
                descriptor,
                parent.buffer()?,
                !host.is_null(),
            )?;
            return Ok(Memory::view(call, parent, flags, Content::Image(image, packed), 0));
        }
        _ if buffer.is_null() => {}
        ImageKind::D2 => fail!(CL_INVALID_OPERATION, "a 2D image over a memory object is not supported"),
        _ => fail!(CL_INVALID_IMAGE_DESCRIPTOR, "this kind of image cannot be made over a memory object"),
    }
    flags.check_host_pointer(host)?;
    let image = if host.is_null() {
        if shape.image_row_pitch != 0 || (shape.image_slice_pitch != 0 && has_slices(descriptor.kind)) {
            fail!(CL_INVALID_IMAGE_DESCRIPTOR, "the pitches must be zero where there is no host pointer");
        }
        Content::Image(Image::new(&context.own, flags.access(), descriptor, None, [0; 2])?, packed)
    } else {
        let given @ [row, slice] = pitches(&descriptor, [shape.image_row_pitch, shape.image_slice_pitch])?;
        let end =
            slice * u64::from(descriptor.depth - 1) + row * u64::from(descriptor.height - 1) + packed[0];
        let image = Image::new(&context.own, flags.access(), descriptor, Some(host.view(0..end)), given)?;
        Content::Image(image, if flags.uses_host_pointer() { given } else { packed })
    };
    Ok(Memory::new(call, context, flags, image, host))
}

pub extern "system" fn create_image(
    context: Handle<Context>,
    flags: u64,
    format: In<cl_image_format>,
    shape: In<cl_image_desc>,
    host: HostPointer,
    code: Out<cl_int>,
) -> Handle<Memory> {
    create_image_with_properties(context, In::null(), flags, format, shape, host, code)
}

pub extern "system" fn create_image_with_properties(
    context: Handle<Context>,
    properties: In<u64>,
    flags: u64,
    format: In<cl_image_format>,
    shape: In<cl_image_desc>,
    host: HostPointer,
    code: Out<cl_int>,
) -> Handle<Memory> {
    create(code, |call| {
        let properties = memory_properties(properties)?;
        Ok(Memory { properties, ..new(call, context, flags, format, shape.get(), host)? })
    })
}

pub extern "system" fn create_image_2d(
    context: Handle<Context>,
    flags: u64,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: HostPointer,
    code: Out<cl_int>,
) -> Handle<Memory> {
    let shape = shape_of(CL_MEM_OBJECT_IMAGE2D, [width, height, 1], [row_pitch, 0]);
    create(code, |call| new(call, context, flags, format, Some(shape), host).map_err(as_in_opencl_1_1))
}

pub extern "system" fn create_image_3d(
    context: Handle<Context>,
    flags: u64,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: HostPointer,
    code: Out<cl_int>,
) -> Handle<Memory> {
    let shape = shape_of(CL_MEM_OBJECT_IMAGE3D, [width, height, depth], [row_pitch, slice_pitch]);
    create(code, |call| new(call, context, flags, format, Some(shape), host).map_err(as_in_opencl_1_1))
}

/// OpenCL 1.1's calls have no descriptor, so a wrong pitch is a wrong size.
fn as_in_opencl_1_1(error: Error) -> Error {
    if error.code == CL_INVALID_IMAGE_DESCRIPTOR {
        Error { code: CL_INVALID_IMAGE_SIZE, ..error }
    } else {
        error
    }
}

fn shape_of(image_type: cl_mem_object_type, size: [usize; 3], pitches: [usize; 2]) -> cl_image_desc {
    cl_image_desc {
        image_type,
        image_width: size[0],
        image_height: size[1],
        image_depth: size[2],
        image_array_size: 0,
        image_row_pitch: pitches[0],
        image_slice_pitch: pitches[1],
        num_mip_levels: 0,
        num_samples: 0,
        buffer: std::ptr::null_mut(),
    }
}

fn c_format(format: ImageFormat) -> cl_image_format {
    cl_image_format {
        image_channel_order: format.order as u32,
        image_channel_data_type: format.channel as u32,
    }
}

pub extern "system" fn get_supported_image_formats(
    context: Handle<Context>,
    flags: u64,
    image_type: cl_mem_object_type,
    room: u32,
    formats: Out<cl_image_format>,
    count: Out<u32>,
) -> cl_int {
    status(|call| {
        call.get(context)?;
        Flags::new(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
        if kind_of(image_type).is_none() {
            fail!(CL_INVALID_VALUE, "{image_type:#x} is not a type of image");
        }
        formats.set_list(&ImageFormat::supported().into_iter().map(c_format).collect::<Vec<_>>(), room, count)
    })
}

pub extern "system" fn get_image_info(
    image: Handle<Memory>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        let memory = call.get(image)?;
        let ImageDescriptor { kind, format, width, height, depth } = *memory.image()?.descriptor();
        let [row_pitch, slice_pitch] = memory.pitches();
        // A dimension that the kind lacks has the size zero.
        let size_if = |has_it: bool, size: u64| Info::size(if has_it { size as usize } else { 0 });
        let info = match query {
            CL_IMAGE_FORMAT => Info::of(c_format(format)),
            CL_IMAGE_ELEMENT_SIZE => Info::size(format.pixel_bytes() as usize),
            CL_IMAGE_ROW_PITCH => Info::size(row_pitch as usize),
            CL_IMAGE_SLICE_PITCH => size_if(has_slices(kind), slice_pitch),
            CL_IMAGE_WIDTH => Info::size(width as usize),
            CL_IMAGE_HEIGHT => {
                size_if(matches!(kind, ImageKind::D2 | ImageKind::D2Array | ImageKind::D3), height.into())
            }
            CL_IMAGE_DEPTH => size_if(kind == ImageKind::D3, depth.into()),
            CL_IMAGE_ARRAY_SIZE => {
                size_if(matches!(kind, ImageKind::D1Array | ImageKind::D2Array), depth.into())
            }
            CL_IMAGE_BUFFER => Info::of(memory.parent_handle()),
            CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => Info::of(0u32),
            _ => unknown_query(query)?,
        };
        info.send(room, value, size)
    })
}
