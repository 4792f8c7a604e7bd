"""The samples, discriminants, boundaries and decision of a trained classifier, against its values in doubles."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from symbayes.derivation.checking import (
    TOLERANCE,
    Checks,
    Claims,
    Floats,
    agrees,
    as_given,
    at,
    check_values,
    close,
    floats,
    picks_largest,
    proportional,
    rows_of,
    seeded_noise,
)
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import Expr, Relation
from symbayes.subjects.common.samples import check_samples
from symbayes.subjects.common.training import Training


def check_points(method: str, model: Training, claims: Claims) -> Checks:
    yield from check_samples(claims, model.samples)
    if model.mapping:
        yield "mapping", as_given(as_matrix(claims["mapping"]), model.mapping)
    for stem, rows in (("mapped", model.mapped(rows_of(model.samples))), ("augmented", model.design())):
        found = {f"{stem}_{k}": row for k, row in enumerate(rows, 1)}
        yield from check_values(method, claims, found, 1e-3 * float(abs(rows).max()), TOLERANCE)


def check_linear(method: str, model: Training, claims: Claims, weights: Floats, tolerance: float) -> Checks:
    """Check the weights and all that follows from them. ``weights`` has a row for each discriminant."""
    weights = np.atleast_2d(weights)
    rows = {f"weights_{i}": row for i, row in enumerate(weights, 1)} | {"weights": weights}
    yield from check_values(method, claims, rows, float(abs(weights).max()), tolerance)
    yield from check_functions(method, model, claims, lambda x: model.augmented(x)[:, None, :] * weights, tolerance)


def check_functions(
    method: str, model: Training, claims: Claims, terms: Callable[[Floats], Floats], tolerance: float
) -> Checks:
    """Check the discriminants, boundaries and decision.

    ``terms`` gives, for each point and each discriminant, the terms whose sum is its value there.
    """
    samples = rows_of(model.samples)
    nearby = samples[np.arange(16) % model.count] + seeded_noise(0, 16, model.dimension) * (np.ptp(samples) or 1) / 4
    points = np.vstack([samples[:16], nearby])
    with np.errstate(all="ignore"):
        points = points[np.isfinite(terms(points)).all(axis=(1, 2))]
    values, scale = terms(points).sum(axis=2).T, max(float(abs(terms(points)).max()), 1e-6)
    ends = [f"_{i}" for i in model.numbers] if model.multiclass else [""]
    for end, found in zip(ends, values, strict=True):
        yield f"g{end}", close(method, at(claims[f"g{end}"], model, points), found, scale, tolerance)
    for i, j in combinations(model.numbers, 2):
        if isinstance(equation := claims.get(f"H_{i}_{j}"), Relation):
            claimed = at(equation.sides[0], model, points)
            found = values[i - 1] - values[j - 1] if model.multiclass else values[0]
            yield f"H_{i}_{j}", proportional(method, claimed, found, scale, tolerance)
    if isinstance(model.at, Expr):
        there = terms(floats(model.at).reshape(1, -1))[0]
        scores, scale = there.sum(axis=1), max(scale, float(abs(there).max()))
        yield "observation", as_given(claims["observation"], model.at)
        for end, score in zip(ends, scores, strict=True):
            yield f"score{end}", agrees(method, claims[f"score{end}"], score, scale, tolerance)
        if model.classes:
            rivals = scores if model.multiclass else np.append(scores, 0)
            yield "decision", picks_largest(method, claims["decision"], rivals, scale * tolerance / TOLERANCE)
