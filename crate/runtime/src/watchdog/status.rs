//! The watchdog's counters on their way to the device and back.
//!
//! Watched dispatches share a small *status buffer* until the host next waits for something. Each has a few
//! words of it.

use crate::backend::dispatch::DeviceRange;
use crate::backend::interface::{Backend, Pending};
use crate::report::error::Result;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use web_time::Instant;
use webcl_passes::watchdog::{STATUS_WORDS, Status};

const DISPATCHES: usize = 512;
const STATUS_BYTES: usize = 4 * STATUS_WORDS as usize;

/// This is told a dispatch's status, and a moment before it started. It is never called if the status buffer
/// cannot be read.
pub type OnStatus = Box<dyn FnOnce(Status, Instant)>;

#[derive(Default)]
pub struct StatusBuffers {
    /// These have entries that nothing has collected. Only the last may have room for more.
    open: RefCell<Vec<StatusBuffer>>,
    /// The spare has been read, and still holds its old counts.
    spare: Rc<Cell<Option<DeviceRange>>>,
}

struct StatusBuffer {
    buffer: DeviceRange,
    opened: Instant,
    entries: Vec<OnStatus>,
}

impl StatusBuffers {
    /// Gives a buffer, and the index of zeroed words in it for one dispatch.
    pub fn reserve(&self, backend: &dyn Backend, on_status: OnStatus) -> Result<(DeviceRange, u32)> {
        let mut open = self.open.borrow_mut();
        if open.last().is_none_or(|last| last.entries.len() == DISPATCHES) {
            let spare = self.spare.take().filter(|spare| backend.clear_start(spare, spare.size).is_ok());
            let buffer =
                spare.map_or_else(|| backend.allocate_range((DISPATCHES * STATUS_BYTES) as u32), Ok)?;
            open.push(StatusBuffer { buffer, opened: Instant::now(), entries: Vec::new() });
        }
        let StatusBuffer { buffer, entries, .. } = open.last_mut().expect("one has room");
        let index = entries.len() as u32 * STATUS_WORDS;
        entries.push(on_status);
        Ok((buffer.clone(), index))
    }

    /// Starts to read the open buffers. Each future gives the dispatches in its buffer their statuses.
    pub fn collect(&self, backend: &dyn Backend) -> Vec<Pending<()>> {
        let collect = |StatusBuffer { buffer, opened, entries }| -> Pending<()> {
            let reading = backend.read_start(&buffer, (entries.len() * STATUS_BYTES) as u32);
            let spare = self.spare.clone();
            Box::pin(async move {
                let bytes = reading.await?;
                for (on_status, status) in entries.into_iter().zip(bytes.chunks(STATUS_BYTES)) {
                    let words = std::array::from_fn(|at| u32::from_le_bytes(status.as_chunks().0[at]));
                    on_status(Status::decode(words), opened);
                }
                spare.set(Some(buffer));
                Ok(())
            })
        };
        self.open.take().into_iter().map(collect).collect()
    }
}
