//! Runs a WGSL file on plain wgpu, in place of a job's one kernel.

use anyhow::{Context, Result, bail};
use pollster::block_on;
use webcl_reference::{Arg, Job, Launch, Loaded};
use webcl_runtime::wgpu::util::{BufferInitDescriptor, DeviceExt};
use webcl_runtime::wgpu::{self, BufferUsages};
use webcl_wgsl::{BindingType, Content, Field, Layout, Shader, Source};

/// How a shader expects the arguments.
#[derive(Clone, Copy)]
pub enum Bindings<'a> {
    /// The entry point is `main`. The buffers are bound in order, then one uniform holds the scalars.
    /// All of wgpu's checks are on.
    Twin,
    /// The shader has the bindings and checks of this one, which the compiler made.
    Like(&'a Shader),
}

pub struct Plain<'a> {
    pub device: &'a wgpu::Device,
    pub queue: &'a wgpu::Queue,
}

impl<'a> Plain<'a> {
    /// `unchecked` turns off all of wgpu's checks.
    pub fn load(
        &'a self,
        job: &'a Job,
        wgsl: &str,
        bindings: Bindings,
        unchecked: bool,
    ) -> Result<impl Loaded + use<'a>> {
        let [launch @ Launch { local: Some(local), .. }] = &job.launches[..] else {
            bail!("a WGSL file can stand in only for one launch with a local size");
        };
        let groups =
            [0, 1, 2].map(|axis| launch.global.get(axis).map_or(1, |size| size / local[axis].max(1)));
        let errors = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let buffers: Vec<_> = job.memories.iter().map(|memory| self.upload(&memory.bytes)).collect();
        let (entry_point, bound, layout, mut checks) = match bindings {
            Bindings::Twin => {
                ("main", self.twin_bindings(launch, &buffers), None, wgpu::ShaderRuntimeChecks::checked())
            }
            Bindings::Like(Shader { layout, .. }) => (
                &*layout.entry_point,
                self.layout_bindings(layout, job, groups, &buffers)?,
                Some(self.pipeline_layout(layout)),
                wgpu::ShaderRuntimeChecks {
                    bounds_checks: false,
                    force_loop_bounding: false,
                    ..wgpu::ShaderRuntimeChecks::checked()
                },
            ),
        };
        if unchecked {
            checks = wgpu::ShaderRuntimeChecks::unchecked();
        }
        let source =
            wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(wgsl.into()) };
        // SAFETY: the shader is trusted as much as the kernel that the native driver runs unguarded.
        let module = unsafe { self.device.create_shader_module_trusted(source, checks) };
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: layout.as_ref(),
            module: &module,
            entry_point: Some(entry_point),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: checks.bounds_checks,
            },
            cache: None,
        });
        let entries = bound.iter().map(|(binding, buffer)| wgpu::BindGroupEntry {
            binding: *binding,
            resource: buffer.as_entire_binding(),
        });
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        });
        if let Some(error) = block_on(errors.pop()) {
            bail!("{error}");
        }
        Ok(PlainJob { plain: self, job, pipeline, group, groups, buffers })
    }

    fn upload(&self, bytes: &[u8]) -> wgpu::Buffer {
        let mut padded = std::borrow::Cow::from(bytes);
        if !bytes.len().is_multiple_of(16) {
            padded.to_mut().resize(bytes.len().next_multiple_of(16), 0);
        }
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents: &padded, usage })
    }

    fn twin_bindings(&self, launch: &Launch, buffers: &[wgpu::Buffer]) -> Vec<(u32, wgpu::Buffer)> {
        let mut bound = Vec::new();
        let mut scalars = Vec::new();
        for arg in &launch.args {
            match arg {
                Arg::Memory { memory } => bound.push(buffers[*memory].clone()),
                Arg::Value { value, .. } => scalars.extend(value),
                Arg::Local { .. } => {}
            }
        }
        bound.extend((!scalars.is_empty()).then(|| self.upload(&scalars)));
        (0..).zip(bound).collect()
    }

    fn layout_bindings(
        &self,
        layout: &Layout,
        job: &Job,
        groups: [u32; 3],
        buffers: &[wgpu::Buffer],
    ) -> Result<Vec<(u32, wgpu::Buffer)>> {
        let launch = &job.launches[0];
        let memory = |arg: u32| match launch.args[arg as usize] {
            Arg::Memory { memory } => Some(memory),
            _ => None,
        };
        let input = |source| {
            let word = match source {
                Source::Value { arg, .. } => {
                    let Arg::Value { value, .. } = &launch.args[arg as usize] else { return None };
                    return Some(value.clone());
                }
                Source::Size { arg } => job.memories[memory(arg)?].bytes.len() as u32,
                Source::GroupCount { dimension } => groups[usize::from(dimension)],
                Source::WorkDim => launch.global.len() as u32,
                Source::Offset { .. } | Source::FirstGroup { .. } | Source::GlobalOffset { .. } => 0,
                Source::Image { .. }
                | Source::PrintfSize
                | Source::GlobalSize { .. }
                | Source::DispatchWidth
                | Source::Meter { .. } => return None,
            };
            Some(word.to_le_bytes().to_vec())
        };
        let buffer = |content: &Content| match content {
            Content::Inputs { size, fields } => {
                let mut bytes = vec![0; *size as usize];
                for &Field { offset, source, .. } in fields {
                    let value = input(source)?;
                    bytes[offset as usize..][..value.len()].copy_from_slice(&value);
                }
                Some(self.upload(&bytes))
            }
            Content::Buffer { args, .. } => Some(buffers[memory(args[0])?].clone()),
            Content::Tables { words } => {
                Some(self.upload(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()))
            }
            _ => None,
        };
        let bound = layout.bindings.iter().map(|binding| Some((binding.binding, buffer(&binding.content)?)));
        bound
            .collect::<Option<_>>()
            .context("a WGSL file cannot stand in for a kernel with images, printf or a watchdog")
    }

    fn pipeline_layout(&self, layout: &Layout) -> wgpu::PipelineLayout {
        let entries = layout.bindings.iter().map(|binding| {
            let ty = match binding.ty {
                BindingType::Uniform => wgpu::BufferBindingType::Uniform,
                storage => {
                    wgpu::BufferBindingType::Storage { read_only: storage == BindingType::ReadOnlyStorage }
                }
            };
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            wgpu::BindGroupLayoutEntry {
                binding: binding.binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty,
                count: None,
            }
        });
        let entries: Vec<_> = entries.collect();
        let group = self
            .device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&group)],
            ..Default::default()
        })
    }

    fn submit_and_wait(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }
}

struct PlainJob<'a> {
    plain: &'a Plain<'a>,
    job: &'a Job,
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    groups: [u32; 3],
    buffers: Vec<wgpu::Buffer>,
}

impl Loaded for PlainJob<'_> {
    fn run(&mut self, times: u32) -> Result<()> {
        self.plain.submit_and_wait(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.group, &[]);
            let [x, y, z] = self.groups;
            (0..times).for_each(|_| pass.dispatch_workgroups(x, y, z));
        })
    }

    fn read(&mut self, memory: usize) -> Result<Vec<u8>> {
        let source = &self.buffers[memory];
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let descriptor =
            wgpu::BufferDescriptor { label: None, size: source.size(), usage, mapped_at_creation: false };
        let copy = self.plain.device.create_buffer(&descriptor);
        self.plain.submit_and_wait(|encoder| {
            encoder.copy_buffer_to_buffer(source, 0, &copy, 0, None);
            // A failure shows in `get_mapped_range`.
            encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., drop);
        })?;
        Ok(copy.get_mapped_range(..)?[..self.job.memories[memory].bytes.len()].to_vec())
    }
}
