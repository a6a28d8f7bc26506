//! Prints loads, stores and atomics. A guard that is left becomes an `if` around the access, which
//! drivers turn into a predicated instruction.

use super::expr::Expr;
use super::function::Printer;
use super::globals;
use super::inputs::COMPONENTS;
use super::statement::Statement;
use webcl_ir::{Addressing, Atomic, Inst, ObjectId, Op, Reg, Storage, Value};

impl Printer<'_> {
    /// Returns the element that an access names, without any component.
    fn element(&mut self, id: ObjectId, index: Value) -> (String, Expr) {
        let object = &self.globals.legal.module.objects[id];
        let array = &self.globals.legal.arrays.all[&id];
        let mut index = self.values.take(index);
        if let Some(bits) = index.literal {
            // An access that is never reached may have any index, but WGSL checks those it can.
            let last = if self.globals.is_bound(id) { i32::MAX as u32 } else { array.length(object) - 1 };
            index = Expr::literal(bits.min(last.into()), index.scalar);
        }
        let text = match (&object.storage, index.literal) {
            (&Storage::Argument { arg }, Some(word)) => {
                format!("{}[{}].{}", self.globals.inputs.record(arg), word / 4, COMPONENTS[word as usize % 4])
            }
            (&Storage::Argument { arg }, None) => {
                let word = self.values.name("word", &index.clone().signed(false).text);
                format!("{}[{word} / 4u][{word} % 4u]", self.globals.inputs.record(arg))
            }
            _ => format!("{}[{index}]", self.privates.get(&id).unwrap_or_else(|| &self.globals.arrays[&id])),
        };
        (text, index)
    }

    pub fn access(&mut self, inst: &Inst) {
        let Some(Addressing::Element { object, offset, .. }) =
            inst.op.access().map(|access| access.addressing)
        else {
            unreachable!("pointers are resolved");
        };
        let array = &self.globals.legal.arrays.all[&object];
        let scalar = globals::scalar(array);
        let (element, index) = self.element(object, inst.args[0]);
        let guard = (inst.args[1] != Value::TRUE).then(|| self.values.take(inst.args[1]));
        let operands: Vec<Expr> = inst.args[2..].iter().map(|&arg| self.take_as(arg, scalar)).collect();
        let call = |function: &str, first: Expr| {
            Expr::call(function, &[&[first], &operands[..]].concat(), scalar).text
        };
        let atomic = |function: &str| call(function, Expr::atom(format!("&{element}"), scalar));
        let text = match (inst.op, &operands[..]) {
            (Op::Atomic(Atomic::Or, _), [zero]) if zero.literal == Some(0) => {
                format!("atomicLoad(&{element})")
            }
            (Op::Atomic(op, _), _) => match atomic_function(op) {
                Some(function) => atomic(function),
                None => call(&self.globals.exchanges[&object], index.signed(false)),
            },
            (_, []) if array.atomic => atomic("atomicLoad"),
            (_, []) => element,
            _ if array.atomic => atomic("atomicStore"),
            (_, [only]) if array.components == 1 => format!("{element} = {only}"),
            (_, [only]) => format!("{element}.{} = {only}", COMPONENTS[offset as usize / 4]),
            (_, components) => {
                format!("{element} = {}", Expr::call(&scalar.times(array.components), components, scalar))
            }
        };
        if !matches!(inst.op, Op::Load(_)) {
            self.values.materialise(|deferred| deferred.reads.memory);
        }
        match (&inst.results[..], guard) {
            ([], guard) => self.guarded(guard, text),
            (&[reg], guard) if array.atomic && !self.values.is_used(reg) => self.guarded(guard, text),
            (&[reg], None) if array.atomic => self.values.bind(reg, Expr::atom(text, scalar)),
            (&[reg], None) => {
                self.values.define(reg, Expr::atom(text, scalar), true, self.survey.is_assigned[reg])
            }
            (components, guard) => {
                let hint = self.name_for(object, components);
                let whole = if guard.is_some() {
                    let name = self.values.names.unique(&hint);
                    // With no initialiser, Tint zeroes a variable in a loop only for the first turn.
                    self.values.line(format!("var {name} = {}();", scalar.times(array.components)));
                    self.guarded(guard, format!("{name} = {text}"));
                    name
                } else {
                    self.values.name(&hint, &text)
                };
                for (&reg, component) in components.iter().zip(COMPONENTS) {
                    let text =
                        if components.len() > 1 { format!("{whole}.{component}") } else { whole.clone() };
                    self.values.fixed(reg, Expr::atom(text, scalar));
                }
            }
        }
    }

    /// A name for what is loaded into these registers.
    fn name_for(&self, object: ObjectId, components: &[Reg]) -> String {
        let own = self.function.regs[components[0]].name.as_deref();
        let own = if components.len() > 1 { own.and_then(|name| name.strip_suffix("_x")) } else { own };
        own.map_or_else(|| format!("{}_value", self.globals.legal.module.objects[object].name), str::to_owned)
    }

    fn guarded(&mut self, guard: Option<Expr>, statement: String) {
        let line = Statement::line(statement + ";");
        self.values.statements.push(match guard {
            Some(guard) => Statement::conditional(&guard.text, vec![line], Vec::new()),
            None => line,
        });
    }
}

fn atomic_function(op: Atomic) -> Option<&'static str> {
    Some(match op {
        Atomic::Add | Atomic::FAdd => "atomicAdd",
        Atomic::Sub => "atomicSub",
        Atomic::And => "atomicAnd",
        Atomic::Or => "atomicOr",
        Atomic::Xor => "atomicXor",
        Atomic::SMin | Atomic::UMin => "atomicMin",
        Atomic::SMax | Atomic::UMax => "atomicMax",
        Atomic::Exchange => "atomicExchange",
        Atomic::CompareExchange => return None,
    })
}
