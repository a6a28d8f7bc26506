//! The platform, and the devices that it shows.

use crate::boundary::error::{Result, fail};
use crate::boundary::handle::{Handle, Ref};
use crate::boundary::info::Info;
use crate::boundary::pointer::Out;
use crate::driver::call::{Call, status};
use crate::driver::system;
use opencl_sys::*;
use webcl_runtime::{Device, EXTENSIONS, Platform};

pub const VERSION: cl_version = make_version(3, 0, 0);
pub const VERSION_TEXT: &str = concat!("OpenCL 3.0 webcl-wgpu ", env!("CARGO_PKG_VERSION"));
pub const PROFILE: &str = "FULL_PROFILE";

pub extern "system" fn get_platform_ids(
    room: u32,
    platforms: Out<Handle<Platform>>,
    count: Out<u32>,
) -> cl_int {
    status(|call| {
        if platforms.is_null() && count.is_null() {
            fail!(CL_INVALID_VALUE, "the call has nowhere to put its results");
        }
        platforms.set_list(&[call.platform().handle()], room, count)
    })
}

pub extern "system" fn get_platform_info(
    platform: Handle<Platform>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        // Loaders ask for the extensions of every platform in every process, so the answer opens no device.
        let extensions = || [&[system::EXTENSION], EXTENSIONS].concat();
        let platform = platform_or_default(call, platform)?;
        let info = match query {
            CL_PLATFORM_PROFILE => Info::text(PROFILE),
            CL_PLATFORM_VERSION => Info::text(VERSION_TEXT),
            CL_PLATFORM_NUMERIC_VERSION => Info::of(VERSION),
            CL_PLATFORM_EXTENSIONS => Info::text(extensions().join(" ")),
            CL_PLATFORM_EXTENSIONS_WITH_VERSION => extension_versions(extensions()),
            CL_PLATFORM_HOST_TIMER_RESOLUTION => Info::of(1u64),
            CL_PLATFORM_ICD_SUFFIX_KHR => Info::text("WEBCL"),
            _ => platform.query(query)?.into(),
        };
        info.send(room, value, size)
    })
}

pub fn extension_versions(names: Vec<&str>) -> Info {
    let major = |name| if name == "cl_khr_integer_dot_product" { 2 } else { 1 };
    Info::versioned_names(names.into_iter().map(|name| (name, make_version(major(name), 0, 0))))
}

pub extern "system" fn get_device_ids(
    platform: Handle<Platform>,
    types: u64,
    room: u32,
    devices: Out<Handle<Device>>,
    count: Out<u32>,
) -> cl_int {
    status(|call| {
        platform_or_default(call, platform)?;
        if devices.is_null() && count.is_null() {
            fail!(CL_INVALID_VALUE, "the call has nowhere to put its results");
        }
        // Some hosts read the count without looking at the error.
        count.set(0);
        let found: Vec<_> = devices_of_type(call, types)?.iter().map(|device| device.handle()).collect();
        devices.set_list(&found, room, count)
    })
}

/// There is nothing to unload.
pub extern "system" fn unload_platform_compiler(platform: Handle<Platform>) -> cl_int {
    status(|call| call.get(platform).map(drop))
}

pub extern "system" fn unload_compiler() -> cl_int {
    CL_SUCCESS
}

fn platform_or_default(call: &Call, platform: Handle<Platform>) -> Result<Ref<Platform>> {
    if platform.is_null() { Ok(call.platform().clone()) } else { call.get(platform) }
}

pub fn devices_of_type(call: &Call, types: u64) -> Result<Vec<Ref<Device>>> {
    let devices = call.devices();
    // The runtime does not know custom devices, of which there are none.
    let types = match types {
        CL_DEVICE_TYPE_CUSTOM => CL_DEVICE_TYPE_ACCELERATOR,
        CL_DEVICE_TYPE_ALL => types,
        _ => types & !CL_DEVICE_TYPE_CUSTOM,
    };
    let selected = call.platform().devices_of_type(types)?;
    Ok(devices.iter().filter(|device| selected.contains(device)).cloned().collect())
}
