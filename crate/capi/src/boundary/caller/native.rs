//! The memory and the functions of a caller that shares the driver's address space.
//!
//! Each `unsafe` function needs the caller's pointer to be valid for the length that comes with it.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use webcl_runtime::Data;

pub(super) unsafe fn read(from: *const u8, to: *mut u8, length: usize) {
    unsafe { to.copy_from(from, length) }
}

pub(super) unsafe fn write(to: *mut u8, Data::Bytes(bytes): Data) {
    unsafe { to.copy_from(bytes.as_ptr(), bytes.len()) }
}

pub(super) unsafe fn view<'a>(start: *const u8, length: usize) -> Data<'a> {
    Data::Bytes(unsafe { std::slice::from_raw_parts(start, length) })
}

pub(super) unsafe fn bytes<'a>(start: *const u8, length: usize) -> Cow<'a, [u8]> {
    Cow::Borrowed(unsafe { std::slice::from_raw_parts(start, length) })
}

pub(super) unsafe fn text_length(start: *const c_char) -> usize {
    unsafe { CStr::from_ptr(start) }.count_bytes()
}

/// Gives the most bytes that an object at `start` can have.
pub(super) fn room_after(start: *const u8) -> usize {
    (usize::MAX - start.addr()).min(isize::MAX as usize)
}

/// Gives zeros, or null. `size` must be above zero. The system commits their pages only when they are touched.
pub(super) unsafe fn allocate(size: usize) -> *mut u8 {
    Layout::array::<u8>(size).map_or(std::ptr::null_mut(), |layout| unsafe { alloc_zeroed(layout) })
}

pub(super) unsafe fn free(block: *mut u8, size: usize) {
    unsafe { dealloc(block, Layout::from_size_align_unchecked(size, 1)) }
}

/// A pointer to one of the caller's functions, which takes the `Arguments` and returns nothing.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Function<Arguments>(NonZeroUsize, PhantomData<fn(Arguments)>);

macro_rules! arities {
    ($(($($name:ident: $type:ident),*))*) => {$(
        impl<$($type),*> Function<($($type),*)> {
            pub fn call(self, $($name: $type),*) {
                let address = std::ptr::with_exposed_provenance::<()>(self.0.get());
                // SAFETY: such a value only arrives as the argument of an entry point, which declares its type.
                let function: extern "system" fn($($type),*) = unsafe { std::mem::transmute(address) };
                function($($name),*)
            }
        }
    )*};
}

arities! { (a: A, b: B) (a: A, b: B, c: C) (a: A, b: B, c: C, d: D) }
