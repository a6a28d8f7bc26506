//! Decides how a launch goes out, so that no dispatch outlasts the budget.
//!
//! A shader has no clock. So work is counted in the units of [`webcl_passes::cost`], and a device's
//! speeds turn seconds into units.

use crate::range::Grid;
use webcl_passes::cost::Cost;

/// The seconds that one work-group may take, unless the host says otherwise.
pub const DEFAULT_BUDGET: f64 = 1.0;
pub const MAX_BUDGET: f64 = 3600.0;
/// Work that takes at most this many seconds goes to the device with no more ado.
pub(crate) const AT_ONCE: f64 = 0.25;
/// The seconds that a slice of a longer launch takes at most, where that can be known.
const SLICE: f64 = 0.1;
/// Work-items draw chunks about this often in a second, all together.
const DRAWS: f64 = 1e8;
const MIN_CHUNK: f64 = 4096.0;
const MAX_CHUNKS: f64 = (1 << 29) as f64;
/// The size of the group that [`Speeds::group`] is measured with.
pub(crate) const MEASURED_ITEMS: u32 = 256;

/// Units in a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Speeds {
    /// Of one work-item alone.
    pub item: f64,
    /// Of the work-items of one group together.
    pub group: f64,
    pub device: f64,
}

impl Speeds {
    /// Less than any device does. Launches that are short even so need no measurement.
    pub const FLOOR: Speeds = Speeds { item: 2e7, group: 2e8, device: 2e8 };
}

/// What is known of a work-item's work.
#[derive(Clone, Copy)]
pub(crate) struct Work {
    pub most: Cost,
    pub likely: f64,
    pub has_loops: bool,
    pub is_regular: bool,
}

/// The values of [`webcl_ir::Meter`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Meters {
    pub chunk: u32,
    pub item_chunks: u32,
    pub pool_chunks: u32,
    pub crowd: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Course {
    /// The most groups in a slice.
    pub width: u64,
    pub watched: bool,
    /// It needs no word from the device before what follows it can go out.
    pub is_direct: bool,
    /// A guess.
    pub seconds: f64,
    pub budget: f64,
    speeds: Speeds,
    /// Of one of this launch's groups.
    group_speed: f64,
    crowd: f64,
}

impl Course {
    /// `drawn` is what a work-item drew in earlier launches, if this one is likely to do as they did.
    pub fn new(speeds: Speeds, budget: f64, grid: &Grid, work: Work, drawn: Option<f64>) -> Course {
        let (items, groups) = (f64::from(grid.items()), grid.group_count() as f64);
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
        let watched = work.has_loops && !(group_ends && (is_short || work.is_regular));
        let mut course = Course {
            width: if group_ends { width(most, SLICE).max(wave) } else { wave } as u64,
            watched,
            is_direct: is_short && !watched,
            seconds: seconds(if watched { drawn.unwrap_or(0.0) } else { most }),
            budget,
            speeds,
            group_speed,
            crowd,
        };
        if course.is_direct {
            course.width = u64::MAX;
        } else if watched && drawn.is_some() && course.seconds <= AT_ONCE.min(budget) / 2.0 {
            // Each work-item's first chunk is not counted, so it must fit in any case.
            course.width = course.width.max(width(course.chunk(), AT_ONCE) as u64);
            course.is_direct =
                groups <= course.width as f64 && seconds(work.likely.min(course.chunk())) <= AT_ONCE;
        }
        course
    }

    fn chunk(&self) -> f64 {
        let usual =
            (self.speeds.device / DRAWS).max(MIN_CHUNK).min((self.budget * self.speeds.item / 8.0).max(1.0));
        usual.max(self.budget * self.speeds.device / MAX_CHUNKS).min(f64::from(1 << 28)).floor()
    }

    /// For a slice of so many groups.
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
