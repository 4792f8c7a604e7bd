"""Honest rounding along the way: where a student may land who carries three or four digits, or uses a table."""

from decimal import ROUND_DOWN
from itertools import product

from symbayes.derivation.habits import Habit
from symbayes.derivation.rework import Reworking
from symbayes.formula.tree import Expr

# Ways to round that someone keeps to from the first step to the last.
HABITS = (
    *(
        habit
        for digits in (4, 3)
        for habit in (
            Habit(digits),
            Habit(digits, ROUND_DOWN),
            Habit(digits, table=True, inner=digits),
            Habit(digits, table=True),
            Habit(table=True, inner=digits),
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
# A step whose rounding moves the answer by more than this is tried on its own, and does not widen the band.
SMALL_EFFECT = 0.005
# Rounding, or cutting, that moves a number by more than this has lost it: 164.99 cut to 164 moves an error by 40%.
MAX_EFFECT, MAX_CUT = 0.1, 0.02


def landings(work: Reworking, target: str) -> list[Expr]:
    """The target's value under each habit."""
    return list(dict.fromkeys(filter(None, (work.value(target, habit) for habit in HABITS))))


def from_tables(work: Reworking, target: str) -> set[float | None]:
    """What a four-decimal table of Φ gives, if the step needs one."""
    return {work.number(target, habit) for habit in LOOKUPS} if _calls(work, target, "Phi(", "Q(") else set()


def _calls(work: Reworking, target: str, *functions: str) -> bool:
    live = work.rests_on(target) - work.pins.keys()
    texts = [work.swapped.get(name, work.derivation[name].formula).text for name in live]
    return any(function in text for text in texts for function in functions)


def bands(work: Reworking, target: str) -> list[tuple[float, float]]:
    """The stretches that a number can reach by any mix of the habits. The first holds its exact value."""
    centre, derivation = work.number(target), work.derivation
    if centre is None:
        return []
    below = above = 0.0
    tabled = from_tables(work, target)
    habits = HABITS + DENSITIES if not tabled and _calls(work, target, "exp(") else HABITS

    def landing(habit: Habit) -> float | None:
        value, most = work.number(target, habit), MAX_CUT if habit.mode == ROUND_DOWN else MAX_EFFECT
        return value if value is not None and (not centre or abs(value - centre) <= most * abs(centre)) else None

    reached = [*map(landing, habits), *tabled]
    for name in sorted(work.rests_on(target) - {target, *work.pins}):
        if Habit(3).rounds(derivation, derivation[name]):
            moved = [landing(Habit(digits, only=name)) for digits in (3, 4)]
            shifts = [x - centre for x in moved if x is not None and abs(x - centre) <= SMALL_EFFECT * abs(centre)]
            below, above = below + min([0, *shifts]), above + max([0, *shifts])
            reached += moved
    values = {value for value in reached if value is not None}
    near = [value for value in values if abs(value - centre) <= SMALL_EFFECT * abs(centre)]
    low, high = min([centre + below, *near]), max([centre + above, *near])
    return [(low, high), *((value + below, value + above) for value in sorted(values) if not low <= value <= high)]
