//! The memory and the functions of a caller that is another wasm module.
//!
//! Its pointers are addresses in its own memory, so they are never followed here, and a wrong one cannot harm this
//! module. The functions are `unsafe` where their native twins are.

use super::program::program;
use js_sys::Uint8Array;
use std::borrow::Cow;
use std::ffi::c_char;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use webcl_runtime::Data;

/// Growth replaces the caller's memory, so a view must not be kept.
fn array(start: *const u8, length: usize) -> Uint8Array {
    program().view(start.addr(), length)
}

pub(super) unsafe fn read(from: *const u8, to: *mut u8, length: usize) {
    // SAFETY: `to` has room for `length` bytes, and the view has exactly so many.
    unsafe { array(from, length).raw_copy_to_ptr(to) }
}

pub(super) unsafe fn write(to: *mut u8, data: Data) {
    data.copy_to_array(&array(to, data.size() as usize), 0);
}

pub(super) unsafe fn view<'a>(start: *const u8, length: usize) -> Data<'a> {
    Data::Array(array(start, length))
}

pub(super) unsafe fn bytes<'a>(start: *const u8, length: usize) -> Cow<'a, [u8]> {
    Cow::Owned(array(start, length).to_vec())
}

pub(super) unsafe fn text_length(start: *const c_char) -> usize {
    program().text_length(start.addr())
}

/// Gives the most bytes that an object at `start` can have.
pub(super) fn room_after(start: *const u8) -> usize {
    (program().memory_size() - start.addr() as f64) as usize
}

/// Gives zeros, or null.
pub(super) unsafe fn allocate(size: usize) -> *mut u8 {
    std::ptr::without_provenance_mut(program().allocate(size))
}

pub(super) unsafe fn free(block: *mut u8, _size: usize) {
    program().free(block.addr());
}

/// The index, in the caller's table, of a function that takes the `Arguments` and returns nothing.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Function<Arguments>(NonZeroUsize, PhantomData<fn(Arguments)>);

/// Every argument of a callback is a handle, a pointer or a 32-bit number.
fn word<T>(value: T) -> u32 {
    const { assert!(size_of::<T>() == size_of::<u32>()) };
    // SAFETY: the sizes are equal, and none of those types has padding.
    unsafe { std::mem::transmute_copy(&value) }
}

macro_rules! arities {
    ($(($($name:ident: $type:ident),*))*) => {$(
        impl<$($type),*> Function<($($type),*)> {
            pub fn call(self, $($name: $type),*) {
                program().call_back(self.0.get(), &[$(word($name)),*]);
            }
        }
    )*};
}

arities! { (a: A, b: B) (a: A, b: B, c: C) (a: A, b: B, c: C, d: D) }
