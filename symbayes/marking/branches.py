"""A formula with ``abs``, ``max`` or ``min`` in it is, at each point, one of a few formulas without them."""

from functools import lru_cache
from itertools import combinations, product
from math import prod

from symbayes.formula.survey import survey
from symbayes.formula.tree import ONE, Add, Call, E, Expr, Integral, Neg, Pow, Relation, children, number, with_children
from symbayes.marking.intervals import gauge

MAX_BRANCHES = 16
MAX_CHOICES = 6  # Arguments of one max or min.
_CHOOSING = ("abs", "max", "min")
_JUMPING = ("cases", "sign", "floor", "ceil")


@lru_cache(maxsize=1024)
def branches(tree: Expr) -> tuple[Expr, ...]:
    """Return formulas without abs, max or min, one of which is zero wherever the tree is; or the tree, if too many."""
    if Integral in survey(tree).sorts or survey(tree).functions.isdisjoint(_CHOOSING):
        return (tree,)
    return tuple(_branches(tree)) or (tree,)


def _branches(node: Expr) -> list[Expr]:
    """Return the branches, or an empty list if there are too many."""
    choices = [_branches(child) for child in children(node)]
    if type(node) is Call and node.function in _CHOOSING and all(choices):
        found = [branch for choice in choices for branch in choice]
        found += [Neg(branch) for branch in found if node.function == "abs"]
        return found if len(found) <= MAX_BRANCHES else []
    count = prod(map(len, choices))
    return [with_children(node, chosen) for chosen in product(*choices)] if count <= MAX_BRANCHES else []


def switches(tree: Expr) -> dict[Expr, bool]:
    """Return the edges of a function's pieces, and whether it may jump there."""
    found: dict[Expr, bool] = {}
    for call in survey(tree).calls:
        if call.function in _CHOOSING + _JUMPING and Integral not in survey(tree).sorts:
            found |= {edge: call.function in _JUMPING for edge in _edges(call) if gauge(edge).variables}
    for node in survey(tree).nodes if found else ():  # As |x| - 60 has a second zero, it marks a second place.
        if type(node) is Add and len(node.terms) == 2 and len(survey(node).calls) == 1 and len(branches(node)) == 2:
            found.setdefault(node, False)
    return found


def exponent_of(node: Expr) -> Expr | None:
    """Return the f of ``exp(f)`` or ``e^f``."""
    if type(node) is Call and node.function == "exp":
        return node.args[0]
    return node.exponent if type(node) is Pow and node.base == E else None


def _edges(call: Call) -> list[Expr]:
    match call:
        case Call("max" | "min", args):
            return [Add((a, Neg(b))) for a, b in combinations(args[:MAX_CHOICES], 2)]
        case Call("cases", args):
            relations = [node for arg in args[:-1:2] for node in survey(arg).nodes if type(node) is Relation]
            return [Add((a, Neg(b))) for each in relations for a, b in zip(each.sides, each.sides[1:], strict=False)]
        case Call("floor" | "ceil", (arg,)):
            return [arg, Add((arg, ONE)), Add((arg, number(-3)))]  # A few of its steps stand for all.
    return list(call.args)
