//! Moves bytes between WebGPU's buffers and the host's [`Data`].

use crate::Data;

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
}

pub fn write(queue: &wgpu::Queue, to: &wgpu::Buffer, offset: u32, data: &Data) {
    match data {
        Data::Bytes(bytes) => queue.write_buffer(to, offset.into(), bytes),
        #[cfg(target_arch = "wasm32")]
        Data::Array(array) => {
            let queue: &Queue =
                wasm_bindgen::JsCast::unchecked_ref(queue.as_webgpu().expect("it is WebGPU's"));
            queue.write_buffer(to.as_webgpu(), offset, array);
        }
    }
}

pub fn mapped(view: &wgpu::BufferView) -> Data<'_> {
    #[cfg(target_arch = "wasm32")]
    return Data::Array(view.as_uint8array().clone());
    #[cfg(not(target_arch = "wasm32"))]
    Data::Bytes(view)
}
