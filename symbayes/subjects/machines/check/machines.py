"""A machine's discriminants, boundaries, regions and decision, against the model's own rule at seeded points."""

from itertools import combinations

import numpy as np
from msgspec.structs import replace

from symbayes.derivation.checking import (
    TOLERANCE,
    Checks,
    Claims,
    Floats,
    agrees,
    at,
    close,
    floats,
    picks_largest,
    seeded_noise,
)
from symbayes.formula.affine import pieces_of
from symbayes.formula.arithmetic import sub
from symbayes.formula.tree import Expr, children
from symbayes.subjects.bayes.check.gaussians import Scores
from symbayes.subjects.bayes.check.sides import against, fitted
from symbayes.subjects.machines.model import Model
from symbayes.wording import Phrase


def plane_of(tree: Expr, model: Model) -> Floats:
    """Return a linear function's weights and constant, from its values at the origin and far out along each axis."""
    far = 2.0**500
    values = at(tree, model, np.vstack([far * np.eye(model.dimension), np.zeros(model.dimension)]))
    return np.append((values[:-1] - values[-1]) / far, values[-1])


def scatter(planes: Floats) -> Floats:
    """Return seeded points, at several distances from where the functions with these rows are nearest to zero."""
    reach = abs(planes[:, :-1]).max(axis=0)
    reach = np.where(reach > 0, reach, 1)
    centre = np.linalg.lstsq(planes[:, :-1] / reach, -planes[:, -1], rcond=1e-9)[0] / reach
    spread = max(abs(planes[:, :-1] @ centre + planes[:, -1]).max(), 1e-3 * abs(planes[:, -1]).max()) or 1
    noise = seeded_noise(0, 150, len(centre))
    return np.asarray(centre + noise * np.geomspace(0.01, 100, len(noise))[:, None] * spread / reach)


def astride(points: Floats, planes: Floats) -> Floats:
    """Return the points, and for each of them two more, just either side of its foot on the plane in the same row."""
    slopes = planes[:, :-1] / (abs(planes[:, :-1]).max(axis=1, keepdims=True) + 1e-300)
    with np.errstate(all="ignore"):
        steps = (
            slopes
            * (((points * planes[:, :-1]).sum(axis=1) + planes[:, -1]) / (slopes * planes[:, :-1]).sum(axis=1))[:, None]
        )
    steps[~np.isfinite(steps).all(axis=1)] = 0
    return np.vstack([points, points - 0.999 * steps, points - 1.001 * steps])


def _prototypes(model: Model) -> Floats:
    return np.vstack([floats(c.params["prototypes"]).reshape(-1, model.dimension) for c in model.classes])


def _planes(model: Model) -> Floats:
    if model.families == {"prototypes"}:
        centres = _prototypes(model)
        return np.column_stack([centres, -(centres**2).sum(axis=1) / 2])
    return np.array([plane_of(tree, model) for tree in _pieces(model)])


def _pieces(model: Model) -> list[Expr]:
    return [piece for pattern in model.classes for piece in pieces_of(pattern.params["discriminant"])]


def _scores(model: Model) -> Scores:
    """Return a row for each linear function. The last point is the observation, if there is one."""
    planes = _planes(model)
    points = scatter(planes - planes[0])
    *_, second, first = (planes[:, :-1] @ points.T + planes[:, -1:]).argsort(axis=0)
    points = np.vstack([np.zeros(model.dimension), astride(points, planes[first] - planes[second])])
    if isinstance(model.at, Expr):
        points = np.vstack([points, floats(model.at)])
    sizes = abs(planes[:, :-1]) @ abs(points.T) + abs(planes[:, -1:]) + 1e-300
    if model.families != {"prototypes"}:
        return Scores(points, np.array([at(tree, model, points) for tree in _pieces(model)]), sizes, TOLERANCE)
    # How much nearer the point is to the prototype than to the origin: half of |x|² − |x − m|².
    values = np.array([(centre * (points + (points - centre))).sum(axis=1) / 2 for centre in _prototypes(model)])
    return Scores(points, values, sizes, TOLERANCE)


def _by_class(model: Model, rows: Floats) -> Floats:
    owners = np.array(list(model.suffixes.values()))
    return np.array([rows[owners == i].max(axis=0) for i in model.numbers])


def check_functions(model: Model, claims: Claims) -> Checks:
    points, values, sizes, _ = _scores(model)
    for suffix, found, size in zip(model.suffixes, values, sizes, strict=True):
        parts = points @ floats(claims[f"w_{suffix}"]).ravel() + floats(claims[f"w_{suffix}_0"])
        check = close("machines.by-probing", parts / size, found / size, 1)
        yield from ((name, check) for name in (f"w_{suffix}", f"w_{suffix}_0"))
        yield (
            f"g_{suffix}",
            close("machines.by-probing", at(claims[f"g_{suffix}"], model, points) / size, found / size, 1),
        )
    for i, found, size in zip(model.numbers, _by_class(model, values), _by_class(model, sizes), strict=True):
        for name, claim in ((f"g_{i}", claims[f"g_{i}"]), ("discriminants", children(claims["discriminants"])[i - 1])):
            yield name, close("machines.by-probing", at(claim, model, points) / size, found / size, 1)
    if model.families == {"prototypes"}:
        for suffix, centre in zip(model.suffixes, _prototypes(model), strict=True):
            name = f"prototype_{suffix}"
            yield name, close("observation.by-reading", floats(claims[name]).ravel(), centre)


def check_boundaries(model: Model, claims: Claims) -> Checks:
    points, values, sizes, tolerance = _scores(model)
    scores = Scores(points, _by_class(model, values), _by_class(model, sizes), tolerance)
    for name, check in against(model, claims, scores):
        yield name, replace(check, method=Phrase("machines.by-probing"))
    for (a, first), (b, second) in combinations(enumerate(model.suffixes), 2) if model.piecewise else ():
        if (name := f"H_{first}_{second}") in claims:
            size = sizes[a] + sizes[b]
            claimed, found = at(sub(*children(claims[name])), model, points) / size, (values[a] - values[b]) / size
            yield name, close("machines.by-probing", fitted(claimed, found), found, 1)


def check_decision(model: Model, claims: Claims) -> Checks:
    assert isinstance(model.at, Expr)
    points, values, sizes, _ = _scores(model)
    yield "observation", agrees("observation.by-reading", claims["observation"], floats(model.at))
    best, size = _by_class(model, values)[:, -1], sizes[:, -1].max()
    for suffix, value in (*zip(model.suffixes, values[:, -1], strict=True), *enumerate(best, 1)):
        yield f"value_{suffix}", agrees("machines.by-evaluating", claims[f"value_{suffix}"], value, size)
    if model.families == {"prototypes"}:
        squares = ((_prototypes(model) - points[-1]) ** 2).sum(axis=1)
        for suffix, square in zip(model.suffixes, squares, strict=True):
            name, noise = f"squared_distance_{suffix}", 1e-5 * (size + points[-1] @ points[-1])
            yield name, agrees("machines.by-measuring", claims[name], square, noise)
    yield "decision", picks_largest("observation.by-comparing", claims["decision"], best, size)
