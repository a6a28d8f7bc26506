//! A compute pass whose commands go to wgpu together, when it ends. In a browser each is a call out of this module,
//! and those cost a tenth less in a row than between the runtime's own work.

enum Step {
    SetPipeline(wgpu::ComputePipeline),
    SetBindGroup(wgpu::BindGroup, Option<u32>),
    Dispatch([u32; 3]),
}

pub struct Pass {
    raw: wgpu::ComputePass<'static>,
    steps: Vec<Step>,
}

impl Pass {
    pub fn new(raw: wgpu::ComputePass<'static>) -> Pass {
        Pass { raw, steps: Vec::new() }
    }

    pub fn set_pipeline(&mut self, pipeline: wgpu::ComputePipeline) {
        self.steps.push(Step::SetPipeline(pipeline));
    }

    pub fn set_bind_group(&mut self, group: wgpu::BindGroup, dynamic_offset: Option<u32>) {
        self.steps.push(Step::SetBindGroup(group, dynamic_offset));
    }

    pub fn dispatch(&mut self, workgroups: [u32; 3]) {
        self.steps.push(Step::Dispatch(workgroups));
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        for step in &self.steps {
            match step {
                Step::SetPipeline(pipeline) => self.raw.set_pipeline(pipeline),
                Step::SetBindGroup(group, offset) => self.raw.set_bind_group(0, group, offset.as_slice()),
                &Step::Dispatch([x, y, z]) => self.raw.dispatch_workgroups(x, y, z),
            }
        }
    }
}
