//! Pipelines that a browser compiles in the background.
//!
//! wgpu has no `createComputePipelineAsync`, and cannot take a pipeline that it has not made. So the host stands in
//! for the device's `createComputePipeline` during one call to start the compilation, and during another to hand
//! wgpu the result.

use super::pipeline::Pipeline;
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use wgpu::webgpu::GpuDevice;

#[wasm_bindgen]
extern "C" {
    /// This is the object of that name in `pkg/src/browser/pipelines.ts`.
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "object")]
    pub type AsyncPipelines;
    #[wasm_bindgen(method, js_name = start)]
    fn start_on(this: &AsyncPipelines, device: Option<&GpuDevice>, create: &mut dyn FnMut()) -> Promise;
    #[wasm_bindgen(method, js_name = finish)]
    fn finish_on(
        this: &AsyncPipelines,
        device: Option<&GpuDevice>,
        compiled: &JsValue,
        create: &mut dyn FnMut(),
    );
}

impl AsyncPipelines {
    /// The pipeline that `create` makes is of no use until [`AsyncPipelines::finish`] is given the outcome.
    pub(super) fn start(&self, device: &wgpu::Device, mut create: impl FnMut()) -> JsFuture {
        self.start_on(device.as_webgpu(), &mut create).into()
    }

    pub(super) fn finish(&self, device: &wgpu::Device, compiled: &JsValue, pipeline: &mut Pipeline) {
        self.finish_on(device.as_webgpu(), compiled, &mut || {
            pipeline.pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module: &pipeline.module,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
        });
    }
}
