"""EM for a mixture: each round shares the samples among the components, and then fits each to its share."""

from collections.abc import Iterable
from typing import Any

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.rounds import Rounds
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.tree import ZERO
from symbayes.subjects.common.samples import write_samples
from symbayes.subjects.em.check import check
from symbayes.subjects.em.expectation import expect
from symbayes.subjects.em.figures import draw
from symbayes.subjects.em.maximization import maximize
from symbayes.subjects.em.model import MAX_ROUNDS, Mixture
from symbayes.subjects.em.notation import label_of, log_likelihood, mixture, range_of, worked
from symbayes.wording import maths, phrase


def stages(model: Mixture) -> list[Stage]:
    return [Stage(_derive, check)]


def _derive(board: Board, model: Mixture) -> None:
    start = {f"{name}_{k}": f"start_{name}_{k}" for k, own in enumerate(model.start, 1) for name in own}
    rounds = Rounds(board, start, MAX_ROUNDS, shown=2 if model.iterations == 2 else 1)
    _givens(rounds, model)
    for count in rounds:
        board.section = phrase("em.expectation", k=count)
        shown = expect(rounds, model)
        if count == model.iterations:
            _name_latest(rounds, [quantity for quantity in rounds.latest if quantity.startswith("responsibilit")])
        board.section = phrase("em.maximization", k=count)
        maximize(rounds, model, shown)
        if count == model.iterations:
            break
    _name_latest(rounds, (f"{name}_{k}" for name in ("count", *model.fixed) for k in model.components))
    board.section = phrase("em.result")
    free = [name for name in model.parameters if name not in model.fixed]
    results = {f"{name}_{k}": label_of(model, name, k) for name in free for k in model.components}
    results["log_likelihood"] = r"\ln L"
    table = rounds.table(phrase("em.rounds"), {name: maths(label) for name, label in results.items()})
    rounds.finish(results, phrase("em.after", k=rounds.count), table if rounds.count > rounds.shown else None)
    draw(board, model)


def _givens(rounds: Rounds, model: Mixture) -> None:
    board = rounds.board
    board.section = phrase("em.data")
    write_samples(
        board, model.samples, phrase("em.heads-in", tosses=model.tosses) if model.tosses > 1 else phrase("em.samples")
    )
    if not model.start:
        return
    for k, own in enumerate(model.start, 1):
        for name, value in own.items():
            reason = board.once("em.start")
            board.given(
                f"start_{name}_{k}", label_of(model, name, k, 0), value, reason=reason, range=range_of(model, name)
            )
    for i in model.numbers:
        if board.work(rounds.over_steps(mixture(model, i)), "kept") == ZERO:
            raise InputError(phrase("em.impossible"), f"samples[{i}]")
    formula, definition = log_likelihood(model)
    formula = rounds.over_steps(formula)
    details: dict[str, Any] = worked(board, formula) | {"definition": definition, "written": RESULT}
    board.add("start_log_likelihood", r"\ln L^{(0)}", formula, reason=phrase("em.start-likelihood"), **details)


def _name_latest(rounds: Rounds, quantities: Iterable[str]) -> None:
    """Give these quantities' latest values their bare names. They are printed only if they are asked for."""
    board = rounds.board
    for quantity in quantities:
        step = board.steps[rounds.latest[quantity]]
        board.add(
            quantity, step.label, step.name, result=step.result.tree, written=RESULT, range=step.range, hidden=True
        )
