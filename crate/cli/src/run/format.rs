//! OpenCL's format for an image's pixels.

use webcl_data::array::Image;
use webcl_runtime::{ChannelOrder, ChannelType, ImageDescriptor, ImageFormat};

pub fn descriptor(
    Image { kind, pixel, width, height, depth }: Image,
    is_normalised: bool,
) -> ImageDescriptor {
    let order = match pixel.components() {
        1 => ChannelOrder::R,
        2 => ChannelOrder::Rg,
        _ => ChannelOrder::Rgba,
    };
    let channel = match (pixel.scalar_name(), is_normalised) {
        ("uchar", true) => ChannelType::UnormInt8,
        ("ushort", true) => ChannelType::UnormInt16,
        ("char", true) => ChannelType::SnormInt8,
        ("short", true) => ChannelType::SnormInt16,
        ("uchar", false) => ChannelType::UnsignedInt8,
        ("ushort", false) => ChannelType::UnsignedInt16,
        ("char", false) => ChannelType::SignedInt8,
        ("short", false) => ChannelType::SignedInt16,
        ("uint", _) => ChannelType::UnsignedInt32,
        ("int", _) => ChannelType::SignedInt32,
        ("half", _) => ChannelType::HalfFloat,
        _ => ChannelType::Float,
    };
    ImageDescriptor { kind, format: ImageFormat { order, channel }, width, height, depth }
}
