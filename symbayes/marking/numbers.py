"""Numbers against numbers: each entry, member and coefficient on its own."""

from math import inf
from typing import Any

from symbayes.formula.tree import COMPOUND, INF, Expr, Neg, Num, Pow, children, names
from symbayes.marking.intervals import NOWHERE, Band, Gauge, Point, identical, lone
from symbayes.marking.precision import CLOSE, TYPED, ZERO_TOLERANCE, Stretch, rounded, spread, to_places
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Grade, Question

# However its roundings add up, a formula's value must come this near the key: 1.00 - 1.000 is no answer for 0.001.
NEAR_RIGHT, NEAR_LOOSE, NEAR_NIL = 0.03, 0.5, 0.05
MAX_WHOLE = 10**9  # A longer whole number is never a rounded one.


def whole_number(tree: Expr) -> int | None:
    """Return the size of the tree, if it is just a whole number."""
    while type(tree) is Neg:
        tree = tree.arg
    return abs(tree.value.numerator) if type(tree) is Num and tree.value.denominator == 1 else None


def hull(first: Stretch, second: Stretch) -> Stretch:
    return min(first[0], second[0]), max(first[1], second[1])


def answer_band(typed: Gauge, question: Question, point: Point = NOWHERE, whole: int | None = None) -> Band:
    """Return where the true value may be, by the question's rules. ``whole`` is given if it may be a rounded one."""
    band = typed.band(point)
    value, tight, loose, nil = band.value, band.tight, band.loose, False
    name = lone(typed.tree)
    if whole and whole < MAX_WHOLE:
        number = rounded(f"{TYPED}{whole}")
        tight, loose = spread(value, number.tight), spread(value, number.loose)
    elif typed.numbers and not name:
        nil = -NEAR_NIL < tight[0] <= 0 <= tight[1] < NEAR_NIL
        tight, loose = capped(tight, value, NEAR_RIGHT), capped(loose, value, NEAR_LOOSE)
    elif not name and question.tolerance is None and (question.digits is None or whole is None):
        return band
    if question.form == "exact":
        error = typed.at(point if typed.variables else NOWHERE)[1]
        return Band(value, (value - error, value + error), loose)
    asked = []
    if question.digits is not None and (name or whole is not None):
        asked.append(to_places(value, rounded(name).exponent if name else 0, question.digits))
    if question.tolerance is not None:
        share = question.tolerance * (1 + 1e-9) + 1e-14
        asked.append(spread(value, (share / (1 + share), share / (1 - share))))
    if asked:
        tight = hull(asked[0], asked[-1])
        short = question.tolerance is not None or (rounded(name).exponent if name else 0) > -(question.digits or 0)
        loose = hull(tight, loose) if short else tight
    return Band(value, tight, loose, nil)


def capped(stretch: Stretch, value: Any, share: float) -> Stretch:
    room = abs(value) * share
    return max(stretch[0], value - room), min(stretch[1], value + room)


def overlap(answer: Band, key: Band) -> Grade:
    """Grade how two bands meet. The key's own rounding counts only against an answer that is sharper than it."""
    if answer.nil and not key.value:
        return RIGHT
    error = 1e-11 * abs(key.value)
    for grade in (RIGHT, LOOSE):
        (low, high), (least, most) = answer.earning(grade), key.earning(grade)
        if low - error <= key.value <= high + error or (most - least > high - low and low <= most and least <= high):
            return grade
    return WRONG


def is_sharp(band: Band) -> bool:
    """Tell whether nothing but the error of doubles is in it."""
    return bool(band.tight[1] - band.tight[0] <= 1e-10 * abs(band.value))


def same_number(typed: Gauge, key: Gauge, question: Question) -> Grade:
    """Grade a number, a member of a set or an entry of a matrix."""
    value, true = typed.at()[0], key.at()[0]
    if abs(value) == inf or abs(true) == inf or true != true:
        return RIGHT if value == true else WRONG
    usual = question.digits is None and question.tolerance is None
    if usual and true and abs(value - true) > 1.01 * abs(value):
        return WRONG
    whole = whole_number(typed.tree)
    if question.form != "exact":
        if not true and typed.numbers and abs(value) <= ZERO_TOLERANCE:
            return RIGHT
        # A posterior of 0.99999997 may be written as 1, but 100001 is not 100000.
        if usual and whole and whole < MAX_WHOLE and abs(value - true) <= CLOSE * whole and abs(value - true) < 0.5:
            return RIGHT
    band = answer_band(typed, question, whole=whole)
    grade = overlap(band, key.band())
    if grade is LOOSE and usual and typed.numbers and not lone(typed.tree):
        # A formula is worth its value, so 0.18/0.21 earns what 0.857 does.
        return LOOSE if abs(value - true) <= abs(float(f"{float(true):.2g}") - true) * (1 + 1e-9) else WRONG
    if grade is RIGHT and is_sharp(band) and not key.numbers and not band.nil and not identical(typed.tree, key.tree):
        return LOOSE if question.form == "exact" and (typed.numbers or whole) else WRONG
    return grade


def is_decimal(tree: Expr) -> bool:
    """Tell whether every number in the tree has been worked out."""
    if isinstance(tree, Neg):
        return is_decimal(tree.arg)
    if isinstance(tree, COMPOUND) or names(tree):
        return all(is_decimal(child) or (type(tree) is Pow and child is tree.exponent) for child in children(tree))
    return type(tree) is Num or tree == INF
