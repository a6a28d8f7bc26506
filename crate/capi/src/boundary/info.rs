//! The answers of the `clGet…Info` calls, as C's bytes.

use super::error::{Result, fail};
use super::pointer::Out;
use opencl_sys::{CL_NAME_VERSION_MAX_NAME_SIZE, cl_name_version, cl_version};
use webcl_runtime::Answer;

pub struct Info {
    bytes: Vec<u8>,
    /// This is the value of a size, which is a `size_t` or a `cl_ulong`. Programs for 64-bit hosts take one type for
    /// the other, so on a 32-bit host it has the width that the caller has room for.
    number: Option<u64>,
}

impl Info {
    /// The type must be the specification's for the query, and have no padding.
    pub fn of<T: Copy>(value: T) -> Info {
        Info::list(&[value])
    }

    pub fn list<T: Copy>(values: &[T]) -> Info {
        // SAFETY: values with no padding are initialised bytes.
        let bytes = unsafe { std::slice::from_raw_parts(values.as_ptr().cast::<u8>(), size_of_val(values)) };
        Info { bytes: bytes.to_vec(), number: None }
    }

    pub fn size(value: usize) -> Info {
        Info { number: Some(value as u64), ..Info::of(value) }
    }

    pub fn empty() -> Info {
        Info::list::<u8>(&[])
    }

    pub fn flag(value: bool) -> Info {
        Info::of(u32::from(value))
    }

    pub fn text(text: impl AsRef<[u8]>) -> Info {
        Info::list(&[text.as_ref(), &[0]].concat())
    }

    pub fn versioned_names<'a>(names: impl IntoIterator<Item = (&'a str, cl_version)>) -> Info {
        let entries = names.into_iter().map(|(text, version)| {
            let mut name = [0; CL_NAME_VERSION_MAX_NAME_SIZE];
            name[..text.len()].copy_from_slice(text.as_bytes());
            cl_name_version { version, name }
        });
        Info::list(&entries.collect::<Vec<_>>())
    }

    /// Hands the answer to a caller that has `room` bytes at `value`.
    pub fn send(self, room: usize, value: Out<u8>, size: Out<usize>) -> Result<()> {
        let Info { bytes, .. } = match self.number {
            Some(number) if room == size_of::<u64>() => Info::of(number),
            Some(number) if room == size_of::<usize>() => {
                Info::of(usize::try_from(number).unwrap_or(usize::MAX))
            }
            _ => self,
        };
        if !value.is_null() && room < bytes.len() {
            fail!(CL_INVALID_VALUE, "the answer has {} bytes, but there is room for {room}", bytes.len());
        }
        value.set_all(&bytes);
        size.set(bytes.len());
        Ok(())
    }
}

impl From<Answer> for Info {
    fn from(answer: Answer) -> Info {
        match answer {
            Answer::Bool(value) => Info::flag(value),
            Answer::Int(value) => Info::of(value),
            Answer::Uint(value) => Info::of(value),
            Answer::Ulong(value) => Info::of(value),
            Answer::Bytes(value) => Info { number: Some(value), ..Info::of(value) },
            Answer::Size(value) => Info::size(value as usize),
            Answer::Sizes(values) => Info::list(&values.map(|value| value as usize)),
            Answer::Text(text) => Info::text(text),
        }
    }
}

pub fn unknown_query<T>(query: u32) -> Result<T> {
    fail!(CL_INVALID_VALUE, "{query:#x} is not a query that this object answers")
}
