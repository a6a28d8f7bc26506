//! The device queries that WebCL lacks. The runtime answers the others.

use super::platform::{PROFILE, VERSION, VERSION_TEXT, extension_versions};
use crate::boundary::error::{Result, fail};
use crate::boundary::handle::Handle;
use crate::boundary::info::Info;
use crate::boundary::pointer::Out;
use crate::driver::call::{Call, status};
use crate::driver::system;
use opencl_sys::*;
use webcl_ir::SUB_GROUP_SIZES;
use webcl_runtime::{Device, MAX_IMAGE_DEPTH, MAX_LOCAL_ITEMS, SUB_BUFFER_ALIGNMENT, features};

// `opencl_sys` lacks the constants of `cl_ext_float_atomics`.
const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: u32 = 0x4231;
const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: u32 = 0x4232;
const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: u32 = 0x4233;
/// The bits are for loads and stores, sums and extremes: in global memory, and then in local memory.
const FLOAT_ATOMICS: u64 = 0b111 | 0b111 << 16;

/// A few variables of this size fit within the compiler's limit on all of a program's data.
const GLOBAL_VARIABLE_BYTES: usize = 16 << 20;

pub extern "system" fn get_device_info(
    device: Handle<Device>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| answer(call, &*call.get(device)?, query)?.send(room, value, size))
}

/// Commands are profiled by the host's clock, so the two times are one.
pub extern "system" fn get_device_and_host_timer(
    device: Handle<Device>,
    device_time: Out<u64>,
    host_time: Out<u64>,
) -> cl_int {
    status(|call| {
        call.get(device)?;
        if device_time.is_null() || host_time.is_null() {
            fail!(CL_INVALID_VALUE, "the call has nowhere to put a time");
        }
        let now = call.platform().now();
        device_time.set(now);
        host_time.set(now);
        Ok(())
    })
}

pub extern "system" fn get_host_timer(device: Handle<Device>, time: Out<u64>) -> cl_int {
    get_device_and_host_timer(device, time, time)
}

/// Gives the most pixels in a 1D image over a buffer. So many of the largest pixels fill the largest buffer.
fn max_buffer_pixels(device: &Device) -> usize {
    device.info().max_buffer_bytes as usize / size_of::<[f32; 4]>()
}

/// Programs that find a vendor's name in a device's go on to use that vendor's own queries, options and assembly.
fn without_vendor(name: &str) -> String {
    let is_vendor = |word: &&str| ["NVIDIA", "AMD", "Intel"].iter().any(|vendor| word.contains(vendor));
    name.split_whitespace().filter(|word| !is_vendor(word)).collect::<Vec<_>>().join(" ")
}

#[expect(non_upper_case_globals, reason = "OpenCL's header has such a name")]
fn answer(call: &Call, device: &Device, query: u32) -> Result<Info> {
    let extensions = || [vec![system::EXTENSION], device.extensions()].concat();
    let language = |major, minor| ("OpenCL C", make_version(major, minor, 0));
    Ok(match query {
        CL_DEVICE_PLATFORM => Info::of(call.platform().handle()),
        CL_DEVICE_PROFILE => Info::text(PROFILE),
        CL_DEVICE_VERSION => Info::text(VERSION_TEXT),
        CL_DEVICE_NUMERIC_VERSION => Info::of(VERSION),
        CL_DEVICE_NAME => Info::text(without_vendor(&device.info().name)),
        // Few programs have met a device with one unit, and some divide their work wrongly for it.
        CL_DEVICE_MAX_COMPUTE_UNITS => Info::of(device.info().compute_units.max(2)),
        CL_DRIVER_VERSION => Info::text(env!("CARGO_PKG_VERSION")),
        // No version has been submitted to Khronos.
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => Info::text("v0000-01-01-00"),
        CL_DEVICE_EXTENSIONS => Info::text(extensions().join(" ")),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => extension_versions(extensions()),
        // This names the newest version that is whole without optional features.
        CL_DEVICE_OPENCL_C_VERSION => Info::text("OpenCL C 1.2 "),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => {
            Info::versioned_names([language(1, 0), language(1, 1), language(1, 2), language(3, 0)])
        }
        CL_DEVICE_OPENCL_C_FEATURES => {
            Info::versioned_names(features(&device.extensions()).into_iter().map(|name| (name, VERSION)))
        }
        CL_DEVICE_LINKER_AVAILABLE | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => Info::flag(true),
        CL_DEVICE_REFERENCE_COUNT => Info::of(1u32),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => Info::of(SUB_BUFFER_ALIGNMENT as u32),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => Info::size(max_buffer_pixels(device)),
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => Info::size(MAX_IMAGE_DEPTH as usize),
        CL_DEVICE_PRINTF_BUFFER_SIZE => Info::size(webcl_runtime::PRINTF_BUFFER_BYTES as usize),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
            Info::size(device.preferred_group_multiple() as usize)
        }
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => Info::of(
            CL_DEVICE_ATOMIC_ORDER_RELAXED
                | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
                | CL_DEVICE_ATOMIC_SCOPE_DEVICE,
        ),
        CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT => Info::of(FLOAT_ATOMICS),
        CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT => {
            Info::of(if device.info().int64_atomics { FLOAT_ATOMICS } else { 0 })
        }
        CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT => Info::of(0u64),
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT | CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT => {
            Info::flag(true)
        }
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            Info::size(GLOBAL_VARIABLE_BYTES)
        }
        CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => device.query(CL_DEVICE_MAX_WRITE_IMAGE_ARGS)?.into(),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => Info::of(
            CL_DEVICE_ATOMIC_ORDER_RELAXED
                | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
                | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP,
        ),
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => Info::flag(true),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => Info::of(MAX_LOCAL_ITEMS / SUB_GROUP_SIZES[0]),
        CL_DEVICE_SUB_GROUP_SIZES_INTEL => Info::list(&SUB_GROUP_SIZES.map(|size| size as usize)),
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES => Info::of(
            CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED,
        ),
        // WebGPU does not tell whether a dot product is one instruction, so none of the six flags claims that.
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT
        | CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED => Info::list(&[CL_FALSE; 6]),
        // Zero stands for the type's own alignment.
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => Info::of(0u32),
        _ => match absent_feature(query) {
            Some(info) => info,
            None => device.query(query)?.into(),
        },
    })
}

/// Answers as OpenCL 3.0 prescribes for an optional feature that a device lacks.
fn absent_feature(query: u32) -> Option<Info> {
    Some(match query {
        CL_DEVICE_BUILT_IN_KERNELS | CL_DEVICE_IL_VERSION => Info::text(""),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION | CL_DEVICE_ILS_WITH_VERSION | CL_DEVICE_PARTITION_TYPE => {
            Info::empty()
        }
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS | CL_DEVICE_PIPE_SUPPORT => Info::flag(false),
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES
        | CL_DEVICE_IMAGE_PITCH_ALIGNMENT
        | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS
        | CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE => Info::of(0u32),
        CL_DEVICE_PARENT_DEVICE | CL_DEVICE_PARTITION_PROPERTIES => Info::of(0usize),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN
        | CL_DEVICE_SVM_CAPABILITIES
        | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
        | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => Info::of(0u64),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::without_vendor;

    #[test]
    fn a_name_keeps_the_model_alone() {
        assert_eq!(without_vendor("NVIDIA GeForce RTX 4090"), "GeForce RTX 4090");
        assert_eq!(without_vendor("AMD Radeon RX 6800 (RADV NAVI21)"), "Radeon RX 6800 (RADV NAVI21)");
        assert_eq!(without_vendor("Intel(R) UHD Graphics 620"), "UHD Graphics 620");
    }
}
