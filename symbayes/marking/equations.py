"""Boundaries: the same equation up to a constant factor, however it is arranged."""

from functools import reduce

from symbayes.formula.numeric import evaluate
from symbayes.formula.survey import survey
from symbayes.formula.tree import (
    ONE,
    ZERO,
    Add,
    Div,
    Expr,
    Logic,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
    names,
    rebuild,
    walk,
)
from symbayes.marking.budget import spend
from symbayes.marking.intervals import Gauge, gauge, lone
from symbayes.marking.logarithms import in_logarithms
from symbayes.marking.numbers import MAX_WHOLE, whole_number
from symbayes.marking.piecewise import same_pieces
from symbayes.marking.polynomials import LONG, Terms, proportional, terms
from symbayes.marking.precision import TYPED
from symbayes.marking.rearrangement import rearranged
from symbayes.marking.records import RIGHT, WRONG, Grade, Question
from symbayes.marking.sample_points import kinks, settings
from symbayes.marking.zero_sets import has_false_root, has_own_branch, same_zeros


def gap(left: Expr, right: Expr) -> Expr:
    return left if right == ZERO else Add((left, Neg(right)))


def with_rounded_end(tree: Relation) -> Relation:
    """Return the 163 of ``x = 163`` or ``x < 163``, marked as a number that may have been rounded."""
    if not any(type(side) is Name and not lone(side) for side in tree.sides):
        return tree

    def end(side: Expr) -> Expr:
        whole = whole_number(side)
        if not whole or not 10 <= whole < MAX_WHOLE:
            return side
        return Name(f"{TYPED}{whole}") if evaluate(side) > 0 else Neg(Name(f"{TYPED}{whole}"))

    return Relation(tuple(map(end, tree.sides)), tree.signs)


def vanishing(equation: Expr) -> Expr:
    """Return a formula that is zero where the equation holds. For ``x = 1 or x = 2`` that is (x − 1)(x − 2)."""
    if isinstance(equation, Logic):
        relations = (node for node in walk(equation) if type(node) is Relation)
        return Mul(tuple(map(vanishing, dict.fromkeys(relations))))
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
    typed = typed if question.form == "exact" else _with_rounded_wholes(typed, true)
    first, second = first or _cleared(typed, question), second or _cleared(true, question)
    if first and second and (grade := proportional(first, second, question).grade):
        return grade
    pair = gauge(typed), gauge(true)
    if not _same_graph(typed, true, question):
        return WRONG
    grades = (same_pieces([pair], question, fixed, (1, -1)) for fixed in settings(question, (typed, true), 3))
    grade = min(grades, default=WRONG)
    if not grade:
        return same_zeros(*pair, question)
    return WRONG if kinks((typed, true)) and has_own_branch(*pair, question) else grade


def _with_rounded_wholes(answer: Expr, key: Expr) -> Expr:
    """Mark long whole numbers that the key lacks as rounded: the 403 of ``x = 403`` may be the e⁶ of ``ln x = 6``."""
    given = {whole_number(node) for node in survey(key).nodes}

    def mark(node: Expr) -> Expr:
        whole = whole_number(node) if type(node) is Num and node.value > 0 else None
        if whole and LONG <= whole < MAX_WHOLE and whole not in given:
            return Name(f"{TYPED}{whole}")
        return Pow(mark(node.base), node.exponent) if type(node) is Pow else rebuild(node, mark)

    return mark(answer) if survey(key).calls else answer


def _same_graph(answer: Expr, key: Expr, question: Question) -> bool:
    """Return False only if both can be solved for one feature, as y = f(x), and the two f differ."""
    for name in question.features if len(question.features) > 1 else ():
        both = [found.of for tree in (answer, key) if (found := terms(tree, (name,)))]
        if len(both) == 2 and all(found.keys() == {(), (name,)} for found in both):
            typed, true = (gauge(Div(found[()].tree, found[name,].tree)) for found in both)
            return bool(same_pieces([(typed, true)], question))
    return True


def _cleared(tree: Expr, question: Question) -> Terms | None:
    """Return the polynomial that is left when the fractions are cleared, unless that brings in a root of a divisor."""
    top, bottom = _over_one_line(tree, set(question.features))
    found = terms(bottom, question.features) and terms(top, question.features)
    return None if found and has_false_root(gauge(top), gauge(tree), question) else found


def _over_one_line(tree: Expr, features: set[str]) -> tuple[Expr, Expr]:
    """Return a numerator and a denominator, so that ``x2 = 1/x1`` is ``x1*x2 = 1``."""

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
