"""Definite integrals by SciPy at a bounded cost, wherever on the line the integrand lives.

Over the whole range at once, SciPy misses a narrow peak far from zero. So it is given many panels, side by side.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

MAX_SUBDIVISIONS = 200
MAX_MARKS = 12
ACCURACY = 1e-13
_FAR = 2.0**100  # An infinite range is cut here, and refused if anything is left near the cut.


class Quadrature(NamedTuple):
    value: float  # nan if it does not settle
    error: float = 0.0
    subdivisions: int = 0


def integrate(f: Callable[[Array], Array], low: float, high: float, marks: Iterable[float]) -> Quadrature:
    """Integrate a function that may have a narrow peak near any of the ``marks``."""
    if low > high:
        found = integrate(f, high, low, marks)
        return found._replace(value=-found.value)
    if not (low < high and low < _FAR and high > -_FAR):
        return Quadrature(0.0 if low == high else math.nan)
    edges = _edges(max(low, -_FAR), min(high, _FAR), marks)
    left, right = edges[:-1], edges[1:]
    with np.errstate(all="ignore"):
        values, errors, work = _panels(f, left, right, math.inf)
        allowed = ACCURACY * abs(values).sum() / 16
        if (rough := errors > allowed).any():
            values[rough], errors[rough], work = _panels(f, left[rough], right[rough], allowed)
        for k in {0, len(left) - 1}:
            if not errors[k] <= 1000 * allowed and right[k] - left[k] <= 1:
                values[k], errors[k] = _singular(f, left[k], right[k]) or (values[k], errors[k])
                work += MAX_SUBDIVISIONS // 4
    size, beyond = abs(values).sum(), abs(values[np.maximum(-left, right) >= _FAR]).sum()
    error = 16 * (errors.sum() + beyond) + ACCURACY * size  # At a kink, SciPy's estimate can be too small.
    if size and not error <= 1e-6 * size < math.inf:
        return Quadrature(math.nan, 0.0, work)
    return Quadrature(float(values.sum()), float(error), work)


def _edges(low: float, high: float, marks: Iterable[float]) -> Array:
    """Return the ends of panels that widen away from zero, from each end and from each mark."""
    centres = np.array([low, high, *[c for mark in sorted(set(marks), key=abs)[-MAX_MARKS:] for c in (mark, -mark)]])
    near, wide = 8.0 ** np.arange(-3, 2), 4.0 ** np.arange(-15, 50)
    edges = np.concatenate([[0], wide, -wide, centres, (centres[:, None] + np.concatenate([near, -near])).ravel()])
    return np.unique(edges[(edges >= low) & (edges <= high)])


def _singular(f: Callable[[Array], Array], left: float, right: float) -> tuple[float, float] | None:
    """Integrate up to a singularity such as 1/√(1 − x), by QUADPACK's extrapolation; None if that does not converge."""
    from scipy.integrate import quad

    value, error, _, *trouble = quad(lambda x: f(np.array([x]))[0], left, right, epsabs=0, epsrel=1e-9, full_output=1)
    return None if trouble else (value, error)


def _panels(f: Callable[[Array], Array], left: Array, right: Array, allowed: float) -> tuple[Array, Array, int]:
    """Return each panel's integral and error, which SciPy tries to bring below ``allowed``, and its subdivisions."""
    from scipy.integrate import cubature  # It is slow to load, and most work meets no integral.

    width, far = right - left, np.minimum(abs(left), abs(right)) >= 256

    def stretched(share: Array) -> Array:
        heights = f(left + share * width) * width
        # Far out, a huge factor times a vanishing one is inf * 0, and means nothing.
        return np.where(np.isnan(heights) & far & np.isfinite(heights).any(), 0, heights)

    found = cubature(stretched, [0], [1], rtol=ACCURACY / 16, atol=allowed, max_subdivisions=MAX_SUBDIVISIONS)
    return found.estimate, abs(found.error), found.subdivisions
