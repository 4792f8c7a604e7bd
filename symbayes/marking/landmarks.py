"""Places in several dimensions that lines drawn at random would miss: corners, middles, and the sides of edges."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from typing import Any

from symbayes.formula.polynomial import degree
from symbayes.formula.tree import Add, Expr, Integral, children
from symbayes.marking.budget import spend
from symbayes.marking.critical_points import critical_points, stationary_point
from symbayes.marking.intervals import Point, gauge
from symbayes.marking.polynomials import NOTHING, terms
from symbayes.marking.probe_lines import features_in
from symbayes.marking.records import Question
from symbayes.marking.sign_changes import Line

MAX_CORNERS = 200
MAX_MEETINGS = 1000  # Sets of planes that are tried for a corner; parallel ones have none.
MAX_QUADRICS = 8
_HAIR = 1e-10


class Landmarks:
    """The corners and the middles that some edges have, for the ``fixed`` values of the symbols."""

    def __init__(self, trees: Sequence[Expr], question: Question, fixed: Point) -> None:
        self.features = features_in(trees, question)
        self.question, self.trees, self.fixed = question, trees, fixed
        found = [terms(tree, question.features) for tree in trees] if len(self.features) > 1 else []
        self.flat = [polynomial for polynomial in found if polynomial and degree(polynomial.of) == 1]
        self.all_flat = len(self.flat) == len(trees)

    def point(self, coordinates: Sequence[float]) -> Point:
        return {**self.fixed, **dict(zip(self.features, coordinates, strict=True))}

    def planes(self) -> Any:
        """Return a row for each flat edge, once: its unit normal, and its offset."""
        import numpy as np

        monomials = [*((name,) for name in self.features), ()]
        rows = np.array([[float(edge.of.get(m, NOTHING).at(self.fixed)[0]) for m in monomials] for edge in self.flat])
        rows = rows[(abs(rows) < 1e100).all(axis=1) & (abs(rows[:, :-1]) > 1e-100).any(axis=1)]
        rows /= np.linalg.norm(rows[:, :-1], axis=1)[:, None]
        facing = rows * np.sign(rows[:, :-1] @ np.sqrt(np.arange(2, len(self.features) + 2)) + 1e-300)[:, None]
        return rows[np.sort(np.unique(facing.round(12), axis=0, return_index=True)[1])]

    def corners(self) -> Iterator[Point]:
        """If all edges are flat, yield a point just inside each corner. Every cell has one, however small or far."""
        if not (self.all_flat and len(self.flat) > 1 and len(rows := self.planes())):
            return
        import numpy as np

        rank = int(np.linalg.matrix_rank(rows[:, :-1]))
        ways = np.array(list(islice(product((-1.0, 1.1), repeat=rank), 64)))
        chosen = rows[np.array(list(islice(combinations(range(len(rows)), rank), MAX_MEETINGS)))]
        spend(len(chosen) * (5 + len(self.features) ** 2))
        for planes in chosen[np.linalg.matrix_rank(chosen[:, :, :-1]) == rank][:MAX_CORNERS]:
            spend(100 + len(self.features) ** 2)
            inverse = np.linalg.pinv(planes[:, :-1], rcond=1e-12)
            corner = -inverse @ planes[:, -1]
            yield from map(self.point, (corner + _HAIR * (1e-3 + abs(corner).max()) * ways @ inverse.T).tolist())

    def through_middles(self) -> Iterator[Line]:
        """Yield lines through the middle of each quadric: along the axes, and square to each flat edge."""
        if self.all_flat or len(self.features) < 2:
            return
        quadrics = dict.fromkeys(found for tree in self.trees for found in self.middles(tree))
        for middle in islice(quadrics, MAX_QUADRICS):
            origin = self.point(middle)
            yield from (Line({**origin, name: 0.0}, {name: 1.0}) for name in self.features[:3])
            for *normal, _ in self.planes().tolist()[:MAX_QUADRICS] if self.flat else ():
                yield Line(origin, dict(zip(self.features, normal, strict=True)))

    def through_critical_points(self) -> Iterator[Line]:
        """Yield a line through each critical point of the other curved edges.

        It runs along a feature that was not solved for, if there is one, so that it stays in a bump.
        """
        origin, seen = self.point([0.7321 / n for n in range(1, len(self.features) + 1)]), set()
        for tree in () if self.all_flat or len(self.features) < 2 else self.trees:
            if (polynomial := terms(tree, self.question.features)) and degree(polynomial.of) <= 2:
                continue
            for point, solved in critical_points(tree, origin, set(self.features)):
                free = [name for name in self.features if name not in solved and name in gauge(tree).variables]
                along = (free or self.features)[-1]
                place = along, *(f"{point[name]:.10g}" for name in self.features if name != along)
                if place not in seen:
                    seen.add(place)
                    yield Line({**point, along: 0.0}, {along: 1.0})

    def along_planes(self) -> Iterator[Line]:
        """Yield lines along both sides of each flat edge where corners fall short: an edge is curved or rounded."""
        rounded = any(value.numbers for polynomial in self.flat for value in polynomial.of.values())
        shares = (_HAIR, 1e-3, 1e-2) if rounded and not self.all_flat else (_HAIR,)
        for *normal, offset in self.planes().tolist() if self.flat and (rounded or not self.all_flat) else ():
            i, j = sorted(range(len(normal)), key=lambda n: abs(normal[n]))[-2:]
            along = {self.features[i]: normal[j], self.features[j]: -normal[i]}
            for side in (way * share for share in shares for way in (-1, 1)):
                yield Line(self.point([(side * (1 + abs(offset)) - offset) * n for n in normal]), along)

    def middles(self, tree: Expr) -> Iterator[tuple[float, ...]]:
        """Yield where each quadric in the tree is stationary, moved a little so that no line lies along an edge."""
        polynomial = terms(tree, self.question.features) if type(tree) is Add else None
        if not polynomial or degree(polynomial.of) > 2:
            inner = () if type(tree) is Integral else children(tree)
            yield from (middle for child in inner for middle in self.middles(child))
        elif middle := stationary_point(tree, self.fixed, self.features):
            yield tuple(float(f"{middle[name]:.9g}") + 1e-5 / n for n, name in enumerate(self.features, 2))
