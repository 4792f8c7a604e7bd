"""The support vectors, and the equations that give their multipliers."""

from typing import Any

import sympy

from symbayes.calculus.exact_matrices import is_rational
from symbayes.calculus.tidy import tidied
from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.checking import floats
from symbayes.derivation.steps import Table
from symbayes.formula.arithmetic import add, mul, sub
from symbayes.formula.exact import to_sympy
from symbayes.formula.latex import latex
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import (
    EMPTY,
    ONE,
    ZERO,
    Call,
    Expr,
    Group,
    Matrix,
    Mul,
    Name,
    Relation,
    decimal,
    number,
    size,
    vector,
)
from symbayes.subjects.common.notation import vector_text
from symbayes.subjects.common.samples import letter
from symbayes.subjects.svm.active_set import Optimum
from symbayes.subjects.svm.derive.dual import ALPHA, MOST_WRITTEN, unknowns_of
from symbayes.subjects.svm.model import SVM
from symbayes.wording import maths, phrase

MOST_SURDS = 4  # With more free multipliers, those of an irrational Gram matrix are decimals.
MOST_NODES, LEAST_KERNEL = 25, 1e-12


def write_multipliers(board: Board, model: SVM, found: Optimum) -> None:
    """The support vectors with free multipliers lie on the margin, which gives an equation for each."""
    board.section, numbers = phrase("svm.solution"), range(1, model.count + 1)
    idle = ", ".join(str(k + 1) for k in found.idle)
    board.given(
        "support_vectors",
        "S",
        Group("{}", tuple(number(k + 1) for k in found.support)),
        kind="set",
        reason=phrase("svm.support"),
        remark=phrase("svm.idle", samples=idle) if idle else None,
        after=tuple(name for name in ("C", "dual", "Q") if name in board),
        tied=found.tied or bool(idle),
        boxed=True,
    )
    free, chosen = vector_text(f"member({k}, support_vectors)" for k in numbers), "free"
    if model.cost:
        bounded = Group("{}", tuple(number(k + 1) for k in found.bounded))
        reason = phrase("svm.bounded")
        board.given("bounded", "S_C", bounded, kind="set", reason=reason, after=("support_vectors",), tied=found.tied)
        free = vector_text(f"member({k}, support_vectors)*(1 - member({k}, bounded))" for k in numbers)
        chosen = f"(free + C*[{', '.join(f'member({k}, bounded)' for k in numbers)}])"
    details: dict[str, Any] = {"range": "nonnegative", "tied": found.tied, "written": RESULT}
    if found.free:
        _solution(board, model, found, free, chosen)
    for k in numbers:
        formula = f"entry(solution, {k})" if found.free else f"C*member({k}, bounded)"
        board.add(f"multiplier_{k}", rf"\alpha_{{{k}}}", formula, hidden=True, **details)
    board.add(
        "multipliers",
        ALPHA,
        vector(Name(f"multiplier_{k}") for k in numbers),
        reason=phrase("svm.equations") if found.free else None,
        table=_equations(board, model, found) if 0 < len(found.free) <= MOST_WRITTEN else None,
        remark=phrase("svm.tied") if found.tied else None,
        boxed=True,
        **details,
    )
    if found.free and found.bounded:
        board.mistake("svm.bound-ignored", {"bounded": EMPTY})


def _solution(board: Board, model: SVM, found: Optimum, free: str, chosen: str) -> None:
    """Write all the multipliers and the bias as one formula, which holds for any choice of support vectors.

    The vector ``free`` has a 1 for each free multiplier, and ``chosen`` has C besides for each bounded one.
    """
    numbers = range(1, model.count + 1)
    # A free sample's row says that it is on the margin. Any other row only sets the multiplier to 0 or to C.
    board.add("free", r"\mathbf{f}", free, hidden=True)
    rows = (f"entry(free, {k})*stack(column(Q, {k}), entry(labels, {k}))" for k in numbers)
    others = ", ".join(f"1 - entry(free, {k})" for k in numbers)
    system = f"rows({', '.join(rows)}, stack(labels, 0)) + diag({others}, 0)"
    result, numerical = _solved(board, model, found)
    # A student's choice of support vectors that has none from one class leads to no value.
    formula = f"cases(abs(transpose(labels)*{chosen}) < total({chosen}), linsolve({system}, stack({chosen}, 0)), 1/0)"
    board.add("solution", r"\mathbf{u}", formula, result=result, numerical=numerical, hidden=True)


def _system(board: Board, model: SVM, found: Optimum) -> tuple[Matrix, Matrix]:
    """Return the equations for the free multipliers and the bias, with the bounded multipliers on the right."""
    q, y = as_matrix(board["Q"]).rows, list(map(number, model.signs))
    rows = [(*q[i], y[i]) for i in found.free] + [(*y, ZERO)]
    sides = [ONE] * len(found.free) + [ZERO]
    known = (add(mul((model.cost or ZERO, row[j])) for j in found.bounded) for row in rows)
    matrix = Matrix(tuple(tuple(row[j] for j in (*found.free, -1)) for row in rows))
    return matrix, as_matrix(board.work(vector(map(sub, sides, known))))


def _solved(board: Board, model: SVM, found: Optimum) -> tuple[Expr, bool]:
    """Return all the multipliers and then the bias, and whether they are decimals."""
    exact = _in_closed_form(board, model, *_system(board, model, found))
    values = exact or (
        *(decimal(found.multipliers[k]) for k in found.free),
        decimal(found.bias) if found.bias else ZERO,
    )
    known = dict.fromkeys(found.bounded, model.cost or ZERO) | dict(zip(found.free, values, strict=False))
    return vector([*(known.get(k, ZERO) for k in range(model.count)), values[-1]]), not exact


def _in_closed_form(board: Board, model: SVM, matrix: Matrix, right: Matrix) -> tuple[Expr, ...]:
    """Return the solution of the equations, or nothing if it is irrational and too long to be of use."""
    solution = Mul((Call("inv", (matrix,)), right))
    if is_rational(matrix) and is_rational(right):
        return as_matrix(board.work(solution)).entries
    # SymPy takes exp(−n) for a polynomial of degree n, so a Gaussian kernel's exponents must be small.
    gaussian = model.kernel == "rbf" and (model.count > 2 or floats(board["gram"]).min() < LEAST_KERNEL)
    if gaussian or len(matrix.rows) > MOST_SURDS + 1:
        return ()
    entries = as_matrix(board.work(solution)).entries
    values = tuple(tidied(sympy.radsimp(sympy.cancel(to_sympy(entry)))) for entry in entries)
    return values if max(map(size, values)) <= MOST_NODES else ()


def _equations(board: Board, model: SVM, found: Optimum) -> Table:
    matrix, right = _system(board, model, found)
    unknowns = [*(Name(unknowns_of(model)[k]) for k in found.free), Name("w_0")]
    lefts = (add(map(mul, zip(row, unknowns, strict=True))) for row in matrix.rows)
    lines = (latex(Relation(sides, ("=",))) for sides in zip(lefts, right.entries, strict=True))
    conditions = [rf"y_{{{k + 1}}}\,g({letter('x', model.dimension)}_{{{k + 1}}}) = 1" for k in found.free]
    rows = zip(map(maths, [*conditions, r"\sum_i \alpha_i y_i = 0"]), map(maths, lines), strict=True)
    return Table(phrase("svm.system"), (phrase("svm.condition"), phrase("svm.equation")), tuple(rows), before=True)
