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
    recorder.dispatch(&pipeline, &[Binding::whole(&memory, true)], [1; 3], &|_| {})?;
    let rect = Rect::linear(0, length as u64);
    let result = HostBytes::zeros(rect.bytes())?;
    reader.read(&memory, rect, HostRegion { memory: result.clone(), rect })?.await?;
    Ok(result.0.take())
}
