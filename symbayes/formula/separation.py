"""A formula as a sum of weights times functions of one name, with no algebra system."""

from fractions import Fraction
from itertools import product
from math import isclose, isfinite

from symbayes.formula.arithmetic import Undefined, add, div, mul, neg
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import ONE, ZERO, Add, Div, Expr, Mul, Name, Neg, Num, names

MAX_TERMS = 60
_POINTS = (0.13, 0.29, 0.41, 1.7, 3.3, 11.0, -0.37, -2.3)


def weight_of(formula: Expr, name: Expr, function: Expr) -> Expr:
    """Return the coefficient of a function of the name: that of ln θ in 2n·ln θ − θ·s is 2n."""
    if not isinstance(name, Name):
        raise Undefined("a coefficient is taken with respect to a name")
    return add(mul((_ratio(own, function, name.id), weight)) for weight, own in _terms(formula, name.id))


def _terms(tree: Expr, name: str) -> list[tuple[Expr, Expr]]:
    if name not in names(tree):
        return [(tree, ONE)]
    match tree:
        case Add(terms):
            return [pair for term in terms for pair in _terms(term, name)]
        case Neg(arg):
            return [(neg(weight), function) for weight, function in _terms(arg, name)]
        case Div(top, bottom):
            below = _terms(bottom, name)
            scale, divisor = below[0] if len(below) == 1 else (ONE, bottom)
            return [(div(weight, scale), div(function, divisor)) for weight, function in _terms(top, name)]
        case Mul(factors):
            found: list[tuple[Expr, Expr]] = [(ONE, ONE)]
            for factor in factors:
                found = [(mul((a, b)), mul((f, g))) for (a, f), (b, g) in product(found, _terms(factor, name))]
                if len(found) > MAX_TERMS:
                    raise Undefined("too many terms")
            return found
    return [(ONE, tree)]


def _ratio(own: Expr, function: Expr, name: str) -> Expr:
    """Return the constant ratio of ``own`` to the function, or zero if it is no multiple of it."""
    if own == function or (names(own) | names(function)) - {name}:
        return ONE if own == function else ZERO
    ratios = [value for x in _POINTS if isfinite(value := evaluate(Div(own, function), {name: x}))]
    constant = len(ratios) > 1 and all(isclose(value, ratios[0], rel_tol=1e-9) for value in ratios)
    return Num(Fraction(ratios[0]).limit_denominator(10**9)) if constant else ZERO
