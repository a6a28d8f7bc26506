//! Reads an operation: its name, and whatever it holds that is not an operand.

use super::tokens::{Parsed, spelled};
use super::{Parser, SCALAR_TYPES};
use crate::{
    Access, Atomic, Binary, Check, Collective, Compare, Convert, FuncId, ImageField, Input, Label, Lanes,
    Meter, Op, Query, Type, Unary, Unroll, ValueInfo, Var,
};

const UNARY: &[Unary] = {
    use Unary::*;
    &[
        Not,
        Neg,
        Clz,
        Popcount,
        FNeg,
        FAbs,
        Floor,
        Ceil,
        Trunc,
        Rint,
        Sqrt,
        Rsqrt,
        Sin,
        Cos,
        Tan,
        Exp2,
        Log2,
        NativeSqrt,
        Recip,
        Opaque,
        Reverse,
        WidenHalf,
        NarrowToHalf,
    ]
};
const BINARY: &[Binary] = {
    use Binary::*;
    &[
        Add, Sub, Mul, UMulHi, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, LShr, AShr, SMin, SMax, UMin, UMax,
        FAdd, FSub, FMul, FDiv, FMin, FMax, SDot4, UDot4,
    ]
};
const COMPARE: &[Compare] = {
    use Compare::*;
    &[Eq, Ne, SLt, SLe, ULt, ULe, FEq, FNe, FLt, FLe]
};
const CONVERT: &[Convert] = {
    use Convert::*;
    &[ZExt, SExt, Narrow, SToF, UToF, FToS, FToU, FResize, Bitcast, PtrToInt, IntToPtr, SpaceCast]
};
const ATOMIC: &[Atomic] = {
    use Atomic::*;
    &[Add, Sub, And, Or, Xor, SMin, SMax, UMin, UMax, Exchange, CompareExchange, FAdd]
};
const IMAGE_FIELDS: &[ImageField] = {
    use ImageField::*;
    &[Width, Height, Depth, ChannelOrder, ChannelType]
};
const METERS: &[Meter] = {
    use Meter::*;
    &[Chunk, ItemChunks, DispatchChunks, Contention, StatusAt, Serial]
};
const COLLECTIVES: &[Collective] = &[Collective::Ballot, Collective::Shuffle, Collective::GroupShuffle];
const LANES: &[Lanes] = &[Lanes::Any, Lanes::Ballot, Lanes::Shuffle];
const PLAIN_OPS: &[Op] =
    &[Op::Select, Op::Mad, Op::Fma, Op::PtrDiff, Op::Fence, Op::Vote, Op::Return, Op::Unreachable];
const PLAIN_QUERIES: &[Query] = &[
    Query::WorkDim,
    Query::LocalIndex,
    Query::SubGroupSize,
    Query::Lane,
    Query::FusedMad,
    Query::WidensHalves,
    Query::NarrowsHalves,
];

impl Parser<'_> {
    /// An access comes back as `Access::PLAIN`, for the caller to fill in.
    pub(super) fn operation(&mut self) -> Parsed<Op> {
        let word = self.tokens.take();
        if self.tokens.eat(":") {
            let label = self.label_called(word);
            return self.construct(label);
        }
        Ok(match word {
            "load" => Op::Load(Access::PLAIN),
            "store" => Op::Store(Access::PLAIN),
            "ptradd" => {
                self.tokens.expect("*")?;
                Op::PtrAdd { scale: self.tokens.number()? }
            }
            "check" => self.braced(|this| {
                let size = this.field("size", Self::number)?;
                let align = this.field("align", Self::number)?;
                let write = this.field("write", Self::flag)?;
                Ok(Op::Check(Check { size, align, write }))
            })?,
            "barrier" => self.braced(|this| {
                let local = this.field("local", Self::flag)?;
                let global = this.field("global", Self::flag)?;
                let sub_group = this.field("sub_group", Self::flag)?;
                Ok(Op::Barrier { local, global, sub_group })
            })?,
            "collective" => Op::Collective(self.parenthesized(|this| this.tokens.one_of(COLLECTIVES))?),
            "lanes" => Op::Lanes(self.parenthesized(|this| this.tokens.one_of(LANES))?),
            "declare" => Op::Declare(self.object()?),
            "zero" => Op::Zero(self.object()?),
            "imageinfo" => Op::ImageInfo(self.parenthesized(Self::image_field)?),
            "input" => Op::Input(self.input()?),
            "print" => Op::Print(self.parenthesized(Self::number)?),
            "call" => {
                self.callees.push(self.tokens.take());
                Op::Call(FuncId::from_u32(self.callees.len() as u32 - 1))
            }
            "get" => Op::Get(self.var()?),
            "set" => Op::Set(self.var()?),
            "break" => Op::Break(self.label()),
            "continue" => Op::Continue(self.label()),
            _ if let Some(query) = query_by_dimension(word) => Op::Query(query(self.dimension()?)),
            _ => one_word(word).ok_or_else(|| format!("`{}` is not an operation", word.escape_debug()))?,
        })
    }

    /// construct = "if" | "switch" | "scope" | "loop" ("[" "unroll" unroll "]")?
    fn construct(&mut self, label: Label) -> Parsed<Op> {
        match self.tokens.take() {
            "if" => Ok(Op::If(label)),
            "switch" => Ok(Op::Switch(label)),
            "scope" => Ok(Op::Scope(label)),
            "loop" if self.tokens.eat("[") => {
                self.tokens.expect("unroll")?;
                let unroll = if self.tokens.eat("by") {
                    Unroll::By(self.parenthesized(Self::number)?)
                } else {
                    self.tokens.one_of(&[Unroll::Never, Unroll::Full])?
                };
                self.tokens.expect("]")?;
                Ok(Op::Loop(label, unroll))
            }
            "loop" => Ok(Op::Loop(label, Unroll::Auto)),
            other => Err(format!("`{}` is not a construct", other.escape_debug())),
        }
    }

    fn input(&mut self) -> Parsed<Input> {
        Ok(match self.tokens.take() {
            "word" => self.braced(|this| {
                let arg = this.field("arg", Self::number)?;
                let word = this.field("word", Self::number)?;
                let ty = this.field("ty", |this| this.tokens.one_of(&SCALAR_TYPES))?;
                Ok(Input::Word { arg, word, ty })
            })?,
            "size" => Input::Size { arg: self.braced(|this| this.field("arg", Self::number))? },
            "offset" => Input::Offset { arg: self.braced(|this| this.field("arg", Self::number))? },
            "image" => self.braced(|this| {
                let arg = this.field("arg", Self::number)?;
                let field = this.field("field", Self::image_field)?;
                Ok(Input::Image { arg, field })
            })?,
            "firstgroup" => Input::FirstGroup(self.dimension()?),
            "groupcount" => Input::GroupCount(self.dimension()?),
            "globalsize" => Input::GlobalSize(self.dimension()?),
            "globaloffset" => Input::GlobalOffset(self.dimension()?),
            "meter" => Input::Meter(self.parenthesized(|this| this.tokens.one_of(METERS))?),
            "dispatchwidth" => Input::DispatchWidth,
            "workdim" => Input::WorkDim,
            "printsize" => Input::PrintSize,
            "zero" => Input::Zero,
            other => return Err(format!("`{}` is not an input", other.escape_debug())),
        })
    }

    /// A variable keeps the number that the text gives it. `infer` finds its type.
    fn var(&mut self) -> Parsed<Var> {
        let number: u16 = self.tokens.word("a variable", |word| word.strip_prefix('$')?.parse().ok())?;
        while self.function.vars.len() <= number.into() {
            self.function.vars.push(ValueInfo::unnamed(Type::I32));
        }
        Ok(Var::from_u32(number.into()))
    }

    fn label(&mut self) -> Label {
        let word = self.tokens.take();
        self.label_called(word)
    }

    fn number(&mut self) -> Parsed<u32> {
        self.tokens.number()
    }

    fn flag(&mut self) -> Parsed<bool> {
        self.tokens.one_of(&[false, true])
    }

    fn image_field(&mut self) -> Parsed<ImageField> {
        self.tokens.one_of(IMAGE_FIELDS)
    }

    fn dimension(&mut self) -> Parsed<u8> {
        self.parenthesized(|this| this.tokens.one_of(&[0, 1, 2]))
    }

    /// field = name ":" value ","?
    fn field<T>(&mut self, name: &str, value: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.tokens.expect(name)?;
        self.tokens.expect(":")?;
        let value = value(self)?;
        self.tokens.eat(",");
        Ok(value)
    }

    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.tokens.expect("(")?;
        let value = inner(self)?;
        self.tokens.expect(")")?;
        Ok(value)
    }

    fn braced<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.tokens.expect("{")?;
        let value = inner(self)?;
        self.tokens.expect("}")?;
        Ok(value)
    }
}

fn query_by_dimension(word: &str) -> Option<fn(u8) -> Query> {
    Some(match word {
        "globalid" => Query::GlobalId,
        "localid" => Query::LocalId,
        "groupid" => Query::GroupId,
        "globalsize" => Query::GlobalSize,
        "localsize" => Query::LocalSize,
        "enqueuedlocalsize" => Query::EnqueuedLocalSize,
        "groupcount" => Query::GroupCount,
        "globaloffset" => Query::GlobalOffset,
        _ => return None,
    })
}

/// Finds an operation that is written as a single word.
fn one_word(word: &str) -> Option<Op> {
    if let Some(name) = word.strip_prefix("atomic.") {
        return spelled(ATOMIC, name).map(|op| Op::Atomic(op, Access::PLAIN));
    }
    spelled(PLAIN_OPS, word)
        .or_else(|| spelled(UNARY, word).map(Op::Unary))
        .or_else(|| spelled(BINARY, word).map(Op::Binary))
        .or_else(|| spelled(COMPARE, word).map(Op::Compare))
        .or_else(|| spelled(CONVERT, word).map(Op::Convert))
        .or_else(|| spelled(PLAIN_QUERIES, word).map(Op::Query))
}
