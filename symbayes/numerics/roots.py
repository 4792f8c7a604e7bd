"""Every place where a smooth function changes sign, when no formula gives them."""

from collections.abc import Callable, Iterable

import numpy as np

from symbayes.numerics import Floats

# A function's values at many points, with 0 wherever rounding hides the sign.
Gap = Callable[[Floats], Floats]

REACH = 1e6  # in spreads from a centre
_STEPS = np.concatenate([np.linspace(0, 10, 81), np.geomspace(10, REACH, 121)[1:]])
_FRACTIONS = np.linspace(0, 1, 65)
_ZOOMS, _DIPS = 6, 100  # The lowest dips are looked into, so many times over.


def grid(low: float, high: float, places: Iterable[tuple[float, float]]) -> Floats:
    """Return points of [low, high] that are dense near each (centre, spread), and near the ends."""
    centres, spreads = np.array(list(places)).T[:, :, None]
    inward = min(high - low, spreads.max()) * 0.5 ** np.arange(40)
    parts = [centres + spreads * _STEPS, centres - spreads * _STEPS, low + inward, high - inward, [low, high]]
    points = np.concatenate([np.ravel(part) for part in parts])
    return np.unique(points[np.isfinite(points) & (low <= points) & (points <= high)])


def sign_changes(gap: Gap, points: Floats) -> tuple[int, list[float]]:
    """Return the sign at the start, which is 0 if there is none anywhere, and the roots in order."""
    points, values = _signed(gap, points)
    for _ in range(_ZOOMS):
        # Two roots may hide between neighbours where the function turns back close to zero.
        size = np.minimum(abs(values), 1e100)
        before, here, after = size[:-2], size[1:-1], size[2:]
        one_sign = (np.sign(values[:-2]) == np.sign(values[1:-1])) & (np.sign(values[1:-1]) == np.sign(values[2:]))
        dips = np.flatnonzero(one_sign & (here <= before) & (here <= after) & (3 * here < before + after))
        if not len(dips):
            break
        dips = dips[np.argsort(here[dips])[:_DIPS]]
        closer = points[dips, None] + (points[dips + 2] - points[dips])[:, None] * _FRACTIONS
        points, values = _signed(gap, np.unique(np.concatenate([points, closer.ravel()])))
    if not len(points):
        return 0, []
    changes = np.flatnonzero(np.diff(np.sign(values)))
    return int(np.sign(values[0])), [narrow(gap, points[k], points[k + 1]) for k in changes]


def _signed(gap: Gap, points: Floats) -> tuple[Floats, Floats]:
    values = gap(points)
    clear = abs(values) > 0
    return points[clear], values[clear]


def narrow(gap: Gap, low: float, high: float) -> float:
    """Return the root between two points at which the signs differ."""
    from scipy.optimize import brentq

    def height(x: float) -> float:
        return float(gap(np.array([x]))[0].clip(-1e100, 1e100))

    return float(brentq(height, low, high, xtol=1e-18 * (high - low), rtol=1e-15, maxiter=500))
