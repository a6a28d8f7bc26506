//! The instruction set. No operation traps: where C leaves a result undefined, it is some value.

use crate::{FuncId, Label, ObjectId, Type, Var};

/// What an instruction does. Each variant lists its operands in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[a]`, giving the same type.
    Unary(Unary),
    /// `[a, b]` of one type, giving that type.
    Binary(Binary),
    /// `[a, b]` of one type, giving `Bool`.
    Compare(Compare),
    /// `[a]`, giving the result's type.
    Convert(Convert),
    /// `[condition, if true, if false]`.
    Select,
    /// `[a, b, c]`: `a * b + c`, rounded once or twice as the device prefers.
    Mad,

    /// `[pointer, index]`: moves by `index * scale` bytes. The index is a signed `I32` or `I64`.
    /// An offset that overflows is out of range for good.
    PtrAdd { scale: i32 },
    /// `[a, b]`: the distance in bytes, as an `I32`.
    PtrDiff,
    /// `[address, guard]`, giving consecutive components of one type; all zero unless the guard holds.
    Load(Access),
    /// `[address, guard, components...]`; dropped unless the guard holds.
    Store(Access),
    /// `[address, guard, value]`, or `[address, guard, expected, value]` for `CompareExchange`.
    /// Gives the old value; zero unless the guard holds.
    Atomic(Atomic, Access),
    /// `[pointer]`: the sanitizer's record of an access as the source declares it.
    Check(Check),
    /// The declaration of a private object is reached. Zero init turns this into `Zero`.
    Declare(ObjectId),
    /// Clears a whole object. The work-items of a group clear a local one together.
    Zero(ObjectId),
    /// Waits for the work-group, and orders its accesses to the named memory.
    Barrier { local: bool, global: bool },
    /// Orders one work-item's accesses.
    Fence,
    /// `[Bool]`: waits for the work-group, and gives whether that holds for any of its work-items.
    Vote,

    /// A fact about the launch or the device: an `I32`, or a `Bool` where noted.
    Query(Query),
    /// `[image]`, giving an `I32`. An image is a global pointer to its tightly packed pixels.
    ImageInfo(ImageField),
    /// A value that the host supplies with each launch. Only passes make these.
    Input(Input),
    /// `[components of the arguments...]` for the `Module::formats` entry with this index. Gives an
    /// `I32`: 0, or -1 if the output is full.
    Print(u32),
    /// `[arguments...]`, giving the function's results.
    Call(FuncId),

    /// Reads a mutable variable. Passes use these on the way into and out of SSA form.
    Get(Var),
    /// `[value]`.
    Set(Var),

    /// `[condition]`, with a block for true and one for false.
    If(Label),
    /// `[I32 selector]`: runs the block whose `cases` hold it, or else the last. No fall-through.
    Switch(Label),
    /// One block, which `Break` can leave early.
    Scope(Label),
    /// `[first values of the block's parameters...]`, with one block.
    Loop(Label, Unroll),

    /// `[results...]`: leaves the enclosing construct with this label, of any kind and depth.
    Break(Label),
    /// `[next values of the parameters...]`: restarts the enclosing loop with this label.
    Continue(Label),
    /// `[results...]`.
    Return,
    /// Ends a block whose last construct never completes.
    Unreachable,
}

impl Op {
    pub fn is_jump(self) -> bool {
        matches!(self, Op::Break(_) | Op::Continue(_) | Op::Return | Op::Unreachable)
    }

    /// The label of a construct.
    pub fn label(self) -> Option<Label> {
        match self {
            Op::If(label) | Op::Switch(label) | Op::Scope(label) | Op::Loop(label, _) => Some(label),
            _ => None,
        }
    }

    /// The construct that a jump names.
    pub fn target(self) -> Option<Label> {
        match self {
            Op::Break(label) | Op::Continue(label) => Some(label),
            _ => None,
        }
    }

    pub fn label_mut(&mut self) -> Option<&mut Label> {
        match self {
            Op::If(label) | Op::Switch(label) | Op::Scope(label) | Op::Loop(label, _) => Some(label),
            Op::Break(label) | Op::Continue(label) => Some(label),
            _ => None,
        }
    }

    pub fn access(self) -> Option<Access> {
        match self {
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => Some(access),
            _ => None,
        }
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => Some(access),
            _ => None,
        }
    }

    /// Whether the result depends on the operands alone, and nothing else happens.
    pub fn is_pure(self) -> bool {
        matches!(
            self,
            Op::Unary(_)
                | Op::Binary(_)
                | Op::Compare(_)
                | Op::Convert(_)
                | Op::Select
                | Op::Mad
                | Op::PtrAdd { .. }
                | Op::PtrDiff
                | Op::Query(_)
                | Op::ImageInfo(_)
                | Op::Input(_)
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// Of an integer or a `Bool`.
    Not,
    Neg,
    /// Leading zeros; the type's width for zero.
    Clz,
    Popcount,
    FNeg,
    FAbs,
    Floor,
    Ceil,
    Trunc,
    /// To nearest, ties to even.
    Rint,
    /// This and the following functions are only as accurate as the device's own.
    Sqrt,
    Rsqrt,
    Sin,
    Cos,
    Tan,
    Exp2,
    Log2,
    /// A rounding barrier: the same float, but no driver can fuse or reassociate across it.
    Pin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// The high half of the unsigned product of two `I32`s.
    UMulHi,
    SDiv,
    UDiv,
    SRem,
    URem,
    /// This and the next two also take `Bool`s.
    And,
    Or,
    Xor,
    /// Shift counts are taken modulo the type's width.
    Shl,
    LShr,
    AShr,
    SMin,
    SMax,
    UMin,
    UMax,
    FAdd,
    FSub,
    FMul,
    FDiv,
    /// With a NaN operand, this and `FMax` give either operand.
    FMin,
    FMax,
}

impl Binary {
    pub fn is_float(self) -> bool {
        use Binary::*;
        matches!(self, FAdd | FSub | FMul | FDiv | FMin | FMax)
    }

    pub fn commutes(self) -> bool {
        use Binary::*;
        matches!(self, Add | Mul | UMulHi | And | Or | Xor | SMin | SMax | UMin | UMax | FAdd | FMul)
    }
}

/// Swap the operands for "greater". Pointers take `Eq`, `Ne`, `ULt` and `ULe`; `Bool`s the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Eq,
    Ne,
    SLt,
    SLe,
    ULt,
    ULe,
    FEq,
    /// True with a NaN operand, unlike the other three.
    FNe,
    FLt,
    FLe,
}

impl Compare {
    pub fn is_float(self) -> bool {
        matches!(self, Compare::FEq | Compare::FNe | Compare::FLt | Compare::FLe)
    }

    /// The opposite test, and whether it takes the operands swapped. Ordered float tests have none.
    pub fn negated(self) -> Option<(Compare, bool)> {
        use Compare::*;
        Some(match self {
            Eq => (Ne, false),
            Ne => (Eq, false),
            FEq => (FNe, false),
            FNe => (FEq, false),
            SLt => (SLe, true),
            SLe => (SLt, true),
            ULt => (ULe, true),
            ULe => (ULt, true),
            FLt | FLe => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convert {
    /// From a `Bool` or an integer to a wider integer.
    ZExt,
    SExt,
    /// To a narrower integer.
    Narrow,
    /// Integer to float, to nearest.
    SToF,
    UToF,
    /// Float to integer, towards zero.
    FToS,
    FToU,
    /// Between float types, to nearest.
    FResize,
    /// Between an integer and a float of one width.
    Bitcast,
    /// Between a pointer and an `I32`.
    PtrToInt,
    IntToPtr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    Add,
    Sub,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    Exchange,
    CompareExchange,
}

/// How a load, store or atomic finds its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub addressing: Addressing,
    /// The address need not be a multiple of the component's size, as in a packed struct. Otherwise it is
    /// rounded down to one.
    pub packed: bool,
    pub volatile: bool,
    /// The guard operand covers the object's bounds. If it is the constant true, they were proved.
    pub guarded: bool,
}

/// What OpenCL's own rules ask of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Check {
    pub size: u32,
    pub align: u32,
    pub write: bool,
}

impl Access {
    /// An ordinary access through a pointer.
    pub const PLAIN: Access =
        Access { addressing: Addressing::Pointer, packed: false, volatile: false, guarded: false };

    pub fn object(self) -> Option<ObjectId> {
        match self.addressing {
            Addressing::Pointer => None,
            Addressing::Element { object, .. } => Some(object),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Addressing {
    /// The address operand is a pointer.
    Pointer,
    /// After pointer resolution: the address operand is an `I32` index, and the bytes start at
    /// `index * stride + offset` in `object`.
    Element { object: ObjectId, stride: u32, offset: u32 },
}

/// The dimensions are 0, 1 and 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    GlobalId(u8),
    LocalId(u8),
    GroupId(u8),
    GlobalSize(u8),
    LocalSize(u8),
    GroupCount(u8),
    GlobalOffset(u8),
    WorkDim,
    /// The work-item's position in its group, counted along x first.
    LocalIndex,
    /// A `Bool`: whether this device's `Mad` is known to round once.
    FusedMad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ImageField {
    Width,
    /// 1 for the 1D kinds.
    Height,
    /// The depth of a 3D image, the length of an array, or 1.
    Depth,
    /// OpenCL's number for it, such as `0x10B5` for `CL_RGBA`.
    ChannelOrder,
    /// OpenCL's number for it, such as `0x10D2` for `CL_UNORM_INT8`.
    ChannelType,
}

/// Arguments are named by their position in the kernel's signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Input {
    /// One four-byte word of an argument passed by value, as an `I32` or `F32`.
    Word {
        arg: u32,
        word: u32,
        ty: Type,
    },
    /// The size in bytes of a buffer or image.
    Size {
        arg: u32,
    },
    /// Where a buffer starts in the memory that it shares, in bytes: a multiple of 16.
    Offset {
        arg: u32,
    },
    Image {
        arg: u32,
        field: ImageField,
    },
    /// The id of the first work-group in this slice of the launch.
    FirstGroup(u8),
    GroupCount(u8),
    GlobalOffset(u8),
    WorkDim,
    /// The size in bytes of the `printf` buffer.
    PrintSize,
    Meter(Meter),
    /// Zero, which the driver cannot know.
    Zero,
}

/// What the watchdog is told for each dispatch. Work is counted in the units of `passes::cost`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Meter {
    /// The work that a work-item starts with, and then draws at a time.
    Chunk,
    /// How many chunks one work-item may draw.
    ItemChunks,
    /// How many chunks the whole dispatch may draw.
    PoolChunks,
    /// The extra work of an atomic on an address that all work-items share.
    Crowd,
    /// The word of the status that says why the launch was stopped.
    StopAt,
    /// The word of the status that counts this dispatch's chunks.
    PoolAt,
}

/// What `#pragma unroll` asked of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unroll {
    Auto,
    Never,
    Full,
    By(u32),
}
