//! Decides when each command goes to its device: as soon as what it waits for allows, and its memory is there.
//!
//! Nothing here waits. The caller gives the schedule *turns*, until it has nothing left to do.

use crate::command::{Command, Link, Listener, Work, now};
use crate::device::Device;
use crate::lane::Lane;
use crate::{Result, hooks};
use js_sys::Uint8Array;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use wasm_bindgen::prelude::*;
use webcl_runtime::{self as runtime, Code, DeviceKind, Error};

struct Alarm;

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        _ = hooks()[1].call0(&JsValue::NULL);
    }
}

#[wasm_bindgen]
pub enum Next {
    /// Only a new command or a user event can change anything.
    Rest,
    /// A device will ask for the next turn.
    Wait,
    /// Once the page has had its own.
    Again,
}

/// Why a call cannot block until some commands are done.
#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    None,
    UserEvent,
    Device,
}

#[derive(Default)]
pub struct Shared {
    lanes: RefCell<Vec<Rc<Lane>>>,
    last_id: Cell<u32>,
    /// Those that are not done.
    open: RefCell<FxHashMap<u32, Rc<Command>>>,
    waiting: RefCell<Vec<Rc<Command>>>,
    /// With the parts of arrays that they are to fill.
    reads: RefCell<Vec<(Rc<Command>, Uint8Array)>>,
}

/// Commands are known by numbers. One that is done is no longer found.
#[wasm_bindgen]
#[derive(Default)]
pub struct Schedule(pub(crate) Rc<Shared>);

#[wasm_bindgen]
impl Schedule {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Schedule {
        Schedule::default()
    }

    pub fn add(&self, device: &Device) {
        self.0.lanes.borrow_mut().push(device.lane.clone());
    }

    pub fn turn(&self) -> Next {
        let (waker, lanes) = (Waker::from(Arc::new(Alarm)), self.0.lanes.borrow().clone());
        let context = &mut Context::from_waker(&waker);
        let has_stepped = lanes.iter().fold(false, |any, lane| lane.step(context) | any);
        let has_advanced = self.0.advance(&lanes, context);
        if lanes.iter().all(|lane| lane.is_idle()) {
            Next::Rest
        } else if (has_stepped || has_advanced) && lanes.iter().any(|lane| !lane.device.is_clear()) {
            Next::Again
        } else {
            Next::Wait
        }
    }

    /// Finishes these commands, unless there is an obstacle.
    pub fn block(&self, ids: &[u32]) -> Obstacle {
        let commands = self.0.find(ids);
        let lanes = match lanes_needed(commands.clone(), Vec::new()) {
            Ok(lanes) => lanes,
            Err(obstacle) => return obstacle,
        };
        let context = &mut Context::from_waker(Waker::noop());
        lanes.iter().for_each(|lane| lane.device.set_blocking(true));
        while commands.iter().any(|command| !command.is_done())
            && (self.0.advance(&lanes, context) || lanes.iter().any(|lane| lane.step(context)))
        {}
        lanes.iter().for_each(|lane| lane.device.set_blocking(false));
        if commands.iter().all(|command| command.is_done()) { Obstacle::None } else { Obstacle::Device }
    }

    #[wasm_bindgen(js_name = userEvent)]
    pub fn user_event(&self, listener: Listener) -> u32 {
        let command = self.0.command(None, listener, Vec::new(), false);
        command.is_gated.set(true);
        self.0.open.borrow_mut().insert(command.id, command.clone());
        command.id
    }

    /// Ends a user event.
    pub fn conclude(&self, id: u32, succeeded: bool) {
        let failure = || {
            Err(Error::new(
                Code::InvalidOperation,
                "a user event was cancelled, released or given a negative status",
            ))
        };
        for command in self.0.find(&[id]) {
            self.0.finish(&command, if succeeded { Ok(()) } else { failure() });
        }
        self.0.advance(&[], &mut Context::from_waker(Waker::noop()));
    }

    /// Tells whether the command had yet to start. Its listener then need not wait for its turn.
    pub fn cancel(&self, id: u32) -> bool {
        let Some(command) = self.0.find(&[id]).pop() else { return false };
        command.launch.get().into_iter().for_each(|launch| launch.cancel());
        // It keeps its place, so that later commands keep their order.
        let was_waiting = command.work.borrow_mut().as_mut().map(|work| *work = Work::Cancelled).is_some();
        self.0.reads.borrow_mut().retain(|(read, _)| !was_waiting || read.id != id);
        was_waiting
    }

    /// The share of a command that its device has been given, or -1 while it waits.
    pub fn progress(&self, id: u32) -> f64 {
        self.0.find(&[id]).first().map_or(1.0, |command| match command.launch.get() {
            Some(launch) => launch.progress(),
            None if command.is_issued.get() => 1.0,
            None => -1.0,
        })
    }

    /// Whether these commands, or any that they come after, have yet to fill an array.
    #[wasm_bindgen(js_name = isReading)]
    pub fn is_reading(&self, ids: &[u32]) -> bool {
        let (mut commands, mut seen) = (self.0.find(ids), FxHashSet::default());
        while let Some(command) = commands.pop() {
            if !command.is_done() && seen.insert(command.id) {
                commands.extend(command.after.borrow().iter().map(|(earlier, _)| earlier.clone()));
            }
        }
        self.0.reads.borrow().iter().any(|(read, _)| seen.contains(&read.id))
    }
}

/// The devices that must work for these commands to end, added to `lanes`.
pub fn lanes_needed(
    mut commands: Vec<Rc<Command>>,
    mut lanes: Vec<Rc<Lane>>,
) -> Result<Vec<Rc<Lane>>, Obstacle> {
    let mut seen = FxHashSet::default();
    while let Some(command) = commands.pop() {
        if command.is_done() || !seen.insert(command.id) {
            continue;
        }
        let lane = command.lane.as_ref().ok_or(Obstacle::UserEvent)?;
        lanes.push(lane.clone());
        if let Some(work) = &*command.work.borrow() {
            work.uses(|memory, _| lanes.extend(memory.store.source_for(lane)));
            commands.extend(command.after.borrow().iter().map(|(earlier, _)| earlier.clone()));
        }
    }
    let mut seen = FxHashSet::default();
    lanes.retain(|lane| seen.insert(Rc::as_ptr(lane)));
    if lanes.iter().all(|lane| lane.device.can_block()) { Ok(lanes) } else { Err(Obstacle::Device) }
}

impl Shared {
    pub fn find(&self, ids: &[u32]) -> Vec<Rc<Command>> {
        ids.iter().filter_map(|id| self.open.borrow().get(id).cloned()).collect()
    }

    pub fn command(
        &self,
        lane: Option<Rc<Lane>>,
        listener: Listener,
        after: Vec<(Rc<Command>, Link)>,
        is_timed: bool,
    ) -> Rc<Command> {
        self.last_id.update(|id| id.wrapping_add(1));
        let is_gated = after.iter().any(|(earlier, _)| earlier.is_gated.get() && !earlier.is_done());
        Rc::new(Command {
            id: self.last_id.get(),
            lane,
            listener,
            after: after.into(),
            work: None.into(),
            is_gated: is_gated.into(),
            is_issued: false.into(),
            launch: Default::default(),
            refusal: Default::default(),
            outcome: Default::default(),
            times: is_timed.then(|| [now(); 2].into()),
        })
    }

    /// The reads that have yet to fill any of these bytes.
    pub fn reads_into(&self, bytes: &Uint8Array) -> Vec<Rc<Command>> {
        let span = |array: &Uint8Array| (array.byte_offset(), array.byte_offset() + array.length());
        let overlaps = |target: &Uint8Array| {
            let ((start, end), (from, to)) = (span(bytes), span(target));
            start < to && from < end && target.buffer() == bytes.buffer()
        };
        let reads = self.reads.borrow();
        reads
            .iter()
            .filter(|(read, target)| !read.is_done() && overlaps(target))
            .map(|(read, _)| read.clone())
            .collect()
    }

    /// After an error, the command is as if it had never been given.
    pub fn accept(&self, command: &Rc<Command>, mut work: Work) -> runtime::Result<()> {
        let lane = command.lane.as_ref().expect("it is no user event");
        let target = if let Work::Read(transfer) = &work { Some(transfer.host_span()) } else { None };
        if !self.try_issue(command, lane, &work)? {
            work.prepare_to_wait(command, lane)?;
            command.work.replace(Some(work.into_owned()));
            self.waiting.borrow_mut().push(command.clone());
        }
        if command.is_done() {
            return Ok(());
        }
        self.open.borrow_mut().insert(command.id, command.clone());
        self.reads.borrow_mut().extend(target.map(|target| (command.clone(), target)));
        if lane.device.info().kind == DeviceKind::Cpu
            && self.collect(lane, &mut Context::from_waker(Waker::noop()))
        {
            self.reads.borrow_mut().retain(|(read, _)| !read.is_done());
        }
        Ok(())
    }

    /// Tells whether the command has stopped waiting.
    fn try_issue(&self, command: &Rc<Command>, lane: &Rc<Lane>, work: &Work) -> runtime::Result<bool> {
        if matches!(work, Work::Nothing)
            && command.after.borrow().iter().all(|(earlier, _)| earlier.is_done())
        {
            self.finish(command, Ok(()));
            return Ok(true);
        }
        if !command.is_due(lane) || !lane.device.is_clear() {
            return Ok(false);
        }
        command.check_wait_list()?;
        let mut is_here = Ok(true);
        work.uses(|memory, _| {
            let (store, source) = (&memory.store, memory.store.source_for(lane));
            let started =
                match source.as_ref().filter(|source| !store.is_moving.get() && source.device.is_clear()) {
                    Some(source) => store.failure.take().map_or_else(|| source.send(store, lane), Err),
                    None => Ok(()),
                };
            is_here =
                started.and(is_here.clone()).map(|all| all && source.is_none() && !store.is_moving.get());
        });
        if is_here? {
            command.issue(lane, work)?;
            // Each command that is timed has a stage of its own.
            if command.times.is_some() && lane.device.is_clear() && !matches!(work, Work::Read(_)) {
                lane.close(lane.device.settle(), None);
            }
        }
        Ok(command.is_issued.get())
    }

    fn finish(&self, command: &Command, outcome: runtime::Result<()>) {
        command.finish(outcome, 0.0);
        self.open.borrow_mut().remove(&command.id);
    }

    fn collect(&self, lane: &Lane, context: &mut Context) -> bool {
        lane.collect(context, &mut |command| _ = self.open.borrow_mut().remove(&command.id))
    }

    /// Does all that can be done without waiting, and tells whether that was anything.
    fn advance(&self, lanes: &[Rc<Lane>], context: &mut Context) -> bool {
        let mut any = false;
        loop {
            let mut waiting = self.waiting.take();
            let before = waiting.len();
            waiting.retain(|command| {
                let (lane, work) = (command.lane.as_ref().expect("it is no user event"), command.work.take());
                match self.try_issue(command, lane, work.as_ref().expect("it waits")) {
                    Ok(false) => return command.work.replace(work).is_none(),
                    Ok(true) => {}
                    // It still ends in its turn, since later commands come after it alone.
                    Err(error) => {
                        command.refusal.get_or_init(|| error);
                        command.is_issued.set(true);
                        lane.add(command.clone());
                    }
                }
                false
            });
            let has_issued = waiting.len() < before;
            self.waiting.replace(waiting);
            if !lanes.iter().fold(has_issued, |any, lane| self.collect(lane, context) | any) {
                self.reads.borrow_mut().retain(|(read, _)| !read.is_done());
                return any;
            }
            any = true;
        }
    }
}
