"""The value of a scalar formula, and the stretch over which its rounded numbers can move it."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from symbayes.formula.arithmetic import Undefined
from symbayes.formula.estimators import Estimate
from symbayes.formula.numeric import MAX_DIGITS, estimate, refine
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import Add, Call, Expr, Integral, Name, Neg, Num, children
from symbayes.marking.effort import spend
from symbayes.marking.precision import KEYED, TYPED, Reach, Stretch, rounded, spread

Point = Mapping[str, Any]
NOWHERE: Point = {}

TRUSTED = 1e-11  # A double whose error is below this share of it is taken as it is.
SAME_DIGITS = 50  # Exact values that agree this far are equal.
_WORKING_DIGITS = 150
_SLOW = {"Phiinv": 300, "factorial": 60} | dict.fromkeys(("Phi", "Q", "erf", "erfc"), 30)
_IN_DIGITS = 40  # What mpmath costs, in doubles.
_PER_INTEGRAL = 2500


class Band(NamedTuple):
    """A value, with where the true one may be for full marks and for half. Doubles, or mpmath's beyond their range."""

    value: Any
    tight: Stretch
    loose: Stretch


class Gauge:
    """A marked tree, ready to be worked out at many points."""

    __slots__ = ("_closed", "cost", "free", "numbers", "slow", "tree", "whole")

    def __init__(self, tree: Expr) -> None:
        self.tree = tree
        self.numbers: dict[str, Fraction] = {}
        self.whole: set[str] = set()  # The numbers that are all of a function's argument.
        self.free = False
        self.cost = self.slow = 0
        self._closed: Estimate | None = None
        stack = [tree]
        while stack:
            node = stack.pop()
            self.cost += 1
            if type(node) is Name:
                if node.id[0] in (TYPED, KEYED):
                    self.numbers[node.id] = rounded(node.id).value
                else:
                    self.free = True
            elif type(node) is not Num:
                stack += children(node)
                if type(node) is Integral:
                    self.cost += _PER_INTEGRAL + 150 * Gauge(node.body).cost
                    self.slow -= _PER_INTEGRAL + 140 * Gauge(node.body).cost
                elif type(node) is Call:
                    self.slow += _SLOW.get(node.function, 4)
                    self.whole.update(filter(None, map(lone, node.args)))
        self.slow = max(self.slow + self.cost, 1) * _IN_DIGITS + self.cost

    def rough(self, point: Point) -> tuple[float, float]:
        """In doubles alone: the error is infinite where they cannot tell."""
        spend(self.cost + 3)
        return estimate(self.tree, {**self.numbers, **point} if self.numbers else point)

    def at(self, point: Point = NOWHERE) -> Estimate:
        """The value, good to eleven digits, and a bound on its error; nan where it is not real."""
        if point:
            return self._careful(point, _WORKING_DIGITS)
        if self._closed is None:
            self._closed = self._careful(point, MAX_DIGITS)
        return self._closed

    def _careful(self, point: Point, most: int) -> Estimate:
        value, error = self.rough(point)
        if value != value or error <= TRUSTED * abs(value):
            return value, error
        values = {**self.numbers, **point}
        spend(2 * self.slow)
        found, slack = refine(self.tree, values, 17, _WORKING_DIGITS)
        if not found and slack and most > _WORKING_DIGITS:
            spend(8 * self.slow)
            found, slack = refine(self.tree, values, _WORKING_DIGITS, most)
        if not found or found != found or abs(found) == float("inf"):
            return float(found), 0.0
        slack += abs(found) * 1e-15
        return (float(found), float(slack)) if 1e-150 < abs(found) < 1e150 else (found, slack)

    def reach(self, name: str) -> tuple[Reach, Reach]:
        """A number's tight and loose reach. One digit, as in ``0.5*ln(2)``, is meant exactly unless it stands alone."""
        number = rounded(name)
        alone = number.digits > 1 or name in self.whole or lone(self.tree) == name
        return number.tight, number.loose if alone else number.tight

    def band(self, point: Point = NOWHERE) -> Band:
        value, error = self.at(point if self.free else NOWHERE)
        if name := lone(self.tree):
            number = rounded(name)
            return Band(value, spread(value, number.tight), spread(value, number.loose))
        ends = [[value - error, value + error], [value - error, value + error]]
        for name in self.numbers if value == value else ():
            shifts: dict[Reach, list[Any]] = {}
            for reach, stretch in zip(self.reach(name), ends, strict=True):
                if reach not in shifts:
                    moved = (self.at({**point, name: moved_to(name, share)})[0] for share in (-reach[0], reach[1]))
                    shifts[reach] = [0.0, *(end - value for end in moved if abs(end) < float("inf"))]
                stretch[0] += min(shifts[reach])
                stretch[1] += max(shifts[reach])
        return Band(value, (ends[0][0], ends[0][1]), (ends[1][0], ends[1][1]))


gauge = lru_cache(maxsize=4096)(Gauge)


def moved_to(name: str, share: float) -> float | Fraction:
    """A rounded number, made larger by a share of itself."""
    number = rounded(name)
    if abs(number.exponent) + number.digits < 250:
        return float(number.value) * (1 + share)
    return number.value * Fraction(1 + share)


def lone(tree: Expr) -> str:
    """The name of the rounded number that this tree is, apart from its sign."""
    while type(tree) is Neg:
        tree = tree.arg
    return tree.id if type(tree) is Name and tree.id[0] in (TYPED, KEYED) else ""


def identical(first: Expr, second: Expr, point: Point = NOWHERE) -> bool:
    """Whether two values that doubles cannot tell apart are the same."""
    if first == second:
        return True
    gap: Expr = Add((first, Neg(second)))
    if not point:
        try:
            gap = reduce(gap)
        except Undefined:
            return False
        if type(gap) is Num:
            return not gap.value
    measured = Gauge(gap)
    spend(measured.slow)
    return not refine(gap, {**measured.numbers, **point}, SAME_DIGITS, SAME_DIGITS)[0]
