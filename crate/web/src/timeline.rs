//! Turns the runtime's in-order queue into events that JavaScript can await.
//!
//! Learning that a command is done costs a round trip to the GPU, so commands share one. They join the
//! open stage, which stays open, and costs nothing, until something waits or reads. Closing it asks the
//! device to finish. Closed stages form a chain: each settles after the one before it, so events complete,
//! reads land and `printf` output arrives in the order of the commands.

use crate::Exception;
use js_sys::{Function, Promise};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use webcl_runtime::{Device, Error, Pending, Result};

#[derive(Default)]
struct Stage {
    /// Set when the stage is closed. It never rejects.
    settled: OnceCell<Promise>,
    outcome: OnceCell<Result<()>>,
}

pub struct Timeline {
    pub device: Device,
    on_printf: Function,
    open: RefCell<Option<Rc<Stage>>>,
    /// Of the stage that was closed last.
    last_settled: RefCell<Promise>,
    /// The first failure since the last `finish`.
    failure: RefCell<Option<Error>>,
    /// How many reads have yet to land.
    reads: Cell<u32>,
}

impl Timeline {
    pub fn new(device: Device, on_printf: Function) -> Rc<Timeline> {
        let last_settled = Promise::resolve(&JsValue::UNDEFINED).into();
        Rc::new(Timeline {
            device,
            on_printf,
            open: None.into(),
            last_settled,
            failure: None.into(),
            reads: 0.into(),
        })
    }

    /// An event for the commands given so far.
    pub fn mark(self: &Rc<Self>) -> Event {
        Event { timeline: self.clone(), stage: self.open.borrow_mut().get_or_insert_default().clone() }
    }

    /// An event for a read, whose `landing` is first polled when all the commands before it are done.
    pub fn read(self: &Rc<Self>, landing: Pending<()>) -> Event {
        let timeline = self.clone();
        self.reads.update(|reads| reads + 1);
        self.then(Box::pin(async move {
            let outcome = landing.await;
            timeline.reads.update(|reads| reads - 1);
            timeline.note(outcome)
        }))
    }

    pub fn is_reading(&self) -> bool {
        self.reads.get() > 0
    }

    /// An event that fails if any command since the last such event did.
    pub fn finish(self: &Rc<Self>) -> Event {
        let timeline = self.clone();
        self.then(Box::pin(async move { timeline.failure.take().map_or(Ok(()), Err) }))
    }

    fn then(self: &Rc<Self>, work: Pending<()>) -> Event {
        self.close();
        let stage = Rc::new(Stage::default());
        self.append(stage.clone(), work);
        Event { timeline: self.clone(), stage }
    }

    fn close(self: &Rc<Self>) {
        let Some(stage) = self.open.take() else { return };
        let (timeline, finished) = (self.clone(), self.device.finish());
        self.append(stage, Box::pin(async move { timeline.note(finished.await) }));
    }

    fn append(&self, stage: Rc<Stage>, work: Pending<()>) {
        let (previous, ending) = (JsFuture::from(self.last_settled.borrow().clone()), stage.clone());
        let settled = future_to_promise(async move {
            _ = previous.await;
            _ = ending.outcome.set(work.await);
            Ok(JsValue::UNDEFINED)
        });
        _ = stage.settled.set(settled.clone());
        *self.last_settled.borrow_mut() = settled;
    }

    /// Passes on what was printed, and keeps a failure for `finish`.
    fn note(&self, outcome: Result<()>) -> Result<()> {
        let printed = self.device.take_output();
        if !printed.is_empty() {
            _ = self.on_printf.call1(&JsValue::NULL, &String::from_utf8_lossy(&printed).as_ref().into());
        }
        outcome.inspect_err(|error| _ = self.failure.borrow_mut().get_or_insert_with(|| error.clone()))
    }
}

#[wasm_bindgen]
pub struct Event {
    timeline: Rc<Timeline>,
    stage: Rc<Stage>,
}

#[wasm_bindgen]
impl Event {
    /// `SUCCESS` or an error's name, once that is known.
    pub fn outcome(&self) -> Option<String> {
        let outcome = self.stage.outcome.get()?;
        Some(outcome.as_ref().map_or_else(|error| error.code.name(), |()| "SUCCESS").into())
    }

    /// Sets the command going, and rejects if it fails.
    #[wasm_bindgen(unchecked_return_type = "Promise<void>")]
    pub fn wait(&self) -> Promise {
        self.start();
        let stage = self.stage.clone();
        future_to_promise(async move {
            if let Some(settled) = stage.settled.get() {
                JsFuture::from(settled.clone()).await?;
            }
            stage.outcome.get().cloned().transpose().map_err(Exception::from)?;
            Ok(JsValue::UNDEFINED)
        })
    }

    /// Makes sure that the outcome will come to be known.
    pub fn start(&self) {
        if self.stage.settled.get().is_none() {
            self.timeline.close();
        }
    }
}
