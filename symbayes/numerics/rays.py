"""The errors of normal classes in the plane, and the chances of actions under any loss, in polar coordinates.

Whiten a class, and look along a ray from its mean. The chance of lying beyond radius r is exp(−r²/2), so the integral
along the ray is exact once the radii are known at which the choice changes. SciPy integrates over the angle.
"""

from functools import partial
from math import pi
from typing import NamedTuple

import numpy as np

from symbayes.numerics import Floats
from symbayes.numerics.least_risk import LeastRisk, Lines, OverBudget
from symbayes.numerics.piecewise import integrate

# Past the first radius lies 3e-18 of a class, and past the second less than a double can hold.
NEAR, FAR = 9.0, 40.0
MAX_CLASSES_UNDER_LOSS = 8
_SECTORS = np.linspace(0, 2 * pi, 9)


class Whitened(NamedTuple):
    """Where one class is N(0, I), class k has the log density heights[k] − |maps[k] z + shifts[k]|²/2."""

    maps: Floats
    shifts: Floats
    heights: Floats


class Conics(NamedTuple):
    """The whitened class's lead over each rival is zᵀAz + bᵀz + c."""

    A: Floats
    b: Floats
    c: Floats

    def along(self, angles: Floats) -> tuple[Floats, Floats]:
        """Return the coefficients of r² and of r, with a row for each angle and a column for each rival."""
        u = np.column_stack([np.cos(angles), np.sin(angles)])
        return (u[:, :, None] * u[:, None]).reshape(-1, 4) @ self.A.reshape(-1, 4).T, u @ self.b.T


def plane_of_means(means: Floats, cov: Floats) -> Floats | None:
    """Return the whitened means in their own plane, if they lie in one. Nothing else bears on the decision."""
    white = np.linalg.solve(np.linalg.cholesky(cov), (means - means[0]).T).T
    _, sizes, axes = np.linalg.svd(white, full_matrices=False)
    return white @ axes[:2].T if (sizes[2:] <= 1e-13 * sizes[0]).all() else None


def _whitened(means: Floats, covs: Floats, i: int) -> Whitened:
    roots = np.linalg.cholesky(covs)
    maps, shifts = (np.linalg.solve(roots, part) for part in (roots[i][None], (means[i] - means)[:, :, None]))
    return Whitened(maps, shifts, -np.log(roots[:, 0, 0] * roots[:, 1, 1]))


def errors(means: Floats, covs: Floats, log_weights: Floats) -> list[float]:
    """Return for each class the chance that another has the larger weighted density. Of twins, the first wins."""
    return [_error(means, covs, log_weights, i) for i in range(len(means))]


def _error(means: Floats, covs: Floats, log_weights: Floats, i: int) -> float:
    (maps, shifts, heights), alike = _whitened(means, covs, i), (covs == covs[i]).all(axis=(1, 2))
    A, heights = np.where(alike[:, None, None], 0, maps.mT @ maps - np.eye(2)) / 2, heights + log_weights
    b, c = (maps.mT @ shifts)[:, :, 0], heights[i] - heights + (shifts**2).sum(axis=(1, 2)) / 2
    twins = alike & (means == means[i]).all(axis=1)
    if (beaten := (c[twins] < 0).any() or (c[:i][twins[:i]] == 0).any()) or twins.all():
        return float(beaten)
    size = np.max([abs(A).max(axis=(1, 2)), abs(b).max(axis=1), abs(c)], axis=0)[~twins]
    conics = Conics(A[~twins] / size[:, None, None], b[~twins] / size[:, None], c[~twins] / size)
    angles = np.union1d(_SECTORS, _turning_angles(conics) % (2 * pi))
    (total,) = integrate(partial(_lost, conics), _SECTORS, (angles[1:] + angles[:-1]) / 2, 1e-12)
    return min(1.0, float(total))


def _mass(start: Floats, stop: Floats) -> Floats:
    """Return the chance of lying between two radii, for each radian."""
    return np.asarray(np.exp(-start * start / 2) * -np.expm1((start - stop) * (start + stop) / 2) / (2 * pi))


def _lost(conics: Conics, angles: Floats) -> tuple[Floats, Floats]:
    """Return the mass of each ray on which some rival wins, and a number that tells which rivals bound that part."""
    (a, b), c = conics.along(angles), conics.c
    with np.errstate(all="ignore"):  # A line has one root at infinity.
        q = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
        roots = np.array([q / np.where(a == 0, 0.0, a), c / q])
    hollow = np.where(rootless := np.isnan(roots).any(axis=0), (a < 0) | ((a == 0) & (c < 0)), a < 0)
    roots = np.where(rootless, 0, roots).clip(0, FAR)
    low, high = roots.min(axis=0), roots.max(axis=0)
    # A rival wins between its roots, or else before the first and after the second.
    starts = np.hstack([np.where(hollow, 0, low), np.where(hollow, high, FAR)])
    stops = np.hstack([np.where(hollow, low, high), np.full_like(low, FAR)])
    starts, stops = (np.where(starts < stops, ends, FAR) for ends in (starts, stops))
    openers, closers = starts.argsort(axis=1, kind="stable"), stops.argsort(axis=1, kind="stable")
    starts, stops = np.take_along_axis(starts, openers, 1), np.take_along_axis(stops, closers, 1)
    before = np.pad(stops[:, :-1], ((0, 0), (1, 0)))  # The class itself wins from there to the start.
    bounds = np.log(openers % len(c) + 2) * (starts < FAR) + np.sqrt(np.roll(closers, 1, 1) % len(c) + 2) * (before > 0)
    pattern = ((starts > before) * np.round(1e6 * bounds + 1)).sum(axis=1)
    return _mass(np.maximum(starts, before), stops).sum(axis=1, keepdims=True), pattern


def _turning_angles(conics: Conics) -> Floats:
    """Return some angles, among which are all those at which a ray touches a conic or meets two at one point."""
    (a, b), c = conics.along(np.arange(5) * pi / 5), conics.c
    j, k = np.triu_indices(len(c), 1)
    linear = b[:, j] * c[k] - b[:, k] * c[j]
    resultants = (a[:, j] * c[k] - a[:, k] * c[j]) ** 2 - (a[:, j] * b[:, k] - a[:, k] * b[:, j]) * linear
    straight = np.asarray(~conics.A.any(axis=(1, 2)))
    # Each column samples a quartic form at the multiples of π/5, so it is a polynomial in exp(2iθ).
    waves = np.fft.fft(np.hstack([np.where(straight[j] & straight[k], linear**2, resultants), b * b - 4 * a * c]).T)
    waves = np.fft.fftshift(waves, axes=1) / abs(waves).max(axis=1, keepdims=True, initial=1e-300)
    companions = np.zeros((len(waves), 4, 4), complex) + np.eye(4, k=-1)
    companions[:, :, 3] = -waves[:, :4] / np.where(abs(waves[:, 4:]) < 1e-16, 1e-16, waves[:, 4:])
    found = np.angle(np.linalg.eigvals(companions)).ravel() / 2
    return np.concatenate([found, found + pi])


def chances(means: Floats, covs: Floats, regrets: Floats) -> Floats | None:
    """Return a row for each action; or None if it would take too long, or if some class has no one best action."""
    if len(means) > MAX_CLASSES_UNDER_LOSS or ((regrets == 0).sum(axis=0) > 1).any():
        return None
    rule = LeastRisk(regrets)
    try:
        return np.array([_chances(_whitened(means, covs, i), rule) for i in range(len(means))]).T.clip(0, 1)
    except OverBudget:
        return None


def _chances(classes: Whitened, rule: LeastRisk) -> Floats:
    """What lies far from the mean is looked at only if some action is rare."""
    probes = _probes(classes)
    reach = NEAR if _by_action(classes, rule, NEAR, probes)[0].mean(axis=0).min() > 1e-8 else FAR
    return integrate(partial(_by_action, classes, rule, reach), _SECTORS, probes, 1e-9)


def _probes(classes: Whitened) -> Floats:
    """Return even angles, and those at which a small region may lie: where a density or a ratio of two peaks."""
    precisions, pulls = classes.maps.mT @ classes.maps, -classes.maps.mT @ classes.shifts
    j, k = np.triu_indices(len(pulls), 1)
    curvatures = np.concatenate([precisions, precisions[j] - precisions[k]])
    x, y = (np.linalg.pinv(curvatures) @ np.concatenate([pulls, pulls[j] - pulls[k]]))[:, :, 0].T
    return np.append(np.linspace(0, 2 * pi, 300), np.arctan2(y, x) % (2 * pi))


def _by_action(classes: Whitened, rule: LeastRisk, reach: float, angles: Floats) -> tuple[Floats, Floats]:
    """Return the mass of each ray on which each action is taken, and a number that tells the order of the actions."""
    (x, y), (u, v) = (classes.maps @ [np.cos(angles), np.sin(angles)]).swapaxes(0, 1), classes.shifts.swapaxes(0, 1)
    speed = x * x + y * y
    rays = Lines(classes.heights[:, None] - (x * v - y * u) ** 2 / speed / 2, -(x * u + y * v) / speed, speed**-0.5)
    runs = rule.runs(rays, 0, reach)
    return runs.totals(_mass(runs.starts, runs.stops), len(rule.regrets))
