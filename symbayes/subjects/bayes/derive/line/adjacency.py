"""Which regions touch on the line, and how far the observation is from a boundary that is one point.

These steps can be asked for, but have no line: the thresholds say it all.
"""

from itertools import combinations, pairwise

from symbayes.derivation.board import Board
from symbayes.formula.polynomial import coefficients, degree
from symbayes.formula.tree import children
from symbayes.subjects.bayes.derive.decisions.boundaries import turned
from symbayes.subjects.bayes.derive.line.thresholds import Partition
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.derive.adjacency import adjacency_mistake, pair_set
from symbayes.subjects.common.notation import pair_label
from symbayes.wording import phrase


def adjacency(board: Board, model: Model, partition: Partition, logs: bool) -> None:
    """Write the adjacent pairs and the distances.

    ``logs`` says that each H_ij is g_i = g_j, whether or not the two regions touch.
    """
    turns = list(pairwise(partition.winners))
    touching = sorted({(min(turn), max(turn)) for turn in turns})
    details = {"kind": "set", "reason": phrase("line.adjacent"), "after": ("thresholds",), "hidden": True}
    board.given("adjacent", r"\mathcal{A}", pair_set(touching), domain="pairs", **details)
    adjacency_mistake(board, model)
    if "observation" not in board:
        return
    for i, j in combinations(model.numbers, 2) if logs else touching:
        places = [k for k, turn in enumerate(turns, 1) if {*turn} == {i, j}]
        if len(places) == 1 and (len(model.classes) == 2 or not logs):
            k = places[0]
            formula = f"threshold_{k} - observation" if turns[k - 1][0] == i else f"observation - threshold_{k}"
        elif logs and _is_linear(board, name := f"H_{i}_{j}"):
            sign = "-" if turned(board, i, j) else ""
            formula = f"{sign}at({name}, observation)/abs(at({name}, 1) - at({name}, 0))"
        else:
            continue
        label, reason = rf"\delta_{{{pair_label(i, j)}}}", phrase("machines.distance")
        board.add(f"distance_{i}_{j}", label, formula, "factored", reason=reason, hidden=True)


def _is_linear(board: Board, name: str) -> bool:
    return name in board and degree(coefficients(children(board[name])[0], ["x"]) or {}) == 1
