//! Sets the linker's options, and watches the cases that `selftest` embeds.

use std::env::var;

/// Linux and macOS give a main thread so much. Our compiler and DXC can both overflow the 1 MiB of Windows.
const STACK_BYTES: usize = 8 << 20;

fn main() {
    // cargo would not otherwise notice a new file there.
    println!("cargo::rerun-if-changed=../../tests/cases");
    if var("CARGO_CFG_WINDOWS").is_ok() {
        let is_msvc = var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc");
        let option = if is_msvc { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={option}{STACK_BYTES}");
    }
}
