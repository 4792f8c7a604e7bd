"""The probability of a box under a correlated normal."""

from math import floor, log10

import numpy as np

from symbayes.numerics import Floats

# Up to so many features, adaptive cubature is quick. Past it, SciPy's quasi-random integration takes over.
MAX_CUBATURE = 3
QUASI_RANDOM_POINTS = 200_000


def box_chance(low: Floats, high: Floats, correlation: Floats) -> tuple[float, int]:
    """Return the chance, and how many of its digits can be trusted. The limits are in standard deviations."""
    chance, error = (_by_cubature if len(low) <= MAX_CUBATURE else _by_quasi_random_points)(low, high, correlation)
    return chance, max(2, floor(-log10((error / chance if chance else 0) + 1e-10)))


def _by_cubature(low: Floats, high: Floats, correlation: Floats) -> tuple[float, float]:
    """Return the chance and its error. Given the other features the last is normal, so Φ keeps a far tail's digits."""
    from scipy.integrate import cubature
    from scipy.special import ndtr
    from scipy.stats import multivariate_normal

    others = multivariate_normal(cov=correlation[:-1, :-1], allow_singular=True)
    lean = np.linalg.solve(correlation[:-1, :-1], correlation[-1, :-1])
    spread = np.sqrt(1 - lean @ correlation[-1, :-1])

    def density(points: Floats) -> Floats:
        a, b = ((limit[-1] - points @ lean) / spread for limit in (low, high))
        return np.asarray(others.pdf(points) * np.where(a > 0, ndtr(-a) - ndtr(-b), ndtr(b) - ndtr(a)))

    found = cubature(density, low[:-1].clip(-40, 40), high[:-1].clip(-40, 40), rtol=1e-10, max_subdivisions=2000)
    return float(found.estimate), float(found.error)


def _by_quasi_random_points(low: Floats, high: Floats, correlation: Floats) -> tuple[float, float]:
    """Return the chance and its error. The box is turned into each feature's lower tail, where Φ keeps its digits."""
    from scipy.stats import multivariate_normal

    turn = np.where(low > -high, -1, 1)
    (low, high), cov = np.sort([turn * low, turn * high], axis=0), correlation * np.outer(turn, turn)
    options = {"cov": cov, "allow_singular": True, "maxpts": QUASI_RANDOM_POINTS, "abseps": 0}
    chances = [multivariate_normal(**options, seed=seed).cdf(high, lower_limit=low) for seed in (1, 2, 3)]
    return float(np.mean(chances)), float(np.ptp(chances))
