//! `cl_khr_gl_sharing` with Emscripten's WebGL. A browser shares no memory between WebGL and WebGPU, so to acquire an
//! object is to copy its bytes from WebGL, and to release it is to copy them back.

use super::context::{Context, device_list};
use super::event::Event;
use super::flags::Flags;
use super::memory::{Content, Memory};
use super::order::{Events, Request, enqueue};
use super::queue::Queue;
use crate::boundary::error::{Error, Result, fail};
use crate::boundary::handle::Handle;
use crate::boundary::host::HostPointer;
use crate::boundary::info::{Info, unknown_query};
use crate::boundary::pointer::{In, Out, Properties};
use crate::boundary::program::{GlObject, Refusal, WebGl, program};
use crate::driver::call::{create, status};
use crate::driver::console;
use opencl_sys::*;
use webcl_runtime::{
    Buffer, Data, Endpoint, HostBytes, HostEndpoint, HostMemory, Image, ImageDescriptor, ImageFormat,
    ImageKind, MemoryAccess, RectLayout, Status,
};

/// A program names its window system's display beside its context. WebGL has none, so those are ignored.
const PROPERTIES: &[isize] = &[CL_GL_CONTEXT_KHR, CL_EGL_DISPLAY_KHR, CL_GLX_DISPLAY_KHR, CL_WGL_HDC_KHR];

/// The WebGL object from which a memory object was made.
pub struct Shared {
    object: GlObject,
    object_type: u32,
    name: u32,
    /// A texture has a target and a mip level.
    texture: Option<(u32, i32)>,
}

fn find_webgl(properties: &Properties<isize>) -> Result<Option<WebGl>> {
    let Some(handle) = properties.get(CL_GL_CONTEXT_KHR).filter(|&handle| handle != 0) else {
        return Ok(None);
    };
    let Some(webgl) = program().find_webgl(handle) else {
        fail!(
            CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR,
            "CL_GL_CONTEXT_KHR names no WebGL context of the main thread"
        );
    };
    Ok(Some(webgl))
}

/// Checks a context's properties for sharing, and gives the names of all such.
pub fn checked_properties(properties: &Properties<isize>) -> Result<&'static [isize]> {
    find_webgl(properties).map(|_| PROPERTIES)
}

fn webgl_of(context: &Context) -> Result<WebGl> {
    let Some(webgl) = find_webgl(&context.properties)? else {
        fail!(CL_INVALID_CONTEXT, "the context was made without CL_GL_CONTEXT_KHR");
    };
    Ok(webgl)
}

fn shared_of(memory: &Memory) -> Result<&Shared> {
    let Some(shared) = &memory.shared else {
        fail!(CL_INVALID_GL_OBJECT, "the memory was not made from WebGL's")
    };
    Ok(shared)
}

pub extern "system" fn get_gl_context_info(
    properties: In<isize>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        if find_webgl(&Properties::read(properties))?.is_none() {
            fail!(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "the properties lack CL_GL_CONTEXT_KHR");
        }
        let devices = call.devices();
        let info = match query {
            CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR => device_list(devices.get(..1).unwrap_or_default()),
            CL_DEVICES_FOR_GL_CONTEXT_KHR => device_list(devices),
            _ => unknown_query(query)?,
        };
        info.send(room, value, size)
    })
}

fn share(
    context: Handle<Context>,
    flags: u64,
    code: Out<cl_int>,
    find: impl FnOnce(WebGl) -> Result<Shared, Refusal>,
) -> Handle<Memory> {
    create(code, |call| {
        let context = call.get(context)?;
        let webgl = webgl_of(&context)?;
        let access = MemoryAccess::from_flags(flags)?;
        let shared = find(webgl)?;
        let data = Data::Array(shared.object.read()?);
        let content = match shared.object.shape().as_deref() {
            Some(&[width, height, channel]) => {
                let format = ImageFormat::from_numbers(CL_RGBA, channel)?;
                let descriptor = ImageDescriptor { kind: ImageKind::D2, format, width, height, depth: 1 };
                let pitches = [data.size() / u64::from(height), data.size()];
                Content::Image(Image::new(&context.own, access, descriptor, Some(data), [0; 2])?, pitches)
            }
            _ => Content::Buffer(Buffer::new(&context.own, access, data.size(), Some(data))?),
        };
        let memory = Memory::new(call, context, Flags::new(flags)?, content, HostPointer::default());
        Ok(Memory { shared: Some(shared), ..memory })
    })
}

pub extern "system" fn create_from_gl_buffer(
    context: Handle<Context>,
    flags: u64,
    name: u32,
    code: Out<cl_int>,
) -> Handle<Memory> {
    share(context, flags, code, |webgl| {
        Ok(Shared { object: webgl.buffer(name)?, object_type: CL_GL_OBJECT_BUFFER, name, texture: None })
    })
}

pub extern "system" fn create_from_gl_renderbuffer(
    context: Handle<Context>,
    flags: u64,
    name: u32,
    code: Out<cl_int>,
) -> Handle<Memory> {
    share(context, flags, code, |webgl| {
        Ok(Shared {
            object: webgl.renderbuffer(name)?,
            object_type: CL_GL_OBJECT_RENDERBUFFER,
            name,
            texture: None,
        })
    })
}

pub extern "system" fn create_from_gl_texture(
    context: Handle<Context>,
    flags: u64,
    target: u32,
    level: i32,
    name: u32,
    code: Out<cl_int>,
) -> Handle<Memory> {
    share(context, flags, code, |webgl| {
        let object = webgl.texture(name, target, level)?;
        Ok(Shared { object, object_type: CL_GL_OBJECT_TEXTURE2D, name, texture: Some((target, level)) })
    })
}

pub extern "system" fn get_gl_object_info(
    memory: Handle<Memory>,
    object_type: Out<u32>,
    name: Out<u32>,
) -> cl_int {
    status(|call| {
        let memory = call.get(memory)?;
        let shared = shared_of(&memory)?;
        object_type.set(shared.object_type);
        name.set(shared.name);
        Ok(())
    })
}

pub extern "system" fn get_gl_texture_info(
    memory: Handle<Memory>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        let Some((target, level)) = shared_of(&*call.get(memory)?)?.texture else {
            fail!(CL_INVALID_GL_OBJECT, "the memory was not made from a texture");
        };
        let info = match query {
            CL_GL_TEXTURE_TARGET => Info::of(target),
            CL_GL_MIPMAP_LEVEL => Info::of(level),
            _ => unknown_query(query)?,
        };
        info.send(room, value, size)
    })
}

/// Enqueues `copy` for each object in a list, and gives one event for them all.
fn enqueue_copies(
    queue: Handle<Queue>,
    command_type: cl_command_type,
    (count, objects): (u32, In<Handle<Memory>>),
    events: Events,
    copy: fn(&Request, &Memory, &GlObject) -> Result<webcl_runtime::Event>,
) -> cl_int {
    enqueue(queue, command_type, CL_FALSE, events, |call, request| {
        webgl_of(&request.queue.context)?;
        let handles = objects.list(count, "memory objects")?.into_iter();
        let memories = handles.map(|memory| request.memory(call, memory)).collect::<Result<Vec<_>>>()?;
        let shared = memories.iter().map(|memory| shared_of(memory)).collect::<Result<Vec<_>>>()?;
        let mut awaited = request.wait_list.clone();
        for (memory, shared) in memories.iter().zip(shared) {
            awaited.push(copy(request, memory, &shared.object)?);
        }
        Ok(request.queue.own.enqueue_marker(Some(&awaited))?)
    })
}

pub extern "system" fn enqueue_acquire_gl_objects(
    queue: Handle<Queue>,
    object_count: u32,
    objects: In<Handle<Memory>>,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    let events = Events(count, wait_list, event);
    enqueue_copies(
        queue,
        CL_COMMAND_ACQUIRE_GL_OBJECTS,
        (object_count, objects),
        events,
        |request, memory, object| {
            let buffer = memory.content.bytes();
            let bytes = HostBytes::zeros(buffer.size())?;
            bytes.store(0, Data::Array(object.read()?))?;
            let from = HostEndpoint { memory: bytes, layout: RectLayout::default() };
            let to = Endpoint::Buffer(buffer, 0);
            Ok(request.queue.own.enqueue_write(from, to, [buffer.size(), 1, 1], false, &request.wait_list)?)
        },
    )
}

pub extern "system" fn enqueue_release_gl_objects(
    queue: Handle<Queue>,
    object_count: u32,
    objects: In<Handle<Memory>>,
    count: u32,
    wait_list: In<Handle<Event>>,
    event: Out<Handle<Event>>,
) -> cl_int {
    let events = Events(count, wait_list, event);
    enqueue_copies(
        queue,
        CL_COMMAND_RELEASE_GL_OBJECTS,
        (object_count, objects),
        events,
        |request, memory, object| {
            let buffer = memory.content.bytes();
            let bytes = HostBytes::zeros(buffer.size())?;
            let to = HostEndpoint { memory: bytes.clone(), layout: RectLayout::default() };
            let from = Endpoint::Buffer(buffer, 0);
            let read =
                request.queue.own.enqueue_read(from, to, [buffer.size(), 1, 1], false, &request.wait_list)?;
            let object = object.clone();
            read.on_status(Status::Complete, move |read| {
                if !read.has_failed()
                    && let Err(refusal) = object.write(&bytes.0.borrow())
                {
                    console::note(&Error::from(refusal).message);
                }
            });
            Ok(read)
        },
    )
}
