//! What the ICD loader sees: three exported functions, and the dispatch table that every handle points to.

use super::table::TABLE;
use crate::boundary::handle::Handle;
use crate::boundary::pointer::{In, Out};
use crate::calls::{platform, sub_group};
use crate::driver::call::status;
use opencl_sys::cl_int;
use std::ffi::c_char;
use webcl_runtime::Platform;

/// The loader calls this first.
#[unsafe(export_name = "clIcdGetPlatformIDsKHR")]
extern "system" fn icd_get_platform_ids(
    room: u32,
    platforms: Out<Handle<Platform>>,
    count: Out<u32>,
) -> cl_int {
    status(|call| {
        call.registry.table.set((&raw const TABLE).expose_provenance());
        Ok(())
    });
    platform::get_platform_ids(room, platforms, count)
}

#[unsafe(export_name = "clGetPlatformInfo")]
extern "system" fn get_platform_info(
    platform: Handle<Platform>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    platform::get_platform_info(platform, query, room, value, size)
}

#[unsafe(export_name = "clGetExtensionFunctionAddress")]
extern "system" fn exported_function_address(name: In<c_char>) -> *const () {
    function_address(name)
}

/// The dispatch table names this and not the exported symbol, for which the loader's own would stand in.
pub extern "system" fn function_address(name: In<c_char>) -> *const () {
    match name.to_bytes().as_deref() {
        Some(b"clIcdGetPlatformIDsKHR") => icd_get_platform_ids as *const (),
        Some(b"clGetPlatformInfo") => platform::get_platform_info as *const (),
        Some(b"clGetKernelSubGroupInfoKHR") => sub_group::get_kernel_sub_group_info as *const (),
        _ => std::ptr::null(),
    }
}

/// Fills in a table. The entries that are left null are Direct3D's, which loaders reach only on a platform that lists them.
macro_rules! table {
    ($($entry:ident: $function:expr,)*) => {
        pub static TABLE: cl_icd::_cl_icd_dispatch = {
            // SAFETY: every entry is a function pointer that may be null.
            let mut table: cl_icd::_cl_icd_dispatch = unsafe { std::mem::zeroed() };
            // SAFETY: each function has the signature of its entry.
            $(table.$entry = unsafe { super::system::entry($function as *const ()) };)*
            table
        };
    };
}
pub(super) use table;

/// Gives `function` as the function pointer `F`.
pub const unsafe fn entry<F: Copy>(function: *const ()) -> F {
    // SAFETY: the caller knows the function's signature.
    unsafe { std::mem::transmute_copy(&function) }
}
