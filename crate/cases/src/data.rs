//! The values of `arg_in` and `arg_out` lines.

use crate::plan::{Argument, Expected, Input};
use std::str::FromStr;
use webcl_data::number::{Element, Scalar};
use webcl_runtime::{Addressing, ChannelOrder, ChannelType, Filter, ImageDescriptor, ImageFormat, ImageKind};

/// One line may describe at most this many bytes.
const MAX_BYTES: usize = 1 << 30;

pub fn whole<T: FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("`{text}` is not a whole number in range"))
}

pub fn boolean(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(format!("`{text}` is neither true nor false")),
    }
}

/// An argument, as far as the lines so far describe it.
pub struct Declared {
    argument: Argument,
    has_input: bool,
}

impl Declared {
    pub fn finish(self) -> Argument {
        self.argument
    }
}

/// Adds a line such as `0 buffer int[2] 1 2`. Memory with only an `arg_out` starts as zeros.
pub fn add_argument(args: &mut Vec<Declared>, text: &str, is_output: bool) -> Result<(), String> {
    let words: Vec<_> = text.split_whitespace().collect();
    let [index, words @ ..] = &words[..] else { return Err("expected the argument's index".into()) };
    let index = whole(index)?;
    let mut line = Line::split(words);
    let (mut input, element) = line.input()?;
    let mut expected = None;
    if is_output {
        let (Input::Buffer { bytes } | Input::Image { bytes, .. }, Some(element)) = (&mut input, element)
        else {
            return Err("only the values of a buffer or image can be expected".into());
        };
        let (tolerance, ulp) = line.tolerance()?;
        expected = Some(Expected { element, bytes: bytes.clone(), tolerance, ulp });
        bytes.fill(0);
    }
    if let Some((key, _)) = line.properties.first() {
        return Err(format!("`{key}` does not belong here"));
    }
    let Some(Declared { argument, has_input }) = args.iter_mut().find(|arg| arg.argument.index == index)
    else {
        args.push(Declared { argument: Argument { index, input, expected }, has_input: !is_output });
        return Ok(());
    };
    let is_given_already = if is_output { argument.expected.is_some() } else { *has_input };
    if is_given_already {
        return Err(format!("argument {index} is given twice"));
    }
    if input.memory().map(<[u8]>::len) != argument.input.memory().map(<[u8]>::len) {
        return Err(format!("the input and output of argument {index} differ in size"));
    }
    if is_output {
        argument.expected = expected;
    } else {
        argument.input = input;
        *has_input = true;
    }
    Ok(())
}

/// A kind, type and values, then properties such as `tolerance 2 ulp` or `image_width 4`.
struct Line<'a> {
    head: &'a [&'a str],
    properties: Vec<(&'a str, &'a [&'a str])>,
}

impl<'a> Line<'a> {
    fn split(mut words: &'a [&'a str]) -> Line<'a> {
        let is_key = |word: &&str| {
            word.starts_with("image_")
                || ["tolerance", "normalized_coords", "addressing_mode", "filter_mode"].contains(word)
        };
        let mut properties = vec![];
        while let Some(at) = words.iter().rposition(is_key) {
            properties.push((words[at], &words[at + 1..]));
            words = &words[..at];
        }
        Line { head: words, properties }
    }

    fn take(&mut self, key: &str) -> Option<&'a [&'a str]> {
        let at = self.properties.iter().position(|property| property.0 == key)?;
        Some(self.properties.remove(at).1)
    }

    fn property<T>(&mut self, key: &str, read: impl Fn(&str) -> Option<T>) -> Result<T, String> {
        match self.take(key) {
            Some([word]) => read(word).ok_or(format!("{key} cannot be `{word}`")),
            _ => Err(format!("expected {key} and one value")),
        }
    }

    fn tolerance(&mut self) -> Result<(f64, bool), String> {
        let (amount, ulp) = match self.take("tolerance") {
            None => return Ok((0.0, false)),
            Some([amount]) => (amount, false),
            Some([amount, "ulp"]) => (amount, true),
            Some(_) => return Err("expected a number after `tolerance`, and perhaps `ulp`".into()),
        };
        let tolerance = amount.parse().ok().filter(|tolerance| *tolerance >= 0.0);
        Ok((tolerance.ok_or(format!("`{amount}` is not a tolerance"))?, ulp))
    }

    fn input(&mut self) -> Result<(Input, Option<Element>), String> {
        let element = |name: &str| Element::from_name(name).ok_or(format!("unknown type `{name}`"));
        match self.head {
            ["sampler"] => {
                let normalized = self.property("normalized_coords", |word| boolean(word).ok())?;
                let addressing = self.property("addressing_mode", Addressing::from_name)?;
                let filter = self.property("filter_mode", Filter::from_name)?;
                Ok((Input::Sampler { normalized, addressing, filter }, None))
            }
            ["image", name, values @ ..] => {
                let element = element(name)?;
                let descriptor = self.descriptor()?;
                let size = descriptor.bytes().map_err(|error| error.message)? as usize;
                let bytes = bytes(element, size / element.size(), values)?;
                Ok((Input::Image { descriptor, bytes }, Some(element)))
            }
            ["buffer", array, values @ ..] => {
                let parts = array.strip_suffix(']').and_then(|array| array.split_once('['));
                let (name, length) =
                    parts.ok_or(format!("`{array}` is not a type and length, such as int[4]"))?;
                let element = element(name)?;
                let length = whole::<usize>(length)?;
                if matches!(values, [word] if word.eq_ignore_ascii_case("null")) {
                    return Ok((Input::Null { size: length.saturating_mul(element.size()) }, None));
                }
                Ok((Input::Buffer { bytes: bytes(element, length, values)? }, Some(element)))
            }
            [name, values @ ..] => {
                let element = element(name)?;
                Ok((Input::Value { element, bytes: bytes(element, 1, values)? }, None))
            }
            [] => Err("expected a type and values".into()),
        }
    }

    fn descriptor(&mut self) -> Result<ImageDescriptor, String> {
        let kind = self.property("image_type", |word| match word.to_ascii_lowercase().as_str() {
            "1d" => Some(ImageKind::D1),
            "1d_buffer" => Some(ImageKind::D1Buffer),
            "1d_array" => Some(ImageKind::D1Array),
            "2d" => Some(ImageKind::D2),
            "2d_array" => Some(ImageKind::D2Array),
            "3d" => Some(ImageKind::D3),
            _ => None,
        })?;
        let format = ImageFormat {
            order: self.property("image_channel_order", ChannelOrder::from_name)?,
            channel: self.property("image_channel_data_type", ChannelType::from_name)?,
        };
        let depth = if kind == ImageKind::D3 { "image_depth" } else { "image_array_size" };
        let [width, height, depth] = ["image_width", "image_height", depth]
            .map(|key| self.take(key).map_or(Ok(1), |words| whole(&words.join(" "))));
        Ok(ImageDescriptor { kind, format, width: width?, height: height?, depth: depth? })
    }
}

/// Lays out `length` elements as a kernel sees them, from a list of components, `repeat` and a list, or
/// `random`.
fn bytes(element: Element, length: usize, words: &[&str]) -> Result<Vec<u8>, String> {
    if length.saturating_mul(element.size()) > MAX_BYTES {
        return Err(format!("{length} values of type {element} are too many"));
    }
    let count = length * element.components();
    let parse =
        |words: &[&str]| words.iter().map(|word| element.parse(word, true)).collect::<Result<Vec<_>, _>>();
    let values = match words {
        [word] if word.eq_ignore_ascii_case("random") => random(element).take(count).collect(),
        [word, pattern @ ..] if word.eq_ignore_ascii_case("repeat") && !pattern.is_empty() => parse(pattern)?,
        _ if words.len() == count => parse(words)?,
        _ => return Err(format!("expected {count} values, but found {}", words.len())),
    };
    let mut components = vec![];
    values.into_iter().cycle().take(count).try_for_each(|value| element.encode(value, &mut components))?;
    Ok(element.pad(components))
}

/// Gives any integers, or floats from 0 to 1. They are the same on every run.
fn random(element: Element) -> impl Iterator<Item = Scalar> {
    let mut state = 0x9e37_79b9_7f4a_7c15u64;
    std::iter::repeat_with(move || {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        if element.is_float() {
            Scalar::Float(state as f64 / u64::MAX as f64)
        } else {
            element.decode(&state.to_le_bytes()[..element.component_bytes()])
        }
    })
}
