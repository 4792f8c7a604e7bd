"""The probability of a box under a correlated normal, by Genz's separation of variables.

The first variable is integrated in closed form, and each later one given those before it. That leaves a smooth
integrand on a unit cube, which keeps its relative accuracy far out in the tails.
"""

from functools import reduce
from math import floor, log10

import numpy as np

from symbayes.numerics import Floats

# The nodes on each axis of the product rule, by the cube's dimension. Past these, Sobol points are used.
_NODES = {1: 1601, 2: 241, 3: 49}
_SOBOL_POINTS = 2**15


def box_chance(low: Floats, high: Floats, correlation: Floats) -> tuple[float, int]:
    """The limits are in standard deviations. Returns the chance, and how many of its digits two rules agree on."""
    from scipy.special import ndtr

    order = np.argsort(np.minimum(ndtr(high) - ndtr(low), ndtr(-low) - ndtr(-high)))
    limits = low[order], high[order], np.linalg.cholesky(correlation[np.ix_(order, order)]).astype(float)
    fine, rough = (float(np.dot(weights, _integrand(points, *limits))) for points, weights in _rules(len(low) - 1))
    gap = abs(fine - rough) / fine if fine else 0
    return fine, max(2, floor(-log10(gap + 1e-10)))


def _rules(size: int) -> list[tuple[Floats, Floats]]:
    """Two rules for the unit cube, the better one first."""
    if size in _NODES:
        return [_tanh_sinh(size, count) for count in (_NODES[size], 2 * _NODES[size] // 3)]
    from scipy.stats.qmc import Sobol

    weights = np.full(_SOBOL_POINTS, 1 / _SOBOL_POINTS)
    return [(Sobol(size, rng=seed).random(_SOBOL_POINTS), weights) for seed in (0, 1)]


def _tanh_sinh(size: int, count: int) -> tuple[Floats, Floats]:
    t, step = np.linspace(-3, 3, count, retstep=True)
    u = 1 / (1 + np.exp(-np.pi * np.sinh(t)))
    weights = step * np.pi * np.cosh(t) * u * u[::-1]
    return np.stack(np.meshgrid(*[u] * size), -1).reshape(-1, size), reduce(np.multiply.outer, [weights] * size).ravel()


def _integrand(points: Floats, low: Floats, high: Floats, root: Floats) -> Floats:
    from scipy.special import ndtr, ndtri

    drawn, value = np.zeros((len(points), len(low))), np.ones(len(points))
    for k, row in enumerate(root):
        a, b = ((limit[k] - drawn @ row) / row[k] for limit in (low, high))
        side = np.where(a > 0, -1, 1)  # Of two tails, the small one keeps its digits.
        start, stop = ndtr(side * a), ndtr(side * b)
        value *= abs(stop - start)
        if k < points.shape[1]:
            drawn[:, k] = side * ndtri(start + points[:, k] * (stop - start)).clip(-40, 40)
    return value
