"""The eigenvalues and eigenvectors of the matrix on the board: exact where SymPy finds them in a short form."""

from functools import cache
from typing import Any

import sympy

from symbayes.calculus import matrices
from symbayes.calculus.exact_matrices import is_rational
from symbayes.calculus.tidy import primitive_factor
from symbayes.derivation.board import RESULT, Board
from symbayes.errors import InputError
from symbayes.formula.arithmetic import sub
from symbayes.formula.choices import order
from symbayes.formula.exact import from_sympy, to_sympy
from symbayes.formula.latex import latex
from symbayes.formula.matrices import as_matrix, diagonal
from symbayes.formula.numeric import evaluate
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ONE, ZERO, Add, Call, Expr, Matrix, Mul, Name, Neg, Num, Relation, names
from symbayes.subjects.common.notation import filled, vector_text
from symbayes.subjects.pca.model import UNKNOWN
from symbayes.wording import Phrase, phrase

U = r"\mathbf{u}"
MAX_EXPANDED = 4  # The characteristic equation is written out for so many features.
MAX_EXACT = 6
# Decimal eigenvalues that differ by less than this share of the largest are one, repeated.
REPEATED = 1e-10


@cache
def stationary() -> Expr:
    """Return the matrix that sends u to zero, where the variance uᵀ·matrix·u is stationary among unit vectors."""
    u, matrix, multiplier = matrices.column("u"), matrices.symmetric("matrix"), sympy.Symbol(UNKNOWN)
    lagrangian = matrices.scalar(u.T * matrix * u) - multiplier * (matrices.scalar(u.T * u) - 1)
    return matrices.formula(matrices.linear_system(matrices.gradient(lagrangian / 2, u), u)[0])


@cache
def quadratic_roots() -> tuple[Expr, ...]:
    """Return the eigenvalues of any 2 × 2 matrix from its trace and its determinant, the larger first."""
    unknown, trace, det = sympy.symbols("unknown T D")
    a, b, c, d = (general := sympy.Matrix(2, 2, sympy.symbols("a b c d")))
    polynomial = general.charpoly(unknown).as_expr().subs(b, (a * d - det) / c).subs(d, trace - a)
    roots = list(sympy.roots(sympy.expand(polynomial), unknown))[::-1]
    return tuple(filled(from_sympy(root), T="trace(matrix)", D="det(matrix)") for root in roots)


def write_spectrum(board: Board, matrix: str, size: int) -> list[bool]:
    """Write the eigenvalues, the directions and their unit vectors. Return, for each, whether it equals the next."""
    board.section = phrase("pca.spectrum")
    exact = _from_diagonal(board, matrix) if size == 2 else _exact_eigenvalues(board, matrix, size)
    _eigenvalues(board, matrix, size, exact)
    values = [board[f"eigenvalue_{k}"] for k in range(1, size + 1)]
    equal = [_are_equal(board, values[k], values[k + 1]) for k in range(size - 1)] + [False]
    for k in range(1, size + 1):
        tied = equal[k - 1] or equal[k - 2]
        _direction(board, matrix, k, tied, values[: k - 1].count(values[k - 1]))
        board.add(
            f"unit_{k}",
            f"{U}_{{{k}}}",
            f"direction_{k}/norm(direction_{k})",
            "factored",
            written=RESULT,
            definition=rf"\mathbf{{v}}_{{{k}}}/\lVert \mathbf{{v}}_{{{k}}} \rVert",
            numerical=not (is_rational(board[f"direction_{k}"]) or board.symbols)
            or f"direction_{k}" in board.numerical,
            either_sign=True,
            tied=tied,
        )
    return equal


def _are_equal(board: Board, first: Expr, second: Expr) -> bool:
    if names(first) or names(second):
        return first == second
    if "eigenvalue_1" in board.numerical:
        return evaluate(first) - evaluate(second) <= REPEATED * evaluate(board["eigenvalue_1"])
    return not order(first, second)


def _from_diagonal(board: Board, matrix: str) -> list[Expr] | None:
    """Return the eigenvalues of a 2 × 2 matrix, if it is diagonal."""
    (first, beside), (_, second) = as_matrix(board[matrix]).rows
    if beside != ZERO:
        return None
    lead = to_sympy(board.work(sub(first, second)), board.positive)
    if lead.is_nonnegative is None and lead.is_nonpositive is None:
        raise InputError(phrase("pca.unordered"), "cov")
    return [board.work(entry, "factored") for entry in ((first, second) if lead.is_nonnegative else (second, first))]


def _exact_eigenvalues(board: Board, matrix: str, size: int) -> list[Expr] | None:
    """Return the eigenvalues, if the characteristic polynomial falls into linear and quadratic factors."""
    if size > MAX_EXACT or matrix in board.numerical or not is_rational(board[matrix]):
        return None
    factors = to_sympy(board[matrix]).charpoly().factor_list()[1]
    if any(factor.degree() > 2 for factor, _ in factors):
        return None
    roots = [root for factor, times in factors for root in [*sympy.roots(factor)] * times]
    return [board.work(from_sympy(root)) for root in sorted(roots, key=lambda root: -root.evalf(50))]


def _eigenvalues(board: Board, matrix: str, size: int, exact: list[Expr] | None) -> None:
    letter, expanded = board.steps[matrix].label, size <= MAX_EXPANDED
    if expanded:
        shifted = filled(stationary(), matrix=matrix, I=diagonal([ONE] * size))
        equation = Relation((Call("det", (shifted,)), ZERO), ("=",))
        rows = [list(row) for row in as_matrix(board[matrix]).rows]
        for k, row in enumerate(rows):
            row[k] = Add((row[k], Neg(Name(UNKNOWN))))
        board.add(
            "characteristic",
            r"\chi",
            equation,
            "primitive",
            kind="boundary",
            definition=rf"\lvert {letter} - \lambda\mathbf{{I}} \rvert = 0",
            written=Relation((Call("det", (Matrix(tuple(map(tuple, rows))),)), ZERO), ("=",)),
            reason=phrase("pca.stationary", matrix=letter),
        )
    for k in range(1, size + 1):
        board.add(
            f"eigenvalue_{k}",
            rf"\lambda_{{{k}}}",
            filled(quadratic_roots()[k - 1], matrix=matrix) if size == 2 else f"eigval({matrix}, {k})",
            "factored",
            result=exact[k - 1] if exact else None,
            routes=[f"entry(polyroots(characteristic), {k})"] * expanded,
            written=RESULT,
            after=("characteristic",) * expanded,
            numerical=matrix in board.numerical or (size > 2 and not exact),
            range="nonnegative",
            hidden=True,
        )
    board.add(
        "eigenvalues",
        r"\boldsymbol{\lambda}",
        vector_text(f"eigenvalue_{k}" for k in range(1, size + 1)),
        "factored",
        routes=["polyroots(characteristic)"] * expanded,
        written=RESULT,
        kind="sequence",
        reason=phrase("pca.roots") if expanded else phrase("pca.many-roots", matrix=letter),
        range="nonnegative",
        boxed=True,
    )
    if size == 2 and (beside := as_matrix(board[matrix]).rows[0][1]) != ZERO and not names(beside):
        diagonal_only = f"(entry({matrix}, 1, 1) - {UNKNOWN})*(entry({matrix}, 2, 2) - {UNKNOWN}) = 0"
        board.mistake("pca.diagonal-only", {"characteristic": diagonal_only})


def _direction(board: Board, matrix: str, k: int, tied: bool, repeats: int) -> None:
    """``repeats`` counts the earlier directions with this eigenvalue."""
    rows, value, letter = as_matrix(board[matrix]).rows, f"eigenvalue_{k}", board.steps[matrix].label
    formula, routes, result = f"eigvec({matrix}, {k})", [], None
    if len(rows) == 2 and rows[0][1] != ZERO:
        # Either row of the singular matrix gives the direction. A student whose eigenvalue is wrong uses one of them.
        a, b, d = (f"entry({matrix}, {place})" for place in ("1, 1", "1, 2", "2, 2"))
        sign = "-" if not names(rows[0][1]) and order(rows[0][1], ZERO) < 0 else ""
        formula, routes = f"{sign}[{b}, {value} - {a}]", [f"[{value} - {d}, {b}]"]
        if value not in board.numerical:
            result = board.work(f"{formula}/({sign}{b})", "factored")
    elif value not in board.numerical and is_rational(board[matrix]) and is_rational(board[value]):
        result = from_sympy(_eigenspace(board[matrix], board[value])[repeats])
    elif len(rows) == 2 and value not in board.numerical:
        along_first = k == 1 if tied else board[value] == board.work(rows[0][0], "factored")
        result = Formula("[1, 0]" if along_first else "[0, 1]").tree
    if result and is_rational(result):
        entries = [entry for entry in as_matrix(result).entries if entry != ZERO]
        result = board.work(Mul((Num(primitive_factor(entries)), result)))
    board.add(
        f"direction_{k}",
        rf"\mathbf{{v}}_{{{k}}}",
        formula,
        "factored",
        result=result,
        routes=routes,
        kind="direction",
        written=RESULT,
        after=("eigenvalues",),
        reason=_how(board, matrix, k, letter),
        remark=phrase("pca.repeated") if tied and not repeats else None,
        numerical=result is None,
        tied=tied,
    )


def _how(board: Board, matrix: str, k: int, letter: str) -> Phrase:
    size = len(as_matrix(board[matrix]).rows)
    if size > MAX_EXPANDED or f"eigenvalue_{k}" in board.numerical:
        return phrase("pca.direction", k=k, matrix=letter)
    shifted = board.work(f"{matrix} - eigenvalue_{k}*diag({', '.join('1' * size)})")
    return phrase("pca.direction-from", k=k, matrix=letter, shifted=latex(shifted))


def _eigenspace(matrix: Expr, value: Expr) -> list[Any]:
    """Return an orthogonal basis of the eigenvectors that have this eigenvalue."""
    exact = to_sympy(matrix)
    return list(sympy.GramSchmidt((exact - to_sympy(value) * sympy.eye(exact.rows)).nullspace()))
