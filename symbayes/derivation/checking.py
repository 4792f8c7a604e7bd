"""Holding a claimed result against a value found from the definitions."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from math import inf, isnan, log, nan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symbayes.derivation.steps import Check
from symbayes.formula.matrices import as_matrix
from symbayes.formula.numeric import estimate, evaluate, precise, sample
from symbayes.formula.tree import TIE, Expr, Group, Matrix, Num
from symbayes.models.model import Model
from symbayes.wording import Phrase

Floats = NDArray[np.float64]
# The results so far, by step. Symbols have been given numbers, here and in the model; features remain.
Claims = Mapping[str, Expr]
Checks = Iterable[tuple[str, Check]]
Checker = Callable[[Any, Claims], Checks]

TOLERANCE = 1e-9


@lru_cache(maxsize=16)
def seeded_noise(seed: int, rows: int, columns: int) -> Floats:
    """Return the same standard normal numbers at every call. They must not be changed."""
    return np.random.default_rng(seed).standard_normal((rows, columns))


def floats(tree: Expr) -> Floats:
    """Return a closed tree as an array: a number has no axis, a vector or a set has one, a matrix two."""
    if isinstance(tree, Matrix):
        rows = np.array([[evaluate(entry) for entry in row] for row in tree.rows])
        return rows[:, 0] if tree.shape[1] == 1 else rows
    return np.array([floats(item) for item in tree.items] if isinstance(tree, Group) else evaluate(tree))


def rows_of(tree: Expr) -> Floats:
    """Return a closed tree as an array with two axes, even if it is a vector or a number."""
    return np.array([[evaluate(entry) for entry in row] for row in as_matrix(tree).rows])


def at(tree: Expr, model: Model, points: Floats) -> Floats:
    """Evaluate a formula in the features at each row of ``points``."""
    if isinstance(tree, Num):
        return np.full(len(points), evaluate(tree))
    return sample(tree, dict(zip(model.features, points.T, strict=True)))


def close(method: str, claimed: ArrayLike, found: ArrayLike, scale: float = 0, tolerance: float = TOLERANCE) -> Check:
    """Check that two values agree. ``method`` is a wording code, and ``scale`` the size of terms that may cancel."""
    gap = _largest_gap(np.asarray(claimed, dtype=float), np.asarray(found, dtype=float), scale)
    return Check(Phrase(method), inf if isnan(gap) else gap, bool(gap <= tolerance))


def _largest_gap(claimed: Floats, found: Floats, scale: float) -> float:
    if claimed.shape != found.shape:
        return inf
    with np.errstate(all="ignore"):
        gaps = abs(claimed - found) / np.maximum(abs(found), scale)
    gap = float(gaps.max(initial=0))
    # Equal zeros and equal infinities give nan, though they agree.
    return float(gaps.max(initial=0, where=claimed != found)) if isnan(gap) else gap


def agrees(method: str, claim: Expr, found: ArrayLike, scale: float = 0, tolerance: float = TOLERANCE) -> Check:
    claimed = floats(claim) if isinstance(claim, Matrix | Group) else evaluate(claim)
    return close(method, claimed, found, scale, tolerance)


def as_given(claim: Expr, given: Expr) -> Check:
    """Check a step that only restates the model."""
    method = "observation.by-reading"
    return confirmed(method, True) if claim == given else agrees(method, claim, floats(given))


def log_of(tree: Expr) -> float:
    """Return the logarithm of a value that may be too small or too large for a double; nan if it is negative."""
    value, error = estimate(tree, {})
    if 1e-300 < value < 1e300 and error < 1e-12 * value:
        return log(value)
    exact = precise(tree, digits=17)
    return float(exact.context.log(exact)) if exact > 0 else -inf if exact == 0 else nan


def agrees_in_logs(method: str, claim: Expr, found_log: float, scale: float = 1) -> Check:
    """Check a claim by its logarithm. ``scale`` is the size of the logarithms that went into the value."""
    return close(method, log_of(claim), found_log, max(1, scale / 1e4))


def confirmed(method: str, true: bool) -> Check:
    """Return the check of a claim that is simply right or wrong."""
    return Check(Phrase(method), 0.0 if true else inf, bool(true))


def picks_largest(method: str, claim: Expr, scores: Floats, scale: float = 0) -> Check:
    """Check a decision against brute force. Scores that doubles cannot tell apart may have gone either way."""
    top = scores.max()
    leaders = np.flatnonzero(scores >= top - TOLERANCE * max(abs(top), scale)) + 1
    return confirmed(method, len(leaders) > 1 if claim == TIE else isinstance(claim, Num) and claim.value in leaders)


def proportional(method: str, claimed: Floats, found: Floats, scale: float, tolerance: float = TOLERANCE) -> Check:
    """Check that the claimed values are one multiple of those found, as the two sides of an equation may be."""
    return close(method, claimed * (claimed @ found) / (claimed @ claimed), found, scale, tolerance)


def check_givens(claims: Claims, **givens: Expr | None) -> Checks:
    """Check those of these givens that the model has and that were written."""
    for name, value in givens.items():
        if value is not None and name in claims:
            yield name, as_given(claims[name], value)


def check_entries(
    method: str, claims: Claims, found: Mapping[str, Any], scale: float = 0, tolerance: float = TOLERANCE
) -> Checks:
    """Check those of these steps that were written. Each entry's gap is measured against ``scale`` or that entry."""
    for name in found.keys() & claims.keys():
        yield name, agrees(method, claims[name], found[name], scale, tolerance)


def check_values(
    method: str, claims: Claims, found: Mapping[str, Any], scale: float, tolerance: float = TOLERANCE
) -> Checks:
    """Check those of these steps that were written. A gap is measured against ``scale`` or the step's largest entry."""
    for name in found.keys() & claims.keys():
        value = np.asarray(found[name], dtype=float)
        size = max(scale, float(abs(value).max(initial=0)))
        yield name, close(method, np.ravel(floats(claims[name])), value.ravel(), size, tolerance)
