"""One evaluator for follow-through and for diagnosis. It needs no SymPy."""

from collections.abc import Mapping
from typing import Any

from symbayes.derivation.habits import EXACTLY, Habit, in_decimals
from symbayes.derivation.steps import Derivation
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.reduce import reduce
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, Group, Matrix, Name, children, substitute

# The steps whose values differ from the key's; None for one that has no value.
Changes = dict[str, Expr | None]
Pins = Mapping[str, Expr]
Swaps = Mapping[str, Formula]
NONE: Mapping[str, Any] = {}


def run(
    derivation: Derivation, pinned: Pins = NONE, swapped: Swaps = NONE, until: str = "", habit: Habit = EXACTLY
) -> Changes:
    """Work the steps again with some values pinned and some formulas swapped: all, or those that lead to ``until``.

    A swapped formula that names its own step or a later one gets the pinned value, or else the key's.
    """
    pins = spread(derivation, pinned)
    wanted = rests_on(derivation, until, pins, swapped) if until else derivation.named.keys()
    final = {until, *members(derivation, until)} if until else set()
    changed: Changes = dict(pins)
    for step in derivation.steps:
        if step.name in pins or step.name not in wanted:
            continue
        if habit != EXACTLY or step.name in swapped or not step.formula.names.isdisjoint(changed):
            value = _work_out(derivation, swapped.get(step.name, step.formula), changed)
            value = value and habit.look_up(value)
            if value and habit.carried and step.name not in final and habit.rounds(derivation, step):
                value = in_decimals(value, habit.carried, derivation.features, habit.mode)
            changed[step.name] = value
    return changed


def _work_out(derivation: Derivation, formula: Formula, changed: Changes) -> Expr | None:
    values = {}
    for name in formula.names:
        if name in derivation:
            value = changed[name] if name in changed else derivation[name].result.tree
            if value is None:
                return None
            values[name] = value
    try:
        return reduce(substitute(formula.tree, values))
    except Undefined:
        return None


def rests_on(derivation: Derivation, target: str, pins: Pins = NONE, swapped: Swaps = NONE) -> set[str]:
    """The target and the steps that go into its value. Nothing goes into a pinned one."""
    steps, places = derivation.named, derivation.places
    reached, queue = {target}, [target]
    while queue:
        name = queue.pop()
        if name in pins:
            continue
        for other in swapped.get(name, steps[name].formula).names:
            if other not in reached and other in steps and (other in pins or places[other] < places[name]):
                reached.add(other)
                queue.append(other)
    return reached


def members(derivation: Derivation, name: str) -> list[str]:
    """The steps that this one only lists, as ``thresholds = {t_1, t_2}`` does."""
    formula = derivation[name].formula
    if not formula.names or not isinstance(formula.tree, Group | Matrix):
        return []
    items = children(formula.tree)
    listed = [item.id for item in items if isinstance(item, Name) and item.id in derivation]
    return listed if len(listed) == len(items) else []


def spread(derivation: Derivation, pinned: Pins) -> dict[str, Expr]:
    """Pinning a list pins each of its members, if the answer has as many."""
    pins: dict[str, Expr] = {}
    for name, value in pinned.items():
        if isinstance(value, Group | Matrix) and len(listed := members(derivation, name)) == len(children(value)):
            pins |= dict(zip(listed, children(value), strict=True))
    return pins | dict(pinned)
