//! The device and its commands. For a transfer's `place` and `size`, see [`Rect::new`].

use crate::compile::Kernel;
use crate::memory::{Memory, describe_image};
use crate::rect::Rect;
use crate::timeline::{Event, Timeline};
use crate::{Exception, Result, integers, invalid_value, to_js};
use js_sys::{Function, Promise, Uint8Array};
use serde::Serialize;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use webcl_runtime::{self as runtime, Code, Error, GpuOptions, Range};

/// `Limits` in `pkg/src/platform.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Limits {
    buffer_bytes: u64,
    local_bytes: u32,
    local_items: u32,
    image_side: u32,
    image_depth: u32,
    sub_buffer_alignment: u64,
    extensions: &'static [&'static str],
}

#[wasm_bindgen]
pub struct Device(Rc<Timeline>);

#[wasm_bindgen]
impl Device {
    /// Looks at `navigator.gpu` before it returns, so the caller may put its own there for this call.
    #[wasm_bindgen(unchecked_return_type = "Promise<Device>")]
    pub fn open(on_printf: Function) -> Promise {
        let mut opening = Box::pin(runtime::Device::open(GpuOptions::default()));
        let begun = opening.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        future_to_promise(async move {
            let opened = if let Poll::Ready(opened) = begun { opened } else { opening.await };
            Ok(Device(Timeline::new(opened.map_err(Exception::from)?, on_printf)).into())
        })
    }

    pub fn limits(&self) -> JsValue {
        let info = self.0.device.info();
        to_js(&Limits {
            buffer_bytes: info.max_buffer_bytes,
            local_bytes: info.max_local_bytes,
            local_items: runtime::MAX_LOCAL_ITEMS,
            image_side: runtime::MAX_IMAGE_SIDE,
            image_depth: runtime::MAX_IMAGE_DEPTH,
            sub_buffer_alignment: runtime::SUB_BUFFER_ALIGNMENT,
            extensions: runtime::EXTENSIONS,
        })
    }

    #[wasm_bindgen(js_name = createBuffer)]
    pub fn create_buffer(&self, size: f64) -> Result<Memory> {
        Ok(self.0.device.create_buffer(size as u64)?.into())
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
        Ok(self.0.device.create_image(describe_image(kind, order, channel, [x, y, z])?)?.into())
    }

    pub fn write(
        &self,
        memory: &Memory,
        place: &[f64],
        host: &Uint8Array,
        host_place: &[f64],
        size: &[f64],
    ) -> Result<Event> {
        let to = Rect::new(place, size, "buffer", memory.bytes.size())?;
        let from = Rect::new(host_place, size, "array", host.length().into())?;
        for (from, to) in from.runs(to) {
            let run = host.subarray(from.start as u32, from.end as u32);
            self.0.device.write(&memory.bytes, to.start, &run.to_vec())?;
        }
        Ok(self.0.mark())
    }

    pub fn read(
        &self,
        memory: &Memory,
        place: &[f64],
        host: Uint8Array,
        host_place: &[f64],
        size: &[f64],
    ) -> Result<Event> {
        let from = Rect::new(place, size, "buffer", memory.bytes.size())?;
        let to = Rect::new(host_place, size, "array", host.length().into())?;
        let span = from.span();
        let reading = self.0.device.start_read(&memory.bytes, span.start, span.end - span.start)?;
        Ok(self.0.read(Box::pin(async move {
            let bytes = reading.await?;
            if host.length() == 0 && !bytes.is_empty() {
                return Err(invalid_value("the array was detached or shrunk before the read arrived"));
            }
            for (from, to) in from.runs(to).filter(|(from, _)| !from.is_empty()) {
                let run = &bytes[(from.start - span.start) as usize..(from.end - span.start) as usize];
                host.subarray(to.start as u32, to.end as u32).copy_from(run);
            }
            Ok(())
        })))
    }

    pub fn copy(
        &self,
        source: &Memory,
        source_place: &[f64],
        target: &Memory,
        target_place: &[f64],
        size: &[f64],
    ) -> Result<Event> {
        let from = Rect::new(source_place, size, "source", source.bytes.size())?;
        let to = Rect::new(target_place, size, "destination", target.bytes.size())?;
        if source.whole == target.whole
            && from.shifted(source.bytes.origin()).overlaps(to.shifted(target.bytes.origin()))
        {
            return Err(Error::new(Code::MemCopyOverlap, "a copy cannot overlap its own source").into());
        }
        for (from, to) in from.runs(to) {
            self.0.device.copy(&source.bytes, from.start, &target.bytes, to.start, from.end - from.start)?;
        }
        Ok(self.0.mark())
    }

    pub fn launch(
        &self,
        kernel: &Kernel,
        global: &[f64],
        local: Option<Vec<f64>>,
        offset: Option<Vec<f64>>,
    ) -> Result<Event> {
        let [local, offset] = [local, offset].map(|sizes| sizes.as_deref().map(integers));
        let range = Range { global: &integers(global), local: local.as_deref(), offset: offset.as_deref() };
        self.0.device.launch(&kernel.0, &range)?;
        Ok(self.0.mark())
    }

    pub fn mark(&self) -> Event {
        self.0.mark()
    }

    pub fn flush(&self) -> Result<()> {
        Ok(self.0.device.flush()?)
    }

    pub fn finish(&self) -> Event {
        self.0.finish()
    }

    /// Whether a read has yet to fill its array.
    #[wasm_bindgen(js_name = isReading)]
    pub fn is_reading(&self) -> bool {
        self.0.is_reading()
    }
}
