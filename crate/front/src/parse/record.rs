//! Parses structs, unions and enums.

use super::attribute::Attributes;
use super::declarator::Naming;
use super::scope::{Symbol, Tag};
use super::{Parsed, Parser};
use crate::rule;
use crate::types::{Kind, Member, RecordId, Scalar, Type};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use webcl_ir::Span;

/// The head is `struct name`, before any members.
struct Head {
    keyword: Rc<str>,
    name: Option<Rc<str>>,
    attributes: Attributes,
    span: Span,
}

/// These are the members read so far, each with its own attributes.
#[derive(Default)]
struct Members {
    list: Vec<(Member, Attributes)>,
    names: FxHashMap<Rc<str>, Span>,
}

impl Parser<'_, '_> {
    fn head(&mut self) -> Parsed<Head> {
        let start = self.span();
        let keyword = self.take();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let name = if self.is("{") { None } else { Some(self.identifier()?) };
        Ok(Head { keyword, name, attributes, span: self.since(start) })
    }

    /// Returns the tag that the head names. A definition or a lone declaration looks in its own scope only.
    fn find_tag(&mut self, head: &Head) -> Option<Tag> {
        let reach = if self.is("{") || self.is(";") { 1 } else { usize::MAX };
        let name = head.name.as_ref()?;
        let tag = self.scopes.iter().rev().take(reach).find_map(|scope| scope.tags.get(name))?.clone();
        if tag.keyword != head.keyword {
            self.conflicts(name, head.span, tag.span);
            return None;
        }
        Some(tag)
    }

    /// Declares the head's tag. A tag of another kind keeps the name; `find_tag` has reported the clash.
    fn add_tag(&mut self, head: &Head, ty: Type) {
        let tags = &mut self.innermost().tags;
        if let Some(name) = &head.name
            && tags.get(name).is_none_or(|old| old.keyword == head.keyword)
        {
            tags.insert(name.clone(), Tag { keyword: head.keyword.clone(), ty, span: head.span });
        }
    }

    /// record = ("struct" | "union") attributes name? ("{" members* "}" attributes)?
    pub(super) fn record(&mut self) -> Parsed<Type> {
        let mut head = self.head()?;
        let id = self.record_id(&head);
        if self.eat("{") {
            let mut members = Members::default();
            while !self.is("}") && !self.is_done() {
                let start = self.at;
                if self.members(&mut members).is_err() {
                    self.recover(start);
                }
            }
            let packing = self.pragmas.packing_at(self.at);
            self.expect("}")?;
            self.attributes(&mut head.attributes)?;
            if !self.lay_out(id, members, &head, packing) {
                self.add_tag(&head, Type::ERROR);
                return Ok(Type::ERROR);
            }
        }
        Ok(Type::of(Kind::Record(id)))
    }

    fn record_id(&mut self, head: &Head) -> RecordId {
        let name = format!("{} {}", head.keyword, head.name.as_deref().unwrap_or("{…}"));
        if let Some(Tag { ty: Type { kind: Kind::Record(id), .. }, span, .. }) = self.find_tag(head) {
            if !self.is("{") || !std::mem::replace(&mut self.check.types[id].has_body, true) {
                return id;
            }
            self.check.redefined(&name, head.span, span);
        }
        let id = self.check.types.declare_record(name.into(), &*head.keyword == "union");
        self.check.types[id].has_body = self.is("{");
        self.add_tag(head, Type::of(Kind::Record(id)));
        id
    }

    /// members = static-assertion | specifiers (declarator ("," declarator)*)? ";"
    fn members(&mut self, members: &mut Members) -> Parsed<()> {
        if self.eat(";") || self.static_assertion()? {
            return Ok(());
        }
        let specifiers = self.specifiers()?;
        self.no_storage(&specifiers, "a member");
        let is_untagged =
            self.check.types.record(specifiers.ty).is_some_and(|record| record.name.ends_with('}'));
        if self.is(";") && is_untagged && specifiers.type_name.is_none() {
            self.add_member(members, "".into(), specifiers.ty, specifiers.attributes, specifiers.span);
        }
        while !self.is(";") {
            if !self.is(":") {
                let declarator = self.declarator(&specifiers, Naming::Required)?;
                let ty = self.object_type(&declarator);
                self.add_member(members, declarator.name, ty, declarator.attributes, declarator.span);
            }
            if self.is(":") {
                self.check.error(rule::BIT_FIELD, self.span(), "OpenCL C has no bit-fields");
                self.take();
                self.conditional()?;
            }
            if !self.eat(",") {
                break;
            }
        }
        self.semicolon()
    }

    fn add_member(
        &mut self,
        members: &mut Members,
        name: Rc<str>,
        mut ty: Type,
        attributes: Attributes,
        span: Span,
    ) {
        if ty.space.take().is_some() {
            self.check.error(rule::ADDRESS_SPACE, span, "a member cannot have an address space of its own");
        }
        let is_flexible = matches!(ty.kind, Kind::Array(_, None)) && self.is_ahead(1, "}");
        if is_flexible && self.check.dialect.is_strict {
            self.check.error(rule::VARIABLE_LENGTH, span, "OpenCL C has no flexible array members");
        }
        if !is_flexible && !self.require_complete(ty, span)
            || !self.check.allow_opaque(ty, "a member", false, span)
            || !self.may_contain(ty, span)
        {
            ty = Type::ERROR;
        }
        let mut pending = vec![(name.clone(), ty)];
        while let Some((name, ty)) = pending.pop() {
            if let Some(record) = self.check.types.record(ty).filter(|_| name.is_empty()) {
                pending.extend(record.members.iter().map(|member| (member.name.clone(), member.ty)));
            } else if let Some(earlier) = members.names.insert(name.clone(), span) {
                self.check.redefined(&name, span, earlier);
            }
        }
        members.list.push((Member { name, ty, offset: 0 }, attributes));
    }

    /// Gives each member its alignment, as GCC does, and so the record its layout.
    fn lay_out(&mut self, id: RecordId, members: Members, head: &Head, packing: Option<u16>) -> bool {
        let types = &mut self.check.types;
        let aligned = members.list.into_iter().map(|(member, own)| {
            let natural = types.align(member.ty) as u16;
            let least = if own.packed || head.attributes.packed { 1 } else { natural };
            let align = least.max(own.align.unwrap_or(1)).min(packing.unwrap_or(u16::MAX));
            let align = if align == natural { member.ty.align } else { Some(align) };
            Member { ty: Type { align, ..member.ty }, ..member }
        });
        let members: Vec<_> = aligned.collect();
        let fits = types.define_record(id, members, head.attributes.align.unwrap_or(1).into());
        if !fits {
            self.check.error(rule::LIMIT, head.span, "this type takes 2 GiB or more");
        }
        fits
    }

    /// enum = "enum" attributes name? ("{" enumerator ("," enumerator)* ","? "}" attributes)?
    pub(super) fn enumeration(&mut self) -> Parsed<Type> {
        let mut head = self.head()?;
        let earlier = self.find_tag(&head);
        if !self.eat("{") {
            return Ok(earlier.map_or(Type::UINT, |tag| tag.ty));
        }
        if let Some(tag) = earlier
            && let Some(name) = &head.name
        {
            self.check.redefined(&format!("enum {name}"), head.span, tag.span);
        }
        let mut next = 0;
        let mut lowest = 0;
        let mut highest = 0;
        loop {
            let value = self.enumerator(next)?;
            next = value + 1;
            lowest = value.min(lowest);
            highest = value.max(highest);
            if !self.eat(",") || self.is("}") {
                break;
            }
        }
        self.expect("}")?;
        self.attributes(&mut head.attributes)?;
        let sizes = if head.attributes.packed { &[1, 2, 4, 8][..] } else { &[4, 8] };
        let mut choices = sizes.iter().map(|&bytes| Scalar::integer(bytes, lowest < 0));
        let scalar = choices.find(|scalar| scalar.holds(lowest) && scalar.holds(highest));
        let ty = Type::number(scalar.unwrap_or(Scalar::Long), 1);
        self.add_tag(&head, ty);
        Ok(ty)
    }

    /// enumerator = name attributes ("=" constant)?
    fn enumerator(&mut self, next: i128) -> Parsed<i128> {
        let span = self.span();
        let name = self.identifier()?;
        self.attributes(&mut Attributes::default())?;
        let given = if self.eat("=") { self.constant_integer("an enumerator's value")? } else { None };
        let value = given.unwrap_or(next);
        let scalar = [Scalar::Int, Scalar::UInt, Scalar::Long].into_iter().find(|scalar| scalar.holds(value));
        self.declare(&name, Symbol::Enumerator(value as u64, scalar.unwrap_or(Scalar::ULong)), span);
        Ok(value)
    }
}
