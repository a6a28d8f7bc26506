//! Buffers, images and samplers. Memory has a copy on each device that has used it, and moves on demand.

use crate::lane::Lane;
use crate::rect::Rect;
use crate::{Exception, Result, invalid_value, to_js};
use js_sys::Uint8Array;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use webcl_runtime::{
    self as runtime, Addressing, Arg, Buffer, ChannelOrder, ChannelType, Code, Data, Error, Filter, Image,
    ImageDescriptor, ImageFormat, ImageKind,
};

/// One allocation, with all its sub-buffers.
pub struct Store {
    home: Rc<Lane>,
    /// At least one is current.
    copies: RefCell<Vec<Replica>>,
    /// While it is on its way to another device, no command may use it.
    pub is_moving: Cell<bool>,
    /// Why it last failed to, until a command has failed with that.
    pub failure: Cell<Option<Error>>,
}

struct Replica {
    lane: Rc<Lane>,
    buffer: Buffer,
    is_current: bool,
}

impl Store {
    /// The device that it was made on.
    pub fn home(&self) -> &Rc<Lane> {
        &self.home
    }

    /// The copy on a device, current or not.
    pub fn on(&self, lane: &Rc<Lane>) -> runtime::Result<Buffer> {
        let mut copies = self.copies.borrow_mut();
        if let Some(copy) = copies.iter().find(|copy| Rc::ptr_eq(&copy.lane, lane)) {
            return Ok(copy.buffer.clone());
        }
        let buffer = lane.device.create_buffer(copies[0].buffer.size())?;
        copies.push(Replica { lane: lane.clone(), buffer: buffer.clone(), is_current: false });
        Ok(buffer)
    }

    /// Where a device must get the contents from, unless it has them.
    pub fn source_for(&self, lane: &Rc<Lane>) -> Option<Rc<Lane>> {
        let copies = self.copies.borrow();
        let mut current = copies.iter().filter(|copy| copy.is_current).map(|copy| &copy.lane);
        if current.clone().any(|other| Rc::ptr_eq(other, lane)) { None } else { current.next().cloned() }
    }

    /// The device's copy is current, and with `alone` no other is.
    pub fn mark(&self, lane: &Rc<Lane>, alone: bool) {
        for copy in &mut *self.copies.borrow_mut() {
            copy.is_current = Rc::ptr_eq(&copy.lane, lane) || (copy.is_current && !alone);
        }
    }
}

/// A buffer, a sub-buffer or an image.
#[wasm_bindgen]
#[derive(Clone)]
pub struct Memory {
    pub(crate) store: Rc<Store>,
    pub(crate) origin: u64,
    pub(crate) size: u64,
    image: Option<ImageDescriptor>,
}

impl Memory {
    pub fn new(lane: &Rc<Lane>, buffer: Buffer, image: Option<ImageDescriptor>) -> Memory {
        let size = buffer.size();
        let copies = vec![Replica { lane: lane.clone(), buffer, is_current: true }].into();
        let store = Store { home: lane.clone(), copies, is_moving: false.into(), failure: None.into() };
        Memory { store: Rc::new(store), origin: 0, size, image }
    }

    pub fn on(&self, lane: &Rc<Lane>) -> runtime::Result<Buffer> {
        self.store.on(lane)?.sub_buffer(self.origin, self.size)
    }

    pub fn bind(&self, kernel: &mut runtime::Kernel, index: usize, lane: &Rc<Lane>) -> runtime::Result<()> {
        let buffer = self.on(lane)?;
        match self.image {
            Some(descriptor) => kernel.set_arg(index, Arg::Image(&Image::over(&buffer, descriptor)?)),
            None => kernel.set_arg(index, Arg::Buffer(&buffer)),
        }
    }

    /// Unless `is_final`, the device may go on taking from `host` until the write is done.
    pub fn write(
        &self,
        lane: &Rc<Lane>,
        to: Rect,
        host: &Uint8Array,
        from: Rect,
        is_final: bool,
    ) -> runtime::Result<()> {
        if u64::from(host.length()) < from.span().end {
            return Err(invalid_value("the array was detached or shrunk before the write could start"));
        }
        let buffer = self.on(lane)?;
        let is_lent = !(is_final || from.has_gaps() || to.has_gaps());
        from.runs(to).try_for_each(|(from, to)| {
            let (device, data) =
                (&lane.device, Data::Array(host.subarray(from.start as u32, from.end as u32)));
            if is_lent {
                device.write_lent(&buffer, to.start, data)
            } else {
                device.write_data(&buffer, to.start, data)
            }
        })
    }
}

#[wasm_bindgen]
impl Memory {
    pub fn size(&self) -> f64 {
        self.size as f64
    }

    #[wasm_bindgen(js_name = subBuffer)]
    pub fn sub_buffer(&self, origin: f64, size: f64) -> Result<Memory> {
        let part = self.on(self.store.home())?.sub_buffer(origin as u64, size as u64)?;
        Ok(Memory { store: self.store.clone(), origin: part.origin(), size: part.size(), image: None })
    }

    /// Gives new memory its first contents. For `place` and `size`, see [`Rect::new`].
    pub fn fill(&self, host: &Uint8Array, place: &[f64], size: &[f64]) -> Result<()> {
        let to = Rect::new(&[0.0; 5], size, "buffer", self.size)?;
        Ok(self.write(
            self.store.home(),
            to,
            host,
            Rect::new(place, size, "array", host.length().into())?,
            true,
        )?)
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
