//! Pragmas may stand between any two tokens, so they are taken out before parsing.

use super::{Parsed, Parser, terminated};
use crate::Options;
use crate::check::{Checker, Dialect, Literals};
use crate::rule;
use crate::token::{Token, TokenKind};
use crate::types::{Scalar, Type};
use rustc_hash::FxHashMap;
use webcl_ir::{Span, Unroll};

const FP16: &str = "cl_khr_fp16";
const FP64: &str = "cl_khr_fp64";

/// The features of these extensions need no pragma here.
const ALWAYS_ON: &[&str] = &[
    "all",
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_3d_image_writes",
    "cl_amd_printf",
    "cl_nv_pragma_unroll",
];

/// Nor do those whose names start like this, which WebCL lacks.
const IN_LIBRARY: &[&str] = &[
    "cl_ext_float_atomics",
    "cl_intel_required_subgroup_size",
    "cl_intel_subgroups",
    "cl_khr_extended_bit_ops",
    "cl_khr_integer_dot_product",
    "cl_khr_subgroup",
];

#[derive(Default)]
pub struct Pragmas {
    /// Each `unroll` or `nounroll` is kept under the position of the token that follows it.
    unroll: FxHashMap<usize, Vec<Token>>,
    /// Each entry limits the alignment of a struct's members from its position on. Positions ascend.
    packing: Vec<(usize, Option<u16>)>,
    pushed: Vec<Option<u16>>,
    half: bool,
    double: bool,
}

/// Returns the tokens without the pragmas, and what those said.
pub fn extract(check: &mut Checker, tokens: Vec<Token>) -> (Vec<Token>, Pragmas) {
    let mut kept = Vec::with_capacity(tokens.len());
    let mut pragmas = Pragmas::default();
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        if token.kind != TokenKind::Pragma {
            kept.push(token);
            continue;
        }
        let body: Vec<_> = tokens.by_ref().take_while(|token| token.kind != TokenKind::PragmaEnd).collect();
        let words: Vec<&str> = body.iter().map(|token| &*token.text).collect();
        match words[..] {
            ["unroll" | "nounroll", ..] => {
                pragmas.unroll.insert(kept.len(), body);
            }
            ["OPENCL", "EXTENSION", name, ":", "enable"] => pragmas.enable(check, name, body[2].span),
            ["OPENCL", "EXTENSION", _, ":", "disable"] => {}
            ["OPENCL", "EXTENSION", ..] => {
                check.warn(rule::EXTENSION, token.span, "expected `NAME : enable` or `NAME : disable`");
            }
            // Fusing is only ever a permission, so it may be withdrawn beyond the pragma's scope.
            ["OPENCL" | "STDC", "FP_CONTRACT", "OFF"] => check.module.no_contraction = true,
            ["pack", "(", ref args @ .., ")"] => pragmas.pack(check, args, kept.len(), token.span),
            _ => {}
        }
    }
    (kept, pragmas)
}

impl Pragmas {
    fn enable(&mut self, check: &mut Checker, name: &str, span: Span) {
        self.half |= name == FP16;
        self.double |= name == FP64 || name == "cl_amd_fp64";
        let is_in_library = !check.options.strict && IN_LIBRARY.iter().any(|stem| name.starts_with(stem));
        let is_on = is_in_library
            || ALWAYS_ON.contains(&name)
            || check.options.extensions.iter().any(|own| own == name);
        let is_optional =
            [FP16, FP64, "cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"].contains(&name);
        if is_optional && !is_on && check.options.strict {
            check.error(rule::EXTENSION, span, format!("the host has not enabled `{name}`"));
        } else if !is_optional && !is_on {
            check.warn(rule::EXTENSION, span, format!("the extension `{name}` is not supported"));
        }
    }

    fn pack(&mut self, check: &mut Checker, args: &[&str], at: usize, span: Span) {
        let mut limit = self.packing_at(at);
        match args.first() {
            Some(&"push") => self.pushed.push(limit),
            Some(&"pop") => limit = self.pushed.pop().flatten(),
            _ => limit = None,
        }
        if let Some(bytes) = args.last().filter(|last| last.starts_with(|c: char| c.is_ascii_digit())) {
            limit = bytes.parse().ok().filter(|bytes: &u16| bytes.is_power_of_two());
            if limit.is_none() {
                check.warn(rule::ATTRIBUTE, span, "`#pragma pack` takes a power of two");
            }
        }
        self.packing.push((at, limit));
    }

    pub fn packing_at(&self, at: usize) -> Option<u16> {
        let earlier = self.packing.partition_point(|&(position, _)| position <= at);
        let &(_, limit) = self.packing[..earlier].last()?;
        limit
    }

    pub fn dialect(&self, options: &Options, tokens: &[Token]) -> Dialect {
        let literals = if options.single_precision_constant {
            Literals::Float
        } else if self.double || names_double(tokens) {
            Literals::Double
        } else if options.strict {
            Literals::Float
        } else {
            Literals::Weak
        };
        Dialect {
            is_library: false,
            is_strict: options.strict,
            is_after_1_2: options.is_after_1_2(),
            has_half: self.half,
            has_double: self.double || !options.strict,
            literals,
        }
    }
}

/// Returns whether the code spells out `double`, as a type or in a conversion.
pub fn names_double(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| {
        let name = ["convert_", "as_"].iter().find_map(|prefix| token.text.strip_prefix(prefix));
        let name = name.map_or(&*token.text, |name| name.split('_').next().unwrap_or(name));
        name.starts_with('d')
            && matches!(Type::named(name).and_then(Type::as_number), Some((Scalar::Double, _)))
    })
}

impl Parser<'_, '_> {
    /// Returns what a pragma before the current token asks of a loop.
    pub(super) fn unroll_pragma(&mut self) -> Parsed<Option<Unroll>> {
        let Some(mut words) = self.pragmas.unroll.remove(&self.at) else { return Ok(None) };
        if &*words.remove(0).text == "nounroll" {
            return Ok(Some(Unroll::Never));
        }
        if words.is_empty() {
            return Ok(Some(Unroll::Full));
        }
        let outer_tokens = std::mem::replace(&mut self.tokens, terminated(words));
        let outer_at = std::mem::take(&mut self.at);
        let count = self.unroll_count();
        self.tokens = outer_tokens;
        self.at = outer_at;
        count.map(Some)
    }

    pub(super) fn unroll_count(&mut self) -> Parsed<Unroll> {
        Ok(match self.constant_integer("the unroll count")? {
            Some(1) => Unroll::Never,
            Some(count @ 2..) => Unroll::By(u32::try_from(count).unwrap_or(u32::MAX)),
            _ => Unroll::Auto,
        })
    }
}
