//! Launches, and the sanitizer's reports on them.

use super::event::Event;
use super::kernel::Kernel;
use super::order::{Events, Request, enqueue};
use super::queue::Queue;
use crate::boundary::error::{Result, fail};
use crate::boundary::handle::Handle;
use crate::boundary::pointer::{In, Out};
use crate::driver::console;
use opencl_sys::*;
use webcl_runtime::{Range, Status};

pub extern "system" fn enqueue_nd_range_kernel(
    queue: Handle<Queue>,
    kernel: Handle<Kernel>,
    dimensions: u32,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_NDRANGE_KERNEL, CL_FALSE, Events(count, wait_list, event), |call, request| {
        let kernel = call.get(kernel)?;
        let dimensions = dimensions as usize;
        if !(1..=3).contains(&dimensions) {
            fail!(CL_INVALID_WORK_DIMENSION, "a launch has 1, 2 or 3 dimensions, not {dimensions}");
        }
        let [offset, global, local] = [offset, global, local].map(|list| sizes(list, dimensions));
        let global = &global.unwrap_or_default()[..dimensions];
        // Since OpenCL 2.1, a launch of no work-items is valid.
        if global.contains(&0) {
            return request.nothing();
        }
        let local = local.as_ref().map(|sizes| &sizes[..dimensions]);
        let offset = offset.as_ref().map(|sizes| &sizes[..dimensions]);
        launch(request, &kernel, &Range { global, local, offset })
    })
}

pub extern "system" fn enqueue_task(
    queue: Handle<Queue>,
    kernel: Handle<Kernel>,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_TASK, CL_FALSE, Events(count, wait_list, event), |call, request| {
        launch(request, &*call.get(kernel)?, &Range::new(&[1]).local(&[1]))
    })
}

fn sizes(list: In<usize>, dimensions: usize) -> Option<[u64; 3]> {
    let size = |axis| if axis < dimensions { list.at(axis).unwrap_or(0) as u64 } else { 0 };
    (!list.is_null()).then(|| [0, 1, 2].map(size))
}

fn launch(request: &Request, kernel: &Kernel, range: &Range) -> Result<webcl_runtime::Event> {
    let own = kernel.own.borrow();
    let event = request.queue.own.enqueue_launch(&own, range, &request.wait_list)?;
    kernel.launch_count.update(|count| count + 1);
    if kernel.program.is_sanitized.get() {
        let reported = kernel.program.reported.clone();
        let name = own.name().to_owned();
        event.on_status(Status::Complete, move |event| {
            for finding in event.findings() {
                let report = finding.report;
                if reported.borrow_mut().insert((report.code, report.file, report.line, report.column)) {
                    console::note(&format!("in a launch of `{name}`:\n{}", report.rendered));
                }
            }
        });
    }
    Ok(event)
}
