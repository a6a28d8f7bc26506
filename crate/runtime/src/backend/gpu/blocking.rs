//! Reads that block in a browser, through a reader that the host supplies.
//!
//! The results of earlier calls' error scopes cannot be had while the page is blocked. So each batch signs a *ledger*
//! on the device, which comes back with the data: one that has not signed has failed.

use super::batch::{LEDGER_BYTES, Recorder, ledger_line};
use super::memory::Memory;
use crate::backend::host::Data;
use crate::report::error::{Result, fail};
use crate::report::sequence::next_sequence;
use std::cell::Cell;
use std::rc::Rc;

/// Gives the first so many bytes of a buffer, as all that has been submitted leaves them.
pub type BlockingReader = Rc<dyn Fn(&wgpu::Device, &wgpu::Buffer, u32) -> Result<Data<'static>>>;

/// Gives the reader that calls `read(device, buffer, size)`, which returns a `Uint8Array`.
#[cfg(target_arch = "wasm32")]
pub fn blocking_reader(read: js_sys::Function) -> BlockingReader {
    use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
    Rc::new(move |device, buffer, size| {
        let device = device.as_webgpu().unwrap_throw();
        match read.call3(&JsValue::NULL, device, buffer.as_webgpu().unwrap_throw(), &size.into()) {
            Ok(bytes) => Ok(Data::Array(bytes.unchecked_into())),
            Err(thrown) => {
                let cause = String::from(thrown.unchecked_into::<js_sys::Object>().to_string());
                fail!(OutOfResources, "could not block for a read: {cause}")
            }
        }
    })
}

pub struct BlockingReads {
    pub read: BlockingReader,
    pub ledger: Rc<Memory>,
    /// The device is known to be done with so many calls.
    pub calls_done: Cell<u64>,
}

impl BlockingReads {
    /// Gives the first `size` bytes of `snapshot`, which has room after them for the ledger and one word.
    pub fn fetch(&self, recorder: &Recorder, snapshot: &Rc<Memory>, size: u32) -> Result<Data<'static>> {
        let nonce = next_sequence() as u32;
        let end = size + LEDGER_BYTES;
        recorder.submit()?;
        recorder.copy_words(&self.ledger, 0..LEDGER_BYTES, snapshot, size)?;
        recorder.store_words(snapshot, end, &nonce.to_le_bytes())?;
        let last_batch = recorder.batch_number();
        recorder.submit()?;
        let data = (self.read)(&recorder.device.raw, &snapshot.buffer, end + 4)?;
        let mut tail = [0; LEDGER_BYTES as usize + 4];
        data.part(size.into()..u64::from(end) + 4).copy_to(&mut tail);
        let word = |at: u32| u32::from_le_bytes(tail.as_chunks().0[at as usize / 4]);
        if word(LEDGER_BYTES) != nonce {
            fail!(OutOfResources, "could not read a buffer: the device is lost or out of memory");
        }
        let errors = &recorder.device.errors;
        errors.presume(|batch| {
            batch == last_batch || word(ledger_line(batch)).wrapping_sub(batch as u32) as i32 >= 0
        });
        self.calls_done.set(errors.call_count());
        Ok(data)
    }
}
