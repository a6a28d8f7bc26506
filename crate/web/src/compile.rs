//! What needs no device: translating and building.

use crate::device::Device;
use crate::kernel::Kernel;
use crate::{Exception, Result, invalid_value, to_js};
use js_sys::Uint8Array;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use webcl_runtime::{self as runtime, BuildFailure, Code, Error, Options};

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
    extensions: Vec<String>,
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    Ok(serde_wasm_bindgen::from_value(value).map_err(|error| invalid_value(error.to_string()))?)
}

/// The name of the source file, and the options to build it with.
fn read_settings(settings: JsValue) -> Result<(String, Options)> {
    let Settings { file_name, strict, defines, build_options, extensions } = from_js(settings)?;
    let mut options = Options { strict, defines, extensions, ..Options::default() };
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

    #[wasm_bindgen(unchecked_return_type = "unknown[]")]
    pub fn diagnostics(&self) -> JsValue {
        to_js(&self.0.as_ref().map_or_else(|failure| failure.reports.clone(), |built| built.reports()))
    }

    /// Adds what is known of how the program will run on a device.
    pub fn review(&self, device: &Device) {
        self.0.iter().for_each(|program| device.lane.device.review(program));
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Ok(self.program()?.kernel(name)?.into())
    }

    pub fn kernels(&self) -> Result<Vec<Kernel>> {
        Ok(self.program()?.kernels().map(Kernel::from).collect())
    }

    fn program(&self) -> Result<&runtime::Program, Error> {
        let message = "the program's build failed; its log says why";
        self.0.as_ref().map_err(|_| Error::new(Code::InvalidProgramExecutable, message))
    }
}
