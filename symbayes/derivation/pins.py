"""Which steps one answer stands for: its own, those that it only renames, and those that it lists."""

from collections.abc import Mapping

from symbayes.derivation.steps import Derivation
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import INF, Expr, Group, Logic, Matrix, Name, Neg, Relation, children, names, natural


def answered_steps(derivation: Derivation) -> set[str]:
    """Return the steps whose values a student types, which are those that the boxed steps stand for."""
    asked = (_aliases(derivation, step.name) for step in derivation.steps if step.boxed)
    return {name for same in asked for name in (*same, *_members(derivation, same[-1]))}


def _members(derivation: Derivation, name: str) -> list[str]:
    """Return the steps that this one only lists, as the set ``{t_1, t_2}`` and the region ``t_1 < x < t_2`` do."""
    step = derivation[name]
    if step.kind in ("number", "expression", "boundary", "class", "tree") or not step.formula.names:
        return []
    items = _listed(step.formula.tree, derivation.features)
    listed = [item.id for item in items if isinstance(item, Name) and item.id in derivation]
    if step.kind == "region":
        listed = listed if all(derivation[end].kind == "number" for end in listed) else []
        items = [item for item in items if names(item)]
    return listed if len(listed) == len(items) else []


def _listed(tree: Expr, features: tuple[str, ...]) -> list[Expr]:
    """Return the items of a list, or the finite ends of intervals of the one feature, as they are written."""
    if isinstance(tree, Group | Matrix):
        return list(children(tree))
    if isinstance(tree, Logic):
        return [end for part in tree.parts for end in _listed(part, features)]
    if not isinstance(tree, Relation) or len(features) != 1 or Name(features[0]) not in tree.sides:
        return []
    return [side for side in tree.sides if side not in (Name(features[0]), INF, Neg(INF))]


def _aliases(derivation: Derivation, name: str) -> list[str]:
    """Return the step, and each earlier one for which it is only another name."""
    formula = derivation[name].formula.tree
    return [name, *(_aliases(derivation, formula.id) if type(formula) is Name and formula.id in derivation else ())]


def spread(derivation: Derivation, pinned: Mapping[str, Expr]) -> dict[str, Expr]:
    """Return the pins, with each member of a pinned list if the answer has as many. A region's ends go in order.

    Pinning a step that is only another name for an earlier one pins that too.
    """
    pins: dict[str, Expr] = {}
    for given, value in pinned.items():
        same = _aliases(derivation, given)
        pins |= dict.fromkeys(same, value)
        name = same[-1]
        listed = _members(derivation, name)
        items = _listed(value, derivation.features) if listed else []
        if derivation[name].kind == "region" and listed:
            fixed = [
                evaluate(end) for end in _listed(derivation[name].formula.tree, derivation.features) if not names(end)
            ]
            ends = [] if any(map(names, items)) else [end for end in items if evaluate(end) not in fixed]
            listed, items = sorted(listed, key=natural), sorted(ends, key=evaluate)
        if len(listed) == len(items):
            pins |= dict(zip(listed, items, strict=True))
    return pins | dict(pinned)
