"""Boundaries and regions, against the differences of the weighted log densities at seeded points."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from symbayes.derivation.checking import Checks, Claims, Floats, at, close, confirmed, floats
from symbayes.formula.tree import Expr, Logic, Relation, is_call, names, walk
from symbayes.models.model import ClassModel
from symbayes.subjects.bayes.check.gaussians import Scores, check_normal_forms, normal_scores
from symbayes.subjects.bayes.check.totals import best_actions
from symbayes.subjects.bayes.model import Model


def check_boundaries(model: Model, claims: Claims) -> Checks:
    yield from check_normal_forms(model, claims)
    yield from check_rule(model, claims, normal_scores(model, claims))


def check_rule(model: Model, claims: Claims, scores: Scores) -> Checks:
    """Check the boundaries and regions of classes, or of actions where the loss does more than weight the classes."""
    if not model.loss or "ratio_threshold" in claims:
        yield from against(model, claims, scores)
    elif "region_1" in claims:
        yield from _by_risks(floats(model.loss), model, claims, scores)


def _by_risks(loss: Floats, model: Model, claims: Claims, scores: Scores) -> Checks:
    """Check H_a_b against the difference of two risks, or of their logarithms if only two classes bear on it."""
    points, values, sizes, tolerance = scores
    size, usable = sizes.max(axis=0), np.ptp(values, axis=0) < 600
    for a, b in combinations(range(len(loss)), 2):
        if isinstance(equation := claims.get(name := f"H_{a + 1}_{b + 1}"), Relation):
            savings, left = loss[b] - loss[a], at(equation.sides[0], model, points)
            first, last = np.flatnonzero(savings)[[0, -1]]
            if any(is_call(node, "exp") and names(node) for node in walk(equation)):
                odds = np.exp((values - values[first])[:, usable])
                scale = abs(savings) @ odds * size[usable]
                claimed, found = left[usable] / scale, savings @ odds / scale
            else:
                claimed = left / size
                found = (values[first] - values[last] + np.log(-savings[first] / savings[last])) / size
            yield name, close("gaussians.by-least-risk", fitted(claimed, found), found, 1, tolerance)
    level = best_actions(loss, values, doubt := 100 * tolerance * size)
    usable &= doubt < 1  # Past that, doubles do not know the densities to within a factor.
    for a, best in enumerate(level, 1):
        inside = holds(claims[f"region_{a}"], lambda tree: at(tree, model, points))
        right = (inside == best) | (best & (level.sum(axis=0) > 1))
        yield f"region_{a}", confirmed("gaussians.by-least-risk", bool(right[usable].all()))


def against(model: ClassModel, claims: Claims, scores: Scores) -> Checks:
    """Check that H_i_j is a multiple of the difference of two scores, and region_i is where score i is the largest."""
    points, values, sizes, tolerance = scores
    known: dict[int, Floats] = {}

    def value(tree: Expr) -> Floats:
        """Evaluate each tree once, since regions are written with the very trees of the boundaries, which are long."""
        if id(tree) not in known:
            known[id(tree)] = at(tree, model, points)
        return known[id(tree)]

    for i, j in combinations(model.numbers, 2):
        if isinstance(equation := claims.get(f"H_{i}_{j}"), Relation):
            size = sizes[i - 1] + sizes[j - 1]
            left, right = map(value, equation.sides)
            found = (values[i - 1] - values[j - 1]) / size
            claimed = fitted((left - right) / size, found)
            yield f"H_{i}_{j}", close("gaussians.by-equal-posteriors", claimed, found, 1, tolerance)
    lead = values - values.max(axis=0)
    doubt = 100 * tolerance * (sizes + sizes[values.argmax(axis=0), np.arange(len(points))])
    near, leading = lead >= -doubt, lead == 0
    excused = near & (near.sum(axis=0) > 1)  # where doubles cannot tell which class wins
    for i in model.numbers if "region_1" in claims else ():
        inside = holds(claims[f"region_{i}"], value)
        right = (inside == leading[i - 1]) | excused[i - 1]
        yield f"region_{i}", confirmed("gaussians.by-largest", bool(right.all()))


def fitted(claimed: Floats, found: Floats) -> Floats:
    """Return the multiple of ``claimed`` that is nearest to ``found``."""
    unit = claimed / (abs(claimed).max(initial=0) or 1)
    return np.asarray(unit * (unit @ found) / (unit @ unit or 1))


def holds(region: Expr, value: Callable[[Expr], Floats]) -> np.typing.NDArray[np.bool_]:
    if isinstance(region, Logic) and region.op == "and":
        return np.logical_and.reduce([holds(part, value) for part in region.parts])  # type: ignore[no-any-return]
    if isinstance(region, Relation) and region.signs in ((">",), ("<",)):
        left, right = map(value, region.sides)
        return left > right if region.signs == (">",) else left < right
    return value(region).astype(bool)
