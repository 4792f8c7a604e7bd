"""Lines through the feature space, and places along them between and beside the cuts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, permutations
from random import Random

from symbayes.formula.tree import Expr, walk
from symbayes.marking.intervals import Point, gauge
from symbayes.marking.records import Question
from symbayes.marking.sample_points import centres, draws
from symbayes.marking.sign_changes import NOISE, Line, cuts, is_polynomial

MAX_ACROSS = 6
_SCALES = (1, 500, 1, 30, 1, 0.01)


def between(places: Sequence[float], share: float = 0.4637) -> list[float]:
    """Return a place in each gap of a sorted list, and beyond each end."""
    if not places:
        return [-1.37, 0.61]
    low, high = places[0], places[-1]
    inner = [a + (b - a) * share for a, b in pairwise(places) if b - a > 1e-9 * abs(a)]
    return [low - share * (1.5 + abs(low)), *inner, high + share * (1.5 + abs(high))]


def features_in(trees: Sequence[Expr], question: Question) -> list[str]:
    return [name for name in question.features if any(name in gauge(tree).variables for tree in trees)]


def lines(
    trees: Sequence[Expr], question: Question, fixed: Point, count: int, chosen: Iterable[Line] = ()
) -> Iterator[tuple[Line, list[float]]]:
    """Yield lines through the feature space, with the trees' cuts on each.

    After those that are ``chosen``, most start between the cuts of the line before, which keeps them near the curves.
    """
    features = features_in(trees, question) or list(question.features[:1])
    origin: Point = {**fixed, **dict.fromkeys(features, 0.0)}

    def cut(line: Line) -> list[float]:
        return sorted({place for tree in trees for place in cuts(tree, line)})

    if len(features) == 1:
        line = Line(origin, {features[0]: 1.0})
        yield line, cut(line)
        return
    yield from ((line, cut(line)) for line in chosen)
    starts, rng = draws(question, features, centres(trees)), Random(0)
    for turn in range(count):
        if turn % 4 == 0:
            scale = _SCALES[turn // 4 % len(_SCALES)]
            origin = {**origin, **{name: scale * value for name, value in next(starts, {}).items()}}
        along = features[(turn + turn // 4) % len(features)]
        line = Line({**origin, along: 0.0}, {along: 1.0})
        if turn % 4 == 3:
            line = Line(origin, {name: rng.gauss(0, 1) for name in features})
        places = cut(line)
        yield line, places
        if near := [t for t in between(places)[1:-1] or places if abs(t) < 1e6]:
            origin = line.at(rng.choice(near) + rng.uniform(-1e-3, 1e-3))


def across(trees: Sequence[Expr], question: Question, fixed: Point) -> Iterator[Line]:
    """In the plane, yield a line across each stretch of an axis in which no simple part of a tree changes its sign."""
    features = features_in(trees, question)
    for name, other in permutations(features, 2) if len(features) == 2 else ():
        axis = Line({**fixed, name: 0.0, other: 0.7321}, {name: 1.0})
        parts = dict.fromkeys(node for tree in trees for node in walk(tree) if gauge(node).variables == {name})
        simple = (part for part in parts if is_polynomial(part, axis))
        places = sorted({cut for part in simple for cut in cuts(part, axis)}, key=abs)
        for place in between(sorted(places[:MAX_ACROSS])):
            yield Line({**fixed, name: place, other: 0.0}, {other: 1.0})


def beside(place: float, line: Line, places: Sequence[float]) -> float:
    """Return a step from a cut that doubles can see, and that is far smaller than any rounding."""
    size = max(abs(place), *(abs(line.origin[name]) for name in line.direction))
    return 1e-10 * (size or min(abs(other) for other in (1.0, *places) if abs(other) > NOISE))
