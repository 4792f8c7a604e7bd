"""Two functions' zeros, compared along many lines. It is the last resort for a curved boundary."""

from collections.abc import Sequence
from itertools import chain, product
from math import inf, prod

from symbayes.formula.tree import children
from symbayes.marking.critical_points import poles
from symbayes.marking.intervals import ROUGH, Gauge, Point, gauge, may_vanish
from symbayes.marking.landmarks import Landmarks
from symbayes.marking.probe_lines import across, beside, between, lines
from symbayes.marking.records import RIGHT, WRONG, Grade, Question
from symbayes.marking.sample_points import allowed, kinks, settings
from symbayes.marking.sign_changes import Line

LINES = 10
_SHRUNK = 0.3


def same_zeros(answer: Gauge, key: Gauge, question: Question, domain: Sequence[Gauge] = ()) -> Grade:
    """Grade whether both are zero at the same places on many lines, among those where all of ``domain`` is real."""
    grade, shared = RIGHT, False
    trees = answer.tree, key.tree
    for fixed in settings(question, (*trees, *(part.tree for part in domain)), 3):
        marks = Landmarks(trees, question, fixed)
        chosen = chain(marks.through_critical_points(), marks.through_middles(), across(trees, question, fixed))
        for line, places in lines(trees, question, fixed, LINES // 2 if fixed else LINES, chosen):
            for point in map(line.at, between(places)):
                zeros = [side.at(point, ROUGH)[0] == 0 for side in (answer, key)]
                if any(zeros) and within(point, question, domain):
                    if not all(zeros):
                        return WRONG
                    shared = True
            inside = [t for t in places if within(line.at(t), question, domain)]
            ours, theirs = ({t for t in inside if _is_root(side, line, t, places)} for side in (answer, key))
            for t in ours ^ theirs:
                sides = (answer, key) if t in ours else (key, answer)
                if _is_hidden(*sides, line, t, places, ours & theirs):
                    continue
                # A line that grazes the curve may meet one side twice, and just miss the other.
                others = (theirs or ours - {t}) if t in ours else (ours or theirs - {t})
                others = others - (ours & theirs) if len(line.origin) == 1 else others
                partner = min(others, key=lambda other: abs(other - t), default=None)
                grade = WRONG if partner is None else min(grade, _one_root((answer, key), line, t, partner))
                if not grade:
                    return WRONG
            shared = shared or bool(theirs)
    return grade if shared else WRONG


def has_false_root(cleared: Gauge, fraction: Gauge, question: Question) -> bool:
    """Tell whether clearing the fractions brought in a root of one of the divisors."""
    trees = [cleared.tree, *(part.tree for part in poles(fraction))]
    return any(
        _shrinks(cleared, line, t, places) and _is_hole(fraction, line, t, places)
        for fixed in settings(question, trees, 1)
        for line, places in lines(trees, question, fixed, 2)
        for t in places
    )


def has_own_branch(answer: Gauge, key: Gauge, question: Question) -> bool:
    """Tell whether one is zero well away from where the other is real, as ``y = ln|x|`` is from ``y = ln x``."""
    trees = answer.tree, key.tree
    rounded = [gauge(children(kink)[0]) for kink in kinks(trees) if gauge(children(kink)[0]).numbers]
    for fixed in settings(question, trees, 2):
        for line, places in lines(trees, question, fixed, LINES // 2, across(trees, question, fixed)):
            for t, (own, other) in product(places, ((answer, key), (key, answer))):
                ends = [t + (u - t) * 2 for u in places if abs(u - t) <= 0.01 * abs(t)]
                steps = [t + way * 10 * beside(t, line, places) for way in (-1, 1)]
                unreal = not any(is_real(other, line.at(u)) for u in (*steps, *ends))
                unreal = unreal and not any(may_vanish(part, line.at(t)) for part in rounded)
                if unreal and allowed(question, line.at(t)) and _is_root(own, line, t, places):
                    return True
    return False


def within(point: Point, question: Question, domain: Sequence[Gauge]) -> bool:
    return allowed(question, point) and all(is_real(part, point) for part in domain)


def is_real(side: Gauge, point: Point) -> bool:
    """Tell whether the function is real here. A value that is lost in its own error will do."""
    value = side.at(point, ROUGH)[0] if (found := side.rough(point))[1] == inf else found[0]
    return bool(value == value)


def _is_root(side: Gauge, line: Line, t: float, places: Sequence[float]) -> bool:
    """Tell whether the function is zero here. Tending to zero, as x ln x does at 0, is not enough."""
    return _shrinks(side, line, t, places) and not _is_hole(side, line, t, places)


def _is_hole(side: Gauge, line: Line, t: float, places: Sequence[float]) -> bool:
    return any(max(_ratios(part, line, t, places), default=1) <= _SHRUNK for part in poles(side))


def _shrinks(side: Gauge, line: Line, t: float, places: Sequence[float]) -> bool:
    """Tell whether the function tends to zero here. Taking both sides cancels the slope of a steep factor."""
    ratios = _ratios(side, line, t, places)
    return bool(ratios) and bool(prod(ratios) <= _SHRUNK ** len(ratios))


def _ratios(side: Gauge, line: Line, t: float, places: Sequence[float]) -> list[float]:
    """Return, for each side where it is real, the function's size beside this place over that 100 times as far."""
    step, ratios = 10 * beside(t, line, places), []
    for way in (step, -step):
        near, far = (abs(side.at(line.at(t + way * times), 0.1)[0]) for times in (1, 100))
        if near == near and far == far:
            ratios.append(near / far if far else inf if near else 0)
    return ratios


def _is_hidden(own: Gauge, other: Gauge, line: Line, t: float, places: Sequence[float], both: set[float]) -> bool:
    """Tell whether a root of one side is where this line cannot judge it.

    That is beside a root of ``both``, where any place looks like one. In the plane, where other lines can judge, it is
    also where the other side overflows, and where a function ends, as ln y crosses any value near 0.
    """
    step = 10 * beside(t, line, places)

    def ends(side: Gauge, u: float) -> bool:
        return sum(is_real(side, line.at(u + way)) for way in (step, -step)) == 1

    near = [u for u in places if abs(u - t) <= 200 * step]
    if not both.isdisjoint(near):
        return True
    if len(line.origin) == 1:
        return False
    if other.rough(line.at(t))[1] == inf:
        return True
    return any(ends(other, u) or (abs(u - t) > step and ends(own, u)) for u in near)


def _one_root(sides: Sequence[Gauge], line: Line, t: float, partner: float) -> Grade:
    """Grade whether rounding alone parts these two roots."""
    points = [line.at(place) for place in (t, (t + partner) / 2, partner)]
    return max((min(may_vanish(side, point) for point in points) for side in sides if side.numbers), default=WRONG)
