//! Parses `__attribute__((…))`.

use super::{Parsed, Parser};
use crate::rule;
use crate::token::TokenKind;
use crate::types::Type;
use webcl_ir::{SUB_GROUP_SIZES, Unroll};

/// `aligned` with no number means this alignment, which is enough for any type.
const GREATEST_ALIGNMENT: u16 = 128;

/// These attributes are hints, and change no result.
const HINTS: &str = "always_inline annotate cold const convergent deprecated endian fallthrough flatten \
    format gnu_inline hot may_alias noduplicate noinline nonnull noreturn nosvm nothrow optnone pure unused \
    used vec_type_hint visibility warn_unused_result weak work_group_size_hint";

/// `Parser::attribute` acts on these attributes.
const IMPLEMENTED: &str = "aligned ext_vector_type intel_reqd_sub_group_size opencl_unroll_hint overloadable \
    packed reqd_work_group_size vector_size";

/// Returns whether the attribute is taken without a diagnostic.
pub fn has_attribute(name: &str) -> bool {
    IMPLEMENTED.split(' ').chain(HINTS.split(' ')).any(|known| known == name.trim_matches('_'))
}

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub align: Option<u16>,
    pub packed: bool,
    pub overloadable: bool,
    pub required_local_size: Option<[u32; 3]>,
    pub required_sub_group_size: Option<u32>,
    pub unroll: Option<Unroll>,
    /// `ext_vector_type` or `vector_size` sets this, and `Parser::vectorized` takes it.
    vector: Option<Width>,
}

#[derive(Clone, Copy)]
enum Width {
    Components(u32),
    Bytes(u32),
}

impl Parser<'_, '_> {
    pub(super) fn is_attribute(&self, ahead: usize) -> bool {
        matches!(&*self.peek(ahead).text, "__attribute__" | "__attribute")
    }

    /// attributes = ("__attribute__" "(" "(" attribute? ("," attribute?)* ")" ")")*
    pub(super) fn attributes(&mut self, found: &mut Attributes) -> Parsed<()> {
        while self.is_attribute(0) {
            self.take();
            self.expect("(")?;
            self.expect("(")?;
            while self.peek(0).kind == TokenKind::Name || self.is(",") {
                if !self.eat(",") {
                    let start = self.at;
                    self.attribute(found)?;
                    self.note_kernel_attribute(start);
                }
            }
            self.expect(")")?;
            self.expect(")")?;
        }
        Ok(())
    }

    fn attribute(&mut self, found: &mut Attributes) -> Parsed<()> {
        let span = self.span();
        let word = self.take();
        match word.trim_matches('_') {
            "packed" => found.packed = true,
            "overloadable" => found.overloadable = true,
            "aligned" if !self.is("(") => found.align = found.align.max(Some(GREATEST_ALIGNMENT)),
            "aligned" => self.alignment(found)?,
            "reqd_work_group_size" => found.required_local_size = Some(self.counts()?),
            "intel_reqd_sub_group_size" => match self.counts()? {
                [size] if SUB_GROUP_SIZES.contains(&size) => found.required_sub_group_size = Some(size),
                _ => self.check.error(
                    rule::ATTRIBUTE,
                    self.since(span),
                    "a sub-group has 8, 16 or 32 work-items",
                ),
            },
            "ext_vector_type" => found.vector = Some(Width::Components(self.counts::<1>()?[0])),
            "vector_size" => found.vector = Some(Width::Bytes(self.counts::<1>()?[0])),
            "opencl_unroll_hint" if !self.is("(") => found.unroll = Some(Unroll::Full),
            "opencl_unroll_hint" => found.unroll = Some(self.parenthesized(Self::unroll_count)?),
            name @ ("address_space" | "alias" | "cleanup" | "mode") => {
                return Err(self.stop(
                    rule::UNSUPPORTED,
                    span,
                    &format!("the attribute `{name}` is not supported"),
                ));
            }
            name => {
                if !has_attribute(name) {
                    self.check.warn(
                        rule::ATTRIBUTE,
                        span,
                        format!("the unknown attribute `{name}` is ignored"),
                    );
                }
                self.skip_parentheses();
            }
        }
        Ok(())
    }

    /// Keeps the text of the attribute that began at token `start`, if it is one that describes a kernel.
    fn note_kernel_attribute(&mut self, start: usize) {
        let tokens = &self.tokens[start..self.at];
        if !["group_size", "vec_type_hint"].iter().any(|part| tokens[0].text.contains(part)) {
            return;
        }
        let mut text = tokens[0].text.to_string();
        for pair in tokens.windows(2) {
            let are_words = pair.iter().all(|token| token.kind == TokenKind::Name);
            text.extend([if are_words { " " } else { "" }, &pair[1].text]);
        }
        self.kernel_attributes.push(text);
    }

    /// Reads the argument of `aligned` or `_Alignas`.
    pub(super) fn alignment(&mut self, found: &mut Attributes) -> Parsed<()> {
        let start = self.span();
        let bytes = if self.starts_type(1) {
            let ty = self.parenthesized(Self::type_name)?;
            self.check.types.align(ty)
        } else {
            self.counts::<1>()?[0]
        };
        match u16::try_from(bytes) {
            Ok(bytes) if bytes.is_power_of_two() => found.align = found.align.max(Some(bytes)),
            _ => self.check.error(
                rule::ATTRIBUTE,
                self.since(start),
                "an alignment is a power of two up to 32768",
            ),
        }
        Ok(())
    }

    /// Reads `N` positive constants in parentheses.
    fn counts<const N: usize>(&mut self) -> Parsed<[u32; N]> {
        let mut counts = [1; N];
        for (at, count) in counts.iter_mut().enumerate() {
            self.expect(if at == 0 { "(" } else { "," })?;
            let start = self.span();
            match self.constant_integer("an attribute's argument")?.map(u32::try_from) {
                Some(Ok(value @ 1..)) => *count = value,
                Some(_) => {
                    self.check.error(rule::ATTRIBUTE, self.since(start), "this must be from 1 to 2^32 - 1")
                }
                None => {}
            }
        }
        self.expect(")")?;
        Ok(counts)
    }

    fn skip_parentheses(&mut self) {
        let mut depth = 0;
        while !self.is_done() && (depth > 0 || self.is("(")) {
            depth += i32::from(self.is("(")) - i32::from(self.is(")"));
            self.take();
        }
    }

    /// Returns the type, made a vector if the attributes say so.
    pub(super) fn vectorized(&mut self, ty: Type, attributes: &mut Attributes) -> Type {
        let Some(width) = attributes.vector.take() else { return ty };
        let components = match width {
            Width::Components(components) => components,
            Width::Bytes(bytes) => bytes / self.check.types.size(ty).max(1),
        };
        match (ty.as_scalar().filter(|_| ty.kind != Type::BOOL.kind), components) {
            (Some(scalar), 2..=4 | 8 | 16) => Type::number(scalar, components as u8).with_qualifiers_of(ty),
            _ => {
                let message = format!("there is no vector of {components} {{}}");
                self.check.type_error(rule::ATTRIBUTE, self.span(), &message, &[ty]);
                Type::ERROR
            }
        }
    }
}
