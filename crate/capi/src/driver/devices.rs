//! Opens the devices that the settings ask for.

use super::console;
use super::settings::Shown;
use super::state::Driver;
use crate::boundary::handle::Ref;
use webcl_runtime::{CpuOptions, Device, DeviceKind, GpuOptions, Result};

/// Gives the default device first. That is a hardware GPU, and otherwise the CPU device.
pub async fn open(
    driver: &Driver,
    add_gpu: impl AsyncFnOnce(GpuOptions) -> Result<Device>,
) -> Vec<Ref<Device>> {
    let Some(settings) = &driver.settings else { return Vec::new() };
    let platform = driver.platform();
    let mut has_hardware = false;
    if settings.devices != Shown::Cpu {
        let options =
            GpuOptions { adapter: settings.adapter, portable: settings.is_portable, ..GpuOptions::default() };
        // A native driver is loaded into every process that lists the platforms, so it reports only what was asked for.
        let is_expected =
            cfg!(target_arch = "wasm32") || settings.devices == Shown::Gpu || settings.adapter.is_some();
        match add_gpu(options).await {
            Ok(gpu) => has_hardware = gpu.info().kind != DeviceKind::Software,
            Err(error) if is_expected => console::note(&error.message),
            Err(_) => {}
        }
    }
    if settings.devices != Shown::Gpu {
        match platform.add_cpu(CpuOptions { caches_code: settings.caches_code, ..CpuOptions::default() }) {
            Ok(cpu) if !has_hardware => cpu.make_default(),
            Ok(_) => {}
            Err(error) => console::note(&error.message),
        }
    }
    let devices = platform.devices();
    for device in &devices {
        device.set_budget(settings.budget).expect("the settings have a valid budget");
    }
    devices.into_iter().map(|device| driver.registry.add(device)).collect()
}
