//! Kernels, their arguments and their queries.

use super::memory::{Content, Memory};
use super::program::Program;
use super::sampler::Sampler;
use crate::boundary::error::{Result, fail};
use crate::boundary::handle::{Handle, Kind, Listener, Ref};
use crate::boundary::host::HostPointer;
use crate::boundary::info::{Info, unknown_query};
use crate::boundary::pointer::{In, Out};
use crate::driver::call::{Call, create, status};
use opencl_sys::*;
use std::cell::RefCell;
use std::ffi::c_char;
use webcl_ir::{ArgumentKind, ImageAccess, Qualifiers, Space};
use webcl_runtime::{Arg, Device, MemoryAccess};

#[derive(Clone)]
pub struct Kernel {
    pub own: RefCell<webcl_runtime::Kernel>,
    pub program: Ref<Program>,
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
        Ok(Kernel { own: own.into(), program })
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
            let add =
                |own| call.registry.add(Kernel { own: RefCell::new(own), program: program.clone() }).retain();
            kernels.set_all(&all.into_iter().map(add).collect::<Vec<_>>());
        }
        Ok(())
    })
}

pub extern "system" fn clone_kernel(kernel: Handle<Kernel>, code: Out<cl_int>) -> Handle<Kernel> {
    create(code, |call| Ok(Kernel::clone(&*call.get(kernel)?)))
}

pub extern "system" fn set_kernel_arg(
    kernel: Handle<Kernel>,
    index: u32,
    size: usize,
    value: HostPointer,
) -> cl_int {
    status(|call| {
        let kernel = call.get(kernel)?;
        let mut own = kernel.own.borrow_mut();
        let kind = own.parameter(index as usize)?.kind.clone();
        let mut set = |arg: Arg| Ok(own.set_arg(index as usize, arg)?);
        match kind {
            ArgumentKind::Pointer { space: Space::Local, .. } if value.is_null() => {
                set(Arg::Local(size as u64))
            }
            ArgumentKind::Pointer { space: Space::Local, .. } => {
                fail!(
                    CL_INVALID_ARG_VALUE,
                    "argument {index} is a __local pointer, so its value must be null"
                )
            }
            ArgumentKind::Pointer { .. } => match handle_at::<Memory>(value, size)? {
                Some(handle) if !handle.is_null() => set(memory_arg(&*call.get(handle)?)),
                _ => set(Arg::Null),
            },
            ArgumentKind::Image { access, .. } => set(memory_arg(&*image_at(call, value, size, access)?)),
            ArgumentKind::Sampler => {
                set(Arg::Sampler(call.get(handle_at::<Sampler>(value, size)?.unwrap_or_default())?.own))
            }
            ArgumentKind::Value(number) => set(value_arg(value, size, number.size())?),
            ArgumentKind::Record { size: expected, .. } => set(value_arg(value, size, expected)?),
        }
    })
}

fn check_size(size: usize, expected: usize) -> Result<()> {
    if size != expected {
        fail!(CL_INVALID_ARG_SIZE, "the argument takes {expected} bytes, not {size}");
    }
    Ok(())
}

fn value_arg<'a>(value: HostPointer, size: usize, expected: u32) -> Result<Arg<'a>> {
    if value.is_null() {
        fail!(CL_INVALID_ARG_VALUE, "the argument's value cannot be null");
    }
    check_size(size, expected as usize)?;
    Ok(Arg::Value(value.bytes(0..expected.into())))
}

fn handle_at<T>(value: HostPointer, size: usize) -> Result<Option<Handle<T>>> {
    check_size(size, size_of::<Handle<T>>())?;
    Ok(value.as_input().get())
}

fn image_at(call: &Call, value: HostPointer, size: usize, access: ImageAccess) -> Result<Ref<Memory>> {
    let image = call.get(handle_at::<Memory>(value, size)?.unwrap_or_default())?;
    image.image()?;
    match (access, image.flags.access()) {
        (_, MemoryAccess::ReadWrite)
        | (ImageAccess::ReadOnly, MemoryAccess::ReadOnly)
        | (ImageAccess::WriteOnly, MemoryAccess::WriteOnly) => Ok(image),
        _ => fail!(CL_INVALID_ARG_VALUE, "the image's flags do not allow the parameter's access"),
    }
}

fn memory_arg(memory: &Memory) -> Arg<'_> {
    match &memory.content {
        Content::Buffer(buffer) => Arg::Buffer(buffer),
        Content::Image(image, _) => Arg::Image(image),
    }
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
