"""Several classes with one covariance whose whitened regions are strips or boxes, as for means in a row or a grid."""

from itertools import combinations

from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import is_number
from symbayes.formula.choices import order
from symbayes.formula.plain import plain
from symbayes.formula.tree import ZERO
from symbayes.subjects.bayes.derive.gaussians.formulas import formulas
from symbayes.subjects.bayes.derive.gaussians.parameters import case
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.derive.adjacency import walls
from symbayes.subjects.common.derive.hyperplanes import for_classes
from symbayes.subjects.common.notation import SHOWN_CLASSES


def _step(stem: str, i: int, j: int) -> str:
    return f"{stem}_{min(i, j)}_{max(i, j)}"


def _axes(board: Board, i: int, rivals: list[int]) -> list[list[int]] | None:
    """Group the rivals by direction, by the law of cosines. Return None unless all lie opposite or at right angles."""
    axes = {j: [j] for j in rivals}
    for j, k in combinations(rivals, 2):
        a, b, c = (_step("squared_distance", *two) for two in ((i, j), (i, k), (j, k)))
        if order(board.work(f"{a} + {b} - {c}", "kept"), ZERO):
            if order(board.work(f"({a} + {b} - {c})^2", "kept"), board.work(f"4*{a}*{b}", "kept")):
                return None
            axes[j] += axes.pop(k)
    return list(axes.values())


def _crossing(board: Board, i: int, j: int) -> str:
    """Return the chance that a case of class i lies beyond H_ij."""
    tail = formulas(case(board)).tail(True, False, board[f"prior_{i}"] == board[f"prior_{j}"])
    return plain(for_classes(tail, min(i, j), max(i, j), ratio=f"prior_{j}/prior_{i}"))


def box_errors(board: Board, model: Model) -> dict[int, str] | None:
    """Return each class's error as a formula, if it has one.

    Crossings in directions at right angles are independent.
    """
    if model.loss or "cov" not in board or len(model.classes) > SHOWN_CLASSES:
        return None
    twins = any(is_number(board[_step("squared_distance", *two)], 0) for two in combinations(model.numbers, 2))
    if twins or not (bounding := walls(board, model)):
        return None
    errors = dict.fromkeys(model.numbers, "1")
    for i, rivals in bounding.items():
        if not (axes := _axes(board, i, rivals)):
            return None
        tails = [[_crossing(board, i, j) for j in axis] for axis in axes]
        inside = "*".join(f"(1 - {' - '.join(axis)})" for axis in tails)
        errors[i] = f"1 - {inside}" if len(axes) > 1 else " + ".join(tails[0])
    return errors
