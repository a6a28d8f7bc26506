//! Random types, initialisers and declarations.

use super::places::{Site, Variable};
use super::types::{Int, Pointer, Record, RecordKind, Space, Type};
use super::{Generator, SLICE};
use std::rc::Rc;

impl Generator<'_> {
    pub fn scalar_type(&mut self) -> Int {
        Int { bits: self.pick(&[8, 16, 32, 32, 32, 64]), signed: self.one_in(2), lanes: 1 }
    }

    pub fn vector_lanes(&mut self) -> u32 {
        self.pick(&[2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 8, 16])
    }

    pub fn int_type(&mut self) -> Int {
        let lanes = if self.one_in(4) { self.vector_lanes() } else { 1 };
        self.scalar_type().with_lanes(lanes)
    }

    /// Returns a pointer to some part of the shared type, of which every function can make one.
    fn common_pointer(&mut self) -> Pointer {
        let mut target = self.shared.clone();
        let mut length = SLICE;
        while self.one_in(2) {
            (target, length) = match &target {
                Type::Array(element, length) => ((**element).clone(), *length),
                Type::Record(record) if record.kind == RecordKind::Struct => (self.pick(&record.members), 1),
                _ => break,
            };
        }
        Pointer {
            space: self.pick(&self.spaces.clone()),
            target: Rc::new(target),
            reach: 1 + self.below(length),
        }
    }

    fn any_type(&mut self, pointers: bool) -> Type {
        loop {
            let ty = match self.below(10) {
                0 | 1 => Type::Array(Rc::new(self.any_type(pointers)), 1 + self.below(5)),
                2..=4 if !self.records.is_empty() => Type::Record(self.pick(&self.records.clone())),
                5 | 6 if pointers => Type::Pointer(self.common_pointer()),
                _ => Type::Int(self.int_type()),
            };
            if ty.size() <= 16 << self.scale && (pointers || !ty.has_pointer(&Space::ALL)) {
                return ty;
            }
        }
    }

    /// Any type but an array. Nor a pointer to one, to spare functions their declarators.
    pub fn result_type(&mut self) -> Type {
        loop {
            match self.any_type(true) {
                Type::Array(..) => {}
                Type::Pointer(pointer) if matches!(*pointer.target, Type::Array(..)) => {}
                ty => return ty,
            }
        }
    }

    /// Returns the caller declares what a private pointer needs to point to.
    pub fn parameter_type(&mut self) -> Type {
        if self.one_in(3) {
            Type::Pointer(Pointer {
                space: Space::Private,
                target: Rc::new(self.any_type(true)),
                reach: 1 + self.below(3),
            })
        } else {
            self.result_type()
        }
    }

    fn union_member(&mut self, size: u32) -> Type {
        let scalar = self.scalar_type();
        match size * 8 / scalar.bits {
            1 => Type::Int(scalar),
            count if self.one_in(3) => Type::Int(scalar.with_lanes(count)),
            count => Type::Array(Rc::new(Type::Int(scalar)), count),
        }
    }

    fn record(&mut self, pointers: bool) -> String {
        let (kind, keyword) = match self.below(6) {
            0 | 1 => (RecordKind::Union, "union"),
            2 => (RecordKind::Packed, "struct __attribute__((packed))"),
            _ => (RecordKind::Struct, "struct"),
        };
        let union_size = self.pick(&[8, 16]);
        let members = (0..2 + self.below(3)).map(|_| match kind {
            RecordKind::Union => self.union_member(union_size),
            RecordKind::Packed => Type::Int(self.scalar_type()),
            RecordKind::Struct => self.any_type(pointers),
        });
        let members: Vec<_> = members.collect();
        let lines: String =
            members.iter().enumerate().map(|(i, ty)| ty.declare(&format!("m{i}")) + ";\n").collect();
        let name = self.file_scope_name("T");
        self.records.push(Rc::new(Record { name: name.clone(), kind, members }));
        self.removable(&name, format!("typedef {keyword} {{\n{lines}}} {name};\n"))
    }

    /// Chooses the shared type, and declares records and constant tables.
    pub fn file_scope(&mut self) -> String {
        let mut text: String = (0..self.below(3)).map(|_| self.record(false)).collect();
        self.shared = loop {
            match self.any_type(false) {
                Type::Array(..) => {}
                ty => break ty,
            }
        };
        text.extend((0..self.below(3)).map(|_| self.record(true)));
        for _ in 0..self.below(1 + self.scale) {
            let element = if self.one_in(2) { self.shared.clone() } else { self.any_type(false) };
            let ty = Type::Array(Rc::new(element), 1 + self.below(6));
            let name = self.file_scope_name("table");
            let line = format!("constant {} = {};\n", ty.declare(&name), self.initialiser(&ty, None));
            text += &self.removable(&name, line);
            let site = Site { space: Space::Constant, writable: false, ..Site::variable(ty, 0) };
            self.scope.push(Variable { name, site });
        }
        text
    }

    /// With a `life`, pointers in it stay valid that long. Without, it is made of literals.
    pub fn initialiser(&mut self, ty: &Type, life: Option<u32>) -> String {
        let (parts, designators): (Vec<Type>, bool) = match (ty, life) {
            (Type::Int(int), None) => return self.literal(*int),
            (Type::Int(int), Some(_)) => return self.convertible(*int, 1),
            (Type::Pointer(pointer), _) => return self.pointer(pointer, life.unwrap_or(0), 1),
            (Type::Array(element, length), _) => (vec![(**element).clone(); *length as usize], false),
            (Type::Record(record), _) if record.kind == RecordKind::Union => {
                (record.members[..1].to_vec(), false)
            }
            (Type::Record(record), _) => (record.members.clone(), self.one_in(4)),
        };
        let mut items = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let item = self.initialiser(part, life);
            items.push(if designators { format!(".m{index} = {item}") } else { item });
        }
        if designators {
            self.random.shuffle(&mut items);
        }
        // What is left out is zero, which no pointer may be.
        if !ty.has_pointer(&Space::ALL) && self.one_in(3) {
            items.truncate(1 + self.below(items.len() as u32) as usize);
        }
        format!("{{{}}}", items.join(", "))
    }

    /// Declares a variable in the current block.
    pub fn define(&mut self, ty: Type, value: &str) -> String {
        let name = self.name("v");
        let line = format!("{} = {value};\n", ty.declare(&name));
        self.scope.push(Variable { name, site: Site::variable(ty, self.context.depth) });
        line
    }

    pub fn variable_of(&mut self, ty: Type) -> String {
        let value = self.initialiser(&ty, Some(self.context.depth));
        let line = self.define(ty, &value);
        self.removable(&format!("v{}", self.names), line)
    }

    pub fn variable(&mut self) -> String {
        let ty = if self.one_in(4) { Type::Pointer(self.available_pointer()) } else { self.any_type(true) };
        self.variable_of(ty)
    }
}
