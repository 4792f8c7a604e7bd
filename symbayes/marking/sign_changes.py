"""The places along a line at which a formula may be zero, change its sign, or stop being real.

They only say where to look. What a formula does there is always decided by working it out.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise, zip_longest
from math import copysign, inf, isfinite, sqrt
from typing import Any

from msgspec import Struct

from symbayes.formula.numeric import estimate, sample
from symbayes.formula.polynomial import MAX_DEGREE
from symbayes.formula.tree import (
    ONE,
    Add,
    Call,
    Div,
    Expr,
    Integral,
    Logic,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
    children,
    names,
    walk,
)
from symbayes.marking.branches import branches
from symbayes.marking.budget import TooCostly, spend
from symbayes.marking.intervals import Point, gauge

NOISE = 1e-13  # A cut this near zero may well be at zero.
MAX_CUTS = 16  # Of one scan; those nearest the line's origin are kept.
MAX_DIPS = 4
_KEEP_ZEROS = ("sqrt", "abs", "sign", "atan", "sinh", "tanh", "asinh", "erf")
_BOUNDED = ("asin", "acos", "atanh", "acosh", "asec", "acsc", "Phiinv")


class Line(Struct, frozen=True):
    """A line in space. ``origin`` gives every variable a value, and ``direction`` moves some of them."""

    origin: Point
    direction: Mapping[str, float]
    found: dict[Expr, list[float]] = {}  # The cuts of each formula and part that has been followed along it.

    def at(self, t: Any) -> Point:
        return {**self.origin, **{name: self.origin[name] + step * t for name, step in self.direction.items()}}


def cuts(tree: Expr, line: Line, inner: bool = False) -> list[float]:
    """Return the sorted places. With ``inner``, they are only where the outermost function turns a corner or ends."""
    found = (_inside if inner else _cuts)(tree, _placed(tree, line))
    return sorted({cut for cut in found if abs(cut) < 1e150} | {0.0 for cut in found if abs(cut) < NOISE})


def is_polynomial(tree: Expr, line: Line) -> bool:
    return _along(tree, _placed(tree, line)) is not None


def _placed(tree: Expr, line: Line) -> Line:
    """Return the line with the tree's rounded numbers as they were typed."""
    return Line({**gauge(tree).numbers, **line.origin}, line.direction, line.found)


def _cuts(tree: Expr, line: Line) -> list[float]:
    if tree not in line.found:
        line.found[tree] = list(dict.fromkeys(_new_cuts(tree, line)))
    return line.found[tree]


def _new_cuts(tree: Expr, line: Line) -> list[float]:
    if (polynomial := _along(tree, line)) is not None:
        return _roots(polynomial)
    match tree:
        case Add((first, Num(value))) | Add((first, Neg(Num(value)))) if not value:
            return _cuts(first, line)
        case Relation(sides):
            return [cut for left, right in pairwise(sides) for cut in _cuts(Add((left, Neg(right))), line)]
        case Neg() | Mul() | Div() | Pow() | Logic():
            return [cut for child in children(tree) for cut in _cuts(child, line)]
        case Call(function, (arg,)) if function in (*_KEEP_ZEROS, "exp"):
            return _cuts(arg, line)
    if (fraction := _as_fraction(tree, line)) is not None:
        return [cut for polynomial in fraction for cut in _roots(polynomial)]
    if len(branches(tree)) > 1:
        return [cut for branch in branches(tree) for cut in _cuts(branch, line)]
    seeds = _inside(tree, line)
    return seeds + _scan(tree, line, seeds)


def _inside(tree: Expr, line: Line) -> list[float]:
    match tree:
        case Call("max" | "min", args):
            parts: Sequence[Expr] = [Add((a, Neg(b))) for n, a in enumerate(args[:6]) for b in args[:n]]
        case Call(function, (arg,)) if function in _BOUNDED:
            parts = arg, Add((arg, ONE)), Add((arg, Neg(ONE)))
        case Integral():
            parts = ()
        case _:
            parts = children(tree)
    return [cut for part in parts for cut in _cuts(part, line)]


def _along(tree: Expr, line: Line) -> list[float] | None:
    """Return the coefficients of 1, t, t², … on the line, if the tree is a polynomial there."""
    spend(4)
    if type(tree) is Name and tree.id in line.direction:
        return [line.origin[tree.id], line.direction[tree.id]]
    if type(tree) is Num or type(tree) is Name:
        value, error = estimate(tree, line.origin)
        return [value if error < inf else inf]
    match tree:
        case Neg(arg):
            return (inner := _along(arg, line)) and [-c for c in inner]
        case Add(parts) | Mul(parts):
            found = [_along(part, line) for part in parts]
            known = [part for part in found if part is not None]
            if len(known) < len(found):
                return None
            return _sum(known) if type(tree) is Add else _product(known)
        case _ if names(tree).isdisjoint(line.direction):
            value, error = gauge(tree).rough(line.origin)
            return [value if error < NOISE else float(gauge(tree).at(line.origin)[0])]
        case Div(top, bottom):
            above, below = _along(top, line), _along(bottom, line)
            return [c / below[0] for c in above] if above and below and len(below) == 1 and below[0] else None
        case Pow(base, Num(exponent)) if exponent.denominator == 1 and 0 < exponent <= MAX_DEGREE:
            return (inner := _along(base, line)) and _product([inner] * int(exponent))
    return None


def _as_fraction(tree: Expr, line: Line) -> tuple[list[float], list[float]] | None:
    """Return a polynomial over a polynomial on the line, if the tree is that."""
    if (polynomial := _along(tree, line)) is not None:
        return polynomial, [1.0]
    parts = [_as_fraction(child, line) for child in children(tree)] if type(tree) in (Neg, Add, Mul, Div) else [None]
    tops, bottoms = [part[0] for part in parts if part], [part[1] for part in parts if part]
    if len(tops) < len(parts) or not (below := _product([tops[1], bottoms[0]] if type(tree) is Div else bottoms)):
        return None
    if type(tree) is Add and all(bottom == bottoms[0] for bottom in bottoms):
        return _sum(tops), bottoms[0]
    if type(tree) is Add:
        terms = [_product([top, *bottoms[:n], *bottoms[n + 1 :]]) for n, top in enumerate(tops)]
        above = _sum([term for term in terms if term]) if all(terms) else None
    else:
        above = _product([tops[0], bottoms[1]] if type(tree) is Div else [*tops, [-1.0 if type(tree) is Neg else 1.0]])
    return (above, below) if above else None


def _sum(terms: list[list[float]]) -> list[float]:
    return [sum(like) for like in zip_longest(*terms, fillvalue=0.0)]


def _product(factors: list[list[float]]) -> list[float] | None:
    if sum(len(factor) - 1 for factor in factors) > MAX_DEGREE:
        return None
    result = [1.0]
    for factor in factors:
        grown = [0.0] * (len(result) + len(factor) - 1)
        for i, a in enumerate(result):
            for j, b in enumerate(factor):
                grown[i + j] += a * b
        result = grown
    return result


def _roots(polynomial: list[float]) -> list[float]:
    """Return the real parts of all roots. A complex pair marks where a parabola turns, or a double root was missed."""
    size = max(map(abs, polynomial))
    if not all(map(isfinite, polynomial)) or not size:
        return []
    scaled = [c / size for c in polynomial]
    while abs(scaled[-1]) < 1e-150:
        scaled.pop()
    match scaled:
        case [_]:
            return []
        case [c, b]:
            return [-c / b]
        case [c, b, a]:
            if b * b - 4 * a * c <= 1e-15 * b * b:
                return [-b / (2 * a)]
            q = -(b + copysign(sqrt(b * b - 4 * a * c), b)) / 2
            return [q / a, c / q]
    import numpy as np

    spend(300)
    roots = np.roots(scaled[::-1]).real
    # The copies of a repeated root scatter, but their mean is sharp.
    return [*roots.tolist(), *(float(roots[abs(roots - root) <= 1e-3 * abs(root)].mean()) for root in roots)]


@cache
def _grids() -> tuple[Any, Any, Any]:
    """Return the steps from a seed, places that are very far or near, and the parts into which a stretch is cut."""
    import numpy as np

    steps = np.concatenate(
        [10.0 ** np.arange(-12, -2, 0.5), 1.12 ** np.arange(-40, 62), 10.0 ** np.arange(3.25, 13, 0.25)]
    )
    far = 10.0 ** np.arange(15, 150, 5.0)
    return np.concatenate([steps, -steps]), np.concatenate([far, -far, 1 / far]), np.linspace(0, 1, 129)


def _scan(tree: Expr, line: Line, seeds: list[float]) -> list[float]:
    """Return the changes of sign on a grid that is fine near zero and near each seed, narrowed to the last digit."""
    import numpy as np

    nodes = walk(tree)
    if any(type(node) is Integral and not names(node).isdisjoint(line.direction) for node in nodes):
        raise TooCostly
    spend(45 * len(nodes) + 4 * gauge(tree).cost + 400)
    middles = np.array([0.0, *sorted(set(filter(isfinite, seeds)), key=abs)[:8]])
    steps, extremes, shares = _grids()
    grid = np.unique(np.concatenate([(middles[:, None] + steps).ravel(), extremes]))

    def state(values: Any) -> Any:
        signs = np.sign(values)
        signs[signs != signs] = 2
        return signs

    with np.errstate(all="ignore"):
        values = sample(tree, line.at(grid))
        turns = _dips(tree, line, grid, values)
        if len(turns):
            grid = np.union1d(grid, turns)
            values = sample(tree, line.at(grid))
        signs = state(values)
        grid, signs = grid[signs != 0], signs[signs != 0]  # A zero is more often an underflow than a root.
        changes = np.flatnonzero(signs[1:] != signs[:-1])
        changes = changes[np.argsort(abs(grid[changes]))[:MAX_CUTS]]
        low, high, rows = grid[changes], grid[changes + 1], np.arange(len(changes))
        for _ in range(7 if len(changes) else 0):
            places = low[:, None] + (high - low)[:, None] * shares
            beyond = state(sample(tree, line.at(places))) != signs[changes, None]
            beyond[:, 0], beyond[:, -1] = False, True
            first = beyond.argmax(axis=1)
            low, high = places[rows, first - 1], places[rows, first]
    return [*((low + high) / 2).tolist(), *turns.tolist()]


def _dips(tree: Expr, line: Line, grid: Any, values: Any) -> Any:
    """Return where the function turns back before reaching zero on the grid. Between its points it may reach it."""
    import numpy as np

    size, sign = abs(values), np.sign(values)
    rise = np.minimum(size[:-2], size[2:]) - size[1:-1]
    dips = np.flatnonzero((rise > 1e-9 * size[1:-1]) & (sign[:-2] == sign[1:-1]) & (sign[2:] == sign[1:-1])) + 1
    # A parabola through the three points falls by less than this, so a higher dip is nowhere near zero.
    dips = dips[size[dips] < 4 * (np.maximum(size[dips - 1], size[dips + 1]) - size[dips])]
    dips = dips[np.argsort(abs(grid[dips]))[:MAX_DIPS]]
    low, high, rows = grid[dips - 1], grid[dips + 1], np.arange(len(dips))
    for _ in range(5 if len(dips) else 0):
        places = low[:, None] + (high - low)[:, None] * _grids()[2]
        lowest = np.nan_to_num(sample(tree, line.at(places)) * sign[dips, None], nan=inf).argmin(axis=1).clip(1, 127)
        low, high = places[rows, lowest - 1], places[rows, lowest + 1]
    return (low + high) / 2
