"""The multipliers are optimal if they are feasible, and the primal's value with their w and w0 equals the dual's."""

from typing import Any

import numpy as np

from symbayes.derivation.checking import (
    TOLERANCE,
    Checks,
    Claims,
    Floats,
    check_givens,
    check_values,
    close,
    confirmed,
    floats,
    rows_of,
    seeded_noise,
)
from symbayes.formula.numeric import evaluate
from symbayes.subjects.common.check.training import check_functions, check_points
from symbayes.subjects.svm.model import SVM

METHOD = "svm.by-duality"


def kernel(model: SVM, left: Floats, right: Floats) -> Floats:
    if model.kernel == "rbf":
        return np.asarray(np.exp(-floats(model.gamma) * ((left[:, None] - right) ** 2).sum(axis=2)))
    products = model.mapped(left) @ model.mapped(right).T
    return products if model.kernel == "linear" else (products + floats(model.constant)) ** model.degree


def check(model: SVM, claims: Claims) -> Checks:
    yield from check_points(METHOD, model, claims)
    yield from check_givens(claims, C=model.cost, constant=model.constant, gamma=model.gamma)
    samples, y, cost = rows_of(model.samples), np.array(model.signs), floats(model.cost) if model.cost else np.inf
    gram, alphas, bias = kernel(model, samples, samples), floats(claims["multipliers"]), float(floats(claims["w_0"]))
    q, products = gram * np.outer(y, y), gram @ (alphas * y)
    # The sums in g may cancel, and then keep fewer digits.
    tolerance = max(TOLERANCE, 1e-14 * float((abs(gram) @ alphas).max()))
    squared, excess = alphas @ q @ alphas, y * (products + bias) - 1
    w = (alphas * y) @ model.mapped(samples)
    squared = w @ w if model.kernel == "linear" else squared
    slacks, dual = np.maximum(-excess, 0), alphas.sum() - squared / 2
    feasible = abs(alphas @ y) <= TOLERANCE * alphas.sum() and 0 <= alphas.min() <= alphas.max() <= cost * (1 + 1e-15)
    # The gap between the primal and the dual is a sum of terms, none negative, one for each sample.
    gaps = np.where(alphas > 0, np.maximum(excess, 0), 0) + np.where(alphas < cost * (1 - 1e-15), slacks, 0)
    for name in ("multipliers", "w_0"):
        yield name, confirmed(METHOD, feasible)
        yield name, close(METHOD, gaps, 0 * gaps, 1, tolerance)
    numbers, bounded = np.arange(1, model.count + 1), alphas >= cost * (1 - 1e-15)
    found: dict[str, Any] = {"labels": y, "gram": gram, "Q": q, "solution": [*alphas, bias], "slacks": slacks}
    found |= {"support_vectors": numbers[alphas > 0], "bounded": numbers[bounded], "free": (alphas > 0) & ~bounded}
    found |= {f"multiplier_{k}": alpha for k, alpha in enumerate(alphas, 1)}
    lower = (y > 0) != bounded
    found |= {
        "w_0_least": (y - products)[lower].max(initial=-np.inf),
        "w_0_most": (y - products)[~lower].min(initial=np.inf),
    }
    yield from check_values(METHOD, claims, found, 1, tolerance)
    found = {"w": w, "margin": 2 / np.sqrt(squared), "objective": dual}
    yield from check_values(METHOD, claims, found, 0, min(1e-2, tolerance * max(1, alphas.sum() / squared)))
    if "dual" in claims:
        trial = seeded_noise(0, 1, model.count)[0]
        claimed = evaluate(claims["dual"], {f"alpha{k}": alpha for k, alpha in enumerate(trial.tolist(), 1)})
        yield "dual", close(METHOD, claimed, trial.sum() - trial @ q @ trial / 2, 1 + abs(q).max())

    def terms(points: Floats) -> Floats:
        return np.column_stack([kernel(model, points, samples) * alphas * y, np.full(len(points), bias)])[:, None, :]

    yield from check_functions(METHOD, model, claims, terms, TOLERANCE)
