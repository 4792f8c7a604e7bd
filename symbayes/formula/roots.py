"""A root that has no closed form. It is searched for again whenever the numbers in its equation change."""

from collections.abc import Iterator
from math import inf, nan

from symbayes.formula.arithmetic import Undefined, as_difference
from symbayes.formula.numeric import estimate, evaluate
from symbayes.formula.tree import Expr, decimal, names

# The search goes outwards in steps that grow by this factor, from the first share of its start to the second.
GROWTH, NEAREST, FARTHEST = 1.5, 1e-4, 1e3


def findroot(equation: Expr, start: Expr) -> Expr:
    """Return the place nearest to ``start`` at which a formula in one unknown changes its sign."""
    from mpmath import fp  # It is slow to load, and few problems need it.

    formula = as_difference(equation)
    if len(unknowns := names(formula)) != 1 or names(start):
        raise Undefined("not an equation in one unknown")

    def height(place: float) -> float:
        value, error = estimate(formula, dict.fromkeys(unknowns, place))
        return value if error < inf else nan

    centre = evaluate(start)
    last = dict.fromkeys((-1, 1), (centre, height(centre)))
    if last[1][1] == 0:
        return decimal(centre)
    for distance in _distances(abs(centre)):
        for side, (inner, before) in last.items():
            outer = centre + side * distance
            last[side] = outer, (after := height(outer))
            if before < 0 <= after or after <= 0 < before:
                tolerance = 1e-15 * (abs(centre) + distance)
                return decimal(fp.findroot(height, (inner, outer), "bisect", tolerance, verify=False))
    raise Undefined("the equation has no root")


def _distances(size: float) -> Iterator[float]:
    distance = NEAREST * (size or 1)
    while 0 < distance < FARTHEST * max(size, 1):
        yield distance
        distance *= GROWTH
