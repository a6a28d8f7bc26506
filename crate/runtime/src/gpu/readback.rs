//! Brings bytes back to the host: reads, the end of the queue, and what kernels print.
//!
//! A readback ends with a word that is new each time. A device that is lost can map a buffer without
//! having run the copy into it, and the word shows that.

use super::faults::Call;
use super::memory::{Memory, Purpose};
use super::transfer::enclosing_words;
use super::{Gpu, NATIVE};
use crate::error::fail;
use crate::{Program, Result, printf};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::task::{Poll, Wake};

/// Launches of one program add to one `printf` buffer until a read, a `finish` or this many launches.
const LAUNCHES_PER_PRINT_BUFFER: u32 = 64;
/// Natively, a launch waits rather than leave more `printf` buffers than this on their way back.
const MAX_RETURNING: usize = 4;

pub struct Readback {
    staging: Rc<Memory>,
    /// The bytes that were asked for. The proof is in the next word.
    wanted: Range<u32>,
    proof: u32,
    /// Whether mapping worked, once that is known.
    mapped: Arc<OnceLock<bool>>,
    fault_mark: u64,
    submission: Option<wgpu::SubmissionIndex>,
}

#[derive(Default)]
pub struct Printing {
    /// The buffer that launches are adding to, and how many have.
    open: Option<(Program, Rc<Memory>, u32)>,
    returning: VecDeque<(Program, Readback)>,
    pub text: Vec<u8>,
}

impl Gpu {
    /// With no source, this only marks a place in the queue.
    pub(super) fn start_readback(&self, source: Option<(&Rc<Memory>, Range<u32>)>) -> Result<Readback> {
        let bytes = source.as_ref().map_or(0..0, |(_, bytes)| bytes.clone());
        let words = enclosing_words(&bytes);
        let (size, proof) = (words.len() as u32, self.new_id() as u32);
        let staging = self.temporary(size + 4, Purpose::Readback)?;
        if let Some((memory, _)) = source.filter(|_| size > 0) {
            self.copy_words(memory, words.clone(), &staging, 0)?;
        }
        self.store_word(&staging, size, proof)?;
        self.submit()?;

        let mapped = Arc::new(OnceLock::new());
        let (outcome, waiters) = (mapped.clone(), self.faults.waiters.clone());
        self.faults.watch(Call::affecting("read a buffer", &staging.health()), || {
            staging.buffer.map_async(wgpu::MapMode::Read, ..u64::from(size + 4), move |result| {
                outcome.get_or_init(|| result.is_ok());
                waiters.wake();
            })
        });
        let wanted = bytes.start - words.start..bytes.end - words.start;
        let submission = self.batch.borrow().last_submission.clone();
        Ok(Readback { staging, wanted, proof, mapped, fault_mark: self.faults.mark(), submission })
    }

    /// Also waits for what was printed before the readback.
    pub(super) async fn complete(&self, readback: Readback) -> Result<Vec<u8>> {
        poll_fn(|context| {
            self.faults.waiters.add(context.waker());
            self.block_on(&readback);
            let earliest_unprinted = self.receive_printing();
            let printed = earliest_unprinted.is_none_or(|mark| mark > readback.fault_mark);
            if printed && self.has_arrived(&readback) { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        self.take_bytes(readback)
    }

    /// A browser cannot block, and calls back by itself.
    fn block_on(&self, readback: &Readback) {
        if !NATIVE || self.has_arrived(readback) {
            return;
        }
        let wait = wgpu::PollType::Wait { submission_index: readback.submission.clone(), timeout: None };
        // wgpu panics if the driver reports a lost device during the wait.
        match catch_unwind(AssertUnwindSafe(|| self.device.poll(wait))) {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => drop(self.faults.lose(&error.to_string())),
            Err(_) => drop(self.faults.lose("the driver failed while running a kernel")),
        }
    }

    fn has_arrived(&self, readback: &Readback) -> bool {
        self.faults.check().is_err()
            || (self.faults.settle() >= readback.fault_mark && readback.mapped.get().is_some())
    }

    fn take_bytes(&self, readback: Readback) -> Result<Vec<u8>> {
        let Readback { staging, wanted, proof, mapped, .. } = readback;
        self.faults.check().and(staging.check())?;
        let (wanted, end) = (wanted.start as usize..wanted.end as usize, wanted.end.next_multiple_of(4));
        let view =
            (mapped.get() == Some(&true)).then(|| staging.buffer.get_mapped_range(..u64::from(end + 4)));
        let Some(Ok(view)) = view else {
            fail!(OutOfResources, "could not read a buffer: the device is lost or out of memory");
        };
        if !view.ends_with(&proof.to_le_bytes()) {
            return Err(self.faults.lose("it no longer runs commands"));
        }
        let mut bytes = Vec::new();
        if bytes.try_reserve_exact(wanted.len()).is_err() {
            fail!(OutOfHostMemory, "there is no room for the {} bytes that were read", wanted.len());
        }
        bytes.extend_from_slice(&view[wanted]);
        drop(view);
        staging.buffer.unmap();
        self.recycle(staging);
        Ok(bytes)
    }

    /// Where the next launch of one of `program`'s kernels prints.
    pub(super) fn print_buffer(&self, program: &Program) -> Result<Rc<Memory>> {
        if let Some((owner, memory, launches)) = &mut self.printing.borrow_mut().open
            && owner.id() == program.id()
            && *launches < LAUNCHES_PER_PRINT_BUFFER
            && memory.check().is_ok()
        {
            *launches += 1;
            return Ok(memory.clone());
        }
        self.collect_printing()?;
        if let Some((_, readback)) = self.printing.borrow().returning.iter().nth_back(MAX_RETURNING) {
            self.block_on(readback);
        }
        self.receive_printing();
        let memory = self.temporary(printf::BUFFER_BYTES, Purpose::Storage)?;
        self.clear(&memory)?;
        self.printing.borrow_mut().open = Some((program.clone(), memory.clone(), 1));
        Ok(memory)
    }

    /// Sends the open `printf` buffer on its way to the host.
    pub(super) fn collect_printing(&self) -> Result<()> {
        let open = self.printing.borrow_mut().open.take();
        if let Some((program, memory, _)) = open.filter(|(_, memory, _)| memory.check().is_ok()) {
            let readback = self.start_readback(Some((&memory, 0..memory.size)))?;
            self.printing.borrow_mut().returning.push_back((program, readback));
            self.recycle(memory);
        }
        Ok(())
    }

    /// Formats the buffers that have arrived, and gives the mark of the first that has not.
    fn receive_printing(&self) -> Option<u64> {
        let Printing { returning, text, .. } = &mut *self.printing.borrow_mut();
        while let Some((program, readback)) = returning.pop_front_if(|(_, next)| self.has_arrived(next)) {
            match self.take_bytes(readback) {
                Ok(records) => printf::render(&program.module().formats, &records, text),
                Err(error) => text.extend(format!("[printf output was lost: {error}]\n").bytes()),
            }
        }
        returning.front().map(|(_, readback)| readback.fault_mark)
    }
}
