"""Where a step lands when it is worked by students who carry three or four digits, or use a table."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_DOWN, ROUND_UP
from itertools import cycle, product
from math import isclose
from random import Random

from symbayes.derivation.byhand import AS_WRITTEN
from symbayes.derivation.habits import Habit
from symbayes.derivation.rework import Reworking
from symbayes.formula.tree import Expr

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
COARSE = (
    Habit((3,), ROUND_DOWN, AS_WRITTEN),
    Habit((3,), ROUND_UP, AS_WRITTEN),
    Habit((3,), order=AS_WRITTEN, table=True, inner=4),
)
REACH, LEAST_REACH = 1.5, 0.01
# What lies between two honest values that are this close, relatively, is honest too.
CLOSE = 0.001
# Rounding, or cutting, that moves a number by more than this has lost it: 164.99 cut to 164 moves an error by 40%.
MAX_EFFECT, MAX_CUT = 0.5, 0.02


def landings(work: Reworking, target: str, habits: Iterable[Habit] = STEADY) -> list[Expr]:
    """The step's value under each habit."""
    return list(dict.fromkeys(filter(None, (work.value(target, habit) for habit in habits))))


def calls(work: Reworking, target: str, *functions: str) -> bool:
    """Whether working the step out takes any of these functions."""
    live = work.rests_on(target) - work.pins.keys()
    texts = [work.swapped.get(name, work.derivation[name].formula).text for name in live]
    return any(f"{function}(" in text for text in texts for function in functions)


def _rounds(work: Reworking, target: str) -> Iterator[Sequence[Habit]]:
    """The habits that can matter to this step, the commoner ones first."""
    tabled = calls(work, target, "Phi", "Q", "Phiinv")
    yield STEADY + (LOOKUPS if tabled else DENSITIES if calls(work, target, "exp") else ())
    earlier = sorted(work.rests_on(target) - {target, *work.pins})
    worked_out = [name for name in earlier if work.rounds(name)]
    yield [Habit((digits,), only=name) for name in worked_out for digits in (3, 4)]
    yield VARIED
    if tabled:
        yield [habit._replace(table=True, inner=inner) for habit, inner in zip(VARIED, cycle((4, 4, None)))]


def honest_values(work: Reworking, target: str, exact: list[float]) -> Iterator[list[set[float]]]:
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


def in_reach(typed: list[float], exact: list[float], coarse: Iterable[list[float] | None]) -> bool:
    """False if some typed entry is surely too far from the exact one. ``coarse`` has the entries under COARSE."""
    gaps = [abs(value - true) - LEAST_REACH * abs(true) for value, true in zip(typed, exact, strict=True)]
    if any(true and gap > MAX_EFFECT * abs(true) for gap, true in zip(gaps, exact, strict=True)):
        return False
    doubtful = [n for n, gap in enumerate(gaps) if gap > 0]
    for found in coarse if doubtful else ():
        if found is None or len(found) != len(exact):
            return True
        doubtful = [n for n in doubtful if gaps[n] > REACH * abs(found[n] - exact[n])]
    return not doubtful


def joined(values: Iterable[float], close: float) -> list[Stretch]:
    """The values as stretches, in which neighbours are within the share ``close`` of each other."""
    stretches: list[Stretch] = []
    for value in sorted(values):
        if stretches and value - stretches[-1][1] <= close * abs(value):
            stretches[-1] = stretches[-1][0], value
        else:
            stretches.append((value, value))
    return stretches
