"""Points with short coordinates at which a wrong answer shows itself to be wrong.

A student is given the point, and never the key's value there, from which the key could be worked back.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import isclose, isfinite
from random import Random

from symbayes.formula.numeric import estimate, evaluate
from symbayes.formula.tree import ONE, ZERO, Call, Expr, children, names
from symbayes.marking.budget import spend
from symbayes.marking.intervals import Point, gauge
from symbayes.marking.probe_lines import between
from symbayes.marking.records import Question
from symbayes.marking.sample_points import allowed, centres
from symbayes.marking.sign_changes import NOISE, Line, cuts

MAX_ORIGINS = 12
MAX_TRIALS = 60
_WHOLE = (0, 1, 2, -1, 3, -2, 5, -4, 10, -10, 50, 100)
_SHARES = (0.5, 0.2, 0.8, 0.1, 0.9, 0.4, 0.3, 0.7)
_DIGITS = (1, 2, 3, 4, 6)


def shown(point: Point, question: Question) -> str:
    """Write a point as ``x1 = 1, x2 = 3``."""
    return ", ".join(f"{name} = {point[name]:.10g}" for name in question.variables if name in point)


def on_boundary_only(answer: Expr, key: Expr, question: Question) -> Point | None:
    """Find a point at which the function ``answer`` is zero, to the digits shown, and ``key`` clearly is not."""
    found = []
    for line, name in _axes((answer, key), question):
        for root in cuts(answer, line):
            if not (_is_root(answer, line, root) and _keeps_sign(key, line, root)):
                continue
            exact = _roughly(key, line.at(root))
            for digits in _DIGITS:
                point = line.at(_rounded(root, digits))
                near = abs(point[name] - root) <= 5e-4 * abs(root)
                if near and abs(_roughly(key, point) - exact) < abs(exact) / 4 and allowed(question, point):
                    found.append((digits, point))
                    break
        if any(digits <= 2 for digits, _ in found):
            break
    return min(found, key=lambda pair: pair[0])[1] if found else None


def in_one_region_only(answer: Expr, key: Expr, question: Question) -> tuple[Point, bool] | None:
    """Find a point that is in just one of two regions, and say whether that one is the answer."""
    found = []
    for line, _ in _axes((answer, key), question):
        ours = cuts(answer, line) if children(answer) else []
        places = sorted({*ours, *(cuts(key, line) if children(key) else ())})
        # A place beside the answer's own edge says less about the key's edge than one midway between them.
        trials = [t + way * share * (abs(t) or 1) for share in (0.01, 0.001) for t in ours for way in (-1, 1)]
        for digits, place in islice(product(_DIGITS, (*trials, *between(places))), MAX_TRIALS * 2):
            t = _rounded(place, digits)
            around = [line.at(t + way * 1e-7 * (1 + abs(t))) for way in (0, -1, 1)]
            first = next(sides := ((_holds(answer, point), _holds(key, point)) for point in around))
            if {*first} == {True, False} and all(side == first for side in sides) and allowed(question, around[0]):
                found.append((digits, around[0], first == (True, False)))
                break
        if any(digits <= 2 for digits, *_ in found):
            break
    return min(found, key=lambda trial: trial[0])[1:] if found else None


def where_unequal(answer: Expr, key: Expr, question: Question) -> Point | None:
    """Find a point at which two formulas are both real, and differ by more than rounding could explain."""
    for point in _origins((answer, key), question):
        typed, true = evaluate(answer, point), evaluate(key, point)
        if point and isfinite(typed + true) and not isclose(typed, true, rel_tol=0.01, abs_tol=1e-9):
            return point
    return None


def _origins(trees: Sequence[Expr], question: Question) -> Iterator[Point]:
    """Yield allowed points with short coordinates: small whole numbers where possible, and else tenths."""
    # Leaving out a feature that neither formula holds would show that the key has none of it.
    held = set(question.features if question.has_features else ()).union(*map(names, trees))
    used = [name for name in question.variables if name in held]
    rng, near = Random(0), centres(trees)
    cost = sum(gauge(tree).cost for tree in trees)

    def pick(name: str, turn: int) -> float:
        """A symbol may be a probability, so it is a tenth as a rule; a feature is a whole number as a rule."""
        return rng.choice(_SHARES if (name in question.constants) != (turn % 3 == 2) else _WHOLE[: 2 + turn])

    def candidates() -> Iterator[Point]:
        for turn in range(MAX_TRIALS):
            yield {name: pick(name, turn) + _rounded(rng.choice(near.get(name, [0])), 3) for name in used}

    for point in islice((point for point in candidates() if allowed(question, point)), MAX_ORIGINS):
        spend(10 * cost)
        yield point


def _axes(trees: Sequence[Expr], question: Question) -> Iterator[tuple[Line, str]]:
    """Yield lines along the features' axes through such points."""
    for origin in _origins(trees, question):
        for name in [name for name in reversed(question.features) if any(name in names(tree) for tree in trees)][:3]:
            yield Line({**origin, name: 0.0}, {name: 1.0}), name
        if len(origin) == 1:
            return


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}") + 0.0 if abs(value) > NOISE else 0.0


def _step(place: float) -> float:
    return 1e-3 * (1 + abs(place))


def _roughly(function: Expr, point: Point) -> float:
    """Evaluate to six digits. Near a zero, more would need arithmetic that is far slower than doubles."""
    return evaluate(function, point, within=1e-6)


def _is_root(function: Expr, line: Line, place: float) -> bool:
    small = 1e-6 * abs(_roughly(function, line.at(place + _step(place))))
    value, error = estimate(function, line.at(place))
    return abs(value) + error < small or abs(_roughly(function, line.at(place))) < small


def _keeps_sign(function: Expr, line: Line, place: float) -> bool:
    before, after = (_roughly(function, line.at(place + way * _step(place) / 1e4)) for way in (-1, 1))
    return before * after > 0 and abs(before - after) < abs(before) / 2


def _holds(region: Expr, point: Point) -> bool | None:
    """Return None where a formula in the region is not real."""
    if not children(region):
        return False
    spend(gauge(region).cost)
    value = evaluate(Call("cases", (region, ONE, ZERO)), point)
    return None if value != value else value == 1
