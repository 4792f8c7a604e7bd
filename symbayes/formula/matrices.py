"""Matrix algebra on trees, entry by entry. Marking uses it where SymPy is not loaded."""

from collections.abc import Sequence

from symbayes.formula.arithmetic import Undefined, add, div, mul, neg
from symbayes.formula.tree import ONE, ZERO, Expr, Matrix, number, rebuild


def as_matrix(tree: Expr) -> Matrix:
    return tree if isinstance(tree, Matrix) else Matrix(((tree,),))


def transpose(tree: Expr) -> Expr:
    return Matrix(tuple(zip(*tree.rows, strict=True))) if isinstance(tree, Matrix) else tree


def diagonal(entries: Sequence[Expr]) -> Matrix:
    size = range(len(entries))
    return Matrix(tuple(tuple(entries[i] if i == j else ZERO for j in size) for i in size))


def symmetric(lower: Sequence[Sequence[Expr]]) -> Matrix:
    """Build a symmetric matrix from the rows of its lower triangle."""
    return Matrix(tuple((*row, *(below[i] for below in lower[i + 1 :])) for i, row in enumerate(lower)))


def trace(matrix: Matrix) -> Expr:
    return add(row[i] for i, row in enumerate(square(matrix).rows))


def square(matrix: Matrix) -> Matrix:
    if matrix.shape[0] != matrix.shape[1]:
        raise Undefined("the matrix is not square")
    return matrix


def total(terms: Sequence[Expr]) -> Matrix:
    matrices = [as_matrix(term) for term in terms]
    if len({matrix.shape for matrix in matrices}) > 1:
        raise Undefined("the sizes differ")
    rows = zip(*(matrix.rows for matrix in matrices), strict=True)
    return Matrix(tuple(tuple(map(add, zip(*row, strict=True))) for row in rows))


def product(left: Expr, right: Expr) -> Expr:
    """Return the product of matrices or numbers. A row times a column is a number."""
    if not isinstance(left, Matrix):
        return rebuild(right, lambda entry: mul((left, entry))) if isinstance(right, Matrix) else mul((left, right))
    if not isinstance(right, Matrix):
        return product(right, left)
    if left.shape[1] != right.shape[0]:
        raise Undefined("the sizes differ")
    columns = list(zip(*right.rows, strict=True))
    rows = tuple(tuple(add(map(mul, zip(row, column, strict=True))) for column in columns) for row in left.rows)
    return rows[0][0] if len(rows) == len(columns) == 1 else Matrix(rows)


def determinant_and_adjugate(matrix: Matrix) -> tuple[Expr, Expr]:
    """Find both by the Faddeev–LeVerrier recurrence, which never divides by an entry, so symbols are safe."""
    size = square(matrix).shape[0]
    if size == 1:
        return matrix.rows[0][0], ONE
    adjugate = diagonal([ONE] * size)
    for k in range(1, size + 1):
        step = as_matrix(product(matrix, adjugate))
        coefficient = div(trace(step), number(-k))
        if k < size:
            adjugate = total((step, diagonal([coefficient] * size)))
    return (neg(coefficient), adjugate) if size % 2 else (coefficient, rebuild(adjugate, neg))


def inverse(matrix: Matrix) -> Expr:
    determinant, adjugate = determinant_and_adjugate(matrix)
    return product(div(ONE, determinant), adjugate)
