"""The error, reject rate and risk of a whole rule, against chances that were found from the densities."""

from collections.abc import Callable
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from symbayes.derivation.checking import TOLERANCE, Checks, Claims, Floats, close, confirmed, floats
from symbayes.formula.numeric import evaluate
from symbayes.subjects.bayes.check.densities import log_weights, priors
from symbayes.subjects.bayes.model import Model

Mask = NDArray[np.bool_]
# The least and the most that the chance of some actions can be under a class. Both count from 0.
Bounds = Callable[[int, Mask], tuple[float, float]]

# What a double cannot hold with all its digits is not told from zero.
SMALLEST = 1e-290
# A sampled check fails by bad luck about this often.
UNLUCKY = 1e-10


def costs(model: Model, claims: Claims) -> Floats:
    """Return a row for each action. The rule takes the row that has the least product with the weighted likelihoods."""
    return floats(model.loss) if model.loss and "ratio_threshold" not in claims else 1 - np.eye(len(model.classes))


def losses(model: Model, claims: Claims) -> Floats:
    """Return the costs with the classes' weights multiplied in."""
    logs = log_weights(model, claims)
    return np.asarray(costs(model, claims) * np.exp(logs.clip(-1e300, 1e300) - max(0, min(logs.max(), 1e300))))


def best_actions(rule: Floats, log_likelihoods: Floats, doubt: float | Floats) -> Mask:
    """Tell for each action and point whether no other action is better there by more than the share ``doubt``."""
    risks = (rule - rule.min(axis=0)) @ np.exp(log_likelihoods - log_likelihoods.max(axis=0, initial=-1e300))
    best = np.asarray(risks <= risks.min(axis=0) * (1 + doubt) + SMALLEST)
    shared = best.sum(axis=0) > 1
    for a, b in permutations(np.flatnonzero(best[:, shared].any(axis=1)), 2):
        differ, points = rule[a] != rule[b], shared & best[a] & best[b]
        logs = log_likelihoods[np.ix_(differ, points)]
        terms = (rule[a] - rule[b])[differ, None] * np.exp(logs - logs.max(axis=0, initial=-1e300))
        best[a, points] = terms.sum(axis=0) <= (doubt + np.zeros(len(shared)))[points] * abs(terms).sum(axis=0)
    return best


def check_totals(model: Model, claims: Claims, bounds: Bounds, method: str, tolerance: float = TOLERANCE) -> Checks:
    """Check each chance against its bounds, and the totals against the chances that have passed."""
    count = len(model.classes)
    actions = np.arange(len(model.actions))
    chances = np.zeros((len(actions), count))
    for j in range(count):
        listed = [(f"chance_{a + 1}_{j + 1}", a, actions == a) for a in actions.tolist() if "chance_1_1" in claims]
        for name, a, mask in listed or [(f"error_{j + 1}", j - 1, actions != j)]:
            claimed, (low, high) = evaluate(claims[name]), bounds(j, mask)
            slack = 2.5 * evaluate(claims[f"{name}_margin"]) if f"{name}_margin" in claims else 0
            chances[a, j] = np.clip(claimed, low - slack, high + slack)
            yield name, close(method, claimed, chances[a, j], SMALLEST, tolerance)
        if not listed:
            chances[j, j] = 1 - chances[j - 1, j]
    errors = (chances[:count] * (1 - np.eye(count))).sum(axis=0)
    totals = {f"error_{j}": (error, SMALLEST) for j, error in enumerate(errors, 1)}
    totals["error"] = errors @ priors(model), SMALLEST
    totals["reject_rate"] = chances[count:].sum(axis=0) @ priors(model), SMALLEST
    if model.loss and "ratio_threshold" not in claims:
        terms = floats(model.loss) * chances * priors(model)
        totals["risk"] = terms.sum(), abs(terms).sum() + SMALLEST
    for name in totals.keys() & claims.keys():
        yield name, close(method, evaluate(claims[name]), *totals[name], tolerance)


def check_sampled(
    model: Model,
    claims: Claims,
    log_likelihoods: Callable[[int, np.random.Generator, int], Floats],
    known: Callable[[int], tuple[float, float]] = lambda _: (0, 1),
) -> Checks:
    """Check the chances by plain draws from each class. ``known`` bounds a class's error in the far tails."""
    from scipy.special import betaincinv

    count = int(np.clip(1e7 / (len(model.classes) ** 2 * model.dimension), 1000, 100_000))
    rule, rng = losses(model, claims), np.random.default_rng(1)
    logs = (log_likelihoods(j, rng, count) for j in range(len(model.classes)))
    taken = [np.bincount(best_actions(rule, log, 1e-11).argmax(axis=0), minlength=len(rule)) for log in logs]

    def bounds(j: int, mask: Mask) -> tuple[float, float]:
        hits = taken[j][mask].sum()
        low = betaincinv(hits, count - hits + 1, UNLUCKY) if hits else 0
        high = 1 - betaincinv(count - hits, hits + 1, UNLUCKY) if hits < count else 1
        least, most = known(j) if hits < 100 and "chance_1_1" not in claims else (0, 1)
        return max(low, least), min(high, most)

    yield from check_totals(model, claims, bounds, "totals.by-sampling", 1e-4)
    widest = 0.1 * max(1, np.ptp(floats(model.loss))) if model.loss else 0.1
    for name in claims:
        if name.endswith("_margin"):
            yield name, confirmed("totals.by-sampling", 0 <= evaluate(claims[name]) < widest)
