//! Runs each maths function on a device, and finds its worst error against the host.

pub mod functions;
mod judge;
mod kernel;
pub mod operations;
mod precision;
mod reference;
mod sample;

use functions::Function;
pub use precision::Precision;
use sample::Arguments;
use std::error::Error;
use std::{fmt, thread};
use webcl_runtime::Device;

pub type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// One launch has at most this many samples.
const BATCH: u32 = 1 << 20;

/// The result that was furthest from its reference. It prints as a row under [`TABLE_HEADING`].
pub struct Worst<'a> {
    function: &'a Function,
    arguments: Arguments,
    got: f64,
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
        let show = |x: f64| {
            if function.precision == Precision::Double { format!("{x:?}") } else { format!("{:?}", x as f32) }
        };
        let values = [show(x), show(y), show(z), n.to_string()];
        let used = "xyzn".chars().zip(values).filter(|&(name, _)| error > 0.0 && function.uses(name));
        let at = used.map(|(_, value)| value).collect::<Vec<_>>().join(", ");
        write!(out, "| `{}` | {} | {error:.2} | {at} | ", function.name, function.bound)?;
        if self.is_within_bound() {
            write!(out, "ok |")
        } else {
            write!(out, "**over**: {} for {} |", show(got), show((function.reference)(arguments)))
        }
    }
}

/// Tries the special values, then `samples` others. The same count always gives the same arguments.
pub fn sweep<'a>(device: &Device, function: &'a Function, samples: u32) -> Result<Worst<'a>> {
    let Function { precision, focus, .. } = *function;
    let ty = precision.name();
    let word = precision.choose(["ushort", "uint", "ulong"]);
    let floats = ["x", "y", "z"].map(|name| format!("{name} = as_{ty}(({word})in.{name})")).join(", ");
    let mut kernel =
        kernel::build(precision, &format!("{ty} {floats}, f; int n = in.w, i;"), &[&function.call])?;
    let special = sample::special(precision, focus, function.uses('y') || function.uses('n'));
    let random = (0..samples)
        .step_by(BATCH as usize)
        .map(|done| sample::random(precision, focus, BATCH.min(samples - done), done.into()));
    let mut found = Vec::new();
    for batch in [special].into_iter().chain(random).filter(|batch| !batch.is_empty()) {
        let inputs = batch
            .iter()
            .map(|a| [precision.encode(a.x), precision.encode(a.y), precision.encode(a.z), a.n as u64]);
        let results = kernel::run(device, &mut kernel, precision, inputs, 1)?;
        found.extend(worst_of(function, &batch, &results));
    }
    Ok(found.into_iter().reduce(Worst::or_worse).ok_or("there were no samples")?)
}

/// Judges on every core, since the references take far longer than the device.
fn worst_of<'a>(function: &'a Function, batch: &[Arguments], results: &[f64]) -> Option<Worst<'a>> {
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
