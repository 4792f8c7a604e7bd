"""Regions of features that take only a few values, compared on the points that can occur."""

from itertools import product

from symbayes.formula.numeric import sample
from symbayes.formula.tree import Expr, Logic, Name, Num, Relation, logic_of, walk
from symbayes.marking.budget import spend
from symbayes.marking.intervals import gauge
from symbayes.marking.matrices import few, listed
from symbayes.marking.records import Question, unfit
from symbayes.marking.region_edges import region_of

MAX_POINTS = 4096  # With more points than this, regions are compared as if the features were continuous.


def same_on_outcomes(answer: Expr, key: Expr, question: Question) -> bool:
    """Tell whether two regions hold the same outcomes. A point on the key's edge is a tie, and may go either way."""
    import numpy as np

    features = question.features
    if question.symbols or len(question.outcomes) ** len(features) > MAX_POINTS:
        return False
    grid = np.array(list(product(question.outcomes, repeat=len(features))), dtype=float)
    columns = dict(zip(features, grid.T, strict=True))

    def signs(edge: Expr) -> list[int | None]:
        spend(gauge(edge).cost * (10 + len(grid) // 50))
        values = sample(edge, {**gauge(edge).numbers, **columns})
        noise = 1e-12 * np.max(abs(values), initial=0, where=np.isfinite(values))
        return [None if value != value else int(value > noise) - int(value < -noise) for value in values]

    typed, true = region_of(answer), region_of(key)
    ours, theirs = (list(zip(*map(signs, region.edges), strict=True)) or [()] * len(grid) for region in (typed, true))
    for own, other in set(zip(ours, theirs, strict=True)):
        spend(len(typed.sides) + 3 * len(true.sides))
        ways = (0,) if true.thin else (0, -1, 1)
        if typed.holds(own) not in {true.holds([way if sign == 0 else sign for sign in other]) for way in ways}:
            return False
    return True


def listed_points(tree: Expr, question: Question) -> Expr | None:
    """Turn ``{(1, 0), (1, 1)}`` into equations. Return None for a tree that is no list of points."""
    features = question.features
    if any(type(node) is Relation for node in walk(tree)) or not listed(tree):
        return None
    rows: list[tuple[Expr, ...]]
    if len(features) == 1:
        rows = [(tree,)] if type(tree) is Num else []
    else:
        rows = [listed(item) for item in few(listed(tree))]
        rows = [listed(tree)] if all(len(row) == 1 for row in rows) else rows
        if any(len(row) != len(features) for row in rows):
            raise unfit("not-outcomes", count=len(features))
    points = (zip(map(Name, features), row, strict=True) for row in rows)
    each = [Logic("and", tuple(Relation(sides, ("=",)) for sides in point)) for point in points]
    return logic_of("or", each) if each else None
