//! Building programs.

use crate::context::Context;
use crate::kernel::Kernel;
use crate::platform::Platform;
use crate::{Result, answer, to_js};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use webcl_runtime::{self as runtime, Build, Code, Device, Selection};

#[wasm_bindgen]
extern "C" {
    /// The files that `#include` can name.
    #[wasm_bindgen(typescript_type = "{ get(path: string): Uint8Array | undefined }")]
    pub type Files;

    #[wasm_bindgen(method)]
    fn get(this: &Files, path: &str) -> Option<Uint8Array>;
}

impl Files {
    pub(crate) fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.get(path).map(|bytes| bytes.to_vec())
    }
}

#[wasm_bindgen]
pub struct Program {
    own: runtime::Program,
    platform: Platform,
    /// The last build was for these devices.
    last_devices: Vec<Device>,
}

impl Program {
    /// Gives the last build, for a device on which it failed if there is one.
    fn last_build(&self) -> Option<&Build> {
        let builds = self.last_devices.iter().filter_map(|device| self.own.last_build(device).ok()?);
        builds.min_by_key(|build| build.outcome.is_ok())
    }
}

#[wasm_bindgen]
impl Program {
    #[wasm_bindgen(constructor)]
    pub fn new(context: &Context, file_name: String, source: Vec<u8>) -> Result<Program> {
        let own = runtime::Program::new(&context.own, file_name, source)?;
        Ok(Program { own, platform: context.platform.clone(), last_devices: Vec::new() })
    }

    pub fn check_has_no_kernels(&self) -> Result<()> {
        Ok(self.own.check_has_no_kernels()?)
    }

    /// Does the work of the next `build` on the compiler's thread. `paths` has the files' paths, between zeros.
    #[wasm_bindgen(unchecked_return_type = "Promise<void>")]
    pub fn prepare_build(
        &self,
        devices: &[u32],
        options: &str,
        strict: bool,
        files: &Files,
        paths: &str,
    ) -> Result<js_sys::Promise> {
        let files = paths.split('\0').filter_map(|path| Some((path.into(), files.read(path)?))).collect();
        let building = self.own.prepare_build(&self.platform.devices(devices), options, strict, files)?;
        Ok(crate::promise(Box::pin(async move {
            building.await;
            Ok(JsValue::UNDEFINED)
        })))
    }

    /// Gives the log if the program is invalid, and throws if the call is.
    pub fn build(
        &mut self,
        devices: &[u32],
        options: &str,
        strict: bool,
        files: &Files,
    ) -> Result<Option<String>> {
        let devices = self.platform.devices(devices);
        let log = match self.own.build(&devices, options, strict, &|path| files.read(path)) {
            Err(error) if error.code != Code::BuildProgramFailure => return Err(error.into()),
            built => built.err().map(|error| error.message),
        };
        self.last_devices = devices;
        Ok(log)
    }

    pub fn query(&self, name: f64) -> Result<JsValue> {
        answer(self.own.query(name as u32))
    }

    pub fn query_build(&self, device: u32, name: f64) -> Result<JsValue> {
        answer(self.own.query_build(&self.platform.device(device), name as u32))
    }

    /// Tells whether the last build succeeded, if there has been one.
    pub fn succeeded(&self) -> Option<bool> {
        self.last_build().map(|build| build.outcome.is_ok())
    }

    pub fn diagnostics(&self) -> JsValue {
        to_js(&self.last_build().map(Build::reports).unwrap_or_default())
    }

    /// Gives the WGSL of all the kernels of the last build, if that succeeded.
    pub fn wgsl(&self) -> Option<String> {
        let translation = self.last_build()?.outcome.as_ref().ok()?.translate(&Selection::default()).ok()?;
        Some(translation.kernels.iter().map(|kernel| &*kernel.wgsl).collect::<Vec<_>>().join("\n"))
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Ok(Kernel { own: self.own.kernel(name)? })
    }

    pub fn kernels(&self) -> Result<Vec<Kernel>> {
        Ok(self.own.kernels()?.into_iter().map(|own| Kernel { own }).collect())
    }
}
