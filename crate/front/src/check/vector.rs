//! Checks vector literals, swizzles and `as_type`.

use super::Checker;
use crate::rule;
use crate::tree::{ExprId, ExprKind, IDENTITY, Lvalue, NO_COMPONENT, Swizzle};
use crate::types::{Scalar, Type};
use std::array::from_fn;
use webcl_ir::{Binary, Convert, Op, Span};

impl Checker<'_> {
    /// Picks `count` components of a value.
    pub(super) fn pick_components(
        &mut self,
        value: ExprId,
        swizzle: Swizzle,
        count: u8,
        span: Span,
    ) -> ExprId {
        let Some((scalar, _)) = self[value].ty.as_number() else { return value };
        self.node(ExprKind::Swizzle(swizzle), &[value], Type::number(scalar, count), span)
    }

    /// Picks `count` components of a value or an lvalue.
    fn select_components(&mut self, vector: ExprId, swizzle: Swizzle, count: u8, span: Span) -> ExprId {
        let whole = self[vector].ty;
        let Some((lvalue, (scalar, _))) = self.lvalue(vector).zip(whole.as_number()) else {
            return self.pick_components(vector, swizzle, count, span);
        };
        let own = &lvalue.swizzle[..whole.components().into()];
        let swizzle =
            swizzle.map(|component| own.get(usize::from(component)).copied().unwrap_or(NO_COMPONENT));
        let ty = self.types.part(whole, Type::number(scalar, count));
        let swizzled = lvalue.swizzled.or(Some(whole));
        self.at(self[vector].operands[0], Lvalue { swizzle, swizzled, ..lvalue }, ty, span)
    }

    pub(super) fn swizzle(&mut self, vector: ExprId, name: &str, span: Span) -> ExprId {
        let ty = self[vector].ty;
        match parse_swizzle(name, ty.components()) {
            Some(components) if matches!(components.len(), 1..=4 | 8 | 16) => {
                let padded = from_fn(|at| components.get(at).copied().unwrap_or(NO_COMPONENT));
                self.select_components(vector, padded, components.len() as u8, span)
            }
            Some(components) => {
                self.fail(rule::SWIZZLE, span, format!("no vector has {} components", components.len()))
            }
            None => self.type_error(rule::SWIZZLE, span, &format!("{{}} has no component `{name}`"), &[ty]),
        }
    }

    /// Checks `vector[index]`, which takes the vector for an array of its components.
    pub(super) fn index_vector(&mut self, vector: ExprId, index: ExprId, span: Span) -> ExprId {
        let whole = self[vector].ty;
        let Some((scalar, components)) = whole.as_number() else { return vector };
        let in_memory = self.lvalue(vector).is_some_and(|lvalue| lvalue.swizzled.is_none());
        if !in_memory
            && let Some(component) = self.integer_value(index)
            && (0..components.into()).contains(&component)
        {
            return self.select_components(vector, [component as u8; 16], 1, span);
        }
        let vector = if in_memory {
            vector
        } else {
            let value = self.rvalue(vector);
            self.spill(value)
        };
        let element = self.types.part(self[vector].ty, Type::number(scalar, 1));
        let array = self.types.array_of(element, Some(components.into()));
        let array = self.part(vector, array, 0, span);
        self.subscript(array, index, span)
    }

    /// Checks `(float4)(parts…)`, or `{ parts… }` if `braced`. In parentheses, one scalar fills every
    /// component.
    pub fn vector_literal(&mut self, ty: Type, parts: &[ExprId], braced: bool, span: Span) -> ExprId {
        let Some((scalar, components)) = ty.as_number() else { return self.invalid(span) };
        self.require_extension(ty, span);
        let mut values = Vec::new();
        for &part in parts {
            let part = self.rvalue(part);
            if parts.len() == 1 && !braced && !self[part].ty.is_vector() {
                return self.cast(part, ty, span);
            }
            values.push(self.coerce(part, Type::number(scalar, self[part].ty.components().max(1))));
        }
        let count: usize = values.iter().map(|&value| usize::from(self[value].ty.components())).sum();
        if count != components.into() && values.iter().all(|&value| !self[value].ty.is_error()) {
            let message = format!("{{}} needs {components} components, not {count}");
            return self.type_error(rule::VECTOR_LITERAL, span, &message, &[ty]);
        }
        self.node(ExprKind::Join, &values, ty.unqualified(), span)
    }

    /// Checks `as_type`, which reads the same bytes, little-endian, as another number of the same size.
    pub fn reinterpret(&mut self, value: ExprId, to: Type, span: Span) -> ExprId {
        let mut value = self.rvalue(value);
        if self.types.size(to) == self.types.size(Type::FLOAT) {
            value = self.float_form(value);
        }
        let from = self[value].ty;
        let number = |ty: Type| ty.as_number().filter(|&(scalar, _)| scalar != Scalar::Bool);
        let same_size = self.types.size(from) == self.types.size(to);
        let Some(((source, have), (target, want))) = number(from).zip(number(to)).filter(|_| same_size)
        else {
            return self.type_error(
                rule::REINTERPRET,
                span,
                "{} and {} are not numbers of one size",
                &[from, to],
            );
        };
        self.require_extension(to, span);
        let old = Scalar::integer(source.bytes(), false);
        let new = Scalar::integer(target.bytes(), false);
        let bits = self.bitcast(value, Type::number(old, have), span);
        let regrouped = match old.cmp(&new) {
            std::cmp::Ordering::Equal => self.pick_components(bits, IDENTITY, want, span),
            std::cmp::Ordering::Greater => self.split_components(bits, old, new, want, span),
            std::cmp::Ordering::Less => self.merge_components(bits, old, new, want, span),
        };
        self.bitcast(regrouped, to.unqualified(), span)
    }

    fn bitcast(&mut self, value: ExprId, to: Type, span: Span) -> ExprId {
        if self.types.ir_type(self[value].ty) == self.types.ir_type(to) {
            return self.retype(value, to, span);
        }
        self.componentwise(Op::Convert(Convert::Bitcast), &[value], to, span)
    }

    fn shifted(&mut self, op: Binary, value: ExprId, scalar: Scalar, bytes: u32, span: Span) -> ExprId {
        if bytes == 0 {
            return value;
        }
        let count = self.integer((8 * bytes).into(), scalar, span);
        self.componentwise(Op::Binary(op), &[value, count], self[value].ty, span)
    }

    fn split_components(
        &mut self,
        bits: ExprId,
        wide: Scalar,
        narrow: Scalar,
        want: u8,
        span: Span,
    ) -> ExprId {
        let ratio = (wide.bytes() / narrow.bytes()) as u8;
        let have = self[bits].ty.components();
        let piece = |at: u8| {
            let low = self.shifted(Binary::LShr, bits, wide, u32::from(at) * narrow.bytes(), span);
            self.convert(low, narrow, have)
        };
        let pieces: Vec<_> = (0..ratio).map(piece).collect();
        let joined = self.node(ExprKind::Join, &pieces, Type::number(narrow, ratio * have), span);
        // `joined` has the lowest piece of every wide component, then the next piece of each, and so on.
        let swizzle = IDENTITY.map(|at| {
            let source = at / ratio;
            if source < have { at % ratio * have + source } else { NO_COMPONENT }
        });
        self.pick_components(joined, swizzle, want, span)
    }

    fn merge_components(
        &mut self,
        bits: ExprId,
        narrow: Scalar,
        wide: Scalar,
        want: u8,
        span: Span,
    ) -> ExprId {
        let ratio = (wide.bytes() / narrow.bytes()) as u8;
        let piece = |this: &mut Self, at: u8| {
            let picked =
                this.pick_components(bits, IDENTITY.map(|component| component * ratio + at), want, span);
            let extended = this.convert(picked, wide, want);
            this.shifted(Binary::Shl, extended, wide, u32::from(at) * narrow.bytes(), span)
        };
        let first = piece(self, 0);
        (1..ratio).fold(first, |merged, at| {
            let next = piece(self, at);
            self.componentwise(Op::Binary(Binary::Or), &[merged, next], Type::number(wide, want), span)
        })
    }
}

/// Returns the components that `.name` picks from a vector of `width` components.
fn parse_swizzle(name: &str, width: u8) -> Option<Vec<u8>> {
    let half = width.div_ceil(2);
    let within = |component: Option<usize>| {
        component.map(|component| component as u8).filter(|&component| component < width)
    };
    match name {
        "lo" => Some((0..half).collect()),
        "hi" => Some((half..2 * half).collect()),
        "even" => Some((0..half).map(|at| 2 * at).collect()),
        "odd" => Some((0..half).map(|at| 2 * at + 1).collect()),
        _ => match name.strip_prefix(['s', 'S']).filter(|digits| !digits.is_empty()) {
            Some(digits) => {
                digits.chars().map(|c| within(c.to_digit(16).map(|component| component as usize))).collect()
            }
            None => {
                ["xyzw", "rgba"].iter().find_map(|set| name.chars().map(|c| within(set.find(c))).collect())
            }
        },
    }
}
