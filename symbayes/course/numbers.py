"""The numbers in an answer of any kind: its entries, members, coefficients and ends."""

from collections.abc import Callable, Hashable
from math import isfinite
from typing import NamedTuple

import numpy as np

from symbayes.derivation.rounding import written
from symbayes.derivation.values import NUMBERS, NotNumeric, Polynomial, Value, gap
from symbayes.formula.polynomial import in_order
from symbayes.formula.tree import Group, Logic, Relation, logic_of, rebuild, with_children

_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Row(NamedTuple):
    """Numbers that belong together. Rows with one ``place`` may come in any order, as the members of a set do.

    A row is one number, except for a ``relation``. That is divided by its first coefficient, and its row has the other
    coefficients and then the right side.
    """

    place: Hashable
    numbers: list[Value]
    relation: bool = False


def mapped(value: Value, change: Callable[[Row], list[Value]], place: tuple[Hashable, ...] = ()) -> Value:
    """Return the value with other numbers in each row. Raises NotNumeric for a formula that is no polynomial."""
    if type(value) in NUMBERS:
        return change(Row(place, [value]))[0] if isfinite(value) else value
    if type(value) is np.ndarray:
        entries = [mapped(entry, change, (*place, n)) for n, entry in enumerate(value.flat)]
        return np.array(entries, dtype=object).reshape(value.shape)
    if type(value) is Polynomial:
        terms = in_order(m for m, weight in value.terms.items() if float(weight)) or [()]
        return Polynomial({m: mapped(value.terms.get(m, 0.0), change, (*place, *m)) for m in terms})
    if type(value) is Logic or (type(value) is Group and value.brackets == "{}"):
        return rebuild(value, lambda item: mapped(item, change, place))
    if type(value) is Group:
        return with_children(value, [mapped(item, change, (*place, n)) for n, item in enumerate(value.items)])
    if type(value) is Relation:
        links = zip(value.sides, value.sides[1:], value.signs, strict=False)
        parts = tuple(_relation(left, right, sign, change) for left, right, sign in links)
        return logic_of("and", parts)
    raise NotNumeric


def _relation(left: Value, right: Value, sign: str, change: Callable[[Row], list[Value]]) -> Relation:
    found = gap(left, right)
    terms = found.terms if type(found) is Polynomial else {}
    monomials, constant = in_order(m for m, weight in terms.items() if m and float(weight)), terms.get((), 0.0)
    if not monomials or not isfinite(constant):
        return Relation((left, right), (sign,))
    lead, *others = monomials
    ratios = [written(terms[m]) / terms[lead] for m in others]
    ratios.append(-(written(constant) if others else constant) / terms[lead])
    *weights, side = change(Row(tuple(monomials), ratios, relation=True))
    scaled: Value = Polynomial({lead: 1.0, **dict(zip(others, weights, strict=True))})
    return Relation((scaled, side), (sign if float(terms[lead]) > 0 else _REVERSED.get(sign, sign),))


def rows_of(value: Value) -> list[Row]:
    """Return the value's rows; none if it is not made of numbers."""
    if (number := lone_number(value)) is not None:
        return [Row((), [number])]
    rows: list[Row] = []

    def keep(row: Row) -> list[Value]:
        rows.append(row)
        return row.numbers

    try:
        mapped(value, keep)
    except NotNumeric:
        return []
    return rows


def flat(rows: list[Row]) -> list[Value]:
    return [number for row in rows for number in row.numbers]


def refilled(value: Value, numbers: list[Value]) -> Value:
    """Return the value with these numbers for those of its rows, in order."""
    remaining = iter(numbers)
    return mapped(value, lambda row: [next(remaining) for _ in row.numbers])


def paired(key: list[Row], other: list[Row]) -> list[Value] | None:
    """Return the numbers of ``other`` in the order of the key's; None if some row of the key has no counterpart."""
    if len(key) == len(other) == 1:
        return other[0].numbers if (key[0].place, key[0].relation) == (other[0].place, other[0].relation) else None
    ours, theirs = _by_place(key), _by_place(other)
    found: list[Value] = []
    for row in key:
        own, options = ours[row.place, row.relation], theirs.get((row.place, row.relation))
        if not options:
            return None
        if len(options) == 1:
            found += options[0]
        elif len(options) == len(own) and len(row.numbers) == 1:
            rank = sorted(own, key=_first).index(row.numbers)
            found += sorted(options, key=_first)[rank]
        else:
            found += _nearest(row.numbers, options)
    return found or None


def _by_place(rows: list[Row]) -> dict[Hashable, list[list[Value]]]:
    found: dict[Hashable, list[list[Value]]] = {}
    for row in rows:
        found.setdefault((row.place, row.relation), []).append(row.numbers)
    return found


def _first(numbers: list[Value]) -> float:
    return float(numbers[0])


def _nearest(numbers: list[Value], options: list[list[Value]]) -> list[Value]:
    return min(options, key=lambda option: sum(abs(float(a) - float(b)) for a, b in zip(numbers, option, strict=True)))


def is_ordered(rows: list[Row]) -> bool:
    """Return whether each row has a place of its own, so that pairing rows is all there is to comparing two answers."""
    return len({row.place for row in rows}) == len(rows)


def lone_number(value: Value) -> float | None:
    """Return the value of a number, or of a set with one number in it."""
    if type(value) is Group and value.brackets == "{}" and len(value.items) == 1:
        value = value.items[0]
    return value if type(value) is float and isfinite(value) else None
