"""From a model to its checked derivation."""

import re
from collections.abc import Collection, Iterator

from symbayes.derivation.board import Board
from symbayes.derivation.checking import Checker, Claims
from symbayes.derivation.joining import join_models, join_points
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import Choice, Derivation
from symbayes.errors import CheckFailed
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import substitute
from symbayes.models.model import AtPoints, Model, Several
from symbayes.models.sample_values import two_samples
from symbayes.subjects import module_of, title_of
from symbayes.wording import Phrase, phrase


def derive(model: Model, wanted: Collection[str] = (), last: Stage | None = None) -> Derivation:
    """Derive every step that the model allows; or, to save time, only as many stages as it takes to reach ``wanted``.

    ``last`` holds an exercise's own steps.
    """
    return worked(model, title_of(model.rule), _stages(model, wanted), wanted, last)


def worked(model: Model, title: Phrase, stages: list[Stage], wanted: Collection[str], last: Stage | None) -> Derivation:
    board = Board(model.features, model.positive, model.symbols)
    board.wanted = wanted
    for assumption in model.assumptions:
        board.assume(assumption)
    checkers: list[Checker] = []
    for stage in stages:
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
        title=title,
        steps=tuple(board.steps.values()),
        choices=tuple(Choice(*choice) for choice in model.choices),
        features=model.features,
        symbols=model.symbols,
        positive=tuple(sorted(board.positive)),
        assumptions=tuple(board.assumptions),
        mistakes=tuple(board.mistakes),
        figures=tuple(board.figures),
    )


def _stages(model: Model, wanted: Collection[str]) -> list[Stage]:
    if isinstance(model, Several):
        return [Stage(lambda board, _: join_models(board, _each_member(model, wanted)))]
    if isinstance(model, AtPoints):
        stems = {re.sub(r"_at_\d+$", "", name) for name in wanted}
        observed = [derive(each, stems) for each in model.observed]
        return [Stage(lambda board, _: join_points(board, derive(model.unobserved), observed))]
    stages: list[Stage] = module_of(model.rule, "derive").stages(model)
    return stages


def _each_member(model: Several, wanted: Collection[str]) -> dict[str, Derivation]:
    return {
        name: derive(member, [step.removeprefix(f"{name}_") for step in wanted if step.startswith(f"{name}_")])
        for name, member in model.members.items()
    }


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
    for numbers in two_samples(model, conditions, board.positive, board.example):
        numeric, values = model.instance(numbers)
        claims = {name: reduce(substitute(result, values)) for name, result in board.results.items()}
        yield numeric, {**values, **claims}  # an author's own step may name a symbol
