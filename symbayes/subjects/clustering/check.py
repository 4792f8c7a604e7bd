"""Clusterings, from their definitions in doubles. Where two distances tie, either choice stands."""

from itertools import combinations, count, takewhile

import numpy as np
from scipy.spatial.distance import cdist

from symbayes.derivation.checking import TOLERANCE, Checks, Claims, agrees, close, confirmed, floats, rows_of
from symbayes.subjects.clustering.model import Hierarchy, KMeans
from symbayes.subjects.common.samples import check_samples

BY_ROUNDS, BY_PAIRS = "clustering.by-rounds", "clustering.by-pairs"


def check_means(model: KMeans, claims: Claims) -> Checks:
    samples, centres = rows_of(model.samples), rows_of(model.centres)
    reach = float(abs(samples).max() + abs(centres).max())
    yield from check_samples(claims, model.samples)
    for j, centre in enumerate(centres, 1):
        yield f"start_{j}", close(BY_ROUNDS, floats(claims[f"start_{j}"]).ravel(), centre)
    rounds = list(takewhile(lambda k: f"assignment_round_{k}" in claims, count(1)))
    settled = []
    for k in rounds:
        squares = cdist(centres, samples, "sqeuclidean")
        labels = floats(claims[f"assignment_round_{k}"]).astype(int) - 1
        nearest = squares[labels, np.arange(len(samples))] <= squares.min(axis=0) + TOLERANCE * squares.max()
        moved = np.array([samples[labels == j].mean(axis=0) for j in range(len(centres))])
        settled.append(np.array_equal(moved, centres) or np.allclose(moved, centres, 0, 1e-14 * reach))
        centres = moved
        yield f"distances_round_{k}", agrees(BY_ROUNDS, claims[f"distances_round_{k}"], squares.squeeze(), reach**2)
        found = {f"centre_{j}": centre for j, centre in enumerate(centres, 1)}
        found |= {"criterion": ((samples - centres[labels]) ** 2).sum(keepdims=True).ravel(), "assignment": labels + 1}
        for end in (f"_round_{k}", "") if k == rounds[-1] else (f"_round_{k}",):
            for name, value in found.items():
                scale = reach**2 if name == "criterion" else reach
                yield name + end, close(BY_ROUNDS, floats(claims[name + end]).ravel(), value, scale)
            yield f"assignment{end}", confirmed(BY_ROUNDS, nearest.all())
    last = model.iterations or (settled.index(True) + 1 if any(settled) else 0)
    yield "rounds", confirmed(BY_ROUNDS, floats(claims["rounds"]) == len(rounds) == last)


def check_hierarchy(model: Hierarchy, claims: Claims) -> Checks:
    """Every distance between two clusters is found anew from their samples, with no update formula."""
    samples = rows_of(model.samples)
    distances = cdist(samples, samples, "cityblock" if model.distance == "manhattan" else "euclidean")
    reach = float(distances.max()) or 1.0
    yield from check_samples(claims, model.samples)
    yield "distances", agrees(BY_PAIRS, claims["distances"], distances, reach)

    def apart(first: frozenset[int], second: frozenset[int]) -> float:
        if model.linkage == "centroid":
            return float(np.linalg.norm(samples[list(first)].mean(axis=0) - samples[list(second)].mean(axis=0)))
        block = distances[np.ix_(list(first), list(second))]
        return float({"single": block.min, "complete": block.max, "average": block.mean}[model.linkage]())

    clusters, levels = {frozenset([i]) for i in range(len(samples))}, []
    for k in range(1, len(samples) + 1):
        if len(clusters) == model.clusters:
            labels = floats(claims["assignment"])
            groups = {frozenset(np.flatnonzero(labels == label).tolist()) for label in labels}
            yield "assignment", confirmed(BY_PAIRS, groups == clusters)
        if len(clusters) > 1:
            gaps = {first | second: apart(first, second) for first, second in combinations(clusters, 2)}
            merged = frozenset(int(i) - 1 for i in floats(claims[f"cluster_{k}"]))
            levels.append(min(gaps.values()))
            yield f"cluster_{k}", close(BY_PAIRS, gaps.get(merged, np.inf), levels[-1], reach)
            yield f"level_{k}", agrees(BY_PAIRS, claims[f"level_{k}"], levels[-1], reach)
            clusters = {cluster for cluster in clusters if not cluster <= merged} | {merged}
    yield "levels", close(BY_PAIRS, floats(claims["levels"]).ravel(), levels, reach)
