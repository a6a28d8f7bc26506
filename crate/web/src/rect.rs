//! The bytes that one side of a transfer covers. A plain range of bytes is a rectangle of one row.

use crate::invalid_value;
use std::ops::Range;
use webcl_runtime::Result;

#[derive(Clone, Copy)]
pub struct Rect {
    start: u64,
    /// Bytes in a row, rows, and slices.
    size: [u64; 3],
    row_pitch: u64,
    slice_pitch: u64,
}

impl Rect {
    /// `place` is an origin in bytes, rows and slices, then the two pitches, of which zero means packed.
    /// `what`, which has `room` bytes, must hold the whole rectangle.
    pub fn new(place: &[f64], size: &[f64], what: &str, room: u64) -> Result<Rect> {
        let (&[x, y, z, row_pitch, slice_pitch], &[width, rows, slices]) = (place, size) else {
            return Err(invalid_value("a rectangle has three dimensions"));
        };
        // Doubles do not overflow here, and are exact for every rectangle that fits.
        let row_pitch = if row_pitch == 0.0 { width } else { row_pitch };
        let slice_pitch = if slice_pitch == 0.0 { row_pitch * rows } else { slice_pitch };
        if rows == 0.0 || slices == 0.0 || (width == 0.0 && rows * slices > 1.0) {
            return Err(invalid_value("a region cannot be empty"));
        }
        if row_pitch < width || slice_pitch < row_pitch * rows {
            return Err(invalid_value(format!("a pitch of the {what} is smaller than the region")));
        }
        let start = x + y * row_pitch + z * slice_pitch;
        let end = (start + (slices - 1.0) * slice_pitch + (rows - 1.0) * row_pitch + width) as u64;
        if end > room {
            let message = format!("the transfer reaches byte {end} of the {what}, which has {room} bytes");
            return Err(invalid_value(message));
        }
        Ok(Rect {
            start: start as u64,
            size: [width, rows, slices].map(|side| side as u64),
            row_pitch: row_pitch as u64,
            slice_pitch: slice_pitch as u64,
        })
    }

    /// From the first byte to the last, gaps included.
    pub fn span(self) -> Range<u64> {
        let [width, rows, slices] = self.size;
        self.start..self.start + (slices - 1) * self.slice_pitch + (rows - 1) * self.row_pitch + width
    }

    pub fn has_gaps(self) -> bool {
        self.span().end - self.start != self.size.iter().product()
    }

    /// In rising order.
    fn rows(self) -> impl Iterator<Item = Range<u64>> {
        let [width, rows, slices] = self.size;
        (0..rows * slices).map(move |row| {
            let start = self.start + row / rows * self.slice_pitch + row % rows * self.row_pitch;
            start..start + width
        })
    }

    /// Each run of bytes in `self`, with its counterpart in `other`, which has the same size.
    pub fn runs(self, other: Rect) -> impl Iterator<Item = (Range<u64>, Range<u64>)> {
        let flatten = |rect: Rect| Rect { size: [rect.size.iter().product(), 1, 1], ..rect };
        let pair = [self, other];
        let [a, b] = if self.has_gaps() || other.has_gaps() { pair } else { pair.map(flatten) };
        a.rows().zip(b.rows())
    }

    pub fn shifted(self, bytes: u64) -> Rect {
        Rect { start: self.start + bytes, ..self }
    }

    pub fn overlaps(self, other: Rect) -> bool {
        let mut others = other.rows().peekable();
        self.rows().any(|row| {
            while others.next_if(|earlier| earlier.end <= row.start).is_some() {}
            others.peek().is_some_and(|next| next.start < row.end)
        })
    }
}
