//! The answers of the `clGet…Info` calls, as C's bytes.

use super::error::{Result, fail};
use super::pointer::Out;
use opencl_sys::{CL_NAME_VERSION_MAX_NAME_SIZE, cl_name_version, cl_version};
use webcl_runtime::Answer;

pub struct Info(Vec<u8>);

impl Info {
    /// The type must be the specification's for the query, and have no padding.
    pub fn of<T: Copy>(value: T) -> Info {
        Info::list(&[value])
    }

    pub fn list<T: Copy>(values: &[T]) -> Info {
        // SAFETY: values with no padding are initialised bytes.
        Info(
            unsafe { std::slice::from_raw_parts(values.as_ptr().cast::<u8>(), size_of_val(values)) }.to_vec(),
        )
    }

    pub fn empty() -> Info {
        Info(Vec::new())
    }

    pub fn flag(value: bool) -> Info {
        Info::of(u32::from(value))
    }

    pub fn text(text: impl AsRef<[u8]>) -> Info {
        Info([text.as_ref(), &[0]].concat())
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
        if !value.is_null() && room < self.0.len() {
            fail!(CL_INVALID_VALUE, "the answer has {} bytes, but there is room for {room}", self.0.len());
        }
        value.set_all(&self.0);
        size.set(self.0.len());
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
            Answer::Size(value) => Info::of(value as usize),
            Answer::Sizes(values) => Info::list(&values.map(|value| value as usize)),
            Answer::Text(text) => Info::text(text),
        }
    }
}

pub fn unknown_query<T>(query: u32) -> Result<T> {
    fail!(CL_INVALID_VALUE, "{query:#x} is not a query that this object answers")
}
