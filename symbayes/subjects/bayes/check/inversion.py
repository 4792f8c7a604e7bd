"""The distribution of ln l(x) for two normal classes, from the integral of p1^(1−s) p2^s, inverted along a ray."""

from math import inf, nan, pi
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbayes.derivation.checking import Floats

# The rays' angles, in half turns. A nearly flat axis can spoil one, and then the next is tried.
TURNS = (3 / 8, 5 / 8, 7 / 16, 9 / 16, 5 / 16, 11 / 16, 15 / 32, 17 / 32)
SURE = 1e-12


class Overlap(NamedTuple):
    """Two classes, in coordinates that make the first N(0, I) and the second N(mean, diag(variance))."""

    mean: Floats
    variance: Floats

    def log_integral(self, s: NDArray[Any]) -> NDArray[Any]:
        """Return ln ∫ p1^(1−s) p2^s dx, for real or complex s."""
        mixed = self.variance + np.outer(s, 1 - self.variance)
        logs = np.log(abs(mixed)) + 1j * np.angle(mixed) if np.iscomplexobj(s) else np.log(mixed)
        shift = s * (1 - s) * ((1 / mixed) @ self.mean**2)
        return np.asarray(((1 - s) * np.log(self.variance).sum() - logs.sum(axis=1) - shift) / 2)

    def stationary(self) -> float:
        """Return the value of ln l where it is level along every axis on which it curves."""
        mean, variance = (part[self.variance != 1] for part in self)
        return float((np.log(variance) + mean**2 / (variance - 1)).sum() / 2)

    def tail(self, level: float, side: int) -> float:
        """Return P(ln l < level) if ``side`` is 1 and P(ln l > level) if it is −1, under the first class."""
        if abs(level) == inf:
            return float(side * level > 0)
        mean = float((np.log(self.variance) + (1 + self.mean**2) / self.variance - 1).sum() / 2)
        # On the side that holds the mean, the saddle point may lie too near the pole to be found.
        return 1 - self._far_tail(level, -side) if side * (level - mean) > 0 else self._far_tail(level, side)

    def _far_tail(self, level: float, side: int) -> float:
        from scipy.optimize import minimize_scalar

        def exponent(u: NDArray[Any]) -> NDArray[Any]:
            return np.asarray(side * u * level + self.log_integral(side * u) - np.log(u))

        with np.errstate(all="ignore"):
            limit = 1 / max((side * (1 - 1 / self.variance)).max(), 1e-19)
            bounds = -max(np.log(limit), 0) - 25, 14.0
            saddle = minimize_scalar(lambda odds: exponent(limit / (1 + np.exp([-odds])))[0], bounds=bounds)
            start, peak = limit / (1 + np.exp(-saddle.x)), saddle.fun
            if peak + np.log(start) < -700:
                return 0.0
            rise = exponent(start + 1j * (widths := start * 0.5 ** np.arange(24))).real - peak
            width = widths[(rise > -0.5).argmax()]
            best = inf, 0.0
            for turn in TURNS:
                best = min(best, _ray(exponent, start, peak, width * np.exp(1j * pi * turn)))
                if best[0] < SURE:
                    break
            return best[1]


def _ray(exponent: Any, start: float, peak: float, direction: complex) -> tuple[float, float]:
    """Return the integral's relative error, and the integral along the ray as far as its terms count."""
    from scipy.integrate import tanhsinh

    def terms(t: Floats) -> NDArray[Any]:
        """Return the integrand at the radius sinh t."""
        logs = exponent(start + direction * np.sinh(t).ravel()).reshape(t.shape)
        return np.asarray(np.exp(logs - peak) * direction * np.cosh(t))

    grid = np.arange(1, 43, 0.125)
    sizes = abs(terms(grid) / direction)
    faded = sizes < 1e-15
    if not faded.any() or (largest := sizes[: faded.argmax() + 1].max()) > 1e6:
        return inf, nan
    edges = np.linspace(0, grid[faded.argmax()], 5)
    found = tanhsinh(
        lambda t: terms(t).imag / abs(direction), edges[:-1], edges[1:], minlevel=4, maxlevel=7, atol=1e-16
    )
    total = found.integral.sum()
    doubt = (found.error.sum() + 1e-15 * largest) / abs(total)
    return float(np.nan_to_num(doubt, nan=inf)), float(np.exp(peak) * abs(direction) * total / pi)


def overlap(first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> Overlap:
    """Diagonalise two classes, each given as its mean and covariance."""
    root = np.linalg.cholesky(first[1])
    axes, spreads, _ = np.linalg.svd(np.linalg.solve(root, np.linalg.cholesky(second[1])))
    variance = np.where(abs(spreads - 1) < 1e-14, 1, spreads**2)
    return Overlap(np.linalg.solve(root, second[0] - first[0]) @ axes, variance)
