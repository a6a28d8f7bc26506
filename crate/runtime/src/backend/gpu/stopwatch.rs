//! Times launches' compute passes by the device's own timestamps.

use crate::backend::interface::TIMED_PASSES;
use std::ops::Range;

pub const TIMESTAMP_BYTES: u32 = 8;

pub struct Stopwatch {
    /// One set serves all passes, since it is resolved before any of its timestamps is written again.
    pub queries: wgpu::QuerySet,
    /// So many passes have begun since then. Only the first [`TIMED_PASSES`] have timestamps.
    passes: u32,
    /// The launch that is being timed began with this pass.
    lap_start: u32,
}

impl Stopwatch {
    pub fn new(device: &wgpu::Device) -> Stopwatch {
        let ty = wgpu::QueryType::Timestamp;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty, count: 2 * TIMED_PASSES };
        Stopwatch { queries: device.create_query_set(&descriptor), passes: 0, lap_start: 0 }
    }

    pub fn next_pass(&mut self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let first = 2 * self.passes;
        self.passes += 1;
        (self.passes <= TIMED_PASSES).then_some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    /// Gives the passes of the launch that was just timed, if there were any and each has its timestamps.
    pub fn lap(&mut self) -> Option<Range<u32>> {
        let lap = std::mem::replace(&mut self.lap_start, self.passes)..self.passes;
        Some(lap).filter(|lap| !lap.is_empty() && lap.end <= TIMED_PASSES)
    }

    /// Starts afresh, and tells how many timestamps must first be resolved.
    pub fn reset(&mut self) -> u32 {
        self.lap_start = 0;
        2 * std::mem::take(&mut self.passes).min(TIMED_PASSES)
    }
}

/// Gives each pass's time. A device's counter may be reset at any time, which leaves no answer.
pub fn nanoseconds(timestamps: &[u8], period: f32) -> Vec<Option<u64>> {
    let (passes, _) = timestamps.as_chunks().0.as_chunks();
    let ticks = |&[start, end]: &[[u8; 8]; 2]| u64::from_le_bytes(end).checked_sub(u64::from_le_bytes(start));
    passes.iter().map(|pass| Some((ticks(pass)? as f64 * f64::from(period)) as u64)).collect()
}
