//! Reads each input as a program binary. A panic, a large allocation and a binary that changes when it is written
//! and read again are all findings. What a binary holds is source, which the other fuzzer covers.

#![no_main]

#[path = "../../../crate/capi/src/calls/binary.rs"]
mod binary;

use binary::Binary;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    // Hardly any input would get past the checksum by itself.
    let with_header = [b"WEBCLBIN\x01\0\0\0", &crc32fast::hash(bytes).to_le_bytes()[..], bytes].concat();
    for read in [bytes, &with_header].into_iter().flat_map(Binary::decode) {
        assert_eq!(Binary::decode(&read.encode()), Ok(read));
    }
});
