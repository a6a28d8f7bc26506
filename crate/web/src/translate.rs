//! Checking and translating programs, with no device.

use crate::program::Files;
use crate::{Result, to_js};
use wasm_bindgen::prelude::*;
use webcl_runtime::{
    self as runtime, BuildFailure, Code, Error, Executable, ImageFormat, Options, Selection,
};

/// A program that has been checked, and what to translate of it.
#[wasm_bindgen]
pub struct Checked {
    built: Result<Executable, BuildFailure>,
    selection: Selection,
}

#[wasm_bindgen]
impl Checked {
    /// Spaces separate the names in `extensions`.
    #[wasm_bindgen(constructor)]
    pub fn new(
        file_name: &str,
        source: &[u8],
        files: &Files,
        build_options: &str,
        strict: bool,
        extensions: &str,
    ) -> Result<Checked> {
        let extensions = extensions.split_terminator(' ').map(String::from).collect();
        let mut options = Options { strict, extensions, ..Options::default() };
        options.parse(build_options).map_err(|message| Error::new(Code::InvalidBuildOptions, message))?;
        let built = Executable::build(file_name, source, &options, &|path| files.read(path));
        Ok(Checked { built, selection: Selection::default() })
    }

    pub fn describe(&self) -> JsValue {
        to_js(&webcl_data::describe::describe(self.built.clone()))
    }

    pub fn set_local_arg(&mut self, name: String, bytes: f64) {
        self.selection.local_args.push((name, bytes as u32));
    }

    pub fn set_image_format(&mut self, name: String, order: f64, channel: f64) -> Result<()> {
        let ImageFormat { order, channel } = ImageFormat::from_numbers(order as u32, channel as u32)?;
        self.selection.image_formats.push((name, (order as u32, channel as u32)));
        Ok(())
    }

    pub fn translate(
        &mut self,
        kernel: Option<String>,
        local_size: Option<Vec<f64>>,
        max_storage_buffers: Option<f64>,
        uneven: bool,
        report: bool,
    ) -> Result<JsValue> {
        let selection = Selection {
            kernel,
            local_size: local_size.map(|sizes| sizes.iter().map(|&size| size as u64).collect()),
            max_storage_buffers: max_storage_buffers.map(|count| count as u32),
            uneven,
            report,
            ..std::mem::take(&mut self.selection)
        };
        let translation = runtime::Translation::of(self.built.clone(), &selection).map_err(Error::from)?;
        Ok(to_js(&translation))
    }
}
