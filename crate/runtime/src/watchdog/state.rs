//! The buffer that holds a device's suspended work-groups, and the gate that they close to later dispatches.
//!
//! The first launch that can be suspended allocates it, and later ones share it for as long as it is all
//! zeros. One that has been written is dropped once its groups have ended.

use crate::backend::dispatch::DeviceRange;
use crate::backend::interface::Backend;
use crate::report::error::{Result, fail};
use std::cell::RefCell;
use webcl_passes::watchdog::HEADER_WORDS;

/// Slices are cut to fit in this much.
const USUAL_BYTES: u64 = 64 << 20;
/// They may take this much where they would otherwise leave the device partly idle.
const MOST_BYTES: u64 = 256 << 20;
const HEADER_BYTES: u64 = 4 * HEADER_WORDS as u64;

/// Tells how many groups a slice can have, if each takes so many words.
pub fn most_groups(group_words: u32, least_groups: u64, max_bytes: u64) -> u64 {
    let fitting = |bytes: u64| (bytes.min(max_bytes) - HEADER_BYTES) / (4 * u64::from(group_words.max(1)));
    least_groups.clamp(fitting(USUAL_BYTES), fitting(MOST_BYTES))
}

pub fn bytes_for(group_words: u32, groups: u64) -> u64 {
    HEADER_BYTES + 4 * u64::from(group_words) * groups
}

#[derive(Default)]
pub struct StateBuffer(RefCell<Option<DeviceRange>>);

impl StateBuffer {
    pub fn holds(&self, bytes: u64) -> bool {
        self.0.borrow().as_ref().is_some_and(|buffer| u64::from(buffer.size) >= bytes)
    }

    /// Gives a buffer of at least so many bytes. Unless the present one [`holds`](Self::holds) them, no
    /// dispatch that uses it may be in flight.
    pub fn reserve(&self, backend: &dyn Backend, bytes: u64) -> Result<DeviceRange> {
        if !self.holds(bytes) {
            self.discard();
            // Launches that grow little by little do not each need a new buffer.
            let rounded = bytes.next_power_of_two().min(USUAL_BYTES).max(bytes);
            let Ok(size) = u32::try_from(rounded) else {
                fail!(OutOfResources, "suspending one work-group would take {bytes} bytes");
            };
            self.0.replace(Some(backend.allocate_range(size)?));
        }
        Ok(self.0.borrow().clone().expect("it was just allocated"))
    }

    pub fn discard(&self) {
        self.0.take();
    }
}
