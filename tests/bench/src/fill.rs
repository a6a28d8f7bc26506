//! What a buffer of `workloads.json` holds at the start. It is the same on every run.

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use serde::Deserialize;
use serde_json::Number;
use std::num::{NonZeroU64, NonZeroUsize};
use webcl_reference::Element;

pub type ReadFile<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>>;

/// One generator makes this many elements, so that the number of threads changes nothing.
const CHUNK: usize = 1 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fill {
    Zeros,
    Ramp,
    Random,
    Signed,
    Values(Vec<Number>),
    File(String),
}

pub struct Contents<'a> {
    pub element: Element,
    pub count: u32,
    pub fill: &'a Fill,
    pub step: Option<u64>,
    pub below: Option<NonZeroU64>,
    pub seed: u64,
}

/// Encodes a number as a little-endian `element`.
pub fn encode(element: Element, number: &Number) -> Result<Vec<u8>> {
    let bits = match (element.is_float(), number.as_f64(), number.as_i128()) {
        (true, Some(value), _) => float_bits(element, value),
        (_, _, Some(value)) => value as u64,
        _ => bail!("{number} is not an integer"),
    };
    Ok(bits.to_le_bytes()[..element.size()].to_vec())
}

fn float_bits(element: Element, value: f64) -> u64 {
    if element == Element::Float { (value as f32).to_bits().into() } else { value.to_bits() }
}

impl Contents<'_> {
    pub fn make(&self, read: ReadFile) -> Result<Vec<u8>> {
        let Contents { element, count, fill, step, below, .. } = *self;
        let size = count as usize * element.size();
        let scale = below.map_or(1, NonZeroU64::get) as f64;
        // Floats and doubles get the same values, from 0 up to 1.
        let unit = |random: &mut Rng| f64::from(random.u32(..) >> 8) / f64::from(1 << 24);
        let bytes = match (fill, element.is_float(), below) {
            (Fill::Zeros, ..) => vec![0; size],
            (Fill::Ramp, is_float, _) => self.generate(|_, index| {
                let value = index.wrapping_mul(step.unwrap_or(1));
                if is_float { float_bits(element, value as f64) } else { value }
            }),
            (Fill::Random, true, _) => self.generate(|random, _| float_bits(element, unit(random) * scale)),
            (Fill::Random, _, Some(below)) => self.generate(|random, _| random.u64(..below.get())),
            (Fill::Random, _, None) => self.in_chunks(|chunk, random, _| random.fill(chunk)),
            (Fill::Signed, true, _) => {
                self.generate(|random, _| float_bits(element, (2.0 * unit(random) - 1.0) * scale))
            }
            (Fill::Signed, ..) => bail!("only floats and doubles can be filled with `signed`"),
            (Fill::Values(values), ..) => {
                ensure!(values.len() == count as usize, "there are {} values, not {count}", values.len());
                values.iter().map(|value| encode(element, value)).collect::<Result<Vec<_>>>()?.concat()
            }
            (Fill::File(path), ..) => {
                let contents = read(path)?;
                ensure!(contents.len() == size, "{path} has {} bytes, not {size}", contents.len());
                contents
            }
        };
        Ok(bytes)
    }

    /// Gives each element the low bytes of `value(random, index)`.
    fn generate(&self, value: impl Fn(&mut Rng, u64) -> u64 + Sync) -> Vec<u8> {
        fn each<const SIZE: usize>(chunk: &mut [u8], first: u64, mut value: impl FnMut(u64) -> u64) {
            for (element, index) in chunk.as_chunks_mut::<SIZE>().0.iter_mut().zip(first..) {
                element.copy_from_slice(&value(index).to_le_bytes()[..SIZE]);
            }
        }
        self.in_chunks(|chunk, random, first| {
            let value = |index| value(random, index);
            match self.element.size() {
                1 => each::<1>(chunk, first, value),
                2 => each::<2>(chunk, first, value),
                4 => each::<4>(chunk, first, value),
                _ => each::<8>(chunk, first, value),
            }
        })
    }

    /// Calls `fill(chunk, random, index of its first element)` on all cores.
    fn in_chunks(&self, fill: impl Fn(&mut [u8], &mut Rng, u64) + Sync) -> Vec<u8> {
        let mut bytes = vec![0; self.count as usize * self.element.size()];
        let mut chunks: Vec<_> = bytes.chunks_mut(CHUNK * self.element.size()).zip(0..).collect();
        let threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let share = chunks.len().div_ceil(threads).max(1);
        std::thread::scope(|scope| {
            for own in chunks.chunks_mut(share) {
                scope.spawn(|| {
                    for (chunk, number) in own {
                        let mut random = Rng::with_seed(self.seed << 32 | *number).fork();
                        fill(chunk, &mut random, *number * CHUNK as u64);
                    }
                });
            }
        });
        bytes
    }
}
