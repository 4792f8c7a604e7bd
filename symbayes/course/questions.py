"""A part of a problem, as the marker sees it."""

import re

from symbayes.course.records import Part, Problem
from symbayes.derivation.run import rests_on
from symbayes.derivation.steps import Derivation
from symbayes.formula.matrix_symbols import UNIT, matrix_symbols
from symbayes.formula.samples import COUNT
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Name, Relation, substitute
from symbayes.marking import Question

_REGION = re.compile(r"region_(\d+)$")


def question(problem: Problem, part: Part) -> Question:
    derivation = problem.derivation
    key, formula = derivation[part.name].result, derivation[part.name].formula
    condition = part.kind == "region" and bool(key.names) and key.names.isdisjoint(derivation.features)
    featureless = part.kind in ("number", "class", "tree", "statistic", "matrix-formula")
    features = () if condition or featureless else derivation.features
    if COUNT in features and "count" in rests_on(derivation, part.name):  # The number of samples is given.
        features = tuple(name for name in features if name != COUNT)
    domains, own = derivation.domains, derivation[part.name].domain
    support = [domains["support"].result] if "support" in domains and own != "support" else []
    matrices, definitions = _matrices(derivation) if part.kind == "matrix-formula" else ({}, [])
    # An objective has unknowns of its own, such as Lagrange multipliers.
    unknowns = sorted(key.names) if part.kind == "expression" else []
    return Question(
        kind=part.kind,
        key=key.tree,
        variables=tuple(dict.fromkeys((*features, *derivation.symbols, *matrices, *unknowns))),
        constants=derivation.symbols,
        positive=derivation.positive,
        choices=tuple(tuple(filter(None, (choice.en, choice.zh))) for choice in derivation.choices),
        lettered=derivation.has_options,
        priors=tuple(prior.tree for prior in part.priors),
        digits=part.digits,
        tolerance=part.tolerance,
        form=part.form if part.form in ("decimal", "exact") else None,
        finished=part.form != "any",
        outcomes=(0, 1) if part.kind == "region" and "binary" in domains else (),
        formula=formula.tree,
        start=part.start.tree if part.start else None,
        decided=int(found[1]) if (found := _REGION.search(part.name)) else 0,
        pairs=own == "pairs",
        steps=derivation.steps,
        either_sign=any(name in rests_on(derivation, part.name) for name in derivation.free_signs),
        counts="counts" in domains,
        prose=(problem.statement, part.prompt),
        assumptions=tuple(condition.tree for condition in (*derivation.assumptions, *support, *definitions)),
        matrices=tuple(matrices.items()),
    )


def _matrices(derivation: Derivation) -> tuple[dict[str, str], list[Formula]]:
    """Return the shapes of the symbols, and an equation for each symbol that is the name of a worked step, as r is."""
    results = {step.name: step.result.tree for step in derivation.steps}
    shapes = {"x": "vec", UNIT: "mat"}
    for result in results.values():
        shapes |= matrix_symbols(result)
    named = [s for s in derivation.steps if isinstance(s.result.tree, Name) and s.formula.names & results.keys()]
    return shapes, [Formula(Relation((s.result.tree, substitute(s.formula.tree, results)), ("=",))) for s in named]
