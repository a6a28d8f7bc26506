//! Writes and copies at any byte. WebGPU moves only whole words, and never within one buffer.

use super::Gpu;
use super::batch::Binding;
use super::memory::{Memory, Purpose};
use super::pipeline::{Pipeline, Protection, Slot};
use crate::{Data, Result};
use std::ops::Range;
use std::rc::Rc;
use webcl_passes::MAX_GROUPS;
use webcl_wgsl::BindingType;

/// The whole words that hold these bytes.
pub fn enclosing_words(bytes: &Range<u32>) -> Range<u32> {
    bytes.start & !3..bytes.end.next_multiple_of(4)
}

impl Gpu {
    /// Before a write of `size` bytes. One that covers the memory ends what earlier failures did to it.
    pub(super) fn forgive(&self, to: &Memory, size: usize) -> Result<()> {
        if size == to.size as usize {
            self.settle_uses(to)?;
            to.health.take();
        }
        to.check()
    }

    pub(super) fn write_bytes(&self, to: &Rc<Memory>, offset: u32, data: Data) -> Result<()> {
        let size = data.size();
        self.forgive(to, size)?;
        let start = size.min((offset.wrapping_neg() % 4) as usize);
        let end = size - (size - start) % 4;
        if start < end {
            self.upload(to, offset + start as u32, data.part(start..end))?;
        }
        for edge in [end..size, 0..start].into_iter().filter(|edge| !edge.is_empty()) {
            self.write_in_word(to, offset + edge.start as u32, &data.part(edge).to_vec()?)?;
        }
        Ok(())
    }

    fn write_in_word(&self, to: &Rc<Memory>, offset: u32, bytes: &[u8]) -> Result<()> {
        let (mut word, size) = ([0; 4], bytes.len() as u32);
        word[..bytes.len()].copy_from_slice(bytes);
        if offset.is_multiple_of(4) && offset + size == to.size {
            // The rest of the word is padding.
            return self.upload(to, offset, Data::Bytes(&word));
        }
        let holder = self.temporary(4, Purpose::Storage)?;
        self.store_word(&holder, 0, u32::from_le_bytes(word))?;
        self.copy_bytes(&holder, 0, to, offset, size)?;
        self.recycle(holder);
        Ok(())
    }

    pub(super) fn copy_bytes(
        &self,
        from: &Rc<Memory>,
        start: u32,
        to: &Rc<Memory>,
        at: u32,
        size: u32,
    ) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        if Rc::ptr_eq(from, to) {
            let words = enclosing_words(&(start..start + size));
            let between = self.temporary(words.len() as u32, Purpose::Storage)?;
            self.copy_words(from, words, &between, 0)?;
            self.copy_bytes(&between, start % 4, to, at, size)?;
            self.recycle(between);
            return Ok(());
        }
        if (start | at | size).is_multiple_of(4) {
            return self.copy_words(from, start..start + size, to, at);
        }
        let groups = (enclosing_words(&(at..at + size)).len() as u32 / 4).div_ceil(64);
        let rows = groups.div_ceil(MAX_GROUPS);
        let bindings = [Binding::whole(from, false), Binding::whole(to, true)];
        self.dispatch(self.byte_copy()?, &bindings, [groups.div_ceil(rows), rows, 1], |span| {
            span[..12].copy_from_slice([start, at, size].map(u32::to_le_bytes).as_flattened());
        })
    }

    fn byte_copy(&self) -> Result<&Pipeline> {
        if let Some(pipeline) = self.byte_copy.get() {
            return Ok(pipeline);
        }
        let slots = vec![
            Slot::uniform_inputs(0, 16),
            Slot::storage(1, BindingType::ReadOnlyStorage),
            Slot::storage(2, BindingType::Storage),
        ];
        let pipeline = self.create_pipeline(include_str!("copy.wgsl"), "copy", slots, Protection::ALL)?;
        Ok(self.byte_copy.get_or_init(|| pipeline))
    }
}
