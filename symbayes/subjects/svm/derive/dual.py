"""The Gram matrix and the dual problem."""

from functools import cache

import sympy

from symbayes.calculus import matrices
from symbayes.calculus.tidy import tidy
from symbayes.derivation.board import RESULT, Board
from symbayes.formula.arithmetic import add
from symbayes.formula.polynomial import assemble, coefficients
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ZERO, Expr, Matrix, Name, vector
from symbayes.subjects.common.notation import filled, vector_text
from symbayes.subjects.common.samples import letter
from symbayes.subjects.svm.model import SVM
from symbayes.wording import phrase

ALPHA = r"\boldsymbol{\alpha}"
DUAL = rf"\sum_i \alpha_i - \frac{{1}}{{2}}{ALPHA}^T\mathbf{{Q}}{ALPHA}"
MOST_WRITTEN = 6  # With more samples, the dual and its equations are not written out term by term.


@cache
def from_lagrangian() -> tuple[Expr, Expr]:
    """Return w and the dual, in terms of α and of the matrix Z whose rows are y·x, with Q = ZZᵀ.

    The Lagrangian is ½‖w‖² − αᵀ(Zw + w0·y − 1). Its derivative by w0 makes αᵀy zero, so that term drops out.
    """
    count = sympy.Symbol("n", integer=True, positive=True)
    w, alphas = matrices.column("w"), matrices.column("multipliers", count)
    signed, total = sympy.MatrixSymbol("signed", count, matrices.DIMENSION), sympy.Symbol("sum_of_multipliers")
    lagrangian = matrices.scalar(w.T * w) / 2 - matrices.scalar(alphas.T * signed * w) + total
    matrix, rest = matrices.linear_system(matrices.gradient(lagrangian, w), w)
    best = matrices.expand(-matrix.inv() * rest)
    dual = matrices.put(lagrangian, {w: best}).replace(
        sympy.Trace, lambda product: sympy.Trace(product.subs(signed * signed.T, matrices.symmetric("Q", count)))
    )
    return matrices.formula(best), filled(matrices.formula(dual), sum_of_multipliers="total(multipliers)")


def kernel(model: SVM, x: str, z: str, constant: str = " + constant", squared: str = "^2") -> str:
    if model.kernel == "rbf":
        return f"exp(-gamma*norm({x} - {z}){squared})"
    product = f"transpose({x})*{z}"
    return product if model.kernel == "linear" else f"({product}{constant})^{model.degree}"


def _gram(model: SVM, points: list[str], **slip: str) -> Matrix:
    return Matrix(tuple(tuple(Formula(kernel(model, x, z, **slip)).tree for z in points) for x in points))


def write_dual(board: Board, model: SVM, points: list[str]) -> None:
    board.section, x, z = phrase("svm.dual-problem"), letter("x", model.dimension), letter("z", model.dimension)
    reason = phrase(f"svm.kernel-{model.kernel}", x=x, z=z, degree=model.degree)
    if model.kernel == "polynomial":
        board.given("constant", "c", model.constant, reason=reason)
    elif model.kernel == "rbf":
        board.given("gamma", r"\gamma", model.gamma, reason=reason)
    linear = model.kernel == "linear"
    gram = f"rows({', '.join(points)})*columns({', '.join(points)})" if linear else _gram(model, points)
    board.add("gram", r"\mathbf{K}", gram, reason=reason if linear else None, written=RESULT)
    if model.kernel == "polynomial" and model.constant != ZERO:
        board.mistake("svm.constant-left-out", {"gram": _gram(model, points, constant="")})
    if model.kernel == "rbf":
        board.mistake("svm.distance-not-squared", {"gram": _gram(model, points, squared="")})
    signed = "hadamard(gram, labels*transpose(labels))"
    board.add("Q", r"\mathbf{Q}", signed, definition=r"\left[y_i y_j K_{ij}\right]", written=RESULT)
    board.mistake("svm.labels-left-out", {"Q": "gram"})
    reason = phrase("svm.soft" if model.cost else "svm.hard")
    if model.cost:
        board.given("C", "C", model.cost, reason=phrase("svm.cost"))
    if model.count <= MOST_WRITTEN:
        alphas = unknowns_of(model)
        dual = filled(from_lagrangian()[1], multipliers=vector(map(Name, alphas)))
        terms = coefficients(board.work(dual, "kept"), alphas) or {}
        by_degree = ({m: c for m, c in terms.items() if len(m) == n} for n in (1, 2))
        result = add(tidy(assemble(part), "collected", alphas) for part in by_degree)
        board.add(
            "dual",
            f"L({ALPHA})",
            dual,
            result=result,
            definition=DUAL,
            kind="expression",
            written=RESULT,
            reason=reason,
        )
        board.route("Q", _from_dual(alphas))
    else:
        board.remark("Q", reason)


def _from_dual(alphas: list[str]) -> str:
    """Read Q off the coefficients of a dual, so that the multipliers can follow from a student's own."""

    def entry(a: str, b: str) -> str:
        return f"-2*weight_of(dual, {a}, {a}^2)" if a == b else f"-weight_of(weight_of(dual, {a}, {a}), {b}, {b})"

    return vector_text(vector_text(entry(a, b) for b in alphas) for a in alphas)


def unknowns_of(model: SVM) -> list[str]:
    return [f"alpha{k}" for k in range(1, model.count + 1)]
