//! Numbers on the host, in the two forms that lists, files and buffers share.

use crate::layout::Layout;
use crate::number::{Element, Scalar};
use webcl_ir::ImageKind;

/// No buffer is as large as this.
pub const MAX_BYTES: u64 = 1 << 31;

/// Numbers that have no type yet.
pub struct Numbers<'a> {
    /// The dimensions are outermost first, as in NumPy.
    pub shape: Vec<u64>,
    /// If the columns have names, the last dimension has one entry for each name.
    pub names: Vec<String>,
    /// These columns hold something that is not a number, which is an error only if they are used.
    pub faults: Vec<(usize, String)>,
    pub values: Box<dyn Iterator<Item = Scalar> + 'a>,
}

/// Numbers as bytes, in the layout of a buffer or a file.
#[derive(Clone)]
pub struct Array {
    pub layout: Layout,
    /// The shape counts numbers, outermost first. A struct's columns are the last dimension.
    pub shape: Vec<u64>,
    /// The bytes are little-endian, and hold a whole number of elements.
    pub bytes: Vec<u8>,
}

/// An image's pixels have 1, 2 or 4 channels of one scalar type.
#[derive(Clone, Copy)]
pub struct Image {
    pub kind: ImageKind,
    pub pixel: Element,
    pub width: u32,
    pub height: u32,
    pub depth: u32,
}

/// The contents of a buffer or image.
pub struct Memory {
    pub array: Array,
    pub image: Option<Image>,
    /// The integers stand for fractions, as in an image that is read with `read_imagef`.
    pub is_normalised: bool,
    /// The contents came from a picture with more than 8 bits in a sample.
    pub is_deep_picture: bool,
}

impl Memory {
    /// Gives the type that keeps all the bits of an image's or a deep picture's samples.
    pub fn channel(&self) -> Option<Element> {
        match self.image {
            Some(_) => self.array.layout.only_scalar(),
            None => self.is_deep_picture.then_some(Element::USHORT),
        }
    }
}

/// Gives the number of values in a shape, if a buffer can hold that many of `bytes_each`.
pub fn count(shape: &[u64], bytes_each: usize) -> Result<usize, String> {
    let count = shape.iter().fold(1u64, |count, &size| count.saturating_mul(size));
    match count.saturating_mul(bytes_each as u64) {
        0 => Err("there must be at least one element".into()),
        MAX_BYTES.. => Err("a buffer must be smaller than 2 GiB".into()),
        _ => Ok(count as usize),
    }
}

/// Lists names for a message, leaving out all but the first few.
pub fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 12;
    let rest = if names.len() > SHOWN { ", ..." } else { "" };
    names[..names.len().min(SHOWN)].join(", ") + rest
}

impl<'a> Numbers<'a> {
    pub fn new(shape: Vec<u64>, values: impl IntoIterator<Item = Scalar, IntoIter: 'a>) -> Numbers<'a> {
        Numbers { shape, names: vec![], faults: vec![], values: Box::new(values.into_iter()) }
    }

    /// Keeps these columns, in this order, without their names.
    pub fn select(mut self, columns: Vec<usize>) -> Numbers<'a> {
        let width = self.shape.pop().unwrap_or(1) as usize;
        self.shape.extend((columns.len() > 1).then_some(columns.len() as u64));
        self.faults.retain(|(column, _)| columns.contains(column));
        let rows = std::iter::from_fn(move || {
            let row: Vec<_> = self.values.by_ref().take(width).collect();
            (row.len() == width).then(|| columns.iter().map(|&column| row[column]).collect::<Vec<_>>())
        });
        Numbers { faults: self.faults, ..Numbers::new(self.shape, rows.flatten()) }
    }

    /// Gives the columns that belong to the field with this name.
    pub fn columns_of(&self, field: &str) -> Vec<usize> {
        let belongs = |name: &str| {
            name.strip_prefix(field).is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '.']))
        };
        (0..self.names.len()).filter(|&column| belongs(&self.names[column])).collect()
    }

    /// Converts the numbers in order to the columns of `layout`. Padding is zero.
    pub fn store(mut self, layout: Layout) -> Result<Array, String> {
        if let Some((_, fault)) = self.faults.into_iter().next() {
            return Err(fault);
        }
        let numbers = count(&self.shape, 1)?;
        let columns = layout.column_count();
        if !numbers.is_multiple_of(columns) {
            return Err(format!("{numbers} numbers are not a whole number of elements of {columns}"));
        }
        let elements = count(&[(numbers / columns) as u64], layout.size)?;
        let mut bytes = Vec::with_capacity(elements * layout.size);
        for start in (0..elements).map(|index| index * layout.size) {
            for ((offset, scalar), value) in layout.columns().zip(&mut self.values) {
                bytes.resize(start + offset, 0);
                scalar.encode(value, &mut bytes)?;
                if value.to_f64().is_finite() && !scalar.decode(&bytes[start + offset..]).to_f64().is_finite()
                {
                    return Err(format!("{value} does not fit in type {scalar}"));
                }
            }
        }
        bytes.resize(elements * layout.size, 0);
        Ok(Array { layout, shape: self.shape, bytes })
    }
}

impl Array {
    pub fn of_scalars(scalar: Element, shape: Vec<u64>, bytes: Vec<u8>) -> Array {
        Array { layout: Layout::of_element(scalar), shape, bytes }
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len() / self.layout.size * self.layout.column_count()
    }

    /// Gives each number with its type.
    pub fn typed_values(&self) -> impl Iterator<Item = (Element, Scalar)> {
        self.bytes.chunks_exact(self.layout.size).flat_map(|element| {
            let columns = self.layout.columns();
            columns.map(|(offset, scalar)| (scalar, scalar.decode(&element[offset..][..scalar.size()])))
        })
    }

    pub fn numbers(&self) -> Numbers<'_> {
        let names = if self.layout.is_struct() { self.layout.column_names() } else { vec![] };
        Numbers { names, ..Numbers::new(self.shape.clone(), self.typed_values().map(|(_, value)| value)) }
    }

    /// Gives the shortest text of each number that reads back as the same value.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.typed_values().map(|(scalar, value)| scalar.show(value))
    }

    /// Gives the length of a row, if there are several dimensions.
    pub fn row_length(&self) -> Option<usize> {
        self.shape.last().filter(|_| self.shape.len() > 1).map(|&length| length as usize)
    }

    /// Shows up to `most` numbers, each after a space. With several dimensions, each row has a line of its own.
    pub fn show(&self, most: usize) -> String {
        let row_length = self.row_length();
        let mut text = String::new();
        for (index, number) in self.texts().take(most).enumerate() {
            text += if row_length.is_some_and(|length| index.is_multiple_of(length)) { "\n  " } else { " " };
            text += &number;
        }
        if self.len() > most {
            text += &format!(" ... ({} values; --print or --out gives them all)", self.len());
        }
        text
    }
}
