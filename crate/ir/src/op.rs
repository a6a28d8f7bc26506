//! Defines the instruction set. No operation traps: where C leaves a result undefined, it is some value.

use crate::{FuncId, Label, ObjectId, Type, Var};

/// An operation says what an instruction does. The comment on each variant gives its operands in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// It takes `[a]`, and gives the same type.
    Unary(Unary),
    /// It takes `[a, b]` of one type, and gives that type.
    Binary(Binary),
    /// It takes `[a, b]` of one type, and gives a `Bool`.
    Compare(Compare),
    /// It takes `[a]`, and converts that to the result's type.
    Convert(Convert),
    /// It takes `[condition, if true, if false]`.
    Select,
    /// It takes `[a, b, c]`, and gives `a * b + c`, rounded once or twice as the device prefers.
    Mad,
    /// It takes `[a, b, c]`, and gives `a * b + c`, rounded once. Passes make it of a `Mad` that the device
    /// is known to fuse.
    Fma,

    /// It takes `[pointer, index]`, and moves the pointer by `index * scale` bytes. The index is a signed
    /// `I32` or `I64`. An offset that overflows is out of range for good.
    PtrAdd { scale: i32 },
    /// It takes `[a, b]`, and gives the distance in bytes as an `I32`.
    PtrDiff,
    /// It takes `[address, guard]`, and gives consecutive components of one type. They are zero unless the
    /// guard holds.
    Load(Access),
    /// It takes `[address, guard, components...]`, and does nothing unless the guard holds.
    Store(Access),
    /// It takes `[address, guard, value]`, or `[address, guard, expected, value]` for `CompareExchange`. It
    /// gives the old value, or zero unless the guard holds.
    Atomic(Atomic, Access),
    /// It takes `[pointer]`, and tells the sanitizer of an access as the source declares it.
    Check(Check),
    /// The declaration of a private object is reached. Zero init turns this into `Zero`.
    Declare(ObjectId),
    /// It clears a whole object. The work-items of a group clear a local one together.
    Zero(ObjectId),
    /// It waits for the work-group, and orders its accesses to the named memory. With `sub_group`, the program
    /// relies on that only within each sub-group.
    Barrier { local: bool, global: bool, sub_group: bool },
    /// It orders one work-item's accesses.
    Fence,
    /// It takes `[Bool]`, waits for the work-group, and gives whether that holds for any of its work-items.
    Vote,
    /// It exchanges values between the work-items that reach it together.
    Collective(Collective),
    /// It exchanges values between all the lanes of one of the device's own subgroups. Only passes make these.
    Lanes(Lanes),

    /// It gives a fact about the launch or the device, as an `I32` or, where noted, a `Bool`.
    Query(Query),
    /// It takes `[image]`, and gives an `I32`. An image is a global pointer to its tightly packed pixels.
    ImageInfo(ImageField),
    /// It gives a value that the host supplies with each launch. Only passes make these.
    Input(Input),
    /// It takes `[operands of the arguments...]` for the `Module::formats` entry with this index. It gives an
    /// `I32`: 0, or -1 if the output is full.
    Print(u32),
    /// It takes `[arguments...]`, and gives the function's results.
    Call(FuncId),
    /// It is a call that reads or writes through its arguments, and that `inline` has put off.
    Invoke(FuncId),

    /// It reads a mutable variable. Passes use these on the way into and out of SSA form.
    Get(Var),
    /// It takes `[value]`, and writes that to a mutable variable.
    Set(Var),

    /// It takes `[condition]`, and has a block for true and one for false.
    If(Label),
    /// It takes `[I32 selector]`, and runs the block whose `cases` hold that, or else the last. No block
    /// falls through.
    Switch(Label),
    /// It has one block, which `Break` can leave early.
    Scope(Label),
    /// It takes `[first values of the block's parameters...]`, and has one block.
    Loop(Label, Unroll),

    /// It takes `[results...]`, and leaves the enclosing construct with this label, of any kind and depth.
    Break(Label),
    /// It takes `[next values of the parameters...]`, and restarts the enclosing loop with this label.
    Continue(Label),
    /// It takes `[results...]`.
    Return,
    /// It ends a block whose last construct never completes.
    Unreachable,
}

impl Op {
    pub fn is_jump(self) -> bool {
        matches!(self, Op::Break(_) | Op::Continue(_) | Op::Return | Op::Unreachable)
    }

    /// Returns the label of a construct.
    pub fn label(self) -> Option<Label> {
        match self {
            Op::If(label) | Op::Switch(label) | Op::Scope(label) | Op::Loop(label, _) => Some(label),
            _ => None,
        }
    }

    /// Returns the construct that a jump names.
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

    /// Returns whether this is a correctly rounded float division or square root, which GPUs lack.
    pub fn is_division_or_root(self) -> bool {
        matches!(self, Op::Binary(Binary::FDiv) | Op::Unary(Unary::Sqrt))
    }

    /// Returns whether the last bits of the result are up to the device. Such an operation is never folded,
    /// so that it gives the same result whether or not its operands are known.
    pub fn is_approximate(self) -> bool {
        use Unary::*;
        matches!(self, Op::Unary(NativeSqrt | Recip | Rsqrt | Sin | Cos | Tan | Exp2 | Log2))
    }

    /// Returns whether the result depends on the operands alone, and nothing else happens.
    pub fn is_pure(self) -> bool {
        matches!(
            self,
            Op::Unary(_)
                | Op::Binary(_)
                | Op::Compare(_)
                | Op::Convert(_)
                | Op::Select
                | Op::Mad
                | Op::Fma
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
    /// The operand is an integer or a `Bool`.
    Not,
    Neg,
    /// It counts leading zeros, and gives the type's width for zero.
    Clz,
    Popcount,
    /// It reverses the bits of an `I32`.
    Reverse,
    /// It gives the bits of the float that equals the half in the low bits of an `I32`.
    WidenHalf,
    /// It gives the bits of the half that is nearest to the float with the bits of an `I32`.
    NarrowToHalf,
    FNeg,
    FAbs,
    Floor,
    Ceil,
    Trunc,
    /// It rounds to the nearest integer, with ties to even.
    Rint,
    /// The root is correctly rounded.
    Sqrt,
    /// This and the following functions are only as accurate as the device's own.
    NativeSqrt,
    Recip,
    Rsqrt,
    Sin,
    Cos,
    Tan,
    Exp2,
    Log2,
    /// It gives the same `F32`, of which a driver can infer nothing. Only the WGSL back end makes it.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// It gives the high half of the unsigned product of two `I32`s.
    UMulHi,
    /// This and `UDot4` give the dot product of the four signed or unsigned bytes of two `I32`s.
    SDot4,
    UDot4,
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
    /// This is correctly rounded, like the three before it.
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

/// There is no "greater", since the operands can be swapped. Pointers take `Eq`, `Ne`, `ULt` and `ULe`, and
/// `Bool`s the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Eq,
    Ne,
    SLt,
    SLe,
    ULt,
    ULe,
    FEq,
    /// It is true with a NaN operand, unlike the other three.
    FNe,
    FLt,
    FLe,
}

impl Compare {
    pub fn is_float(self) -> bool {
        matches!(self, Compare::FEq | Compare::FNe | Compare::FLt | Compare::FLe)
    }

    /// Returns the opposite test, and whether it takes the operands swapped. Ordered float tests have none.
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
    /// This and `SExt` convert a `Bool` or an integer to a wider integer.
    ZExt,
    SExt,
    /// It converts an integer to a narrower one.
    Narrow,
    /// This and `UToF` convert an integer to the nearest float.
    SToF,
    UToF,
    /// This and `FToU` convert a float to an integer, rounding towards zero.
    FToS,
    FToU,
    /// It converts between float types, rounding to nearest.
    FResize,
    /// It keeps the bits, and converts between an integer and a float of one width.
    Bitcast,
    /// This and `IntToPtr` convert between a pointer and an `I32`.
    PtrToInt,
    IntToPtr,
    /// It converts a pointer to or from the generic space, and gives null if its object is not in the new one.
    SpaceCast,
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
    /// It adds an `F32`. Only passes make this, and only for a device that has it.
    FAdd,
}

/// A sub-group is a run of `Kernel::sub_group_size` work-items with consecutive local indices, and a work-item's
/// *lane* is its position in that. A work-item that is not at the instruction supplies zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collective {
    /// It takes `[Bool]`, and gives an `I32` with a bit for each lane in which that holds.
    Ballot,
    /// It takes `[I32, lane]`, and gives the `I32` of that lane, counted modulo the sub-group's size.
    Shuffle,
    /// It takes `[I32, local index]`, and gives the `I32` of that work-item of the whole group.
    GroupShuffle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lanes {
    /// It takes `[Bool]`, and gives whether that holds in any lane.
    Any,
    /// It takes `[Bool, part]`, and gives an `I32` with a bit for each of the 32 lanes from `32 * part` on.
    Ballot,
    /// It takes `[I32, lane]`, and gives the `I32` of that lane.
    Shuffle,
}

/// An access says how a load, store or atomic finds its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub addressing: Addressing,
    /// The address need not be a multiple of the component's size, as in a packed struct. Otherwise it is
    /// rounded down to one.
    pub packed: bool,
    pub volatile: bool,
    /// The guard operand covers the object's bounds. If it is the constant true, they were proved.
    pub guarded: bool,
    /// The results of this load matter only where its guard holds, and need not be zero elsewhere.
    pub speculable: bool,
}

/// A check states what OpenCL's own rules ask of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Check {
    pub size: u32,
    pub align: u32,
    pub write: bool,
}

impl Access {
    /// This is an ordinary access through a pointer.
    pub const PLAIN: Access = Access {
        addressing: Addressing::Pointer,
        packed: false,
        volatile: false,
        guarded: false,
        speculable: false,
    };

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
    /// The address operand is an `I32` index, and the bytes start at `index * stride + offset` in `object`.
    /// Pointer resolution gives every access this mode.
    Element { object: ObjectId, stride: u32, offset: u32 },
}

/// The dimensions are 0, 1 and 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    GlobalId(u8),
    LocalId(u8),
    GroupId(u8),
    GlobalSize(u8),
    /// This is the size of the work-item's own group, and the next is the size that the launch asked for.
    LocalSize(u8),
    EnqueuedLocalSize(u8),
    GroupCount(u8),
    GlobalOffset(u8),
    WorkDim,
    /// This is the work-item's position in its group, counted along x first.
    LocalIndex,
    /// This is the number of work-items in a whole sub-group.
    SubGroupSize,
    /// This is the work-item's position in the device's own subgroup. Only passes ask for it.
    Lane,
    /// This `Bool` says whether the device's `Mad` is known to round once.
    FusedMad,
    /// This `Bool` and the next say whether the device has `WidenHalf` and `NarrowToHalf`.
    WidensHalves,
    NarrowsHalves,
}

impl Query {
    pub fn is_bool(self) -> bool {
        matches!(self, Query::FusedMad | Query::WidensHalves | Query::NarrowsHalves)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum ImageField {
    Width,
    /// The height is 1 for the 1D kinds.
    Height,
    /// This is the depth of a 3D image, the length of an array, or 1.
    Depth,
    /// The value is OpenCL's constant, such as `0x10B5` for `CL_RGBA`.
    ChannelOrder,
    /// The value is OpenCL's constant, such as `0x10D2` for `CL_UNORM_INT8`.
    ChannelType,
}

/// Arguments are named by their position in the kernel's signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Input {
    /// This is one four-byte word of an argument passed by value, as an `I32` or `F32`.
    Word {
        arg: u32,
        word: u32,
        ty: Type,
    },
    /// This is the size in bytes of a buffer or image.
    Size {
        arg: u32,
    },
    /// A buffer starts this many bytes into the memory that it shares. The number is a multiple of 16.
    Offset {
        arg: u32,
    },
    Image {
        arg: u32,
        field: ImageField,
    },
    /// This is the id of the first work-group in this slice of the launch.
    FirstGroup(u8),
    /// This is the number of work-groups along x in this slice.
    DispatchWidth,
    GlobalSize(u8),
    GroupCount(u8),
    GlobalOffset(u8),
    WorkDim,
    /// This is the size in bytes of the `printf` buffer.
    PrintSize,
    Meter(Meter),
    /// The value is zero, which the driver cannot know.
    Zero,
}
crate::codec!(plain Input);

/// A meter is a number that the watchdog is given for each dispatch. Work is counted in the units of
/// `passes::cost`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Meter {
    /// A work-item starts with this much work, and then draws as much at a time.
    Chunk,
    /// One work-item may draw this many chunks.
    ItemChunks,
    /// The whole dispatch may draw this many chunks.
    DispatchChunks,
    /// An atomic on an address that all work-items share counts as this much extra work.
    Contention,
    /// The dispatch's status starts at this word of the status buffer.
    StatusAt,
    /// This number is not zero, and no other dispatch in flight has it.
    Serial,
}

/// This records what `#pragma unroll` asked of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unroll {
    Auto,
    Never,
    Full,
    By(u32),
}
