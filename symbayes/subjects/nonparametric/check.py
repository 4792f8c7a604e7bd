"""The estimates again in NumPy and SciPy, and the nearest-neighbour boundary by linear programs."""

from itertools import combinations
from math import gamma

import numpy as np
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

from symbayes.derivation.checking import (
    Checks,
    Claims,
    Floats,
    agrees,
    as_given,
    at,
    check_entries,
    close,
    confirmed,
    floats,
    picks_largest,
    rows_of,
    seeded_noise,
)
from symbayes.formula.tree import Expr
from symbayes.subjects.common.hyperplane import is_hyperplane
from symbayes.subjects.common.samples import check_samples
from symbayes.subjects.nonparametric.model import NORM_ORDERS, Neighbours, Parzen, Sampled

METHOD = "nonparametric.by-arrays"
_SLACK = 1 + 1e-12  # so that rounding moves nothing off an edge
_WINDOWS = {
    "box": lambda u: 1.0 * (abs(u) <= _SLACK / 2),
    "normal": lambda u: np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi),
    "triangular": lambda u: np.maximum(1 - abs(u), 0),
    "epanechnikov": lambda u: np.maximum(0.75 * (1 - u**2), 0),
}


def _givens(model: Sampled, claims: Claims) -> Checks:
    yield from check_samples(claims, *model.groups)
    if isinstance(model.at, Expr):
        yield "observation", as_given(claims["observation"], model.at)


def _rows(model: Sampled) -> tuple[Floats, Floats]:
    return np.vstack([rows_of(group) for group in model.groups]), np.array(model.labels)


def parzen(model: Parzen, claims: Claims) -> Checks:
    yield from _givens(model, claims)
    (rows, labels), width = _rows(model), float(floats(model.width))
    volume, several = width**model.dimension, len(model.classes) > 1
    yield from (("width", as_given(claims["width"], model.width)), ("volume", agrees(METHOD, claims["volume"], volume)))

    def heights(points: Floats) -> Floats:
        return np.asarray(_WINDOWS[model.window]((points[:, None] - rows) / width).prod(axis=2))

    points = rows[np.arange(40) % len(rows)] + seeded_noise(0, 40, model.dimension) * width / (1 + model.dimension)
    for i in model.numbers:
        name, found = f"density_{i}" if several else "density", heights(points)[:, labels == i].mean(axis=1) / volume
        yield name, close(METHOD, at(claims[name], model, points), found, 1 / volume, 1e-7)
    if not isinstance(model.at, Expr):
        return
    (there,) = heights(floats(model.at).reshape(1, -1))
    found = {f"window_{k}": height for k, height in enumerate(there, 1)}
    for i in model.numbers:
        index = f"_{i}" if several else ""
        found |= {
            f"window_sum{index}": there[labels == i].sum(),
            f"density{index}_at": there[labels == i].mean() / volume,
        }
    if several:
        priors = np.array([floats(pattern.prior) for pattern in model.classes])
        joints = priors * [found[f"density_{i}_at"] for i in model.numbers]
        # Far from every sample the normal windows underflow, so the posteriors are taken in logarithms.
        logs = -cdist(floats(model.at).reshape(1, -1), rows, "sqeuclidean")[0] / (2 * width**2)
        scaled = np.exp(logs - logs.max()) if model.window == "normal" else there
        shares = priors * [scaled[labels == i].mean() for i in model.numbers]
        yield "decision", picks_largest(METHOD, claims["decision"], shares, 1e-3)
        for i, prior, joint, share in zip(model.numbers, priors, joints, shares / (shares.sum() or 1), strict=True):
            found |= {f"prior_{i}": prior, f"joint_{i}": joint, f"posterior_{i}": share}
    for name in found.keys() & claims.keys():
        scale = 1e-290 if model.window == "normal" else 1 / volume if name.startswith(("density", "joint")) else 1
        yield name, agrees(METHOD, claims[name], found[name], scale, 1e-7)


def neighbours(model: Neighbours, claims: Claims) -> Checks:
    yield from _givens(model, claims)
    if not isinstance(model.at, Expr):
        return
    (rows, labels), order, size = _rows(model), NORM_ORDERS[model.distance], model.dimension
    distances = np.linalg.norm(rows - floats(model.at), order, axis=1)
    radius, chosen = np.sort(distances)[model.k - 1], floats(claims["neighbours"]).astype(int) - 1
    nearest = len(set(chosen)) == model.k and distances[chosen].max() <= radius * (1 + 1e-9)
    yield (
        "neighbours",
        confirmed(METHOD, nearest and distances[chosen].sum() <= np.sort(distances)[: model.k].sum() * (1 + 1e-9)),
    )
    volume = (2 * gamma(1 + 1 / order) * radius) ** size / gamma(1 + size / order)
    votes = np.bincount(labels[chosen], minlength=len(model.classes) + 1)[1:].astype(float)
    found = {f"distance_{k}": distance for k, distance in enumerate(distances, 1)} | {"distances": distances}
    found |= {"radius": radius, "volume": volume, "density_at": model.k / len(rows) / (volume or 1)}
    for i, count in enumerate(votes, 1):
        found |= {f"votes_{i}": count, f"posterior_{i}": count / model.k}
    yield from check_entries(METHOD, claims, found, 0, 1e-7)
    if "decision" in claims:
        yield "decision", picks_largest(METHOD, claims["decision"], votes)


def boundary(model: Neighbours, claims: Claims) -> Checks:
    rows, labels = _rows(model)
    if "thresholds" in claims:
        places = np.unique(rows)
        nearest = labels[abs(places[:, None] - rows.T).argmin(axis=1)]
        found = ((places[1:] + places[:-1]) / 2)[np.diff(nearest) != 0]
        yield "thresholds", agrees(METHOD, claims["thresholds"], found, float(abs(places).max()))
        for n, threshold in enumerate(found, 1):
            yield f"threshold_{n}", agrees(METHOD, claims[f"threshold_{n}"], threshold, float(abs(places).max()))
    if "touching" in claims:
        first = sorted(np.unique(rows, axis=0, return_index=True)[1])
        unit = (rows - rows.mean(axis=0)) / np.ptp(rows, axis=0).max()
        pairs = [
            (a, b) for a, b in combinations(first, 2) if labels[a] != labels[b] and _room(unit, first, a, b) > 1e-8
        ]
        yield "touching", agrees(METHOD, claims["touching"], np.array(pairs) + 1)
        for a, b in pairs:
            name, gap = f"bisector_{a + 1}_{b + 1}", rows[a] - rows[b]
            if name in claims:
                yield name, is_hyperplane(METHOD, claims[name], model, gap, -gap @ (rows[a] + rows[b]) / 2)


def _room(rows: Floats, distinct: list[int], a: int, b: int) -> float:
    """Return the most by which, at a point as far from a as from b, every other sample can be farther in the square."""
    others, squares = [n for n in distinct if n not in (a, b)], (rows**2).sum(axis=1)
    farther = np.column_stack([2 * (rows[others] - rows[a]), np.ones(len(others))]), squares[others] - squares[a]
    level = [[*2 * (rows[b] - rows[a]), 0]], [squares[b] - squares[a]]
    return -float(linprog([0, 0, -1], *farther, *level, bounds=[(None, None), (None, None), (None, 1)]).fun)
