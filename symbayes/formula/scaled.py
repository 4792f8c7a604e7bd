"""Matrices of rational numbers as whole numbers over one denominator, which is far faster than entry by entry."""

from collections.abc import Mapping
from functools import reduce
from math import lcm, prod
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from symbayes.formula.matrices import diagonal, symmetric
from symbayes.formula.tree import (
    Add,
    Call,
    Div,
    Expr,
    Matrix,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    children,
    ratio,
    rebuild,
    with_children,
)


class Scaled(Struct, frozen=True, gc=False):
    """The matrix ``top / bottom``. A number is a matrix of one entry."""

    top: NDArray[Any]  # of Python's whole numbers
    bottom: int

    def tree(self) -> Expr:
        if self.top.size == 1:
            return ratio(self.top.item(), self.bottom)
        entry = {top: ratio(top, self.bottom) for top in set(self.top.flat)}
        return Matrix(tuple([tuple(map(entry.__getitem__, row)) for row in self.top.tolist()]))

    def bits(self) -> int:
        return int(max(self.bottom, *map(abs, self.top.flat)).bit_length())


def scaled(tree: Expr) -> Scaled | None:
    """None unless every entry is a rational number."""
    if type(tree) is Num:
        top, bottom = tree.value.as_integer_ratio()
        return Scaled(np.array(top, object, ndmin=2), bottom)
    if type(tree) is not Matrix:
        return None
    ratios = [entry.value.as_integer_ratio() for row in tree.rows for entry in row if type(entry) is Num]
    if len(ratios) < prod(shape := tree.shape):
        return None
    bottom = lcm(*{below for _, below in ratios})
    return Scaled(np.array([above * (bottom // below) for above, below in ratios], object).reshape(shape), bottom)


def carry_out(tree: Expr, values: Mapping[str, Expr]) -> Expr:
    """The formula with the values put in, and every rational sum and product in it carried out."""
    return _written(_of(tree, values))


def _written(part: Scaled | Expr) -> Expr:
    return part.tree() if isinstance(part, Scaled) else part


def _of(tree: Expr, values: Mapping[str, Expr]) -> Scaled | Expr:
    if type(tree) is Name or type(tree) is Num:
        value = values.get(tree.id, tree) if type(tree) is Name else tree
        return scaled(value) or value
    if type(tree) is Matrix:
        return scaled(tree) or rebuild(tree, lambda entry: carry_out(entry, values))
    if type(tree) is Pow and (square := _squared_norm(tree, values)):
        return square
    parts = [_of(child, values) for child in children(tree)]
    whole = [part for part in parts if type(part) is Scaled]
    if len(whole) == len(parts) and (result := _joined(tree, whole)):
        return result
    return with_children(tree, map(_written, parts))


def _squared_norm(tree: Pow, values: Mapping[str, Expr]) -> Scaled | None:
    match tree:
        case Pow(Call("norm", (arg,)), Num(exponent)) if exponent == 2:
            inner = _of(arg, values)
            return Scaled(inner.top.T @ inner.top, inner.bottom**2) if isinstance(inner, Scaled) else None
    return None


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
    top = left.top * right.top if left.top.size == 1 or right.top.size == 1 else left.top @ right.top
    return Scaled(top, left.bottom * right.bottom)


def is_diagonal(matrix: Scaled) -> bool:
    return bool(np.count_nonzero(matrix.top) == np.count_nonzero(matrix.top.diagonal()))


def invert(matrix: Scaled) -> tuple[Expr, Num]:
    """The inverse and the determinant of a positive definite matrix, by Bareiss's elimination on its lower triangle."""
    size = len(matrix.top)
    if is_diagonal(matrix):
        tops = matrix.top.diagonal().tolist()
        return diagonal([ratio(matrix.bottom, top) for top in tops]), ratio(prod(tops), matrix.bottom**size)
    rows, previous = [row[: i + 1] for i, row in enumerate(matrix.top.tolist())], 1
    for k in range(size):
        column = [*rows[k][:k], *(row[k] for row in rows[k:])]
        pivot = column[k]
        for i, own in enumerate(column):
            rows[i] = [(entry * pivot - own * other) // previous for entry, other in zip(rows[i], column, strict=False)]
            if i > k:
                rows[i][k] = own
        rows[k], previous = [*column[:k], -previous], pivot
    lower = [[ratio(-entry * matrix.bottom, previous) for entry in row] for row in rows]
    return symmetric(lower), ratio(previous, matrix.bottom**size)
