//! What a kernel's earlier launches on a device say about its next one.

use super::arguments::BoundKernel;
use smallvec::SmallVec;
use webcl_ir::{ArgumentKind, Number, Type};

/// Scalars are compiled in after this many launches, once those have taken this many seconds.
const LAUNCHES_TO_SPECIALISE: u32 = 3;
const SECONDS_TO_SPECIALISE: f64 = 0.005;
const MAX_SPECIALISATIONS: u32 = 3;
/// After this many watched launches that ended, new data from the host is taken to be like the old.
const LAUNCHES_TO_TRUST: u32 = 8;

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
    history: Option<WorkHistory>,
}

/// The watched launches that have completed since the last one that was stopped.
struct WorkHistory {
    launches: u32,
    /// This is the most that their work-items drew on average. Each later launch halves it.
    drawn: f64,
    /// This holds the greatest magnitude that each argument has had.
    magnitudes: Vec<u32>,
    /// This is the sequence number of the last of them.
    sequence: u64,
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

    pub fn note_time(&mut self, seconds: f64) {
        self.seconds += seconds;
    }

    /// Tells what a work-item of this launch is likely to draw, if there is reason to think it is like the last.
    pub fn likely_draw(&self, kernel: &BoundKernel) -> Option<f64> {
        let history = self.history.as_ref()?;
        let is_modest = magnitudes(kernel).zip(&history.magnitudes).all(|(now, &most)| now / 2 <= most);
        let is_known = history.launches >= LAUNCHES_TO_TRUST
            || kernel
                .arguments
                .memories()
                .all(|(_, memory)| memory.storage.host_write.get() < history.sequence);
        (is_modest && is_known).then_some(history.drawn)
    }

    /// Records a watched launch that has completed.
    pub fn note_draw(&mut self, magnitudes: &[u32], sequence: u64, drawn: f64) {
        let fresh = || WorkHistory { launches: 0, drawn, magnitudes: magnitudes.to_vec(), sequence };
        let history = self.history.get_or_insert_with(fresh);
        history.magnitudes.iter_mut().zip(magnitudes).for_each(|(most, &now)| *most = now.max(*most));
        history.launches = history.launches.saturating_add(1);
        history.sequence = sequence;
        history.drawn = drawn.max(history.drawn / 2.0);
    }

    pub fn note_stop(&mut self) {
        self.history = None;
    }
}

/// Gives the magnitudes of integer arguments and the sizes of buffers, which are what loops are counted by.
pub fn magnitudes(kernel: &BoundKernel) -> impl Iterator<Item = u32> {
    let arguments = kernel.arguments.values.iter().zip(&kernel.signature().args);
    arguments.map(|(argument, parameter)| match parameter.kind {
        ArgumentKind::Value(number) if number.ty.is_float() => 0,
        _ => argument
            .word(0)
            .map(|word| (word as i32).unsigned_abs())
            .or(argument.memory().map(|memory| memory.size))
            .unwrap_or(0),
    })
}
