"""Writing steps of matrix algebra, exactly wherever the numbers stay of a size that can be worked with."""

from collections.abc import Collection, Sequence
from decimal import Context
from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np

from symbayes.calculus.exact_matrices import inverse_and_determinant, is_rational
from symbayes.calculus.tidy import tidy
from symbayes.derivation.board import Board
from symbayes.derivation.checking import rows_of
from symbayes.formula.arithmetic import bits, neg, sub
from symbayes.formula.matrices import as_matrix, diagonal, symmetric
from symbayes.formula.numeric import decimals
from symbayes.formula.precedence import unsigned
from symbayes.formula.reduce import reduce
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ONE, ZERO, Add, Div, Expr, Matrix, Mul, Num, decimal, names, walk, with_children
from symbayes.models.families import MAX_SYMBOLIC_SIZE
from symbayes.numerics import Floats
from symbayes.numerics.pairs import Pair, diagonalise

MEAN, COV = r"\boldsymbol{\mu}", r"\boldsymbol{\Sigma}"
# An exact inverse has entries of about dimension × bits. Past either limit, inverses are found in doubles.
MAX_EXACT_BITS = 4000
MAX_EXACT_WORK = 3e6


def write(board: Board, name: str, label: str, formula: str | Expr, result: Expr | None = None, **details: Any) -> Expr:
    """Write a step in the factored form, or in decimals where its formula rests on one."""
    if result and board.rests_on_decimal(Formula(formula)):
        result = decimals(result)
    return board.add(name, label, formula, "factored", result, **details)


def worked(board: Board, formula: str | Expr) -> Expr:
    return board.work(formula, "factored")


def inverses(matrices: Sequence[Expr], positive: Collection[str]) -> tuple[list[tuple[Expr, Expr]], bool]:
    """Return each covariance's inverse and determinant, and whether those are numerical."""
    squares = list(map(as_matrix, matrices))
    sizes = [(len(m.rows), len(m.rows) * _bits(m)) for m in squares if is_rational(m) and not is_diagonal(m)]
    work = sum(size**3 * (1 + (length / 600) ** 2) for size, length in sizes)
    dear = any(map(is_tangled, squares)) or work > MAX_EXACT_WORK or any(length > MAX_EXACT_BITS for _, length in sizes)
    if dear and not any(map(names, matrices)):
        return [_in_doubles(rows_of(matrix)) for matrix in matrices], True
    return [_exactly(matrix, positive) for matrix in squares], False


def write_inverse(board: Board, cov: str, inverse: Expr, determinant: Expr, **details: Any) -> None:
    """Write the determinant and the inverse of the step ``cov``, under its name with those words for "cov"."""
    label, name = board.steps[cov].label, cov.replace("cov", "determinant")
    board.add(name, rf"\lvert {label} \rvert", f"det({cov})", result=determinant, range="positive", **details)
    label = f"{{{label}}}" if "^" in label else label
    details |= {"kind": "matrix" if isinstance(inverse, Matrix) else "number", "range": "covariance", "reason": None}
    board.add(cov.replace("cov", "inverse"), f"{label}^{{-1}}", f"inv({cov})", result=inverse, **details)


def _bits(matrix: Matrix) -> int:
    """Return the length of the entries once they are over one denominator."""
    values = [entry.value for entry in matrix.entries if isinstance(entry, Num)]
    return bits(max(map(abs, values)) * lcm(*(value.denominator for value in values)))


def is_diagonal(matrix: Matrix) -> bool:
    return all(entry == ZERO for k, row in enumerate(matrix.rows) for entry in row[:k])


def is_tangled(matrix: Matrix) -> bool:
    """Return whether a matrix with symbols or irrational numbers is too large to invert in closed form."""
    return len(matrix.rows) > MAX_SYMBOLIC_SIZE and not is_rational(matrix) and not is_diagonal(matrix)


def _exactly(matrix: Matrix, positive: Collection[str]) -> tuple[Expr, Expr]:
    if not is_diagonal(matrix):
        inverse, determinant = inverse_and_determinant(matrix, positive)
        if not (names(determinant) and isinstance(determinant, Add)):
            return inverse, determinant
        # With symbols, every entry is written over the one determinant.
        cofactors = (
            unsigned(tidy(Mul((entry, determinant)), "factored", positive=positive)) for entry in inverse.entries
        )
        shares = (
            top if top == ZERO else neg(Div(top, determinant)) if minus else Div(top, determinant)
            for minus, top in cofactors
        )
        return with_children(inverse, shares), determinant
    entries = tuple(row[k] for k, row in enumerate(matrix.rows))
    return diagonal([tidy(Div(ONE, entry), positive=positive) for entry in entries]), tidy(
        Mul(entries), positive=positive
    )


def _in_doubles(cov: Floats) -> tuple[Expr, Expr]:
    spread = np.sqrt(np.outer(cov.diagonal(), cov.diagonal()))
    inverse = (np.linalg.inv(cov / spread) / spread).tolist()
    lower = [[decimal(entry) for entry in row[: i + 1]] for i, row in enumerate(inverse)]
    # A determinant in many dimensions may be past the range of a double.
    digits = Context(prec=16)
    determinant = digits.exp(Context().create_decimal_from_float(np.linalg.slogdet(cov)[1]))
    return symmetric(lower), Num(Fraction(determinant), str(determinant).lower())


def is_long(tree: Expr, limit: int = 10**18) -> bool:
    """Return whether the tree holds a number that nobody would write by hand."""
    return any(isinstance(node, Num) and max(map(abs, node.value.as_integer_ratio())) > limit for node in walk(tree))


def gap(first: Expr, second: Expr) -> Floats:
    """Return second − first in doubles, subtracted before it is rounded."""
    return rows_of(reduce(sub(second, first)))


def diagonalised(board: Board) -> Pair:
    """Diagonalise the covariances of the two normal classes on the board together."""
    first, second = (board[f"cov_{i}" if f"cov_{i}" in board else f"variance_{i}"] for i in (1, 2))
    return diagonalise(
        gap(board["mean_1"], board["mean_2"]).ravel(), rows_of(first), rows_of(second), gap(first, second)
    )
