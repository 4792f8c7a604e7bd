"""One step's value under pins, swaps and rounding: in doubles where they can be trusted, and else by ``run``."""

from decimal import Decimal
from itertools import cycle
from math import isfinite, isnan

import numpy as np

from symbayes.derivation.byhand import compiled_by_hand
from symbayes.derivation.habits import EXACTLY, Habit, is_worked_out, significant
from symbayes.derivation.run import NONE, Pins, Swaps, members, rests_on, run, spread
from symbayes.derivation.steps import Derivation
from symbayes.formula.doubles import Compiled, Double, Terms, Unsure, compile_tree, compiled
from symbayes.formula.numeric import evaluate
from symbayes.formula.polynomial import assemble
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import (
    COMPOUND,
    ZERO,
    Expr,
    Group,
    Matrix,
    Num,
    Relation,
    children,
    decimal,
    names,
    number,
    ratio,
    substitute,
)


class Reworking:
    """Steps worked again with these pins and swaps, as ``run`` describes."""

    def __init__(self, derivation: Derivation, pinned: Pins = NONE, swapped: Swaps = NONE) -> None:
        self.derivation, self.pinned, self.swapped = derivation, pinned, swapped
        self.pins = spread(derivation, pinned) if pinned else NONE
        self.compiled: dict[str, Compiled] = {}  # of the pins that have been needed
        self.exact: dict[str, Double] = {}  # the values, with nothing rounded, of the steps that have been met
        self.rounded: dict[str, bool] = {}  # whether each step that has been met is worked out, and so may be rounded

    def swapping(self, swapped: Swaps) -> "Reworking":
        other = Reworking(self.derivation, swapped=swapped)
        other.pinned, other.pins, other.compiled = self.pinned, self.pins, self.compiled
        return other

    def rests_on(self, target: str) -> set[str]:
        return rests_on(self.derivation, target, self.pins, self.swapped)

    def rounds(self, name: str) -> bool:
        if name not in self.rounded:
            self.rounded[name] = is_worked_out(self.derivation, self.derivation[name])
        return self.rounded[name]

    def value(self, target: str, habit: Habit = EXACTLY) -> Expr | None:
        """None where the step has no value. Only doubles can follow a habit that rounds every operation."""
        kind = self.derivation[target].kind
        if kind in ("region", "discriminants") and habit != EXACTLY:
            return self._from_rounded_parts(target, habit) or self._exactly(target, habit)
        found = self._in_doubles(target, habit)
        if found is None:
            return self._exactly(target, habit)
        if kind == "class":
            return number(int(found))
        return Relation((_tree(found), ZERO), ("=",)) if kind == "boundary" else _tree(found)

    def entries(self, target: str, habit: Habit = EXACTLY) -> list[float] | None:
        """The ``entries`` of the step's value, without making its tree."""
        found = self._in_doubles(target, habit)
        if found is None:
            tree = self._exactly(target, habit)
            return entries(tree) if tree else None
        return None if type(found) is Terms else _numbers(found)

    def _exactly(self, target: str, habit: Habit) -> Expr | None:
        if habit.order is not None:
            return None
        changes = run(self.derivation, self.pinned, self.swapped, target, habit)
        return changes.get(target, self.derivation[target].result.tree)

    def _scope(self, target: str, habit: Habit) -> "_Scope":
        scope = _Scope(self, habit, (target, *members(self.derivation, target)) if habit.carried else ())
        if habit is EXACTLY:
            scope.values = self.exact
        return scope

    def _in_doubles(self, target: str, habit: Habit) -> Double | None:
        kind = self.derivation[target].kind
        if kind in ("region", "discriminants", "tree") or self.derivation.symbols:
            return None
        try:
            found = self._scope(target, habit).value(target)
        except (ArithmeticError, ValueError):
            return None
        if type(found) is float and not found:  # it may be a tail below the doubles
            return None
        fits = kind in ("boundary", "expression") if type(found) is Terms else kind != "boundary"
        return found if fits and _is_finite(found) else None

    def _from_rounded_parts(self, target: str, habit: Habit) -> Expr | None:
        """Doubles hold no region, but they do hold the thresholds or the discriminants that it is made of."""
        formula, scope = self.swapped.get(target, self.derivation[target].formula), self._scope(target, habit)
        try:
            parts = {name: scope.value(name) for name in sorted(formula.names - {target}) if name in self.derivation}
            if self.derivation.symbols or target in formula.names or not all(map(_is_finite, parts.values())):
                return None
            return reduce(substitute(formula.tree, {name: _tree(part) for name, part in parts.items()}))
        except (ArithmeticError, ValueError):
            return None


def _numbers(found: Double) -> list[Double]:
    if type(found) is float:
        return [found]
    if type(found) is Terms:
        return list(found.of.values())
    return sorted(found) if type(found) is tuple else np.ravel(found).tolist()


def _is_finite(found: Double) -> bool:
    if type(found) is float:
        return isfinite(found)
    return all(type(x) in (float, int) and isfinite(x) for x in _numbers(found))


def _tree(found: Double) -> Expr:
    if isinstance(found, Terms):
        return assemble({term: written(value) for term, value in found.of.items() if value})
    if isinstance(found, tuple):
        return Group("{}", tuple(map(written, found)))
    if isinstance(found, np.ndarray):
        return Matrix(tuple(tuple(map(written, row)) for row in found.tolist()))
    return written(found)


def items(tree: Expr) -> tuple[Expr, ...]:
    """A matrix's entries, a set's members, or else the tree itself."""
    return children(tree) if type(tree) in (Group, Matrix) else (tree,)


def entries(tree: Expr) -> list[float] | None:
    """The values of the ``items``, if they are all real numbers. Those of a set are in ascending order."""
    listed = items(tree)
    if any(type(item) is not Num and (type(item) in COMPOUND or names(item)) for item in listed):
        return None
    values = [evaluate(item, within=1e-10) for item in listed]
    if any(map(isnan, values)):
        return None
    return sorted(values) if type(tree) is Group and tree.brackets == "{}" else values


def lone_number(tree: Expr) -> float | None:
    """The value of a number, or of a set with one number in it."""
    if type(tree) is Num:
        return evaluate(tree)
    lone = type(tree) is not Matrix and (type(tree) is not Group or (tree.brackets == "{}" and len(tree.items) == 1))
    return found[0] if lone and (found := entries(tree)) else None


def written(value: float) -> Num:
    """Without the last digits, which are noise. What then ends early is taken as exact."""
    digits = f"{value:.13g}"
    if float(digits) == float(f"{value:.9g}"):
        return ratio(*Decimal(digits).as_integer_ratio())
    return decimal(float(digits))


class _Scope:
    """One pass over the steps. Those that are ``final`` make up the answer, so they are not rounded."""

    def __init__(self, work: Reworking, habit: Habit, final: tuple[str, ...]) -> None:
        self.work, self.habit, self.final = work, habit, final
        self.function, self.digits = habit.function, cycle(habit.carried)
        self.values: dict[str, Double] = {}
        self.place = len(work.derivation.steps)  # of the step that is being worked out

    def at(self, point: Double) -> "_Scope":
        scope = _Scope(self.work, self.habit, self.final)
        scope.place = self.place
        scope.values = dict(zip(self.work.derivation.features, np.ravel(point).tolist(), strict=True))
        return scope

    def value(self, name: str) -> Double:
        work = self.work
        place = work.derivation.places.get(name)
        if place is not None and place >= self.place and name not in work.pins:
            # A swapped formula names its own step or a later one, and gets the key's value.
            return _Scope(Reworking(work.derivation), EXACTLY, ()).value(name)
        if name not in self.values:
            if place is None:
                return self._feature(name)
            self.values[name] = self._pinned(name) if name in work.pins else self._worked(name, place)
        return self.values[name]

    def _feature(self, name: str) -> Terms:
        if name not in self.work.derivation.features:
            raise Unsure
        return Terms({(name,): 1.0})

    def _pinned(self, name: str) -> Double:
        if name not in self.work.compiled:
            self.work.compiled[name] = compile_tree(self.work.pins[name])
        return self.work.compiled[name](_Typed(self))

    def _worked(self, name: str, place: int) -> Double:
        step, habit = self.work.derivation.steps[place], self.habit
        text = self.work.swapped.get(name, step.formula).text
        rounds = habit.carried and habit.only in ("", name) and self.work.rounds(name)
        outer, self.place = self.place, place
        value = (compiled_by_hand(text, habit.order) if rounds and habit.order is not None else compiled(text))(self)
        self.place = outer
        return self.noted(value) if rounds and name not in self.final else value

    def noted(self, value: Double) -> Double:
        if type(value) is float:
            return significant(value, next(self.digits), self.habit.mode)
        if type(value) is Terms:
            return Terms({term: self.noted(weight) for term, weight in value.of.items()})
        if type(value) is np.ndarray:
            return np.array([self.noted(entry) for entry in value.ravel().tolist()]).reshape(value.shape)
        return value


class _Typed:
    """What a student typed stands as it is: no habit rounds inside it."""

    function = staticmethod(EXACTLY.function)

    def __init__(self, scope: _Scope) -> None:
        self.value, self.noted, self.at = scope.value, scope.noted, scope.at
