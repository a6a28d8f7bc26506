//! Runs each float maths function on a device, and finds its worst error against double precision.

pub mod functions;
mod judge;
mod reference;
mod sample;

use functions::Function;
use sample::Arguments;
use std::error::Error;
use std::{fmt, thread};
use webcl_runtime::{Arg, Device, Kernel, Options, Program, Range};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The most samples in one launch.
const BATCH: u32 = 1 << 20;

/// The result that was furthest from its reference. It prints as a row under [`TABLE_HEADING`].
pub struct Worst<'a> {
    function: &'a Function,
    arguments: Arguments,
    got: f32,
    error: f64,
}

pub const TABLE_HEADING: &str =
    "| Function | Bound (ULP) | Worst (ULP) | At | Verdict |\n| --- | --: | --: | --- | --- |";

impl Worst<'_> {
    pub fn is_within_bound(&self) -> bool {
        self.error <= self.function.bound
    }

    fn or_worse(self, other: Self) -> Self {
        if other.error > self.error { other } else { self }
    }
}

impl fmt::Display for Worst<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Worst { function, arguments, got, error } = *self;
        let Arguments { x, y, z, n } = arguments;
        let values = [format!("{x:?}"), format!("{y:?}"), format!("{z:?}"), n.to_string()];
        let used = "xyzn".chars().zip(values).filter(|&(name, _)| error > 0.0 && function.uses(name));
        let at = used.map(|(_, value)| value).collect::<Vec<_>>().join(", ");
        write!(out, "| `{}` | {} | {error:.2} | {at} | ", function.name, function.bound)?;
        if self.is_within_bound() {
            write!(out, "ok |")
        } else {
            write!(out, "**over**: {got:?} for {:?} |", (function.reference)(arguments) as f32)
        }
    }
}

/// Tries the special values, then `samples` others. The same count always gives the same arguments.
pub fn sweep<'a>(device: &Device, function: &'a Function, samples: u32) -> Result<Worst<'a>> {
    let mut kernel = build(&function.call)?;
    let special = sample::special(function.focus, function.uses('y') || function.uses('n'));
    let random = (0..samples)
        .step_by(BATCH as usize)
        .map(|done| sample::random(function.focus, BATCH.min(samples - done), done.into()));
    let mut found = Vec::new();
    for batch in [special].into_iter().chain(random).filter(|batch| !batch.is_empty()) {
        let results = run(device, &mut kernel, &batch)?;
        found.extend(worst_of(function, &batch, &results));
    }
    Ok(found.into_iter().reduce(Worst::or_worse).ok_or("there were no samples")?)
}

fn build(call: &str) -> Result<Kernel> {
    let source = format!(
        "typedef struct {{ float x, y, z; int n; }} Arguments;
        kernel void sweep(global const Arguments *in, global float *out) {{
            Arguments given = in[get_global_id(0)];
            float x = given.x, y = given.y, z = given.z, f;
            int n = given.n, i;
            out[get_global_id(0)] = ({call});
        }}"
    );
    Ok(Program::build("sweep.cl", source.as_bytes(), &Options::default(), &|_| None)?.kernel("sweep")?)
}

fn run(device: &Device, kernel: &mut Kernel, batch: &[Arguments]) -> Result<Vec<f32>> {
    // One local size for every batch, so that the kernel is compiled once.
    const GROUP: usize = 64;
    let items = batch.len().next_multiple_of(GROUP) as u64;
    let words = batch.iter().flat_map(|a| [a.x.to_bits(), a.y.to_bits(), a.z.to_bits(), a.n as u32]);
    let input = device.create_buffer_from(&words.flat_map(u32::to_le_bytes).collect::<Vec<_>>())?;
    let output = device.create_buffer(4 * batch.len() as u64)?;
    kernel.set_arg(0, Arg::Buffer(&input))?;
    kernel.set_arg(1, Arg::Buffer(&output))?;
    device.launch(kernel, &Range::new(&[items]).local(&[GROUP as u64]))?;
    let bytes = pollster::block_on(device.read(&output, 0, output.size()))?;
    Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
}

/// Judges on every core, since the references take far longer than the device.
fn worst_of<'a>(function: &'a Function, batch: &[Arguments], results: &[f32]) -> Option<Worst<'a>> {
    let share = batch.len().div_ceil(thread::available_parallelism().map_or(1, usize::from));
    let judged = |(&arguments, &got)| Worst {
        function,
        arguments,
        got,
        error: judge::error(function, arguments, got),
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (batch.chunks(share).zip(results.chunks(share)))
            .map(|(batch, results)| {
                scope.spawn(move || batch.iter().zip(results).map(judged).reduce(Worst::or_worse))
            })
            .collect();
        workers
            .into_iter()
            .filter_map(|worker| worker.join().expect("a judge panicked"))
            .reduce(Worst::or_worse)
    })
}
