"""A region as ``and`` and ``or`` of the sides of its edges. An edge is a function that is zero on it."""

from collections.abc import Sequence
from functools import reduce
from operator import and_, or_

from msgspec import Struct

from symbayes.formula.reals import COMPARISONS
from symbayes.formula.tree import INF, Expr, Logic, Neg, Relation
from symbayes.marking.equations import gap, with_rounded_end
from symbayes.marking.intervals import gauge

# The sign of each edge at a point; None where it is not real.
Signs = Sequence[int | None]
_FAR = {INF: 1, Neg(INF): -1}


class Side(Struct, frozen=True):
    """The points at which an edge compares so with zero."""

    edge: int
    sign: str


class Join(Struct, frozen=True):
    every: bool
    parts: tuple["Join | Side", ...]


class Region(Struct, frozen=True):
    logic: Join
    edges: list[Expr]
    sides: list[Side]

    @property
    def thin(self) -> bool:
        """Tell whether an equation is a part of it."""
        return any(side.sign in ("=", "!=") for side in self.sides)

    def holds(self, signs: Signs) -> bool:
        return _holds(self.logic, signs)

    def table(self, positive: Sequence[int], everywhere: int) -> int:
        """Return the region's rows of a truth table, as bits, given the rows in which each edge is positive."""

        def rows(logic: Join | Side) -> int:
            if isinstance(logic, Side):
                return positive[logic.edge] ^ (0 if ">" in logic.sign else everywhere)
            return (
                reduce(and_, map(rows, logic.parts), everywhere)
                if logic.every
                else reduce(or_, map(rows, logic.parts), 0)
            )

        return rows(self.logic)

    def is_isolated(self, signs: Signs) -> bool:
        """Tell whether an equation puts this point of an edge in the region, though neither side of it is."""
        beside = ([way if sign == 0 else sign for sign in signs] for way in (-1, 1))
        return self.thin and self.holds(signs) and not any(map(self.holds, beside))


def _holds(logic: Join | Side, signs: Signs) -> bool:
    if isinstance(logic, Side):
        return signs[logic.edge] is not None and COMPARISONS[logic.sign](signs[logic.edge], 0)
    return (all if logic.every else any)(_holds(part, signs) for part in logic.parts)


def region_of(region: Expr, rounded_ends: bool = False) -> Region:
    """Return the region in terms of its edges. ``rounded_ends`` changes how they are written, but not their order."""
    edges: dict[Expr, tuple[int, Expr]] = {}
    sides = []

    def link(left: Expr, right: Expr, sign: str) -> Join | Side:
        if left in _FAR or right in _FAR:
            return Join(COMPARISONS[sign](_FAR.get(left, 0), _FAR.get(right, 0)), ())
        edge = written = gap(left, right)
        if not gauge(edge).variables:
            return Join(bool(COMPARISONS[sign](gauge(edge).at()[0], 0)), ())
        if rounded_ends:
            written = gap(*with_rounded_end(Relation((left, right), (sign,))).sides)
        sides.append(Side(edges.setdefault(edge, (len(edges), written))[0], sign))
        return sides[-1]

    def build(node: Expr) -> Join:
        if isinstance(node, Relation):
            return Join(True, tuple(map(link, node.sides, node.sides[1:], node.signs)))
        return Join(node.op == "and", tuple(map(build, node.parts))) if isinstance(node, Logic) else Join(False, ())

    return Region(build(region), [written for _, written in edges.values()], sides)
