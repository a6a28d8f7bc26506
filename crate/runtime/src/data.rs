//! The host's side of a transfer. In a browser, bytes go straight between an array and the device, and never
//! through this module's own memory.

use crate::Result;
use crate::error::fail;
use std::ops::Range;

/// Bytes to write.
#[derive(Clone)]
pub enum Data<'a> {
    Bytes(&'a [u8]),
    #[cfg(target_arch = "wasm32")]
    Array(js_sys::Uint8Array),
}

/// Where the bytes of a read go.
#[derive(Clone)]
pub enum Sink {
    /// Into its result.
    Result,
    /// Here, leaving its result empty.
    #[cfg(target_arch = "wasm32")]
    Array(js_sys::Uint8Array),
}

/// Room for so many bytes.
pub(crate) fn reserve(size: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if bytes.try_reserve_exact(size).is_err() {
        fail!(OutOfHostMemory, "there is no room for a copy of {size} bytes");
    }
    Ok(bytes)
}

impl<'a> Data<'a> {
    pub(crate) fn size(&self) -> usize {
        match self {
            Data::Bytes(bytes) => bytes.len(),
            #[cfg(target_arch = "wasm32")]
            Data::Array(array) => array.length() as usize,
        }
    }

    pub(crate) fn part(&self, range: Range<usize>) -> Data<'a> {
        match self {
            Data::Bytes(bytes) => Data::Bytes(&bytes[range]),
            #[cfg(target_arch = "wasm32")]
            Data::Array(array) => Data::Array(array.subarray(range.start as u32, range.end as u32)),
        }
    }

    pub(crate) fn to_vec(&self) -> Result<Vec<u8>> {
        let mut copy = reserve(self.size())?;
        match self {
            Data::Bytes(bytes) => copy.extend_from_slice(bytes),
            #[cfg(target_arch = "wasm32")]
            Data::Array(array) => {
                copy.resize(self.size(), 0);
                array.copy_to(&mut copy);
            }
        }
        Ok(copy)
    }
}

impl Sink {
    pub(crate) fn part(&self, _range: Range<usize>) -> Result<Sink> {
        match self {
            Sink::Result => Ok(Sink::Result),
            #[cfg(target_arch = "wasm32")]
            Sink::Array(target) if (target.length() as usize) < _range.end => {
                fail!(InvalidValue, "the array was detached or shrunk before the read arrived")
            }
            #[cfg(target_arch = "wasm32")]
            Sink::Array(target) => Ok(Sink::Array(target.subarray(_range.start as u32, _range.end as u32))),
        }
    }

    /// Gives the read's result.
    pub(crate) fn take(&self, data: Data) -> Result<Vec<u8>> {
        match self {
            Sink::Result => data.to_vec(),
            #[cfg(target_arch = "wasm32")]
            Sink::Array(target) => {
                match data {
                    _ if data.size() != target.length() as usize => {
                        fail!(InvalidValue, "the array was detached or shrunk before the read arrived")
                    }
                    _ if data.size() == 0 => {}
                    Data::Bytes(bytes) => target.copy_from(bytes),
                    Data::Array(array) => target.set(&array, 0),
                }
                Ok(Vec::new())
            }
        }
    }
}
