"""Designed trees and cascades, against what defines them."""

from itertools import combinations, count

import numpy as np

from symbayes.derivation.checking import TOLERANCE, Checks, Claims, Floats, agrees, close, confirmed, floats
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import Expr, Num, children, walk
from symbayes.models.model import Pattern
from symbayes.subjects.bayes.check.densities import moments, priors
from symbayes.subjects.trees.check.trees import check_depths, levels
from symbayes.subjects.trees.records import Model


def check_huffman(model: Model, claims: Claims) -> Checks:
    """Check Gallager's sibling property: a Huffman tree's nodes, sorted by probability, come in pairs of siblings."""
    yield from check_depths(model, claims)
    shares, weights, siblings = priors(model), dict[int, float](), []
    for node in (node for level in reversed(list(levels(claims["tree"]))) for node in level):
        below = sorted(weights[id(child)] for child in children(node))
        weights[id(node)] = shares[int(node.value) - 1] if isinstance(node, Num) else sum(below)
        siblings += [below] * bool(below)
    ordered = np.concatenate(sorted(siblings, key=sum))
    binary = all(len(below) == 2 for below in siblings)
    yield "tree", confirmed("trees.by-siblings", binary and bool((np.diff(ordered) >= -TOLERANCE * ordered[1:]).all()))
    for k, total in enumerate(sorted(map(sum, siblings)), 1):
        yield f"merge_{k}", agrees("trees.by-siblings", claims[f"merge_{k}"], total)
    entropy = -shares @ np.log2(shares)
    yield "entropy", agrees("trees.by-summing", claims["entropy"], entropy, 1e-6)
    yield (
        "balanced_tests",
        agrees("trees.by-counting", claims["balanced_tests"], next(n for n in count() if 2**n >= len(shares))),
    )


def _moments(pattern: Pattern, dimension: int) -> tuple[Floats, Floats]:
    if pattern.family == "prototypes":
        return floats(pattern.params["prototypes"]).reshape(-1, dimension).mean(axis=0), np.eye(dimension)
    if pattern.family == "samples" and len(points := floats(pattern.params["samples"]).reshape(-1, dimension)) == 1:
        return points[0], np.eye(dimension)
    return moments(pattern)


def _distance(kind: str, first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> tuple[float, float]:
    """Return the distance, and the size of what was subtracted to find it."""
    gap, size = first[0] - second[0], abs(first[0]) + abs(second[0])
    if kind in ("euclidean", "manhattan"):
        return float(np.hypot.reduce(abs(gap)) if kind == "euclidean" else abs(gap).sum()), float(size.sum())
    roots = [np.linalg.cholesky(cov) for cov in ((first[1] + second[1]) / 2, first[1], second[1])]
    whiten = np.linalg.inv(roots[0])
    far, reach = float(np.linalg.norm(whiten @ gap)), float((abs(whiten) @ size).sum())
    reach *= float(np.linalg.cond(roots[0] / np.linalg.norm(roots[0], axis=1)[:, None]))
    if kind == "mahalanobis":
        return far, reach
    pooled, one, other = (np.log(root.diagonal()).sum() for root in roots)
    return far**2 / 8 + pooled - (one + other) / 2, reach * far + 1e3


def check_clusters(model: Model, claims: Claims) -> Checks:
    classes = [] if model.distances else [_moments(pattern, model.dimension) for pattern in model.classes]
    table = floats(model.distances) if model.distances else np.zeros((len(classes), len(classes)))
    noise = 0.0
    for i, (centre, cov) in enumerate(classes, 1):
        size = max(abs(floats(tree)).max() for key, tree in model.classes[i - 1].params.items() if key != "cov")
        yield f"centre_{i}", close("trees.by-summing", floats(claims[f"centre_{i}"]).ravel(), centre, size)
        if f"cov_{i}" in claims:
            yield (
                f"cov_{i}",
                close("trees.by-summing", floats(claims[f"cov_{i}"]).ravel(), cov.ravel(), cov.max(), 1e-7),
            )
    for i, j in combinations(range(len(table)), 2):
        if classes:
            table[i, j], size = _distance(model.distance, classes[i], classes[j])
            table[j, i], noise = table[i, j], max(noise, 1e-4 * size)
        name = f"separation_{i + 1}_{j + 1}"
        yield name, agrees("trees.by-measuring", claims[name], table[i, j], noise)
    yield from _replay(model, claims, table, np.array([centre for centre, _ in classes]), noise)
    yield from check_depths(model, claims)


def _replay(model: Model, claims: Claims, table: Floats, centres: Floats, noise: float) -> Checks:
    """Check that each claimed cluster is a node, and joins two that were then nearest by the linkage's definition."""

    def linked(a: frozenset[int], b: frozenset[int]) -> float:
        if model.linkage == "centroid":
            return float(np.hypot.reduce(abs(centres[list(a)].mean(axis=0) - centres[list(b)].mean(axis=0))))
        block = table[np.ix_(list(a), list(b))]
        return float({"single": block.min, "complete": block.max}.get(model.linkage, block.mean)())

    def members(tree: Expr) -> frozenset[int]:
        return frozenset(int(node.value) - 1 for node in walk(tree) if isinstance(node, Num))

    clusters = {frozenset([i]) for i in range(len(table))}
    apart, close_calls = {a | b: linked(a, b) for a, b in combinations(clusters, 2)}, 0
    for k in range(1, len(table)):
        joined, least = members(claims[f"cluster_{k}"]), min(apart.values())
        nearest = [both for both, gap in apart.items() if gap <= least + TOLERANCE * max(least, noise)]
        yield f"cluster_{k}", confirmed("trees.by-nearest", joined in nearest)
        yield f"level_{k}", agrees("trees.by-nearest", claims[f"level_{k}"], least, noise)
        close_calls += len(nearest) > 1
        clusters = {cluster for cluster in clusters if not cluster & joined}
        apart = {both: gap for both, gap in apart.items() if not both & joined}
        apart |= {cluster | joined: linked(cluster, joined) for cluster in clusters}
        clusters.add(joined)
    nodes = {members(node) for node in walk(claims["tree"]) if children(node)}
    yield (
        "tree",
        confirmed("trees.by-nearest", nodes == {members(claims[f"cluster_{k}"]) for k in range(1, len(table))}),
    )
    yield "tied_merges", confirmed("trees.by-nearest", evaluate(claims["tied_merges"]) <= close_calls)


def check_cascade(model: Model, claims: Claims) -> Checks:
    """Check a cascade's cost and accuracy by recursion from the last stage back."""
    found = {"candidates": evaluate(model.candidates)}
    left = found["candidates"]
    for k, tier in enumerate(model.tiers, 1):
        given = {key: getattr(tier, key) for key in tier.__struct_fields__}
        found |= {f"{key}_{k}": evaluate(tree) for key, tree in given.items() if tree}
        found[f"stage_cost_{k}"], left = left * found[f"cost_{k}"], found.get(f"keep_{k}", left)
    cost = right = 0.0
    for k in range(last := len(model.tiers), 0, -1):
        passes = found[f"passes_{k}"]
        cost = found[f"stage_cost_{k}"] + passes * cost
        right = (1 - passes) * found[f"accuracy_{k}"] + passes * found[f"recall_{k}"] * right
    fine = found["candidates"] * found[f"cost_{last}"]
    found |= {"expected_cost": cost, "fine_cost": fine, "speed_up": fine / cost}
    found |= {"accuracy": right, "accuracy_loss": found[f"accuracy_{last}"] - right}
    for name in found.keys() & claims.keys():
        yield name, agrees("cascade.by-recursion", claims[name], found[name], 1e-4 * name.startswith("accuracy"))
