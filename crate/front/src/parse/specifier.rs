//! Parses the specifiers and qualifiers at the start of a declaration.

use super::attribute::Attributes;
use super::scope::Symbol;
use super::{Parsed, Parser};
use crate::rule;
use crate::token::TokenKind;
use crate::types::{Kind, Scalar, Type};
use std::rc::Rc;
use webcl_ir::{ImageAccess, ImageKind, Space, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Typedef,
    Static,
    Extern,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keyword {
    Storage(Storage),
    /// OpenCL C forbids `auto` and `register`.
    Forbidden,
    Kernel,
    Inline,
    Const,
    Volatile,
    Restrict,
    Space(Space),
    Access(ImageAccess),
    Attribute,
    AlignAs,
    Signed,
    Unsigned,
    Short,
    Long,
    /// The keyword is a whole type, such as `int`.
    Type,
    Record,
    Enum,
    TypeOf,
}

fn word(text: &str) -> Option<Keyword> {
    Some(match text {
        "typedef" => Keyword::Storage(Storage::Typedef),
        "static" => Keyword::Storage(Storage::Static),
        "extern" => Keyword::Storage(Storage::Extern),
        "auto" | "register" => Keyword::Forbidden,
        "__generic" => Keyword::Space(Space::Generic),
        "kernel" | "__kernel" => Keyword::Kernel,
        "inline" | "__inline" | "__inline__" | "_Noreturn" => Keyword::Inline,
        "const" | "__const" | "__const__" => Keyword::Const,
        "volatile" | "__volatile" | "__volatile__" => Keyword::Volatile,
        "restrict" | "__restrict" | "__restrict__" => Keyword::Restrict,
        "private" | "__private" => Keyword::Space(Space::Private),
        "local" | "__local" => Keyword::Space(Space::Local),
        "global" | "__global" => Keyword::Space(Space::Global),
        "constant" | "__constant" => Keyword::Space(Space::Constant),
        "read_only" | "__read_only" => Keyword::Access(ImageAccess::ReadOnly),
        "write_only" | "__write_only" => Keyword::Access(ImageAccess::WriteOnly),
        "read_write" | "__read_write" => Keyword::Access(ImageAccess::ReadWrite),
        "__attribute__" | "__attribute" => Keyword::Attribute,
        "_Alignas" => Keyword::AlignAs,
        "signed" | "__signed" | "__signed__" => Keyword::Signed,
        "unsigned" => Keyword::Unsigned,
        "short" => Keyword::Short,
        "long" => Keyword::Long,
        "void" | "bool" | "_Bool" | "char" | "int" | "half" | "float" | "double" => Keyword::Type,
        "struct" | "union" => Keyword::Record,
        "enum" => Keyword::Enum,
        "__typeof" | "__typeof__" => Keyword::TypeOf,
        _ => return None,
    })
}

pub fn is_keyword(text: &str) -> bool {
    let is_loop = matches!(text, "for" | "while" | "do" | "break" | "continue");
    let is_branch = matches!(text, "if" | "else" | "switch" | "case" | "default" | "goto" | "return");
    is_loop || is_branch || text == "sizeof" || word(text).is_some()
}

pub struct Specifiers {
    pub ty: Type,
    pub storage: Option<Storage>,
    pub is_kernel: bool,
    pub is_inline: bool,
    pub attributes: Attributes,
    /// This is the `typedef` name that gave the type, if one did.
    pub type_name: Option<Rc<str>>,
    /// This is the tag of the enum that gave the type, if one did.
    pub enum_name: Option<Rc<str>>,
    pub span: Span,
}

/// These are the words seen so far that together name a type.
#[derive(Default)]
struct TypeWords {
    base: Option<Type>,
    signed: Option<bool>,
    shorts: usize,
    longs: usize,
    access: Option<ImageAccess>,
    clash: bool,
}

impl TypeWords {
    fn is_empty(&self) -> bool {
        self.base.is_none() && !self.is_modified()
    }

    fn is_modified(&self) -> bool {
        self.signed.is_some() || self.shorts + self.longs > 0
    }

    fn add(&mut self, ty: Type) {
        self.clash |= self.base.replace(ty).is_some();
    }

    fn combine(&self) -> Option<Type> {
        let base = self.base.unwrap_or(Type::INT);
        let bytes = match (base.as_scalar(), self.shorts, self.longs) {
            _ if self.clash => return None,
            _ if !self.is_modified() => return Some(base),
            (Some(Scalar::Char), 0, 0) => 1,
            (Some(Scalar::Int), 1, 0) => 2,
            (Some(Scalar::Int), 0, 0) => 4,
            (Some(Scalar::Int), 0, 1 | 2) => 8,
            _ => return None,
        };
        Some(Type::number(Scalar::integer(bytes, self.signed.unwrap_or(true)), 1))
    }
}

impl Parser<'_, '_> {
    /// Returns whether a type starts at this token.
    pub(super) fn starts_type(&self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        token.kind == TokenKind::Name
            && (self.word(ahead).is_some() || self.named_type(&token.text).is_some())
    }

    fn word(&self, ahead: usize) -> Option<Keyword> {
        match &*self.peek(ahead).text {
            "typeof" if self.lookup("typeof").is_none() && self.is_ahead(ahead + 1, "(") => {
                Some(Keyword::TypeOf)
            }
            "generic"
                if self.check.dialect.is_after_1_2
                    || self.lookup("generic").is_none() && self.peek(ahead + 1).kind == TokenKind::Name =>
            {
                Some(Keyword::Space(Space::Generic))
            }
            text => word(text),
        }
    }

    /// Returns whether the current token is an undeclared name that, by what follows, was meant as a type.
    pub(super) fn is_unknown_type(&self, stars: bool) -> bool {
        let after = 1 + (1..).take_while(|&ahead| stars && self.is_ahead(ahead, "*")).count();
        let next = self.peek(after);
        let is_declarator =
            next.kind == TokenKind::Name && (!is_keyword(&next.text) || word(&next.text).is_some());
        self.is_identifier(0)
            && is_declarator
            && matches!(self.lookup(self.text()), None | Some(Symbol::Invalid))
    }

    /// Takes any qualifiers, as they follow a `*`, and adds them to `ty`.
    pub(super) fn qualifiers(&mut self, ty: &mut Type, attributes: &mut Attributes) -> Parsed<()> {
        loop {
            match self.word(0) {
                Some(Keyword::Attribute) => self.attributes(attributes)?,
                Some(word @ (Keyword::Const | Keyword::Volatile | Keyword::Restrict | Keyword::Space(_))) => {
                    self.qualify(ty, word);
                    self.take();
                }
                _ => return Ok(()),
            }
        }
    }

    fn qualify(&mut self, ty: &mut Type, word: Keyword) {
        ty.is_const |= word == Keyword::Const;
        ty.is_volatile |= word == Keyword::Volatile;
        ty.is_restrict |= word == Keyword::Restrict;
        if word == Keyword::Space(Space::Generic) && !self.check.dialect.has_newer_words() {
            let message = "the generic address space needs `-cl-std=CL2.0` or `CL3.0`";
            return self.check.error(rule::ADDRESS_SPACE, self.span(), message);
        }
        if let Keyword::Space(space) = word
            && ty.space.replace(space).is_some_and(|old| old != space)
        {
            self.check.error(rule::ADDRESS_SPACE, self.span(), "a type can have only one address space");
        }
    }

    /// specifiers = (storage-class | qualifier | attributes | type-word | record | enum | typedef-name)+
    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let first = self.at;
        let span = self.span();
        let mut words = TypeWords::default();
        let attributes = Attributes::default();
        let mut found = Specifiers {
            ty: Type::VOID,
            storage: None,
            is_kernel: false,
            is_inline: false,
            attributes,
            type_name: None,
            enum_name: None,
            span,
        };
        loop {
            match self.word(0) {
                Some(Keyword::Attribute) => self.attributes(&mut found.attributes)?,
                Some(Keyword::Record) => words.add(self.nested(Self::record)?),
                Some(Keyword::Enum) => {
                    found.enum_name = self.is_identifier(1).then(|| self.peek(1).text.clone());
                    words.add(self.enumeration()?);
                }
                Some(Keyword::TypeOf) => words.add(self.nested(Self::type_of)?),
                Some(Keyword::AlignAs) => {
                    self.take();
                    self.nested(|this| this.alignment(&mut found.attributes))?;
                }
                Some(word) => self.simple_word(word, &mut found, &mut words),
                None if words.is_empty() && self.typedef_name(&mut found, &mut words) => {}
                None if self.at == first => return Err(self.expected("a type")),
                None => break,
            }
        }
        found.span = self.since(span);
        let ty = self.combine(&words, found.ty, found.span);
        found.ty = self.vectorized(ty, &mut found.attributes);
        Ok(found)
    }

    fn simple_word(&mut self, word: Keyword, found: &mut Specifiers, words: &mut TypeWords) {
        let span = self.span();
        match word {
            Keyword::Storage(storage) => {
                if storage != Storage::Typedef {
                    self.check.not_in_webcl(span, "`static` or `extern`, which came with OpenCL 1.2");
                }
                if found.storage.replace(storage).is_some_and(|old| old != storage) {
                    self.check.error(
                        rule::STORAGE_CLASS,
                        span,
                        "a declaration can have only one storage class",
                    );
                }
            }
            Keyword::Forbidden => {
                self.check.error(rule::STORAGE_CLASS, span, format!("OpenCL C has no `{}`", self.text()));
            }
            Keyword::Kernel => found.is_kernel = true,
            Keyword::Inline => found.is_inline = true,
            Keyword::Access(ImageAccess::ReadWrite) if !self.check.dialect.has_newer_words() => {
                self.check.error(rule::ACCESS, span, "a `read_write` image needs `-cl-std=CL2.0` or `CL3.0`");
            }
            Keyword::Access(access) => {
                if words.access.replace(access).is_some_and(|old| old != access) {
                    self.check.error(rule::ACCESS, span, "an image can have only one access qualifier");
                }
            }
            Keyword::Signed | Keyword::Unsigned => {
                words.clash |= words.signed.replace(word == Keyword::Signed).is_some()
            }
            Keyword::Short => words.shorts += 1,
            Keyword::Long => words.longs += 1,
            Keyword::Type => words.add(Type::named(self.text()).unwrap_or(Type::ERROR)),
            _ => self.qualify(&mut found.ty, word),
        }
        self.take();
    }

    /// Takes a name that stands for a type, or that was meant to.
    fn typedef_name(&mut self, found: &mut Specifiers, words: &mut TypeWords) -> bool {
        let span = self.span();
        let ty = match self.named_type(self.text()) {
            Some(ty) => ty,
            None if self.is_unknown_type(true) => {
                let name = self.peek(0).text.clone();
                self.refuse_absent(&name, span);
                let hint = match self.scopes.iter().find_map(|scope| scope.tags.get(&name)) {
                    Some(tag) => format!("; write `{} {name}`", tag.keyword),
                    None => String::new(),
                };
                self.check.error(rule::UNKNOWN_TYPE, span, format!("`{name}` is not a type{hint}"));
                self.scopes[0].names.insert(name, (Symbol::Typedef(Type::ERROR), span));
                Type::ERROR
            }
            None => return false,
        };
        if matches!(ty.kind, Kind::Image(kind, _) if kind != ImageKind::D2) {
            self.check.not_in_webcl(span, "images other than `image2d_t`");
        }
        let name = self.take();
        found.type_name = (!ty.is_pointer() && !ty.is_array()).then_some(name);
        words.add(ty);
        true
    }

    fn combine(&mut self, words: &TypeWords, qualifiers: Type, span: Span) -> Type {
        if words.is_empty() {
            self.check.warn(rule::SPECIFIERS, span, "no type is given, so it is `int`");
        }
        let Some(mut ty) = words.combine() else {
            self.check.error(rule::SPECIFIERS, span, "these words make no type of OpenCL C");
            return Type::ERROR;
        };
        match (&mut ty.kind, words.access) {
            (_, None) | (Kind::Error, _) => {}
            (Kind::Image(_, access), given) => *access = given,
            _ => self.check.error(rule::ACCESS, span, "only an image takes an access qualifier"),
        }
        if qualifiers.is_restrict && !ty.is_pointer() {
            self.check.type_error(
                rule::SPECIFIERS,
                span,
                "`restrict` is for pointers, not {}; it goes after the `*`",
                &[ty],
            );
        }
        if let Some(space) = qualifiers.space {
            self.qualify(&mut ty, Keyword::Space(space));
        }
        ty.with_qualifiers_of(qualifiers)
    }

    /// typeof = "__typeof__" "(" (type-name | expression) ")"
    fn type_of(&mut self) -> Parsed<Type> {
        let start = self.span();
        self.take();
        let ty = self.parenthesized(|this| {
            if this.starts_type(0) { this.type_name() } else { this.unevaluated(Self::expression) }
        })?;
        Ok(if self.may_contain(ty, self.since(start)) { ty } else { Type::ERROR })
    }
}
