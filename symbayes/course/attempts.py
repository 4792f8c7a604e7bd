"""Whether a wrong answer was an honest attempt: the right one but for a slip, or a near miss."""

from collections.abc import Iterator
from contextlib import suppress
from math import isclose

import numpy as np

from symbayes.course.comparison import Response
from symbayes.course.numbers import Row, flat, paired, rows_of
from symbayes.course.targets import Target
from symbayes.derivation.calculator import Calculator
from symbayes.derivation.values import feature
from symbayes.formula.arithmetic import Undefined, sub
from symbayes.formula.numeric import evaluate, sample
from symbayes.formula.reduce import reduce
from symbayes.formula.roots import findroot
from symbayes.formula.survey import survey
from symbayes.formula.tree import Expr, Integral, Name, Num, decimal, names, rebuild, substitute, walk

# A sign or a half that is lost, or a decimal point in the wrong place.
FACTORS = (-1, 2, 0.5, 10, 0.1, 100, 0.01)
# An answer that is within this share of the right one is a near miss.
NEAR_MISS = 0.03
# Two numbers of three digits that stand for one value differ by less than this share.
ALIKE = 0.006
# A curve is compared at these shares of its whole rise and fall, and must agree to this share of its height.
PLACES, CURVE_TOLERANCE = (0.5, 0.15, 0.3, 0.7, 0.85), 0.01
# A formula with more numerals than this is not searched for a slip.
MOST_NUMERALS = 16


def is_scaled(response: Response, target: Target) -> bool:
    """Return whether the answer is the target with its sign changed, or a simple multiple of it."""
    numbers = paired(target.rows, response.rows)
    if numbers is None:
        if response.part.kind != "expression" or not names(response.tree):
            return False
        typed, true = response.signature, target.signature
        return bool(typed and true) and any(isclose(typed or 0, (true or 0) * f, rel_tol=1e-6) for f in FACTORS)
    if len(response.rows) != len(target.rows) or not any(numbers):
        return False
    pairs = list(zip(numbers, flat(target.rows), strict=True))
    return any(all(isclose(x, true * factor, rel_tol=ALIKE) for x, true in pairs) for factor in FACTORS)


def is_attempt(response: Response, target: Target) -> bool:
    """Return whether the answer is the target but for a slip, or is a near miss.

    A number that was made up is neither.
    """
    if is_scaled(response, target) or _is_complement(response, target):
        return True
    key, typed = rows_of(target.value), rows_of(response.value)
    if not typed and response.part.kind == "expression" and not response.derivation.symbols:
        key, typed = _coefficients(target.tree), _coefficients(response.tree)
    if not key or not typed:
        if response.part.kind not in ("expression", "statistic"):
            return False
        return _is_written_alike(response.tree, target.tree) or _is_one_slip_apart(response.tree, target.tree)
    numbers, true = paired(key, typed), flat(key)
    if numbers is None:  # One term or condition may be missing, if the others are right.
        found = [paired([row], typed) for row in key]
        right = [got is not None and all(map(_alike, got, row.numbers)) for got, row in zip(found, key, strict=True)]
        return sum(right) == len(key) - 1 > 0
    wrong = [(x, y) for x, y in zip(numbers, true, strict=True) if not _alike(x, y)]
    if response.part.kind == "matrix" and len(wrong) == 2 and len(true) > 2:
        wrong = list(dict.fromkeys(wrong))  # One slip shows twice in a symmetric matrix.
    if all(abs(x - y) <= NEAR_MISS * abs(y) for x, y in wrong):
        return True
    if len(wrong) == 1:
        return sum(map(bool, true)) > 2 or _is_slip(*wrong[0])
    swapped = len(wrong) == 2 and _alike(wrong[0][0], wrong[1][1]) and _alike(wrong[0][1], wrong[1][0])
    # A slip in an equation's first coefficient changes every ratio alike.
    factors = [x / y for x, y in wrong if y] if key[0].relation else []
    return swapped or (len(factors) == len(wrong) and all(_alike(factor, factors[0]) for factor in factors))


def _coefficients(tree: Expr) -> list[Row]:
    """Return the rows of a polynomial in unknowns of its own, such as a dual in its multipliers."""
    try:
        return rows_of(Calculator(feature).value(tree))
    except (ArithmeticError, ValueError):
        return []


def _is_complement(response: Response, target: Target) -> bool:
    """Return whether the answer gives the probabilities of the opposite events."""
    numbers = paired(target.rows, response.rows)
    if not numbers or response.derivation[response.part.name].range != "probability":
        return False
    return all(0 < x < 1 and _alike(x, 1 - true) for x, true in zip(numbers, flat(target.rows), strict=True))


def _is_written_alike(typed: Expr, true: Expr) -> bool:
    """Return whether two formulas have the same names, functions and numbers, but for a slip in one number."""
    try:
        ours, theirs = ({abs(n.value) for n in walk(reduce(tree)) if type(n) is Num} for tree in (true, typed))
    except Undefined:
        return False
    alike = names(typed) == names(true) and survey(typed).functions == survey(true).functions
    # A number that is left out was taken for 1.
    wanted, written = ([float(number) for number in only] or [1.0] for only in (ours - theirs, theirs - ours))
    if not (alike and ours & theirs and ours != theirs and len(wanted) == len(written) == 1):
        return False
    return _is_slip_or_near(written[0], wanted[0])


def _is_one_slip_apart(typed: Expr, true: Expr) -> bool:
    """Return whether a slip in one numeral of either curve makes it the other, however each is written."""
    if not names(typed) == names(true) == {"x"} or Integral in survey(typed).sorts | survey(true).sorts:
        return False
    places = _telling_places(true)
    for written, needed, count in _repairs(typed, true, places):
        if count > 2 or _is_slip_or_near(written, needed):  # One wrong number among several is a slip too.
            return True
    return any(_is_slip_or_near(needed, written) for written, needed, _ in _repairs(true, typed, places))


def _telling_places(curve: Expr) -> list[float]:
    """Return places where the curve changes, since a posterior is 0 or 1 on most of the line."""
    sizes = np.geomspace(1e-3, 1e4, 1000)
    grid = np.concatenate([-sizes[::-1], sizes])
    change = np.nan_to_num(abs(np.diff(np.arctan(sample(curve, {"x": grid}))))).cumsum()
    return [float(grid[change.searchsorted(share * change[-1])]) for share in PLACES]


def _repairs(curve: Expr, wanted: Expr, places: list[float]) -> Iterator[tuple[float, float, int]]:
    """Yield each numeral that alone parts the curve from the wanted one, what it would have to be, and their count."""
    numerals = list(dict.fromkeys(node for node in walk(curve) if type(node) is Num and node.value != 1))
    heights = [evaluate(wanted, {"x": place}) for place in places]
    if len(numerals) > MOST_NUMERALS or not np.isfinite(heights).all():
        return
    for numeral in numerals:
        loose = _replaced(curve, numeral, Name("numeral"))
        with suppress(Undefined):
            gap = sub(substitute(loose, {"x": decimal(places[0])}), decimal(heights[0]))
            needed = evaluate(findroot(gap, numeral))
            repaired = [evaluate(loose, {"x": place, "numeral": needed}) for place in places]
            if np.allclose(repaired, heights, rtol=0, atol=CURVE_TOLERANCE * max(map(abs, heights))):
                yield float(numeral.value), needed, sum(abs(other.value) != 2 for other in numerals)


def _replaced(tree: Expr, old: Expr, new: Expr) -> Expr:
    return new if tree == old else rebuild(tree, lambda child: _replaced(child, old, new))


def _is_slip_or_near(typed: float, true: float) -> bool:
    """Return whether the typed number is a near miss or a slip. A slip is looked for at two digits too."""
    short = [float(f"{number:.2g}") for number in (typed, true)]
    at_two_digits = isclose(typed, short[0], rel_tol=ALIKE / 2) and _is_slip(*short)
    return _is_slip(typed, true) or at_two_digits or isclose(typed, true, rel_tol=NEAR_MISS)


def _alike(first: float, second: float) -> bool:
    return isclose(first, second, rel_tol=ALIKE, abs_tol=1e-9)


def _is_slip(typed: float, true: float) -> bool:
    """Return whether a sign, a factor, one digit or two neighbouring digits are all that is wrong."""
    if any(_alike(typed, true * factor) for factor in FACTORS):
        return True
    if typed.is_integer() and true.is_integer() and abs(typed - true) == 1:
        return True
    for digits in (3, 4):
        ours, theirs = (f"{number:+.{digits - 1}e}".replace(".", "") for number in (true, typed))
        changed = [n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b]
        if not changed or changed[-1] > digits or not changed[0]:
            continue
        first = changed[0]
        if len(changed) == 1 and not (ours[1:first] + ours[first + 1 : digits + 1]).strip("0"):
            continue  # 0.7 has nothing left of 0.2.
        if len(changed) == 1 or (
            changed == [first, first + 1] and ours[first : first + 2] == theirs[first : first + 2][::-1]
        ):
            return True
    return False
