"""The chance of each action under each normal class in the plane, for any losses.

The boundaries are then no conics, and have no formula. On each upright line, a stretch is divided until bounds on the
risks prove that one action is best all along it, or until it is so short that the change can be interpolated. Between
the changes the integral is exact. Across the lines, Lobatto panels are halved until every chance has settled.
"""

from math import pi, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbayes.numerics import Floats

Indices = NDArray[np.intp]

TOLERANCE = 2e-11
FAR = 38.0  # in spreads; past it lies less than a double can hold
SHORT = 1e-6
# The most stretches × (actions + classes) that are looked at, which is some seconds' work.
BUDGET = 8e7
MAX_CLASSES = 8
_TURN = np.array([[np.cos(0.37), -np.sin(0.37)], [np.sin(0.37), np.cos(0.37)]])
_LEGENDRE = np.polynomial.Legendre.basis(8)
_NODES = np.concatenate([[-1], _LEGENDRE.deriv().roots(), [1]])
_WEIGHTS = 1 / (36 * _LEGENDRE(_NODES) ** 2)
_LINES_AT_ONCE = 300


class _TooDear(Exception):
    """Two actions are nearly as good as each other over a wide area, or there are very many corners."""


class Lines(NamedTuple):
    """Class j on line n is exp(heights[j, n] − z²/2)/2π, where z = (y − centres[j, n])/spreads[j]."""

    heights: Floats
    centres: Floats
    spreads: Floats

    def logs(self, line: Indices, y: Floats) -> Floats:
        return np.asarray(self.heights[:, line] - ((y - self.centres[:, line]) / self.spreads) ** 2 / 2)


class _Plane:
    def __init__(self, means: Floats, covs: Floats, regrets: Floats) -> None:
        # Whitened, and turned so that no boundary is likely to be upright.
        turn = _TURN @ np.linalg.inv(np.linalg.cholesky(covs.mean(axis=0)))
        self.means, self.roots = means @ turn.T, np.linalg.cholesky(turn @ covs @ turn.T)
        self.regrets, self.budget = regrets / regrets.max(), BUDGET / sum(regrets.shape)

    def edges(self) -> Floats:
        """Close together near each class. They are multiples of powers of two, so that like classes share them."""
        units = 2.0 ** np.ceil(np.log2(self.roots[:, :1, 0]))
        steps = [(units * size, np.arange(-count, count + 1)) for size, count in ((0.5, 10), (2, 6), (8, 6))]
        return np.unique(np.hstack([(np.round(self.means[:, :1] / step) + counts) * step for step, counts in steps]))

    def panels(self, left: Floats, right: Floats) -> Floats:
        x = ((left + right)[:, None] / 2 + np.outer(right - left, _NODES) / 2).ravel()
        masses = np.concatenate([self._on(part) for part in np.array_split(x, 1 + len(x) // _LINES_AT_ONCE)])
        weights = np.outer(right - left, _WEIGHTS) / 2
        return np.asarray(np.einsum("pn,pnaj->paj", weights, masses.reshape(*weights.shape, *self.regrets.shape)))

    def _on(self, x: Floats) -> Floats:
        """For each line, action and class, the density's integral over where the action is taken."""
        from scipy.special import ndtr

        width, lean, spreads = (self.roots[:, row, column, None] for row, column in ((0, 0), (1, 0), (1, 1)))
        z = (x - self.means[:, :1]) / width
        lines = Lines(-z * z / 2 - np.log(width * spreads), self.means[:, 1:] + lean * z, spreads)
        line, starts, actions = self._runs(lines)
        stops = np.where(np.diff(line, append=-1) == 0, np.roll(starts, -1), np.inf)
        low, high = ((ends - lines.centres[:, line]) / spreads for ends in (starts, stops))
        shares = np.where(low > 0, ndtr(-low) - ndtr(-high), ndtr(high) - ndtr(low))
        masses = np.zeros((len(x), *self.regrets.shape))
        np.add.at(masses, (line, actions), (shares * np.exp(lines.heights[:, line]) * spreads).T / sqrt(2 * pi))
        return masses

    def _runs(self, lines: Lines) -> tuple[Indices, Floats, Indices]:
        """In order, each run of one action: its line, its lower end, and the action."""
        line, reach = np.arange(lines.heights.shape[1]), FAR * lines.spreads
        ends = np.array([(lines.centres - reach).min(axis=0), (lines.centres + reach).max(axis=0)])
        taken = np.array([self._best(lines.logs(line, y)) for y in ends])
        found = [(line, np.full(len(line), -np.inf), taken[0])]
        while len(line):
            self.budget -= len(line)
            if self.budget < 0 or len(line) > 1000 * _LINES_AT_ONCE:
                raise _TooDear
            width, changes = ends[1] - ends[0], taken[0] != taken[1]
            settled, share = self._judge(lines, line, ends, taken)
            short = width < SHORT * lines.spreads.min() + 1e-14 * abs(ends[0])
            found.append((line[last := short & changes], (ends[0] + share * width)[last], taken[1, last]))
            kept = ~short & (changes | ~settled)
            thirds = np.where(changes, share.clip(0.06, 0.94) + np.array([[-0.03], [0.03]]), [[1 / 3], [2 / 3]])
            line, inner = line[kept], (ends[0] + thirds * width)[:, kept]
            ends = _parted(ends[:, kept], inner)
            taken = _parted(taken[:, kept], np.array([self._best(lines.logs(line, y)) for y in inner]))
            line = np.tile(line, 3)
        line, starts, actions = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((starts, line))
        return line[order], starts[order], actions[order]

    def _best(self, logs: Floats) -> Indices:
        return np.asarray((self.regrets @ _shares(logs)[0]).argmin(axis=0))

    def _judge(self, lines: Lines, line: Indices, ends: Floats, taken: Indices) -> tuple[NDArray[np.bool_], Floats]:
        """Whether the first end's action is surely best throughout, and about how far along it gives way if not.

        A log density lies between its chord and that plus its bulge. The logarithm of a risk is convex in them, so it
        lies below the chord of the upper bounds, and above the tangents of the lower ones.
        """
        each, logs = np.arange(len(line)), [lines.logs(line, y) for y in ends]
        bulge, own = ((ends[1] - ends[0]) / lines.spreads) ** 2 / 8, self.regrets[taken[0]].T
        uppers, risks, tangents = [], [], []
        for here, there in (logs, logs[::-1]):
            shares, top = _shares(np.where(own > 0, here + bulge, -1e300))
            uppers.append(np.log((own * shares).sum(axis=0) + 1e-305) + top)
            shares, top = _shares(here)
            totals = self.regrets @ shares + 1e-305
            risks.append(np.log(totals) + top)
            tangents.append(risks[-1] + self.regrets @ (shares * (there - here)) / totals)
        beaten = ((risks[0] > uppers[0]) & (tangents[0] > uppers[1])) | (
            (risks[1] > uppers[1]) & (tangents[1] > uppers[0])
        )
        beaten[taken[0], each] = True
        first, second = (abs(risk[taken[0], each] - risk[taken[1], each]) for risk in risks)
        return beaten.all(axis=0), first / (first + second + 1e-300)


def _shares(logs: Floats) -> tuple[Floats, Floats]:
    top = logs.max(axis=0)
    return np.exp(np.maximum(logs - top, -600)), top


def _parted(ends: NDArray[Any], inner: NDArray[Any]) -> NDArray[Any]:
    return np.array([np.concatenate([ends[0], *inner]), np.concatenate([*inner, ends[1]])])


def chances(means: Floats, covs: Floats, regrets: Floats) -> Floats | None:
    """A row for each action; None if it would take too long, or if some class has no one best action."""
    if len(means) > MAX_CLASSES or ((regrets == 0).sum(axis=0) > 1).any():
        return None
    try:
        return _integrate(_Plane(means, covs, regrets))
    except _TooDear:
        return None


def _integrate(plane: _Plane) -> Floats:
    edges = plane.edges()
    left, right, total = edges[:-1], edges[1:], np.zeros(plane.regrets.shape)
    whole = plane.panels(left, right)
    while len(left):
        middle = (left + right) / 2
        left, right = np.concatenate([left, middle]), np.concatenate([middle, right])
        halves = plane.panels(left, right)
        both = halves[: len(middle)] + halves[len(middle) :]
        rough = (abs(both - whole) > TOLERANCE * (total + both.sum(axis=0)) + 1e-290).any(axis=(1, 2))
        total += both[~rough].sum(axis=0)
        left, right, whole = (array[np.tile(rough, 2)] for array in (left, right, halves))
    return total.clip(0, 1)
