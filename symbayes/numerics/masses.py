"""Integrals of a density that is given in logarithms, over many intervals at once.

NumPy's Gauss–Legendre rules settle a smooth interval. Any other, such as one with a singular end, goes to SciPy's
tanh-sinh quadrature, which takes ten times as long and is slow to import.
"""

from collections.abc import Callable
from math import inf

import numpy as np
from numpy.polynomial import Polynomial, legendre
from numpy.typing import NDArray

from symbayes.numerics import Floats
from symbayes.numerics.logarithms import FLOOR

LogDensity = Callable[[Floats], Floats]

_COARSE, _FINE = legendre.leggauss(30), legendre.leggauss(41)
_NEAR_END = np.logspace(-15, -1, 8)  # The rules could miss a spike at an end, so the density is tried there too.
# The shares of an interval at which the density is tried, and the width that each stands for.
_SHARES = np.concatenate([(_COARSE[0] + 1) / 2, (_FINE[0] + 1) / 2, _NEAR_END, 1 - _NEAR_END])
_LOG_WIDTHS = np.log(np.concatenate([_COARSE[1] / 2, _FINE[1] / 2, _NEAR_END, _NEAR_END]))
_PARTS = [0, len(_COARSE[0]), len(_COARSE[0]) + len(_FINE[0])]


def log_integrals(log: LogDensity, ends: Floats, groups: NDArray[np.intp], count: int, reach: Floats) -> Floats:
    """Return ln of the integral over each of ``count`` groups of the intervals between neighbouring ``ends``.

    ``groups`` has each interval's group. ``reach`` is roughly how far the density extends past the first finite end,
    and past the last.
    """
    low, high = ends[:-1], ends[1:]
    # Each interval is measured from its finite end. Only at 0 can doubles come near to a singular end.
    back, endless = (low == -inf) | (high == 0), np.isinf(high - low)
    origin = np.where(back, high, low)
    step = np.where(back, -1, 1) * np.where(endless, np.where(back, *reach), high - low)

    def log_height(u: Floats, origin: Floats, step: Floats) -> Floats:
        logs = log(origin + step * u)
        return np.where(logs == inf, -inf, logs) + np.log(abs(step))

    with np.errstate(all="ignore"):
        stretch = 1 / (1 - endless[:, None] * _SHARES)  # u = s/(1 − s) covers a half-line.
        terms = log_height(_SHARES * stretch, origin[:, None], step[:, None]) + _LOG_WIDTHS + 2 * np.log(stretch)
        # Each group is found as a multiple of a rough value for it. So a far tail does not underflow, and no time goes
        # on the digits of an interval that adds next to nothing.
        rough = np.full(count, FLOOR)
        np.maximum.at(rough, groups, terms.max(axis=1))
        coarse, found, at_ends = np.add.reduceat(np.exp(terms - rough[groups, None]), _PARTS, axis=1).T
        if (hard := (abs(coarse - found) > 1e-12 * (1 + found)) | (at_ends > 10 * found + 1e-15)).any():
            from scipy.integrate import tanhsinh

            found[hard] = tanhsinh(
                lambda u, origin, step, shift: np.exp(log_height(u, origin, step) - shift),
                0,
                np.where(endless[hard], inf, 1),
                args=(origin[hard], step[hard], rough[groups[hard]]),
                minlevel=4,
                maxlevel=9,
                rtol=1e-13,
                atol=1e-15,
            ).integral
        return np.where(rough > FLOOR, rough + np.log(np.bincount(groups, found, count)), -inf)


def log_oscillating_tail(log: LogDensity, start: float, period: float) -> float:
    """Return ln of the integral from ``start`` on, for a density such as (sin x/x)² that never stops oscillating.

    It is integrated over whole periods, and the partial sums are extrapolated in 1/x. A negative period goes leftwards.
    """
    counts = 2 ** np.arange(7) * int(max(16, min(abs(start / period), 512)))
    x = start + period * (np.arange(counts[-1])[:, None] + (_FINE[0] + 1) / 2)
    sums = (np.exp(log(x)) @ _FINE[1]).cumsum()[counts - 1] * abs(period) / 2
    with np.errstate(all="ignore"):
        return float(np.log(Polynomial.fit(1 / (start + period * counts), sums, len(counts) - 1)(0)))
