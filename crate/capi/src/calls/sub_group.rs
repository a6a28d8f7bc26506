//! The queries about a kernel's sub-groups.

use super::kernel::{Kernel, named_device};
use crate::boundary::error::{Result, fail};
use crate::boundary::handle::Handle;
use crate::boundary::info::{Info, unknown_query};
use crate::boundary::pointer::{In, Out};
use crate::driver::call::status;
use opencl_sys::*;
use webcl_runtime::{Device, MAX_LOCAL_ITEMS};

const SIZE_BYTES: usize = size_of::<usize>();

pub extern "system" fn get_kernel_sub_group_info(
    kernel: Handle<Kernel>,
    device: Handle<Device>,
    query: u32,
    input_bytes: usize,
    input: In<usize>,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        let kernel = call.get(kernel)?;
        named_device(call, &kernel, device)?;
        let own = kernel.own.borrow();
        let signature = own.signature();
        let lanes = signature.sub_group_size() as usize;
        let info = match query {
            CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => {
                items(input, input_bytes).map(|_| Info::size(lanes))?
            }
            CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => Info::size(items(input, input_bytes)?.div_ceil(lanes)),
            CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
                if input_bytes != SIZE_BYTES {
                    fail!(CL_INVALID_VALUE, "the input must be one number of sub-groups");
                }
                let count = input.required("number of sub-groups")?;
                let dimensions = if value.is_null() { 3 } else { dimensions(room)? };
                Info::list(&local_size_for(signature, count, dimensions)[..dimensions])
            }
            CL_KERNEL_MAX_NUM_SUB_GROUPS => Info::size(MAX_LOCAL_ITEMS as usize / lanes),
            CL_KERNEL_COMPILE_NUM_SUB_GROUPS => Info::size(0),
            CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => {
                Info::size(signature.required_sub_group_size.unwrap_or(0) as usize)
            }
            _ => unknown_query(query)?,
        };
        info.send(room, value, size)
    })
}

/// Gives the number of dimensions in a local size of so many bytes.
fn dimensions(bytes: usize) -> Result<usize> {
    if !bytes.is_multiple_of(SIZE_BYTES) || !(1..=3).contains(&(bytes / SIZE_BYTES)) {
        fail!(CL_INVALID_VALUE, "a local size is one to three sizes, not {bytes} bytes");
    }
    Ok(bytes / SIZE_BYTES)
}

/// Gives the number of work-items in a local size.
fn items(local_size: In<usize>, bytes: usize) -> Result<usize> {
    let sizes = local_size.list(dimensions(bytes)? as u32, "local size")?;
    Ok(sizes.into_iter().fold(1, usize::saturating_mul))
}

/// Gives a local size that makes `count` whole sub-groups, or zeros if the kernel can have none.
fn local_size_for(kernel: &webcl_ir::Kernel, count: usize, dimensions: usize) -> [usize; 3] {
    let items = count.saturating_mul(kernel.sub_group_size() as usize);
    let size = kernel.required_local_size.map_or([items, 1, 1], |size| size.map(|side| side as usize));
    let product = |sides: &[usize]| sides.iter().copied().fold(1, usize::saturating_mul);
    let fits = (1..=MAX_LOCAL_ITEMS as usize).contains(&items);
    if fits && product(&size) == items && product(&size[dimensions..]) == 1 { size } else { [0; 3] }
}
