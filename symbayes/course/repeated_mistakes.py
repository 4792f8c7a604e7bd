"""One mistake that shows in two like parts, though no list names it. It costs the first part only."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from math import isclose

from symbayes.course.comparison import Response
from symbayes.course.follow_through import Trail
from symbayes.course.intervals import WIDEST
from symbayes.course.numbers import flat, paired
from symbayes.course.targets import Key, Target
from symbayes.derivation.rounding import half_unit
from symbayes.derivation.run import Run
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ONE, TWO, ZERO, Call, Div, Expr, Mul, Neg, Pow

# The ways in which a quantity is taken for another, or left out.
MISREADINGS: tuple[Callable[[Expr], Expr], ...] = (
    Neg,
    lambda true: Pow(true, TWO),
    lambda true: Call("sqrt", (true,)),
    lambda true: Div(ONE, true),
    lambda true: Mul((TWO, true)),
    lambda true: Div(true, TWO),
    lambda true: ONE,
    lambda true: ZERO,
)
# Only so many quantities are tried, from the last one back.
MOST_QUANTITIES = 8
# Two numbers that differ by less than this share may agree only because one was copied from the other.
DISTINCT = 0.1
# Two answers with fewer significant digits than this in all fit some mistake too often by chance.
FEWEST_DIGITS = 4
# Each typed number may be off by so many roundings of its third digit.
ROUNDINGS = 1.5


def first_made_in(response: Response, key: Key, trail: Trail) -> str | None:
    """Return an earlier part that asks the same of another class or round, and is wrong in the same way."""
    numbers = paired(key.rows, response.rows)
    for name, entry in trail.entries.items():
        if entry.status != "incorrect" or entry.mistakes or _quantity(name) != _quantity(response.part.name):
            continue
        earlier = paired(entry.key.rows, entry.response.rows)
        if not (numbers and earlier and _are_telling(earlier, numbers)):
            continue
        if _is_off_alike(earlier + numbers, flat(entry.key.rows) + flat(key.rows)):
            return name
        for run in _misread(name, key):
            if _explains(run, entry.response, trail) and _explains(run, response, trail):
                return name
    return None


def _quantity(step: str) -> str:
    """Return a step's name without the numbers of its class or round."""
    return re.sub(r"\d+", "", step)


def _are_telling(first: list[float], second: list[float]) -> bool:
    """Return whether two answers are too long and too unlike to be wrong in the same way by chance."""
    digits = sum(len(f"{abs(x):.2e}"[:4].replace(".", "").rstrip("0")) for x in first + second)
    copied = all(isclose(x, y, rel_tol=DISTINCT) for x, y in zip(first, second, strict=False))
    return len(first) == len(second) and digits >= FEWEST_DIGITS and not copied


def _is_off_alike(typed: list[float], true: list[float]) -> bool:
    """Return whether every number is off by one factor, or every one by one amount, as far as three digits tell."""
    if not all(typed) or not all(true):
        return False
    rooms = [ROUNDINGS * half_unit(x) for x in typed]
    factors = [(x / y, room / abs(y)) for x, y, room in zip(typed, true, rooms, strict=True)]
    most = WIDEST * (max(true) - min(true))
    amounts = [(x - y, min(room, most)) for x, y, room in zip(typed, true, rooms, strict=True)]
    return any(
        max(off - room for off, room in offs) <= min(off + room for off, room in offs) for offs in (factors, amounts)
    )


def _misread(earlier: str, key: Key) -> Iterator[Run]:
    """Yield a run for each way of misreading a quantity that both parts are worked from, such as each class's σ."""
    run = key.run
    first, second = run.rests_on(earlier), run.rests_on(key.part.name)
    if earlier in second:  # What follows from the earlier answer itself has been tried already.
        return
    shared = set(map(_quantity, first)) & set(map(_quantity, second))
    quantities = defaultdict(list)
    for step in reversed(run.derivation.steps):
        if step.kind == "number" and step.name in first | second and _quantity(step.name) in shared:
            quantities[_quantity(step.name)].append(step)
    for steps in list(quantities.values())[:MOST_QUANTITIES]:
        for misread in MISREADINGS:
            yield run.but(swapped={step.name: Formula(misread(step.formula.tree)) for step in steps})


def _explains(run: Run, response: Response, trail: Trail) -> bool:
    target = Target(response.part, run)
    numbers = paired(target.rows, response.rows)
    return bool(numbers and target.holds(numbers) and trail.rests_on_givens(target))
