//! Wall-clock time of a job, in batches long enough to hide the wait at their end.

use anyhow::Result;
use std::time::Instant;
use webcl_opencl::Loaded;

const BATCH_MS: f64 = 100.0;
const BATCHES: usize = 5;

/// The median over the batches, in milliseconds for one run of the job's launches.
pub fn median_ms(job: &mut dyn Loaded) -> Result<f64> {
    let mut ms_per_run = |runs: u32| {
        let start = Instant::now();
        job.run(runs).map(|()| start.elapsed().as_secs_f64() * 1000.0 / f64::from(runs))
    };
    ms_per_run(2)?;
    let runs = (BATCH_MS / ms_per_run(4)?).round().max(2.0) as u32;
    let mut times = (0..BATCHES).map(|_| ms_per_run(runs)).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[BATCHES / 2])
}
