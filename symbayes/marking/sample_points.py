"""Where to look: the same points every time, of all sizes and signs, and where the formulas live."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import count, cycle, islice
from random import Random

from symbayes.formula.numeric import estimate, evaluate
from symbayes.formula.survey import survey
from symbayes.formula.tree import ONE, ZERO, Add, Call, Div, Expr, Integral, Mul, Name, Neg, Num, Pow, children, names
from symbayes.marking.intervals import Gauge, Point, gauge
from symbayes.marking.precision import KEYED, TYPED
from symbayes.marking.records import Question

MAX_DRAWS = 120
MAX_CENTRES = 8
_CHANCES = tuple(map(Random.random, [Random(0)] * 1009))
# Each point's range of sizes, and the chance that a value is negative.
_OPENING = ((0.2, 0.9, 0), (1, 3, 0), (0.3, 3, 1), (0.1, 1, 0.5), (4, 12, 0.5), (1e-3, 1e-2, 0.5), (20, 60, 0))
_LATER = ((0.05, 1, 0), (0.5, 6, 0.5), (0.1, 1, 0.5), (2, 20, 0.5), (0.02, 0.4, 0), (0.01, 300, 0.5), (100, 1e4, 0.5))
_SMOOTH = frozenset(
    ("exp", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "Phi", "Q", "erf", "erfc")
)


def variables_in(tree: Expr) -> Set[str]:
    """Return the free names, apart from those that stand for rounded numbers."""
    return {name for name in names(tree) if name[0] not in (TYPED, KEYED)}


def kinks(trees: Sequence[Expr]) -> list[Expr]:
    """Return the parts at which a function may turn a corner, jump, or stop being real."""
    found: list[Expr] = []
    for tree in trees:
        held = survey(tree)
        for node in _outside_integrals(tree) if Integral in held.sorts else held.nodes:
            if type(node) is Call and node.function not in _SMOOTH and variables_in(node):
                found.append(node)
            elif type(node) is Pow:
                exponent = node.exponent.arg if type(node.exponent) is Neg else node.exponent
                if (type(exponent) is not Num or exponent.value.denominator > 1) and variables_in(node.base):
                    found.append(node)
    return found


def _outside_integrals(tree: Expr) -> list[Expr]:
    return (
        []
        if type(tree) is Integral
        else [tree, *(node for part in children(tree) for node in _outside_integrals(part))]
    )


def centres(trees: Sequence[Expr]) -> dict[str, list[float]]:
    """Return for each variable, the values that are taken from it, as 170 is in ``(x - 170)^2``."""
    found: dict[str, dict[float, None]] = defaultdict(dict)
    sums = [node for tree in trees for node in survey(tree).nodes if type(node) is Add and len(node.terms) <= 4]
    for name, centre in filter(None, map(_centre, dict.fromkeys(sums))):
        found[name][float(f"{centre:.12g}")] = None
    return {name: list(values)[:MAX_CENTRES] for name, values in found.items()}


def _centre(node: Add) -> tuple[str, float] | None:
    """Return where a sum such as ``x - 170`` or ``x/5 - 34`` is zero, if that is out of the way."""
    inside = gauge(node)
    if len(inside.variables) != 1 or not all(map(_is_linear, node.terms)):
        return None
    (name,), numbers = inside.variables, inside.numbers
    start, end = (estimate(node, {**numbers, name: x})[0] for x in (0.0, 1.0))
    return (name, start / (start - end)) if start != end and 3 < abs(start / (start - end)) < 1e100 else None


def _is_linear(term: Expr) -> bool:
    if type(term) in (Neg, Add, Mul, Div):
        return all(map(_is_linear, children(term)))
    return type(term) in (Num, Name) or not variables_in(term)


def draws(question: Question, variables: Sequence[str], near: Mapping[str, list[float]]) -> Iterator[dict[str, float]]:
    """Yield a few ordinary points, then one beside each centre, then more of every sort."""
    chance = cycle(_CHANCES).__next__

    def draw(low: float, high: float, minus: float) -> dict[str, float]:
        return {name: low * (high / low) ** chance() * (-1 if chance() < minus else 1) for name in variables}

    def beside(place: int) -> dict[str, float]:
        point = draw(0.2, 2, 0.5)
        return point | {name: near[name][place % len(near[name])] + point[name] for name in variables if name in near}

    def every() -> Iterator[dict[str, float]]:
        yield from (draw(*style) for style in _OPENING[:2])
        yield from map(beside, range(max(map(len, near.values()), default=0)))
        yield from (draw(*style) for style in _OPENING[2:])
        for turn in count():
            yield draw(*_LATER[turn % len(_LATER)])
            if near and turn % 2:
                yield beside(turn // 2)

    for point in islice(every(), MAX_DRAWS):
        for name in point.keys() & question.positive if question.positive else ():
            point[name] = abs(point[name])
        if allowed(question, point):
            yield point


def allowed(question: Question, point: Point) -> bool:
    if not (question.positive or question.assumptions):
        return True
    return all(point.get(name, 1) > 0 for name in question.positive) and all(
        evaluate(Call("cases", (condition, ONE, ZERO)), point) == 1
        for condition in question.assumptions
        if names(condition).issubset(point)
    )


def settings(question: Question, trees: Sequence[Expr], most: int = 10) -> Iterator[Point]:
    """Yield values for the symbols at which these trees are real somewhere."""
    if not question.symbols or all(names(tree).isdisjoint(question.symbols) for tree in trees):
        yield {}
        return
    features = set(question.features)
    parts = [node for node in kinks(trees) if features.isdisjoint(names(node))]
    gauges = [Gauge(part) for part in parts]
    points = _mirrored(question, draws(question, question.symbols, {}))
    real = (p for p in points if all((v := g.rough(p)[0]) == v for g in gauges))
    yield from islice(real, most)


def _mirrored(question: Question, points: Iterator[dict[str, float]]) -> Iterator[Point]:
    """The first point is followed by one with its values in the opposite order, so that a < b and a > b both occur."""
    for first in islice(points, 1):
        yield first
        ranked = sorted(first, key=first.__getitem__)
        mirror = dict(zip(ranked, map(first.__getitem__, reversed(ranked)), strict=True))
        if len(first) > 1 and allowed(question, mirror):
            yield mirror
    yield from points
