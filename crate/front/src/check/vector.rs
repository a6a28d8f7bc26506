//! Vector literals, swizzles and `as_type`.

use super::Checker;
use crate::rule;
use crate::tree::{ALL_LANES, ExprId, ExprKind, Lanes, NO_LANE, Place};
use crate::types::{Scalar, Type};
use std::array::from_fn;
use webcl_ir::{Binary, Convert, Op, Span};

impl Checker<'_> {
    /// `count` lanes of a value.
    pub(super) fn pick_lanes(&mut self, value: ExprId, lanes: Lanes, count: u8, span: Span) -> ExprId {
        let Some((scalar, _)) = self[value].ty.as_number() else { return value };
        self.node(ExprKind::Swizzle(lanes), &[value], Type::number(scalar, count), span)
    }

    /// `count` lanes of a value or a place.
    fn components(&mut self, vector: ExprId, lanes: Lanes, count: u8, span: Span) -> ExprId {
        let whole = self[vector].ty;
        let (Some(place), Some((scalar, _))) = (self.place(vector), whole.as_number()) else {
            return self.pick_lanes(vector, lanes, count, span);
        };
        let own = &place.lanes[..whole.lanes().into()];
        let lanes = lanes.map(|lane| own.get(usize::from(lane)).copied().unwrap_or(NO_LANE));
        let ty = self.types.part(whole, Type::number(scalar, count));
        let swizzled = place.swizzled.or(Some(whole));
        self.at(self[vector].operands[0], Place { lanes, swizzled, ..place }, ty, span)
    }

    pub(super) fn swizzle(&mut self, vector: ExprId, name: &str, span: Span) -> ExprId {
        let ty = self[vector].ty;
        match parse_swizzle(name, ty.lanes()) {
            Some(lanes) if matches!(lanes.len(), 1..=4 | 8 | 16) => {
                let padded = from_fn(|at| lanes.get(at).copied().unwrap_or(NO_LANE));
                self.components(vector, padded, lanes.len() as u8, span)
            }
            Some(lanes) => {
                self.fail(rule::SWIZZLE, span, format!("no vector has {} components", lanes.len()))
            }
            None => self.mistyped(rule::SWIZZLE, span, &format!("{{}} has no component `{name}`"), &[ty]),
        }
    }

    /// `vector[index]`, which takes the vector for an array of its lanes.
    pub(super) fn index_vector(&mut self, vector: ExprId, index: ExprId, span: Span) -> ExprId {
        let whole = self[vector].ty;
        let Some((scalar, lanes)) = whole.as_number() else { return vector };
        let in_memory = self.place(vector).is_some_and(|place| place.swizzled.is_none());
        if let Some(lane) =
            self.integer_value(index).filter(|at| !in_memory && (0..lanes.into()).contains(at))
        {
            return self.components(vector, [lane as u8; 16], 1, span);
        }
        let vector = if in_memory {
            vector
        } else {
            let value = self.rvalue(vector);
            self.spill(value)
        };
        let element = self.types.part(self[vector].ty, Type::number(scalar, 1));
        let array = self.types.array_of(element, Some(lanes.into()));
        let array = self.part(vector, array, 0, span);
        self.subscript(array, index, span)
    }

    /// `(float4)(parts…)`, or `{ parts… }` if `braced`. In parentheses, one scalar fills every lane.
    pub fn vector_literal(&mut self, ty: Type, parts: &[ExprId], braced: bool, span: Span) -> ExprId {
        let Some((scalar, lanes)) = ty.as_number() else { return self.invalid(span) };
        self.require_extension(ty, span);
        let mut values = Vec::new();
        for &part in parts {
            let part = self.rvalue(part);
            if parts.len() == 1 && !braced && !self[part].ty.is_vector() {
                return self.cast(part, ty, span);
            }
            values.push(self.coerce(part, Type::number(scalar, self[part].ty.lanes().max(1))));
        }
        let count: usize = values.iter().map(|&value| usize::from(self[value].ty.lanes())).sum();
        if count != lanes.into() && values.iter().all(|&value| !self[value].ty.is_error()) {
            let message = format!("{{}} needs {lanes} components, not {count}");
            return self.mistyped(rule::VECTOR_LITERAL, span, &message, &[ty]);
        }
        self.node(ExprKind::Join, &values, ty.unqualified(), span)
    }

    /// `as_type`: the same bytes, little-endian, as another number of the same size.
    pub fn reinterpret(&mut self, value: ExprId, to: Type, span: Span) -> ExprId {
        let value = self.rvalue(value);
        let from = self[value].ty;
        let number = |ty: Type| ty.as_number().filter(|number| number.0 != Scalar::Bool);
        let same_size = self.types.size(from) == self.types.size(to);
        let (Some((source, have)), Some((target, want)), true) = (number(from), number(to), same_size) else {
            return self.mistyped(
                rule::REINTERPRET,
                span,
                "{} and {} are not numbers of one size",
                &[from, to],
            );
        };
        self.require_extension(to, span);
        let [old, new] = [source, target].map(|scalar| Scalar::integer(scalar.bytes(), false));
        let bits = self.bitcast(value, Type::number(old, have), span);
        let regrouped = match old.cmp(&new) {
            std::cmp::Ordering::Equal => self.pick_lanes(bits, ALL_LANES, want, span),
            std::cmp::Ordering::Greater => self.split_lanes(bits, old, new, want, span),
            std::cmp::Ordering::Less => self.merge_lanes(bits, old, new, want, span),
        };
        self.bitcast(regrouped, to.unqualified(), span)
    }

    fn bitcast(&mut self, value: ExprId, to: Type, span: Span) -> ExprId {
        if self.types.lane(self[value].ty) == self.types.lane(to) {
            return self.retype(value, to, span);
        }
        self.lanewise(Op::Convert(Convert::Bitcast), &[value], to, span)
    }

    fn shifted(&mut self, op: Binary, value: ExprId, scalar: Scalar, bytes: u32, span: Span) -> ExprId {
        if bytes == 0 {
            return value;
        }
        let count = self.integer((8 * bytes).into(), scalar, span);
        self.lanewise(Op::Binary(op), &[value, count], self[value].ty, span)
    }

    fn split_lanes(&mut self, bits: ExprId, wide: Scalar, narrow: Scalar, want: u8, span: Span) -> ExprId {
        let (ratio, have) = ((wide.bytes() / narrow.bytes()) as u8, self[bits].ty.lanes());
        let piece = |at: u8| {
            let low = self.shifted(Binary::LShr, bits, wide, u32::from(at) * narrow.bytes(), span);
            self.convert(low, narrow, have)
        };
        let pieces: Vec<_> = (0..ratio).map(piece).collect();
        let joined = self.node(ExprKind::Join, &pieces, Type::number(narrow, ratio * have), span);
        let lanes =
            ALL_LANES.map(|at| if at / ratio < have { at % ratio * have + at / ratio } else { NO_LANE });
        self.pick_lanes(joined, lanes, want, span)
    }

    fn merge_lanes(&mut self, bits: ExprId, narrow: Scalar, wide: Scalar, want: u8, span: Span) -> ExprId {
        let ratio = (wide.bytes() / narrow.bytes()) as u8;
        let piece = |this: &mut Self, at: u8| {
            let picked = this.pick_lanes(bits, ALL_LANES.map(|lane| lane * ratio + at), want, span);
            let extended = this.convert(picked, wide, want);
            this.shifted(Binary::Shl, extended, wide, u32::from(at) * narrow.bytes(), span)
        };
        let first = piece(self, 0);
        (1..ratio).fold(first, |merged, at| {
            let next = piece(self, at);
            self.lanewise(Op::Binary(Binary::Or), &[merged, next], Type::number(wide, want), span)
        })
    }
}

/// The lanes that `.name` picks from a vector of `width` lanes.
fn parse_swizzle(name: &str, width: u8) -> Option<Vec<u8>> {
    let half = width.div_ceil(2);
    let within = |lane: Option<usize>| lane.map(|lane| lane as u8).filter(|&lane| lane < width);
    match name {
        "lo" => Some((0..half).collect()),
        "hi" => Some((half..2 * half).collect()),
        "even" => Some((0..half).map(|at| 2 * at).collect()),
        "odd" => Some((0..half).map(|at| 2 * at + 1).collect()),
        _ => match name.strip_prefix(['s', 'S']).filter(|digits| !digits.is_empty()) {
            Some(digits) => {
                digits.chars().map(|c| within(c.to_digit(16).map(|lane| lane as usize))).collect()
            }
            None => {
                ["xyzw", "rgba"].iter().find_map(|set| name.chars().map(|c| within(set.find(c))).collect())
            }
        },
    }
}
