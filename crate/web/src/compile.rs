//! What needs no device: translating, building, and a kernel's arguments.

use crate::memory::{Memory, Sampler};
use crate::{Exception, Result, invalid_value, to_js};
use js_sys::Uint8Array;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use webcl_runtime::{self as runtime, Arg, BuildFailure, Code, Error, Options};

#[wasm_bindgen]
extern "C" {
    /// The files that `#include` can name.
    #[wasm_bindgen(typescript_type = "Map<string, Uint8Array>")]
    pub type Files;

    #[wasm_bindgen(method)]
    fn get(this: &Files, path: &str) -> Option<Uint8Array>;
}

impl Files {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.get(path).map(|bytes| bytes.to_vec())
    }
}

/// `Settings` in `pkg/src/source.ts`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    file_name: String,
    strict: bool,
    defines: Vec<(String, String)>,
    build_options: String,
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    Ok(serde_wasm_bindgen::from_value(value).map_err(|error| invalid_value(error.to_string()))?)
}

/// The name of the source file, and the options to build it with.
fn read_settings(settings: JsValue) -> Result<(String, Options)> {
    let Settings { file_name, strict, defines, build_options } = from_js(settings)?;
    let mut options = Options { strict, defines, ..Options::default() };
    options.parse(&build_options).map_err(|message| Exception::new("INVALID_BUILD_OPTIONS", &message))?;
    Ok((file_name, options))
}

#[wasm_bindgen]
pub fn translate(source: &[u8], files: &Files, settings: JsValue, selection: JsValue) -> Result<JsValue> {
    let (name, options) = read_settings(settings)?;
    Ok(to_js(&runtime::translate(&name, source, &options, &|path| files.read(path), &from_js(selection)?)?))
}

/// The outcome of building a program.
#[wasm_bindgen]
pub struct Build(Result<runtime::Program, BuildFailure>);

#[wasm_bindgen]
impl Build {
    #[wasm_bindgen(constructor)]
    pub fn new(source: &[u8], files: &Files, settings: JsValue) -> Result<Build> {
        let (name, options) = read_settings(settings)?;
        Ok(Build(runtime::Program::build(&name, source, &options, &|path| files.read(path))))
    }

    pub fn succeeded(&self) -> bool {
        self.0.is_ok()
    }

    pub fn log(&self) -> String {
        let reports = self.0.as_ref().map_or_else(|failure| failure.reports.clone(), |built| built.reports());
        reports.into_iter().map(|report| report.rendered).collect()
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Ok(Kernel(self.program()?.kernel(name)?))
    }

    pub fn kernels(&self) -> Result<Vec<Kernel>> {
        Ok(self.program()?.kernels().map(Kernel).collect())
    }

    fn program(&self) -> Result<&runtime::Program, Error> {
        let message = "the program's build failed; its log says why";
        self.0.as_ref().map_err(|_| Error::new(Code::InvalidProgramExecutable, message))
    }
}

#[wasm_bindgen]
pub struct Kernel(pub(crate) runtime::Kernel);

#[wasm_bindgen]
impl Kernel {
    pub fn name(&self) -> String {
        self.0.name().into()
    }

    pub fn args(&self) -> JsValue {
        to_js(&self.0.arg_info())
    }

    /// Zeros if the kernel requires none.
    #[wasm_bindgen(js_name = requiredLocalSize)]
    pub fn required_local_size(&self) -> Vec<u32> {
        self.0.signature().required_local_size.unwrap_or_default().into()
    }

    #[wasm_bindgen(js_name = setValue)]
    pub fn set_value(&mut self, index: usize, bytes: &[u8]) -> Result<()> {
        Ok(self.0.set_arg(index, Arg::Value(bytes))?)
    }

    #[wasm_bindgen(js_name = setMemory)]
    pub fn set_memory(&mut self, index: usize, memory: &Memory) -> Result<()> {
        Ok(self.0.set_arg(index, memory.as_arg())?)
    }

    #[wasm_bindgen(js_name = setNull)]
    pub fn set_null(&mut self, index: usize) -> Result<()> {
        Ok(self.0.set_arg(index, Arg::Null)?)
    }

    #[wasm_bindgen(js_name = setSampler)]
    pub fn set_sampler(&mut self, index: usize, sampler: &Sampler) -> Result<()> {
        Ok(self.0.set_arg(index, Arg::Sampler(sampler.0))?)
    }

    #[wasm_bindgen(js_name = setLocal)]
    pub fn set_local(&mut self, index: usize, bytes: f64) -> Result<()> {
        Ok(self.0.set_arg(index, Arg::Local(bytes as u64))?)
    }
}
