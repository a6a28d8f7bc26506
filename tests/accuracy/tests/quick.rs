//! A short sweep of every function on the default device.

use webcl_accuracy::{TABLE_HEADING, functions, sweep};
use webcl_runtime::{Device, GpuOptions};

#[test]
fn every_function_is_within_its_bound() {
    check(GpuOptions::default());
}

#[test]
fn every_function_is_within_its_bound_in_standard_wgsl() {
    check(GpuOptions { portable: true, ..GpuOptions::default() });
}

fn check(options: GpuOptions) {
    let device = pollster::block_on(Device::open(options)).expect("a device");
    let over: Vec<_> = functions::all()
        .iter()
        .map(|function| sweep(&device, function, 1 << 13).expect("the sweep runs"))
        .filter(|worst| !worst.is_within_bound())
        .map(|worst| worst.to_string())
        .collect();
    assert!(over.is_empty(), "{TABLE_HEADING}\n{}", over.join("\n"));
}
