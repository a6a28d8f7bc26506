//! What a kernel's earlier launches on a device say about its next one.

use super::arguments::BoundKernel;
use crate::watchdog::pace::{FAST_DEVICE, KernelPace};
use smallvec::SmallVec;
use web_time::Instant;
use webcl_ir::{ArgumentKind, Number, Type};

/// Scalars are compiled in after this many launches, once those have taken this many seconds.
const LAUNCHES_TO_SPECIALISE: u32 = 3;
const SECONDS_TO_SPECIALISE: f64 = 0.005;
const MAX_SPECIALISATIONS: u32 = 3;
/// Finding other code than its best costs the host so many seconds for each launch.
const SECONDS_TO_MAKE_DO: f64 = 2e-5;

/// A value for each argument that is a 32-bit integer or a sampler.
pub type Scalars = SmallVec<[Option<u32>; 16]>;

pub fn scalars(kernel: &BoundKernel) -> impl Iterator<Item = Option<u32>> {
    let arguments = kernel.arguments.values.iter().zip(&kernel.signature().args);
    arguments.map(|(argument, parameter)| match parameter.kind {
        ArgumentKind::Value(Number { ty: Type::I32, components: 1, .. }) | ArgumentKind::Sampler => {
            argument.word(0)
        }
        _ => None,
    })
}

#[derive(Default)]
pub struct KernelProfile {
    launches: u32,
    /// These scalars have had one value in every launch.
    steady: Scalars,
    /// These scalars are compiled in. The list is either empty or equal to `steady`.
    pub known: Scalars,
    specialisations: u32,
    /// The launches since `known` last changed have taken about so long.
    seconds: f64,
    pub pace: KernelPace,
    pub improvement: Improvement,
    /// So many improvements have been started.
    pub improvements: i32,
    /// Launches have made do with other code since the last improvement.
    pub delay: Option<Delay>,
}

/// This is how long some launches have run. No one measure will do: a guess at a kernel's speed may be far too low,
/// and a host may enqueue far faster than the device runs.
pub struct Delay {
    since: Instant,
    likely_seconds: f64,
    least_seconds: f64,
}

/// This says whether better code for the kernel is being compiled in the background.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Improvement {
    #[default]
    None,
    UnderWay,
    /// Later launches compile their own code, and so report the cause.
    Failed,
}

impl KernelProfile {
    /// Brings `known` up to date. An `eager` device compiles scalars in at the first launch.
    pub fn note_launch(&mut self, kernel: &BoundKernel, eager: bool) {
        if self.launches == 0 {
            self.steady = scalars(kernel).collect();
        }
        self.launches = self.launches.saturating_add(1);
        let mut has_changed = false;
        for (steady, now) in self.steady.iter_mut().zip(scalars(kernel)) {
            has_changed |= steady.take_if(|steady| Some(*steady) != now).is_some();
        }
        if has_changed && !self.known.is_empty() {
            self.known.clear();
            self.seconds = 0.0;
        }
        let pays = self.launches > LAUNCHES_TO_SPECIALISE
            && self.seconds > SECONDS_TO_SPECIALISE * f64::from(1 << (2 * self.specialisations));
        let is_due = self.specialisations < MAX_SPECIALISATIONS && (pays || eager && self.launches == 1);
        if self.known.is_empty() && is_due && self.steady.iter().any(Option::is_some) {
            self.known = self.steady.clone();
            self.specialisations += 1;
        }
    }

    fn delay(&mut self) -> &mut Delay {
        self.delay.get_or_insert_with(|| Delay {
            since: Instant::now(),
            likely_seconds: 0.0,
            least_seconds: 0.0,
        })
    }

    /// Records a launch that makes do, of so many `units` and likely `seconds`.
    pub fn note_making_do(&mut self, units: f64, seconds: f64) {
        self.delay().likely_seconds += self.pace.launch_seconds.unwrap_or(seconds) + SECONDS_TO_MAKE_DO;
        self.delay().least_seconds += units / FAST_DEVICE;
    }

    /// Records so many seconds that the host would not have spent with the kernel's best code.
    pub fn note_host_delay(&mut self, seconds: f64) {
        self.delay().least_seconds += seconds;
    }

    /// Tells whether launches have made do for as many seconds as better code would `cost`, and then counts afresh.
    pub fn take_due_improvement(&mut self, cost: f64) -> bool {
        let is_due = |delay: &mut Delay| {
            delay.least_seconds > cost
                || delay.likely_seconds > cost && delay.since.elapsed().as_secs_f64() > cost
        };
        self.delay.take_if(is_due).is_some()
    }

    pub fn note_time(&mut self, seconds: f64) {
        self.seconds += seconds;
    }
}
