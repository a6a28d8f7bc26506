//! Compute pipelines with explicit layouts.

use super::device::GpuDevice;
use super::errors::{Call, ErrorState};
use crate::report::error::Result;
use crate::report::sequence::next_sequence;
use std::num::NonZeroU64;
use webcl_wgsl::BindingType;

/// One binding of a pipeline.
#[derive(Clone, Copy)]
pub struct Slot {
    pub binding: u32,
    pub ty: BindingType,
    /// This is the size of a dispatch's inputs, if this is where they go.
    pub inputs: Option<u32>,
}

impl Slot {
    pub fn storage(binding: u32, ty: BindingType) -> Slot {
        Slot { binding, ty, inputs: None }
    }

    fn layout(&self) -> wgpu::BindGroupLayoutEntry {
        let ty = match self.ty {
            BindingType::Uniform => wgpu::BufferBindingType::Uniform,
            BindingType::Storage => wgpu::BufferBindingType::Storage { read_only: false },
            BindingType::ReadOnlyStorage => wgpu::BufferBindingType::Storage { read_only: true },
        };
        wgpu::BindGroupLayoutEntry {
            binding: self.binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset: self.inputs.is_some(),
                min_binding_size: self.inputs.and_then(|size| NonZeroU64::new(size.into())),
            },
            count: None,
        }
    }
}

pub struct Pipeline {
    pub id: u64,
    pub pipeline: wgpu::ComputePipeline,
    #[cfg_attr(not(target_arch = "wasm32"), expect(dead_code))]
    pub module: wgpu::ShaderModule,
    pub layout: wgpu::BindGroupLayout,
    pub slots: Vec<Slot>,
    pub error_state: ErrorState,
}

impl Pipeline {
    /// A failure shows in the pipeline's error state, so that a cache can remember it. With `has_checks`, native wgpu
    /// adds its own bounds checks and zeroing. It never bounds loops. Browsers always add all three.
    pub fn new(
        gpu: &GpuDevice,
        wgsl: &str,
        entry_point: &str,
        slots: Vec<Slot>,
        has_checks: bool,
    ) -> Result<Pipeline> {
        let device = &gpu.raw;
        let label = Some(entry_point);
        let error_state = ErrorState::default();
        let (pipeline, module, layout) =
            gpu.errors.scope(Call::affecting("compile a shader", &error_state), || {
                let source =
                    wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(wgsl.into()) };
                let checks = wgpu::ShaderRuntimeChecks {
                    bounds_checks: has_checks,
                    force_loop_bounding: false,
                    ..wgpu::ShaderRuntimeChecks::checked()
                };
                // SAFETY: a check is off only where the compiler's guards or its watchdog stand in for it, or where the
                // embedder took that on itself through `GpuOptions`. The runtime's own shaders have only constant loops.
                let module = unsafe { device.create_shader_module_trusted(source, checks) };
                let entries: Vec<_> = slots.iter().map(Slot::layout).collect();
                let layout = device
                    .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
                let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label,
                    bind_group_layouts: &[Some(&layout)],
                    immediate_size: 0,
                });
                let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label,
                    layout: Some(&pipeline_layout),
                    module: &module,
                    entry_point: Some(entry_point),
                    compilation_options: wgpu::PipelineCompilationOptions {
                        constants: &[],
                        zero_initialize_workgroup_memory: has_checks,
                    },
                    cache: None,
                });
                (pipeline, module, layout)
            });
        gpu.errors.check()?;
        Ok(Pipeline { id: next_sequence(), pipeline, module, layout, slots, error_state })
    }
}
