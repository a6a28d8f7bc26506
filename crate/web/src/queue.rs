//! A command queue. Each enqueue gives its event's number, and `waits` has those of its wait list.
//!
//! A transfer's `numbers` are those of `pkg/src/webcl/endpoint.ts`: six for each of two endpoints, and then three
//! for the size.

use crate::array::LentArray;
use crate::context::Context;
use crate::event::{Events, Listener};
use crate::kernel::Kernel;
use crate::memory::Memory;
use crate::{Result, answer, caught};
use js_sys::Function;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use webcl_runtime::{self as runtime, Endpoint, Event, HostEndpoint, Range, RectLayout, wgpu};

type Waits = Option<Vec<u32>>;

#[wasm_bindgen]
pub enum EndpointKind {
    Bytes,
    Rect,
    Pixels,
}

#[wasm_bindgen]
pub struct Queue {
    own: runtime::Queue,
    events: Rc<Events>,
}

fn triple(numbers: &[f64]) -> [u64; 3] {
    [0, 1, 2].map(|at| numbers[at] as u64)
}

fn layout(numbers: &[f64]) -> RectLayout {
    RectLayout { origin: triple(&numbers[1..]), row_pitch: numbers[4] as u64, slice_pitch: numbers[5] as u64 }
}

fn endpoint<'a>(memory: &'a Memory, numbers: &[f64]) -> Endpoint<'a> {
    let layout = layout(numbers);
    match &memory.image {
        Some(image) if numbers[0] as u32 == EndpointKind::Pixels as u32 => {
            Endpoint::Image(image, layout.origin)
        }
        _ if numbers[0] as u32 == EndpointKind::Rect as u32 => Endpoint::Rect(&memory.buffer, layout),
        _ => Endpoint::Buffer(&memory.buffer, layout.origin[0]),
    }
}

impl Queue {
    fn enqueue(
        &self,
        waits: Waits,
        listener: Listener,
        enqueue: &dyn Fn(&runtime::Queue, &[Event]) -> runtime::Result<Event>,
    ) -> Result<u32> {
        let wait_list = waits.map(|ids| self.events.list(&ids)).unwrap_or_default();
        Ok(self.events.add(enqueue(&self.own, &wait_list)?, listener))
    }
}

#[wasm_bindgen]
impl Queue {
    #[wasm_bindgen(constructor)]
    pub fn new(context: &Context, device: u32, properties: f64) -> Result<Queue> {
        let own = runtime::Queue::new(&context.own, &context.platform.device(device), properties as u64)?;
        Ok(Queue { own, events: context.platform.events.clone() })
    }

    pub fn query(&self, name: f64) -> Result<JsValue> {
        answer(self.own.query(name as u32))
    }

    /// `sizes` has the global size, the local size and the offset, three numbers each. NaN stands for no list.
    pub fn launch(
        &self,
        kernel: &Kernel,
        dimensions: usize,
        sizes: &[f64],
        runs: bool,
        waits: Waits,
        to: Listener,
    ) -> Result<u32> {
        let lists = [0, 3, 6].map(|at| (!sizes[at].is_nan()).then(|| triple(&sizes[at..])));
        let [global, local, offset] = lists.each_ref().map(|list| Some(&list.as_ref()?[..dimensions]));
        let range = Range { global: global.unwrap_or_default(), local, offset };
        self.enqueue(waits, to, &|queue, waits| {
            if runs {
                queue.enqueue_launch(&kernel.own, &range, waits)
            } else {
                queue.warm_up(&kernel.own, &range)
            }
        })
    }

    /// The memory's endpoint comes first.
    pub fn read(
        &self,
        memory: &Memory,
        array: &LentArray,
        numbers: &[f64],
        blocking: bool,
        waits: Waits,
        to: Listener,
    ) -> Result<u32> {
        self.enqueue(waits, to, &|queue, waits| {
            let host = HostEndpoint { memory: array.to_host(), layout: layout(&numbers[6..]) };
            queue.enqueue_read(endpoint(memory, numbers), host, triple(&numbers[12..]), blocking, waits)
        })
    }

    /// The memory's endpoint comes first.
    pub fn write(
        &self,
        memory: &Memory,
        array: &LentArray,
        numbers: &[f64],
        blocking: bool,
        waits: Waits,
        to: Listener,
    ) -> Result<u32> {
        self.enqueue(waits, to, &|queue, waits| {
            let host = HostEndpoint { memory: array.to_host(), layout: layout(&numbers[6..]) };
            queue.enqueue_write(host, endpoint(memory, numbers), triple(&numbers[12..]), blocking, waits)
        })
    }

    pub fn copy(
        &self,
        source: &Memory,
        target: &Memory,
        numbers: &[f64],
        waits: Waits,
        to: Listener,
    ) -> Result<u32> {
        let from = endpoint(source, numbers);
        let into = endpoint(target, &numbers[6..]);
        self.enqueue(waits, to, &|queue, waits| queue.enqueue_copy(from, into, triple(&numbers[12..]), waits))
    }

    pub fn fill_buffer(
        &self,
        memory: &Memory,
        pattern: &[u8],
        offset: f64,
        size: f64,
        waits: Waits,
        to: Listener,
    ) -> Result<u32> {
        self.enqueue(waits, to, &|queue, waits| {
            queue.enqueue_fill_buffer(&memory.buffer, pattern, offset as u64, size as u64, waits)
        })
    }

    /// `numbers` has the colour, the origin and the size.
    pub fn fill_image(&self, memory: &Memory, numbers: &[f64], waits: Waits, to: Listener) -> Result<u32> {
        let image = memory.image.as_ref().unwrap_throw();
        let color = std::array::from_fn(|at| numbers[at]);
        self.enqueue(waits, to, &|queue, waits| {
            queue.enqueue_fill_image(image, color, triple(&numbers[4..]), triple(&numbers[7..]), waits)
        })
    }

    /// `work(buffer)` submits commands on the memory's `GPUBuffer`.
    pub fn lend(
        &self,
        memory: &Memory,
        writes: bool,
        work: Function,
        waits: Waits,
        to: Listener,
    ) -> Result<u32> {
        self.enqueue(waits, to, &|queue, waits| {
            let work = work.clone();
            let work = move |buffer: &wgpu::Buffer| {
                let called = work.call1(&JsValue::NULL, buffer.as_webgpu().unwrap_throw());
                called.map(drop).map_err(|thrown| caught("copy a texture", thrown))
            };
            queue.enqueue_wgpu_work(&memory.buffer, writes, work, waits)
        })
    }

    pub fn mark(&self, is_barrier: bool, waits: Waits, to: Listener) -> Result<u32> {
        let has_list = waits.is_some();
        self.enqueue(waits, to, &|queue, waits| {
            let waits = has_list.then_some(waits);
            if is_barrier { queue.enqueue_barrier(waits) } else { queue.enqueue_marker(waits) }
        })
    }

    pub fn flush(&self) -> Result<()> {
        Ok(self.own.flush()?)
    }

    pub fn report_failures(&self) -> Result<()> {
        Ok(self.own.report_failures()?)
    }
}
