"""The integral of a function that is smooth between places that are not known beforehand.

SciPy's tanh-sinh rule is exact to many digits on a smooth piece, whatever happens at its ends, but a kink inside
misleads it, as it does SciPy's adaptive rules. So the function also gives a pattern, which is the same all over one
piece, and the range is first cut wherever the pattern changes.
"""

from collections.abc import Callable

import numpy as np

from symbayes.numerics import Floats

# For an array of places, it returns a row of values and one pattern for each.
Piecewise = Callable[[Floats], tuple[Floats, Floats]]

MAX_PIECES = 500
SECTIONS = 4


def integrate(function: Piecewise, edges: Floats, probes: Floats, relative: float, absolute: float = 1e-305) -> Floats:
    """Integrate each column of values from the first edge to the last. Every piece should hold one of the probes."""
    from scipy.integrate import tanhsinh

    def heights(places: Floats, column: Floats) -> Floats:
        distinct, where = np.unique(places, return_inverse=True)
        return np.asarray(function(distinct)[0][where.reshape(places.shape), column.astype(int)])

    probes = np.union1d(edges, probes)
    values, patterns = function(probes)
    edges = np.union1d(edges, _cuts(function, probes[None], patterns[None], relative))
    starts, stops, total = edges[:-1, None], edges[1:, None], np.zeros(values.shape[1])
    options = {"args": (np.arange(len(total)),), "minlevel": 3, "maxlevel": 4, "rtol": relative / 100, "atol": absolute}
    while len(starts):
        found = tanhsinh(heights, starts, stops, **options)
        parts = np.nan_to_num(found.integral)  # A piece that is one rounding error wide has no value.
        rough = (found.error > relative * (total + parts.sum(axis=0)) + absolute).any(axis=1)
        rough &= len(starts) < MAX_PIECES
        total += parts[~rough].sum(axis=0)
        middles = (starts + stops)[rough] / 2
        starts, stops = np.vstack([starts[rough], middles]), np.vstack([middles, stops[rough]])
    return total


def _cuts(function: Piecewise, places: Floats, patterns: Floats, width: float) -> Floats:
    """Return where the pattern changes along each row of places, to within ``width``. A step may hold many changes."""
    changes = patterns[:, 1:] != patterns[:, :-1]
    low, high = places[:, :-1][changes], places[:, 1:][changes]
    if (high - low).max(initial=0) < width or len(low) > MAX_PIECES:
        return np.asarray(low)
    places = np.linspace(low, high, SECTIONS + 1, axis=1)
    inner = function(places[:, 1:-1].ravel())[1].reshape(len(places), -1)
    return _cuts(function, places, np.column_stack([patterns[:, :-1][changes], inner, patterns[:, 1:][changes]]), width)
