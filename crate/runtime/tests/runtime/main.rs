//! The runtime's public API on a real adapter, kept to WebGPU's default limits.

mod division;
mod events;
mod failures;
mod host;
mod jamming;
mod language;
mod launches;
mod layers;
mod migration;
mod model;
mod neighbours;
mod printing;
mod sanitizer;
mod suspension;
mod transfers;
mod tuning;
mod watchdog;

use host::{Host, code, kernel, kernel_with};
use webcl_runtime::{Device, GpuOptions};

impl Host {
    fn new() -> Host {
        let device = pollster::block_on(Device::open(GpuOptions { portable: true, ..GpuOptions::default() }));
        Host::on(device.expect("the tests need a GPU adapter"))
    }
}
