//! Gives the playground the `webcl` command's readers and writers. `www/src/files/files.worker.ts` has the
//! types of these values, and `www/src/selftest/case.ts` those of a case.

#![cfg(target_arch = "wasm32")]

use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use webcl_data::array::{Array, Memory};
use webcl_data::buffer::{self, Elements};
use webcl_data::describe::{self, IMAGE_TYPES};
use webcl_data::file::{self, Files, Format, PictureHints};
use webcl_data::image::{self, ImageHints};
use webcl_data::layout::{Field, Layout};
use webcl_data::number::Element;
use webcl_data::usage::PixelType;

#[derive(Deserialize)]
struct Member {
    name: String,
    offset: usize,
    scalar: String,
    count: usize,
}

#[derive(Deserialize)]
struct ElementType {
    name: String,
    size: usize,
    members: Vec<Member>,
}

impl ElementType {
    fn layout(self) -> Layout {
        let fields = self.members.into_iter().filter_map(|Member { name, offset, scalar, count }| {
            Some(Field { name, offset, scalar: Element::from_name(&scalar)?, count })
        });
        Layout { size: self.size, fields: fields.collect() }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wanted {
    name: String,
    element: ElementType,
    is_opaque: bool,
    image_type: Option<String>,
    pixel_type: Option<PixelType>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Saved {
    element: ElementType,
    shape: Vec<u64>,
    is_normalised: bool,
    is_deep: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Facts {
    members: Vec<describe::Member>,
    shape: Vec<u64>,
    is_deep: bool,
    notes: Vec<String>,
}

#[wasm_bindgen]
pub struct Converted {
    bytes: Vec<u8>,
    facts: Facts,
}

#[wasm_bindgen]
impl Converted {
    pub fn facts(&self) -> Result<JsValue, JsError> {
        Ok(serde_wasm_bindgen::to_value(&self.facts)?)
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

/// There is one file, and reading it takes its bytes.
#[derive(Default)]
struct OneFile {
    name: String,
    bytes: RefCell<Vec<u8>>,
    notes: RefCell<Vec<String>>,
}

impl Files for OneFile {
    fn exists(&self, path: &str) -> bool {
        path == self.name
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        let bytes = self.exists(path).then(|| self.bytes.take());
        bytes.ok_or_else(|| format!("the file is called {}, not {path}", self.name))
    }

    fn note(&self, text: String) {
        self.notes.borrow_mut().push(text);
    }
}

/// `text` is the argument as `webcl run` takes it, such as `grey:photo.png`.
#[wasm_bindgen]
pub fn read(wanted: JsValue, text: &str, name: String, bytes: Vec<u8>) -> Result<Converted, JsError> {
    let wanted: Wanted = serde_wasm_bindgen::from_value(wanted)?;
    let file = OneFile { name, bytes: bytes.into(), ..OneFile::default() };
    let memory = match IMAGE_TYPES.iter().find(|(name, _)| wanted.image_type.as_deref() == Some(name)) {
        Some(&(_, kind)) => {
            let hints = ImageHints { pixel_type: wanted.pixel_type, default_channel: Element::UCHAR };
            image::read(&wanted.name, kind, text, &hints, &file)
        }
        None => {
            let elements = Elements {
                declared: Element::from_name(&wanted.element.name),
                size: wanted.element.size,
                members: (!wanted.is_opaque).then(|| wanted.element.layout()),
            };
            buffer::read(&wanted.name, elements, text, &file)
        }
    };
    let memory = memory.map_err(|cause| JsError::new(&cause))?;
    let facts = Facts {
        members: describe::members(&memory.array.layout),
        shape: memory.array.shape,
        is_deep: memory.is_deep_picture,
        notes: file.notes.take(),
    };
    Ok(Converted { bytes: memory.array.bytes, facts })
}

/// The file's `name` decides its format.
#[wasm_bindgen]
pub fn write(saved: JsValue, name: &str, bytes: Vec<u8>) -> Result<Converted, JsError> {
    let Saved { element, shape, is_normalised, is_deep } = serde_wasm_bindgen::from_value(saved)?;
    let layout = element.layout();
    let array = Array { shape: layout.shape_of(shape), layout, bytes };
    let memory = Memory { array, image: None, is_normalised, is_deep_picture: false };
    let file = OneFile::default();
    let hints = PictureHints { global: &[], is_deep };
    let encoded =
        Format::of_output(name).and_then(|(format, _)| file::encode(format, name, &memory, &hints, &file));
    let bytes = encoded.map_err(|cause| JsError::new(&cause))?.into_owned();
    Ok(Converted { bytes, facts: Facts { notes: file.notes.take(), ..Facts::default() } })
}

/// Reads a self-checking kernel that needs no other file.
#[wasm_bindgen]
pub fn read_case(name: &str, text: &str) -> Result<JsValue, JsError> {
    let plan =
        webcl_cases::read(name.as_ref(), &|_| Ok(text.into())).map_err(|cause| JsError::new(&cause))?;
    Ok(plan.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}
