//! Finds out what a driver does where its interface leaves that open, or where drivers are known to be wrong. A
//! shader may rely on such a behaviour only if a probe has seen it.

use super::batch::Binding;
use super::device::NATIVE;
use super::memory::{Memory, Purpose};
use super::pipeline::{Pipeline, Slot};
use super::readback::Reader;
use crate::backend::host::{Data, HostBytes, HostRegion};
use crate::backend::rect::Rect;
use crate::report::error::{Result, fail};
use std::rc::Rc;
use webcl_passes::{Doubles, Singles};
use webcl_wgsl::{BindingType, Target};
use wgpu::Features;

/// A shader that runs as one workgroup, on one buffer.
struct Probe {
    /// A device that lacks these is not probed.
    needs: Features,
    wgsl: &'static str,
    /// The buffer starts as these words.
    given: &'static [u32],
    /// This is given the buffer's words afterwards, or none if the shader was refused or not tried.
    conclude: fn(&[u32], &mut Target),
}

const MAX_PROBE_BYTES: u32 = 256;
const ITERATIONS: u32 = 70_000;

/// Mesa 22's lavapipe silently leaves a shader's loops after 65,535 iterations. A compiler with fast math may
/// choose a comparison that is true for a NaN, and take it that a product's bits are not those of an infinity.
const BASICS: Probe = Probe {
    needs: Features::empty(),
    wgsl: "@group(0) @binding(0) var<storage, read_write> x: array<u32>;
        @compute @workgroup_size(1) fn probe() {
            var power = 1u;
            for (var i = x[0]; i > 0u; i--) { power *= 3u; }
            x[0] = power;
            let a = bitcast<f32>(x[1]);
            let never = x[4] != 0u;
            x[1] = u32((a == bitcast<f32>(x[2])) != never);
            x[2] = u32((a < bitcast<f32>(x[3])) != never);
            x[3] = u32((a <= bitcast<f32>(x[5])) != never);
            let large = bitcast<f32>(x[6]);
            let size = bitcast<u32>(fma(large, large, bitcast<f32>(x[4]))) & 0x7fffffffu;
            x[4] = u32(i32(size) < 0x7f800000);
            x[5] = u32(size != 0x7f800000u);
        }",
    given: &[ITERATIONS, NAN, NAN, 1f32.to_bits(), 0, NAN, 1e30f32.to_bits()],
    conclude: |got, target| target.keeps_non_finite = matches!(got, [_, 0, 0, 0, 0, 0, _]),
};
const NAN: u32 = 0x7fc0_0000;

/// Asks `fma` for the rounding error of a product. The product is also used by itself, as in the maths library: some
/// drivers split `fma` and fuse it again only if it is not. `$hidden` keeps the driver from seeing that the addend is
/// the same product.
macro_rules! product_error {
    ($types:literal, $hidden:literal) => {
        concat!(
            $types,
            "@group(0) @binding(0) var<storage, read_write> x: array<Bits>;
            @compute @workgroup_size(1) fn probe() {
                let a = bitcast<Float>(x[0]);
                let b = bitcast<Float>(x[1]);
                let rounded = bitcast<Float>(bitcast<Bits>(a * b)",
            $hidden,
            ");
                x[0] = bitcast<Bits>(fma(a, b, -rounded));
            }"
        )
    };
}

/// The rounding error of `(1 + E)²` is `E²`.
const E: f32 = 1.0 / 4096.0;

const FUSED_MAD: Probe = Probe {
    needs: Features::empty(),
    wgsl: product_error!("alias Float = f32; alias Bits = u32;", " ^ x[2]"),
    given: &[(1.0 + E).to_bits(), (1.0 + E).to_bits(), 0],
    conclude: |got, target| {
        if got.first() == Some(&(E * E).to_bits()) {
            target.floats.singles = Singles::Fused;
        }
    },
};

/// If the driver splits `fma` into a product and a sum, the two products cancel.
const WHOLE_FMA: Probe = Probe {
    wgsl: product_error!("alias Float = f32; alias Bits = u32;", ""),
    conclude: |got, target| target.splits_fma = got.first() != Some(&(E * E).to_bits()),
    ..FUSED_MAD
};

/// Each pair is a half and a float. First come a NaN, and then halves that are exactly their floats: the least and a
/// middling subnormal, the greatest number, minus zero and minus infinity. The rest are the nearest to their floats: a
/// tie each way, one between subnormals, and an overflow.
const HALVES: [[u32; 2]; 10] = [
    [0x7e00, NAN],
    [1, (1f32 / 16_777_216.0).to_bits()],
    [0x300, (3f32 / 65_536.0).to_bits()],
    [0x7bff, 65_504f32.to_bits()],
    [0x8000, (-0f32).to_bits()],
    [0xfc00, f32::NEG_INFINITY.to_bits()],
    [0x6800, 2049f32.to_bits()],
    [0x6802, 2051f32.to_bits()],
    [2, (3f32 / 33_554_432.0).to_bits()],
    [0x7c00, 65_520f32.to_bits()],
];
const LAST_EXACT_HALF: usize = 5;

/// WGSL lets `unpack2x16float` and `pack2x16float` flush, round either way, and do anything with what is not finite.
const HALF_CONVERSIONS: Probe = Probe {
    needs: Features::empty(),
    wgsl: "@group(0) @binding(0) var<storage, read_write> x: array<vec2u>;
        @compute @workgroup_size(10) fn probe(@builtin(local_invocation_index) i: u32) {
            x[i] = vec2(pack2x16float(vec2(bitcast<f32>(x[i].y), 0f)), bitcast<u32>(unpack2x16float(x[i].x).x));
        }",
    given: HALVES.as_flattened(),
    conclude: |got, target| {
        let [[half, float], pairs @ ..] = got.as_chunks().0 else { return };
        let agree = |part: usize, count| pairs.iter().zip(&HALVES[1..]).take(count).all(|(a, b)| a[part] == b[part]);
        target.floats.widens_halves = f32::from_bits(*float).is_nan() && agree(1, LAST_EXACT_HALF);
        target.floats.narrows_halves = half & 0x7fff > 0x7c00 && agree(0, pairs.len());
    },
};

/// Takes a half from a word's bits, and puts it back. The naga of Firefox and Deno has refused to.
const HALF_CASTS: Probe = Probe {
    needs: Features::SHADER_F16,
    wgsl: "enable f16; @group(0) @binding(0) var<storage, read_write> x: u32;
        @compute @workgroup_size(1) fn probe() {
            x = bitcast<u32>(vec2(bitcast<vec2<f16>>(x).x + 1h, 0h));
        }",
    given: &[0x3c00],
    conclude: |got, target| target.floats.halves = got == [0x4000],
};

macro_rules! count_consecutive_lanes {
    ($head:literal) => {
        concat!(
            $head,
            "@group(0) @binding(0) var<storage, read_write> x: array<atomic<u32>>;
        @compute @workgroup_size(125) fn probe(
            @builtin(local_invocation_index) i: u32,
            @builtin(subgroup_invocation_id) lane: u32,
            @builtin(subgroup_size) size: u32,
        ) {
            let first = subgroupShuffle(i, 0u);
            atomicAdd(&x[0], u32(lane == i % size && first == i - lane));
            atomicMin(&x[1], size);
            atomicMax(&x[2], size);
        }"
        )
    };
}

/// Subgroups must be runs of consecutive invocations, of a size that the adapter has admitted to. The workgroup ends in
/// a partial subgroup.
const CONSECUTIVE_LANES: Probe = Probe {
    needs: Features::SUBGROUP,
    wgsl: if NATIVE { count_consecutive_lanes!("") } else { count_consecutive_lanes!("enable subgroups;") },
    given: &[0, u32::MAX, 0],
    conclude: |got, target| {
        target.subgroups.take_if(|claimed| {
            !matches!(*got, [125, least, most] if least >= claimed.min_lanes && most <= claimed.max_lanes)
        });
    },
};

/// Gives the words of each number, the low one first.
const fn words<const N: usize>(numbers: [u64; N]) -> [[u32; 2]; N] {
    let mut words = [[0; 2]; N];
    let mut at = 0;
    while at < N {
        words[at] = [numbers[at] as u32, (numbers[at] >> 32) as u32];
        at += 1;
    }
    words
}

const LONGS: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0x1_2345_6789];

/// Most GPUs have no 64-bit integers, and their drivers stand in for them.
const LONG_ARITHMETIC: Probe = Probe {
    needs: Features::SHADER_INT64,
    wgsl: "@group(0) @binding(0) var<storage, read_write> x: array<u64>;
        @compute @workgroup_size(1) fn probe() {
            let a = x[0];
            let b = x[1];
            x[0] = a * b + (a << (u32(b) & 63u));
            x[1] = bitcast<u64>(bitcast<i64>(a) >> 37u) - u64(countOneBits(u32(a >> 32u)));
        }",
    given: words(LONGS).as_flattened(),
    conclude: |got, target| {
        let [a, b] = LONGS;
        let sum = a.wrapping_mul(b).wrapping_add(a << (b & 63));
        let difference = (a as i64 >> 37) as u64 - u64::from((a >> 32).count_ones());
        target.native_int64 = got == words([sum, difference]).as_flattened();
        target.int64_atomics &= target.native_int64;
    },
};

/// This is `2^-490 * (1 + 2^-27)`, so the rounding error of its square is the subnormal `2^-1034`.
const SMALL_DOUBLE: u64 = (1023 - 490) << 52 | 1 << (52 - 27);

/// OpenCL's doubles need an `fma` that rounds once, and subnormals.
const SOUND_DOUBLES: Probe = Probe {
    needs: Features::SHADER_INT64.union(Features::SHADER_F64),
    wgsl: product_error!("enable wgpu_f64; alias Float = f64; alias Bits = u64;", " ^ x[2]"),
    given: words([SMALL_DOUBLE, SMALL_DOUBLE, 0]).as_flattened(),
    conclude: |got, target| {
        if target.native_int64 && got.starts_with(words([1 << (1074 - 1034)]).as_flattened()) {
            target.floats.doubles = Doubles::Fused;
        }
    },
};

/// An atomic sum of floats must round a tie to even, down and up. Vulkan leaves its rounding open.
const FLOAT_ATOMICS: Probe = Probe {
    needs: Features::SHADER_FLOAT32_ATOMIC,
    wgsl: "@group(0) @binding(0) var<storage, read_write> x: array<atomic<f32>>;
        @compute @workgroup_size(2) fn probe(@builtin(local_invocation_index) i: u32) {
            atomicAdd(&x[i], 16777216f);
        }",
    given: &[1f32.to_bits(), 3f32.to_bits()],
    conclude: |got, target| target.float_atomics = got == [16_777_216.0, 16_777_220.0].map(f32::to_bits),
};

const STANDARD: &[Probe] = &[FUSED_MAD, WHOLE_FMA, HALF_CONVERSIONS, HALF_CASTS, CONSECUTIVE_LANES];
/// A later one may depend on what an earlier one found.
const NATIVE_ONLY: &[Probe] = if NATIVE { &[LONG_ARITHMETIC, SOUND_DOUBLES, FLOAT_ATOMICS] } else { &[] };

/// Gives `target` what the device is seen to do, and takes away the subgroups and 64-bit atomics that it only claims. A
/// portable device has the least of everything, and so is only checked for faults.
pub async fn refine(
    target: &mut Target,
    reader: &Rc<Reader>,
    features: Features,
    is_portable: bool,
) -> Result<()> {
    let mut probes = vec![&BASICS];
    if !is_portable {
        probes.extend(STANDARD.iter().chain(NATIVE_ONLY));
    }
    let results = run(&probes, reader, features).await?;
    if results[0].first() != Some(&3u32.wrapping_pow(ITERATIONS)) {
        fail!(DeviceNotAvailable, "the GPU's driver does not run a long loop to its end: update it");
    }
    probes.iter().zip(&results).for_each(|(probe, got)| (probe.conclude)(got, target));
    Ok(())
}

/// The host waits twice, however many probes there are: for the shaders, and for their results.
async fn run(probes: &[&Probe], reader: &Rc<Reader>, features: Features) -> Result<Vec<Vec<u32>>> {
    let recorder = &reader.recorder;
    let device = &recorder.device;
    let mut pipelines = vec![];
    for (index, probe) in probes.iter().enumerate().filter(|(_, probe)| features.contains(probe.needs)) {
        let slots = vec![Slot::storage(0, BindingType::Storage)];
        pipelines.push((index, Pipeline::new(device, probe.wgsl, "probe", slots, true)?));
    }
    device.errors.settled().await;
    // The first probe is one that every device must take.
    pipelines[0].1.error_state.check()?;
    // A dispatch of a refused shader would spoil the buffer that it shares with the others.
    pipelines.retain(|(_, pipeline)| pipeline.error_state.check().is_ok());

    let stride = device.limits.alignment.max(MAX_PROBE_BYTES);
    let memory = Memory::new(device, stride * probes.len() as u32, Purpose::Storage)?;
    for &(index, _) in &pipelines {
        let bytes: Vec<u8> = probes[index].given.iter().flat_map(|word| word.to_le_bytes()).collect();
        recorder.upload(&memory, stride * index as u32, Data::Bytes(&bytes))?;
    }
    for (index, pipeline) in &pipelines {
        let start = stride * *index as u32;
        let binding = Binding { memory: memory.clone(), range: start..start + stride, written: true };
        recorder.dispatch(pipeline, &[binding], [1; 3], &|_| {})?;
    }
    let rect = Rect::linear(0, u64::from(stride) * probes.len() as u64);
    let bytes = HostBytes::zeros(rect.bytes())?;
    reader.read(&memory, rect, HostRegion { memory: bytes.clone(), rect })?.await?;

    let bytes = bytes.0.take();
    let mut results = vec![vec![]; probes.len()];
    for (index, _) in pipelines {
        let words = bytes[stride as usize * index..].as_chunks().0.iter().take(probes[index].given.len());
        results[index] = words.map(|&word| u32::from_le_bytes(word)).collect();
    }
    Ok(results)
}

#[cfg(test)]
mod tests {
    use super::*;
    use webcl_wgsl::Subgroups;

    #[test]
    fn a_driver_that_refuses_or_fails_the_probes_is_trusted_with_nothing() {
        let subgroups = Some(Subgroups { min_lanes: 32, max_lanes: 32, needs_directive: false });
        for is_refused in [true, false] {
            let mut target = Target { subgroups, int64_atomics: true, ..Target::WEBGPU };
            for probe in [&BASICS].into_iter().chain(STANDARD).chain(NATIVE_ONLY) {
                assert!(4 * probe.given.len() as u32 <= MAX_PROBE_BYTES);
                let got = vec![1; if is_refused { 0 } else { probe.given.len() }];
                (probe.conclude)(&got, &mut target);
            }
            assert_eq!(target, Target { keeps_non_finite: false, ..Target::WEBGPU });
        }
    }
}
