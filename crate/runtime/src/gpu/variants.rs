//! The shaders compiled so far, of which the most recently used are kept.

use super::Gpu;
use super::batch::MAX_INPUT_BYTES;
use super::memory::{Memory, PADDING, Purpose};
use super::pipeline::{Pipeline, Protection, Slot};
use crate::error::fail;
use crate::{Code, Error, Kernel, Result, Safety};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::rc::Rc;
use webcl_passes::Variant;
use webcl_wgsl::{BindingType, Content, Shader};

const MAX_VARIANTS: usize = 256;

/// By program, kernel and variant, each with the time of its last use.
pub type Cache = FxHashMap<(u64, usize, Variant), (Rc<Compiled>, u64)>;

pub struct Compiled {
    pub shader: Shader,
    /// Made on first use: a shader with too many bindings only shows which buffers to pack.
    loaded: OnceCell<Loaded>,
}

pub struct Loaded {
    pub pipeline: Pipeline,
    /// One for each `Content::Tables`.
    pub tables: Vec<Rc<Memory>>,
}

impl Compiled {
    pub fn storage_bindings(&self) -> u32 {
        let bindings = self.shader.layout.bindings.iter();
        bindings.filter(|binding| binding.ty != BindingType::Uniform).count() as u32
    }
}

impl Gpu {
    pub(super) fn compiled(&self, kernel: &Kernel, variant: Variant) -> Result<Rc<Compiled>> {
        let (key, now) = ((kernel.program().id(), kernel.index, variant), self.new_id());
        let mut cache = self.variants.borrow_mut();
        if let Some((compiled, used)) = cache.get_mut(&key) {
            *used = now;
            return Ok(compiled.clone());
        }
        let shader = kernel
            .program()
            .generate(kernel.signature(), &key.2, &self.target.get(), self.options.safety)
            .map_err(|report| Error::new(Code::InvalidProgramExecutable, report.rendered.trim_end()))?;
        if cache.len() >= MAX_VARIANTS {
            let oldest = cache.values().map(|&(_, used)| used).min();
            cache.retain(|_, &mut (_, used)| Some(used) != oldest);
        }
        let compiled = Rc::new(Compiled { shader, loaded: OnceCell::new() });
        cache.insert(key, (compiled.clone(), now));
        Ok(compiled)
    }

    pub(super) fn load<'a>(&self, compiled: &'a Compiled) -> Result<&'a Loaded> {
        if let Some(loaded) = compiled.loaded.get() {
            return Ok(loaded);
        }
        let Shader { wgsl, layout, loops_end, .. } = &compiled.shader;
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
                    self.upload(&memory, 0, &bytes)?;
                    tables.push(memory);
                }
                Content::Buffer { .. } | Content::Printf => {}
            }
            slots.push(slot);
        }
        if let Some(observer) = &self.options.on_shader {
            observer(&compiled.shader);
        }
        let checks = self.options.wgpu_checks.unwrap_or(self.options.safety != Safety::FULL);
        let protection = Protection { bounds_and_zeroing: checks, loop_bounding: !loops_end };
        let pipeline = self.create_pipeline(wgsl, &layout.entry_point, slots, protection)?;
        Ok(compiled.loaded.get_or_init(|| Loaded { pipeline, tables }))
    }
}
