"""Writing steps of matrix algebra, exactly wherever the numbers stay of a size that can be worked with."""

from collections.abc import Collection, Sequence
from decimal import Context
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbayes.derivation.board import Board
from symbayes.formula.exact import inverse_and_determinant
from symbayes.formula.matrices import as_matrix
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.tree import Expr, Matrix, Num, decimal, names, rebuild, walk
from symbayes.models.model import Model
from symbayes.numerics.rational import fold, invert, is_diagonal, scaled

# Past these, lines that come once a class or once a pair can be asked for, but are not printed.
SHOWN_CLASSES = 6
SHOWN_DIMENSIONS = 10
# An exact inverse has entries of about dimension × bits. Past either limit, inverses are found in doubles.
MAX_EXACT_BITS = 4000
MAX_EXACT_WORK = 3e6


def write(board: Board, name: str, label: str, formula: str, **details: Any) -> Expr:
    """``board.add``, with the rational part of the work done in whole numbers."""
    tree = parse(formula)
    result = fold(tree, board.results)
    if not all(isinstance(entry, Num) for entry in as_matrix(result).entries):
        result = board.work(result)
    elif any(board.steps[used].numerical for used in names(tree) if used in board):
        result = _decimals(result)
    return board.add(name, label, formula, result=result, **details)


def _decimals(tree: Expr) -> Expr:
    if isinstance(tree, Num):
        return decimal(float(tree.value)) if tree.value else tree
    return rebuild(tree, _decimals)


def inverses(matrices: Sequence[Expr], positive: Collection[str]) -> tuple[list[tuple[Expr, Expr]], bool]:
    """Each covariance's inverse and determinant, and whether those are numerical."""
    whole = [scaled(matrix) for matrix in matrices]
    sizes = [(len(m.top), len(m.top) * m.bits()) for m in whole if m and not is_diagonal(m)]
    work = sum(size**3 * (1 + (bits / 600) ** 2) for size, bits in sizes)
    if all(whole) and (work > MAX_EXACT_WORK or any(bits > MAX_EXACT_BITS for _, bits in sizes)):
        return [_in_doubles(m.floats()) for m in whole if m], True
    pairs = zip(whole, matrices, strict=True)
    return [invert(m) if m else inverse_and_determinant(as_matrix(tree), positive) for m, tree in pairs], False


def _in_doubles(cov: NDArray[np.float64]) -> tuple[Expr, Expr]:
    spread = np.sqrt(np.outer(cov.diagonal(), cov.diagonal()))
    inverse = (np.linalg.inv(cov / spread) / spread).tolist()
    lower = [[decimal(entry) for entry in row[: i + 1]] for i, row in enumerate(inverse)]
    rows = tuple((*row, *(below[i] for below in lower[i + 1 :])) for i, row in enumerate(lower))
    # A determinant in many dimensions may be past the range of a double.
    digits = Context(prec=16)
    determinant = digits.exp(Context().create_decimal_from_float(np.linalg.slogdet(cov)[1]))
    return Matrix(rows), Num(Fraction(determinant), str(determinant).lower())


def array(tree: Expr) -> NDArray[np.float64]:
    """A closed matrix in doubles."""
    rows = as_matrix(tree).rows
    return np.array([[float(x.value) if isinstance(x, Num) else evaluate(x) for x in row] for row in rows])


def is_long(tree: Expr) -> bool:
    """Whether the tree holds a number that nobody would write by hand."""
    return any(isinstance(node, Num) and max(map(abs, node.value.as_integer_ratio())) > 10**18 for node in walk(tree))


def is_large(model: Model) -> bool:
    return len(model.classes) > SHOWN_CLASSES or model.dimension > SHOWN_DIMENSIONS
