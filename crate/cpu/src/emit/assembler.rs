//! Collects the bytes of one WebAssembly function, with its locals and its open blocks.

use wasm_encoder::{BlockType, Function, InstructionSink, ValType};

/// The JavaScript interface to WebAssembly allows a function at most this many locals and bytes.
const MAX_LOCALS: usize = 50_000;
const MAX_BYTES: usize = 7_600_000;

pub type Local = u32;

/// A mark names an open block, as the target of a branch.
#[derive(Clone, Copy)]
pub struct Mark(u32);

pub struct Body {
    pub params: Vec<ValType>,
    pub results: Vec<ValType>,
    pub code: Function,
}

#[derive(Default)]
pub struct Assembler {
    prologue: Vec<u8>,
    bytes: Vec<u8>,
    params: usize,
    locals: Vec<ValType>,
    free: Vec<Local>,
    depth: u32,
}

impl Assembler {
    pub fn op(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    /// Returns a sink for code that runs before all other code of the function.
    pub fn early(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.prologue)
    }

    /// Adds a parameter. All parameters must be added before any other local.
    pub fn param(&mut self, ty: ValType) -> Local {
        self.params += 1;
        self.unused_local(ty)
    }

    pub fn unused_local(&mut self, ty: ValType) -> Local {
        self.locals.push(ty);
        self.locals.len() as u32 - 1
    }

    pub fn local(&mut self, ty: ValType) -> Local {
        match self.free.iter().rposition(|&local| self.locals[local as usize] == ty) {
            Some(at) => self.free.swap_remove(at),
            None => self.unused_local(ty),
        }
    }

    /// Pops the stack into a new local.
    pub fn keep(&mut self, ty: ValType) -> Local {
        let local = self.local(ty);
        self.op().local_set(local);
        local
    }

    pub fn release(&mut self, locals: impl IntoIterator<Item = Local>) {
        self.free.extend(locals);
    }

    pub fn copy(&mut self, from: Local, to: Local) {
        self.op().local_get(from).local_set(to);
    }

    /// Adds a constant to the `i32` on the stack.
    pub fn add(&mut self, amount: i32) {
        if amount != 0 {
            self.op().i32_const(amount).i32_add();
        }
    }

    pub fn increase(&mut self, local: Local, amount: u32) {
        self.op().local_get(local).i32_const(amount as i32).i32_add().local_set(local);
    }

    pub fn lanes(&mut self, lanes: [i32; 4]) {
        self.op().v128_const(lanes.into_iter().rfold(0, |all, lane| all << 32 | i128::from(lane as u32)));
    }

    /// Picks words from the two vectors on the stack.
    pub fn shuffle(&mut self, words: [u8; 4]) {
        self.op().i8x16_shuffle(std::array::from_fn(|at| 4 * words[at / 4] + at as u8 % 4));
    }

    fn opened(&mut self) -> Mark {
        self.depth += 1;
        Mark(self.depth)
    }

    pub fn block(&mut self) -> Mark {
        self.op().block(BlockType::Empty);
        self.opened()
    }

    pub fn repeat(&mut self) -> Mark {
        self.op().loop_(BlockType::Empty);
        self.opened()
    }

    pub fn when(&mut self) {
        self.op().if_(BlockType::Empty);
        self.opened();
    }

    pub fn end(&mut self) {
        self.op().end();
        self.depth -= 1;
    }

    pub fn br(&mut self, Mark(depth): Mark) {
        let levels = self.depth - depth;
        self.op().br(levels);
    }

    pub fn br_if(&mut self, Mark(depth): Mark) {
        let levels = self.depth - depth;
        self.op().br_if(levels);
    }

    /// Returns `None` if the function is too large for browsers.
    pub fn finish(mut self, results: Vec<ValType>) -> Option<Body> {
        self.op().end();
        let fits = self.locals.len() <= MAX_LOCALS && self.bytes.len() + self.prologue.len() <= MAX_BYTES;
        let mut code = Function::new_with_locals_types(self.locals.split_off(self.params));
        code.raw(self.prologue).raw(self.bytes);
        fits.then_some(Body { params: self.locals, results, code })
    }
}
