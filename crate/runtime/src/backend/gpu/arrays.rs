//! Moves bytes between WebGPU's buffers and the host's [`Data`].

use crate::backend::host::Data;

#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
extern "C" {
    type Queue;
    #[wasm_bindgen(method, js_name = writeBuffer)]
    fn write_buffer(
        this: &Queue,
        buffer: Option<&wgpu::webgpu::GpuBuffer>,
        offset: u32,
        data: &js_sys::Uint8Array,
    );

    type Backing;
    /// This is absent from a `SharedArrayBuffer`.
    #[wasm_bindgen(method, getter)]
    fn resizable(this: &Backing) -> Option<bool>;
}

pub fn write(queue: &wgpu::Queue, to: &wgpu::Buffer, offset: u32, data: &Data) {
    match data {
        Data::Bytes(bytes) => queue.write_buffer(to, offset.into(), bytes),
        #[cfg(target_arch = "wasm32")]
        Data::Array(array) => {
            let queue: &Queue =
                wasm_bindgen::JsCast::unchecked_ref(queue.as_webgpu().expect("it is WebGPU's"));
            // Browsers refuse memory that can be resized, and Dawn in Node crashes on memory that is shared.
            let backing: Backing = wasm_bindgen::JsCast::unchecked_into(array.buffer());
            let copy = (backing.resizable() != Some(false)).then(|| array.slice(0, array.length()));
            queue.write_buffer(to.as_webgpu(), offset, copy.as_ref().unwrap_or(array));
        }
    }
}

pub fn mapped(view: &wgpu::BufferView) -> Data<'_> {
    #[cfg(target_arch = "wasm32")]
    return Data::Array(view.as_uint8array().clone());
    #[cfg(not(target_arch = "wasm32"))]
    Data::Bytes(view)
}
