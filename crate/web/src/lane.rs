//! A device, and the commands that it has been given.
//!
//! Learning that a command is done costs a round trip to the GPU, so commands share one. They gather until the
//! schedule's next turn or a read closes their *stage*. Stages end in order.

use crate::command::{Command, Transfer, now};
use crate::invalid_value;
use crate::memory::Store;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll};
use webcl_runtime::{Device, Pending, Result, Sink};

/// With this many stages on their way, commands gather for longer.
const MAX_STAGES: usize = 4;

/// What the bytes of a read are for.
pub enum Landing {
    Read(Rc<Command>, Transfer),
    /// The memory goes to this other device.
    Move(Rc<Store>, Rc<Lane>),
}

type Outcomes = (Result<()>, Option<(Result<Vec<u8>>, Landing)>);

struct Stage {
    commands: Vec<Rc<Command>>,
    outcomes: Pin<Box<dyn Future<Output = Outcomes>>>,
}

pub struct Lane {
    pub device: Device,
    gathered: RefCell<Vec<Rc<Command>>>,
    stages: RefCell<VecDeque<Stage>>,
    /// When the last command that was timed ended.
    free_since: Cell<f64>,
}

impl Lane {
    pub fn new(device: Device) -> Rc<Lane> {
        Rc::new(Lane {
            device,
            gathered: RefCell::default(),
            stages: RefCell::default(),
            free_since: 0.0.into(),
        })
    }

    pub fn add(&self, command: Rc<Command>) {
        self.gathered.borrow_mut().push(command);
    }

    pub fn is_idle(&self) -> bool {
        self.gathered.borrow().is_empty() && self.stages.borrow().is_empty() && self.device.is_clear()
    }

    /// A read that blocks also shows that all before it is done, so that is awaited first.
    pub fn close(&self, settling: Pending<()>, read: Option<(Pending<Vec<u8>>, Landing)>) {
        let outcomes = Box::pin(async move {
            let read = match read {
                Some((reading, landing)) => Some((reading.await, landing)),
                None => None,
            };
            (settling.await, read)
        });
        self.stages.borrow_mut().push_back(Stage { commands: self.gathered.take(), outcomes });
    }

    /// Starts to move memory from this device to another.
    pub fn send(self: &Rc<Self>, store: &Rc<Store>, to: &Rc<Lane>) -> Result<()> {
        let buffer = store.on(to).and(store.on(self))?;
        let reading = self.device.start_read(&buffer, 0, buffer.size(), Sink::Result)?;
        self.close(self.device.settle(), Some((reading, Landing::Move(store.clone(), to.clone()))));
        store.is_moving.set(true);
        Ok(())
    }

    /// Takes a long launch one round further, and tells whether there was one that was not waiting.
    pub fn step(&self, context: &mut Context) -> bool {
        !self.device.is_clear() && pin!(self.device.step()).poll(context).is_ready()
    }

    /// Finishes the commands whose outcomes have come, and tells whether there were any.
    pub fn collect(&self, context: &mut Context, done: &mut dyn FnMut(&Command)) -> bool {
        let mut any = false;
        loop {
            if self.device.is_clear()
                && !self.gathered.borrow().is_empty()
                && self.stages.borrow().len() < MAX_STAGES
            {
                self.close(self.device.settle(), None);
            }
            let mut stages = self.stages.borrow_mut();
            let Some(Poll::Ready((settled, read))) =
                stages.front_mut().map(|stage| stage.outcomes.as_mut().poll(context))
            else {
                return any;
            };
            let commands = stages.pop_front().expect("it was just polled").commands;
            drop(stages);
            let mut finish = |command: &Command, outcome| {
                command.finish(outcome, self.free_since.get());
                command.times.iter().for_each(|_| self.free_since.set(now()));
                done(command);
            };
            commands.iter().for_each(|command| finish(command, settled.clone()));
            match read {
                Some((bytes, Landing::Read(command, transfer))) => {
                    finish(&command, bytes.and_then(|bytes| scatter(&bytes, &transfer)))
                }
                Some((bytes, Landing::Move(store, to))) => {
                    let moved = bytes.and_then(|bytes| to.device.write(&store.on(&to)?, 0, &bytes));
                    store.failure.set(moved.map(|()| store.mark(&to, false)).err());
                    store.is_moving.set(false);
                }
                None => {}
            }
            any = true;
        }
    }
}

/// `bytes` are those from the first of a rectangle to its last, or none if they have gone straight to the array.
fn scatter(bytes: &[u8], Transfer { rect, host, host_rect, .. }: &Transfer) -> Result<()> {
    if bytes.is_empty() {
        return Ok(());
    }
    if u64::from(host.length()) < host_rect.span().end {
        return Err(invalid_value("the array was detached or shrunk before the read arrived"));
    }
    let start = rect.span().start;
    for (from, to) in rect.runs(*host_rect) {
        let run = &bytes[(from.start - start) as usize..(from.end - start) as usize];
        host.subarray(to.start as u32, to.end as u32).copy_from(run);
    }
    Ok(())
}
