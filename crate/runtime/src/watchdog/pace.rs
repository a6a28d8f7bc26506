//! Learns how fast each kernel runs, from its own launches.
//!
//! A shader has no clock, so work is counted in the units of [`webcl_passes::cost`]. A speed here is work that
//! was really done, over a time that includes any waiting. It therefore errs on the slow side, and a dispatch
//! that is sized by it errs on the short side. No speed decides whether a launch fails.

use crate::backend::interface::DeviceKind;
use std::cell::Cell;
use web_time::Instant;

/// Starting a work-item takes at least this many units.
pub const ITEM_START: f64 = 8.0;
/// One group does at least so many units in a second, on any device.
const SLOWEST_GROUP: f64 = 2e8;
/// A kernel that has not run is taken to be this much slower than the fastest that has.
const UNKNOWN_KERNEL_SLOWDOWN: f64 = 64.0;
/// In deciding what is worth compiling, a device counts as this fast at most, and until anything has been timed.
pub const FAST_DEVICE: f64 = 1e13;
/// However slow the round trip to a device is, no dispatch aims at more seconds than this.
const LONGEST_DISPATCH: f64 = 0.2;
/// One round changes a limit by at most this factor.
const MAX_CHANGE: f64 = 16.0;
/// However quick a kernel has been, a launch is taken to need at least this share of its plan's time.
const LEAST_SHARE: f64 = 1.0 / 16.0;
/// The work-items of a kernel are heavy if they draw this many units on average.
const HEAVY_ITEM: f64 = 2048.0;

/// This describes one device.
pub struct DevicePace {
    /// A watched dispatch should take so many seconds.
    pub round: f64,
    /// Work that is sure to take at most so many seconds needs no watching.
    pub unwatched_seconds: f64,
    /// The device is taken to run so many groups side by side, each at its share of the speed.
    pub parallel_groups: f64,
    /// A slice with fewer work-items could leave the device partly idle.
    pub least_items: f64,
    /// One work-item alone does at least so many units in a second.
    slowest_item: f64,
    /// The device does at least so many units in a second.
    slowest: f64,
    /// A modest device of this kind does about so many.
    usual_speed: f64,
    /// The fastest kernel has done so many.
    fastest: Cell<f64>,
    /// A round takes so many seconds however little the device does. That includes the host's delay in polling.
    latency: Cell<Option<f64>>,
    /// The device runs on the host's thread, so it has no latency.
    is_synchronous: bool,
}

impl DevicePace {
    pub fn new(kind: DeviceKind, compute_units: u32) -> DevicePace {
        let gpu = DevicePace {
            round: 0.025,
            unwatched_seconds: 0.1,
            parallel_groups: 256.0,
            least_items: f64::from(1 << 17),
            slowest_item: 2e7,
            slowest: 5e8,
            usual_speed: 2e11,
            fastest: Cell::new(0.0),
            latency: Cell::new(None),
            is_synchronous: false,
        };
        match kind {
            DeviceKind::Discrete | DeviceKind::Integrated => DevicePace { slowest: 2e10, ..gpu },
            DeviceKind::Software => DevicePace { usual_speed: 4e9, ..gpu },
            DeviceKind::Other => gpu,
            // This device holds the host's own thread for as long as a dispatch takes.
            DeviceKind::Cpu => DevicePace {
                round: 0.01,
                unwatched_seconds: 0.03,
                parallel_groups: compute_units.into(),
                least_items: 0.0,
                slowest_item: SLOWEST_GROUP,
                latency: Cell::new(Some(0.0)),
                is_synchronous: true,
                ..gpu
            },
        }
    }

    /// Gives the seconds that a round should take, which must be well above those of the round trip itself.
    pub fn round_target(&self) -> f64 {
        self.latency() + self.latency().clamp(self.round, LONGEST_DISPATCH)
    }

    pub fn latency(&self) -> f64 {
        self.latency.get().unwrap_or(0.0)
    }

    pub fn note_round_trip(&self, seconds: f64) {
        self.latency.update(|latency| Some(latency.map_or(seconds, |latency| latency.min(seconds))));
    }
}

/// Some dispatches of one kernel did this work.
#[derive(Clone, Copy, Default)]
pub struct WorkDone {
    /// This is the sum over all work-items.
    pub units: f64,
    /// This much of that sum may serve to judge other kernels.
    pub comparable_units: f64,
    /// The average work-item of each dispatch drew some units, and this is their sum.
    pub item_units: f64,
}

/// This describes one kernel on one device.
#[derive(Clone, Copy, Default)]
pub struct KernelPace {
    speed: f64,
    item_speed: f64,
    /// The kernel has run watched for long enough to show its true speed.
    pub is_measured: bool,
    pub has_heavy_items: bool,
    /// These limits are set once a dispatch has reached them.
    dispatch_limit: Option<f64>,
    item_limit: Option<f64>,
    /// While rounds are too long, this holds the work-item's limit and the seconds of an earlier one.
    overrun: Option<(f64, f64)>,
    /// The kernel has done this work since that moment.
    window: Option<(Instant, WorkDone)>,
    /// So many of its launches have ended since that moment.
    launches: Option<(Instant, f64)>,
    /// In its quickest submission, its launches took no more seconds than this on average.
    pub launch_seconds: Option<f64>,
}

impl KernelPace {
    /// Gives the units that the whole device does in a second.
    pub fn speed(&self, device: &DevicePace) -> f64 {
        self.speed.max(device.fastest.get() / UNKNOWN_KERNEL_SLOWDOWN).max(device.slowest)
    }

    /// Gives a guess at the speed, which does not err on the slow side.
    pub fn likely_speed(&self, device: &DevicePace) -> f64 {
        let fastest = device.fastest.get();
        if fastest > 0.0 { self.speed(device).max(fastest).min(FAST_DEVICE) } else { FAST_DEVICE }
    }

    /// Gives the units that one work-item does in a second, in a group of so many.
    pub fn item_speed(&self, device: &DevicePace, items: f64) -> f64 {
        let speed = self.speed(device);
        let group_speed = (speed / device.parallel_groups).max(SLOWEST_GROUP);
        let presumed = device.slowest_item.min(group_speed / items);
        self.item_speed.min(speed / items).max(presumed)
    }

    /// Gives the units that one dispatch may draw.
    pub fn dispatch_limit(&self, device: &DevicePace) -> f64 {
        self.dispatch_limit.unwrap_or(self.speed(device) * device.round)
    }

    /// Gives the units that take about a second. Unlike the other limits, it does not err on the short side.
    pub fn patient_limit(&self, device: &DevicePace) -> f64 {
        self.speed(device).max(device.usual_speed)
    }

    /// Gives the units that one work-item may draw in one dispatch.
    pub fn item_limit(&self, device: &DevicePace) -> f64 {
        self.item_limit.unwrap_or(self.item_speed.max(2.0 * device.slowest_item) * device.round)
    }

    /// Gives the seconds that a launch is likely to take, if its plan allows for so many.
    pub fn likely_seconds(&self, planned: f64) -> f64 {
        self.launch_seconds.map_or(planned, |seconds| seconds.clamp(planned * LEAST_SHARE, planned))
    }

    /// Records a launch that ran within this period.
    pub fn note_launch(&mut self, Period { since, seconds }: Period) {
        self.launches.take_if(|(start, _)| *start != since);
        let (_, count) = self.launches.get_or_insert((since, 0.0));
        *count += 1.0;
        let each = seconds / *count;
        self.note_launch_seconds(each);
    }

    /// Records that a launch took at most so long.
    pub fn note_launch_seconds(&mut self, seconds: f64) {
        self.launch_seconds = Some(self.launch_seconds.map_or(seconds, |least| least.min(seconds)));
    }

    /// Records work that was done within this period.
    pub fn note_work(&mut self, device: &DevicePace, Period { since, seconds }: Period, work: WorkDone) {
        self.has_heavy_items |= work.item_units >= HEAVY_ITEM;
        self.window.take_if(|(start, _)| *start != since);
        let (_, total) = self.window.get_or_insert((since, WorkDone::default()));
        total.units += work.units;
        total.comparable_units += work.comparable_units;
        total.item_units += work.item_units;
        self.speed = self.speed.max(total.units / seconds);
        self.item_speed = self.item_speed.max(total.item_units / seconds);
        device.fastest.update(|fastest| fastest.max(total.comparable_units / seconds));
    }

    /// Adjusts the limits after a dispatch that took so many seconds before it reached one of them. `used`
    /// holds the limits that it had, for the dispatch and for a work-item.
    pub fn note_suspension(&mut self, device: &DevicePace, used: [f64; 2], by_item: bool, seconds: f64) {
        // If a round is hardly shorter for having far less work, the time goes to a busy host.
        let much_larger = self.overrun.take_if(|(limit, _)| *limit >= 4.0 * used[1]);
        if much_larger.is_some_and(|(_, earlier)| seconds > 0.75 * earlier) && !device.is_synchronous {
            device.latency.set(Some(seconds));
        }
        let is_overrun = seconds > device.round_target();
        self.overrun = self.overrun.or(Some((used[1], seconds))).filter(|_| is_overrun);

        let change = (device.round_target() / seconds).clamp(1.0 / MAX_CHANGE, MAX_CHANGE);
        let [dispatch_limit, item_limit] = used.map(|limit| limit * change);
        if by_item || change < 1.0 {
            self.item_limit = Some(item_limit);
        }
        if !by_item || change < 0.5 {
            // If so little takes too long, the time goes to restoring and saving groups, and less would not help.
            let least = if device.is_synchronous { 0.0 } else { device.slowest * device.round };
            self.dispatch_limit = Some(dispatch_limit.max(least));
        }
    }
}

/// A moment, and the most seconds that can have passed since, allowing for a browser's coarse clock.
#[derive(Clone, Copy)]
pub struct Period {
    since: Instant,
    seconds: f64,
}

impl Period {
    pub fn since(since: Instant) -> Period {
        let tick = if cfg!(target_arch = "wasm32") { 1e-3 } else { 1e-5 };
        Period { since, seconds: since.elapsed().as_secs_f64() + tick }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the seconds of work in each round, once a host has been this late in polling for a while.
    fn work_per_round(delay: f64) -> f64 {
        const UNITS_PER_SECOND: f64 = 1e8;
        let device = DevicePace::new(DeviceKind::Discrete, 1);
        device.note_round_trip(0.001);
        let mut kernel = KernelPace::default();
        for _ in 0..60 {
            let limits = [kernel.dispatch_limit(&device), kernel.item_limit(&device)];
            let seconds = delay + limits[1] / UNITS_PER_SECOND;
            device.note_round_trip(seconds);
            kernel.note_suspension(&device, limits, true, seconds);
        }
        kernel.item_limit(&device) / UNITS_PER_SECOND
    }

    #[test]
    fn slow_saving_of_state_does_not_starve_a_launch() {
        let device = DevicePace::new(DeviceKind::Software, 1);
        device.note_round_trip(0.001);
        let mut kernel = KernelPace::default();
        let first = kernel.dispatch_limit(&device);
        for overhead in [0.5, 1.1, 0.9].into_iter().cycle().take(60) {
            let limits = [kernel.dispatch_limit(&device), kernel.item_limit(&device)];
            assert!(limits[0] >= first, "a round may do only {} units", limits[0]);
            device.note_round_trip(overhead);
            kernel.note_suspension(&device, limits, false, overhead + limits[0] / 1e9);
        }
    }

    #[test]
    fn a_busy_host_does_not_starve_a_launch() {
        for delay in [0.001, 0.02, 0.04, 0.3, 2.0] {
            let work = work_per_round(delay);
            assert!((0.005..0.5).contains(&work), "{work} s of work after a delay of {delay} s");
        }
    }
}
