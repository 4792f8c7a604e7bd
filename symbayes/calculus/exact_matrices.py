"""Exact inverses, determinants and products of matrices, by SymPy's DomainMatrix."""

from collections.abc import Collection
from functools import lru_cache, partial
from functools import reduce as accumulate
from math import lcm

from sympy import ZZ
from sympy.polys.matrices import DomainMatrix

from symbayes.formula.arithmetic import Undefined
from symbayes.formula.exact import from_sympy, to_sympy
from symbayes.formula.matrices import as_matrix, product, square
from symbayes.formula.reduce import reduce, reduce_node
from symbayes.formula.tree import LEAVES, Call, Expr, Matrix, Mul, Num, Pow, children, is_call, ratio, rebuild

# A product of fewer entries than this is done sooner than it is handed over.
_FEW_ENTRIES = 20


@lru_cache(maxsize=8192)
def carried_out(positive: frozenset[str], tree: Expr) -> Expr:
    """Return what `reduce` gives, with SymPy taking the inverses, the determinants and the large products."""
    if type(tree) in LEAVES or is_call(tree, "cases"):
        return reduce(tree)  # Only the branch that is taken need have a value.
    node = rebuild(tree, partial(carried_out, positive))
    if Matrix in map(type, children(node)):
        match node:
            case Call("inv", (Matrix() as matrix,)) | Pow(Matrix() as matrix, Num(-1)):
                return reduce(inverse_and_determinant(matrix, positive)[0])
            case Call("det", (Matrix() as matrix,)):
                return reduce(determinant(matrix, positive))
            case Mul(factors) if any(type(f) is Matrix and len(f.entries) > _FEW_ENTRIES for f in factors):
                return accumulate(_product, factors)
    return reduce_node(node)


def is_rational(tree: Expr) -> bool:
    return all(type(entry) is Num for entry in as_matrix(tree).entries)


def inverse_and_determinant(matrix: Matrix, positive: Collection[str] = ()) -> tuple[Matrix, Expr]:
    """Return both. Raises Undefined if the matrix is singular."""
    found = determinant(matrix, positive)
    if isinstance(found, Num) and not found.value:
        raise Undefined("the matrix is singular")
    if is_rational(matrix):
        whole, denominator = _whole(matrix)
        inverse, divisor = whole.inv_den()
        return _over(inverse * ZZ(denominator), int(divisor)), found
    inverse = _in_a_field(matrix, positive).inv().to_Matrix()
    return as_matrix(from_sympy(inverse)), found


def determinant(matrix: Matrix, positive: Collection[str] = ()) -> Expr:
    if is_rational(square(matrix)):
        whole, denominator = _whole(matrix)
        return ratio(int(whole.det()), denominator ** len(matrix.rows))
    exact = _in_a_field(matrix, positive)
    return from_sympy(exact.domain.to_sympy(exact.det()))


def characteristic(matrix: Matrix) -> list[Expr]:
    """Return the coefficients of det(tI − matrix), from the highest power down."""
    if is_rational(matrix):
        whole, denominator = _whole(matrix)
        return [ratio(int(value), denominator**k) for k, value in enumerate(whole.to_ddm().charpoly())]
    exact = _in_a_field(matrix, ())
    return [from_sympy(exact.domain.to_sympy(value)) for value in exact.charpoly()]


def _product(left: Expr, right: Expr) -> Expr:
    if isinstance(left, Matrix) and isinstance(right, Matrix) and is_rational(left) and is_rational(right):
        if left.shape[1] != right.shape[0]:
            raise Undefined("the sizes differ")
        (first, above), (second, below) = _whole(left), _whole(right)
        result = _over(first * second, above * below)
        return result.rows[0][0] if result.shape == (1, 1) else result
    return product(left, right)


def _whole(matrix: Matrix) -> tuple[DomainMatrix, int]:
    """Return a rational matrix as whole numbers, and their one denominator."""
    rows = [[entry.value for entry in row if isinstance(entry, Num)] for row in matrix.rows]
    common = lcm(*(value.denominator for row in rows for value in row))
    whole = [[ZZ(value.numerator * (common // value.denominator)) for value in row] for row in rows]
    return DomainMatrix(whole, matrix.shape, ZZ), common


def _over(whole: DomainMatrix, denominator: int) -> Matrix:
    return Matrix(tuple(tuple(ratio(int(entry), denominator) for entry in row) for row in whole.to_list()))


def _in_a_field(matrix: Matrix, positive: Collection[str]) -> DomainMatrix:
    rows = [[to_sympy(entry, positive) for entry in row] for row in matrix.rows]
    return DomainMatrix.from_list_sympy(*matrix.shape, rows).to_field().to_dense()
