//! Writes, copies and fills of any rectangle. WebGPU moves only whole words, in one run, and never within one
//! buffer, so the rest goes through a shader.

use super::batch::{Binding, Recorder};
use super::memory::{Memory, Purpose};
use super::pipeline::{Pipeline, Slot};
use crate::backend::host::{Data, HostBytes, HostRegion};
use crate::backend::rect::Rect;
use crate::report::error::Result;
use std::ops::Range;
use std::rc::Rc;
use webcl_passes::MAX_GROUPS;
use webcl_wgsl::BindingType;
use wgpu::BufferUsages;

/// The host packs rows that have gaps between them in pieces of this size.
const GATHER_BYTES: u64 = 2 << 20;
/// This is the size of `Transfer` in `copy.wgsl`.
const TRANSFER_BYTES: u32 = 48;

/// Gives the whole words that hold a rectangle's span.
pub fn enclosing_words(rect: Rect) -> Range<u32> {
    let span = rect.span();
    span.start as u32 & !3..span.end.next_multiple_of(4) as u32
}

fn is_whole_words(rect: Rect) -> bool {
    !rect.has_gaps() && (rect.start | rect.bytes()).is_multiple_of(4)
}

impl Recorder {
    /// Ends what earlier failures did to memory that is about to be overwritten in full.
    pub fn discard(&self, memory: &Memory) -> Result<()> {
        self.submit_if_used(memory)?;
        memory.error_state.take();
        Ok(())
    }

    /// Does so before a copy or fill that covers the memory, if it is known to be wrong. Otherwise the batch
    /// need not go out early.
    fn discard_if_failed(&self, memory: &Memory, to: Rect) -> Result<()> {
        if to.bytes() == u64::from(memory.size) && memory.check().is_err() {
            self.discard(memory)
        } else {
            Ok(())
        }
    }

    pub fn write(&self, data: Data, from: Rect, target: &Rc<Memory>, to: Rect) -> Result<()> {
        if to.bytes() == u64::from(target.size) {
            self.discard(target)?;
        }
        target.check()?;
        if !from.has_gaps() {
            return self.write_packed(data.part(from.span()), target, to);
        }
        for [from, to] in from.pieces(to, GATHER_BYTES) {
            let packed = HostBytes::zeros(from.bytes())?;
            HostRegion { memory: packed.clone(), rect: Rect::packed(from.size) }.store(&data, from)?;
            self.write_packed(Data::Bytes(&packed.0.borrow()), target, to)?;
        }
        Ok(())
    }

    fn write_packed(&self, data: Data, target: &Rc<Memory>, to: Rect) -> Result<()> {
        let size = data.size();
        if to.has_gaps() {
            let packed = self.pool.take(size.next_multiple_of(4) as u32, Purpose::Storage)?;
            self.upload_padded(data, &packed, 0)?;
            self.copy(&packed, Rect::packed(to.size), target, to)?;
            self.pool.recycle(packed);
            return Ok(());
        }
        let head = size.min(to.start.wrapping_neg() % 4);
        // The rest of the last word of an allocation is padding, which may be overwritten.
        let tail = if to.span().end == u64::from(target.size) { size } else { size - (size - head) % 4 };
        self.upload_padded(data.part(head..tail), target, (to.start + head) as u32)?;
        for edge in [0..head, tail..size].into_iter().filter(|edge| !edge.is_empty()) {
            let mut word = [0; 4];
            data.part(edge.clone()).copy_to(&mut word);
            self.repeat_pattern(&word, target, Rect::linear(to.start + edge.start, edge.end - edge.start))?;
        }
        Ok(())
    }

    /// Writes at a whole word, and fills the last word up with zeros.
    fn upload_padded(&self, data: Data, target: &Rc<Memory>, offset: u32) -> Result<()> {
        let whole = data.size() & !3;
        if whole > 0 {
            self.upload_words(target, offset, data.part(0..whole))?;
        }
        if whole < data.size() {
            let mut word = [0; 4];
            data.part(whole..data.size()).copy_to(&mut word);
            self.upload_words(target, offset + whole as u32, Data::Bytes(&word))?;
        }
        Ok(())
    }

    fn upload_words(&self, target: &Rc<Memory>, offset: u32, data: Data) -> Result<()> {
        if target.allows(BufferUsages::COPY_DST) {
            return self.upload(target, offset, data);
        }
        let size = data.size() as u32;
        let between = self.pool.take(size, Purpose::Storage)?;
        self.upload(&between, 0, data)?;
        self.copy_words(&between, 0..size, target, offset)?;
        self.pool.recycle(between);
        Ok(())
    }

    /// Copies whole words between two buffers. The shader does so where a shared buffer allows no copies.
    pub fn copy_words(&self, from: &Rc<Memory>, range: Range<u32>, to: &Rc<Memory>, at: u32) -> Result<()> {
        if from.allows(BufferUsages::COPY_SRC) && to.allows(BufferUsages::COPY_DST) {
            return self.copy_directly(from, range, to, at);
        }
        let size = range.len() as u32;
        if to.allows(BufferUsages::STORAGE) {
            let to_rect = Rect::linear(at.into(), size.into());
            return self.run_copy_shader(from, [range.start.into(), 0, 0], u32::MAX, to, to_rect);
        }
        let between = self.pool.take(size, Purpose::Storage)?;
        self.copy_words(from, range, &between, 0)?;
        self.copy_directly(&between, 0..size, to, at)?;
        self.pool.recycle(between);
        Ok(())
    }

    pub fn fill(&self, pattern: &[u8], target: &Rc<Memory>, to: Rect) -> Result<()> {
        if to.bytes() == 0 {
            return Ok(());
        }
        self.discard_if_failed(target, to)?;
        if is_whole_words(to)
            && pattern.iter().all(|&byte| byte == 0)
            && target.allows(BufferUsages::COPY_DST)
        {
            return self.clear(target, enclosing_words(to));
        }
        let [to, _] = to.flatten_with(to);
        self.repeat_pattern(&pattern.repeat(4usize.div_ceil(pattern.len())), target, to)
    }

    /// The pattern is a power of two of whole words.
    fn repeat_pattern(&self, pattern: &[u8], target: &Rc<Memory>, to: Rect) -> Result<()> {
        let source = self.pool.take(pattern.len() as u32, Purpose::Storage)?;
        self.store_words(&source, 0, pattern)?;
        self.run_copy_shader(&source, [0; 3], pattern.len() as u32 - 1, target, to)?;
        self.pool.recycle(source);
        Ok(())
    }

    pub fn copy(&self, source: &Rc<Memory>, from: Rect, target: &Rc<Memory>, to: Rect) -> Result<()> {
        if to.bytes() == 0 {
            return Ok(());
        }
        let [from, to] = from.flatten_with(to);
        if Rc::ptr_eq(source, target) {
            let between = self.pool.take(from.bytes() as u32, Purpose::Storage)?;
            self.copy(source, from, &between, Rect::packed(from.size))?;
            self.copy(&between, Rect::packed(from.size), target, to)?;
            self.pool.recycle(between);
            return Ok(());
        }
        self.discard_if_failed(target, to)?;
        if is_whole_words(from) && is_whole_words(to) {
            return self.copy_words(source, enclosing_words(from), target, to.start as u32);
        }
        self.run_copy_shader(source, [from.start, from.row_pitch, from.slice_pitch], u32::MAX, target, to)
    }

    /// `from` has the source's start and pitches. Offsets within a source row are masked by `source_mask`.
    fn run_copy_shader(
        &self,
        source: &Rc<Memory>,
        from: [u64; 3],
        source_mask: u32,
        target: &Rc<Memory>,
        to: Rect,
    ) -> Result<()> {
        let [width, rows, slices] = to.size;
        // A row that starts at the last byte of a word touches the most words.
        let row_words = (width + 3).div_ceil(4);
        let groups = (row_words * rows * slices).div_ceil(64) as u32;
        let group_rows = groups.div_ceil(MAX_GROUPS);
        let fields = [from, [to.start, to.row_pitch, to.slice_pitch], to.size];
        let extras = [source_mask, row_words as u32, 0];
        let bindings = [Binding::whole(source, false), Binding::whole(target, true)];
        self.dispatch(
            self.copy_pipeline()?,
            &bindings,
            [groups.div_ceil(group_rows), group_rows, 1],
            &|inputs| {
                let words = fields
                    .iter()
                    .zip(extras)
                    .flat_map(|(&[x, y, z], extra)| [x as u32, y as u32, z as u32, extra]);
                inputs
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(words)
                    .for_each(|(bytes, word)| *bytes = word.to_le_bytes());
            },
        )
    }

    fn copy_pipeline(&self) -> Result<&Pipeline> {
        if let Some(pipeline) = self.copy_pipeline.get() {
            return Ok(pipeline);
        }
        let slots = vec![
            Slot { binding: 0, ty: BindingType::Uniform, inputs: Some(TRANSFER_BYTES) },
            Slot::storage(1, BindingType::ReadOnlyStorage),
            Slot::storage(2, BindingType::Storage),
        ];
        let pipeline = Pipeline::new(&self.device, include_str!("copy.wgsl"), "copy", slots, true)?;
        Ok(self.copy_pipeline.get_or_init(|| pipeline))
    }
}
