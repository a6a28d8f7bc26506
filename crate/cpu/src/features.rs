//! Describes the optional parts of WebAssembly that a module may use, and tests an engine for them.

use crate::emit::Assembler;
use wasm_encoder::{Ieee32, ValType};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Features {
    /// The memory is shared between threads.
    pub threads: bool,
    /// The engine has relaxed SIMD, and its multiply-add rounds once.
    pub relaxed: bool,
}

impl Features {
    /// Returns a module that an engine refuses, or whose `run` traps, unless the engine is `relaxed`.
    pub fn probe(threads: bool) -> Vec<u8> {
        let mut asm = Assembler::default();
        let count = [(); 3].map(|()| asm.param(ValType::I32))[2];
        // With a count of 1, the square is odd and above 2^24, and only a fused sum keeps its last bit.
        for _ in 0..2 {
            asm.op().local_get(count).i32_const(4096).i32_add().f32_convert_i32_u().f32x4_splat();
        }
        asm.op().f32_const(Ieee32::from(-16_785_408.0)).f32x4_splat().f32x4_relaxed_madd();
        asm.op().i32x4_extract_lane(0).i32_eqz();
        asm.when();
        asm.op().unreachable();
        asm.end();
        crate::encode(asm.finish(Vec::new()).into_iter().collect(), threads)
    }
}
