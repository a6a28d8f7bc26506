//! Brings bytes back to the host: reads, the end of the queue, and what kernels print.
//!
//! A readback ends with a word that is new each time. A device that is lost can map a buffer without
//! having run the copy into it, and the word shows that.

use super::blocking::{Blocking, LEDGER_BYTES};
use super::faults::Call;
use super::memory::{Memory, Purpose};
use super::transfer::enclosing_words;
use super::{Gpu, NATIVE, arrays};
use crate::error::fail;
use crate::{Data, Program, Result, Sink, printf};
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::future::poll_fn;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::task::{Poll, Wake};

/// Natively, a launch waits rather than leave more `printf` buffers than this on their way back.
const MAX_RETURNING: usize = 4;

pub struct Readback {
    /// Within the whole words that are read.
    wanted: Range<u32>,
    /// A copy of those that a blocking read can fetch, if the device has a route for that.
    snapshot: Option<Rc<Memory>>,
    fault_mark: u64,
    /// Left until it is needed, if the readback is started while blocking.
    mapping: OnceCell<Mapping>,
    /// The outcome, if it is known otherwise.
    fetched: OnceCell<Result<Data<'static>>>,
}

struct Mapping {
    /// The words, and then the proof.
    staging: Rc<Memory>,
    proof: u32,
    /// Whether mapping worked, once that is known.
    mapped: Arc<OnceLock<bool>>,
    fault_mark: u64,
    submission: Option<wgpu::SubmissionIndex>,
}

#[derive(Default)]
pub struct Printing {
    /// The buffer of the last dispatch that printed. Each dispatch has a whole one to itself.
    open: Option<(Program, Rc<Memory>)>,
    returning: VecDeque<(Program, Readback)>,
    pub text: Vec<u8>,
}

impl Gpu {
    /// With no source, this only marks a place in the queue.
    pub(super) fn start_readback(&self, source: Option<(&Rc<Memory>, Range<u32>)>) -> Result<Readback> {
        let bytes = source.as_ref().map_or(0..0, |(_, bytes)| bytes.clone());
        let words = enclosing_words(&bytes);
        let source = source.map(|(memory, _)| (memory, words.clone())).filter(|_| !words.is_empty());
        let room = words.len() as u32 + LEDGER_BYTES + 4;
        let snapshot = self.blocking.get().map(|_| self.temporary(room, Purpose::Storage)).transpose()?;
        if let Some(((memory, words), snapshot)) = source.clone().zip(snapshot.as_ref()) {
            self.reading_back(|| self.copy_words(memory, words, snapshot, 0))?;
        }
        let mapping = OnceCell::new();
        if self.blocked().is_some() {
            self.submit()?;
        } else {
            _ = mapping.set(self.map(source)?);
        }
        self.batch.borrow_mut().note_wait();
        let wanted = bytes.start - words.start..bytes.end - words.start;
        Ok(Readback { wanted, snapshot, fault_mark: self.faults.mark(), mapping, fetched: OnceCell::new() })
    }

    fn reading_back<T>(&self, record: impl FnOnce() -> T) -> T {
        self.is_reading_back.set(true);
        let recorded = record();
        self.is_reading_back.set(false);
        recorded
    }

    fn blocked(&self) -> Option<&Blocking> {
        self.blocking.get().filter(|blocking| blocking.is_on.get())
    }

    fn map(&self, source: Option<(&Rc<Memory>, Range<u32>)>) -> Result<Mapping> {
        let (size, proof) =
            (source.as_ref().map_or(0, |(_, words)| words.len() as u32), self.new_id() as u32);
        let staging = self.temporary(size + 4, Purpose::Readback)?;
        self.reading_back(|| {
            source.map_or(Ok(()), |(memory, words)| self.copy_words(memory, words, &staging, 0))?;
            self.store_word(&staging, size, proof)
        })?;
        self.submit()?;

        let mapped = Arc::new(OnceLock::new());
        let (outcome, waiters) = (mapped.clone(), self.faults.waiters.clone());
        self.faults.watch(Call::affecting("read a buffer", &staging.health()), || {
            staging.buffer.map_async(wgpu::MapMode::Read, ..u64::from(size + 4), move |result| {
                outcome.get_or_init(|| result.is_ok());
                waiters.wake();
            })
        });
        let submission = self.batch.borrow().last_submission.clone();
        Ok(Mapping { staging, proof, mapped, fault_mark: self.faults.mark(), submission })
    }

    /// Also waits for what was printed before the readback.
    pub(super) async fn complete(&self, readback: Readback, into: Sink) -> Result<Vec<u8>> {
        poll_fn(|context| {
            self.faults.waiters.add(context.waker());
            self.pursue(&readback);
            let earliest_unprinted = self.receive_printing();
            let printed = earliest_unprinted.is_none_or(|mark| mark > readback.fault_mark);
            if printed && self.has_arrived(&readback) { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        self.take_bytes(readback, into)
    }

    /// Blocks until the readback has arrived, if it can. Otherwise the browser calls back by itself.
    fn pursue(&self, readback: &Readback) {
        if self.has_arrived(readback) {
            return;
        }
        let size = readback.wanted.end.next_multiple_of(4);
        match (&readback.snapshot, self.blocked(), readback.mapping.get()) {
            (_, Some(blocking), _) if size == 0 && blocking.reached.get() >= readback.fault_mark => {
                _ = readback.fetched.set(Ok(Data::Bytes(&[])));
            }
            (Some(snapshot), Some(blocking), _) => {
                _ = readback.fetched.set(self.reading_back(|| self.fetch(blocking, snapshot, size)))
            }
            (Some(snapshot), None, None) => match self.map(Some((snapshot, 0..size))) {
                Ok(mapping) => _ = readback.mapping.set(mapping),
                Err(error) => _ = readback.fetched.set(Err(error)),
            },
            (.., Some(mapping)) if NATIVE => {
                let wait =
                    wgpu::PollType::Wait { submission_index: mapping.submission.clone(), timeout: None };
                // wgpu panics if the driver reports a lost device during the wait.
                match catch_unwind(AssertUnwindSafe(|| self.device.poll(wait))) {
                    Ok(Ok(_)) => {}
                    Ok(Err(error)) => drop(self.faults.lose(&error.to_string())),
                    Err(_) => drop(self.faults.lose("the driver failed while running a kernel")),
                }
            }
            _ => {}
        }
    }

    fn has_arrived(&self, readback: &Readback) -> bool {
        let is_mapped =
            |mapping: &Mapping| self.faults.settle() >= mapping.fault_mark && mapping.mapped.get().is_some();
        self.faults.check().is_err()
            || readback.fetched.get().is_some()
            || readback.mapping.get().is_some_and(is_mapped)
    }

    fn take_bytes(&self, readback: Readback, into: Sink) -> Result<Vec<u8>> {
        let Readback { wanted, snapshot, mapping, fetched, .. } = readback;
        self.faults.check().and(snapshot.as_ref().map_or(Ok(()), |snapshot| snapshot.check()))?;
        snapshot.into_iter().for_each(|snapshot| self.recycle(snapshot));
        let (wanted, end) =
            (wanted.start as usize..wanted.end as usize, wanted.end.next_multiple_of(4) as usize);
        if let Some(fetched) = fetched.into_inner() {
            return into.take(fetched?.part(wanted));
        }
        let Mapping { staging, proof, mapped, .. } = mapping.into_inner().expect("it has arrived");
        staging.check()?;
        let view = (mapped.get() == Some(&true)).then(|| staging.buffer.get_mapped_range(..end as u64 + 4));
        let Some(Ok(view)) = view else {
            fail!(OutOfResources, "could not read a buffer: the device is lost or out of memory");
        };
        let data = arrays::mapped(&view);
        if data.part(end..end + 4).to_vec()? != proof.to_le_bytes() {
            return Err(self.faults.lose("it no longer runs commands"));
        }
        let bytes = into.take(data.part(wanted));
        drop(view);
        staging.buffer.unmap();
        self.recycle(staging);
        bytes
    }

    /// Where the next launch of one of `program`'s kernels prints.
    pub(super) fn print_buffer(&self, program: &Program) -> Result<Rc<Memory>> {
        self.collect_printing()?;
        if let Some((_, readback)) = self.printing.borrow().returning.iter().nth_back(MAX_RETURNING) {
            self.pursue(readback);
        }
        self.receive_printing();
        let memory = self.temporary(printf::BUFFER_BYTES, Purpose::Storage)?;
        self.clear(&memory)?;
        self.printing.borrow_mut().open = Some((program.clone(), memory.clone()));
        Ok(memory)
    }

    /// Sends the open `printf` buffer on its way to the host.
    pub(super) fn collect_printing(&self) -> Result<()> {
        let open = self.printing.borrow_mut().open.take();
        if let Some((program, memory)) = open.filter(|(_, memory)| memory.check().is_ok()) {
            let readback = self.start_readback(Some((&memory, 0..memory.size)))?;
            self.printing.borrow_mut().returning.push_back((program, readback));
            self.recycle(memory);
        }
        Ok(())
    }

    /// Formats the buffers that have arrived, and gives the mark of the first that has not.
    fn receive_printing(&self) -> Option<u64> {
        let Printing { returning, text, .. } = &mut *self.printing.borrow_mut();
        let has_come = |(_, next): &mut (Program, Readback)| {
            if !NATIVE {
                self.pursue(next);
            }
            self.has_arrived(next)
        };
        while let Some((program, readback)) = returning.pop_front_if(has_come) {
            match self.take_bytes(readback, Sink::Result) {
                Ok(records) => printf::render(&program.module().formats, &records, text),
                Err(error) => text.extend(format!("[printf output was lost: {error}]\n").bytes()),
            }
        }
        returning.front().map(|(_, readback)| readback.fault_mark)
    }
}
