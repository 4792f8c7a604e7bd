"""Where on the line each class lives, and its probability between any points by quadrature."""

from functools import cached_property
from math import inf, sqrt

import numpy as np
from numpy.typing import NDArray

from symbayes.derivation.checking import TOLERANCE, Floats
from symbayes.models.model import ClassModel
from symbayes.subjects.bayes.check.densities import profile_of

_ODD = sqrt(1.01)  # so that no point falls just on the edge of a density
_PROBES = np.array([-4.13, -2.41, -1.57, -0.83, -0.19, 0.11, 0.53, 0.97, 1.71, 2.29, 4.37]) * _ODD
_GRID = np.concatenate([np.linspace(0.013, 8.013, 50), np.geomspace(8.5, 1e5, 40)]) * _ODD


class Landscape:
    """``probes`` has a row of points for each class. ``spread`` is that of the narrowest class."""

    def __init__(self, model: ClassModel) -> None:
        self.profiles = [profile_of(pattern) for pattern in model.classes]
        self.centres, self.spreads = np.array([(each.centre, each.spread) for each in self.profiles]).T
        self.spread = float(self.spreads.min())
        self.probes = self.centres[:, None] + self.spreads[:, None] * _PROBES
        self.reach = float(abs(self.centres).max())
        # Doubles know x − μ only as well as they know μ; and less well still once (x − μ)² is multiplied out.
        offset = float((abs(self.centres) / self.spreads).max())
        self.tolerance = TOLERANCE + 1e-14 * offset
        self.expanded_tolerance = self.tolerance + 1e-13 * (self.reach / self.spread) ** 2

    @cached_property
    def at_probes(self) -> Floats:
        """ln p(x|ω_i) at the probes of class j is at [i − 1, j − 1]."""
        return self.logs(self.probes)

    def logs(self, x: Floats) -> Floats:
        return np.array([each.log(x) for each in self.profiles])

    def scale(self, cuts: Floats) -> Floats:
        """Return the length against which the accuracy of each threshold is measured."""
        return self.spread + 1e-4 * self.reach + 1e-3 * abs(cuts)

    def grid(self, cuts: Floats) -> Floats:
        """Return points around every peak and beside every threshold, but none too near a threshold to be sure of."""
        near = TOLERANCE * self.scale(cuts)
        places, widths = np.array([place for each in self.profiles for place in each.places]).T
        steps = (widths[:, None] * _GRID, near[:, None] * 8.0 ** np.arange(0.1, 11))
        parts = [at[:, None] + way * step for at, step in zip((places, cuts), steps, strict=True) for way in (1, -1)]
        x = np.concatenate([part.ravel() for part in parts])
        return np.asarray(x[(abs(x - cuts[:, None]) > near[:, None]).all(axis=0)])

    def log_masses(self, cuts: Floats, groups: NDArray[np.intp] | None = None) -> tuple[Floats, Floats]:
        """Return ln of each class's probability between neighbouring cuts, and of how much rounding could change it.

        ``groups`` has a number from 0 for each class and interval. The columns are then those of the groups.
        """
        groups = np.tile(np.arange(len(cuts) + 1), (len(self.profiles), 1)) if groups is None else groups
        masses, doubts = np.full((2, len(self.profiles), groups.max() + 1), -inf)
        for k, (each, row) in enumerate(zip(self.profiles, groups, strict=True)):
            changes = row[1:] != row[:-1]
            own, row = cuts[changes], row[np.append(True, changes)]
            masses[k, : row.max() + 1] = each.log_masses(own, row)
            blurs = each.log_doubts(points := np.append(own, each.marks), self.reach)
            for side in ("left", "right"):
                np.logaddexp.at(doubts[k], row[np.searchsorted(own, points, side)], blurs)
        return masses, doubts
