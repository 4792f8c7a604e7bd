"""A density on one feature, known only by its formula: where it lives, and its mass between points."""

from functools import lru_cache
from itertools import pairwise
from math import inf, pi

import numpy as np
from numpy.typing import NDArray

from symbayes.calculus.pieces import switches
from symbayes.formula.numeric import evaluate, sample
from symbayes.formula.polynomial import coefficients, degree
from symbayes.formula.tree import ZERO, Add, Call, Expr, walk
from symbayes.numerics import Floats
from symbayes.numerics.logarithms import FLOOR, signed_log
from symbayes.numerics.masses import log_integrals, log_oscillating_tail
from symbayes.numerics.roots import sign_changes

_DISTANCES = 2.0 ** np.arange(-345, 345, 0.5) * 1.003
_OFFSETS = np.concatenate([-_DISTANCES[::-1], _DISTANCES])
_NEGLIGIBLE = -30  # A place whose share of the probability has a smaller logarithm is no landmark.
MAX_PEAKS, MAX_WIDENINGS, MAX_PERIODS = 40, 80, 5000


class Profile:
    """The numerical picture of a density.

    ``kinks`` are where the formula changes, and ``marks`` are those with its peaks and ends. ``places`` has a point and
    a width for each mark that has probability near it. ``centre`` is roughly the median, and ``spread`` is the width of
    the chief place. ``period`` is that of a density that oscillates without end, and otherwise 0.
    """

    def __init__(self, formula: Expr, low: float, high: float) -> None:
        self.formula, self.low, self.high = formula, low, high
        lines = [root for node in walk(formula) if isinstance(node, Add) and (root := _zero_of_line(node)) is not None]
        self.kinks = [kink for switch in switches(formula) for kink in _zeros(switch, [0, *lines]) if low < kink < high]
        self.period = _period(formula) if high - low == inf else 0
        marks = sorted({mark for mark in (low, high, 0.0, *lines, *self.kinks) if low <= mark <= high} - {inf, -inf})
        rows, logs = self._scan(marks)
        if peaks := self._peaks(np.concatenate(rows), logs, np.array(marks)):
            rows, logs = self._scan(marks := sorted({*marks, *peaks}))
        self.marks, self.points = np.array(marks), np.concatenate(rows)
        # ln(density × distance) measures the probability near a point, as the points are spaced by their distance.
        counts = [len(row) for row in rows]
        distances = abs(self.points - np.repeat(marks, counts))
        shares = logs + np.log(distances)
        top, extreme = shares.max(initial=FLOOR), (distances <= _DISTANCES[0]) | (distances >= _DISTANCES[-1])
        self.converges = bool(shares[extreme].max(initial=-inf) < min(max(top, -1e3), 0) - 10)
        starts = np.cumsum([0, *counts]).tolist()
        best = {mark: k + shares[k : k + n].argmax() for mark, k, n in zip(marks, starts, counts, strict=False) if n}
        self.places = [(mark, float(distances[k])) for mark, k in best.items() if shares[k] >= top + _NEGLIGIBLE]
        self.spread = float(distances[shares.argmax()])
        below = np.exp((shares - top).clip(-100)).cumsum()
        self.centre = float(self.points[np.searchsorted(below, below[-1] / 2)])

    @property
    def landmarks(self) -> list[tuple[float, float]]:
        """Return the places, and for a density that oscillates without end a hundred periods on either side too."""
        periods = range(-100, 100, 4) if self.period else ()
        return self.places + [(self.centre + k * self.period, self.period / 4) for k in periods]

    def log(self, x: Floats) -> Floats:
        """Return ln p(x), which is −∞ outside the support."""
        with np.errstate(all="ignore"):
            logs, signs = signed_log(self.formula, {"x": x})
        return np.where((self.low <= x) & (x <= self.high) & (signs >= 0) & (logs == logs), logs, -inf)

    def _scan(self, marks: list[float]) -> tuple[list[Floats], Floats]:
        """Return points at all distances from each mark, until another mark is nearer, and ln p at all of them."""
        borders = [self.low, *((a + b) / 2 for a, b in pairwise(marks)), self.high]
        rows = []
        for mark, low, high in zip(marks, borders, borders[1:], strict=False):
            x = mark + _OFFSETS
            rows.append(x[(low < x) & (x < high) & (x != mark) & (np.diff(x, prepend=-inf) > 0)])
        if not any(map(len, rows)):  # Doubles cannot tell the ends of the support apart.
            rows = [np.nextafter([mark], inf) for mark in marks]
        return rows, self.log(np.concatenate(rows)).clip(FLOOR, -FLOOR)

    def _peaks(self, x: Floats, logs: Floats, marks: Floats) -> list[float]:
        """Return the highest points that are not marks. However narrow a peak is, the logarithm leads up to it."""
        before, here, after = logs[:-2], logs[1:-1], logs[2:]
        found = np.flatnonzero((here > before) & (here >= after) & (2 * here - before - after > 1e-6 * (1 + abs(here))))
        tops = [k for k in found[np.argsort(-here[found])] if not ((x[k] <= marks) & (marks <= x[k + 2])).any()]
        if not tops:
            return []
        tops = tops[: 1 if self.period else MAX_PEAKS]
        low, high = x[tops], x[np.add(tops, 2)]
        for _ in range(6):
            closer = np.linspace(low, high, 65, axis=1)
            best = closer[np.arange(len(low)), self.log(closer).argmax(axis=1)]
            low, high = best - (high - low) / 64, best + (high - low) / 64
        return list(best.tolist())

    def log_masses(self, cuts: Floats, groups: NDArray[np.intp] | None = None) -> Floats:
        """Return ln of the probability below the first cut, between neighbouring cuts, and above the last.

        With ``groups``, which numbers these intervals from 0, it returns that of each group instead.
        """
        groups = np.arange(len(cuts) + 1) if groups is None else groups
        # Intervals widen away from each place as far as the last cut, so that none spans many scales of a heavy tail.
        points = [cuts, self.marks, np.array([-inf, inf])]
        farthest = np.ptp(np.append(cuts[np.isfinite(cuts)], self.marks))
        for place, width in self.places:
            steps = width * 4.0 ** np.arange(min(4 + np.log2(1 + farthest / width) // 2, MAX_WIDENINGS))
            points += place - steps, place + steps
        ends = np.unique(np.concatenate(points).clip(self.low, self.high))
        finite, tails = ends[np.isfinite(ends)][[0, -1]], np.full(groups.max() + 1, -inf)
        if self.period:
            for k, way in ((0, -1), (-1, 1)):
                if np.isinf(ends[k]):
                    tail = log_oscillating_tail(self.log, finite[k], way * self.period)
                    np.logaddexp.at(tails, groups[np.searchsorted(cuts, finite[k])], tail)
            waves = np.linspace(finite[0], finite[1], int(min(2 + 2 * np.ptp(finite) / self.period, MAX_PERIODS)))
            ends = np.unique([*ends.clip(*finite), *waves])
        groups, reach = groups[np.searchsorted(cuts, ends[:-1], "right")], self.spread + abs(finite - self.centre)
        return np.asarray(np.logaddexp(log_integrals(self.log, ends, groups, len(tails), reach), tails))

    def log_doubts(self, points: Floats, reach: float = 0) -> Floats:
        """Return ln of the probability so near each point that doubles blur it, in sums of numbers up to ``reach``."""
        blur = 4e-15 * (abs(points) + reach * (points != 0)) + 1e-290
        return np.asarray(self.log(np.array([points - blur, points + blur])).max(axis=0) + np.log(blur))


@lru_cache(maxsize=256)
def profile(formula: Expr, low: Expr, high: Expr) -> Profile:
    return Profile(formula, evaluate(low), evaluate(high))


def _zero_of_line(tree: Expr) -> float | None:
    terms = coefficients(tree, ["x"]) or {}
    slope = evaluate(terms["x",]) if degree(terms) == 1 else 0
    return -evaluate(terms.get((), ZERO)) / slope if slope else None


def _period(formula: Expr) -> float:
    """Return the period of the slowest sine or cosine of a linear function of x, or 0 if there is none."""
    waves = (node.args[0] for node in walk(formula) if isinstance(node, Call) and node.function in ("sin", "cos"))
    rates = [abs(evaluate(line["x",])) for wave in waves if degree(line := coefficients(wave, ["x"]) or {}) == 1]
    return 2 * pi / min(rates) if rates else 0


def _zeros(switch: Expr, marks: list[float]) -> list[float]:
    if (root := _zero_of_line(switch)) is not None:
        return [root]
    near = np.concatenate([_DISTANCES[600:800], np.linspace(0, 20, 201)])
    points = np.unique(np.add.outer(marks, [*near, *-near]))
    return sign_changes(lambda x: np.nan_to_num(sample(switch, {"x": x})), points)[1]
