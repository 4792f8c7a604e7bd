"""The places at which a formula could hide something from points that are drawn at random.

A narrow bump, or a small piece, needs a part inside some function or power that is zero or stationary there. So each
such part is solved for, alone and together with those beside it.
"""

from collections.abc import Generator, Iterator, Sequence, Set
from functools import lru_cache
from itertools import pairwise
from math import inf, isfinite, isnan

from symbayes.formula.polynomial import coefficients, degree
from symbayes.formula.survey import survey
from symbayes.formula.tree import LEAVES, Add, Call, Div, Expr, Integral, Mul, Neg, Num, Pow, Relation, children
from symbayes.marking.budget import is_expandable, spend
from symbayes.marking.intervals import Gauge, Point, gauge
from symbayes.marking.sample_points import variables_in
from symbayes.marking.sign_changes import Line, cuts

NEWTON_STEPS = 6
_ASIDE = 1e-12  # A point is moved by this share, so that it lies on no edge.
_Search = Generator[tuple[Point, Set[str]], None, Point]


def critical_points(tree: Expr, origin: Point, moving: Set[str]) -> Iterator[tuple[Point, Set[str]]]:
    """Yield each such place, with the variables that were solved for. The others keep their values in ``origin``."""
    if Integral in survey(tree).sorts:
        return
    seen, singular = set(), poles(gauge(tree))
    for point, solved in _search(tree, origin, moving):
        place = tuple(f"{point[name]:.9g}" for name in sorted(solved)), frozenset(solved)
        aside = {name: point[name] + (abs(point[name]) + 1e-3) * _ASIDE / n for n, name in enumerate(sorted(solved), 1)}
        if place not in seen and _is_regular(gauge(tree), singular, point := {**point, **aside}, moving):
            yield point, solved
        seen.add(place)


def _is_regular(function: Gauge, singular: list[Gauge], point: Point, moving: Set[str]) -> bool:
    """Tell whether the point is clear of the function's poles, and of where it stops being real."""
    around = ({**point, name: point[name] + way * (1 + abs(point[name]))} for name in moving for way in (-1e-7, 1e-7))
    return not any(is_near_zero(part, point, moving) for part in singular) and not any(
        isnan(function.rough(near)[0]) for near in around
    )


def poles(function: Gauge) -> list[Gauge]:
    """Return the parts that must not be zero: divisors, and the arguments of logarithms."""
    held = survey(function.tree)
    parts = [call.args[0] for call in held.calls if call.function in ("ln", "log2", "log10")]
    parts += [node.bottom for node in held.nodes if type(node) is Div]
    parts += [node.base for node in held.nodes if type(node) is Pow and type(node.exponent) is Neg]
    parts = [part.base if type(part) is Pow and type(part.exponent) is Num else part for part in parts]
    return [gauge(part) for part in dict.fromkeys(parts) if gauge(part).variables]


def is_near_zero(function: Gauge, point: Point, moving: Set[str], share: float = 1e-10, size: float = 1e-3) -> bool:
    """Tell whether moving one variable by this share of itself, or of ``size``, could make the function zero."""
    value, error = function.rough(point)
    for name in function.variables & moving if error < inf else ():
        step = share * max(abs(point[name]), size)
        for part in (1, -1, 0.01):  # A short step gives the slope, where a long one would jump over a wave.
            moved, slack = function.rough({**point, name: point[name] + part * step})
            if moved != value and slack < inf and not abs(moved - value) < abs(value * part):
                return True
    return False


@lru_cache(maxsize=1024)
def hides_nothing(tree: Expr) -> bool:
    """Tell whether a formula is a product of powers and exponentials of polynomials, as most densities are.

    No part of such a product is ever too small to show in it.
    """
    if type(tree) in (Neg, Mul, Div):
        return all(map(hides_nothing, children(tree)))
    if type(tree) is Pow or (type(tree) is Call and tree.function in ("exp", "sqrt")):
        return all(map(_is_polynomial, children(tree)))
    return _is_polynomial(tree)


def _is_polynomial(tree: Expr) -> bool:
    if type(tree) in LEAVES:
        return True
    if type(tree) in (Add, Neg, Mul):
        return all(map(_is_polynomial, children(tree)))
    if type(tree) is Div and _is_constant(tree.bottom):
        return _is_polynomial(tree.top)
    if type(tree) is Pow and type(tree.exponent) is Num and tree.exponent.value.denominator == 1:
        return _is_polynomial(tree.base)
    return _is_constant(tree)


def _is_constant(tree: Expr) -> bool:
    return type(tree) is Num or not variables_in(tree)


def _inner_parts(tree: Expr) -> list[Expr]:
    """Return what the outermost functions, powers, divisions and comparisons of a formula are applied to."""
    match tree:
        case Div(top, bottom):
            return [*_inner_parts(top), bottom]
        case Relation(sides):
            return [Add((left, Neg(right))) for left, right in pairwise(sides)]
        case Pow() | Call() if not (type(tree) is Call and tree.function == "cases"):
            return list(children(tree))
    return [part for child in children(tree) for part in _inner_parts(child)]


def _search(tree: Expr, point: Point, moving: Set[str]) -> _Search:
    """Yield the places of the innermost parts first. Each search starts where the last ended, unless at a pole."""
    parts = [part for part in map(gauge, dict.fromkeys(_inner_parts(tree))) if not part.variables.isdisjoint(moving)]
    start, solved = point, moving & {name for part in parts for name in part.variables}
    for part in parts:
        point = yield from _search(part.tree, point, moving)
    if len(parts) > 1:
        yield point, solved
    for part in parts:
        point = yield from _least(part, point, moving & part.variables)
    if len(parts) > 1 and len(solved) > 1:
        point = _common_zero(parts, point, sorted(solved))
        yield point, solved
    return start if _size(gauge(tree), point) == inf > _size(gauge(tree), start) else point


def _least(part: Gauge, point: Point, moving: Set[str]) -> _Search:
    """Bring a part as near to zero as moving one variable at a time can, and yield where it is zero or stationary."""
    variables = sorted(moving)
    if len(variables) > 1 and (middle := stationary_point(part.tree, point, variables)):
        yield (point := middle), moving
    for name in variables * min(len(variables), 2):
        line = Line({**point, name: 0.0}, {name: 1.0})
        places = [line.at(place) for place in cuts(part.tree, line)]
        if len(variables) == 1:
            yield from ((place, moving) for place in places)
        point = min((point, *places), key=lambda place: _size(part, place))
        if is_near_zero(part, point, moving):
            break
    yield point, moving
    return point


def _size(part: Gauge, point: Point) -> float:
    value, error = part.rough(point)
    return abs(value) if isfinite(value + error) else inf


def stationary_point(tree: Expr, point: Point, variables: Sequence[str]) -> Point | None:
    """Return where a quadric is stationary, or None for a tree that is no quadric in these variables."""
    polynomial = coefficients(tree, variables) if _is_polynomial(tree) and is_expandable(tree) else None
    if not polynomial or degree(polynomial) != 2:
        return None
    import numpy as np

    def weight(*monomial: str) -> float:
        coefficient = polynomial.get(tuple(sorted(monomial)))
        return float(gauge(coefficient).at(point)[0]) if coefficient else 0.0

    spend(100 + 5 * len(variables) ** 2)
    square = np.array([[weight(a, b) * (1 + (a == b)) for b in variables] for a in variables])
    slope = np.array([weight(name) for name in variables])
    if not ((abs(square) < 1e100).all() and (abs(slope) < 1e100).all()):
        return None
    return {
        **point,
        **dict(zip(variables, np.linalg.lstsq(square, -slope)[0].clip(-1e100, 1e100).tolist(), strict=True)),
    }


def _common_zero(parts: list[Gauge], point: Point, variables: list[str]) -> Point:
    """Return where Gauss–Newton steps lead that seek to make all the parts zero together."""
    import numpy as np

    def values(at: Point) -> "np.typing.NDArray[np.float64]":
        return np.array([part.rough(at)[0] for part in parts]).clip(-1e100, 1e100)

    for _ in range(NEWTON_STEPS):
        spend(100)
        now, steps = values(point), {name: 1e-6 * (abs(point[name]) + 1e-3) for name in variables}
        slopes = np.array([(values({**point, name: point[name] + step}) - now) / step for name, step in steps.items()])
        if not np.isfinite(slopes).all():
            break
        move = np.linalg.lstsq(slopes.T, -now, rcond=1e-7)[0].clip(-1e20, 1e20).tolist()
        point = {**point, **{name: point[name] + by for name, by in zip(variables, move, strict=True)}}
        if all(abs(by) < 1e-5 * steps[name] for name, by in zip(variables, move, strict=True)):
            break
    return point
