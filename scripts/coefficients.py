#!/usr/bin/env python3
"""Derives the maths library's constants. Needs mpmath.

    python3 scripts/coefficients.py > crate/front/library/maths/coefficients.cl

Each polynomial minimises the worst relative error of the function that it serves, by Remez exchange
on a grid. The error printed with it is that of the coefficients as rounded to floats.
"""

import re
from itertools import groupby

from mpmath import asin, atan, cos, erf, erfc, exp, log, loggamma, lu_solve, matrix, mp, mpf, pi
from mpmath import polyval, sin, sinh, sqrt, tan, tanh, workprec

mp.prec = 320
GRID = 600


def rounded(value, bits=24):
    with workprec(bits):
        return +value


def literal(value):
    return re.sub(r"\.?0*p", "p", float(value).hex()) + "f"


def errors(fit, points):
    return [w * (polyval(fit, x) - y) for x, y, w in points]


def remez(points, count):
    """The coefficients, highest first, with the least worst error at the (x, target, weight) points."""
    nodes = [points[(2 * i + 1) * len(points) // (2 * count + 2)] for i in range(count + 1)]
    for _ in range(12):
        powers = range(count - 1, -1, -1)
        rows = [[x**p for p in powers] + [(-1) ** i / w] for i, (x, _, w) in enumerate(nodes)]
        fit = list(lu_solve(matrix(rows), matrix([y for _, y, _ in nodes])))[:-1]
        runs = groupby(zip(errors(fit, points), points), key=lambda pair: pair[0] > 0)
        peaks = [max(run, key=lambda pair: abs(pair[0])) for _, run in runs]
        while len(peaks) > count + 1:
            peaks.pop(0 if abs(peaks[0][0]) < abs(peaks[-1][0]) else -1)
        assert len(peaks) == count + 1, "the error does not alternate"
        nodes = [point for _, point in peaks]
    return fit


def define(comment, signature, lines):
    print(f"\n// {comment}\n#builtin\n{signature} {{")
    print("".join(f"    {line}\n" for line in lines) + "}")


def polynomial(name, formula, low, high, count, whole, head, factor):
    """Prints the P of `count` coefficients for which whole(v) = head(v) + factor(v) P(v)."""
    grid = [(low + high) / 2 - (high - low) / 2 * cos(pi * (i + 0.5) / GRID) for i in range(GRID)]
    points = [(v, (whole(v) - head(v)) / factor(v), abs(factor(v) / whole(v))) for v in grid]
    fit = [rounded(c) for c in remez(points, count)]
    error = max(map(abs, errors(fit, points)))
    first, *middle, last = map(literal, fit)
    steps = [f"p = __mad(p, v, {c});" for c in middle]
    define(
        f"{formula}, for v in [{float(low):.3g}, {float(high):.3g}]. Relative error {float(error):.1e}.",
        f"float __{name}_polynomial(float v)",
        [f"float p = {first};", *steps, f"return __mad(p, v, {last});"],
    )


def odd(name, function, limit, count):
    formula = f"{name}(x) = x + x v P(v), where v = x x"
    whole = lambda v: function(sqrt(v)) / sqrt(v)
    polynomial(name, formula, 0, mpf(limit) ** 2, count, whole, lambda v: 1, lambda v: v)


def split(value, widths):
    """Floats with these numbers of significant bits, whose sum approaches the value."""
    parts = []
    for bits in widths:
        parts.append(rounded(value - sum(parts), bits))
    return parts


def pair(name, formula, value, bits):
    high, low = map(literal, split(value, [bits, 24]))
    comment = f"{formula} as a sum whose first term has {bits} bits."
    define(comment, f"float2 __{name}(void)", [f"return (float2)({high}, {low});"])


def subtraction(name, condition, widths):
    *first, last = (literal(-part) for part in split(pi / 2, widths))
    steps = [f"x = __pin(__mad(k, {part}, x));" for part in first]
    comment = f"x - k pi/2 for a whole k, {condition}."
    define(comment, f"float __{name}(float x, float k)", [*steps, f"return __mad(k, {last}, x);"])


def inverse_pi():
    word = lambda i: f"0x{int(2 ** (32 * i) / pi) % 2**32:08x}u"
    lines = ["uint word = 0u;"] + [f"word = i == {i}u ? {word(i)} : word;" for i in range(1, 8)]
    comment = "The 32 bits of 1/pi that end 32 i places after the point."
    define(comment, "uint __inverse_pi_word(uint i)", [*lines, "return word;"])


def scaled_erfc(v):
    x = 2 / (v + 0.5) - 2
    return erfc(x) * exp(x * x)


print("// Written by scripts/coefficients.py. Change that script, not this file.")
pair("ln2", "log(2)", log(2), 15)
pair("log10_2", "log10(2)", log(2, 10), 15)
pair("half_pi", "pi/2", pi / 2, 24)
subtraction("minus_half_pis_fused", "where __mad rounds once", [24, 24, 24])
subtraction("minus_half_pis_unfused", "below 2^13 so that the products are exact", [11, 11, 11, 11, 24])
inverse_pi()

# The ranges leave room for a quotient that was rounded to the wrong side.
EIGHTH_TURN, HALF_LN2 = pi / 4 * 1.02, log(2) / 2 * 1.01
zero, one, same, square = (lambda v: 0), (lambda v: 1), (lambda v: v), (lambda v: v * v)
odd("sin", sin, EIGHTH_TURN, 3)
polynomial("cos", "cos(x) = 1 + v P(v), where v = x x", 0, EIGHTH_TURN**2, 4, lambda v: cos(sqrt(v)), one, same)
odd("tan", tan, EIGHTH_TURN, 6)
odd("asin", asin, 0.5, 5)
odd("atan", atan, 1, 8)
odd("sinh", sinh, 1, 3)
odd("tanh", tanh, 0.625, 5)
odd("atanh", mp.atanh, 0.172, 3)
polynomial("exp", "exp(v) - 1 = v + v v P(v)", -HALF_LN2, HALF_LN2, 5, mp.expm1, same, square)
polynomial("log", "log(1 + v) = v + v v P(v)", sqrt(0.5) - 1, sqrt(2) - 1, 8, mp.log1p, same, square)
polynomial("erf", "erf(x) = x P(v), where v = x x", 0, mpf(1), 7, lambda v: erf(sqrt(v)), zero, sqrt)
polynomial(
    "erfc", "erfc(x) = exp(-x x) t P(v), where t = 2 / (2 + x) = v + 1/2",
    mpf(-0.34), mpf(0.3), 9, scaled_erfc, zero, lambda v: v + 0.5,
)
polynomial("lgamma", "lgamma(2 + v) = v P(v)", mpf(-0.5), mpf(0.5), 9, lambda v: loggamma(2 + v), zero, same)
