"""The chances of a tree's leaves, by integrating the densities over the boxes."""

import numpy as np

from symbayes.derivation.checking import Checks, Claims, Floats, agrees, floats
from symbayes.formula.numeric import evaluate
from symbayes.subjects.bayes.check.densities import moments, priors
from symbayes.subjects.bayes.check.masses import Landscape
from symbayes.subjects.trees.check.trees import paths
from symbayes.subjects.trees.records import Model, Split


def _limits(model: Model, path: list[Split]) -> tuple[Floats, Floats]:
    low, high = np.full(model.dimension, -np.inf), np.full(model.dimension, np.inf)
    for split in path:
        k, threshold = model.features.index(split.feature), evaluate(split.threshold)
        if split.sign[0] == ">":
            low[k] = max(low[k], threshold)
        else:
            high[k] = min(high[k], threshold)
    return low, high


def _on_line(model: Model, boxes: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """Return the chance of each box under each class, and how far off it may be."""
    land, ends = Landscape(model), np.unique(boxes)
    cuts = ends[np.isfinite(ends)]
    masses, doubts = map(np.exp, land.log_masses(cuts))
    starts, stops = np.append(-np.inf, cuts), np.append(cuts, np.inf)
    inside = np.array([(low <= starts) & (stops <= high) for low, high in boxes]).T
    return masses @ inside, (40 * doubts + 10 * land.tolerance * masses) @ inside + 1e-290


def _in_box(mean: Floats, cov: Floats, low: Floats, high: Floats) -> tuple[float, float]:
    from scipy.special import ndtr

    if (low >= high).any():
        return 0.0, 1e-15
    bounded, spread = np.isfinite(low) | np.isfinite(high), np.sqrt(cov.diagonal())
    a, b = (((limit - mean) / spread)[bounded] for limit in (low, high))
    noise = 1e-14 * (1 + abs(mean / spread).max())
    correlation = (cov / np.outer(spread, spread))[np.ix_(bounded, bounded)]
    if np.count_nonzero(correlation) == len(a):
        chance = np.minimum(ndtr(b), ndtr(-a)).prod()
        return float(np.where(a > 0, ndtr(-a) - ndtr(-b), ndtr(b) - ndtr(a)).prod()), 1e3 * noise * chance + 1e-290
    from scipy.stats import multivariate_normal

    normal = multivariate_normal(cov=correlation, allow_singular=True, seed=0)
    return float(normal.cdf(b, lower_limit=a)), 1e-9 + noise if len(a) == 2 else 2e-4


def check_errors(model: Model, claims: Claims) -> Checks:
    for i, pattern in enumerate(model.classes, 1) if model.dimension > 1 else ():
        for key, tree in pattern.params.items():
            yield f"{key}_{i}", agrees("observation.by-reading", claims[f"{key}_{i}"], floats(tree))
    if "error" not in claims:
        return
    routes = paths(model)
    boxes = [_limits(model, path) for path in routes.values()]
    if model.dimension == 1:
        chances, doubts = _on_line(model, boxes)
    else:
        chances, doubts = np.array([[_in_box(*moments(c), *box) for box in boxes] for c in model.classes]).transpose(
            2, 0, 1
        )
    wrong = np.array([[model.nodes[place].labels[0] != i for place in routes] for i in model.numbers])
    shares, depths = priors(model)[:, None], np.array([len(path) for path in routes.values()])
    sums = {"error": shares * wrong, "expected_tests": shares * depths}
    found = {name: ((weights * chances).sum(), (weights * doubts).sum()) for name, weights in sums.items()}
    for i, (row, doubt, missed) in enumerate(zip(chances, doubts, wrong, strict=True), 1):
        found[f"error_{i}"] = row @ missed, doubt @ missed
        found |= {f"inside_{n}_{i}": pair for n, pair in enumerate(zip(row, doubt, strict=True), 1)}
    for name, (value, doubt) in found.items():
        size = max(value, doubt, 1e-290)
        yield name, agrees("trees.by-integrating", claims[name], value, size, 2e-9 + doubt / size)


def check_comparison(model: Model, claims: Claims) -> Checks:
    if "excess_error" in claims:
        error, least = evaluate(claims["error"]), evaluate(claims["bayes_error"])
        yield "excess_error", agrees("trees.by-summing", claims["excess_error"], error - least, error)
