"""One against the rest and pairwise discriminants, against a count of votes at seeded points."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from symbayes.derivation.checking import Checks, Claims, Floats, agrees, at, close, confirmed, floats
from symbayes.formula.arithmetic import sub
from symbayes.formula.tree import EMPTY, INDETERMINATE, TIE, ZERO, Expr, children, number, pair
from symbayes.subjects.bayes.check.sides import fitted
from symbayes.subjects.common.check.faces import exact_point, lists_pairs, reaches_plane
from symbayes.subjects.common.check.halfspaces import Functions, Lead
from symbayes.subjects.machines.check.machines import astride, plane_of, scatter
from symbayes.subjects.machines.model import Model


def _ballot(model: Model) -> tuple[dict[str, Expr], NDArray[np.int_]]:
    """Return the functions, and for each class the sign that it needs of each: 1, −1, or 0 where it has no say."""
    if model.pairs:
        needs = [[(k == i) - (k == j) for i, j in model.pairs] for k in model.numbers]
        return {f"{i}_{j}": tree for (i, j), tree in model.pairs.items()}, np.array(needs)
    trees = {str(i): tree for i, pattern in enumerate(model.classes, 1) for tree in pattern.params.values()}
    return trees, 2 * np.eye(len(model.classes), len(trees), dtype=int) - 1


def _winners(needs: NDArray[np.int_], signs: Floats) -> NDArray[np.bool_]:
    return np.asarray(needs @ signs == abs(needs).sum(axis=1)[:, None])


def check_regions(model: Model, claims: Claims) -> Checks:
    trees, needs = _ballot(model)
    planes = np.array([plane_of(tree, model) for tree in trees.values()])
    points = scatter(planes)
    points = astride(points, planes[np.arange(len(points)) % len(planes)])
    values = np.array([at(tree, model, points) for tree in trees.values()])
    sizes = abs(planes[:, :-1]) @ abs(points.T) + abs(planes[:, -1:]) + 1e-300
    for suffix, found, size in zip(trees, values / sizes, sizes, strict=True):
        yield f"g_{suffix}", close("machines.by-probing", at(claims[f"g_{suffix}"], model, points) / size, found, 1)
        left = at(sub(*children(claims[f"H_{suffix}"])), model, points) / size
        yield f"H_{suffix}", close("machines.by-probing", fitted(left, found), found, 1)
    clear = (abs(values) > 1e-10 * sizes).all(axis=0)
    winners = _winners(needs, np.sign(values[:, clear]))
    found = {f"region_{i}": row for i, row in enumerate(winners, 1)} | {"indeterminate_region": ~winners.any(axis=0)}
    for name, inside in found.items():
        yield name, confirmed("schemes.by-votes", bool((at(claims[name], model, points[clear]) == inside).all()))


def check_decision(model: Model, claims: Claims) -> Checks:
    assert isinstance(model.at, Expr)
    yield "observation", agrees("observation.by-reading", claims["observation"], floats(model.at))
    trees, needs = _ballot(model)
    g, point = Functions(list(trees.values()), model.features), exact_point(model.at)
    heights, size = g.whole @ np.array([*point, 1], object), g.reach @ abs(np.array([*point, 1], object))
    noise = float(size / g.unit) * 1e-24
    for suffix, row, height in zip(trees, g.whole, heights, strict=True):
        slope, found = (row[:-1] / g.unit).astype(float), float(height / g.unit)
        yield f"value_{suffix}", agrees("machines.by-evaluating", claims[f"value_{suffix}"], found, noise)
        yield f"normal_{suffix}", close("machines.by-slopes", floats(claims[f"normal_{suffix}"]).ravel(), slope)
        yield from reaches_plane(f"distance_{suffix}", claims, slope, found, noise)
    signs = np.where(g.negligible(heights, size), 0, np.where(heights > 0, 1.0, -1.0))
    chosen, unbeaten = np.flatnonzero(_winners(needs, signs[:, None])), (needs * signs >= 0).all(axis=1)
    decision = number(int(chosen[0]) + 1) if len(chosen) else TIE if unbeaten.sum() > 1 else INDETERMINATE
    yield "decision", confirmed("schemes.by-votes", claims["decision"] == decision)


def check_adjacent(model: Model, claims: Claims) -> Checks:
    if "adjacent" not in claims:
        return
    trees, needs = _ballot(model)
    g, listed = Functions([ZERO, *trees.values()], model.features), children(claims["adjacent"])
    leads: dict[int, list[Lead]] = {}
    for i, row in enumerate(needs, 1):
        own = [(k, 0) if sign > 0 else (0, k) for k, sign in enumerate(row.tolist(), 1) if sign]
        empty = claims[f"region_{i}"] == EMPTY
        exists = g.meet(own, not empty)
        yield f"region_{i}", confirmed("schemes.by-votes", exists != empty)
        leads |= {i: own} if exists else {}
    found = set()
    for i, j in combinations(leads, 2):
        parting = int(np.argmin(needs[i - 1] * needs[j - 1])) + 1
        if g.meet(leads[i] + leads[j], pair(i, j) in listed, (parting, 0)):
            found.add(pair(i, j))
    yield from lists_pairs(claims, found)
