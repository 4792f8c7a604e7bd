"""The Chernoff exponent k(s) = −ln ∫ p(x|ω1)^s p(x|ω2)^(1−s) dx of two normal classes, derived from their density.

SymPy does the integral for one feature. In coordinates that diagonalise both covariances the features are independent
and their exponents add. So the result holds in any dimension, with a quadratic form for ``squared`` and a determinant
for each variance.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import sympy

from symbayes.calculus.matrices import formula
from symbayes.formula.exact import from_sympy, to_sympy
from symbayes.formula.tree import Add, Div, Expr, Mul, Name
from symbayes.models.densities import density_of
from symbayes.numerics.pairs import Pair

# ``mixed`` is (1 − s)·first + s·second for the two variances, and ``squared`` is the squared gap of the means over it.
_S, _FIRST, _SECOND, _MIXED, _SQUARED = sympy.symbols("chernoff_s first second mixed squared", positive=True)


class Formulas(NamedTuple):
    """The first three are for any covariances, and the others are for one. ``product`` is first × second."""

    general: Expr  # k(s)
    bhattacharyya: Expr  # k(1/2)
    on_line: Expr  # the same in terms of the means' ``gap`` and the variances' ``total``
    shared: Expr  # k(1/2)
    exponent: Expr  # k(s)
    best: Expr  # the s that makes the bound least, where ``ratio`` is P(ω2)/P(ω1)
    shift: Expr  # k(1/2) less k at that s


@cache
def _exponent() -> Any:
    """Return k(s). The integrand is a multiple of a normal density, so the integral is that multiple."""
    x, (mean, gap, variance) = sympy.Symbol("x"), sympy.symbols("mean gap variance", positive=True)
    density = density_of("normal", {"mean": Name("mean"), "variance": Name("variance")}).everywhere
    normal = to_sympy(density).xreplace({sympy.Symbol(symbol.name): symbol for symbol in (mean, variance)})
    logs = sympy.expand_log(sympy.log(normal), force=True)
    first, second = (logs.xreplace({mean: m, variance: v}) for m, v in ((0, _FIRST), (gap, _SECOND)))
    curve, slope, level = map(sympy.factor_terms, sympy.Poly(_S * first + (1 - _S) * second, x).all_coeffs())
    own_curve = sympy.Poly(logs, x).LC() * variance
    spread = sympy.cancel(_mixed(_FIRST, _SECOND) * own_curve / curve)  # The integrand's variance is this over mixed.
    peak = sympy.expand_log(logs.xreplace({x: mean, variance: spread / _MIXED}), force=True)
    rest, shift = sympy.expand(peak - level + slope**2 / (4 * curve)).as_independent(gap, as_Add=True)
    return sympy.factor(shift * _mixed(_FIRST, _SECOND) / gap**2) * _SQUARED + rest


def _mixed(first: Any, second: Any) -> Any:
    return (1 - _S) * first + _S * second


@cache
def formulas() -> Formulas:
    product, gap, total, ratio = sympy.symbols("product gap total ratio", positive=True)
    logs, distance = _exponent().subs({_S: sympy.S.Half, _SECOND: product / _FIRST}).as_independent(_SQUARED)
    half = distance + sympy.logcombine(2 * sympy.expand_log(logs), force=True) / 2
    shared = _exponent().subs({_SECOND: _FIRST, _MIXED: _FIRST})
    _, best = sympy.solve_linear(sympy.expand(shared.diff(_S)) + sympy.log(ratio), symbols=[_S])
    at_half, on_line = shared.subs(_S, sympy.S.Half), half.subs({_SQUARED: 2 * gap**2 / total, _MIXED: total / 2})
    middle, pull = sympy.expand(best).as_independent(ratio)
    return Formulas(
        general=formula(_exponent()),
        bhattacharyya=formula(half),
        on_line=formula(on_line),
        shared=formula(at_half),
        exponent=Mul((from_sympy(shared / _SQUARED), Name(_SQUARED.name))),
        best=Add((formula(middle), Div(*map(from_sympy, pull.as_numer_denom())))),
        shift=from_sympy(sympy.expand(at_half - shared.subs(_S, best))),
    )


@cache
def _in_doubles(derivative: int) -> Any:
    mean, variance = sympy.symbols("mean variance")
    whole = _exponent().subs(_SQUARED, mean**2 / _MIXED).subs(_MIXED, _mixed(_FIRST, _SECOND))
    whole = whole.subs({_FIRST: 1, _SECOND: variance}).diff(_S, derivative)
    return sympy.lambdify((_S, mean, variance), whole, [{"log": np.log}], docstring_limit=0)


def exponent(pair: Pair, s: Any, derivative: int = 0) -> Any:
    """Return k, or its derivative, at each s."""
    return _in_doubles(derivative)(np.asarray(s)[..., None], pair.mean, pair.variance).sum(axis=-1)


def best_power(pair: Pair, log_odds: float) -> float:
    """Return the s in [0, 1] at which s·ln(P1/P2) − k(s), which is convex, is least."""
    from scipy.optimize import brentq

    def slope(s: float) -> float:
        return log_odds - float(exponent(pair, s, 1))

    return 0.0 if slope(0) >= 0 else 1.0 if slope(1) <= 0 else float(brentq(slope, 0, 1, xtol=1e-15))
