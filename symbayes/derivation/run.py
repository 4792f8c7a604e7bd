"""One evaluator for follow-through and for diagnosis. It needs no SymPy."""

from collections.abc import Callable, Mapping

from symbayes.derivation.steps import Derivation, Step
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.reduce import reduce
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, Group, Matrix, Name, children, substitute

# The steps whose values differ from the key's; None for one that has no value.
Changes = dict[str, Expr | None]


def run(
    derivation: Derivation,
    pinned: Mapping[str, Expr] | None = None,
    swapped: Mapping[str, Formula] | None = None,
    until: str = "",
    carry: Callable[[Step, Expr], Expr] | None = None,
) -> Changes:
    """Work the steps again with some values pinned and some formulas swapped, as far as the step ``until``.

    A swapped formula that names its own step or a later one gets the pinned value, or else the key's.
    ``carry`` may alter the working of every step before it is passed on, as someone who rounds would.
    """
    pins, swapped = _spread(derivation, pinned or {}), swapped or {}
    changed: Changes = dict(pins)
    for step in derivation.steps:
        if step.name not in pins and (carry or step.name in swapped or not step.formula.names.isdisjoint(changed)):
            changed[step.name] = _work_out(derivation, step, swapped.get(step.name, step.formula), changed, carry)
        if step.name == until:
            break
    return changed


def _work_out(
    derivation: Derivation, step: Step, formula: Formula, changed: Changes, carry: Callable[[Step, Expr], Expr] | None
) -> Expr | None:
    values = {}
    for name in formula.names:
        if name in derivation:
            value = changed[name] if name in changed else derivation[name].result.tree
            if value is None:
                return None
            values[name] = value
    try:
        result = reduce(substitute(formula.tree, values))
        return carry(step, result) if carry else result
    except Undefined:
        return None


def members(derivation: Derivation, name: str) -> list[str]:
    """The steps that this one only lists, as ``thresholds = {t_1, t_2}`` does."""
    formula = derivation[name].formula.tree
    items = children(formula) if isinstance(formula, Group | Matrix) else ()
    listed = [item.id for item in items if isinstance(item, Name) and item.id in derivation]
    return listed if len(listed) == len(items) else []


def _spread(derivation: Derivation, pinned: Mapping[str, Expr]) -> dict[str, Expr]:
    """Pinning a list pins each of its members, if the answer has as many."""
    pins: dict[str, Expr] = {}
    for name, value in pinned.items():
        if isinstance(value, Group | Matrix) and len(listed := members(derivation, name)) == len(children(value)):
            pins |= dict(zip(listed, children(value), strict=True))
    return pins | dict(pinned)
