//! What `pkg/emscripten` sees of the wasm module.

use crate::boundary::handle::Handle;
use crate::boundary::pointer::In;
use crate::boundary::program::{self, Program};
use crate::calls::memory::Memory;
use crate::driver::call::Call;
use crate::driver::{console, system};
use js_sys::{Function, Map, Promise, WebAssembly};
use std::ffi::c_char;
use std::task::{Context, Waker};
use wasm_bindgen::prelude::*;
use webcl_runtime::{Device, blocking_reader};

/// A pointer to a function is its index in the module's table.
macro_rules! table {
    ($($entry:ident: $function:expr,)*) => {
        pub fn table() -> Vec<(&'static str, *const ())> {
            vec![$((stringify!($entry), $function as *const ())),*]
        }
    };
}
pub(super) use table;

/// A function's address is an index into the program's table, so the library looks names up itself.
pub extern "system" fn function_address(_name: In<c_char>) -> *const () {
    std::ptr::null()
}

/// Gives the entry points by name. They take and return what the C functions do, so no conversion lies between.
#[wasm_bindgen(unchecked_return_type = "Map<string, (...words: (number | bigint)[]) => number>")]
pub fn entry_points() -> Result<Map, JsValue> {
    let functions: WebAssembly::Table = wasm_bindgen::function_table().unchecked_into();
    let entries = Map::new();
    for (name, function) in super::table::table() {
        entries.set(&name.into(), &functions.get(function.addr() as u32)?.into());
    }
    Ok(entries)
}

/// Opens the devices. It looks at `navigator.gpu` before it returns, so the caller may put its own there for this call.
#[wasm_bindgen]
pub fn open(program: Program, read: Option<Function>, gpu_absence: Option<String>) -> Promise {
    program::connect(program);
    std::panic::set_hook(Box::new(|panic| console::note(&format!("the driver {panic}"))));
    let mut opening = Box::pin(system::open(read.map(blocking_reader), gpu_absence));
    if opening.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready() {
        return Promise::resolve(&JsValue::UNDEFINED);
    }
    wasm_bindgen_futures::future_to_promise(async {
        opening.await;
        Ok(JsValue::UNDEFINED)
    })
}

#[wasm_bindgen]
pub fn take_turn() {
    system::take_turn();
}

#[wasm_bindgen]
pub fn block_for_suspended() {
    system::block_for_suspended();
}

fn find_gpu(call: &Call) -> Option<&Device> {
    call.devices().iter().map(|device| &***device).find(|device| device.wgpu().is_some())
}

#[wasm_bindgen(unchecked_return_type = "GPUDevice | undefined")]
pub fn gpu_device() -> JsValue {
    let call = Call::begin();
    find_gpu(&call).and_then(|gpu| gpu.wgpu()?.0.as_webgpu()).map_or(JsValue::UNDEFINED, Into::into)
}

/// Gives the `GPUBuffer` of a `cl_mem`, and the offset and size of its bytes there.
#[wasm_bindgen(unchecked_return_type = "[GPUBuffer, number, number]")]
pub fn gpu_buffer(memory: usize) -> Result<Vec<JsValue>, JsError> {
    let call = Call::begin();
    let memory =
        call.get(Handle::<Memory>::from_address(memory)).map_err(|error| JsError::new(&error.message))?;
    let gpu = find_gpu(&call).filter(|gpu| memory.context.own.position(gpu).is_ok());
    let gpu = gpu.ok_or_else(|| JsError::new("the memory object's context has no GPU device"))?;
    let bytes = memory.content.bytes();
    let buffer = bytes.wgpu_buffer(gpu).map_err(|error| JsError::new(&error.message))?;
    let buffer = buffer.as_webgpu().map_or(JsValue::UNDEFINED, Into::into);
    Ok(vec![buffer, (bytes.origin() as f64).into(), (bytes.size() as f64).into()])
}
