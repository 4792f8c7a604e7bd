"""The value of a scalar formula, and the stretch over which its rounded numbers can move it."""

from collections.abc import Mapping, Set
from fractions import Fraction
from functools import lru_cache
from math import inf
from sys import float_info
from typing import Any

from msgspec import Struct

from symbayes.derivation.rounding import DIGITS
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.error_bounds import Doubles, Doubt, Estimate
from symbayes.formula.numeric import MAX_DIGITS, estimate, refine
from symbayes.formula.reduce import reduce
from symbayes.formula.survey import survey
from symbayes.formula.tree import Add, Call, Expr, Integral, Name, Neg, Num, Pow, walk
from symbayes.marking.budget import spend
from symbayes.marking.precision import CLOSE, KEYED, TYPED, Reach, Stretch, rounded, spread
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Grade

Point = Mapping[str, Any]
NOWHERE: Point = {}
_NONE: Set[str] = frozenset()

TRUSTED = 1e-11  # A double whose error is below this share of it is taken as it is.
ROUGH = 1e-3  # The same, where only its sign and its size matter.
SAME_DIGITS = 50  # Exact values that agree this far are equal.
_WORKING_DIGITS = 150
_SLOW = {"Phiinv": 300, "factorial": 60} | dict.fromkeys(("Phi", "Q", "erf", "erfc"), 30)
_STEPS = 8  # Across a number's rounding, where the value does not move evenly.
_IN_DIGITS = 20  # What mpmath costs, in doubles.
_PER_INTEGRAL = 500


class Band(Struct, frozen=True, gc=False):
    """A value, with where the true one may be for full marks and for half. Doubles, or mpmath's beyond their range."""

    value: Any
    tight: Stretch
    loose: Stretch
    nil: bool = False  # Whether rounding may account for all of it, as in 0.693 - ln(2).

    def earning(self, grade: Grade) -> Stretch:
        return self.tight if grade is RIGHT else self.loose


class Gauge:
    """A marked tree, ready to be worked out at many points."""

    __slots__ = ("_closed", "cost", "looked_up", "numbers", "slow", "tree", "variables")

    def __init__(self, tree: Expr) -> None:
        self.tree = tree
        self._closed: Estimate | None = None
        self.numbers: Mapping[str, Fraction] = NOWHERE
        self.variables: Set[str] = _NONE
        self.looked_up: Set[str] = _NONE  # The numbers that are all of the argument of Φ or Q.
        self.cost, self.slow = 1, _IN_DIGITS
        if type(tree) is Num:
            self._closed = _rational(tree.value)
            return
        if name := lone(tree):
            self.numbers = {name: (value := rounded(name).value)}
            self._closed = _rational(value) if type(tree) is Name else None
            return
        held = survey(tree)
        self.variables = held.names
        if held.names and (marks := [name for name in held.names if name[0] in (TYPED, KEYED)]):
            self.numbers = {name: rounded(name).value for name in sorted(marks)}  # In one order in every process.
            self.variables = held.names.difference(marks)
            self.looked_up = {lone(call.args[0]) for call in held.calls if call.function in ("Phi", "Q")}
        slow = quadrature = 0
        for call in held.calls:
            slow += _SLOW.get(call.function, 4)
        if Integral in held.sorts:
            quadrature = sum(_PER_INTEGRAL + 60 * len(walk(n.body)) for n in held.nodes if type(n) is Integral)
        self.slow = (slow + len(held.nodes)) * _IN_DIGITS + quadrature
        self.cost = len(held.nodes) + quadrature

    def rough(self, point: Point) -> tuple[float, float]:
        """Return the value and its error in doubles alone. The error is infinite where they cannot tell."""
        spend(self.cost + 3)
        return estimate(self.tree, {**self.numbers, **point} if self.numbers else point)

    def at(self, point: Point = NOWHERE, trusted: float = TRUSTED) -> Estimate:
        """Return the value and its error bound, which is below the share ``trusted`` of it; nan if it is not real."""
        if point and (self.variables or self.numbers):
            return self._careful(point, _WORKING_DIGITS, trusted)
        if self._closed is None:
            self._closed = self._careful(point, MAX_DIGITS, TRUSTED)
        return self._closed

    def _careful(self, point: Point, most: int, trusted: float) -> Estimate:
        value, error = self.rough(point)
        if value != value or error <= trusted * abs(value):
            return value, error
        values = {**self.numbers, **point}
        spend(2 * self.slow)
        found, slack = refine(self.tree, values, 17, _WORKING_DIGITS)
        if not found and slack and most > _WORKING_DIGITS:
            spend(8 * self.slow)
            found, slack = refine(self.tree, values, _WORKING_DIGITS, most)
        if not found or found != found or abs(found) == inf:
            # At a point, fewer digits are tried, so a value that cancelled through them all may yet be there.
            return float(found), float(slack) if most == _WORKING_DIGITS else 0.0
        slack += abs(found) * 1e-15
        return (float(found), float(slack)) if 1e-150 < abs(found) < 1e150 else (found, slack)

    def reach(self, name: str) -> tuple[Reach, Reach]:
        """Return a number's tight and loose reach.

        Inside a formula a short decimal is meant exactly, unless it is a z of two decimals. Two digits may still agree
        loosely, but not a half or a quarter beside longer numbers, as in ``2.5 - 1.099``.
        """
        number = rounded(name)
        if number.digits >= DIGITS or lone(self.tree) == name:
            return number.tight, number.loose
        share = 0.005 / float(number.value) if name in self.looked_up and number.exponent == -2 else CLOSE
        plain = 4 % number.value.denominator == 0 and any(rounded(other).digits >= DIGITS for other in self.numbers)
        tight = number.tight if self.variables else (share, share)
        return tight, tight if plain or number.digits == 1 or share > CLOSE else number.loose

    def band(self, point: Point = NOWHERE, trusted: float = TRUSTED) -> Band:
        value, error = self.at(point if self.variables else NOWHERE, trusted)
        if not self.numbers:
            return Band(value, (value - error, value + error), (value - error, value + error))
        if name := lone(self.tree):
            number = rounded(name)
            return Band(value, spread(value, number.tight), spread(value, number.loose))
        ends = [[value - error, value + error], [value - error, value + error]]
        for name in self.numbers if value == value else ():
            shifts: dict[Reach, list[Any]] = {}
            for reach, stretch in zip(self.reach(name), ends, strict=True):
                if reach not in shifts:
                    shifts[reach] = self._shifts(point, value, name, reach)
                stretch[0] += min(shifts[reach])
                stretch[1] += max(shifts[reach])
        return Band(value, (ends[0][0], ends[0][1]), (ends[1][0], ends[1][1]))

    def _shifts(self, point: Point, value: Any, name: str, reach: Reach) -> list[Any]:
        """Return how far one number can move the value, each way. If not evenly, the extremes may lie on the way."""

        def shift(share: float) -> Any:
            return self.at({**point, name: moved_to(name, share)}, ROUGH)[0] - value

        down, up = shift(-reach[0]), shift(reach[1])
        found = [down, up]
        if not abs(down * reach[1] + up * reach[0]) <= abs(up * reach[0]) / 20 and abs(down) + abs(up) != inf:
            path = [shift(n * (reach[0] + reach[1]) / _STEPS - reach[0]) for n in range(-1, _STEPS + 2)]
            turns = (
                three
                for three in zip(path, path[1:], path[2:], strict=False)
                if (three[1] - three[0]) * (three[2] - three[1]) < 0
            )
            found = [*path[1:-1], *(b + max(b - a, b - c, key=abs) for a, b, c in turns)]
        return [0.0, *(each for each in found if abs(each) < inf)]


def _rational(value: Fraction) -> Estimate | None:
    """Return a short fraction as a double with its error, or None for one that needs more care."""
    top, bottom = value.as_integer_ratio()
    if not abs(top) < 10**15 > bottom:
        return None
    return top / bottom, 0 if bottom == 1 else abs(top) / bottom * float_info.epsilon


gauge = lru_cache(maxsize=4096)(Gauge)


def may_vanish(side: Gauge, point: Point) -> Grade:
    """Tell whether the function's rounded numbers could make it zero here."""
    value, error = side.rough(point)
    if abs(value) <= error < inf:
        return RIGHT
    band = side.band(point, ROUGH)
    return RIGHT if band.tight[0] <= 0 <= band.tight[1] else LOOSE if band.loose[0] <= 0 <= band.loose[1] else WRONG


def moved_to(name: str, share: float) -> float | Fraction:
    """Return a rounded number, made larger by a share of itself."""
    number = rounded(name)
    if abs(number.exponent) + number.digits < 250:
        return float(number.value) * (1 + share)
    return number.value * Fraction(1 + share)


def lone(tree: Expr) -> str:
    """Return the name of the rounded number that this tree is, apart from its sign."""
    while type(tree) is Neg:
        tree = tree.arg
    return tree.id if type(tree) is Name and tree.id[0] in (TYPED, KEYED) else ""


class _ModerateDoubles(Doubles):
    """A pass that gives up at any value so small, so large or so near 1 that doubles may have lost a part of it."""

    def of(self, tree: Expr) -> Estimate:
        value, error = Doubles.of(self, tree)
        size = abs(value)
        if size and not 1e-6 < size < 1e6:
            raise Doubt
        if type(tree) is Num:
            if tree.value.denominator > 1e6:
                raise Doubt
        elif type(tree) in (Call, Pow) and abs(size - round(size)) <= 1e-9 * size and error:
            raise Doubt
        return value, error


def identical(first: Expr, second: Expr, point: Point = NOWHERE) -> bool:
    """Tell whether two exact values are the same, however nearly alike they are."""
    if type(first) is Num and type(second) is Num:
        return first.value == second.value
    if first == second:
        return True
    try:
        (a, error), (b, slack) = map(_ModerateDoubles(point).of, (first, second))
        if error + slack < 1e-13 * abs(a):
            return bool(abs(a - b) <= error + slack)
    except (ArithmeticError, ValueError, KeyError):  # A KeyError is a rounded number, taken below as it stands.
        pass
    gap: Expr = Add((first, Neg(second)))
    try:
        gap = gap if point else reduce(gap)
    except Undefined:
        return False
    if type(gap) is Num:
        return not gap.value
    measured = Gauge(gap)
    spend(measured.slow)
    return not refine(gap, {**measured.numbers, **point}, SAME_DIGITS, SAME_DIGITS)[0]
