//! Prints the text form. Registers and labels are numbered in order of appearance, so that the text depends
//! only on what a function does and not on the passes that it went through.

use crate::{
    Access, Addressing, Block, Function, Inst, Label, Module, ObjectId, Op, Reg, Space, Type, Unroll, Value,
};
use rustc_hash::FxHashMap;
use std::fmt::{self, Display, Formatter};

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Type::Ptr(space) => write!(f, "{}*", spelling(space)),
            other => f.write_str(&spelling(other)),
        }
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.functions.values().try_for_each(|function| f.write_str(&self.print(function)))
    }
}

impl Module {
    /// Returns the text of one function, after the objects that it uses.
    pub fn print(&self, function: &Function) -> String {
        let mut printer = Printer {
            module: self,
            function,
            regs: FxHashMap::default(),
            labels: FxHashMap::default(),
            objects: Vec::new(),
            text: String::new(),
        };
        let params = printer.definitions(&function.body.params);
        printer.block(&function.body, 1);
        let mut text = format!("fn {}({params}) {{\n", function.name);
        for id in printer.objects.clone() {
            let object = &self.objects[id];
            let size = if object.size == 0 { String::new() } else { format!(", {} bytes", object.size) };
            text += &format!("  {}: {}{size}\n", printer.object(id), spelling(&object.space));
        }
        text + &printer.text + "}\n"
    }
}

/// Spells an enum as the text form does, which is as Rust does but in lower case.
pub(crate) fn spelling(value: &impl fmt::Debug) -> String {
    format!("{value:?}").to_ascii_lowercase()
}

struct Printer<'a> {
    module: &'a Module,
    function: &'a Function,
    regs: FxHashMap<Reg, usize>,
    labels: FxHashMap<Label, usize>,
    objects: Vec<ObjectId>,
    text: String,
}

impl Printer<'_> {
    fn block(&mut self, block: &Block, depth: usize) {
        let indent = "  ".repeat(depth);
        for inst in &block.insts {
            let line = self.inst(inst);
            self.text += &format!("{indent}{line}");
            for (at, inner) in inst.blocks.iter().enumerate() {
                let head = match inst.op {
                    Op::Loop(..) => format!(" ({})", self.definitions(&inner.params)),
                    Op::Switch(_) if at + 1 < inst.blocks.len() => format!(" case {:?}", inner.cases),
                    Op::Switch(_) => " default".into(),
                    _ if at > 0 => " else".into(),
                    _ => String::new(),
                };
                self.text += &format!("{head} {{\n");
                self.block(inner, depth + 1);
                self.text += &format!("{indent}}}");
            }
            self.text.push('\n');
        }
    }

    fn inst(&mut self, inst: &Inst) -> String {
        let results = self.definitions(&inst.results);
        let mut line = if results.is_empty() { results } else { results + " = " };
        line += &self.op(inst.op);
        let mut args = &inst.args[..];
        let mut guard = String::new();
        if let Some(access) = inst.op.access() {
            line += &format!(" {}", self.address(access, args[0]));
            guard = match args[1] {
                Value::TRUE if access.guarded => " proved".into(),
                Value::TRUE => String::new(),
                condition => format!(" if {}", self.value(condition)),
            };
            args = &args[2..];
        }
        for (at, &arg) in args.iter().enumerate() {
            line += if at > 0 || inst.op.access().is_some() { ", " } else { " " };
            line += &self.value(arg);
        }
        line + &guard
    }

    fn op(&mut self, op: Op) -> String {
        match op {
            Op::Unary(op) => spelling(&op),
            Op::Binary(op) => spelling(&op),
            Op::Compare(op) => spelling(&op),
            Op::Convert(op) => spelling(&op),
            Op::Query(query) => spelling(&query),
            Op::PtrAdd { scale } => format!("ptradd*{scale}"),
            Op::Check(check) => spelling(&check),
            Op::Load(_) => "load".into(),
            Op::Store(_) => "store".into(),
            Op::Atomic(op, _) => format!("atomic.{}", spelling(&op)),
            Op::Declare(object) => format!("declare {}", self.object(object)),
            Op::Zero(object) => format!("zero {}", self.object(object)),
            Op::Input(input) => format!("input {}", spelling(&input)),
            Op::Call(id) => format!("call {}", self.module.functions[id].name),
            Op::Get(var) => format!("get {var}"),
            Op::Set(var) => format!("set {var}"),
            Op::If(label) => format!("{}: if", self.label(label)),
            Op::Switch(label) => format!("{}: switch", self.label(label)),
            Op::Scope(label) => format!("{}: scope", self.label(label)),
            Op::Loop(label, Unroll::Auto) => format!("{}: loop", self.label(label)),
            Op::Loop(label, unroll) => format!("{}: loop[unroll {}]", self.label(label), spelling(&unroll)),
            Op::Break(label) => format!("break {}", self.label(label)),
            Op::Continue(label) => format!("continue {}", self.label(label)),
            other => spelling(&other),
        }
    }

    fn address(&mut self, access: Access, address: Value) -> String {
        let flags =
            [(access.volatile, "volatile "), (access.packed, "packed "), (access.speculable, "speculable ")];
        let flags: String = flags.into_iter().filter_map(|(is_set, word)| is_set.then_some(word)).collect();
        let address = self.value(address);
        match access.addressing {
            Addressing::Pointer => format!("{flags}[{address}]"),
            Addressing::Element { object, stride, offset } => {
                let offset = if offset == 0 { String::new() } else { format!(" + {offset}") };
                format!("{flags}{}[{address} * {stride}{offset}]", self.object(object))
            }
        }
    }

    fn definitions(&mut self, regs: &[Reg]) -> String {
        let each =
            regs.iter().map(|&reg| format!("{}: {}", self.value(reg.into()), self.function.regs[reg].ty));
        each.collect::<Vec<_>>().join(", ")
    }

    fn value(&mut self, value: Value) -> String {
        match value {
            Value::Reg(reg) => {
                let next = self.regs.len();
                let number = *self.regs.entry(reg).or_insert(next);
                match &self.function.regs[reg].name {
                    Some(name) => format!("%{name}.{number}"),
                    None => format!("%{number}"),
                }
            }
            Value::Const(Type::Bool, bits) => (bits != 0).to_string(),
            Value::Const(Type::Ptr(_), _) => "null".into(),
            Value::Const(Type::I32, bits) => (bits as i32).to_string(),
            Value::Const(Type::F32, bits) => format!("{:?}", f32::from_bits(bits as u32)),
            Value::Const(ty, bits) => match value.as_float() {
                Some(float) => format!("{float:?}_{ty}"),
                None => format!("{}_{ty}", ty.signed(bits)),
            },
            Value::Address { object, space: Space::Generic, offset } => {
                format!("generic {}{offset:+}", self.object(object))
            }
            Value::Address { object, offset: 0, .. } => self.object(object),
            Value::Address { object, offset, .. } => format!("{}{offset:+}", self.object(object)),
        }
    }

    fn object(&mut self, id: ObjectId) -> String {
        let name = &self.module.objects[id].name;
        if !self.objects.contains(&id) {
            self.objects.push(id);
        }
        let earlier = self.objects.iter().take_while(|&&other| other != id);
        match earlier.filter(|&&other| self.module.objects[other].name == *name).count() {
            0 if !name.is_empty() => format!("@{name}"),
            namesakes => format!("@{name}.{namesakes}"),
        }
    }

    fn label(&mut self, label: Label) -> String {
        let next = self.labels.len();
        format!("L{}", self.labels.entry(label).or_insert(next))
    }
}
