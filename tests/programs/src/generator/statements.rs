//! Statements that change or record values.

use super::places::{Site, integer};
use super::types::{Int, Pointer, RecordKind, Space, Type};
use super::{ATOMICS, GROUP, Generator, ROLLED, SLICE};
use std::rc::Rc;

impl Generator<'_> {
    /// Folds all of an object's value into the work-item's checksum.
    pub fn observe(&mut self, text: &str, ty: &Type) -> String {
        match ty {
            Type::Int(int) if int.is_vector() => {
                let lanes = (0..int.lanes)
                    .map(|lane| self.observe(&format!("{text}.s{lane:x}"), &Type::Int(int.scalar())));
                lanes.collect()
            }
            Type::Int(int) if int.bits == 64 => format!("NOTE({text}), NOTE({text} >> 32);\n"),
            Type::Int(_) => format!("NOTE({text});\n"),
            Type::Pointer(pointer) => self.observe(&format!("(*{text})"), &pointer.target),
            Type::Array(element, length) => {
                let i = self.name("i");
                format!(
                    "{ROLLED}for (int {i} = 0; {i} < {length}; {i}++) {{\n{}}}\n",
                    self.observe(&format!("{text}[{i}]"), element)
                )
            }
            Type::Record(record) => {
                let count = if record.kind == RecordKind::Union { 1 } else { record.members.len() };
                let members = record.members.iter().take(count).enumerate();
                members
                    .map(|(index, ty)| self.optional(|this| this.observe(&format!("{text}.m{index}"), ty)))
                    .collect()
            }
        }
    }

    fn observe_value(&mut self, int: Int, value: &str) -> String {
        let name = self.name("t");
        format!("{{\n{int} {name} = {value};\n{}}}\n", self.observe(&name, &Type::Int(int)))
    }

    /// Returns a statement with no other inside it.
    pub fn simple_statement(&mut self) -> String {
        match self.below(16) {
            0..=3 => {
                let int = self.int_type();
                let value = self.expression(int, 3);
                self.observe_value(int, &value)
            }
            4..=6 => self.copy(),
            7 => {
                format!("{} {} (({}), 1);\n", self.condition(1), self.pick(&["&&", "||"]), self.assignment())
            }
            8 => self.step(),
            9 if self.context.in_kernel => {
                let counter = self.below(ATOMICS.len() as u32);
                format!(
                    "{}(tally + {counter}, {});\n",
                    ATOMICS[counter as usize],
                    self.expression(Int::UINT, 1)
                )
            }
            10 => self.vector_store().unwrap_or_else(|| self.copy()),
            _ => self.assignment() + ";\n",
        }
    }

    /// Returns an integer object, or some lanes of one.
    fn target(&mut self) -> (String, Int) {
        let (text, int) = integer(self.find(1, &|site| site.writable && matches!(site.ty, Type::Int(_))));
        if int.is_vector() && self.one_in(2) {
            let count = if self.one_in(2) { 1 } else { self.vector_lanes().min(int.lanes) };
            return (text + &self.swizzle(int.lanes, count, true), int.with_lanes(count));
        }
        (text, int)
    }

    fn assignment(&mut self) -> String {
        let (target, int) = self.target();
        let (operator, value) = match self.below(8) {
            0 | 1 if int.never_overflows() => (self.pick(&["+=", "-=", "*="]), self.right_operand(int, 2)),
            0..=2 => (self.pick(&["^=", "^=", "|=", "&=", "<<=", ">>="]), self.right_operand(int, 2)),
            3 if self.one_in(2) => (self.pick(&["/=", "%="]), self.divisor(int, 1)),
            _ => ("=", self.convertible(int, 2)),
        };
        format!("{target} {operator} {value}")
    }

    /// Records the value of an increment or an assignment.
    fn step(&mut self) -> String {
        let (target, int) = self.target();
        let operator = self.pick(&["++", "--"]);
        let value = match self.below(2) {
            _ if !int.never_overflows() => format!("({target} = {})", self.convertible(int, 1)),
            0 => format!("{operator}{target}"),
            _ => format!("{target}{operator}"),
        };
        self.observe_value(int, &value)
    }

    fn vector_store(&mut self) -> Option<String> {
        let int = self.scalar_type().with_lanes(self.vector_lanes());
        let space = self.pick(&[Space::Private, Space::Global, Space::Local]);
        let pointer = Pointer { space, target: Rc::new(Type::Int(int.scalar())), reach: int.lanes };
        let pointer = self.try_pointer(&pointer, self.context.depth, 1)?;
        Some(format!("vstore{}({}, 0, {pointer});\n", int.lanes, self.expression(int, 2)))
    }

    /// Assigns a whole record or a pointer.
    fn copy(&mut self) -> String {
        match self
            .find(1, &|site| site.is_assignable() && matches!(site.ty, Type::Record(_) | Type::Pointer(_)))
        {
            Some((target, site)) => format!("{target} = {};\n", self.value(&site.ty, site.holds)),
            None => self.assignment() + ";\n",
        }
    }

    /// Returns a value of any type but an array, whose pointers last for `life`.
    pub fn value(&mut self, ty: &Type, life: u32) -> String {
        match ty {
            Type::Int(int) => self.convertible(*int, 2),
            Type::Pointer(pointer) => self.pointer(pointer, life, 2),
            _ => {
                let lasts = |site: &Site| site.holds <= life || !ty.has_pointer(&[Space::Private]);
                match self.find(1, &|site| site.ty == *ty && lasts(site)) {
                    Some((text, _)) if !self.one_in(4) => text,
                    _ => format!("(({}){})", ty.declare("").trim_end(), self.initialiser(ty, Some(life))),
                }
            }
        }
    }

    /// Changes another work-item's slice, between two barriers. All do so in the same way.
    pub fn exchange(&mut self) -> String {
        let shared =
            self.spaces.iter().copied().filter(|space| matches!(space, Space::Global | Space::Local));
        let space = self.pick(&shared.collect::<Vec<_>>());
        let fence = space.prefix().trim_end().to_uppercase();
        let peer = format!("PEER({})", 1 + self.below(GROUP - 1));
        let slice = format!("({} + ({peer} - LID) * {SLICE})", space.root());
        let site = Site::value(Type::Pointer(self.slice(space)), 0);
        let scope = std::mem::take(&mut self.scope);
        self.add_counter("u", Int::UINT);
        let (target, int) = integer(self.find_in(slice, &site, 0, &|site| matches!(site.ty, Type::Int(_))));
        self.scope = scope;
        let barrier = format!("SYNC(CLK_{fence}_MEM_FENCE);\n");
        format!("{barrier}{target} = rotate({target}, ({int})3) ^ ({})(u + {peer});\n{barrier}", int.scalar())
    }

    /// Calls an earlier function, and uses its result.
    pub fn call(&mut self) -> Option<String> {
        let callable = self.functions.iter().filter(|function| self.context.together || !function.collective);
        let callable: Vec<_> = callable.cloned().collect();
        let function = (!callable.is_empty()).then(|| self.pick(&callable))?;
        Some(self.block(self.context.clone(), |this| {
            let mut text = String::new();
            let life = this.context.depth;
            let mut args = vec![format!("sum, {}, u", this.expression(Int::UINT, 1))];
            args.extend(this.spaces.clone().into_iter().map(|space| match function.collective {
                true => space.root().to_owned(),
                false => this.pointer(&this.slice(space), life, 1),
            }));
            for ty in &function.parameters {
                if let Type::Pointer(Pointer { space: Space::Private, target, reach }) = ty {
                    let length = reach + this.below(2);
                    text += &this.variable_of(Type::Array(target.clone(), length));
                }
                args.push(this.value(ty, life));
            }
            let call = format!("{}({})", function.name, args.join(", "));
            text += &match function.result {
                Some(ty) => this.define(ty, &call),
                None => call + ";\n",
            };
            text + &this.optional(Self::simple_statement)
        }))
    }
}
