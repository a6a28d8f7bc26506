//! Kernels and their queries.

use super::memory::Memory;
use super::program::Program;
use crate::boundary::error::{Result, fail};
use crate::boundary::handle::{Handle, Kind, Listener, Ref};
use crate::boundary::info::{Info, unknown_query};
use crate::boundary::pointer::{In, Out};
use crate::driver::call::{Call, create, status};
use opencl_sys::*;
use std::cell::{Cell, RefCell};
use std::ffi::c_char;
use webcl_ir::{ArgumentKind, ImageAccess, Qualifiers, Space};
use webcl_runtime::Device;

#[derive(Clone)]
pub struct Kernel {
    pub own: RefCell<webcl_runtime::Kernel>,
    pub program: Ref<Program>,
    pub launch_count: Cell<u64>,
    memories: RefCell<Vec<Option<MemoryArgument>>>,
}

#[derive(Clone)]
struct MemoryArgument {
    memory: Handle<Memory>,
    /// This was the kernel's count of launches when the argument was set.
    set_at: u64,
}

impl Kernel {
    fn new(own: webcl_runtime::Kernel, program: Ref<Program>) -> Kernel {
        let memories = vec![None; own.signature().args.len()].into();
        Kernel { own: own.into(), program, launch_count: Cell::new(0), memories }
    }

    pub fn note_argument(&self, index: usize, memory: Option<Handle<Memory>>) {
        let set_at = self.launch_count.get();
        self.memories.borrow_mut()[index] = memory.map(|memory| MemoryArgument { memory, set_at });
    }

    /// Unsets the arguments that are this object, if a launch has used them.
    pub fn let_go_of(&self, memory: Handle<Memory>) {
        for (index, entry) in self.memories.borrow_mut().iter_mut().enumerate() {
            let is_spent = |argument: &mut MemoryArgument| {
                argument.memory.address() == memory.address() && argument.set_at < self.launch_count.get()
            };
            if entry.take_if(is_spent).is_some() {
                self.own.borrow_mut().unset_arg(index);
            }
        }
    }
}

impl Kind for Kernel {
    const NAME: &str = "kernel";
    const INVALID: cl_int = CL_INVALID_KERNEL;

    fn listener(&self) -> Option<Listener> {
        self.program.listener()
    }
}

pub extern "system" fn create_kernel(
    program: Handle<Program>,
    name: In<c_char>,
    code: Out<cl_int>,
) -> Handle<Kernel> {
    create(code, |call| {
        let program = call.get(program)?;
        let Some(name) = name.to_text() else { fail!(CL_INVALID_VALUE, "the kernel's name cannot be null") };
        let own = program.own.borrow().kernel(&name)?;
        Ok(Kernel::new(own, program))
    })
}

pub extern "system" fn create_kernels_in_program(
    program: Handle<Program>,
    room: u32,
    kernels: Out<Handle<Kernel>>,
    count: Out<u32>,
) -> cl_int {
    status(|call| {
        let program = call.get(program)?;
        let all = program.own.borrow().kernels()?;
        if !kernels.is_null() && (room as usize) < all.len() {
            fail!(CL_INVALID_VALUE, "the program has {} kernels, but there is room for {room}", all.len());
        }
        count.set(all.len() as u32);
        if !kernels.is_null() {
            let add = |own| call.registry.add(Kernel::new(own, program.clone())).retain();
            kernels.set_all(&all.into_iter().map(add).collect::<Vec<_>>());
        }
        Ok(())
    })
}

pub extern "system" fn clone_kernel(kernel: Handle<Kernel>, code: Out<cl_int>) -> Handle<Kernel> {
    create(code, |call| Ok(Kernel::clone(&*call.get(kernel)?)))
}

pub extern "system" fn get_kernel_info(
    kernel: Handle<Kernel>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        let kernel = call.get(kernel)?;
        let own = kernel.own.borrow();
        let info = match query {
            CL_KERNEL_REFERENCE_COUNT => Info::of(kernel.reference_count()),
            CL_KERNEL_CONTEXT => Info::of(kernel.program.context.handle()),
            CL_KERNEL_PROGRAM => Info::of(kernel.program.handle()),
            CL_KERNEL_ATTRIBUTES => Info::text(&own.signature().attributes),
            _ => own.query(query)?.into(),
        };
        info.send(room, value, size)
    })
}

pub extern "system" fn get_kernel_work_group_info(
    kernel: Handle<Kernel>,
    device: Handle<Device>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        let kernel = call.get(kernel)?;
        let device = named_device(call, &kernel, device)?;
        let info = match query {
            // The driver beneath does not tell what it spills.
            CL_KERNEL_SPILL_MEM_SIZE_INTEL => Info::of(0u64),
            _ => kernel.own.borrow().query_work_group(Some(&device), query)?.into(),
        };
        info.send(room, value, size)
    })
}

/// Gives the device that a query about a kernel is for. It may be null if the kernel has only one.
pub fn named_device(call: &Call, kernel: &Kernel, device: Handle<Device>) -> Result<Ref<Device>> {
    let device = match &kernel.program.devices[..] {
        [only] if device.is_null() => only.clone(),
        _ => call.get(device)?,
    };
    if !kernel.program.devices.iter().any(|own| ***own == **device) {
        fail!(CL_INVALID_DEVICE, "the device is not one of the kernel's");
    }
    Ok(device)
}

pub extern "system" fn get_kernel_arg_info(
    kernel: Handle<Kernel>,
    index: u32,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        let kernel = call.get(kernel)?;
        let own = kernel.own.borrow();
        let parameter = own.parameter(index as usize)?;
        if !kernel.program.has_argument_info.get() {
            fail!(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the program's options lack `-cl-kernel-arg-info`");
        }
        let info = match query {
            CL_KERNEL_ARG_NAME => Info::text(&parameter.name),
            CL_KERNEL_ARG_TYPE_NAME => Info::text(&parameter.full_type_name),
            CL_KERNEL_ARG_TYPE_QUALIFIER => {
                let Qualifiers { is_const, is_restrict, is_volatile } = parameter.qualifiers;
                let bit = |is_set: bool, bit: u32| if is_set { u64::from(bit) } else { 0 };
                Info::of(
                    bit(is_const, CL_KERNEL_ARG_TYPE_CONST)
                        | bit(is_restrict, CL_KERNEL_ARG_TYPE_RESTRICT)
                        | bit(is_volatile, CL_KERNEL_ARG_TYPE_VOLATILE),
                )
            }
            CL_KERNEL_ARG_ADDRESS_QUALIFIER => Info::of(match parameter.kind {
                ArgumentKind::Pointer { space: Space::Local, .. } => CL_KERNEL_ARG_ADDRESS_LOCAL,
                ArgumentKind::Pointer { space: Space::Constant, .. } => CL_KERNEL_ARG_ADDRESS_CONSTANT,
                ArgumentKind::Pointer { .. } | ArgumentKind::Image { .. } => CL_KERNEL_ARG_ADDRESS_GLOBAL,
                _ => CL_KERNEL_ARG_ADDRESS_PRIVATE,
            }),
            CL_KERNEL_ARG_ACCESS_QUALIFIER => Info::of(match parameter.kind {
                ArgumentKind::Image { access: ImageAccess::ReadOnly, .. } => CL_KERNEL_ARG_ACCESS_READ_ONLY,
                ArgumentKind::Image { access: ImageAccess::WriteOnly, .. } => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
                ArgumentKind::Image { .. } => CL_KERNEL_ARG_ACCESS_READ_WRITE,
                _ => CL_KERNEL_ARG_ACCESS_NONE,
            }),
            _ => unknown_query(query)?,
        };
        info.send(room, value, size)
    })
}
