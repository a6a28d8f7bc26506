//! A JavaScript array as the host's side of a transfer.

use js_sys::{Function, Uint8Array, Uint32Array};
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use webcl_runtime::{Data, HostMemory, Result};

#[wasm_bindgen]
extern "C" {
    /// Arrays of one `ArrayBuffer` have the same `space`. `onFilled` must not call back into the module.
    #[wasm_bindgen(
        typescript_type = "{ bytes: Uint8Array; space: number; onFilled?(runs: Uint32Array): void }"
    )]
    pub type LentArray;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &LentArray) -> Uint8Array;
    #[wasm_bindgen(method, getter)]
    fn space(this: &LentArray) -> u32;
    #[wasm_bindgen(method, getter, js_name = onFilled)]
    fn on_filled(this: &LentArray) -> Option<Function>;
}

struct HostArray {
    bytes: Uint8Array,
    space: u32,
    on_filled: Option<Function>,
    /// If there is an `on_filled`, this has the start and the end of each run of bytes that was stored.
    runs: RefCell<Vec<u32>>,
}

impl LentArray {
    pub fn to_host(&self) -> Rc<dyn HostMemory> {
        Rc::new(HostArray {
            bytes: self.bytes(),
            space: self.space(),
            on_filled: self.on_filled(),
            runs: RefCell::default(),
        })
    }
}

impl HostMemory for HostArray {
    fn size(&self) -> u64 {
        self.bytes.length().into()
    }

    fn address(&self) -> (u32, u64) {
        (self.space, self.bytes.byte_offset().into())
    }

    fn view(&self, range: Range<u64>, look: &mut dyn FnMut(Data) -> Result<()>) -> Result<()> {
        look(Data::Array(self.bytes.subarray(range.start as u32, range.end as u32)))
    }

    fn snapshot(&self, range: Range<u64>) -> Result<Rc<dyn HostMemory>> {
        let bytes = self.bytes.slice(range.start as u32, range.end as u32);
        Ok(Rc::new(HostArray { bytes, space: 0, on_filled: None, runs: RefCell::default() }))
    }

    fn store(&self, offset: u64, data: Data) -> Result<()> {
        data.copy_to_array(&self.bytes, offset as u32);
        if self.on_filled.is_some() {
            self.runs.borrow_mut().extend([offset as u32, (offset + data.size()) as u32]);
        }
        Ok(())
    }

    fn commit(&self) -> Result<()> {
        let Some(on_filled) = &self.on_filled else { return Ok(()) };
        let runs = Uint32Array::from(&self.runs.take()[..]);
        on_filled
            .call1(&JsValue::NULL, &runs)
            .map(drop)
            .map_err(|thrown| crate::caught("deliver the data", thrown))
    }
}
