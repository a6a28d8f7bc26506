//! The types of generated programs, and how they are spelled.

use std::fmt;
use std::rc::Rc;

/// An integer scalar or vector.
#[derive(Clone, Copy, PartialEq)]
pub struct Int {
    pub bits: u32,
    pub signed: bool,
    pub lanes: u32,
}

impl Int {
    pub const UINT: Int = Int { bits: 32, signed: false, lanes: 1 };
    pub const UCHAR: Int = Int { bits: 8, signed: false, lanes: 1 };

    pub fn with_lanes(self, lanes: u32) -> Int {
        Int { lanes, ..self }
    }

    pub fn with_sign(self, signed: bool) -> Int {
        Int { signed, ..self }
    }

    pub fn scalar(self) -> Int {
        self.with_lanes(1)
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    /// Returns whether `+`, `-` and `*` are defined for any two values of this type.
    pub fn never_overflows(self) -> bool {
        match (self.is_vector(), self.bits) {
            (false, 8) => true,
            // Both kinds are promoted to `int`, which cannot hold 65535 * 65535.
            (false, 16) => self.signed,
            _ => !self.signed,
        }
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = ["char", "short", "int", "long"][self.bits.ilog2() as usize - 3];
        write!(f, "{}{name}", if self.signed { "" } else { "u" })?;
        if self.is_vector() { write!(f, "{}", self.lanes) } else { Ok(()) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Private,
    Global,
    Local,
    Constant,
}

impl Space {
    pub const ALL: [Space; 4] = [Space::Private, Space::Global, Space::Local, Space::Constant];

    /// Returns the variable through which a function reaches the work-item's slice of this space.
    pub fn root(self) -> &'static str {
        ["p", "g", "l", "k"][self as usize]
    }

    pub fn prefix(self) -> &'static str {
        ["", "global ", "local ", "constant "][self as usize]
    }
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Int(Int),
    Array(Rc<Type>, u32),
    Record(Rc<Record>),
    Pointer(Pointer),
}

/// A value of this type always points to the first of at least `reach` live elements.
#[derive(Clone, PartialEq)]
pub struct Pointer {
    pub space: Space,
    pub target: Rc<Type>,
    pub reach: u32,
}

#[derive(PartialEq)]
pub struct Record {
    pub name: String,
    pub kind: RecordKind,
    /// Called `m0`, `m1` and so on.
    pub members: Vec<Type>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RecordKind {
    Struct,
    Packed,
    /// Its members are dense and equally large, so a write to one defines them all.
    Union,
}

impl Type {
    /// Declares `name`, which may be empty, as this type.
    pub fn declare(&self, name: &str) -> String {
        match self {
            Type::Int(int) => format!("{int} {name}"),
            Type::Record(record) => format!("{} {name}", record.name),
            Type::Array(element, length) => element.declare(&format!("{name}[{length}]")),
            Type::Pointer(Pointer { space, target, .. }) => {
                let inner = if matches!(**target, Type::Array(..)) {
                    format!("(*{name})")
                } else {
                    format!("*{name}")
                };
                format!("{}{}", space.prefix(), target.declare(&inner))
            }
        }
    }

    /// Size and alignment, with pointers taken as 8 bytes.
    pub fn layout(&self) -> (u32, u32) {
        match self {
            Type::Int(int) => {
                (int.bits / 8 * int.lanes.next_power_of_two(), int.bits / 8 * int.lanes.next_power_of_two())
            }
            Type::Pointer(_) => (8, 8),
            Type::Array(element, length) => (element.size() * length, element.layout().1),
            Type::Record(record) => {
                let mut size = 0u32;
                let mut align = 1;
                for (member_size, member_align) in record.members.iter().map(Type::layout) {
                    match record.kind {
                        RecordKind::Struct => size = size.next_multiple_of(member_align) + member_size,
                        RecordKind::Packed => size += member_size,
                        RecordKind::Union => size = member_size,
                    }
                    if record.kind != RecordKind::Packed {
                        align = align.max(member_align);
                    }
                }
                (size.next_multiple_of(align), align)
            }
        }
    }

    pub fn size(&self) -> u32 {
        self.layout().0
    }

    /// Returns whether every byte is part of an integer, so that all of them have defined values.
    pub fn is_dense(&self) -> bool {
        match self {
            Type::Int(int) => int.lanes != 3,
            Type::Pointer(_) => false,
            Type::Array(element, _) => element.is_dense(),
            Type::Record(record) => {
                let filled: u32 = record.members.iter().map(Type::size).sum();
                record.members.iter().all(Type::is_dense) && filled >= self.size()
            }
        }
    }

    /// Returns whether this is, or has inside it, a pointer to one of `spaces`.
    pub fn has_pointer(&self, spaces: &[Space]) -> bool {
        match self {
            Type::Int(_) => false,
            Type::Pointer(pointer) => spaces.contains(&pointer.space),
            Type::Array(element, _) => element.has_pointer(spaces),
            Type::Record(record) => record.members.iter().any(|member| member.has_pointer(spaces)),
        }
    }
}
