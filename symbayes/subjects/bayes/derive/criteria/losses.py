"""Two classes and two actions: what the losses come to."""

from symbayes.calculus.written_form import fold
from symbayes.derivation.board import Board
from symbayes.errors import InputError
from symbayes.formula.arithmetic import sub
from symbayes.formula.choices import order
from symbayes.formula.matrices import as_matrix, transpose
from symbayes.formula.parse import parse
from symbayes.formula.tree import ONE, ZERO, Expr, Matrix, Relation, names, substitute
from symbayes.subjects.bayes.model import Model
from symbayes.wording import phrase

RATIO = "(l12 - l22)*prior_2/((l21 - l11)*prior_1)"
CLASS_RISKS = ("l11*(1 - error_1) + l21*error_1", "l22*(1 - error_2) + l12*error_2")


def with_losses(formula: str, loss: Matrix) -> Expr:
    """Put the losses into a formula, in which ``l12`` is the cost of choosing ω1 when the class is ω2."""
    costs = {f"l{i}{j}": cost for i, row in enumerate(loss.rows, 1) for j, cost in enumerate(row, 1)}
    return fold(substitute(parse(formula), costs))


def _dearer(loss: Matrix) -> list[Relation]:
    """Return the conditions that on each class an error costs more than the right choice."""
    return [Relation((loss.rows[1 - j][j], loss.rows[j][j]), (">",)) for j in (0, 1)]


def is_sensible(loss: Matrix) -> bool:
    """Tell whether there are two actions, of which the right one is the cheaper as far as numbers can tell."""
    return loss.shape == (2, 2) and all(
        names(gap := fold(sub(*dearer.sides))) or order(gap, ZERO) > 0 for dearer in _dearer(loss)
    )


def require_sensible(board: Board, loss: Matrix) -> None:
    """Refuse losses that reward an error, and with symbols assume that they do not."""
    if not is_sensible(loss):
        raise InputError(phrase("criteria.errors-must-cost"), "loss")
    for dearer in _dearer(loss):
        wrong, right = dearer.sides
        if names(dearer) and not (right == ZERO and getattr(wrong, "id", "") in board.positive):
            board.assume(dearer)


def misread(model: Model) -> dict[str, Matrix]:
    """Return the losses as each known mistake takes them, by its wording code."""
    assert model.loss
    size = range(len(model.classes))
    square = Matrix(model.loss.rows[: len(size)])
    zero_one = Matrix(tuple(tuple(ZERO if i == j else ONE for j in size) for i in size))
    wrong = {"observation.loss-transposed": as_matrix(transpose(square)), "observation.loss-ignored": zero_one}
    return {code: Matrix(loss.rows + model.loss.rows[len(size) :]) for code, loss in wrong.items() if loss != square}
