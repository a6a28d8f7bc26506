//! Prints the accuracy table for a device.

use clap::{Parser, value_parser};
use std::io::{Write, stdout};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use webcl_accuracy::operations::{ARITHMETIC, Mismatches, OTHERS, OperationTest};
use webcl_accuracy::{Precision, Result, TABLE_HEADING, functions, sweep};
use webcl_runtime::{Device, Doubles, GpuOptions, Singles};

/// Each thread opens a device of its own, which is slow.
const MAX_THREADS: usize = 8;
/// A worker has as much stack as a main thread, because drivers' shader compilers recurse deeply.
const STACK_BYTES: usize = 8 << 20;
/// One launch of `--operations` has at most this many operands.
const BATCH: u32 = 1 << 18;

/// Measures each maths function against the host, and prints a Markdown table.
/// Exits 1 if any is over its bound, and 2 if the sweep could not run.
#[derive(Parser)]
struct Command {
    /// Only these functions, such as `sin` or `remquo`; `x / y` is division
    functions: Vec<String>,
    /// The functions of this type
    #[arg(long = "type", value_name = "TYPE", default_value = "float")]
    precision: Precision,
    /// Instead of the functions, compare the operations on doubles with the host's, bit for bit
    #[arg(long, conflicts_with_all = ["functions", "precision"])]
    operations: bool,
    /// Arguments for each function, beyond the special values
    #[arg(long, default_value_t = 1 << 20, value_parser = value_parser!(u32).range(1..))]
    samples: u32,
    /// Keep to standard WGSL: no fused multiply-add, and no native doubles, halves or 64-bit integers
    #[arg(long)]
    portable: bool,
    /// An index into the list that `webcl devices` prints
    #[arg(long)]
    adapter: Option<usize>,
    /// On the CPU device
    #[arg(long, conflicts_with_all = ["adapter", "portable"])]
    cpu: bool,
}

fn main() -> ExitCode {
    match Command::parse().report() {
        Ok(within) => ExitCode::from(u8::from(!within)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

impl Command {
    fn open(&self) -> Result<Device> {
        if self.cpu {
            return Ok(Device::cpu(webcl_runtime::CpuOptions::default())?);
        }
        let options = GpuOptions { adapter: self.adapter, portable: self.portable, ..GpuOptions::default() };
        Ok(pollster::block_on(Device::open(options))?)
    }

    /// Prints the table, and tells whether every result is within its bound.
    fn report(&self) -> Result<bool> {
        let device = self.open()?;
        let paths = device.wgsl_target().map_or(String::new(), |target| {
            let way = |is_native| if is_native { "native" } else { "software" };
            let doubles = way(target.floats.doubles != Doubles::Software);
            let halves = way(target.floats.halves);
            let mad = if target.floats.singles == Singles::Fused { "fused" } else { "unfused" };
            format!(", {mad} path, {doubles} doubles, {halves} halves")
        });
        writeln!(stdout(), "{} ({}){paths}\n", device.info().name, device.info().driver)?;
        if self.operations { self.compare_operations() } else { self.measure_functions() }
    }

    fn measure_functions(&self) -> Result<bool> {
        let mut chosen = functions::all(self.precision);
        if let Some(name) = self.functions.iter().find(|name| !chosen.iter().any(|row| row.tests(name))) {
            return Err(format!("there is no function `{name}`").into());
        }
        chosen.retain(|row| self.functions.is_empty() || self.functions.iter().any(|name| row.tests(name)));
        let rows = self.in_parallel(
            chosen.len(),
            || Ok(()),
            |device, (), at| sweep(device, &chosen[at], self.samples),
        )?;
        let out = &mut stdout();
        writeln!(out, "{TABLE_HEADING}")?;
        rows.iter().try_for_each(|row| writeln!(out, "{row}"))?;
        let over = rows.iter().filter(|row| !row.is_within_bound()).count();
        let within = rows.len() - over;
        let ty = self.precision.name();
        writeln!(out, "\n{within} within their bounds, {over} over, on {} {ty} samples each", self.samples)?;
        Ok(over == 0)
    }

    /// Conversions and comparisons get a tenth of the samples.
    fn compare_operations(&self) -> Result<bool> {
        let out = &mut stdout();
        let mut all_right = true;
        writeln!(out, "| Operation | Operands | Wrong | First |\n| --- | --: | --: | --- |")?;
        for (operations, count) in [(ARITHMETIC, self.samples), (OTHERS, self.samples.div_ceil(10))] {
            let batch = |device: &Device, test: &mut OperationTest, at: usize| {
                test.run(device, BATCH.min(count - at as u32 * BATCH), at as u64)
            };
            let batches: Vec<Mismatches> =
                self.in_parallel(count.div_ceil(BATCH) as usize, || OperationTest::new(operations), batch)?;
            for (at, operation) in operations.iter().enumerate() {
                let wrong: u64 = batches.iter().map(|mismatches| mismatches[at].0).sum();
                let first = batches
                    .iter()
                    .find(|mismatches| mismatches[at].0 > 0)
                    .map_or("", |mismatches| &mismatches[at].1);
                writeln!(out, "| `{}` | {count} | {wrong} | {first} |", operation.call)?;
                all_right &= wrong == 0;
            }
        }
        Ok(all_right)
    }

    /// Does `count` tasks on several threads, each with a device and a state. Gives the results in order.
    fn in_parallel<S, T: Send>(
        &self,
        count: usize,
        start: impl Fn() -> Result<S> + Sync,
        task: impl Fn(&Device, &mut S, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let next = AtomicUsize::new(0);
        let work = || -> Result<Vec<(usize, T)>> {
            let device = self.open()?;
            let mut state = start()?;
            let own =
                std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&at| at < count);
            own.map(|at| Ok((at, task(&device, &mut state, at)?))).collect()
        };
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS).min(count);
        let mut results = thread::scope(|scope| -> Result<_> {
            let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            let mut results = Vec::new();
            for worker in (0..threads).map(spawn).collect::<Vec<_>>() {
                results.extend(worker?.join().expect("a worker panicked")?);
            }
            Ok(results)
        })?;
        results.sort_by_key(|result| result.0);
        Ok(results.into_iter().map(|result| result.1).collect())
    }
}
