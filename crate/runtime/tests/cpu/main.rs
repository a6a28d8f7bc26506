//! The runtime's public API on the CPU device.

mod accesses;
mod arithmetic;
#[path = "../runtime/events.rs"]
mod events;
#[path = "../runtime/host.rs"]
mod host;
mod lanes;
#[path = "../runtime/launches.rs"]
mod launches;
mod memory;
#[path = "../runtime/model.rs"]
mod model;
#[path = "../runtime/printing.rs"]
mod printing;
mod races;
#[path = "../runtime/sanitizer.rs"]
mod sanitizer;
#[path = "../runtime/suspension.rs"]
mod suspension;
#[path = "../runtime/transfers.rs"]
mod transfers;
#[path = "../runtime/watchdog.rs"]
mod watchdog;

use host::{Host, code, kernel, kernel_with};
use webcl_runtime::{CpuOptions, Device};

impl Host {
    fn new() -> Host {
        Host::on(Device::cpu(CpuOptions::default()).unwrap())
    }
}
