//! Runs modules in the engine of the browser or of Node, on the calling thread and on any workers.

use super::options::CpuOptions;
use crate::backend::host::Data;
use crate::report::error::{Code, Error, Result};
use js_sys::{Function, Object, Reflect, Uint8Array, WebAssembly};
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use webcl_cpu::MAX_PAGES;
use webcl_cpu::races::Detector;

#[wasm_bindgen]
extern "C" {
    /// js-sys's own lets a failure to grow escape as an exception.
    #[wasm_bindgen(js_namespace = WebAssembly, js_name = Memory)]
    type Growable;
    #[wasm_bindgen(method, catch)]
    fn grow(this: &Growable, pages: u32) -> Result<u32, JsValue>;

    #[derive(Clone)]
    type Workers;
    #[wasm_bindgen(method, getter)]
    fn count(this: &Workers) -> usize;
    #[wasm_bindgen(method, catch)]
    fn run(
        this: &Workers,
        module: &WebAssembly::Module,
        memory: &WebAssembly::Memory,
        own: &Function,
        scratches: &[u32],
        groups: u32,
        claim: u32,
    ) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    fn forget(this: &Workers, module: &WebAssembly::Module);
    #[wasm_bindgen(method)]
    fn terminate(this: &Workers);
}

fn failure(code: Code) -> impl Fn(JsValue) -> Error {
    move |thrown| {
        let message = String::from(thrown.unchecked_into::<Object>().to_string());
        Error::new(code, format!("the WebAssembly engine failed: {message}"))
    }
}

fn object(fields: &[(&str, &JsValue)]) -> Object {
    let object = Object::new();
    fields.iter().for_each(|&(name, value)| _ = Reflect::set(&object, &name.into(), value));
    object
}

pub struct Memory {
    memory: WebAssembly::Memory,
    /// This view is replaced whenever the memory grows.
    bytes: RefCell<Uint8Array>,
    /// The memory is shared if there are any.
    workers: Option<Workers>,
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.workers.iter().for_each(Workers::terminate);
    }
}

impl Memory {
    /// Whether compiled code is cached is up to the JavaScript engine.
    pub fn new(options: &CpuOptions) -> Result<Memory> {
        let create = |workers: Option<Workers>| {
            let shared = workers.is_some().into();
            let limits =
                object(&[("initial", &1.into()), ("maximum", &MAX_PAGES.into()), ("shared", &shared)]);
            let memory = WebAssembly::Memory::new(&limits).map_err(failure(Code::DeviceNotAvailable))?;
            Ok(Memory { bytes: Uint8Array::new(&memory.buffer()).into(), memory, workers })
        };
        // A shared memory takes all its addresses at once, for which a small device has no room.
        create(options.workers.clone().map(JsCast::unchecked_into)).or_else(|_: Error| create(None))
    }

    pub fn is_shared(&self) -> bool {
        self.workers.is_some()
    }

    /// So many threads can use the memory at once.
    pub fn cores(&self) -> usize {
        self.workers.as_ref().map_or(1, Workers::count)
    }

    /// Tells whether it now has at least so many pages.
    pub fn grow_to(&self, pages: u64) -> bool {
        let present = u64::from(self.bytes.borrow().length()) >> 16;
        if pages <= present {
            return true;
        }
        let grew = self.memory.unchecked_ref::<Growable>().grow((pages - present) as u32).is_ok();
        self.bytes.replace(Uint8Array::new(&self.memory.buffer()));
        grew
    }

    fn part(&self, address: u32, size: usize) -> Uint8Array {
        self.bytes.borrow().subarray(address, address + size as u32)
    }

    pub fn view<T>(&self, address: u32, size: u32, look: impl FnOnce(Data) -> T) -> T {
        look(Data::Array(self.part(address, size as usize)))
    }

    pub fn write(&self, address: u32, data: Data) {
        data.copy_to_array(&self.bytes.borrow(), address);
    }

    pub fn copy(&self, from: u32, to: u32, size: u32) {
        self.write(to, Data::Array(self.part(from, size as usize)));
    }

    pub fn clear(&self, address: u32, size: u32) {
        self.bytes.borrow().fill(0, address, address + size);
    }
}

pub struct Module {
    module: WebAssembly::Module,
    run: Function,
    memory: WebAssembly::Memory,
    workers: Option<Workers>,
    detector: Rc<RefCell<Option<Detector>>>,
    _note: Closure<dyn Fn(u32, u32, u32, u32)>,
}

impl Drop for Module {
    fn drop(&mut self) {
        self.workers.iter().for_each(|workers| workers.forget(&self.module));
    }
}

impl Module {
    pub fn new(wasm: &[u8], memory: &Memory) -> Result<Module> {
        let detector = Rc::new(RefCell::new(None::<Detector>));
        let listener = detector.clone();
        let note = Closure::<dyn Fn(u32, u32, u32, u32)>::new(move |event, a, b, c| {
            listener.borrow_mut().iter_mut().for_each(|detector| detector.note(event, [a, b, c]));
        });
        let host = object(&[("memory", &memory.memory), ("note", note.as_ref())]);
        let module =
            WebAssembly::Module::new(&Uint8Array::from(wasm)).map_err(failure(Code::OutOfResources))?;
        let run = WebAssembly::Instance::new(&module, &object(&[("host", &host)]))
            .and_then(|instance| Reflect::get(&instance.exports(), &"run".into()));
        Ok(Module {
            module,
            run: run.map_err(failure(Code::OutOfResources))?.unchecked_into(),
            memory: memory.memory.clone(),
            workers: memory.workers.clone(),
            detector,
            _note: note,
        })
    }

    /// Uses a thread for each of `scratches`, which takes `claim` groups at a time. A single one tells the
    /// `detector` what happens.
    pub fn run(
        &self,
        scratches: &[u32],
        groups: u32,
        claim: u32,
        detector: &mut Option<Detector>,
    ) -> Result<()> {
        if let Some(workers) = self.workers.as_ref().filter(|_| scratches.len() > 1) {
            let ran = workers.run(&self.module, &self.memory, &self.run, scratches, groups, claim);
            return ran.map_err(failure(Code::ImplementationFailure));
        }
        self.detector.replace(detector.take());
        let ran = self.run.call3(&JsValue::UNDEFINED, &scratches[0].into(), &0.into(), &groups.into());
        *detector = self.detector.take();
        ran.map(drop).map_err(failure(Code::ImplementationFailure))
    }
}
