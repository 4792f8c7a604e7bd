"""Polynomials, compared coefficient by coefficient."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

from msgspec import Struct

from symbayes.derivation.rounding import DIGITS
from symbayes.formula.arithmetic import Undefined, mul
from symbayes.formula.polynomial import Monomial, coefficients, degree
from symbayes.formula.tree import ZERO, Add, Expr, Num, walk
from symbayes.marking.budget import is_expandable
from symbayes.marking.functions import same_functions
from symbayes.marking.intervals import NOWHERE, Band, Gauge, Point, gauge, identical, lone
from symbayes.marking.numbers import answer_band, capped, hull, is_sharp, overlap, whole_number
from symbayes.marking.precision import TYPED, Stretch
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Grade, Question
from symbayes.marking.sample_points import settings, variables_in

NOTHING = Gauge(ZERO)
LONG = 10 ** (DIGITS - 1)
# Two decimal places say little of 0.01x1 + 0.01x2, so a rescaled coefficient must also be this near.
MAX_RESCALED = 0.05


class Terms(Struct, frozen=True):
    """A polynomial's coefficients, and the tree that they come from."""

    of: dict[Monomial, Gauge]
    tree: Expr

    def wholes(self) -> list[int]:
        """Return the sizes of the whole numbers that were typed."""
        return [size for node in walk(self.tree) if type(node) is Num and (size := whole_number(node))]


class Pair(NamedTuple):
    """One coefficient of the answer, and the key's."""

    monomial: Monomial
    answer: Band
    key: Band


class Match(NamedTuple):
    """A grade, with the sign of the factor that makes the key the answer. It is 0 if that depends on the symbols."""

    grade: Grade
    sign: int = 0


@lru_cache(maxsize=2048)
def terms(tree: Expr, variables: tuple[str, ...]) -> Terms | None:
    """Return the coefficients, or None if the tree is no polynomial in these variables or is too bulky to expand."""
    if not is_expandable(tree):
        return None
    try:
        found = coefficients(tree, variables)
    except Undefined:
        return None
    return None if found is None else Terms({monomial: Gauge(value) for monomial, value in found.items()}, tree)


def coefficient_band(answer: Terms, monomial: Monomial, question: Question, point: Point, scaled: bool = True) -> Band:
    """Return where a typed coefficient's true value may be. A ``scaled`` polynomial counts only up to a factor."""
    typed = answer.of.get(monomial, NOTHING)
    exact = type(typed.tree) is Num and typed is not NOTHING
    return answer_band(typed, question, point, _rounded_whole(answer, monomial, question, scaled) if exact else None)


def _rounded_whole(answer: Terms, monomial: Monomial, question: Question, scaled: bool) -> int | None:
    """Return the whole number behind an exact coefficient, if it may be a rounded one.

    It must have been typed as it is and have three digits, or stand alone as in ``x = 12``.
    """
    whole = whole_number(answer.of[monomial].tree)
    solved = scaled and not monomial and _is_solved(answer)
    least = LONG if not solved else 10 if question.digits is None else 0
    if whole and whole >= least and whole in answer.wholes():
        return whole
    if monomial or question.digits is not None or degree(answer.of) > 1 or max(answer.wholes(), default=0) < LONG:
        return None
    # The one constant of x2 = (3208 - 14*x1)/17.
    sums = (node.terms for node in walk(answer.tree) if type(node) is Add)
    constants = [whole_number(term) for parts in sums for term in parts if term != ZERO and not variables_in(term)]
    return constants[0] if len(constants) == 1 and (constants[0] or 0) >= LONG else None


def _is_solved(answer: Terms) -> bool:
    return [(len(m), whole_number(value.tree)) for m, value in answer.of.items() if m] == [(1, 1)]


def paired(answer: Terms, key: Terms, question: Question, point: Point, scaled: bool) -> list[Pair]:
    return [
        Pair(m, coefficient_band(answer, m, question, point, scaled), key.of.get(m, NOTHING).band(point))
        for m in key.of | answer.of
    ]


def are_finite(pairs: Iterable[Pair]) -> bool:
    return all(abs(pair.answer.value) < inf and abs(pair.key.value) < inf for pair in pairs)


def is_entangled(*polynomials: Terms) -> bool:
    """Tell whether one rounded number moves several coefficients, as in ``(x - 170.2)^2``.

    Then each may be within its own band, though no one value of that number gives them all.
    """
    values = [value for polynomial in polynomials for value in polynomial.of.values() if value.numbers]
    if all(lone(value.tree) for value in values):
        return False
    uses = Counter(name for value in values for name in value.numbers)
    return any(
        uses[name] > 1 and name[0] == TYPED for value in values if not lone(value.tree) for name in value.numbers
    )


def _together(
    answer: Terms, key: Terms, question: Question, point: Point = NOWHERE, signs: Sequence[int] = ()
) -> Grade:
    if question.tolerance is not None or question.digits is not None or not is_entangled(answer):
        return RIGHT
    return same_functions([(gauge(answer.tree), gauge(key.tree))], question, point, signs)


def same_terms(answer: Terms, key: Terms, question: Question) -> Grade:
    if _rational_factor(answer, key, key.of | answer.of) and all(key.of[m].tree == answer.of[m].tree for m in key.of):
        return RIGHT
    pairs = paired(answer, key, question, NOWHERE, scaled=False)
    if not are_finite(pairs):
        return WRONG
    grade = min((overlap(pair.answer, pair.key) for pair in pairs), default=RIGHT)
    sharp = (m for m, typed, true in pairs if grade and typed.value and is_sharp(typed) and is_sharp(true))
    exact = all(identical(answer.of.get(m, NOTHING).tree, key.of.get(m, NOTHING).tree) for m in sharp)
    return min(grade, _together(answer, key, question)) if grade and exact else WRONG


def proportion(pairs: Sequence[Pair]) -> Match:
    """Grade whether one factor takes every coefficient of the key into the answer's band."""
    if any(not (typed.value and true.value) and not overlap(typed, true) for _, typed, true in pairs):
        return Match(WRONG)
    live = [pair for pair in pairs if pair.key.value and pair.answer.value]
    if not live:
        return Match(WRONG)
    sign = 1 if (live[0].answer.value > 0) == (live[0].key.value > 0) else -1
    if any(((typed.value > 0) == (true.value > 0)) != (sign > 0) for _, typed, true in live):
        return Match(WRONG)
    low, high = _factors((hull(typed.tight, typed.loose), hull(true.tight, true.loose)) for _, typed, true in live)
    for grade, share in ((RIGHT, MAX_RESCALED), (LOOSE, 1.0)) if low <= high else ():
        stretches = [
            (capped(pair.answer.earning(grade), pair.answer.value, share), pair.key.earning(grade)) for pair in live
        ]
        if anchor := _anchor(live, grade):
            stretches.append(((anchor.answer.value,) * 2, anchor.key.earning(grade)))
        elif plain := _plain_factor(live):
            stretches.append(((plain, plain), (1, 1)))
        low, high = _factors(stretches)
        if low <= high:
            return Match(grade, sign)
        low, high = _factors((pair.answer.earning(grade), pair.key.earning(grade)) for pair in live)
        if low <= 1 <= high:
            return Match(grade, sign)
    return Match(WRONG)


def _anchor(pairs: Sequence[Pair], grade: Grade) -> Pair | None:
    """Return the weight that is surely meant exactly, and so fixes the factor.

    The 100 of ``100x = 16300`` is no rounded 100.4, nor the 0.56 of ``0.56x1 + 0.76x2 = 133.66`` a rounded 0.564.
    """
    weights = [pair for pair in pairs if pair.monomial]
    factors = [pair.answer.value / pair.key.value for pair in weights]
    alike = all(abs(factor - factors[0]) <= 1e-12 * abs(factor) for factor in factors)
    whole = [pair for pair in pairs if pair.answer.tight[1] - pair.answer.tight[0] < 2 and pair.answer.value % 1 == 0]
    sure = [
        pair
        for pair in whole
        if pair.monomial
        and (len(whole) == len(pairs) or abs(pair.answer.value) == 1 or (alike and not pair.answer.value % 10))
    ]
    if grade is LOOSE and alike and any(not m and a.tight == a.loose and not is_sharp(a) for m, a, _ in pairs):
        sure = sure or weights
    return min(sure, key=lambda pair: abs(pair.answer.value), default=None)


def _plain_factor(pairs: Sequence[Pair]) -> float | None:
    """If the weights are the key's, or twice or half of them, rounded, then that is the factor, and not 1.002."""
    low, high = _factors((pair.answer.tight, pair.key.tight) for pair in pairs if pair.monomial)
    return next((factor for factor in (1, 2, 0.5) if low <= factor <= high < inf), None)


def _factors(stretches: Iterable[tuple[Stretch, Stretch]]) -> Stretch:
    """Return the sizes of factor that suit all these pairs of stretches."""
    low, high = 0.0, inf
    for (a, b), (c, d) in stretches:
        a, b = (a, b) if a + b > 0 else (-b, -a)
        c, d = (c, d) if c + d > 0 else (-d, -c)
        low, high = max(low, a / d * (1 - 1e-14)), min(high, b / c * (1 + 1e-14) if c > 0 else inf)
    return low, high


def proportional(answer: Terms, key: Terms, question: Question) -> Match:
    """Grade whether the polynomials are the same up to a factor, which may hold the symbols but not the features."""
    if sign := _rational_factor(answer, key, key.of | answer.of):
        return Match(RIGHT, sign)
    found: list[Match] = []
    symbolic = any(value.variables for side in (answer, key) for value in side.of.values())
    for point in settings(question, (answer.tree, key.tree)) if symbolic else (NOWHERE,):
        pairs = paired(answer, key, question, point, scaled=True)
        if are_finite(pairs):
            grade, sign = proportion(pairs)
            if grade and not found:
                grade = min(grade, _together(answer, key, question, point, (sign,)))
            if not grade or not (found or _exactly(answer, key, pairs, point)):
                return Match(WRONG)
            found.append(Match(grade, sign))
    signs = {match.sign for match in found}
    return Match(min((match.grade for match in found), default=WRONG), signs.pop() if len(signs) == 1 else 0)


def _rational_factor(answer: Terms, key: Terms, monomials: Iterable[Monomial]) -> int:
    """Return the sign of the one factor between these coefficients, if all are rationals and there is one; else 0."""
    top = bottom = 0
    for monomial in monomials:
        typed, true = answer.of.get(monomial, NOTHING).tree, key.of.get(monomial, NOTHING).tree
        if type(typed) is not Num or type(true) is not Num:
            return 0
        (a, b), (c, d) = typed.value.as_integer_ratio(), true.value.as_integer_ratio()
        if not (a and c) or a * d * bottom != b * c * top:
            return 0
        top, bottom = a * d, b * c
    return (top * bottom > 0) - (top * bottom < 0)


def _exactly(answer: Terms, key: Terms, pairs: Sequence[Pair], point: Point) -> bool:
    sharp = [m for m, typed, true in pairs if true.value and typed.value and is_sharp(typed) and is_sharp(true)]
    both = [(answer.of[m].tree, key.of[m].tree) for m in sharp]
    if all(type(tree) is Num for pair in both for tree in pair):
        return not both or bool(_rational_factor(answer, key, sharp))
    return all(identical(mul((a, both[0][1])), mul((both[0][0], k)), point) for a, k in both[1:])
