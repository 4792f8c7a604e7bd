"""How far honest rounding can move a result, to first order.

Someone who works by hand notes each inexact product, quotient and function value at three significant digits, looks z
up at two decimals, and reads Φ from a table of four places. Short exact results are carried whole. Most
people carry sums whole too, so their rounding is counted apart.

A ``Noted`` number remembers what it was worked from, so one pass backwards finds its ``margin``. That pass visits each
operation once, however long the chain is.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import count
from math import floor, hypot, isfinite, log10
from operator import attrgetter
from typing import Any, NamedTuple

DIGITS = 3  # the significant digits that a rounded number needs
Z_PLACES, TABLE_PLACES, TABLE_END = 2, 4, 3.5
# Many roundings seldom all lean one way. Their sum is within this many root sums of squares 99 times in 100.
SPREAD = 1.5
# A little is added for the terms of second order.
SLACK = 1.05
# A slope is measured over this share of a number. A change in the result of less than the second share is noise.
NUDGE, _NOISE = 1e-7, 1e-13

# What a number was worked from, with its slope in each.
Slopes = tuple[tuple["Noted", float], ...]

_serial = count()


def half_unit(value: float, digits: int = DIGITS) -> float:
    """Return the most that rounding to so many significant digits can move the value."""
    return 5 * 10.0 ** (floor(log10(abs(value))) - digits) if value and isfinite(value) else 0.0


def _ends_within(value: float, places: int) -> bool:
    return abs(round(value, places) - value) <= 1e-13 * abs(value)


def _is_short(value: float) -> bool:
    """Return whether the value has at most four significant digits or three decimals, as 0.3725 and 748.225 do."""
    return not (value and isfinite(value)) or _ends_within(value, max(3, 3 - floor(log10(abs(value)))))


class Noted:
    """A number as it is written down. ``error`` bounds its own rounding, and ``inputs`` has each operand's slope.

    Roundings with one ``source`` are the same rounding: ln 2π is noted alike wherever it occurs, and so it cancels.
    """

    __slots__ = ("error", "exact", "inputs", "is_total", "serial", "source", "value")

    def __init__(self, value: float, inputs: Slopes = (), error: float = 0.0) -> None:
        self.value, self.inputs, self.error, self.serial = value, inputs, error, next(_serial)
        self.exact: bool = not error and all(operand.exact for operand, _ in inputs)
        self.source: Hashable = None
        self.is_total = False

    def __float__(self) -> float:
        return self.value

    def __neg__(self) -> "Noted":
        return Noted(-self.value, ((self, -1.0),))

    def __add__(self, other: Any) -> Any:
        if type(other) is not Noted:
            return self + Noted(other) if type(other) is float else NotImplemented
        return Noted(self.value + other.value, ((self, 1.0), (other, 1.0)))

    def __mul__(self, other: Any) -> Any:
        if type(other) is not Noted:
            return self * Noted(other) if type(other) is float else NotImplemented
        if (self.exact and not self.value) or (other.exact and not other.value):
            return Noted(0.0)
        make = Noted if 1 in (abs(self.value), abs(other.value)) else noted
        return make(self.value * other.value, ((self, other.value), (other, self.value)))

    def __truediv__(self, other: Any) -> Any:
        if type(other) is not Noted:
            return self / Noted(other) if type(other) is float else NotImplemented
        other = written(other)
        value = self.value / other.value
        if self.exact and not value:
            return Noted(0.0)
        make = Noted if abs(other.value) == 1 else noted
        return make(value, ((self, 1 / other.value), (other, -value / other.value)))

    def __rtruediv__(self, other: float) -> Any:
        return Noted(other) / self

    __radd__, __rmul__ = __add__, __mul__


def noted(value: float, inputs: Slopes = ()) -> Noted:
    """Return a result that is written down at three digits, unless it is exact and short."""
    result = Noted(value, inputs)
    if not (result.exact and _is_short(value)):
        result.error, result.exact = half_unit(value), False
    return result


def written(number: Any) -> Any:
    """Return the number noted even if it is a sum, as a divisor and an equation's coefficient are."""
    is_sum = type(number) is Noted and not (number.exact or number.error)
    return noted(number.value, ((number, 1.0),)) if is_sum else number


def applied(name: str, function: Callable[..., float], args: list[Noted]) -> Noted:
    """Return a function's value as a calculator or a table gives it."""
    if name in ("Phi", "Q") and isfinite(args[0].value) and not _ends_within(args[0].value, Z_PLACES):
        z = args[0]  # If z was itself noted, looking it up is that same rounding.
        args = [Noted(z.value, z.inputs if z.error else ((z, 1.0),), max(z.error, 10.0**-Z_PLACES / 2))]
    [(value, inputs)] = linearised(lambda point: [function(*point)], args)
    if name in ("abs", "max", "min"):
        return Noted(value, inputs)
    result = Noted(value) if name in ("floor", "ceil", "sign", "heaviside") else noted(value, inputs)
    tabled = name == "Phiinv" or (name in ("Phi", "Q") and abs(args[0].value) < TABLE_END and value < 0.1)
    if tabled:
        places = Z_PLACES if name == "Phiinv" else TABLE_PLACES
        result.error = 10.0**-places / 2 if inputs else abs(round(value, places) - value)
        result.source = name, value
    return result


def linearised(
    function: Callable[[list[float]], Iterable[float]], numbers: Sequence[Noted | float]
) -> list[tuple[float, Slopes]]:
    """Return each result of a function of these numbers, with its slope in each inexact one.

    Equal numbers move together, since they are rounded alike. So a symmetric matrix stays symmetric.
    """
    point = [float(number) for number in numbers]
    results = [float(result) for result in function(point)]
    movable = [number if type(number) is Noted and not number.exact else None for number in numbers]
    slopes: list[Slopes] = [()] * len(results)
    for value, number in {each.value: each for each in movable if each and isfinite(each.value)}.items():
        step = NUDGE * (value or 1.0)
        nudged = function([x - step if each and x == value else x for x, each in zip(point, movable, strict=True)])
        for n, (result, other) in enumerate(zip(results, nudged, strict=True)):
            if abs(result - other) > _NOISE * abs(result):
                slopes[n] += ((number, float(result - other) / step),)
    return list(zip(results, slopes, strict=True))


class Margin(NamedTuple):
    """How far rounding on the way can move a result: as a rule, and for someone who rounds sums too."""

    usual: float = 0.0
    with_sums: float = 0.0


def margin(result: Noted | float) -> Margin:
    """Return how far rounding on the way can move the result. The rounding of the result itself is left out."""
    if not isinstance(result, Noted) or result.exact:
        return Margin()
    slopes: dict[Noted, float] = {result: 1.0}
    reached = [result]
    for number in reached:
        for operand, _ in number.inputs:
            if not operand.exact and operand not in slopes:
                slopes[operand] = 0.0
                reached.append(operand)
    shifts: dict[Hashable, float] = defaultdict(float)
    sum_shifts: dict[Hashable, float] = defaultdict(float)
    for number in sorted(reached, key=attrgetter("serial"), reverse=True):
        slope = slopes[number]
        for operand, partial in number.inputs:
            if not operand.exact:
                slopes[operand] += slope * partial
        outwards = slope if number.value > 0 else -slope
        if number.error:
            shifts[number.source or abs(number.value)] += outwards * number.error
        elif number.is_total:
            sum_shifts[abs(number.value)] += outwards * half_unit(number.value)
    usual, both = (_combined(found, result) for found in (shifts, sum_shifts | shifts))
    return Margin(usual, both)


def _combined(shifts: dict[Hashable, float], result: Noted) -> float:
    sizes = [abs(shift) for source, shift in shifts.items() if source != abs(result.value)]
    found = SLACK * min(sum(sizes), SPREAD * hypot(*sizes))
    return found if isfinite(found) else 0.0
