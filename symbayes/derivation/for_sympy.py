"""What a solved derivation needs so that its steps can be handed to SymPy."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from symbayes.derivation.steps import Derivation, Step
from symbayes.formula.parse import parse
from symbayes.formula.polynomial import coefficients, degree
from symbayes.formula.stored import Formula
from symbayes.formula.tree import INF, Call, Expr, Integral, Name, Neg, is_call, rebuild, substitute, walk

_STANDARD_NORMAL = parse("exp(-z^2/2)/sqrt(2*pi)")


def for_sympy(derivation: Derivation, symbols: Mapping[str, Any]) -> Derivation:
    """Each result knows the caller's ``symbols``, and each step's integrals have their numbers put in."""
    results = {step.name: step.result.tree for step in derivation.steps}
    integrals: dict[str, Expr] = {}
    steps = []
    for step in derivation.steps:
        if tree := _integrals(step, results, integrals):
            integrals[step.name] = tree
            step = replace(step, integrals=Formula(tree, symbols))
        steps.append(replace(step, result=Formula(step.result.tree, symbols)) if symbols else step)
    return replace(derivation, steps=tuple(steps))


def _integrals(step: Step, results: Mapping[str, Expr], earlier: Mapping[str, Expr]) -> Expr | None:
    """Return a step's integrals.

    They are those that it states; or its formula, if that adds up earlier ones; or else the integral that Φ is.
    """
    if step.integrals:
        tree = substitute(step.integrals.tree, results)
        return _sums(tree) if step.definition.startswith(r"\sum") else tree
    if step.kind != "number":
        return None
    if used := step.formula.names & earlier.keys():
        terms = coefficients(step.formula.tree, used)
        return substitute(step.formula.tree, {**results, **earlier}) if terms and degree(terms) == 1 else None
    nodes = walk(step.formula.tree)
    if any(isinstance(node, Integral) or is_call(node, "Phi") for node in nodes):
        return substitute(_tails(step.formula.tree), results)
    return None


def _sums(tree: Expr) -> Expr:
    """Write integrals over discrete features as the sums that they are. Only SymPy is given such a tree."""
    if isinstance(tree, Integral):
        return Call("summation", (_sums(tree.body), Name(tree.variable), tree.low, tree.high))
    return rebuild(tree, _sums)


def _tails(tree: Expr) -> Expr:
    if is_call(tree, "Phi"):
        return Integral(_STANDARD_NORMAL, "z", Neg(INF), tree.args[0])
    return rebuild(tree, _tails)
