"""Boundaries: the same equation up to a constant factor, however it is arranged."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from symbayes.formula.tree import ONE, ZERO, Add, Div, Expr, Logic, Mul, Neg, Num, Pow, Relation, names
from symbayes.marking.cuts import Line, beside, between, lines
from symbayes.marking.effort import spend
from symbayes.marking.expressions import same_functions
from symbayes.marking.gauge import Gauge, Point, gauge
from symbayes.marking.points import allowed, settings
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Grade, Question
from symbayes.marking.terms import proportional, terms

LINES = 12


def gap(left: Expr, right: Expr) -> Expr:
    return left if right == ZERO else Add((left, Neg(right)))


def vanishing(equation: Expr) -> Expr:
    """What is zero where the equation holds. For ``x = 1 or x = 2`` that is (x − 1)(x − 2)."""
    if isinstance(equation, Logic):
        return Mul(tuple(map(vanishing, dict.fromkeys(equation.parts))))
    return gap(*equation.sides[-2:]) if isinstance(equation, Relation) else equation


def same_boundary(answer: Expr, key: Expr, question: Question) -> Grade:
    if isinstance(answer, Relation) and len(answer.sides) > 2:  # In a = b = 0 each side is the function again.
        links = [Relation((side, answer.sides[-1]), ("=",)) for side in answer.sides[:-1]]
        grades = [same_boundary(link, key, question) for link in links if names(link) & set(question.features)]
        return min(grades, default=WRONG)
    typed, true, features = vanishing(answer), vanishing(key), question.features
    first, second = terms(typed, features), terms(true, features)
    if first and second:
        return proportional(first, second, question).grade
    first = first or terms(_over_one_line(typed, set(features))[0], features)
    second = second or terms(_over_one_line(true, set(features))[0], features)
    if first and second and (grade := proportional(first, second, question).grade):
        return grade
    pair = gauge(typed), gauge(true)
    if not isinstance(answer, Logic) or not pair[0].numbers:
        grades = [same_functions([pair], question, fixed, (1, -1)) for fixed in settings(question, (typed, true), 3)]
        if grade := min(grades, default=WRONG):
            return grade
    return same_zeros(*pair, question)


def _over_one_line(tree: Expr, features: set[str]) -> tuple[Expr, Expr]:
    """A numerator and a denominator, so that ``x2 = 1/x1`` is ``x1*x2 = 1``."""

    def times(first: Expr, second: Expr) -> Expr:
        return second if first == ONE else first if second == ONE else Mul((first, second))

    def plus(first: tuple[Expr, Expr], second: tuple[Expr, Expr]) -> tuple[Expr, Expr]:
        if first[1] == second[1]:
            return Add((first[0], second[0])), first[1]
        return Add((times(first[0], second[1]), times(second[0], first[1]))), times(first[1], second[1])

    def split(node: Expr) -> tuple[Expr, Expr]:
        match node:
            case Neg(arg):
                top, bottom = split(arg)
                result = Neg(top), bottom
            case Add(parts) if len(parts) <= 12:
                result = reduce(plus, map(split, parts))
            case Mul(parts) if len(parts) <= 12:
                tops, bottoms = zip(*map(split, parts), strict=True)
                result = reduce(times, tops), reduce(times, bottoms)
            case Div(above, below) if not features.isdisjoint(names(below)):
                (a, b), (c, d) = split(above), split(below)
                result = times(a, d), times(b, c)
            case Pow(base, Neg(Num() as exponent)):
                result = ONE, Pow(base, exponent)
            case _:
                return node, ONE
        spend(3 * sum(Gauge(part).cost for part in result))
        return result

    return split(tree)


def same_zeros(answer: Gauge, key: Gauge, question: Question, domain: Sequence[Gauge] = ()) -> Grade:
    """Whether both are zero at the same places on many lines, among those where all of ``domain`` is real."""
    grade, shared = RIGHT, 0
    trees = answer.tree, key.tree
    for fixed in settings(question, (*trees, *(part.tree for part in domain)), 4):
        for line, places in lines(trees, question, fixed, LINES if not fixed else LINES // 2):
            inside = [t for t in places if within(line.at(t), question, domain)]
            ours, theirs = ([t for t in inside if _is_root(side, line, t, places)] for side in (answer, key))
            for t in between(places):
                if (answer.at(point := line.at(t))[0] == 0) != (key.at(point)[0] == 0) and within(
                    point, question, domain
                ):
                    return WRONG
            for own, other in ((ours, theirs), (theirs, ours)):
                for t in set(own).difference(other):
                    partner = min(other, key=lambda u: abs(u - t), default=None)
                    grade = min(grade, WRONG if partner is None else _one_root(answer, key, line, t, partner))
                    if not grade:
                        return WRONG
            shared += len(theirs)
    return grade if shared else WRONG


def within(point: Point, question: Question, domain: Sequence[Gauge]) -> bool:
    return allowed(question, point) and all((value := part.at(point)[0]) == value for part in domain)


def _is_root(side: Gauge, line: Line, t: float, places: Sequence[float]) -> bool:
    """Whether the function shrinks towards this place from each side on which it is real."""
    step, shrinks = 10 * beside(t, places), []
    for way in (step, -step):
        near, far = (abs(side.at(line.at(t + way * times))[0]) for times in (1, 300))
        if near == near and far == far:
            shrinks.append(near <= far / 3)
    return (
        bool(shrinks)
        and all(shrinks)
        and (value := side.rough(line.at(t))[0]) == value
        or (len(shrinks) == 1 and shrinks[0])
    )


def _one_root(answer: Gauge, key: Gauge, line: Line, t: float, partner: float) -> Grade:
    """Whether rounding alone parts these two roots."""
    places = t, (t + partner) / 2, partner
    return (
        min(max(may_vanish(side, line.at(u)) for side in (answer, key) if side.numbers) for u in places)
        if (answer.numbers or key.numbers)
        else WRONG
    )


def may_vanish(side: Gauge, point: Point) -> Grade:
    """Whether the function's rounded numbers could make it zero here."""
    band: Any = side.band(point)
    return RIGHT if band.tight[0] <= 0 <= band.tight[1] else LOOSE if band.loose[0] <= 0 <= band.loose[1] else WRONG
