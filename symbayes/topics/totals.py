"""From the chance of each action under each class to the error, the reject rate and the risk of a whole rule."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import add, is_number, mul, sub
from symbayes.formula.numeric import evaluate
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ONE, Add, Expr, Matrix, Mul, Name, decimal
from symbayes.models.model import Model
from symbayes.numerics.sampling import CONFIDENCE, Sample
from symbayes.topics.algebra import worked
from symbayes.topics.decisions.weights import action_count, general_loss, is_columnar
from symbayes.topics.notation import SHOWN_CLASSES, feature, listed, omega
from symbayes.wording import Phrase, phrase

DIGITS, SAMPLED_DIGITS = 13, 5


class Event(NamedTuple):
    """That a case of class ``truth`` meets one of the ``actions``."""

    name: str
    label: str
    truth: int
    actions: frozenset[int]
    domain: str  # LaTeX


class Chance(NamedTuple):
    formula: str | Expr
    result: Expr | None = None
    numerical: bool = False


def found(value: float, digits: int = DIGITS) -> Chance:
    """A chance that was found numerically, cut to the digits that mean something."""
    rounded = decimal(float(f"{value:.{digits}g}"))
    return Chance(rounded, rounded, True)


def by_action(board: Board, model: Model) -> Matrix | None:
    """The loss, if the risk needs more than each class's error."""
    loss = general_loss(board, model)
    return None if not loss or is_columnar(loss) else loss


def events(board: Board, model: Model) -> list[Event]:
    def region(a: int) -> str:
        return rf"\mathcal{{R}}_{{{a}}}"

    if loss := by_action(board, model):
        pairs = [(a, j) for j in model.numbers for a in range(1, len(loss.rows) + 1)]
        label = r"P(\alpha_{{{}}} \mid {})".format
        return [Event(f"chance_{a}_{j}", label(a, omega(j)), j, frozenset([a]), region(a)) for a, j in pairs]
    two, everyone = len(model.classes) == 2, frozenset(model.numbers)
    outside = {j: region(3 - j) if two else rf"{feature(model)} \notin {region(j)}" for j in model.numbers}
    return [Event(f"error_{j}", f"P_{{{j}}}(e)", j, everyone - {j}, outside[j]) for j in model.numbers]


def write_chances(
    board: Board,
    model: Model,
    chance: Callable[[Event], Chance],
    reason: Phrase,
    discrete: bool = False,
    digits: int = DIGITS,
) -> None:
    """Write every event's chance, and the totals."""
    x, opening = feature(model), {"reason": reason}
    board.section = phrase("totals.section")
    for event in events(board, model):
        formula, result, numerical = chance(event)
        density = rf"({x} \mid {omega(event.truth)})"
        details: dict[str, Any] = opening | ({"numerical": True} if numerical else {})
        board.add(
            event.name,
            event.label,
            formula,
            result=result or worked(board, formula),
            definition=rf"\sum_{{{event.domain}}} P{density}"
            if discrete
            else rf"\int_{{{event.domain}}} p{density}\,d{x}",
            after=tuple(name for a in sorted(event.actions)[:SHOWN_CLASSES] if (name := f"region_{a}") in board),
            range="probability",
            hidden=event.truth > SHOWN_CLASSES or min(event.actions) > SHOWN_CLASSES + 1,
            **details,
        )
        opening = {}
    _totals(board, model, partial(_total, board, digits))


def _sum(terms: list[Expr]) -> Expr:
    return Add(tuple(terms)) if len(terms) > 1 else add(terms)


def _total(board: Board, digits: int, name: str, label: str, formula: str | Expr, **details: Any) -> None:
    """A sum of decimals is written as one."""
    result = board.work(formula, "kept")
    if board.rests_on_decimal(Formula(formula)):
        board.add(name, label, formula, result=found(evaluate(result), digits).result, **details)
    else:
        board.add(name, label, formula, result=worked(board, result), **details)


def _totals(board: Board, model: Model, write: Callable[..., None]) -> None:
    loss, count = general_loss(board, model), len(model.classes)
    for j in model.numbers if by_action(board, model) else ():
        wrong = _sum([Name(f"chance_{a}_{j}") for a in model.numbers if a != j])
        reason = phrase("totals.class-errors") if j == 1 else None
        details = {"reason": reason, "range": "probability", "hidden": j > SHOWN_CLASSES}
        write(f"error_{j}", f"P_{{{j}}}(e)", wrong, **details)
    formula, reason = listed("prior_{i}*error_{i}", model, " + "), phrase("totals.error")
    write("error", "P(e)", formula, reason=reason, range="probability", boxed=model.rule == "min-error")
    if board.steps["error"].numerical and not evaluate(board["error"]):
        board.remark("error", phrase("totals.underflow"))
    if not all(is_number(board[f"error_{j}"], 0) for j in model.numbers):
        board.mistake("slips.tails-without-priors", {"error": listed("error_{i}", model, " + ")})
    if not loss:
        return
    if extra := range(count + 1, len(loss.rows) + 1):
        terms = [Mul((Name(f"prior_{j}"), _sum([Name(f"chance_{a}_{j}") for a in extra]))) for j in model.numbers]
        write("reject_rate", "P(r)", Add(tuple(terms)), reason=phrase("totals.reject"), range="probability")
    risks = [(j, _class_risk(board, loss, j)) for j in model.numbers]
    total = _sum([Mul((Name(f"prior_{j}"), risk)) for j, risk in risks if not is_number(risk, 0)])
    write("risk", "R", total, reason=phrase("totals.risk"), boxed=True)
    board.mistake("observation.loss-ignored", {"risk": "error"})


def _class_risk(board: Board, loss: Matrix, j: int) -> Expr:
    costs = [row[j - 1] for row in loss.rows]
    if f"chance_1_{j}" in board:
        return add(mul((cost, Name(f"chance_{a}_{j}"))) for a, cost in enumerate(costs, 1))
    error = Name(f"error_{j}")
    return add((mul((costs[j - 1], sub(ONE, error))), mul((costs[j - 2], error))))


def write_sampled(board: Board, model: Model, samples: list[Sample], discrete: bool = False) -> None:
    """Write the chances and the totals as estimates, each with the half-width of its interval."""
    actions = np.arange(1, action_count(board, model) + 1)
    every = events(board, model)
    estimates = {e.name: samples[e.truth - 1].estimate(np.isin(actions, list(e.actions))) for e in every}
    reason = phrase("totals.sampled", count=f"{len(samples[0].actions):,}")
    write_chances(
        board, model, lambda event: found(estimates[event.name][0], SAMPLED_DIGITS), reason, discrete, SAMPLED_DIGITS
    )
    for event in every:
        _margin(board, event.name, estimates[event.name][1])
    costs = {"error": [(actions != j) & (actions <= len(samples)) for j in model.numbers]}
    costs["reject_rate"] = [actions > len(samples)] * len(samples)
    if model.loss:
        costs["risk"] = list(np.array([[evaluate(cost) for cost in row] for row in model.loss.rows]).T)
    priors = np.array([evaluate(board[f"prior_{j}"]) for j in model.numbers])
    for name in filter(board.__contains__, costs):
        margins = [sample.estimate(cost)[1] for sample, cost in zip(samples, costs[name], strict=True)]
        margin, value = _margin(board, name, float(np.hypot.reduce(priors * margins))), evaluate(board[name])
        low = value - margin if name == "risk" else max(0, value - margin)
        interval = phrase("totals.interval", level=f"{CONFIDENCE:.0%}", low=f"{low:.4g}", high=f"{value + margin:.4g}")
        board.remark(name, interval)


def _margin(board: Board, name: str, margin: float) -> float:
    value = found(margin, 3).formula
    label = rf"\Delta {board.steps[name].label}"
    return evaluate(board.add(f"{name}_margin", label, value, numerical=True, hidden=True, after=(name,)))
