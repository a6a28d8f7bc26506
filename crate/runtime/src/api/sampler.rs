//! Samplers.

use crate::memory::constants::constants;
use crate::report::error::{Result, fail};

constants!(Addressing {
    None "NONE" 0x1130,
    ClampToEdge "CLAMP_TO_EDGE" 0x1131,
    Clamp "CLAMP" 0x1132,
    Repeat "REPEAT" 0x1133,
    MirroredRepeat "MIRRORED_REPEAT" 0x1134,
});

constants!(Filter {
    Nearest "NEAREST" 0x1140,
    Linear "LINEAR" 0x1141,
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    pub(super) normalized: bool,
    pub(super) addressing: Addressing,
    pub(super) filter: Filter,
}

impl Sampler {
    pub fn new(normalized: bool, addressing: Addressing, filter: Filter) -> Result<Sampler> {
        if !normalized && matches!(addressing, Addressing::Repeat | Addressing::MirroredRepeat) {
            fail!(InvalidValue, "{} addressing needs normalized coordinates", addressing.name());
        }
        Ok(Sampler { normalized, addressing, filter })
    }

    /// Takes the modes as OpenCL's numbers.
    pub fn from_numbers(normalized: bool, addressing: u32, filter: u32) -> Result<Sampler> {
        match (Addressing::from_number(addressing), Filter::from_number(filter)) {
            (Some(addressing), Some(filter)) => Sampler::new(normalized, addressing, filter),
            (None, _) => fail!(InvalidValue, "the addressing mode must be one of the ADDRESS_ constants"),
            (_, None) => fail!(InvalidValue, "the filter mode must be FILTER_NEAREST or FILTER_LINEAR"),
        }
    }

    /// Gives the `CLK_` flags that a kernel would write for it.
    pub fn flags(self) -> u32 {
        let addressing = (self.addressing as u32 - Addressing::None as u32) * 2;
        let filter = if self.filter == Filter::Linear { 0x20 } else { 0x10 };
        u32::from(self.normalized) | addressing | filter
    }
}
