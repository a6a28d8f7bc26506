//! Buffers, images and samplers.

use crate::context::Context;
use crate::{Result, answer};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use webcl_runtime::{
    self as runtime, Buffer, Code, Data, Error, Image, ImageDescriptor, ImageFormat, ImageKind, MemoryAccess,
    wgpu,
};

/// A buffer, a sub-buffer or an image.
#[wasm_bindgen]
pub struct Memory {
    /// An image's buffer holds its pixels.
    pub(crate) buffer: Buffer,
    pub(crate) image: Option<Image>,
}

#[wasm_bindgen]
#[derive(Default)]
pub struct SharedBuffer(runtime::SharedBuffer);

#[wasm_bindgen]
impl SharedBuffer {
    #[wasm_bindgen(constructor)]
    pub fn new() -> SharedBuffer {
        SharedBuffer::default()
    }

    pub fn stand_for(&self, memory: &Memory) {
        self.0.stand_for(&memory.buffer);
    }
}

impl From<Image> for Memory {
    fn from(image: Image) -> Memory {
        Memory { buffer: image.pixels().clone(), image: Some(image) }
    }
}

fn access(flags: f64) -> Result<MemoryAccess, Error> {
    MemoryAccess::from_flags(flags as u64)
}

/// `numbers` starts with the channel order, the channel type, the width, the height and the depth.
fn describe_image(kind: &str, numbers: &[f64]) -> Result<ImageDescriptor, Error> {
    let [order, channel, width, height, depth] = std::array::from_fn(|at| numbers[at] as u32);
    let format = ImageFormat::from_numbers(order, channel)?;
    let kind = match kind {
        "1d" => ImageKind::D1,
        "1d-buffer" => ImageKind::D1Buffer,
        "1d-array" => ImageKind::D1Array,
        "2d" => ImageKind::D2,
        "2d-array" => ImageKind::D2Array,
        "3d" => ImageKind::D3,
        _ => {
            return Err(Error::new(
                Code::InvalidImageFormatDescriptor,
                format!("there is no image type `{kind}`"),
            ));
        }
    };
    Ok(ImageDescriptor { kind, format, width, height, depth })
}

#[wasm_bindgen]
impl Memory {
    pub fn buffer(context: &Context, flags: f64, size: f64, data: Option<Uint8Array>) -> Result<Memory> {
        Ok(Memory {
            buffer: Buffer::new(&context.own, access(flags)?, size as u64, data.map(Data::Array))?,
            image: None,
        })
    }

    /// The last of the `numbers` is the row pitch of the data.
    pub fn image(
        context: &Context,
        flags: f64,
        kind: &str,
        numbers: &[f64],
        data: Option<Uint8Array>,
    ) -> Result<Memory> {
        let access = access(flags)?;
        let descriptor = describe_image(kind, numbers)?;
        Ok(Image::new(&context.own, access, descriptor, data.map(Data::Array), [numbers[5] as u64, 0])?
            .into())
    }

    /// The device's next `createBuffer` must give the `GPUBuffer`, which has this size and usage.
    pub fn shared(context: &Context, flags: f64, of: &SharedBuffer, size: f64, usage: u32) -> Result<Memory> {
        let buffer_usages_webgpu = wgpu::wgt::BufferUsagesWebGPU::from_bits_truncate(usage);
        let usage = wgpu::BufferUsages { buffer_usages_webgpu, ..wgpu::BufferUsages::empty() };
        let descriptor =
            wgpu::BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false };
        let buffer = of.0.wrap(&context.own, access(flags)?, &|device| device.create_buffer(&descriptor))?;
        Ok(Memory { buffer, image: None })
    }

    pub fn sub_buffer(&self, flags: f64, origin: f64, size: f64) -> Result<Memory> {
        let buffer = self.buffer.with_access(access(flags)?)?.sub_buffer(origin as u64, size as u64)?;
        Ok(Memory { buffer, image: None })
    }

    pub fn image_over(
        &self,
        context: &Context,
        flags: f64,
        kind: &str,
        numbers: &[f64],
        has_data: bool,
    ) -> Result<Memory> {
        Ok(Image::from_buffer(
            &context.own,
            access(flags)?,
            describe_image(kind, numbers)?,
            &self.buffer,
            has_data,
        )?
        .into())
    }

    pub fn query(&self, name: f64) -> Result<JsValue> {
        answer(
            self.image
                .as_ref()
                .map_or_else(|| self.buffer.query(name as u32), |image| image.query(name as u32)),
        )
    }

    pub fn gpu_buffer(&self, context: &Context, device: u32) -> Result<JsValue> {
        let buffer = self.buffer.wgpu_buffer(&context.platform.device(device))?;
        Ok(wgpu::Buffer::as_webgpu(&buffer).map_or(JsValue::NULL, Into::into))
    }
}

#[wasm_bindgen]
pub fn check_flags(flags: f64) -> Result<()> {
    Ok(access(flags).map(drop)?)
}

/// Gives each format as its channel order times 65,536, plus its channel type.
#[wasm_bindgen]
pub fn image_formats() -> Vec<u32> {
    ImageFormat::supported()
        .iter()
        .map(|format| (format.order as u32) << 16 | format.channel as u32)
        .collect()
}

#[wasm_bindgen]
pub struct Sampler(pub(crate) runtime::Sampler);

#[wasm_bindgen]
impl Sampler {
    #[wasm_bindgen(constructor)]
    pub fn new(normalized: bool, addressing: u32, filter: u32) -> Result<Sampler> {
        Ok(Sampler(runtime::Sampler::from_numbers(normalized, addressing, filter)?))
    }

    pub fn query(&self, name: f64) -> Result<JsValue> {
        answer(self.0.query(name as u32))
    }
}
