//! What a kernel's earlier launches on a device say about its next one.

use super::arguments::BoundKernel;
use crate::watchdog::pace::KernelPace;
use smallvec::SmallVec;
use webcl_ir::{ArgumentKind, Number, Type};

/// Scalars are compiled in after this many launches, once those have taken this many seconds.
const LAUNCHES_TO_SPECIALISE: u32 = 3;
const SECONDS_TO_SPECIALISE: f64 = 0.005;
const MAX_SPECIALISATIONS: u32 = 3;
/// Better code is compiled once launches have lacked it for so many seconds, which doubles each time. Finding other
/// code costs the host some more for each launch.
const SECONDS_TO_IMPROVE: f64 = 0.002;
const SECONDS_TO_MAKE_DO: f64 = 2e-5;

/// A value for each argument that is a 32-bit integer or a sampler.
pub type Scalars = SmallVec<[Option<u32>; 16]>;

pub fn scalars(kernel: &BoundKernel) -> Scalars {
    let arguments = kernel.arguments.values.iter().zip(&kernel.signature().args);
    let scalars = arguments.map(|(argument, parameter)| match parameter.kind {
        ArgumentKind::Value(Number { ty: Type::I32, components: 1, .. }) | ArgumentKind::Sampler => {
            argument.word(0)
        }
        _ => None,
    });
    scalars.collect()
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
    improvements: i32,
    /// Since the last improvement, launches have made do with other code for about so many seconds.
    seconds_making_do: f64,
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
    pub fn note_launch(&mut self, scalars: &Scalars, eager: bool) {
        if self.launches == 0 {
            self.steady = scalars.clone();
        }
        self.launches = self.launches.saturating_add(1);
        for (steady, now) in self.steady.iter_mut().zip(scalars) {
            if steady != now {
                *steady = None;
            }
        }
        if !self.known.is_empty() && self.known != self.steady {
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

    /// Records a launch of so many seconds that lacks its best code. Tells whether to start an improvement now.
    pub fn is_worth_improving(&mut self, seconds: f64) -> bool {
        if self.improvement != Improvement::None {
            return false;
        }
        self.seconds_making_do += seconds + SECONDS_TO_MAKE_DO;
        let is_due = self.seconds_making_do > SECONDS_TO_IMPROVE * 2f64.powi(self.improvements);
        if is_due {
            self.improvement = Improvement::UnderWay;
            self.improvements += 1;
            self.seconds_making_do = 0.0;
        }
        is_due
    }

    pub fn note_time(&mut self, seconds: f64) {
        self.seconds += seconds;
    }
}
