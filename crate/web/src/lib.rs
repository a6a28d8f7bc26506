//! The wasm module under the npm package, which converts between JavaScript and the runtime. Nothing here is public API: `pkg/src` is.
//!
//! Each function has the same name on both sides. Sizes arrive as `f64`, already checked to be whole and not negative.

#![cfg(target_arch = "wasm32")]

mod array;
mod context;
mod event;
mod kernel;
mod memory;
mod platform;
mod program;
mod queue;
mod thread;
mod translate;

use js_sys::Function;
use serde::Serialize;
use std::cell::OnceCell;
use wasm_bindgen::prelude::*;
use webcl_runtime::{Answer, Code, Error};

thread_local! {
    /// These are the functions that `set_up` was given.
    static HOOKS: OnceCell<[Function; 2]> = const { OnceCell::new() };
}

/// Failures, and panics too, are thrown as `make_exception(name, message)`. `wake()` asks for a poll of each
/// platform that is waiting for a device.
#[wasm_bindgen]
pub fn set_up(make_exception: Function, wake: Function) {
    HOOKS.with(|cell| _ = cell.set([make_exception, wake]));
    std::panic::set_hook(Box::new(|panic| {
        let error = Error::new(Code::ImplementationFailure, format!("webcl-wgpu has a fault: it {panic}"));
        wasm_bindgen::throw_val(Exception::from(error).into());
    }));
}

fn hooks() -> [Function; 2] {
    HOOKS.with(|cell| cell.get().cloned()).expect_throw("set_up was not called")
}

type Result<T, E = Exception> = std::result::Result<T, E>;

pub struct Exception(JsValue);

impl From<Error> for Exception {
    fn from(error: Error) -> Exception {
        let [make, _] = hooks();
        let made = make.call2(&JsValue::NULL, &error.code.name().into(), &error.message.into());
        Exception(made.unwrap_or_else(|thrown| thrown))
    }
}

impl From<Exception> for JsValue {
    fn from(exception: Exception) -> JsValue {
        exception.0
    }
}

/// Gives the error for what a JavaScript function threw. `action` completes "could not ...".
fn caught(action: &str, thrown: JsValue) -> Error {
    let cause = String::from(thrown.unchecked_into::<js_sys::Object>().to_string());
    Error::new(Code::OutOfResources, format!("could not {action}: {cause}"))
}

type Promised = std::pin::Pin<Box<dyn Future<Output = Result<JsValue, JsValue>>>>;

/// With a boxed future, the module needs only one copy of the code for promises.
fn promise(future: Promised) -> js_sys::Promise {
    wasm_bindgen_futures::future_to_promise(future)
}

fn answer(answer: Result<Answer, Error>) -> Result<JsValue> {
    Ok(match answer? {
        Answer::Bool(value) => value.into(),
        Answer::Int(value) => value.into(),
        Answer::Uint(value) => value.into(),
        Answer::Ulong(value) | Answer::Bytes(value) | Answer::Size(value) => (value as f64).into(),
        Answer::Sizes(values) => to_js(&values),
        Answer::Text(text) => text.into(),
    })
}

/// Gives what `JSON.parse` would give for the value's JSON.
fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_throw()
}
