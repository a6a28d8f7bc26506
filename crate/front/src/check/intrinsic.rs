//! Checks the intrinsics that the library is written over (`library/README.md`), and clang's `__builtin_`s.

use super::{Checker, call::wrong_count_message};
use crate::rule;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Kind, Scalar, Type};
use webcl_ir::{Access, Atomic, Binary, Collective, ImageField, Op, Query, Space, Span, Unary, Value};

const QUIET_NAN: Value = Value::Const(webcl_ir::Type::F32, 0x7fc0_0000);

impl Checker<'_> {
    /// Checks a call of a built-in that the library cannot express, of one of clang's or, in the library, of an
    /// intrinsic. Returns `None` if there is no such name.
    pub fn intrinsic(&mut self, name: &str, args: &[ExprId], span: Span) -> Option<ExprId> {
        let space = match name {
            "to_global" => Space::Global,
            "to_local" => Space::Local,
            "to_private" => Space::Private,
            _ => return self.reserved_intrinsic(name.strip_prefix("__")?, args, span),
        };
        self.not_in_webcl(span, &format!("`{name}`"));
        let &[pointer] = args else {
            return Some(self.fail(rule::ARGUMENTS, span, wrong_count_message(name, 1, args.len())));
        };
        let pointer = self.rvalue(pointer);
        let ty = self[pointer].ty;
        if self.types.pointee(ty).is_none_or(|target| target.space() == Space::Constant) {
            return Some(self.type_error(
                rule::NO_OVERLOAD,
                span,
                &format!("`{name}` cannot take {{}}"),
                &[ty],
            ));
        }
        let generic = self.cast_space(pointer, Space::Generic);
        Some(self.cast_space(generic, space))
    }

    /// Checks a name that began with `__`.
    fn reserved_intrinsic(&mut self, name: &str, args: &[ExprId], span: Span) -> Option<ExprId> {
        let args: Vec<_> = args.iter().map(|&arg| self.rvalue(arg)).collect();
        if let Some(name) = name.strip_prefix("builtin_") {
            return self.clang_builtin(name, &args, span);
        }
        if !self.dialect.is_library {
            return None;
        }
        if let Some(name) = name.strip_prefix("atomic_") {
            return self.atomic(name, &args, span);
        }
        if let Some(name) = name.strip_prefix("image_") {
            return self.image_field(name, *args.first()?, span);
        }
        let literal = |at: usize| self.integer_value(*args.get(at)?);
        let (op, ty) = match (name, query(name, literal(0))) {
            (_, Some(query)) => (Op::Query(query), if query.is_bool() { Type::BOOL } else { Type::UINT }),
            ("barrier" | "sub_group_barrier", _) => {
                let sub_group = name != "barrier";
                (Op::Barrier { local: literal(0)? != 0, global: literal(1)? != 0, sub_group }, Type::VOID)
            }
            ("vote" | "ballot" | "sub_group_shuffle" | "work_group_shuffle", _) => {
                return Some(self.collective(name, &args, span));
            }
            ("fence", _) => (Op::Fence, Type::VOID),
            ("fast_math", _) => {
                return Some(self.integer(self.shared_options.fast_relaxed_math.into(), Scalar::Bool, span));
            }
            ("sampler_bits", _) => return Some(self.retype(*args.first()?, Type::UINT, span)),
            _ => return self.arithmetic_intrinsic(name, &args, span),
        };
        Some(self.node(ExprKind::Apply(op), &[], ty, span))
    }

    fn clang_builtin(&mut self, name: &str, args: &[ExprId], span: Span) -> Option<ExprId> {
        Some(match (name, args) {
            ("inff" | "huge_valf", []) => self.float(f64::INFINITY, Scalar::Float, span),
            ("inf" | "huge_val", []) => self.float(f64::INFINITY, self.dialect.literals.scalar(), span),
            ("nanf", [_]) => self.constant(QUIET_NAN, Type::number(Scalar::Float, 1), span),
            ("expect", &[value, expected]) => self.sequence(&[expected, value], span),
            ("constant_p", &[value]) => self.integer(self.values(value).is_some().into(), Scalar::Int, span),
            ("assume", [_]) | ("unreachable", []) => self.sequence(&[], span),
            _ => return None,
        })
    }

    /// Checks an operation whose operands take the type of the first.
    fn arithmetic_intrinsic(&mut self, name: &str, args: &[ExprId], span: Span) -> Option<ExprId> {
        let first = self[*args.first()?].ty;
        let Some((scalar, _)) = first.as_number() else {
            return Some(self.type_error(rule::OPERANDS, span, "an intrinsic cannot take {}", &[first]));
        };

        let (op, ty) = match (name, args.len()) {
            ("min", 2) => (Op::Binary(scalar.by_class(Binary::SMin, Binary::UMin, Binary::FMin)), first),
            ("max", 2) => (Op::Binary(scalar.by_class(Binary::SMax, Binary::UMax, Binary::FMax)), first),
            ("umul_hi", 2) => (Op::Binary(Binary::UMulHi), Type::UINT),
            ("sdot4", 2) => (Op::Binary(Binary::SDot4), Type::UINT),
            ("udot4", 2) => (Op::Binary(Binary::UDot4), Type::UINT),
            ("mad", 3) => (Op::Mad, first),
            ("native_sqrt", 1) if scalar == Scalar::Float => (Op::Unary(Unary::NativeSqrt), first),
            (_, 1) => (Op::Unary(unary(name)?), first),
            _ => return None,
        };
        let operands: Vec<_> = args.iter().map(|&arg| self.coerce(arg, ty)).collect();
        Some(self.componentwise(op, &operands, ty, span))
    }

    fn collective(&mut self, name: &str, args: &[ExprId], span: Span) -> ExprId {
        let (op, operand, result) = match name {
            "vote" => (Op::Vote, Type::BOOL, Type::BOOL),
            "ballot" => (Op::Collective(Collective::Ballot), Type::BOOL, Type::UINT),
            "sub_group_shuffle" => (Op::Collective(Collective::Shuffle), Type::UINT, Type::UINT),
            _ => (Op::Collective(Collective::GroupShuffle), Type::UINT, Type::UINT),
        };
        let operands: Vec<_> = args.iter().map(|&arg| self.coerce(arg, operand)).collect();
        self.node(ExprKind::Apply(op), &operands, result, span)
    }

    fn atomic(&mut self, name: &str, args: &[ExprId], span: Span) -> Option<ExprId> {
        let (&pointer, values) = args.split_first()?;
        let ty = self.types.pointee(self[pointer].ty)?.unqualified();
        let signed = ty.as_scalar()?.is_signed();
        let op = match name {
            "add" => Atomic::Add,
            "sub" => Atomic::Sub,
            "and" => Atomic::And,
            "or" => Atomic::Or,
            "xor" => Atomic::Xor,
            "min" if signed => Atomic::SMin,
            "min" => Atomic::UMin,
            "max" if signed => Atomic::SMax,
            "max" => Atomic::UMax,
            "xchg" => Atomic::Exchange,
            "cmpxchg" => Atomic::CompareExchange,
            _ => return None,
        };
        let mut operands = vec![pointer, self.integer(1, Scalar::Bool, span)];
        operands.extend(values.iter().map(|&value| self.coerce(value, ty)));
        Some(self.node(ExprKind::Apply(Op::Atomic(op, Access::PLAIN)), &operands, ty, span))
    }

    fn image_field(&mut self, name: &str, image: ExprId, span: Span) -> Option<ExprId> {
        let field = match name {
            _ if !matches!(self[image].ty.kind, Kind::Image(..)) => return None,
            "data" => {
                let byte = Type { space: Some(Space::Global), ..Type::number(Scalar::UChar, 1) };
                let pointer = self.types.pointer_to(byte);
                return Some(self.retype(image, pointer, span));
            }
            "width" => ImageField::Width,
            "height" => ImageField::Height,
            "depth" => ImageField::Depth,
            "order" => ImageField::ChannelOrder,
            "type" => ImageField::ChannelType,
            _ => return None,
        };
        Some(self.node(ExprKind::Apply(Op::ImageInfo(field)), &[image], Type::INT, span))
    }
}

fn query(name: &str, dimension: Option<i128>) -> Option<Query> {
    let along: fn(u8) -> Query = match name {
        "work_dim" => return Some(Query::WorkDim),
        "local_index" => return Some(Query::LocalIndex),
        "sub_group_size" => return Some(Query::SubGroupSize),
        "fused_mad" => return Some(Query::FusedMad),
        "widens_halves" => return Some(Query::WidensHalves),
        "narrows_halves" => return Some(Query::NarrowsHalves),
        "global_id" => Query::GlobalId,
        "local_id" => Query::LocalId,
        "group_id" => Query::GroupId,
        "global_size" => Query::GlobalSize,
        "local_size" => Query::LocalSize,
        "enqueued_local_size" => Query::EnqueuedLocalSize,
        "group_count" => Query::GroupCount,
        "global_offset" => Query::GlobalOffset,
        _ => return None,
    };
    dimension.filter(|dimension| (0..3).contains(dimension)).map(|dimension| along(dimension as u8))
}

fn unary(name: &str) -> Option<Unary> {
    Some(match name {
        "fabs" => Unary::FAbs,
        "floor" => Unary::Floor,
        "ceil" => Unary::Ceil,
        "trunc" => Unary::Trunc,
        "rint" => Unary::Rint,
        "sqrt" | "native_sqrt" => Unary::Sqrt,
        "rsqrt" => Unary::Rsqrt,
        "sin" => Unary::Sin,
        "cos" => Unary::Cos,
        "tan" => Unary::Tan,
        "exp2" => Unary::Exp2,
        "log2" => Unary::Log2,
        "clz" => Unary::Clz,
        "popcount" => Unary::Popcount,
        "reverse" => Unary::Reverse,
        "widen_half" => Unary::WidenHalf,
        "narrow_to_half" => Unary::NarrowToHalf,
        _ => return None,
    })
}
