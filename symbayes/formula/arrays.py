"""A scalar tree at many points at once, in NumPy, and the integrals that are found that way."""

import operator
from functools import lru_cache, partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.quadrature import Quadrature, integrate
from symbayes.formula.reals import COMPARISONS, CONSTANTS, Values, as_double, charge, odd_root
from symbayes.formula.tree import (
    Add,
    Call,
    Const,
    Div,
    Expr,
    Group,
    Integral,
    Logic,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
    names,
    walk,
)

_SUBDIVISION_COST = 300


def on_arrays(tree: Expr, values: Values) -> NDArray[Any]:
    arrays = {name: np.asarray(as_double(value), dtype=float) for name, value in values.items()}
    with np.errstate(all="ignore"):
        result = _sampled(arrays, tree)
    shapes = {array.shape for array in arrays.values()}
    return np.array(result if shapes == {np.shape(result)} else np.broadcast_to(result, np.broadcast_shapes(*shapes)))


def integral(tree: Integral, low: float, high: float, values: Values) -> Quadrature:
    """Integrate between these limits, and charge for the work."""
    used = sorted(names(tree.body) - {tree.variable})
    found = _integral(tree.body, tree.variable, low, high, tuple((n, float(as_double(values[n]))) for n in used))
    charge.get()(_SUBDIVISION_COST * found.subdivisions)
    return found


@lru_cache(maxsize=256)
def _integral(body: Expr, variable: str, low: float, high: float, point: tuple[tuple[str, float], ...]) -> Quadrature:
    values = dict(point)
    marks = [as_double(node.value) for node in walk(body) if type(node) is Num] + list(values.values())
    return integrate(lambda t: on_arrays(body, {**values, variable: t}), low, high, marks)


def _sampled(values: Values, tree: Expr) -> Any:
    if type(tree) is Name:
        return values[tree.id]
    if type(tree) is Num:
        return np.float64(as_double(tree.value))
    of = partial(_sampled, values)
    match tree:
        case Mul(factors):
            return reduce(operator.mul, map(of, factors))
        case Neg(arg):
            return -of(arg)
        case Add(terms):
            return reduce(operator.add, map(of, terms))
        case Div(top, bottom):
            divisor = of(bottom)
            return np.where(divisor == 0, np.nan, of(top) / divisor)
        case Pow(base, Num(times)) if times.denominator == 1:
            return of(base) ** float(as_double(times))
        case Pow(base, exponent):
            below, above, sign = of(base), of(exponent), odd_root(exponent)
            return np.where(below < 0, sign, 1) * abs(below) ** above if sign else below**above
        case Call("cases", (*choices, otherwise)):
            return np.select(list(map(of, choices[::2])), list(map(of, choices[1::2])), of(otherwise))
        case Call(function, args) if function in FUNCTIONS:
            return FUNCTIONS[function].array(np, *map(of, args))
        case Const(name):
            return np.float64(CONSTANTS.get(name, np.nan))
        case Relation(sides, signs):
            found = list(map(of, sides))
            return reduce(operator.and_, (COMPARISONS[sign](*found[n : n + 2]) for n, sign in enumerate(signs)))
        case Logic(op, parts):
            return reduce(operator.and_ if op == "and" else operator.or_, map(of, parts))
        case Group("{}", ()):
            return np.False_
        case Integral(_, _, low, high):
            free = sorted(names(tree))

            def one(low: float, high: float, *point: float) -> float:
                return integral(tree, low, high, dict(zip(free, point, strict=True))).value

            return np.vectorize(one, otypes=[float])(of(low), of(high), *(values[name] for name in free))
    return np.float64(np.nan)
