#!/usr/bin/env python3
"""Derives the maths library's constants. Needs mpmath.

    python3 scripts/coefficients.py > crate/front/library/maths/coefficients.cl

Each polynomial minimises the worst relative error of the function that it serves, by Remez exchange
on a grid. The error printed with it is that of the coefficients as rounded to their type.
"""

import re
import textwrap
from collections import namedtuple
from itertools import groupby

from mpmath import asin, atan, cos, erf, erfc, exp, log, loggamma, lu_solve, matrix, mp, mpf, pi
from mpmath import polyval, sin, sinh, sqrt, tan, tanh, workprec

mp.prec = 320
GRID = 600

Type = namedtuple("Type", "name digits suffix word word_bits word_suffix")
FLOAT = Type("float", 24, "f", "uint", 32, "u")
DOUBLE = Type("double", 53, "", "ulong", 64, "ul")


def rounded(value, bits):
    with workprec(bits):
        return +value


def literals(values, type):
    return [re.sub(r"\.?0*p", "p", float(value).hex()) + type.suffix for value in values]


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


def polynomial(name, formula, low, high, counts, whole, head, factor):
    """Prints the P for which whole(v) = head(v) + factor(v) P(v), with a count of coefficients by type."""
    grid = [(low + high) / 2 - (high - low) / 2 * cos(pi * (i + 0.5) / GRID) for i in range(GRID)]
    points = [(v, (whole(v) - head(v)) / factor(v), abs(factor(v) / whole(v))) for v in grid]
    for type, count in counts.items():
        fit = [rounded(c, type.digits) for c in remez(points, count)]
        error = max(map(abs, errors(fit, points)))
        comment = f"{formula}, for v in [{float(low):.3g}, {float(high):.3g}]. Relative error {float(error):.1e}."
        if type == FLOAT:
            first, *middle, last = literals(fit, type)
            steps = [f"p = __mad(p, v, {c});" for c in middle]
            body = [f"float p = {first};", *steps, f"return __mad(p, v, {last});"]
        else:
            rows = textwrap.wrap(", ".join(literals(fit, type)), 104, break_on_hyphens=False)
            print(f"\n#builtin\nconstant double __{name}_coefficients[] = {{")
            print("".join(f"    {row}\n" for row in rows) + "};")
            body = [f"return __horner(v, __{name}_coefficients, {count});"]
        define(comment, f"{type.name} __{name}_polynomial({type.name} v)", body)


def both(for_float, for_double):
    return {FLOAT: for_float, DOUBLE: for_double}


def odd(name, function, limit, counts):
    formula = f"{name}(x) = x + x v P(v), where v = x x"
    whole = lambda v: function(sqrt(v)) / sqrt(v)
    polynomial(name, formula, 0, mpf(limit) ** 2, counts, whole, lambda v: 1, lambda v: v)


def split(value, widths):
    """Numbers with these counts of significant bits, whose sum approaches the value."""
    parts = []
    for bits in widths:
        parts.append(rounded(value - sum(parts), bits))
    return parts


def pair(name, formula, value, widths):
    for type, bits in widths.items():
        high, low = literals(split(value, [bits, type.digits]), type)
        comment = f"{formula} as a sum whose first term has {bits} bits."
        define(comment, f"{type.name}2 __{type.name}_{name}(void)", [f"return ({type.name}2)({high}, {low});"])


def subtraction(name, condition, type, widths):
    *first, last = literals(split(-pi / 2, widths), type)
    steps = [f"x = __mad(k, {part}, x);" for part in first]
    signature = f"{type.name} __{name}({type.name} x, {type.name} k)"
    define(f"x - k pi/2 for a whole k, {condition}.", signature, [*steps, f"return __mad(k, {last}, x);"])


def inverse_pi(type, count):
    bits = type.word_bits
    with workprec(bits * (count + 1)):
        words = [f"0x{int(2 ** (bits * i) / pi) % 2**bits:0{bits // 4}x}{type.word_suffix}" for i in range(count)]
    lines = [f"{type.word} word = 0u;"] + [f"word = i == {i}u ? {words[i]} : word;" for i in range(1, count)]
    comment = f"The {bits} bits of 1/pi that end {bits} i places after the point."
    define(comment, f"{type.word} __inverse_pi_word({type.word} i)", [*lines, "return word;"])


def scaled_erfc(v):
    x = 2 / (v + 0.5) - 2
    return erfc(x) * exp(x * x)


def stirling_rest(v):
    x = 1 / sqrt(v)
    return 1 + loggamma(x) - (x - 0.5) * log(x) + x - log(2 * pi) / 2


print("// Written by scripts/coefficients.py. Change that script, not this file.")
pair("ln2", "log(2)", log(2), both(15, 41))
pair("log10_2", "log10(2)", log(2, 10), both(15, 41))
pair("half_pi", "pi/2", pi / 2, both(24, 53))
for type in FLOAT, DOUBLE:
    subtraction("minus_half_pis_fused", "where __mad rounds once", type, [type.digits] * 3)
subtraction("minus_half_pis_unfused", "below 2^13 so that the products are exact", FLOAT, [11] * 4 + [24])
subtraction("minus_half_pis_unfused", "below 2^22 so that the products are exact", DOUBLE, [31] * 3 + [53])
inverse_pi(FLOAT, 8)
inverse_pi(DOUBLE, 20)

# The ranges leave room for a quotient that was rounded to the wrong side.
EIGHTH_TURN, HALF_LN2 = pi / 4 * 1.02, log(2) / 2 * 1.01
zero, one, same, square = (lambda v: 0), (lambda v: 1), (lambda v: v), (lambda v: v * v)
odd("sin", sin, EIGHTH_TURN, both(3, 6))
polynomial(
    "cos", "cos(x) = 1 + v P(v), where v = x x", 0, EIGHTH_TURN**2, both(4, 7), lambda v: cos(sqrt(v)), one, same
)
odd("tan", tan, EIGHTH_TURN, both(6, 14))
odd("asin", asin, 0.5, both(5, 12))
odd("atan", atan, 1, both(8, 20))
odd("sinh", sinh, 1, both(3, 7))
odd("tanh", tanh, 0.625, both(5, 11))
odd("atanh", mp.atanh, 0.172, {FLOAT: 3})
polynomial(
    "atanh", "atanh(x) = x + x v / 3 + x v v P(v), where v = x x",
    0, mpf(0.172) ** 2, {DOUBLE: 8}, lambda v: mp.atanh(sqrt(v)) / sqrt(v), lambda v: 1 + v / 3, square,
)
polynomial("exp", "exp(v) - 1 = v + v v P(v)", -HALF_LN2, HALF_LN2, both(5, 11), mp.expm1, same, square)
polynomial("log", "log(1 + v) = v + v v P(v)", sqrt(0.5) - 1, sqrt(2) - 1, both(8, 21), mp.log1p, same, square)
polynomial("erf", "erf(x) = x P(v), where v = x x", 0, mpf(1), both(7, 12), lambda v: erf(sqrt(v)), zero, sqrt)
for low, counts in (-0.34, {FLOAT: 9}), (-0.433, {DOUBLE: 22}):
    formula = "erfc(x) = exp(-x x) t P(v), where t = 2 / (2 + x) = v + 1/2"
    polynomial("erfc", formula, mpf(low), mpf(0.3), counts, scaled_erfc, zero, lambda v: v + 0.5)
polynomial(
    "lgamma", "lgamma(2 + v) = v P(v)", mpf(-0.5), mpf(0.5), both(9, 18), lambda v: loggamma(2 + v), zero, same
)
polynomial(
    "stirling", "The rest of Stirling's series is P(v) / x, where v = 1 / (x x)",
    0, 1 / mpf(8.5) ** 2, {DOUBLE: 6}, stirling_rest, one, sqrt,
)
