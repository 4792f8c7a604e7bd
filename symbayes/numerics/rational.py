"""Matrices of rational numbers as whole numbers over one denominator, which is far faster than entry by entry."""

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from math import lcm, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbayes.formula.matrices import as_matrix, diagonal
from symbayes.formula.tree import Add, Call, Div, Expr, Matrix, Mul, Name, Neg, Num, Pow, rebuild


class Scaled(NamedTuple):
    """The matrix ``top / bottom``. A number is a matrix of one entry."""

    top: NDArray[Any]
    bottom: int

    def tree(self) -> Expr:
        entry = {top: Num(Fraction(top, self.bottom)) for top in set(self.top.flat)}
        rows = tuple(tuple(map(entry.__getitem__, row)) for row in self.top.tolist())
        return rows[0][0] if self.top.size == 1 else Matrix(rows)

    def bits(self) -> int:
        return int(max(abs(self.top).max(), self.bottom).bit_length())


class _NotRational(Exception):
    pass


def scaled(tree: Expr) -> Scaled | None:
    """None unless every entry is a rational number."""
    matrix = as_matrix(tree)
    ratios = [entry.value.as_integer_ratio() for entry in matrix.entries if isinstance(entry, Num)]
    if len(ratios) < prod(matrix.shape):
        return None
    bottom = lcm(*{below for _, below in ratios})
    return Scaled(
        np.array([above * (bottom // below) for above, below in ratios], object).reshape(matrix.shape), bottom
    )


def fold(tree: Expr, values: Mapping[str, Expr]) -> Expr:
    """The formula with every rational sum and product in it carried out."""
    try:
        return _of(tree, values).tree()
    except _NotRational:
        return rebuild(tree, lambda child: fold(child, values))


def _of(tree: Expr, values: Mapping[str, Expr]) -> Scaled:
    match tree:
        case Num() | Matrix() | Name():
            found = scaled(values.get(tree.id, tree) if isinstance(tree, Name) else tree)
            if found:
                return found
        case Neg(arg):
            top, bottom = _of(arg, values)
            return Scaled(-top, bottom)
        case Add(terms):
            parts = [_of(term, values) for term in terms]
            bottom = lcm(*(part.bottom for part in parts))
            return Scaled(reduce(np.add, (part.top * (bottom // part.bottom) for part in parts)), bottom)
        case Mul(factors):
            return reduce(_times, [_of(factor, values) for factor in factors])
        case Div(above, below):
            top, bottom = _of(below, values)
            if top.item():
                return _times(_of(above, values), Scaled(np.array([[bottom]], object), top.item()))
        case Call("transpose", (arg,)):
            top, bottom = _of(arg, values)
            return Scaled(top.T, bottom)
        case Pow(Call("norm", (arg,)), Num(exponent)) if exponent == 2:
            top, bottom = _of(arg, values)
            return Scaled(top.T @ top, bottom**2)
    raise _NotRational


def _times(left: Scaled, right: Scaled) -> Scaled:
    top = left.top * right.top if 1 in (left.top.size, right.top.size) else left.top @ right.top
    return Scaled(top, left.bottom * right.bottom)


def is_diagonal(matrix: Scaled) -> bool:
    return bool(np.count_nonzero(matrix.top) == np.count_nonzero(matrix.top.diagonal()))


def invert(matrix: Scaled) -> tuple[Expr, Num]:
    """The inverse and the determinant of a positive definite matrix, by Bareiss's elimination, in place."""
    if is_diagonal(matrix):
        entries = [Fraction(top, matrix.bottom) for top in matrix.top.diagonal()]
        return diagonal([Num(1 / entry) for entry in entries]), Num(prod(entries, start=Fraction(1)))
    size = len(matrix.top)
    top, previous = matrix.top.copy(), 1
    i, j = np.tril_indices(size)
    for k in range(size):
        column = top[k].copy()
        top[i, j] = top[j, i] = (top[i, j] * column[k] - column[i] * column[j]) // previous
        top[k] = top[:, k] = column
        top[k, k], previous = -previous, column[k]
    return Scaled(-top * matrix.bottom, previous).tree(), Num(Fraction(previous, matrix.bottom**size))
