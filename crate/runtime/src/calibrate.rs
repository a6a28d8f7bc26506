//! Measures a device's speeds, with a kernel that does a known amount of work.

use crate::budget::{MEASURED_ITEMS, Speeds};
use crate::engine::Engine;
use crate::{Arg, Kernel, Program, Range, Result};
use std::rc::Rc;
use web_time::Instant;

const SOURCE: &str = "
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

struct Bench {
    engine: Rc<Engine>,
    kernel: Kernel,
    /// The seconds that a launch with no work takes.
    latency: f64,
}

pub(crate) async fn speeds(engine: Rc<Engine>) -> Result<Speeds> {
    let mut kernel = Program::internal(SOURCE).kernel("spin")?;
    kernel.set_arg(0, Arg::Buffer(&engine.allocate(4)?))?;
    let mut bench = Bench { engine, kernel, latency: 0.0 };
    bench.time([1, 1, 0]).await?;
    bench.latency = bench.time([1, 1, 0]).await?.min(bench.time([1, 1, 0]).await?);

    let items = f64::from(MEASURED_ITEMS);
    let alone = bench.rate(1024, 1 << 28, |rounds| [1, 1, rounds]).await?;
    let together = bench.rate(128, 1 << 28, |rounds| [1, MEASURED_ITEMS, rounds]).await?;
    // Groups of a quarter of a millisecond, so that many follow one another.
    let rounds = (together / 4000.0).max(16.0) as u32;
    let groups = bench.rate(8, 1 << 20, |groups| [groups, u32::MAX, rounds]).await?;
    let group = (together * items * UNITS_PER_ROUND).max(Speeds::FLOOR.group);
    Ok(Speeds {
        item: (alone * UNITS_PER_ROUND).max(Speeds::FLOOR.item),
        group,
        device: (groups * items * f64::from(rounds) * UNITS_PER_ROUND).max(group),
    })
}

impl Bench {
    async fn time(&mut self, [groups, active, rounds]: [u32; 3]) -> Result<f64> {
        self.kernel.set_arg(1, Arg::Value(&active.to_le_bytes()))?;
        self.kernel.set_arg(2, Arg::Value(&rounds.to_le_bytes()))?;
        let local = [u64::from(MEASURED_ITEMS)];
        let rows = groups.div_ceil(1 << 15);
        let (global, local) = ([u64::from(groups / rows) * local[0], rows.into()], [local[0], 1]);
        let grid = Range::new(&global).local(&local).check(self.kernel.signature(), false)?;
        let start = Instant::now();
        self.engine.run_unwatched(&self.kernel, &grid)?;
        self.engine.backend.clone().finish()?.await?;
        Ok(start.elapsed().as_secs_f64() - self.latency)
    }

    /// How much of the amount that `launch` takes is done in a second.
    async fn rate(&mut self, first: u32, most: u32, launch: impl Fn(u32) -> [u32; 3]) -> Result<f64> {
        let (mut amount, enough) = (first, LONG_ENOUGH.max(2.0 * self.latency));
        loop {
            let mut seconds = self.time(launch(amount)).await?;
            // Anything else that the machine does can only make a run longer.
            if seconds >= enough {
                seconds = seconds.min(self.time(launch(amount)).await?);
            }
            if seconds >= enough || amount >= most {
                return Ok(f64::from(amount) / seconds.max(enough));
            }
            let growth = (1.5 * enough / seconds.max(1e-9)).clamp(2.0, MAX_GROWTH);
            amount = most.min((f64::from(amount) * growth) as u32);
        }
    }
}
