//! A kernel's shader, and the pipeline that the driver makes of it.

use super::batch::{MAX_INPUT_BYTES, Recorder};
use super::memory::{Memory, PADDING, Purpose};
use super::options::GpuOptions;
use super::pipeline::{Pipeline, Slot};
use crate::backend::host::Data;
use crate::report::error::{Result, fail};
use std::cell::OnceCell;
use std::rc::Rc;
use webcl_passes::{Passed, Safety};
use webcl_wgsl::{Content, Shader};

pub struct Code {
    pub shader: Shader,
    /// The shader expects its arguments to be passed like this.
    pub passed: Vec<Passed>,
    /// This is made on first use, since a launch may come to need another shader by the time that it starts.
    pub loaded: OnceCell<Loaded>,
}

pub struct Loaded {
    pub pipeline: Pipeline,
    /// There is a buffer for each `Content::Tables`.
    pub tables: Vec<Rc<Memory>>,
}

impl Code {
    pub fn load(&self, recorder: &Recorder, options: &GpuOptions) -> Result<&Loaded> {
        if let Some(loaded) = self.loaded.get() {
            return Ok(loaded);
        }
        let loaded = self.make(recorder, options)?;
        Ok(self.loaded.get_or_init(|| loaded))
    }

    /// If the browser refuses the shader, it is compiled again in the usual way, which tells why.
    #[cfg(target_arch = "wasm32")]
    pub async fn load_in_background(&self, recorder: &Recorder, options: &GpuOptions) -> Result<()> {
        if let Some(pipelines) = options.pipelines.as_ref().filter(|_| self.loaded.get().is_none()) {
            let device = &recorder.device.raw;
            let mut made = None;
            let compiling = pipelines.start(device, || made = Some(self.make(recorder, options)));
            let mut loaded = made.expect("it was just made")?;
            if let Ok(compiled) = compiling.await {
                pipelines.finish(device, &compiled, &mut loaded.pipeline);
                _ = self.loaded.set(loaded);
            }
        }
        self.load(recorder, options).map(drop)
    }

    fn make(&self, recorder: &Recorder, options: &GpuOptions) -> Result<Loaded> {
        let Shader { wgsl, layout, .. } = &self.shader;
        let mut slots = Vec::new();
        let mut tables = Vec::new();
        for binding in &layout.bindings {
            let mut slot = Slot::storage(binding.binding, binding.ty);
            match &binding.content {
                Content::Inputs { size, .. } if *size > MAX_INPUT_BYTES => {
                    fail!(OutOfResources, "the arguments take {size} bytes; the most is {MAX_INPUT_BYTES}")
                }
                Content::Inputs { size, .. } => slot.inputs = Some(size.next_multiple_of(PADDING)),
                Content::Tables { words } => {
                    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
                    let memory =
                        Memory::new(&recorder.device, PADDING.max(bytes.len() as u32), Purpose::Storage)?;
                    recorder.upload(&memory, 0, Data::Bytes(&bytes))?;
                    tables.push(memory);
                }
                _ => {}
            }
            slots.push(slot);
        }
        if let Some(observer) = &options.on_shader {
            observer(&self.shader);
        }
        let has_checks = options.wgpu_checks.unwrap_or(options.safety != Safety::FULL);
        let pipeline = Pipeline::new(&recorder.device, wgsl, &layout.entry_point, slots, has_checks)?;
        Ok(Loaded { pipeline, tables })
    }
}
