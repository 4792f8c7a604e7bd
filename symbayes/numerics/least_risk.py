"""Which action has the least risk along each of many lines through normal classes, under any loss.

The places where the action changes have no formula, and there may be any number of them. So a segment is divided
until bounds on the risks prove that one action is best all along it, or until a change in it can be interpolated.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbayes.numerics import Floats

Indices = NDArray[np.intp]

SHORT = 1e-6  # of the narrowest class's spread
# The most segments × (actions + classes) that are looked at, in all and at once. The first is some seconds' work.
BUDGET, MAX_AT_ONCE = 1.6e8, 1e7


class OverBudget(Exception):
    """Two actions are nearly as good as each other over a wide area, or there are very many corners."""


class Lines(NamedTuple):
    """At the place r on line n, class j has the log density heights[j, n] − ((r − centres[j, n])/spreads[j, n])²/2."""

    heights: Floats
    centres: Floats
    spreads: Floats

    def logs(self, line: Indices, r: Floats) -> Floats:
        return np.asarray(self.heights[:, line] - ((r - self.centres[:, line]) / self.spreads[:, line]) ** 2 / 2)


class Runs(NamedTuple):
    """The parts of lines on each of which one action is taken, in order."""

    line: Indices
    starts: Floats
    stops: Floats
    actions: Indices

    def totals(self, masses: Floats, actions: int) -> tuple[Floats, Floats]:
        """Add up the runs' masses by line and action. Also return for each line a number that tells its sequence."""
        table = np.zeros((self.line[-1] + 1, actions))
        np.add.at(table, (self.line, self.actions), masses)
        places = np.arange(len(self.line)) - self.line.searchsorted(self.line) + 1
        return table, np.bincount(self.line, np.sqrt(self.actions + 2) * places).astype(float)


class LeastRisk:
    """The rule that takes the action whose row of ``regrets`` has the least product with the densities."""

    def __init__(self, regrets: Floats) -> None:
        self.regrets, self.budget = regrets / regrets.max(), BUDGET

    def runs(self, lines: Lines, low: float, high: float) -> Runs:
        line, shortest = np.arange(lines.heights.shape[1]), SHORT * lines.spreads.min(axis=0) + 1e-14 * high
        ends = np.outer([low, high], np.ones(len(line)))
        taken = self._best(lines, line, ends)
        found = [(line, ends[0], taken[0])]
        while len(line):
            self.budget -= (work := len(line) * sum(self.regrets.shape))
            if self.budget < 0 or work > MAX_AT_ONCE:
                raise OverBudget
            width, changes = ends[1] - ends[0], taken[0] != taken[1]
            settled, share = self._judge(lines, line, ends, taken)
            short = width < shortest[line]
            found.append((line[last := short & changes], (ends[0] + share * width)[last], taken[1, last]))
            kept = ~short & (changes | ~settled)
            thirds = np.where(changes, share.clip(0.06, 0.94) + np.array([[-0.03], [0.03]]), [[1 / 3], [2 / 3]])
            line, inner = line[kept], (ends[0] + thirds * width)[:, kept]
            ends, taken = _in_three(ends[:, kept], inner), _in_three(taken[:, kept], self._best(lines, line, inner))
            line = np.tile(line, 3)
        line, starts, actions = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((starts, line))
        stops = np.where(np.diff(line[order], append=-1), high, np.roll(starts[order], -1))
        return Runs(line[order], starts[order], stops, actions[order])

    def _best(self, lines: Lines, line: Indices, places: Floats) -> Indices:
        return np.array([(self.regrets @ _shares(lines.logs(line, r))[0]).argmin(axis=0) for r in places])

    def _judge(self, lines: Lines, line: Indices, ends: Floats, taken: Indices) -> tuple[NDArray[np.bool_], Floats]:
        """Return whether the first end's action is surely best throughout, and about how far along it gives way if not.

        A log density lies between its chord and that plus its bulge. The logarithm of a risk is convex in them, so it
        lies below the chord of the upper bounds, and above the tangents of the lower ones.
        """
        each, logs = np.arange(len(line)), [lines.logs(line, r) for r in ends]
        bulge, own = ((ends[1] - ends[0]) / lines.spreads[:, line]) ** 2 / 8, self.regrets[taken[0]].T
        uppers, risks, tangents = [], [], []
        for here, there in (logs, logs[::-1]):
            shares, top = _shares(np.where(own > 0, here + bulge, -1e300))
            uppers.append(np.log((own * shares).sum(axis=0) + 1e-305) + top)
            shares, top = _shares(here)
            totals = self.regrets @ shares + 1e-305
            risks.append(np.log(totals) + top)
            tangents.append(risks[-1] + self.regrets @ (shares * (there - here)) / totals)
        beaten = np.any([(risks[n] > uppers[n]) & (tangents[n] > uppers[1 - n]) for n in (0, 1)], axis=0)
        beaten[taken[0], each] = True
        first, second = (abs(risk[taken[0], each] - risk[taken[1], each]) for risk in risks)
        return beaten.all(axis=0), first / (first + second + 1e-300)


def _shares(logs: Floats) -> tuple[Floats, Floats]:
    top = logs.max(axis=0)
    return np.exp(np.maximum(logs - top, -600)), top


def _in_three(ends: NDArray[Any], inner: NDArray[Any]) -> NDArray[Any]:
    return np.array([np.concatenate([ends[0], *inner]), np.concatenate([*inner, ends[1]])])
