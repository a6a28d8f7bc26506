//! What the driver writes to the process's standard streams.

use std::io::Write;

/// Writes kernels' output through C's `stdout`, so that it keeps its place among the host's own lines.
pub fn print(bytes: &[u8]) {
    if bytes.is_empty() {
        return;
    }
    // SAFETY: the bytes are valid, and C's streams have their own locks.
    unsafe {
        let stdout = libc_stdhandle::stdout();
        libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stdout);
        libc::fflush(stdout);
    }
}

/// Writes a message to standard error, which may be closed.
pub fn note(message: &str) {
    _ = writeln!(std::io::stderr(), "webcl: {}", message.trim_end());
}
