//! Decides how a launch goes out, so that no dispatch outlasts the budget.
//!
//! A shader has no clock. So work is counted in the units of [`webcl_passes::cost`], and a device's
//! speeds turn seconds into units.

use crate::backend::dispatch::{Grid, Meters};
use webcl_passes::cost::Cost;

/// One work-group may take so many seconds, unless the host says otherwise.
pub const DEFAULT_BUDGET: f64 = 1.0;
pub const MAX_BUDGET: f64 = 3600.0;
/// Work that takes at most this many seconds goes to the device whole.
pub const AT_ONCE: f64 = 0.25;
/// A slice of a longer launch takes at most this many seconds, where that can be known.
const SLICE: f64 = 0.1;
/// Work-items draw chunks about this often in a second, all together.
const DRAWS: f64 = 1e8;
const MIN_CHUNK: f64 = 4096.0;
const MAX_CHUNKS: f64 = (1 << 29) as f64;
/// [`Speeds::group`] is measured with a group of this size.
pub const MEASURED_ITEMS: u32 = 256;

/// The units of work that one work-item alone, one group alone and the whole device do in a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speeds {
    pub item: f64,
    pub group: f64,
    pub device: f64,
}

impl Speeds {
    /// Every device is faster than this. Launches that are short even so need no measurement.
    pub const FLOOR: Speeds = Speeds { item: 2e7, group: 2e8, device: 2e8 };
}

/// What is known of a work-item's work.
#[derive(Clone, Copy)]
pub struct Work {
    pub most: Cost,
    pub likely: f64,
    pub has_loops: bool,
    pub is_regular: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct DispatchPlan {
    /// A slice has at most so many groups.
    pub width: u64,
    /// The kernel's loops count their work, and can stop the launch.
    pub is_watched: bool,
    /// The launch needs no word from the device before what follows it can go out.
    pub is_direct: bool,
    /// The whole launch is likely to take so long.
    pub seconds: f64,
    pub budget: f64,
    speeds: Speeds,
    /// One of this launch's groups does so many units in a second.
    group_speed: f64,
    /// So many work-items may contend for one atomic.
    crowd: f64,
}

impl DispatchPlan {
    /// `drawn` is what a work-item drew in earlier launches, if this one is likely to do as they did.
    pub fn new(speeds: Speeds, budget: f64, grid: &Grid, work: Work, drawn: Option<f64>) -> DispatchPlan {
        let items = f64::from(grid.items_per_group());
        let groups = grid.group_count() as f64;
        let group_speed =
            (speeds.item * items).min(speeds.group * (items / f64::from(MEASURED_ITEMS)).max(1.0));
        // So many groups run side by side, each as fast as it would alone.
        let wave = (speeds.device / group_speed).max(1.0);
        let crowd = (wave.min(groups) * items / 2.0).min(f64::from(1 << 18));
        let seconds = |cost: f64| cost * items / group_speed * (groups / wave).max(1.0);
        let width = |cost: f64, time: f64| time * speeds.device / (cost * items);

        let most = work.most.units + work.most.crowded * crowd;
        let group_ends = most * items / group_speed <= budget;
        let is_short = seconds(most) <= AT_ONCE;
        let is_watched = work.has_loops && !(group_ends && (is_short || work.is_regular));
        let mut plan = DispatchPlan {
            width: if group_ends { width(most, SLICE).max(wave) } else { wave } as u64,
            is_watched,
            is_direct: is_short && !is_watched,
            seconds: seconds(if is_watched { drawn.unwrap_or(0.0) } else { most }),
            budget,
            speeds,
            group_speed,
            crowd,
        };
        if plan.is_direct {
            plan.width = u64::MAX;
        } else if is_watched && drawn.is_some() && plan.seconds <= AT_ONCE.min(budget) / 2.0 {
            // Each work-item's first chunk is not counted, so it must fit in any case.
            plan.width = plan.width.max(width(plan.chunk(), AT_ONCE) as u64);
            plan.is_direct = groups <= plan.width as f64 && seconds(work.likely.min(plan.chunk())) <= AT_ONCE;
        }
        plan
    }

    /// Gives the plan for a kernel that was compiled without the watchdog.
    pub fn unlimited(self) -> DispatchPlan {
        DispatchPlan { width: u64::MAX, is_direct: true, seconds: 0.0, ..self }
    }

    fn chunk(&self) -> f64 {
        let usual =
            (self.speeds.device / DRAWS).max(MIN_CHUNK).min((self.budget * self.speeds.item / 8.0).max(1.0));
        usual.max(self.budget * self.speeds.device / MAX_CHUNKS).min(f64::from(1 << 28)).floor()
    }

    /// Gives the limits for a slice of so many groups.
    pub fn meters(&self, groups: u64) -> Meters {
        let chunks = |speed: f64| (self.budget * speed / self.chunk()).min(MAX_CHUNKS) as u32;
        Meters {
            chunk: self.chunk() as u32,
            item_chunks: chunks(self.speeds.item),
            // A slice of groups that each keep to the budget must not run out between them.
            pool_chunks: chunks(
                1.25 * self.speeds.device.max(self.group_speed).min(self.group_speed * groups as f64),
            ),
            crowd: self.crowd as u32,
        }
    }
}
