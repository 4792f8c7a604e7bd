"""Boundaries: the same equation up to a constant factor, however it is arranged."""

from collections.abc import Sequence
from functools import reduce
from itertools import chain, product
from math import inf, prod

from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import ONE, ZERO, Add, Div, Expr, Logic, Mul, Name, Neg, Num, Pow, Relation, names, rebuild
from symbayes.marking.cuts import Line
from symbayes.marking.effort import spend
from symbayes.marking.gauge import ROUGH, Gauge, Point, gauge, lone, may_vanish
from symbayes.marking.landmarks import Landmarks
from symbayes.marking.lines import across, beside, between, lines
from symbayes.marking.logarithms import in_logarithms
from symbayes.marking.numbers import MAX_WHOLE, whole_number
from symbayes.marking.pieces import same_pieces
from symbayes.marking.points import allowed, kinks, settings
from symbayes.marking.precision import TYPED
from symbayes.marking.rearranged import rearranged
from symbayes.marking.records import RIGHT, WRONG, Grade, Question
from symbayes.marking.terms import proportional, terms

LINES = 10


def gap(left: Expr, right: Expr) -> Expr:
    return left if right == ZERO else Add((left, Neg(right)))


def with_rounded_end(tree: Relation) -> Relation:
    """The 163 of ``x = 163`` or ``x < 163``, marked as a number that may have been rounded."""
    if not any(type(side) is Name and not lone(side) for side in tree.sides):
        return tree

    def end(side: Expr) -> Expr:
        whole = whole_number(side)
        if not whole or not 10 <= whole < MAX_WHOLE:
            return side
        return Name(f"{TYPED}{whole}") if evaluate(side) > 0 else Neg(Name(f"{TYPED}{whole}"))

    return Relation(tuple(map(end, tree.sides)), tree.signs)


def vanishing(equation: Expr) -> Expr:
    """What is zero where the equation holds. For ``x = 1 or x = 2`` that is (x − 1)(x − 2)."""
    if isinstance(equation, Logic):
        return Mul(tuple(vanishing(part) for part in dict.fromkeys(equation.parts)))
    return gap(*equation.sides[-2:]) if isinstance(equation, Relation) else equation


def same_boundary(answer: Expr, key: Expr, question: Question) -> Grade:
    if isinstance(answer, Relation) and len(answer.sides) > 2:  # In a = b = 0 each side is the function again.
        links = [Relation((side, answer.sides[-1]), ("=",)) for side in answer.sides[:-1]]
        moving = (link for link in links if not names(link).isdisjoint(question.features))
        return min((same_boundary(link, key, question) for link in moving), default=WRONG)
    answer, key = in_logarithms(answer, question), in_logarithms(key, question)
    if isinstance(answer, Logic) and question.form != "exact":
        answer = rebuild(answer, lambda part: with_rounded_end(part) if isinstance(part, Relation) else part)
    typed, true, features = vanishing(answer), vanishing(key), question.features
    first, second = terms(typed, features), terms(true, features)
    if first and second:
        grade = proportional(first, second, question).grade
        # Where x > 0, x = 2 is x² = 4.
        limited = any(name in features for part in question.assumptions for name in names(part))
        if not grade and (limited or not set(features).isdisjoint(question.positive)):
            return same_zeros(gauge(typed), gauge(true), question) if len(features) == 1 else WRONG
        return grade
    if rearranged(typed, true, question).grade:
        return RIGHT
    first = first or terms(_over_one_line(typed, set(features))[0], features)
    second = second or terms(_over_one_line(true, set(features))[0], features)
    if first and second and (grade := proportional(first, second, question).grade):
        return grade
    pair = gauge(typed), gauge(true)
    if not _same_graph(typed, true, question):
        return WRONG
    grades = (same_pieces([pair], question, fixed, (1, -1)) for fixed in settings(question, (typed, true), 3))
    grade = min(grades, default=WRONG)
    if not grade:
        return same_zeros(*pair, question)
    return WRONG if kinks((typed, true)) and _has_own_branch(*pair, question) else grade


def _same_graph(answer: Expr, key: Expr, question: Question) -> bool:
    """Where both can be solved for one feature, as y = f(x), whether it is the same f."""
    for name in question.features if len(question.features) > 1 else ():
        both = [found.of for tree in (answer, key) if (found := terms(tree, (name,)))]
        if len(both) == 2 and all(found.keys() == {(), (name,)} for found in both):
            typed, true = (gauge(Div(found[()].tree, found[name,].tree)) for found in both)
            return bool(same_pieces([(typed, true)], question))
    return True


def _has_own_branch(answer: Gauge, key: Gauge, question: Question) -> bool:
    """Whether one is zero well away from where the other is real, as ``y = ln|x|`` is from ``y = ln x``."""
    trees = answer.tree, key.tree
    for fixed in settings(question, trees, 2):
        for line, places in lines(trees, question, fixed, LINES // 2, across(trees, question, fixed)):
            for t, (own, other) in product(places, ((answer, key), (key, answer))):
                ends = [t + (u - t) * 2 for u in places if abs(u - t) <= 0.01 * abs(t)]
                steps = [t + way * 10 * beside(t, line, places) for way in (-1, 1)]
                unreal = not any(is_real(other, line.at(u)) for u in (*steps, *ends))
                if unreal and allowed(question, line.at(t)) and _is_root(own, line, t, places):
                    return True
    return False


def _over_one_line(tree: Expr, features: set[str]) -> tuple[Expr, Expr]:
    """A numerator and a denominator, so that ``x2 = 1/x1`` is ``x1*x2 = 1``."""

    def times(first: Expr, second: Expr) -> Expr:
        return second if first == ONE else first if second == ONE else Mul((first, second))

    def plus(first: tuple[Expr, Expr], second: tuple[Expr, Expr]) -> tuple[Expr, Expr]:
        if first[1] == second[1]:
            return Add((first[0], second[0])), first[1]
        return Add((times(first[0], second[1]), times(second[0], first[1]))), times(first[1], second[1])

    def split(node: Expr) -> tuple[Expr, Expr]:
        result: tuple[Expr, Expr]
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
    grade, shared = RIGHT, False
    trees = answer.tree, key.tree
    for fixed in settings(question, (*trees, *(part.tree for part in domain)), 3):
        marks = Landmarks(trees, question, fixed)
        chosen = chain(marks.through_middles(), across(trees, question, fixed))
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
                if _is_hidden(*((answer, key) if t in ours else (key, answer)), line, t, places):
                    continue
                if len(line.origin) > 1 and any(
                    abs(t - root) < 2000 * beside(t, line, places) for root in ours & theirs
                ):
                    continue  # So near a root of both, any place looks like one.
                # A line that grazes the curve may meet one side twice, and just miss the other.
                others = (theirs or ours - {t}) if t in ours else (ours or theirs - {t})
                partner = min(others, key=lambda other: abs(other - t), default=None)
                grade = WRONG if partner is None else min(grade, _one_root((answer, key), line, t, partner))
                if not grade:
                    return WRONG
            shared = shared or bool(theirs)
    return grade if shared else WRONG


def within(point: Point, question: Question, domain: Sequence[Gauge]) -> bool:
    return allowed(question, point) and all(is_real(part, point) for part in domain)


def is_real(side: Gauge, point: Point) -> bool:
    """Its digits do not matter, so a value that is lost in its own error will do."""
    value = side.at(point, ROUGH)[0] if (found := side.rough(point))[1] == inf else found[0]
    return bool(value == value)


def _is_root(side: Gauge, line: Line, t: float, places: Sequence[float]) -> bool:
    """Whether the function shrinks towards this place from each side on which it is real."""
    step, shrinking = 10 * beside(t, line, places), []
    for way in (step, -step):
        near, far = (abs(side.at(line.at(t + way * times), 0.1)[0]) for times in (1, 100))
        if near == near and far == far:
            shrinking.append(near / far if far else inf if near else 0)
    # In the product of the two sides, the slope of a steep exponential factor cancels.
    return bool(shrinking) and bool(prod(shrinking) <= 0.3 ** len(shrinking))


def _is_hidden(own: Gauge, other: Gauge, line: Line, t: float, places: Sequence[float]) -> bool:
    """Whether a root is too near where a function ends to be judged: in the plane, ln y crosses any value near 0."""
    step = 10 * beside(t, line, places)

    def ends(side: Gauge, u: float) -> bool:
        return sum(is_real(side, line.at(u + way)) for way in (step, -step)) == 1

    near = [u for u in places if abs(u - t) <= 200 * step and len(line.origin) > 1]
    return any(ends(other, u) or (abs(u - t) > step and ends(own, u)) for u in near)


def _one_root(sides: Sequence[Gauge], line: Line, t: float, partner: float) -> Grade:
    """Whether rounding alone parts these two roots."""
    points = [line.at(place) for place in (t, (t + partner) / 2, partner)]
    return max((min(may_vanish(side, point) for point in points) for side in sides if side.numbers), default=WRONG)
