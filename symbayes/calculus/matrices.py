"""Calculus in matrix form, for vectors and matrices of any size: expanding, gradients and quadratic forms.

A product such as xᵀAx is a 1 × 1 matrix to SymPy. `scalar` makes it a number, which can then stand in any expression.
"""

import operator
from collections.abc import Mapping
from functools import reduce
from typing import Any, NamedTuple

import sympy
from sympy import Determinant, Inverse, MatAdd, MatMul, MatrixSymbol, Trace, Transpose

from symbayes.formula.exact import from_sympy, to_sympy
from symbayes.formula.matrix_symbols import UNIT, matrix_symbols
from symbayes.formula.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Matrix,
    Mul,
    Name,
    Neg,
    Relation,
    children,
    product_of,
    substitute,
    sum_of,
    with_children,
)

DIMENSION = sympy.Symbol("d", integer=True, positive=True)
IDENTITY = sympy.Identity(DIMENSION)


class Symmetric(MatrixSymbol):  # type: ignore[misc]
    """A matrix symbol that is its own transpose, as a covariance or a scatter matrix is."""

    def _eval_transpose(self) -> Any:
        return self


class Quadratic(NamedTuple):
    """The coefficients of xᵀWx + wᵀx + w0, with W symmetric."""

    W: Any
    w: Any
    w0: Any


def column(name: str, size: Any = DIMENSION) -> Any:
    return MatrixSymbol(name, size, 1)


def symmetric(name: str, size: Any = DIMENSION) -> Any:
    return Symmetric(name, size, size)


def scalar(product: Any) -> Any:
    """Return a 1 × 1 matrix expression as a number."""
    return Trace(product)


def expand(value: Any) -> Any:
    """Multiply out a number or a matrix. Like terms are joined, and aᵀSb is like bᵀSa."""
    if value.is_Matrix:
        return value.doit().expand().doit()
    return sympy.expand(value.replace(Trace, _expanded_product), log=False, power_exp=False)


def _expanded_product(product: Any) -> Any:
    total = sympy.S.Zero
    for term in _terms(expand(product)):
        factor, matrices = term.as_coeff_mmul()
        total += factor * Trace(min(matrices.doit(), matrices.T.doit(), key=sympy.default_sort_key))
    return total


def _terms(matrix: Any) -> tuple[Any, ...]:
    return () if matrix.is_ZeroMatrix else matrix.args if isinstance(matrix, MatAdd) else (matrix,)


def _factors(term: Any) -> tuple[Any, list[Any]]:
    return term.as_coeff_matrices() if isinstance(term, MatMul) else (sympy.S.One, [term])


def put(value: Any, replacements: Mapping[Any, Any]) -> Any:
    """Replace symbols all at once, by numbers or by matrices, and multiply out."""
    return expand(value.xreplace(replacements))


def gradient(function: Any, x: Any) -> Any:
    """Return the gradient of a number with respect to the column x.

    SymPy 1.14 silently loses terms when it differentiates a sum or a quotient of traces by a vector. So it is given
    one product at a time, and the chain rule joins them.
    """
    function = function.replace(Trace, _expanded_product)
    products = {product: sympy.Dummy() for product in function.atoms(Trace) if product.has(x)}
    outer, back = function.xreplace(products), {dummy: product for product, dummy in products.items()}
    parts = [outer.diff(dummy).xreplace(back) * product.diff(x) for dummy, product in back.items()]
    return expand(sum(parts, sympy.ZeroMatrix(*x.shape)))


def linear_system(vector: Any, x: Any) -> tuple[Any, Any]:
    """Return A and b, for a vector that is Ax + b. A gradient of this form vanishes at x = −A⁻¹b."""
    matrix, rest = sympy.ZeroMatrix(x.rows, x.rows), sympy.ZeroMatrix(*x.shape)
    for term in _terms(expand(vector)):
        factor, (*left, last) = _factors(term)
        if not term.has(x):
            rest += term
        elif last == x and not any(part.has(x) for part in (factor, *left)):
            matrix += factor * MatMul(sympy.Identity(x.rows), *left)
        else:
            raise ValueError(f"{vector} is not linear in {x}")
    return expand(matrix), expand(rest)


def quadratic(function: Any, x: Any) -> Quadratic:
    """Return the coefficients of a function of degree two at most, from its Hessian, gradient and value at 0."""
    hessian, slope = linear_system(gradient(function, x), x)
    return Quadratic(expand(hessian / 2), slope, put(function, {x: sympy.ZeroMatrix(*x.shape)}))


def expression(tree: Expr) -> Any:
    """Return a formula in SymPy, with a matrix symbol of size d for each ``vec`` and ``mat`` in it."""
    if not matrix_symbols(tree):
        return to_sympy(tree)
    match tree:
        case Call("vec", (Name(name),)):
            return column(name)
        case Call("mat", (Name(name),)):
            return IDENTITY if name == UNIT else symmetric(name)
    parts = [expression(child) for child in children(tree)]
    match tree:
        case Mul():
            return reduce(_times, parts)
        case Add():
            return reduce(operator.add, parts)
        case Call(function) if function in _ON_MATRICES:
            return _ON_MATRICES[function](*parts)
        case Matrix():
            return sympy.Tuple(*parts)
        case Neg():
            return -parts[0]
        case Div():
            return parts[0] / parts[1]
    stand_ins = [Name(f"part_{n}") for n in range(len(parts))]
    with sympy.evaluate(not isinstance(tree, Relation)):
        return to_sympy(with_children(tree, stand_ins)).xreplace(
            dict(zip(map(to_sympy, stand_ins), parts, strict=True))
        )


def _times(left: Any, right: Any) -> Any:
    product = left * right
    return scalar(product) if product.is_Matrix and product.shape == (1, 1) else product


_ON_MATRICES: dict[str, Any] = {
    "transpose": Transpose,
    "inv": lambda matrix: matrix.inv(),
    "det": Determinant,
    "norm": lambda vector: sympy.sqrt(scalar(vector.T * vector)),
}


def formula(value: Any, named: Mapping[Any, str] | None = None) -> Expr:
    """Return a number or a matrix as a step's formula, in a textbook's order. A symbol stands for the step of its name.

    ``named`` gives the steps that hold larger parts, such as an inverse. The unit matrix is the name ``I``.
    """
    named = named or {}
    terms = _terms(value) if value.is_Matrix else sympy.Add.make_args(value)
    written = [_term(term, named) for term in sorted(terms, key=_term_order)]
    return sum_of(written) if written else ZERO


def _term_order(term: Any) -> tuple[Any, ...]:
    """Put products of matrices first, by falling degree in x; then multiples of d, determinants and numbers."""
    negative = (_factors(term)[0] if term.is_Matrix else term).could_extract_minus_sign()
    degree = term.count(lambda part: isinstance(part, MatrixSymbol) and part.name == "x")
    has = (term.has(Trace), not term.is_Matrix and DIMENSION in term.free_symbols, term.has(Determinant))
    return -degree, [not found for found in has], negative, sympy.default_sort_key(term)


def _term(term: Any, named: Mapping[Any, str]) -> Expr:
    factor, matrices = _factors(term) if term.is_Matrix else (term, [])
    factor, product = factor.as_independent(Trace, as_Add=False)
    if isinstance(product, Trace) and product not in named:
        matrices = [*_factors(product.arg)[1], *matrices]
    else:
        factor *= product
    minus = factor.could_extract_minus_sign()
    size, factors = -factor if minus else factor, [_matrix(matrix, named) for matrix in matrices]
    share, rest = size.as_independent(sympy.log, as_Add=False) if size.has(sympy.log) else size.as_coeff_Mul()
    top, bottom = size.as_numer_denom()
    if rest.as_numer_denom()[1] != 1 or (size.is_Rational and not factors):
        tree: Expr = _product([_number(top, named), *factors])
        tree = tree if bottom == 1 else Div(tree, _number(bottom, named))
    else:
        above, below = (_number(side, named) for side in share.as_numer_denom())
        fraction = above if below == ONE else Div(above, below)
        tree = _product([fraction, _number(rest, named), *factors])
    return Neg(tree) if minus else tree


def _product(factors: list[Expr]) -> Expr:
    kept = [factor for factor in factors if factor != ONE] or [ONE]
    return product_of(kept)


def _number(value: Any, named: Mapping[Any, str]) -> Expr:
    inner = sorted(value.atoms(Trace, Determinant), key=sympy.default_sort_key)
    stand_ins = {part: sympy.Symbol(f"part_{n}") for n, part in enumerate(inner)}
    trees = {symbol.name: _matrix(part, named) for part, symbol in stand_ins.items()}
    return substitute(from_sympy(value.xreplace(stand_ins)), trees)


def _matrix(part: Any, named: Mapping[Any, str]) -> Expr:
    if part in named:
        return Name(named[part])
    for kind, function in ((Transpose, "transpose"), (Inverse, "inv"), (Determinant, "det")):
        if isinstance(part, kind):
            return Call(function, (formula(part.arg, named),))
    if isinstance(part, Trace):
        return formula(part.arg, named)
    return (
        Name(part.name) if isinstance(part, MatrixSymbol) else Name(UNIT) if part.is_Identity else formula(part, named)
    )
