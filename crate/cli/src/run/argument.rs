//! What the text given for each kind of parameter means.

use super::disk::Disk;
use webcl_data::array::{Memory, Numbers};
use webcl_data::buffer::{self, Elements};
use webcl_data::image::{self, ImageHints};
use webcl_data::input::{list, split_type};
use webcl_data::layout::Layout;
use webcl_data::number::Element;
use webcl_ir::{Argument, ArgumentKind, Space};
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

pub fn read(parameter: &Argument, whole_text: &str, hints: &ImageHints) -> Result<Given, String> {
    let buffer = |declared, size: u32| {
        let size = size as usize;
        let elements = Elements { declared, members: Layout::of_shape(&parameter.shape, size), size };
        buffer::read(&parameter.name, elements, whole_text, &Disk)
    };
    let (chosen, text) = split_type(whole_text);
    match parameter.kind {
        ArgumentKind::Value(number) => value(chosen.unwrap_or(Element(number)), text),
        ArgumentKind::Record { size, .. } => {
            let bytes = buffer(None, size)?.array.bytes;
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
            buffer(element.map(Element), element_size).map(Given::Memory)
        }
        ArgumentKind::Image { kind, .. } => {
            image::read(&parameter.name, kind, whole_text, hints, &Disk).map(Given::Memory)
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
