//! Command queues.

use super::context::Context;
use crate::boundary::error::{Result, fail};
use crate::boundary::handle::{Handle, Kind, Listener, Ref};
use crate::boundary::info::Info;
use crate::boundary::pointer::{In, Out, Properties};
use crate::driver::call::{Call, create, status};
use opencl_sys::*;
use webcl_runtime::{Code, Device};

pub struct Queue {
    pub own: webcl_runtime::Queue,
    pub context: Ref<Context>,
    device: Ref<Device>,
    properties: Vec<u64>,
}

impl Kind for Queue {
    const NAME: &str = "command queue";
    const INVALID: cl_int = CL_INVALID_COMMAND_QUEUE;

    fn listener(&self) -> Option<Listener> {
        self.context.listener()
    }
}

pub extern "system" fn create_command_queue(
    context: Handle<Context>,
    device: Handle<Device>,
    bits: u64,
    code: Out<cl_int>,
) -> Handle<Queue> {
    create(code, |call| new(call, context, device, bits, Vec::new()))
}

pub extern "system" fn create_command_queue_with_properties(
    context: Handle<Context>,
    device: Handle<Device>,
    properties: In<u64>,
    code: Out<cl_int>,
) -> Handle<Queue> {
    create(code, |call| {
        call.get(context)?;
        let properties = Properties::read(properties);
        let bits = properties.get(CL_QUEUE_PROPERTIES.into()).unwrap_or(0);
        let on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        if bits & !(CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_PROFILING_ENABLE) == on_device {
            fail!(CL_INVALID_QUEUE_PROPERTIES, "device-side queues are not supported");
        }
        if !properties.has_only(&[CL_QUEUE_PROPERTIES.into()]) {
            fail!(CL_INVALID_VALUE, "a queue's property is unknown or repeated");
        }
        new(call, context, device, bits, properties.words)
    })
}

fn new(
    call: &Call,
    context: Handle<Context>,
    device: Handle<Device>,
    bits: u64,
    properties: Vec<u64>,
) -> Result<Queue> {
    let context = call.get(context)?;
    let device = call.get(device)?;
    Ok(Queue { own: webcl_runtime::Queue::new(&context.own, &device, bits)?, context, device, properties })
}

pub extern "system" fn release_command_queue(queue: Handle<Queue>) -> cl_int {
    status(|call| {
        call.release(queue)?;
        call.keep_going();
        Ok(())
    })
}

pub extern "system" fn get_command_queue_info(
    queue: Handle<Queue>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        let queue = call.get(queue)?;
        let info = match query {
            CL_QUEUE_CONTEXT => Info::of(queue.context.handle()),
            CL_QUEUE_DEVICE => Info::of(queue.device.handle()),
            CL_QUEUE_REFERENCE_COUNT => Info::of(queue.reference_count()),
            CL_QUEUE_PROPERTIES_ARRAY => Info::list(&queue.properties),
            CL_QUEUE_DEVICE_DEFAULT => Info::of(Handle::<Queue>::default()),
            CL_QUEUE_SIZE => fail!(CL_INVALID_COMMAND_QUEUE, "only a device-side queue has a size"),
            _ => queue.own.query(query)?.into(),
        };
        info.send(room, value, size)
    })
}

pub extern "system" fn flush(queue: Handle<Queue>) -> cl_int {
    status(|call| {
        call.get(queue)?.own.flush()?;
        call.keep_going();
        Ok(())
    })
}

pub extern "system" fn finish(queue: Handle<Queue>) -> cl_int {
    status(|call| {
        let queue = call.get(queue)?;
        call.after([queue.own.enqueue_marker(None)?], move |_, _| match queue.own.report_failures() {
            // The host ended these commands itself, through a user event, and `clFinish` has no code for that.
            Err(error) if error.code == Code::FailedWaitList => Ok(()),
            outcome => Ok(outcome?),
        })
    })
}
