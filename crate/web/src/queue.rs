//! A command queue: checks each command, and works out what it comes after.
//!
//! Each call gives the command's number. `waits` are those of its wait list. For a transfer's places and
//! `size`, see [`Rect::new`].

use crate::Result;
use crate::command::{Command, Link, Listener, Sizes, Transfer, Work};
use crate::device::Device;
use crate::kernel::Kernel;
use crate::lane::Lane;
use crate::memory::Memory;
use crate::rect::Rect;
use crate::schedule::{Obstacle, Schedule, Shared, lanes_needed};
use js_sys::Uint8Array;
use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use webcl_runtime::{Code, Error};

type Waits = Option<Vec<u32>>;

#[wasm_bindgen]
pub struct Queue {
    schedule: Rc<Shared>,
    lane: Rc<Lane>,
    in_order: bool,
    profiles: bool,
    /// What every later command comes after.
    barrier: RefCell<Option<Rc<Command>>>,
    /// The commands since, which may not be done.
    loose: RefCell<Vec<Rc<Command>>>,
}

/// The two sides of a read or a write, checked.
#[wasm_bindgen]
pub struct Sides(Transfer);

#[wasm_bindgen]
impl Sides {
    #[wasm_bindgen(constructor)]
    pub fn new(
        memory: &Memory,
        place: &[f64],
        host: Uint8Array,
        host_place: &[f64],
        size: &[f64],
    ) -> Result<Sides> {
        let rect = Rect::new(place, size, "buffer", memory.size)?;
        let host_rect = Rect::new(host_place, size, "array", host.length().into())?;
        Ok(Sides(Transfer { memory: memory.clone(), rect, host, host_rect, is_final: false }))
    }
}

#[wasm_bindgen]
impl Queue {
    #[wasm_bindgen(constructor)]
    pub fn new(schedule: &Schedule, device: &Device, in_order: bool, profiles: bool) -> Queue {
        let (barrier, loose) = Default::default();
        Queue { schedule: schedule.0.clone(), lane: device.lane.clone(), in_order, profiles, barrier, loose }
    }

    /// `sizes` has the global size, the local size and the offset, three numbers each. NaN stands for no list.
    pub fn launch(
        &self,
        kernel: &Kernel,
        dimensions: usize,
        sizes: &[f64],
        runs: bool,
        waits: Waits,
        to: Listener,
    ) -> Result<u32> {
        let list = |at: usize| sizes.as_chunks::<3>().0.get(at).filter(|list| !list[0].is_nan());
        let sizes = Sizes {
            dimensions,
            lists: [0, 1, 2].map(|at| list(at).map(|list| list.map(|size| size as u64))),
        };
        let kernel = Cow::Borrowed(kernel);
        self.enqueue(
            if runs { Work::Launch(kernel, sizes) } else { Work::WarmUp(kernel, sizes) },
            self.after(waits),
            to,
        )
    }

    pub fn write(&self, Sides(transfer): Sides, blocks: bool, waits: Waits, to: Listener) -> Result<u32> {
        let (mut after, reads) = (self.after(waits), self.schedule.reads_into(&transfer.host_span()));
        if blocks && !reads.is_empty() {
            let ids: Vec<_> = reads.iter().map(|read| read.id).collect();
            if Schedule(self.schedule.clone()).block(&ids) != Obstacle::None {
                let message = "a write cannot block here until an earlier read has filled its array: \
                               await that read, or pass false for `blocking`";
                return Err(Error::new(Code::InvalidOperation, message).into());
            }
        }
        after.extend(reads.into_iter().map(|read| (read, Link::Data)));
        self.enqueue(Work::Write(Transfer { is_final: blocks, ..transfer }), after, to)
    }

    /// If it `blocks`, it is refused unless the schedule could then block for it.
    pub fn read(&self, Sides(transfer): Sides, blocks: bool, waits: Waits, to: Listener) -> Result<u32> {
        let after = self.after(waits);
        if !blocks {
            return self.enqueue(Work::Read(transfer), after, to);
        }
        let lanes =
            transfer.memory.store.source_for(&self.lane).into_iter().chain([self.lane.clone()]).collect();
        if let Err(obstacle) = lanes_needed(after.iter().map(|(earlier, _)| earlier.clone()).collect(), lanes)
        {
            let message = match obstacle {
                Obstacle::UserEvent => {
                    "a read cannot block behind a user event: set that event's status first"
                }
                _ => {
                    "a read cannot block on WebGPU here: pass false for `blocking`, and await the read's event"
                }
            };
            return Err(Error::new(Code::InvalidOperation, message).into());
        }
        self.lane.device.set_blocking(true);
        let id = self.enqueue(Work::Read(transfer), after, to);
        self.lane.device.set_blocking(false);
        id
    }

    /// `places` has that of the source, that of the target, and the size.
    pub fn copy(
        &self,
        source: &Memory,
        target: &Memory,
        places: &[f64],
        waits: Waits,
        to: Listener,
    ) -> Result<u32> {
        let (from, into) = (
            Rect::new(&places[..5], &places[10..], "source", source.size)?,
            Rect::new(&places[5..10], &places[10..], "destination", target.size)?,
        );
        if Rc::ptr_eq(&source.store, &target.store)
            && from.shifted(source.origin).overlaps(into.shifted(target.origin))
        {
            return Err(Error::new(Code::MemCopyOverlap, "a copy cannot overlap its own source").into());
        }
        self.enqueue(Work::Copy([(source.clone(), from), (target.clone(), into)]), self.after(waits), to)
    }

    /// Comes after its wait list or, with none, after all the commands so far. Later commands come after a
    /// `barrier`.
    pub fn mark(&self, barrier: bool, waits: Waits, to: Listener) -> Result<u32> {
        let follows_all = waits.is_none();
        let mut after = self.after(waits);
        if follows_all {
            after.extend(self.loose.borrow().iter().map(|earlier| (earlier.clone(), Link::Order)));
        }
        let id = self.enqueue(Work::Nothing, after, to)?;
        if barrier && !self.in_order {
            self.barrier.replace(self.loose.borrow_mut().pop());
        }
        Ok(id)
    }

    pub fn flush(&self) -> Result<()> {
        Ok(self.lane.device.flush()?)
    }

    fn after(&self, waits: Waits) -> Vec<(Rc<Command>, Link)> {
        let barrier = self.barrier.borrow().clone().filter(|barrier| !barrier.is_done());
        let listed =
            waits.iter().flat_map(|ids| self.schedule.find(ids)).map(|earlier| (earlier, Link::Success));
        listed.chain(barrier.map(|barrier| (barrier, Link::Order))).collect()
    }

    fn enqueue(&self, work: Work, after: Vec<(Rc<Command>, Link)>, to: Listener) -> Result<u32> {
        let command = self.schedule.command(Some(self.lane.clone()), to, after, self.profiles);
        self.schedule.accept(&command, work)?;
        let (id, mut loose) = (command.id, self.loose.borrow_mut());
        if self.in_order {
            self.barrier.replace(Some(command));
        } else {
            if loose.len() == loose.capacity() {
                loose.retain(|earlier| !earlier.is_done());
            }
            loose.push(command);
        }
        Ok(id)
    }
}
