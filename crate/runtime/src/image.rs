//! Images, which are tightly packed pixels in a buffer, and samplers.

use crate::error::fail;
use crate::{Buffer, Result};
use webcl_ir::{ImageField, ImageKind};

/// The largest width and height of an image, but for 3D images and 1D images over a buffer.
pub const MAX_IMAGE_SIDE: u32 = 16_384;
/// The largest side of a 3D image, and the most images in an array.
pub const MAX_IMAGE_DEPTH: u32 = 2048;

/// Declares an enum whose values have OpenCL's numbers and names.
macro_rules! constants {
    ($type:ident { $($variant:ident $name:literal $number:literal,)* }) => {
        /// `as u32` gives OpenCL's number.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type {
            $($variant = $number,)*
        }

        impl $type {
            pub const ALL: &[$type] = &[$($type::$variant,)*];

            pub fn from_number(number: u32) -> Option<$type> {
                Self::ALL.iter().copied().find(|&value| value as u32 == number)
            }

            /// The last part of the name of OpenCL's constant.
            pub fn name(self) -> &'static str {
                match self {
                    $($type::$variant => $name,)*
                }
            }

            /// The reverse of `name`, in any case.
            pub fn from_name(name: &str) -> Option<$type> {
                Self::ALL.iter().copied().find(|value| value.name().eq_ignore_ascii_case(name))
            }
        }
    };
}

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

constants!(Addressing {
    None "NONE" 0x1130,
    ClampToEdge "CLAMP_TO_EDGE" 0x1131,
    Clamp "CLAMP" 0x1132,
    Repeat "REPEAT" 0x1133,
    MirroredRepeat "MIRRORED_REPEAT" 0x1134,
});

constants!(Filter {
    Nearest "NEAREST" 0x1140,
    Linear "LINEAR" 0x1141,
});

impl ChannelOrder {
    pub fn channels(self) -> u32 {
        use ChannelOrder::*;
        match self {
            R | A | Intensity | Luminance => 1,
            Rg | Ra => 2,
            Rgba | Bgra | Argb => 4,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    pub order: ChannelOrder,
    pub channel: ChannelType,
}

impl ImageFormat {
    /// Every format. Kernels can read and write them all.
    pub fn supported() -> impl Iterator<Item = ImageFormat> {
        let with = |&order| ChannelType::ALL.iter().map(move |&channel| ImageFormat { order, channel });
        ChannelOrder::ALL.iter().flat_map(with).filter(|format| format.is_supported())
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
    /// 1 for the 1D kinds.
    pub height: u32,
    /// The depth of a 3D image, the length of an array, or 1.
    pub depth: u32,
}

impl ImageDescriptor {
    /// The size of all the pixels, if there can be such an image.
    pub fn bytes(&self) -> Result<u64> {
        let ImageDescriptor { kind, format, width, height, depth } = *self;
        if !format.is_supported() {
            let (order, channel) = (format.order.name(), format.channel.name());
            fail!(ImageFormatNotSupported, "{order} images cannot have {channel} channels");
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

    pub(crate) fn field(&self, field: ImageField) -> u32 {
        match field {
            ImageField::Width => self.width,
            ImageField::Height => self.height,
            ImageField::Depth => self.depth,
            ImageField::ChannelOrder => self.format.order as u32,
            ImageField::ChannelType => self.format.channel as u32,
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

/// Clones are handles to the same pixels.
#[derive(Clone, Debug)]
pub struct Image {
    descriptor: ImageDescriptor,
    pixels: Buffer,
}

impl Image {
    /// An image whose pixels are the first bytes of `buffer`.
    pub fn over(buffer: &Buffer, descriptor: ImageDescriptor) -> Result<Image> {
        let bytes = descriptor.bytes()?;
        if bytes > buffer.size() {
            fail!(InvalidImageSize, "the image needs {bytes} bytes, but its buffer has {}", buffer.size());
        }
        Ok(Image { descriptor, pixels: buffer.part(0, bytes)? })
    }

    pub fn descriptor(&self) -> &ImageDescriptor {
        &self.descriptor
    }

    /// For reads, writes and copies: rows, then slices, with no gaps.
    pub fn pixels(&self) -> &Buffer {
        &self.pixels
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    flags: u32,
}

impl Sampler {
    pub fn new(normalized: bool, addressing: Addressing, filter: Filter) -> Result<Sampler> {
        if !normalized && matches!(addressing, Addressing::Repeat | Addressing::MirroredRepeat) {
            fail!(InvalidValue, "{} addressing needs normalized coordinates", addressing.name());
        }
        let addressing = (addressing as u32 - Addressing::None as u32) * 2;
        let filter = if filter == Filter::Linear { 0x20 } else { 0x10 };
        Ok(Sampler { flags: u32::from(normalized) | addressing | filter })
    }

    /// The `CLK_` flags that a kernel would write for it.
    pub fn flags(self) -> u32 {
        self.flags
    }
}
