//! The buffer in which a device's dispatches, one after another, keep the arrays that the device has no other room for.

use crate::backend::dispatch::DeviceRange;
use crate::backend::interface::Backend;
use crate::report::error::Result;
use std::cell::RefCell;
use webcl_wgsl::MAX_SPILL_BYTES;

/// Tells how many groups a dispatch can have, if each spills so many bytes.
pub fn most_groups(group_bytes: u32) -> u64 {
    MAX_SPILL_BYTES.checked_div(group_bytes.into()).unwrap_or(u64::MAX)
}

#[derive(Default)]
pub struct SpillBuffer(RefCell<Option<DeviceRange>>);

impl SpillBuffer {
    /// Gives a buffer for so many groups, which are at most [`most_groups`], unless they spill nothing.
    pub fn reserve(
        &self,
        backend: &dyn Backend,
        group_bytes: u32,
        groups: u64,
    ) -> Result<Option<DeviceRange>> {
        if group_bytes == 0 {
            return Ok(None);
        }
        let bytes = (u64::from(group_bytes) * groups).next_power_of_two() as u32;
        let mut buffer = self.0.borrow_mut();
        if buffer.as_ref().is_none_or(|buffer| buffer.size < bytes) {
            *buffer = Some(backend.allocate_range(bytes)?);
        }
        Ok(buffer.clone())
    }
}
