"""A rule on a feature with finitely many outcomes: the action at each, and the sums that are its errors."""

from collections.abc import Callable, Sequence

from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import add, is_number, mul, neg, sub, sum_of
from symbayes.formula.choices import order
from symbayes.formula.folding import fold
from symbayes.formula.tree import INF, ONE, ZERO, Add, Call, Expr, Matrix, Mul, Name, substitute
from symbayes.models.model import Model
from symbayes.topics.decisions.weights import general_loss, weights
from symbayes.topics.totals import Event
from symbayes.wording import phrase

# In place of an action: a coin is tossed, which chooses the first class with the chance tie_share.
TOSS = 0


def decider(board: Board, model: Model, priors: bool = True) -> Callable[[Sequence[Expr]], int]:
    """The action at an outcome with these probabilities, found exactly. Of equal actions the first is taken."""
    weight = [board.work(name, "kept") if priors else ONE for name in weights(board, model)]
    weight, loss = [ZERO, ONE] if INF in weight else weight, general_loss(board, model)

    def decide(masses: Sequence[Expr]) -> int:
        scores = [mul(pair) for pair in zip(weight, masses, strict=True)]
        if loss:
            scores = [neg(add(map(mul, zip(row, scores, strict=True)))) for row in loss.rows]
        if "tie_share" in board and not order(scores[0], scores[1]):
            return TOSS
        best = 0
        for a in range(1, len(scores)):
            best = a if order(scores[a], scores[best]) > 0 else best
        return best + 1

    return decide


def share(event: Event, action: int) -> Expr:
    """How much of an outcome at which the rule takes this action belongs to the event."""
    if action == TOSS:
        return Name("tie_share") if 1 in event.actions else sub(ONE, Name("tie_share"))
    return ONE if action in event.actions else ZERO


def summed(event: Event, actions: Sequence[int], masses: Sequence[Expr]) -> Expr:
    """The sum of the masses of the outcomes that belong to the event."""
    pairs = zip((share(event, action) for action in actions), masses, strict=True)
    return sum_of([mass if part == ONE else Mul((part, mass)) for part, mass in pairs if not is_number(part, 0)])


def stakes(weight: list[str], loss: Matrix | None, masses: Sequence[Expr]) -> tuple[Expr, ...]:
    """Formulas for an outcome: each class's weight × probability, or under a loss each action's risk."""
    joints = [mass if w == "1" else Mul((mass, Name(w))) for mass, w in zip(masses, weight, strict=True)]
    return tuple(add(map(mul, zip(row, joints, strict=True))) for row in loss.rows) if loss else tuple(joints)


def in_symbols(board: Board, model: Model, outcomes: Sequence[Sequence[Expr]]) -> None:
    """The least error or risk, where symbols leave the decisions open."""
    if "ratio_threshold" in board:
        return
    board.section, loss = phrase("totals.section"), model.loss
    every = [stakes([f"prior_{i}" for i in model.numbers], loss, masses) for masses in outcomes]
    if loss or len(model.classes) == 2:
        formula = add(Call("min", each) for each in every)
    else:
        formula = Add((ONE, *(neg(Call("max", each)) for each in every)))
    reason = phrase("discrete.least-risk" if loss else "discrete.least-error")
    name, label = ("risk", "R") if loss else ("error", "P(e)")
    board.add(name, label, formula, result=fold(substitute(formula, board.results)), reason=reason, boxed=True)
