"""Whether honest rounding along the way explains an answer.

A value is honest if some habit lands on it, or if it lies between two that land close together.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from heapq import nsmallest
from itertools import islice
from math import isclose, isfinite

from symbayes.course.following import Way
from symbayes.course.landings import (
    CLOSE,
    COARSE,
    LOOKUPS,
    ORDERS,
    STEADY,
    VARIED,
    Stretch,
    calls,
    honest_values,
    in_reach,
    joined,
    landings,
)
from symbayes.course.response import Response, last_digit
from symbayes.course.signatures import signature
from symbayes.derivation.rework import Reworking, entries, items, lone_number, written
from symbayes.derivation.run import members, spread
from symbayes.formula.tree import Expr, Group, Matrix, Num, substitute, walk, with_children
from symbayes.marking import precision

# The most that the digits which a student left off their earlier answers may move a later one.
MAX_LEFT_OFF = 0.05
# Comparing formulas is slow, so only so many of the VARIED habits' are tried: those with the nearest signatures.
NEAREST = 20


def is_honest(response: Response, work: Reworking, true: Expr, briefly: bool = False) -> bool:
    """Whether rounding on the way to ``true`` explains the answer. ``briefly`` tries only the commonest habits."""
    part = response.part
    if part.form == "exact" or part.tolerance or part.kind in ("class", "tree", "working"):
        return False
    keys = islice(_honest_keys(work, part.name, true, response.tree), 1 if briefly else None)
    return any(response.against(key) == "correct" for key in keys)


def is_from_table(response: Response, work: Reworking) -> bool:
    """A table of Φ gives 0.0094, and no third digit."""
    part = response.part
    if not response.number or part.digits is not None or part.tolerance or part.form == "exact":
        return False
    habits = LOOKUPS if calls(work, part.name, "Phi", "Q") else ()
    return any(isclose(x, response.number) for habit in habits for x in work.entries(part.name, habit) or ())


def is_from_longer_answers(response: Response, way: Way) -> bool:
    """Whether a number follows from wrong earlier answers that were typed as 164.9, but carried on as 164.853."""
    centre, work = lone_number(way.value), way.work
    if not (centre and isfinite(centre) and response.number and response.near(centre, 2 * MAX_LEFT_OFF)):
        return False
    below = above = 0.0
    for name in sorted({pin for used in way.wrong for pin in (used, *members(work.derivation, used))} & {*work.pins}):
        shifts = [0.0, *(value - centre for value in _at_either_end(work, name, response.part.name))]
        below, above = below + min(shifts), above + max(shifts)
    if below == above or not _is_rounded(response.tree):
        return False
    most = MAX_LEFT_OFF * abs(centre)
    stretch = centre + max(below, -most), centre + min(above, most)
    key = _filled(way.value, [_nearest(items(response.tree)[0], response.number, [stretch])])
    return response.against(key) == "correct"


def _at_either_end(work: Reworking, pin: str, target: str) -> Iterator[float]:
    """The target's value when a pinned decimal of three digits or more is half a unit less, and half a unit more."""
    typed = work.pins[pin]
    if isinstance(typed, Num) and typed.text and (digits := last_digit(typed)) and digits.digits >= 3:
        half = Fraction(10) ** digits.exponent / 2
        for end in (typed.value - half, typed.value + half):
            yield from Reworking(work.derivation, {**work.pinned, pin: Num(end)}, work.swapped).entries(target) or ()


def _honest_keys(work: Reworking, target: str, true: Expr, answer: Expr) -> Iterator[Expr]:
    """The values that honest rounding gives for ``true``, as far as ``answer`` may agree with them."""
    ends = members(work.derivation, target) if work.derivation[target].kind == "region" else []
    if ends and target not in work.swapped:
        return _honest_regions(work, target, ends, answer)
    exact, typed = entries(true), entries(answer)
    if exact is None or typed is None:
        return _honest_formulas(work, target, signature(true), signature(answer))
    comparable = len(typed) == len(exact) and all(map(isfinite, typed + exact))
    if not comparable or not in_reach(typed, exact, (work.entries(target, habit) for habit in COARSE)):
        return iter(())
    # An answer with no decimal in it must hit an honest value exactly.
    close = CLOSE if _is_rounded(answer) else 0
    return (
        _filled(true, map(_nearest, items(answer), typed, (joined(values, close) for values in reached)))
        for reached in honest_values(work, target, exact)
    )


def _is_rounded(answer: Expr) -> bool:
    return any(isinstance(node, Num) and node.text for node in walk(answer))


def _nearest(item: Expr, value: float, stretches: list[Stretch]) -> float:
    """The value within the stretches that a typed entry is likeliest to stand for."""
    if digits := last_digit(item):
        value = sum(precision.spread(value, digits.tight)) / 2  # it may have been cut, so this is a little more
    return min((min(max(value, low), high) for low, high in stretches), key=lambda option: abs(option - value))


def _filled(shape: Expr, values: Iterable[float]) -> Expr:
    """A number, a set or a matrix like ``shape``, with these ``entries``."""
    numbers = map(written, values)
    return with_children(shape, numbers) if isinstance(shape, Group | Matrix) else next(numbers)


def _honest_regions(work: Reworking, target: str, ends: list[str], answer: Expr) -> Iterator[Expr]:
    """The region between honest values of the steps that are its ``ends``."""
    typed, true = spread(work.derivation, {target: answer}), [work.value(end) for end in ends]
    keys = [
        _honest_keys(work, end, value, typed[end])
        for end, value in zip(ends, true, strict=True)
        if value and end in typed
    ]
    if len(keys) < len(ends):  # the answer does not list them, as |x| > 2 does not
        yield from landings(work, target, STEADY + VARIED[:ORDERS])
        return
    for values in zip(*keys, strict=False):
        yield substitute(work.derivation[target].formula.tree, dict(zip(ends, values, strict=True)))


def _honest_formulas(work: Reworking, target: str, true: float | None, typed: float | None) -> Iterator[Expr]:
    """An equation may be typed at any scale, so its coefficients must all come from one habit."""
    if not (true and typed):
        yield from landings(work, target)
        return
    coarse = (signature(tree) if (tree := work.value(target, habit)) else None for habit in COARSE)
    if not in_reach([typed], [true], (None if found is None else [found] for found in coarse)):
        return
    yield from landings(work, target)
    yield from nsmallest(NEAREST, landings(work, target, VARIED), key=lambda tree: abs((signature(tree) or 0) - typed))
