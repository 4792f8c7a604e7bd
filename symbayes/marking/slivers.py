"""Between a rounded corner of a function and the true one, the two functions may differ, but only if rounding can
have put the corner there."""

from collections.abc import Iterator, Sequence

from symbayes.formula.tree import Expr
from symbayes.marking.cuts import Line, between, cuts
from symbayes.marking.gauge import ROUGH, Gauge, Point
from symbayes.marking.points import allowed, kinks
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Grade, Question

_JUMPS = ("cases", "sign", "floor", "ceil")
_SLACK = 0.05  # For the other rounded numbers, whose effect across a jump is not in the band.


def pieces(corners: list[Expr], origins: Sequence[Point], variables: list[str]) -> Iterator[tuple[Line, list[float]]]:
    """Where the corners lie along each variable, so that no piece of a function goes unseen."""
    for origin in origins if corners else ():
        for name in variables[:4]:
            line = Line({**origin, name: 0.0}, {name: 1.0})
            places = sorted({cut for corner in corners for cut in cuts(corner, line, inner=True)})
            if any(places):
                yield line, places


def in_slivers(answer: Gauge, key: Gauge, question: Question, origin: Point, factor: float) -> Grade:
    """What the answer, which is the key times ``factor`` elsewhere, earns just beside each jump of either."""
    jumps = [part for part in kinks((answer.tree, key.tree)) if getattr(part, "function", "") in _JUMPS]
    grade = RIGHT
    for line, places in pieces(jumps, [origin], sorted(answer.variables | key.variables)):
        for point in map(line.at, (*between(places, 0.01)[1:-1], *between(places, 0.99)[1:-1])):
            if allowed(question, point):
                grade = min(grade, _reconciled(answer, key, point, factor))
    return grade


def _reconciled(answer: Gauge, key: Gauge, point: Point, factor: float) -> Grade:
    typed, true = answer.band(point, ROUGH), key.band(point, ROUGH)
    if typed.value != typed.value or true.value != true.value:
        return RIGHT
    for grade in (RIGHT, LOOSE):
        (low, high), (least, most) = typed.earning(grade), sorted(end * factor for end in true.earning(grade))
        if max(low - most, least - high) <= _SLACK * max(abs(typed.value), abs(true.value * factor)):
            return grade
    return WRONG
