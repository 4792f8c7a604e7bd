"""Which regions of a linear classifier exist, and which share a face. Rounding decides nothing here.

A row (w, w0) stands for the half-space w·x + w0 > 0, and both questions ask whether some of these have a common point.
SciPy's nonnegative least squares finds such a point, or else a few rows that contradict each other, and whole numbers
confirm either. Where they do not, SymPy's exact simplex method decides: SciPy's works to 1e-7, and cannot tell regions
that touch at a point from regions that share a short face.

Irrational coefficients are taken to 100 digits, and what is below 1e-60 of its column's largest entry is zero.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import lcm
from typing import Any, NamedTuple

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy.polys.matrices import DomainMatrix
from sympy.solvers.simplex import linprog

from symbayes.formula.affine import Row, rational
from symbayes.formula.tree import Num

Whole = NDArray[Any]  # of Python integers

_UNIT = 2**330  # an inexact column's largest entry
_NOISE = 8
_SLACK = sympy.Rational(1, 2**200)
_ROOM = 1e-9  # far above the rounding error of a product of vectors whose entries are at most 1


class Arrangement(NamedTuple):
    """The regions in which each of some linear functions is the largest. Indices count from 0."""

    walls: dict[int, list[int]]  # for each function that has a region, the others that bound it
    ties: dict[int, list[int]]  # likewise for a region that is shared by equal functions of different owners

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return [(i, j) for i, walls in self.walls.items() for j in walls if i < j and j in self.walls]


@lru_cache(maxsize=1)
def arrange(rows: tuple[Row, ...], owners: tuple[int, ...] = ()) -> Arrangement:
    """Find the regions. ``owners`` gives each function's class, and of equal functions the first stands for all."""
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

    def leads(i: int, rivals: list[int]) -> _HalfSpaces:
        return _HalfSpaces(_differences(whole, i, [j for j in rivals if j != i], exact), exact)

    live = [i for i in distinct if leads(i, distinct).meet()]
    walls: dict[int, list[int]] = {i: [] for i in live}
    for place, i in enumerate(live):
        region = leads(i, live)
        for n, j in enumerate(live[place + 1 :], place):
            if region.needs(n):
                walls[i].append(j)
                walls[j].append(i)
    return walls


def facets(rows: Sequence[Row]) -> list[int] | None:
    """Return the fewest of these half-spaces that have the same intersection; None if it is empty."""
    region = _HalfSpaces(*_whole(rows))
    return [n for n in range(len(rows)) if region.needs(n)] if region.meet() else None


def _whole(rows: Sequence[Row]) -> tuple[Whole, bool]:
    """Return the rows with each column scaled to whole numbers, and whether that was done without rounding."""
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


class _HalfSpaces:
    """The points (x, t) at which every row is positive. One more row keeps t positive."""

    def __init__(self, rows: Whole, exact: bool) -> None:
        self.slack, self.reach = 0 if exact else _SLACK, abs(rows).max(axis=0, initial=1)
        self.whole = np.vstack([rows, np.append(0 * self.reach[1:], self.reach[-1])])
        self.rough = (self.whole / self.reach).astype(float)
        self.rough /= abs(self.rough).max(axis=1, initial=1e-200)[:, None]
        self.signs = np.ones(len(self.whole), dtype=int)  # −1 turns a row round, and 0 drops it

    def needs(self, n: int) -> bool:
        """Return whether some point fails row n alone. A row that is not needed is dropped."""
        self.signs[n] = -1
        self.signs[n] = self.meet()
        return bool(self.signs[n])

    def meet(self) -> bool:
        """Return whether there is a common point.

        By Gordan's theorem there is none just when 0 is a mean of the rows.
        """
        from scipy.optimize import nnls

        kept = np.flatnonzero(self.signs)
        rough = self.rough[kept] * self.signs[kept, None]
        lifted = np.vstack([rough.T, np.ones(len(kept))])
        try:
            weights = nnls(lifted, np.eye(len(lifted))[-1])[0]
        except RuntimeError:  # It gave up, so the simplex method has all the work.
            weights = np.zeros(len(kept))
        nearest = weights @ rough
        if (rough @ nearest).min() > _ROOM * abs(nearest).max():
            return True
        few = kept[weights > 0]
        return not (len(few) and (self._cancel(few) or not self._have_room(few))) and self._have_room(kept)

    def _exactly(self, chosen: NDArray[np.intp]) -> Whole:
        return np.asarray(self.whole[chosen] * self.signs[chosen, None].astype(object))

    def _cancel(self, chosen: NDArray[np.intp]) -> bool:
        """Return whether these rows add up to zero with weights of one sign."""
        relations = DomainMatrix.from_list(self._exactly(chosen).T.tolist(), sympy.ZZ).nullspace().to_list()
        return any(min(weights) >= 0 or max(weights) <= 0 for weights in relations)

    def _have_room(self, chosen: NDArray[np.intp]) -> bool:
        """Return whether all these rows can be positive at a point of the unit ball of the 1-norm."""
        rows = [list(map(sympy.Rational, row, self.reach)) for row in self._exactly(chosen)]
        size = 2 * len(self.reach)
        limits = sympy.Matrix([[*(-entry for entry in row), *row, 1] for row in rows] + [[1] * size + [0]])
        return bool(-linprog([[0] * size + [-1]], limits, [0] * len(rows) + [1])[0] > self.slack)
