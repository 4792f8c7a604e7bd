"""A part of a problem, as the marker sees it."""

from symbayes.course.records import Part, Problem
from symbayes.marking import Question


def question(problem: Problem, part: Part) -> Question:
    derivation = problem.derivation
    key = derivation[part.name].result
    features = () if part.kind in ("number", "class", "tree") else derivation.features
    support = [derivation["support"].result] if "support" in derivation and part.name != "support" else []
    return Question(
        kind=part.kind,
        key=key.tree,
        variables=(*features, *derivation.symbols),
        constants=derivation.symbols,
        positive=derivation.positive,
        choices=tuple(tuple(filter(None, (choice.en, choice.zh))) for choice in derivation.choices),
        priors=tuple(prior.tree for prior in part.priors),
        digits=part.digits,
        tolerance=part.tolerance,
        form=part.form,
        start=part.start.tree if part.start else None,
        pairs=part.name == "adjacent",
        counts="least_count" in derivation,
        prose=(problem.statement, part.prompt),
        assumptions=tuple(condition.tree for condition in (*derivation.assumptions, *support)),
    )
