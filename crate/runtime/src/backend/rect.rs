//! The bytes that one side of a transfer covers. A plain range of bytes is a rectangle of one row.

use std::ops::Range;

/// Rows and slices rise and never overlap: each pitch is at least the size of what it steps over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub start: u64,
    /// The size counts bytes in a row, rows, and slices. Only a rectangle of one row can be empty.
    pub size: [u64; 3],
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

impl Rect {
    pub fn linear(start: u64, bytes: u64) -> Rect {
        Rect::packed([bytes, 1, 1]).shifted(start)
    }

    /// Gives the rectangle of this size that starts at zero and has no gaps.
    pub fn packed(size: [u64; 3]) -> Rect {
        Rect { start: 0, size, row_pitch: size[0], slice_pitch: size[0] * size[1] }
    }

    pub fn shifted(self, bytes: u64) -> Rect {
        Rect { start: self.start + bytes, ..self }
    }

    /// Counts the bytes, without the gaps.
    pub fn bytes(self) -> u64 {
        self.size.iter().product()
    }

    /// Gives the range from the first byte to the last, gaps included.
    pub fn span(self) -> Range<u64> {
        let [width, rows, slices] = self.size;
        self.start..self.offset([width, rows - 1, slices - 1])
    }

    pub fn has_gaps(self) -> bool {
        self.span().end - self.start != self.bytes()
    }

    fn offset(self, [x, y, z]: [u64; 3]) -> u64 {
        self.start + x + y * self.row_pitch + z * self.slice_pitch
    }

    /// Joins the rows of the two sides of a transfer into one, if neither side has gaps.
    pub fn flatten_with(self, other: Rect) -> [Rect; 2] {
        let has_gaps = self.has_gaps() || other.has_gaps();
        [self, other].map(|rect| if has_gaps { rect } else { Rect::linear(rect.start, rect.bytes()) })
    }

    pub fn rows(self) -> impl Iterator<Item = Range<u64>> {
        let [width, rows, slices] = self.size;
        (0..rows * slices).map(move |row| {
            let start = self.offset([0, row % rows, row / rows]);
            start..start + width
        })
    }

    /// Gives each run of bytes in `self` with its counterpart in `other`, which has the same size.
    pub fn runs(self, other: Rect) -> impl Iterator<Item = (Range<u64>, Range<u64>)> {
        let [own, other] = self.flatten_with(other);
        own.rows().zip(other.rows())
    }

    /// Cuts the two sides of a transfer into matching pieces of at most `most` bytes.
    pub fn pieces(self, other: Rect, most: u64) -> impl Iterator<Item = [Rect; 2]> {
        let sides = self.flatten_with(other);
        let size = sides[0].size;
        let width = size[0].max(1);
        let step = [most, most / width, most / (width * size[1])].map(|step| step.max(1));
        let [across, down, deep] = [0, 1, 2].map(|axis| size[axis].div_ceil(step[axis]));
        (0..across * down * deep).map(move |index| {
            let piece = [index % across, index / across % down, index / (across * down)];
            let origin = [0, 1, 2].map(|axis| piece[axis] * step[axis]);
            let size = [0, 1, 2].map(|axis| step[axis].min(size[axis] - origin[axis]));
            sides.map(|side| Rect { start: side.offset(origin), size, ..side })
        })
    }

    pub fn overlaps(self, other: Rect) -> bool {
        let mut others = other.rows().peekable();
        self.rows().any(|row| {
            while others.next_if(|earlier| earlier.end <= row.start).is_some() {}
            others.peek().is_some_and(|next| next.start < row.end)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Rect;

    #[test]
    fn pieces_pair_each_byte_with_its_counterpart_once() {
        let gappy = Rect { start: 3, size: [5, 3, 4], row_pitch: 7, slice_pitch: 30 };
        let packed = Rect::packed(gappy.size);
        let pairs = |[from, to]: [Rect; 2]| from.rows().flatten().zip(to.rows().flatten());
        for sides in [[gappy, packed], [packed, gappy], [packed, packed.shifted(9)]] {
            for most in 1..70 {
                let pieces: Vec<_> = sides[0].pieces(sides[1], most).collect();
                assert!(pieces.iter().all(|[from, _]| from.bytes() <= most));
                assert!(pieces.into_iter().flat_map(pairs).eq(pairs(sides)), "{sides:?} by {most}");
            }
        }
    }
}
