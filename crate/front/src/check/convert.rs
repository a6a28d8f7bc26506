//! Checks implicit conversions, casts and conditions.

use super::Checker;
use crate::rule;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Kind, Scalar, Type};
use webcl_ir::{self as ir, Compare, Convert, Op, Space, Span, Value};

/// These bits of a sampler hold its addressing mode.
const ADDRESSING: i128 = 0xe;

impl Checker<'_> {
    /// Converts each component of a number, and widens a scalar if `components` is more than one.
    pub fn convert(&mut self, value: ExprId, to: Scalar, components: u8) -> ExprId {
        let Some((from, own)) = self[value].ty.as_number() else { return value };
        let value = self.convert_components(value, from, Type::number(to, own));
        if own == components {
            value
        } else {
            self.pick_components(value, [0; 16], components, self[value].span)
        }
    }

    fn convert_components(&mut self, value: ExprId, from: Scalar, ty: Type) -> ExprId {
        let Some((to, components)) = ty.as_number() else { return value };
        let span = self[value].span;
        let op = match (from.is_float(), to.is_float()) {
            _ if from == to => return value,
            _ if to == Scalar::Bool => return self.is_nonzero(value),
            _ if let Some(float) = self.float_form_for(value, to) => return self.convert(float, to, 1),
            (true, false) if let Some(quotient) = self.integer_quotient(value) => {
                return self.convert(quotient, to, 1);
            }
            (false, true) if from == Scalar::Bool => {
                let int = self.convert(value, Scalar::Int, components);
                return self.convert(int, to, components);
            }
            (false, true) if from.is_signed() => Convert::SToF,
            (false, true) => Convert::UToF,
            (true, false) if to.is_signed() => Convert::FToS,
            (true, false) => Convert::FToU,
            (true, true) => Convert::FResize,
            _ if from.ir() == to.ir() => return self.retype(value, ty, span),
            _ if from.ir().bits() > to.ir().bits() => Convert::Narrow,
            _ if from.is_signed() => Convert::SExt,
            _ => Convert::ZExt,
        };
        let converted = self.componentwise(Op::Convert(op), &[value], ty, span);
        self.weak_conversion(converted, value)
    }

    /// Returns a `bool` for each component of a number or a pointer.
    pub(super) fn is_nonzero(&mut self, value: ExprId) -> ExprId {
        let ty = self[value].ty;
        let span = self[value].span;
        if let ExprKind::Componentwise(Op::Convert(Convert::ZExt | Convert::SExt)) = self[value].kind {
            return self.is_nonzero(self[value].operands[0]);
        }
        let op = match self.types.ir_type(ty) {
            ir::Type::Bool => return value,
            component if component.is_float() => Compare::FNe,
            _ => Compare::Ne,
        };
        let zero = self.zero(ty, span);
        self.compare(op, false, value, zero, span)
    }

    /// Returns the `bool` that `if`, `&&` and their like test.
    pub fn condition(&mut self, value: ExprId) -> ExprId {
        let value = self.rvalue(value);
        let ty = self[value].ty;
        let span = self[value].span;
        match ty.kind {
            Kind::Number(_, 1) | Kind::Pointer(_) => self.is_nonzero(value),
            Kind::Number(..) => self.type_error(
                rule::OPERANDS,
                span,
                "a condition must be a scalar, not {}; use `any` or `all`",
                &[ty],
            ),
            _ => self.type_error(rule::OPERANDS, span, "a condition must be a scalar, not {}", &[ty]),
        }
    }

    /// Converts `bool` components to C's truth values: an `int` of 0 or 1, or a vector of 0 or -1 as wide as
    /// `operand`.
    pub(super) fn truth_value(&mut self, flags: ExprId, operand: Scalar) -> ExprId {
        match self[flags].ty.components() {
            1 => self.convert(flags, Scalar::Int, 1),
            components => {
                let ty = Type::number(Scalar::integer(operand.bytes(), true), components);
                self.componentwise(Op::Convert(Convert::SExt), &[flags], ty, self[flags].span)
            }
        }
    }

    /// Applies the integer promotions, which leave vectors alone.
    pub fn promote(&mut self, value: ExprId) -> ExprId {
        match self[value].ty.as_scalar() {
            Some(scalar) => self.convert(value, scalar.promoted(), 1),
            None => value,
        }
    }

    /// Returns whether the value is a null pointer constant: zero as an integer or as a `void *`.
    pub(super) fn is_null(&self, value: ExprId) -> bool {
        let target = self.types.pointee(self[value].ty);
        let fits = self[value].ty.is_integer()
            || target.is_some_and(|t| t.is_void() && matches!(t.space(), Space::Private | Space::Generic));
        fits && matches!(self.values(value), Some([Value::Const(_, 0)]))
    }

    /// Converts as assignment, initialisation, a call and `return` do.
    pub fn coerce(&mut self, value: ExprId, to: Type) -> ExprId {
        let value = self.rvalue(value);
        let from = self[value].ty;
        let to = to.unqualified();
        let span = self[value].span;
        match (from.kind, to.kind) {
            (Kind::Number(_, 1), Kind::Number(scalar, components)) => self.convert(value, scalar, components),
            (_, Kind::Pointer(_)) if self.is_null(value) => self.zero(to, span),
            (Kind::Pointer(_), Kind::Pointer(_)) => self.coerce_pointer(value, to),
            (Kind::Pointer(_), Kind::Number(Scalar::Bool, 1)) => self.is_nonzero(value),
            _ if from.is_pointer() && to.is_integer() || from.is_integer() && to.is_pointer() => {
                let message = self.describe("{} becomes {} without a cast", &[from, to]);
                self.warn(rule::POINTER_TYPE, span, message);
                self.cast(value, to, span)
            }
            (_, Kind::Sampler) if from.is_integer() => self.sampler(value),
            (_, Kind::Event) if from.is_integer() => match self.integer_value(value) {
                Some(0) => self.zero(to, span),
                _ => self.fail(rule::EVENT, span, "only the constant 0 converts to `event_t`"),
            },
            _ if !to.is_error() && !to.is_void() && self.types.same(from, to) => value,
            _ => self.type_error(rule::CONVERSION, span, "cannot convert {} to {}", &[from, to]),
        }
    }

    fn sampler(&mut self, flags: ExprId) -> ExprId {
        let span = self[flags].span;
        match self.integer_value(flags) {
            Some(bits) if bits & ADDRESSING == 0 => self.not_in_webcl(span, "`CLK_ADDRESS_NONE`"),
            None => self.not_in_webcl(span, "a sampler whose flags are not constant"),
            _ => {}
        }
        let bits = self.convert(flags, Scalar::UInt, 1);
        self.retype(bits, Type::of(Kind::Sampler), span)
    }

    /// Returns the types that two pointers point to, unless their address spaces differ, which is reported.
    pub(super) fn pointees(&mut self, a: Type, b: Type, span: Span) -> Option<(Type, Type)> {
        let x = self.types.pointee(a)?;
        let y = self.types.pointee(b)?;
        if x.space != y.space {
            self.type_error(
                rule::SPACE_MISMATCH,
                span,
                "{} and {} point to different address spaces",
                &[a, b],
            );
            return None;
        }
        Some((x, y))
    }

    /// Converts a pointer to the same type in another address space. The result is null if its object is not there.
    pub(super) fn cast_space(&mut self, pointer: ExprId, space: Space) -> ExprId {
        match self.types.pointee(self[pointer].ty) {
            Some(target) if target.space() != space => {
                let ty = self.types.pointer_to(Type { space: Some(space), ..target });
                self.componentwise(Op::Convert(Convert::SpaceCast), &[pointer], ty, self[pointer].span)
            }
            _ => pointer,
        }
    }

    /// Makes a pointer generic if the pointer type `other` is, and if that can hold it.
    pub(super) fn generic_like(&mut self, pointer: ExprId, other: Type) -> ExprId {
        match self.types.pointee(other).zip(self.types.pointee(self[pointer].ty)) {
            Some((wider, own)) if wider.space().includes(own.space()) => {
                self.cast_space(pointer, wider.space())
            }
            _ => pointer,
        }
    }

    fn coerce_pointer(&mut self, value: ExprId, to: Type) -> ExprId {
        let value = self.generic_like(value, to);
        let from = self[value].ty;
        let span = self[value].span;
        let Some((source, target)) = self.pointees(from, to, span) else { return self.invalid(span) };
        if source.is_pointer() && target.is_pointer() && self.pointees(source, target, span).is_none() {
            return self.invalid(span);
        }
        let loses_const = source.is_const && !target.is_const && source.space() != Space::Constant;
        let error = if !(source.is_void() || target.is_void() || self.types.same(source, target)) {
            Some("{} becomes {} without a cast")
        } else if loses_const || source.is_volatile && !target.is_volatile {
            Some("{} loses a qualifier in becoming {}")
        } else {
            None
        };
        if let Some(error) = error {
            let message = self.describe(error, &[from, to]);
            self.warn(rule::POINTER_TYPE, span, message);
        }
        self.retype(value, to, span)
    }

    pub fn cast(&mut self, value: ExprId, to: Type, span: Span) -> ExprId {
        let value = if to.is_void() { value } else { self.rvalue(value) };
        let from = self[value].ty;
        let to = to.unqualified();
        self.require_extension(to, span);
        let result = match (from.kind, to.kind) {
            (_, Kind::Void) => value,
            // OpenCL 1.2, 6.2.2: `true` sets every bit of an integer vector.
            (Kind::Number(Scalar::Bool, 1), Kind::Number(scalar, components @ 2..)) if !scalar.is_float() => {
                let flags = self.convert(value, Scalar::Bool, components);
                self.truth_value(flags, scalar)
            }
            (Kind::Number(_, 1), Kind::Number(scalar, components)) => self.convert(value, scalar, components),
            (_, Kind::Pointer(_)) if self.is_null(value) => self.zero(to, span),
            (Kind::Pointer(_), Kind::Pointer(_)) => self.cast_pointer(value, to, span),
            (Kind::Pointer(_), Kind::Number(Scalar::Bool, 1)) => self.is_nonzero(value),
            (Kind::Pointer(_), Kind::Number(scalar, 1)) if !scalar.is_float() => {
                let bits = match self.offset_from_null(value) {
                    Some(offset) => self.integer(offset as u64, Scalar::UInt, span),
                    None => self.componentwise(Op::Convert(Convert::PtrToInt), &[value], Type::UINT, span),
                };
                self.convert(bits, scalar, 1)
            }
            (_, Kind::Pointer(_)) if from.is_integer() => {
                let bits = self.convert(value, Scalar::UInt, 1);
                self.componentwise(Op::Convert(Convert::IntToPtr), &[bits], to, span)
            }
            (_, Kind::Sampler | Kind::Event) => self.coerce(value, to),
            (Kind::Record(a), Kind::Record(b)) if a == b => return value,
            (Kind::Number(..), Kind::Number(..)) if from.kind == to.kind => value,
            (Kind::Number(_, m), Kind::Number(_, n)) if m == n => {
                let message = format!("cannot cast {{}} to {{}}; use `convert_{}`", self.types.show(to));
                self.type_error(rule::CONVERSION, span, &message, &[from, to])
            }
            _ => self.type_error(rule::CONVERSION, span, "cannot cast {} to {}", &[from, to]),
        };
        self.retype(result, to, span)
    }

    fn cast_pointer(&mut self, value: ExprId, to: Type, span: Span) -> ExprId {
        let value = match self.types.pointee(self[value].ty).zip(self.types.pointee(to)) {
            Some((source, target)) if source.space().includes(target.space()) => {
                self.cast_space(value, target.space())
            }
            _ => self.generic_like(value, to),
        };
        let from = self[value].ty;
        let Some((source, target)) = self.pointees(from, to, span) else { return self.invalid(span) };
        let has = self.types.align(source);
        let needs = self.types.align(target);
        if needs > has && self.types.is_complete(source) {
            let message = format!("the cast from {{}} to {{}} raises the alignment from {has} to {needs}");
            let message = self.describe(&message, &[from, to]);
            self.warn(rule::ALIGNMENT, span, message);
        }
        value
    }

    /// Returns the constant that `&((T *)0)->member` stands for in the usual `offsetof` macro.
    fn offset_from_null(&self, mut pointer: ExprId) -> Option<i128> {
        let mut offset = 0;
        loop {
            let expr = &self[pointer];
            match (&expr.kind, &expr.operands[..]) {
                (ExprKind::Const(values), _) => return (values[0].bits() == Some(0)).then_some(offset),
                (ExprKind::Lvalue(_) | ExprKind::Sequence, [_]) => {}
                (ExprKind::Componentwise(Op::PtrAdd { scale }), &[_, index]) => {
                    offset += self.integer_value(index)? * i128::from(*scale);
                }
                _ => return None,
            }
            pointer = expr.operands[0];
        }
    }

    /// Reports a value of a float type whose extension is off, and then lets the rest pass.
    pub fn require_extension(&mut self, ty: Type, span: Span) {
        match self.types.innermost(ty).kind {
            Kind::Number(Scalar::Half, components)
                if !self.dialect.has_half && (components == 1 || self.dialect.is_strict) =>
            {
                self.dialect.has_half = true;
                let message = "`half` values need `#pragma OPENCL EXTENSION cl_khr_fp16 : enable`; \
                               without it, use `vload_half` and `vstore_half`";
                self.error(rule::HALF, span, message);
            }
            Kind::Number(Scalar::Double, _) if !self.dialect.has_double => {
                self.dialect.has_double = true;
                self.error(
                    rule::EXTENSION,
                    span,
                    "`double` needs `cl_khr_fp64`, from the host and by pragma",
                );
            }
            _ => {}
        }
    }
}
