//! Reads, writes, copies and fills.

use super::event::Event;
use super::image::{coordinates, has_slices};
use super::memory::Memory;
use super::order::{Events, Request, enqueue};
use super::queue::Queue;
use crate::boundary::error::{Result, fail};
use crate::boundary::handle::Handle;
use crate::boundary::host::HostPointer;
use crate::boundary::pointer::{In, Out};
use opencl_sys::*;
use std::rc::Rc;
use webcl_runtime::{Endpoint, HostEndpoint, Image, RectLayout};

/// An origin or a region.
type Triple = [usize; 3];
const MAX_PATTERN_BYTES: usize = 128;

pub fn row_of(bytes: usize) -> [u64; 3] {
    [bytes as u64, 1, 1]
}

fn rectangle_size(region: In<Triple>) -> Result<[u64; 3]> {
    let size = region.required("region")?;
    if size.contains(&0) {
        fail!(CL_INVALID_VALUE, "a region cannot be empty");
    }
    Ok(size.map(|side| side as u64))
}

fn layout(origin: Triple, row_pitch: usize, slice_pitch: usize) -> RectLayout {
    RectLayout {
        origin: origin.map(|at| at as u64),
        row_pitch: row_pitch as u64,
        slice_pitch: slice_pitch as u64,
    }
}

/// Gives the layout of an image's pixels in the host's memory.
fn image_layout(image: &Image, row_pitch: usize, slice_pitch: usize) -> RectLayout {
    layout([0; 3], row_pitch, if has_slices(image.descriptor().kind) { slice_pitch } else { 0 })
}

/// A transfer between a memory object and the host. The runtime never blocks in it: the call waits for its event,
/// without the lock.
struct HostTransfer<'a> {
    memory: &'a Memory,
    endpoint: Endpoint<'a>,
    host: HostPointer,
    layout: RectLayout,
    size: [u64; 3],
}

impl<'a> HostTransfer<'a> {
    fn of_bytes(
        memory: &'a Memory,
        offset: usize,
        size: usize,
        host: HostPointer,
    ) -> Result<HostTransfer<'a>> {
        let endpoint = Endpoint::Buffer(memory.buffer()?, offset as u64);
        Ok(HostTransfer { memory, endpoint, host, layout: RectLayout::default(), size: row_of(size) })
    }

    fn of_rectangle(
        memory: &'a Memory,
        [origin, host_origin, region]: [In<Triple>; 3],
        [row_pitch, slice_pitch, host_row_pitch, host_slice_pitch]: [usize; 4],
        host: HostPointer,
    ) -> Result<HostTransfer<'a>> {
        let endpoint =
            Endpoint::Rect(memory.buffer()?, layout(origin.required("origin")?, row_pitch, slice_pitch));
        let layout = layout(host_origin.required("origin")?, host_row_pitch, host_slice_pitch);
        Ok(HostTransfer { memory, endpoint, host, layout, size: rectangle_size(region)? })
    }

    fn of_pixels(
        memory: &'a Memory,
        [origin, region]: [In<Triple>; 2],
        [row_pitch, slice_pitch]: [usize; 2],
        host: HostPointer,
    ) -> Result<HostTransfer<'a>> {
        let image = memory.image()?;
        let endpoint = Endpoint::Image(image, coordinates(image, origin, "origin")?);
        let layout = image_layout(image, row_pitch, slice_pitch);
        Ok(HostTransfer { memory, endpoint, host, layout, size: coordinates(image, region, "region")? })
    }

    fn read(self, request: &Request) -> Result<webcl_runtime::Event> {
        let to = HostEndpoint { memory: self.host.lend(None)?, layout: self.layout };
        self.memory.flags.check_host_reads()?;
        Ok(request.queue.own.enqueue_read(self.endpoint, to, self.size, false, &request.wait_list)?)
    }

    fn write(self, request: &Request) -> Result<webcl_runtime::Event> {
        let from = HostEndpoint { memory: self.host.lend(None)?, layout: self.layout };
        self.memory.flags.check_host_writes()?;
        Ok(request.queue.own.enqueue_write(from, self.endpoint, self.size, false, &request.wait_list)?)
    }
}

fn copy(request: &Request, from: Endpoint, to: Endpoint, size: [u64; 3]) -> Result<webcl_runtime::Event> {
    Ok(request.queue.own.enqueue_copy(from, to, size, &request.wait_list)?)
}

pub extern "system" fn enqueue_read_buffer(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    host: HostPointer,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_READ_BUFFER, blocking, Events(count, wait_list, event), |call, request| {
        let memory = request.memory(call, buffer)?;
        HostTransfer::of_bytes(&memory, offset, size, host)?.read(request)
    })
}

pub extern "system" fn enqueue_read_buffer_rect(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking: cl_bool,
    origin: In<Triple>,
    host_origin: In<Triple>,
    region: In<Triple>,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: HostPointer,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_READ_BUFFER_RECT, blocking, Events(count, wait_list, event), |call, request| {
        let memory = request.memory(call, buffer)?;
        let pitches = [row_pitch, slice_pitch, host_row_pitch, host_slice_pitch];
        HostTransfer::of_rectangle(&memory, [origin, host_origin, region], pitches, host)?.read(request)
    })
}

pub extern "system" fn enqueue_read_image(
    queue: Handle<Queue>,
    image: Handle<Memory>,
    blocking: cl_bool,
    origin: In<Triple>,
    region: In<Triple>,
    row_pitch: usize,
    slice_pitch: usize,
    host: HostPointer,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_READ_IMAGE, blocking, Events(count, wait_list, event), |call, request| {
        let memory = request.memory(call, image)?;
        HostTransfer::of_pixels(&memory, [origin, region], [row_pitch, slice_pitch], host)?.read(request)
    })
}

pub extern "system" fn enqueue_write_buffer(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    host: HostPointer,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_WRITE_BUFFER, blocking, Events(count, wait_list, event), |call, request| {
        let memory = request.memory(call, buffer)?;
        HostTransfer::of_bytes(&memory, offset, size, host)?.write(request)
    })
}

pub extern "system" fn enqueue_write_buffer_rect(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking: cl_bool,
    origin: In<Triple>,
    host_origin: In<Triple>,
    region: In<Triple>,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: HostPointer,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(
        queue,
        CL_COMMAND_WRITE_BUFFER_RECT,
        blocking,
        Events(count, wait_list, event),
        |call, request| {
            let memory = request.memory(call, buffer)?;
            let pitches = [row_pitch, slice_pitch, host_row_pitch, host_slice_pitch];
            HostTransfer::of_rectangle(&memory, [origin, host_origin, region], pitches, host)?.write(request)
        },
    )
}

pub extern "system" fn enqueue_write_image(
    queue: Handle<Queue>,
    image: Handle<Memory>,
    blocking: cl_bool,
    origin: In<Triple>,
    region: In<Triple>,
    row_pitch: usize,
    slice_pitch: usize,
    host: HostPointer,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_WRITE_IMAGE, blocking, Events(count, wait_list, event), |call, request| {
        let memory = request.memory(call, image)?;
        HostTransfer::of_pixels(&memory, [origin, region], [row_pitch, slice_pitch], host)?.write(request)
    })
}

pub extern "system" fn enqueue_copy_buffer(
    queue: Handle<Queue>,
    source: Handle<Memory>,
    target: Handle<Memory>,
    source_offset: usize,
    target_offset: usize,
    size: usize,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_COPY_BUFFER, CL_FALSE, Events(count, wait_list, event), |call, request| {
        let source = request.memory(call, source)?;
        let target = request.memory(call, target)?;
        let from = Endpoint::Buffer(source.buffer()?, source_offset as u64);
        let to = Endpoint::Buffer(target.buffer()?, target_offset as u64);
        copy(request, from, to, row_of(size))
    })
}

pub extern "system" fn enqueue_copy_buffer_rect(
    queue: Handle<Queue>,
    source: Handle<Memory>,
    target: Handle<Memory>,
    source_origin: In<Triple>,
    target_origin: In<Triple>,
    region: In<Triple>,
    source_row_pitch: usize,
    source_slice_pitch: usize,
    target_row_pitch: usize,
    target_slice_pitch: usize,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_COPY_BUFFER_RECT, CL_FALSE, Events(count, wait_list, event), |call, request| {
        let source = request.memory(call, source)?;
        let target = request.memory(call, target)?;
        let from = layout(source_origin.required("origin")?, source_row_pitch, source_slice_pitch);
        let to = layout(target_origin.required("origin")?, target_row_pitch, target_slice_pitch);
        if Rc::ptr_eq(&source, &target)
            && from.row_pitch != to.row_pitch
            && from.slice_pitch != to.slice_pitch
        {
            fail!(CL_INVALID_VALUE, "a copy within one buffer needs the same pitches on both sides");
        }
        copy(
            request,
            Endpoint::Rect(source.buffer()?, from),
            Endpoint::Rect(target.buffer()?, to),
            rectangle_size(region)?,
        )
    })
}

pub extern "system" fn enqueue_copy_image(
    queue: Handle<Queue>,
    source: Handle<Memory>,
    target: Handle<Memory>,
    source_origin: In<Triple>,
    target_origin: In<Triple>,
    region: In<Triple>,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_COPY_IMAGE, CL_FALSE, Events(count, wait_list, event), |call, request| {
        let source = request.memory(call, source)?;
        let target = request.memory(call, target)?;
        let source = source.image()?;
        let target = target.image()?;
        let from = Endpoint::Image(source, coordinates(source, source_origin, "origin")?);
        let to = Endpoint::Image(target, coordinates(target, target_origin, "origin")?);
        copy(request, from, to, coordinates(source, region, "region")?)
    })
}

pub extern "system" fn enqueue_copy_image_to_buffer(
    queue: Handle<Queue>,
    source: Handle<Memory>,
    target: Handle<Memory>,
    origin: In<Triple>,
    region: In<Triple>,
    offset: usize,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(
        queue,
        CL_COMMAND_COPY_IMAGE_TO_BUFFER,
        CL_FALSE,
        Events(count, wait_list, event),
        |call, request| {
            let source = request.memory(call, source)?;
            let target = request.memory(call, target)?;
            let image = source.image()?;
            let from = Endpoint::Image(image, coordinates(image, origin, "origin")?);
            copy(
                request,
                from,
                Endpoint::Buffer(target.buffer()?, offset as u64),
                coordinates(image, region, "region")?,
            )
        },
    )
}

pub extern "system" fn enqueue_copy_buffer_to_image(
    queue: Handle<Queue>,
    source: Handle<Memory>,
    target: Handle<Memory>,
    offset: usize,
    origin: In<Triple>,
    region: In<Triple>,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(
        queue,
        CL_COMMAND_COPY_BUFFER_TO_IMAGE,
        CL_FALSE,
        Events(count, wait_list, event),
        |call, request| {
            let source = request.memory(call, source)?;
            let target = request.memory(call, target)?;
            let image = target.image()?;
            let to = Endpoint::Image(image, coordinates(image, origin, "origin")?);
            copy(
                request,
                Endpoint::Buffer(source.buffer()?, offset as u64),
                to,
                coordinates(image, region, "region")?,
            )
        },
    )
}

pub extern "system" fn enqueue_fill_buffer(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    pattern: In<u8>,
    pattern_size: usize,
    offset: usize,
    size: usize,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_FILL_BUFFER, CL_FALSE, Events(count, wait_list, event), |call, request| {
        let memory = request.memory(call, buffer)?;
        if pattern_size > MAX_PATTERN_BYTES {
            fail!(CL_INVALID_VALUE, "a pattern has at most {MAX_PATTERN_BYTES} bytes, not {pattern_size}");
        }
        let pattern = pattern.to_vec(pattern_size);
        Ok(request.queue.own.enqueue_fill_buffer(
            memory.buffer()?,
            &pattern,
            offset as u64,
            size as u64,
            &request.wait_list,
        )?)
    })
}

pub extern "system" fn enqueue_fill_image(
    queue: Handle<Queue>,
    image: Handle<Memory>,
    color: In<[u32; 4]>,
    origin: In<Triple>,
    region: In<Triple>,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    enqueue(queue, CL_COMMAND_FILL_IMAGE, CL_FALSE, Events(count, wait_list, event), |call, request| {
        let memory = request.memory(call, image)?;
        let image = memory.image()?;
        let color = color.required("colour")?.map(|bits| image.descriptor().format.channel.component(bits));
        let origin = coordinates(image, origin, "origin")?;
        let size = coordinates(image, region, "region")?;
        Ok(request.queue.own.enqueue_fill_image(image, color, origin, size, &request.wait_list)?)
    })
}
