"""What kind of surface parts two normal classes, decided exactly.

The quadratic part of g_i − g_j has the signs of Σ_i − Σ_j, and its stationary value needs only that difference and
the means'. So the numbers stay as short as the model's.
"""

from itertools import pairwise
from typing import NamedTuple

from symbayes.calculus.exact_matrices import characteristic
from symbayes.formula.arithmetic import add, div, neg, sub
from symbayes.formula.choices import order
from symbayes.formula.tree import ZERO, Expr, Matrix, names, number

Both = tuple[Matrix, Matrix]

# In the plane, and in more dimensions.
_NAMES = {
    "flat": ("line", "hyperplane"),
    "parallel": ("parallel-lines", "parallel-hyperplanes"),
    "crossing": ("crossing-lines", "crossing-hyperplanes"),
    "double": ("double-line", "double-hyperplane"),
    "trough": ("parabola", "parabolic-cylinder"),
    "round": ("circle", "sphere"),
    "oval": ("ellipse", "ellipsoid"),
    "open": ("hyperbola", "hyperboloid"),
}


class Surface(NamedTuple):
    """A kind of quadric. ``side`` is the sign of g_i − g_j if that never changes, and otherwise or if unknown 0."""

    name: str
    side: int = 0


class Squares(NamedTuple):
    """A quadratic function with its squares completed."""

    above: int  # how many have a positive coefficient
    below: int
    linear: bool  # whether a linear term is left
    rest: Expr


def surface(means: Both, covs: Both, inverses: Both, lead: Expr) -> Surface:
    """Name the boundary. ``lead`` is ln(weight_i/weight_j) − ½ ln(|Σ_i|/|Σ_j|)."""
    size = len(covs[0].rows)
    if covs[0] == covs[1] and means[0] != means[1]:
        return Surface(_NAMES["flat"][size > 2])
    if covs[0] == covs[1] and not names(lead):
        return Surface("nowhere", side) if (side := order(lead, ZERO)) else Surface("everywhere", 1)
    first, second = (
        [(*row, *entry) for row, entry in zip(c.rows, m.rows, strict=True)] for c, m in zip(covs, means, strict=True)
    )
    rows = [tuple(map(sub, own, other)) for own, other in zip(first, second, strict=True)]
    if names(lead) or any(names(entry) for row in rows for entry in row):
        return Surface("quadric")
    squares = _complete(rows)
    kind, side = _kind(squares, order(add((lead, div(squares.rest, number(2)))), ZERO), size)
    if kind == "oval" and _is_round(*inverses):
        kind = "round"
    return Surface(_NAMES[kind][size > 2] if kind in _NAMES else kind, side)


def _complete(rows: list[tuple[Expr, ...]]) -> Squares:
    """Complete the squares of xᵀDx + 2mᵀx, given the rows of [D, m]. What rests is −mᵀD⁺m.

    All is in the characteristic polynomials p of D and q of [[D, m], [mᵀ, 0]], since q/p = t − mᵀ(t − D)⁻¹m. The roots
    of p are real, so Descartes' rule of signs counts the positive ones exactly.
    """
    p = characteristic(Matrix(tuple(row[:-1] for row in rows)))
    q = characteristic(Matrix((*rows, (*(row[-1] for row in rows), ZERO))))
    signs = [order(coefficient, ZERO) for coefficient in p]
    rank = max(k for k, sign in enumerate(signs) if sign)
    above = sum(first != second for first, second in pairwise(filter(None, signs)))
    linear = rank < len(rows) and order(q[rank + 2], ZERO) != 0
    return Squares(above, rank - above, linear, div(neg(q[rank + 1]), p[rank]))


def _kind(squares: Squares, constant: int, size: int) -> tuple[str, int]:
    above, below, linear, _ = squares
    rank, definite = above + below, not (above and below)
    if linear:
        curved = "elliptic-paraboloid" if definite else "hyperbolic-paraboloid"
        return {0: "flat", 1: "trough"}.get(rank, curved if rank + 1 == size else "paraboloidal-cylinder"), 0
    if not rank:
        return "nowhere" if constant else "everywhere", constant or 1
    if not definite and not constant:
        return "crossing" if rank == 2 else "cone", 0
    if not definite:
        return "open" if rank == size else "hyperbolic-cylinder", 0
    side = 1 if above else -1
    if constant == side:
        return "nowhere", side
    if not constant:
        return "point" if rank == size else "double" if rank == 1 else "subspace", side
    return "oval" if rank == size else "parallel" if rank == 1 else "elliptic-cylinder", 0


def _is_round(first: Matrix, second: Matrix) -> bool:
    """Return whether two matrices differ by a multiple of I."""
    gaps, size = list(map(sub, first.entries, second.entries)), len(first.rows)
    return not any(order(gap, ZERO if n % (size + 1) else gaps[0]) for n, gap in enumerate(gaps))
