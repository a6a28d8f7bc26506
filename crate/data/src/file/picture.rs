//! Pictures as the samples of a buffer or image.

use super::{Decoded, Files, extension};
use crate::array::{Array, MAX_BYTES, Memory, Numbers, count};
use crate::layout::Layout;
use crate::number::{Element, Scalar};
use image::codecs::gif::GifDecoder;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding};
use image::codecs::webp::WebPDecoder;
use image::{
    AnimationDecoder, DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader,
    ImageResult,
};
use std::io::Cursor;
use tiff::decoder::DecodingResult;
use webcl_ir::Type;

const JPEG_QUALITY: u8 = 95;

/// Each value is the number of samples in a pixel.
#[derive(Clone, Copy, PartialEq)]
pub enum Channels {
    Grey = 1,
    GreyAlpha = 2,
    Rgb = 3,
    Rgba = 4,
}

impl Channels {
    fn from_count(count: usize) -> Option<Channels> {
        let all = [Channels::Grey, Channels::GreyAlpha, Channels::Rgb, Channels::Rgba];
        all.into_iter().find(|&channels| channels as usize == count)
    }

    fn has_alpha(self) -> bool {
        matches!(self, Channels::GreyAlpha | Channels::Rgba)
    }

    fn has_colour(self) -> bool {
        matches!(self, Channels::Rgb | Channels::Rgba)
    }
}

/// A picture is upright, with rows from top to bottom.
pub struct Picture {
    width: u32,
    height: u32,
    channels: Channels,
    /// The type is `uchar`, `ushort` or `float`.
    sample: Element,
    /// The samples are little-endian.
    bytes: Vec<u8>,
    /// The file could have said that it is grey, and says that it is in colour.
    is_declared_colour: bool,
    /// The file names a transparent colour, or may do so, and has no alpha channel of its own.
    has_colour_key: bool,
}

/// What a buffer does not say about the picture that it holds.
pub struct PictureHints<'a> {
    /// A flat buffer takes its width and height from the launch.
    pub global: &'a [u64],
    /// Some input of the launch has more than 8 bits in a sample, and the output should keep them.
    pub is_deep: bool,
}

pub fn recognise(file: &[u8]) -> Option<ImageFormat> {
    let format = image::guess_format(file).ok()?;
    let has_long_signature = matches!(format, ImageFormat::Png | ImageFormat::Gif | ImageFormat::WebP);
    let is_valid = || match format {
        ImageFormat::Tiff => tiff::decoder::Decoder::new(Cursor::new(file)).is_ok(),
        _ => ImageReader::with_format(Cursor::new(file), format).into_dimensions().is_ok(),
    };
    (has_long_signature || is_valid()).then_some(format)
}

pub fn decode(file: &[u8], format: ImageFormat) -> Result<Decoded, String> {
    let name = format!("{format:?}").to_uppercase();
    let invalid = |error: &dyn std::error::Error| format!("not a valid {name} file: {error}");
    if has_several_frames(file, format) {
        return Err("it has several frames or pages; save one alone, or all in a .npy file".into());
    }
    if format == ImageFormat::Tiff
        && let Some(array) = decode_measurements(file).map_err(|error| invalid(&error))?
    {
        return Ok(Decoded::Array(array));
    }
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(2 * MAX_BYTES);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(|error| invalid(&error))?;
    count(&[decoder.total_bytes()], 1)?;
    if format == ImageFormat::Jpeg && !jpeg_has_end(file) {
        return Err("the JPEG file is cut short".into());
    }
    let orientation = decoder.orientation().map_err(|error| invalid(&error))?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(|error| invalid(&error))?;
    image.apply_orientation(orientation);

    let channels =
        Channels::from_count(image.color().channel_count().into()).ok_or("it has too many channels")?;
    let sample = match image.color().bytes_per_pixel() / channels as u8 {
        1 => Element::UCHAR,
        2 => Element::USHORT,
        _ => Element::FLOAT,
    };
    // The colour type is at a fixed place in a PNG's first chunk: 2 is RGB, and 6 is RGBA.
    let png_colour_type = (format == ImageFormat::Png).then(|| file[25]);
    Ok(Decoded::Picture(Picture {
        width: image.width(),
        height: image.height(),
        channels,
        sample,
        bytes: image.into_bytes(),
        is_declared_colour: matches!(png_colour_type, Some(2 | 6))
            || matches!(format, ImageFormat::Jpeg | ImageFormat::Tiff | ImageFormat::Pnm),
        has_colour_key: png_colour_type == Some(2) || format == ImageFormat::Gif,
    }))
}

/// A smaller page of a TIFF file is only a preview.
fn has_several_frames(file: &[u8], format: ImageFormat) -> bool {
    let file = Cursor::new(file);
    match format {
        ImageFormat::Gif => {
            GifDecoder::new(file).is_ok_and(|gif| matches!(gif.into_frames().nth(1), Some(Ok(_))))
        }
        ImageFormat::WebP => WebPDecoder::new(file).is_ok_and(|webp| webp.has_animation()),
        ImageFormat::Tiff => tiff::decoder::Decoder::new(file).is_ok_and(|mut tiff| {
            let first = tiff.dimensions().ok();
            tiff.more_images() && tiff.next_image().is_ok() && tiff.dimensions().ok() == first
        }),
        _ => false,
    }
}

/// Reads a TIFF file of one channel of floats or of signed or wide integers, which is an array more than a picture.
fn decode_measurements(file: &[u8]) -> tiff::TiffResult<Option<Array>> {
    let mut limits = tiff::decoder::Limits::default();
    limits.decoding_buffer_size = MAX_BYTES as usize;
    limits.intermediate_buffer_size = MAX_BYTES as usize;
    let mut decoder = tiff::decoder::Decoder::new(Cursor::new(file))?.with_limits(limits);
    if !matches!(decoder.colortype()?, tiff::ColorType::Gray(16..)) {
        return Ok(None);
    }
    let (width, height) = decoder.dimensions()?;
    let mut samples = decoder.read_image()?;
    let scalar = match samples {
        DecodingResult::I16(_) => Element::scalar(Type::I16, true),
        DecodingResult::I32(_) => Element::scalar(Type::I32, true),
        DecodingResult::U32(_) => Element::scalar(Type::I32, false),
        DecodingResult::F32(_) => Element::FLOAT,
        DecodingResult::F64(_) => Element::scalar(Type::F64, false),
        _ => return Ok(None),
    };
    let bytes = samples.as_buffer(0).as_bytes().to_vec();
    Ok(Some(Array::of_scalars(scalar, vec![height.into(), width.into()], bytes)))
}

/// The decoder makes up what a truncated file lacks, so this walks the markers to the end of the image.
fn jpeg_has_end(mut rest: &[u8]) -> bool {
    loop {
        let skipped = match *rest {
            [0xff, 0xd9, ..] => return true,
            [0xff, 0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => {
                2 + usize::from(u16::from_be_bytes([high, low]))
            }
            [_, ..] => 1,
            [] => return false,
        };
        rest = rest.get(skipped..).unwrap_or_default();
    }
}

impl Picture {
    pub fn sample_type(&self) -> Element {
        self.sample
    }

    fn pixels(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.chunks(self.channels as usize * self.sample.size())
    }

    fn is_grey(&self) -> bool {
        let size = self.sample.size();
        !self.channels.has_colour() || self.pixels().all(|pixel| pixel[..2 * size] == pixel[size..3 * size])
    }

    fn is_opaque(&self) -> bool {
        let opaque = self.opaque();
        !self.channels.has_alpha() || self.pixels().all(|pixel| pixel.ends_with(&opaque))
    }

    fn opaque(&self) -> Vec<u8> {
        if self.sample.is_float() { 1f32.to_le_bytes().into() } else { vec![0xff; self.sample.size()] }
    }

    /// Gives the channels that a buffer of scalars gets, whichever way the picture was saved. A picture that is
    /// saved in colour but is all grey could be meant as either.
    pub fn own_channels(&self) -> Option<Channels> {
        if self.is_grey() {
            (!self.is_declared_colour || !self.channels.has_colour()).then_some(Channels::Grey)
        } else if self.has_colour_key {
            Some(Channels::Rgb)
        } else {
            Some(self.channels)
        }
    }

    /// Colour becomes grey by the weights of ITU-R BT.601, as in JPEG.
    fn with_channels(self, channels: Channels) -> Result<Picture, String> {
        if channels == self.channels {
            return Ok(self);
        }
        let size = self.sample.size();
        let opaque = self.opaque();
        let samples = count(&[self.width.into(), self.height.into(), channels as u64], size)?;
        let mut bytes = Vec::with_capacity(samples * size);
        for pixel in self.pixels() {
            match (self.channels.has_colour(), channels.has_colour()) {
                (true, true) => bytes.extend(&pixel[..3 * size]),
                (false, true) => (0..3).for_each(|_| bytes.extend(&pixel[..size])),
                (false, false) => bytes.extend(&pixel[..size]),
                (true, false) => {
                    let weighted = self.sample.values(pixel).zip([0.299, 0.587, 0.114]);
                    let grey: f64 = weighted.map(|(value, weight)| value.to_f64() * weight).sum();
                    let grey = if self.sample.is_float() { grey } else { grey.round() };
                    self.sample.encode(Scalar::Float(grey), &mut bytes)?;
                }
            }
            if channels.has_alpha() {
                bytes.extend(if self.channels.has_alpha() { &pixel[pixel.len() - size..] } else { &opaque });
            }
        }
        Ok(Picture { channels, bytes, ..self })
    }

    /// A vector holds a pixel. Floats run from 0 to 1, and integers are the samples as stored.
    pub fn store(self, layout: Layout, chosen: Option<Channels>) -> Result<Array, String> {
        let Some(scalar) = layout.only_scalar().filter(|_| !layout.is_struct()) else {
            return Err("say how a pixel is stored in the struct, as in uchar4:FILE or uchar:rgb:FILE".into());
        };
        let channels = match layout.column_count() {
            1 => chosen.or_else(|| self.own_channels()).ok_or(
                "the picture is saved in colour, but is all grey; put grey:, rgb: or rgba: before its name",
            )?,
            2 if self.is_grey() || chosen == Some(Channels::Grey) => Channels::GreyAlpha,
            3 => Channels::Rgb,
            4 => Channels::Rgba,
            components => {
                return Err(format!(
                    "pixels of {} channels do not fit in {components} components",
                    self.channels as u8
                ));
            }
        };
        let picture = self.with_channels(chosen.unwrap_or(channels))?.with_channels(channels)?;
        let mut shape = vec![picture.height.into(), picture.width.into()];
        shape.extend((channels != Channels::Grey).then_some(channels as u64));
        if scalar == picture.sample && layout.size == layout.column_count() * scalar.size() {
            return Ok(Array { layout, shape, bytes: picture.bytes });
        }
        let values = picture.sample.values(&picture.bytes);
        if scalar.is_float() && !picture.sample.is_float() {
            let white = picture.sample.largest() as f64;
            return Numbers::new(shape, values.map(|value| Scalar::Float(value.to_f64() / white)))
                .store(layout);
        }
        Numbers::new(shape, values).store(layout)
    }

    fn encode(&self, format: ImageFormat, path: &str) -> ImageResult<Vec<u8>> {
        use ExtendedColorType::*;
        let colours = match self.sample.size() {
            1 => [L8, La8, Rgb8, Rgba8],
            2 => [L16, La16, Rgb16, Rgba16],
            _ => [Unknown(32), Unknown(64), Rgb32F, Rgba32F],
        };
        let colour = colours[self.channels as usize - 1];
        let Picture { width, height, ref bytes, .. } = *self;
        let mut file = Cursor::new(vec![]);
        match format {
            ImageFormat::Jpeg => {
                JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY)
                    .write_image(bytes, width, height, colour)?;
            }
            ImageFormat::Pnm => {
                let subtype = match self.channels {
                    _ if extension(path) == "pam" => PnmSubtype::ArbitraryMap,
                    Channels::Grey => PnmSubtype::Graymap(SampleEncoding::Binary),
                    _ => PnmSubtype::Pixmap(SampleEncoding::Binary),
                };
                PnmEncoder::new(&mut file).with_subtype(subtype).write_image(bytes, width, height, colour)?;
            }
            ImageFormat::Tiff if colour == Unknown(32) => {
                let floats: Vec<_> =
                    bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample)).collect();
                tiff::encoder::TiffEncoder::new(&mut file)
                    .and_then(|mut tiff| {
                        tiff.write_image::<tiff::encoder::colortype::Gray32Float>(width, height, &floats)
                    })
                    .map_err(std::io::Error::other)?;
            }
            _ => image::write_buffer_with_format(&mut file, bytes, width, height, colour, format)?,
        }
        Ok(file.into_inner())
    }
}

pub fn encode(
    memory: &Memory,
    format: ImageFormat,
    path: &str,
    hints: &PictureHints,
    files: &dyn Files,
) -> Result<Vec<u8>, String> {
    let picture = to_picture(memory, format, path, hints, files)?;
    let own = picture.channels;
    let opaque = if own.has_colour() { Channels::Rgb } else { Channels::Grey };
    let channels = match (format, extension(path).as_str()) {
        (_, "pgm") if !picture.is_grey() => {
            return Err("the picture is in colour, which needs a .ppm file".into());
        }
        (_, "pgm") => Channels::Grey,
        (_, "ppm") => Channels::Rgb,
        (ImageFormat::Jpeg, _) | (_, "pnm") => opaque,
        (ImageFormat::Gif, _) if !own.has_alpha() => Channels::Rgb,
        (ImageFormat::Gif | ImageFormat::Tiff | ImageFormat::Bmp, _) if own.has_alpha() => Channels::Rgba,
        _ => own,
    };
    if !channels.has_alpha() && !picture.is_opaque() {
        files.note(format!("warning: {path} cannot hold the picture's alpha channel"));
    }
    picture.with_channels(channels)?.encode(format, path).map_err(|error| error.to_string())
}

fn to_picture(
    memory: &Memory,
    format: ImageFormat,
    path: &str,
    hints: &PictureHints,
    files: &dyn Files,
) -> Result<Picture, String> {
    let array = &memory.array;
    let scalar =
        array.layout.only_scalar().ok_or("the struct's members differ in type, so it is not a pixel")?;
    let (width, height, channels) = extent(array, hints.global)?;
    let is_fraction = scalar.is_float() || memory.is_normalised;
    let holds_16_bits = matches!(format, ImageFormat::Png | ImageFormat::Tiff) || extension(path) == "pam";
    let needs_16_bits = match scalar.size() {
        1 => false,
        2 if scalar == Element::USHORT || memory.is_normalised => true,
        _ => hints.is_deep && (is_fraction || array.numbers().values.any(|value| value.to_f64() > 255.0)),
    };
    let sample = match format {
        ImageFormat::Tiff if scalar.is_float() => Element::FLOAT,
        _ if needs_16_bits && holds_16_bits => Element::USHORT,
        _ => Element::UCHAR,
    };

    let mut clamped = 0usize;
    let Numbers { shape, mut values, .. } = array.numbers();
    if is_fraction && !sample.is_float() {
        let one = if scalar.is_float() { 1.0 } else { scalar.largest() as f64 };
        let white = sample.largest() as f64;
        let clamped = &mut clamped;
        values = Box::new(values.map(move |value| {
            let level = (value.to_f64() / one * white).round();
            *clamped += usize::from(!(0.0..=white).contains(&level));
            Scalar::Int(level.clamp(0.0, white) as i128)
        }));
    }
    let samples = Numbers::new(shape, values).store(Layout::of_element(sample)).map_err(|cause| {
        format!("{cause}; save such numbers as .npy, or give a buffer of packed pixels as uchar4:...")
    })?;
    if clamped > 0 {
        files.note(format!(
            "warning: {clamped} of the samples in {path} were clamped to 0..1; a .npy file would keep them"
        ));
    }
    let bytes = samples.bytes;
    Ok(Picture { width, height, channels, sample, bytes, is_declared_colour: false, has_colour_key: false })
}

/// Gives the width, height and channels of the picture that an array holds.
fn extent(array: &Array, global: &[u64]) -> Result<(u32, u32, Channels), String> {
    let columns = array.layout.column_count() as u64;
    let has_components = (columns > 1 || array.layout.is_struct()) && array.shape.last() == Some(&columns);
    let (width, height) = match (&array.shape[..array.shape.len() - usize::from(has_components)], global) {
        (&[height, width], _) | ([_], &[width, height]) => (width, height),
        (&[height, width, _], _) if !has_components => (width, height),
        _ => return Err("a picture needs a width and a height, as in zeros:640x480".into()),
    };
    let pixels = width.saturating_mul(height) as usize;
    let channels = array.len().is_multiple_of(pixels).then(|| Channels::from_count(array.len() / pixels));
    match channels.flatten() {
        Some(channels) => Ok((width as u32, height as u32, channels)),
        None => Err(format!("{} values are not {width}x{height} pixels of 1 to 4 channels", array.len())),
    }
}
