//! The program that Emscripten has built, as `pkg/emscripten` presents it. Its `Link` documents each method.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type Program;

    #[wasm_bindgen(method)]
    pub fn view(this: &Program, start: usize, length: usize) -> Uint8Array;
    #[wasm_bindgen(method, js_name = memorySize)]
    pub fn memory_size(this: &Program) -> f64;
    #[wasm_bindgen(method, js_name = textLength)]
    pub fn text_length(this: &Program, start: usize) -> usize;
    #[wasm_bindgen(method)]
    pub fn allocate(this: &Program, size: usize) -> usize;
    #[wasm_bindgen(method)]
    pub fn free(this: &Program, block: usize);
    #[wasm_bindgen(method, js_name = callBack)]
    pub fn call_back(this: &Program, function: usize, words: &[u32]);

    #[wasm_bindgen(method)]
    pub fn print(this: &Program, bytes: Vec<u8>);
    #[wasm_bindgen(method)]
    pub fn note(this: &Program, message: &str);
    #[wasm_bindgen(method)]
    pub fn variable(this: &Program, name: &str) -> String;
    #[wasm_bindgen(method, js_name = readFile)]
    pub fn read_file(this: &Program, path: &str) -> Option<Vec<u8>>;

    #[wasm_bindgen(method, js_name = requestTurn)]
    pub fn request_turn(this: &Program, yields: bool);
    #[wasm_bindgen(method, js_name = defersCallbacks)]
    pub fn defers_callbacks(this: &Program) -> bool;
    #[wasm_bindgen(method, js_name = maySuspend)]
    pub fn may_suspend(this: &Program) -> bool;
    #[wasm_bindgen(method, js_name = shouldYield)]
    pub fn should_yield(this: &Program) -> bool;
    #[wasm_bindgen(method)]
    pub fn suspend(this: &Program) -> Suspension;

    #[wasm_bindgen(method, js_name = findWebGL)]
    pub fn find_webgl(this: &Program, handle: isize) -> Option<WebGl>;

    /// A call that has yet to return to the program.
    pub type Suspension;

    /// The call returns `failure` if there is one, and otherwise what the entry point returned.
    #[wasm_bindgen(method)]
    pub fn resume(this: &Suspension, failure: Option<i32>);

    /// One of the program's WebGL contexts. What it throws is a [`Refusal`].
    pub type WebGl;

    #[wasm_bindgen(method, catch)]
    pub fn buffer(this: &WebGl, name: u32) -> Result<GlObject, Refusal>;
    #[wasm_bindgen(method, catch)]
    pub fn renderbuffer(this: &WebGl, name: u32) -> Result<GlObject, Refusal>;
    #[wasm_bindgen(method, catch)]
    pub fn texture(this: &WebGl, name: u32, target: u32, level: i32) -> Result<GlObject, Refusal>;

    #[derive(Clone)]
    pub type GlObject;

    /// Gives a surface's width, height and channel type. A buffer has none.
    #[wasm_bindgen(method, getter)]
    pub fn shape(this: &GlObject) -> Option<Vec<u32>>;
    #[wasm_bindgen(method, catch)]
    pub fn read(this: &GlObject) -> Result<Uint8Array, Refusal>;
    #[wasm_bindgen(method, catch)]
    pub fn write(this: &GlObject, bytes: &[u8]) -> Result<(), Refusal>;

    pub type Refusal;

    #[wasm_bindgen(method, getter)]
    pub fn code(this: &Refusal) -> i32;
    #[wasm_bindgen(method, getter)]
    pub fn message(this: &Refusal) -> String;
}

thread_local! {
    static PROGRAM: std::cell::OnceCell<&'static Program> = const { std::cell::OnceCell::new() };
}

pub fn connect(program: Program) {
    PROGRAM.with(|cell| _ = cell.set(Box::leak(Box::new(program))));
}

pub fn program() -> &'static Program {
    PROGRAM.with(|cell| *cell.get().expect("the program connects before its first call"))
}

impl From<Refusal> for super::error::Error {
    fn from(refusal: Refusal) -> super::error::Error {
        super::error::Error { code: refusal.code(), message: refusal.message() }
    }
}
