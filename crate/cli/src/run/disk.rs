//! The files of arguments, on disk.

use crate::console;
use std::io::Read;
use std::path::Path;
use webcl_data::array::MAX_BYTES;
use webcl_data::file::Files;

pub struct Disk;

impl Files for Disk {
    fn exists(&self, path: &str) -> bool {
        Path::new(path).exists()
    }

    /// A device or a pipe might never end, so reading stops at the size that no buffer has.
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        let mut bytes = vec![];
        match std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes)) {
            Ok(size) if size as u64 == MAX_BYTES => {
                Err(format!("cannot read {path}: it must be smaller than 2 GiB"))
            }
            Ok(_) => Ok(bytes),
            Err(error) => Err(format!("cannot read {path}: {error}")),
        }
    }

    fn note(&self, text: String) {
        console::note(text);
    }
}
