//! Finds built-ins in the library's OpenCL C, on demand. `library/README.md` describes its form.
//!
//! The first look-up cuts the embedded text at its `#builtin` lines and notes each template's name.
//! Nothing else is read until that name is asked for, and no body until its overload is chosen.

mod variables;

use crate::preprocess::{lex, predefined_macro};
use crate::token::{Token, TokenKind};
use std::sync::LazyLock;
use variables::Bindings;
use webcl_ir::Span;

/// A template is the text from one `#builtin` to the next.
struct Template {
    /// This is the rest of the `#builtin` line.
    words: &'static str,
    /// The name may hold variables, as `vload$N` does.
    name: &'static str,
    /// This is the name up to its first variable.
    prefix: &'static str,
    signature: &'static str,
    code: &'static str,
}

static TEMPLATES: LazyLock<Vec<Template>> = LazyLock::new(|| {
    let library = include_str!(concat!(env!("OUT_DIR"), "/library.cl"));
    library.split("#builtin").skip(1).map(Template::new).collect()
});

impl Template {
    fn new(text: &'static str) -> Self {
        let before = |text: &'static str, ends: &[char]| &text[..text.find(ends).unwrap_or(text.len())];
        let (words, code) = text.split_at(before(text, &['\n']).len());
        let signature = before(code, &['{', '=']);
        let declarator = before(signature, &['(', '[']).trim_end();
        let name = declarator.rsplit([' ', '\n', '*']).next().unwrap_or(declarator);
        Self { words, name, prefix: before(name, &['$']), signature, code }
    }

    fn has(&self, flag: &str) -> bool {
        self.words.split(' ').any(|word| word == flag)
    }

    /// Returns the numbers after a word such as `broadcast=`.
    fn numbers(&self, setting: &str, bindings: &Bindings) -> impl Iterator<Item = usize> {
        let list = self.words.split(' ').find_map(|word| word.strip_prefix(setting)).unwrap_or("");
        list.split(',').filter_map(|item| bindings.get(item).unwrap_or(item).parse().ok())
    }
}

/// A definition is one overload of a library function, or one `constant` table.
pub struct Definition {
    /// The function is written for scalars. Its parameters and result may also be vectors, all of one length,
    /// and it is then called once for each component. A pointer moves on with the component.
    pub componentwise: bool,
    /// If this is set, only vectors of this length are taken (1 for scalars), as for `convert_int4`.
    pub components: Option<u32>,
    /// These parameters may, all together, stay scalars when the others are vectors.
    pub broadcast: Vec<usize>,
    /// The result is 0 or 1. For vectors it becomes 0 or -1, in a signed integer as wide as the first
    /// parameter's components.
    pub mask: bool,
    /// Arguments are not converted to fit, as for `convert_int`.
    pub exact: bool,
    template: &'static Template,
    bindings: Bindings,
}

impl Definition {
    fn new(template: &'static Template, bindings: Bindings) -> Self {
        let components =
            template.numbers("components=", &bindings).next().map(|components| components as u32);
        let broadcast = template.numbers("broadcast=", &bindings).collect();
        Self {
            componentwise: template.has("componentwise"),
            components,
            broadcast,
            mask: template.has("mask"),
            exact: template.has("exact"),
            template,
            bindings,
        }
    }

    pub fn is_in_webcl(&self) -> bool {
        !self.template.has("not_in_webcl")
    }

    fn takes_double(&self) -> bool {
        self.bindings.get("T").map_or_else(|| self.template.signature.contains("double"), |ty| ty == "double")
    }

    /// Returns the tokens before the body or initialiser, each with the given span.
    pub fn signature(&self, span: Span) -> Vec<Token> {
        self.instantiate(self.template.signature, span)
    }

    /// Returns the whole definition as plain OpenCL C, with macros and type parameters replaced.
    pub fn tokens(&self, span: Span) -> Vec<Token> {
        self.instantiate(self.template.code, span)
    }

    fn instantiate(&self, code: &str, span: Span) -> Vec<Token> {
        let mut tokens = Vec::new();
        for token in lex(code, span) {
            if token.kind != TokenKind::Name {
                tokens.push(token);
            } else if token.text.contains('$') {
                tokens.extend(self.instantiate(&self.bindings.paste(&token.text), span));
            } else if let Some(value) = self.bindings.get(&token.text) {
                tokens.extend(self.instantiate(value, span));
            } else if let Some(line) = predefined_macro(&token.text) {
                tokens.extend(lex(line, span).skip(1));
            } else {
                tokens.push(token);
            }
        }
        tokens
    }
}

/// Returns every definition with this name. Names that start with `__`, but not `__builtin_`, are for the
/// library's own use.
pub fn lookup(name: &str) -> Vec<Definition> {
    lookup_for(name, false)
}

/// Works like `lookup`. If `as_float`, the overloads for `double` that compute in float replace the full
/// ones.
pub fn lookup_for(name: &str, as_float: bool) -> Vec<Definition> {
    let mut definitions = Vec::new();
    for template in TEMPLATES.iter() {
        if name == template.name || template.prefix != template.name && name.starts_with(template.prefix) {
            let overloads = variables::choices(template.words, template.name, name);
            definitions.extend(overloads.into_iter().map(|bindings| Definition::new(template, bindings)));
        }
    }
    let is_through_float = |definition: &Definition| definition.template.has("through_float");
    let wants_through_float =
        as_float && definitions.iter().any(|each| is_through_float(each) && each.takes_double());
    definitions.retain(|each| !each.takes_double() || is_through_float(each) == wants_through_float);
    definitions
}
