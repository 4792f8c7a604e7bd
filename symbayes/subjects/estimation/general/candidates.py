"""Where a likelihood may be highest: at a root of its derivative, or at a bound from the support or the ranges."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product
from math import inf
from typing import Any, Literal, NamedTuple

import sympy

from symbayes.calculus.budget import CALLS, attempt
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.exact import from_sympy
from symbayes.formula.numeric import evaluate
from symbayes.formula.reduce import reduce
from symbayes.formula.samples import written_out
from symbayes.formula.tree import Call, Expr, Matrix, names, size
from symbayes.subjects.estimation.general.sums import LARGEST, SMALLEST, SUM, LogLikelihood, shortest, without_sums

MAX_NODES = 80  # A longer closed form tells a reader less than its decimal does.
MAX_SOLVED = 6  # An equation that holds each sample apart is solved only for so many samples.
# Where the maximum is: at a root of the derivative, on the support's edge, at an end of the range, at a kink, or
# wherever the search ended.
Place = Literal["root", "edge", "end", "kink", "numerical"]


class Estimate(NamedTuple):
    """The formula may name the parameters that were estimated before this one."""

    parameter: str
    formula: Expr
    place: Place
    tied: bool = False


@lru_cache(maxsize=512)
def roots(function: LogLikelihood, name: str) -> list[Expr]:
    """Return the roots of the derivative by one parameter, if that parameter can be taken out of every sum."""
    parameter = function.parameters[name]
    equation = attempt(function.derivative, parameter, True)
    apart = equation is None or any(whole.has(parameter) for whole in equation.atoms(SUM))
    return [] if apart else _formulas(equation, parameter)


def roots_for(function: LogLikelihood, name: str, samples: Matrix) -> list[Expr]:
    """Return the roots of the derivative with the samples written in. Each of two signs in it is tried both ways."""
    parameter = function.parameters[name]
    equation = function.derivative(parameter, opened=True)
    if len(samples.rows) > MAX_SOLVED and any(whole.has(parameter) for whole in equation.atoms(SUM)):
        return []
    equation = function.of(reduce(written_out(from_sympy(equation), {"x_k": samples.entries})))
    signs = sorted(equation.atoms(sympy.sign), key=str)[:2]
    sides = (dict(zip(signs, ways, strict=True)) for ways in product((1, -1), repeat=len(signs)))
    return [root for side in sides for root in _formulas(equation.xreplace(side), parameter)]


@lru_cache(maxsize=128)
def joint_roots(function: LogLikelihood) -> list[Estimate]:
    """Where each parameter's root names another parameter, solve those equations together."""
    parameters = function.parameters
    last = {name: root for name in parameters for root in roots(function, name) if names(root) & parameters.keys()}
    equations = sympy.Tuple(*(parameters[name] - function.of(root) for name, root in last.items()))
    if len(last) < len(parameters) or any(whole.has(*parameters.values()) for whole in equations.atoms(SUM)):
        return []
    hidden, back = without_sums(equations)
    solved = attempt(
        lambda: sympy.solve(list(hidden), [*parameters.values()], dict=True, check=False), calls=CALLS // 2
    )
    found = ((unknown.name, value.xreplace(back)) for each in solved or () for unknown, value in each.items())
    return [Estimate(name, formula, "root") for name, value in found for formula in _short([value])]


@lru_cache(maxsize=512)
def bounds(function: LogLikelihood, name: str, way: int) -> dict[Expr, Place]:
    """Return the upper (1) or lower (−1) bounds on a parameter. The support must hold every sample."""
    family, parameter, found = function.family, function.parameters[name], dict[Expr, Place]()
    example = family.examples[0]
    for end, extreme, side in ((family.density.low, SMALLEST, 1), (family.density.high, LARGEST, -1)):
        if name in names(end) and side * way * evaluate(from_sympy(function.of(end).diff(parameter)), example) > 0:
            edges = _formulas(function.of(end) - extreme(function.x), parameter, parameter.is_positive)
            found |= dict.fromkeys(edges[-1:], "edge")
    stated = family.ranges[name][way > 0]
    if stated.kind == "closed":
        vanishes = family.prior and family.prior.log(example | {name: evaluate(stated.value, example)}) == -inf
        found |= {} if vanishes else {stated.value: "end"}
    return found


def extreme(function: str, values: Iterable[Expr]) -> Expr:
    first, *others = values
    return Call(function, (first, *others)) if others else first


@lru_cache(maxsize=512)
def solved(equation: Any, unknown: Any) -> list[Any]:
    """Return the roots that SymPy finds soon. Of a polynomial, only the linear and quadratic factors are solved."""

    def work() -> list[Any]:
        top = sympy.fraction(sympy.together(equation))[0]
        if equation.has(sympy.Piecewise, sympy.sign, sympy.polygamma) or not top.has(unknown):
            return []
        if not top.is_polynomial(unknown):
            return list(sympy.solve(top, unknown, check=False, simplify=False))
        factors = [factor for factor, _ in sympy.factor_list(top, unknown)[1] if factor != unknown]
        return [root for f in factors if sympy.degree(f, unknown) <= 2 for root in sympy.roots(f, unknown)]

    return attempt(work, calls=CALLS // 2) or []


def _formulas(equation: Any, unknown: Any, positive: bool = False) -> list[Expr]:
    hidden, back = without_sums(equation)
    return list(_short(root.xreplace(back) for root in solved(hidden, unknown) if not (positive and root.is_negative)))


def _short(values: Iterable[Any]) -> Iterator[Expr]:
    for value in values:
        with suppress(Undefined):
            if (formula := attempt(shortest, value)) and size(formula) <= MAX_NODES:
                yield formula
