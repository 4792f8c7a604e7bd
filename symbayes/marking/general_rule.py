"""A line that states a decision rule in general notation, such as ``p(x|ω1)P(ω1) > p(x|ω2)P(ω2)``.

The problem's own densities, priors and losses are put into it, so that it can be checked like any other line.
"""

import re
from itertools import count, takewhile

from symbayes.formula.notation import SUBSCRIPTS
from symbayes.formula.parse import parse_authored
from symbayes.formula.tokens import Unreadable
from symbayes.formula.tree import Call, Div, Expr, Mul, Relation, names, number, substitute, sum_of
from symbayes.marking.labels import STATEMENT
from symbayes.marking.quantities import quantity
from symbayes.marking.records import Question

_BAR = r"(?:\||\\mid|\\vert)"
_CLASS = r" *(?:w|ω|\\?omega|α|\\?alpha|a|C)_?\{?([\dij])\}? *"
_OF_X = r"(?: *\( *x *\))"
_NOTATION = {
    "risk": rf"R *\({_CLASS}{_BAR} *x *\)",
    "density": rf"[pPf] *\( *x *{_BAR}{_CLASS}\)|(?<![A-Za-z])[pf]_?\{{?(\d)\}}?{_OF_X}",
    "posterior": rf"[pP] *\({_CLASS}{_BAR} *x *\)",
    "prior": rf"[pP] *\({_CLASS}\)|(?<![A-Za-z])P_?\{{?(\d)\}}?",
    "discriminant": rf"(?<![A-Za-z])[gd]_?\{{?([\dij])\}}?{_OF_X}?",
    "evidence": rf"[pP]{_OF_X}",
    "ratio": rf"(?:(?<![A-Za-z])[lL]|Λ|\\Lambda)(?:_?\{{?12\}}?)?{_OF_X}",
    "loss": r"(?:λ|\\?lambda)_?\{?(\d),?(\d)\}?",
}
_QUANTITY = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _NOTATION.items()))
_NAMED = re.compile(r"[pPfR] *\([^()]*(?:\||\\mid|\\vert)[^()]*\)|(?<![A-Za-z])[gdpf]_?\{?[\d₁-₉]")
_DEFINITION = re.compile(rf"\s*(?:{_NOTATION['discriminant']}) *=(?! *[gd]_?\{{?\d)")
_DECISION = re.compile(rf"[^=<>]*?{_CLASS},? *(?:iff?|when|where|当且仅当|当|若|如果)|^")


def is_general(line: str) -> bool:
    """Tell whether a line compares densities, posteriors or discriminants by their names."""
    return bool(STATEMENT.search(line)) and len(_NAMED.findall(line)) > 1


def meanings(line: str, question: Question) -> list[Relation]:
    """Return what the line says in this problem, once for each usual choice of discriminants.

    The list is empty for a line that only defines a discriminant, or that names something which the problem lacks.
    """
    line = line.translate(SUBSCRIPTS)
    opening = _DECISION.match(line)
    if not opening or opening[1] not in (None, str(question.decided)) or _DEFINITION.match(line):
        return []
    classes = {"i": question.decided, "j": 3 - question.decided if len(question.choices) == 2 else 0}
    used: list[str] = []

    def placeholder(found: re.Match[str]) -> str:
        indices = (str(classes.get(index, index)) for index in found.groups() if index and len(index) == 1)
        used.append("_".join((found.lastgroup or "", *indices)))
        return f" ({used[-1]}) "

    try:
        rule = parse_authored(_QUANTITY.sub(placeholder, line[opening.end() :]), (*used, *question.variables))
    except Unreadable:
        return []
    found = dict.fromkeys(substitute(rule, values) for values in _quantities(question))
    return [tree for tree in found if isinstance(tree, Relation) and names(tree).issubset(question.variables)]


def _quantities(question: Question) -> list[dict[str, Expr]]:
    """Return the value of each placeholder: with the solution's discriminants, with P·p, and with its logarithm."""

    def numbered(label: str) -> dict[int, Expr]:
        found = takewhile(bool, (quantity(label.format(i), question) for i in count(1)))
        return {i: tree for i, tree in enumerate(found, 1) if tree}

    priors, densities = numbered("P(omega{})"), numbered("p(x|omega{})") or numbered("P(x|omega{})")
    joints: dict[int, Expr] = {i: Mul((priors[i], densities[i])) for i in priors if i in densities}
    values = {f"prior_{i}": tree for i, tree in priors.items()} | {f"density_{i}": p for i, p in densities.items()}
    if len(joints) > 1:
        evidence = values["evidence"] = sum_of(list(joints.values()))
        values["ratio"] = Div(densities[1], densities[2])
        for i in joints:
            losses = {j: quantity(f"lambda{i}{j}", question) or number(int(i != j)) for j in joints}
            values |= {f"loss_{i}_{j}": loss for j, loss in losses.items()}
            values[f"posterior_{i}"] = Div(joints[i], evidence)
            values[f"risk_{i}"] = Div(sum_of([Mul((losses[j], joints[j])) for j in joints]), evidence)
    logarithms: dict[int, Expr] = {i: Call("ln", (joint,)) for i, joint in joints.items()}
    choices = (numbered("g{}(x)"), joints, logarithms)
    return [values | {f"discriminant_{i}": g for i, g in functions.items()} for functions in choices]
