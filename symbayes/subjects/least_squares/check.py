"""Least squares by the singular value decomposition, and each round of descent as an affine map of the weights."""

from itertools import count
from typing import Any

import numpy as np

from symbayes.derivation.checking import TOLERANCE, Checks, Claims, Floats, check_givens, check_values, floats, rows_of
from symbayes.subjects.common.check.training import check_linear, check_points
from symbayes.subjects.least_squares.model import NEGLIGIBLE, LeastSquares

METHOD = "least_squares.by-svd"


def check(model: LeastSquares, claims: Claims) -> Checks:
    yield from check_points(METHOD, model, claims)
    yield from check_givens(claims, rate=model.rate, ridge=model.ridge)
    rows, margins = model.design(), rows_of(model.margins)
    found: dict[str, Any] = {"design": rows, "margins": margins, "I": np.eye(model.size)}
    if model.method in ("gradient", "widrow-hoff"):
        method, tolerance, weights = "least_squares.by-maps", 1e-7, _descend(model, rows, margins[:, 0], found)
    else:
        # A ridge is the same as more samples, √λ times the unit vectors, with targets of zero.
        longer = np.vstack([rows, np.sqrt(floats(model.ridge) if model.ridge else 0) * np.eye(model.size)])
        lengths = np.linalg.norm(longer, axis=0)
        solver = np.linalg.pinv(longer / lengths) / lengths[:, None]
        method, tolerance = METHOD, max(10 * TOLERANCE, 1e-13 * float(np.linalg.cond(longer / lengths)) ** 1.5)
        pseudo = solver[:, : model.count]
        found |= {"normal_matrix": longer.T @ longer, "inverse": solver @ solver.T, "pseudo_inverse": pseudo}
        found["right_side"] = rows.T @ margins
        if model.method == "ho-kashyap":
            margins = _ho_kashyap(model, rows, pseudo, found)[:, None]
        weights = (pseudo @ margins).T
        weights[abs(weights) * lengths < 1e-13 * abs(margins).max()] = 0
    errors = rows @ np.atleast_2d(weights).T - margins
    found |= {"errors": errors, "criterion": (errors**2).sum()}
    yield from check_values(method, claims, found, float(abs(margins).max()), tolerance)
    yield from check_linear(method, model, claims, weights, tolerance)


def _descend(model: LeastSquares, rows: Floats, margins: Floats, found: dict[str, Any]) -> Floats:
    single = model.method == "widrow-hoff"
    weights = found["start"] = rows_of(model.start)[:, 0]
    for k in range(1, (model.iterations or (model.count if single else 1)) + 1):
        taken = [(k - 1) % model.count] if single else list(range(model.count))
        rate, y, b = floats(model.rate) / (k if model.decay else 1), rows[taken], margins[taken]
        found[f"error_round_{k}" if single else f"errors_round_{k}"] = y @ weights - b
        weights = found[f"weights_round_{k}"] = (np.eye(model.size) - rate * y.T @ y) @ weights + rate * b @ y
    return weights


def _ho_kashyap(model: LeastSquares, rows: Floats, pseudo: Floats, found: dict[str, Any]) -> Floats:
    """Return the margins that the last round fitted. The errors are minus their part outside the span of Y."""
    margins = found["start"] = rows_of(model.margins)[:, 0]
    outside = np.eye(model.count) - rows @ pseudo
    for k in count(1):
        errors, noise = -outside @ margins, NEGLIGIBLE * margins.max()
        raised = margins + 2 * floats(model.rate) * np.maximum(errors, 0)
        found |= {f"weights_round_{k}": pseudo @ margins, f"errors_round_{k}": errors, f"margins_round_{k}": raised}
        ended = (errors + margins).min() > noise or errors.max() <= noise
        if k == model.iterations or (ended and not model.iterations):
            break
        margins = raised
    found |= {"rounds": k, "margins": raised}
    return margins
