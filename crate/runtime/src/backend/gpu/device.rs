//! An open wgpu device, with its limits and its error scopes.

use super::errors::ErrorScopes;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub const NATIVE: bool = cfg!(not(target_arch = "wasm32"));

pub struct GpuDevice {
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: Limits,
    pub errors: ErrorScopes,
}

impl GpuDevice {
    /// Lets native wgpu make its callbacks, and records a loss that shows meanwhile. A browser needs no such call.
    pub fn poll(&self, poll: wgpu::PollType) {
        if !NATIVE {
            return;
        }
        // wgpu panics if the driver reports a lost device during a wait.
        match catch_unwind(AssertUnwindSafe(|| self.raw.poll(poll))) {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => drop(self.errors.lose(&error.to_string())),
            Err(_) => drop(self.errors.lose("the driver failed while running a kernel")),
        }
    }
}

/// The device's limits, in the terms that the runtime needs.
pub struct Limits {
    pub buffer_bytes: u32,
    pub storage_bindings: u32,
    /// Any binding can start at a multiple of this.
    pub alignment: u32,
}

impl Limits {
    pub fn of(limits: &wgpu::Limits) -> Limits {
        // Objects are under 2 GiB. Reading one takes a buffer with a word more.
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size.min(1 << 31) - 256);
        let beside_inputs = limits.max_buffers_and_acceleration_structures_per_shader_stage.saturating_sub(1);
        Limits {
            buffer_bytes: bytes as u32 & !255,
            storage_bindings: limits.max_storage_buffers_per_shader_stage.min(beside_inputs),
            alignment: limits
                .min_storage_buffer_offset_alignment
                .max(limits.min_uniform_buffer_offset_alignment),
        }
    }
}
