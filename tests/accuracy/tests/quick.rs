//! A short sweep of every function on the default device.

use webcl_accuracy::operations::{ARITHMETIC, OTHERS, OperationTest};
use webcl_accuracy::{Precision, TABLE_HEADING, functions, sweep};
use webcl_runtime::{CpuOptions, Device, GpuOptions};

fn open(portable: bool) -> Device {
    pollster::block_on(Device::open(GpuOptions { portable, ..GpuOptions::default() })).expect("a device")
}

/// Sweeps the functions named, or all.
fn check(device: &Device, precision: Precision, names: &[&str]) {
    let over: Vec<_> = functions::all(precision)
        .iter()
        .filter(|function| names.is_empty() || names.iter().any(|name| function.tests(name)))
        .map(|function| sweep(device, function, 1 << 13).expect("the sweep runs"))
        .filter(|worst| !worst.is_within_bound())
        .map(|worst| worst.to_string())
        .collect();
    assert!(over.is_empty(), "{TABLE_HEADING}\n{}", over.join("\n"));
}

#[test]
fn every_function_is_within_its_bound() {
    check(&open(false), Precision::Float, &[]);
}

#[test]
fn every_function_is_within_its_bound_in_standard_wgsl() {
    check(&open(true), Precision::Float, &[]);
}

#[test]
fn every_function_of_doubles_is_within_its_bound() {
    check(&open(false), Precision::Double, &[]);
}

#[test]
fn every_function_is_within_its_bound_on_the_cpu() {
    let device = Device::cpu(CpuOptions::default()).unwrap();
    for precision in [Precision::Float, Precision::Double, Precision::Half] {
        check(&device, precision, &[]);
    }
}

/// Drivers take long to compile software doubles, and the library above them is the same.
#[test]
fn functions_of_software_doubles_are_within_their_bounds() {
    let names = ["ceil", "floor", "rint", "trunc", "fmax", "fmin", "rsqrt", "fmod", "exp", "sin", "pow"];
    check(&open(true), Precision::Double, &names);
}

#[test]
fn every_function_of_halves_is_within_its_bound() {
    check(&open(false), Precision::Half, &[]);
    check(&open(true), Precision::Half, &["x + y", "x * y", "x / y", "sqrt", "fabs", "fma", "exp"]);
}

#[test]
fn operations_on_doubles_give_the_hosts_bits() {
    for device in [false, true].map(open) {
        for operations in [ARITHMETIC, OTHERS] {
            let mismatches =
                OperationTest::new(operations).and_then(|mut test| test.run(&device, 1 << 17, 0));
            for (operation, (wrong, first)) in operations.iter().zip(mismatches.expect("the test runs")) {
                assert_eq!(wrong, 0, "`{}` gave {first}", operation.call);
            }
        }
    }
}
