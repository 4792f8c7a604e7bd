"""The mass functions of a count and of a binary feature, and what SymPy finds from them."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import sympy

from symbayes.formula.exact import from_sympy, to_sympy
from symbayes.formula.parse import parse
from symbayes.formula.plain import plain
from symbayes.formula.tree import Add, Div, Expr, Name
from symbayes.models.values import plus_first
from symbayes.numerics import Floats
from symbayes.numerics.logarithms import signed_log
from symbayes.subjects.common.notation import filled

# Each has one parameter, p. A count is 0, 1, 2, …, and a binary feature is 0 or 1.
POISSON = parse("p^x*exp(-p)/factorial(x)")
BERNOULLI = parse("p^x*(1 - p)^(1 - x)")


class Linear(NamedTuple):
    """The function slope·x + constant."""

    slope: Expr
    constant: Expr


def text_of(formula: Expr, **parts: str | Expr) -> str:
    return plain(filled(formula, **parts))


def _logarithm(mass: Expr, parameter: str) -> Any:
    """Return the logarithm without its terms that are the same for every class, such as ln x!."""
    whole = to_sympy(filled(mass, p=Name(parameter)), [parameter, "x"])
    terms = sympy.expand(sympy.expand_log(sympy.log(whole), force=True))
    return terms.as_independent(sympy.Symbol(parameter, positive=True), as_Add=True)[1]


def _linear(value: Any) -> Linear:
    slope, constant = sympy.Poly(value, sympy.Symbol("x", positive=True)).all_coeffs()
    return Linear(*(plus_first(from_sympy(sympy.logcombine(part, force=True))) for part in (slope, constant)))


@cache
def factor(mass: Expr, x: Expr) -> Expr:
    """Return the probability of one outcome, in terms of p."""
    return plus_first(from_sympy(to_sympy(filled(mass, x=x))))


@cache
def separated(mass: Expr) -> tuple[Expr, Expr]:
    """Return the factor that all outcomes share, and the rest."""
    shared, rest = to_sympy(mass).as_independent(sympy.Symbol("x"), as_Add=False)
    return from_sympy(shared), from_sympy(rest)


@cache
def upper_tail(mass: Expr) -> Expr:
    """Return the probability of a count of at least m, where m is above 0."""
    x, m = sympy.symbols("x m", integer=True, positive=True)
    total = sympy.summation(to_sympy(mass, ["p"]).subs(sympy.Symbol("x", real=True), x), (x, m, sympy.oo))
    return from_sympy(sympy.gammasimp(total.rewrite(sympy.gamma)))


def log_masses(mass: Expr, p: float, outcomes: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.asarray(signed_log(mass, {"p": p, "x": outcomes})[0])


@cache
def discriminant(mass: Expr) -> Linear:
    """Return ln P(x|ω), in terms of p."""
    return _linear(_logarithm(mass, "p"))


@cache
def log_ratio(mass: Expr) -> Linear:
    """Return the log likelihood ratio of a class with the parameter p to one with q."""
    return _linear(_logarithm(mass, "p") - _logarithm(mass, "q"))


@cache
def crossing(mass: Expr) -> Expr:
    """Return the x at which that ratio equals ``level``."""
    x, slope, constant, level = sympy.symbols("x slope constant level")
    top, bottom = sympy.fraction(sympy.solve(slope * x + constant - level, x)[0])
    known = log_ratio(mass)
    rest = plus_first(from_sympy(top.subs({level: 0, constant: to_sympy(known.constant)})))
    return Div(Add((rest, from_sympy(top.subs(constant, 0)))), filled(from_sympy(bottom), slope=known.slope))
