"""Honest rounding along the way: where a student may land who carries three or four digits, or uses a table.

The derivation is worked again under many habits. A value is honest if one of them lands on it, or if it lies between
two that land close together.
"""

from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_DOWN, ROUND_UP
from fractions import Fraction
from itertools import cycle, islice, product
from math import isclose
from random import Random

from symbayes.course.following import Way
from symbayes.course.response import Response, last_digit
from symbayes.course.signatures import signature
from symbayes.derivation.byhand import AS_WRITTEN
from symbayes.derivation.habits import Habit
from symbayes.derivation.rework import Reworking, entries, items, lone_number, written
from symbayes.derivation.run import members, spread
from symbayes.formula.tree import Expr, Group, Matrix, Num, rebuild, substitute, walk
from symbayes.marking import precision

Stretch = tuple[float, float]

# Ways to round that someone keeps to from the first step to the last.
STEADY = (
    *(
        habit
        for digits in (4, 3)
        for habit in (
            Habit((digits,)),
            Habit((digits,), ROUND_DOWN),
            Habit((digits,), table=True, inner=digits),
            Habit((digits,), table=True),
            Habit(table=True, inner=digits),
            Habit((digits,), order=AS_WRITTEN),
            Habit((digits,), order=AS_WRITTEN, table=True),
            Habit((digits,), order=AS_WRITTEN, table=True, inner=4),
        )
    ),
    Habit(table=True),
)
TABLE = Habit(table=True, inner=4)
# A z that falls about halfway between two entries is looked up either way, and some always cut it.
_LEANS = [*product((-0.0015, 0.0015), (-0.0015, 0.0015)), (-0.005, -0.005)]
LOOKUPS = (TABLE, *(TABLE._replace(leans=leans) for leans in _LEANS))
# For a density, π may be 3.14, and the exponent noted at two or three decimals. A half may go either way.
DENSITIES = (
    Habit(inner=3, only="pi"),
    Habit(exponent=3),
    *(Habit(inner=inner, exponent=2, leans=(lean, lean)) for inner in (None, 3) for lean in (0, -1e-6)),
)
# Others take terms and factors in an order of their own, and leave some results in the calculator, at twelve digits.
# There are too many such ways to try them all, so a fixed sample stands for them.
_MIXES = ((3,), (3, 12), (3, 12), (3, 3, 12), (3, 12, 12), (3, 4), (4,), (4, 12))
ORDERS = 15
VARIED = tuple(
    Habit(tuple(Random(n).choices(_MIXES[n % len(_MIXES)], k=60)), order=n % ORDERS)
    for n in range(ORDERS * len(_MIXES))
)
# Three coarse habits show how much rounding matters to a step. No habit is looked for beyond REACH times their effect
# plus LEAST_REACH of the value, which spares most wrong answers the search.
_COARSE = (
    Habit((3,), ROUND_DOWN, AS_WRITTEN),
    Habit((3,), ROUND_UP, AS_WRITTEN),
    Habit((3,), order=AS_WRITTEN, table=True, inner=4),
)
REACH, LEAST_REACH = 1.5, 0.01
# What lies between two honest values that are this close, relatively, is honest too.
CLOSE = 0.001
# Rounding, or cutting, that moves a number by more than this has lost it: 164.99 cut to 164 moves an error by 40%.
MAX_EFFECT, MAX_CUT = 0.5, 0.02
# The most that the digits which a student left off their earlier answers may move a later one.
MAX_LEFT_OFF = 0.05
# A formula is compared with an honest one only if their signatures are this near.
NEAR = 0.05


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
    habits = LOOKUPS if _calls(work, part.name, "Phi(", "Q(") else ()
    return any(isclose(x, response.number) for habit in habits for x in work.entries(part.name, habit) or ())


def is_from_longer_answers(response: Response, way: Way) -> bool:
    """Whether a number follows from wrong earlier answers that were typed as 164.9, but carried on as 164.853."""
    centre, target, work = lone_number(way.value), response.part.name, way.work
    if not centre or response.number is None or not response.near(centre, 2 * MAX_LEFT_OFF):
        return False
    below = above = 0.0
    for name in sorted({pin for used in way.wrong for pin in (used, *members(work.derivation, used))} & {*work.pins}):
        typed = work.pins[name]
        if isinstance(typed, Num) and typed.text and (digits := last_digit(typed)) and digits.digits >= 3:
            ends = (Num(typed.value + side * Fraction(10) ** digits.exponent / 2) for side in (-1, 1))
            moved = (
                Reworking(work.derivation, {**work.pinned, name: end}, work.swapped).entries(target) for end in ends
            )
            shifts = [0.0, *(found[0] - centre for found in moved if found)]
            below, above = below + min(shifts), above + max(shifts)
    most = MAX_LEFT_OFF * abs(centre)
    stretch = centre + max(below, -most), centre + min(above, most)
    key = _filled(way.value, [_nearest(items(response.tree)[0], response.number, [stretch])])
    return below < above and _is_rounded(response.tree) and response.against(key) == "correct"


def _honest_keys(work: Reworking, target: str, true: Expr, answer: Expr) -> Iterator[Expr]:
    """The values that honest rounding gives for ``true``, as far as ``answer`` may agree with them."""
    ends = members(work.derivation, target) if work.derivation[target].kind == "region" else []
    if ends and target not in work.swapped:
        return _honest_regions(work, target, ends, answer)
    exact, typed = entries(true), entries(answer)
    if exact is None or typed is None:
        return _honest_formulas(work, target, signature(true), signature(answer))
    if len(typed) != len(exact) or not _in_reach(typed, exact, (work.entries(target, habit) for habit in _COARSE)):
        return iter(())
    # An answer with no decimal in it must hit an honest value exactly.
    close = CLOSE if _is_rounded(answer) else 0
    return (
        _filled(true, map(_nearest, items(answer), typed, (_joined(values, close) for values in reached)))
        for reached in _reached(work, target, exact)
    )


def bands(work: Reworking, target: str) -> list[Stretch]:
    """The stretches that honest rounding reaches, for a step that is one number."""
    *_, reached = _reached(work, target, work.entries(target) or [])
    return _joined(reached[0], CLOSE) if reached else []


def landings(work: Reworking, target: str, habits: Iterable[Habit] = STEADY) -> list[Expr]:
    """The step's value under each habit."""
    return list(dict.fromkeys(filter(None, (work.value(target, habit) for habit in habits))))


def _calls(work: Reworking, target: str, *functions: str) -> bool:
    live = work.rests_on(target) - work.pins.keys()
    texts = [work.swapped.get(name, work.derivation[name].formula).text for name in live]
    return any(function in text for text in texts for function in functions)


def _rounds(work: Reworking, target: str) -> Iterator[Sequence[Habit]]:
    """The habits that can matter to this step, the commoner ones first."""
    tabled = _calls(work, target, "Phi(", "Q(", "Phiinv(")
    yield STEADY + (LOOKUPS if tabled else DENSITIES if _calls(work, target, "exp(") else ())
    earlier = sorted(work.rests_on(target) - {target, *work.pins})
    worked_out = [name for name in earlier if work.rounds(name)]
    yield [Habit((digits,), only=name) for name in worked_out for digits in (3, 4)]
    yield VARIED
    if tabled:
        yield [habit._replace(table=True, inner=inner) for habit, inner in zip(VARIED, cycle((4, 4, None)))]


def _reached(work: Reworking, target: str, exact: list[float]) -> Iterator[list[set[float]]]:
    """The honest values of each entry so far, after each round of habits."""
    reached = [{true} for true in exact]
    for habits in _rounds(work, target):
        for habit in habits:
            found, most = work.entries(target, habit), MAX_CUT if habit.mode == ROUND_DOWN else MAX_EFFECT
            if found and len(found) == len(exact):
                for values, value, true in zip(reached, found, exact, strict=True):
                    if abs(value - true) <= most * abs(true) or not true:
                        values.add(value)
        # Where rounding matters at all, formulas other than ours may blur the fourth digit.
        yield [
            values | {true * (1 - CLOSE / 2), true * (1 + CLOSE / 2)} if _varies(values, true) else values
            for values, true in zip(reached, exact, strict=True)
        ]


def _varies(values: set[float], true: float) -> bool:
    return any(not isclose(value, true) for value in values)


def _in_reach(typed: list[float], exact: list[float], coarse: Iterable[list[float] | None]) -> bool:
    gaps = [abs(value - true) - LEAST_REACH * abs(true) for value, true in zip(typed, exact, strict=True)]
    if any(true and gap > MAX_EFFECT * abs(true) for gap, true in zip(gaps, exact, strict=True)):
        return False
    doubtful = [n for n, gap in enumerate(gaps) if gap > 0]
    for found in coarse if doubtful else ():
        if found is None or len(found) != len(exact):
            return True
        doubtful = [n for n in doubtful if gaps[n] > REACH * abs(found[n] - exact[n])]
    return not doubtful


def _joined(values: Iterable[float], close: float) -> list[Stretch]:
    stretches: list[Stretch] = []
    for value in sorted(values):
        if stretches and value - stretches[-1][1] <= close * abs(value):
            stretches[-1] = stretches[-1][0], value
        else:
            stretches.append((value, value))
    return stretches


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
    return rebuild(shape, lambda _: next(numbers)) if isinstance(shape, Group | Matrix) else next(numbers)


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
    coarse = (signature(tree) if (tree := work.value(target, habit)) else None for habit in _COARSE)
    if not _in_reach([typed], [true], (None if found is None else [found] for found in coarse)):
        return
    for habits in (STEADY, VARIED):
        for tree in landings(work, target, habits):
            if abs((signature(tree) or typed) - typed) <= NEAR * abs(typed) or habits is STEADY:
                yield tree
