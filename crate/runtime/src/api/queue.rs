//! A command queue, and the commands that move no data. `transfer` and `map` have the others.
//!
//! A call that returns an error has changed nothing that the host can see, unless the device itself failed.

use super::context::Context;
use super::device::Device;
use super::kernel::Kernel;
use crate::launch::range::Range;
use crate::report::error::{Result, fail};
use crate::report::failure::Failures;
use crate::report::sequence::next_sequence;
use crate::schedule::command::{Action, Command};
use crate::schedule::event::{CommandType, Event};
use crate::schedule::order::QueueOrder;
use crate::schedule::warm_up::WarmUp;
use std::cell::RefCell;
use std::rc::Rc;

/// Clones are handles to one queue.
#[derive(Clone)]
pub struct Queue {
    pub(super) id: u64,
    context: Context,
    device: Device,
    pub(super) properties: u64,
    order: Rc<RefCell<QueueOrder>>,
    /// The next `finish` reports these failures of its commands, unless something else has by then.
    failures: Rc<RefCell<Failures>>,
}

impl Queue {
    /// These are OpenCL's bits for the properties of a queue.
    pub const OUT_OF_ORDER: u64 = 1;
    pub const PROFILING: u64 = 2;

    pub fn new(context: &Context, device: &Device, properties: u64) -> Result<Queue> {
        context.position(device)?;
        if properties > Queue::OUT_OF_ORDER | Queue::PROFILING {
            fail!(InvalidValue, "{properties} is not a set of queue properties");
        }
        Ok(Queue {
            id: next_sequence(),
            context: context.clone(),
            device: device.clone(),
            properties,
            order: Rc::new(QueueOrder::new(properties & Queue::OUT_OF_ORDER == 0).into()),
            failures: Rc::default(),
        })
    }

    /// Gives an in-order queue in a new context of this one device.
    pub fn on(device: &Device) -> Queue {
        let context = Context::new(std::slice::from_ref(device));
        context.and_then(|context| Queue::new(&context, device, 0)).expect("the device is the context's")
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Enqueues a launch with an empty wait list.
    pub fn launch(&self, kernel: &Kernel, range: &Range) -> Result<Event> {
        self.enqueue_launch(kernel, range, &[])
    }

    /// The first launch with each local size, set of `__local` sizes, image formats and aliasing among the buffers
    /// compiles the kernel.
    pub fn enqueue_launch(&self, kernel: &Kernel, range: &Range, wait_list: &[Event]) -> Result<Event> {
        let kernel = kernel.bound_for(&self.context, &self.device)?;
        let grid = range.check(&kernel)?;
        let action = Action::Launch { kernel, grid, budget: self.device.state.budget.get() };
        self.enqueue(CommandType::NdRangeKernel, action, wait_list)
    }

    /// Compiles what such a launch needs, and runs nothing. With a [`CompilerThread`](crate::CompilerThread) that
    /// happens in the background, holds up no command, and also serves later launches of other sizes.
    pub fn warm_up(&self, kernel: &Kernel, range: &Range) -> Result<Event> {
        let kernel = kernel.bound_for(&self.context, &self.device)?;
        let grid = range.check(&kernel)?;
        let event = Event::new(self.context.id, CommandType::Marker, None, self.queued_at());
        let warm_up = WarmUp::new(event.clone(), self.device.state.launcher.clone(), kernel, grid);
        self.context.platform().with_scheduler(|scheduler| scheduler.add_warm_up(warm_up))?;
        Ok(event)
    }

    /// Gives the time, if the queue profiles its commands.
    fn queued_at(&self) -> Option<u64> {
        (self.properties & Queue::PROFILING != 0).then(|| self.context.platform().now())
    }

    /// A marker completes after its wait list or, with none, after all the commands so far.
    pub fn enqueue_marker(&self, wait_list: Option<&[Event]>) -> Result<Event> {
        self.enqueue_mark(CommandType::Marker, wait_list)
    }

    /// A barrier is a marker that all later commands come after.
    pub fn enqueue_barrier(&self, wait_list: Option<&[Event]>) -> Result<Event> {
        self.enqueue_mark(CommandType::Barrier, wait_list)
    }

    fn enqueue_mark(&self, command_type: CommandType, wait_list: Option<&[Event]>) -> Result<Event> {
        let follows_all = wait_list.is_none();
        self.submit(
            self.command(command_type, Action::None, wait_list.unwrap_or(&[]), follows_all)?,
            follows_all,
        )
    }

    /// Starts the commands that the device has been given. A poll, a read and a long run of commands also do this.
    pub fn flush(&self) -> Result<()> {
        self.device.state.launcher.flush()
    }

    /// Blocks until the commands so far have ended, and then fails as [`Queue::report_failures`] does.
    pub fn finish(&self) -> Result<()> {
        let finished = self.context.platform().wait(&self.enqueue_marker(None)?);
        self.report_failures().and(finished).and(self.flush())
    }

    /// Reports the failures of this queue's commands that nothing has reported yet, by failing with the oldest.
    pub fn report_failures(&self) -> Result<()> {
        let mut failures = self.failures.take();
        failures.keep_unknown_at(next_sequence());
        failures.report()
    }

    pub(super) fn enqueue(
        &self,
        command_type: CommandType,
        action: Action,
        wait_list: &[Event],
    ) -> Result<Event> {
        self.submit(self.command(command_type, action, wait_list, false)?, false)
    }

    /// Checks the wait list, and makes a command that nothing knows of yet.
    pub(super) fn command(
        &self,
        command_type: CommandType,
        action: Action,
        wait_list: &[Event],
        follows_all: bool,
    ) -> Result<Command> {
        for event in wait_list {
            self.context.check_owns(event.context, "event")?;
            if let Err(error) = event.check() {
                fail!(FailedWaitList, "an event in the list failed: {}", error.message);
            }
        }
        let event =
            Event::new(self.context.id, command_type, Some(self.device.state.index), self.queued_at());
        let dependencies = self.order.borrow().dependencies(wait_list, follows_all);
        Ok(Command::new(event, action, dependencies, Some(self.failures.clone())))
    }

    pub(super) fn submit(&self, command: Command, follows_all: bool) -> Result<Event> {
        let event = command.event.clone();
        self.context.platform().with_scheduler(|scheduler| {
            scheduler.enqueue(command)?;
            self.order.borrow_mut().push(&event, follows_all, event.command_type() == CommandType::Barrier);
            Ok(event)
        })
    }
}
