//! Chooses the format of an image argument, from its contents and from the built-ins that the kernel calls on it.

use super::array::{Array, Memory, Numbers};
use super::input::Input;
use super::layout::Layout;
use crate::number::{Element, Scalar};
use std::collections::HashSet;
use webcl_ir::{ArgumentKind, FuncId, ImageKind, Kernel, Module, Op, Type, Value};
use webcl_runtime::{ChannelOrder, ChannelType, ImageDescriptor, ImageFormat};

/// The type in which a kernel reads or writes an image's pixels. OpenCL leaves the result undefined unless the
/// image's channels are of that kind.
#[derive(Clone, Copy, PartialEq)]
pub enum PixelType {
    Float,
    Signed,
    Unsigned,
}

pub struct ImageHints {
    /// This is absent if the kernel does not touch the pixels, or does so in several types.
    pub pixel_type: Option<PixelType>,
    /// An image of zeros has channels of this type, unless the user chooses another.
    pub default_channel: Element,
}

/// Follows a kernel's argument through calls to the `read_image` and `write_image` built-ins.
pub fn pixel_type(module: &Module, kernel: &Kernel, index: usize) -> Option<PixelType> {
    if !matches!(kernel.args[index].kind, ArgumentKind::Image { .. }) {
        return None;
    }
    let parameters_taken = |kind: &ArgumentKind| match kind {
        ArgumentKind::Value(number) => number.components as usize,
        _ => 1,
    };
    let position = kernel.args[..index].iter().map(|arg| parameters_taken(&arg.kind)).sum();
    let mut pending: Vec<(FuncId, usize)> = vec![(kernel.function, position)];
    let mut visited = HashSet::new();
    let mut found = vec![];
    while let Some((id, position)) = pending.pop() {
        let function = &module.functions[id];
        if function.builtin {
            match function.name.strip_prefix("read_image").or(function.name.strip_prefix("write_image")) {
                Some("f" | "h") => found.push(PixelType::Float),
                Some("i") => found.push(PixelType::Signed),
                Some("ui") => found.push(PixelType::Unsigned),
                _ => {}
            }
        } else if visited.insert((id, position)) {
            // The front end keeps a parameter in a variable, so these are the image and the variable's address.
            let mut aliases = HashSet::from([Value::from(function.body.params[position])]);
            function.body.walk(&mut |inst| match inst.op {
                Op::Store(_) if aliases.contains(&inst.args[2]) => _ = aliases.insert(inst.args[0]),
                Op::Load(_) if aliases.contains(&inst.args[0]) => _ = aliases.insert(inst.results[0].into()),
                Op::Call(callee) => {
                    let positions = (0..inst.args.len()).filter(|&at| aliases.contains(&inst.args[at]));
                    pending.extend(positions.map(|position| (callee, position)));
                }
                _ => {}
            });
        }
    }
    found.first().copied().filter(|&first| found.iter().all(|&other| other == first))
}

pub fn read(
    kind: ImageKind,
    chosen: Option<Element>,
    input: Input,
    hints: &ImageHints,
) -> Result<Memory, String> {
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
    let (scalar, channel) = channel_type(element, pixel_type);
    let is_normalised = pixel_type == PixelType::Float && !scalar.is_float();
    let is_deep_picture = input.is_deep_picture();

    let mut array = input.store(Layout::of_element(scalar.with_components(element.components())))?;
    if array.shape.get(dimensions..) == Some(&[3]) {
        let opaque = if is_normalised { scalar.largest() } else { 1 };
        array = with_alpha(&array, scalar, Scalar::Int(opaque))?;
    }
    let (sizes, order) = match array.shape.split_at_checked(dimensions) {
        Some((sizes, [] | [1])) if element.components() == 1 => (sizes, ChannelOrder::R),
        Some((sizes, [2])) => (sizes, ChannelOrder::Rg),
        Some((sizes, [4])) => (sizes, ChannelOrder::Rgba),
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
    let image = Some(ImageDescriptor { kind, format: ImageFormat { order, channel }, width, height, depth });
    Ok(Memory { array, image, is_normalised, is_deep_picture })
}

/// Keeps the element's own type if the kernel can use channels of it, and otherwise takes 32 bits.
fn channel_type(element: Element, pixel_type: PixelType) -> (Element, ChannelType) {
    let own = element.with_components(1);
    match (pixel_type, element.scalar_name()) {
        (PixelType::Float, "uchar") => (own, ChannelType::UnormInt8),
        (PixelType::Float, "ushort") => (own, ChannelType::UnormInt16),
        (PixelType::Float, "char") => (own, ChannelType::SnormInt8),
        (PixelType::Float, "short") => (own, ChannelType::SnormInt16),
        (PixelType::Float, "half") => (own, ChannelType::HalfFloat),
        (PixelType::Float, _) => (Element::FLOAT, ChannelType::Float),
        (PixelType::Unsigned, "uchar") => (own, ChannelType::UnsignedInt8),
        (PixelType::Unsigned, "ushort") => (own, ChannelType::UnsignedInt16),
        (PixelType::Unsigned, _) => (Element::scalar(Type::I32, false), ChannelType::UnsignedInt32),
        (PixelType::Signed, "char") => (own, ChannelType::SignedInt8),
        (PixelType::Signed, "short") => (own, ChannelType::SignedInt16),
        (PixelType::Signed, _) => (Element::scalar(Type::I32, true), ChannelType::SignedInt32),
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
