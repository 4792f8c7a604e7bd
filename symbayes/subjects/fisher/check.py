"""Fisher's direction, as the leading generalised eigenvector of the two scatter matrices."""

from typing import Any

import numpy as np
from scipy.linalg import eigh

from symbayes.derivation.checking import TOLERANCE, Checks, Claims, Floats, agrees, floats, picks_largest, rows_of
from symbayes.formula.tree import Expr
from symbayes.models.model import ClassModel, Pattern
from symbayes.subjects.common.hyperplane import is_hyperplane
from symbayes.subjects.common.samples import check_samples

METHOD = "fisher.by-eigenvector"


def moments(pattern: Pattern) -> tuple[Floats, Floats]:
    """Return a class's mean and scatter."""
    if pattern.family == "normal":
        return floats(pattern.params["mean"]), floats(pattern.params["cov"])
    rows = rows_of(pattern.params["samples"])
    return rows.mean(axis=0), np.cov(rows.T, bias=True) * len(rows)


def check(model: ClassModel, claims: Claims) -> Checks:
    (first, scatter_1), (second, scatter_2) = map(moments, model.classes)
    gap, within = first - second, scatter_1 + scatter_2
    ratios, vectors = eigh(np.outer(gap, gap), within)
    # The eigenvector has vᵀS_w v = 1, so this multiple of it is the textbook's.
    w = vectors[:, -1] * (vectors[:, -1] @ gap)
    tolerance = max(TOLERANCE, 1e-14 * float(np.linalg.cond(within)))
    plain: dict[str, Any] = {"mean_1": first, "mean_2": second, "scatter_1": scatter_1, "scatter_2": scatter_2}
    plain |= {"scatter_within": within, "scatter_between": np.outer(gap, gap), "inverse": np.linalg.inv(within)}
    plain |= {"mean_difference": gap, "direction": w, "criterion": ratios[-1]}
    points = {"projected_mean_1": first, "projected_mean_2": second, "threshold": (first + second) / 2}
    if model.families == {"samples"}:
        samples = [pattern.params["samples"] for pattern in model.classes]
        yield from check_samples(claims, *samples)
        points |= {f"projections_{i}": rows_of(own) for i, own in enumerate(samples, 1)}
    if isinstance(model.at, Expr):
        plain["observation"] = points["projection"] = floats(model.at)
        distances = np.array([abs(w @ (floats(model.at) - mean)) for mean in (first, second)])
        yield "decision", picks_largest(METHOD, claims["decision"], -distances)
    reach = float(abs(first).max() + abs(second).max())
    for name, found in plain.items():
        yield name, agrees(METHOD, claims[name], found, abs(found).max() or reach, tolerance)
    for name, point in points.items():
        yield name, agrees(METHOD, claims[name], point @ w, reach * float(abs(w).sum()), tolerance)
    yield "H_1_2", is_hyperplane(METHOD, claims["H_1_2"], model, w, -w @ points["threshold"], tolerance)
