//! Gathers operations into batches, each of which goes to wgpu in one `submit`.
//!
//! Dispatches that follow one another share a compute pass. Their inputs lie side by side in one buffer,
//! which is uploaded once for the batch and reached by dynamic offsets, so a bind group depends only on
//! the pipeline and the buffers, and can be kept.

use super::arrays;
use super::device::{GpuDevice, NATIVE};
use super::errors::{ALL_ERRORS, Call, ErrorState};
use super::memory::{Memory, Pool, Purpose, create_buffer};
use super::pass::Pass;
use super::pipeline::Pipeline;
use super::stopwatch::Stopwatch;
use crate::backend::host::Data;
use crate::report::error::Result;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::num::NonZeroU64;
use std::ops::Range;
use std::rc::Rc;

/// A batch goes out at a length between these, so that the device works while the host records. The first
/// after a wait is short, since the device is idle. Each full one makes the next a little longer: the host must
/// record that while the device runs this one.
const LENGTHS: [u32; 2] = [16, 1024];
/// A batch also goes out when its writes add up to this, so that their staging memory is freed.
const MAX_UPLOAD_BYTES: usize = 32 << 20;
/// One dispatch's inputs can be this large, which is WebGPU's default limit for a uniform binding.
pub const MAX_INPUT_BYTES: u32 = 64 << 10;
const INPUT_BUFFER_BYTES: u32 = 2 * MAX_INPUT_BYTES;
const MAX_BIND_GROUPS: usize = 1024;
pub const LEDGER_BYTES: u32 = 1024;

/// Tells where in the ledger a batch signs with the low half of its number.
pub fn ledger_line(batch: u64) -> u32 {
    (batch as u32).wrapping_mul(4) % LEDGER_BYTES
}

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

pub struct Recorder {
    pub device: Rc<GpuDevice>,
    pub pool: Pool,
    pub copy_pipeline: OnceCell<Pipeline>,
    batch: RefCell<Batch>,
    /// If there is a ledger, each batch signs it as its last operation.
    ledger: Option<Rc<Memory>>,
    /// The operations being recorded only serve a readback, which reports its own failure.
    is_for_readback: Cell<bool>,
}

struct Batch {
    /// Numbers rise from 1, by one for each batch.
    number: u64,
    commands: u32,
    /// The batch goes out when it has this many commands.
    length: u32,
    upload_bytes: usize,
    /// This has the open pass, what is bound in it, and where its inputs are. It ends before the encoder is used.
    pass: Option<(Pass, BindKey, Option<u32>)>,
    encoder: Option<wgpu::CommandEncoder>,
    /// This has the groups of the last command, if that is a dispatch which needs no other to go with it.
    repeatable: Option<[u32; 3]>,
    /// The batch keeps the memory that it uses alive until it is submitted.
    used: Vec<Rc<Memory>>,
    /// These are the error states of its pipelines and new bind groups.
    needs: Vec<ErrorState>,
    inputs: Vec<u8>,
    input_buffer: wgpu::Buffer,
    bind_groups: FxHashMap<BindKey, (wgpu::BindGroup, ErrorState)>,
    /// The batch changes more than a readback's memory.
    has_effects: bool,
    /// This fails with any upload, and any batch that has effects, until a checkpoint takes it.
    since_checkpoint: ErrorState,
    /// While a launch is timed, each compute pass takes two of the stopwatch's timestamps.
    stopwatch: Option<Stopwatch>,
    /// wgpu knows the last batch that went out by this index.
    last_batch_index: Option<wgpu::SubmissionIndex>,
}

impl Batch {
    fn new(device: &wgpu::Device) -> Batch {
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
            since_checkpoint: ErrorState::default(),
            stopwatch: None,
            last_batch_index: None,
        }
    }

    fn repeat(&mut self) -> bool {
        let Some(workgroups) = self.repeatable.filter(|_| self.commands < self.length) else { return false };
        let Some((pass, ..)) = &mut self.pass else { return false };
        pass.dispatch(workgroups);
        self.commands += 1;
        true
    }

    fn encoder(&mut self, device: &wgpu::Device) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder.get_or_insert_with(|| device.create_command_encoder(&Default::default()))
    }

    fn begin_pass(&mut self, device: &wgpu::Device) -> Pass {
        let mut stopwatch = self.stopwatch.take();
        let timestamp_writes = stopwatch.as_mut().and_then(Stopwatch::next_pass);
        let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
        let pass = self.encoder(device).begin_compute_pass(&descriptor).forget_lifetime();
        self.stopwatch = stopwatch;
        Pass::new(pass)
    }

    fn add_use(&mut self, memory: &Rc<Memory>, written: bool) {
        if memory.used_in.replace(self.number) != self.number {
            self.used.push(memory.clone());
        }
        if written {
            memory.written_in.set(self.number);
        }
    }

    fn store_words(&mut self, device: &wgpu::Device, to: &Memory, at: u32, words: &[u8]) {
        let (offset, bytes) = self.add_inputs(words.len() as u32, 4);
        bytes.copy_from_slice(words);
        let from = self.input_buffer.clone();
        self.encoder(device).copy_buffer_to_buffer(
            &from,
            offset.into(),
            &to.buffer,
            at.into(),
            words.len() as u64,
        );
    }

    /// Gives the offset and the bytes, which are zero.
    fn add_inputs(&mut self, size: u32, alignment: u32) -> (u32, &mut [u8]) {
        let offset = self.inputs.len().next_multiple_of(alignment as usize);
        self.inputs.resize(offset + size.next_multiple_of(4) as usize, 0);
        (offset as u32, &mut self.inputs[offset..])
    }
}

impl Recorder {
    pub fn new(device: Rc<GpuDevice>, ledger: Option<Rc<Memory>>) -> Recorder {
        Recorder {
            pool: Pool::new(device.clone()),
            copy_pipeline: OnceCell::new(),
            batch: Batch::new(&device.raw).into(),
            ledger,
            is_for_readback: Cell::new(false),
            device,
        }
    }

    pub fn batch_number(&self) -> u64 {
        self.batch.borrow().number
    }

    pub fn last_batch_index(&self) -> Option<wgpu::SubmissionIndex> {
        self.batch.borrow().last_batch_index.clone()
    }

    /// Gives the error state of what has been submitted since the last call.
    pub fn checkpoint(&self) -> ErrorState {
        std::mem::take(&mut self.batch.borrow_mut().since_checkpoint)
    }

    /// Makes the next batch short, since the device will be idle.
    pub fn note_wait(&self) {
        self.batch.borrow_mut().length = LENGTHS[0];
    }

    /// Lets [`Recorder::repeat`] record the last dispatch again, until another operation comes.
    pub fn allow_repeat(&self, groups: [u32; 3]) {
        self.batch.borrow_mut().repeatable = Some(groups);
    }

    pub fn repeat(&self) -> bool {
        self.device.errors.check().is_ok() && self.batch.borrow_mut().repeat()
    }

    /// Ends the open pass, and lets a stopwatch or none time the next ones. Gives the last one.
    pub fn replace_stopwatch(&self, stopwatch: Option<Stopwatch>) -> Option<Stopwatch> {
        let mut batch = self.batch.borrow_mut();
        batch.pass = None;
        std::mem::replace(&mut batch.stopwatch, stopwatch)
    }

    /// Stores the first so many timestamps.
    pub fn resolve(&self, queries: &wgpu::QuerySet, count: u32, to: &Rc<Memory>) -> Result<()> {
        let mut batch = self.next_command()?;
        batch.add_use(to, true);
        batch.encoder(&self.device.raw).resolve_query_set(queries, 0..count, &to.buffer, 0);
        Ok(())
    }

    /// Lets the host submit work of its own on some memory, after the operations so far.
    pub fn lend(
        &self,
        memory: &Memory,
        writes: bool,
        work: &dyn Fn(&wgpu::Buffer) -> Result<()>,
    ) -> Result<()> {
        self.submit()?;
        let mut call = Call::affecting("run the host's commands", &self.batch.borrow().since_checkpoint);
        call.needs.push(memory.error_state());
        call.affects.extend(writes.then(|| memory.error_state()));
        self.device.errors.scope(call, || work(&memory.buffer))
    }

    pub fn for_readback<T>(&self, record: impl FnOnce() -> T) -> T {
        self.is_for_readback.set(true);
        let recorded = record();
        self.is_for_readback.set(false);
        recorded
    }

    /// Gives the batch, with room for one more command and its inputs.
    fn next_command(&self) -> Result<RefMut<'_, Batch>> {
        let batch = self.batch.borrow();
        let full = batch.commands >= batch.length
            || batch.upload_bytes >= MAX_UPLOAD_BYTES
            || batch.inputs.len() as u32 + self.device.limits.alignment
                > INPUT_BUFFER_BYTES - MAX_INPUT_BYTES;
        drop(batch);
        if full { self.submit() } else { self.device.errors.check() }?;
        let mut batch = self.batch.borrow_mut();
        batch.commands += 1;
        batch.repeatable = None;
        batch.has_effects |= !self.is_for_readback.get();
        Ok(batch)
    }

    /// Writes whole words.
    pub fn upload(&self, to: &Memory, offset: u32, data: Data) -> Result<()> {
        self.submit_if_used(to)?;
        let mut batch = self.next_command()?;
        batch.upload_bytes += data.size() as usize;
        let mut call = Call::affecting("write to a buffer", &to.error_state());
        call.needs.push(to.allocated.clone());
        call.affects.push(batch.since_checkpoint.clone());
        self.device.errors.scope(call, || arrays::write(&self.device.queue, &to.buffer, offset, &data));
        to.check()
    }

    /// Submits the batch if it uses `memory`, since a write takes effect ahead of the batch.
    pub fn submit_if_used(&self, memory: &Memory) -> Result<()> {
        let used = memory.used_in.get() == self.batch.borrow().number;
        if used { self.submit() } else { Ok(()) }
    }

    /// Copies whole words between two buffers that allow it.
    pub fn copy_directly(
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
        let size = range.len() as u64;
        batch.encoder(&self.device.raw).copy_buffer_to_buffer(
            &from.buffer,
            range.start.into(),
            &to.buffer,
            at.into(),
            size,
        );
        Ok(())
    }

    /// Stores a few words after all earlier operations, and only if the batch runs.
    pub fn store_words(&self, to: &Rc<Memory>, at: u32, words: &[u8]) -> Result<()> {
        let mut batch = self.next_command()?;
        batch.add_use(to, true);
        batch.store_words(&self.device.raw, to, at, words);
        Ok(())
    }

    /// Zeroes whole words.
    pub fn clear(&self, memory: &Rc<Memory>, range: Range<u32>) -> Result<()> {
        memory.check()?;
        let mut batch = self.next_command()?;
        batch.add_use(memory, true);
        batch.encoder(&self.device.raw).clear_buffer(
            &memory.buffer,
            range.start.into(),
            Some(range.len() as u64),
        );
        Ok(())
    }

    /// `bindings` follow the pipeline's slots, but for the inputs, whose bytes `fill` sets.
    pub fn dispatch(
        &self,
        pipeline: &Pipeline,
        bindings: &[Binding],
        workgroups: [u32; 3],
        fill: &dyn Fn(&mut [u8]),
    ) -> Result<()> {
        pipeline.error_state.check()?;
        bindings.iter().try_for_each(|binding| binding.memory.check())?;
        let batch = &mut *self.next_command()?;
        let ranges = bindings.iter().map(|bound| (bound.memory.id, bound.range.start, bound.range.end));
        let key: BindKey = (pipeline.id, ranges.collect());
        let end = batch.inputs.len();
        let mut offset = pipeline.slots.iter().find_map(|slot| slot.inputs).map(|size| {
            let (offset, bytes) = batch.add_inputs(size, self.device.limits.alignment);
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
        let (mut pass, (current, _), before) = batch
            .pass
            .take()
            .unwrap_or_else(|| (batch.begin_pass(&self.device.raw), BindKey::default(), None));
        if current != pipeline.id {
            pass.set_pipeline(pipeline.pipeline.clone());
            batch.needs.push(pipeline.error_state.clone());
        }
        if let Some(bind_group) = bind_group {
            pass.set_bind_group(bind_group, offset);
        } else {
            batch.inputs.truncate(end);
            offset = before;
        }
        pass.dispatch(workgroups);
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
        if let Some((bind_group, error_state)) = batch.bind_groups.get(key) {
            return error_state.check().map(|()| bind_group.clone());
        }
        let inputs =
            pipeline.slots.iter().filter_map(|slot| Some((slot, &batch.input_buffer, 0..slot.inputs?)));
        let others = pipeline.slots.iter().filter(|slot| slot.inputs.is_none()).zip(bindings);
        let entries: Vec<_> = inputs
            .chain(others.map(|(slot, bound)| (slot, &bound.memory.buffer, bound.range.clone())))
            .map(|(slot, buffer, range)| {
                let offset = range.start.into();
                let size = NonZeroU64::new(range.len() as u64);
                let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
                wgpu::BindGroupEntry { binding: slot.binding, resource }
            })
            .collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries };
        let error_state = ErrorState::default();
        let call = Call::affecting("bind a kernel's buffers", &error_state);
        let bind_group = self.device.errors.scope(call, || self.device.raw.create_bind_group(&descriptor));
        error_state.check()?;
        batch.needs.push(error_state.clone());
        if batch.bind_groups.len() >= MAX_BIND_GROUPS {
            batch.bind_groups.clear();
        }
        batch.bind_groups.insert(key.clone(), (bind_group.clone(), error_state));
        Ok(bind_group)
    }

    pub fn submit(&self) -> Result<()> {
        self.device.errors.check()?;
        let batch = &mut *self.batch.borrow_mut();
        if batch.commands == 0 {
            return Ok(());
        }
        if let Some(ledger) = &self.ledger {
            let signature = (batch.number as u32).to_le_bytes();
            batch.store_words(&self.device.raw, ledger, ledger_line(batch.number), &signature);
        }
        let error_state = ErrorState::default();
        let mut call =
            Call { batch: Some(batch.number), ..Call::affecting("run the queued commands", &error_state) };
        call.affects.extend(std::mem::take(&mut batch.has_effects).then(|| batch.since_checkpoint.clone()));
        for memory in &batch.used {
            call.needs.push(memory.error_state());
            call.affects.extend((memory.written_in.get() == batch.number).then(|| memory.error_state()));
        }
        call.needs.append(&mut batch.needs);
        // A batch of uploads alone has no commands that could be invalid, and browsers take long over each scope.
        let kinds = if batch.encoder.is_some() || NATIVE { ALL_ERRORS } else { &[] };
        batch.last_batch_index = self.device.errors.scope_for(kinds, call, || {
            if !batch.inputs.is_empty() {
                self.device.queue.write_buffer(&batch.input_buffer, 0, &batch.inputs);
            }
            batch.pass = None;
            self.device.queue.submit(batch.encoder.take().map(wgpu::CommandEncoder::finish))
        });
        batch.number += 1;
        if batch.commands >= batch.length {
            batch.length = LENGTHS[1].min(batch.length + batch.length / 4);
        }
        batch.commands = 0;
        batch.upload_bytes = 0;
        batch.inputs.clear();
        batch.used.clear();
        self.device.errors.check().and(error_state.check())
    }
}
