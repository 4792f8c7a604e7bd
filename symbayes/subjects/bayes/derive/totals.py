"""From the chance of each action under each class to the error, the reject rate and the risk of a whole rule."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.checking import rows_of
from symbayes.formula.arithmetic import add, is_number, mul, sub
from symbayes.formula.numeric import evaluate
from symbayes.formula.stored import Formula
from symbayes.formula.tree import EMPTY, ONE, ZERO, Call, Expr, Integral, Matrix, Name, decimal, names
from symbayes.numerics.sampling import CONFIDENCE, Sample
from symbayes.subjects.bayes.derive.decisions.weights import (
    defining_steps,
    error_costs,
    general_loss,
    is_columnar,
    is_plain,
)
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.algebra import worked
from symbayes.subjects.common.notation import SHOWN_CLASSES, feature, listed, omega, region
from symbayes.wording import Phrase, phrase

DIGITS, SAMPLED_DIGITS = 13, 5


class Event(NamedTuple):
    """The event that a case of class ``truth`` meets one of the ``actions``."""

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
    """Return a chance that was found numerically, cut to the digits that mean something."""
    rounded = decimal(float(f"{value:.{digits}g}"))
    return Chance(rounded, rounded, True)


def by_action(board: Board, model: Model) -> Matrix | None:
    """Return the loss, if the risk needs more than each class's error."""
    loss = general_loss(board, model)
    return None if not loss or is_columnar(loss) else loss


def events(board: Board, model: Model) -> list[Event]:
    """Return each action under each class; or, if that is enough, only each class's error."""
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
    x = feature(model)
    board.section = phrase("totals.section")
    for n, event in enumerate(events(board, model)):
        formula, result, numerical = chance(event)
        where, density = f"_{{{event.domain}}}", rf"({x} \mid {omega(event.truth)})"
        details: dict[str, Any] = {"numerical": True, "computed_from": defining_steps(board)} if numerical else {}
        board.add(
            event.name,
            event.label,
            formula,
            result=result or worked(board, formula),
            reason=None if n else reason,
            definition=rf"\sum{where} P{density}" if discrete else rf"\int{where} p{density}\,d{x}",
            after=tuple(name for a in sorted(event.actions)[:SHOWN_CLASSES] if (name := f"region_{a}") in board),
            range="probability",
            hidden=event.truth > SHOWN_CLASSES or min(event.actions) > SHOWN_CLASSES + 1,
            **details,
        )
    for j in model.numbers if by_action(board, model) else ():
        wrong = add(Name(f"chance_{a}_{j}") for a in model.numbers if a != j)
        details = {"reason": phrase("totals.class-errors") if j == 1 else None, "hidden": j > SHOWN_CLASSES}
        _total(board, f"error_{j}", f"P_{{{j}}}(e)", [wrong], digits, range="probability", **details)
    write_error(board, model, digits)
    if loss := general_loss(board, model):
        write_risk(board, model, loss, digits)


def state_integrals(board: Board, model: Model, density: Callable[[int], Expr], low: Expr, high: Expr) -> None:
    """Give each chance the integral that it is, over a range of every feature. ``density`` is that of a class."""
    for event in events(board, model):
        taken = len(event.actions) == 1  # A class's error among many is the chance of missing its own region.
        where, inside = f"region_{min(event.actions) if taken else event.truth}", density(event.truth)
        if event.name in board and board.results.get(where, EMPTY) != EMPTY and "tie_share" not in board:
            tree: Expr = Call("cases", (Name(where), inside, ZERO) if taken else (Name(where), ZERO, inside))
            for name in model.features:
                tree = Integral(tree, name, low, high)
            board.amend([event.name], integrals=Formula(tree))


def _total(board: Board, name: str, label: str, ways: Sequence[str | Expr], digits: int, **details: Any) -> None:
    """Print the last of some equal formulas, and work from the first. A sum of decimals is written as one."""
    result: Expr | None = None
    if not board.rests_on_decimal(Formula(ways[0])):
        result = worked(board, ways[0])
    elif not names(filled := board.work(ways[0], "kept")):
        result = found(evaluate(filled), digits).result
    routes = [way for way in dict.fromkeys(ways) if way != ways[-1]]
    board.add(name, label, ways[-1], "factored", result, routes, **details)


def write_error(board: Board, model: Model, digits: int = DIGITS, definition: str = "") -> None:
    """Write P(e), from each class's error."""
    details: dict[str, Any] = {"definition": definition, "reason": phrase("totals.error"), "boxed": model.least_error}
    _total(
        board, "error", "P(e)", [listed("prior_{i}*error_{i}", model, " + ")], digits, range="probability", **details
    )
    if board.steps["error"].numerical and is_number(board["error"], 0):
        board.remark("error", phrase("totals.underflow"))
    if not all(is_number(board[f"error_{j}"], 0) for j in model.numbers):
        board.mistake("slips.tails-without-priors", {"error": listed("error_{i}", model, " + ")})


def write_risk(board: Board, model: Model, loss: Matrix, digits: int = DIGITS) -> None:
    """Write the reject rate and the risk. A chance_a_j may be missing if it is 0 or free, or if error_j covers it."""
    count = len(model.classes)
    if len(loss.rows) > count:
        rejected = _expected(board, model, {a: [ONE] * count for a in range(count + 1, len(loss.rows) + 1)})
        _total(board, "reject_rate", "P(r)", [rejected], digits, reason=phrase("totals.reject"), range="probability")
    _total(board, "risk", "R", _risks(board, model, loss), digits, reason=phrase("totals.risk"), boxed=True)
    board.mistake("observation.loss-ignored", {"risk": "error"})


def _expected(board: Board, model: Model, costs: Mapping[int, Sequence[Expr]]) -> Expr:
    """Return the expected cost of some actions, each with its row of the loss, from the chances on the board."""

    def given_class(j: int) -> Expr:
        return add(mul((row[j - 1], Name(name))) for a, row in costs.items() if (name := f"chance_{a}_{j}") in board)

    return add(mul((Name(f"prior_{j}"), given_class(j))) for j in model.numbers)


def _risks(board: Board, model: Model, loss: Matrix) -> list[Expr]:
    """Return the formulas that a student may take for the risk, from the longest to the shortest."""
    count, rows, costs = len(model.classes), dict(enumerate(loss.rows, 1)), error_costs(loss)
    by_chances = _expected(board, model, rows)
    if not costs or not (is_plain(loss) or is_columnar(loss)):
        return [by_chances]

    def given_class(j: int) -> Expr:
        error = Name(f"error_{j}")
        return add((mul((rows[j][j - 1], sub(ONE, error))), mul((costs[j - 1], error))))

    errors = add(mul((Name(f"prior_{j}"), given_class(j))) for j in model.numbers)
    rejections = _expected(board, model, {a: row for a, row in rows.items() if a > count})
    rejecting = mul((loss.rows[-1][0], Name("reject_rate"))) if len(rows) > count else ZERO
    ways = [by_chances] if all(f"chance_{a}_{j}" in board for a in rows for j in model.numbers) else []
    ways += add((errors, rejections)), add((errors, rejecting))
    if is_plain(loss) and len(set(costs)) == 1:
        ways.append(add((mul((costs[0], Name("error"))), rejecting)))
    return ways


def write_sampled(board: Board, model: Model, samples: list[Sample], discrete: bool = False) -> None:
    """Write the chances and the totals as estimates, each with the half-width of its interval."""
    actions = np.array(model.actions)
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
        costs["risk"] = list(rows_of(model.loss).T)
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
