"""A rule on a feature with finitely many outcomes: the action at each, and the sums that are its errors."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from symbayes.calculus.written_form import fold
from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import add, is_number, mul, neg, sub
from symbayes.formula.choices import order
from symbayes.formula.stored import Formula
from symbayes.formula.tree import (
    INF,
    ONE,
    ZERO,
    Add,
    Call,
    Expr,
    Integral,
    Matrix,
    Mul,
    Name,
    Relation,
    number,
    substitute,
    sum_of,
)
from symbayes.subjects.bayes.derive.decisions.weights import general_loss, weights
from symbayes.subjects.bayes.derive.totals import Event, events
from symbayes.subjects.bayes.model import Model
from symbayes.wording import phrase

# In place of an action: a coin is tossed, which chooses the first class with the chance tie_share.
TOSS = 0
STATED_CELLS = 64  # A chance has an unevaluated sum up to so many outcomes.


def best_actions(
    board: Board, model: Model, outcomes: Iterable[Sequence[Expr]], priors: bool = True
) -> list[list[int]]:
    """Return all the actions that are exactly best at each outcome, which is given as its mass in each class."""
    weight = [board.work(name, "kept") if priors else ONE for name in weights(board, model)]
    weight, loss = [ZERO, ONE] if INF in weight else weight, general_loss(board, model)

    def at(masses: Sequence[Expr]) -> list[int]:
        scores = [mul(pair) for pair in zip(weight, masses, strict=True)]
        if loss:
            scores = [neg(add(map(mul, zip(row, scores, strict=True)))) for row in loss.rows]
        best = [1]
        for a, score in enumerate(scores[1:], 2):
            lead = order(score, scores[best[0] - 1])
            best = [a] if lead > 0 else best if lead < 0 else [*best, a]
        return best

    return list(map(at, outcomes))


def taken(board: Board, best: list[list[int]]) -> list[int]:
    """Of equal actions the first is taken, unless the rule tosses a coin."""
    return [TOSS if others and "tie_share" in board else first for first, *others in best]


def mark_ties(board: Board, model: Model, outcomes: Iterable[Sequence[Expr]], best: list[list[int]]) -> None:
    """Mark the chances that would change if a tie went another way. What the rule makes least would not."""
    possible = (actions for actions, masses in zip(best, outcomes, strict=True) if any(mass != ZERO for mass in masses))
    if "tie_share" not in board and any(len(actions) > 1 for actions in possible):
        chances = [name for name in board.steps if re.fullmatch(r"error_\d+|chance_\d+_\d+", name)]
        board.amend([*chances, "reject_rate", "error"] if model.loss else chances, tied=True)


def share(event: Event, action: int) -> Expr:
    """Return how much of an outcome at which the rule takes this action belongs to the event."""
    if action == TOSS:
        return Name("tie_share") if 1 in event.actions else sub(ONE, Name("tie_share"))
    return ONE if action in event.actions else ZERO


def summed(event: Event, actions: Sequence[int], masses: Sequence[Expr]) -> Expr:
    """Return the sum of the masses of the outcomes that belong to the event."""
    pairs = zip((share(event, action) for action in actions), masses, strict=True)
    return sum_of([mass if part == ONE else Mul((part, mass)) for part, mass in pairs if not is_number(part, 0)])


def state_sums(
    board: Board, model: Model, actions: Sequence[int], masses: Sequence[Sequence[Expr]], places: Sequence[int]
) -> None:
    """Give each chance the sum that it is. ``masses`` has each class's probability of the outcome at each place."""
    for event in events(board, model) if len(places) <= STATED_CELLS else ():
        rows = zip(places, actions, masses[event.truth - 1], strict=True)
        cases = (
            (Relation((Name("x"), number(x)), ("=",)), summed(event, [action], [mass])) for x, action, mass in rows
        )
        body = Call("cases", (*chain.from_iterable(cases), ZERO))
        board.amend([event.name], integrals=Formula(Integral(body, "x", number(min(places)), number(max(places)))))


def stakes(weight: list[str], loss: Matrix | None, masses: Sequence[Expr]) -> tuple[Expr, ...]:
    """Return formulas for an outcome: each class's weight × probability, or under a loss each action's risk."""
    joints = [mass if w == "1" else Mul((mass, Name(w))) for mass, w in zip(masses, weight, strict=True)]
    return tuple(add(map(mul, zip(row, joints, strict=True))) for row in loss.rows) if loss else tuple(joints)


def in_symbols(board: Board, model: Model, outcomes: Sequence[Sequence[Expr]]) -> None:
    """Write the least error or risk, where symbols leave the decisions open."""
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
