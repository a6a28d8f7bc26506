//! Where the host says that a rectangle is, and the check that it fits.

use crate::backend::rect::Rect;
use crate::report::error::{Result, fail};

/// The origin counts bytes, rows and slices. A pitch of zero means packed.
#[derive(Clone, Copy, Debug, Default)]
pub struct RectLayout {
    pub origin: [u64; 3],
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

impl RectLayout {
    /// Gives the layout of packed bytes from `offset` on.
    pub fn at(offset: u64) -> RectLayout {
        RectLayout { origin: [offset, 0, 0], ..RectLayout::default() }
    }

    /// Places a rectangle of `size` in memory of `room` bytes, which messages call `what`.
    pub(crate) fn rect(self, size: [u64; 3], what: &str, room: u64) -> Result<Rect> {
        let [width, rows, slices] = size;
        if rows == 0 || slices == 0 || (width == 0 && (rows > 1 || slices > 1)) {
            fail!(InvalidValue, "a region cannot be empty");
        }
        let row_pitch = if self.row_pitch == 0 { width } else { self.row_pitch };
        let slice_bytes = row_pitch.saturating_mul(rows);
        let slice_pitch = if self.slice_pitch == 0 { slice_bytes } else { self.slice_pitch };
        if row_pitch < width || slice_pitch < slice_bytes {
            fail!(InvalidValue, "a pitch of the {what} is smaller than the region");
        }
        let offset = |[x, y, z]: [u64; 3]| {
            x.saturating_add(y.saturating_mul(row_pitch)).saturating_add(z.saturating_mul(slice_pitch))
        };
        let start = offset(self.origin);
        let end = start.saturating_add(offset([width, rows - 1, slices - 1]));
        if end > room {
            fail!(InvalidValue, "the transfer reaches byte {end} of the {what}, which has {room} bytes");
        }
        Ok(Rect { start, size, row_pitch, slice_pitch })
    }
}
