//! Events.

use super::context::Context;
use super::queue::Queue;
use crate::boundary::caller::Function;
use crate::boundary::error::fail;
use crate::boundary::handle::{Handle, Kind, Listener, Ref};
use crate::boundary::info::{Info, unknown_query};
use crate::boundary::pointer::{In, Out, UserData};
use crate::driver::call::{create, status};
use crate::driver::console;
use opencl_sys::*;
use std::rc::Rc;
use webcl_runtime::{Code, Status};

pub struct Event {
    pub own: webcl_runtime::Event,
    pub context: Ref<Context>,
    /// A user event has no queue.
    pub queue: Option<Ref<Queue>>,
    /// The C API tells more commands apart than the runtime does.
    pub command_type: cl_command_type,
}

impl Kind for Event {
    const NAME: &str = "event";
    const INVALID: cl_int = CL_INVALID_EVENT;

    fn listener(&self) -> Option<Listener> {
        self.context.listener()
    }
}

pub extern "system" fn create_user_event(context: Handle<Context>, code: Out<cl_int>) -> Handle<Event> {
    create(code, |call| {
        let context = call.get(context)?;
        Ok(Event {
            own: context.own.create_user_event(),
            context,
            queue: None,
            command_type: CL_COMMAND_USER,
        })
    })
}

pub extern "system" fn set_user_event_status(event: Handle<Event>, execution_status: cl_int) -> cl_int {
    status(|call| {
        call.platform().set_user_event_status(&call.get(event)?.own, execution_status)?;
        call.keep_going();
        Ok(())
    })
}

pub extern "system" fn wait_for_events(count: u32, events: In<Handle<Event>>) -> cl_int {
    status(|call| {
        let events = call.get_all(events.list(count, "events")?)?;
        let Some(first) = events.first() else { fail!(CL_INVALID_VALUE, "the list of events is empty") };
        if events.iter().any(|event| !Rc::ptr_eq(&event.context, &first.context)) {
            fail!(CL_INVALID_CONTEXT, "the events belong to several contexts");
        }
        let events: Vec<_> = events.iter().map(|event| event.own.clone()).collect();
        call.after(events, |_, events| {
            let errors: Vec<_> = events.iter().filter_map(|event| event.check().err()).collect();
            let Some(error) = errors.first() else { return Ok(()) };
            if error.code.number() == Code::OutOfResources.number() {
                console::note(&error.message);
            }
            fail!(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "{}", error.message)
        })
    })
}

pub extern "system" fn get_event_info(
    event: Handle<Event>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        let event = call.get(event)?;
        let info = match query {
            CL_EVENT_CONTEXT => Info::of(event.context.handle()),
            CL_EVENT_COMMAND_QUEUE => {
                Info::of(event.queue.as_ref().map(|queue| queue.handle()).unwrap_or_default())
            }
            CL_EVENT_COMMAND_TYPE => Info::of(event.command_type),
            CL_EVENT_REFERENCE_COUNT => Info::of(event.reference_count()),
            CL_EVENT_COMMAND_EXECUTION_STATUS => {
                // Hosts ask in a loop, often without having flushed.
                if !event.own.is_complete() {
                    call.let_progress(&event.own);
                }
                Info::of(event.own.execution_status())
            }
            _ => unknown_query(query)?,
        };
        info.send(room, value, size)
    })
}

pub extern "system" fn get_event_profiling_info(
    event: Handle<Event>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        // With no device-side enqueue, a command is complete when it ends.
        let query = if query == CL_PROFILING_COMMAND_COMPLETE { CL_PROFILING_COMMAND_END } else { query };
        Info::from(call.get(event)?.own.query_profiling(query)?).send(room, value, size)
    })
}

pub extern "system" fn set_event_callback(
    handle: Handle<Event>,
    awaited: cl_int,
    callback: Option<Function<(Handle<Event>, cl_int, UserData)>>,
    data: UserData,
) -> cl_int {
    status(|call| {
        let event = call.get(handle)?;
        let Some(callback) = callback else { fail!(CL_INVALID_VALUE, "the callback cannot be null") };
        let stage = match awaited {
            CL_COMPLETE => Status::Complete,
            CL_RUNNING => Status::Running,
            CL_SUBMITTED => Status::Submitted,
            _ => fail!(CL_INVALID_VALUE, "a callback is for CL_SUBMITTED, CL_RUNNING or CL_COMPLETE"),
        };
        let due_callbacks = call.due_callbacks.clone();
        let kept = event.clone();
        call.start_callbacks();
        event.own.on_status(stage, move |own| {
            let reached = if own.has_failed() { own.execution_status() } else { awaited };
            due_callbacks.push(move || callback.call(handle, reached, data), kept);
        });
        call.keep_going();
        if event.own.status() <= stage {
            call.await_callbacks();
        }
        Ok(())
    })
}
