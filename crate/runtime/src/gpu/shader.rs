//! A kernel's shader, and the pipeline that the driver makes of it.

use super::Gpu;
use super::batch::MAX_INPUT_BYTES;
use super::memory::{Memory, PADDING, Purpose};
use super::pipeline::{Pipeline, Protection, Slot};
use crate::error::fail;
use crate::{Data, Program, Result, Safety};
use std::cell::OnceCell;
use std::rc::Rc;
use webcl_passes::Passed;
use webcl_wgsl::{Content, Shader};

pub struct Code {
    pub shader: Shader,
    /// How it expects its arguments.
    pub passed: Vec<Passed>,
    /// Made on first use: a launch that waits for its turn may come to need another shader.
    pub loaded: OnceCell<Loaded>,
}

pub struct Loaded {
    pub pipeline: Pipeline,
    /// One for each `Content::Tables`.
    pub tables: Vec<Rc<Memory>>,
}

impl Gpu {
    pub(super) fn loaded<'a>(&self, code: &'a Code, program: &Program) -> Result<&'a Loaded> {
        if let Some(loaded) = code.loaded.get() {
            return Ok(loaded);
        }
        let Shader { wgsl, layout, .. } = &code.shader;
        let (mut slots, mut tables) = (vec![], vec![]);
        for binding in &layout.bindings {
            let mut slot = Slot::storage(binding.binding, binding.ty);
            match &binding.content {
                Content::Inputs { size, .. } if *size > MAX_INPUT_BYTES => {
                    fail!(OutOfResources, "the arguments take {size} bytes; the most is {MAX_INPUT_BYTES}")
                }
                Content::Inputs { size, .. } => slot.inputs = Some(size.next_multiple_of(PADDING)),
                Content::Tables { words } => {
                    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
                    let memory = self.create_memory(PADDING.max(bytes.len() as u32), Purpose::Storage)?;
                    self.upload(&memory, 0, Data::Bytes(&bytes))?;
                    tables.push(memory);
                }
                _ => {}
            }
            slots.push(slot);
        }
        if let Some(observer) = self.options.on_shader.as_ref().filter(|_| !program.is_internal()) {
            observer(&code.shader);
        }
        let checks = self.options.wgpu_checks.unwrap_or(self.options.safety != Safety::FULL);
        let protection = Protection { bounds_and_zeroing: checks, loop_bounding: false };
        let pipeline = self.create_pipeline(wgsl, &layout.entry_point, slots, protection)?;
        Ok(code.loaded.get_or_init(|| Loaded { pipeline, tables }))
    }
}
