"""Matrices of rational numbers as whole numbers over one denominator, which is far faster than entry by entry."""

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from math import lcm, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbayes.formula.matrices import as_matrix, diagonal
from symbayes.formula.tree import Add, Call, Div, Expr, Matrix, Mul, Name, Neg, Num, Pow, children, rebuild


class Scaled(NamedTuple):
    """The matrix ``top / bottom``. A number is a matrix of one entry."""

    top: NDArray[Any]
    bottom: int

    def tree(self) -> Expr:
        if self.top.size == 1:
            return Num(Fraction(self.top.item(), self.bottom))
        entry = {top: Num(Fraction(top, self.bottom)) for top in set(self.top.flat)}
        return Matrix(tuple(tuple(map(entry.__getitem__, row)) for row in self.top.tolist()))

    def bits(self) -> int:
        return int(max(abs(self.top).max(), self.bottom).bit_length())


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


def carry_out(tree: Expr, values: Mapping[str, Expr]) -> Expr:
    """The formula with every rational sum and product in it carried out."""
    found = _of(tree, values)
    return found.tree() if isinstance(found, Scaled) else found


def _of(tree: Expr, values: Mapping[str, Expr]) -> Scaled | Expr:
    match tree:
        case Num(value):
            return Scaled(np.array([[value.numerator]], object), value.denominator)
        case Name(name):
            return (name in values and scaled(values[name])) or tree
        case Matrix():
            return scaled(tree) or rebuild(tree, lambda entry: carry_out(entry, values))
        case Pow(Call("norm", (arg,)), Num(exponent)) if exponent == 2 and isinstance(
            inner := _of(arg, values), Scaled
        ):
            return Scaled(inner.top.T @ inner.top, inner.bottom**2)
    parts = [_of(child, values) for child in children(tree)]
    whole = [part for part in parts if isinstance(part, Scaled)]
    if len(whole) == len(parts) and (result := _joined(tree, whole)):
        return result
    written = (part.tree() if isinstance(part, Scaled) else part for part in parts)
    return rebuild(tree, lambda _: next(written))


def _joined(node: Expr, parts: list[Scaled]) -> Scaled | None:
    match node:
        case Neg():
            return Scaled(-parts[0].top, parts[0].bottom)
        case Add():
            bottom = lcm(*(part.bottom for part in parts))
            return Scaled(reduce(np.add, (part.top * (bottom // part.bottom) for part in parts)), bottom)
        case Mul():
            return reduce(_times, parts)
        case Div() if divisor := parts[1].top.item():
            return _times(parts[0], Scaled(np.array([[parts[1].bottom]], object), divisor))
        case Call("transpose"):
            return Scaled(parts[0].top.T, parts[0].bottom)
    return None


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
    i, j = np.nonzero(np.arange(size)[:, None] >= np.arange(size))
    for k in range(size):
        column = top[k].copy()
        top[i, j] = top[j, i] = (top[i, j] * column[k] - column[i] * column[j]) // previous
        top[k] = top[:, k] = column
        top[k, k], previous = -previous, column[k]
    return Scaled(-top * matrix.bottom, previous).tree(), Num(Fraction(previous, matrix.bottom**size))
