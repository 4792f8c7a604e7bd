"""The part of a derivation that leads to some of its steps."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from symbayes.derivation.figures import Figure
from symbayes.derivation.steps import Derivation
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, substitute


def needed(derivation: Derivation, wanted: Iterable[str]) -> set[str]:
    """Return the wanted steps, and all that they rest on or are explained by."""
    found = set(wanted)
    for step in reversed(derivation.steps):
        if step.name in found:
            earlier = (*step.formula.names, *step.after, *(step.table.steps if step.table else ()))
            written = step.written.names if step.written else ()
            found.update(name for name in (*earlier, *written) if name in derivation)
    return found


def excerpt(derivation: Derivation, wanted: Iterable[str], shown: Collection[str] = ()) -> Derivation:
    """Keep only the wanted steps and what leads to them. ``shown`` names figures to keep even if their steps go."""
    wanted = set(wanted)
    kept = needed(derivation, wanted)
    dropped = derivation.named.keys() - kept
    steps, reason = [], None
    for before, step in zip((None, *derivation.steps), derivation.steps, strict=False):
        # A reason serves the steps that follow it, so it passes to the first of them that is kept.
        reason = step.reason or (reason if before and before.section == step.section else None)
        if step.name in kept:
            routes = tuple(route for route in step.routes if route.names.isdisjoint(dropped))
            asked = step.name in wanted
            hidden = step.hidden and not asked
            steps.append(replace(step, reason=reason, routes=routes, boxed=asked, hidden=hidden))
            reason = reason if hidden and not (step.table and step.table.alone) else None
    mistakes = [
        replace(mistake, formulas=swaps)
        for mistake in derivation.mistakes
        if (swaps := {name: formula for name, formula in mistake.formulas.items() if name in kept})
    ]
    # A mistake may go by way of a step that the right answer does not need. That step's value is written in.
    values = {name: derivation[name].result.tree for name in dropped}
    mistakes = [
        replace(mistake, formulas={name: _without(formula, values) for name, formula in mistake.formulas.items()})
        for mistake in mistakes
    ]
    drawn = [name for name in derivation.named if name in wanted and derivation[name].kind in ("boundary", "region")]
    figures: tuple[Figure, ...] = ()
    for figure in derivation.figures:
        # A figure whose own step is left out follows a boundary or a region of the same section.
        section = derivation[figure.after].section if figure.after in derivation else None
        beside = [name for name in drawn if derivation[name].section == section]
        if figure.after in kept or figure.name in shown or beside:
            figures += (replace(figure, after=beside[-1]) if beside and figure.after not in kept else figure,)
    if not figures and drawn:
        last = [step.name for step in steps if not step.hidden][-1]
        figures = tuple(replace(figure, after=last) for figure in derivation.figures[:1])
    return replace(derivation, steps=tuple(steps), mistakes=tuple(mistakes), figures=figures)


def answers_only(derivation: Derivation) -> Derivation:
    """Keep the boxed steps, which answer the question, and what leads to them. With no boxed step, keep everything."""
    answers = [step.name for step in derivation.steps if step.boxed and not step.hidden]
    return excerpt(derivation, answers) if answers else derivation


def _without(formula: Formula, values: dict[str, Expr]) -> Formula:
    return formula if formula.names.isdisjoint(values) else Formula(substitute(formula.tree, values))
