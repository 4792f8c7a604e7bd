"""The error of a normal class in the plane, among any number of rivals.

Whiten the class, and look along a ray from its mean. Each rival wins on stretches whose ends are the roots of a
quadratic, and the chance of lying beyond radius r is exp(−r²/2), so the integral along the ray is exact. The integral
over the angle is split where a ray touches a boundary or meets a corner, and each piece takes the tanh-sinh rule.
"""

from math import pi
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

TOLERANCE = 1e-11
LEVELS = 8
# Past this radius lies less than a double can hold.
FAR = 40.0


class Conics(NamedTuple):
    """The class's lead over each rival is zᵀAz + bᵀz + c, where z is standard normal."""

    A: Floats
    b: Floats
    c: Floats

    def along(self, angles: Floats) -> tuple[Floats, Floats]:
        """The coefficients of r² and of r, a row for each angle and a column for each rival."""
        u = np.column_stack([np.cos(angles), np.sin(angles)])
        return (u[:, :, None] * u[:, None]).reshape(-1, 4) @ self.A.reshape(-1, 4).T, u @ self.b.T


def errors(means: Floats, covs: Floats, log_weights: Floats) -> list[float]:
    """For each class, the chance that another has the larger weighted density. Of twins, the first wins."""
    roots = np.linalg.cholesky(covs)
    heights = log_weights - np.log(roots[:, 0, 0] * roots[:, 1, 1])
    found = []
    for i in range(len(means)):
        stretch = np.linalg.solve(roots, np.broadcast_to(roots[i], roots.shape))
        shift = np.linalg.solve(roots, (means[i] - means)[:, :, None])
        alike = (covs == covs[i]).all(axis=(1, 2))
        A = np.where(alike[:, None, None], 0, stretch.mT @ stretch - np.eye(2)) / 2
        b, c = (stretch.mT @ shift)[:, :, 0], heights[i] - heights + (shift**2).sum(axis=(1, 2)) / 2
        twins = alike & (means == means[i]).all(axis=1)
        beaten = (twins & ((c < 0) | ((c == 0) & (np.arange(len(c)) < i)))).any()
        found.append(1.0 if beaten else 0.0 if twins.all() else _outside(Conics(A[~twins], b[~twins], c[~twins])))
    return found


def _outside(conics: Conics) -> float:
    size = np.max([abs(conics.A).max(axis=(1, 2)), abs(conics.b).max(axis=1), abs(conics.c)], axis=0)
    conics = Conics(conics.A / size[:, None, None], conics.b / size[:, None], conics.c / size)
    cuts = np.unique(np.concatenate([np.linspace(0, 2 * pi, 9), _turning_angles(conics) % (2 * pi)]))
    middles, halves = (cuts[1:] + cuts[:-1]) / 2, np.diff(cuts) / 2
    sums, open_pieces = np.zeros(len(halves)), np.ones(len(halves), bool)
    for level in range(LEVELS):
        step = 0.25 / 2**level
        t = np.arange(-3 + step, 3, 2 * step) if level else np.arange(-3, 3.1, step)
        inner = pi / 2 * np.sinh(t)
        angles = middles[open_pieces, None] + halves[open_pieces, None] * np.tanh(inner)
        lost = _lost_on_rays(conics, angles.ravel()).reshape(angles.shape)
        change = halves[open_pieces] * (lost @ (step * np.cosh(t) / np.cosh(inner) ** 2)) / 4 - sums[open_pieces] / 2
        sums[open_pieces] += change
        open_pieces[open_pieces] = (abs(change) > TOLERANCE * sums.sum()) | (level < 2)
        if not open_pieces.any():
            break
    return min(1.0, float(sums.sum()))


def _crossings(a: Floats, b: Floats, c: Floats) -> tuple[Floats, Floats]:
    """The roots of a r² + b r + c in ascending order; nan where there are none. A line has one at infinity."""
    with np.errstate(all="ignore"):
        q = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
        first, second = q / np.where(a == 0, 0.0, a), c / q
    return np.minimum(first, second), np.maximum(first, second)


def _lost_on_rays(conics: Conics, angles: Floats) -> Floats:
    """The chance, given the ray, that some rival wins."""
    a, b = conics.along(angles)
    low, high = _crossings(a, b, conics.c)
    rootless = np.isnan(low)
    hollow = np.where(rootless, (a < 0) | ((a == 0) & (conics.c < 0)), a < 0)
    low, high = (np.where(rootless, 0, ends).clip(0, FAR) for ends in (low, high))
    # A rival wins between the roots, or else before the first and after the second.
    horizon = np.where(hollow, high, FAR).min(axis=1, keepdims=True)
    starts = np.hstack([np.where(hollow, 0, low), horizon])
    stops = np.hstack([np.where(hollow, low, high), np.full_like(horizon, FAR)])
    order = starts.argsort(axis=1)
    starts, stops = np.take_along_axis(starts, order, 1), np.maximum.accumulate(np.take_along_axis(stops, order, 1), 1)
    starts[:, 1:] = np.maximum(starts[:, 1:], stops[:, :-1])
    return np.asarray((np.exp(-starts * starts / 2) * -np.expm1((starts - stops) * (starts + stops) / 2)).sum(axis=1))


def _turning_angles(conics: Conics) -> Floats:
    """The directions in which the region's outline has a corner, a tangent through the mean, or an asymptote."""
    samples = np.arange(5) * pi / 5
    (a, b), c = conics.along(samples), conics.c
    j, k = np.triu_indices(len(c), 1)
    linear = b[:, j] * c[k] - b[:, k] * c[j]
    resultants = (a[:, j] * c[k] - a[:, k] * c[j]) ** 2 - (a[:, j] * b[:, k] - a[:, k] * b[:, j]) * linear
    straight = ~conics.A.any(axis=(1, 2))
    corners = _zeros(np.where(straight[j] & straight[k], linear**2, resultants))
    angles, rivals = corners.ravel(), j.repeat(corners.shape[1])
    a_there, b_there = conics.along(angles)
    own = np.arange(len(angles)), rivals
    kept = [_zeros(b * b - 4 * a * c).ravel(), _zeros(a).ravel()] if len(c) < 8 else []
    for r in _crossings(a_there[own], b_there[own], c[rivals]):
        kept.append(angles[_on_outline(a_there, b_there, c, r, 2)])
    if len(c) >= 8:
        angles = _zeros(b * b - 4 * a * c).ravel()
        a_there, b_there = conics.along(angles)
        own = np.arange(len(angles)), np.arange(len(c)).repeat(4)
        with np.errstate(all="ignore"):
            r = np.nan_to_num(-b_there[own] / (2 * a_there[own])).clip(-6, 6)
        kept.append(angles[_on_outline(a_there, b_there, c, r, 0)])
    found = np.concatenate(kept)
    return np.concatenate([found, found + pi])


def _on_outline(a: Floats, b: Floats, c: Floats, r: Floats, ties: int) -> NDArray[np.bool_]:
    """Whether no rival is clearly ahead at each point, and so many are level."""
    r = np.where(abs(r) < FAR, r, np.nan)[:, None]
    lead = ((a * r + b) * r + c) / (abs(a) * r * r + abs(b * r) + abs(c) + 1e-9)
    return np.asarray((lead > -1e-5).all(axis=1) & ((lead < 1e-5).sum(axis=1) >= ties))


def _zeros(values: Floats) -> Floats:
    """Four angles for each column, among them its zeros. A column samples a quartic form at the multiples of π/5."""
    waves = np.fft.fftshift(np.fft.fft(values.T), axes=1)
    waves /= abs(waves).max(axis=1, keepdims=True, initial=1e-300)
    companion = np.zeros((len(waves), 4, 4), complex)
    companion[:, 1:, :3] = np.eye(3)
    companion[:, :, 3] = -waves[:, :4] / np.where(abs(waves[:, 4:]) < 1e-16, 1e-16, waves[:, 4:])
    return np.asarray(np.angle(np.linalg.eigvals(companion)) / 2)
