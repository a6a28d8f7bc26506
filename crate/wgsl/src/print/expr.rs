//! Builds WGSL expressions. The IR's integers have no sign and WGSL's do: an expression has whichever type
//! comes naturally, and is converted where an operation needs the other.

use std::fmt::{self, Display, Formatter};
use webcl_ir::{Binary, Compare, Convert, Type, Unary, Value, ValueInfo, decimal};

/// A WGSL scalar type is one of the IR's types with a signedness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub ty: Type,
    pub signed: bool,
}

impl Scalar {
    pub const BOOL: Scalar = Scalar { ty: Type::Bool, signed: false };
    pub const U32: Scalar = Scalar { ty: Type::I32, signed: false };

    pub fn new(ty: Type, signed: bool) -> Scalar {
        Scalar { ty, signed: signed && ty.is_int() }
    }

    pub fn of(info: &ValueInfo) -> Scalar {
        Scalar::new(info.ty, info.signed)
    }

    /// Returns the name of this type, or of a vector of it.
    pub fn times(self, components: u32) -> String {
        if components == 1 { self.to_string() } else { format!("vec{components}<{self}>") }
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.ty {
            Type::Bool => f.write_str("bool"),
            ty if ty.is_float() => write!(f, "f{}", ty.bits()),
            ty => write!(f, "{}{}", if self.signed { 'i' } else { 'u' }, ty.bits()),
        }
    }
}

/// The variants are ordered from the tightest to the loosest. WGSL lets few operators mix without parentheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Atom,
    Prefix,
    Product,
    Sum,
    Comparison,
    Bits(&'static str),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub text: String,
    pub scalar: Scalar,
    precedence: Precedence,
    /// A literal keeps its bits, so that it can be written in either signedness.
    pub literal: Option<u64>,
}

// Expressions may call the helper functions with these names.
pub const FROM_BITS: &str = "float_from_bits";
pub const DOUBLE_FROM_BITS: &str = "double_from_bits";
pub const HALF_FROM_BITS: &str = "half_from_bits";
pub const OPAQUE: &str = "opaque";
pub const MUL_HIGH: &str = "mul_high";

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Expr {
    pub fn atom(text: impl Into<String>, scalar: Scalar) -> Expr {
        Expr { text: text.into(), scalar, precedence: Precedence::Atom, literal: None }
    }

    pub fn literal(bits: u64, scalar: Scalar) -> Expr {
        let text = match (scalar.ty, scalar.signed, scalar.ty.signed(bits)) {
            (Type::Bool, ..) => (bits != 0).to_string(),
            (Type::F32, ..) => float_literal(bits as u32),
            (Type::F64, ..) => {
                other_float_literal(scalar.ty, bits, "lf", &format!("{DOUBLE_FROM_BITS}({bits:#x}lu)"))
            }
            (Type::F16, ..) => {
                other_float_literal(scalar.ty, bits, "h", &format!("{HALF_FROM_BITS}({bits:#x}u)"))
            }
            (Type::I32, true, value) if value == i32::MIN.into() => format!("i32({value})"),
            (Type::I32, true, value) => value.to_string(),
            (_, true, ..0) => format!("i64({bits:#x}lu)"),
            (ty, signed, _) => {
                let suffix = if ty == Type::I32 { "u" } else { ["lu", "li"][usize::from(signed)] };
                let is_pattern = bits > 0xffff || (bits >= 0xff && (bits + 1).is_power_of_two());
                if is_pattern { format!("{bits:#x}{suffix}") } else { format!("{bits}{suffix}") }
            }
        };
        let precedence = if text.starts_with('-') { Precedence::Prefix } else { Precedence::Atom };
        Expr { text, scalar, precedence, literal: Some(bits) }
    }

    pub fn constant(value: Value) -> Option<Expr> {
        let Value::Const(ty, bits) = value else { return None };
        Some(Expr::literal(bits, Scalar::new(ty, ty == Type::I32)))
    }

    pub fn call(function: &str, args: &[Expr], scalar: Scalar) -> Expr {
        // `a < b, c > d` would be read as a template list.
        let each = args.iter().enumerate().map(|(at, arg)| match arg.precedence {
            Precedence::Comparison if at + 1 < args.len() => format!("({arg})"),
            _ => arg.text.clone(),
        });
        Expr::atom(format!("{function}({})", each.collect::<Vec<_>>().join(", ")), scalar)
    }

    /// Returns the same bits as an integer of the given signedness. Other types are as they were.
    pub fn signed(self, signed: bool) -> Expr {
        let scalar = Scalar::new(self.scalar.ty, signed);
        match self.literal {
            _ if scalar == self.scalar => self,
            Some(bits) => Expr::literal(bits, scalar),
            None => self.cast(scalar),
        }
    }

    fn cast(self, scalar: Scalar) -> Expr {
        Expr::call(&scalar.to_string(), &[self], scalar)
    }

    fn within(&self, loosest: Precedence) -> String {
        if self.precedence <= loosest { self.text.clone() } else { format!("({self})") }
    }

    fn prefix(operator: &str, a: &Expr) -> Expr {
        Expr {
            precedence: Precedence::Prefix,
            ..Expr::atom(format!("{operator}{}", a.within(Precedence::Atom)), a.scalar)
        }
    }

    fn infix(a: &Expr, operator: &'static str, b: &Expr) -> Expr {
        let (precedence, left, right) = match operator {
            "*" | "/" | "%" => (Precedence::Product, Precedence::Product, Precedence::Prefix),
            "+" | "-" => (Precedence::Sum, Precedence::Sum, Precedence::Product),
            "&" | "|" | "^" | "<<" | ">>" => {
                (Precedence::Bits(operator), Precedence::Prefix, Precedence::Prefix)
            }
            _ => (Precedence::Comparison, Precedence::Sum, Precedence::Sum),
        };
        let chains = a.precedence == precedence && matches!(operator, "&" | "|" | "^");
        let text = format!(
            "{} {operator} {}",
            if chains { a.text.clone() } else { a.within(left) },
            b.within(right)
        );
        Expr {
            precedence,
            ..Expr::atom(text, if precedence == Precedence::Comparison { Scalar::BOOL } else { a.scalar })
        }
    }

    /// Returns the opposite of a condition.
    pub fn negated(&self) -> Expr {
        match self.text.strip_prefix('!') {
            Some(inner) if self.precedence == Precedence::Prefix => Expr::atom(inner, Scalar::BOOL),
            _ => Expr::prefix("!", self),
        }
    }
}

/// Returns a literal if every WGSL parser will read it as these bits, and otherwise a call that hides them
/// from constant evaluation, where infinity and NaN are errors.
fn float_literal(bits: u32) -> String {
    let value = f32::from_bits(bits);
    if bits != 0 && !value.is_normal() {
        return format!("{FROM_BITS}({bits:#010x}u)");
    }
    let shortest = format!("{value:?}");
    let survives = decimal::parse(shortest.trim_start_matches('-'))
        .is_some_and(|wide: f64| wide as f32 == value.abs() && wide <= f32::MAX.into());
    if survives { shortest + "f" } else { format!("{:?}f", f64::from(value)) }
}

/// Does the same as `float_literal` for a double or a half, whose exact digits always survive.
fn other_float_literal(ty: Type, bits: u64, suffix: &str, hidden: &str) -> String {
    let least = if ty == Type::F16 { 1.0 / 16384.0 } else { f64::MIN_POSITIVE };
    match Value::Const(ty, bits).as_float() {
        Some(value) if bits == 0 || (least..=f64::MAX).contains(&value.abs()) => format!("{value:?}{suffix}"),
        _ => hidden.into(),
    }
}

/// Brings two operands to one signedness: the one that is needed, or else the first's that has one.
fn agree(a: Expr, b: Expr, needed: Option<bool>) -> (Expr, Expr) {
    let signed = needed.unwrap_or(if a.literal.is_some() { b.scalar.signed } else { a.scalar.signed });
    (a.signed(signed), b.signed(signed))
}

pub fn unary(op: Unary, a: Expr) -> Expr {
    let function = match op {
        Unary::Not if a.scalar == Scalar::BOOL => return a.negated(),
        Unary::Not => return Expr::prefix("~", &a),
        Unary::Neg | Unary::FNeg => return Expr::prefix("-", &a.signed(true)),
        Unary::Recip => return Expr::infix(&Expr::atom("1.0", a.scalar), "/", &a),
        Unary::WidenHalf => {
            return Expr::atom(format!("bitcast<u32>(unpack2x16float({}).x)", a.signed(false)), Scalar::U32);
        }
        Unary::NarrowToHalf => {
            return Expr::atom(format!("pack2x16float(vec2(bitcast<f32>({a}), 0f))"), Scalar::U32);
        }
        Unary::Clz => "countLeadingZeros",
        Unary::Popcount => "countOneBits",
        Unary::Reverse => "reverseBits",
        Unary::FAbs => "abs",
        Unary::Floor => "floor",
        Unary::Ceil => "ceil",
        Unary::Trunc => "trunc",
        Unary::Rint => "round",
        Unary::Sqrt | Unary::NativeSqrt => "sqrt",
        Unary::Rsqrt => "inverseSqrt",
        Unary::Sin => "sin",
        Unary::Cos => "cos",
        Unary::Tan => "tan",
        Unary::Exp2 => "exp2",
        Unary::Log2 => "log2",
        Unary::Opaque => OPAQUE,
    };
    let a = a.signed(false);
    Expr::call(function, std::slice::from_ref(&a), a.scalar)
}

pub fn binary(op: Binary, a: Expr, b: Expr) -> Expr {
    use Binary::*;
    let needed = match op {
        SDiv | SRem | SMin | SMax | AShr => Some(true),
        UDiv | URem | UMin | UMax | UMulHi | SDot4 | UDot4 | LShr => Some(false),
        _ => None,
    };
    if let Shl | LShr | AShr = op {
        let count = match b.literal {
            Some(bits) => Expr::literal(bits, Scalar::U32),
            None if b.scalar == Scalar::U32 => b,
            None => b.cast(Scalar::U32),
        };
        // A bare literal on the left would stay abstract.
        let value = match (needed, a.literal) {
            (Some(true), Some(_)) => a.clone().signed(true).cast(Scalar::new(a.scalar.ty, true)),
            (None, None) => a,
            _ => a.signed(needed == Some(true)),
        };
        return Expr::infix(&value, if op == Shl { "<<" } else { ">>" }, &count);
    }
    let (a, b) = agree(a, b, needed);
    let operator = match op {
        SMin | UMin | FMin => return Expr::call("min", &[a.clone(), b], a.scalar),
        SMax | UMax | FMax => return Expr::call("max", &[a.clone(), b], a.scalar),
        UMulHi => return Expr::call(MUL_HIGH, &[a, b], Scalar::U32),
        SDot4 => return Expr::call("dot4I8Packed", &[a, b], Scalar::new(Type::I32, true)),
        UDot4 => return Expr::call("dot4U8Packed", &[a, b], Scalar::U32),
        Add => match b.literal.map(|bits| b.scalar.ty.signed(bits)) {
            Some(step @ -0xffff..0) => {
                return Expr::infix(&a, "-", &Expr::literal(step.unsigned_abs(), b.scalar));
            }
            _ => "+",
        },
        FAdd => "+",
        Sub | FSub => "-",
        Mul | FMul => "*",
        SDiv | UDiv | FDiv => "/",
        SRem | URem => "%",
        And => "&",
        Or => "|",
        _ if a.scalar == Scalar::BOOL => "!=",
        _ => "^",
    };
    Expr::infix(&a, operator, &b)
}

/// Builds a comparison. With `mirrored`, the operands are written in the other order.
pub fn compare(test: Compare, a: Expr, b: Expr, mirrored: bool) -> Expr {
    use Compare::*;
    let needed = matches!(test, SLt | SLe | ULt | ULe).then_some(matches!(test, SLt | SLe));
    let (a, b) = agree(a, b, needed);
    let (forward, backward) = match test {
        // WGSL's `!=` may be false for a NaN.
        FNe => return compare(FEq, a, b, mirrored).negated(),
        Eq | FEq => ("==", "=="),
        Ne => ("!=", "!="),
        SLt | ULt | FLt => ("<", ">"),
        SLe | ULe | FLe => ("<=", ">="),
    };
    if mirrored { Expr::infix(&b, backward, &a) } else { Expr::infix(&a, forward, &b) }
}

pub fn select(condition: Expr, yes: Expr, no: Expr) -> Expr {
    let (yes, no) = agree(yes, no, None);
    let scalar = yes.scalar;
    Expr::call("select", &[no, yes, condition], scalar)
}

pub fn convert(op: Convert, a: Expr, to: Scalar) -> Expr {
    let signed = Scalar::new(to.ty, true);
    let unsigned = Scalar::new(to.ty, false);
    match op {
        Convert::SExt if a.scalar == Scalar::BOOL => Expr::prefix("-", &a.cast(signed)),
        Convert::ZExt if a.scalar == Scalar::BOOL => a.cast(to),
        Convert::SExt | Convert::SToF | Convert::FToS => a.signed(true).cast(signed),
        Convert::Bitcast if to.ty == Type::F16 => Expr::call(HALF_FROM_BITS, &[a.signed(false)], to),
        Convert::Bitcast if a.scalar.ty == Type::F16 => {
            Expr::atom(format!("bitcast<{to}>(vec2({a}, 0h))"), to)
        }
        Convert::Bitcast => Expr::call(&format!("bitcast<{to}>"), &[a], to),
        _ => a.signed(false).cast(unsigned),
    }
}
