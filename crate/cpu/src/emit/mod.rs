//! Writes functions as WebAssembly.

mod anchors;
mod arithmetic;
mod assembler;
mod atomics;
mod control;
mod doubles;
mod group;
mod loads;
mod memory;
mod objects;
mod stores;
mod values;

use crate::Features;
use crate::frame::{Base, Frame, Slot};
use crate::races::Event;
use crate::shapes::{Lanes, Shapes, UNIFORM};
use assembler::Local;
pub use assembler::{Assembler, Body};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use values::{Form, LastUses, Locals};
use wasm_encoder::{MemArg, MemArgTarget, Ordering, ValType};
use webcl_ir::{Diagnostic, FuncId, Function, Inst, Module, ObjectId, Op, Reg};

/// These are the indices of the fixed functions. Those that the kernel calls follow them.
const NOTE: u32 = 0;
pub const RUN: u32 = 1;
const GROUP: u32 = 2;
/// This is every function's first parameter.
const SCRATCH: Local = 0;

/// Says how many work-items a function runs at once.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Width {
    One = 1,
    Four = 4,
}

/// Holds what the functions of a module share.
pub struct Unit<'a> {
    module: &'a Module,
    local_size: [u32; 3],
    /// There are none if work-items run one at a time.
    lanes: Option<Lanes>,
    features: Features,
    /// This is the object from `races::mark_arrivals`, if the race check is on.
    arrivals: Option<ObjectId>,
    pub frame: Frame,
    pub events: Vec<Event>,
    /// These functions have the indices from `GROUP` on. Emitting a call may add one.
    wanted: Vec<(FuncId, Width)>,
}

impl<'a> Unit<'a> {
    pub fn new(
        module: &'a Module,
        local_size: [u32; 3],
        lanes: Option<Lanes>,
        features: Features,
        arrivals: Option<ObjectId>,
    ) -> Self {
        Unit {
            module,
            local_size,
            lanes,
            features,
            arrivals,
            frame: Frame::default(),
            events: vec![],
            wanted: vec![],
        }
    }

    /// Returns the bodies of the functions from `RUN` on.
    pub fn functions(&mut self) -> Result<Vec<Body>, Diagnostic> {
        let width = if self.lanes.is_some() { Width::Four } else { Width::One };
        let module = self.module;
        self.wanted.push((module.kernels[0].function, width));
        let mut bodies = vec![group::run_groups(&mut self.frame)];
        while let Some(&(id, width)) = self.wanted.get(bodies.len() - 1) {
            let function = &module.functions[id];
            let is_entry = bodies.len() == 1;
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
    locals: SecondaryMap<Reg, Locals>,
    last_uses: LastUses,
    stretch: anchors::Stretch,
    /// The mask has all ones in the active lanes. Code that touches memory runs only if some lane is
    /// active.
    mask: Local,
    /// All lanes are known to be active.
    is_full: bool,
    targets: FxHashMap<Op, control::Target>,
    /// Control goes on at the last of these blocks when no lane is active.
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
            shapes: match unit.lanes {
                Some(lanes) if width == Width::Four => Shapes::find(unit.module, function, lanes),
                _ => Shapes::default(),
            },
            unit,
            function,
            width,
            asm,
            locals: SecondaryMap::new(),
            last_uses: LastUses::of(function),
            stretch: anchors::Stretch::default(),
            mask: 0,
            is_full: true,
            targets: FxHashMap::default(),
            resumes: Vec::new(),
            slots: FxHashMap::default(),
            privates: FxHashMap::default(),
            group: group::Group::default(),
        }
    }

    /// Emits a function that the kernel calls, and returns its result types. One of four lanes takes the
    /// mask, and all its parameters and results are varying.
    fn callee(&mut self) -> Vec<ValType> {
        let function = self.function;
        if self.width == Width::Four {
            self.mask = self.asm.param(ValType::V128);
            self.is_full = false;
        }
        for &param in &function.body.params {
            self.locals[param] = self.form(param).types().map(|ty| self.asm.param(ty)).collect();
        }
        self.place_privates(|frame, bytes| Base::Scratch(frame.allocate(bytes)));
        function.body.insts.iter().for_each(|inst| self.inst(inst));
        function.returns.iter().flat_map(|&ty| Form::of(ty, self.width == Width::Four).types()).collect()
    }

    fn inst(&mut self, inst: &'a Inst) {
        if !inst.blocks.is_empty() {
            self.stretch.record(inst);
        }
        match inst.op {
            _ if inst.op.label().is_some() => self.construct(inst),
            Op::Break(_) | Op::Continue(_) => self.jump(inst),
            Op::Return => {
                for &arg in &inst.args {
                    self.push(arg, Form::of(self.function.type_of(arg), self.width == Width::Four));
                }
                self.asm.op().return_();
            }
            Op::Unreachable => {
                self.asm.op().unreachable();
            }
            Op::Load(access) => {
                self.anchor();
                self.load(inst, access);
            }
            Op::Store(access) => self.store(inst, access),
            Op::Atomic(atomic, access) => self.atomic(inst, atomic, access),
            Op::Zero(object) => self.zero(object),
            Op::Fence if self.unit.features.threads => {
                self.asm.op().atomic_fence(Ordering::SeqCst);
            }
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
        self.stretch.record(inst);
        self.release_dead(inst);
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

    /// Returns a local that holds the slot's word throughout the function.
    fn slot(&mut self, slot: Slot) -> Local {
        *self.slots.entry(slot).or_insert_with(|| {
            let local = self.asm.unused_local(ValType::I32);
            let offset = self.unit.frame.slot(slot);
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

/// Returns the memory operand for so many bytes after the address on the stack.
fn at(offset: u32) -> MemArg {
    MemArg { offset: offset.into(), align: 0, target: MemArgTarget::Memory(0), ordering: None }
}
