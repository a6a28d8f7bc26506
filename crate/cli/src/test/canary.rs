//! Puts a test's buffers in front of canary bytes, so that a stray access shows.

use std::ops::Range;
use webcl_runtime::{Buffer, Queue, Result, SUB_BUFFER_ALIGNMENT};

const CANARY: u8 = 0xca;
const MIN_CANARY_BYTES: usize = 64;

/// One allocation that holds some arguments as sub-buffers.
pub struct Allocation {
    parent: Buffer,
    /// Each entry is an argument's index and its bytes in `parent`.
    parts: Vec<(usize, Range<usize>)>,
}

/// What an argument held after the launch.
pub struct Contents {
    pub index: usize,
    pub bytes: Vec<u8>,
    /// The canary after it has changed.
    pub overrun: bool,
}

impl Allocation {
    pub fn new(queue: &Queue, args: &[(usize, &[u8])]) -> Result<Allocation> {
        let mut all = vec![];
        let mut parts = vec![];
        for &(index, bytes) in args {
            parts.push((index, all.len()..all.len() + bytes.len()));
            all.extend(bytes);
            all.resize(canary_end(all.len()), CANARY);
        }
        Ok(Allocation { parent: queue.context().create_buffer_from(&all)?, parts })
    }

    pub fn buffers(&self) -> impl Iterator<Item = Result<(usize, Buffer)>> {
        let buffer = |bytes: &Range<usize>| self.parent.sub_buffer(bytes.start as u64, bytes.len() as u64);
        self.parts.iter().map(move |(index, bytes)| Ok((*index, buffer(bytes)?)))
    }

    pub fn read(&self, queue: &Queue) -> Result<Vec<Contents>> {
        let all = queue.read(&self.parent)?;
        let contents = |(index, bytes): &(usize, Range<usize>)| Contents {
            index: *index,
            bytes: all[bytes.clone()].into(),
            overrun: all[bytes.end..canary_end(bytes.end)].iter().any(|&byte| byte != CANARY),
        };
        Ok(self.parts.iter().map(contents).collect())
    }
}

fn canary_end(start: usize) -> usize {
    (start + MIN_CANARY_BYTES).next_multiple_of(SUB_BUFFER_ALIGNMENT as usize)
}
