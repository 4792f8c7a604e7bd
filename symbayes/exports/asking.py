"""A part as boxes and a choice, with what each accepts and what each known mistake puts there."""

from collections.abc import Iterator
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from math import isclose
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.course.landings import CLOSE, honest_values, joined, landings
from symbayes.course.records import Part, Problem
from symbayes.derivation.habits import in_decimals
from symbayes.derivation.rework import Reworking
from symbayes.derivation.run import members
from symbayes.exports.shapes import Filled, Shape, shape_of
from symbayes.exports.stretches import Stretch, around, blurred, hull, merged, overlap, typed_as, without
from symbayes.formula.tree import decimal
from symbayes.marking import Invalid, Question, compare, read
from symbayes.wording import Language, Phrase

# Canvas keeps what is typed to four decimal places.
MAX_PLACES = 4
# Honest values of one entry that are this near the key, relatively, are accepted with all that lies between them.
SMALL_EFFECT = 0.005

Span = tuple[float, float]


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
    right: list[Stretch]
    wrong: dict[int, Stretch]
    imprecise: list[Decimal]


class Choice(NamedTuple):
    options: tuple[Phrase, ...]
    many: bool
    right: frozenset[int]
    wrong: dict[int, frozenset[int]]


Field = Box | Choice


class Asked(NamedTuple):
    """``part`` asks for the precision that is marked. It is ``blind`` if some known mistake would earn full marks."""

    part: Part
    lead: Phrase | None
    fields: list[Field]
    blind: bool


def ask(problem: Problem, part: Part, lang: Language, keypad: Keypad) -> Asked | None:
    """None where the part cannot be asked. The lists here have an item for each box."""
    shape = shape_of(problem, part, lang)
    key = shape and shape.fill(problem.derivation[part.name].result.tree)
    if not (shape and key):
        return None
    part = replace(part, form=None, digits=None if (part.digits or 0) > MAX_PLACES else part.digits)
    slips = {slip.mistake: filled for slip in part.slips if (filled := shape.fill(slip.answer.tree))}
    powers = [_power(x, part, keypad) for x in key.numbers]
    right = list(_accepted(problem, part, shape, key))
    wrong = {mistake: list(_entered(part, slip, powers, keypad)) for mistake, slip in slips.items()}
    for mistake, entered in wrong.items():
        if slips[mistake].picks == key.picks and all(map(overlap, right, entered)):
            right = list(_cleared(part, key, right, entered))
    fields: list[Field] = []
    for n, label in enumerate(shape.labels):
        caught = {mistake: hull(entered[n]) for mistake, entered in wrong.items() if not overlap(right[n], entered[n])}
        fields.append(_box(part, label, key.numbers[n], right[n], caught, powers[n]))
    if shape.options:
        picked = {mistake: slip.picks for mistake, slip in slips.items() if slip.picks != key.picks}
        fields.append(Choice(shape.options, shape.many, key.picks, picked))
    blind = any(all(mistake not in field.wrong for field in fields) for mistake in slips)
    return Asked(part, shape.lead, fields, blind)


def _decimal(value: float) -> Decimal:
    return Context(10).create_decimal(f"{value:.14e}")


def _power(key: float, part: Part, keypad: Keypad) -> int:
    """The power of ten that stands after the box. A part that asks for decimal places is never rescaled."""
    return _decimal(key).adjusted() if 0 < abs(key) < keypad.smallest and part.digits is None else 0


def _entered(part: Part, slip: Filled, powers: list[int], keypad: Keypad) -> Iterator[list[Stretch]]:
    """What the platform may get in each box from someone who makes this mistake."""
    for value, power in zip(slip.numbers, powers, strict=True):
        typed = typed_as(value, value, part.digits, part.tolerance)
        yield [blurred(stretch, MAX_PLACES - power) for stretch in typed] if keypad.coarse else typed


def _accepted(problem: Problem, part: Part, shape: Shape, key: Filled) -> Iterator[list[Stretch]]:
    """What each box accepts.

    Students divide an equation's rounded coefficients by one another, at any scale. So there a box also accepts what
    lies between the right decimals, except the values of mistakes that come too near the key to be named.
    """
    derivation, rules = problem.derivation, (part.digits, part.tolerance)
    near = []
    if shape.divided:
        values = (Reworking(derivation, swapped=mistake.formulas).value(part.name) for mistake in derivation.mistakes)
        near = [filled for value in values if value and (filled := shape.fill(value))]
    for n, spans in enumerate(_honest(problem, part, shape, key)):
        between = [around(*span, *rules) for span in spans if shape.divided]
        for slip in near:
            between = without(between, typed_as(slip.numbers[n], slip.numbers[n], *rules))
        yield merged([*between, *(stretch for span in spans for stretch in typed_as(*span, *rules))])


def _honest(problem: Problem, part: Part, shape: Shape, key: Filled) -> list[list[Span]]:
    """For each box, the values that honest rounding along the way can reach."""
    derivation, step = problem.derivation, problem.derivation[part.name]
    if part.tolerance or not key.numbers:
        return [[(x, x)] for x in key.numbers]
    work = Reworking(derivation)
    if not step.result.names:
        return _bands(work, part.name, list(key.numbers))
    # A region between thresholds is asked by those same numbers.
    ends = sorted((derivation[name].value, name) for name in members(derivation, part.name))
    if len(ends) == len(key.numbers) and all(isclose(end, x) for (end, _), x in zip(ends, key.numbers, strict=True)):
        return [_bands(work, name, [value])[0] for value, name in ends]
    return _near_landings(work, part, shape, key)


def _bands(work: Reworking, name: str, exact: list[float]) -> list[list[Span]]:
    """For each entry of a number, a set or a matrix, all that our own marking allows for."""
    *_, reached = honest_values(work, name, exact)
    return [joined(values, CLOSE) for values in reached]


def _near_landings(work: Reworking, part: Part, shape: Shape, key: Filled) -> list[list[Span]]:
    """For each number of a formula, where the commonest habits of rounding land, and what lies between near ones."""
    trees = [work.derivation[part.name].result.tree, *landings(work, part.name)]
    if shape.divided and part.digits is None:
        trees += [in_decimals(trees[0], digits, work.derivation.features) for digits in (3, 4)]
    reached = [filled.numbers for tree in trees if (filled := shape.fill(tree))]
    spans = []
    for true, values in zip(key.numbers, zip(*reached, strict=True), strict=True):
        near = [x for x in values if abs(x - true) <= SMALL_EFFECT * abs(true)]
        spans.append([(min(near), max(near)), *((x, x) for x in values if x not in near)])
    return spans


def _cleared(part: Part, key: Filled, right: list[list[Stretch]], slip: list[list[Stretch]]) -> Iterator[list[Stretch]]:
    """Rounding along the way never takes in a known mistake. The key's own rounding always stays."""
    for true, stretches, holes in zip(key.numbers, right, slip, strict=True):
        own = typed_as(true, true, part.digits, part.tolerance)
        yield stretches if overlap(own, holes) else merged([*own, *without(stretches, holes)])


def _box(part: Part, label: str, true: float, right: list[Stretch], wrong: dict[int, Stretch], power: int) -> Box:
    key = _decimal(true)

    def scaled(stretch: Stretch) -> Stretch:
        return stretch[0].scaleb(-power), stretch[1].scaleb(-power)

    short = [x.scaleb(-power) for x in _imprecise(part, true, key) if not overlap([*right, *wrong.values()], [(x, x)])]
    caught = {mistake: scaled(stretch) for mistake, stretch in wrong.items()}
    return Box(label, power, key.scaleb(-power), list(map(scaled, right)), caught, short)


def _imprecise(part: Part, true: float, key: Decimal) -> Iterator[Decimal]:
    """The key at too few digits, where our own marking gives that part of the points."""
    question = Question("number", decimal(true), digits=part.digits, tolerance=part.tolerance)
    for short in sorted({Context(digits, mode).plus(key) for digits in (1, 2) for mode in (ROUND_HALF_UP, ROUND_DOWN)}):
        answer = read(f"{short:f}", question)
        if not isinstance(answer, Invalid) and compare(answer, question).status == "imprecise":
            yield short
