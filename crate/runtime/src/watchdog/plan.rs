//! Decides whether a launch is watched, and how it is sliced, so that no dispatch takes long.

use super::pace::{DevicePace, KernelPace};
use super::state::Room;
use crate::backend::dispatch::{Grid, Meters};
use webcl_passes::cost::Cost;
use webcl_passes::watchdog::{MAX_GROUPS, MAX_ITEM_UNITS, Watched};

/// A work-item that can do no more units than this is light.
const LIGHT_ITEM: f64 = 8192.0;
/// A small chunk allows wide slices, since each work-item has its first for free. Heavy work-items need a
/// larger one, to draw less often.
const SMALL_CHUNK: f64 = 512.0;
const USUAL_CHUNK: f64 = 4096.0;
/// All work-items together should draw at most this often in a second, since each draw is an atomic on one word.
const DRAWS: f64 = 2e7;
/// The count of chunks has 31 bits, and work-items go on drawing for a moment after the limit.
const MAX_CHUNKS: f64 = (1 << 29) as f64;
const MAX_CHUNK: f64 = (1 << 24) as f64;
/// One work-item alone does about so many units in a second.
const PATIENT_ITEM: f64 = (1 << 27) as f64;
const MAX_CONTENTION: f64 = (1 << 18) as f64;

/// This is what is known of a work-item's work.
#[derive(Clone, Copy)]
pub struct Work {
    pub most: Cost,
    pub likely: f64,
    pub has_loops: bool,
    /// No loop can be left early, so `most` is near the truth.
    pub is_regular: bool,
}

impl Work {
    /// A launch of light work-items is never watched.
    pub fn is_light(&self) -> bool {
        !self.has_loops || self.most.units <= LIGHT_ITEM
    }
}

/// A plan serves one launch, for as long as what is known of its kernel's speed stays the same.
#[derive(Clone, Copy, Debug)]
pub struct DispatchPlan {
    /// A slice has at most so many groups.
    pub width: u64,
    pub is_watched: bool,
    /// An unwatched launch takes at most so many seconds. For a watched one, this is a guess.
    pub seconds: f64,
    /// The launch is known to be short as a whole.
    pub is_short: bool,
    /// An atomic on one address waits for so many others.
    contention: f64,
}

impl DispatchPlan {
    /// This plan sends a launch whole, however long it may take.
    pub const UNLIMITED: DispatchPlan =
        DispatchPlan { width: u64::MAX, is_watched: false, seconds: 0.0, is_short: true, contention: 0.0 };

    /// A watched launch gets its width later, from [`DispatchPlan::fit`].
    pub fn new(device: &DevicePace, kernel: &KernelPace, grid: &Grid, work: Work) -> DispatchPlan {
        let items = f64::from(grid.items_per_group());
        let groups = grid.group_count() as f64;
        let speed = kernel.speed(device);
        let contention = (device.parallel_groups.min(groups) * items / 2.0).min(MAX_CONTENTION);
        let most = work.most.units + work.most.crowded * contention;
        let group_seconds = most / kernel.item_speed(device, items);
        let seconds = group_seconds.max(most * grid.item_count() / speed);

        let fits_item = work.most.units < MAX_ITEM_UNITS.into();
        let is_short = fits_item && seconds <= device.unwatched_seconds;
        let is_light = work.is_light();
        let is_predictable =
            fits_item && work.is_regular && kernel.is_measured && group_seconds <= device.unwatched_seconds;
        let is_watched = !(is_short || is_light || is_predictable);
        let side_by_side = if is_light { 1.0 } else { device.parallel_groups };
        let width = (device.unwatched_seconds * speed / (most * items)).max(side_by_side);
        DispatchPlan {
            width: if is_short { u64::MAX } else { width as u64 },
            is_watched,
            seconds: if is_watched {
                (work.likely * grid.item_count() / speed).min(device.round)
            } else {
                seconds
            },
            is_short,
            contention,
        }
    }

    /// Sets the width of a watched launch, whose code is now known. The work that a slice does before its
    /// first draws must be short, and its state must fit in the `room`.
    pub fn fit(&mut self, device: &DevicePace, kernel: &KernelPace, grid: &Grid, code: &Watched, room: Room) {
        let items = f64::from(grid.items_per_group());
        let each = least_chunk(kernel) + code.unmetered;
        let by_time =
            (free_units(device, kernel) / each).max(device.least_items * SMALL_CHUNK / each) / items;
        let least_groups = (device.least_items / items) as u64;
        let by_memory = room.most_groups(code.group_words, least_groups);
        self.width = (by_time.max(device.parallel_groups) as u64).min(by_memory).clamp(1, MAX_GROUPS.into());
    }

    /// Gives the limits of one dispatch of so many work-items.
    pub fn meters(&self, device: &DevicePace, kernel: &KernelPace, items: f64) -> Meters {
        self.meters_for(device, kernel, items, [kernel.dispatch_limit(device), kernel.item_limit(device)])
    }

    /// Gives limits for a slice of so many `items`, with which the launch is suspended only after about a second.
    pub fn patient_meters(
        &self,
        device: &DevicePace,
        kernel: &KernelPace,
        items: f64,
        all_items: f64,
    ) -> Meters {
        // The work may be far from even among the slices.
        let share = (4.0 * items / all_items).min(1.0);
        self.meters_for(device, kernel, items, [share * kernel.patient_limit(device), PATIENT_ITEM])
    }

    /// The limits count units, for the dispatch and for one work-item.
    fn meters_for(
        &self,
        device: &DevicePace,
        kernel: &KernelPace,
        items: f64,
        [limit, item_limit]: [f64; 2],
    ) -> Meters {
        let ideal = (kernel.speed(device) / DRAWS).max(USUAL_CHUNK);
        let affordable = (free_units(device, kernel) / items).max(least_chunk(kernel));
        let chunk = ideal.min(affordable).max(limit / MAX_CHUNKS).min(MAX_CHUNK).ceil();
        let chunks = |units: f64| (units / chunk).clamp(1.0, MAX_CHUNKS) as u32;
        Meters {
            chunk: chunk as u32,
            // A work-item overshoots its limit by a little.
            item_chunks: chunks(item_limit.min(f64::from(MAX_ITEM_UNITS / 2))),
            dispatch_chunks: chunks(limit),
            contention: self.contention as u32,
        }
    }
}

fn least_chunk(kernel: &KernelPace) -> f64 {
    if kernel.has_heavy_items { USUAL_CHUNK } else { SMALL_CHUNK }
}

/// Gives the units that a dispatch's work-items may do together before any of them draws.
fn free_units(device: &DevicePace, kernel: &KernelPace) -> f64 {
    kernel.speed(device) * device.unwatched_seconds
}
