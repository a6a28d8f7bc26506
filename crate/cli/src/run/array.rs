//! Numbers on the host, in the form that lists, `.npy` files and pictures share.

use crate::number::{Element, Scalar};

/// No buffer is as large as this.
const MAX_BYTES: u64 = 1 << 31;

pub struct Array {
    pub scalar: Element,
    /// Outermost first, as in NumPy. The lanes of a vector are the last dimension.
    pub shape: Vec<u64>,
    /// Little-endian, with no padding.
    pub bytes: Vec<u8>,
}

/// The number of values in a shape, if a buffer can hold that many of `bytes_each`.
pub fn count(shape: &[u64], bytes_each: usize) -> Result<usize, String> {
    let count = shape.iter().fold(1u64, |count, &size| count.saturating_mul(size));
    match count.saturating_mul(bytes_each as u64) {
        0 => Err("there must be at least one element".into()),
        MAX_BYTES.. => Err("a buffer must be smaller than 2 GiB".into()),
        _ => Ok(count as usize),
    }
}

impl Array {
    pub fn from_values(
        element: Element,
        shape: Vec<u64>,
        values: impl Iterator<Item = Scalar>,
    ) -> Result<Array, String> {
        let count = count(&shape, element.lane_bytes())?;
        let mut bytes = Vec::with_capacity(count * element.lane_bytes());
        values.take(count).try_for_each(|value| element.encode(value, &mut bytes))?;
        Ok(Array { scalar: element.with_lanes(1), shape, bytes })
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.scalar.lane_bytes()
    }

    pub fn values(&self) -> impl Iterator<Item = Scalar> {
        self.scalar.values(&self.bytes)
    }

    /// The same numbers in the type of `element`'s lanes.
    pub fn convert(self, element: Element) -> Result<Array, String> {
        if self.scalar.scalar_name() == element.scalar_name() {
            return Ok(self);
        }
        Array::from_values(element, self.shape.clone(), self.values())
    }

    /// Up to `most` numbers, each after a space. With several dimensions, each row has a line of its own.
    pub fn show(&self, most: usize) -> String {
        let row = self.shape.last().filter(|_| self.shape.len() > 1);
        let mut text = String::new();
        for (index, value) in (0u64..).zip(self.values().take(most)) {
            text += if row.is_some_and(|&row| index.is_multiple_of(row)) { "\n  " } else { " " };
            text += &self.scalar.show(value);
        }
        if self.len() > most {
            text += &format!(" ... ({} values; --print or --out gives them all)", self.len());
        }
        text
    }
}
