"""A part as boxes and a choice, with what each accepts and what each known mistake puts there."""

from collections.abc import Iterator
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from math import isclose
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.course.intervals import accepted, agrees_to_two_digits
from symbayes.course.numbers import flat
from symbayes.course.records import Part, Problem
from symbayes.course.targets import Key
from symbayes.derivation.rounding import DIGITS
from symbayes.derivation.run import Run
from symbayes.exports.intervals import Interval, blurred, outwards, overlap, without
from symbayes.exports.shapes import shape_of
from symbayes.marking.quiz import Filled
from symbayes.wording import Language, Phrase

# Canvas keeps what is typed to four decimal places.
MAX_PLACES = 4


class Keypad(NamedTuple):
    """How a platform takes numbers. One below ``smallest`` is rescaled; a ``coarse`` one keeps only MAX_PLACES."""

    smallest: float
    coarse: bool = False


class Box(NamedTuple):
    """A number, typed in units of 10^power.

    ``wrong`` has what each mistake puts in it, unless that is right too, by the mistake's place in the derivation.
    """

    label: str
    power: int
    key: Decimal
    right: Interval
    wrong: dict[int, Interval]
    imprecise: list[Decimal]


class Choice(NamedTuple):
    options: tuple[Phrase, ...]
    many: bool
    right: frozenset[int]
    wrong: dict[int, frozenset[int]]


Field = Box | Choice


class Asked(NamedTuple):
    """A part as a quiz asks it.

    ``part`` has the precision that is marked, and ``blind`` says that some known mistake would earn full marks.
    """

    part: Part
    lead: Phrase | None
    fields: list[Field]
    blind: bool


def ask(problem: Problem, part: Part, lang: Language, keypad: Keypad) -> Asked | None:
    """Return the boxes and the choice that ask for a part, or None where it cannot be asked."""
    shape = shape_of(problem, part, lang)
    key = shape and shape.fill(problem.derivation[part.name].result.tree)
    if not (shape and key):
        return None
    frozen, part = part, replace(part, form=None, digits=None if (part.digits or 0) > MAX_PLACES else part.digits)
    slips = {slip.mistake: filled for slip in part.mistaken if (filled := shape.fill(slip.answer.tree))}
    powers = [_power(x, part, keypad) for x in key.numbers]
    wrong = {mistake: list(_entered(part, slip, powers, keypad)) for mistake, slip in slips.items()}
    fields: list[Field] = []
    for n, (label, right) in enumerate(zip(shape.labels, _accepted(problem, frozen, part, key), strict=True)):
        caught = {mistake: _outside(entered[n], right, slips[mistake].numbers[n]) for mistake, entered in wrong.items()}
        hinted = {mistake: interval for mistake, interval in caught.items() if interval}
        fields.append(_box(part, label, key.numbers[n], right, hinted, powers[n]))
    if shape.options:
        picked = {mistake: slip.picks for mistake, slip in slips.items() if slip.picks != key.picks}
        fields.append(Choice(shape.options, shape.many, key.picks, picked))
    blind = any(all(mistake not in field.wrong for field in fields) for mistake in slips)
    return Asked(part, shape.lead, fields, blind)


def _decimal(value: float) -> Decimal:
    return Context(10).create_decimal(f"{value:.14e}")


def _power(key: float, part: Part, keypad: Keypad) -> int:
    """Return the power of ten that stands after the box. A part that asks for decimal places is never rescaled."""
    return _decimal(key).adjusted() if 0 < abs(key) < keypad.smallest and part.digits is None else 0


def _entered(part: Part, slip: Filled, powers: list[int], keypad: Keypad) -> Iterator[Interval]:
    """Return what the platform may get in each box from someone who makes this mistake."""
    for value, power in zip(slip.numbers, powers, strict=True):
        typed = outwards(*accepted(value, 0, part))
        yield blurred(typed, MAX_PLACES - power) if keypad.coarse else typed


def _accepted(problem: Problem, frozen: Part, part: Part, filled: Filled) -> Iterator[Interval]:
    """Yield each box's interval: the one that was frozen for its number, which an equation has on its other side."""
    key = Key(frozen, Run(problem.derivation))
    known = list(zip(flat(key.rows), key.intervals, strict=True)) if frozen.digits == part.digits else []
    known += [(-value, (-high, -low)) for value, (low, high) in known]
    for number in filled.numbers:
        found = (interval for value, interval in known if isclose(value, number, rel_tol=1e-9))
        yield outwards(*next(found, accepted(number, 0, part)))


def _outside(entered: Interval, right: Interval, value: float) -> Interval | None:
    """Return the part of a mistake's interval that is not right; None if its very value is."""
    if overlap([right], [(_decimal(value),) * 2]):
        return None
    return next(iter(without([entered], [right])), None)


def _box(part: Part, label: str, true: float, right: Interval, wrong: dict[int, Interval], power: int) -> Box:
    def scaled(interval: Interval) -> Interval:
        return interval[0].scaleb(-power), interval[1].scaleb(-power)

    key = _decimal(true)
    ways = (Context(DIGITS - 1, mode).plus(key) for mode in (ROUND_HALF_UP, ROUND_DOWN) if part.is_usual)
    taken = [right, *wrong.values()]
    short = sorted({x for x in ways if agrees_to_two_digits(float(x), true) and not overlap(taken, [(x, x)])})
    caught = {mistake: scaled(interval) for mistake, interval in wrong.items()}
    return Box(label, power, key.scaleb(-power), scaled(right), caught, [x.scaleb(-power) for x in short])
