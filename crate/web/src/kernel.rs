//! A kernel and its arguments, which may be launched on any device of its context.

use crate::lane::Lane;
use crate::memory::{Memory, Sampler};
use crate::{Result, to_js};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use webcl_runtime::{self as runtime, Arg};

#[wasm_bindgen]
#[derive(Clone)]
pub struct Kernel {
    /// Has the copies of its memory that are on the context's first device.
    pub(crate) own: runtime::Kernel,
    pub(crate) memories: Vec<Option<Memory>>,
}

impl From<runtime::Kernel> for Kernel {
    fn from(own: runtime::Kernel) -> Kernel {
        Kernel { memories: vec![None; own.signature().args.len()], own }
    }
}

#[wasm_bindgen]
impl Kernel {
    pub fn name(&self) -> String {
        self.own.name().into()
    }

    pub fn args(&self) -> JsValue {
        to_js(&self.own.arg_info())
    }

    /// Zeros if the kernel requires none.
    #[wasm_bindgen(js_name = requiredLocalSize)]
    pub fn required_local_size(&self) -> Vec<u32> {
        self.own.signature().required_local_size.unwrap_or_default().into()
    }

    /// Bytes of local memory, and of private memory.
    #[wasm_bindgen(js_name = memoryUse)]
    pub fn memory_use(&self) -> Vec<f64> {
        self.own.memory_use().map(|bytes| bytes as f64).into()
    }

    #[wasm_bindgen(js_name = setValue)]
    pub fn set_value(&mut self, index: usize, bytes: &[u8]) -> Result<()> {
        Ok(self.own.set_arg(index, Arg::Value(bytes))?)
    }

    #[wasm_bindgen(js_name = setWord)]
    pub fn set_word(&mut self, index: usize, word: u32) -> Result<()> {
        self.set_value(index, &word.to_le_bytes())
    }

    #[wasm_bindgen(js_name = setMemory)]
    pub fn set_memory(&mut self, index: usize, memory: &Memory) -> Result<()> {
        memory.bind(&mut self.own, index, memory.store.home())?;
        self.memories[index] = Some(memory.clone());
        Ok(())
    }

    #[wasm_bindgen(js_name = setNull)]
    pub fn set_null(&mut self, index: usize) -> Result<()> {
        self.own.set_arg(index, Arg::Null)?;
        self.memories[index] = None;
        Ok(())
    }

    #[wasm_bindgen(js_name = setSampler)]
    pub fn set_sampler(&mut self, index: usize, sampler: &Sampler) -> Result<()> {
        Ok(self.own.set_arg(index, Arg::Sampler(sampler.0))?)
    }

    #[wasm_bindgen(js_name = setLocal)]
    pub fn set_local(&mut self, index: usize, bytes: f64) -> Result<()> {
        Ok(self.own.set_arg(index, Arg::Local(bytes as u64))?)
    }
}

impl Kernel {
    /// The lane that `own` suits, if that matters.
    pub fn home(&self) -> Option<&Rc<Lane>> {
        self.memories.iter().flatten().next().map(|memory| memory.store.home())
    }

    /// Lends the kernel, with the memory that a lane has.
    pub fn on<T>(
        &self,
        lane: &Rc<Lane>,
        then: impl FnOnce(&runtime::Kernel) -> runtime::Result<T>,
    ) -> runtime::Result<T> {
        if self.home().is_none_or(|home| Rc::ptr_eq(home, lane)) {
            return then(&self.own);
        }
        let mut moved = self.own.clone();
        for (index, memory) in self.memories.iter().enumerate() {
            memory.iter().try_for_each(|memory| memory.bind(&mut moved, index, lane))?;
        }
        then(&moved)
    }
}

/// Of the nearest `half`.
#[wasm_bindgen(js_name = halfBits)]
pub fn half_bits(value: f64) -> u16 {
    webcl_ir::Value::float(webcl_ir::Type::F16, value).bits().unwrap_or(0) as u16
}
