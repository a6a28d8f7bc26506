//! Finds out what a driver does where its interface leaves that open.

use super::batch::Binding;
use super::memory::{Memory, Purpose};
use super::pipeline::{Pipeline, Slot};
use super::readback::Reader;
use crate::backend::host::{Data, HostBytes, HostRegion};
use crate::backend::rect::Rect;
use crate::report::error::Result;
use std::rc::Rc;
use webcl_wgsl::{BindingType, Subgroups};

/// This says whether the driver can see that the addend in `fma(a, b, -(a * b))` is the same product. If it can, and
/// it splits `fma` into a product and a sum, the two products cancel.
#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    Visible,
    Opaque,
}

/// Asks `fma` for the rounding error of `(1 + e)²`, which for `e = 2^-12` is `e²`.
pub async fn fuses_mad(reader: &Rc<Reader>, product: Product) -> Result<bool> {
    let e = 1.0 / 4096.0;
    let factor = f32::to_le_bytes(1.0 + e);
    Ok(product_error(reader, 32, &factor, product).await? == f32::to_le_bytes(e * e))
}

/// OpenCL's doubles need an `fma` that rounds once, and subnormals: here the error is one.
pub async fn has_sound_doubles(reader: &Rc<Reader>) -> Result<bool> {
    let scale = 2f64.powi(-490);
    let e = 2f64.powi(-27);
    let factor = f64::to_le_bytes(scale * (1.0 + e));
    Ok(product_error(reader, 64, &factor, Product::Opaque).await?
        == f64::to_le_bytes((scale * e) * (scale * e)))
}

/// Gives the rounding error of a number's square. The product is also used by itself, as in the maths library: some drivers split
/// `fma` and fuse it again only if it is not.
async fn product_error(reader: &Rc<Reader>, bits: u32, factor: &[u8], product: Product) -> Result<Vec<u8>> {
    let head = if bits == 64 { "enable wgpu_f64;" } else { "" };
    let hidden = if product == Product::Opaque { "^ x[2]" } else { "" };
    let wgsl = format!(
        "{head} @group(0) @binding(0) var<storage, read_write> x: array<u{bits}>;
        @compute @workgroup_size(1) fn probe() {{
            let a = bitcast<f{bits}>(x[0]);
            let b = bitcast<f{bits}>(x[1]);
            let rounded = bitcast<f{bits}>(bitcast<u{bits}>(a * b) {hidden});
            x[0] = bitcast<u{bits}>(fma(a, b, -rounded));
        }}"
    );
    run(reader, &wgsl, &[factor, factor, &vec![0; factor.len()]].concat(), factor.len()).await
}

/// Each half is exactly the float beside it: the least and a middling subnormal, the greatest number, minus zero
/// and minus infinity.
const EXACT_HALVES: [(u32, f32); 5] = [
    (1, 1.0 / 16_777_216.0),
    (0x300, 3.0 / 65_536.0),
    (0x7bff, 65_504.0),
    (0x8000, -0.0),
    (0xfc00, f32::NEG_INFINITY),
];
/// Each half is the nearest to the float beside it: a tie each way, one between subnormals, and an overflow.
const ROUNDED_HALVES: [(u32, f32); 4] =
    [(0x6800, 2049.0), (0x6802, 2051.0), (2, 3.0 / 33_554_432.0), (0x7c00, 65_520.0)];

/// Tells whether `unpack2x16float` and `pack2x16float` are IEEE 754's conversions. WGSL lets them flush, round
/// either way, and do anything with what is not finite.
pub async fn converts_halves(reader: &Rc<Reader>) -> Result<[bool; 2]> {
    let cases = [&[(0x7e00, f32::NAN)][..], &EXACT_HALVES, &ROUNDED_HALVES].concat();
    let wgsl = format!(
        "@group(0) @binding(0) var<storage, read_write> x: array<vec2u>;
        @compute @workgroup_size({}) fn probe(@builtin(local_invocation_index) i: u32) {{
            x[i] = vec2(pack2x16float(vec2(bitcast<f32>(x[i].y), 0f)), bitcast<u32>(unpack2x16float(x[i].x).x));
        }}",
        cases.len()
    );
    let given: Vec<u8> =
        cases.iter().flat_map(|&(half, float)| [half, float.to_bits()]).flat_map(u32::to_le_bytes).collect();
    let got = run(reader, &wgsl, &given, given.len()).await?;
    let word = |case: usize, part: usize| u32::from_le_bytes(got.as_chunks().0[2 * case + part]);
    let widens = (1..=EXACT_HALVES.len()).all(|case| word(case, 1) == cases[case].1.to_bits());
    let narrows = (1..cases.len()).all(|case| word(case, 0) == cases[case].0);
    Ok([widens && f32::from_bits(word(0, 1)).is_nan(), narrows && word(0, 0) & 0x7fff > 0x7c00])
}

/// Tells whether a shader can take a half from a word's bits and put it back. The naga of Firefox and Deno has refused to.
pub async fn casts_halves(reader: &Rc<Reader>) -> Result<bool> {
    let wgsl = "enable f16; @group(0) @binding(0) var<storage, read_write> x: u32;
        @compute @workgroup_size(1) fn probe() {
            x = bitcast<u32>(vec2(bitcast<vec2<f16>>(x).x + 1h, 0h));
        }";
    let [one, two] = [0x3c00u32, 0x4000].map(u32::to_le_bytes);
    Ok(run(reader, wgsl, &one, 4).await? == two)
}

/// Tells whether an atomic sum of floats rounds a tie to even, down and up. Vulkan leaves its rounding open.
pub async fn adds_floats_atomically(reader: &Rc<Reader>) -> Result<bool> {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> x: array<atomic<f32>>;
        @compute @workgroup_size(2) fn probe(@builtin(local_invocation_index) i: u32) {
            atomicAdd(&x[i], 16777216f);
        }";
    let bytes = |floats: [f32; 2]| floats.map(f32::to_le_bytes).concat();
    Ok(run(reader, wgsl, &bytes([1.0, 3.0]), 8).await? == bytes([16_777_216.0, 16_777_220.0]))
}

/// Tells whether subgroups are runs of consecutive invocations, of a size that the adapter has admitted to. The
/// workgroup ends in a partial subgroup.
pub async fn has_consecutive_lanes(reader: &Rc<Reader>, subgroups: Subgroups) -> Result<bool> {
    const INVOCATIONS: u32 = 125;
    let Subgroups { min_lanes, max_lanes, needs_directive } = subgroups;
    let head = if needs_directive { "enable subgroups;" } else { "" };
    let wgsl = format!(
        "{head} @group(0) @binding(0) var<storage, read_write> right: atomic<u32>;
        @compute @workgroup_size({INVOCATIONS}) fn probe(
            @builtin(local_invocation_index) index: u32,
            @builtin(subgroup_invocation_id) lane: u32,
            @builtin(subgroup_size) size: u32,
        ) {{
            let first = subgroupShuffle(index, 0u);
            if lane == index % size && first == index - lane && size >= {min_lanes} && size <= {max_lanes} {{
                atomicAdd(&right, 1u);
            }}
        }}"
    );
    Ok(run(reader, &wgsl, &[0; 4], 4).await? == INVOCATIONS.to_le_bytes())
}

/// Runs one workgroup on a buffer of these bytes, and gives the first `length` of them afterwards.
async fn run(reader: &Rc<Reader>, wgsl: &str, bytes: &[u8], length: usize) -> Result<Vec<u8>> {
    let recorder = &reader.recorder;
    let memory = Memory::new(&recorder.device, bytes.len() as u32, Purpose::Storage)?;
    recorder.upload(&memory, 0, Data::Bytes(bytes))?;
    let slots = vec![Slot::storage(0, BindingType::Storage)];
    let pipeline = Pipeline::new(&recorder.device, wgsl, "probe", slots, true)?;
    // A dispatch of a refused shader would spoil the buffers that its batch shares with later ones.
    recorder.device.errors.settled().await;
    pipeline.error_state.check()?;
    recorder.dispatch(&pipeline, &[Binding::whole(&memory, true)], [1; 3], &|_| {})?;
    let rect = Rect::linear(0, length as u64);
    let result = HostBytes::zeros(rect.bytes())?;
    reader.read(&memory, rect, HostRegion { memory: result.clone(), rect })?.await?;
    Ok(result.0.take())
}
