//! Writes functions as WebAssembly.

mod arithmetic;
mod assembler;
mod atomics;
mod control;
mod group;
mod memory;
mod objects;
mod values;

use crate::frame::{Base, Frame, Slot};
use crate::races::Event;
use crate::shapes::{Shapes, UNIFORM};
use assembler::{Assembler, Body, Local};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use values::{Deaths, Form, Home};
use wasm_encoder::{MemArg, MemArgTarget, Ordering, ValType};
use webcl_ir::{Diagnostic, FuncId, Function, Inst, Module, ObjectId, Op, Reg};

/// The numbers of functions. Those that the kernel calls follow.
const NOTE: u32 = 0;
pub const RUN: u32 = 1;
const GROUP: u32 = 2;
/// Every function's first parameter.
const SCRATCH: Local = 0;

/// How many work-items a function runs at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    One = 1,
    Four = 4,
}

/// What the functions of a module share.
pub struct Unit<'a> {
    module: &'a Module,
    local_size: [u32; 3],
    threads: bool,
    /// Present if races are looked for.
    arrivals: Option<ObjectId>,
    pub frame: Frame,
    pub events: Vec<Event>,
    /// From `GROUP` on.
    wanted: Vec<(FuncId, Width)>,
}

impl<'a> Unit<'a> {
    pub fn new(module: &'a Module, local_size: [u32; 3], threads: bool, arrivals: Option<ObjectId>) -> Self {
        Unit {
            module,
            local_size,
            threads,
            arrivals,
            frame: Frame::default(),
            events: vec![],
            wanted: vec![],
        }
    }

    /// From `RUN` on.
    pub fn functions(&mut self, width: Width) -> Result<Vec<Body>, Diagnostic> {
        let module = self.module;
        self.wanted.push((module.kernels[0].function, width));
        let mut bodies = vec![group::run_groups(&mut self.frame)];
        while let Some(&(id, width)) = self.wanted.get(bodies.len() - 1) {
            let (function, is_entry) = (&module.functions[id], bodies.len() == 1);
            let mut emitter = Emitter::new(self, function, width);
            let results = if is_entry { emitter.entry().map(|()| Vec::new())? } else { emitter.callee() };
            bodies.push(emitter.asm.finish(results).ok_or_else(|| {
                let message = format!("`{}` is too large for one WebAssembly function", function.name);
                Diagnostic::error("code-size-limit", function.span, message)
            })?);
        }
        Ok(bodies)
    }

    fn function_number(&mut self, wanted: (FuncId, Width)) -> u32 {
        let at = self.wanted.iter().position(|&known| known == wanted).unwrap_or_else(|| {
            self.wanted.push(wanted);
            self.wanted.len() - 1
        });
        GROUP + at as u32
    }
}

struct Emitter<'a, 'u> {
    unit: &'u mut Unit<'a>,
    function: &'a Function,
    width: Width,
    asm: Assembler,
    shapes: Shapes,
    homes: SecondaryMap<Reg, Home>,
    deaths: Deaths,
    /// All ones in the active lanes. Code that touches memory runs only if there is one.
    mask: Local,
    /// All lanes are known to be active.
    is_full: bool,
    targets: FxHashMap<Op, control::Target>,
    /// Where to go on when no lane is active, innermost last.
    resumes: Vec<assembler::Mark>,
    slots: FxHashMap<Slot, Local>,
    privates: FxHashMap<ObjectId, objects::Private>,
    group: group::Group,
}

impl<'a, 'u> Emitter<'a, 'u> {
    fn new(unit: &'u mut Unit<'a>, function: &'a Function, width: Width) -> Self {
        let mut asm = Assembler::default();
        asm.param(ValType::I32);
        Emitter {
            shapes: if width == Width::Four {
                Shapes::find(unit.module, function)
            } else {
                Shapes::default()
            },
            unit,
            function,
            width,
            asm,
            homes: SecondaryMap::new(),
            deaths: Deaths::of(function),
            mask: 0,
            is_full: true,
            targets: FxHashMap::default(),
            resumes: Vec::new(),
            slots: FxHashMap::default(),
            privates: FxHashMap::default(),
            group: group::Group::default(),
        }
    }

    /// A function of four lanes takes the mask, and takes and gives varying values.
    fn callee(&mut self) -> Vec<ValType> {
        let function = self.function;
        if self.width == Width::Four {
            (self.mask, self.is_full) = (self.asm.param(ValType::V128), false);
        }
        for &param in &function.body.params {
            self.homes[param] = self.form(param).types().map(|ty| self.asm.param(ty)).collect();
        }
        self.place_privates(|frame, bytes| Base::Scratch(frame.allocate(bytes)));
        function.body.insts.iter().for_each(|inst| self.inst(inst));
        function.returns.iter().flat_map(|&ty| Form::of(ty, self.width == Width::Four).types()).collect()
    }

    fn inst(&mut self, inst: &'a Inst) {
        match inst.op {
            _ if inst.op.label().is_some() => self.construct(inst),
            Op::Break(_) | Op::Continue(_) => self.jump(inst),
            Op::Return => {
                for &arg in &inst.args {
                    self.push(arg, Form::of(self.function.type_of(arg), self.width == Width::Four));
                }
                self.asm.op().return_();
            }
            Op::Unreachable => _ = self.asm.op().unreachable(),
            Op::Load(access) => self.load(inst, access),
            Op::Store(access) => self.store(inst, access),
            Op::Atomic(atomic, access) => self.atomic(inst, atomic, access),
            Op::Zero(object) => self.zero(object),
            Op::Fence if self.unit.threads => _ = self.asm.op().atomic_fence(Ordering::SeqCst),
            Op::Fence => {}
            Op::Call(callee) => self.call(inst, callee),
            Op::Query(query) => {
                self.query(query);
                self.define(inst.results[0]);
            }
            Op::Input(input) => {
                let word = self.slot(Slot::Input(input));
                self.asm.op().local_get(word);
                if self.function.regs[inst.results[0]].ty.is_float() {
                    self.asm.op().f32_reinterpret_i32();
                }
                self.define(inst.results[0]);
            }
            _ => self.compute(inst),
        }
        self.bury(inst);
    }

    fn call(&mut self, inst: &Inst, callee: FuncId) {
        let varies = inst.args.iter().any(|&arg| self.shapes.of(arg) != UNIFORM);
        self.asm.op().local_get(SCRATCH);
        if varies {
            self.asm.op().local_get(self.mask);
        }
        inst.args.iter().for_each(|&arg| self.push(arg, Form::of(self.function.type_of(arg), varies)));
        let number = self.unit.function_number((callee, if varies { Width::Four } else { Width::One }));
        self.asm.op().call(number);
        inst.results.iter().rev().for_each(|&reg| self.define(reg));
    }

    /// A local that holds the slot's word throughout.
    fn slot(&mut self, slot: Slot) -> Local {
        *self.slots.entry(slot).or_insert_with(|| {
            let (local, offset) = (self.asm.unused_local(ValType::I32), self.unit.frame.slot(slot));
            self.asm.early().local_get(SCRATCH).i32_const(offset).i32_add().i32_load(at(0)).local_set(local);
            local
        })
    }

    /// Tells the host of an event. `operands` pushes three words.
    fn note(&mut self, event: Event, operands: impl FnOnce(&mut Self)) {
        self.asm.op().i32_const(self.unit.events.len() as i32);
        self.unit.events.push(event);
        operands(self);
        self.asm.op().call(NOTE);
    }
}

/// So many bytes after the address on the stack.
fn at(offset: u32) -> MemArg {
    MemArg { offset: offset.into(), align: 0, target: MemArgTarget::Memory(0), ordering: None }
}
