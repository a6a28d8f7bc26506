//! Times a launch's compute passes by the device's own timestamps.

/// A launch of more passes than this is left to the host's clock.
const MAX_PASSES: u32 = 32;
pub const MAX_TIMESTAMPS: u32 = 2 * MAX_PASSES;
pub const TIMESTAMP_BYTES: u32 = 8;

pub struct Stopwatch {
    pub queries: wgpu::QuerySet,
    passes: u32,
}

/// One set serves all launches, since each resolves it before the next starts.
pub fn create_queries(device: &wgpu::Device) -> wgpu::QuerySet {
    let ty = wgpu::QueryType::Timestamp;
    device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count: MAX_TIMESTAMPS })
}

impl Stopwatch {
    pub fn new(queries: wgpu::QuerySet) -> Stopwatch {
        Stopwatch { queries, passes: 0 }
    }

    pub fn next_pass(&mut self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        self.passes += 1;
        let end = self.timestamps()?;
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(end - 2),
            end_of_pass_write_index: Some(end - 1),
        })
    }

    /// Tells how many timestamps the passes have written, if there were any and each had its own.
    pub fn timestamps(&self) -> Option<u32> {
        (1..=MAX_PASSES).contains(&self.passes).then_some(2 * self.passes)
    }
}

/// Adds up the passes' ticks. A device's counter may be reset at any time, which leaves no answer.
pub fn ticks(timestamps: &[u8]) -> Option<u64> {
    let (passes, _) = timestamps.as_chunks().0.as_chunks();
    passes.iter().try_fold(0u64, |sum, &[start, end]| {
        sum.checked_add(u64::from_le_bytes(end).checked_sub(u64::from_le_bytes(start))?)
    })
}
