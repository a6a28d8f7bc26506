//! Maps. Each appears in its object's mirror, so mapping the same bytes again gives the same pointer.

use super::event::Event;
use super::image::{coordinates, has_slices};
use super::memory::Memory;
use super::order::{Events, Request, enqueue};
use super::queue::Queue;
use super::transfer::row_of;
use crate::boundary::error::{Result, fail};
use crate::boundary::handle::{Handle, Ref};
use crate::boundary::host::HostPointer;
use crate::boundary::pointer::{In, Out};
use crate::driver::call::{Call, result};
use opencl_sys::*;
use webcl_runtime::{Endpoint, HostEndpoint, MapMode, RectLayout};

fn mode_of(memory: &Memory, flags: u64) -> Result<MapMode> {
    const BOTH: u64 = CL_MAP_READ | CL_MAP_WRITE;
    let mode = match flags {
        CL_MAP_READ => MapMode::Read,
        0 | CL_MAP_WRITE | BOTH => MapMode::Write,
        CL_MAP_WRITE_INVALIDATE_REGION => MapMode::WriteInvalidate,
        _ => fail!(CL_INVALID_VALUE, "the map flags {flags:#x} are unknown or contradict each other"),
    };
    if flags & CL_MAP_READ != 0 {
        memory.flags.check_host_reads()?;
    }
    if flags & !CL_MAP_READ != 0 {
        memory.flags.check_host_writes()?;
    }
    Ok(mode)
}

/// `origin` counts bytes, rows and slices in the mirror.
fn map(
    call: &mut Call,
    request: Request,
    memory: &Ref<Memory>,
    (endpoint, origin, size): (Endpoint, [u64; 3], [u64; 3]),
    flags: u64,
    blocking: cl_bool,
) -> Result<HostPointer> {
    let mode = mode_of(memory, flags)?;
    let [row_pitch, slice_pitch] = memory.pitches();
    let start = memory.mirror.start()?;
    let layout = RectLayout { origin, row_pitch, slice_pitch };
    let host = HostEndpoint { memory: start.lend(Some(memory.mirror.clone()))?, layout };
    let (mapping, event) = request.queue.own.enqueue_map(endpoint, host, size, mode, &request.wait_list)?;
    let pointer = start.offset(origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch);
    let memory = memory.clone();
    let record = move || memory.mappings.borrow_mut().entry(pointer).or_default().push(mapping);
    request.conclude(call, event, blocking, record)?;
    Ok(pointer)
}

pub extern "system" fn enqueue_map_buffer(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking: cl_bool,
    flags: u64,
    offset: usize,
    size: usize,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
    code: Out<cl_int>,
) -> HostPointer {
    result(code, |call| {
        let request = Request::new(call, queue, CL_COMMAND_MAP_BUFFER, Events(count, wait_list, event))?;
        let memory = request.memory(call, buffer)?;
        let endpoint = Endpoint::Buffer(memory.buffer()?, offset as u64);
        if size == 0 {
            fail!(CL_INVALID_VALUE, "a map needs at least one byte");
        }
        map(call, request, &memory, (endpoint, [offset as u64, 0, 0], row_of(size)), flags, blocking)
    })
}

pub extern "system" fn enqueue_map_image(
    queue: Handle<Queue>,
    image: Handle<Memory>,
    blocking: cl_bool,
    flags: u64,
    origin: In<[usize; 3]>,
    region: In<[usize; 3]>,
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
    code: Out<cl_int>,
) -> HostPointer {
    result(code, |call| {
        let request = Request::new(call, queue, CL_COMMAND_MAP_IMAGE, Events(count, wait_list, event))?;
        let memory = request.memory(call, image)?;
        let image = memory.image()?;
        let origin = coordinates(image, origin, "origin")?;
        let size = coordinates(image, region, "region")?;
        let has_slices = has_slices(image.descriptor().kind);
        if row_pitch.is_null() || (has_slices && slice_pitch.is_null()) {
            fail!(CL_INVALID_VALUE, "the call has nowhere to put the map's pitches");
        }
        let [row, slice] = memory.pitches();
        row_pitch.set(row as usize);
        slice_pitch.set(if has_slices { slice as usize } else { 0 });
        let place = (Endpoint::Image(image, origin), image.descriptor().in_bytes(origin), size);
        map(call, request, &memory, place, flags, blocking)
    })
}

pub extern "system" fn enqueue_unmap_mem_object(
    queue: Handle<Queue>,
    memory: Handle<Memory>,
    pointer: HostPointer,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_UNMAP_MEM_OBJECT, CL_FALSE, Events(count, wait_list, event), |call, request| {
        let memory = request.memory(call, memory)?;
        let mut mappings = memory.mappings.borrow_mut();
        let Some(at_pointer) = mappings.get_mut(&pointer) else {
            fail!(CL_INVALID_VALUE, "no map of this memory object gave that pointer");
        };
        let unmapped = request.queue.own.enqueue_unmap(&at_pointer[0], &request.wait_list)?;
        at_pointer.remove(0);
        if at_pointer.is_empty() {
            mappings.remove(&pointer);
        }
        Ok(unmapped)
    })
}
