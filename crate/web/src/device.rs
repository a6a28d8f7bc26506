//! Opens devices, and makes memory on them.

use crate::lane::Lane;
use crate::memory::{Memory, describe_image};
use crate::{Exception, Result, to_js};
use js_sys::{Function, Promise};
use serde::Serialize;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use webcl_runtime::{self as runtime, BlockingReader, Code, CpuOptions, Data, Error, GpuOptions, wgpu};

/// `Limits` in `pkg/src/device.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Limits {
    buffer_bytes: u64,
    local_bytes: u32,
    local_items: u32,
    image_side: u32,
    image_depth: u32,
    sub_buffer_alignment: u64,
    extensions: Vec<&'static str>,
    can_block: bool,
}

#[wasm_bindgen]
pub struct Device {
    pub(crate) lane: Rc<Lane>,
}

fn reader(read: Function, device: Rc<std::cell::OnceCell<JsValue>>) -> BlockingReader {
    Rc::new(move |buffer: &wgpu::Buffer, size| {
        let (device, buffer) = (device.get().unwrap_throw(), buffer.as_webgpu().unwrap_throw());
        let bytes = read.call3(&JsValue::NULL, device, buffer, &size.into());
        bytes.map(|bytes| Data::Array(bytes.unchecked_into())).map_err(|thrown| {
            let cause = String::from(thrown.unchecked_into::<js_sys::Object>().to_string());
            Error::new(Code::OutOfResources, format!("could not block for a read: {cause}"))
        })
    })
}

#[wasm_bindgen]
impl Device {
    pub fn cpu() -> Result<Device> {
        Ok(Device { lane: Lane::new(runtime::Device::cpu(CpuOptions::default())?) })
    }

    /// Looks at `navigator.gpu` before it returns, so the caller may put its own there for this call.
    /// `read(device, buffer, size)` gives the first bytes of a `GPUBuffer` at once.
    #[wasm_bindgen(unchecked_return_type = "Promise<Device>")]
    pub fn gpu(read: Option<Function>) -> Promise {
        let handle = Rc::new(std::cell::OnceCell::new());
        let reader = read.map(|read| reader(read, handle.clone()));
        let mut opening = Box::pin(runtime::Device::open(GpuOptions { reader, ..GpuOptions::default() }));
        let begun = opening.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        future_to_promise(async move {
            let opened = if let Poll::Ready(opened) = begun { opened } else { opening.await };
            let device = Device { lane: Lane::new(opened.map_err(Exception::from)?) };
            handle.get_or_init(|| device.gpu_device());
            Ok(device.into())
        })
    }

    #[wasm_bindgen(js_name = setBudget)]
    pub fn set_budget(&self, seconds: f64) -> Result<()> {
        Ok(self.lane.device.set_budget(seconds)?)
    }

    pub fn limits(&self) -> JsValue {
        let (device, info) = (&self.lane.device, self.lane.device.info());
        to_js(&Limits {
            buffer_bytes: info.max_buffer_bytes,
            local_bytes: info.max_local_bytes,
            local_items: runtime::MAX_LOCAL_ITEMS,
            image_side: runtime::MAX_IMAGE_SIDE,
            image_depth: runtime::MAX_IMAGE_DEPTH,
            sub_buffer_alignment: runtime::SUB_BUFFER_ALIGNMENT,
            extensions: device.extensions(),
            can_block: device.can_block(),
        })
    }

    #[wasm_bindgen(js_name = gpuDevice)]
    pub fn gpu_device(&self) -> JsValue {
        self.lane.device.wgpu().and_then(|(device, _)| device.as_webgpu()).map_or(JsValue::NULL, Into::into)
    }

    /// The caller may write to it, so other devices' copies are no longer current.
    #[wasm_bindgen(js_name = gpuBuffer)]
    pub fn gpu_buffer(&self, memory: &Memory) -> Result<JsValue> {
        if memory.store.is_moving.get() || memory.store.source_for(&self.lane).is_some() {
            let message =
                "the memory was last changed on the CPU device; use it in a command on the GPU first";
            return Err(Error::new(Code::InvalidOperation, message).into());
        }
        let buffer = memory.on(&self.lane)?;
        memory.store.mark(&self.lane, true);
        Ok(self
            .lane
            .device
            .wgpu_buffer(&buffer)
            .and_then(wgpu::Buffer::as_webgpu)
            .map_or(JsValue::NULL, Into::into))
    }

    #[wasm_bindgen(js_name = createBuffer)]
    pub fn create_buffer(&self, size: f64) -> Result<Memory> {
        Ok(Memory::new(&self.lane, self.lane.device.create_buffer(size as u64)?, None))
    }

    #[wasm_bindgen(js_name = createImage)]
    pub fn create_image(
        &self,
        kind: &str,
        order: u32,
        channel: u32,
        x: f64,
        y: f64,
        z: f64,
    ) -> Result<Memory> {
        let image = self.lane.device.create_image(describe_image(kind, order, channel, [x, y, z])?)?;
        Ok(Memory::new(&self.lane, image.pixels().clone(), Some(*image.descriptor())))
    }

    /// What kernels have printed since the last call.
    #[wasm_bindgen(js_name = takeOutput)]
    pub fn take_output(&self) -> Option<String> {
        let printed = self.lane.device.take_output();
        (!printed.is_empty()).then(|| String::from_utf8_lossy(&printed).into())
    }
}
