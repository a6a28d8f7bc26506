//! What the text given for each kind of parameter means.

use super::array::{Array, count};
use super::npy;
use super::picture::Picture;
use crate::number::{Element, Scalar, Sizes};
use std::path::Path;
use webcl_ir::{Argument, ArgumentKind, Space, Type};
use webcl_runtime::{
    Addressing, Arg, ChannelOrder, ChannelType, Filter, ImageDescriptor, ImageFormat, ImageKind, Sampler,
};

pub enum Given {
    Value(Vec<u8>),
    Plain(Arg<'static>),
    Memory { bytes: Vec<u8>, contents: Contents, image: Option<ImageDescriptor> },
}

/// How to make sense of a buffer's bytes.
pub struct Contents {
    pub element: Element,
    shape: Vec<u64>,
}

impl Contents {
    pub fn array(&self, memory: Vec<u8>) -> Array {
        let Contents { element, shape } = self;
        Array { scalar: element.with_lanes(1), shape: shape.clone(), bytes: element.unpad(memory) }
    }
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub fn example(parameter: &Argument) -> &'static str {
    match parameter.kind {
        ArgumentKind::Value(_) => "1",
        ArgumentKind::Record { .. } => "struct.bin",
        ArgumentKind::Pointer { space: Space::Local, .. } => "256 (elements)",
        ArgumentKind::Pointer { .. } => "zeros:1024, a list or a file",
        ArgumentKind::Image { .. } => "picture.png or zeros:640x480",
        ArgumentKind::Sampler => "nearest,clamp_to_edge",
    }
}

pub fn read(parameter: &Argument, text: &str) -> Result<Given, String> {
    let typed = text.split_once(':').and_then(|(name, rest)| Some((Element::from_name(name)?, rest)));
    let (chosen, text) = typed.map_or((None, text), |(element, rest)| (Some(element), rest));
    match parameter.kind {
        ArgumentKind::Value(number) => value(chosen.unwrap_or(Element(number)), text),
        ArgumentKind::Record { size, .. } => {
            Ok(Given::Value(stored(Origin::open(text, chosen.is_none())?, chosen, size)?.0))
        }
        ArgumentKind::Pointer { space: Space::Local, element_size, .. } => {
            let count: u64 = text.parse().map_err(|_| format!("`{text}` is not a number of elements"))?;
            let size = chosen.map_or(element_size.max(1).into(), |element| element.size() as u64);
            Ok(Given::Plain(Arg::Local(count.saturating_mul(size))))
        }
        ArgumentKind::Pointer { .. } if text == "null" => Ok(Given::Plain(Arg::Null)),
        ArgumentKind::Pointer { element, element_size, .. } => {
            let element = chosen.or(element.map(Element));
            let origin = Origin::open(text, element.is_none())?;
            if let (Origin::Picture(picture), None, Some(Element(number))) = (&origin, chosen, element)
                && (number.ty, number.components) == (Type::I32, 1)
                && picture.channels() > 1
            {
                return Err(format!(
                    "say uchar4:{text} for a pixel in each integer, or uint:{text} for a sample"
                ));
            }
            let (bytes, contents) = stored(origin, element, element_size)?;
            Ok(Given::Memory { bytes, contents, image: None })
        }
        ArgumentKind::Image { kind, .. } => image(kind, chosen, Origin::open(text, false)?),
        ArgumentKind::Sampler => sampler(text),
    }
}

/// One number fills every lane.
fn value(element: Element, text: &str) -> Result<Given, String> {
    let values = list(element, text)?;
    if values.len() != 1 && values.len() != element.lanes() {
        return Err(format!("{} numbers were given for a value of type {element}", values.len()));
    }
    let lanes = Array::from_values(element, vec![element.lanes() as u64], values.into_iter().cycle())?;
    Ok(Given::Value(element.pad(lanes.bytes)))
}

fn list(element: Element, text: &str) -> Result<Vec<Scalar>, String> {
    text.split(',').map(|word| element.parse(word.trim(), false)).collect()
}

fn sampler(text: &str) -> Result<Given, String> {
    let (mut normalized, mut addressing, mut filter) = (false, Addressing::ClampToEdge, Filter::Nearest);
    for word in text.split(',').map(str::trim) {
        match (Addressing::from_name(word), Filter::from_name(word)) {
            (Some(named), _) => addressing = named,
            (_, Some(named)) => filter = named,
            _ if word == "normalized" => normalized = true,
            _ => {
                return Err(format!(
                    "`{word}` is not one of normalized; nearest or linear; none, clamp_to_edge, clamp, repeat \
                     or mirrored_repeat"
                ));
            }
        }
    }
    let sampler = Sampler::new(normalized, addressing, filter).map_err(|error| error.message)?;
    Ok(Given::Plain(Arg::Sampler(sampler)))
}

/// Where the numbers for a buffer, image or struct come from. Shapes are outermost first.
enum Origin<'a> {
    Zeros(Vec<u64>),
    Range(Vec<u64>),
    List(&'a str),
    Npy(Array),
    Picture(Picture),
    Raw(Vec<u8>),
}

impl Origin<'_> {
    fn open(text: &str, for_structs: bool) -> Result<Origin<'_>, String> {
        let shape = |sizes: &str| sizes.parse().map(|Sizes(sizes)| sizes.into_iter().rev().collect());
        match text.split_once(':') {
            Some(("zeros", sizes)) => return shape(sizes).map(Origin::Zeros),
            Some(("range", sizes)) => return shape(sizes).map(Origin::Range),
            _ => {}
        }
        let first = text.split(',').next().unwrap_or(text).trim();
        if Element::scalar(Type::F64, true).parse(first, false).is_ok() {
            return Ok(Origin::List(text));
        }
        let file = std::fs::read(text).map_err(|error| error.to_string());
        let origin = file.and_then(|file| match extension(Path::new(text)).as_str() {
            "npy" => npy::decode(&file, for_structs).map(Origin::Npy),
            "png" => Picture::decode(&file).map(Origin::Picture),
            "npz" | "csv" | "jpg" | "jpeg" => {
                Err("this format is not supported; use .npy, .png or raw bytes".into())
            }
            _ => Ok(Origin::Raw(file)),
        });
        origin.map_err(|cause| format!("cannot read {text}: {cause}"))
    }
}

/// The bytes that a kernel sees. With no `element`, they are for structs of `struct_size` bytes.
fn stored(origin: Origin, element: Option<Element>, struct_size: u32) -> Result<(Vec<u8>, Contents), String> {
    let Some(element) = element else {
        return match origin {
            Origin::Zeros(mut shape) => {
                shape.push(struct_size.max(1).into());
                stored(Origin::Zeros(shape), Some(Element::UCHAR), 0)
            }
            Origin::Raw(_) => stored(origin, Some(Element::UCHAR), 0),
            Origin::Npy(Array { scalar, .. }) => stored(origin, Some(scalar), 0),
            _ => Err("say what type the numbers have, as in float:1,2,3".into()),
        };
    };
    let with_lanes = |mut shape: Vec<u64>| {
        shape.extend((element.lanes() > 1).then_some(element.lanes() as u64));
        shape
    };
    let array = match origin {
        Origin::Zeros(shape) => {
            let bytes = vec![0; count(&shape, element.size())? * element.size()];
            return Ok((bytes, Contents { element, shape: with_lanes(shape) }));
        }
        Origin::Raw(bytes) if bytes.is_empty() || !bytes.len().is_multiple_of(element.size()) => {
            return Err(format!(
                "the file's {} bytes are not one or more whole {element} values",
                bytes.len()
            ));
        }
        Origin::Raw(bytes) => {
            let shape = with_lanes(vec![(bytes.len() / element.size()) as u64]);
            return Ok((bytes, Contents { element, shape }));
        }
        Origin::Range(shape) => Array::from_values(element, with_lanes(shape), (0..).map(Scalar::Int))?,
        Origin::List(text) => {
            let values = list(element, text)?;
            let shape = with_lanes(vec![values.len().div_ceil(element.lanes()) as u64]);
            Array::from_values(element, shape, values.into_iter())?
        }
        Origin::Npy(array) => array.convert(element)?,
        Origin::Picture(picture) => picture.to_array(element)?,
    };
    // Rows of four for vectors of three have their padding already.
    let padded = element.lanes() == 3 && array.shape.len() > 1 && array.shape.last() == Some(&4);
    let element = if padded { element.with_lanes(4) } else { element };
    if !array.len().is_multiple_of(element.lanes()) {
        return Err(format!("{} numbers are not a whole number of {element} values", array.len()));
    }
    Ok((element.pad(array.bytes), Contents { element, shape: array.shape }))
}

/// 8- and 16-bit integers are normalised channels, unless the type was chosen in so many words.
fn image(kind: ImageKind, chosen: Option<Element>, origin: Origin) -> Result<Given, String> {
    let dimensions = match kind {
        ImageKind::D1 | ImageKind::D1Buffer => 1,
        ImageKind::D1Array | ImageKind::D2 => 2,
        ImageKind::D2Array | ImageKind::D3 => 3,
    };
    let element = chosen.unwrap_or(match &origin {
        Origin::Picture(picture) => picture.sample_type().with_lanes(4),
        Origin::Npy(array) if array.scalar.scalar_name() == "double" => Element::scalar(Type::F32, true),
        Origin::Npy(array) => array.scalar,
        _ => Element::UCHAR.with_lanes(4),
    });
    let (bytes, contents) = stored(origin, Some(element), 0)?;
    let wrong_shape =
        || format!("the shape {:?} is not {dimensions} dimensions and 1, 2 or 4 channels", contents.shape);
    let (sizes, order) = match contents.shape.split_at_checked(dimensions) {
        Some((sizes, [] | [1])) if element.lanes() == 1 => (sizes, ChannelOrder::R),
        Some((sizes, [2])) => (sizes, ChannelOrder::Rg),
        Some((sizes, [4])) => (sizes, ChannelOrder::Rgba),
        _ => return Err(wrong_shape()),
    };
    let channel = match (element.scalar_name(), chosen) {
        ("uchar", None) => ChannelType::UnormInt8,
        ("ushort", None) => ChannelType::UnormInt16,
        ("char", None) => ChannelType::SnormInt8,
        ("short", None) => ChannelType::SnormInt16,
        ("uchar", _) => ChannelType::UnsignedInt8,
        ("ushort", _) => ChannelType::UnsignedInt16,
        ("uint", _) => ChannelType::UnsignedInt32,
        ("char", _) => ChannelType::SignedInt8,
        ("short", _) => ChannelType::SignedInt16,
        ("int", _) => ChannelType::SignedInt32,
        ("half", _) => ChannelType::HalfFloat,
        ("float", _) => ChannelType::Float,
        (name, _) => return Err(format!("an image cannot hold {name} values; put int: or float: before it")),
    };
    let [depth, height, width] = match *sizes {
        [layers, width] if kind == ImageKind::D1Array => [layers, 1, width],
        [height, width] => [1, height, width],
        [depth, height, width] => [depth, height, width],
        _ => [1, 1, sizes[0]],
    }
    .map(|size| size as u32);
    let image = Some(ImageDescriptor { kind, format: ImageFormat { order, channel }, width, height, depth });
    Ok(Given::Memory { bytes, contents, image })
}
