//! The numbers for a buffer, image or struct, wherever they come from.

use crate::array::{Array, Numbers, count};
use crate::convert;
use crate::file::{self, Channels, Decoded, Files, Picture};
use crate::layout::Layout;
use crate::number::{Element, Scalar, Sizes};

/// Shapes count elements, outermost first.
pub enum Input<'a> {
    Zeros(Vec<u64>),
    Range(Vec<u64>),
    List(&'a str),
    Numbers(Numbers<'static>),
    Array(Array),
    /// The channels are present if the user chose them.
    Picture(Picture, Option<Channels>),
    /// A file in no known format must hold whole elements.
    Raw(Vec<u8>),
    /// A file after `bytes:` may have any size.
    Bytes(Vec<u8>),
}

impl Input<'_> {
    pub fn open<'a>(text: &'a str, request: &file::Request, files: &dyn Files) -> Result<Input<'a>, String> {
        let shape = |sizes: &str| sizes.parse().map(|Sizes(sizes)| sizes.into_iter().rev().collect());
        let (channels, path) = match text.split_once(':') {
            Some(("zeros", sizes)) => return shape(sizes).map(Input::Zeros),
            Some(("range", sizes)) => return shape(sizes).map(Input::Range),
            Some(("bytes", path)) => return files.read(path).map(Input::Bytes),
            Some(("grey" | "gray", path)) => (Some(Channels::Grey), path),
            Some(("rgb", path)) => (Some(Channels::Rgb), path),
            Some(("rgba", path)) => (Some(Channels::Rgba), path),
            _ => (None, text),
        };
        if Scalar::parse(text.split(',').next().unwrap_or(text).trim()).is_some() {
            return Ok(Input::List(text));
        }
        // A byte buffer takes some formats as they are, unless the user asks for a picture's channels.
        let declared = request.declared.filter(|_| channels.is_none());
        match file::read(path, &file::Request { declared, ..*request }, files)? {
            Decoded::Picture(picture) => Ok(Input::Picture(picture, channels)),
            _ if channels.is_some() => Err(format!("{path} has no channels to choose from")),
            Decoded::Numbers(numbers) => Ok(Input::Numbers(numbers)),
            Decoded::Array(array) => Ok(Input::Array(array)),
            Decoded::Raw(bytes) => Ok(Input::Raw(bytes)),
        }
    }

    pub fn is_deep_picture(&self) -> bool {
        matches!(self, Input::Picture(picture, _) if picture.sample_type() != Element::UCHAR)
    }

    /// Gives the bytes that a kernel sees.
    pub fn store(self, layout: Layout) -> Result<Array, String> {
        let flat = |elements: usize| layout.shape_of(vec![elements as u64]);
        match self {
            Input::Zeros(shape) => {
                let bytes = vec![0; count(&shape, layout.size)? * layout.size];
                Ok(Array { shape: layout.shape_of(shape), layout, bytes })
            }
            Input::Range(shape) => Numbers::new(layout.shape_of(shape), (0..).map(Scalar::Int)).store(layout),
            Input::List(text) => {
                let values = list(text, &layout)?;
                let columns = layout.column_count();
                if !values.len().is_multiple_of(columns) {
                    let given = values.len();
                    return Err(format!(
                        "{given} numbers do not fill a whole number of elements, which take {columns}"
                    ));
                }
                Numbers::new(flat(values.len() / columns), values).store(layout)
            }
            Input::Numbers(numbers) => convert::from_numbers(numbers, layout),
            Input::Array(array) => convert::from_array(array, layout),
            Input::Picture(picture, channels) => picture.store(layout, channels),
            Input::Bytes(bytes) if !bytes.len().is_multiple_of(layout.size) => {
                Input::Raw(bytes).store(Layout::of_element(Element::UCHAR))
            }
            Input::Raw(bytes) if !bytes.len().is_multiple_of(layout.size) => Err(format!(
                "the file's {} bytes are not a whole number of elements of {}",
                bytes.len(),
                layout.size
            )),
            Input::Raw(bytes) | Input::Bytes(bytes) => {
                let elements = count(&[(bytes.len() / layout.size) as u64], layout.size)?;
                Ok(Array { shape: flat(elements), layout, bytes })
            }
        }
    }

    /// Fills elements of `size` bytes whose numbers have no one place, such as unions, or `void`.
    pub fn store_opaque(self, size: usize) -> Result<Array, String> {
        let bytes = Layout::of_element(Element::UCHAR);
        match self {
            Input::Zeros(shape) => Input::Zeros([shape, vec![size as u64]].concat()).store(bytes),
            Input::Raw(_) | Input::Bytes(_) => self.store(bytes),
            Input::Array(array) if size == 1 || array.layout == bytes => Ok(array),
            Input::Array(array) if array.layout.is_struct() && array.layout.size == size => Ok(array),
            Input::Array(array) if array.layout.is_struct() => {
                Err(format!("the array's items have {} bytes, but an element has {size}", array.layout.size))
            }
            _ => Err("say what type the numbers have, as in float:1,2,3 or float:FILE".into()),
        }
    }
}

/// Takes off the type that a user may put before a value, as in `uchar4:photo.png`.
pub fn split_type(text: &str) -> (Option<Element>, &str) {
    let typed = text.split_once(':').and_then(|(name, rest)| Some((Element::from_name(name)?, rest)));
    typed.map_or((None, text), |(element, rest)| (Some(element), rest))
}

/// Reads each number as the type of the column that it falls in.
pub fn list(text: &str, layout: &Layout) -> Result<Vec<Scalar>, String> {
    let columns = std::iter::repeat_with(|| layout.columns()).flatten();
    text.split(',').zip(columns).map(|(word, (_, scalar))| scalar.parse(word.trim(), false)).collect()
}
