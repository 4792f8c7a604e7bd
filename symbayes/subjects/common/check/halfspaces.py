"""Whether some half-spaces have a point in common, anywhere or on a given plane.

Doubles are asked first. Where they contradict a claim, SymPy's simplex method decides in exact arithmetic.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbayes.derivation.checking import Floats
from symbayes.formula.affine import rational, row_of
from symbayes.formula.tree import Expr, Num

# Where the function with the first index exceeds the one with the second.
Lead = tuple[int, int]
Exact = NDArray[Any]

# Irrational coefficients are known to 110 digits. What is this small beside them is zero.
NOISE = Fraction(1, 10**80)


class Functions:
    """Linear functions of the features, each as a row of whole numbers: ``whole[k] @ (x, 1) / unit``."""

    def __init__(self, trees: Sequence[Expr], features: Sequence[str]) -> None:
        rows = [row_of(tree, features) for tree in trees]
        values = [[rational(entry) for entry in row] for row in rows]
        self.unit = lcm(*{value.denominator for row in values for value in row})
        self.whole = np.array([[v.numerator * (self.unit // v.denominator) for v in row] for row in values], object)
        self.noise = Fraction(0) if all(isinstance(entry, Num) for row in rows for entry in row) else NOISE
        self.reach = abs(self.whole).max(axis=0, initial=1)
        self.rough = _centred(self.whole - self.whole[0])

    def negligible(self, values: Exact, sizes: Exact) -> NDArray[np.bool_]:
        return np.asarray(abs(values) * self.noise.denominator <= sizes * self.noise.numerator, dtype=bool)

    def equal(self, a: int, b: int) -> NDArray[np.bool_]:
        """Return which coefficients two of the functions share."""
        return self.negligible(self.whole[a] - self.whole[b], self.reach)

    def at(self, point: Sequence[Fraction]) -> tuple[Exact, Exact]:
        """Return positive multiples of the values at a point, and of the sizes of their terms."""
        common = lcm(*(value.denominator for value in point))
        whole = np.array([*(int(value * common) for value in point), common], object)
        return self.whole @ whole, self.reach @ abs(whole)

    def leaders(self, point: Sequence[Fraction]) -> set[int]:
        values, size = self.at(point)
        return set(np.flatnonzero(self.negligible(values - values.max(), size)).tolist())

    def meet(self, leads: Sequence[Lead], claimed: bool | None, plane: Lead | None = None) -> bool:
        """Return whether all the leads hold at some point. On a ``plane``, those that vanish on it are left out."""
        above, below = np.array(leads, dtype=int).reshape(-1, 2).T

        def rows_from(table: Exact, noise: float | Fraction) -> Exact:
            rows = np.vstack([table[above] - table[below], np.eye(table.shape[1], dtype=table.dtype)[-1]])
            return _on_plane(rows, table[plane[0]] - table[plane[1]], noise) if plane else rows

        found = _has_witness(rows_from(self.rough, 1e-13))
        if claimed in (found, None):
            return found
        exact = rows_from(self.scaled, self.noise)
        # Where the functions are of very different sizes, doubles do better with these rows alone.
        return bool((claimed and _has_witness(_balanced(exact))) or _margin(exact) > self.noise * 10**10)

    @cached_property
    def scaled(self) -> Exact:
        return np.asarray(self.whole / np.array([Fraction(size) for size in self.reach]))


def _balanced(rows: Exact) -> Floats:
    """Return the same half-spaces, in coordinates that suit those which pass nearest to the middle of them."""
    slopes = abs(rows[:, :-1]).max(axis=1, initial=0)
    rows = rows / np.where(slopes > 0, slopes, 1)[:, None]
    near = rows[np.argsort(abs(rows[:, -1]))[: 3 * len(rows) // 4 + 1]].astype(float)
    centre = np.linalg.lstsq(near[:, :-1], -near[:, -1], rcond=1e-9)[0]
    rough = np.column_stack([rows[:, :-1], rows @ np.array([*map(Fraction, centre), 1], object)]).astype(float)
    rough[:, -1] /= np.median(abs(rough[:, -1])) or 1
    return np.asarray(rough / abs(rough).max(axis=1, initial=1e-300)[:, None])


def _centred(rows: Exact) -> Floats:
    """Return the rows with the origin where they are nearest to zero, and each column scaled to at most 1."""
    reach = abs(rows).max(axis=0, initial=1)
    rough = (rows / reach).astype(float)
    shift = np.linalg.lstsq(rough[:, :-1], -rough[:, -1], rcond=1e-9)[0]
    centre = [Fraction(value) * reach[-1] / size for value, size in zip(shift, reach, strict=False)]
    constants = rows @ np.array([*centre, 1], object)
    rough[:, -1] = constants / (abs(constants).max() or 1)
    return np.asarray(rough)


def _on_plane(rows: Exact, plane: Exact, noise: float | Fraction) -> Exact:
    """Return the rows with one feature solved for. The last row stays, since the plane is not the one at infinity."""
    k = int(np.argmax(abs(plane[:-1])))
    if not plane[k]:
        return rows[-1:] * 0
    rows = np.delete(rows - np.outer(rows[:, k], plane / plane[k]), k, axis=1)
    return np.vstack([rows[:-1][abs(rows[:-1]).max(axis=1, initial=0) > noise], rows[-1]])


def _has_witness(rows: Floats) -> bool:
    """Return whether every row is clearly positive at the point of their convex hull nearest to the origin."""
    from scipy.optimize import nnls

    lifted = np.vstack([rows.T, np.ones(len(rows))])
    try:
        point = nnls(lifted, np.eye(len(lifted))[-1])[0] @ rows
    except RuntimeError:
        return False
    return bool((rows @ point).min() > 1e-10 * abs(point).max())


def _margin(rows: Exact) -> Any:
    """Return the most by which every row can be positive at a point of the unit ball of the 1-norm."""
    from sympy import Matrix
    from sympy.solvers.simplex import linprog

    size = 2 * rows.shape[1]
    limits = Matrix([[*-row, *row, 1] for row in rows] + [[1] * size + [0]])
    return -linprog(Matrix([[0] * size + [-1]]), limits, Matrix([0] * len(rows) + [1]))[0]
