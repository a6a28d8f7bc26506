//! Defines a whole program: its functions, memory objects and kernel signatures.

use crate::{Function, Space, Span, Type, Value};
use cranelift_entity::{PrimaryMap, entity_impl};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FuncId(u32);
entity_impl!(FuncId, "fn");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(u32);
entity_impl!(ObjectId, "@");

/// A module is a whole program. Its calls form no cycle.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: PrimaryMap<FuncId, Function>,
    pub objects: PrimaryMap<ObjectId, Object>,
    pub kernels: Vec<Kernel>,
    pub formats: Vec<Format>,
    /// The build options allow approximate division and roots, and contraction across statements.
    pub relaxed_math: bool,
    /// The program forbids fusing a product with a sum.
    pub no_contraction: bool,
    /// The build options ask for arithmetic on doubles to be done in float.
    pub double_as_float: bool,
}
crate::codec!(struct Module {
    functions, objects, kernels, formats, relaxed_math, no_contraction, double_as_float,
});

impl Module {
    /// Returns a pointer to the first byte of `object`.
    pub fn address(&self, object: ObjectId) -> Value {
        Value::Address { object, space: self.objects[object].space, offset: 0 }
    }
}

/// An object is a run of bytes that pointers cannot leave. A private object is used by one function only.
#[derive(Clone, Debug)]
pub struct Object {
    /// The name is empty for a temporary.
    pub name: Arc<str>,
    pub span: Span,
    pub space: Space,
    /// The size is in bytes, and below 2 GiB. It is zero where the storage says that it is known only at
    /// launch.
    pub size: u32,
    pub shape: Shape,
    pub storage: Storage,
}
crate::codec!(struct Object { name, span, space, size, shape, storage });

impl Object {
    pub fn is_private_variable(&self) -> bool {
        self.space == Space::Private && self.storage == Storage::Variable
    }

    pub fn is_local_variable(&self) -> bool {
        self.space == Space::Local && self.storage == Storage::Variable
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    /// The object is a private or local variable.
    Variable,
    /// The object is a string, a `__constant` variable or a `const` global one, with all its bytes.
    Table { bytes: Arc<[u8]>, relocations: Vec<Relocation> },
    /// The object is a global variable, which starts with these bytes and keeps its own from launch to launch.
    Persistent { bytes: Arc<[u8]>, relocations: Vec<Relocation> },
    /// The object is a buffer or image argument, sized at launch. Objects with one `memory` may overlap.
    Buffer { arg: u32, memory: u32 },
    /// The object holds the bytes of a struct passed by value, which are never written.
    Argument { arg: u32 },
    /// The object holds the variables that a target has no room for, for all work-items of a dispatch. Its size is
    /// that of one group's, and its space is local if any of them is.
    Spill,
    /// `printf` writes to this object, which is sized at launch.
    Print,
    /// The watchdog counts in this object.
    Status,
    /// The watchdog saves suspended work-groups in this object, which is sized at launch.
    Suspended,
    /// The sanitizer writes to this object.
    Findings,
}
crate::codec!(enum Storage {
    Variable, Table { bytes, relocations }, Persistent { bytes, relocations }, Buffer { arg, memory },
    Argument { arg }, Spill, Print, Status, Suspended, Findings,
});

/// The four bytes `at` this offset of a table hold a pointer to byte `offset` of `object`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relocation {
    pub at: u32,
    pub object: ObjectId,
    pub offset: i32,
}

/// A shape is an outline of a source type. An object's parts get their names from it, and hosts lay out
/// structs by it.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// This is a scalar whose type is not a number, or is not known.
    Scalar {
        signed: bool,
    },
    Number(Number),
    /// The `length` of an array with no stated size is 0.
    Array {
        length: u32,
        stride: u32,
        element: Arc<Shape>,
    },
    /// Each member has its name, offset and shape, in order of offset.
    Record(Arc<[(String, u32, Shape)]>),
    /// A union is outlined as a record of its first member alone.
    Union(Arc<Shape>),
}
crate::codec!(enum Shape {
    Scalar { signed }, Number(number), Array { length, stride, element }, Record(members), Union(first),
});

impl Shape {
    /// Returns a suffix such as `_2_x` for the scalar at `offset`, and whether that scalar is signed.
    pub fn part(&self, mut offset: u32) -> (String, bool) {
        let mut shape = self;
        let mut suffix = String::new();
        loop {
            match shape {
                Shape::Scalar { signed } | Shape::Number(Number { signed, components: 1, .. }) => {
                    return (suffix, *signed);
                }
                Shape::Number(Number { ty, components, signed }) => {
                    let component = offset / ty.bytes();
                    match ["x", "y", "z", "w"].get(component as usize) {
                        Some(letter) if *components <= 4 => suffix += &format!("_{letter}"),
                        _ => suffix += &format!("_s{component:x}"),
                    }
                    return (suffix, *signed);
                }
                Shape::Union(first) => shape = first,
                Shape::Array { stride, element, .. } => {
                    suffix += &format!("_{}", offset / stride.max(&1));
                    offset %= stride.max(&1);
                    shape = element;
                }
                Shape::Record(members) => {
                    let Some((name, start, member)) = members.iter().rfind(|(_, start, _)| *start <= offset)
                    else {
                        return (suffix, false);
                    };
                    suffix += &format!("_{name}");
                    offset -= start;
                    shape = member;
                }
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    pub span: Span,
    /// The function takes one parameter for each component of a `Value` argument, and one for each other
    /// argument.
    pub function: FuncId,
    pub args: Vec<Argument>,
    /// `reqd_work_group_size` sets this.
    pub required_local_size: Option<[u32; 3]>,
    /// The local size need not divide the global size, and the last groups are then smaller.
    pub allows_uneven_groups: bool,
    /// This is the text of `CL_KERNEL_ATTRIBUTES`, such as `vec_type_hint(float4) reqd_work_group_size(8,8,1)`.
    pub attributes: String,
    /// `intel_reqd_sub_group_size` sets this to one of [`SUB_GROUP_SIZES`].
    pub required_sub_group_size: Option<u32>,
}
crate::codec!(struct Kernel {
    name, span, function, args, required_local_size, allows_uneven_groups, attributes,
    required_sub_group_size,
});

/// A kernel may ask for any of these sizes, on every device. The last is the default.
pub const SUB_GROUP_SIZES: [u32; 3] = [8, 16, 32];

impl Kernel {
    /// Returns the number of work-items in each sub-group but a group's last, which may have fewer.
    pub fn sub_group_size(&self) -> u32 {
        self.required_sub_group_size.unwrap_or(SUB_GROUP_SIZES[SUB_GROUP_SIZES.len() - 1])
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: String,
    /// The name is as WebCL's `getArgInfo` gives it: `float4`, `uint` or a typedef's name, with no `*`.
    pub type_name: String,
    /// The name is as `clGetKernelArgInfo` gives it: `uint*`, `struct point` or `enum mode`, with no qualifiers.
    pub full_type_name: String,
    pub qualifiers: Qualifiers,
    pub span: Span,
    pub kind: ArgumentKind,
    /// This is the outline of the argument's type or, for a pointer, of the type that it points to.
    pub shape: Shape,
}
crate::codec!(struct Argument { name, type_name, full_type_name, qualifiers, span, kind, shape });

/// These are the flags of `CL_KERNEL_ARG_TYPE_QUALIFIER`. Only a pointer has any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    /// What the argument points to is `const` or `__constant`.
    pub is_const: bool,
    pub is_restrict: bool,
    /// What the argument points to is `volatile`.
    pub is_volatile: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ArgumentKind {
    /// The argument is a scalar or vector. Three components take the room of four.
    Value(Number),
    /// The argument is a struct or union. The parameter is a private pointer to a copy that the kernel may
    /// change.
    Record { size: u32, shape: Shape },
    /// The argument is a global, constant or local pointer. `element` is absent unless it points to a scalar
    /// or vector.
    Pointer { space: Space, element: Option<Number>, element_size: u32, is_const: bool },
    /// The parameter is a global pointer.
    Image { kind: ImageKind, access: ImageAccess },
    /// The parameter is an `I32` of `CLK_` flags: 1 for normalised coordinates; 0, 2, 4, 6 or 8 for
    /// addressing none, clamp to edge, clamp, repeat or mirrored repeat; 0x10 nearest or 0x20 linear.
    Sampler,
}
crate::codec!(enum ArgumentKind {
    Value(number), Record { size, shape }, Pointer { space, element, element_size, is_const },
    Image { kind, access }, Sampler,
});

/// A number is a scalar or vector type as the source has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    pub ty: Type,
    pub signed: bool,
    pub components: u32,
}

impl Number {
    /// Returns the size that `sizeof` gives.
    pub fn size(self) -> u32 {
        self.ty.bytes() * self.components.next_power_of_two()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageKind {
    D1,
    D1Buffer,
    D1Array,
    D2,
    D2Array,
    D3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// A format describes one call of `printf`.
#[derive(Clone, Debug, PartialEq)]
pub struct Format {
    pub text: Vec<u8>,
    pub args: Vec<FormatArgument>,
}
crate::codec!(struct Format { text, args });

#[derive(Clone, Debug, PartialEq)]
pub enum FormatArgument {
    /// A constant string takes no operand.
    Text(Vec<u8>),
    /// A string that is known only at run time takes two operands: a pointer, and its length as an `I32`.
    String,
    /// A number takes one operand for each component. A `float` is not promoted, and a pointer is passed as
    /// an `I32`.
    Number(Number),
}
crate::codec!(
    enum FormatArgument {
        Text(text),
        String,
        Number(number),
    }
);

crate::codec!(plain FuncId, ImageAccess, ImageKind, Number, Qualifiers, Relocation, Space);
