"""Which regions of a linear classifier exist, and which share a face. Rounding decides nothing here.

A row (w, w0) stands for the half-space w·x + w0 > 0. With t > 0 as a last coordinate, the region of some rows is a
cone, and by Farkas' lemma both questions ask whether one vector is a nonnegative combination of others. Doubles
answer when they can prove their answer with room to spare; the simplex method in whole numbers answers the rest.
Irrational coefficients are taken to 100 digits, and what is below 1e-60 of its column's largest entry is zero.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbayes.formula.affine import Row, rational
from symbayes.formula.tree import Num
from symbayes.numerics import Floats

Whole = NDArray[Any]  # of Python integers

_UNIT = 2**330  # an inexact column's largest entry
_NOISE = 8
_SLACK = 2**130
_ROOM = 1e-9  # far above the rounding error of a product of vectors whose entries are at most 1


class Arrangement(NamedTuple):
    """The regions in which each of some linear functions is the largest. Indices count from 0."""

    walls: dict[int, list[int]]  # for each function that has a region, the others that bound it
    ties: dict[int, list[int]]  # likewise for a region that is shared by equal functions of different owners

    @property
    def live(self) -> list[int]:
        return list(self.walls)

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return [(i, j) for i, walls in self.walls.items() for j in walls if i < j and j in self.walls]


@lru_cache(maxsize=1)
def arrange(rows: tuple[Row, ...], owners: tuple[int, ...] = ()) -> Arrangement:
    """``owners`` gives each function's class where a class has several. Of equal functions the first stands for all."""
    whole, exact = _whole(rows)
    twins: dict[int, set[int]] = {}
    for i, owner in enumerate(owners or range(len(rows))):
        first = next((j for j in twins if not _differences(whole, i, [j], exact).any()), i)
        twins.setdefault(first, set()).add(owner)
    walls = _walls(whole, list(twins), exact)
    alone = {i: found for i, found in walls.items() if len(twins[i]) == 1}
    return Arrangement(alone, {i: found for i, found in walls.items() if i not in alone})


def _walls(whole: Whole, distinct: list[int], exact: bool) -> dict[int, list[int]]:
    if len(distinct) == 2 and _differences(whole, distinct[0], distinct[1:], exact)[0, :-1].any():
        return {distinct[0]: distinct[1:], distinct[1]: distinct[:1]}  # which spares two classes the import of SciPy
    live = [i for i in distinct if _Cone(_differences(whole, i, [j for j in distinct if j != i], exact), exact).solid]
    walls: dict[int, list[int]] = {i: [] for i in live}
    for place, i in enumerate(live):
        others = [j for j in live if j != i]
        cone = _Cone(_differences(whole, i, others, exact), exact)
        for n in range(place, len(others)):
            if cone.needs(n):
                walls[i].append(others[n])
                walls[others[n]].append(i)
    return walls


def facets(rows: Sequence[Row]) -> list[int] | None:
    """The fewest of these half-spaces that have the same intersection; None if it is empty."""
    cone = _Cone(*_whole(rows))
    return [n for n in range(len(rows)) if cone.needs(n)] if cone.solid else None


def _whole(rows: Sequence[Row]) -> tuple[Whole, bool]:
    """The rows with each column scaled to whole numbers, and whether that was done without rounding."""
    exact = all(isinstance(entry, Num) for row in rows for entry in row)
    columns = []
    for entries in zip(*rows, strict=True):
        values = [rational(entry) for entry in entries]
        if exact:
            common = lcm(*(value.denominator for value in values))
            columns.append([value.numerator * (common // value.denominator) for value in values])
        else:
            largest = max(map(abs, values)) or 1
            columns.append([round(value * _UNIT / largest) for value in values])
    return np.array(columns, dtype=object).T, exact


def _differences(whole: Whole, i: int, others: list[int], exact: bool) -> Whole:
    rows: Whole = whole[i] - whole[others]
    return rows if exact else np.where(abs(rows) > _NOISE, rows, 0)


class _Cone:
    """The points z = (x, t) at which t and every row are positive."""

    def __init__(self, rows: Whole, exact: bool) -> None:
        self.slack = 0 if exact else _SLACK
        self.whole = np.vstack([rows, np.zeros(rows.shape[1], dtype=object)])
        self.whole[-1, -1] = 1 if exact else _UNIT
        largest = abs(rows).max(axis=0, initial=1)
        self.rough = (rows / largest).astype(float)
        self.rough /= abs(self.rough).max(axis=1, initial=1e-200)[:, None]
        self.rough = np.vstack([self.rough, np.eye(rows.shape[1])[-1]])
        self.kept = np.ones(len(self.whole), dtype=bool)
        self.inside = np.zeros(rows.shape[1])
        self.solid = self._has_interior()

    def _has_interior(self) -> bool:
        """There is none just when 0 is a weighted mean of the rows."""
        rough = np.column_stack([self.rough, np.ones(len(self.rough))])
        target = np.eye(rough.shape[1])[-1]
        weights, residual = _nearest(rough, target)
        point = _unit(-residual[:-1])
        if (self.rough @ point).min() > _ROOM:
            self.inside = point
            return True
        if _well_inside(rough, weights, residual):
            return False
        whole = np.column_stack([self.whole, np.full(len(rough), self.whole[-1, -1], dtype=object)])
        return not self._spans(whole, np.append(np.zeros_like(self.whole[-1]), whole[-1, -1]), weights)

    def needs(self, n: int) -> bool:
        """Whether the cone would be larger without row n. A row that is not needed is dropped."""
        self.kept[n] = False
        self.kept[n] = not self._implied(n)
        return bool(self.kept[n])

    def _implied(self, n: int) -> bool:
        others, row = self.rough[self.kept], self.rough[n]
        weights, residual = _nearest(others, row)
        outside = _unit(-residual)
        point = _unit(2 * (row @ self.inside) * outside - (row @ outside) * self.inside)
        if row @ point < -_ROOM and (others @ point).min() > _ROOM:
            return False
        return _well_inside(others, weights, residual) or self._spans(self.whole[self.kept], self.whole[n], weights)

    def _spans(self, rows: Whole, target: Whole, guess: Floats) -> bool:
        return _simplex(rows[guess > 0], target, self.slack) or _simplex(rows, target, self.slack)


def _unit(point: Floats) -> Floats:
    return point / (float(abs(point).max()) or 1.0)


def _nearest(rows: Floats, target: Floats) -> tuple[Floats, Floats]:
    """The nonnegative weights of the rows that come nearest to the target, and what is left of it. Only a guess."""
    from scipy.optimize import nnls

    weights = np.zeros(len(rows))
    with suppress(RuntimeError):  # It gave up, and the simplex method will do the work.
        weights = nnls(rows.T, target)[0]
    return weights, target - weights @ rows


def _well_inside(rows: Floats, weights: Floats, residual: Floats) -> bool:
    """Whether the weights belong to a basis, and are too large for rounding to have made them positive."""
    used = weights > 0
    if used.sum() != rows.shape[1]:
        return False
    least = np.linalg.svd(rows[used], compute_uv=False)[-1]
    return bool(least * weights[used].min() > _ROOM * (1 + weights.sum()) + np.linalg.norm(residual))


def _simplex(rows: Whole, target: Whole, slack: int) -> bool:
    """Whether nonnegative weights of the rows give the target to within ``slack``: phase one, by Bland's rule.

    The pivots are fraction-free, so the table stays whole and ``divisor`` is its common denominator.
    """
    size = len(target)
    signs = np.where(target < 0, -1, 1).astype(object)
    body = np.column_stack([(rows * signs).T, np.eye(size, dtype=int).astype(object), target * signs + slack])
    costs = body.sum(axis=0)
    costs[len(rows) : -1] = 0
    table = np.vstack([body, costs])
    basis, divisor = list(range(len(rows), len(rows) + size)), 1
    while table[-1, -1] > 2 * size * slack * divisor:
        entering = next((k for k, cost in enumerate(table[-1, :-1]) if cost > 0), None)
        if entering is None:
            return False
        column, leaving = table[:, entering], -1
        for r in sorted(range(size), key=basis.__getitem__):
            if column[r] > 0 and (leaving < 0 or table[r, -1] * column[leaving] < table[leaving, -1] * column[r]):
                leaving = r
        pivot, row = column[leaving], table[leaving]
        table = (table * pivot - np.outer(column, row)) // divisor
        table[leaving], basis[leaving], divisor = row, entering, pivot
    return True
