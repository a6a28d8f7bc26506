//! One slice of a launch, and the values that its code is given.

use crate::budget::Meters;
use crate::kernel::Bound;
use crate::range::{Grid, Slice};
use crate::{Buffer, Kernel};
use webcl_ir::{Input, Meter};
use webcl_passes::Prepared;

pub(crate) struct Dispatch<'a> {
    pub kernel: &'a Kernel,
    pub grid: &'a Grid,
    pub slice: Slice,
    pub watch: Option<Watching<'a>>,
    pub prepared: &'a Prepared,
    pub findings: Option<&'a Buffer>,
}

pub(crate) struct Watching<'a> {
    pub status: &'a Buffer,
    pub meters: Meters,
    pub stop_at: u32,
    pub pool_at: u32,
}

impl Dispatch<'_> {
    /// Zero for those that only the backend knows.
    pub fn input(&self, input: Input) -> u32 {
        match (input, &self.watch) {
            (Input::FirstGroup(dimension), _) => self.slice.first[usize::from(dimension)],
            (Input::Meter(meter), Some(watch)) => match meter {
                Meter::Chunk => watch.meters.chunk,
                Meter::ItemChunks => watch.meters.item_chunks,
                Meter::PoolChunks => watch.meters.pool_chunks,
                Meter::Crowd => watch.meters.crowd,
                Meter::StopAt => watch.stop_at,
                Meter::PoolAt => watch.pool_at,
            },
            _ => launch_input(self.kernel, self.grid, input).unwrap_or(0),
        }
    }
}

/// The inputs that are the same on every device and in every slice.
pub(crate) fn launch_input(kernel: &Kernel, grid: &Grid, input: Input) -> Option<u32> {
    let bound = |arg: u32| &kernel.args[arg as usize];
    Some(match input {
        Input::Word { arg, word, .. } => bound(arg).word(word)?,
        Input::Size { arg } => bound(arg).buffer()?.size,
        Input::Image { arg, field } => match bound(arg) {
            Bound::Image(image) => image.descriptor().field(field),
            _ => return None,
        },
        Input::GroupCount(dimension) => grid.groups[usize::from(dimension)],
        Input::GlobalOffset(dimension) => grid.offset[usize::from(dimension)],
        Input::WorkDim => grid.dimensions,
        _ => return None,
    })
}
