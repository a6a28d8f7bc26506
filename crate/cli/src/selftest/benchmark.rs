//! Measures a device for a second or two. `www/src/selftest/benchmark.ts` does the same in a browser.

use crate::console::{self, Outcome};
use serde::Deserialize;
use std::time::Instant;
use webcl_runtime::{Arg, Executable, Kernel, Options, Queue, Range, Result};

const SOURCE: &[u8] = include_bytes!("../../../cases/benchmark/benchmark.cl");
const SETTINGS: &str = include_str!("../../../cases/benchmark/benchmark.json");

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Benchmark {
    buffer_bytes: u64,
    /// The launches are doubled until they take this long.
    least_seconds: f64,
    measures: Vec<Measure>,
}

#[derive(Deserialize)]
struct Measure {
    title: String,
    kernel: String,
    items: u64,
    /// One launch in a second would be this rate, in the `unit`.
    amount: f64,
    unit: String,
    /// The host waits after each launch.
    waits: bool,
}

pub fn report(queue: &Queue) -> Outcome {
    let Benchmark { buffer_bytes, least_seconds, measures } =
        serde_json::from_str(SETTINGS).expect("the settings are valid");
    let executable = Executable::build("benchmark.cl", SOURCE, &Options::default(), &|_| None)
        .expect("the kernels are valid");
    let buffer = queue.context().create_buffer(buffer_bytes)?;
    for measure in measures {
        let mut kernel = Kernel::new(&executable, &measure.kernel)?;
        kernel.set_arg(0, Arg::Buffer(&buffer))?;
        // The first launches compile the kernel, and then specialise it.
        launch_rate(queue, &kernel, &measure, least_seconds / 2.0)?;
        let rate = measure.amount * launch_rate(queue, &kernel, &measure, least_seconds)?;
        console::line(format_args!("{}: {rate:.2} {}", measure.title, measure.unit))?;
    }
    Ok(())
}

fn launch_rate(queue: &Queue, kernel: &Kernel, measure: &Measure, least_seconds: f64) -> Result<f64> {
    let mut launches = 1u32;
    loop {
        let start = Instant::now();
        for _ in 0..launches {
            queue.launch(kernel, &Range::new(&[measure.items]))?;
            if measure.waits {
                queue.finish()?;
            }
        }
        queue.finish()?;
        let seconds = start.elapsed().as_secs_f64();
        if seconds >= least_seconds {
            return Ok(f64::from(launches) / seconds);
        }
        launches *= 2;
    }
}
