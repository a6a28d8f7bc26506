//! A context.

use crate::Result;
use crate::event::Listener;
use crate::platform::Platform;
use wasm_bindgen::prelude::*;
use webcl_runtime as runtime;

#[wasm_bindgen]
pub struct Context {
    pub(crate) own: runtime::Context,
    pub(crate) platform: Platform,
}

#[wasm_bindgen]
impl Context {
    #[wasm_bindgen(constructor)]
    pub fn new(platform: &Platform, devices: &[u32]) -> Result<Context> {
        Ok(Context { own: runtime::Context::new(&platform.devices(devices))?, platform: platform.clone() })
    }

    pub fn user_event(&self, listener: Listener) -> u32 {
        self.platform.events.add(self.own.create_user_event(), listener)
    }
}
