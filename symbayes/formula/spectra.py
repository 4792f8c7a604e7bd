"""Eigenvalues, eigenvectors and roots in decimals, so that follow-through can work them again without SymPy.

They count from the largest. An eigenvector has length 1, and its first nonzero entry is positive.
"""

from functools import lru_cache
from typing import Any

from symbayes.formula.arithmetic import Undefined, as_difference
from symbayes.formula.matrices import as_matrix, square
from symbayes.formula.numeric import evaluate
from symbayes.formula.polynomial import coefficients, degree
from symbayes.formula.tree import ZERO, Expr, decimal, names, vector

# Beside its largest neighbour, a number this small is what rounding left of a zero.
NOISE = 1e-13
# Rounding splits a repeated root into a complex pair, whose imaginary parts stay below this share of the roots.
SPLIT = 1e-4


def _in_decimals(values: Any) -> tuple[Expr, ...]:
    return tuple(decimal(value) if abs(value) > NOISE * abs(values).max() else ZERO for value in values)


@lru_cache(maxsize=64)
def eigenpairs(matrix: Expr) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
    """Return the eigenvalues and the eigenvectors of a symmetric matrix of numbers."""
    import numpy as np  # NumPy is loaded only where it is needed.

    if names(matrix):
        raise Undefined("the matrix holds symbols")
    rows = np.array([[evaluate(entry) for entry in row] for row in square(as_matrix(matrix)).rows])
    if not (np.isfinite(rows).all() and abs(rows - rows.T).max() <= 1e-9 * abs(rows).max()):
        raise Undefined("the matrix is not symmetric")
    values, columns = np.linalg.eigh(rows)
    signed = (column * np.sign(column[abs(column) > NOISE][0]) for column in columns.T[::-1])
    return _in_decimals(values[::-1]), tuple(vector(_in_decimals(column)) for column in signed)


def real_roots(equation: Expr) -> Expr:
    """Return all the roots of a polynomial in one unknown, each as often as it is repeated."""
    import numpy as np

    left = as_difference(equation)
    unknowns = tuple(names(left))
    terms = coefficients(left, unknowns) if len(unknowns) == 1 else None
    if not terms:
        raise Undefined("not a polynomial in one unknown")
    weights = np.array([evaluate(terms.get(unknowns * power, ZERO)) for power in range(degree(terms), -1, -1)])
    roots: Any = np.roots(weights) if np.isfinite(weights).all() else []
    if not len(roots) or abs(np.imag(roots)).max() > SPLIT * np.abs(roots).max():
        raise Undefined("the roots are not all real")
    return vector(_in_decimals(np.sort(np.real(roots))[::-1]))
