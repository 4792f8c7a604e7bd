"""One step's value under pins, swaps and rounding: in doubles where they can be trusted, and else by ``run``."""

from decimal import Decimal
from math import isfinite

import numpy as np

from symbayes.derivation.habits import EXACTLY, Habit
from symbayes.derivation.run import NONE, Pins, Swaps, members, rests_on, run, spread
from symbayes.derivation.steps import Derivation
from symbayes.formula.doubles import Compiled, Double, Terms, Unsure, compile_tree, compiled
from symbayes.formula.numeric import evaluate
from symbayes.formula.polynomial import assemble
from symbayes.formula.tree import ZERO, Expr, Group, Matrix, Num, Relation, decimal, names, number, ratio


class Reworking:
    """Steps worked again with these pins and swaps, as ``run`` describes."""

    def __init__(self, derivation: Derivation, pinned: Pins = NONE, swapped: Swaps = NONE) -> None:
        self.derivation, self.pinned, self.swapped = derivation, pinned, swapped
        self.pins = spread(derivation, pinned)
        self.compiled: dict[str, Compiled] = {}  # of the pins that have been needed

    def swapping(self, swapped: Swaps) -> "Reworking":
        other = Reworking(self.derivation, swapped=swapped)
        other.pinned, other.pins, other.compiled = self.pinned, self.pins, self.compiled
        return other

    def rests_on(self, target: str) -> set[str]:
        return rests_on(self.derivation, target, self.pins, self.swapped)

    def value(self, target: str, habit: Habit = EXACTLY) -> Expr | None:
        """None where the step has no value."""
        found = self._in_doubles(target, habit)
        if found is None:
            changes = run(self.derivation, self.pinned, self.swapped, target, habit)
            return changes.get(target, self.derivation[target].result.tree)
        if self.derivation[target].kind == "class":
            return number(int(found))
        if isinstance(found, Terms):
            left = assemble({term: written(value) for term, value in found.of.items() if value})
            return Relation((left, ZERO), ("=",)) if self.derivation[target].kind == "boundary" else left
        if isinstance(found, tuple):
            return Group("{}", tuple(map(written, found)))
        if isinstance(found, np.ndarray):
            return Matrix(tuple(tuple(map(written, row)) for row in found.tolist()))
        return written(found)

    def number(self, target: str, habit: Habit = EXACTLY) -> float | None:
        """The value of a step that is a number, or a set of one."""
        found = self._in_doubles(target, habit)
        if found is None:
            tree = self.value(target, habit)
            return lone_number(tree) if tree else None
        [only, *more] = found if isinstance(found, tuple) and found else [found]
        return only if isinstance(only, float) and not more else None

    def _in_doubles(self, target: str, habit: Habit) -> Double | None:
        step = self.derivation[target]
        if step.kind in ("region", "discriminants", "tree") or self.derivation.symbols:
            return None
        try:
            found = _Scope(self, habit, (target, *members(self.derivation, target))).value(target)
        except (ArithmeticError, ValueError):
            return None
        if type(found) is float and not found:
            return None
        if type(found) is Terms:
            return found if step.kind in ("boundary", "expression") and all(map(isfinite, found.of.values())) else None
        plain = [found] if type(found) is float else found if type(found) is tuple else np.ravel(found).tolist()
        return (
            found if step.kind != "boundary" and all(type(x) in (float, int) and isfinite(x) for x in plain) else None
        )


def lone_number(tree: Expr) -> float | None:
    """The value of a number, or of a set with one number in it."""
    if type(tree) is Group and tree.brackets == "{}" and len(tree.items) == 1:
        tree = tree.items[0]
    if type(tree) in (Group, Matrix) or names(tree):
        return None
    value = evaluate(tree, within=1e-10)
    return value if value == value else None


def written(value: float) -> Num:
    """Without the last digits, which are noise. What then ends early is taken as exact."""
    digits = f"{value:.13g}"
    return (
        ratio(*Decimal(digits).as_integer_ratio()) if float(digits) == float(f"{value:.9g}") else decimal(float(digits))
    )


class _Scope:
    def __init__(self, work: Reworking, habit: Habit, final: tuple[str, ...], point: Double = None) -> None:
        self.work, self.habit, self.final, self.steps = work, habit, final, work.derivation.named
        self.function = habit.function
        self.values: dict[str, Double] = {}
        self.place = len(self.steps)  # of the step that is being worked out
        if point is not None:
            self.values = dict(zip(work.derivation.features, np.ravel(point).tolist(), strict=True))

    def at(self, point: Double) -> "_Scope":
        scope = _Scope(self.work, self.habit, self.final, point)
        scope.place = self.place
        return scope

    def value(self, name: str) -> Double:
        work, outer = self.work, self.place
        place = work.derivation.places.get(name)
        if place is not None and place >= outer and name not in work.pins:
            return _Scope(Reworking(work.derivation), EXACTLY, ()).value(name)
        if name in self.values:
            return self.values[name]
        if place is None:
            if name not in work.derivation.features:
                raise Unsure
            return Terms({(name,): 1.0})
        if name in work.pins:
            if name not in work.compiled:
                work.compiled[name] = compile_tree(work.pins[name])
            value = work.compiled[name](_Typed(self))
        else:
            step, self.place = self.steps[name], place
            value = compiled(work.swapped.get(name, step.formula).text)(self)
            self.place = outer
            if self.habit.carried and name not in self.final and self.habit.rounds(work.derivation, step):
                value = self._carried(value, step.kind)
        self.values[name] = value
        return value

    def _carried(self, value: Double, kind: str) -> Double:
        if isinstance(value, np.ndarray):
            return np.array([self._carried(entry, "number") for entry in value.ravel().tolist()]).reshape(value.shape)
        if isinstance(value, Terms):
            return Terms({term: self.habit.carry(weight) for term, weight in value.of.items()})
        return self.habit.carry(value) if kind == "number" and type(value) is float else value


class _Typed:
    """What a student typed stands as it is: no habit rounds inside it."""

    function = staticmethod(EXACTLY.function)

    def __init__(self, scope: _Scope) -> None:
        self.value, self.at = scope.value, scope.at
