"""The values of two functions at the points where they are compared."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, product
from math import inf
from typing import Any

from msgspec import Struct

from symbayes.formula.error_bounds import Estimate, context
from symbayes.formula.survey import survey
from symbayes.formula.tree import Expr, Integral, children
from symbayes.marking.branches import switches
from symbayes.marking.critical_points import critical_points, hides_nothing, is_near_zero, poles
from symbayes.marking.intervals import TRUSTED, Gauge, Point, gauge
from symbayes.marking.precision import KEYED, TYPED
from symbayes.marking.probe_lines import between
from symbayes.marking.records import Question
from symbayes.marking.sample_points import allowed, centres, draws, kinks
from symbayes.marking.sign_changes import Line, cuts

SMOOTH_POINTS, KINKED_POINTS, FEWEST_POINTS = 6, 14, 3
NEAR = 0.02  # The share by which rounding may move a zero or a corner.
_BESIDE = (0, 1e-6, 1e-3)  # Two bumps of one height differ on their flanks.
Further = Callable[[Gauge, Gauge], Iterable[Point]]


class Sample(Struct, frozen=True, gc=False):
    """The values of both functions at one point. ``noise`` is the relative gap that doubles can account for."""

    answer: Gauge
    key: Gauge
    point: Point
    true: Any
    ratio: Any  # None where both are zero.
    noise: float

    def moved(self, numbers: Point) -> "Sample | None":
        """Return the sample at the same point, with these values for the rounded numbers and the others as typed."""
        point = {name: x for name, x in self.point.items() if name[0] not in (TYPED, KEYED)}
        found = _sample_at(self.answer, self.key, {**point, **numbers})
        return found if found and found.ratio is not None else None


def samples_of(answer: Gauge, key: Gauge, question: Question, fixed: Point, further: Further) -> Iterator[Sample]:
    """Yield samples at points of every sort. Those where doubles fail on both sides are used only if others lack."""
    trees = (answer.tree, key.tree)
    variables = sorted((answer.variables | key.variables) - fixed.keys())
    doubtful, found = [], 0

    def visit(point: Point, needed: bool = False) -> Iterator[Sample]:
        nonlocal found
        first, second = answer.rough(point), key.rough(point)
        if first[0] != first[0] or second[0] != second[0]:
            return
        if first[1] == second[1] == inf and not needed:
            doubtful.append(point)
        elif sample := _sample(answer, key, point, first, second):
            found += 1
            yield sample

    for drawn in islice(draws(question, variables, {}), 1):  # It tells most wrong answers, before any other is sought.
        yield from visit({**drawn, **fixed})
    uneven = kinks(trees) or any(Integral in survey(tree).sorts for tree in trees)
    # The logarithm of a plain product is a sum in which every term shows, so a few points of any sort tell all.
    exact = not (answer.numbers or key.numbers or question.tolerance)
    plain = found and exact and not uneven and all(map(hides_nothing, trees))
    near = {} if plain else centres(trees)
    wanted = FEWEST_POINTS if plain else KINKED_POINTS if uneven else SMOOTH_POINTS
    for drawn in islice(draws(question, variables, near), 1, None):
        yield from visit({**drawn, **fixed})
        if max(found, len(doubtful) / 2) >= wanted + max(map(len, near.values()), default=0):
            break
    for point in further(answer, key):
        yield from visit(point, needed=True)
    for point in _last_resorts(trees, question, variables, fixed) if found + len(doubtful) < FEWEST_POINTS else ():
        if found < KINKED_POINTS and allowed(question, point):
            yield from visit(point)
    for point in doubtful[: max(0, SMOOTH_POINTS - found) * 2]:
        if sample := _sample(answer, key, point, (0.0, inf), (0.0, inf)):
            yield sample


def _last_resorts(trees: Sequence[Expr], question: Question, variables: list[str], fixed: Point) -> Iterator[Point]:
    """Yield points for functions that are seldom real: between the ends of their roots, and at whole numbers."""
    for origin, name in product(islice(draws(question, variables, {}), 2), variables[:4]):
        line = Line({**origin, **fixed, name: 0.0}, {name: 1.0})
        places = sorted({cut for kink in kinks(trees) for cut in cuts(kink, line, inner=True)})
        yield from (line.at(t) for share in (0.4637, 0.1709, 0.8311) for t in between(places, share))
    for whole in range(-3, 9):  # (-1)^n is real only at these.
        yield {**fixed, **{name: whole + n * n % 5 for n, name in enumerate(variables)}}


def _sample_at(answer: Gauge, key: Gauge, point: Point, needed: bool = True) -> Sample | None:
    """Sample in doubles, whatever their error. A point where they fail is passed over, unless it is ``needed``."""
    first, second = answer.rough(point), key.rough(point)
    if first[0] != first[0] or second[0] != second[0] or (inf in (first[1], second[1]) and not needed):
        return None
    return _sample(answer, key, point, first, second, inf)


def _sample(
    answer: Gauge, key: Gauge, point: Point, first: Estimate, second: Estimate, trusted: float = TRUSTED
) -> Sample | None:
    """Return the sample, given the two values in doubles. A value that cannot be trusted is worked out again."""
    value, error = first if first[1] < trusted * abs(first[0]) or not first[1] else answer.at(point)
    true, slack = second if second[1] < trusted * abs(second[0]) or not second[1] else key.at(point)
    if not (abs(value) < inf and abs(true) < inf):
        return None
    if error >= abs(value) / 2 or slack >= abs(true) / 2:
        if value != true and abs(value - true) <= 2 * (error + slack):
            return None
        return Sample(answer, key, point, true, None if value == true else ratio_of(value, true), 0.0)
    return Sample(
        answer, key, point, true, ratio_of(value, true), float(error / abs(value) + slack / abs(true)) + 1e-15
    )


def critical_samples(answer: Gauge, key: Gauge, question: Question, origin: Point, fixed: Point) -> Iterator[Sample]:
    """Yield samples at and beside each side's critical points.

    None is taken where rounding could put the point beyond a zero or a corner of the other side.
    """
    rounded = answer.numbers or key.numbers or question.tolerance
    for own, other in ((answer, key), (key, answer)):
        corners = [*switches(other.tree), *(children(kink)[0] for kink in kinks([other.tree]))] if rounded else []
        touchy = [other, *poles(other), *map(gauge, corners)] if rounded else []
        for point, solved in critical_points(own.tree, origin, own.variables - fixed.keys()):
            if any(is_near_zero(part, point, other.variables, NEAR) for part in touchy):
                continue
            for share in _BESIDE:
                near = {**point, **{name: point[name] + share * (1 + abs(point[name])) for name in solved}}
                sample = _sample_at(answer, key, near, needed=not share) if allowed(question, near) else None
                if sample and sample.ratio is not None:
                    yield sample


def ratio_of(value: Any, true: Any) -> Any:
    if not true:
        return inf
    ratio = value / true
    return ratio if 1e-300 < abs(ratio) < 1e300 or not value else context().mpf(value) / true
