//! Brings bytes back to the host, and learns when the device is done.
//!
//! A readback ends with a *nonce*, a word that is new each time. A device that is lost can map a buffer without
//! having run the copy into it, and the word shows that.

use super::arrays;
use super::batch::{LEDGER_BYTES, Recorder};
use super::blocking::BlockingReads;
use super::device::NATIVE;
use super::errors::Call;
use super::memory::{Memory, Purpose};
use super::transfer::enclosing_words;
use crate::backend::host::{Data, HostRegion};
use crate::backend::interface::Pending;
use crate::backend::rect::Rect;
use crate::report::error::{Result, fail};
use crate::report::sequence::next_sequence;
use std::cell::{Cell, OnceCell};
use std::future::poll_fn;
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::task::{Poll, Wake};

pub struct Reader {
    pub recorder: Rc<Recorder>,
    /// Only a browser needs help to block, and it may have none.
    pub blocking: Option<BlockingReads>,
    /// While this is set, polling a readback blocks until it has arrived, if the device can block.
    pub is_blocking: Cell<bool>,
}

struct Readback {
    /// So many bytes come back, which is a whole number of words.
    size: u32,
    /// A blocking read can fetch this copy of the words. It is made only where there are [`BlockingReads`].
    snapshot: Option<Rc<Memory>>,
    /// So many calls came before the readback.
    call_count: u64,
    /// A readback that starts while blocking has no mapping until one is needed.
    mapping: OnceCell<Mapping>,
    /// This holds the outcome, if it is known without a mapping.
    fetched: OnceCell<Result<Data<'static>>>,
}

struct Mapping {
    /// The staging buffer holds the words, and then the nonce.
    staging: Rc<Memory>,
    nonce: u32,
    /// This tells whether mapping worked, once that is known.
    mapped: Arc<OnceLock<bool>>,
    call_count: u64,
    batch_index: Option<wgpu::SubmissionIndex>,
}

/// Some whole words of a buffer, or none if a readback only marks a place among the operations.
type Source<'a> = Option<(&'a Rc<Memory>, Range<u32>)>;

impl Reader {
    pub fn can_block(&self) -> bool {
        NATIVE || self.blocking.is_some()
    }

    /// A rectangle with gaps is packed on the device, so only its own bytes come back.
    pub fn read(self: &Rc<Self>, source: &Rc<Memory>, from: Rect, to: HostRegion) -> Result<Pending<()>> {
        let recorder = &self.recorder;
        let packed = Rect::packed(from.size);
        if from.has_gaps() {
            let gathered = recorder.pool.take(packed.bytes() as u32, Purpose::Storage)?;
            recorder.for_readback(|| recorder.copy(source, from, &gathered, packed))?;
            let reading = self.read(&gathered, packed, to);
            recorder.pool.recycle(gathered);
            return reading;
        }
        let words = enclosing_words(from);
        let wanted = packed.shifted(from.start - u64::from(words.start));
        let readback = self.start(Some((source, words)).filter(|(_, words)| !words.is_empty()))?;
        Ok(self.complete(readback, Some((wanted, to))))
    }

    pub fn wait(self: &Rc<Self>) -> Result<Pending<()>> {
        Ok(self.complete(self.start(None)?, None))
    }

    /// A browser tells of finished work without a readback, though not to a caller that blocks.
    pub fn keep_pace(self: &Rc<Self>) -> Result<Pending<()>> {
        if NATIVE || self.is_blocking.get() {
            return self.wait();
        }
        self.recorder.submit()?;
        let done = Arc::new(OnceLock::new());
        let outcome = done.clone();
        let waiters = self.recorder.device.errors.waiters.clone();
        self.recorder.device.queue.on_submitted_work_done(move || {
            outcome.get_or_init(|| true);
            waiters.wake();
        });
        let reader = self.clone();
        Ok(Box::pin(poll_fn(move |context| {
            if done.get().is_some() || reader.is_blocking.get() {
                return Poll::Ready(Ok(()));
            }
            reader.recorder.device.errors.waiters.add(context.waker());
            Poll::Pending
        })))
    }

    fn active_blocking(&self) -> Option<&BlockingReads> {
        self.blocking.as_ref().filter(|_| self.is_blocking.get())
    }

    fn start(&self, source: Source) -> Result<Readback> {
        let recorder = &self.recorder;
        let size = source.as_ref().map_or(0, |(_, words)| words.len() as u32);
        let snapshot =
            self.blocking.as_ref().map(|_| recorder.pool.take(size + LEDGER_BYTES + 4, Purpose::Storage));
        let snapshot = snapshot.transpose()?;
        if let Some(((memory, words), snapshot)) = source.clone().zip(snapshot.as_ref()) {
            recorder.for_readback(|| recorder.copy_words(memory, words, snapshot, 0))?;
        }
        let mapping = OnceCell::new();
        if self.active_blocking().is_some() {
            recorder.submit()?;
        } else {
            _ = mapping.set(self.map(source)?);
        }
        recorder.note_wait();
        let call_count = recorder.device.errors.call_count();
        Ok(Readback { size, snapshot, call_count, mapping, fetched: OnceCell::new() })
    }

    fn map(&self, source: Source) -> Result<Mapping> {
        let recorder = &self.recorder;
        let errors = &recorder.device.errors;
        let size = source.as_ref().map_or(0, |(_, words)| words.len() as u32);
        let nonce = next_sequence() as u32;
        let staging = recorder.pool.take(size + 4, Purpose::Readback)?;
        recorder.for_readback(|| {
            source.map_or(Ok(()), |(memory, words)| recorder.copy_words(memory, words, &staging, 0))?;
            recorder.store_words(&staging, size, &nonce.to_le_bytes())
        })?;
        recorder.submit()?;

        let mapped = Arc::new(OnceLock::new());
        let outcome = mapped.clone();
        let waiters = errors.waiters.clone();
        let call = Call::affecting("read a buffer", &staging.error_state());
        errors.scope_for(&[wgpu::ErrorFilter::Validation], call, || {
            staging.buffer.map_async(wgpu::MapMode::Read, ..u64::from(size + 4), move |result| {
                outcome.get_or_init(|| result.is_ok());
                waiters.wake();
            })
        });
        Ok(Mapping {
            staging,
            nonce,
            mapped,
            call_count: errors.call_count(),
            batch_index: recorder.last_batch_index(),
        })
    }

    /// `target` says which of the bytes that come back are wanted, and where.
    fn complete(self: &Rc<Self>, readback: Readback, target: Option<(Rect, HostRegion)>) -> Pending<()> {
        let reader = self.clone();
        Box::pin(async move {
            poll_fn(|context| {
                reader.pursue(&readback);
                if reader.has_arrived(&readback) {
                    return Poll::Ready(());
                }
                reader.recorder.device.errors.waiters.add(context.waker());
                Poll::Pending
            })
            .await;
            reader
                .deliver(readback, &|data| target.as_ref().map_or(Ok(()), |(from, to)| to.store(data, *from)))
        })
    }

    /// Blocks until the readback has arrived, if it should and can. Otherwise a browser calls back by itself.
    fn pursue(&self, readback: &Readback) {
        if self.has_arrived(readback) {
            return;
        }
        let recorder = &self.recorder;
        let device = &recorder.device;
        match (&readback.snapshot, self.active_blocking(), readback.mapping.get()) {
            (_, Some(blocking), _)
                if readback.size == 0 && blocking.calls_done.get() >= readback.call_count =>
            {
                _ = readback.fetched.set(Ok(Data::Bytes(&[])));
            }
            (Some(snapshot), Some(blocking), _) => {
                _ = readback
                    .fetched
                    .set(recorder.for_readback(|| blocking.fetch(recorder, snapshot, readback.size)));
            }
            (Some(snapshot), None, None) => match self.map(Some((snapshot, 0..readback.size))) {
                Ok(mapping) => _ = readback.mapping.set(mapping),
                Err(error) => _ = readback.fetched.set(Err(error)),
            },
            (.., Some(mapping)) if NATIVE => {
                let wait =
                    wgpu::PollType::Wait { submission_index: mapping.batch_index.clone(), timeout: None };
                let poll = if self.is_blocking.get() { wait } else { wgpu::PollType::Poll };
                device.poll(poll);
            }
            _ => {}
        }
    }

    fn has_arrived(&self, readback: &Readback) -> bool {
        let errors = &self.recorder.device.errors;
        let is_mapped =
            |mapping: &Mapping| errors.settle() >= mapping.call_count && mapping.mapped.get().is_some();
        errors.check().is_err()
            || readback.fetched.get().is_some()
            || readback.mapping.get().is_some_and(is_mapped)
    }

    fn deliver(&self, readback: Readback, take: &dyn Fn(&Data) -> Result<()>) -> Result<()> {
        let Readback { size, snapshot, mapping, fetched, .. } = readback;
        let Recorder { device, pool, .. } = &*self.recorder;
        device.errors.check()?;
        if let Some(snapshot) = snapshot {
            snapshot.check()?;
            pool.recycle(snapshot);
        }
        if let Some(fetched) = fetched.into_inner() {
            return take(&fetched?);
        }
        let Mapping { staging, nonce, mapped, .. } = mapping.into_inner().expect("it has arrived");
        staging.check()?;
        let end = u64::from(size);
        let view = (mapped.get() == Some(&true)).then(|| staging.buffer.get_mapped_range(..end + 4));
        let Some(Ok(view)) = view else {
            // Native wgpu tells of a loss only when it is polled.
            device.poll(wgpu::PollType::wait_indefinitely());
            device.errors.check()?;
            fail!(OutOfResources, "could not read a buffer: the device is lost or out of memory");
        };
        let data = arrays::mapped(&view);
        let mut last_word = [0; 4];
        data.part(end..end + 4).copy_to(&mut last_word);
        if last_word != nonce.to_le_bytes() {
            return Err(device.errors.lose("it no longer runs commands"));
        }
        let taken = take(&data);
        drop(view);
        staging.buffer.unmap();
        pool.recycle(staging);
        taken
    }
}
