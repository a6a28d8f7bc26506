//! Gathers commands into submissions.
//!
//! Dispatches that follow one another share a compute pass. Their inputs lie side by side in one buffer,
//! which is uploaded once for the batch and reached by dynamic offsets, so a bind group depends only on
//! the pipeline and the buffers, and can be kept.

use super::faults::{Call, Health};
use super::memory::{Memory, Purpose, create_buffer};
use super::pipeline::Pipeline;
use super::{Gpu, arrays, blocking};
use crate::{Data, Result};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::RefMut;
use std::num::NonZeroU64;
use std::ops::Range;
use std::rc::Rc;

/// A batch goes out at a length between these, so that the device works while the host records. The first
/// after a wait is short, since the device is idle, and each full one doubles the next.
const LENGTHS: [u32; 2] = [16, 1024];
/// A batch also goes out when its writes add up to this, so that their staging memory is freed.
const MAX_UPLOAD_BYTES: usize = 32 << 20;
/// The most that one dispatch's inputs can be: WebGPU's default limit for a uniform binding.
pub const MAX_INPUT_BYTES: u32 = 64 << 10;
const INPUT_BUFFER_BYTES: u32 = 2 * MAX_INPUT_BYTES;
const MAX_BIND_GROUPS: usize = 1024;

/// What one binding is given.
pub struct Binding {
    pub memory: Rc<Memory>,
    pub range: Range<u32>,
    pub written: bool,
}

impl Binding {
    pub fn whole(memory: &Rc<Memory>, written: bool) -> Binding {
        Binding { memory: memory.clone(), range: 0..memory.buffer.size() as u32, written }
    }
}

/// The ids of a pipeline and of the memory in each binding, with its range.
type BindKey = (u64, SmallVec<[(u64, u32, u32); 8]>);

pub struct Batch {
    pub number: u64,
    commands: u32,
    length: u32,
    upload_bytes: usize,
    /// The open pass, what is bound in it, and where its inputs are. It must end before the encoder is used.
    pass: Option<(wgpu::ComputePass<'static>, BindKey, Option<u32>)>,
    encoder: Option<wgpu::CommandEncoder>,
    /// The groups of the last command, if that is a dispatch which needs no other to go with it.
    pub repeatable: Option<[u32; 3]>,
    used: Vec<Rc<Memory>>,
    /// Of pipelines and new bind groups.
    needs: Vec<Health>,
    inputs: Vec<u8>,
    input_buffer: wgpu::Buffer,
    bind_groups: FxHashMap<BindKey, (wgpu::BindGroup, Health)>,
    /// Whether it changes more than a readback's memory. A read reports its own failure.
    has_effects: bool,
    /// Fails with any batch that has effects, and is replaced by `finish`.
    pub since_finish: Health,
    pub last_submission: Option<wgpu::SubmissionIndex>,
}

impl Batch {
    pub fn new(device: &wgpu::Device) -> Batch {
        Batch {
            number: 1,
            commands: 0,
            length: LENGTHS[0],
            upload_bytes: 0,
            pass: None,
            encoder: None,
            repeatable: None,
            used: vec![],
            needs: vec![],
            has_effects: false,
            inputs: vec![],
            input_buffer: create_buffer(device, INPUT_BUFFER_BYTES, Purpose::Storage),
            bind_groups: FxHashMap::default(),
            since_finish: Health::default(),
            last_submission: None,
        }
    }

    pub fn note_wait(&mut self) {
        self.length = LENGTHS[0];
    }

    pub fn repeat(&mut self) -> bool {
        let (Some([x, y, z]), Some((pass, ..)), true) =
            (self.repeatable, &mut self.pass, self.commands < self.length)
        else {
            return false;
        };
        pass.dispatch_workgroups(x, y, z);
        self.commands += 1;
        true
    }

    fn encoder(&mut self, device: &wgpu::Device) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder.get_or_insert_with(|| device.create_command_encoder(&Default::default()))
    }

    fn add_use(&mut self, memory: &Rc<Memory>, written: bool) {
        if memory.used_in.replace(self.number) != self.number {
            self.used.push(memory.clone());
        }
        if written {
            memory.written_in.set(self.number);
        }
    }

    fn store_word(&mut self, device: &wgpu::Device, to: &Memory, at: u32, word: u32) {
        let (offset, bytes) = self.add_inputs(4, 4);
        bytes.copy_from_slice(&word.to_le_bytes());
        let from = self.input_buffer.clone();
        self.encoder(device).copy_buffer_to_buffer(&from, offset.into(), &to.buffer, at.into(), 4);
    }

    /// Gives the offset and the bytes, which are zero.
    fn add_inputs(&mut self, size: u32, alignment: u32) -> (u32, &mut [u8]) {
        let offset = self.inputs.len().next_multiple_of(alignment as usize);
        self.inputs.resize(offset + size.next_multiple_of(4) as usize, 0);
        (offset as u32, &mut self.inputs[offset..])
    }
}

impl Gpu {
    /// The batch, with room for one more command and its inputs.
    fn next_command(&self) -> Result<RefMut<'_, Batch>> {
        let batch = self.batch.borrow();
        let full = batch.commands >= batch.length
            || batch.upload_bytes >= MAX_UPLOAD_BYTES
            || batch.inputs.len() as u32 + self.limits.alignment > INPUT_BUFFER_BYTES - MAX_INPUT_BYTES;
        drop(batch);
        if full { self.submit() } else { self.faults.check() }?;
        let mut batch = self.batch.borrow_mut();
        batch.commands += 1;
        batch.repeatable = None;
        batch.has_effects |= !self.is_reading_back.get();
        Ok(batch)
    }

    /// Writes whole words.
    pub(super) fn upload(&self, to: &Memory, offset: u32, data: Data) -> Result<()> {
        self.settle_uses(to)?;
        let mut batch = self.next_command()?;
        batch.upload_bytes += data.size();
        let mut call = Call::affecting("write to a buffer", &to.health());
        call.needs.push(to.allocated.clone());
        call.affects.push(batch.since_finish.clone());
        self.faults.watch(call, || arrays::write(&self.queue, &to.buffer, offset, &data));
        to.check()
    }

    /// Submits the batch if it uses `memory`, since a write takes effect ahead of the batch.
    pub(super) fn settle_uses(&self, memory: &Memory) -> Result<()> {
        let used = memory.used_in.get() == self.batch.borrow().number;
        if used { self.submit() } else { Ok(()) }
    }

    /// Copies whole words between two buffers.
    pub(super) fn copy_words(
        &self,
        from: &Rc<Memory>,
        range: Range<u32>,
        to: &Rc<Memory>,
        at: u32,
    ) -> Result<()> {
        from.check().and(to.check())?;
        let mut batch = self.next_command()?;
        batch.add_use(from, false);
        batch.add_use(to, true);
        let (start, size) = (range.start.into(), range.len() as u64);
        batch.encoder(&self.device).copy_buffer_to_buffer(&from.buffer, start, &to.buffer, at.into(), size);
        Ok(())
    }

    /// Stores a word after all earlier commands, and only if the batch runs.
    pub(super) fn store_word(&self, to: &Rc<Memory>, at: u32, word: u32) -> Result<()> {
        let mut batch = self.next_command()?;
        batch.add_use(to, true);
        batch.store_word(&self.device, to, at, word);
        Ok(())
    }

    pub(super) fn clear(&self, memory: &Rc<Memory>) -> Result<()> {
        let mut batch = self.next_command()?;
        batch.add_use(memory, true);
        batch.encoder(&self.device).clear_buffer(&memory.buffer, 0, None);
        Ok(())
    }

    /// `bindings` follow the pipeline's slots, but for the inputs, whose bytes `fill` sets.
    pub(super) fn dispatch(
        &self,
        pipeline: &Pipeline,
        bindings: &[Binding],
        [x, y, z]: [u32; 3],
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<()> {
        pipeline.health.check()?;
        bindings.iter().try_for_each(|binding| binding.memory.check())?;
        let batch = &mut *self.next_command()?;
        let ranges = bindings.iter().map(|bound| (bound.memory.id, bound.range.start, bound.range.end));
        let key: BindKey = (pipeline.id, ranges.collect());
        let end = batch.inputs.len();
        let mut offset = pipeline.slots.iter().find_map(|slot| slot.inputs).map(|size| {
            let (offset, bytes) = batch.add_inputs(size, self.limits.alignment);
            fill(bytes);
            offset
        });
        let is_repeat = batch.pass.as_ref().is_some_and(|(_, bound, before)| {
            let [old, new] =
                [before.unwrap_or(0), offset.unwrap_or(0)].map(|at| &batch.inputs[at as usize..]);
            *bound == key && old.starts_with(new)
        });
        let bind_group =
            if is_repeat { None } else { Some(self.bind_group(batch, pipeline, bindings, &key)?) };
        for binding in bindings {
            batch.add_use(&binding.memory, binding.written);
        }
        let (mut pass, (current, _), before) = batch.pass.take().unwrap_or_else(|| {
            let pass = batch.encoder(&self.device).begin_compute_pass(&Default::default());
            (pass.forget_lifetime(), BindKey::default(), None)
        });
        if current != pipeline.id {
            pass.set_pipeline(&pipeline.pipeline);
            batch.needs.push(pipeline.health.clone());
        }
        if let Some(bind_group) = bind_group {
            pass.set_bind_group(0, &bind_group, offset.as_slice());
        } else {
            batch.inputs.truncate(end);
            offset = before;
        }
        pass.dispatch_workgroups(x, y, z);
        batch.pass = Some((pass, key, offset));
        Ok(())
    }

    fn bind_group(
        &self,
        batch: &mut Batch,
        pipeline: &Pipeline,
        bindings: &[Binding],
        key: &BindKey,
    ) -> Result<wgpu::BindGroup> {
        if let Some((bind_group, health)) = batch.bind_groups.get(key) {
            return health.check().map(|()| bind_group.clone());
        }
        let inputs =
            pipeline.slots.iter().filter_map(|slot| Some((slot, &batch.input_buffer, 0..slot.inputs?)));
        let others = pipeline.slots.iter().filter(|slot| slot.inputs.is_none()).zip(bindings);
        let entries: Vec<_> = inputs
            .chain(others.map(|(slot, bound)| (slot, &bound.memory.buffer, bound.range.clone())))
            .map(|(slot, buffer, range)| {
                let (offset, size) = (range.start.into(), NonZeroU64::new(range.len() as u64));
                let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
                wgpu::BindGroupEntry { binding: slot.binding, resource }
            })
            .collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries };
        let health = Health::default();
        let call = Call::affecting("bind a kernel's buffers", &health);
        let bind_group = self.faults.watch(call, || self.device.create_bind_group(&descriptor));
        health.check()?;
        batch.needs.push(health.clone());
        if batch.bind_groups.len() >= MAX_BIND_GROUPS {
            batch.bind_groups.clear();
        }
        batch.bind_groups.insert(key.clone(), (bind_group.clone(), health));
        Ok(bind_group)
    }

    pub(super) fn submit(&self) -> Result<()> {
        self.faults.check()?;
        let batch = &mut *self.batch.borrow_mut();
        if batch.commands == 0 {
            return Ok(());
        }
        if let Some(blocking) = self.blocking.get() {
            batch.store_word(
                &self.device,
                &blocking.ledger,
                blocking::line(batch.number),
                batch.number as u32,
            );
        }
        let health = Health::default();
        let mut call =
            Call { batch: Some(batch.number), ..Call::affecting("run the queued commands", &health) };
        call.affects.extend(std::mem::take(&mut batch.has_effects).then(|| batch.since_finish.clone()));
        for memory in &batch.used {
            call.needs.push(memory.health());
            call.affects.extend((memory.written_in.get() == batch.number).then(|| memory.health()));
        }
        call.needs.append(&mut batch.needs);
        batch.last_submission = self.faults.watch(call, || {
            if !batch.inputs.is_empty() {
                self.queue.write_buffer(&batch.input_buffer, 0, &batch.inputs);
            }
            batch.pass = None;
            self.queue.submit(batch.encoder.take().map(wgpu::CommandEncoder::finish))
        });
        batch.number += 1;
        if batch.commands >= batch.length {
            batch.length = LENGTHS[1].min(2 * batch.length);
        }
        (batch.commands, batch.upload_bytes) = (0, 0);
        batch.inputs.clear();
        batch.used.clear();
        self.faults.check().and(health.check())
    }
}
