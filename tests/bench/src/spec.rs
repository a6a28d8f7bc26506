//! The launches of `workloads.json`. `README.md` has the format.

use crate::fill::{Contents, Fill, ReadFile, encode};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Number;
use std::collections::HashMap;
use std::num::NonZeroU64;
use webcl_reference::{Arg, Element, Image, Launch, Memory};

const MAX_ITERATIONS: usize = 1 << 20;

/// A launch, and those that follow it on the same memory.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    kernel: Option<String>,
    global: Vec<u32>,
    local: Option<Vec<u32>>,
    args: Vec<ArgSpec>,
    #[serde(default)]
    then: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a step of `then` or `do` is neither a launch nor a loop, or has a wrong field"
)]
enum Step {
    Launch(Spec),
    Loop(Loop),
}

/// A loop of the host's.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Loop {
    r#for: String,
    from: Value,
    to: Value,
    /// The counter is multiplied by this after each iteration. Without it, one is added.
    times: Option<f64>,
    /// These two buffers exchange their names after each iteration.
    swap: Option<[String; 2]>,
    r#do: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Value {
    Number(Number),
    Counter(String),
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
    Scalar { scalar: Element, value: Value },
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

impl Spec {
    /// Makes the inputs and unrolls the loops. With `as_double`, each float buffer and scalar is a double.
    pub fn expand(
        &self,
        default_kernel: &str,
        as_double: bool,
        read: ReadFile,
    ) -> Result<(Vec<Memory>, Vec<Launch>)> {
        let mut expansion = Expansion {
            default_kernel,
            as_double,
            read,
            buffers: HashMap::new(),
            counters: HashMap::new(),
            iterations: 0,
            memories: Vec::new(),
            launches: Vec::new(),
        };
        expansion.launch(self)?;
        Ok((expansion.memories, expansion.launches))
    }
}

struct Expansion<'a> {
    default_kernel: &'a str,
    as_double: bool,
    read: ReadFile<'a>,
    buffers: HashMap<&'a str, usize>,
    counters: HashMap<&'a str, u64>,
    iterations: usize,
    memories: Vec<Memory>,
    launches: Vec<Launch>,
}

impl<'a> Expansion<'a> {
    fn steps(&mut self, steps: &'a [Step]) -> Result<()> {
        steps.iter().try_for_each(|step| match step {
            Step::Launch(spec) => self.launch(spec),
            Step::Loop(spec) => self.repeat(spec),
        })
    }

    fn launch(&mut self, spec: &'a Spec) -> Result<()> {
        let dimensions = spec.global.len();
        let matched = spec.local.as_ref().is_none_or(|local| local.len() == dimensions);
        ensure!((1..=3).contains(&dimensions) && matched, "`global` needs 1 to 3 sizes, and `local` as many");
        let args = spec.args.iter().map(|arg| self.argument(arg)).collect::<Result<_>>()?;
        let kernel = spec.kernel.as_deref().unwrap_or(self.default_kernel).to_owned();
        self.launches.push(Launch { kernel, global: spec.global.clone(), local: spec.local.clone(), args });
        self.steps(&spec.then)
    }

    fn repeat(&mut self, spec: &'a Loop) -> Result<()> {
        let bound = |value| self.number(value)?.as_u64().context("`from` and `to` must be whole numbers");
        let mut counter = bound(&spec.from)?;
        let last = bound(&spec.to)?;
        let falls = spec.times.is_some_and(|times| times < 1.0);
        while if falls { counter >= last } else { counter <= last } {
            self.iterations += 1;
            ensure!(self.iterations <= MAX_ITERATIONS, "the loops take over {MAX_ITERATIONS} iterations");
            self.counters.insert(&spec.r#for, counter);
            self.steps(&spec.r#do)?;
            if let Some([a, b]) = &spec.swap {
                let swapped = [(&**a, self.buffer(b)?), (&**b, self.buffer(a)?)];
                self.buffers.extend(swapped);
            }
            counter = spec.times.map_or(counter.saturating_add(1), |times| (counter as f64 * times) as u64);
        }
        self.counters.remove(&*spec.r#for);
        Ok(())
    }

    fn argument(&mut self, arg: &'a ArgSpec) -> Result<Arg> {
        Ok(match arg {
            &ArgSpec::Buffer(BufferSpec {
                buffer,
                count,
                ref fill,
                step,
                below,
                ref name,
                image,
                output,
            }) => {
                let element = self.element(buffer);
                let memory = self.memories.len();
                let contents = Contents { element, count, fill, step, below, seed: memory as u64 };
                self.memories.push(Memory { element, bytes: contents.make(self.read)?, image, output });
                self.buffers.extend(name.as_deref().map(|name| (name, memory)));
                Arg::Memory { memory }
            }
            ArgSpec::Use { r#use: name } => Arg::Memory { memory: self.buffer(name)? },
            ArgSpec::Local { local } => Arg::Local { local: *local },
            ArgSpec::Scalar { scalar, value } => {
                let element = self.element(*scalar);
                Arg::Value { value: encode(element, &self.number(value)?)?, element }
            }
            ArgSpec::Bytes { bytes } => Arg::Value { value: bytes.clone(), element: Element::Uchar },
        })
    }

    fn element(&self, written: Element) -> Element {
        if self.as_double && written == Element::Float { Element::Double } else { written }
    }

    fn buffer(&self, name: &str) -> Result<usize> {
        self.buffers.get(name).copied().with_context(|| format!("no earlier buffer is called `{name}`"))
    }

    fn number(&self, value: &Value) -> Result<Number> {
        match value {
            Value::Number(number) => Ok(number.clone()),
            Value::Counter(name) => {
                let counter = self.counters.get(&**name).map(|&counter| counter.into());
                counter.with_context(|| format!("no loop around this counts `{name}`"))
            }
        }
    }
}
