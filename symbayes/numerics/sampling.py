"""The chance of each action under each class by seeded importance sampling, which keeps its accuracy in far tails.

Class i is mistaken for class j about where the density p_i^(1−s) p_j^s lives, with Chernoff's s. So a class is sampled
from a mixture of itself and of one such density for each rival, in proportion to the Chernoff bounds. A draw's weight
needs only the log densities, and on an error it is at most about the sum of those bounds.
"""

from collections.abc import Callable
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbayes.numerics import Floats

CONFIDENCE, Z = 0.99, 2.576
OWN_SHARE = 0.25
FEWEST, MOST, WORK = 2000, 200_000, 4e7
# Risks that agree this closely are tied, and the first of the actions is taken.
TIED = 1e-11
_GRID = np.linspace(0, 1, 65)


class Bridge(NamedTuple):
    """The densities p_i^(1−s) p_j^s from one class to another."""

    log_mass: Callable[[Floats], Floats]  # the logarithm of the integral, at each s
    draw: Callable[[float, np.random.Generator, int], Floats]  # so many points, a row each

    def reversed(self) -> "Bridge":
        return Bridge(lambda s: self.log_mass(1 - s), lambda s, rng, count: self.draw(1 - s, rng, count))


class Sample(NamedTuple):
    actions: NDArray[np.intp]  # from 0
    weights: Floats

    def estimate(self, costs: NDArray[Any]) -> tuple[float, float]:
        """Return the expected cost, given one for each action, and the half-width of its interval."""
        count, usual = len(self.actions), np.bincount(self.actions, self.weights).argmax()
        extra = costs.astype(float) - costs[usual]
        terms = self.weights * extra[self.actions]
        # The second term allows for what is too rare to have been seen more than a few times.
        largest = abs(terms).max() or abs(extra).max() / OWN_SHARE
        spread = largest * (terms / largest).std() if largest else 0
        value = np.clip(costs[usual] + terms.mean(), float(costs.min()), float(costs.max()))
        return float(value), float(Z * spread / sqrt(count) + Z * Z * largest / count)


def choose(regrets: Floats, log_likelihoods: Floats) -> NDArray[np.intp]:
    """Return the action of least risk at each point. Classes run down the rows and points along them."""
    risks = regrets @ np.exp(log_likelihoods - log_likelihoods.max(axis=0))
    close = risks <= risks.min(axis=0) * (1 + 1e-6) + 1e-290
    actions, doubtful = close.argmax(axis=0), close.sum(axis=0) > 1
    # What two actions have in common may drown what parts them, so close calls are settled by their difference.
    for a in range(1, len(regrets)):
        points = np.flatnonzero(doubtful & close[a])
        savings = (regrets[actions[points]] - regrets[a]).T
        logs = np.where(savings == 0, -1e300, log_likelihoods[:, points])
        terms = savings * np.exp(logs - logs.max(axis=0))
        actions[points[terms.sum(axis=0) > TIED * abs(terms).sum(axis=0)]] = a
    return np.asarray(actions)


def sample_classes(
    regrets: Floats, log_densities: Callable[[Floats], Floats], bridge: Callable[[int, int], Bridge], dimension: int
) -> list[Sample]:
    """Return a sample of each class. ``bridge(i, j)`` is asked only for i < j, counted from 0."""
    size = regrets.shape[1]
    count = int(np.clip(WORK / (size * size * dimension), FEWEST, MOST))
    bridges = {(i, j): bridge(i, j) for j in range(size) for i in range(j)}
    bridges |= {(j, i): forward.reversed() for (i, j), forward in bridges.items()}
    log_stakes = np.log(regrets.max(axis=0) + 1e-300)
    rng, samples = np.random.default_rng(2026), []
    for i in range(size):
        rivals = np.flatnonzero(np.arange(size) != i)
        masses = np.array([bridges[i, j].log_mass(_GRID) for j in rivals.tolist()])
        bounds = masses + np.outer(log_stakes[rivals] - log_stakes[i], _GRID)
        best, least = bounds.argmin(axis=1), bounds.min(axis=1).clip(-1e300)
        shares = np.exp(least - least.max()) * np.isfinite(masses[:, 32])
        counts = (shares * (1 - OWN_SHARE) * count / (shares.sum() or 1)).astype(int)
        used, own = np.flatnonzero(counts), count - counts.sum()
        s = _GRID[best[used]]
        draws = [bridges[i, rivals[k]].draw(power, rng, counts[k]) for k, power in zip(used, s, strict=True)]
        logs = log_densities(np.vstack([bridges[i, rivals[0]].draw(0, rng, own), *draws]))
        lead = (logs[rivals[used]] - logs[i]).clip(-1e300)
        parts = s[:, None] * lead + (np.log(counts[used] / count) - masses[used, best[used]])[:, None]
        mixture = np.logaddexp.reduce(parts, axis=0, initial=np.log(own / count))
        samples.append(Sample(choose(regrets, logs), np.exp(-mixture)))
    return samples
