//! Images, which are tightly packed pixels in a buffer.

use super::buffer::{Buffer, MemoryAccess};
use super::context::Context;
use crate::backend::host::Data;
use crate::memory::format::ImageDescriptor;
use crate::memory::layout::RectLayout;
use crate::memory::storage::Region;
use crate::report::error::{Result, fail};
use webcl_ir::ImageKind;

/// Clones are handles to the same pixels.
#[derive(Clone, Debug)]
pub struct Image {
    descriptor: ImageDescriptor,
    pixels: Buffer,
}

impl Image {
    /// Gives an image of zeros, or of a copy of the pixels in `data`, whose rows and slices are so many bytes
    /// apart. A pitch of zero means packed.
    pub fn new(
        context: &Context,
        access: MemoryAccess,
        descriptor: ImageDescriptor,
        data: Option<Data>,
        [row_pitch, slice_pitch]: [u64; 2],
    ) -> Result<Image> {
        let bytes = descriptor.bytes()?;
        let most = context.devices()[0].info().max_buffer_bytes;
        if bytes > most {
            fail!(InvalidImageSize, "an image on this device has at most {most} bytes, not {bytes}");
        }
        let size @ [row_bytes, ..] = descriptor.in_bytes(descriptor.size());
        if row_pitch != 0 && (data.is_none() || row_pitch < row_bytes) {
            fail!(InvalidImageSize, "the row pitch must be zero, or with data at least {row_bytes}");
        }
        let from = RectLayout { origin: [0; 3], row_pitch, slice_pitch }.rect(size, "data", u64::MAX - 1)?;
        Ok(Image { descriptor, pixels: Buffer::allocate(context, access, from, data)? })
    }

    /// Makes OpenCL's 1D image over a buffer. It takes no data of its own.
    pub fn from_buffer(
        context: &Context,
        access: MemoryAccess,
        descriptor: ImageDescriptor,
        buffer: &Buffer,
        has_data: bool,
    ) -> Result<Image> {
        context.check_owns(buffer.range.storage.context, "buffer")?;
        if descriptor.kind != ImageKind::D1Buffer {
            fail!(InvalidImageFormatDescriptor, "only an image1d_buffer_t can be made over a buffer");
        }
        if has_data {
            fail!(InvalidHostPtr, "an image over a buffer takes no data");
        }
        Image::over(&buffer.with_access(access)?, descriptor)
    }

    /// Gives an image of any kind whose pixels are the first bytes of `buffer`.
    pub fn over(buffer: &Buffer, descriptor: ImageDescriptor) -> Result<Image> {
        let bytes = descriptor.bytes()?;
        if bytes > buffer.size() {
            fail!(InvalidImageSize, "the image needs {bytes} bytes, but its buffer has {}", buffer.size());
        }
        let mut pixels = buffer.clone();
        pixels.range.size = bytes as u32;
        Ok(Image { descriptor, pixels })
    }

    pub fn descriptor(&self) -> &ImageDescriptor {
        &self.descriptor
    }

    /// Gives the pixels as rows, and then slices, with no gaps.
    pub fn pixels(&self) -> &Buffer {
        &self.pixels
    }

    /// Gives the bytes of a box of pixels.
    pub(super) fn region(&self, origin: [u64; 3], size: [u64; 3]) -> Result<Region> {
        let whole @ [width, height, depth] = self.descriptor.size();
        if (0..3).any(|axis| size[axis] == 0 || origin[axis].saturating_add(size[axis]) > whole[axis]) {
            fail!(
                InvalidValue,
                "the region is empty, or not inside the image's {width} x {height} x {depth} pixels"
            );
        }
        let [row_pitch, ..] = self.descriptor.in_bytes(whole);
        let layout = RectLayout {
            origin: self.descriptor.in_bytes(origin),
            row_pitch,
            slice_pitch: row_pitch * height,
        };
        self.pixels.region(layout, self.descriptor.in_bytes(size), "image")
    }
}
