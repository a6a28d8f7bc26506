//! The launches of `workloads.json`, and the inputs that they describe. `README.md` has the format.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Number;
use std::collections::HashMap;
use std::num::NonZeroU64;
use webcl_opencl::{Arg, Element, Image, Launch, Memory};

type ReadFile<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>>;

/// A launch, and those that follow it on the same memory.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    kernel: Option<String>,
    global: Vec<u32>,
    local: Option<Vec<u32>>,
    args: Vec<ArgSpec>,
    #[serde(default)]
    then: Vec<Spec>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "an argument is none of buffer, use, local, scalar and bytes, or has a wrong field"
)]
enum ArgSpec {
    Buffer(BufferSpec),
    Use { r#use: String },
    Local { local: u32 },
    Scalar { scalar: Element, value: Number },
    Bytes { bytes: Vec<u8> },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BufferSpec {
    buffer: Element,
    count: u32,
    fill: Fill,
    step: Option<u64>,
    below: Option<NonZeroU64>,
    name: Option<String>,
    image: Option<Image>,
    #[serde(default)]
    output: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Fill {
    Zeros,
    Ramp,
    Random,
    File(String),
}

impl Spec {
    /// Makes the inputs. They are the same on every run.
    pub fn expand(&self, default_kernel: &str, read: ReadFile) -> Result<(Vec<Memory>, Vec<Launch>)> {
        let (mut memories, mut launches, mut named) = (Vec::new(), Vec::new(), HashMap::new());
        let mut random = fastrand::Rng::with_seed(1);
        let mut pending = vec![self];
        while let Some(spec) = pending.pop() {
            pending.extend(spec.then.iter().rev());
            let dimensions = spec.global.len();
            let matched = spec.local.as_ref().is_none_or(|local| local.len() == dimensions);
            ensure!(
                (1..=3).contains(&dimensions) && matched,
                "`global` needs 1 to 3 sizes, and `local` as many"
            );
            let mut args = Vec::new();
            for arg in &spec.args {
                args.push(match arg {
                    ArgSpec::Buffer(buffer) => {
                        let memory = memories.len();
                        named.extend(buffer.name.as_ref().map(|name| (name, memory)));
                        let bytes = buffer.contents(&mut random, read)?;
                        memories.push(Memory {
                            element: buffer.buffer,
                            bytes,
                            image: buffer.image,
                            output: buffer.output,
                        });
                        Arg::Memory { memory }
                    }
                    ArgSpec::Use { r#use: name } => Arg::Memory {
                        memory: *named
                            .get(name)
                            .with_context(|| format!("no earlier buffer is called `{name}`"))?,
                    },
                    ArgSpec::Local { local } => Arg::Local { local: *local },
                    ArgSpec::Scalar { scalar, value } => {
                        Arg::Value { value: encode(*scalar, value)?, element: *scalar }
                    }
                    ArgSpec::Bytes { bytes } => Arg::Value { value: bytes.clone(), element: Element::Uchar },
                });
            }
            let kernel = spec.kernel.as_deref().unwrap_or(default_kernel).to_owned();
            launches.push(Launch { kernel, global: spec.global.clone(), local: spec.local.clone(), args });
        }
        Ok((memories, launches))
    }
}

fn encode(element: Element, number: &Number) -> Result<Vec<u8>> {
    match (element, number.as_f64(), number.as_i128()) {
        (Element::Float, Some(value), _) => Ok((value as f32).to_le_bytes().to_vec()),
        (_, _, Some(value)) => Ok(value.to_le_bytes()[..element.size()].to_vec()),
        _ => bail!("{number} is not an integer"),
    }
}

impl BufferSpec {
    fn contents(&self, random: &mut fastrand::Rng, read: ReadFile) -> Result<Vec<u8>> {
        let size = self.buffer.size();
        let mut bytes = vec![0; self.count as usize * size];
        let is_float = self.buffer == Element::Float;
        let float_bits = |value: f32| u64::from(value.to_bits());
        match (&self.fill, self.below) {
            (Fill::Zeros, _) => {}
            (Fill::Ramp, _) => fill(&mut bytes, size, |index| {
                let value = index.wrapping_mul(self.step.unwrap_or(1));
                if is_float { float_bits(value as f32) } else { value }
            }),
            (Fill::Random, below) if is_float => {
                let scale = below.map_or(1, NonZeroU64::get) as f32 / (1 << 24) as f32;
                fill(&mut bytes, size, |_| float_bits((random.u32(..) >> 8) as f32 * scale));
            }
            (Fill::Random, Some(below)) => fill(&mut bytes, size, |_| random.u64(..below.get())),
            (Fill::Random, None) => random.fill(&mut bytes),
            (Fill::File(path), _) => {
                let contents = read(path)?;
                ensure!(
                    contents.len() == bytes.len(),
                    "{path} has {} bytes, not {}",
                    contents.len(),
                    bytes.len()
                );
                bytes = contents;
            }
        }
        Ok(bytes)
    }
}

/// Gives each element of `size` bytes the low bytes of `value(index)`.
fn fill(bytes: &mut [u8], size: usize, mut value: impl FnMut(u64) -> u64) {
    for (element, index) in bytes.chunks_exact_mut(size).zip(0..) {
        element.copy_from_slice(&value(index).to_le_bytes()[..size]);
    }
}
