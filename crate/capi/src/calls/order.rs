//! What every `clEnqueue…` call shares, and the commands that only order others.

use super::event::Event;
use super::memory::Memory;
use super::queue::Queue;
use crate::boundary::error::{Error, Result, fail};
use crate::boundary::handle::{Handle, Ref};
use crate::boundary::pointer::{In, Out};
use crate::driver::call::{Call, status};
use opencl_sys::*;
use std::rc::Rc;

/// The last three arguments of a `clEnqueue…` call: its wait list, and where its event goes.
pub struct Events(pub u32, pub In<Handle<Event>>, pub Out<Handle<Event>>);

/// A command whose queue and wait list are valid.
pub struct Request {
    pub queue: Ref<Queue>,
    pub wait_list: Vec<webcl_runtime::Event>,
    command_type: cl_command_type,
    event: Option<Out<Handle<Event>>>,
}

impl Request {
    pub fn new(
        call: &Call,
        queue: Handle<Queue>,
        command_type: cl_command_type,
        events: Events,
    ) -> Result<Request> {
        let Events(count, wait_list, event) = events;
        let queue = call.get(queue)?;
        let wait_list = wait_list.list(count, "events").and_then(|handles| call.get_all(handles));
        let wait_list = wait_list.map_err(|error| Error { code: CL_INVALID_EVENT_WAIT_LIST, ..error })?;
        let wait_list = wait_list.iter().map(|event| event.own.clone()).collect();
        Ok(Request { queue, wait_list, command_type, event: Some(event).filter(|event| !event.is_null()) })
    }

    /// Looks up a memory object of the queue's context.
    pub fn memory(&self, call: &Call, memory: Handle<Memory>) -> Result<Ref<Memory>> {
        let memory = call.get(memory)?;
        if !Rc::ptr_eq(&memory.context, &self.queue.context) {
            fail!(CL_INVALID_CONTEXT, "the memory object belongs to another context");
        }
        Ok(memory)
    }

    /// Enqueues a command that does nothing, in the place of one that has nothing to do.
    pub fn nothing(&self) -> Result<webcl_runtime::Event> {
        Ok(self.queue.own.enqueue_marker(Some(&self.wait_list))?)
    }

    /// A marker or barrier with no wait list comes after all the commands so far.
    fn awaited(&self) -> Option<&[webcl_runtime::Event]> {
        Some(&self.wait_list[..]).filter(|events| !events.is_empty())
    }

    /// Gives the host the event of the command that has been enqueued, after waiting for it if `blocking`.
    /// `on_success` runs unless the call fails.
    pub fn conclude(
        self,
        call: &mut Call,
        own: webcl_runtime::Event,
        blocking: cl_bool,
        on_success: impl FnOnce() + 'static,
    ) -> Result<()> {
        let succeed = |call: &Call, own| {
            self.give_event(call, own);
            on_success();
            Ok(())
        };
        if blocking == CL_FALSE {
            call.note_command();
            return succeed(call, own);
        }
        call.after([own], |call, [own]| {
            own.check()?;
            succeed(call, own)
        })
    }

    fn give_event(self, call: &Call, own: webcl_runtime::Event) {
        if let Some(out) = self.event {
            let Request { queue, command_type, .. } = self;
            let event = Event { own, context: queue.context.clone(), queue: Some(queue), command_type };
            out.set(call.registry.add(event).retain());
        }
    }
}

/// Runs a `clEnqueue…` call, whose `body` enqueues the command.
pub fn enqueue(
    queue: Handle<Queue>,
    command_type: cl_command_type,
    blocking: cl_bool,
    events: Events,
    body: impl FnOnce(&Call, &Request) -> Result<webcl_runtime::Event>,
) -> cl_int {
    status(|call| {
        let request = Request::new(call, queue, command_type, events)?;
        let event = body(call, &request)?;
        request.conclude(call, event, blocking, || ())
    })
}

pub extern "system" fn enqueue_marker_with_wait_list(
    queue: Handle<Queue>,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_MARKER, CL_FALSE, Events(count, wait_list, event), |_, request| {
        Ok(request.queue.own.enqueue_marker(request.awaited())?)
    })
}

pub extern "system" fn enqueue_barrier_with_wait_list(
    queue: Handle<Queue>,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_BARRIER, CL_FALSE, Events(count, wait_list, event), |_, request| {
        Ok(request.queue.own.enqueue_barrier(request.awaited())?)
    })
}

pub extern "system" fn enqueue_marker(queue: Handle<Queue>, event: Out<Handle<Event>>) -> cl_int {
    enqueue(queue, CL_COMMAND_MARKER, CL_FALSE, Events(0, In::null(), event), |_, request| {
        if event.is_null() {
            fail!(CL_INVALID_VALUE, "a marker needs somewhere to put its event");
        }
        Ok(request.queue.own.enqueue_marker(None)?)
    })
}

pub extern "system" fn enqueue_barrier(queue: Handle<Queue>) -> cl_int {
    enqueue_barrier_with_wait_list(queue, 0, In::null(), Out::null())
}

pub extern "system" fn enqueue_wait_for_events(
    queue: Handle<Queue>,
    count: u32,
    events: In<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_BARRIER, CL_FALSE, Events(0, In::null(), Out::null()), |call, request| {
        let events = call.get_all(events.list(count, "events")?)?;
        if events.is_empty() {
            fail!(CL_INVALID_VALUE, "the list of events is empty");
        }
        let events: Vec<_> = events.iter().map(|event| event.own.clone()).collect();
        Ok(request.queue.own.enqueue_barrier(Some(&events))?)
    })
}

/// Memory migrates when a command needs it, so this one only takes its place in the queue.
pub extern "system" fn enqueue_migrate_mem_objects(
    queue: Handle<Queue>,
    object_count: u32,
    objects: In<Handle<Memory>>,
    flags: u64,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(
        queue,
        CL_COMMAND_MIGRATE_MEM_OBJECTS,
        CL_FALSE,
        Events(count, wait_list, event),
        |call, request| {
            let objects = objects.list(object_count, "memory objects")?;
            if objects.is_empty() {
                fail!(CL_INVALID_VALUE, "the list of memory objects is empty");
            }
            objects.into_iter().try_for_each(|memory| request.memory(call, memory).map(drop))?;
            if flags & !(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0 {
                fail!(CL_INVALID_VALUE, "{flags:#x} is not a set of migration flags");
            }
            request.nothing()
        },
    )
}
