//! A kernel and its arguments.

use crate::memory::{Memory, Sampler};
use crate::platform::Platform;
use crate::{Result, answer, to_js};
use wasm_bindgen::prelude::*;
use webcl_runtime::{self as runtime, Arg};

#[wasm_bindgen]
pub struct Kernel {
    pub(crate) own: runtime::Kernel,
}

#[wasm_bindgen]
impl Kernel {
    pub fn args(&self) -> JsValue {
        to_js(&self.own.arg_info())
    }

    pub fn query(&self, name: f64) -> Result<JsValue> {
        answer(self.own.query(name as u32))
    }

    pub fn query_work_group(&self, platform: &Platform, device: Option<u32>, name: f64) -> Result<JsValue> {
        answer(self.own.query_work_group(device.map(|id| platform.device(id)).as_ref(), name as u32))
    }

    pub fn set_value(&mut self, index: usize, bytes: &[u8]) -> Result<()> {
        Ok(self.own.set_arg(index, Arg::Value(bytes))?)
    }

    pub fn set_word(&mut self, index: usize, word: u32) -> Result<()> {
        self.set_value(index, &word.to_le_bytes())
    }

    pub fn set_memory(&mut self, index: usize, memory: &Memory) -> Result<()> {
        Ok(self.own.set_arg(index, memory.image.as_ref().map_or(Arg::Buffer(&memory.buffer), Arg::Image))?)
    }

    pub fn set_null(&mut self, index: usize) -> Result<()> {
        Ok(self.own.set_arg(index, Arg::Null)?)
    }

    pub fn unset(&mut self, index: usize) {
        self.own.unset_arg(index);
    }

    pub fn set_sampler(&mut self, index: usize, sampler: &Sampler) -> Result<()> {
        Ok(self.own.set_arg(index, Arg::Sampler(sampler.0))?)
    }

    pub fn set_local(&mut self, index: usize, bytes: f64) -> Result<()> {
        Ok(self.own.set_arg(index, Arg::Local(bytes as u64))?)
    }
}
