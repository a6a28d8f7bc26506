//! Checks lvalues (variables, elements and members), and the loads and stores that use them.

use super::Checker;
use crate::rule;
use crate::tree::{ExprId, ExprKind, Lvalue, NO_COMPONENT, pick};
use crate::types::{Kind, Scalar, Type};
use std::sync::Arc;
use webcl_ir::{ObjectId, Op, Space, Span, Storage, Value, Values};

impl Checker<'_> {
    pub fn lvalue(&self, id: ExprId) -> Option<Lvalue> {
        match self[id].kind {
            ExprKind::Lvalue(lvalue) => Some(lvalue),
            _ => None,
        }
    }

    pub fn at(&mut self, pointer: ExprId, lvalue: Lvalue, ty: Type, span: Span) -> ExprId {
        self.node(ExprKind::Lvalue(lvalue), &[pointer], ty, span)
    }

    pub fn variable(&mut self, object: ObjectId, ty: Type, span: Span) -> ExprId {
        if !self.context.is_dead
            && let Some(used) = self.externs.get_mut(&object)
        {
            used.get_or_insert(span);
        }
        let pointer = self.types.pointer_to(ty);
        let address = self.constant(self.module.address(object), pointer, span);
        self.at(address, Lvalue::WHOLE, ty, span)
    }

    /// Creates a private object with no name. Returns its lvalue and the expression that declares it.
    pub fn temporary(&mut self, ty: Type, span: Span) -> (ExprId, ExprId) {
        let ty = ty.unqualified();
        let object = self.object("", ty, span);
        (
            self.variable(object, ty, span),
            self.node(ExprKind::Apply(Op::Declare(object)), &[], Type::VOID, span),
        )
    }

    /// Evaluates the `effects`, which fill `lvalue`, and returns that as a result that cannot be assigned.
    pub fn result(&mut self, effects: &[ExprId], lvalue: ExprId, span: Span) -> ExprId {
        let address = self.sequence(&[effects, &[lvalue]].concat(), span);
        self.at(address, Lvalue::RESULT, self[lvalue].ty, span)
    }

    /// Copies `value` to a temporary, and returns the copy.
    pub(super) fn spill(&mut self, value: ExprId) -> ExprId {
        let span = self[value].span;
        let (copy, declare) = self.temporary(self[value].ty, span);
        let store = self.store(copy, value, span);
        self.result(&[declare, store], copy, span)
    }

    /// Creates a string literal. `text` lacks the final zero.
    pub fn string(&mut self, mut text: Vec<u8>, span: Span) -> ExprId {
        text.push(0);
        let element = Type { space: Some(Space::Constant), ..Type::number(Scalar::Char, 1) };
        let ty = self.types.array_of(element, Some(text.len() as u32));
        let object = self.object("", ty, span);
        self.module.objects[object].storage = Storage::Table { bytes: text.into(), relocations: Vec::new() };
        self.variable(object, ty, span)
    }

    /// Returns the object and offset of an lvalue or pointer, if they are constant.
    pub(super) fn location(&self, id: ExprId) -> Option<(ObjectId, i32)> {
        let pointer = if self.lvalue(id).is_some() { self[id].operands[0] } else { id };
        match self.values(pointer)? {
            &[Value::Address { object, offset, .. }] => Some((object, offset)),
            _ => None,
        }
    }

    /// Returns the variable that an lvalue lies in, if it is private and can be read with no effect.
    pub(super) fn private_variable(&self, lvalue: ExprId) -> Option<ObjectId> {
        let ty = self[lvalue].ty;
        let (object, _) = self.location(lvalue)?;
        (ty.space() == Space::Private && !ty.is_volatile).then_some(object)
    }

    /// Returns the bytes of a string literal, with its final zero.
    pub fn literal_text(&self, id: ExprId) -> Option<Arc<[u8]>> {
        let (object, _) = self.location(id)?;
        let object = &self.module.objects[object];
        let is_text = self.types.element(self[id].ty)?.as_scalar() == Some(Scalar::Char);
        match &object.storage {
            Storage::Table { bytes, .. } if is_text && object.name.is_empty() => Some(bytes.clone()),
            _ => None,
        }
    }

    /// Returns the value of an expression: an lvalue is read, and an array becomes a pointer. A struct stays
    /// an lvalue.
    pub fn rvalue(&mut self, id: ExprId) -> ExprId {
        let ty = self[id].ty;
        let span = self[id].span;
        let Some(lvalue) = self.lvalue(id) else { return id };
        if let Some(element) = self.types.element(ty) {
            let pointer = self.types.pointer_to(element);
            return self.retype(self[id].operands[0], pointer, span);
        }
        if ty.is_void() {
            return self.retype(id, Type::VOID, span);
        }
        if !self.types.is_complete(ty) {
            return self.type_error(rule::INCOMPLETE, span, "{} has no definition here", &[ty]);
        }
        self.check_range(id, lvalue);
        if ty.is_record() {
            return if lvalue.is_result {
                id
            } else {
                self.at(self[id].operands[0], Lvalue::RESULT, ty, span)
            };
        }
        self.require_extension(ty, span);
        if let Some(values) = self.known_value(id, lvalue) {
            return self.node(ExprKind::Const(values), &[], ty.unqualified(), span);
        }
        let varies = self.private_variable(id).is_some_and(|object| self.context.varying.contains(&object));
        let load = self.node(ExprKind::Load, &[id], ty.unqualified(), span);
        self.varying(load, varies)
    }

    /// Returns what a `__constant` variable, or a `const` one with a constant initialiser, holds at this
    /// lvalue.
    fn known_value(&self, id: ExprId, lvalue: Lvalue) -> Option<Values> {
        let ty = self[id].ty;
        let (object, offset) = self.location(id)?;
        let component = self.types.ir_type(ty);
        let components = &lvalue.swizzle[..ty.components().into()];
        if let Some((own, values)) = self.constants.get(&object) {
            return (offset == 0 && *own == component).then(|| pick(values, components, component));
        }
        let Storage::Table { bytes, relocations } = &self.module.objects[object].storage else { return None };
        let start = usize::try_from(offset).ok()?;
        let width = component.bytes() as usize;
        let is_number = ty.as_number().is_some() && relocations.is_empty() && start % width == 0;
        if !is_number || self.externs.contains_key(&object) || components.contains(&NO_COMPONENT) {
            return None;
        }
        let read = |&at: &u8| {
            let bytes = bytes.get(start..)?.chunks_exact(width).nth(at.into())?;
            let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            Some(Value::of(component, bits))
        };
        components.iter().map(read).collect()
    }

    /// Reports an access that a constant index puts outside its array or object.
    fn check_range(&mut self, id: ExprId, lvalue: Lvalue) {
        let ty = self[id].ty;
        let span = self[id].span;
        let leaves_object = self.location(id).is_some_and(|(object, offset)| {
            let size = self.module.objects[object].size;
            !self.externs.contains_key(&object) && u32::try_from(offset).ok().is_none_or(|at| at >= size)
        });
        if (lvalue.is_outside || leaves_object && self.types.size(ty) > 0) && !self.context.is_dead {
            let report = if self.dialect.is_strict { rule::Rule::error } else { rule::Rule::warning };
            self.report(report(rule::OUT_OF_RANGE, span, "this index is always out of range".into()));
        }
    }

    pub fn dereference(&mut self, pointer: ExprId, span: Span) -> ExprId {
        let pointer = self.rvalue(pointer);
        match self.types.pointee(self[pointer].ty) {
            Some(ty) => self.at(pointer, Lvalue::WHOLE, ty, span),
            None => self.type_error(rule::OPERANDS, span, "{} is not a pointer", &[self[pointer].ty]),
        }
    }

    pub fn address_of(&mut self, id: ExprId, span: Span) -> ExprId {
        let ty = self[id].ty;
        match (self.lvalue(id), ty.kind) {
            (_, Kind::Error) => id,
            (_, Kind::Image(..)) => self.fail(rule::IMAGE, span, "an image has no address"),
            (_, Kind::Sampler) => self.fail(rule::SAMPLER, span, "a sampler has no address"),
            (Some(Lvalue { swizzled: Some(_), .. }), _) => {
                self.fail(rule::SWIZZLE, span, "a vector's component has no address")
            }
            (Some(Lvalue { is_result: false, .. }), _) => {
                let pointer = self.types.pointer_to(ty);
                self.retype(self[id].operands[0], pointer, span)
            }
            _ => self.fail(rule::NO_ADDRESS, span, "this value has no address"),
        }
    }

    /// Builds `pointer + index`, or `pointer - index` if `sign` is -1.
    pub(super) fn offset_pointer(&mut self, pointer: ExprId, index: ExprId, sign: i32, span: Span) -> ExprId {
        let ty = self[pointer].ty;
        let index = self.promote(index);
        let Some(size) = self.stride(ty, span) else { return self.invalid(span) };
        self.componentwise(Op::PtrAdd { scale: sign * size as i32 }, &[pointer, index], ty, span)
    }

    /// Returns the size of what a pointer points to, for arithmetic.
    pub(super) fn stride(&mut self, pointer: Type, span: Span) -> Option<u32> {
        let target = self.types.pointee(pointer)?;
        if !target.is_void() && !self.types.is_complete(target) {
            self.type_error(rule::INCOMPLETE, span, "the size of {} is not known", &[target]);
            return None;
        }
        Some(self.types.size(target))
    }

    pub fn subscript(&mut self, base: ExprId, index: ExprId, span: Span) -> ExprId {
        let (base, index) = if self[base].ty.is_integer() { (index, base) } else { (base, index) };
        let whole = self[base].ty;
        let index = self.rvalue(index);
        if !matches!(whole.kind, Kind::Array(..) | Kind::Pointer(_) | Kind::Number(_, 2..)) {
            let ty = if self[index].ty.is_integer() { whole } else { self[index].ty };
            return self.type_error(rule::OPERANDS, span, "cannot index {}", &[ty]);
        }
        if !self[index].ty.is_integer() {
            return self.type_error(
                rule::OPERANDS,
                span,
                "an index must be an integer, not {}",
                &[self[index].ty],
            );
        }
        if whole.is_vector() {
            return self.index_vector(base, index, span);
        }
        let mut lvalue = self.lvalue(base).filter(|_| whole.is_array()).unwrap_or(Lvalue::WHOLE);
        // A last member of one element is an old way to write a flexible array.
        if let (Kind::Array(_, Some(length @ 2..)), Some(at)) = (whole.kind, self.integer_value(index)) {
            lvalue.is_outside |= !(0..length.into()).contains(&at);
        }
        let first = self.rvalue(base);
        let pointer = self.offset_pointer(first, index, 1, span);
        let ty = self.types.pointee(self[pointer].ty).unwrap_or(Type::ERROR);
        self.at(pointer, lvalue, ty, span)
    }

    /// Returns the part of an lvalue that starts `offset` bytes into it.
    pub(super) fn part(&mut self, whole: ExprId, ty: Type, offset: u32, span: Span) -> ExprId {
        let Some(lvalue) = self.lvalue(whole) else { return self.invalid(span) };
        let pointer = self.types.pointer_to(ty);
        let offset = self.integer(offset.into(), Scalar::UInt, span);
        let address = match self.integer_value(offset) {
            Some(0) => self[whole].operands[0],
            _ => {
                self.componentwise(Op::PtrAdd { scale: 1 }, &[self[whole].operands[0], offset], pointer, span)
            }
        };
        self.at(address, lvalue, ty, span)
    }

    /// Checks `base.name`, for a struct, a union or a vector.
    pub fn member(&mut self, base: ExprId, name: &str, span: Span) -> ExprId {
        let mut ty = self[base].ty;
        if ty.is_vector() {
            return self.swizzle(base, name, span);
        }
        let Some(path) = self.types.find_member(ty, name) else {
            let message = match ty.kind {
                Kind::Pointer(_) => "{} is a pointer; use `->`".into(),
                Kind::Record(_) if !self.types.is_complete(ty) => "{} has no definition here".into(),
                _ => format!("{{}} has no member `{name}`"),
            };
            return self.type_error(rule::MEMBER, span, &message, &[ty]);
        };
        let mut offset = 0;
        for at in path {
            let (member, start) = self.types.child(ty, at as u32).unwrap_or((Type::ERROR, 0));
            ty = member;
            offset += start;
        }
        self.part(base, ty, offset, span)
    }

    /// Returns whether the program may write to this expression, and reports an error if not.
    pub(super) fn is_assignable(&mut self, id: ExprId) -> bool {
        let ty = self[id].ty;
        let span = self[id].span;
        let repeats = |lvalue: Lvalue| {
            let components = &lvalue.swizzle[..ty.components().into()];
            (1..components.len()).any(|at| components[..at].contains(&components[at]))
        };
        let (rule, message) = match (self.lvalue(id), ty.kind) {
            (_, Kind::Error) => return false,
            (_, Kind::Image(..)) => (rule::IMAGE, "an image cannot be assigned"),
            (_, Kind::Sampler) => (rule::SAMPLER, "a sampler cannot be assigned"),
            (_, Kind::Array(..)) => (rule::NOT_ASSIGNABLE, "an array cannot be assigned"),
            (None | Some(Lvalue { is_result: true, .. }), _) | (_, Kind::Void) => {
                (rule::NOT_ASSIGNABLE, "this value cannot be assigned")
            }
            _ if ty.space() == Space::Constant => {
                (rule::WRITE_TO_CONSTANT, "`__constant` memory is read-only")
            }
            _ if ty.is_const => (rule::NOT_ASSIGNABLE, "this is `const` and cannot be assigned"),
            _ if self.types.record(ty).is_some_and(|record| record.has_const) => {
                (rule::NOT_ASSIGNABLE, "this has a `const` member and cannot be assigned")
            }
            (Some(lvalue), _) if repeats(lvalue) => {
                (rule::SWIZZLE, "an assigned swizzle cannot repeat a component")
            }
            (Some(lvalue), _) => {
                self.check_range(id, lvalue);
                self.require_extension(ty, span);
                return true;
            }
        };
        self.error(rule, span, message);
        false
    }

    /// Writes a value of the lvalue's own type, and gives that value.
    pub fn store(&mut self, lvalue: ExprId, value: ExprId, span: Span) -> ExprId {
        let ty = self[lvalue].ty;
        if ty.is_aggregate() {
            let address = self.node(ExprKind::Copy, &[value, lvalue], ty, span);
            return self.at(address, Lvalue::RESULT, ty, span);
        }
        if let Some(object) = self.private_variable(lvalue) {
            if self[value].varies {
                self.context.varying.insert(object);
            } else if self.types.size(ty) == self.module.objects[object].size {
                self.context.varying.remove(&object);
            }
        }
        self.node(ExprKind::Store, &[value, lvalue], ty.unqualified(), span)
    }

    pub fn assign(&mut self, lvalue: ExprId, value: ExprId, span: Span) -> ExprId {
        if !self.is_assignable(lvalue) {
            return self.invalid(span);
        }
        let value = self.coerce(value, self[lvalue].ty);
        self.store(lvalue, value, span)
    }
}
