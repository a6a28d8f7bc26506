//! Kernels' arguments.
//!
//! In OpenCL a kernel does not keep its memory objects alive, and hosts rely on a release to free memory. The runtime's
//! kernel does keep them, so a release takes the object out of each kernel that has been launched with it. A host that
//! releases an object before the first launch, which OpenCL leaves undefined, still gets that launch.

use super::kernel::Kernel;
use super::memory::{Content, Memory};
use super::sampler::Sampler;
use crate::boundary::error::{Result, fail};
use crate::boundary::handle::{Handle, Ref};
use crate::boundary::host::HostPointer;
use crate::driver::call::{Call, status};
use opencl_sys::cl_int;
use std::borrow::Cow;
use webcl_ir::{ArgumentKind, ImageAccess, Space};
use webcl_runtime::{Arg, MemoryAccess};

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
        let mut set = |arg: Arg, memory: Option<&Ref<Memory>>| {
            own.set_arg(index as usize, arg)?;
            if let Some(memory) = memory {
                memory.kernels.borrow_mut().insert(kernel.handle().address());
            }
            kernel.note_argument(index as usize, memory.map(|memory| memory.handle()));
            Ok(())
        };
        match kind {
            ArgumentKind::Pointer { space: Space::Local, .. } if value.is_null() => {
                set(Arg::Local(size as u64), None)
            }
            ArgumentKind::Pointer { space: Space::Local, .. } => {
                fail!(
                    CL_INVALID_ARG_VALUE,
                    "argument {index} is a __local pointer, so its value must be null"
                )
            }
            ArgumentKind::Pointer { .. } => match handle_at::<Memory>(value, size)? {
                Some(handle) if !handle.is_null() => {
                    let memory = call.get(handle)?;
                    set(memory_arg(&memory), Some(&memory))
                }
                _ => set(Arg::Null, None),
            },
            ArgumentKind::Image { access, .. } => {
                let image = image_at(call, value, size, access)?;
                set(memory_arg(&image), Some(&image))
            }
            ArgumentKind::Sampler => {
                set(Arg::Sampler(call.get(handle_at::<Sampler>(value, size)?.unwrap_or_default())?.own), None)
            }
            ArgumentKind::Value(number) => set(Arg::Value(&value_at(value, size, number.size())?), None),
            ArgumentKind::Record { size: expected, .. } => {
                set(Arg::Value(&value_at(value, size, expected)?), None)
            }
        }
    })
}

fn check_size(size: usize, expected: usize) -> Result<()> {
    if size != expected {
        fail!(CL_INVALID_ARG_SIZE, "the argument takes {expected} bytes, not {size}");
    }
    Ok(())
}

fn value_at<'a>(value: HostPointer, size: usize, expected: u32) -> Result<Cow<'a, [u8]>> {
    if value.is_null() {
        fail!(CL_INVALID_ARG_VALUE, "the argument's value cannot be null");
    }
    check_size(size, expected as usize)?;
    Ok(value.bytes(size))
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

pub extern "system" fn release_mem_object(memory: Handle<Memory>) -> cl_int {
    status(|call| {
        // The end of a view may also be that of its buffer.
        let chain = std::iter::successors(Some(call.get(memory)?), |memory| memory.parent.clone());
        let candidates: Vec<_> = chain.map(|memory| (memory.handle(), memory.kernels.clone())).collect();
        call.release(memory)?;
        for (memory, kernels) in candidates.into_iter().filter(|(memory, _)| call.get(*memory).is_err()) {
            let kernels = kernels.take().into_iter();
            for kernel in kernels.filter_map(|address| call.get(Handle::<Kernel>::from_address(address)).ok())
            {
                kernel.let_go_of(memory);
            }
        }
        Ok(())
    })
}
