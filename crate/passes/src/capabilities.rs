//! Describes what a back end and its device can take. The passes know a target only through this.

use crate::Floats;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    pub floats: Floats,
    /// The device adds floats atomically in a buffer that has no other atomics.
    pub float_atomics: bool,
    /// `predicate` flattens a construct that has this many levels of constructs inside it.
    pub max_nesting: usize,
    /// This is the same limit for a compiler that puts all code after an early exit one level deeper.
    pub max_exit_nesting: usize,
    /// A function with more parameters than this is always inlined.
    pub max_parameters: usize,
    /// So is one with more bytes of private variables than this, which the back end must spill.
    pub max_private_bytes: u32,
    /// `predicate` may keep just the lanes of the device's own subgroups together, and not the whole group, where
    /// only sub-groups exchange values. Each lies within an aligned run of this many local indices.
    pub lane_votes: Option<u32>,
    /// A work-item may run an inner loop of up to this many units between two of the watchdog's checks.
    pub max_unchecked_units: u32,
}
webcl_ir::codec!(plain Capabilities);

impl Capabilities {
    /// Returns the capabilities of a back end that sets no limits.
    pub const fn unlimited(floats: Floats) -> Capabilities {
        Capabilities {
            floats,
            float_atomics: false,
            max_nesting: usize::MAX,
            max_exit_nesting: usize::MAX,
            max_parameters: usize::MAX,
            max_private_bytes: u32::MAX,
            lane_votes: None,
            max_unchecked_units: 0,
        }
    }
}
