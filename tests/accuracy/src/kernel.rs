//! Evaluates expressions on a device.

use crate::{Precision, Result};
use webcl_runtime::{Arg, Device, Executable, Kernel, Options, Queue, Range};

/// Builds a kernel that gives each of `calls` for each `ulong4 in`, from which `declarations` take the
/// arguments.
pub fn build(precision: Precision, declarations: &str, calls: &[&str]) -> Result<Kernel> {
    let ty = precision.name();
    let width = calls.len();
    let stores: Vec<_> = calls.iter().map(|call| format!("*out++ = ({call});")).collect();
    let stores = stores.join("\n");
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void sweep(global const ulong4 *inputs, global {ty} *out) {{
            ulong4 in = inputs[get_global_id(0)];
            out += get_global_id(0) * {width};
            {declarations}
            {stores}
        }}"
    );
    Ok(Kernel::new(
        &Executable::build("sweep.cl", source.as_bytes(), &Options::default(), &|_| None)?,
        "sweep",
    )?)
}

/// Gives `width` results for each input.
pub fn run(
    device: &Device,
    kernel: &mut Kernel,
    precision: Precision,
    inputs: impl Iterator<Item = [u64; 4]>,
    width: usize,
) -> Result<Vec<f64>> {
    // One local size for every batch, so that the kernel is compiled once.
    const GROUP: usize = 64;
    let inputs: Vec<_> = inputs.map(|words| words.map(u64::to_le_bytes)).collect();
    let size = precision.bits() as usize / 8;
    let queue = Queue::on(device);
    let input = queue.context().create_buffer_from(inputs.as_flattened().as_flattened())?;
    let output = queue.context().create_buffer((size * width * inputs.len()) as u64)?;
    kernel.set_arg(0, Arg::Buffer(&input))?;
    kernel.set_arg(1, Arg::Buffer(&output))?;
    queue
        .launch(kernel, &Range::new(&[inputs.len().next_multiple_of(GROUP) as u64]).local(&[GROUP as u64]))?;
    let bytes = queue.read(&output)?;
    let bits = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    Ok(bytes.chunks(size).map(|bytes| precision.decode(bits(bytes))).collect())
}
