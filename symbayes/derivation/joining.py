"""Putting checked derivations on one board: those of several models, or of one model at several points."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from symbayes.derivation.board import Board
from symbayes.derivation.figures import Figure
from symbayes.derivation.renaming import renamed
from symbayes.derivation.steps import Derivation, Mistake
from symbayes.wording import phrase

# The label of the observation, x_0 or a bold one.
_OBSERVATION = re.compile(r"(?<![A-Za-z])(x\}?)_0")


def join_models(board: Board, derivations: Mapping[str, Derivation]) -> None:
    """Copy each model's steps and figures to the board, with its name before their names."""
    # What one model says of the features would hold for all the answers, so it stands only if every model says it.
    said = [
        {domain: step.result.text if domain == "support" else "" for domain, step in derivation.domains.items()}
        for derivation in derivations.values()
    ]
    agreed = all(each == said[0] for each in said)
    titles = [derivation.title for derivation in derivations.values()]
    for k, (name, derivation) in enumerate(derivations.items(), 1):
        title = derivation.title if titles.count(derivation.title) == 1 else phrase("common.model", k=k)
        own = renamed(derivation, {step: f"{name}_{step}" for step in derivation.named})
        for step in own.steps:
            step = step if agreed or step.domain == "pairs" else replace(step, domain=None)
            board.copy(replace(step, section=phrase("common.placed", place=title, cause=step.section)))
        board.mistakes += own.mistakes
        board.figures += [replace(figure, name=f"{name}_{figure.name}") for figure in own.figures]
        _assume(board, own)


def join_points(board: Board, unobserved: Derivation, observed: Sequence[Derivation]) -> None:
    """Copy the steps that need no observation once, and the others for each point, with ``_at_k`` after them.

    One that ends in ``_at`` already gets only the number. One that needs no observation but ends in ``_at_k``, as the
    decision at a table's k-th value does, makes way: it ends in ``_at_value_k``.
    """
    moved = {name: new for name in unobserved.named if (new := re.sub(r"_at_(\d+)$", r"_at_value_\1", name)) != name}
    if moved:
        unobserved, observed = renamed(unobserved, moved), [renamed(derivation, moved) for derivation in observed]
    for step in unobserved.steps:
        # It is an answer unless every observation sets it aside.
        aside = all(step.name in derivation and not derivation[step.name].boxed for derivation in observed)
        board.copy(replace(step, boxed=False) if aside else step)
    _assume(board, unobserved)
    mistakes = _numbered(unobserved.mistakes)
    figures = {figure.name: figure for figure in unobserved.figures}
    for k, derivation in enumerate(observed, 1):
        own = renamed(
            derivation,
            {step: f"{step.removesuffix('_at')}_at_{k}" for step in derivation.named if step not in unobserved},
        )
        section = phrase("common.at-point", k=k)
        for step in own.steps:
            if step.name not in unobserved:
                board.copy(replace(step, label=_of_point(step.label, k), section=section))
        _assume(board, own)
        # A student who makes a mistake at one point makes it at them all.
        for key, mistake in _numbered(own.mistakes).items():
            mistakes[key] = replace(mistake, formulas=mistakes.get(key, mistake).formulas | mistake.formulas)
        for figure in own.figures:
            if figure.name in figures:
                figures[figure.name] = _overlaid(figures[figure.name], figure, k)
            else:
                board.figures.append(replace(figure, name=f"{figure.name}_at_{k}"))
    board.mistakes += mistakes.values()
    board.figures[:0] = figures.values()


def _assume(board: Board, derivation: Derivation) -> None:
    board.positive.update(derivation.positive)
    for condition in derivation.assumptions:
        board.assume(condition.tree)


def _numbered(mistakes: Sequence[Mistake]) -> dict[tuple[str, int], Mistake]:
    """Return each mistake, by its code and its place among the ways of making it."""
    codes = [mistake.code for mistake in mistakes]
    return {(mistake.code, codes[:n].count(mistake.code)): mistake for n, mistake in enumerate(mistakes)}


def _of_point(label: str, k: int) -> str:
    return _OBSERVATION.sub(rf"\1^{{({k})}}", label)


def _overlaid(figure: Figure, other: Figure, k: int) -> Figure:
    """Return the figure with the other's observation in it, and wide enough for both."""
    marks = [replace(mark, label=_of_point(mark.label, k)) for mark in other.marks if _OBSERVATION.search(mark.label)]
    xs, ys = figure.x_range + other.x_range, (figure.y_range or ()) + (other.y_range or ())
    y_range = (min(ys), max(ys)) if ys else None
    return replace(figure, marks=(*figure.marks, *marks), x_range=(min(xs), max(xs)), y_range=y_range)
