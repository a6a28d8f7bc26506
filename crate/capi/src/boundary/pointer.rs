//! The caller's pointers.
//!
//! Rust code can make only null ones: the others arrive as arguments of entry points. The specification has the caller
//! promise that each is null or valid for the length that comes with it, and every `unsafe` block here relies on that.

use super::caller;
use super::error::{Result, fail};
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use webcl_runtime::Data;

/// A `const T *`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct In<T: Copy>(pub(super) *const T);

/// A `T *` that the driver writes through.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Out<T: Copy>(*mut T);

/// A pointer that the driver only hands back to a callback.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct UserData(*mut c_void);

// SAFETY: the specification lets a callback run on any thread.
unsafe impl Send for UserData {}

impl UserData {
    /// Refuses data that comes with no callback.
    pub fn check_has<F>(self, callback: Option<F>) -> Result<()> {
        if callback.is_none() && !self.0.is_null() {
            fail!(CL_INVALID_VALUE, "there is user data, but no callback");
        }
        Ok(())
    }
}

impl<T: Copy> In<T> {
    pub fn null() -> In<T> {
        In(std::ptr::null())
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn get(self) -> Option<T> {
        self.at(0)
    }

    pub fn at(self, index: usize) -> Option<T> {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: see the module's comment.
        (!self.is_null()).then(|| unsafe {
            caller::read(self.0.wrapping_add(index).cast(), value.as_mut_ptr().cast(), size_of::<T>());
            value.assume_init()
        })
    }

    /// Gives nothing if the pointer is null.
    pub fn to_vec(self, count: usize) -> Vec<T> {
        if self.is_null() {
            return Vec::new();
        }
        let mut values = Vec::<T>::with_capacity(count);
        // SAFETY: see the module's comment.
        unsafe {
            caller::read(self.0.cast(), values.as_mut_ptr().cast(), count * size_of::<T>());
            values.set_len(count);
        }
        values
    }

    /// Gives a list that may be empty, and whose pointer must be null exactly then. Messages call its items `what`.
    pub fn list(self, count: u32, what: &str) -> Result<Vec<T>> {
        if self.is_null() != (count == 0) {
            fail!(CL_INVALID_VALUE, "the list of {what} must be null exactly if its length is zero");
        }
        Ok(self.to_vec(count as usize))
    }

    pub fn required(self, what: &str) -> Result<T> {
        let Some(value) = self.get() else { fail!(CL_INVALID_VALUE, "the {what} cannot be null") };
        Ok(value)
    }

    pub fn cast<U: Copy>(self) -> In<U> {
        In(self.0.cast())
    }
}

impl In<c_char> {
    /// Gives the bytes before the terminating zero.
    pub fn to_bytes(self) -> Option<Vec<u8>> {
        // SAFETY: see the module's comment.
        (!self.is_null()).then(|| self.cast().to_vec(unsafe { caller::text_length(self.0) }))
    }

    pub fn to_text(self) -> Option<String> {
        self.to_bytes().map(|bytes| String::from_utf8_lossy(&bytes).into())
    }
}

/// A list of names and values, ended by a name of zero.
pub struct Properties<T> {
    /// The list is as the host gave it, with its terminator. It is empty if the pointer was null.
    pub words: Vec<T>,
}

impl<T: Copy + Default + PartialEq> Properties<T> {
    pub fn read(list: In<T>) -> Properties<T> {
        let mut words = Vec::new();
        while let Some(name) = list.at(words.len()) {
            words.push(name);
            if name == T::default() {
                break;
            }
            words.extend(list.at(words.len()));
        }
        Properties { words }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (T, T)> {
        self.words.chunks_exact(2).map(|pair| (pair[0], pair[1]))
    }

    pub fn get(&self, name: T) -> Option<T> {
        self.pairs().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    /// Tells whether each name is among the `known` ones, and comes once.
    pub fn has_only(&self, known: &[T]) -> bool {
        known.iter().filter(|&&name| self.get(name).is_some()).count() == self.pairs().count()
    }
}

impl<T: Copy> Out<T> {
    pub fn null() -> Out<T> {
        Out(std::ptr::null_mut())
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Does nothing if the pointer is null, which is how a caller says that it does not want a result.
    pub fn set(self, value: T) {
        self.set_all(&[value]);
    }

    pub fn set_all(self, values: &[T]) {
        if !self.is_null() {
            // SAFETY: see the module's comment.
            unsafe {
                let bytes = std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values));
                caller::write(self.0.cast(), Data::Bytes(bytes));
            }
        }
    }

    /// Answers a call that lists things: the first `room` go here, and the number of them all to `count`.
    pub fn set_list(self, values: &[T], room: u32, count: Out<u32>) -> Result<()> {
        if room == 0 && !self.is_null() {
            fail!(CL_INVALID_VALUE, "the list has room for no entry");
        }
        self.set_all(&values[..values.len().min(room as usize)]);
        count.set(values.len() as u32);
        Ok(())
    }

    /// Gives the pointer as one to values that the caller has put there.
    pub fn as_input<U: Copy>(self) -> In<U> {
        In(self.0.cast())
    }
}
