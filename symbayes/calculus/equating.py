"""From two weighted densities to the equation that says they are equal, in the simplest terms.

``positive`` holds the names that are above zero, which may include x.
"""

from collections import defaultdict
from functools import lru_cache
from typing import Any

import sympy

from symbayes.calculus.budget import attempt
from symbayes.calculus.integrals import exponent_and_rest, summands
from symbayes.calculus.pieces import X, as_written
from symbayes.calculus.rewriting import worked_out
from symbayes.calculus.tidy import tidy
from symbayes.formula.arithmetic import add, mul
from symbayes.formula.exact import from_sympy
from symbayes.formula.polynomial import coefficients, degree
from symbayes.formula.tree import ONE, ZERO, Call, Expr, Mul, sum_of

# The coefficient of each function of x in a sum, with ONE for the constant term.
Terms = dict[Expr, Expr]


@lru_cache(maxsize=512)
def logarithm(product: Expr, positive: frozenset[str]) -> Expr | None:
    """Return ln of a product that has an exponential factor, as a sum.

    None if it has none, or a factor may be negative.
    """
    x = worked_out(X, positive)
    exponent, rest = exponent_and_rest(worked_out(product, positive))
    constant, varying = rest.as_independent(x, as_Add=False)
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(varying) if factor != 1]
    if not exponent.has(x) or constant.is_negative or not all(base.is_positive for base, _ in powers):
        return None
    number, letters = constant.as_independent(*constant.free_symbols, as_Add=False)
    whole = (number**2 * sympy.pi).is_Rational and letters != 1  # A book keeps ½·ln 2π whole.
    of_number = -sympy.log(1 / number**2) / 2 if whole else sympy.log(number)
    fixed = [of_number, *sympy.Add.make_args(sympy.expand_log(sympy.log(letters)))]
    terms = [*(power * sympy.log(base) for base, power in powers), exponent, *fixed]
    return sum_of(
        [as_written(tidy(from_sympy(term), positive=positive), product, positive) for term in terms if term != 0]
    )


@lru_cache(maxsize=512)
def quadratic(first: Expr, second: Expr, weights: tuple[Expr, Expr], positive: frozenset[str]) -> list[Expr] | None:
    """Return the coefficients of 1, x and x² in a polynomial with the sign of one weighted density less another.

    It comes from taking logarithms, or else from clearing the denominators. None if neither gives a quadratic.
    """
    x = worked_out(X, positive)
    (ours, left), (theirs, right) = (exponent_and_rest(worked_out(tree, positive)) for tree in (first, second))
    left, right = left * worked_out(weights[0], positive), right * worked_out(weights[1], positive)
    logs: list[Expr] = []
    if ours == theirs == 0:
        (top, below), (other, under) = (_fraction(side, x) for side in (left, right))
        if not (below.is_positive and under.is_positive):
            return None
        common = sympy.pi if top.has(sympy.pi) or other.has(sympy.pi) else 1
        gap = top * common * under - other * common * below
    elif not (left / right).has(x):
        gap, logs = ours - theirs, [Call("ln", (from_sympy(left / right),))]
    else:
        return None
    terms = coefficients(from_sympy(gap), ["x"])
    if terms is None or degree(terms) > 2:
        return None
    found = [tidy(terms.get(("x",) * power, ZERO), "factored", positive=positive) for power in range(3)]
    found = [as_written(tree, Mul((first, second)), positive) for tree in found]
    return [sum_of([term for term in (found[0], *logs) if term != ZERO]), *found[1:]]


def _fraction(value: Any, x: Any) -> tuple[Any, Any]:
    """Return the top and the bottom, with only what holds x below the line."""
    constant, varying = value.as_independent(x, as_Add=False)
    top, bottom = sympy.fraction(varying)
    return constant * top, bottom


@lru_cache(maxsize=512)
def balance(first: Expr, second: Expr, near: Expr, positive: frozenset[str]) -> Terms | None:
    """Return the equation first = second as a sum that is zero: in logarithms, if that parts it into simple terms.

    It holds around the point ``near``, as far as neither side vanishes.
    """
    return attempt(_balance, first, second, near, positive)


def _balance(first: Expr, second: Expr, near: Expr, positive: frozenset[str]) -> Terms:
    x, left, right = (worked_out(tree, positive) for tree in (X, first, second))
    parts = [*summands(left, x), *summands(-right, x)]
    if len(parts) > 2:
        return _collected(sum(_over(part, parts[0], x) for part in parts), x)
    exponent, rest = exponent_and_rest(left / right)
    constant, varying = rest.as_independent(x, as_Add=False)
    if varying.has(sympy.Add) and varying.free_symbols == {x} and varying.is_rational_function(x):
        content, varying = sympy.factor(varying).as_independent(x, as_Add=False)
        constant *= content
    powers = []
    for base, power in (part.as_base_exp() for part in sympy.Mul.make_args(varying) if part != 1):
        sign = -1 if base.xreplace({x: worked_out(near, positive)}).is_negative else 1
        constant *= sign**power
        powers.append((sign * base, power))
    whole = all(power.is_Integer for _, power in powers)
    if whole and exponent.has(x) and exponent.diff(x).is_Rational and varying.has(sympy.exp):  # A polynomial in e^x.
        top, bottom = sympy.fraction(sympy.Mul(*(base**power for base, power in powers)), exact=True)
        return _collected(constant * sympy.exp(exponent) * top - bottom, x)
    if exponent.has(x) or not all(power.is_Rational for _, power in powers):
        logs = sum(power * sympy.log(base) for base, power in powers)
        terms = _collected(sympy.expand_log(exponent) + logs, x)
        return terms | {ONE: add((terms[ONE], Call("ln", (from_sympy(constant),))))}
    # A ratio such as x³/(1 − x)³ gives up its root first.
    unit = sympy.gcd([power for _, power in powers]) if powers else sympy.S.One
    top, bottom = sympy.fraction(sympy.Mul(*(base ** (power / unit) for base, power in powers)))
    return _collected(top - (sympy.exp(-exponent) / constant) ** (1 / unit) * bottom, x)


def _over(part: Any, first: Any, x: Any) -> Any:
    """Return one term of a sum, without the exponential and the constant factor of the first."""
    (exponent, rest), (common, lead) = exponent_and_rest(part), exponent_and_rest(first)
    rest /= lead.as_independent(x, as_Add=False)[0]
    shift, varying = sympy.expand(exponent - common).as_independent(x, as_Add=True)
    return rest * worked_out(Call("exp", (from_sympy(shift),)), frozenset()) * sympy.exp(varying, evaluate=varying == 0)


def collected(formula: Expr, positive: frozenset[str]) -> Terms | None:
    """Return a formula as a sum of constants times functions of x."""
    return attempt(lambda: _collected(worked_out(formula, positive), worked_out(X, positive)))


def _collected(value: Any, x: Any) -> Terms:
    like: dict[Any, Any] = defaultdict(lambda: sympy.S.Zero, {sympy.S.One: sympy.S.Zero})
    for term in sympy.Add.make_args(sympy.expand(value, power_exp=False, log=False)):
        weight, function = term.as_independent(x, as_Add=False)
        like[function] += weight
    order = sorted(
        like, key=lambda function: (function == 1, function.has(sympy.log), -function.count_ops(), str(function))
    )
    return {from_sympy(f): from_sympy(like[f]) for f in order if like[f] != 0 or f == 1}


def as_sum(terms: Terms) -> Expr:
    return sum_of(
        [
            tidy(mul((weight, function))) if function != ONE else weight
            for function, weight in terms.items()
            if weight != ZERO
        ]
    )
