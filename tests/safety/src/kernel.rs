//! A generated kernel, as a tree that can be both printed and interpreted.

/// An integer type, or a float that is only moved.
#[derive(Clone, Copy, PartialEq)]
pub struct Scalar {
    pub name: &'static str,
    pub bytes: u32,
    pub signed: bool,
}

impl Scalar {
    pub const CHAR: Scalar = Scalar { name: "char", bytes: 1, signed: true };
    pub const UCHAR: Scalar = Scalar { name: "uchar", bytes: 1, signed: false };
    pub const SHORT: Scalar = Scalar { name: "short", bytes: 2, signed: true };
    pub const USHORT: Scalar = Scalar { name: "ushort", bytes: 2, signed: false };
    pub const INT: Scalar = Scalar { name: "int", bytes: 4, signed: true };
    pub const UINT: Scalar = Scalar { name: "uint", bytes: 4, signed: false };
    pub const LONG: Scalar = Scalar { name: "long", bytes: 8, signed: true };
    pub const FLOAT: Scalar = Scalar { name: "float", bytes: 4, signed: false };

    /// Converts `value` to this type.
    pub fn wrap(self, value: i64) -> i64 {
        let unused = 64 - 8 * self.bytes;
        if self.signed { value << unused >> unused } else { ((value as u64) << unused >> unused) as i64 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Global,
    Constant,
    Local,
    Private,
}

impl Space {
    pub const ALL: [Space; 4] = [Space::Global, Space::Constant, Space::Local, Space::Private];
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The object is an argument, which the host sizes.
    Argument,
    Array,
    Image,
}

#[derive(Clone)]
pub struct Object {
    pub name: String,
    pub space: Space,
    pub kind: Kind,
    /// The size is in bytes. Buffers and images have one for each launch instead.
    pub size: u32,
    pub readable: bool,
    pub writable: bool,
    /// Local or private memory is left as it starts, and not given [`initial`] values.
    pub starts_zero: bool,
}

impl Object {
    pub fn is_buffer(&self) -> bool {
        self.kind != Kind::Array && self.space != Space::Local
    }

    /// Gives the type in which an array is declared, filled and hashed.
    pub fn unit(&self) -> Scalar {
        if self.size.is_multiple_of(4) { Scalar::UINT } else { Scalar::UCHAR }
    }
}

/// Gives the first value of an array's element.
pub fn initial(index: u32) -> u32 {
    index * 3 + 1
}

/// The scalar arguments have these types, and are the first variables.
pub const SCALARS: [Scalar; 4] = [Scalar::INT, Scalar::INT, Scalar::UINT, Scalar::LONG];
/// Each address space's array of pointers has this many elements.
pub const SLOTS: usize = 3;
/// All work-items store this where they may race, so that their order does not matter.
pub const PATTERN: i64 = 0x5a5a_5a5a_5a5a_5a5a;

#[derive(Clone)]
pub struct Expr {
    /// The result is converted to this, and so are the operands of a `Binary`.
    pub ty: Scalar,
    pub form: Form,
}

#[derive(Clone)]
pub enum Form {
    Constant(i64),
    Variable(usize),
    /// This calls a work-item function with a dimension.
    Query(&'static str, usize),
    Cast(Box<Expr>),
    /// The operation is an operator, `min` or `max`.
    Binary(&'static str, Box<[Expr; 2]>),
    Select(Box<[Expr; 3]>),
}

/// A scalar or vector type.
#[derive(Clone, Copy)]
pub struct DataType {
    pub component: Scalar,
    pub components: u32,
}

impl DataType {
    pub fn bytes(self) -> u32 {
        self.component.bytes * self.components
    }
}

/// What pointer arithmetic counts in.
#[derive(Clone, Copy)]
pub enum Step {
    Data(DataType),
    /// The step is an array of this many bytes.
    Row(u32),
}

#[derive(Clone)]
pub enum Pointer {
    Object(usize),
    Null,
    /// This is the one pointer variable of the address space.
    Variable,
    /// This is an element of the address space's array of pointers.
    Slot(Expr),
    Add {
        base: Box<Pointer>,
        step: Step,
        index: Expr,
        subtract: bool,
    },
    Select(Expr, Box<[Pointer; 2]>),
    /// The pointer is cast to an integer and back, perhaps with a number added in between.
    Bits(Box<Pointer>, Option<Expr>),
    /// The pointer is made from the bytes at this global pointer.
    Loaded(Box<Pointer>),
}

/// How a load or store uses its pointer.
#[derive(Clone)]
pub enum AccessKind {
    Plain,
    Volatile,
    /// The access is to the upper half of a vector twice as long.
    High,
    /// The access is to a member of a packed struct, after one byte.
    Packed,
    /// The access is `vloadn` or `vstoren`, with this offset.
    Vector(Expr),
    /// The access is `vload_half` or `vstore_half`, with this offset.
    Half(Expr),
}

#[derive(Clone)]
pub struct Access {
    pub space: Space,
    pub pointer: Pointer,
    pub data: DataType,
    pub kind: AccessKind,
}

/// These calls store through their last argument. Each entry has the text before that, its type, and the bits
/// stored.
pub const BUILTINS: [(&str, &str, u32); 5] = [
    ("frexp(8.0f, ", "int", 4),
    ("remquo(9.0f, 3.0f, ", "int", 3),
    ("fract(2.5f, ", "float", 0x4000_0000),
    ("modf(1.5f, ", "float", 0x3f80_0000),
    ("sincos(0.0f, ", "float", 0x3f80_0000),
];

/// Everything that is read goes into the work-item's hash, and what is stored is made from that hash.
#[derive(Clone)]
pub enum Statement {
    Assign(usize, Expr),
    /// This sets the address space's pointer variable, or with an index one of its slots.
    SetPointer(Space, Option<Expr>, Pointer),
    /// The variable gets the first component.
    Load(usize, Access),
    /// A `racing` store writes the [`PATTERN`].
    Store {
        access: Access,
        racing: bool,
    },
    Atomic {
        function: &'static str,
        space: Space,
        pointer: Pointer,
        racing: bool,
    },
    /// This calls one of the [`BUILTINS`].
    Builtin(usize, Space, Pointer),
    /// The read has no sampler if `addressing` is absent.
    ReadImage {
        image: usize,
        addressing: Option<&'static str>,
        at: [Expr; 2],
    },
    WriteImage {
        image: usize,
        at: [Expr; 2],
        racing: bool,
    },
    If(Expr, [Vec<Statement>; 2]),
    Loop(Box<Loop>),
    Break,
    Continue,
}

#[derive(Clone)]
pub struct Loop {
    pub counter: usize,
    pub first: Expr,
    pub condition: Expr,
    pub next: Expr,
    /// The condition is tested after the body, as in `do … while`.
    pub tests_after: bool,
    pub body: Vec<Statement>,
}

/// What happens between two barriers.
pub enum Phase {
    /// A `Break` or `Continue` outside any loop ends it.
    Statements(Vec<Statement>),
    Copy(Box<Copy>),
}

pub struct Copy {
    pub data: DataType,
    pub global: Pointer,
    pub local: Pointer,
    pub to_local: bool,
    pub count: Expr,
    pub stride: Option<Expr>,
}

pub struct Kernel {
    pub objects: Vec<Object>,
    pub variables: Vec<Scalar>,
    pub phases: Vec<Phase>,
    /// Only one work-item of a launch acts, so that it can do anything without racing.
    pub has_one_actor: bool,
    /// The kernel may make pointers that the rules tie to no particular object. Its loops end whatever it
    /// reads.
    pub forges_pointers: bool,
    /// Private, local and global pointers are all generic, and atomics are C11's.
    pub is_generic: bool,
}
