"""An exercise's numbers: drawn for a student or taken from the textbook, and written into its model."""

import re
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from math import isfinite, prod
from random import Random
from typing import Any

from msgspec.structs import replace

from symbayes.calculus.tidy import tidy
from symbayes.course.exercises import Draw, ExerciseKeys, Option
from symbayes.errors import InputError
from symbayes.files import unknown
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import Unreadable, parse_authored
from symbayes.formula.plain import plain
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import Expr, Group, Matrix, Num, names, substitute, vector, walk
from symbayes.models.keys import Value
from symbayes.models.values import is_feature
from symbayes.wording import phrase

Numbers = dict[str, Expr]
# Formulas that feed on each other can double in size at every line.
MAX_NODES = 2000
# The keys of a model whose values are words, and never formulas.
_WORDS = ("name", "name_zh", "rule")


def formula(text: str, known: Iterable[str], place: str) -> Expr:
    try:
        return parse_authored(text, known)
    except Unreadable as error:
        raise InputError(error.cause, place) from None


def require_small(tree: Expr, place: str) -> Expr:
    if len(walk(tree)) > MAX_NODES:
        raise InputError(phrase("course.too-large", limit=MAX_NODES), place)
    return tree


def _value(option: Option | list[Value], numbers: Numbers, place: str) -> Expr:
    if isinstance(option, list):
        rows = [[_value(cell, numbers, place) for cell in row] for row in option if isinstance(row, list)]
        if not option or (rows and (len(rows) < len(option) or len({len(row) for row in rows}) > 1 or not rows[0])):
            raise InputError(phrase("course.not-a-matrix"), place)
        return Matrix(tuple(map(tuple, rows))) if rows else vector(_value(cell, numbers, place) for cell in option)
    return _worked_out(substitute(formula(str(option), numbers, place), numbers), option, place)


@lru_cache(maxsize=4096)
def _worked_out(tree: Expr, option: Value, place: str) -> Expr:
    require_small(tree, place)
    try:
        value = reduce(tree)
        if not names(value) and not isinstance(value, Matrix | Group) and not isfinite(evaluate(value)):
            raise Undefined
        if isinstance(value, Num):
            return Num(value.value)  # without the digits that were typed, so that 0.50 is 0.5
        return tidy(value, "collected", sorted(filter(is_feature, names(value))))
    except Undefined:
        raise InputError(phrase("models.not-a-number", value=option), place) from None


def _grid(draw: Draw, numbers: Numbers, place: str) -> tuple[Fraction, Fraction, int]:
    """Return the first value of a range, its step, and how many values it has."""
    ends = [_value(end, numbers, place) for end in (draw.low, draw.high, draw.step) if end is not None]
    for name in sorted({name for end in ends for name in names(end)}):
        raise unknown("course.not-drawn-yet", name, list(numbers), place)
    match ends:
        case [Num(low), Num(high), Num(step)] if step > 0 and low <= high:
            return low, step, (high - low) // step + 1
    raise InputError(phrase("course.bad-range"), place)


def _fill(keys: ExerciseKeys, pick: Callable[[str, Draw, Numbers, str], Expr]) -> Numbers:
    numbers: Numbers = {}
    for name, draw in keys.draws.items():
        place = f"draw.{name}"
        if is_feature(name) or name in ("e", "pi", "inf"):
            raise InputError(phrase("course.reserved", name=name), place)
        if isinstance(draw, Draw) and (draw.choose is None) == (draw.low is None and draw.high is None):
            raise InputError(phrase("course.bad-range"), place)
        numbers[name] = pick(name, draw, numbers, place) if isinstance(draw, Draw) else _value(draw, numbers, place)
    return numbers


def drawn(keys: ExerciseKeys, rng: Random) -> Numbers:
    def pick(name: str, draw: Draw, numbers: Numbers, place: str) -> Expr:
        if draw.choose:
            return _value(rng.choice(draw.choose), numbers, place)
        low, step, count = _grid(draw, numbers, place)
        return Num(low + step * rng.randrange(count))

    return _fill(keys, pick)


def from_textbook(keys: ExerciseKeys) -> Numbers:
    def pick(name: str, draw: Draw, numbers: Numbers, place: str) -> Expr:
        if draw.textbook is None:
            raise InputError(phrase("course.no-textbook"), place)
        return _value(draw.textbook, numbers, place)

    return _fill(keys, pick)


def as_issued(keys: ExerciseKeys, issued: Mapping[str, Expr]) -> Numbers:
    """Return the numbers that were drawn before, with those that follow from them worked out anew."""

    def pick(name: str, draw: Draw, numbers: Numbers, place: str) -> Expr:
        if name not in issued:
            raise InputError(phrase("course.new-draw"), place)
        return issued[name]

    # A new draw that only steers the ranges of other draws has no part in a problem that is already drawn.
    in_ranges, in_model = (set(re.findall(r"[A-Za-z]\w*", str(part))) for part in (keys.drawn.values(), keys.model))
    steering = (keys.drawn.keys() - issued.keys()) & (in_ranges - in_model)
    return _fill(replace(keys, draws={name: draw for name, draw in keys.draws.items() if name not in steering}), pick)


def ways(keys: ExerciseKeys, numbers: Numbers) -> int:
    """Return how many choices were open to the draw that gave these numbers."""
    return prod(len(draw.choose) if draw.choose else _grid(draw, numbers, "draw")[2] for draw in keys.drawn.values())


def model_with(data: Any, numbers: Numbers) -> Any:
    """Return a model's data, with the numbers put into every formula that names one."""
    if isinstance(data, dict):
        return {key: item if key in _WORDS else model_with(item, numbers) for key, item in data.items()}
    if isinstance(data, list):
        return [model_with(item, numbers) for item in data]
    if not isinstance(data, str):
        return data
    try:
        tree = parse_authored(data, numbers)
    except Unreadable:
        return data  # a word, or a fault that the model's own reader will name with its key
    if names(tree).isdisjoint(numbers):
        return data
    try:
        return _data(reduce(require_small(substitute(tree, numbers), "")))
    except Undefined:
        raise InputError(phrase("models.not-a-number", value=data)) from None


def _data(tree: Expr) -> Any:
    if isinstance(tree, Matrix):
        return [_data(row[0]) if len(row) == 1 else list(map(_data, row)) for row in tree.rows]
    return int(tree.value) if isinstance(tree, Num) and tree.value.denominator == 1 else plain(tree)
