//! Chooses the format of an image argument, from its contents and from the built-ins that the kernel calls on it.

use crate::array::{Array, Image, Memory, Numbers};
use crate::file::{Files, Request};
use crate::input::{Input, split_type};
use crate::layout::Layout;
use crate::number::{Element, Scalar};
use crate::usage::PixelType;
use webcl_ir::{ImageKind, Type};

pub struct ImageHints {
    /// This is absent if the kernel does not touch the pixels, or does so in several types.
    pub pixel_type: Option<PixelType>,
    /// An image of zeros has channels of this type, unless the user chooses another.
    pub default_channel: Element,
}

/// Fills the image called `parameter` from the text that the user gave for it.
pub fn read(
    parameter: &str,
    kind: ImageKind,
    text: &str,
    hints: &ImageHints,
    files: &dyn Files,
) -> Result<Memory, String> {
    let (chosen, text) = split_type(text);
    let input = Input::open(text, &Request { parameter, ..Request::default() }, files)?;
    let dimensions = match kind {
        ImageKind::D1 | ImageKind::D1Buffer => 1,
        ImageKind::D1Array | ImageKind::D2 => 2,
        ImageKind::D2Array | ImageKind::D3 => 3,
    };
    let element = chosen.unwrap_or(match &input {
        Input::Picture(picture, _) => picture.sample_type().with_components(4),
        Input::Array(array) => array.layout.only_scalar().unwrap_or(Element::FLOAT),
        Input::Numbers(_) => Element::FLOAT,
        Input::Zeros(_) => hints.default_channel.with_components(4),
        _ => Element::UCHAR.with_components(4),
    });
    let pixel_type = hints.pixel_type.unwrap_or(match element {
        _ if element.is_float() || (chosen.is_none() && element.component_bytes() <= 2) => PixelType::Float,
        Element(number) if number.signed => PixelType::Signed,
        _ => PixelType::Unsigned,
    });
    let scalar = channel_type(element, pixel_type);
    let is_normalised = pixel_type == PixelType::Float && !scalar.is_float();
    let is_deep_picture = input.is_deep_picture();

    let mut array = input.store(Layout::of_element(scalar.with_components(element.components())))?;
    if array.shape.get(dimensions..) == Some(&[3]) {
        let opaque = if is_normalised { scalar.largest() } else { 1 };
        array = with_alpha(&array, scalar, Scalar::Int(opaque))?;
    }
    let (sizes, channels) = match array.shape.split_at_checked(dimensions) {
        Some((sizes, [] | [1])) if element.components() == 1 => (sizes, 1),
        Some((sizes, [2])) => (sizes, 2),
        Some((sizes, [4])) => (sizes, 4),
        _ => {
            return Err(format!(
                "the shape {:?} is not {dimensions} dimensions and 1 to 4 channels",
                array.shape
            ));
        }
    };
    let extent = match *sizes {
        [layers, width] if kind == ImageKind::D1Array => [layers, 1, width],
        [height, width] => [1, height, width],
        [depth, height, width] => [depth, height, width],
        _ => [1, 1, sizes[0]],
    };
    let [depth, height, width] = extent.map(|size| size as u32);
    let image = Some(Image { kind, pixel: scalar.with_components(channels), width, height, depth });
    Ok(Memory { array, image, is_normalised, is_deep_picture })
}

/// Keeps the element's own type if the kernel can use channels of it, and otherwise takes 32 bits.
fn channel_type(element: Element, pixel_type: PixelType) -> Element {
    match (pixel_type, element.scalar_name()) {
        (PixelType::Float, "uchar" | "ushort" | "char" | "short" | "half")
        | (PixelType::Unsigned, "uchar" | "ushort")
        | (PixelType::Signed, "char" | "short") => element.with_components(1),
        (PixelType::Float, _) => Element::FLOAT,
        (PixelType::Unsigned, _) => Element::scalar(Type::I32, false),
        (PixelType::Signed, _) => Element::scalar(Type::I32, true),
    }
}

/// No image has three channels.
fn with_alpha(rgb: &Array, scalar: Element, alpha: Scalar) -> Result<Array, String> {
    let Numbers { mut shape, values, .. } = rgb.numbers();
    shape.pop();
    shape.push(4);
    let values =
        values.enumerate().flat_map(move |(index, value)| [Some(value), (index % 3 == 2).then_some(alpha)]);
    Numbers::new(shape, values.flatten()).store(Layout::of_element(scalar))
}
