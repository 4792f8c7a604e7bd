"""From the samples to the dual, its solution, and the boundary with the widest margin."""

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import number, vector
from symbayes.subjects.common.derive.training import draw_classifier, write_boundaries, write_decision, write_points
from symbayes.subjects.svm.active_set import Unbounded, optimum
from symbayes.subjects.svm.check import check
from symbayes.subjects.svm.derive.discriminant import write_discriminant, write_slacks
from symbayes.subjects.svm.derive.dual import write_dual
from symbayes.subjects.svm.derive.multipliers import write_multipliers
from symbayes.subjects.svm.model import SVM
from symbayes.wording import phrase


def stages(model: SVM) -> list[Stage]:
    return [Stage(_derive, check)]


def _derive(board: Board, model: SVM) -> None:
    points = write_points(board, model)
    reason = phrase("svm.labels")
    board.given("labels", r"\mathbf{y}", vector(map(number, model.signs)), kind="sequence", reason=reason)
    write_dual(board, model, points)
    try:
        found = optimum(as_matrix(board["gram"]), model.signs, model.cost)
    except Unbounded as error:
        samples = ", ".join(str(k + 1) for k in error.samples)
        code = "training.not-separable" if model.kernel == "linear" else "svm.not-separable"
        raise InputError(phrase("svm.needs-cost", cause=phrase(code, samples=samples)), "class") from None
    write_multipliers(board, model, found)
    write_discriminant(board, model, points, found)
    write_boundaries(board, model)
    if model.cost:
        write_slacks(board, model)
    write_decision(board, model)
    if board.steps["w_0"].tied:
        board.amend(("g", "H_1_2", "slacks", "score", "decision"), tied=True)
    draw_classifier(board, model, "svm.figure", found.support, (-1.0, 1.0))
