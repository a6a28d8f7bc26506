//! Runs one work-group for a long time, and measures its dispatches and how soon it can be cancelled.

use anyhow::{Result, ensure};
use std::time::Instant;
use webcl_bench::{Ours, Setting};
use webcl_runtime::{Arg, Buffer, Code, Event, Executable, Kernel, Options, Queue, Range};

const SOURCE: &[u8] = include_bytes!("../long.cl");
const GROUP: u32 = 64;

#[derive(clap::Args)]
pub struct Long {
    /// Lengthen the launch until it takes this many seconds
    #[arg(long, default_value_t = 30.0)]
    seconds: f64,
}

struct Ring {
    queue: Queue,
    kernel: Kernel,
    out: Buffer,
}

impl Ring {
    fn launch(&mut self, steps: u32, is_endless: bool) -> Result<Event> {
        self.kernel.set_arg(0, Arg::Buffer(&self.out))?;
        self.kernel.set_arg(1, Arg::Value(&steps.to_le_bytes()))?;
        self.kernel.set_arg(2, Arg::Value(&u32::from(is_endless).to_le_bytes()))?;
        Ok(self.queue.launch(&self.kernel, &Range::new(&[GROUP.into()]).local(&[GROUP.into()]))?)
    }

    /// Waits for the launch, or for so many seconds. Gives the seconds of the longest round, which has one dispatch.
    fn follow(&self, launch: &Event, seconds: f64) -> f64 {
        let start = Instant::now();
        let mut longest: f64 = 0.0;
        while !launch.is_complete() && start.elapsed().as_secs_f64() < seconds {
            let round = Instant::now();
            self.queue.context().platform().block_briefly(launch).expect("a native device can block");
            longest = longest.max(round.elapsed().as_secs_f64());
        }
        longest
    }
}

/// Gives what so many steps make of `x`, by squaring the map.
fn after(steps: u32, mut x: u32) -> u32 {
    let mut factor = 5u32;
    let mut term = 1u32;
    for bit in 0..u32::BITS {
        if steps >> bit & 1 == 1 {
            x = x.wrapping_mul(factor).wrapping_add(term);
        }
        term = term.wrapping_mul(factor).wrapping_add(term);
        factor = factor.wrapping_mul(factor);
    }
    x
}

impl Long {
    pub fn run(&self) -> Result<()> {
        let device = Ours::open(Setting::Default)?.device;
        let queue = Queue::on(&device);
        let executable = Executable::build("long.cl", SOURCE, &Options::default(), &|_| None)?;
        let out = queue.context().create_buffer(u64::from(4 * GROUP))?;
        let mut ring = Ring { queue, kernel: Kernel::new(&executable, "ring")?, out };
        println!("| Steps | Seconds | Longest round, s |\n| ---: | ---: | ---: |");
        let mut steps = 1 << 16;
        loop {
            let start = Instant::now();
            let launch = ring.launch(steps, false)?;
            let longest = ring.follow(&launch, f64::INFINITY);
            let seconds = start.elapsed().as_secs_f64();
            let expected =
                (0..GROUP).flat_map(|id| after(steps, id.wrapping_add(steps) % GROUP).to_le_bytes());
            ensure!(ring.queue.read(&ring.out)?.into_iter().eq(expected), "the result is wrong");
            println!("| {steps} | {seconds:.2} | {longest:.3} |");
            if seconds >= self.seconds || steps == u32::MAX {
                break;
            }
            let growth = if seconds < 0.5 { 4.0 } else { 1.15 * self.seconds / seconds };
            steps = (f64::from(steps) * growth) as u32;
        }

        let launch = ring.launch(0, true)?;
        ring.follow(&launch, 1.0);
        let start = Instant::now();
        device.platform().cancel(&launch);
        ensure!(
            ring.queue.finish().is_err_and(|error| error.code == Code::Cancelled),
            "it was not cancelled"
        );
        println!("\nCancelling an endless launch took {:.3} s.", start.elapsed().as_secs_f64());
        Ok(())
    }
}
