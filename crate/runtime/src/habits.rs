//! What a kernel's earlier launches on a device say about its next one.

use crate::Kernel;
use smallvec::SmallVec;
use webcl_ir::{ArgumentKind, Number, Type};

/// Scalars are compiled in after this many launches, once those have taken this many seconds.
const LAUNCHES_TO_SPECIALISE: u32 = 3;
const SECONDS_TO_SPECIALISE: f64 = 0.005;
const MAX_SPECIALISATIONS: u32 = 3;
/// After this many watched launches that ended, new data from the host is taken to be like the old.
const LAUNCHES_TO_TRUST: u32 = 8;

/// A value for each argument that is a 32-bit integer or a sampler.
pub(crate) type Scalars = SmallVec<[Option<u32>; 16]>;

pub(crate) fn scalars(kernel: &Kernel) -> Scalars {
    let each =
        kernel.args.iter().zip(&kernel.signature().args).map(|(arg, parameter)| match parameter.kind {
            ArgumentKind::Value(Number { ty: Type::I32, components: 1, .. }) | ArgumentKind::Sampler => {
                arg.word(0)
            }
            _ => None,
        });
    each.collect()
}

#[derive(Default)]
pub(crate) struct Habits {
    launches: u32,
    /// The scalars that have never changed, and those of them that are compiled in.
    steady: Scalars,
    pub known: Scalars,
    specialisations: u32,
    /// Since `known` last changed.
    seconds: f64,
    trust: Option<Trust>,
}

/// Of the watched launches since the last that was stopped.
struct Trust {
    launches: u32,
    /// The most that their work-items drew, on average; it fades.
    drawn: f64,
    /// The greatest magnitude of each argument's first word.
    magnitudes: Vec<u32>,
    /// Of the last one.
    ticket: u64,
}

impl Habits {
    /// Brings `known` up to date. An `eager` device compiles scalars in at the first launch.
    pub fn note_launch(&mut self, scalars: &Scalars, eager: bool) {
        if self.launches == 0 {
            self.steady = scalars.clone();
        }
        self.launches = self.launches.saturating_add(1);
        self.steady
            .iter_mut()
            .zip(scalars)
            .for_each(|(steady, now)| _ = steady.take_if(|was| Some(*was) != *now));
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

    /// What a work-item of this launch is likely to draw, if there is reason to think it is like the last.
    pub fn drawn(&self, kernel: &Kernel) -> Option<f64> {
        let trust = self.trust.as_ref()?;
        let is_modest = magnitudes(kernel).zip(&trust.magnitudes).all(|(now, &most)| now / 2 <= most);
        let mut buffers = kernel.args.iter().filter_map(|arg| arg.buffer());
        let is_known = trust.launches >= LAUNCHES_TO_TRUST
            || buffers.all(|buffer| buffer.history.host_write.get() < trust.ticket);
        (is_modest && is_known).then_some(trust.drawn)
    }

    /// A watched launch has ended well.
    pub fn note_drawn(&mut self, kernel: &Kernel, ticket: u64, drawn: f64) {
        let magnitudes_now = magnitudes(kernel);
        let fresh = || Trust { launches: 0, drawn, magnitudes: vec![0; kernel.args.len()], ticket };
        let trust = self.trust.get_or_insert_with(fresh);
        trust.magnitudes.iter_mut().zip(magnitudes_now).for_each(|(most, now)| *most = now.max(*most));
        (trust.launches, trust.ticket) = (trust.launches.saturating_add(1), ticket);
        trust.drawn = drawn.max(trust.drawn / 2.0);
    }

    pub fn note_stop(&mut self) {
        self.trust = None;
    }
}

/// Of the integer arguments, and of the sizes of buffers: what loops are counted by.
fn magnitudes(kernel: &Kernel) -> impl Iterator<Item = u32> {
    kernel.args.iter().zip(&kernel.signature().args).map(|(arg, parameter)| match parameter.kind {
        ArgumentKind::Value(number) if number.ty.is_float() => 0,
        _ => arg
            .word(0)
            .map(|word| (word as i32).unsigned_abs())
            .or(arg.buffer().map(|buffer| buffer.size))
            .unwrap_or(0),
    })
}
