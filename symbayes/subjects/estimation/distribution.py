"""A distribution with parameters, in floating point: its logarithm, its total, its valid range, and samples from it."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from math import inf, isfinite
from typing import Any

import numpy as np
from msgspec import Struct

from symbayes.derivation.checking import Floats
from symbayes.formula.numeric import evaluate, sample
from symbayes.formula.quadrature import integrate
from symbayes.formula.tree import INF, ZERO, Call, Expr, Name, Neg, Num, Relation, decimal, names, number, walk
from symbayes.numerics.logarithms import signed_log

Point = Mapping[str, Any]  # a number, or an array of them, for each name
MAX_OUTCOMES = 20_000  # Only so many outcomes of a discrete distribution are summed.
TOLERANCE = 1e-4  # of a total, so that 3.1416 may stand for π
_SLACK = 1e-13  # A sample that rounding puts so far outside the support is on its edge.
_PROBES = np.array([0, 0.5, 1, 2, 3, 5, 10, 100, 1e4])


class Distribution(Struct, frozen=True):
    """``formula`` holds from ``low`` to ``high``; if it is ``discrete``, at the whole numbers only."""

    formula: Expr
    low: Expr
    high: Expr
    variable: str = "x"
    discrete: bool = False

    @property
    def symbols(self) -> set[str]:
        return (names(self.formula) | self.end_names) - {self.variable}

    @property
    def end_names(self) -> set[str]:
        return names(self.low) | names(self.high)

    @property
    def support(self) -> tuple[Relation, Relation]:
        return Relation((self.low, Name(self.variable)), ("<=",)), Relation((Name(self.variable), self.high), ("<=",))

    def ends(self, point: Point) -> tuple[float, float]:
        return evaluate(self.low, point), evaluate(self.high, point)

    def log(self, point: Point) -> Floats:
        """Return the log-density: −∞ outside the support, and nan where the formula is negative or has no value."""
        x, low, high = point[self.variable], sample(self.low, point), sample(self.high, point)
        with np.errstate(all="ignore"):
            size, sign = signed_log(self.formula, point)
            slack = _SLACK * abs(x)
            inside = (low - slack <= x) & (x <= high + slack)
            return np.where(inside, np.where((sign > 0) | (size == -inf), size, np.nan), -inf)

    def outcomes(self, point: Point, most: int = MAX_OUTCOMES) -> Floats:
        low, high = self.ends(point)
        first = low if isfinite(low) else min(high + 1 - most, -(most // 2))
        return np.arange(first, min(high + 1, first + most), dtype=float)

    def total(self, point: Point) -> float:
        """Return the sum or the integral; nan if there is none, or the formula is negative somewhere."""
        return self._total(tuple((name, point[name]) for name in sorted(self.symbols)))

    @lru_cache(maxsize=1024)  # noqa: B019  (A distribution is a small value.)
    def _total(self, items: tuple[tuple[str, float], ...]) -> float:
        low, high = self.ends(point := dict(items))
        if not (low < high and self.is_positive(point)):
            return np.nan
        if not self.discrete:
            marks = [*(evaluate(node) for node in walk(self.formula) if isinstance(node, Num)), *point.values()]
            return area(lambda x: np.exp(self.log({**point, self.variable: x})), low, high, marks)
        if any(isfinite(end) and end % 1 for end in (low, high)):
            return np.nan
        with np.errstate(over="ignore"):
            return float(np.exp(self.log({**point, self.variable: self.outcomes(point)})).sum())

    def is_normalised(self, point: Point) -> bool:
        return abs(self.total(point) - 1) < TOLERANCE

    def is_positive(self, point: Point) -> bool:
        """Return whether the formula has a value throughout the support, never negative and not always zero."""
        low, high = self.ends(point)
        if not low < high:
            return False
        u = np.append(np.linspace(-9, 9.1, 80), [-20, 20] if isfinite(high - low) else [])
        x = self.outcomes(point, 40) if self.discrete else spread(u, low, high)
        logs = self.log({**point, self.variable: x})
        return bool((logs < inf).all() and (logs > -inf).any())

    def valid_end(self, point: Point, name: str, way: int) -> Expr:
        """Return how far a symbol can go from a valid point, up (1) or down (−1), while the formula stays positive."""
        good, probes = point[name], np.concatenate([-_PROBES[::-1], _PROBES])[::way]

        def is_valid(value: float) -> bool:
            return self.is_positive({**point, name: value})

        for bad in probes[way * probes > way * good]:
            if not is_valid(bad):
                first = iter((bad - way * 1e-7, good + way * 1e-7))  # The end is mostly at a probe.
                while abs(good - bad) > 2e-7:
                    middle = next(first, (good + bad) / 2)
                    good, bad = (middle, bad) if is_valid(middle) else (good, middle)
                simple = Fraction(bad).limit_denominator(100)
                if abs(simple - bad) < 1e-6:
                    return Num(simple)
                if abs(bad) < _PROBES[-2]:  # Any other end so far out is only where doubles overflow.
                    return decimal(round(good, 6) - way * 1e-6)
                break
            good = bad
        return INF if way > 0 else Neg(INF)

    def draw(self, point: Point, shares: Floats) -> Floats:
        """Return the quantiles at these shares, which are samples if the shares are uniformly random."""
        if self.discrete:
            x = self.outcomes(point)
            below = np.exp(self.log({**point, self.variable: x})).cumsum()
            return np.asarray(x[np.searchsorted(below, shares * below[-1])])
        span = (-36.0, 36.0)
        for _ in range(3):  # Each pass narrows the grid to where the mass is.
            u = np.linspace(*span, 6001)
            x = spread(u, *self.ends(point))
            with np.errstate(all="ignore"):
                logs = self.log({**point, self.variable: (x[1:] + x[:-1]) / 2}) + np.log(np.diff(x))
            logs[~np.isfinite(logs)] = -inf
            held = np.flatnonzero(logs > logs.max() - 25)
            span = (u[max(held[0] - 1, 0)], u[min(held[-1] + 2, len(u) - 1)])
        below = np.concatenate([[0], np.exp(logs - logs.max()).cumsum()])
        return np.asarray(np.interp(shares * below[-1], below, x))


def listed(chances: Iterable[Expr], first: int) -> Expr:
    """Return the formula in x that has these values at the whole numbers from ``first`` on."""
    rows = ((Relation((Name("x"), number(x)), ("=",)), chance) for x, chance in enumerate(chances, first))
    return Call("cases", (*chain.from_iterable(rows), ZERO))


def spread(u: Floats, low: float, high: float) -> Floats:
    """Lay the whole line over an interval, so that even steps reach every scale near its ends."""
    if isfinite(low) and isfinite(high):
        return np.asarray(low + (high - low) / (1 + np.exp(-u)))
    return low + np.exp(u) if isfinite(low) else high - np.exp(-u) if isfinite(high) else np.sinh(u)


def area(height: Callable[[Floats], Floats], low: float, high: float, marks: Iterable[float]) -> float:
    """Return an integral, or nan if it diverges. The integrand may be infinite at a point."""

    def finite(x: Floats) -> Floats:
        return np.nan_to_num(height(x), nan=0, posinf=0)

    return integrate(finite, low, high, marks).value
