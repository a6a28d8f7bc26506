//! The buffer that holds a device's suspended work-groups, and the gate that they close to later dispatches.
//!
//! The first launch that can be suspended allocates it, and later ones share it for as long as it is all
//! zeros. One that has been written is dropped once its groups have ended.

use crate::backend::dispatch::DeviceRange;
use crate::backend::interface::Backend;
use crate::backend::rect::Rect;
use crate::report::error::{Result, fail};
use std::cell::RefCell;
use webcl_passes::watchdog::HEADER_WORDS;

/// The state of any launch may take this much.
const USUAL_BYTES: u64 = 64 << 20;
const MOST_BYTES: u64 = 256 << 20;
const HEADER_BYTES: u64 = 4 * HEADER_WORDS as u64;

/// A launch's state should take at most `usual` bytes. It may take `most`, where the device would otherwise be
/// partly idle.
#[derive(Clone, Copy)]
pub struct Room {
    usual: u64,
    most: u64,
}

impl Room {
    /// A launch with large arguments gets more room, since each further slice costs it time.
    pub fn new(argument_bytes: u64, max_buffer_bytes: u64) -> Room {
        let most = MOST_BYTES.min(max_buffer_bytes);
        Room { usual: (2 * argument_bytes).max(USUAL_BYTES).min(most), most }
    }

    /// Tells how many groups a slice can have, if each takes so many words.
    pub fn most_groups(self, group_words: u32, least_groups: u64) -> u64 {
        let fitting = |bytes: u64| (bytes - HEADER_BYTES) / (4 * u64::from(group_words.max(1)));
        least_groups.clamp(fitting(self.usual), fitting(self.most))
    }
}

pub fn bytes_for(group_words: u32, groups: u64) -> u64 {
    HEADER_BYTES + 4 * u64::from(group_words) * groups
}

#[derive(Default)]
pub struct StateBuffer(RefCell<Option<DeviceRange>>);

impl StateBuffer {
    /// Gives a buffer of at least so many bytes. A larger one starts as a copy, since a dispatch that is in flight
    /// may yet be suspended.
    pub fn reserve(&self, backend: &dyn Backend, bytes: u64) -> Result<DeviceRange> {
        let present = self.0.borrow().clone();
        if let Some(buffer) = present.as_ref().filter(|buffer| u64::from(buffer.size) >= bytes) {
            return Ok(buffer.clone());
        }
        // Launches that grow little by little do not each need a new buffer.
        let rounded = bytes.next_power_of_two().min(USUAL_BYTES).max(bytes);
        let Ok(size) = u32::try_from(rounded) else {
            fail!(OutOfResources, "suspending one work-group would take {bytes} bytes");
        };
        let larger = backend.allocate_range(size)?;
        if let Some(smaller) = present {
            let all = Rect::linear(0, smaller.size.into());
            backend.copy(&smaller.allocation, all, &larger.allocation, all)?;
        }
        self.0.replace(Some(larger.clone()));
        Ok(larger)
    }

    pub fn discard(&self) {
        self.0.take();
    }
}
