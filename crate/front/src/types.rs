//! Defines OpenCL C's types, and their layout in memory.

mod scalar;

pub use scalar::Scalar;

use rustc_hash::FxHashMap;
use std::ops::{Index, IndexMut};
use std::rc::Rc;
use std::sync::Arc;
use webcl_ir::{self as ir, ImageAccess, ImageKind, Shape, Space};

const ATOMIC_TYPES: &str = "int uint long ulong float double size_t ptrdiff_t intptr_t uintptr_t";

const IMAGES: [(ImageKind, &str); 6] = [
    (ImageKind::D1, "image1d_t"),
    (ImageKind::D1Buffer, "image1d_buffer_t"),
    (ImageKind::D1Array, "image1d_array_t"),
    (ImageKind::D2, "image2d_t"),
    (ImageKind::D2Array, "image2d_array_t"),
    (ImageKind::D3, "image3d_t"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An error has already been reported. Nothing that involves this type is reported again.
    Error,
    Void,
    /// A number is a scalar (one component) or a vector. Enums are their underlying integers.
    Number(Scalar, u8),
    Pointer(TypeId),
    /// The qualifiers of the elements are kept on the array.
    Array(TypeId, Option<u32>),
    Record(RecordId),
    /// Only a built-in's parameter leaves the access qualifier open.
    Image(ImageKind, Option<ImageAccess>),
    Sampler,
    Event,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: Kind,
    /// The address space is absent where the source names none.
    pub space: Option<Space>,
    pub is_const: bool,
    pub is_volatile: bool,
    /// Only the description of a kernel's argument uses this.
    pub is_restrict: bool,
    /// This replaces the natural alignment. `aligned` sets it, and a packed struct lowers it.
    pub align: Option<u16>,
    /// The type is spelled `size_t`, `ptrdiff_t`, `intptr_t` or `uintptr_t`, which kernels cannot take.
    pub pointer_sized: bool,
}

impl Type {
    pub const ERROR: Type = Type::of(Kind::Error);
    pub const VOID: Type = Type::of(Kind::Void);
    pub const BOOL: Type = Type::number(Scalar::Bool, 1);
    pub const INT: Type = Type::number(Scalar::Int, 1);
    pub const UINT: Type = Type::number(Scalar::UInt, 1);
    pub const FLOAT: Type = Type::number(Scalar::Float, 1);
    pub const DOUBLE: Type = Type::number(Scalar::Double, 1);

    pub const fn of(kind: Kind) -> Type {
        Type {
            kind,
            space: None,
            is_const: false,
            is_volatile: false,
            is_restrict: false,
            align: None,
            pointer_sized: false,
        }
    }

    pub const fn number(scalar: Scalar, components: u8) -> Type {
        Type::of(Kind::Number(scalar, components))
    }

    /// Returns the type that OpenCL gives this one-word name.
    pub fn named(name: &str) -> Option<Type> {
        let kind = match name {
            "size_t" | "uintptr_t" => return Some(Type { pointer_sized: true, ..Type::UINT }),
            "ptrdiff_t" | "intptr_t" => return Some(Type { pointer_sized: true, ..Type::INT }),
            "cl_mem_fence_flags" | "memory_order" | "memory_scope" => Type::UINT.kind,
            "void" => Kind::Void,
            "bool" | "_Bool" => Type::BOOL.kind,
            "sampler_t" => Kind::Sampler,
            "event_t" => Kind::Event,
            "atomic_flag" => Type::INT.kind,
            // Only the atomic functions may touch an atomic object, so its type needs no mark of its own.
            _ if let Some(plain) = name.strip_prefix("atomic_") => {
                return ATOMIC_TYPES.split(' ').find(|&own| own == plain).and_then(Type::named);
            }
            _ if name.starts_with("image") => {
                let &(kind, _) = IMAGES.iter().find(|&&(_, own)| own == name)?;
                Kind::Image(kind, None)
            }
            _ => {
                let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
                let components = match &name[stem.len()..] {
                    "" => 1,
                    digits @ ("2" | "3" | "4" | "8" | "16") => digits.parse().ok()?,
                    _ => return None,
                };
                Kind::Number(Scalar::named(stem)?, components)
            }
        };
        Some(Type::of(kind))
    }

    pub fn unqualified(self) -> Type {
        Type::of(self.kind)
    }

    /// Adds the qualifiers of `outer`.
    pub fn with_qualifiers_of(self, outer: Type) -> Type {
        Type {
            space: outer.space.or(self.space),
            is_const: self.is_const || outer.is_const,
            is_volatile: self.is_volatile || outer.is_volatile,
            is_restrict: self.is_restrict || outer.is_restrict,
            ..self
        }
    }

    pub fn space(self) -> Space {
        self.space.unwrap_or(Space::Private)
    }

    pub fn as_number(self) -> Option<(Scalar, u8)> {
        match self.kind {
            Kind::Number(scalar, components) => Some((scalar, components)),
            _ => None,
        }
    }

    pub fn as_scalar(self) -> Option<Scalar> {
        match self.kind {
            Kind::Number(scalar, 1) => Some(scalar),
            _ => None,
        }
    }

    /// Returns how many values a value of this type is made of.
    pub fn components(self) -> u8 {
        match self.kind {
            Kind::Number(_, components) => components,
            Kind::Void => 0,
            _ => 1,
        }
    }

    pub fn is_error(self) -> bool {
        self.kind == Kind::Error
    }

    pub fn is_void(self) -> bool {
        self.kind == Kind::Void
    }

    /// Returns whether this is a scalar integer or a `bool`.
    pub fn is_integer(self) -> bool {
        self.as_scalar().is_some_and(|scalar| !scalar.is_float())
    }

    pub fn is_vector(self) -> bool {
        self.components() > 1
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.kind, Kind::Pointer(_))
    }

    pub fn is_array(self) -> bool {
        matches!(self.kind, Kind::Array(..))
    }

    pub fn is_record(self) -> bool {
        matches!(self.kind, Kind::Record(_))
    }

    pub fn is_aggregate(self) -> bool {
        self.is_array() || self.is_record()
    }

    pub fn ir_number(self) -> Option<ir::Number> {
        let (scalar, components) = self.as_number()?;
        let ty = if scalar == Scalar::Bool { ir::Type::I8 } else { scalar.ir() };
        Some(ir::Number { ty, signed: scalar.is_signed(), components: components.into() })
    }
}

#[derive(Clone, Debug)]
pub struct Member {
    /// The name is empty for an anonymous struct or union, whose members count as its parent's.
    pub name: Rc<str>,
    pub ty: Type,
    pub offset: u32,
}

/// A record is a struct or union.
#[derive(Debug)]
pub struct Record {
    pub name: Rc<str>,
    pub is_union: bool,
    /// The record's `{` has been read.
    pub has_body: bool,
    pub is_complete: bool,
    pub members: Vec<Member>,
    pub size: u32,
    pub align: u32,
    /// Some member, at any depth, is `const`.
    pub has_const: bool,
    /// Some member, at any depth, has this type, which the host cannot lay out.
    pub host_incompatible: Option<Type>,
    /// The record has this many members, counting those of nested records.
    pub member_count: u32,
    depth: u32,
    shape: Shape,
}

#[derive(Default)]
pub struct Types {
    inner: Vec<Type>,
    ids: FxHashMap<Type, TypeId>,
    records: Vec<Record>,
}

impl Index<RecordId> for Types {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }
}

impl IndexMut<RecordId> for Types {
    fn index_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.records[id.0 as usize]
    }
}

impl Types {
    /// Objects are smaller than this.
    pub const MAX_SIZE: u64 = 1 << 31;

    fn intern(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with(|| {
            self.inner.push(ty);
            TypeId(self.inner.len() as u32 - 1)
        })
    }

    pub fn pointer_to(&mut self, target: Type) -> Type {
        Type::of(Kind::Pointer(self.intern(Type { space: Some(target.space()), ..target })))
    }

    pub fn array_of(&mut self, element: Type, length: Option<u32>) -> Type {
        let bare = Type { space: None, is_const: false, is_volatile: false, ..element };
        Type::of(Kind::Array(self.intern(bare), length)).with_qualifiers_of(element)
    }

    pub fn declare_record(&mut self, name: Rc<str>, is_union: bool) -> RecordId {
        self.records.push(Record {
            name,
            is_union,
            has_body: false,
            is_complete: false,
            members: Vec::new(),
            size: 0,
            align: 1,
            has_const: false,
            host_incompatible: None,
            member_count: 0,
            depth: 0,
            shape: Shape::Scalar { signed: false },
        });
        RecordId(self.records.len() as u32 - 1)
    }

    /// Lays out the members, each at its type's alignment. Returns false if the record is too large.
    pub fn define_record(&mut self, id: RecordId, mut members: Vec<Member>, least_align: u32) -> bool {
        let mut end = 0u64;
        let mut align = least_align;
        for member in &mut members {
            let start =
                if self[id].is_union { 0 } else { end.next_multiple_of(self.align(member.ty).into()) };
            member.offset = start as u32;
            end = end.max(start + u64::from(self.size(member.ty)));
            align = align.max(self.align(member.ty));
        }
        let size = end.next_multiple_of(align.into());
        if size >= Self::MAX_SIZE {
            return false;
        }
        let named = members.iter().take(if self[id].is_union { 1 } else { usize::MAX });
        let shape = Shape::Record(named.map(|m| (m.name.to_string(), m.offset, self.shape(m.ty))).collect());
        let shape = if self[id].is_union { Shape::Union(Arc::new(shape)) } else { shape };
        let mut has_const = false;
        let mut host_incompatible = None;
        let mut member_count = 0u32;
        let mut depth = 0;
        for member in &members {
            let ty = self.innermost(member.ty);
            let nested = self.record(ty);
            has_const |= ty.is_const || nested.is_some_and(|record| record.has_const);
            let is_incompatible = ty.is_pointer() || ty.pointer_sized || ty.kind == Type::BOOL.kind;
            let own = is_incompatible.then_some(ty);
            host_incompatible =
                host_incompatible.or(own).or(nested.and_then(|record| record.host_incompatible));
            member_count = member_count.saturating_add(nested.map_or(1, |record| record.member_count.max(1)));
            depth = depth.max(self.depth(member.ty));
        }
        let name = self[id].name.clone();
        let size = size as u32;
        self[id] = Record {
            name,
            is_complete: true,
            members,
            size,
            align,
            has_const,
            host_incompatible,
            member_count,
            depth,
            shape,
            ..self[id]
        };
        true
    }

    pub fn record(&self, ty: Type) -> Option<&Record> {
        match ty.kind {
            Kind::Record(id) => Some(&self[id]),
            _ => None,
        }
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match ty.kind {
            Kind::Pointer(id) => Some(self.inner[id.0 as usize]),
            _ => None,
        }
    }

    pub fn element(&self, ty: Type) -> Option<Type> {
        match ty.kind {
            Kind::Array(id, _) => Some(self.part(ty, self.inner[id.0 as usize])),
            _ => None,
        }
    }

    /// Returns the type without any of its array dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some(element) = self.element(ty) {
            ty = element;
        }
        ty
    }

    /// Returns the type of a member or element of `whole`: as qualified, and no better aligned.
    pub fn part(&self, whole: Type, part: Type) -> Type {
        let lowered = whole.align.filter(|&align| u32::from(align) < self.align(part));
        Type { align: lowered.or(part.align), ..part.with_qualifiers_of(whole) }
    }

    /// Returns the positions of the members that lead to `name`, through anonymous members.
    pub fn find_member(&self, ty: Type, name: &str) -> Option<Vec<usize>> {
        self.record(ty)?.members.iter().enumerate().find_map(|(at, member)| match &*member.name {
            "" => Some([vec![at], self.find_member(member.ty, name)?].concat()),
            own => (own == name).then(|| vec![at]),
        })
    }

    /// Returns the type and offset of the element or member at `index`, if there is one.
    pub fn child(&self, ty: Type, index: u32) -> Option<(Type, u32)> {
        if let Kind::Array(_, length) = ty.kind {
            let element = self.element(ty)?;
            let end = (u64::from(index) + 1) * u64::from(self.size(element).max(1));
            let exists = length.map_or(end < Self::MAX_SIZE, |length| index < length);
            return exists.then(|| (element, index * self.size(element)));
        }
        let member = self.record(ty)?.members.get(index as usize)?;
        Some((self.part(ty, member.ty), member.offset))
    }

    pub fn is_complete(&self, ty: Type) -> bool {
        match ty.kind {
            Kind::Void | Kind::Array(_, None) => false,
            Kind::Record(id) => self[id].is_complete,
            _ => true,
        }
    }

    /// Returns the size in bytes. `void` has one, as in GNU C.
    pub fn size(&self, ty: Type) -> u32 {
        match ty.kind {
            Kind::Error | Kind::Void => 1,
            Kind::Number(scalar, components) => scalar.bytes() * u32::from(components).next_power_of_two(),
            Kind::Array(id, length) => self.size(self.inner[id.0 as usize]) * length.unwrap_or(0),
            Kind::Record(id) => self[id].size,
            Kind::Pointer(_) | Kind::Image(..) | Kind::Sampler | Kind::Event => 4,
        }
    }

    pub fn align(&self, ty: Type) -> u32 {
        match (ty.align, ty.kind) {
            (Some(align), _) => align.into(),
            (_, Kind::Array(id, _)) => self.align(self.inner[id.0 as usize]),
            (_, Kind::Record(id)) => self[id].align,
            _ => self.size(ty),
        }
    }

    /// Returns how many pointers, arrays and records lie between the type and its deepest scalar.
    pub fn depth(&self, ty: Type) -> u32 {
        match ty.kind {
            Kind::Pointer(id) if self.inner[id.0 as usize].is_record() => 1,
            Kind::Pointer(id) | Kind::Array(id, _) => 1 + self.depth(self.inner[id.0 as usize]),
            Kind::Record(id) => 1 + self[id].depth,
            _ => 0,
        }
    }

    /// Returns whether two types are compatible as C defines it, leaving out the outermost qualifiers.
    pub fn same(&self, a: Type, b: Type) -> bool {
        let inner = |x: TypeId, y: TypeId| {
            let x = self.inner[x.0 as usize];
            let y = self.inner[y.0 as usize];
            (x.space, x.is_const, x.is_volatile) == (y.space, y.is_const, y.is_volatile) && self.same(x, y)
        };
        match (a.kind, b.kind) {
            (Kind::Error, _) | (_, Kind::Error) => true,
            (Kind::Pointer(x), Kind::Pointer(y)) => inner(x, y),
            (Kind::Array(x, m), Kind::Array(y, n)) => inner(x, y) && m.zip(n).is_none_or(|(m, n)| m == n),
            (Kind::Image(x, m), Kind::Image(y, n)) => x == y && m.zip(n).is_none_or(|(m, n)| m == n),
            (x, y) => x == y,
        }
    }

    /// Returns the IR type of each component of a value. An aggregate stands for its address.
    pub fn ir_type(&self, ty: Type) -> ir::Type {
        match ty.kind {
            Kind::Number(scalar, _) => scalar.ir(),
            Kind::Pointer(id) => ir::Type::Ptr(self.inner[id.0 as usize].space()),
            Kind::Array(..) | Kind::Record(_) => ir::Type::Ptr(ty.space()),
            Kind::Image(..) => ir::Type::Ptr(Space::Global),
            Kind::Error | Kind::Void | Kind::Sampler | Kind::Event => ir::Type::I32,
        }
    }

    pub fn ir_types(&self, ty: Type) -> Vec<ir::Type> {
        vec![self.ir_type(ty); ty.components().into()]
    }

    pub fn shape(&self, ty: Type) -> Shape {
        match (ty.kind, self.element(ty)) {
            (Kind::Array(_, length), Some(element)) => Shape::Array {
                length: length.unwrap_or(0),
                stride: self.size(element),
                element: Arc::new(self.shape(element)),
            },
            (Kind::Record(id), _) => self[id].shape.clone(),
            _ => ty.ir_number().map_or(Shape::Scalar { signed: false }, Shape::Number),
        }
    }

    /// Returns the type as a message spells it, without its outermost qualifiers.
    pub fn show(&self, ty: Type) -> String {
        match ty.kind {
            Kind::Error => "?".into(),
            Kind::Void => "void".into(),
            Kind::Number(scalar, 1) => scalar.name().into(),
            Kind::Number(scalar, components) => format!("{}{components}", scalar.name()),
            Kind::Pointer(id) => {
                let target = self.inner[id.0 as usize];
                let space = target.space.filter(|&space| space != Space::Private).map(space_name);
                let words =
                    [target.is_const.then_some("const"), target.is_volatile.then_some("volatile"), space];
                let qualifiers: String = words.iter().flatten().flat_map(|word| [word, " "]).collect();
                match target.kind {
                    Kind::Pointer(_) => format!("{}{qualifiers}*", self.show(target)),
                    _ => format!("{qualifiers}{} *", self.show(target)),
                }
            }
            Kind::Array(id, length) => {
                let mut text = self.show(self.inner[id.0 as usize]);
                let length = length.map(|length| length.to_string()).unwrap_or_default();
                text.insert_str(text.find('[').unwrap_or(text.len()), &format!("[{length}]"));
                text
            }
            Kind::Record(id) => self[id].name.to_string(),
            Kind::Image(kind, access) => {
                let name = IMAGES.iter().find(|&&(own, _)| own == kind).map_or("", |&(_, name)| name);
                match access {
                    Some(ImageAccess::WriteOnly) => format!("write_only {name}"),
                    Some(ImageAccess::ReadWrite) => format!("read_write {name}"),
                    _ => name.into(),
                }
            }
            Kind::Sampler => "sampler_t".into(),
            Kind::Event => "event_t".into(),
        }
    }
}

pub fn space_name(space: Space) -> &'static str {
    match space {
        Space::Private => "__private",
        Space::Local => "__local",
        Space::Global => "__global",
        Space::Constant => "__constant",
        Space::Generic => "__generic",
    }
}
