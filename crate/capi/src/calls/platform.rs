//! The platform, and the devices that it shows.

use crate::boundary::error::{Result, fail};
use crate::boundary::handle::{Handle, Ref};
use crate::boundary::info::Info;
use crate::boundary::pointer::Out;
use crate::driver::call::{Call, status};
use crate::driver::console;
use crate::driver::settings::{Settings, Shown};
use opencl_sys::*;
use webcl_runtime::{CpuOptions, Device, DeviceKind, EXTENSIONS, GpuOptions, Platform};

pub const VERSION: cl_version = make_version(3, 0, 0);
pub const VERSION_TEXT: &str = concat!("OpenCL 3.0 webcl-wgpu ", env!("CARGO_PKG_VERSION"));
pub const PROFILE: &str = "FULL_PROFILE";
pub const ICD_EXTENSION: &str = "cl_khr_icd";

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
        let extensions = || [&[ICD_EXTENSION], EXTENSIONS].concat();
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
    let devices = call.devices.get_or_init(|| {
        if let Some(settings) = &call.settings {
            open_devices(call.platform(), settings);
        }
        let devices = call.platform().devices();
        call.adopt_devices(&devices);
        devices.into_iter().map(|device| call.registry.add(device)).collect()
    });
    // The runtime does not know custom devices, of which there are none.
    let types = match types {
        CL_DEVICE_TYPE_CUSTOM => CL_DEVICE_TYPE_ACCELERATOR,
        CL_DEVICE_TYPE_ALL => types,
        _ => types & !CL_DEVICE_TYPE_CUSTOM,
    };
    let selected = call.platform().devices_of_type(types)?;
    Ok(devices.iter().filter(|device| selected.contains(device)).cloned().collect())
}

/// A hardware GPU is the default device, and otherwise the CPU device is.
fn open_devices(platform: &Platform, settings: &Settings) {
    let mut has_hardware = false;
    if settings.devices != Shown::Cpu {
        let options =
            GpuOptions { adapter: settings.adapter, portable: settings.is_portable, ..GpuOptions::default() };
        match pollster::block_on(platform.add_gpu(options)) {
            Ok(gpu) => has_hardware = gpu.info().kind != DeviceKind::Software,
            Err(error) if settings.devices == Shown::Gpu || settings.adapter.is_some() => {
                console::note(&error.message)
            }
            Err(_) => {}
        }
    }
    if settings.devices != Shown::Gpu {
        match platform.add_cpu(CpuOptions::default()) {
            Ok(cpu) if !has_hardware => cpu.make_default(),
            Ok(_) => {}
            Err(error) => console::note(&error.message),
        }
    }
    for device in platform.devices() {
        device.set_budget(settings.budget).expect("the settings have a valid budget");
    }
}
