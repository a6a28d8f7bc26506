//! What the driver writes to the program's standard streams.

use crate::boundary::program::program;

pub fn print(bytes: &[u8]) {
    if !bytes.is_empty() {
        program().print(bytes.into());
    }
}

pub fn note(message: &str) {
    program().note(message.trim_end());
}
