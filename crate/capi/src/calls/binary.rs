//! Program binaries.
//!
//! A binary holds a program's source, the headers that it included and its options, and no code. Loading one
//! compiles that source as any other, so no binary can get round the guards, and each works on every device.
//! `docs/driver.md` has the format.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const MAGIC: &[u8; 8] = b"WEBCLBIN";
/// Every later release must read every version that an earlier one wrote.
const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum BinaryKind {
    Object,
    Library,
    Executable,
}

/// A translation unit, with all that is needed to compile it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceUnit {
    pub source: Vec<u8>,
    pub options: String,
    /// These are the included files, by the paths at which the preprocessor found them.
    pub headers: BTreeMap<String, Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binary {
    pub kind: BinaryKind,
    /// There is at least one unit.
    pub units: Vec<SourceUnit>,
}

impl Binary {
    pub fn encode(&self) -> Vec<u8> {
        let body = postcard::to_allocvec(self).expect("every list has a known length");
        [MAGIC, &VERSION.to_le_bytes()[..], &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    /// An error says what is wrong with the bytes.
    pub fn decode(bytes: &[u8]) -> Result<Binary, String> {
        const DAMAGED: &str = "the binary is damaged";
        let rest = bytes.strip_prefix(MAGIC).ok_or("the binary is not one that this driver made")?;
        let (version, rest) = rest.split_first_chunk().ok_or(DAMAGED)?;
        let (checksum, body) = rest.split_first_chunk().ok_or(DAMAGED)?;
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(format!("the binary has format {version}, and this driver reads format {VERSION}"));
        }
        if u32::from_le_bytes(*checksum) != crc32fast::hash(body) {
            return Err(DAMAGED.into());
        }
        match postcard::take_from_bytes::<Binary>(body) {
            Ok((binary, [])) if !binary.units.is_empty() => Ok(binary),
            _ => Err(DAMAGED.into()),
        }
    }
}
