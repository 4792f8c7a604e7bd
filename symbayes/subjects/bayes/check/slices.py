"""The chances under a normal class in the plane: Φ between the boundaries on each slice, and quadrature across them."""

from functools import partial
from math import pi, sqrt

import numpy as np

from symbayes.derivation.checking import Floats
from symbayes.numerics.least_risk import LeastRisk, Lines
from symbayes.numerics.piecewise import integrate
from symbayes.subjects.bayes.check.totals import best_actions

# So many spreads from the mean lies less than a double can hold; and less than 1e-9, which will do under a loss.
FAR, NEAR = 38.0, 6.5
# Any turn will do that is unlikely to make a boundary parallel to the slices.
_TURN = np.array([[np.cos(0.61), -np.sin(0.61)], [np.sin(0.61), np.cos(0.61)]])


def _leads(means: Floats, covs: Floats, log_weights: Floats, i: int) -> Floats:
    """Return a matrix Q for each class. With class i as N(0, I), its lead over that class is (1, x, y) Q (1, x, y)ᵀ."""
    variances, axes = np.linalg.eigh(covs[i] / np.outer(*[spread := np.sqrt(covs[i].diagonal())] * 2))
    back = spread[:, None] * (axes * np.sqrt(variances)) @ _TURN
    maps = np.concatenate([(means[i] - means)[:, :, None], np.broadcast_to(back, covs.shape)], axis=2)
    forms = maps.mT @ np.linalg.solve(covs, maps) / 2 - np.diag([0, 0.5, 0.5])
    heights = log_weights - np.linalg.slogdet(covs)[1] / 2
    forms[:, 0, 0] += heights[i] - heights
    forms[(covs == covs[i]).all(axis=(1, 2)), 1:, 1:] = 0
    return np.asarray(forms)


def _in_y(forms: Floats, x: Floats) -> tuple[Floats, Floats, Floats]:
    """Write each form on each slice as a y² + 2 b y + c. The slices run down the rows."""
    c = forms[:, 0, 0] + x[:, None] * (2 * forms[:, 0, 1] + x[:, None] * forms[:, 1, 1])
    return forms[:, 2, 2] + 0 * c, forms[:, 0, 2] + x[:, None] * forms[:, 1, 2], c


def _mass(x: Floats, low: Floats, high: Floats) -> Floats:
    """Return the density of x times the chance that y lies between two ends."""
    from scipy.special import ndtr

    side = np.where(low > 0, -1, 1)  # Φ keeps its digits only in the lower tail.
    return np.asarray(side * (ndtr(side * high) - ndtr(side * low)) * np.exp(-x * x / 2) / sqrt(2 * pi))


def error_in_plane(means: Floats, covs: Floats, log_weights: Floats, i: int) -> float:
    forms = _leads(means, covs, log_weights, i)
    flat = np.asarray(~forms[:, 1:].any(axis=(1, 2)))
    if (beaten := (forms[flat, 0, 0] < 0).any() or (forms[:i][flat[:i], 0, 0] == 0).any()) or flat.all():
        return float(beaten)
    forms, edges = forms[~flat] / abs(forms[~flat]).max(axis=(1, 2), keepdims=True), np.linspace(-FAR, FAR, 20)
    marks = np.union1d(edges, _landmarks(forms))
    return float(integrate(partial(_lost, forms), edges, (marks[1:] + marks[:-1]) / 2, 1e-12)[0])


def _lost(forms: Floats, x: Floats) -> tuple[Floats, Floats]:
    """Return the mass of each slice where some lead is negative, and a number that tells which roots bound it."""
    a, b, c = _in_y(forms, x)
    with np.errstate(all="ignore"):
        larger = -b - np.where(b < 0, -1, 1) * np.sqrt(b * b - a * c)
        roots = np.sort(np.nan_to_num([larger / a, c / larger], nan=FAR).clip(-FAR, FAR), axis=0)
    # Going up the slice, count the rivals that are ahead.
    middles = (np.array([-FAR + 0 * c, *roots]) + np.array([*roots, FAR + 0 * c])) / 2
    ahead = 1 * ((a * middles + 2 * b) * middles + c < 0)
    order = (places := np.hstack(list(roots))).argsort(axis=1, kind="stable")
    ends = np.pad(np.take_along_axis(places, order, 1), ((0, 0), (1, 1)), constant_values=(-FAR, FAR))
    changes = np.take_along_axis(np.hstack(list(np.diff(ahead, axis=0))), order, 1)
    lost = np.column_stack([ahead[0].sum(axis=1), changes]).cumsum(axis=1) > 0
    pattern = (np.diff(lost) * (abs(ends[:, 1:-1]) < FAR) * (order % len(forms) + 7) ** 3).sum(axis=1)
    return (_mass(x[:, None], ends[:, :-1], ends[:, 1:]) * lost).sum(axis=1, keepdims=True), pattern


def _landmarks(forms: Floats) -> Floats:
    """Return the x of all corners and upright tangents, so that no small part of the region is stepped over."""
    a, b, c = _in_y(forms, fit := np.array([-2.0, -1, 0, 1, 2]))
    j, k = np.triu_indices(len(forms), 1)
    ab, ac, bc = (u[:, j] * v[:, k] - u[:, k] * v[:, j] for u, v in ((a, b), (a, c), (b, c)))
    meetings = np.where((a[:, j] == 0) & (a[:, k] == 0), bc, ac * ac - 4 * ab * bc)
    quartics = np.linalg.solve(np.vander(fit), np.hstack([meetings, b * b - a * c])).T
    x = np.concatenate(list(map(np.roots, quartics))).real
    return np.asarray(x[abs(x) < FAR])


def chances_in_plane(means: Floats, covs: Floats, rule: Floats, j: int, fineness: int) -> Floats:
    """Return the chance under class j of each row of ``rule``, to about 1e-8. ``fineness`` multiplies the probes."""
    forms = _leads(means, covs, np.zeros(len(means)), j)
    ratios = (forms - forms[:, None])[np.triu_indices(len(forms), 1)]
    # A small region may lie where the ratio of two densities peaks.
    peaks = -(np.linalg.pinv(ratios[:, 1:, 1:]) @ ratios[:, 1:, :1])[:, 0, 0].clip(-NEAR, NEAR)
    probes = np.append(peaks, np.linspace(-NEAR, NEAR, 300 * fineness))
    return integrate(partial(_by_action, forms, rule), np.linspace(-NEAR, NEAR, 5), probes, 1e-8, 1e-9)


def _by_action(forms: Floats, rule: Floats, x: Floats) -> tuple[Floats, Floats]:
    """Return each action's mass on each slice, and a number that tells the order of the actions.

    The search only proposes the runs. One counts if, by the definition, its action is best at both ends and between.
    """
    a, b, c = (part.T for part in _in_y(forms, x))
    lines = Lines(2 * b * b / (2 * a + 1) - c, -2 * b / (2 * a + 1), (2 * a + 1) ** -0.5)
    runs = LeastRisk(rule - rule.min(axis=0)).runs(lines, -NEAR, NEAR)
    masses, (line, starts, stops, actions) = _mass(x[runs.line], runs.starts, runs.stops), runs
    for y in np.linspace(starts, stops, 3):
        leads, sizes = (a[:, line] * y + 2 * b[:, line]) * y + c[:, line], abs(c[:, line]).max(axis=0)
        masses *= best_actions(rule, -leads, 1e-6 + 1e-14 * sizes)[actions, np.arange(len(line))]
    return runs.totals(masses, len(rule))
