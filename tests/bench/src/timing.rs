//! Wall-clock times of several implementations of a job. They take turns, so that a change in the
//! machine's clocks or load falls on all alike, in batches long enough to hide the wait at their end.

use crate::catching_panics;
use anyhow::Result;
use std::time::Instant;
use webcl_reference::Loaded;

#[derive(Clone, Copy, clap::Args)]
pub struct Timing {
    /// How long a batch of runs takes
    #[arg(long, value_name = "MS", default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..))]
    batch: u16,
    /// How long each job runs before it is timed, so that the runtime has compiled its best code
    #[arg(long, value_name = "MS", default_value_t = 400)]
    warm_up: u16,
    /// How many batches are timed
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    batches: u8,
    /// Take the fastest batch, not the median: steadier on a busy machine
    #[arg(long)]
    fastest: bool,
}

impl Timing {
    /// Gives each job's time in milliseconds for one run of its launches.
    pub fn time(self, jobs: &mut [&mut dyn Loaded]) -> Vec<Result<f64>> {
        let mut samples: Vec<Result<Vec<f64>>> = jobs.iter().map(|_| Ok(Vec::new())).collect();
        // The first batch has one run, which shows how many fill a batch.
        let warm_ups = 1 + usize::from(self.warm_up.div_ceil(self.batch));
        for _ in 0..warm_ups + usize::from(self.batches) {
            for (job, sample) in jobs.iter_mut().zip(&mut samples) {
                let Ok(times) = sample else { continue };
                let least = times.iter().copied().fold(f64::INFINITY, f64::min);
                let runs = (f64::from(self.batch) / least).round().max(1.0);
                let start = Instant::now();
                match catching_panics(|| job.run(runs as u32)) {
                    Ok(()) => times.push(start.elapsed().as_secs_f64() * 1000.0 / runs),
                    Err(error) => *sample = Err(error),
                }
            }
        }
        let pick = |mut times: Vec<f64>| {
            let timed = &mut times[warm_ups..];
            timed.sort_by(f64::total_cmp);
            timed[if self.fastest { 0 } else { timed.len() / 2 }]
        };
        samples.into_iter().map(|sample| sample.map(pick)).collect()
    }
}
