//! What the text given for each kind of parameter means.

use super::array::{Memory, Numbers};
use super::file::{self, Channels};
use super::image::{self, ImageHints};
use super::input::{Input, list};
use super::layout::Layout;
use crate::number::Element;
use webcl_ir::{Argument, ArgumentKind, Space, Type};
use webcl_runtime::{Addressing, Arg, Filter, Sampler};

pub enum Given {
    Value(Vec<u8>),
    Plain(Arg<'static>),
    Memory(Memory),
}

pub fn example(parameter: &Argument) -> &'static str {
    match parameter.kind {
        ArgumentKind::Value(_) => "1",
        ArgumentKind::Record { .. } => "1,2,3 or struct.bin",
        ArgumentKind::Pointer { space: Space::Local, .. } => "256 (elements)",
        ArgumentKind::Pointer { .. } => "zeros:1024, a list or a file",
        ArgumentKind::Image { .. } => "picture.png or zeros:640x480",
        ArgumentKind::Sampler => "nearest,clamp_to_edge",
    }
}

pub fn read(parameter: &Argument, text: &str, hints: &ImageHints) -> Result<Given, String> {
    let typed = text.split_once(':').and_then(|(name, rest)| Some((Element::from_name(name)?, rest)));
    let (chosen, text) = typed.map_or((None, text), |(element, rest)| (Some(element), rest));
    match parameter.kind {
        ArgumentKind::Value(number) => value(chosen.unwrap_or(Element(number)), text),
        ArgumentKind::Record { size, .. } => {
            let bytes = buffer(parameter, None, size as usize, chosen, text)?.array.bytes;
            if bytes.len() != size as usize {
                return Err(format!("{} bytes were given for a struct of {size}", bytes.len()));
            }
            Ok(Given::Value(bytes))
        }
        ArgumentKind::Pointer { space: Space::Local, element_size, .. } => {
            let count: u64 = text.parse().map_err(|_| format!("`{text}` is not a number of elements"))?;
            let size = chosen.map_or(element_size.max(1).into(), |element| element.size() as u64);
            Ok(Given::Plain(Arg::Local(count.saturating_mul(size))))
        }
        ArgumentKind::Pointer { .. } if text == "null" => Ok(Given::Plain(Arg::Null)),
        ArgumentKind::Pointer { element, element_size, .. } => {
            buffer(parameter, element.map(Element), element_size as usize, chosen, text).map(Given::Memory)
        }
        ArgumentKind::Image { kind, .. } => {
            let request = file::Request { parameter: &parameter.name, ..file::Request::default() };
            image::read(kind, chosen, Input::open(text, &request)?, hints).map(Given::Memory)
        }
        ArgumentKind::Sampler => sampler(text),
    }
}

/// One number fills every component.
fn value(element: Element, text: &str) -> Result<Given, String> {
    let values = list(text, &Layout::of_element(element))?;
    if values.len() != 1 && values.len() != element.components() {
        return Err(format!("{} numbers were given for a value of type {element}", values.len()));
    }
    let components = Numbers::new(vec![element.components() as u64], values.into_iter().cycle());
    Ok(Given::Value(components.store(Layout::of_element(element))?.bytes))
}

fn sampler(text: &str) -> Result<Given, String> {
    let mut normalized = false;
    let mut addressing = Addressing::ClampToEdge;
    let mut filter = Filter::Nearest;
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

/// Fills a buffer or a struct whose elements have `size` bytes. `declared` is their type if they are scalars or
/// vectors, and `chosen` is the type that the user put before the value.
fn buffer(
    parameter: &Argument,
    declared: Option<Element>,
    size: usize,
    chosen: Option<Element>,
    text: &str,
) -> Result<Memory, String> {
    let request = file::Request {
        parameter: &parameter.name,
        declared: declared.filter(|_| chosen.is_none()),
        takes_fields: chosen.is_none() && declared.is_none(),
        takes_all_columns: chosen.is_some(),
    };
    let input = Input::open(text, &request)?;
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
        None => Layout::of_shape(&parameter.shape, size),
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
