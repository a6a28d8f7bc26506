//! Every float function of section 6.12.2, and division, with its bound from section 7.4.

use crate::reference;
use crate::sample::Arguments;
use crate::sample::Focus::{self, Cancelling, Multiples, Only, Powers, Range};
use std::f64::consts::{FRAC_PI_2, PI};

/// One row of the table.
pub struct Function {
    pub name: String,
    /// OpenCL C over the floats `x`, `y` and `z` and the int `n`, with `f` and `i` for second results.
    pub call: String,
    /// In ULP. Zero demands the correctly rounded result.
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
    /// The sign of a zero result is open.
    EitherZero,
    /// For negative arguments, results below 8 are measured in the ULP of 8.
    AbsoluteIfNegative,
}

impl Function {
    /// Whether the call names this argument.
    pub fn uses(&self, argument: char) -> bool {
        self.call.split(|c: char| !c.is_alphanumeric()).any(|word| word.chars().eq([argument]))
    }

    /// Whether this row is about one of the results of the function called `name`.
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

/// A row named after the first function that it calls.
fn row(
    call: &str,
    bound: f64,
    focus: Focus,
    reference: impl Fn(Arguments) -> f64 + Send + Sync + 'static,
) -> Function {
    let name = call.split('(').next().unwrap_or(call).into();
    Function { name, call: call.into(), bound, rule: Rule::Usual, focus, reference: Box::new(reference) }
}

fn unary(name: &str, bound: f64, focus: Focus, reference: fn(f64) -> f64) -> Function {
    row(&format!("{name}(x)"), bound, focus, move |a| reference(a.x.into()))
}

fn binary(name: &str, bound: f64, focus: Focus, reference: fn(f64, f64) -> f64) -> Function {
    row(&format!("{name}(x, y)"), bound, focus, move |a| reference(a.x.into(), a.y.into()))
}

const UNIT: Focus = Range(-1.0, 1.0);
const SMALL: Focus = Range(-4.0, 4.0);
const POSITIVE: Focus = Range(0.0, 4.0);
const TURNS: Focus = Multiples(FRAC_PI_2);
const HALVES: Focus = Multiples(0.5);

pub fn all() -> Vec<Function> {
    let mut all: Vec<_> = [approximate(), exact(), bitwise(), reduced()].into_iter().flatten().collect();
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all
}

fn approximate() -> Vec<Function> {
    vec![
        row("x / y", 2.5, SMALL, |a| f64::from(a.x) / f64::from(a.y)),
        unary("acos", 4.0, UNIT, libm::acos),
        unary("acosh", 4.0, Range(1.0, 2.0), |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
        unary("acospi", 5.0, UNIT, |x| libm::acos(x) / PI),
        unary("asin", 4.0, UNIT, libm::asin),
        unary("asinh", 4.0, SMALL, libm::asinh),
        unary("asinpi", 5.0, UNIT, |x| libm::asin(x) / PI),
        unary("atan", 5.0, SMALL, libm::atan),
        binary("atan2", 6.0, SMALL, libm::atan2),
        binary("atan2pi", 6.0, SMALL, |y, x| libm::atan2(y, x) / PI),
        unary("atanh", 5.0, UNIT, libm::atanh),
        unary("atanpi", 5.0, SMALL, |x| libm::atan(x) / PI),
        unary("cbrt", 2.0, Range(1.0, 8.0), libm::cbrt),
        unary("cos", 4.0, TURNS, libm::cos),
        unary("cosh", 4.0, Range(-90.0, 90.0), libm::cosh),
        unary("cospi", 4.0, HALVES, reference::cospi),
        unary("erf", 16.0, SMALL, libm::erf),
        unary("erfc", 16.0, Range(-2.0, 11.0), libm::erfc),
        unary("exp", 3.0, Range(-105.0, 90.0), libm::exp),
        unary("exp10", 3.0, Range(-46.0, 39.0), libm::exp10),
        unary("exp2", 3.0, Range(-151.0, 129.0), libm::exp2),
        unary("expm1", 3.0, Range(-2.0, 2.0), libm::expm1),
        binary("hypot", 4.0, SMALL, libm::hypot),
        // The specification sets no bound for lgamma; this one is the library's own.
        unary("lgamma", 16.0, Range(-12.0, 12.0), libm::lgamma).with(Rule::AbsoluteIfNegative),
        row("lgamma_r(x, &i)", 16.0, POSITIVE, |a| libm::lgamma(a.x.into())).with(Rule::AbsoluteIfNegative),
        unary("log", 3.0, POSITIVE, libm::log),
        unary("log10", 3.0, POSITIVE, libm::log10),
        unary("log1p", 2.0, Range(-1.0, 2.0), libm::log1p),
        unary("log2", 3.0, POSITIVE, libm::log2),
        binary("pow", 16.0, Powers, libm::pow),
        row("pown(x, n)", 16.0, Powers, |a| libm::pow(a.x.into(), a.n.into())),
        binary("powr", 16.0, Powers, reference::powr),
        row("rootn(x, n)", 16.0, SMALL, |a| reference::rootn(a.x.into(), a.n)),
        unary("rsqrt", 2.0, POSITIVE, |x| 1.0 / x.sqrt()),
        unary("sin", 4.0, TURNS, libm::sin),
        row("sincos(x, &f)", 4.0, TURNS, |a| libm::sin(a.x.into())),
        row("sincos(x, &f), f", 4.0, TURNS, |a| libm::cos(a.x.into())).named("sincos, cosine"),
        unary("sinh", 4.0, Range(-90.0, 90.0), libm::sinh),
        unary("sinpi", 4.0, HALVES, reference::sinpi),
        unary("sqrt", 3.0, POSITIVE, f64::sqrt),
        unary("tan", 5.0, TURNS, libm::tan),
        unary("tanh", 5.0, SMALL, libm::tanh),
        unary("tanpi", 6.0, HALVES, reference::tanpi),
        unary("tgamma", 16.0, Range(-43.0, 36.0), libm::tgamma),
    ]
}

fn exact() -> Vec<Function> {
    vec![
        unary("ceil", 0.0, HALVES, f64::ceil),
        unary("fabs", 0.0, SMALL, f64::abs),
        row("fdim(x, y)", 0.0, SMALL, |a| libm::fdimf(a.x, a.y).into()),
        unary("floor", 0.0, HALVES, f64::floor),
        row("fma(x, y, z)", 0.0, Cancelling, |a| a.x.mul_add(a.y, a.z).into()),
        binary("fmax", 0.0, SMALL, f64::max).with(Rule::EitherZero),
        binary("fmin", 0.0, SMALL, f64::min).with(Rule::EitherZero),
        row("fract(x, &f)", 0.0, HALVES, |a| reference::fract(a.x.into())),
        row("fract(x, &f), f", 0.0, HALVES, |a| a.x.floor().into()).named("fract, whole part"),
        row("modf(x, &f)", 0.0, HALVES, |a| libm::modf(a.x.into()).0),
        row("modf(x, &f), f", 0.0, HALVES, |a| a.x.trunc().into()).named("modf, whole part"),
        unary("rint", 0.0, HALVES, f64::round_ties_even),
        unary("round", 0.0, HALVES, f64::round),
        unary("trunc", 0.0, HALVES, f64::trunc),
        row("lgamma_r(x, &i), i", 0.0, Range(-40.0, 1.0), |a| reference::lgamma_sign(a.x.into()))
            .named("lgamma_r, sign"),
    ]
}

fn bitwise() -> Vec<Function> {
    let rows = [
        binary("copysign", 0.0, SMALL, f64::copysign),
        binary("fmod", 0.0, SMALL, libm::fmod),
        row("frexp(x, &i)", 0.0, SMALL, |a| libm::frexp(a.x.into()).0),
        row("frexp(x, &i), i", 0.0, SMALL, |a| libm::frexp(a.x.into()).1.into()).named("frexp, exponent"),
        unary("ilogb", 0.0, SMALL, reference::ilogb),
        row("ldexp(x, n)", 0.0, SMALL, |a| libm::ldexp(a.x.into(), a.n)),
        unary("logb", 0.0, SMALL, reference::logb),
        binary("maxmag", 0.0, SMALL, reference::maxmag),
        binary("minmag", 0.0, SMALL, reference::minmag),
        row("nan((uint)n)", 0.0, SMALL, |_| f64::NAN),
        row("nextafter(x, y)", 0.0, SMALL, |a| libm::nextafterf(a.x, a.y).into()),
        binary("remainder", 0.0, SMALL, libm::remainder),
        row("remquo(x, y, &i)", 0.0, SMALL, |a| libm::remainder(a.x.into(), a.y.into())),
        row("remquo(x, y, &i), i", 0.0, SMALL, |a| reference::remquo_quotient(a.x.into(), a.y.into()))
            .named("remquo, quotient"),
    ];
    rows.into_iter().map(|row| row.with(Rule::KeepsSubnormals)).collect()
}

/// The `half_` functions, and the `native_` ones and `mad`. The specification leaves the accuracy of the
/// last two open, so they are held to the bound of the first, on a range without zeros.
fn reduced() -> Vec<Function> {
    const BOUND: f64 = 8192.0;
    const TAME: Focus = Only(0.1, 0.9);
    let mut rows = vec![row("mad(x, y, z)", BOUND, TAME, |a| a.x.mul_add(a.y, a.z).into())];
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
