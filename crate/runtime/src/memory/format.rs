//! The formats and shapes of images.

use super::constants::constants;
use crate::backend::dispatch::ImageFields;
use crate::report::error::{Result, fail};
use half::f16;
use webcl_ir::ImageKind;

/// This is the largest width and height of an image, but for 3D images and 1D images over a buffer.
pub const MAX_IMAGE_SIDE: u32 = 16_384;
/// This is the largest side of a 3D image, and the most images in an array.
pub const MAX_IMAGE_DEPTH: u32 = 2048;

constants!(ChannelOrder {
    R "R" 0x10B0,
    A "A" 0x10B1,
    Rg "RG" 0x10B2,
    Ra "RA" 0x10B3,
    Rgba "RGBA" 0x10B5,
    Bgra "BGRA" 0x10B6,
    Argb "ARGB" 0x10B7,
    Intensity "INTENSITY" 0x10B8,
    Luminance "LUMINANCE" 0x10B9,
});

constants!(ChannelType {
    SnormInt8 "SNORM_INT8" 0x10D0,
    SnormInt16 "SNORM_INT16" 0x10D1,
    UnormInt8 "UNORM_INT8" 0x10D2,
    UnormInt16 "UNORM_INT16" 0x10D3,
    SignedInt8 "SIGNED_INT8" 0x10D7,
    SignedInt16 "SIGNED_INT16" 0x10D8,
    SignedInt32 "SIGNED_INT32" 0x10D9,
    UnsignedInt8 "UNSIGNED_INT8" 0x10DA,
    UnsignedInt16 "UNSIGNED_INT16" 0x10DB,
    UnsignedInt32 "UNSIGNED_INT32" 0x10DC,
    HalfFloat "HALF_FLOAT" 0x10DD,
    Float "FLOAT" 0x10DE,
});

impl ChannelOrder {
    pub fn channels(self) -> u32 {
        self.components().len() as u32
    }

    /// Tells which of red, green, blue and alpha each channel holds.
    fn components(self) -> &'static [usize] {
        use ChannelOrder::*;
        match self {
            R | Intensity | Luminance => &[0],
            A => &[3],
            Rg => &[0, 1],
            Ra => &[0, 3],
            Rgba => &[0, 1, 2, 3],
            Bgra => &[2, 1, 0, 3],
            Argb => &[3, 0, 1, 2],
        }
    }
}

impl ChannelType {
    pub fn bytes(self) -> u32 {
        use ChannelType::*;
        match self {
            SnormInt8 | UnormInt8 | SignedInt8 | UnsignedInt8 => 1,
            SnormInt16 | UnormInt16 | SignedInt16 | UnsignedInt16 | HalfFloat => 2,
            SignedInt32 | UnsignedInt32 | Float => 4,
        }
    }

    /// Gives the value of a component of C's fill colour, which is an `int`, a `uint` or a `float`.
    pub fn component(self, bits: u32) -> f64 {
        use ChannelType::*;
        match self {
            SignedInt8 | SignedInt16 | SignedInt32 => bits.cast_signed().into(),
            UnsignedInt8 | UnsignedInt16 | UnsignedInt32 => bits.into(),
            _ => f32::from_bits(bits).into(),
        }
    }

    /// Gives the bits of the nearest value that the type has, ties going to even.
    fn encode(self, value: f64) -> u32 {
        use ChannelType::*;
        let unsigned_max = f64::from(u32::MAX >> (32 - 8 * self.bytes()));
        let signed_max = (unsigned_max - 1.0) / 2.0;
        let (scale, least, most) = match self {
            Float => return (value as f32).to_bits(),
            HalfFloat => return f16::from_f32(value as f32).to_bits().into(),
            UnormInt8 | UnormInt16 => (unsigned_max, 0.0, unsigned_max),
            SnormInt8 | SnormInt16 => (signed_max, -signed_max - 1.0, signed_max),
            UnsignedInt8 | UnsignedInt16 | UnsignedInt32 => (1.0, 0.0, unsigned_max),
            SignedInt8 | SignedInt16 | SignedInt32 => (1.0, -signed_max - 1.0, signed_max),
        };
        ((value * scale).round_ties_even() as i64).max(least as i64).min(most as i64) as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    pub order: ChannelOrder,
    pub channel: ChannelType,
}

impl ImageFormat {
    /// Gives every format. Kernels can read and write them all. Hosts often take the first for their pictures, so
    /// that is RGBA of `UNORM_INT8`.
    pub fn supported() -> Vec<ImageFormat> {
        let mut formats = vec![ImageFormat { order: ChannelOrder::Rgba, channel: ChannelType::UnormInt8 }];
        for &order in [ChannelOrder::Rgba].iter().chain(ChannelOrder::ALL) {
            for &channel in ChannelType::ALL {
                let format = ImageFormat { order, channel };
                if format.is_supported() && !formats.contains(&format) {
                    formats.push(format);
                }
            }
        }
        formats
    }

    /// Takes OpenCL's numbers for a channel order and a channel type.
    pub fn from_numbers(order: u32, channel: u32) -> Result<ImageFormat> {
        if !(0x10B0..=0x10BC).contains(&order) || !(0x10D0..=0x10DE).contains(&channel) {
            fail!(
                InvalidImageFormatDescriptor,
                "the channel order or the channel type is not one of the constants"
            );
        }
        match (ChannelOrder::from_number(order), ChannelType::from_number(channel)) {
            (Some(order), Some(channel)) => Ok(ImageFormat { order, channel }),
            _ => fail!(ImageFormatNotSupported, "this is not among the supported image formats"),
        }
    }

    /// Gives the bytes of a pixel of this red, green, blue and alpha.
    pub(crate) fn encode(self, color: [f64; 4]) -> Vec<u8> {
        let mut pixel = Vec::new();
        for &component in self.order.components() {
            pixel.extend_from_slice(
                &self.channel.encode(color[component]).to_le_bytes()[..self.channel.bytes() as usize],
            );
        }
        pixel
    }

    pub fn pixel_bytes(self) -> u32 {
        self.order.channels() * self.channel.bytes()
    }

    fn is_supported(self) -> bool {
        let integers = ChannelType::SignedInt8 as u32..=ChannelType::UnsignedInt32 as u32;
        match self.order {
            ChannelOrder::Bgra | ChannelOrder::Argb => self.channel.bytes() == 1,
            ChannelOrder::Intensity | ChannelOrder::Luminance => !integers.contains(&(self.channel as u32)),
            _ => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDescriptor {
    pub kind: ImageKind,
    pub format: ImageFormat,
    pub width: u32,
    /// The 1D kinds have a height of 1.
    pub height: u32,
    /// This is the depth of a 3D image, the length of an array, or 1.
    pub depth: u32,
}

impl ImageDescriptor {
    /// Gives the size of all the pixels, if there can be such an image.
    pub fn bytes(&self) -> Result<u64> {
        let ImageDescriptor { kind, format, width, height, depth } = *self;
        if !format.is_supported() {
            fail!(
                ImageFormatNotSupported,
                "{} images cannot have {} channels",
                format.order.name(),
                format.channel.name()
            );
        }
        let [x, y, z] = match kind {
            ImageKind::D1 => [MAX_IMAGE_SIDE, 1, 1],
            ImageKind::D1Buffer => [u32::MAX, 1, 1],
            ImageKind::D1Array => [MAX_IMAGE_SIDE, 1, MAX_IMAGE_DEPTH],
            ImageKind::D2 => [MAX_IMAGE_SIDE, MAX_IMAGE_SIDE, 1],
            ImageKind::D2Array => [MAX_IMAGE_SIDE, MAX_IMAGE_SIDE, MAX_IMAGE_DEPTH],
            ImageKind::D3 => [MAX_IMAGE_DEPTH; 3],
        };
        if !((1..=x).contains(&width) && (1..=y).contains(&height) && (1..=z).contains(&depth)) {
            fail!(
                InvalidImageSize,
                "an {} has from 1x1x1 to {x}x{y}x{z} pixels, not {width}x{height}x{depth}",
                type_name(kind)
            );
        }
        Ok([width, height, depth, format.pixel_bytes()].map(u64::from).iter().product())
    }

    pub(crate) fn size(&self) -> [u64; 3] {
        [self.width, self.height, self.depth].map(u64::from)
    }

    /// Turns pixels, rows and slices into bytes, rows and slices.
    pub fn in_bytes(&self, [x, y, z]: [u64; 3]) -> [u64; 3] {
        [x.saturating_mul(self.format.pixel_bytes().into()), y, z]
    }

    pub(crate) fn fields(&self) -> ImageFields {
        ImageFields {
            size: [self.width, self.height, self.depth],
            channel_order: self.format.order as u32,
            channel_type: self.format.channel as u32,
        }
    }
}

pub(crate) fn type_name(kind: ImageKind) -> &'static str {
    match kind {
        ImageKind::D1 => "image1d_t",
        ImageKind::D1Buffer => "image1d_buffer_t",
        ImageKind::D1Array => "image1d_array_t",
        ImageKind::D2 => "image2d_t",
        ImageKind::D2Array => "image2d_array_t",
        ImageKind::D3 => "image3d_t",
    }
}
