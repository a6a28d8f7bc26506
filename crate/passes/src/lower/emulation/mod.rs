//! Replaces the float arithmetic that a device lacks with calls of the library's routines
//! (`crate/front/library/emulation`). Where it lacks `double` or `half`, such values are then only moved.
//!
//! `prepare` runs before functions are simplified. `lower` runs when functions are simplified, so that constants
//! have been folded in the real types, and before any pass that weighs or guards the code.

mod doubles;
mod halves;
mod narrow;
mod shorten;
mod speculation;

use crate::analysis::usage::callees_first;
use crate::rewrite::{each_function, one, rewrite};
use rustc_hash::{FxHashMap, FxHashSet};
use webcl_ir::{
    Binary, Builder, Convert, Diagnostic, FuncId, Function, Inst, Module, Op, Query, Severity, Type, Unary,
    Unroll, Value,
};

/// Says what float arithmetic a device computes itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Floats {
    pub singles: Singles,
    pub doubles: Doubles,
    /// The device adds, multiplies, compares and widens halves.
    pub halves: bool,
    /// The device has `WidenHalf`, exact for subnormals, infinities and NaNs too.
    pub widens_halves: bool,
    /// It has `NarrowToHalf`, likewise.
    pub narrows_halves: bool,
}

impl Floats {
    /// Every device can do at least this.
    pub const LEAST: Floats = Floats {
        singles: Singles::Loose,
        doubles: Doubles::Software,
        halves: false,
        widens_halves: false,
        narrows_halves: false,
    };
}

/// Says how a device computes with `float`. Sums and products are always correctly rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Singles {
    /// Division and roots are approximate, and `Mad` rounds once or twice.
    Loose,
    /// Division and roots are approximate, and `Mad` rounds once.
    Fused,
    /// Division and roots are correctly rounded, and there is no multiply-add of any type.
    Exact,
    /// Division and roots are correctly rounded, and `Mad` rounds once.
    ExactFused,
}

impl Singles {
    pub fn divides_exactly(self) -> bool {
        matches!(self, Singles::Exact | Singles::ExactFused)
    }

    pub fn fuses(self) -> bool {
        matches!(self, Singles::Fused | Singles::ExactFused)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubles {
    Software,
    /// The device does all but division and roots, which are built on its `Mad`. That must round once.
    Fused,
    /// The device does everything, correctly rounded.
    Exact,
}

/// Tells the user if the module's doubles will be slow on this device.
pub fn note(module: &Module, floats: Floats) -> Option<Diagnostic> {
    if floats.doubles != Doubles::Software || module.double_as_float {
        return None;
    }
    let span = module.functions.values().find_map(|function| function.first_arithmetic(Type::F64))?;
    let message = "this device computes `double` in software, which is exact but slow; \
                   `-cl-double-as-float` trades the precision for speed";
    Some(Diagnostic { severity: Severity::Note, ..Diagnostic::error("software-doubles", span, message) })
}

/// Callees must come before their callers.
pub(crate) fn prepare(module: &mut Module, floats: Floats) {
    if module.double_as_float {
        module.functions.values_mut().for_each(shorten::arithmetic);
    } else if floats.doubles == Doubles::Software {
        plan_for_software(module);
    }
}

/// Each operation will be some hundred instructions, which drivers inline, so no loop that has one is
/// unrolled. The software's `Mad` rounds once, and the library's functions of doubles are told so.
fn plan_for_software(module: &mut Module) {
    let mut costly = FxHashSet::default();
    for (id, function) in module.functions.iter_mut() {
        let mut loops = FxHashSet::default();
        let is_costly = |inst: &Inst| match inst.op {
            Op::Call(callee) => costly.contains(&callee),
            _ => function.computes_with(inst, Type::F64),
        };
        if !function.body.any(&mut |inst| is_costly(inst)) {
            continue;
        }
        function.body.walk(&mut |inst| {
            if let Op::Loop(label, _) = inst.op
                && inst.any(&mut |inner| is_costly(inner))
            {
                loops.insert(label);
            }
        });
        costly.insert(id);
        function.body.walk_mut(&mut |inst| match &mut inst.op {
            Op::Loop(label, unroll) if loops.contains(label) => *unroll = Unroll::Never,
            _ => {}
        });
        if function.returns.first() == Some(&Type::F64) {
            rewrite(function, |_, inst, _| {
                one(Value::TRUE).filter(|_| inst.op == Op::Query(Query::FusedMad))
            });
        }
    }
}

/// Records the routines that have been copied from a program into one kernel's module.
pub(crate) struct Routines<'a> {
    program: &'a Module,
    floats: Floats,
    copies: FxHashMap<FuncId, FuncId>,
    by_name: FxHashMap<&'a str, FuncId>,
    /// This many of the module's functions have been lowered.
    done: usize,
}

impl<'a> Routines<'a> {
    pub fn new(program: &'a Module, floats: Floats) -> Routines<'a> {
        let own = program.functions.iter().filter(|(_, function)| function.builtin);
        let by_name = own.map(|(id, function)| (&*function.name, id)).collect();
        Routines { program, floats, copies: FxHashMap::default(), by_name, done: 0 }
    }

    /// Lowers the functions that it has not yet seen, and returns whether that added any. Those must be
    /// simplified, and lowered in their turn.
    pub fn lower(&mut self, module: &mut Module) -> bool {
        let mut before = self.done;
        let count = module.functions.len();
        self.done = count;
        each_function(module, |module, function| {
            let is_old = before > 0;
            before = before.saturating_sub(1);
            if is_old || !function.body.any(&mut |inst| may_be_lacking(function, inst)) {
                return;
            }
            if module.double_as_float && self.floats.doubles == Doubles::Software {
                shorten::variables(module, function);
            }
            if self.floats.doubles != Doubles::Exact && !function.builtin {
                narrow::run(function);
            }
            if self.floats.doubles == Doubles::Software {
                speculation::run(function, &mut |name| self.import(name, module));
            }
            rewrite(function, |b, inst, args| {
                let is_affected = may_be_lacking(&b.function, inst);
                let to = b.function.regs[*inst.results.first().filter(|_| is_affected)?].ty;
                one(Lowering { b, module, routines: self }.apply(inst.op, args, to))
            });
        });
        module.functions.len() > count
    }

    fn import(&mut self, name: &str, module: &mut Module) -> FuncId {
        let root = *self.by_name.get(name).expect("the front end compiles the routines of each type in use");
        if !self.copies.contains_key(&root) {
            for id in callees_first(self.program, root) {
                if !self.copies.contains_key(&id) {
                    let copy = crate::lower::entry::copy_function(&self.program.functions[id], &self.copies);
                    self.copies.insert(id, module.functions.push(copy));
                }
            }
        }
        self.copies[&root]
    }
}

/// Returns whether some devices cannot compute an instruction themselves.
fn may_be_lacking(function: &Function, inst: &Inst) -> bool {
    inst.op.is_division_or_root() || [Type::F64, Type::F16].iter().any(|&ty| function.computes_with(inst, ty))
}

struct Lowering<'a, 'p> {
    b: &'a mut Builder,
    module: &'a mut Module,
    routines: &'a mut Routines<'p>,
}

impl Lowering<'_, '_> {
    /// Emits any pure operation, by whatever means the device has.
    fn apply(&mut self, op: Op, args: &[Value], to: Type) -> Value {
        let from = self.b.type_of(args[0]);
        let lowered = webcl_ir::eval::evaluate(op, args, to).or_else(|| match (from, to) {
            (Type::F16, _) | (_, Type::F16) => self.half(op, args, from, to),
            (Type::F64, _) | (_, Type::F64) => self.double(op, args, from, to),
            _ => self.single(op, args),
        });
        lowered.unwrap_or_else(|| self.b.value(op, args, to))
    }

    /// Emits an operation on floats, or returns `None` if the device does it itself.
    fn single(&mut self, op: Op, args: &[Value]) -> Option<Value> {
        let routine = match op {
            _ if self.routines.floats.singles.divides_exactly() => return None,
            Op::Binary(Binary::FDiv) => "__float_divide",
            Op::Unary(Unary::Sqrt) => "__float_sqrt",
            _ => return None,
        };
        Some(self.call(routine, args, Type::F32))
    }

    fn call(&mut self, name: &str, args: &[Value], to: Type) -> Value {
        let routine = self.routines.import(name, self.module);
        self.b.value(Op::Call(routine), args, to)
    }

    fn resize(&mut self, value: Value, to: Type) -> Value {
        self.apply(Op::Convert(Convert::FResize), &[value], to)
    }

    /// Applies an integer operation to a float's bits and a mask.
    fn on_bits(&mut self, op: Binary, value: Value, mask: u64) -> Value {
        let ty = self.b.type_of(value);
        let bits = self.b.bitcast(value, Type::int_of_bytes(ty.bytes()));
        let changed = self.b.binary_with(op, bits, mask);
        self.b.bitcast(changed, ty)
    }
}
