//! PNG files.

use super::array::{Array, count};
use crate::number::{Element, Scalar};
use png::{BitDepth, ColorType};
use std::io::Cursor;
use webcl_ir::Type;

/// A decoded file: `uchar` or `ushort` samples, shaped height, width, channels.
pub struct Picture(Array);

impl Picture {
    /// Palettes become colours, and samples of under 8 bits are scaled to 8.
    pub fn decode(file: &[u8]) -> Result<Picture, String> {
        let invalid = |error| format!("not a valid PNG file: {error}");
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(invalid)?;
        let mut bytes = vec![0; count(&[reader.output_buffer_size().unwrap_or(usize::MAX) as u64], 1)?];
        let frame = reader.next_frame(&mut bytes).map_err(invalid)?;
        bytes.truncate(frame.buffer_size());
        let scalar = if frame.bit_depth == BitDepth::Sixteen { USHORT } else { Element::UCHAR };
        bytes.chunks_mut(scalar.lane_bytes()).for_each(<[u8]>::reverse);
        let shape = vec![frame.height.into(), frame.width.into(), frame.color_type.samples() as u64];
        Ok(Picture(Array { scalar, shape, bytes }))
    }

    pub fn sample_type(&self) -> Element {
        self.0.scalar
    }

    pub fn channels(&self) -> usize {
        self.0.shape[2] as usize
    }

    /// With three or four lanes, each element is an RGB or RGBA pixel. Otherwise the channels are the
    /// file's. Floats run from 0 to 1, and integers are the samples as stored.
    pub fn to_array(&self, element: Element) -> Result<Array, String> {
        let Picture(samples) = self;
        let (stored, lane) = (self.channels(), samples.scalar.lane_bytes());
        let channels = match element.lanes() {
            lanes @ (3 | 4) => lanes,
            lanes if lanes == 1 || lanes == stored => stored,
            _ => return Err(format!("pixels of {stored} channels cannot be stored as {element}")),
        };
        let most = samples.scalar.0.ty.mask();
        let sample = |pixel: &[u8], channel: usize| {
            let index = match channel {
                _ if channels == stored => channel,
                3 if stored % 2 == 1 => return Scalar::Int(most.into()),
                3 => stored - 1,
                _ if stored < 3 => 0,
                _ => channel,
            };
            samples.scalar.decode(&pixel[index * lane..][..lane])
        };
        let scale = |value: Scalar| {
            if element.is_float() { Scalar::Float(value.to_f64() / most as f64) } else { value }
        };
        let pixels = samples.bytes.chunks(stored * lane);
        let values = pixels.flat_map(|pixel| (0..channels).map(move |channel| sample(pixel, channel)));
        let mut shape = samples.shape[..2].to_vec();
        shape.extend((channels > 1).then_some(channels as u64));
        Array::from_values(element, shape, values.map(scale))
    }
}

const USHORT: Element = Element::scalar(Type::I16, false);

/// `ushort` gives 16 bits a sample, and other types 8. A flat array takes its shape from `global`.
pub fn encode(array: &Array, lanes: usize, global: &[u64]) -> Result<Vec<u8>, String> {
    let has_lanes = lanes > 1 && array.shape.last() == Some(&(lanes as u64));
    let (width, height) = match (&array.shape[..array.shape.len() - usize::from(has_lanes)], global) {
        (&[height, width] | &[height, width, _], _) | ([_], &[width, height]) => (width, height),
        _ => return Err("a picture needs a width and a height, as in zeros:640x480".into()),
    };
    let colors = [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba];
    let fits =
        |color: &ColorType| color.samples() as u128 * u128::from(width * height) == array.len() as u128;
    let Some(color) = colors.into_iter().find(fits) else {
        return Err(format!("{} values are not {width}x{height} pixels of 1 to 4 channels", array.len()));
    };
    let (sample, depth) = match array.scalar.scalar_name() {
        "ushort" => (USHORT, BitDepth::Sixteen),
        _ => (Element::UCHAR, BitDepth::Eight),
    };
    let values = array.values().map(|value| match value {
        Scalar::Float(value) => Scalar::Int(((value * 255.0).round() as u8).into()),
        whole => whole,
    });
    let mut samples = Array::from_values(sample, array.shape.clone(), values)
        .map_err(|cause| format!("{cause}; for pixels packed in integers, give the buffer as uchar4:..."))?
        .bytes;
    samples.chunks_mut(sample.lane_bytes()).for_each(<[u8]>::reverse);

    let mut file = vec![];
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(color);
    encoder.set_depth(depth);
    let written =
        encoder.write_header().and_then(|mut writer| writer.write_image_data(&samples).and(writer.finish()));
    written.map(|()| file).map_err(|error| error.to_string())
}
