//! Turns the source's names into WGSL identifiers.

use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// These are WGSL's keywords and reserved words, and then the predeclared names that the printer uses.
const RESERVED: &str = "alias break case const const_assert continue continuing default diagnostic discard else \
    enable false fn for if let loop override requires return struct switch true var while \
    NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become binding_array \
    cast catch class co_await co_return co_yield coherent column_major common compile compile_fragment concept \
    const_cast consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do \
    dynamic_cast enum explicit export extends extern external fallthrough filter final finally friend from fxgroup \
    get goto groupshared highp impl implements import inline instanceof interface layout lowp macro macro_rules \
    match mediump meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation \
    non_coherent noncoherent noperspective null nullptr of operator package packoffset partition pass patch \
    pixelfragment precise precision premerge priv protected pub public readonly ref regardless register \
    reinterpret_cast require resource restrict self set shared sizeof smooth snorm static static_assert \
    static_cast std subroutine super target template this thread_local throw trait try type typedef typeid \
    typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where with \
    writeonly yield \
    array atomic bool f16 f32 f64 i32 u32 i64 u64 vec2 vec3 vec4 vec3u bitcast select min max abs floor ceil trunc round \
    sqrt inverseSqrt sin cos tan exp2 log2 fma countLeadingZeros countOneBits atomicLoad atomicStore atomicAdd \
    atomicSub atomicAnd atomicOr atomicXor atomicMin atomicMax atomicExchange atomicCompareExchangeWeak \
    workgroupBarrier storageBarrier workgroupUniformLoad storage uniform workgroup function private read write \
    read_write reverseBits pack2x16float unpack2x16float dot4I8Packed dot4U8Packed subgroupAny subgroupBallot \
    subgroupShuffle";

static RESERVED_SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| RESERVED.split_whitespace().collect());

/// Longer names are cut short.
const MAX_LENGTH: usize = 64;

#[derive(Clone, Default)]
pub struct Names {
    /// Each name in use maps to the last suffix that was tried after it.
    taken: FxHashMap<String, u32>,
}

impl Names {
    /// Returns a new identifier that is as like `hint` as it can be.
    pub fn unique(&mut self, hint: &str) -> String {
        let letters = hint.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' });
        let mut base: String = letters.skip_while(|&letter| letter == '_').take(MAX_LENGTH).collect();
        if !base.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            base.insert(0, 't');
        }
        if RESERVED_SET.contains(base.as_str()) {
            base.push('_');
        }
        let mut name = base.clone();
        let mut number = self.taken.get(&base).copied().unwrap_or(0);
        while self.taken.contains_key(&name) {
            number += 1;
            name = format!("{}_{number}", base.trim_end_matches('_'));
        }
        self.taken.insert(base, number);
        self.taken.entry(name.clone()).or_insert(0);
        name
    }
}
