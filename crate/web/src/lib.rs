//! The wasm module under the npm package. Nothing here is public API: `pkg/src` is.
//!
//! Sizes arrive as `f64`, already checked to be whole and not negative.

#![cfg(target_arch = "wasm32")]

mod command;
mod compile;
mod device;
mod kernel;
mod lane;
mod memory;
mod queue;
mod rect;
mod schedule;

use js_sys::Function;
use serde::Serialize;
use std::cell::OnceCell;
use wasm_bindgen::prelude::*;
use webcl_runtime::{Code, Error};

thread_local! {
    /// What `set_up` was given.
    static HOOKS: OnceCell<[Function; 2]> = const { OnceCell::new() };
}

/// Failures, and panics too, are thrown as `make_exception(name, message)`. `wake()` asks for a turn of each
/// schedule that is waiting for a device.
#[wasm_bindgen(js_name = setUp)]
pub fn set_up(make_exception: Function, wake: Function) {
    HOOKS.with(|cell| _ = cell.set([make_exception, wake]));
    std::panic::set_hook(Box::new(|panic| {
        let error = Error::new(Code::ImplementationFailure, format!("webcl-wgpu has a fault: it {panic}"));
        wasm_bindgen::throw_val(Exception::from(error).into());
    }));
}

fn hooks() -> [Function; 2] {
    HOOKS.with(|cell| cell.get().cloned()).expect_throw("setUp was not called")
}

type Result<T, E = Exception> = std::result::Result<T, E>;

pub struct Exception(JsValue);

impl Exception {
    /// `name` is that of one of WebCL's errors.
    fn new(name: &str, message: &str) -> Exception {
        let [make, _] = hooks();
        Exception(make.call2(&JsValue::NULL, &name.into(), &message.into()).unwrap_or_else(|thrown| thrown))
    }
}

impl From<Error> for Exception {
    fn from(error: Error) -> Exception {
        Exception::new(error.code.name(), &error.message)
    }
}

impl From<Exception> for JsValue {
    fn from(exception: Exception) -> JsValue {
        exception.0
    }
}

fn invalid_value(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidValue, message)
}

/// What `JSON.parse` would give for the value's JSON.
fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_throw()
}
