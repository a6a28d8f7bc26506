//! Every function of section 6.12.2, and division, with its bound from section 7.4.

use crate::sample::Arguments;
use crate::sample::Focus::{self, Cancelling, Multiples, Only, Powers, Range};
use crate::{Precision, reference};
use std::f64::consts::{E, FRAC_PI_2};

/// One row of the table.
pub struct Function {
    pub name: String,
    pub precision: Precision,
    /// The call is OpenCL C over `x`, `y` and `z` of that type and the int `n`, with `f` and `i` for second
    /// results.
    pub call: String,
    /// The bound is in ULP. Zero demands the correctly rounded result.
    pub bound: f64,
    pub rule: Rule,
    pub focus: Focus,
    pub reference: Box<dyn Fn(Arguments) -> f64 + Send + Sync>,
}

/// How a function departs from the usual way of judging.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Usual,
    /// The library promises not to flush subnormals.
    KeepsSubnormals,
    /// A zero result may have either sign.
    EitherZero,
    /// For negative arguments, results below 8 are measured in the ULP of 8.
    AbsoluteIfNegative,
}

impl Function {
    /// Tells whether the call names this argument.
    pub fn uses(&self, argument: char) -> bool {
        self.call.split(|c: char| !c.is_alphanumeric()).any(|word| word.chars().eq([argument]))
    }

    /// Tells whether this row is about one of the results of the function called `name`.
    pub fn tests(&self, name: &str) -> bool {
        self.name.split(',').next() == Some(name)
    }

    fn with(self, rule: Rule) -> Function {
        Function { rule, ..self }
    }

    fn named(self, name: &str) -> Function {
        Function { name: name.into(), ..self }
    }
}

/// Makes a row named after the first function that it calls.
fn row(
    call: &str,
    bound: f64,
    focus: Focus,
    reference: impl Fn(Arguments) -> f64 + Send + Sync + 'static,
) -> Function {
    let name = call.split('(').next().unwrap_or(call).into();
    Function {
        name,
        precision: Precision::default(),
        call: call.into(),
        bound,
        rule: Rule::Usual,
        focus,
        reference: Box::new(reference),
    }
}

fn unary(name: &str, bound: f64, focus: Focus, reference: fn(f64) -> f64) -> Function {
    row(&format!("{name}(x)"), bound, focus, move |a| reference(a.x))
}

fn binary(name: &str, bound: f64, focus: Focus, reference: fn(f64, f64) -> f64) -> Function {
    row(&format!("{name}(x, y)"), bound, focus, move |a| reference(a.x, a.y))
}

const UNIT: Focus = Range(-1.0, 1.0);
const SMALL: Focus = Range(-4.0, 4.0);
const POSITIVE: Focus = Range(0.0, 4.0);
const TURNS: Focus = Multiples(FRAC_PI_2);
const HALVES: Focus = Multiples(0.5);

pub fn all(precision: Precision) -> Vec<Function> {
    let own = if precision == Precision::Float { reduced() } else { basic() };
    let rows = [approximate(precision), exact(precision), bitwise(precision), own].into_iter().flatten();
    // No bound for a half is below 1 ULP, so all are held to that.
    let most = precision.choose([1.0, f64::INFINITY, f64::INFINITY]);
    let mut all: Vec<_> = rows.map(|row| Function { precision, bound: row.bound.min(most), ..row }).collect();
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all
}

fn basic() -> Vec<Function> {
    vec![row("x + y", 0.0, SMALL, |a| a.x + a.y), row("x * y", 0.0, SMALL, |a| a.x * a.y)]
}

fn approximate(precision: Precision) -> Vec<Function> {
    // From where a power of this base underflows to where it overflows.
    let powers_of = |base: f64| {
        let range = f64::from(precision.bias() + 2);
        Range((-range - f64::from(precision.fraction())) / base.log2(), range / base.log2())
    };
    let (erfc_end, gamma_end) = precision.choose([(4.0, 14.0), (11.0, 43.0), (28.0, 186.0)]);
    // Only floats may be divided, and their roots taken, less than exactly.
    vec![
        row("x / y", 0.0, SMALL, |a| a.x / a.y),
        unary("acos", 4.0, UNIT, pxfm::f_acos),
        unary("acosh", 4.0, Range(1.0, 2.0), pxfm::f_acosh),
        unary("acospi", 5.0, UNIT, pxfm::f_acospi),
        unary("asin", 4.0, UNIT, pxfm::f_asin),
        unary("asinh", 4.0, SMALL, pxfm::f_asinh),
        unary("asinpi", 5.0, UNIT, pxfm::f_asinpi),
        unary("atan", 5.0, SMALL, pxfm::f_atan),
        binary("atan2", 6.0, SMALL, pxfm::f_atan2),
        binary("atan2pi", 6.0, SMALL, pxfm::f_atan2pi),
        unary("atanh", 5.0, UNIT, pxfm::f_atanh),
        unary("atanpi", 5.0, SMALL, pxfm::f_atanpi),
        unary("cbrt", 2.0, Range(1.0, 8.0), pxfm::f_cbrt),
        unary("cos", 4.0, TURNS, pxfm::f_cos),
        unary("cosh", 4.0, powers_of(E), pxfm::f_cosh),
        unary("cospi", 4.0, HALVES, reference::cospi),
        unary("erf", 16.0, SMALL, pxfm::f_erf),
        unary("erfc", 16.0, Range(-2.0, erfc_end), pxfm::f_erfc),
        unary("exp", 3.0, powers_of(E), pxfm::f_exp),
        unary("exp10", 3.0, powers_of(10.0), pxfm::f_exp10),
        unary("exp2", 3.0, powers_of(2.0), pxfm::f_exp2),
        unary("expm1", 3.0, Range(-2.0, 2.0), pxfm::f_expm1),
        binary("hypot", 4.0, SMALL, pxfm::f_hypot),
        // The specification sets no bound for lgamma; this one is the library's own.
        unary("lgamma", 16.0, Range(-12.0, 12.0), reference::lgamma).with(Rule::AbsoluteIfNegative),
        row("lgamma_r(x, &i)", 16.0, POSITIVE, |a| reference::lgamma(a.x)).with(Rule::AbsoluteIfNegative),
        unary("log", 3.0, POSITIVE, pxfm::f_log),
        unary("log10", 3.0, POSITIVE, pxfm::f_log10),
        unary("log1p", 2.0, Range(-1.0, 2.0), pxfm::f_log1p),
        unary("log2", 3.0, POSITIVE, pxfm::f_log2),
        binary("pow", 16.0, Powers, pxfm::f_pow),
        row("pown(x, n)", 16.0, Powers, |a| pxfm::f_pow(a.x, a.n.into())),
        binary("powr", 16.0, Powers, reference::powr),
        row("rootn(x, n)", 16.0, SMALL, |a| reference::rootn(a.x, a.n)),
        unary("rsqrt", 2.0, POSITIVE, pxfm::f_rsqrt),
        unary("sin", 4.0, TURNS, pxfm::f_sin),
        row("sincos(x, &f)", 4.0, TURNS, |a| pxfm::f_sin(a.x)),
        row("sincos(x, &f), f", 4.0, TURNS, |a| pxfm::f_cos(a.x)).named("sincos, cosine"),
        unary("sinh", 4.0, powers_of(E), pxfm::f_sinh),
        unary("sinpi", 4.0, HALVES, reference::sinpi),
        unary("sqrt", 0.0, POSITIVE, f64::sqrt),
        unary("tan", 5.0, TURNS, pxfm::f_tan),
        unary("tanh", 5.0, SMALL, pxfm::f_tanh),
        unary("tanpi", 6.0, HALVES, reference::tanpi),
        unary("tgamma", 16.0, Range(-gamma_end, gamma_end), pxfm::f_tgamma),
    ]
}

fn exact(precision: Precision) -> Vec<Function> {
    vec![
        unary("ceil", 0.0, HALVES, f64::ceil),
        unary("fabs", 0.0, SMALL, f64::abs),
        row("fdim(x, y)", 0.0, SMALL, |a| libm::fdim(a.x, a.y)),
        unary("floor", 0.0, HALVES, f64::floor),
        row("fma(x, y, z)", 0.0, Cancelling, move |a| reference::fma(precision, a.x, a.y, a.z)),
        binary("fmax", 0.0, SMALL, f64::max).with(Rule::EitherZero),
        binary("fmin", 0.0, SMALL, f64::min).with(Rule::EitherZero),
        row("fract(x, &f)", 0.0, HALVES, move |a| reference::fract(precision, a.x)),
        row("fract(x, &f), f", 0.0, HALVES, |a| a.x.floor()).named("fract, whole part"),
        row("modf(x, &f)", 0.0, HALVES, |a| libm::modf(a.x).0),
        row("modf(x, &f), f", 0.0, HALVES, |a| a.x.trunc()).named("modf, whole part"),
        unary("rint", 0.0, HALVES, f64::round_ties_even),
        unary("round", 0.0, HALVES, f64::round),
        unary("trunc", 0.0, HALVES, f64::trunc),
        row("lgamma_r(x, &i), i", 0.0, Range(-40.0, 1.0), |a| reference::lgamma_sign(a.x))
            .named("lgamma_r, sign"),
    ]
}

fn bitwise(precision: Precision) -> Vec<Function> {
    let rows = [
        binary("copysign", 0.0, SMALL, f64::copysign),
        binary("fmod", 0.0, SMALL, libm::fmod),
        row("frexp(x, &i)", 0.0, SMALL, |a| libm::frexp(a.x).0),
        row("frexp(x, &i), i", 0.0, SMALL, |a| libm::frexp(a.x).1.into()).named("frexp, exponent"),
        unary("ilogb", 0.0, SMALL, reference::ilogb),
        row("ldexp(x, n)", 0.0, SMALL, |a| libm::ldexp(a.x, a.n)),
        unary("logb", 0.0, SMALL, reference::logb),
        binary("maxmag", 0.0, SMALL, reference::maxmag),
        binary("minmag", 0.0, SMALL, reference::minmag),
        row(precision.choose(["nan((ushort)n)", "nan((uint)n)", "nan((ulong)n)"]), 0.0, SMALL, |_| f64::NAN),
        row("nextafter(x, y)", 0.0, SMALL, move |a| reference::nextafter(precision, a.x, a.y)),
        binary("remainder", 0.0, SMALL, libm::remainder),
        row("remquo(x, y, &i)", 0.0, SMALL, |a| libm::remainder(a.x, a.y)),
        row("remquo(x, y, &i), i", 0.0, SMALL, |a| reference::remquo_quotient(a.x, a.y))
            .named("remquo, quotient"),
    ];
    rows.into_iter().map(|row| row.with(Rule::KeepsSubnormals)).collect()
}

/// Lists the `half_` functions, and the `native_` ones and `mad`. The specification leaves the accuracy of
/// the last two open, so they are held to the bound of the first, on a range without zeros.
fn reduced() -> Vec<Function> {
    const BOUND: f64 = 8192.0;
    const TAME: Focus = Only(0.1, 0.9);
    let mut rows = vec![row("mad(x, y, z)", BOUND, TAME, |a| a.x.mul_add(a.y, a.z))];
    for (prefix, focus) in [("half", SMALL), ("native", TAME)] {
        let one = |name, reference| unary(&format!("{prefix}_{name}"), BOUND, focus, reference);
        let two = |name, reference| binary(&format!("{prefix}_{name}"), BOUND, focus, reference);
        rows.extend([
            one("cos", libm::cos),
            two("divide", |x, y| x / y),
            one("exp", libm::exp),
            one("exp10", libm::exp10),
            one("exp2", libm::exp2),
            one("log", libm::log),
            one("log10", libm::log10),
            one("log2", libm::log2),
            two("powr", reference::powr),
            one("recip", f64::recip),
            one("rsqrt", |x| 1.0 / x.sqrt()),
            one("sin", libm::sin),
            one("sqrt", f64::sqrt),
            one("tan", libm::tan),
        ]);
    }
    rows
}
