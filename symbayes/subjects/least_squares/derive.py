"""The weights that make ‖Ya − b‖² least: at once, by descent, or with the margins b learnt too."""

from functools import cache
from typing import Any

import numpy as np
import sympy

from symbayes.calculus import matrices
from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.checking import Floats, floats
from symbayes.derivation.figures import AnyMark, Curve, Dots, Line
from symbayes.derivation.rounds import Rounds
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.choices import order
from symbayes.formula.matrices import as_matrix, diagonal
from symbayes.formula.plain import plain
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ONE, ZERO, Add, Expr, Neg, number, vector
from symbayes.subjects.common.derive.training import (
    A,
    Y,
    augmenting,
    draw_classifier,
    mapped_features,
    write_augmented,
    write_classifier,
)
from symbayes.subjects.common.figures import draw_graph, in_plane
from symbayes.subjects.common.notation import filled
from symbayes.subjects.common.samples import SHOWN_SAMPLES
from symbayes.subjects.common.training import overlap
from symbayes.subjects.least_squares.check import check
from symbayes.subjects.least_squares.model import MAX_ROUNDS, NEGLIGIBLE, LeastSquares
from symbayes.wording import Phrase, maths, phrase

B, E, DESIGN = r"\mathbf{b}", r"\mathbf{e}", r"\mathbf{Y}"
MAX_CONDITION = 1e6  # of Y, once its columns have equal lengths
LONGEST_EXACT = 14  # the characters of an entry, past which the rounds go on in decimals
MAX_WEIGHT = 1e30


def stages(model: LeastSquares) -> list[Stage]:
    return [Stage(_derive, check)]


@cache
def normal_equations(ridge: bool) -> tuple[Expr, Expr]:
    """Return the matrix and the right side of the equations that the gradient of ‖Ya − b‖² + λ‖a‖² gives."""
    count = sympy.Symbol("n", integer=True, positive=True)
    design, a = sympy.MatrixSymbol("design", count, matrices.DIMENSION), matrices.column("weights")
    errors = design * a - matrices.column("margins", count)
    criterion = matrices.scalar(errors.T * errors) + (sympy.Symbol("ridge") * matrices.scalar(a.T * a) if ridge else 0)
    matrix, rest = matrices.linear_system(matrices.gradient(criterion / 2, a), a)
    return matrices.formula(matrix), matrices.formula(matrices.expand(-rest))


@cache
def descent_gradient(single: bool) -> str:
    """Return the gradient of half the squared error, of one sample y or of them all, in terms of the errors."""
    count = sympy.Symbol("n", integer=True, positive=True)
    design, a = sympy.MatrixSymbol("design", count, matrices.DIMENSION), matrices.column("weights")
    # The change of ½‖e‖² is e times that of e, and e is linear in the weights.
    error, errors = sympy.Symbol("error"), matrices.column("errors", count)
    change = error * matrices.scalar(a.T * matrices.column("y")) if single else matrices.scalar(errors.T * design * a)
    return plain(matrices.formula(matrices.gradient(change, a)))


def _derive(board: Board, model: LeastSquares) -> None:
    hidden = model.method != "widrow-hoff" or model.count > SHOWN_SAMPLES
    samples = write_augmented(board, model, hidden)
    reason = phrase("least_squares.design", first=augmenting(model)) if hidden else None
    board.add("design", DESIGN, f"rows({', '.join(samples)})", written=RESULT, reason=reason)
    reason = phrase(f"least_squares.{'one-hot' if model.multiclass else 'margins' if model.classes else 'targets'}")
    if model.method == "ho-kashyap":
        board.given("start", f"{B}^{{(1)}}", model.margins, reason=reason)
        _invert(board, model)
        _ho_kashyap(board, model)
    else:
        board.given("margins", r"\mathbf{B}" if model.multiclass else B, model.margins, reason=reason)
        (_solve if model.method == "pseudo-inverse" else _descend)(board, model)
    if not model.multiclass:
        _errors(board, model)
    write_classifier(board, model)
    if model.bias and not model.multiclass and model.method in ("pseudo-inverse", "ho-kashyap"):
        _bias_first(board, model)
    if model.classes:
        draw_classifier(board, model, "training.figure")
    elif model.dimension == 1:
        _draw_fit(board, model)


def _bias_first(board: Board, model: LeastSquares) -> None:
    """Many books put the 1 first. That reorders the matrices and the weights, and leaves the discriminant as it is."""
    stem = "mapped" if model.mapping else "sample"
    wrong = {f"augmented_{k}": f"{sign}*stack(1, {stem}_{k})" for k, sign in enumerate(model.signs, 1)}
    function = f"transpose(weights)*stack(1, {mapped_features(board, model)})"
    board.mistake("least_squares.bias-first", wrong | {"g": function})


def _invert(board: Board, model: LeastSquares) -> None:
    board.section = phrase("least_squares.normal-equations")
    rows, matrix = model.design(), normal_equations(bool(model.ridge))[0]
    label, reason = f"{DESIGN}^T{DESIGN}", None if model.ridge else phrase("least_squares.gradient")
    if model.ridge:
        board.given("ridge", r"\lambda", model.ridge, reason=phrase("least_squares.ridge"))
        board.given("I", r"\mathbf{I}", diagonal([ONE] * model.size) if model.size > 1 else ONE, hidden=True)
        rows = np.vstack([rows, np.sqrt(floats(model.ridge)) * np.eye(model.size)])
        label = r"\mathbf{M}"
    lengths = np.linalg.norm(rows, axis=0)
    if len(rows) < model.size or not lengths.all() or not np.linalg.cond(rows / lengths) < MAX_CONDITION:
        raise InputError(phrase("least_squares.singular", size=model.size), "class" if model.classes else "samples")
    board.add("normal_matrix", label, matrix, reason=reason, range="covariance")
    inverse = f"{label}^{{-1}}" if model.ridge else f"({label})^{{-1}}"
    board.add("inverse", inverse, "inv(normal_matrix)" if model.size > 1 else "1/normal_matrix")
    board.add(
        "pseudo_inverse", f"{DESIGN}^{{+}}", "inverse*transpose(design)", reason=phrase("least_squares.pseudo-inverse")
    )
    board.mistake("least_squares.not-inverted", {"inverse": "normal_matrix"})


def _solve(board: Board, model: LeastSquares) -> None:
    _invert(board, model)
    details: dict[str, Any] = {"reason": phrase("least_squares.solution"), "boxed": True}
    if model.multiclass:
        board.add("weights", r"\mathbf{A}", "transpose(pseudo_inverse*margins)", **details)
        return
    board.add("right_side", f"{DESIGN}^T{B}", normal_equations(bool(model.ridge))[1])
    board.add("weights", A, "pseudo_inverse*margins", routes=["inverse*right_side"], **details)
    if model.classes and set(model.margins.entries) != {ONE}:
        board.mistake("least_squares.margins-left-out", {"margins": vector([ONE] * model.count)})


def _errors(board: Board, model: LeastSquares) -> None:
    if "errors" not in board:
        reason = phrase("least_squares.errors")
        board.add("errors", E, "design*weights - margins", reason=reason)
    board.add("criterion", "J_s", "transpose(errors)*errors", range="nonnegative", boxed=True)
    board.mistake("least_squares.not-squared", {"criterion": "sqrt(transpose(errors)*errors)"})
    board.mistake("least_squares.averaged", {"criterion": f"transpose(errors)*errors/{model.count}"})
    if len(model.classes) == 2:
        products = as_matrix(board.work("design*weights")).entries
        wrong = ", ".join(str(k) for k, product in enumerate(products, 1) if order(product, ZERO) <= 0)
        said = "separates" if not wrong else "misses" if overlap(model) else "misses-though-separable"
        board.remark("criterion", phrase(f"least_squares.{said}", samples=wrong))


def _add(rounds: Rounds, quantity: str, label: str, formula: str, **details: Any) -> Expr:
    """Write a round's step. It is exact until its fractions grow long, and in decimals from then on."""
    board, tree = rounds.board, rounds.over_steps(formula)
    result = board.work(tree)
    if not abs(floats(result)).max() < MAX_WEIGHT:
        raise InputError(phrase("least_squares.diverges", k=rounds.count), "rate")
    long = rounds.count > 1 and any(len(plain(entry)) > LONGEST_EXACT for entry in as_matrix(result).entries)
    return rounds.add(quantity, label, formula, **board.exact_unless(long, tree, result), **details)


def _in_decimals(board: Board) -> Phrase | None:
    return phrase("least_squares.in-decimals") if board.numerical else None


def _descend(board: Board, model: LeastSquares) -> None:
    """A round of Widrow–Hoff takes one sample, and a round of gradient descent takes them all."""
    board.section, single = phrase("least_squares.descent"), model.method != "gradient"
    rate = r"\frac{\eta}{k}" if model.decay else r"\eta"
    reason = phrase("least_squares.widrow-hoff" if single else "least_squares.steepest", rate=rate)
    start = model.start if model.size > 1 else model.start.entries[0]
    board.given("start", f"{A}^{{(0)}}", start, reason=reason)
    board.given("rate", r"\eta", model.rate)
    rounds = Rounds(board, {"weights": "start"}, MAX_ROUNDS, shown=3)
    for k in rounds:
        n, rate = (k - 1) % model.count + 1, f"(rate/{k})" if model.decay and k > 1 else "rate"
        if single:
            error, y = "error", f"augmented_{n}"
            residual = f"transpose(weights)*{y} - entry(margins, {n})"
            written = Add((Formula(f"transpose(weights)*{y}").tree, Neg(model.margins.entries[n - 1])))
            reason = phrase("least_squares.takes", k=k, y=f"{Y}_{{{n}}}")
            _add(rounds, error, f"e^{{({k})}}", residual, written=written, reason=reason)
            slope = plain(filled(descent_gradient(True), y=y))
            mistakes = {"least_squares.error-left-out": f"weights - {rate}*sign(error)*{y}"}
        else:
            error, slope, mistakes = "errors", descent_gradient(False), {}
            _add(rounds, error, f"{E}^{{({k})}}", "design*weights - margins")
        mistakes["least_squares.uphill"] = f"weights + {rate}*{slope}"
        _add(rounds, "weights", f"{A}^{{({k})}}", f"weights - {rate}*{slope}", mistakes=mistakes)
        if k == (model.iterations or (model.count if single else 1)):
            break
    table = rounds.table(phrase("least_squares.rounds"), {error: maths("e" if single else E), "weights": maths(A)})
    rounds.finish({"weights": A}, phrase("least_squares.stopped", k=k), table if k > rounds.shown else None)
    board.amend(["weights"], remark=_in_decimals(board))
    if model.rate != ONE:
        board.mistake("training.rate-left-out", {"rate": "1"})


def _ho_kashyap(board: Board, model: LeastSquares) -> None:
    """A round fits the weights to the margins, finds the errors, and raises the margins that were overshot."""
    board.section = phrase("least_squares.learning-margins")
    board.given("rate", r"\eta", model.rate)
    rounds, cause = Rounds(board, {"margins": "start"}, MAX_ROUNDS, shown=2), overlap(model)
    for k in rounds:
        fitted, code = rounds.latest["margins"], "round" if k > 1 else "ho-kashyap"
        _add(rounds, "weights", f"{A}^{{({k})}}", "pseudo_inverse*margins", reason=phrase(f"least_squares.{code}", k=k))
        _add(rounds, "errors", f"{E}^{{({k})}}", "design*weights - margins")
        verdict = _verdict(floats(rounds["errors"]), floats(board[fitted]))
        sizes = "hadamard(sign(errors), errors)"
        _add(
            rounds,
            "margins",
            f"{B}^{{({k + 1})}}",
            f"margins + rate*(errors + {sizes})",
            mistakes={"least_squares.margins-lowered": "margins + 2*rate*errors"},
            definition=rf"{B}^{{({k})}} + \eta({E}^{{({k})}} + \lvert {E}^{{({k})}} \rvert)",
            written=RESULT,
            hidden=k > rounds.shown or (verdict != "stopped" and not model.iterations),
        )
        if k == model.iterations or (verdict != "stopped" and not model.iterations):
            break
        if k == MAX_ROUNDS:
            too_slow = phrase("training.many-rounds", limit=k)
            raise InputError(phrase("training.never-stops", cause=cause) if cause else too_slow, "class")
    table = rounds.table(phrase("least_squares.rounds"), {"weights": maths(A), "errors": maths(E)})
    rounds.finish({"weights": A}, phrase(f"least_squares.{verdict}", k=k), table if k > rounds.shown else None)
    board.amend(["weights"], remark=_in_decimals(board))
    for name, label in (("errors", E), ("margins", B)):
        board.add(name, label, rounds.latest[name], hidden=True)
    board.given("rounds", "T", number(k), hidden=True)


def _verdict(errors: Floats, margins: Floats) -> str:
    """Return the wording code of what a round's errors show. They may only tend to zero, so tiny ones count as zero."""
    noise = NEGLIGIBLE * margins.max()
    return "separated" if (errors + margins > noise).all() else "inseparable" if (errors <= noise).all() else "stopped"


def _draw_fit(board: Board, model: LeastSquares) -> None:
    xs, targets = np.ravel(floats(model.samples)), np.ravel(floats(model.margins))
    fitted = targets + np.ravel(floats(board["errors"]))
    gaps = [Line(in_plane([[x, b], [x, g]]), "faint") for x, b, g in zip(xs, targets, fitted, strict=True)]
    marks: list[AnyMark] = [*gaps, Curve(Formula(board["g"]), label="g(x)"), Dots(in_plane(np.c_[xs, targets]))]
    draw_graph(board, "boundary", "least_squares.figure", "g", marks, xs, ("x", "g"), room=None)
