//! The reads that have yet to fill host memory, so that a write from that memory can wait for them.

use super::event::{Event, Status};
use crate::backend::host::HostRegion;

/// An address space, the first address, the end, and a number that reads share only if they end in order.
type Key = (u32, u64, u64, u64);

#[derive(Default)]
pub struct PendingReads {
    /// The reads are sorted by key and then by age. Those that have ended stay until the list has doubled.
    reads: Vec<(Key, Event)>,
    kept_at_last_sweep: usize,
    /// No read in the list covers more addresses than this.
    longest: u64,
}

impl PendingReads {
    /// Reads with the same `chain` end in the order in which they are added.
    pub fn add(&mut self, target: &HostRegion, chain: u64, read: &Event) {
        if self.reads.len() >= 2 * self.kept_at_last_sweep {
            self.reads.retain(|(_, read)| !read.is_complete());
            self.kept_at_last_sweep = self.reads.len();
            self.longest = self.reads.iter().map(|&((_, start, end, _), _)| end - start).max().unwrap_or(0);
        }
        let (space, addresses) = target.addresses();
        let key = (space, addresses.start, addresses.end, chain);
        self.longest = self.longest.max(addresses.end - addresses.start);
        self.reads.insert(self.reads.partition_point(|(other, _)| *other <= key), (key, read.clone()));
    }

    /// Gives reads after whose end none is left to fill any of these bytes.
    pub fn filling(&self, source: &HostRegion) -> Vec<Event> {
        let (space, addresses) = source.addresses();
        let before = |key: Key| self.reads.partition_point(|(other, _)| *other < key);
        let first = before((space, addresses.start.saturating_sub(self.longest), 0, 0));
        let mut rest = before((space, addresses.end, 0, 0));
        let mut found = Vec::new();
        while rest > first {
            rest -= 1;
            let (key @ (_, _, end, _), read) = &self.reads[rest];
            if *end > addresses.start && !read.is_complete() {
                found.push(read.clone());
            }
            // The newest read with a key stands for the older ones, unless it was cancelled before they ended.
            if !read.has_failed() || read.status.get() == Status::Complete {
                rest = before(*key);
            }
        }
        found
    }
}
