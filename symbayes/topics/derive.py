"""From a model to its checked derivation."""

from collections.abc import Collection, Iterator

from symbayes.checks.agree import Checker, Claims
from symbayes.derivation.board import Board
from symbayes.derivation.steps import Choice, Derivation
from symbayes.errors import CheckFailed
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import substitute
from symbayes.models.model import Model, with_numbers
from symbayes.topics import bayes
from symbayes.topics.notation import omega
from symbayes.topics.stage import Stage
from symbayes.topics.witnesses import witnesses
from symbayes.wording import phrase


def derive(model: Model, wanted: Collection[str] = (), last: Stage | None = None) -> Derivation:
    """Every step that the model allows; or, to save time, only as many stages as it takes to reach ``wanted``.

    ``last`` holds an exercise's own steps.
    """
    board = Board(model.features, model.positive, model.symbols)
    for assumption in model.assumptions:
        board.assume(assumption)
    checkers: list[Checker] = []
    for stage in _stages(model):
        stage.derive(board, model)
        checkers += [stage.check] if stage.check else []
        wanted = [*wanted, *stage.needs] if wanted else ()
        if wanted and stage.check and all(name in board for name in wanted):
            break
    if last:
        last.derive(board, model)
        checkers += [last.check] if last.check else []
    _confirm(board, model, checkers)
    return Derivation(
        title=phrase(f"common.{model.rule}"),
        steps=tuple(board.steps.values()),
        choices=_choices(model),
        features=model.features,
        symbols=model.symbols,
        positive=tuple(sorted(board.positive)),
        assumptions=tuple(board.assumptions),
        mistakes=tuple(board.mistakes),
        figures=tuple(board.figures),
    )


def _stages(model: Model) -> list[Stage]:
    if model.rule in bayes.RULES:
        return bayes.stages(model)
    from symbayes.topics import multiclass

    return multiclass.stages(model)


def _confirm(board: Board, model: Model, checkers: list[Checker]) -> None:
    for numeric, claims in _instances(board, model):
        for checker in checkers:
            for name, check in checker(numeric, claims):
                board.confirm(name, check)
    for step in board.steps.values():
        if not (step.check and step.check.passed):
            gap = f"{step.check.gap:.2g}" if step.check else "?"
            raise CheckFailed(phrase("common.check-failed", step=step.name, gap=gap))


def _instances(board: Board, model: Model) -> Iterator[tuple[Model, Claims]]:
    if not model.symbols:
        yield model, board.results
        return
    conditions = [*model.conditions, *(assumption.tree for assumption in board.assumptions)]
    for values in witnesses(model, conditions, board.positive, board.example):
        claims = {name: reduce(substitute(result, values)) for name, result in board.results.items()}
        yield with_numbers(model, values), {**values, **claims}  # an author's own step may name a symbol


def _choices(model: Model) -> tuple[Choice, ...]:
    """The classes; then any extra rows of the loss, of which a lone one is the reject action."""
    classes = [Choice(omega(i), c.name, c.name_zh or c.name) for i, c in enumerate(model.classes, 1)]
    extra = range(len(classes) + 1, len(model.loss.rows) + 1) if model.loss else range(0)
    named = ("reject", "拒绝") if len(extra) == 1 else ()
    return (*classes, *(Choice(rf"\alpha_{{{i}}}", *named) for i in extra))
