//! Both ends of the compiler's thread, which is a worker with an instance of this module of its own.
//!
//! The worker gives that instance no imports that work, and calls only the two raw exports here.

use js_sys::{Promise, Uint8Array};
use std::cell::RefCell;
use std::mem::MaybeUninit;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use webcl_ir::codec::Message;
use webcl_runtime::{CompilerThread, Reply};

#[wasm_bindgen]
extern "C" {
    /// This is the class of that name in `pkg/src/browser/compiler.ts`.
    #[wasm_bindgen(typescript_type = "object")]
    pub type CompilerWorker;
    /// The request is so many bytes of `memory`, which it copies at once.
    #[wasm_bindgen(method)]
    fn send(this: &CompilerWorker, module: JsValue, memory: JsValue, address: usize, size: usize) -> Promise;
    #[wasm_bindgen(method, js_name = isStarved)]
    fn has_starved(this: &CompilerWorker) -> bool;
}

// SAFETY: the worker instantiates the module that it is given here, and answers with `serve_request`.
unsafe impl CompilerThread for CompilerWorker {
    fn call(&self, Message { bytes, .. }: Message) -> Reply {
        let sending =
            self.send(wasm_bindgen::module(), wasm_bindgen::memory(), bytes.as_ptr().addr(), bytes.len());
        let replying = JsFuture::from(sending);
        Box::pin(async move {
            let reply: Uint8Array = replying.await.ok()?.unchecked_into();
            let mut bytes = vec![MaybeUninit::uninit(); reply.length() as usize];
            reply.copy_to_uninit(&mut bytes);
            Some(Message::received(bytes))
        })
    }

    fn is_starved(&self) -> bool {
        self.has_starved()
    }
}

thread_local! {
    /// This holds the request, and then the reply.
    static MAILBOX: RefCell<Vec<MaybeUninit<u8>>> = const { RefCell::new(Vec::new()) };
}

/// Gives the mailbox this size, and keeps the bytes that it has. Returns its address.
#[unsafe(no_mangle)]
extern "C" fn size_mailbox(size: usize) -> usize {
    MAILBOX.with_borrow_mut(|bytes| {
        bytes.resize(size, MaybeUninit::uninit());
        bytes.as_mut_ptr().expose_provenance()
    })
}

/// Replaces the request in the mailbox with its reply, and returns the size of that.
#[unsafe(no_mangle)]
unsafe extern "C" fn serve_request() -> usize {
    let Message { bytes, .. } = unsafe { webcl_runtime::serve(Message::received(MAILBOX.take())) };
    let size = bytes.len();
    MAILBOX.set(bytes);
    size
}
