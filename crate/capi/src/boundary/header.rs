//! What this crate uses of `opencl_sys`, which needs a C library and so does not build for wasm.

#![expect(non_camel_case_types, non_upper_case_globals, reason = "the names are those of OpenCL's header")]

include!(concat!(env!("OUT_DIR"), "/constants.rs"));

pub type cl_int = i32;
pub type cl_bool = u32;
pub type cl_command_type = u32;
pub type cl_mem_object_type = u32;
pub type cl_version = u32;

pub const fn make_version(major: u32, minor: u32, patch: u32) -> cl_version {
    (major << CL_VERSION_MINOR_BITS | minor) << CL_VERSION_PATCH_BITS | patch
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cl_name_version {
    pub version: cl_version,
    pub name: [u8; CL_NAME_VERSION_MAX_NAME_SIZE],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cl_buffer_region {
    pub origin: usize,
    pub size: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cl_image_format {
    pub image_channel_order: u32,
    pub image_channel_data_type: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cl_image_desc {
    pub image_type: cl_mem_object_type,
    pub image_width: usize,
    pub image_height: usize,
    pub image_depth: usize,
    pub image_array_size: usize,
    pub image_row_pitch: usize,
    pub image_slice_pitch: usize,
    pub num_mip_levels: u32,
    pub num_samples: u32,
    pub buffer: *mut std::ffi::c_void,
}
