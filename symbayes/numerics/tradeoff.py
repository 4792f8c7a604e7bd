"""The two errors of a likelihood-ratio test as its threshold moves, in doubles."""

from bisect import bisect_left
from collections.abc import Callable
from heapq import heappop, heappush
from math import erfc, inf, log, sqrt
from typing import NamedTuple

import numpy as np

from symbayes.numerics import Floats

Errors = tuple[float, float]

# Two levels of ln l this near to each other are one.
SAME_LEVEL = 1e-11
MAX_LOG = 2.0**40
CURVE_POINTS = 48


def normal_errors(distance: float, c: float) -> Errors:
    """Return the errors where ln l is N(±r²/2, r²), as for two normals with one covariance at the distance r."""
    return erfc((distance / 2 - c / distance) / sqrt(2)) / 2, erfc((distance / 2 + c / distance) / sqrt(2)) / 2


def rounding_of(c: float) -> float:
    """Return how far doubles may miss ln θ."""
    return 2e-16 * max(1, abs(c))


class Goal(NamedTuple):
    """The test that is sought has first·e1 − second·e2 = target. The left side grows with the threshold."""

    first: float
    second: float
    target: float

    def miss(self, errors: Errors) -> float:
        """Return by how much the errors overshoot; 0 where that is only rounding."""
        terms = self.first * errors[0], -self.second * errors[1], -self.target
        return sum(terms) if abs(sum(terms)) > 1e-15 * sum(map(abs, terms)) else 0


class Tradeoff(NamedTuple):
    """``smooth(c)`` leaves out the ``levels`` of ln l, at which each class has its row of ``masses``."""

    smooth: Callable[[float], Errors]
    levels: Floats
    masses: Floats

    def errors(self, c: float, share: float = 1) -> Errors:
        """Return the errors when ω1 is chosen above c, and with the chance ``share`` at c itself."""
        first, second = self.smooth(c)
        gap = self.levels - c
        chosen = np.where(abs(gap) <= SAME_LEVEL, share, gap > 0)
        return first + float(self.masses[0] @ (1 - chosen)), second + float(self.masses[1] @ chosen)

    def threshold(self, goal: Goal) -> float:
        """Return the ln θ that meets the goal, perhaps by sharing out a level; infinite if none does."""
        from scipy.optimize import brentq

        levels = np.unique(self.levels)
        start = bisect_left(levels, 0.0, key=lambda level: goal.miss(self.errors(level, 0)))
        if start < len(levels) and goal.miss(self.errors(levels[start], 1)) <= 0:
            return float(levels[start])

        def miss(c: float) -> float:
            return goal.miss(self.errors(c))

        low, high = -1.0, 1.0
        if not miss(0):
            return 0
        while miss(low) >= 0 or miss(high) <= 0:
            low, high = (4 * low, low) if miss(low) >= 0 else (high, 4 * high)
            if max(-low, high) > MAX_LOG:
                return inf * high
        return float(brentq(miss, low, high, xtol=1e-18, rtol=1e-15, maxiter=300))

    def steepness(self, goal: Goal, c: float) -> float:
        """Return by what share of its terms the goal may be missed, once ln θ is rounded."""
        low, high = (self.errors(c + way * rounding_of(c)) for way in (-1, 1))
        size = goal.first * high[0] + goal.second * low[1] + abs(goal.target)
        return (abs(goal.miss(high)) + abs(goal.miss(low))) / (size or 1)

    def curve(self) -> list[Errors]:
        """Return (e1, e2) from (0, 1) to (1, 0). The test whose θ is a chord's slope lies farthest from that chord."""
        points = [(0.0, 1.0), (1.0, 0.0)]
        chords = [(-1.0, points[0], points[1])]
        while chords and len(points) < CURVE_POINTS:
            _, left, right = heappop(chords)
            point = self.errors(log((right[0] - left[0]) / (left[1] - right[1])))
            if min(abs(point[0] - end[0]) + abs(point[1] - end[1]) for end in (left, right)) > 1e-9:
                points.append(point)
                for start, end in ((left, point), (point, right)):
                    if (area := (end[0] - start[0]) * max(0, start[1] - end[1])) > 1e-9:
                        heappush(chords, (-area, start, end))
        return sorted(points, key=lambda point: point[0] - point[1])
