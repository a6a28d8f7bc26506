//! Memory objects, and the calls that make buffers. `image` makes the others.

use super::context::{Context, Destructors};
use super::flags::Flags;
use crate::boundary::caller::Function;
use crate::boundary::error::{Result, fail};
use crate::boundary::handle::{Handle, Kind, Listener, Ref};
use crate::boundary::host::{HostAllocation, HostPointer};
use crate::boundary::info::Info;
use crate::boundary::pointer::{In, Out, Properties, UserData};
use crate::driver::call::{Call, create, status};
use opencl_sys::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use webcl_runtime::{Buffer, Image, Mapping};

pub struct Memory {
    pub context: Ref<Context>,
    pub flags: Flags,
    pub content: Content,
    /// A sub-buffer, or an image over a buffer, is a view of this buffer.
    pub parent: Option<Ref<Memory>>,
    pub mirror: Rc<Mirror>,
    /// These maps have yet to be unmapped. They are kept by the pointer that each gave, oldest first.
    pub mappings: RefCell<FxHashMap<HostPointer, Vec<Mapping>>>,
    /// These are the handles of the kernels that have had the object as an argument.
    pub kernels: Rc<RefCell<FxHashSet<usize>>>,
    pub properties: Vec<u64>,
    #[cfg(target_arch = "wasm32")]
    pub shared: Option<super::gl::Shared>,
}

pub enum Content {
    Buffer(Buffer),
    /// The pitches are those of the rows and slices in the mirror.
    Image(Image, [u64; 2]),
}

impl Content {
    /// Gives a buffer itself, or the one that holds an image's pixels.
    pub fn bytes(&self) -> &Buffer {
        match self {
            Content::Buffer(buffer) => buffer,
            Content::Image(image, _) => image.pixels(),
        }
    }
}

/// The host memory in which all of an object's maps appear, each at its own offset.
///
/// Commands that use it keep it alive, so the object's destructors run only once the host may free its pointer.
pub struct Mirror {
    // The fields are dropped in this order, so a view's destructors run before its buffer's.
    destructors: Destructors,
    place: Place,
}

enum Place {
    /// The object was made with `CL_MEM_USE_HOST_PTR`.
    Host(HostPointer),
    /// So many bytes are allocated at the first map.
    Own(u64, OnceCell<HostAllocation>),
    /// A view starts at this offset in its buffer's mirror.
    Parent(Rc<Mirror>, u64),
}

impl Mirror {
    pub fn start(&self) -> Result<HostPointer> {
        match &self.place {
            Place::Host(pointer) => Ok(*pointer),
            Place::Parent(parent, offset) => Ok(parent.start()?.offset(*offset)),
            Place::Own(size, allocation) => match allocation.get() {
                Some(allocation) => Ok(allocation.start()),
                None => HostAllocation::new(*size).map(|new| allocation.get_or_init(|| new).start()),
            },
        }
    }
}

impl Kind for Memory {
    const NAME: &str = "memory object";
    const INVALID: cl_int = CL_INVALID_MEM_OBJECT;

    fn listener(&self) -> Option<Listener> {
        self.context.listener()
    }
}

impl Memory {
    /// Gives an object with bytes of its own, which came from `host` unless that is null.
    pub fn new(
        call: &Call,
        context: Ref<Context>,
        flags: Flags,
        content: Content,
        host: HostPointer,
    ) -> Memory {
        let size = content.bytes().size();
        let place =
            if flags.uses_host_pointer() { Place::Host(host) } else { Place::Own(size, OnceCell::new()) };
        let mirror = Rc::new(Mirror { destructors: Destructors::new(call), place });
        Memory {
            context,
            flags,
            content,
            parent: None,
            mirror,
            mappings: RefCell::default(),
            kernels: Rc::default(),
            properties: Vec::new(),
            #[cfg(target_arch = "wasm32")]
            shared: None,
        }
    }

    /// Gives an object whose bytes are those of `parent` from `offset` on.
    pub fn view(call: &Call, parent: Ref<Memory>, flags: Flags, content: Content, offset: u64) -> Memory {
        let place = Place::Parent(parent.mirror.clone(), offset);
        Memory {
            context: parent.context.clone(),
            flags,
            content,
            parent: Some(parent),
            mirror: Rc::new(Mirror { destructors: Destructors::new(call), place }),
            mappings: RefCell::default(),
            kernels: Rc::default(),
            properties: Vec::new(),
            #[cfg(target_arch = "wasm32")]
            shared: None,
        }
    }

    pub fn buffer(&self) -> Result<&Buffer> {
        let Content::Buffer(buffer) = &self.content else {
            fail!(CL_INVALID_MEM_OBJECT, "an image is not a buffer")
        };
        Ok(buffer)
    }

    pub fn image(&self) -> Result<&Image> {
        let Content::Image(image, _) = &self.content else {
            fail!(CL_INVALID_MEM_OBJECT, "a buffer is not an image")
        };
        Ok(image)
    }

    /// Gives the pitches of the rows and slices in the mirror. A buffer has none.
    pub fn pitches(&self) -> [u64; 2] {
        if let Content::Image(_, pitches) = self.content { pitches } else { [0; 2] }
    }

    pub fn parent_handle(&self) -> Handle<Memory> {
        self.parent.as_ref().map(|parent| parent.handle()).unwrap_or_default()
    }
}

/// Gives the list of a `…WithProperties` call. OpenCL 3.0 itself defines no property of memory objects.
pub fn memory_properties(list: In<u64>) -> Result<Vec<u64>> {
    let properties = Properties::read(list);
    if !properties.has_only(&[]) {
        fail!(CL_INVALID_PROPERTY, "no property of memory objects is supported");
    }
    Ok(properties.words)
}

pub extern "system" fn create_buffer(
    context: Handle<Context>,
    flags: u64,
    size: usize,
    host: HostPointer,
    code: Out<cl_int>,
) -> Handle<Memory> {
    create_buffer_with_properties(context, In::null(), flags, size, host, code)
}

pub extern "system" fn create_buffer_with_properties(
    context: Handle<Context>,
    properties: In<u64>,
    flags: u64,
    size: usize,
    host: HostPointer,
    code: Out<cl_int>,
) -> Handle<Memory> {
    create(code, |call| {
        let context = call.get(context)?;
        let properties = memory_properties(properties)?;
        let flags = Flags::new(flags)?;
        let size = size as u64;
        Buffer::check_size(&context.own, size)?;
        flags.check_host_pointer(host)?;
        let data = (!host.is_null()).then(|| host.view(0..size));
        let buffer = Buffer::new(&context.own, flags.access(), size, data)?;
        Ok(Memory { properties, ..Memory::new(call, context, flags, Content::Buffer(buffer), host) })
    })
}

pub extern "system" fn create_sub_buffer(
    parent: Handle<Memory>,
    flags: u64,
    create_type: u32,
    region: In<cl_buffer_region>,
    code: Out<cl_int>,
) -> Handle<Memory> {
    create(code, |call| {
        let parent = call.get(parent)?;
        let whole = parent.buffer()?;
        let flags = parent.flags.of_view(flags)?;
        if create_type != CL_BUFFER_CREATE_TYPE_REGION {
            fail!(CL_INVALID_VALUE, "a sub-buffer's type must be CL_BUFFER_CREATE_TYPE_REGION");
        }
        let region = region.required("region")?;
        if region.size == 0 {
            fail!(CL_INVALID_BUFFER_SIZE, "a sub-buffer needs at least one byte");
        }
        let origin = region.origin as u64;
        let part = whole.with_access(flags.access())?.sub_buffer(origin, region.size as u64)?;
        Ok(Memory::view(call, parent, flags, Content::Buffer(part), origin))
    })
}

pub extern "system" fn get_mem_object_info(
    memory: Handle<Memory>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        let memory = call.get(memory)?;
        let info = match (query, &memory.content) {
            (CL_MEM_FLAGS, _) => Info::of(memory.flags.bits()),
            (CL_MEM_HOST_PTR, _) if memory.flags.uses_host_pointer() => Info::of(memory.mirror.start()?),
            (CL_MEM_HOST_PTR, _) => Info::of(HostPointer::default()),
            (CL_MEM_MAP_COUNT, _) => {
                Info::of(memory.mappings.borrow().values().map(Vec::len).sum::<usize>() as u32)
            }
            (CL_MEM_REFERENCE_COUNT, _) => Info::of(memory.reference_count()),
            (CL_MEM_CONTEXT, _) => Info::of(memory.context.handle()),
            (CL_MEM_ASSOCIATED_MEMOBJECT, _) => Info::of(memory.parent_handle()),
            (CL_MEM_USES_SVM_POINTER, _) => Info::flag(false),
            (CL_MEM_PROPERTIES, _) => Info::list(&memory.properties),
            (CL_MEM_OFFSET, Content::Image(..)) => Info::size(0),
            (_, Content::Buffer(buffer)) => buffer.query(query)?.into(),
            (_, Content::Image(image, _)) => image.query(query)?.into(),
        };
        info.send(room, value, size)
    })
}

pub extern "system" fn set_mem_object_destructor_callback(
    memory: Handle<Memory>,
    callback: Option<Function<(Handle<Memory>, UserData)>>,
    data: UserData,
) -> cl_int {
    status(|call| call.get(memory)?.mirror.destructors.add(memory, callback, data))
}
