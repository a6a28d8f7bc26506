//! `clRetain…` and `clRelease…`, for every kind of object.

use crate::boundary::handle::{Handle, Kind};
use crate::driver::call::status;
use opencl_sys::cl_int;
use webcl_runtime::Device;

pub extern "system" fn retain<T: Kind>(object: Handle<T>) -> cl_int {
    status(|call| {
        call.get(object)?.retain();
        Ok(())
    })
}

pub extern "system" fn release<T: Kind>(object: Handle<T>) -> cl_int {
    status(|call| call.release(object))
}

/// A root device has no count, and there are no sub-devices.
pub extern "system" fn retain_or_release_device(device: Handle<Device>) -> cl_int {
    status(|call| call.get(device).map(drop))
}
