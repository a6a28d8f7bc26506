//! Buffers, images and samplers.

use crate::{Exception, Result, invalid_value, to_js};
use wasm_bindgen::prelude::*;
use webcl_runtime::{
    self as runtime, Addressing, Arg, Buffer, ChannelOrder, ChannelType, Code, Error, Filter, Image,
    ImageDescriptor, ImageFormat, ImageKind,
};

/// A buffer, a sub-buffer or an image.
#[wasm_bindgen]
pub struct Memory {
    pub(crate) bytes: Buffer,
    /// All that was allocated, of which a sub-buffer is a part.
    pub(crate) whole: Buffer,
    image: Option<Image>,
}

impl From<Buffer> for Memory {
    fn from(buffer: Buffer) -> Memory {
        Memory { bytes: buffer.clone(), whole: buffer, image: None }
    }
}

impl From<Image> for Memory {
    fn from(image: Image) -> Memory {
        Memory { bytes: image.pixels().clone(), whole: image.pixels().clone(), image: Some(image) }
    }
}

#[wasm_bindgen]
impl Memory {
    pub fn size(&self) -> f64 {
        self.bytes.size() as f64
    }

    #[wasm_bindgen(js_name = subBuffer)]
    pub fn sub_buffer(&self, origin: f64, size: f64) -> Result<Memory> {
        let bytes = self.bytes.sub_buffer(origin as u64, size as u64)?;
        Ok(Memory { bytes, whole: self.whole.clone(), image: None })
    }

    pub(crate) fn as_arg(&self) -> Arg<'_> {
        self.image.as_ref().map_or(Arg::Buffer(&self.bytes), Arg::Image)
    }
}

pub fn describe_image(kind: &str, order: u32, channel: u32, size: [f64; 3]) -> Result<ImageDescriptor> {
    let kind = match kind {
        "1d" => ImageKind::D1,
        "1d-buffer" => ImageKind::D1Buffer,
        "1d-array" => ImageKind::D1Array,
        "2d" => ImageKind::D2,
        "2d-array" => ImageKind::D2Array,
        "3d" => ImageKind::D3,
        _ => {
            let message = format!("there is no image type `{kind}`");
            return Err(Exception::new("INVALID_IMAGE_FORMAT_DESCRIPTOR", &message));
        }
    };
    let (Some(order), Some(channel)) = (ChannelOrder::from_number(order), ChannelType::from_number(channel))
    else {
        let message = "this image format is not among those of getSupportedImageFormats()";
        return Err(Error::new(Code::ImageFormatNotSupported, message).into());
    };
    let [width, height, depth] = size.map(|side| side as u32);
    Ok(ImageDescriptor { kind, format: ImageFormat { order, channel }, width, height, depth })
}

/// Pairs of a channel order and a channel type.
#[wasm_bindgen(js_name = imageFormats, unchecked_return_type = "[number, number][]")]
pub fn image_formats() -> JsValue {
    let pairs = ImageFormat::supported().map(|format| [format.order as u32, format.channel as u32]);
    to_js(&pairs.collect::<Vec<_>>())
}

#[wasm_bindgen]
pub struct Sampler(pub(crate) runtime::Sampler);

#[wasm_bindgen]
impl Sampler {
    #[wasm_bindgen(constructor)]
    pub fn new(normalized: bool, addressing: u32, filter: u32) -> Result<Sampler> {
        let addressing = Addressing::from_number(addressing)
            .ok_or_else(|| invalid_value("the addressing mode must be one of the ADDRESS_ constants"))?;
        let filter = Filter::from_number(filter)
            .ok_or_else(|| invalid_value("the filter mode must be FILTER_NEAREST or FILTER_LINEAR"))?;
        Ok(Sampler(runtime::Sampler::new(normalized, addressing, filter)?))
    }
}
