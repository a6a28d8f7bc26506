//! Parses an initialiser into a flat list of values and their offsets.
//!
//! Inside one pair of braces, a stack says which part comes next. It grows where braces are left out
//! or a designator reaches into a part, and shrinks as parts fill up. A vector is one value, as in
//! clang: a scalar fills all its components.

use super::{Parsed, Parser};
use crate::check::InitValue;
use crate::rule;
use crate::tree::ExprId;
use crate::types::{Kind, Type};
use webcl_ir::Span;

/// Ranges such as `[0 ... 9]` may add this many values in one program. A designator that goes back counts
/// too, by the number of values that it has to search.
const MAX_DESIGNATOR_WORK: usize = 1 << 20;

/// A level is an aggregate that is being filled. Its part at `index` comes next.
#[derive(Clone, Copy)]
struct Level {
    ty: Type,
    offset: u32,
    index: u32,
}

/// A designator `[a ... b]` gives its value to this many further elements, which lie this many bytes apart.
type Repeat = (u32, u32);

impl Parser<'_, '_> {
    /// initializer = assignment | braces
    ///
    /// An array of unknown length gets its length.
    pub(super) fn initializer(&mut self, ty: &mut Type) -> Parsed<Vec<InitValue>> {
        let mut inits = Vec::new();
        let length = if self.is("{") {
            self.braces(*ty, 0, &mut inits)?
        } else {
            let value = self.assignment()?;
            self.whole(value, *ty, 0, &mut inits)
        };
        if let Kind::Array(element, None) = ty.kind {
            ty.kind = Kind::Array(element, Some(length));
        }
        Ok(inits)
    }

    /// Returns whether the value is for all of `ty`, and not just its first part.
    fn is_whole(&self, value: ExprId, ty: Type) -> bool {
        match self.check.types.element(ty) {
            Some(element) => {
                let is_byte = element.is_integer() && self.check.types.size(element) == 1;
                is_byte && self.check.literal_text(value).is_some()
            }
            None => !ty.is_record() || self.check.types.same(self.check[value].ty, ty),
        }
    }

    /// Initialises all of `ty` with one expression. For a string, gives its length.
    fn whole(&mut self, value: ExprId, ty: Type, offset: u32, inits: &mut Vec<InitValue>) -> u32 {
        let span = self.check[value].span;
        let Kind::Array(_, room) = ty.kind else {
            inits.push(InitValue { offset, ty, value: self.check.coerce(value, ty) });
            return 0;
        };
        let Some(text) = self.check.literal_text(value).filter(|_| self.is_whole(value, ty)) else {
            let types = [ty, self.check[value].ty];
            self.check.type_error(rule::INITIALIZER, span, "{} needs a list in braces, not {}", &types);
            return 1;
        };
        let length = text.len() as u32;
        let element = self.check.types.innermost(ty);
        if room.is_some_and(|room| room < length - 1) {
            self.check.warn(rule::INITIALIZER, span, "the string is longer than its array");
        }
        let ty = self.check.types.array_of(element, Some(room.unwrap_or(length).min(length)));
        inits.push(InitValue { offset, ty, value });
        length
    }

    /// braces = "{" (item ("," item)* ","?)? "}"
    ///
    /// Returns the number of elements that the items reach.
    pub(super) fn braces(&mut self, ty: Type, offset: u32, inits: &mut Vec<InitValue>) -> Parsed<u32> {
        self.nested(|this| {
            let start = this.span();
            this.expect("{")?;
            let length = match ty.kind {
                Kind::Number(_, 2..) => this.vector_items(ty, offset, start, inits).map(|()| 0),
                _ => this.items(ty, offset, inits),
            }?;
            this.expect("}")?;
            Ok(length)
        })
    }

    fn vector_items(&mut self, ty: Type, offset: u32, start: Span, inits: &mut Vec<InitValue>) -> Parsed<()> {
        let mut parts = Vec::new();
        while !self.is("}") {
            parts.push(self.assignment()?);
            if !self.eat(",") {
                break;
            }
        }
        if !parts.is_empty() {
            let value = self.check.vector_literal(ty, &parts, true, start.to(self.span()));
            inits.push(InitValue { offset, ty, value });
        }
        Ok(())
    }

    /// Returns the type and offset of the part that comes next. A scalar in braces is its own only part.
    fn next_part(&self, level: Level) -> Option<(Type, u32)> {
        if !level.ty.is_aggregate() {
            return (level.index == 0 || level.ty.is_error()).then_some((level.ty, level.offset));
        }
        let (ty, offset) = self.check.types.child(level.ty, level.index)?;
        // A flexible member has no room.
        (!matches!(ty.kind, Kind::Array(_, None))).then_some((ty, level.offset + offset))
    }

    /// Moves past the part that has just been filled.
    fn advance(&self, stack: &mut Vec<Level>) {
        while let Some(level) = stack.last_mut() {
            let is_union = self.check.types.record(level.ty).is_some_and(|record| record.is_union);
            level.index = if is_union { u32::MAX } else { level.index.saturating_add(1) };
            if self.next_part(*level).is_some() || stack.len() == 1 {
                return;
            }
            stack.pop();
        }
    }

    /// item = designators? (assignment | braces)
    fn items(&mut self, ty: Type, offset: u32, inits: &mut Vec<InitValue>) -> Parsed<u32> {
        let mut stack = vec![Level { ty, offset, index: 0 }];
        let mut length = 0;
        let mut filled = offset;
        while !self.is("}") {
            let repeats = self.designators(&mut stack)?;
            let span = self.span();
            let first = inits.len();
            let (part, start) = self.next_part(stack[stack.len() - 1]).unwrap_or_else(|| {
                self.check.warn(rule::INITIALIZER, span, "there are more values than there is room for");
                stack = vec![Level { ty: Type::ERROR, offset, index: 0 }];
                (Type::ERROR, offset)
            });
            let end = start + self.check.types.size(part);
            if part.is_error() {
                self.initializer(&mut { Type::ERROR })?;
            } else if self.is("{") {
                if start < filled && self.spend(inits.len() / 256, span) {
                    inits.retain(|init| !(start..end).contains(&init.offset));
                }
                let first = inits.len();
                self.braces(part, start, inits)?;
                self.repeat(&repeats, first, inits, span);
            } else {
                let value = self.assignment()?;
                if stack.len() == 1 && stack[0].index == 0 && ty.is_array() && self.is_whole(value, ty) {
                    length = self.whole(value, ty, offset, inits);
                    self.eat(",");
                    break;
                }
                self.descend(value, &mut stack, inits);
                self.repeat(&repeats, first, inits, span);
            }
            if !part.is_error() {
                length = length.max(stack[0].index.saturating_add(1));
                filled = filled.max(end);
            }
            self.advance(&mut stack);
            if !self.eat(",") {
                break;
            }
        }
        Ok(length)
    }

    /// Gives the value to the next part or, where braces were left out, to the first part of that.
    fn descend(&mut self, value: ExprId, stack: &mut Vec<Level>, inits: &mut Vec<InitValue>) {
        while let Some((ty, offset)) = self.next_part(stack[stack.len() - 1]) {
            let inner = Level { ty, offset, index: 0 };
            if self.is_whole(value, ty) || self.next_part(inner).is_none() {
                self.whole(value, ty, offset, inits);
                return;
            }
            stack.push(inner);
        }
    }

    /// Counts work that the length of the source does not bound. Once there is too much, it reports an error
    /// and returns false.
    fn spend(&mut self, work: usize, span: Span) -> bool {
        self.designator_work = self.designator_work.saturating_add(work);
        if self.designator_work > MAX_DESIGNATOR_WORK {
            self.check.error(rule::LIMIT, span, "designators repeat or replace too many values");
            self.check.give_up();
        }
        self.designator_work <= MAX_DESIGNATOR_WORK
    }

    /// Copies the leaves from `first` on, which belong to the last element of each range, to the others.
    fn repeat(&mut self, repeats: &[Repeat], first: usize, inits: &mut Vec<InitValue>, span: Span) {
        for &(count, stride) in repeats.iter().filter(|&&(count, _)| count > 0) {
            let own = first..inits.len();
            if !self.spend(own.len().saturating_mul(count as usize), span) {
                return;
            }
            for at in own {
                let init = inits[at];
                inits.extend(
                    (1..=count).map(|back| InitValue { offset: init.offset - back * stride, ..init }),
                );
            }
        }
    }

    /// designators = ("." name | "[" constant ("..." constant)? "]")+ "="? | name ":"
    fn designators(&mut self, stack: &mut Vec<Level>) -> Parsed<Vec<Repeat>> {
        let mut repeats = Vec::new();
        let mut is_first = true;
        let is_old_style = self.is_identifier(0) && self.is_ahead(1, ":");
        while self.is(".") || self.is("[") || is_old_style && is_first {
            if std::mem::take(&mut is_first) {
                stack.truncate(1);
            } else {
                self.enter(stack);
            }
            if self.eat("[") {
                repeats.push(self.designate_element(stack)?);
            } else {
                self.eat(".");
                self.designate_member(stack)?;
            }
        }
        if !is_first {
            self.eat(if is_old_style { ":" } else { "=" });
        }
        Ok(repeats)
    }

    fn enter(&self, stack: &mut Vec<Level>) {
        let (ty, offset) = self.next_part(stack[stack.len() - 1]).unwrap_or((Type::ERROR, 0));
        stack.push(Level { ty, offset, index: 0 });
    }

    fn designate_member(&mut self, stack: &mut Vec<Level>) -> Parsed<()> {
        let span = self.span();
        let name = self.identifier()?;
        let ty = stack[stack.len() - 1].ty;
        let Some(path) = self.check.types.find_member(ty, &name) else {
            self.check.type_error(rule::MEMBER, span, &format!("{{}} has no member `{name}`"), &[ty]);
            stack.push(Level { ty: Type::ERROR, offset: 0, index: 0 });
            return Ok(());
        };
        for (depth, index) in path.into_iter().enumerate() {
            if depth > 0 {
                self.enter(stack);
            }
            let last = stack.len() - 1;
            stack[last].index = index as u32;
        }
        Ok(())
    }

    fn designate_element(&mut self, stack: &mut Vec<Level>) -> Parsed<Repeat> {
        let start = self.span();
        let low = self.constant_integer("an index")?.unwrap_or(0);
        let high = if self.eat("...") { self.constant_integer("an index")?.unwrap_or(low) } else { low };
        let span = self.since(start);
        let last = stack.len() - 1;
        self.expect("]")?;
        let ty = stack[last].ty;
        stack[last].index = u32::try_from(high).unwrap_or(u32::MAX);
        match self.next_part(stack[last]) {
            Some((element, _)) if ty.is_array() && (0..=high).contains(&low) => {
                Ok(((high - low) as u32, self.check.types.size(element)))
            }
            _ => {
                self.check.type_error(rule::INITIALIZER, span, "{} has no such element", &[ty]);
                stack[last].index = 0;
                stack.push(Level { ty: Type::ERROR, offset: 0, index: 0 });
                Ok((0, 0))
            }
        }
    }
}
