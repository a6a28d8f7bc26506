//! What a test file asks for. `www/src/selftest/case.ts` runs these types in JavaScript.

use serde::Serialize;
use webcl_data::number::Element;
use webcl_runtime::{Addressing, Filter, ImageDescriptor};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub path: String,
    /// `source` was read from this file.
    pub source_path: String,
    pub source: String,
    pub build_options: String,
    /// The device must have these, and they are enabled for the build.
    pub extensions: Vec<String>,
    pub expect_build_fail: bool,
    /// This says why the file cannot run here, whatever the device.
    pub skip: Option<String>,
    pub device_regex: Option<String>,
    pub launches: Vec<Launch>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    pub name: String,
    pub kernel: String,
    pub global: Vec<u64>,
    pub local: Option<Vec<u64>>,
    pub offset: Option<Vec<u64>>,
    /// Some output must differ from what is expected.
    pub expect_fail: bool,
    pub args: Vec<Argument>,
}

#[derive(Serialize)]
pub struct Argument {
    pub index: usize,
    #[serde(flatten)]
    pub input: Input,
    pub expected: Option<Expected>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Input {
    Value {
        #[serde(rename = "type")]
        element: Element,
        bytes: Vec<u8>,
    },
    Buffer {
        bytes: Vec<u8>,
    },
    /// The argument is a null pointer, or has `size` bytes if it is a `__local` one.
    Null {
        size: usize,
    },
    Image {
        #[serde(flatten, serialize_with = "image_fields")]
        descriptor: ImageDescriptor,
        bytes: Vec<u8>,
    },
    Sampler {
        normalized: bool,
        #[serde(serialize_with = "addressing_name")]
        addressing: Addressing,
        #[serde(serialize_with = "filter_name")]
        filter: Filter,
    },
}

impl Input {
    /// Gives what a buffer or image starts with.
    pub fn memory(&self) -> Option<&[u8]> {
        match self {
            Input::Buffer { bytes } | Input::Image { bytes, .. } => Some(bytes),
            _ => None,
        }
    }
}

/// What a buffer or image must hold afterwards. The padding of three-component vectors does not count.
#[derive(Serialize)]
pub struct Expected {
    #[serde(rename = "type")]
    pub element: Element,
    pub bytes: Vec<u8>,
    pub tolerance: f64,
    /// The tolerance counts units in the last place of the expected float.
    pub ulp: bool,
}

fn image_fields<S: serde::Serializer>(image: &ImageDescriptor, serializer: S) -> Result<S::Ok, S::Error> {
    let ImageDescriptor { format, width, height, depth, .. } = image;
    let order = format.order.name();
    let channel = format.channel.name();
    serde_json::json!({ "width": width, "height": height, "depth": depth, "channelOrder": order, "channelType": channel })
        .serialize(serializer)
}

fn addressing_name<S: serde::Serializer>(mode: &Addressing, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(mode.name())
}

fn filter_name<S: serde::Serializer>(mode: &Filter, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(mode.name())
}
