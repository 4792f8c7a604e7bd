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
# A change of pattern that is found so near the end of a piece is put down to rounding.
MARGIN = 1e-6


class _Sampled:
    """A function, with its pattern at every place at which it has been evaluated."""

    def __init__(self, function: Piecewise) -> None:
        self.function, self.places, self.patterns = function, np.empty(0), np.empty(0)

    def values(self, places: Floats) -> Floats:
        distinct, where = np.unique(places, return_inverse=True)
        values, patterns = self.function(distinct)
        self.places, kept = np.unique(np.append(self.places, distinct), return_index=True)
        self.patterns = np.append(self.patterns, patterns)[kept]
        return np.asarray(values[where.reshape(places.shape)])

    def cuts(self, width: float) -> Floats:
        """Return the places at which the pattern changes, to within ``width``. One step may hold several."""
        while True:
            changes = np.flatnonzero(np.diff(self.patterns))
            wide = changes[np.diff(self.places)[changes] > width]
            if not len(wide) or len(changes) > MAX_PIECES:
                return self.places[changes]
            self.values(np.linspace(self.places[wide], self.places[wide + 1], 5)[1:-1])


def integrate(function: Piecewise, edges: Floats, probes: Floats, relative: float, absolute: float = 1e-305) -> Floats:
    """Integrate each column of values from the first edge to the last. The probes are where pieces are looked for."""
    from scipy.integrate import tanhsinh

    def heights(places: Floats, column: Floats) -> Floats:
        return np.take_along_axis(sampled.values(places), column.astype(int)[..., None], -1)[..., 0]

    sampled = _Sampled(function)
    total = 0 * sampled.values(np.append(edges, probes))[0]
    options = {"args": (np.arange(len(total)),), "minlevel": 3, "maxlevel": 4, "rtol": relative / 100, "atol": absolute}
    edges = np.union1d(edges, sampled.cuts(relative))
    starts, stops = edges[:-1], edges[1:]
    while len(starts):
        found = tanhsinh(heights, starts[:, None], stops[:, None], **options)
        parts = np.nan_to_num(found.integral)  # A piece that is one rounding error wide has no value.
        # The rule's own nodes may have met a piece that lay between the probes.
        cuts = np.append(sampled.cuts(relative), np.inf)
        first = cuts[cuts.searchsorted(starts + MARGIN)]
        mixed = first < stops - MARGIN
        unsettled = (found.error > relative * (total + parts.sum(axis=0)) + absolute).any(axis=1)
        again = (mixed | unsettled) & (max(len(starts), len(cuts)) < MAX_PIECES)
        total += parts[~again].sum(axis=0)
        splits = np.where(mixed, first, (starts + stops) / 2)[again]
        starts, stops = np.append(starts[again], splits), np.append(splits, stops[again])
    return np.asarray(total)
