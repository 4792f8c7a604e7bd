"""Rules that choose the class with the largest weight × likelihood, and what the other rules do instead.

For least error the weights are the priors. A test of the likelihood ratio against θ has the weights 1 and θ.
"""

import re
from typing import NamedTuple

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.checking import rows_of
from symbayes.formula.arithmetic import div, sub
from symbayes.formula.choices import order
from symbayes.formula.numeric import evaluate
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import INF, ZERO, Expr, Matrix, names
from symbayes.numerics import Floats
from symbayes.subjects.bayes.model import Model

_DEFINING = re.compile(
    r"(prior|mean|scatter|variance|sd|cov|determinant|inverse|normaliser|density|rate|p|mass|ratio_threshold)(_\d+)*"
)


class Span(NamedTuple):
    """The odds P(ω1|x)/P(ω2|x) between which an action has the least risk."""

    low: Expr
    high: Expr


def weights(board: Board, model: Model) -> list[str]:
    """Return each class's weight, as a formula."""
    return ["1", "ratio_threshold"] if "ratio_threshold" in board else [f"prior_{i}" for i in model.numbers]


def plus_log(weight: str) -> str:
    """Return the text that adds a weight's logarithm to a discriminant."""
    return "" if weight == "1" else f" + ln({weight})"


def general_loss(board: Board, model: Model) -> Matrix | None:
    """Return the loss, unless the rule is one of weights."""
    return None if "ratio_threshold" in board else model.loss


def error_costs(loss: Matrix) -> list[Expr] | None:
    """Return what an error on each class costs, or None unless all errors on one class cost the same."""
    count = loss.shape[1]
    wrong = [{row[j] for i, row in enumerate(loss.rows[:count]) if i != j} for j in range(count)]
    return [costs.pop() for costs in wrong] if all(len(costs) == 1 for costs in wrong) else None


def is_columnar(loss: Matrix) -> bool:
    """Return whether the loss only weights the classes, with no extra action and one cost for a class's errors."""
    costs = error_costs(loss) if loss.shape[0] == loss.shape[1] and not names(loss) else None
    return costs is not None and all(order(cost, loss.rows[j][j]) > 0 for j, cost in enumerate(costs))


def is_plain(loss: Matrix) -> bool:
    """Return whether right choices are free, a class's errors have one cost, and so have all rejections."""
    count = loss.shape[1]
    rejections = {cost for row in loss.rows[count:] for cost in row}
    return len(rejections) < 2 and all(loss.rows[j][j] == ZERO for j in range(count)) and bool(error_costs(loss))


def regrets(board: Board, model: Model) -> Floats:
    """Return the rule in doubles. It takes the action whose row has the least product with the likelihoods."""
    weight = np.array([evaluate(board.results.get(name) or board.work(name)) for name in weights(board, model)])
    weight = np.isinf(weight) * 1.0 if np.isinf(weight).any() else weight
    loss = general_loss(board, model)
    costs = rows_of(loss) if loss else 1 - np.eye(len(weight))
    return np.asarray((costs - costs.min(axis=0)) * weight)


def spans(loss: Matrix) -> dict[int, Span]:
    """Return the span of each action that is ever best, for two classes. Of equal actions the first stands for all."""
    found = {}
    for a, (first, second) in enumerate(loss.rows, 1):
        low: Expr = ZERO
        high: Expr = INF
        for b, (other_first, other_second) in enumerate(loss.rows, 1):
            if gain := order(other_first, first):
                even = reduce(div(sub(second, other_second), sub(other_first, first)))
                low = even if gain > 0 and order(even, low) > 0 else low
                high = even if gain < 0 and order(even, high) < 0 else high
            elif (order(other_second, second), b) < (0, a):
                high = ZERO
        if order(low, high) < 0:
            found[a] = Span(low, high)
    return found


def defining_steps(board: Board) -> tuple[str, ...]:
    """Return the steps so far that define the classes' densities and weights."""
    return tuple(filter(_DEFINING.fullmatch, board.steps))
