//! Fills a buffer or a struct from the text that the user gave for it.

use crate::array::Memory;
use crate::file::{self, Channels, Files};
use crate::input::{Input, split_type};
use crate::layout::Layout;
use crate::number::Element;
use webcl_ir::Type;

/// What the kernel declares of the elements.
pub struct Elements {
    /// Scalars and vectors have this type.
    pub declared: Option<Element>,
    /// Structs have this layout, unless they hold a union or a pointer.
    pub members: Option<Layout>,
    pub size: usize,
}

pub fn read(parameter: &str, elements: Elements, text: &str, files: &dyn Files) -> Result<Memory, String> {
    let Elements { declared, members, size } = elements;
    let (chosen, text) = split_type(text);
    let request = file::Request {
        parameter,
        declared: declared.filter(|_| chosen.is_none()),
        takes_fields: chosen.is_none() && declared.is_none(),
        takes_all_columns: chosen.is_some(),
    };
    let input = Input::open(text, &request, files)?;
    let is_deep_picture = input.is_deep_picture();
    let is_made_up = matches!(input, Input::Zeros(_) | Input::Range(_) | Input::Bytes(_));
    if let (Input::Picture(picture, None), Some(Element(number))) = (&input, request.declared)
        && (number.ty, number.components) == (Type::I32, 1)
        && picture.own_channels() != Some(Channels::Grey)
    {
        return Err(format!("say uchar4:{text} for a pixel in each integer, or uint:{text} for a sample"));
    }
    let layout = match chosen.or(declared) {
        Some(element) => Some(Layout::of_element(element)),
        None => members,
    };
    let array = match layout {
        Some(layout) => input.store(layout)?,
        None => input.store_opaque(size)?,
    };
    if declared.is_none() && !is_made_up && !array.bytes.len().is_multiple_of(size) {
        return Err(format!("{} bytes are not a whole number of structs of {size}", array.bytes.len()));
    }
    Ok(Memory { array, image: None, is_normalised: false, is_deep_picture })
}
