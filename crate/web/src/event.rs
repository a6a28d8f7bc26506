//! Events by number. A handle for each would cost a launch more than all the rest of its conversion.

use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use webcl_runtime::{Event, Status};

#[wasm_bindgen]
extern "C" {
    /// This is told once, when its event is complete, which may be before the call that enqueues it returns.
    #[wasm_bindgen(typescript_type = "{ complete(outcome: Outcome | undefined, hasFailed: boolean): void }")]
    pub type Listener;
    #[wasm_bindgen(method)]
    fn complete(this: &Listener, outcome: Option<Outcome>, has_failed: bool);
}

#[derive(Default)]
pub struct Events {
    last_id: Cell<u32>,
    /// An event is here until it is complete, and then for as long as it has an [`Outcome`].
    by_id: RefCell<FxHashMap<u32, Event>>,
}

/// Keeps the number of a complete event valid, if the event has a failure, findings or times to tell.
#[wasm_bindgen]
pub struct Outcome {
    events: Rc<Events>,
    id: u32,
}

impl Drop for Outcome {
    fn drop(&mut self) {
        self.events.by_id.borrow_mut().remove(&self.id);
    }
}

impl Events {
    /// Gives the event its number.
    pub fn add(self: &Rc<Self>, event: Event, listener: Listener) -> u32 {
        self.last_id.update(|id| id.wrapping_add(1));
        let id = self.last_id.get();
        self.by_id.borrow_mut().insert(id, event.clone());
        let outcome = Outcome { events: self.clone(), id };
        event.on_status(Status::Complete, move |event| {
            let has_news = event.has_failed() || event.is_profiled() || !event.findings().is_empty();
            listener.complete(has_news.then_some(outcome), event.has_failed());
        });
        id
    }

    /// Gives nothing for an event that has completed with nothing to tell.
    pub fn get(&self, id: u32) -> Option<Event> {
        self.by_id.borrow().get(&id).cloned()
    }

    pub fn list(&self, ids: &[u32]) -> Vec<Event> {
        ids.iter().filter_map(|&id| self.get(id)).collect()
    }
}
