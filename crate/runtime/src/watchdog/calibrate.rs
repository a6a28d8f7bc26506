//! Measures a device's speeds, with a kernel that does a known amount of work.

use super::budget::{MEASURED_ITEMS, Speeds};
use crate::backend::interface::Pending;
use crate::report::error::Result;
use web_time::Instant;

pub const SOURCE: &str = "
kernel void spin(global uint *out, uint active, uint rounds) {
    uint x = get_global_id(0);
    if (x >= active) return;
    for (uint i = 0; i < rounds; i++)
        for (int j = 0; j < 4; j++) x = x * 1664525u + i, x ^= x >> 9;
    if (x == 1) *out = x;
}";
const UNITS_PER_ROUND: f64 = 16.0;
/// A run must take this many seconds to count.
const LONG_ENOUGH: f64 = 0.006;
const MAX_GROWTH: f64 = 32.0;

/// One launch of [`SOURCE`], in groups of [`MEASURED_ITEMS`].
#[derive(Clone, Copy)]
pub struct Trial {
    pub groups: u32,
    pub active: u32,
    pub rounds: u32,
}

/// Starts a trial, and arrives when the device has done it.
pub type Runner<'a> = &'a dyn Fn(Trial) -> Result<Pending<()>>;

struct Stopwatch<'a> {
    run: Runner<'a>,
    /// A launch with no work takes so many seconds.
    latency: f64,
}

pub async fn measure_speeds(run: Runner<'_>) -> Result<Speeds> {
    let mut watch = Stopwatch { run, latency: 0.0 };
    let empty = Trial { groups: 1, active: 1, rounds: 0 };
    watch.time(empty).await?;
    watch.latency = watch.time(empty).await?.min(watch.time(empty).await?);

    let items = f64::from(MEASURED_ITEMS);
    let alone = watch.rate(1024, 1 << 28, &|rounds| Trial { rounds, ..empty }).await?;
    let together =
        watch.rate(128, 1 << 28, &|rounds| Trial { groups: 1, active: MEASURED_ITEMS, rounds }).await?;
    // Each group takes a quarter of a millisecond, so that many follow one another.
    let rounds = (together / 4000.0).max(16.0) as u32;
    let groups = watch.rate(8, 1 << 20, &|groups| Trial { groups, active: u32::MAX, rounds }).await?;
    let group = (together * items * UNITS_PER_ROUND).max(Speeds::FLOOR.group);
    Ok(Speeds {
        item: (alone * UNITS_PER_ROUND).max(Speeds::FLOOR.item),
        group,
        device: (groups * items * f64::from(rounds) * UNITS_PER_ROUND).max(group),
    })
}

impl Stopwatch<'_> {
    async fn time(&self, trial: Trial) -> Result<f64> {
        let start = Instant::now();
        (self.run)(trial)?.await?;
        Ok(start.elapsed().as_secs_f64() - self.latency)
    }

    /// Tells how much of the amount that `trial` takes is done in a second.
    async fn rate(&self, first: u32, most: u32, trial: &dyn Fn(u32) -> Trial) -> Result<f64> {
        let enough = LONG_ENOUGH.max(2.0 * self.latency);
        let mut amount = first;
        loop {
            let mut seconds = self.time(trial(amount)).await?;
            // Anything else that the machine does can only make a run longer.
            if seconds >= enough {
                seconds = seconds.min(self.time(trial(amount)).await?);
            }
            if seconds >= enough || amount >= most {
                return Ok(f64::from(amount) / seconds.max(enough));
            }
            let growth = (1.5 * enough / seconds.max(1e-9)).clamp(2.0, MAX_GROWTH);
            amount = most.min((f64::from(amount) * growth) as u32);
        }
    }
}
