//! A command on its way through three states: waiting, issued to its device, and done.

use crate::kernel::Kernel;
use crate::lane::{Landing, Lane};
use crate::memory::Memory;
use crate::rect::Rect;
use crate::{Exception, to_js};
use js_sys::Uint8Array;
use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use webcl_runtime::{Code, Error, Launch, Range, Result, Sink};

#[wasm_bindgen]
extern "C" {
    /// Told when its command is done. It must not call back into the module.
    #[wasm_bindgen(
        typescript_type = "{ settle(error?: unknown, stopped?: Stopped, findings?: unknown, times?: Float64Array): void }"
    )]
    pub type Listener;
    #[wasm_bindgen(method)]
    fn settle(
        this: &Listener,
        error: JsValue,
        stopped: Option<Stopped>,
        findings: JsValue,
        times: Option<Vec<f64>>,
    );

    #[wasm_bindgen(js_namespace = performance)]
    pub fn now() -> f64;
}

/// A launch that failed. Reads that depend on it fail too, until it is known.
#[wasm_bindgen]
pub struct Stopped(Launch);

#[wasm_bindgen]
impl Stopped {
    pub fn acknowledge(&self) {
        _ = self.0.check();
    }

    #[wasm_bindgen(js_name = isKnown)]
    pub fn is_known(&self) -> bool {
        self.0.is_reported()
    }
}

/// The global size, the local size and the offset.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub dimensions: usize,
    pub lists: [Option<[u64; 3]>; 3],
}

impl Sizes {
    pub fn range(&self) -> Range<'_> {
        let [global, local, offset] =
            self.lists.each_ref().map(|list| Some(&list.as_ref()?[..self.dimensions]));
        Range { global: global.unwrap_or_default(), local, offset }
    }
}

#[derive(Clone)]
pub struct Transfer {
    pub memory: Memory,
    pub rect: Rect,
    pub host: Uint8Array,
    pub host_rect: Rect,
    /// The caller may change the array as soon as the call returns.
    pub is_final: bool,
}

impl Transfer {
    /// From the first byte of the array's rectangle to its last.
    pub fn host_span(&self) -> Uint8Array {
        let span = self.host_rect.span();
        self.host.subarray(span.start as u32, span.end as u32)
    }
}

pub enum Work<'a> {
    Nothing,
    Cancelled,
    Write(Transfer),
    Read(Transfer),
    Copy([(Memory, Rect); 2]),
    Launch(Cow<'a, Kernel>, Sizes),
    WarmUp(Cow<'a, Kernel>, Sizes),
}

impl Work<'_> {
    /// Visits the memory that it uses, and tells whether it may change that.
    pub fn uses(&self, mut visit: impl FnMut(&Memory, bool)) {
        match self {
            Work::Nothing | Work::Cancelled | Work::WarmUp(..) => {}
            Work::Write(transfer) => visit(&transfer.memory, true),
            Work::Read(transfer) => visit(&transfer.memory, false),
            Work::Copy([(from, _), (to, _)]) => {
                visit(from, false);
                visit(to, true);
            }
            Work::Launch(kernel, _) => {
                kernel.memories.iter().flatten().for_each(|memory| visit(memory, true))
            }
        }
    }

    /// Finds the faults that issuing it would have shown. A write keeps a copy of its data, unless that may be
    /// yet to come.
    pub fn prepare_to_wait(&mut self, command: &Command, lane: &Rc<Lane>) -> Result<()> {
        let awaits_data = command.after.borrow().iter().any(|(_, link)| *link == Link::Data);
        match self {
            Work::Launch(kernel, sizes) | Work::WarmUp(kernel, sizes) => {
                return kernel.home().unwrap_or(lane).device.validate(&kernel.own, &sizes.range());
            }
            Work::Write(transfer) if transfer.is_final || !(awaits_data || command.is_gated.get()) => {
                transfer.host = transfer.host.slice(0, transfer.host_rect.span().end as u32);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn into_owned(self) -> Work<'static> {
        match self {
            Work::Nothing => Work::Nothing,
            Work::Cancelled => Work::Cancelled,
            Work::Write(transfer) => Work::Write(transfer),
            Work::Read(transfer) => Work::Read(transfer),
            Work::Copy(sides) => Work::Copy(sides),
            Work::Launch(kernel, sizes) => Work::Launch(Cow::Owned(kernel.into_owned()), sizes),
            Work::WarmUp(kernel, sizes) => Work::WarmUp(Cow::Owned(kernel.into_owned()), sizes),
        }
    }
}

/// How a command depends on an earlier one.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// It comes after it.
    Order,
    /// And fails if that does.
    Success,
    /// And takes its data from the array that it fills.
    Data,
}

pub struct Command {
    pub id: u32,
    /// Absent for a user event.
    pub lane: Option<Rc<Lane>>,
    pub listener: Listener,
    /// Emptied when it is done.
    pub after: RefCell<Vec<(Rc<Command>, Link)>>,
    /// Present while it waits.
    pub work: RefCell<Option<Work<'static>>>,
    /// It waits for a user event.
    pub is_gated: Cell<bool>,
    pub is_issued: Cell<bool>,
    pub launch: OnceCell<Launch>,
    /// Why it could not be issued when its turn came.
    pub refusal: OnceCell<Error>,
    pub outcome: OnceCell<Result<()>>,
    /// When it was queued and issued, if its queue profiles.
    pub times: Option<Cell<[f64; 2]>>,
}

impl Command {
    pub fn is_done(&self) -> bool {
        self.outcome.get().is_some()
    }

    fn failure(&self) -> Option<&Error> {
        self.refusal.get().or_else(|| self.outcome.get()?.as_ref().err())
    }

    /// Fails if a command in its wait list did.
    pub fn check_wait_list(&self) -> Result<()> {
        let after = self.after.borrow();
        let mut needed = after.iter().filter(|(_, link)| *link != Link::Order);
        match needed.find_map(|(earlier, _)| earlier.failure()) {
            Some(error) if error.code == Code::FailedWaitList => Err(error.clone()),
            Some(error) => {
                Err(Error::new(Code::FailedWaitList, format!("an event that it waited for failed: {error}")))
            }
            None => Ok(()),
        }
    }

    /// A device runs commands in order, so those that it already has need not be done.
    pub fn is_due(&self, lane: &Rc<Lane>) -> bool {
        self.after.borrow().iter().all(|(earlier, link)| {
            let is_ahead =
                earlier.is_issued.get() && earlier.lane.as_ref().is_some_and(|own| Rc::ptr_eq(own, lane));
            earlier.is_done() || (is_ahead && *link != Link::Data)
        })
    }

    /// Its memory must be current on the lane.
    pub fn issue(self: &Rc<Self>, lane: &Rc<Lane>, work: &Work) -> Result<()> {
        let (device, mut landing) = (&lane.device, None);
        self.times.iter().for_each(|times| times.update(|[queued, _]| [queued, now()]));
        match work {
            Work::Nothing => {}
            Work::Cancelled => return Err(Error::new(Code::Cancelled, "the command was cancelled")),
            Work::Write(Transfer { memory, rect, host, host_rect, is_final }) => {
                memory.write(lane, *rect, host, *host_rect, *is_final)?
            }
            Work::Read(transfer) => {
                let (buffer, span) = (transfer.memory.on(lane)?, transfer.rect.span());
                let (to, is_whole) =
                    (transfer.host_rect.span(), !transfer.rect.has_gaps() && !transfer.host_rect.has_gaps());
                let into = if is_whole && u64::from(transfer.host.length()) >= to.end && !to.is_empty() {
                    Sink::Array(transfer.host_span())
                } else {
                    Sink::Result
                };
                let settling = device.settle();
                let reading = device.start_read(&buffer, span.start, span.end - span.start, into);
                landing = Some((settling, reading, transfer.clone()));
            }
            Work::Copy([(source, from), (target, to)]) => {
                let (source, target) = (source.on(lane)?, target.on(lane)?);
                for (from, to) in from.runs(*to) {
                    device.copy(&source, from.start, &target, to.start, from.end - from.start)?;
                }
            }
            Work::Launch(kernel, sizes) => {
                _ = self.launch.set(kernel.on(lane, |own| device.launch(own, &sizes.range()))?)
            }
            Work::WarmUp(kernel, sizes) => kernel.on(lane, |own| device.warm_up(own, &sizes.range()))?,
        }
        work.uses(|memory, changes| memory.store.mark(lane, changes));
        match landing {
            Some((settling, Ok(reading), transfer)) => {
                lane.close(settling, Some((reading, Landing::Read(self.clone(), transfer))))
            }
            Some((settling, Err(error), _)) => {
                lane.close(settling, None);
                return Err(error);
            }
            None => lane.add(self.clone()),
        }
        self.is_issued.set(true);
        self.is_gated.set(false);
        Ok(())
    }

    /// `free_since` is when its device finished the command before.
    pub fn finish(&self, outcome: Result<()>, free_since: f64) {
        let stopped = self.launch.get().filter(|launch| launch.failure().is_some());
        let outcome = stopped
            .and_then(Launch::failure)
            .or(self.refusal.get())
            .cloned()
            .map_or(outcome, Err)
            .and(self.check_wait_list());
        let findings = self.launch.get().map(Launch::findings).filter(|findings| !findings.is_empty());
        let times = self.times.as_ref().map(Cell::get);
        self.listener.settle(
            outcome.clone().err().map_or(JsValue::UNDEFINED, |error| Exception::from(error).into()),
            stopped.cloned().map(Stopped),
            findings.map_or(JsValue::UNDEFINED, |findings| to_js(&findings)),
            times.map(|[queued, issued]| vec![queued, issued, issued.max(free_since), now()]),
        );
        self.outcome.get_or_init(|| outcome);
        self.after.take();
        self.work.take();
    }
}
