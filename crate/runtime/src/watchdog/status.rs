//! The watchdog's counters on their way to the device and back.
//!
//! Watched dispatches share a small *status buffer* until the host next waits for something. Each has a word
//! that counts its chunks. Dispatches of the same code share the word that stops them, so that a row of runaway
//! launches costs the budget only once.

use crate::backend::dispatch::{DeviceRange, Meters, Watched};
use crate::backend::interface::{Backend, Pending};
use crate::report::error::Result;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use webcl_passes::watchdog::{CUT_SHORT, Stop};

const WORDS: u32 = 1024;

pub enum Outcome {
    /// The dispatch ran to its end, and drew so many chunks from its pool.
    Finished {
        chunks: u32,
    },
    Stopped(Stop),
}

/// This is called once, with an error if the status buffer could not be read.
pub type OnOutcome = Box<dyn FnOnce(Result<Outcome>)>;

#[derive(Default)]
pub struct StatusBuffers {
    /// These have entries that nothing has collected. Only the last may have room for more.
    open: RefCell<Vec<StatusBuffer>>,
    /// The spare has been read, and still holds its old counts.
    spare: Rc<Cell<Option<DeviceRange>>>,
}

struct StatusBuffer {
    buffer: DeviceRange,
    used_words: u32,
    entries: Vec<Entry>,
}

struct Entry {
    code: u64,
    stop_at: u32,
    pool_at: u32,
    on_outcome: OnOutcome,
}

impl StatusBuffers {
    /// Finds zeroed words for one dispatch of the code with this id.
    pub fn reserve(
        &self,
        backend: &dyn Backend,
        code: u64,
        meters: Meters,
        on_outcome: OnOutcome,
    ) -> Result<Watched> {
        let mut open = self.open.borrow_mut();
        if open.last().is_none_or(|last| last.used_words + 2 > WORDS) {
            let spare = self.spare.take().filter(|spare| backend.clear_start(spare, spare.size).is_ok());
            let buffer = spare.map_or_else(|| backend.allocate_range(4 * WORDS), Ok)?;
            open.push(StatusBuffer { buffer, used_words: 0, entries: Vec::new() });
        }
        let StatusBuffer { buffer, used_words, entries } = open.last_mut().expect("one has room");
        let mut next_word = || std::mem::replace(used_words, *used_words + 1);
        let same_code = entries.iter().rfind(|entry| entry.code == code);
        let stop_at = same_code.map_or_else(&mut next_word, |entry| entry.stop_at);
        let pool_at = next_word();
        entries.push(Entry { code, stop_at, pool_at, on_outcome });
        Ok(Watched { status: buffer.clone(), meters, stop_at, pool_at })
    }

    /// Starts to read the open buffers. Each future gives the dispatches in its buffer their outcomes.
    pub fn collect(&self, backend: &dyn Backend) -> Vec<Pending<()>> {
        let collect = |StatusBuffer { buffer, used_words, entries }| -> Pending<()> {
            let reading = backend.read_start(&buffer, 4 * used_words);
            let spare = self.spare.clone();
            Box::pin(async move {
                let bytes = reading.await;
                for entry in entries {
                    let outcome = bytes.as_ref().map(|bytes| entry.outcome(bytes));
                    (entry.on_outcome)(outcome.map_err(Clone::clone));
                }
                spare.set(bytes.is_ok().then_some(buffer));
                Ok(())
            })
        };
        self.open.take().into_iter().map(collect).collect()
    }
}

impl Entry {
    fn outcome(&self, bytes: &[u8]) -> Outcome {
        let word = |at: u32| u32::from_le_bytes(bytes.as_chunks().0[at as usize]);
        let pool = word(self.pool_at);
        match Stop::decode(word(self.stop_at)) {
            Some(stop) if pool & CUT_SHORT != 0 => Outcome::Stopped(stop),
            _ => Outcome::Finished { chunks: pool },
        }
    }
}
