"""Principal components, from the singular values of the data. Any orthonormal eigenvectors stand."""

from typing import Any

import numpy as np

from symbayes.derivation.checking import Checks, Claims, Floats, agrees, close, floats, rows_of
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import children
from symbayes.subjects.common.samples import check_samples
from symbayes.subjects.pca.model import PCA, UNKNOWN

METHOD = "pca.by-singular-values"


def check(model: PCA, claims: Claims) -> Checks:
    found: dict[str, Any] = {}
    if model.samples:
        yield from check_samples(claims, model.samples)
        rows = rows_of(model.samples)
        mean, cov = rows.mean(axis=0), np.cov(rows.T, ddof=model.lost)
        second = rows.T @ rows / (len(rows) - model.lost)
    else:
        assert model.cov
        mean, cov = floats(model.mean) if model.mean else np.zeros(model.size), rows_of(model.cov)
        second = cov + np.outer(mean, mean)
    spread = np.sqrt(cov.diagonal()) if model.matrix == "standardized" else np.ones(model.size)
    matrix, origin = (second, 0 * mean) if model.matrix == "correlation" else (cov / np.outer(spread, spread), mean)
    values, keep = np.linalg.svd(matrix, compute_uv=False).astype(float), model.keep
    found |= {"mean": mean, "cov": cov, "correlation": matrix, "deviations": np.diag(spread), "eigenvalues": values}
    axes = np.array([floats(claims[f"unit_{k}"]) for k in range(1, model.size + 1)]).T
    yield from _check_spectrum(claims, matrix, values, axes)
    error = float(np.trace(axes[:, keep:].T @ matrix @ axes[:, keep:]))
    yield "reconstruction_error", agrees(METHOD, claims["reconstruction_error"], error, values[0])
    if model.samples:
        found["projections"] = ((rows - origin) / spread @ axes[:, :keep]).squeeze()
    if model.whiten:
        found["whitening"] = axes / np.sqrt(values)
    reach = float(abs(mean).max() + np.sqrt(cov.max()))
    if model.at:
        point = floats(model.at)
        offset = (point - origin) / spread
        scores = np.linalg.lstsq(axes[:, :keep], offset, rcond=None)[0]
        back, reach = origin + spread * (axes[:, :keep] @ scores), reach + float(abs(point).max())
        found |= {"observation": point, "projection": scores.squeeze(), "reconstruction": back}
        found |= {"whitened": offset @ found["whitening"]} if model.whiten else {}
        yield "residual", agrees(METHOD, claims["residual"], ((point - back) ** 2).sum(), reach**2)
    scales = {"mean": reach, "reconstruction": reach, "projection": reach / spread.min()}
    for name in found.keys() & claims.keys():
        # Whitening divides by the least eigenvalue, which doubles give only as a share of the largest.
        tolerance = 1e-9 + (1e-14 * values[0] / values[-1] if name.startswith("whiten") else 0)
        yield name, agrees(METHOD, claims[name], found[name], scales.get(name, abs(found[name]).max()), tolerance)


def _check_spectrum(claims: Claims, matrix: Floats, values: Floats, axes: Floats) -> Checks:
    unit = np.eye(len(values))
    for k, (value, axis) in enumerate(zip(values, axes.T, strict=True), 1):
        direction = floats(claims[f"direction_{k}"])
        yield f"eigenvalue_{k}", agrees(METHOD, claims[f"eigenvalue_{k}"], value, values[0])
        yield f"direction_{k}", close(METHOD, direction / np.linalg.norm(direction), axis, 1)
        yield f"direction_{k}", close(METHOD, matrix @ axis, value * axis, values[0])
        yield f"unit_{k}", close(METHOD, axis @ axes, unit[k - 1], 1)
        yield f"explained_{k}", agrees(METHOD, claims[f"explained_{k}"], value / np.trace(matrix), 1)
        yield f"cumulative_{k}", agrees(METHOD, claims[f"cumulative_{k}"], values[:k].sum() / np.trace(matrix), 1)
    if "characteristic" in claims:
        points = values[0] * np.arange(2.0, len(values) + 4)
        claimed = np.array([evaluate(children(claims["characteristic"])[0], {UNKNOWN: x}) for x in points])
        true = (1 - values / points[:, None]).prod(axis=1) * (points / points[0]) ** len(values)
        yield "characteristic", close(METHOD, claimed / claimed[0], true / true[0])
